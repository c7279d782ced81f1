//! `bridle hook` and `bridle explain`. The commands in these events are parsed, never run.

/// Compares all responses that the hook has written in `$sandbox` with the test's snapshot.
macro_rules! assert_responses {
    ($sandbox:expr) => {
        let responses = $sandbox.redact_output(&$sandbox.read_file($sandbox.get_external_path(RESPONSE_LOG)));
        insta::with_settings!({
            filters => vec![(r"(?:a/|x|\$\(){40,}", "[REPEATED]")],
            prepend_module_to_snapshot => false,
            omit_expression => true,
        }, {
            insta::assert_snapshot!(responses);
        });
    };
}

mod fence;
mod gate;
mod rules;
mod stop;

use std::io::Write;
use std::os::unix::fs::symlink;

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::sandbox::{ProcessOutput, Sandbox};

const RESPONSE_LOG: &str = "responses";

const RULE: &str = "---
paths: ['src/**']
enforce:
  - pattern: 'print\\('
    message: Use the logger.
  - pattern: 'TODO'
    message: Open a ticket.
    severity: warning
---
Log through the logger.
";

const TOOLING: &str = "---
enforce:
  - command: '^npm install'
    message: Use pnpm.
  - protect: 'generated/**'
    message: Run the generator.
---
";

fn create_project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write_file(".claude/rules/logging.md", RULE)
        .write_file(".claude/rules/tooling.md", TOOLING);
    sandbox.write_file("src/old.py", "print(1)\nx = 1\n").commit_all("Start");
    sandbox
}

fn send_event(sandbox: &Sandbox, name: &str, mut fields: Value) -> Value {
    let label = Some(format!("{name} {fields}")).filter(|label| label.len() < 1000);
    let common = json!({
        "session_id": "../one", "transcript_path": "/dev/null", "cwd": sandbox.root,
        "hook_event_name": name, "tool_use_id": "1",
    });
    for (key, value) in common.as_object().unwrap() {
        fields.as_object_mut().unwrap().entry(key).or_insert(value.clone());
    }
    let mut hook = sandbox.build_bridle_command(&["hook"]);
    let output = ProcessOutput::from_command(
        hook.env("CLAUDE_PROJECT_DIR", &sandbox.root),
        &fields.to_string(),
    )
    .assert_exit_code(0);
    if output.stdout.is_empty() {
        return Value::Null;
    }
    let mut options = std::fs::File::options();
    let mut log =
        options.create(true).append(true).open(sandbox.get_external_path(RESPONSE_LOG)).unwrap();
    writeln!(log, "$ {}\n{:#}\n", label.as_deref().unwrap_or(name), output.parse_json()).unwrap();
    output.parse_json()
}

fn send_tool_call(sandbox: &Sandbox, name: &str, input: Value) -> Value {
    send_event(sandbox, "PreToolUse", json!({ "tool_name": name, "tool_input": input }))
}

fn send_bash(sandbox: &Sandbox, command: &str) -> Value {
    send_tool_call(sandbox, "Bash", json!({ "command": command }))
}

fn send_write(sandbox: &Sandbox, path: &str, content: &str) -> Value {
    send_tool_call(
        sandbox,
        "Write",
        json!({ "file_path": sandbox.get_path(path), "content": content }),
    )
}

fn send_prompt(sandbox: &Sandbox, text: &str) -> Value {
    send_event(sandbox, "UserPromptSubmit", json!({ "prompt": text }))
}

fn send_stop(sandbox: &Sandbox) -> Value {
    send_event(sandbox, "Stop", json!({ "stop_hook_active": true }))
}

#[track_caller]
fn assert_decision(response: &Value, expected: &str) {
    assert_eq!(response["hookSpecificOutput"]["permissionDecision"], expected, "{response}");
}

#[test]
fn guards_apply_without_config_or_repository() {
    let sandbox = Sandbox::without_git();
    assert_decision(&send_bash(&sandbox, "git commit -anm x"), "deny");
    assert_decision(&send_bash(&sandbox, "git push -f"), "ask");
    assert_decision(&send_bash(&sandbox, "rm -rf ./*"), "deny");
    assert_eq!(send_bash(&sandbox, "git commit -m 'no -n here'"), Value::Null);
    assert_responses!(sandbox);
}

#[test]
fn guards_resolve_symlinks_and_expand_globs() {
    let sandbox = create_project();
    sandbox.write_file(".env", "KEY=1").write_file("certs/tls.key", "key");
    symlink(".env", sandbox.get_path("settings")).unwrap();
    symlink(&sandbox.root, sandbox.get_path("src/top")).unwrap();
    assert_decision(
        &send_tool_call(&sandbox, "Read", json!({ "file_path": sandbox.get_path("settings") })),
        "deny",
    );
    assert_decision(&send_bash(&sandbox, "cat settings"), "deny");
    assert_decision(&send_bash(&sandbox, "grep -rn 'TOKEN\\|KEY' . | head"), "deny");
    assert_eq!(send_bash(&sandbox, "grep -rn TOKEN .; grep -r KEY --exclude='.env*'"), Value::Null);
    assert_decision(&send_bash(&sandbox, "head certs/*"), "deny");
    assert_decision(&send_bash(&sandbox, "rm -rf src/top/"), "deny");
    assert_decision(&send_bash(&sandbox, "rm -rf src/top/.git"), "deny");
    assert_eq!(send_bash(&sandbox, "rm -rf src/top"), Value::Null);
    assert_eq!(send_bash(&sandbox, "scratch=; rm -rf \"$scratch\""), Value::Null);
    assert_responses!(sandbox);
}

#[test]
fn grep_may_list_a_secret_file_but_not_print_its_content() {
    let sandbox = create_project();
    let send_grep = |mode, key: &str, value| {
        send_tool_call(&sandbox, "Grep", json!({ "pattern": "K", "output_mode": mode, key: value }))
    };
    assert_decision(&send_grep("content", "path", ".env.local"), "deny");
    sandbox.write_file("tls.pem", "K");
    assert_decision(&send_grep("content", "glob", "**/*.{ts,pem}"), "deny");
    assert_eq!(send_grep("files_with_matches", "path", ".env"), Value::Null);
    assert_eq!(send_grep("content", "glob", "*.ts"), Value::Null);
    sandbox.write_file("tls.pem", "").write_file("api/.env", "K=1");
    assert_decision(&send_grep("content", "path", "."), "deny");
    sandbox.write_file(".gitignore", ".env");
    assert_eq!(send_grep("content", "path", "."), Value::Null);
    assert_responses!(sandbox);
}

#[test]
fn each_guard_can_be_disabled() {
    let sandbox = create_project();
    let disabled_guards = "bypass = false\ndestruction = false\nsecrets = false\nedits = false\nstop = false\ncommit-gate = false";
    sandbox.write_file(
        ".claude/bridle.toml",
        format!("[[check]]\nkind = 'test'\nrun = 'true'\n[guards]\n{disabled_guards}"),
    );
    send_prompt(&sandbox, "go");
    assert_eq!(
        send_bash(&sandbox, "git commit -n; git reset --hard; cat .env; npm install"),
        Value::Null
    );
    assert_eq!(send_write(&sandbox, "src/new.py", "print(2)"), Value::Null);
    assert_eq!(send_stop(sandbox.write_file("src/new.py", "print(2)")), Value::Null);
}

#[test]
fn concurrent_hooks_report_a_notice_once() {
    let sandbox = create_project();
    sandbox.write_file(".claude/bridle.toml", "[guards");
    let responses: Vec<Value> = std::thread::scope(|scope| {
        let hooks: Vec<_> = (0..50).map(|_| scope.spawn(|| send_bash(&sandbox, "ls"))).collect();
        hooks.into_iter().map(|hook| hook.join().unwrap()).collect()
    });
    assert_eq!(responses.iter().filter(|response| !response.is_null()).count(), 1);
    assert_eq!(send_stop(sandbox.write_file("src/new.py", "print(2)"))["decision"], "block");
}

#[test]
fn denies_command_above_size_or_depth_limit() {
    let sandbox = Sandbox::new();
    assert_decision(&send_bash(&sandbox, &"x".repeat((4 << 20) + 1)), "deny");
    assert_decision(&send_bash(&sandbox, &"$(".repeat(100_000)), "deny");
    assert_responses!(sandbox);
}

#[test]
fn rules_apply_to_a_path_longer_than_path_max() {
    let (sandbox, path) = (create_project(), format!("src/{}b.py", "a/".repeat(20_000)));
    assert_decision(&send_write(&sandbox, &path, "print(2)"), "deny");
    assert_responses!(sandbox);
}

#[test]
fn invalid_arguments_and_input_exit_0_with_a_denial() {
    let output = ProcessOutput::from_command(
        &mut Sandbox::new().build_bridle_command(&["hook", "--no-such-flag"]),
        "{",
    )
    .assert_exit_code(0);
    assert_eq!(output.parse_json()["hookSpecificOutput"]["permissionDecision"], "deny");
}

#[test]
fn explain_prints_decision_findings_and_parsed_commands() {
    let sandbox = create_project();
    let report = sandbox
        .run_bridle(&["explain", "--json", "sh -c 'git reset --hard'"])
        .assert_exit_code(1)
        .parse_json();
    assert_eq!(
        (&report["answer"], &report["objections"][0]["guard"]),
        (&json!("ask"), &json!("destruction"))
    );
    assert_eq!(report["commands"], json!(["sh -c git reset --hard", "git reset --hard"]));
    let stdout = sandbox.run_bridle(&["explain", "touch made"]).assert_exit_code(0).stdout;
    let expected =
        "pass: no findings, so Claude Code's own permissions apply\n\nParsed as\n  touch made\n";
    assert_eq!(stdout, expected);
    assert!(!sandbox.get_path("made").exists());
}

#[test]
fn explain_rejects_an_agent_that_is_not_defined() {
    let sandbox = create_project();
    sandbox.write_file(".claude/agents/w.md", "---\nname: docs\ndescription: Writes\n---\n");
    for (name, code) in
        [("docs", 0), ("general-purpose", 0), ("plugin:helper", 0), ("w", 2), ("missing", 2)]
    {
        assert_eq!(
            sandbox.run_bridle(&["explain", "--agent", name, "ls"]).exit_code,
            code,
            "{name}"
        );
    }
}
