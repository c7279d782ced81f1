//! The process's original stdout, reserved for the response.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::process::ExitCode;
use std::sync::OnceLock;

use super::early_output;
use crate::Response;

/// The output channel to Claude Code. [`run`](crate::run) creates one; use this type only to
/// implement the hook protocol manually.
#[derive(Debug)]
pub struct Channel {
    stdout: File,
    /// Whether the process may have written to stdout before [`Channel::take`].
    may_have_early_output: bool,
    /// The exit code of the response that was sent.
    sent_exit_code: OnceLock<u8>,
}

impl Channel {
    /// Takes ownership of stdout. Afterwards `println!` and child processes write to stderr.
    ///
    /// # Errors
    /// If duplicating the file descriptor fails.
    pub fn take() -> io::Result<Self> {
        // The duplicate is close-on-exec, so child processes do not inherit it.
        let stdout = io::stdout().as_fd().try_clone_to_owned()?.into();
        rustix::stdio::dup2_stdout(io::stderr())?;
        Ok(Self {
            may_have_early_output: early_output::may_have_written(&stdout),
            stdout,
            sent_exit_code: OnceLock::new(),
        })
    }

    /// Sends `response` unless a response was already sent, and returns the exit code.
    pub fn send(&self, response: &Response) -> ExitCode {
        self.send_once(response).into()
    }

    pub(super) fn has_sent(&self) -> bool {
        self.sent_exit_code.get().is_some()
    }

    pub(super) fn send_once(&self, response: &Response) -> u8 {
        *self.sent_exit_code.get_or_init(|| {
            let with_exit_code = self
                .may_have_early_output
                .then(|| early_output::add_denial_exit_code(response))
                .flatten();
            let response = with_exit_code.as_ref().unwrap_or(response);
            // A write error means that Claude Code closed the stream, so it cannot be reported.
            let _ = (&self.stdout).write_all(response.stdout.as_bytes());
            if !response.stderr.is_empty() {
                // Bypasses `io::stderr`, whose lock a blocked saga may hold.
                let stderr = io::stderr().as_fd().try_clone_to_owned().map(File::from);
                let _ = stderr.and_then(|mut stderr| stderr.write_all(response.stderr.as_bytes()));
            }
            response.code
        })
    }
}
