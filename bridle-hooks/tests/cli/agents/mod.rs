//! The commands that use agents, tested against a shell script that mocks `claude`.

mod ci_status;
mod coverage;
mod fan_out;
mod handler;
mod locations;
mod plugin;
mod relay;
mod review;
mod version;

use std::fs;

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

/// Creates a project with a passing check and one uncommitted line in `app.js`.
fn create_changed_project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_file(
        ".claude/bridle.toml",
        "[[check]]\nkind = 'test'\nrun = 'echo ran >> \"$HOME/checks\"'\n",
    );
    sandbox.write_file("app.js", "one\n").commit_all("start");
    sandbox.write_file("app.js", "one\ntwo\n");
    sandbox
}

/// Installs a `claude` that saves its arguments and stdin, then runs `script` with stdin in
/// `$input`.
fn install_recording_claude(sandbox: &Sandbox, script: &str) {
    let save = r#"input=$(cat); printf '%s\n' "$@" "$input" > "$HOME/claude.$$""#;
    mock_claude(sandbox, &format!("{save}\n{script}"));
}

/// Installs a `claude` that prints a supported version for `--version`, and otherwise runs `script`.
pub fn mock_claude(sandbox: &Sandbox, script: &str) {
    let version = r#"[ "$1" = --version ] && { echo '2.1.361 (Claude Code)'; exit; }"#;
    sandbox.mock_program("claude", &format!("{version}\n{script}"));
}

/// Builds a shell command that prints `result` as a `stream-json` result line.
fn build_result_script(mut result: Value) -> String {
    result["type"] = "result".into();
    format!("printf '%s\\n' {}", shlex::try_quote(&result.to_string()).unwrap())
}

/// Builds a shell command that prints `answer` as the structured output, with a cost of $0.25.
fn build_answer_script(answer: Value) -> String {
    build_result_script(json!({ "structured_output": answer, "total_cost_usd": 0.25 }))
}

fn create_finding(severity: &str, file: &str, line: usize, message: &str) -> Value {
    json!({ "severity": severity, "file": file, "line": line, "message": message })
}

/// Returns the saved arguments and stdin of each invocation of the mock `claude`.
fn read_invocations(sandbox: &Sandbox) -> Vec<String> {
    let files = fs::read_dir(sandbox.get_external_path("home")).unwrap().map(Result::unwrap);
    let saved = files.filter(|file| file.file_name().to_string_lossy().starts_with("claude."));
    saved.map(|file| fs::read_to_string(file.path()).unwrap()).collect()
}
