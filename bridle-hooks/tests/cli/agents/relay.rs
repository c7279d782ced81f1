//! Commands under `--relay`. The tests supply the answers that Claude would.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::SystemTime;

use pretty_assertions::assert_eq;
use serde_json::{Map, Value, json};

use super::{
    build_answer_script, create_changed_project, create_finding, install_recording_claude,
    read_invocations,
};
use crate::sandbox::{ProcessOutput, Sandbox};

/// Claude Code truncates a command's output at this length.
const MAX_BASH_OUTPUT_BYTES: usize = 30_000;

/// Answers the pending requests in `output`, and runs its `next` command.
fn answer_and_rerun(
    sandbox: &Sandbox,
    output: &ProcessOutput,
    answer: impl Fn(&Value) -> Value,
) -> ProcessOutput {
    let round = output.parse_json();
    let create_entry =
        |request: &Value| (request["id"].as_str().unwrap().to_owned(), answer(request));
    let entries: Map<_, _> =
        round["pending"].as_array().unwrap().iter().map(create_entry).collect();
    fs::write(round["answers_file"].as_str().unwrap(), json!(entries).to_string()).unwrap();
    let next = shlex::split(round["next"].as_str().unwrap()).unwrap();
    sandbox.run_bridle(&next[1..].iter().map(String::as_str).collect::<Vec<_>>())
}

fn is_pending(output: &ProcessOutput) -> bool {
    output.stdout.starts_with("{\n  \"pending\"")
}

#[test]
fn relayed_verify_matches_direct_verify_and_runs_checks_once() {
    let sandbox = create_changed_project();
    let answer =
        json!({ "findings": [create_finding("major", "app.js", 2, "It's `wrong`; $(really)")] });
    install_recording_claude(&sandbox, &build_answer_script(answer.clone()));

    let first = sandbox.run_bridle(&["verify", "--relay"]).assert_exit_code(0);
    let relayed = answer_and_rerun(&sandbox, &first, |_| answer.clone()).assert_exit_code(1);
    assert_eq!(fs::read_to_string(sandbox.get_external_path("home/checks")).unwrap(), "ran\n");
    assert_eq!(read_invocations(&sandbox).len(), 0);
    assert_eq!(relayed.stdout, sandbox.run_bridle(&["verify"]).assert_exit_code(1).stdout);
}

#[test]
fn changed_diff_creates_a_new_request() {
    let sandbox = create_changed_project();
    let first = sandbox.run_bridle(&["smell", "--relay"]);
    sandbox.write_file("app.js", "one\nthree\n");
    let second = answer_and_rerun(&sandbox, &first, |_| json!({ "findings": [] }));
    assert_ne!(second.parse_json()["pending"][0]["id"], first.parse_json()["pending"][0]["id"]);
}

#[test]
fn inline_null_answer_is_a_failure() {
    let sandbox = create_changed_project();
    let request = &sandbox.run_bridle(&["smell", "--relay"]).parse_json()["pending"][0];
    let inline = json!({ request["id"].as_str().unwrap(): null }).to_string();
    let output =
        sandbox.run_bridle(&["smell", "--relay", "--answers", &inline]).assert_exit_code(2);
    insta::assert_snapshot!(sandbox.format_run(&output));

    let directory = Path::new(request["brief_file"].as_str().unwrap()).parent().unwrap();
    assert_eq!(fs::metadata(directory).unwrap().permissions().mode() & 0o777, 0o700);
}

#[test]
fn output_is_bounded_for_a_large_diff_and_report() {
    let sandbox = create_changed_project();
    sandbox.write_file("big.js", (1..=50_000).map(|n| format!("call({n});\n")).collect::<String>());
    let findings: Vec<_> = (1..=200)
        .map(|line| create_finding("minor", "big.js", line, &"word ".repeat(50)))
        .collect();

    let mut output = sandbox.run_bridle(&["smell", "--relay"]);
    let mut rounds = 0;
    while is_pending(&output) {
        assert!(output.stdout.len() + output.stderr.len() < MAX_BASH_OUTPUT_BYTES);
        output = answer_and_rerun(&sandbox, &output, |_| json!({ "findings": findings }));
        rounds += 1;
    }
    assert_eq!(rounds, 2);
    assert!(output.stdout.len() < MAX_BASH_OUTPUT_BYTES);
    let marker = output.stdout.lines().find(|line| line.starts_with("[Truncated")).unwrap();
    let report_path = marker.strip_circumfix("[Truncated. The full report is in ", "]").unwrap();
    assert!(fs::metadata(report_path).unwrap().len() > MAX_BASH_OUTPUT_BYTES as u64);
}

fn list_relay_directories(sandbox: &Sandbox) -> Vec<String> {
    let entries = fs::read_dir(sandbox.get_external_path("home")).unwrap();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut names: Vec<_> = names.filter(|name| name.starts_with("bridle-relay-")).collect();
    names.sort();
    names
}

#[test]
fn session_has_one_directory_and_removes_it_at_the_end() {
    let sandbox = create_changed_project();
    let first = sandbox.run_bridle(&["smell", "--relay"]);
    let second = answer_and_rerun(&sandbox, &first, |_| json!("does not fit"));
    assert!(is_pending(&second));
    assert_eq!(list_relay_directories(&sandbox).len(), 1);
    answer_and_rerun(&sandbox, &second, |_| json!({ "findings": [] })).assert_exit_code(0);
    assert_eq!(list_relay_directories(&sandbox), [""; 0]);
}

#[test]
fn cleanup_removes_only_expired_relay_directories() {
    let sandbox = create_changed_project();
    let create_file = |name: &str, file: &str, mode, time| {
        let directory = sandbox.get_external_path("home").join(name);
        fs::create_dir(&directory).unwrap();
        fs::write(directory.join(file), "").unwrap();
        fs::set_permissions(&directory, fs::Permissions::from_mode(mode)).unwrap();
        fs::File::open(&directory).unwrap().set_modified(time).unwrap();
        directory.join(file)
    };
    let expired_time = SystemTime::UNIX_EPOCH;
    let old = create_file("bridle-relay-AAAAAA", "0123456789ab.txt", 0o700, expired_time);
    let retained = [
        create_file("bridle-relay-BBBBBB", "earlier.json", 0o700, SystemTime::now()),
        create_file("bridle-relay-CCCCCC", "notes.txt", 0o700, expired_time),
        create_file("bridle-relay-DDDDDD", "report.txt", 0o755, expired_time),
        create_file("bridle-relay-my-notes", "report.txt", 0o700, expired_time),
        create_file("linked", "report.txt", 0o700, expired_time),
    ];
    let link = sandbox.get_external_path("home/bridle-relay-EEEEEE");
    std::os::unix::fs::symlink(sandbox.get_external_path("home/linked"), &link).unwrap();
    let answers = link.join("answers.json");
    fs::write(&answers, "{}").unwrap();

    sandbox
        .run_bridle(&["smell", "--relay", "--answers", answers.to_str().unwrap()])
        .assert_exit_code(0);
    assert!(!old.parent().unwrap().exists());
    assert_eq!(retained.map(|file| file.exists()), [true; 5]);
    assert!(answers.exists());
}

#[test]
fn files_that_a_worker_creates_do_not_become_items() {
    let sandbox = Sandbox::new();
    sandbox
        .write_file(".claude/agents/w.md", "---\nname: w\ndescription: d\nscope: [src]\n---\n")
        .write_file("src/a.js", "");
    let first = sandbox.run_bridle(&["fan-out", "w", "src/*.js", "--relay"]);
    assert_eq!(first.parse_json()["pending"][0]["subagent"], "w");

    sandbox.write_file("src/a.test.js", "");
    let last =
        answer_and_rerun(&sandbox, &first, |_| json!({ "status": "done", "summary": "Tested." }))
            .assert_exit_code(0);
    insta::assert_snapshot!(sandbox.format_run(&last));
}
