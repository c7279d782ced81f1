//! The secrets guard, the deny rules and redaction. The commands in hook events are never run.

use std::os::unix::fs::symlink;

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::sandbox::{ProcessOutput, Sandbox};

const KEY_RULE: &str =
    "---\nenforce:\n  - pattern: 'sk_live_\\w+|HOSTNAME'\n    message: No keys.\n---\nx\n";

fn create_project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write_file(".gitignore", ".env\nvendor/\n")
        .write_file(".env", "API_KEY=fake\nPORT=3000\n");
    sandbox
        .write_file(".env.example", "API_KEY=\nSAMPLE=\n")
        .write_file("src/app.ts", "use(API_KEY);\n");
    sandbox.write_file("a/b/c/d/.env", "DEEP=fake\n").write_file("vendor/x/tls.key", "VENDORED\n");
    sandbox
        .write_file("deploy/prod.env", "TRACKED=fake\n")
        .write_file(".npmrc", "save-exact=true\n");
    sandbox.write_file("web/.npmrc", "//registry.example/:_authToken=fake\n").commit_all("Start");
    sandbox.write_file("deploy/new.env", "UNTRACKED=fake\n");
    sandbox
}

fn call_hook(sandbox: &Sandbox, tool: &str, input: &Value) -> String {
    let event = json!({
        "session_id": "s", "transcript_path": "/dev/null", "cwd": sandbox.root,
        "hook_event_name": "PreToolUse", "tool_use_id": "1", "tool_name": tool, "tool_input": input,
    });
    let mut hook = sandbox.build_bridle_command(&["hook"]);
    ProcessOutput::from_command(hook.env("CLAUDE_PROJECT_DIR", &sandbox.root), &event.to_string())
        .assert_exit_code(0)
        .stdout
}

fn get_decision(sandbox: &Sandbox, tool: &str, input: &Value) -> String {
    let response: Value =
        serde_json::from_str(&call_hook(sandbox, tool, input)).unwrap_or_default();
    response["hookSpecificOutput"]["permissionDecision"].as_str().unwrap_or("pass").to_owned()
}

/// Each line of `cases` is the expected decision and a command.
#[track_caller]
fn assert_decisions(sandbox: &Sandbox, cases: &str) {
    let is_mismatch = |case: &&str| {
        let (expected, command) = case.split_once(' ').unwrap();
        get_decision(sandbox, "Bash", &json!({ "command": command })) != expected
    };
    assert_eq!(cases.lines().map(str::trim).filter(is_mismatch).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn denies_shell_search_only_if_it_prints_secret_line() {
    let sandbox = create_project();
    symlink("../.env", sandbox.get_path("src/settings")).unwrap();
    assert_decisions(
        &sandbox,
        r#"deny rg -g '*' KEY .
        deny rg -uu 'D[E]+P'
        deny rg -u -u -S deep
        deny rg --hidden _authToken
        deny rg -g '*.key' -u VENDORED
        deny rg TRACKED
        deny rg -v NOTHING deploy
        deny rg -L -uu PORT src
        deny rg -uu -U 'fake\nPORT'
        deny rg -uuP '(?<=NOTHING)x'
        deny grep -r 'P.RT' .
        deny grep -rn 'NOTHING\|DEEP'
        deny grep -riE '^(x|deep)=' a
        deny grep -r VENDORED *
        deny grep -R PORT src
        deny grep -r --exclude=d DEEP .
        deny grep -r "$PATTERN" .
        deny grep -r -f patterns .
        deny cd a && grep -r DEEP . | head
        deny grep PORT .env
        deny cp .env src/copy && grep -r PORT src
        deny git grep TRACKED
        deny git grep --untracked UNTRACKED
        deny git grep --no-index DEEP
        deny git grep --untracked --no-exclude-standard DEEP
        deny ag -u deep
        deny ack DEEP
        deny find . -type f -exec grep DEEP {} +
        deny find . -name '.e*' -not -path './vendor/*' | xargs grep DEEP
        deny find . \( -name vendor -o -name .git \) -prune -o -type f -exec grep DEEP {} \;
        pass rg KEY
        pass rg --hidden KEY
        pass rg -g '*.ts' -uu KEY
        pass rg -uu -t ts KEY
        pass rg -uu -g '!.env' KEY
        pass rg -g '*.key' VENDORED
        pass rg -uu --max-depth 2 DEEP
        pass rg -uu -l KEY
        pass rg -uu 'SAMPLE|save-exact'
        pass ls | rg -uu KEY
        pass grep -r KEY src
        pass grep -rc KEY .
        pass grep -rw KEY .
        pass grep -r deep .
        pass grep -rF 'P.RT' .
        pass grep -rn 'use(' .
        pass grep -r --include='*.ts' KEY .
        pass grep -r --exclude=.env KEY .
        pass grep -r --exclude-dir=vendor VENDORED .
        pass grep -r "$PATTERN" src
        pass grep -r KEY . | wc -l
        pass grep NOTHING .env
        pass git grep KEY
        pass git grep UNTRACKED
        pass git grep TRACKED -- src
        pass git grep --untracked DEEP
        pass ag DEEP
        pass ack -l DEEP
        pass find . -name '*.ts' -exec grep KEY {} +
        pass find . -type f ! -name .env -exec grep DEEP {} +
        pass find . -maxdepth 2 -type f -exec grep DEEP {} +"#,
    );
}

#[test]
fn denies_grep_tool_only_if_it_prints_secret_line() {
    let sandbox = create_project();
    for (expected, mut input) in [
        ("deny", json!({ "pattern": "KEY", "glob": "*" })),
        ("deny", json!({ "pattern": "d.ep", "glob": "*.ts,.e*", "-i": true })),
        ("deny", json!({ "pattern": "^TRACK\\w+" })),
        ("deny", json!({ "pattern": "(?=x)", "path": "deploy" })),
        ("pass", json!({ "pattern": "KEY" })),
        ("pass", json!({ "pattern": "NOTHING", "glob": "*" })),
        ("pass", json!({ "pattern": "TRACKED", "type": "ts" })),
        ("pass", json!({ "pattern": "KEY", "glob": "*", "path": "src" })),
    ] {
        input["output_mode"] = "content".into();
        assert_eq!(get_decision(&sandbox, "Grep", &input), expected, "{input}");
    }
}

#[test]
fn denies_credential_files_and_asks_for_unknown_programs() {
    let sandbox = create_project();
    sandbox.write_file(".pypirc", "[pypi]\npassword = fake\n").write_file(".netrc", "machine h\n");
    assert_decisions(
        &sandbox,
        "deny cat web/.npmrc
        deny head .pypirc
        deny cat .netrc
        deny cp web/.npmrc x && cat x
        ask cat .env | gojq -R .
        ask gojq -R . .env
        ask hexyl web/.npmrc
        pass cat .npmrc
        pass hexyl .npmrc
        pass gojq .api.key package.json
        pass uvicorn app:app --env-file .env
        pass ls -l .env web/.npmrc",
    );
    let get_read_decision =
        |path| get_decision(&sandbox, "Read", &json!({ "file_path": sandbox.get_path(path) }));
    assert_eq!([get_read_decision("web/.npmrc"), get_read_decision(".npmrc")], ["deny", "pass"]);
}

#[test]
fn every_report_format_redacts_credentials_and_secret_lines() {
    let sandbox = Sandbox::new();
    sandbox
        .write_file(".claude/rules/keys.md", KEY_RULE)
        .write_file("prod.env", "HOSTNAME=FAKE555\n");
    sandbox.write_file("k.ts", "const k = \"sk_live_FAKE555\";\n");
    for args in [&["audit"][..], &["audit", "--json"], &["audit", "--sarif"], &["touch-clean"]] {
        let stdout = sandbox.run_bridle(args).stdout;
        assert!(!stdout.contains("FAKE555"), "{args:?}: {stdout}");
        assert!(stdout.contains("sk_live_[redacted]"), "{args:?}: {stdout}");
    }
    let input =
        json!({ "file_path": sandbox.get_path("new.ts"), "content": "f('sk_live_FAKE555')" });
    let response = call_hook(&sandbox, "Write", &input);
    insta::assert_snapshot!("write_denial", sandbox.redact_output(&response));
    assert!(!response.contains("FAKE555"), "{response}");
}

#[test]
fn snippet_omits_truncated_credentials_and_credential_file_lines() {
    let sandbox = Sandbox::new();
    let padding = "x ".repeat(150);
    sandbox.write_file(".claude/rules/keys.md", KEY_RULE);
    sandbox
        .write_file("min.js", format!("{padding}ghp_{} HOSTNAME {padding}", "FAKE555".repeat(9)));
    sandbox.write_file(".npmrc", "_authToken=x\nHOSTNAME=FAKE555\n");
    let stdout = sandbox.run_bridle(&["audit"]).assert_exit_code(1).stdout;
    assert!(!stdout.contains("FAKE555"), "{stdout}");
}

#[test]
fn debt_map_html_redacts_credentials() {
    let sandbox = Sandbox::new();
    sandbox.write_file(
        ".claude/rules/keys.md",
        KEY_RULE.replace("No keys.", "Remove sk_live_FAKE555."),
    );
    sandbox.write_file("k.ts", "HOSTNAME\n").run_bridle(&["debt-map", "--html", "map.html"]);
    let html = sandbox.read_file("map.html");
    assert!(!html.contains("FAKE555"));
    assert!(html.contains("sk_live_[redacted]"));
}

#[test]
fn check_output_redacts_secret_file_lines() {
    let sandbox = Sandbox::new();
    sandbox
        .write_file(".env", "HOST=FAKE555\nDB_PASSWORD=FAKE666\n")
        .write_file(".gitignore", ".env\n");
    sandbox.write_file("test.sh", "cat .env; . ./.env; echo \"rejected $DB_PASSWORD\"; exit 1\n");
    sandbox.write_file(".claude/bridle.toml", "[[check]]\nkind = 'test'\nrun = 'sh test.sh'\n");
    let stdout =
        sandbox.commit_all("Start").run_bridle(&["check", "--all"]).assert_exit_code(1).stdout;
    assert!(!stdout.contains("FAKE"), "{stdout}");
    assert!(stdout.contains("rejected [redacted]"), "{stdout}");
}

#[test]
fn reviewer_receives_deny_rules_and_redacted_prompt() {
    let sandbox = create_project();
    sandbox.write_file("src/app.ts", "use('sk_live_FAKE555');\n").mock_program(
        "claude",
        r#"[ "$1" = --version ] && { echo '2.1.361 (Claude Code)'; exit; }
           printf '%s\n' "$@" "$(cat)" > "$HOME/received"; exit 1"#,
    );
    sandbox.run_bridle(&["smell"]);
    let received = sandbox.read_file(sandbox.get_external_path("home").join("received"));
    for expected in ["/**/*_ed25519*)", "/**/age/keys.txt*)", "/web/.npmrc)", "sk_live_[redacted]"]
    {
        assert!(received.contains(expected), "{expected}: {received}");
    }
    for unexpected in ["FAKE555", "projét/**/.npmrc", "projét/**/.env.*"] {
        assert!(!received.contains(unexpected), "{unexpected}: {received}");
    }
}

#[test]
fn generated_deny_rules_match_only_secret_file_names() {
    let sandbox = create_project();
    sandbox.run_bridle(&["generate-harness", "--accept", "all"]).assert_exit_code(0);
    let settings: Value =
        serde_json::from_str(&sandbox.read_file(".claude/settings.json")).unwrap();
    let rules: Vec<String> =
        serde_json::from_value(settings["permissions"]["deny"].clone()).unwrap();
    assert!(rules.contains(&"Read(**/.env)".to_owned()), "{rules:?}");
    for rule in rules {
        let name = rule.strip_circumfix("Read(**/", ")").unwrap();
        assert!(!name.contains(['*', '?']), "{rule}");
        let input = json!({ "file_path": sandbox.get_path(name) });
        assert_eq!(get_decision(&sandbox, "Read", &input), "deny", "{rule}");
    }
}

#[test]
fn secret_import_is_health_error() {
    let sandbox = create_project();
    symlink(".env", sandbox.get_path("notes.md")).unwrap();
    let imports =
        "@.env\n@notes.md\n@web/.npmrc\n@~/.ssh/id_rsa\n@absent/.env\n@.npmrc\n@Cache.key\n";
    sandbox.write_file("CLAUDE.md", imports);
    let report = sandbox.run_bridle(&["harness-health", "--json"]).assert_exit_code(1).parse_json();
    let findings = report["findings"].as_array().unwrap().iter();
    let errors = findings.filter(|it| it["kind"] == "secret-import" && it["severity"] == "error");
    assert_eq!(errors.map(|it| it["line"].as_u64().unwrap()).collect::<Vec<_>>(), [1, 2, 3, 4, 5]);
}
