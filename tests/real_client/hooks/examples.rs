//! Each example, registered by its own `install` command.

use std::{fs, thread};

use pretty_assertions::assert_eq;
use serde_json::{Value, json};
use tiny_http::{Response, Server};

use crate::support::{IsolatedCommand, Project, build_example, call_bash, call_tool, reply_text};

fn install_example(name: &str, scope: &str) -> Project {
    let project = Project::new();
    project
        .create_command(build_example(name))
        .args(["install", "--scope", scope])
        .run([])
        .assert_success();
    project
}

fn prompt_claude(project: &Project) -> IsolatedCommand {
    project.prompt_claude("go").args(["--allowedTools", "Bash,Write"])
}

#[test]
fn the_validator_refuses_grep_with_its_reason_and_the_next_call_runs() {
    let project = install_example("command_validator", "local");
    let run = prompt_claude(&project)
        .run([call_bash("grep -r TODO . > searched"), call_bash("touch next")]);
    let results = run.assert_success().list_tool_results();
    assert!(results[0].is_error, "{run}");
    assert!(results[0].text.contains("Use `rg`"), "{run}");
    assert_eq!((project.exists("searched"), project.exists("next")), (false, true));
}

#[test]
fn project_hook_runs_after_cd_and_denies_when_deleted() {
    let project = Project::new();
    let hook = project.write("my tools/keep", "").resolve_path("my tools/validator");
    // A file copied by this process could still be open in another test's child (`ETXTBSY`).
    project
        .create_command("cp")
        .arg(build_example("command_validator"))
        .arg(&hook)
        .run([])
        .assert_success();
    project.create_command(&hook).args(["install", "--scope", "project"]).run([]).assert_success();
    assert!(
        project.read(".claude/settings.json").contains("${CLAUDE_PROJECT_DIR}/my tools/validator")
    );

    prompt_claude(&project)
        .run([call_bash("cd 'my tools'"), call_bash("grep x keep"), call_bash("touch here")])
        .assert_sent("Use `rg`");
    assert!(project.exists("my tools/here"));

    fs::remove_file(hook).unwrap();
    let run = prompt_claude(&project).run([call_bash("touch ran")]);
    assert!(!project.exists("ran"), "{run}");
}

#[test]
fn an_uninstalled_hook_no_longer_runs() {
    let project = install_example("command_validator", "user");
    prompt_claude(&project).run([call_bash("grep -V")]).assert_sent("Use `rg`");
    project
        .create_command(build_example("command_validator"))
        .arg("uninstall")
        .run([])
        .assert_success();
    prompt_claude(&project).run([call_bash("grep -V")]).assert_not_sent("Use `rg`");
}

#[test]
fn a_written_file_is_formatted() {
    let project = install_example("format_on_edit", "local");
    project.write_executable(project.bin.join("gofmt"), "#!/bin/sh\necho formatted > \"$2\"\n");
    prompt_claude(&project).run([call_tool(
        "Write",
        json!({ "file_path": project.resolve_path("a b.go"), "content": "x" }),
    )]);
    assert_eq!(project.read("a b.go"), "formatted\n");
}

#[test]
fn git_context_reaches_the_model_and_is_recorded() {
    let project = install_example("git_context", "local");
    project.commit_all("Lay the keel");
    prompt_claude(&project)
        .env("HOOKS_RECORD", "../saved")
        .run([])
        .assert_sent("Branch:\nmain\nLatest commits:");
    let recording =
        fs::read_dir(project.resolve_path("../saved")).unwrap().next().unwrap().unwrap();
    assert!(project.read(recording.path()).contains("Lay the keel"));
}

#[test]
fn stop_is_blocked_until_tests_pass_or_retry_limit() {
    let project = install_example("stop_until_tests_pass", "local");
    let create_launch = || prompt_claude(&project).env("TEST_COMMAND", "test -e fixed");
    assert_eq!(create_launch().run([]).assert_success().list_turns().len(), 4);

    let run = create_launch().run([reply_text("finished"), call_bash("touch fixed")]);
    assert_eq!(run.assert_sent("`test -e fixed` fails").list_turns().len(), 3);
}

#[test]
fn policy_service_is_retried_and_its_decision_applies() {
    let service = Server::http("127.0.0.1:0").unwrap();
    let url = format!("http://{}", service.server_addr());
    let server_thread = thread::spawn(move || {
        service.recv().unwrap().respond(Response::empty(503)).unwrap();
        let mut call = service.recv().unwrap();
        let event: Value = serde_json::from_reader(call.as_reader()).unwrap();
        call.respond(Response::from_string(r#"{"decision":"deny","reason":"deploys are frozen"}"#))
            .unwrap();
        event
    });
    let project = install_example("policy_service", "local");
    prompt_claude(&project)
        .env("POLICY_URL", url)
        .run([call_bash("touch ran")])
        .assert_sent("deploys are frozen");
    assert!(!project.exists("ran"));
    assert_eq!(server_thread.join().unwrap()["tool_input"]["command"], "touch ran");
}
