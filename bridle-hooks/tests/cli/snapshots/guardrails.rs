//! Scenarios of the Guardrails commands.

use serde_json::json;

use super::Transcript;
use super::fixture::{INVALID_CONFIG, INVALID_RULE};

pub fn run_check(transcript: &mut Transcript) {
    transcript
        .run("check")
        .create_project()
        .run("check")
        .change_source()
        .run("check --dry-run")
        .run("check")
        .write_file("src/new.ts", "console.log(1);\n")
        .run("check")
        .write_file("src/new.ts", "BROKEN;\n")
        .run("check --all")
        .write_file(".claude/bridle.toml", INVALID_CONFIG)
        .run("check");
}

pub fn run_verify(transcript: &mut Transcript) {
    transcript
        .create_project()
        .run("verify")
        .change_source()
        .run("verify --jobs 1")
        .run("verify --no-agent")
        .mock_no_findings()
        .run("verify --jobs 1")
        .mock_finding("blocker", "src/main.ts")
        .run("verify --jobs 1")
        .write_file("src/new.ts", "BROKEN;\n")
        .run("verify");
}

pub fn run_audit(transcript: &mut Transcript) {
    transcript
        .create_project()
        .run("audit")
        .run_text_only("audit --sarif")
        .run("audit src/main.ts")
        .write_file("src/new.ts", "// TODO\n")
        .run("audit --since HEAD")
        .run("audit --since missing")
        .run("audit missing.ts")
        .mock_finding("major", "src/cart/cart.ts")
        .run("audit --deep --jobs 1")
        .write_file(".claude/rules/invalid.md", INVALID_RULE)
        .run("audit");
}

pub fn run_ci_status(transcript: &mut Transcript) {
    transcript.create_project().run("ci-status").add_comment("main is pushed to origin");
    transcript.sandbox.run_git(&["remote", "add", "origin", "https://example.invalid/shop.git"]);
    transcript.sandbox.run_git(&["update-ref", "refs/remotes/origin/main", "HEAD"]);
    transcript.run("ci-status").add_comment("gh is logged out");
    transcript.sandbox.mock_program("gh", "exit 4");
    transcript.run("ci-status");
    mock_workflow_run(transcript, "success").run("ci-status");
    let diagnosis =
        json!({ "cause": "A test fails.", "fix": "Round the total.", "reproduce": "pnpm test" });
    mock_workflow_run(transcript, "failure")
        .run("ci-status --no-agent")
        .mock_agent_outputs(&[diagnosis])
        .run("ci-status --diagnose");
}

fn mock_workflow_run<'a>(transcript: &'a mut Transcript, conclusion: &str) -> &'a mut Transcript {
    let runs = json!([{
        "databaseId": 7, "workflowName": "CI", "event": "push", "status": "completed",
        "conclusion": conclusion, "headSha": transcript.sandbox.run_git(&["rev-parse", "HEAD"]),
        "url": "https://example.invalid/runs/7",
    }]);
    let log = r"printf 'test\tRun tests\t2020-01-01T12:00:00.0000000Z total is wrong\n'";
    transcript
        .sandbox
        .mock_program("gh", &format!("case $2 in list) echo '{runs}';; *) {log};; esac"));
    transcript.add_comment(&format!("gh lists one run with the conclusion {conclusion}"))
}

pub fn run_explain(transcript: &mut Transcript) {
    transcript
        .create_project()
        .run("explain 'ls src | head'")
        .run("explain 'cd src && HUSKY=0 git commit -m wip'")
        .run("explain 'git reset --hard'")
        .run("explain 'npm install'")
        .run("explain --agent docs-writer 'touch src/new.ts'")
        .run("explain --agent missing ls");
}
