//! Agents start only on a client that does not attach the `@path` mentions of a prompt.

use pretty_assertions::assert_eq;
use serde_json::json;

use super::{build_answer_script, create_changed_project};
use crate::sandbox::Sandbox;

/// Installs a `claude` that logs its first argument, and runs `version_script` for `--version`.
fn mock_client(sandbox: &Sandbox, version_script: &str) {
    let answer = json!({ "findings": [], "status": "done", "summary": "s", "patterns": [] });
    let script = format!(
        "echo \"$1\" >> .git/calls\n[ \"$1\" = --version ] && {{ {version_script}; exit; }}\n\
         cat >/dev/null; {}",
        build_answer_script(answer)
    );
    sandbox.mock_program("claude", &script).write_file(".git/calls", "");
}

#[test]
fn no_agent_starts_on_an_old_or_unknown_client() {
    let sandbox = create_changed_project();
    let cases = [
        ("echo '2.1.247 (Claude Code)'", "Claude Code 2.1.247 would attach"),
        ("echo '2.1.99 (Claude Code)'", "update it to 2.1.248 or later"),
        ("echo '1.9.999 (Claude Code)'", "Claude Code 1.9.999 would attach"),
        ("echo 9.0.0", "exited with code 0 and printed `9.0.0`"),
        ("true", "cannot read the version"),
        ("echo '2.1.361 (Claude Code)'; false", "exited with code 1"),
    ];
    for (version_script, expected) in cases {
        mock_client(&sandbox, version_script);
        let stdout = sandbox.run_bridle(&["verify"]).assert_exit_code(2).stdout;
        assert!(stdout.contains(expected), "{stdout}");
        assert_eq!(sandbox.read_file(".git/calls"), "--version\n");
    }
}

#[test]
fn client_version_is_checked_once_per_command() {
    let sandbox = create_changed_project();
    sandbox.write_file(".claude/agents/w.md", "---\nname: w\ndescription: d\n---\n");
    for version in ["2.1.248", "2.2.0-beta.1", "10.0.0"] {
        mock_client(&sandbox, &format!("echo 'a shim notice'; echo '{version} (Claude Code)'"));
        // Two batches: one for the items, and one for their patterns.
        sandbox.run_bridle(&["fan-out", "w", "first", "second"]).assert_exit_code(0);
        assert_eq!(sandbox.read_file(".git/calls"), "--version\n-p\n-p\n-p\n");
    }
}
