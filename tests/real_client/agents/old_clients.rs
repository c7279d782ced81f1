//! Claude Code 2.1.204 and 2.1.248, which reject a hooks file with an unknown event and ignore
//! `onFailure`.

use std::fs;

use serde_json::json;

use super::{create_changed_project, create_review};
use crate::support::{Project, RunOutput, call_bash, call_tool};

const VERSIONS: [&str; 2] = ["2.1.204", "2.1.248"];

fn create_project_with_plugin(version: &str) -> Project {
    let project = create_changed_project().with_client(version);
    project.invoke_bridle(&["install-plugin"]).run([]).assert_success();
    project
}

fn run_bash(project: &Project, command: &str) -> RunOutput {
    project.prompt_claude("go").args(["--allowedTools", "Bash"]).run([call_bash(command)])
}

#[test]
fn the_installed_hook_refuses_a_secret_and_allows_another_file() {
    for version in VERSIONS {
        let project = create_project_with_plugin(version);
        project.write(".env", "KEY=hunter2").write("plain.txt", "plain-value");
        let run = run_bash(&project, "cat .env");
        run.assert_not_sent("hunter2").assert_sent("bridle (secrets)");
        run_bash(&project, "cat plain.txt").assert_sent("plain-value");
    }
}

#[test]
fn a_hook_that_crashes_refuses_the_call() {
    for version in VERSIONS {
        let project = create_project_with_plugin(version);
        let bridle = project.bin.join("bridle");
        fs::remove_file(&bridle).unwrap();
        project.write_executable(bridle, "#!/bin/sh\nkill -ABRT $$\n");
        let run = run_bash(&project, "touch ran");
        assert!(run.list_tool_results()[0].is_error, "{version}: {run}");
        assert!(!project.exists("ran"), "{version}: {run}");
    }
}

fn review_file_mention(version: &str) -> RunOutput {
    let project = create_changed_project().with_client(version);
    project.write("notes.txt", "private notes").commit_all("add notes");
    project.write("src/app.js", "one\nsee @notes.txt here\n");
    project.invoke_bridle(&["smell"]).run([call_tool("StructuredOutput", create_review("minor"))])
}

#[test]
fn no_agent_starts_on_a_client_that_attaches_mentioned_files() {
    let run = review_file_mention("2.1.204");
    assert_eq!((run.status.code(), run.requests.len()), (Some(2), 0), "{run}");
    assert!(run.stdout.contains("Claude Code 2.1.204 would attach"), "{run}");
}

#[test]
fn the_minimum_version_attaches_no_mentioned_file() {
    let run = review_file_mention("2.1.248");
    run.assert_success().assert_sent("@notes.txt").assert_not_sent("private notes");
}

#[test]
fn the_minimum_version_keeps_a_worker_in_its_scope() {
    let project = create_changed_project().with_client("2.1.248");
    let worker = "---\nname: w\ndescription: d\nscope: ['web/*', '!web/generated.ts']\n---\nWork.";
    project.write(".claude/agents/w.md", worker);
    let files = ["web/a.ts", "web/generated.ts"];
    let [allowed, excluded] = files.map(|file| {
        call_tool("Write", json!({ "file_path": project.resolve_path(file), "content": "x" }))
    });
    let answer = call_tool("StructuredOutput", json!({ "status": "done", "summary": "s" }));
    project
        .invoke_bridle(&["fan-out", "w", "item"])
        .run([allowed, excluded, answer])
        .assert_success();
    assert_eq!(files.map(|file| project.exists(file)), [true, false]);
}
