//! `verify`, `smell` and `spawn-reviewers`.

use std::os::unix::fs::symlink;

use pretty_assertions::assert_eq;
use serde_json::json;

use super::{
    build_answer_script, create_changed_project, create_finding, install_recording_claude,
    read_invocations,
};
use crate::sandbox::Sandbox;

fn mock_no_findings(sandbox: &Sandbox) {
    install_recording_claude(sandbox, &build_answer_script(json!({ "findings": [] })));
}

#[test]
fn verdict_is_ship_if_checks_and_both_reviewers_pass() {
    let sandbox = create_changed_project();
    mock_no_findings(&sandbox);
    let output = sandbox.run_bridle(&["verify"]).assert_exit_code(0);
    insta::assert_snapshot!(sandbox.redact_output(&output.stdout));
    // The progress lines of concurrent agents have no fixed order, so stderr has no snapshot.
    assert!(output.stderr.contains("Cost: $0.50 for 2 agents"), "{output:#?}");
}

#[test]
fn verify_merges_the_findings_of_both_reviewers() {
    let sandbox = create_changed_project();
    let findings = [
        create_finding("minor", "app.js", 1, "odd name"),
        create_finding("blocker", "app.js", 2, "drops the last order"),
        create_finding("blocker", "app.js", 3, "past the end"),
    ];
    install_recording_claude(&sandbox, &build_answer_script(json!({ "findings": findings })));
    let report = sandbox.run_bridle(&["verify", "--json"]).assert_exit_code(1).parse_json();
    assert_eq!((&report["verdict"], &report["set_aside"]), (&json!("fix-first"), &json!(0)));
    assert_eq!(report["findings"].as_array().unwrap().len(), 3);
    assert_eq!(report["findings"][0]["message"], "drops the last order");
    assert_eq!(report["findings"][0]["agents"], json!(["review-functional", "review-security"]));
}

#[test]
fn verify_starts_no_reviewer_after_a_failed_check() {
    let sandbox = create_changed_project();
    sandbox.write_file(".claude/bridle.toml", "[[check]]\nkind = 'test'\nrun = 'false'\n");
    mock_no_findings(&sandbox);
    assert_eq!(
        sandbox.run_bridle(&["verify", "--json"]).assert_exit_code(1).parse_json()["verdict"],
        "fix-first"
    );
    assert_eq!(read_invocations(&sandbox).len(), 0);
}

#[test]
fn verify_without_agents_runs_checks_and_reports_skipped_reviewers() {
    let sandbox = create_changed_project();
    let missing = sandbox.run_bridle(&["verify"]).assert_exit_code(2).stdout;
    insta::assert_snapshot!("verify_without_claude", sandbox.redact_output(&missing));

    mock_no_findings(&sandbox);
    let disabled = sandbox.run_bridle(&["verify", "--no-agent"]).assert_exit_code(0).stdout;
    insta::assert_snapshot!("verify_with_no_agent", sandbox.redact_output(&disabled));
    assert_eq!(read_invocations(&sandbox).len(), 0);
}

#[test]
fn no_agent_starts_when_nothing_has_changed_or_in_a_dry_run() {
    let sandbox = create_changed_project();
    mock_no_findings(&sandbox);
    let dry_run = sandbox.run_bridle(&["verify", "--dry-run"]).assert_exit_code(0);
    let unchanged = sandbox.commit_all("all of it").run_bridle(&["verify"]).assert_exit_code(0);
    insta::assert_snapshot!(sandbox.format_run(&dry_run) + &sandbox.format_run(&unchanged));
    assert_eq!(read_invocations(&sandbox).len(), 0);

    sandbox.run_bridle(&["smell", "--since", "HEAD~1"]).assert_exit_code(0);
    assert!(read_invocations(&sandbox)[0].contains("    2 +two"));
}

#[test]
fn prompt_includes_deleted_renamed_and_untracked_files() {
    let sandbox = create_changed_project();
    sandbox
        .write_file("gone.js", "was here\n")
        .write_file("old.js", "a\nb\nc\nd\n")
        .commit_all("more");
    sandbox.run_git(&["switch", "-qc", "topic"]);
    sandbox.run_git(&["mv", "old.js", "new.js"]);
    sandbox.run_git(&["rm", "-q", "gone.js"]);
    sandbox
        .commit_all("on the branch")
        .write_file("new.js", "a\r\nb\r\nc\r\nd\r\n")
        .write_file("é d/x.js", "untracked\n");
    sandbox.run_git(&["config", "diff.renames", "false"]);
    mock_no_findings(&sandbox);
    sandbox.run_bridle(&["-C", "é d", "smell"]).assert_exit_code(0);
    let prompts = read_invocations(&sandbox).concat();
    for expected in
        ["gone.js (deleted)", "-was here", "é d/x.js (new)", "    1 +untracked", "=== new.js ("]
    {
        assert!(prompts.contains(expected), "{expected} is not in {prompts}");
    }
    assert!(!prompts.contains("\\r"));
}

#[test]
fn prompt_excludes_modified_renamed_and_symlinked_secrets() {
    let sandbox = create_changed_project();
    sandbox
        .write_file("api/.env", "MODE=hunter1\n")
        .write_file(".env.production", "MODE=hunter2\n")
        .commit_all("oops");
    sandbox.run_git(&["mv", ".env.production", "settings.txt"]);
    sandbox
        .write_file("api/.env", "MODE=hunter3\n")
        .write_file(".env.example", "MODE=placeholder\n")
        .write_file("logo.png", b"\x89\0");
    symlink("api/.env", sandbox.get_path("link.txt")).unwrap();
    mock_no_findings(&sandbox);

    let report = sandbox.run_bridle(&["smell"]).assert_exit_code(0).stdout;
    let prompts = read_invocations(&sandbox).concat();
    assert!(!prompts.contains("hunter"), "{prompts}");
    assert!(prompts.contains("placeholder"), "{prompts}");
    assert!(prompts.contains("/api/.env)"), "{prompts}");
    insta::assert_snapshot!(report);
}

#[test]
fn large_diff_is_split_without_losing_lines() {
    let sandbox = create_changed_project();
    sandbox.write_file("big.js", (1..=20_000).map(|n| format!("call({n});\n")).collect::<String>());
    mock_no_findings(&sandbox);
    let report = sandbox.run_bridle(&["smell"]).assert_exit_code(0).stdout;
    let runs = read_invocations(&sandbox);
    assert!(runs.len() > 1);
    let expected = format!("2 files changed since HEAD, split into {} parts.", runs.len());
    assert_eq!(report.lines().next(), Some(&*expected));
    assert_eq!(runs.concat().matches("+call(").count(), 20_000);
}

#[test]
fn spawn_reviewers_isolates_agent_failures() {
    let sandbox = create_changed_project();
    for name in ["review-sql", "review-ui", "helper"] {
        sandbox.write_file(
            format!(".claude/agents/{name}.md"),
            format!("---\nname: {name}\ndescription: d\n---\n"),
        );
    }
    let sql = build_answer_script(
        json!({ "findings": [create_finding("major", "app.js", 2, "no index")] }),
    );
    install_recording_claude(
        &sandbox,
        &format!("case \"$*\" in *--agent=review-sql*) {sql};; *) echo boom >&2; exit 1;; esac"),
    );
    let report = sandbox.run_bridle(&["spawn-reviewers"]).assert_exit_code(2).stdout;
    insta::assert_snapshot!(report);
    assert_eq!(read_invocations(&sandbox).len(), 2);
}
