//! Runs `claude` for plugin management and for interactive sessions.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use bridle_core::error::{Error, ErrorKind, Result};
use saga::prelude::*;

/// Runs `claude plugin ARGUMENTS` in `root`. Returns `false` if `claude` is not installed.
#[effect(blocking)]
pub fn run_claude_plugin(root: PathBuf, arguments: Vec<String>) -> Result<bool> {
    let output = Command::new("claude")
        .arg("plugin")
        .args(&arguments)
        .current_dir(root)
        .stdin(Stdio::null())
        .output();
    let output = match output {
        Ok(output) => output,
        Err(cause) => return ignore_not_found(&cause).map(|()| false),
    };
    let output_text =
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).trim().to_owned();
    if !output.status.success() {
        let message = format!("`claude plugin {}` failed: {output_text}", arguments.join(" "));
        return Err(Error::new(
            ErrorKind::External,
            message,
            "Fix that, or update Claude Code, and run this again.",
        ));
    }
    Ok(true)
}

/// Replaces this process with an interactive Claude Code session that starts with `prompt`. Returns
/// `Ok` only if `claude` is not installed.
///
/// Because there is no parent process, Claude Code controls Ctrl-C, Ctrl-Z and the exit code.
#[effect]
pub fn exec_claude(root: PathBuf, model: Option<String>, prompt: String) -> Result<()> {
    let model = model.map(|model| format!("--model={model}"));
    ignore_not_found(&Command::new("claude").args(model).arg(prompt).current_dir(root).exec())
}

fn ignore_not_found(cause: &io::Error) -> Result<()> {
    match cause.kind() {
        io::ErrorKind::NotFound => Ok(()),
        _ => Err(Error::from_io("run", "claude", cause)),
    }
}
