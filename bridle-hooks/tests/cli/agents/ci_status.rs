//! The selection of runs in `ci-status`, against a mock of `gh`.

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use super::{build_answer_script, install_recording_claude};
use crate::sandbox::Sandbox;

/// Returns a repository whose `main` is pushed, the tip's commit ID and its parent's commit ID.
fn create_pushed_repository() -> (Sandbox, String, String) {
    let sandbox = Sandbox::new();
    sandbox.commit_all("first").commit_all("second");
    sandbox.run_git(&["remote", "add", "origin", "https://git.invalid/shop.git"]);
    sandbox.run_git(&["update-ref", "refs/remotes/origin/main", "HEAD"]);
    let [tip, parent] = ["HEAD", "HEAD~"].map(|name| sandbox.run_git(&["rev-parse", name]));
    (sandbox, tip, parent)
}

fn create_run(workflow_id: u64, event: &str, commit: &str, conclusion: &str) -> Value {
    json!({
        "databaseId": 7, "workflowDatabaseId": workflow_id, "workflowName": "CI", "event": event,
        "status": "completed", "conclusion": conclusion, "headSha": commit, "url": "u",
    })
}

/// Installs a `gh` that prints `runs`, newest first, and requires the workflow's ID to be requested.
fn mock_gh(sandbox: &Sandbox, runs: &[Value]) {
    let script = format!("case \"$*\" in *workflowDatabaseId*) echo '{}';; esac", json!(runs));
    sandbox.mock_program("gh", &script);
}

#[test]
fn exit_code_reflects_newest_branch_commit() {
    let (sandbox, tip, parent) = create_pushed_repository();
    let (tip, parent) = (tip.as_str(), parent.as_str());
    let (push, pull) = ("push", "pull_request");
    let cases = [
        ("same name", [(1, push, tip, "success"), (2, push, tip, "failure")], 1),
        ("superseded", [(1, push, tip, "success"), (1, push, tip, "failure")], 0),
        ("fork passed", [(1, pull, "fork", "success"), (1, push, tip, "failure")], 1),
        ("fork failed", [(1, pull, "fork", "failure"), (1, push, tip, "success")], 0),
        ("only pulls", [(1, pull, "fork", "success"), (1, pull, tip, "failure")], 1),
        ("target", [(1, "pull_request_target", "fork", "success"), (1, push, tip, "failure")], 1),
        ("untested tip", [(1, pull, "fork", "success"), (1, pull, parent, "failure")], 1),
        ("late run", [(1, pull, parent, "success"), (1, push, tip, "failure")], 1),
        ("not fetched", [(1, push, "newer", "failure"), (1, push, tip, "success")], 1),
        ("fixed", [(1, push, tip, "success"), (2, push, parent, "failure")], 0),
        ("unapproved", [(1, push, tip, "success"), (2, pull, tip, "action_required")], 1),
        ("only forks", [(1, pull, "fork", "success"), (1, pull, "other", "failure")], 2),
    ];
    for (name, runs, expected) in cases {
        let runs = runs.map(|(id, event, commit, result)| create_run(id, event, commit, result));
        mock_gh(&sandbox, &runs);
        for arguments in [&["ci-status"][..], &["ci-status", "main"]] {
            let output = sandbox.run_bridle(arguments);
            assert_eq!(output.exit_code, expected, "{name}: {output:#?}");
        }
    }
}

#[test]
fn ignored_runs_are_reported() {
    let (sandbox, tip, _) = create_pushed_repository();
    let fork_run = create_run(1, "pull_request", "fork", "failure");
    mock_gh(&sandbox, &[fork_run, create_run(1, "push", &tip, "success")]);
    let stdout = sandbox.run_bridle(&["ci-status"]).assert_exit_code(0).stdout;
    insta::assert_snapshot!(stdout.replace(&tip[..7], "[TIP]"));
    let report = sandbox.run_bridle(&["ci-status", "--json"]).parse_json();
    assert_eq!(report["ignored_runs"][0]["head_sha"], "fork");
}

#[test]
fn a_failure_beyond_the_first_page_of_runs_is_found() {
    let (sandbox, tip, _) = create_pushed_repository();
    let page = json!(vec![create_run(1, "schedule", &tip, "success"); 100]);
    let failed = json!([create_run(2, "push", &tip, "failure")]);
    let script =
        format!("case \"$*\" in *--commit={tip}*) echo '{failed}';; *) echo '{page}';; esac");
    sandbox.mock_program("gh", &script).run_bridle(&["ci-status"]).assert_exit_code(1);
}

#[test]
fn a_truncated_log_is_reported() {
    let (sandbox, tip, _) = create_pushed_repository();
    let runs = json!([create_run(1, "push", &tip, "failure")]);
    sandbox.mock_program(
        "gh",
        &format!("if [ \"$2\" = view ]; then seq 20000; else echo '{runs}'; fi"),
    );
    install_recording_claude(&sandbox, &build_answer_script(json!({ "cause": "c", "fix": "f" })));
    let stderr = sandbox.run_bridle(&["ci-status", "--diagnose"]).assert_exit_code(1).stderr;
    assert_eq!(
        stderr.lines().next(),
        Some("Not sent to the agent (diagnose CI): the first 50894 of 108894 bytes of the log.")
    );
}
