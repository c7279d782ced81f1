//! Rules, files and examples that cannot be checked as written are reported, and never pass silently.

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::sandbox::{ProcessOutput, Sandbox};

const RULE_PATH: &str = ".claude/rules/logging.md";
const ENTRIES: &str = "\n  - pattern: console\n    message: Use the logger.\n";
const NO_FINDINGS: [&str; 0] = [];

fn create_project(rule: &str, files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_file(".claude/bridle.toml", "[[check]]\nkind = 'test'\nrun = 'true'\n");
    sandbox.write_file(RULE_PATH, rule).write_file("src/a.ts", "run();\n");
    for (path, content) in files {
        sandbox.write_file(path, content);
    }
    sandbox.commit_all("Start");
    sandbox
}

/// The exit code of `command`, and the `key` of each finding whose kind is one of `kinds`.
fn run_report(sandbox: &Sandbox, command: &str, kinds: &[&str], key: &str) -> (i32, Vec<Value>) {
    let output = sandbox.run_bridle(&[command, "--json"]);
    let report = output.parse_json();
    let findings = report["findings"].as_array().unwrap().iter();
    let findings = findings.filter(|finding| kinds.iter().any(|kind| finding["kind"] == *kind));
    (output.exit_code, findings.map(|finding| finding[key].clone()).collect())
}

/// The hook's stdout for `event`.
fn run_hook(sandbox: &Sandbox, mut event: Value) -> String {
    event["session_id"] = "one".into();
    event["transcript_path"] = "/dev/null".into();
    event["cwd"] = json!(sandbox.root);
    let mut hook = sandbox.build_bridle_command(&["hook"]);
    ProcessOutput::from_command(hook.env("CLAUDE_PROJECT_DIR", &sandbox.root), &event.to_string())
        .assert_exit_code(0)
        .stdout
}

fn submit_prompt(sandbox: &Sandbox) -> String {
    run_hook(sandbox, json!({ "hook_event_name": "UserPromptSubmit", "prompt": "Start." }))
}

const RULE_KINDS: [&str; 3] = ["invalid-entry", "invalid-frontmatter", "wrong-scope-key"];

/// Each case is a rule template, in which `@` is replaced by `ENTRIES`, and the expected line
/// number.
fn assert_reported_everywhere(cases: &[(&str, usize)]) {
    for &(template, line) in cases {
        let rule = template.replace('@', ENTRIES);
        let sandbox = create_project(&rule, &[]);
        sandbox.write_file("src/a.ts", "run(1);\n");
        for command in ["audit", "harness-health"] {
            let actual = run_report(&sandbox, command, &RULE_KINDS, "line");
            assert_eq!((actual.0 != 0, actual.1), (true, vec![json!(line)]), "{command}:\n{rule}");
        }
        assert_eq!(run_report(&sandbox, "check", &RULE_KINDS, "line").1, [line], "check:\n{rule}");
        let notice = submit_prompt(&sandbox);
        assert!(notice.contains(&format!("{RULE_PATH}:{line}: ")), "{notice}\n{rule}");
    }
}

#[test]
fn a_misspelt_key_is_reported() {
    assert_reported_everywhere(&[
        ("---\nenforces:@---\n", 2),
        ("---\nEnforce:@---\n", 2),
        ("---\ndescription: D\nenforcement:@---\n", 3),
        ("---\nenfroce: [{pattern: x}]\n---\n", 2),
        ("---\nchecks:@---\n", 2),
        ("---\nenforce:@ENFORCE:@---\n", 5),
        ("---\npahts: ['src/**']\nenforce:@---\n", 2),
        ("---\nglobs: src/**\nenforce:@---\n", 2),
    ]);
}

#[test]
fn a_duplicate_key_is_reported_at_any_depth() {
    assert_reported_everywhere(&[
        ("---\nenforce:@enforce:@---\n", 5),
        ("---\nenforce:@    pattern: other\n---\n", 5),
        ("---\npaths: lib/**\npaths: src/**\nenforce:@---\n", 3),
        ("---\nenforce: [{pattern: a, pattern: b}]\n---\n", 2),
    ]);
}

#[test]
fn entries_outside_the_frontmatter_are_reported() {
    assert_reported_everywhere(&[
        ("---\n---\nenforce:@---\nText.\n", 3),
        ("---\ndescription: D\n---\nenforce:@", 4),
        ("\n---\nenforce:@---\n", 2),
        ("Read this first.\n\n---\nenforce:@---\n", 4),
        ("---\nenforce:@\nText.\n", 1),
        ("---\r\nEnforce:\r\n  - pattern: x\r\n", 2),
        ("enforce:@", 1),
    ]);
}

#[test]
fn a_nested_or_empty_enforce_key_is_reported() {
    assert_reported_everywhere(&[
        ("---\nmeta:\n  enforce:@---\n", 3),
        ("---\nmeta: {enforce: [{pattern: x}]}\n---\n", 2),
        ("---\ndescription: >\n  Logging.\n  enforce:@---\n", 4),
        ("---\nenforce:\n---\n", 2),
        ("---\nenforce: []\n---\n", 2),
        ("---\nenforce:\npattern: x\n---\n", 2),
    ]);
}

#[test]
fn examples_in_prose_and_unrelated_keys_are_not_reported() {
    for template in [
        "Write rules like this:\n\n```yaml\n---\nenforce:@---\n```\n",
        "---\nenforce:@---\nFor example:\n\n~~~\nenforces:@~~~\n",
        "For example:\n\n    enforce:\n      - pattern: x\n",
        "<!--\nenforce:@-->\nText.\n",
        "---\nenforcement: manual\nenforced_by: [eslint]\n---\nEnforce:\n- short functions\n",
        "---\nenforce:\n  - &base {pattern: aa, message: M}\n  - {<<: *base, pattern: bb}\n---\n",
    ] {
        let rule = template.replace('@', ENTRIES);
        let sandbox = create_project(&rule, &[]);
        for command in ["audit", "harness-health"] {
            assert_eq!(run_report(&sandbox, command, &RULE_KINDS, "line"), (0, vec![]), "{rule}");
        }
        assert_eq!(submit_prompt(&sandbox), "", "{rule}");
    }
}

#[test]
fn a_source_file_without_a_grammar_is_unchecked_if_it_can_match() {
    let call = "<script>\nconsole.log(1)\n</script>\n";
    let paths = ["a.vue", "b.svelte", "c.astro", "d.md", "e.json", "f.svg", "g.html", "old/h.vue"];
    let mut files: Vec<_> = paths.map(|path| (path, call)).into();
    files.push(("clean.vue", "<script>\nlogger.info(1)\n</script>\n"));
    let rule = "---\nenforce:\n  - code: 'console.log($$$)'\n    except: old/**\n---\n";
    let sandbox = create_project(rule, &files);
    assert_eq!(run_report(&sandbox, "audit", &["not-checked"], "file").1, paths[..3]);

    for (path, is_reported) in [("new.vue", true), ("new.md", false), ("old/new.vue", false)] {
        let event = json!({
            "hook_event_name": "PreToolUse", "tool_name": "Write", "tool_use_id": "1",
            "tool_input": { "file_path": sandbox.get_path(path), "content": call },
        });
        let output = run_hook(&sandbox, event);
        assert_eq!(output.contains("has no grammar"), is_reported, "{path}: {output}");
    }

    sandbox.write_file(RULE_PATH, rule.replacen("---\n", "---\npaths: '*.{ts,html}'\n", 1));
    assert_eq!(run_report(&sandbox, "audit", &["not-checked"], "file").1, ["g.html"]);
}

#[test]
fn an_example_runs_in_the_languages_of_its_scope() {
    let get_failures = |paths: &str, entry: &str| {
        let rule = format!("---\npaths: '{paths}'\nenforce:\n  - {entry}\n---\n");
        let sandbox = create_project(&rule, &[("tools/a.py", ""), ("lib/a.rs", "")]);
        run_report(&sandbox, "harness-health", &["failing-example"], "message").1
    };
    let rust_entry = "{code: 'let mut $A = $B;', bad: 'let mut a = 1;'}";
    assert_eq!(get_failures("lib/**", rust_entry), NO_FINDINGS);
    assert_eq!(
        get_failures("tools/**", rust_entry),
        ["`let mut $A = $B;` misses the bad example `let mut a = 1;` in Python"]
    );

    // `//` starts a comment in TypeScript, and is an operator in Python.
    let entry = "{code: 'f($$$)', good: 'a // f(1)'}";
    assert_eq!(get_failures("src/**", entry), NO_FINDINGS);
    for paths in ["tools/**", "**/*.{ts,py}"] {
        let expected = ["`f($$$)` catches the good example `a // f(1)` in Python"];
        assert_eq!(get_failures(paths, entry), expected, "{paths}");
    }
}

#[test]
fn no_command_writes_an_entry_whose_example_fails_in_its_scope() {
    let sandbox = create_project("Text.\n", &[("tools/a.py", "")]);
    let flags = ["--paths", "tools/**", "--code", "f($$$)", "--good", "a // f(1)", "--yes"];
    let commands =
        [["learn", "Avoid f.", "--rule", "new"], ["add-rule", "new", "--body", "Avoid f."]];
    for command in commands {
        let output = sandbox.run_bridle(&[&command[..], &flags].concat()).assert_exit_code(2);
        let name = format!("{}_with_failing_example", command[0].replace('-', "_"));
        insta::assert_snapshot!(name, sandbox.format_run(&output));
        assert!(!sandbox.get_path(".claude/rules/new.md").exists());
    }
}

#[test]
fn entry_that_does_not_compile_is_not_counted_as_enforced() {
    for (entries, expected_count) in [
        ("[pattern: '(']", 0),
        ("[command: '(']", 0),
        ("[code: 'f((']", 0),
        ("[pattern: '(', pattern: console]", 1),
    ] {
        let sandbox = create_project(&format!("---\nenforce: {entries}\n---\nText.\n"), &[]);
        let rule = &sandbox.run_bridle(&["show-rules", "--json"]).parse_json()["rules"][0];
        assert_eq!(rule["checks"], expected_count, "{entries}");
        assert_eq!(rule["enforced"], expected_count > 0, "{entries}");
        let report = sandbox.run_bridle(&["harness-health", "--json"]).parse_json();
        assert_eq!(report["summary"]["rules"]["enforced"], expected_count, "{entries}");
    }
}

#[test]
fn show_rules_prints_the_compile_error_of_an_entry() {
    let sandbox = create_project("---\nenforce: [pattern: '(']\n---\nText.\n", &[]);
    let rule = &sandbox.run_bridle(&["show-rules", "--json"]).parse_json()["rules"][0];
    assert_eq!(
        rule["fault"],
        "an enforce: entry is invalid: `(` is not a valid regex: unclosed group"
    );
}
