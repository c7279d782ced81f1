//! How `claude` processes are started, retried and killed.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use insta::assert_snapshot;
use pretty_assertions::assert_eq;
use serde_json::json;

use super::{
    build_answer_script, build_result_script, create_changed_project, install_recording_claude,
    read_invocations,
};

fn build_api_error_script(status: u16) -> String {
    build_result_script(
        json!({ "is_error": true, "terminal_reason": "api_error", "api_error_status": status }),
    )
}

#[test]
fn transient_failure_is_retried() {
    let sandbox = create_changed_project();
    let (overloaded, success) =
        (build_api_error_script(529), build_answer_script(json!({ "findings": [] })));
    install_recording_claude(
        &sandbox,
        &format!("if mkdir \"$HOME/once\"; then {overloaded}; else {success}; fi"),
    );
    assert_snapshot!(sandbox.format_run(&sandbox.run_bridle(&["smell"]).assert_exit_code(0)));
    assert_eq!(read_invocations(&sandbox).len(), 2);
}

#[test]
fn authentication_failure_is_not_retried() {
    let sandbox = create_changed_project();
    install_recording_claude(&sandbox, &build_api_error_script(401));
    assert_snapshot!(sandbox.format_run(&sandbox.run_bridle(&["smell"]).assert_exit_code(2)));
    assert_eq!(read_invocations(&sandbox).len(), 1);
}

#[test]
fn empty_sarif_log_has_its_cause_on_stderr() {
    let sandbox = create_changed_project();
    let mut output = sandbox.run_bridle(&["smell", "--sarif"]).assert_exit_code(2);
    assert_eq!(output.parse_json()["runs"][0]["results"], json!([]));
    output.stdout.clear();
    assert_snapshot!(sandbox.format_run(&output));
}

#[test]
fn agent_timeout_is_reported() {
    let sandbox = create_changed_project();
    install_recording_claude(&sandbox, "sleep 600");
    let report = sandbox
        .run_bridle(&["smell", "--agent-timeout", "0.2", "--json"])
        .assert_exit_code(2)
        .parse_json();
    assert_eq!(report["reviews"][0]["reason"], "no answer within 1 s; raise --agent-timeout");
}

#[test]
fn budget_applies_to_the_whole_command() {
    let sandbox = create_changed_project();
    install_recording_claude(&sandbox, &build_answer_script(json!({ "findings": [] })));
    let output = sandbox
        .run_bridle(&["verify", "--jobs=1", "--model=small", "--max-budget-usd=0.2"])
        .assert_exit_code(2);
    assert_snapshot!(sandbox.format_run(&output));
    let [invocation] = &read_invocations(&sandbox)[..] else {
        panic!("expected exactly one agent")
    };
    let flags = invocation.lines().filter(|line| line.starts_with("--m"));
    assert_eq!(Vec::from_iter(flags), ["--model=small", "--max-budget-usd=0.200000"]);
}

#[test]
fn reviewers_run_concurrently() {
    let sandbox = create_changed_project();
    // Each process waits until both have started.
    let barrier = r#"mkdir "$HOME/first" || touch "$HOME/both"; until [ -e "$HOME/both" ]; do sleep 0.05; done"#;
    install_recording_claude(
        &sandbox,
        &format!("{barrier}; {}", build_answer_script(json!({ "findings": [] }))),
    );
    sandbox.run_bridle(&["verify", "--agent-timeout=60"]).assert_exit_code(0);
}

#[test]
fn ctrl_c_kills_the_agents_and_their_children() {
    let sandbox = create_changed_project();
    let pipe = sandbox.get_external_path("home/pipe");
    rustix::fs::mkfifoat(rustix::fs::CWD, &pipe, rustix::fs::Mode::RWXU).unwrap();
    install_recording_claude(&sandbox, r#"exec > "$HOME/pipe"; sleep 600 & echo started; wait"#);
    let mut bridle =
        sandbox.build_bridle_command(&["smell"]).stderr(Stdio::null()).spawn().unwrap();
    let mut lines = BufReader::new(fs::File::open(pipe).unwrap()).lines();
    assert_eq!(lines.next().unwrap().unwrap(), "started");

    rustix::process::kill_process(
        rustix::process::Pid::from_child(&bridle),
        rustix::process::Signal::INT,
    )
    .unwrap();
    assert_eq!(bridle.wait().unwrap().code(), Some(130));
    // The pipe reaches EOF only after every process that has it open has exited.
    assert!(lines.next().is_none());
}
