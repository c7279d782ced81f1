//! The response that Claude Code receives for each hook behaviour.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::process::Command;

use hooks::{MAX_INPUT, Response};
use pretty_assertions::assert_eq;
use rustix::process::{Pid, Signal, kill_process};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use serde_json::json;

use crate::launch::{convert_output, create_hook_command, create_input, run_with_input};

const TOOL_GATING_EVENTS: [&str; 3] = ["PreToolUse", "PermissionRequest", "PreSkillShellCommand"];

#[track_caller]
fn assert_denied(response: &Response, event: &str, cause: &str) {
    let specific = &response.json()["hookSpecificOutput"];
    let (decision, reason) = match event {
        "PermissionRequest" => {
            (&specific["decision"]["behavior"], &specific["decision"]["message"])
        }
        _ => (&specific["permissionDecision"], &specific["permissionDecisionReason"]),
    };
    assert_eq!(
        (response.code, &specific["hookEventName"], decision),
        (0, &json!(event), &json!("deny")),
        "{response:?}"
    );
    assert!(reason.as_str().unwrap().contains(cause), "{response:?}");
}

#[track_caller]
fn assert_non_blocking_error(response: &Response, cause: &str) {
    assert_eq!((response.code, &*response.stdout), (1, ""), "{response:?}");
    assert!(response.stderr.contains(cause), "{response:?}");
}

crate::macros::declare_tests! {
    fn no_opinion_prints_nothing() {
        assert_eq!(run_with_input(&mut create_hook_command("silent"), create_input("PreToolUse")), Response::default());
    }

    fn stray_output_goes_to_stderr() {
        let response = run_with_input(&mut create_hook_command("prints"), create_input("PreToolUse"));
        assert_denied(&response, "PreToolUse", "the fixture refuses");
        for stray in ["a stray line", "half a line", "a child's line"] {
            assert!(response.stderr.contains(stray), "{response:?}");
        }
    }

    fn denial_sets_exit_code_after_early_output() {
        if !cfg!(target_os = "linux") {
            return;
        }
        let run_with_socket = |behaviour, event| {
            let (_reader, writer) = UnixStream::pair().unwrap();
            let response = run_with_input(create_hook_command(behaviour).stdout(OwnedFd::from(writer)), create_input(event));
            (response.code, response.stderr)
        };
        for (event, code) in [("PreToolUse", 2), ("UserPromptSubmit", 2), ("PermissionRequest", 1)] {
            assert_eq!(run_with_socket("refuses,early", event), (code, "the fixture refuses\n".into()));
            assert_eq!(run_with_socket("refuses", event), (0, String::new()));
            assert_eq!(run_with_socket("silent,early", event), (0, String::new()));
        }
    }

    fn exit_before_response_denies() {
        for event in TOOL_GATING_EVENTS {
            assert_denied(&run_with_input(&mut create_hook_command("exits"), create_input(event)), event, "exited before it wrote a response");
        }
    }

    fn stop_ends_turn_and_denies_tool_call() {
        for event in TOOL_GATING_EVENTS {
            let response = run_with_input(&mut create_hook_command("stops"), create_input(event));
            assert_denied(&response, event, "the fixture stops");
            assert_eq!(response.json()["continue"], false);
        }
        let response = run_with_input(&mut create_hook_command("stops"), create_input("UserPromptSubmit"));
        assert_eq!(response.json(), json!({ "continue": false, "stopReason": "the fixture stops" }));
    }

    fn complete_emits_only_system_message() {
        let response = run_with_input(&mut create_hook_command("completes"), create_input("PreToolUse"));
        assert_eq!(response.json(), json!({ "systemMessage": "the fixture is done" }));
    }

    fn panic_denies_tool_call_and_is_non_blocking_on_other_events() {
        for event in TOOL_GATING_EVENTS {
            assert_denied(&run_with_input(&mut create_hook_command("panics"), create_input(event)), event, "the fixture panics");
        }
        for event in ["Stop", "UserPromptSubmit", "PreCompact", "TeammateIdle"] {
            assert_non_blocking_error(&run_with_input(&mut create_hook_command("panics"), create_input(event)), "the fixture panics");
        }
    }

    fn a_stack_overflow_refuses_by_exit_code() {
        assert_eq!(run_with_input(&mut create_hook_command("overflows"), create_input("PreToolUse")).code, 2);
    }

    fn fail_open_emits_only_system_message() {
        let response = run_with_input(&mut create_hook_command("panics,fail-open"), create_input("PreToolUse"));
        let answer = response.json();
        assert_eq!((response.code, answer.as_object().unwrap().len()), (0, 1));
        assert!(answer["systemMessage"].as_str().unwrap().contains("the fixture panics"));
    }

    fn a_blocked_thread_refuses_at_the_deadline() {
        assert_denied(&run_with_input(&mut create_hook_command("sleeps,short-deadline"), create_input("PermissionRequest")), "PermissionRequest", "deadline of 1s");
    }

    fn a_spinning_thread_refuses_at_the_deadline() {
        assert_denied(&run_with_input(&mut create_hook_command("spins,short-deadline"), create_input("PreToolUse")), "PreToolUse", "deadline of 1s");
    }

    fn unclosed_stdin_denies_at_deadline() {
        let mut child = create_hook_command("silent,short-deadline").spawn().unwrap();
        let _open = child.stdin.take();
        assert_denied(&convert_output(child.wait_with_output().unwrap()), "PreToolUse", "deadline");
    }

    fn invalid_input_denies_with_cause() {
        let deep = format!(r#"{{"tool_input":{}"#, "[".repeat(1_000_000));
        let huge = format!(r#"{{"a":"{}"}}"#, "x".repeat(MAX_INPUT));
        let cases = [("", "empty"), (r#"{"tool_na"#, "truncated"), ("[]", "not a JSON object"), (&deep, "nesting limit"), (&huge, "64 MiB")];
        for (invalid, cause) in cases {
            for behaviour in ["typed", "silent"] {
                assert_denied(&run_with_input(&mut create_hook_command(behaviour), invalid), "PreToolUse", cause);
            }
        }
    }

    fn truncated_input_uses_format_of_named_event() {
        let run_truncated = |event| run_with_input(&mut create_hook_command("silent"), create_input(event).trim_end_matches('}'));
        assert_denied(&run_truncated("PermissionRequest"), "PermissionRequest", "truncated");
        assert_non_blocking_error(&run_truncated("Stop"), "truncated");
        assert_non_blocking_error(&run_with_input(&mut create_hook_command("silent,Stop"), ""), "empty");
    }

    fn accepts_large_or_deeply_nested_input() {
        let deep = format!("{}{}", "[".repeat(200), "]".repeat(200));
        for value in [json!("x\n".repeat(5 << 20)).to_string(), deep] {
            let input = format!(r#"{{"tool_name":"mcp__a__b","tool_input":{{"value":{value}}}}}"#);
            assert_eq!(run_with_input(&mut create_hook_command("silent"), input), Response::default());
        }
    }

    fn ignores_unknown_event_and_reports_wrong_event() {
        for behaviour in ["typed", "silent"] {
            assert_eq!(run_with_input(&mut create_hook_command(behaviour), create_input("Lunch")), Response::default());
        }
        assert_non_blocking_error(&run_with_input(&mut create_hook_command("typed"), create_input("Stop")), "handles PreToolUse but was sent Stop");
    }

    fn answer_for_another_event_denies() {
        let response = run_with_input(&mut create_hook_command("asks"), create_input("PermissionRequest"));
        assert_denied(&response, "PermissionRequest", "meant for PreToolUse");
    }

    fn repeated_stop_is_blocked_only_with_block_repeatedly() {
        let repeated_stop = r#"{"hook_event_name":"Stop","stop_hook_active":true}"#;
        assert_eq!(run_with_input(&mut create_hook_command("refuses"), create_input("Stop")).json()["decision"], "block");
        assert_eq!(run_with_input(&mut create_hook_command("refuses,block-repeatedly"), repeated_stop).json()["decision"], "block");
        let expected = json!({ "systemMessage": "A hook still objects to stopping: the fixture refuses" });
        assert_eq!(run_with_input(&mut create_hook_command("refuses"), repeated_stop).json(), expected);
    }

    fn sigterm_runs_cleanup_and_kills_children() {
        let dir = tempfile::tempdir().unwrap();
        let mut child = create_hook_command("session-leader").current_dir(&dir).spawn().unwrap();
        child.stdin.take().unwrap().write_all(create_input("PreToolUse").as_bytes()).unwrap();
        let mut stderr = BufReader::new(child.stderr.take().unwrap());
        stderr.read_line(&mut String::new()).unwrap();

        kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
        stderr.read_to_end(&mut Vec::new()).unwrap();
        assert_denied(&convert_output(child.wait_with_output().unwrap()), "PreToolUse", "received SIGTERM");
        assert!(dir.path().join("cleaned").exists());
        assert!(!dir.path().join("survived").exists());
    }

    fn sigterm_kills_commands_of_blocked_saga() {
        let dir = tempfile::tempdir().unwrap();
        let pipe = dir.path().join("pipe");
        assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        let mut child = create_hook_command("blocks-with-command").current_dir(&dir).spawn().unwrap();
        child.stdin.take().unwrap().write_all(create_input("PreToolUse").as_bytes()).unwrap();
        let mut lines = BufReader::new(File::open(pipe).unwrap()).lines().map(Result::unwrap);
        assert_eq!(lines.next().as_deref(), Some("started"));

        kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
        assert_eq!(lines.next(), None);
        assert_denied(&convert_output(child.wait_with_output().unwrap()), "PreToolUse", "received SIGTERM");
    }

    fn protocol_can_be_implemented_manually() {
        let response = run_with_input(&mut create_hook_command("manual"), r#"{"session_id":"s1","tool_name":"Read","tool_input":{}}"#);
        assert_denied(&response, "PreToolUse", "no Read in s1");
    }

    fn terminal_on_stdin_prints_usage() {
        let terminal = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        grantpt(&terminal).and_then(|()| unlockpt(&terminal)).unwrap();
        let name = ptsname(&terminal, Vec::new()).unwrap();
        let stdin = File::open(std::ffi::OsStr::from_bytes(name.as_bytes())).unwrap();
        assert_non_blocking_error(&convert_output(create_hook_command("typed").stdin(stdin).output().unwrap()), "expects a PreToolUse event as JSON");
    }
}
