//! `learn`, `retro` and `orient`, without a real model.

use insta::assert_snapshot;
use pretty_assertions::assert_eq;
use serde_json::json;

use crate::sandbox::Sandbox;

const LEARN_ARGUMENTS: [&str; 12] = [
    "learn",
    "Log through the logger.",
    "--rule",
    "logging",
    "--paths",
    "src/**",
    "--code",
    "console.log($$$)",
    "--bad",
    "console.log(1)",
    "--good",
    "// console.log(1)",
];

#[test]
fn learn_previews_matches_requires_yes_and_is_idempotent() {
    let sandbox = Sandbox::new();
    sandbox
        .write_file("src/a.ts", "console.log(1)\n// console.log(2)\n")
        .write_file("tools/b.ts", "console.log(3)\n");
    assert_snapshot!(sandbox.format_run(&sandbox.run_bridle(&LEARN_ARGUMENTS).assert_exit_code(0)));
    sandbox
        .run_bridle(&[&LEARN_ARGUMENTS[..], &["--yes", "--dry-run"]].concat())
        .assert_exit_code(0);
    assert!(!sandbox.get_path(".claude").exists());

    let run_learn = || {
        sandbox
            .run_bridle(&[&LEARN_ARGUMENTS[..], &["--yes", "--json"]].concat())
            .assert_exit_code(0)
            .parse_json()["lessons"][0]
            .take()
    };
    let (first, rule) = (run_learn(), sandbox.read_file(".claude/rules/logging.md"));
    assert_eq!([&first["written"], &first["matches"]["places"]], [&json!(true), &json!(1)]);
    assert_eq!(
        (&run_learn()["written"], sandbox.read_file(".claude/rules/logging.md")),
        (&json!(false), rule)
    );
    assert_eq!(
        sandbox.run_bridle(&["audit", "--json"]).assert_exit_code(1).parse_json()["findings"][0]["rule"],
        "logging"
    );
}

#[test]
fn learn_preserves_line_endings_of_existing_rule() {
    let sandbox = Sandbox::new();
    sandbox
        .write_file(".claude/rules/r.md", "---\r\ndescription: D\r\n---\r\nOld.")
        .write_file("dist/a.js", "");
    let arguments = ["learn", "New.", "--rule", "r", "--protect", "dist/**", "--yes"];
    assert_snapshot!(sandbox.format_run(&sandbox.run_bridle(&arguments).assert_exit_code(0)));
    let expected = "---\ndescription: D\nenforce:\n  - protect: 'dist/**'\n---\nOld.\n\nNew.\n";
    assert_eq!(sandbox.read_file(".claude/rules/r.md"), expected.replace('\n', "\r\n"));
}

#[test]
fn learn_rejects_invalid_check() {
    let sandbox = Sandbox::new();
    let output = sandbox.run_bridle(&["learn", "x", "--pattern", "(", "--yes"]).assert_exit_code(2);
    assert_snapshot!(sandbox.format_run(&output));
    assert!(!sandbox.get_path(".claude").exists());
}

#[test]
fn retro_proposes_from_history_and_omits_covered_proposals() {
    let sandbox = Sandbox::new();
    for (file, message) in [
        ("src/cache.ts", "feat: cache roles"),
        ("src/auth/a.ts", "fix(auth): expire tokens"),
        ("src/auth/b.ts", "Fix the redirect"),
        ("src/auth/c.ts", "fix: clear cookies"),
        ("src/cache.ts", "Revert \"feat: cache roles\"\n\nStale roles leaked."),
    ] {
        sandbox.write_file(file, message).commit_all(message);
    }
    let run_retro = |flags: &[&str]| {
        sandbox.run_bridle(&[&["retro", "--json"], flags].concat()).assert_exit_code(0).parse_json()
    };
    let first = run_retro(&["--yes"]);
    let [fixes, reverts] = first["proposals"].as_array().unwrap().as_slice() else {
        panic!("{first:#}")
    };
    assert_eq!(
        [&fixes["id"], &fixes["confidence"], &reverts["id"]],
        ["auth-fixes", "medium", "cache-reverts"]
    );
    assert!(
        sandbox
            .run_git(&["rev-parse", "HEAD"])
            .starts_with(reverts["commits"][0]["id"].as_str().unwrap())
    );
    assert_snapshot!(reverts["lesson"].as_str().unwrap());
    assert!(!sandbox.get_path(".claude").exists());
    assert_eq!(run_retro(&["1"])["proposals"].as_array().unwrap().len(), 1);

    run_retro(&["--accept", "auth-fixes", "--yes"]);
    assert!(sandbox.read_file(".claude/rules/auth-fixes.md").contains("paths: ['src/auth/**']"));
    assert_eq!(run_retro(&[])["covered"][0]["covered_by"], ".claude/rules/auth-fixes.md");
    assert_snapshot!(
        sandbox.format_run(&sandbox.run_bridle(&["retro", "--accept", "nope"]).assert_exit_code(2))
    );
}

#[test]
fn retro_requires_repository_but_no_commits() {
    for (sandbox, exit_code) in [(Sandbox::without_git(), 2), (Sandbox::new(), 0)] {
        assert_snapshot!(
            sandbox.format_run(&sandbox.run_bridle(&["retro"]).assert_exit_code(exit_code))
        );
    }
}

#[test]
fn orient_writes_only_accepted_additions_and_is_idempotent() {
    let sandbox = Sandbox::new();
    let glossary = "| Term | Meaning | Avoid |\n|---|---|---|\n";
    sandbox
        .write_file("CLAUDE.md", "Mine.\n")
        .write_file("GLOSSARY.md", glossary)
        .write_file("src/main.rs", "use Pledge;");
    sandbox
        .write_file("src/pay/pledge.rs", "/// A promise to pay.\npub struct Pledge;")
        .write_file("src/pay/mod.rs", "use Pledge;");
    sandbox
        .commit_all("Start")
        .write_file("src/pay/mod.rs", "pub use Pledge;")
        .commit_all("Export");

    let survey = sandbox
        .run_bridle(&["orient", "--yes", "--json"])
        .assert_exit_code(0)
        .parse_json()["survey"]
        .take();
    assert_eq!(survey["most_changed"], json!([{ "path": "src/pay/", "commits": 2 }]));
    assert_eq!(sandbox.read_file("CLAUDE.md"), "Mine.\n");

    let output =
        sandbox.run_bridle(&["orient", "--accept", "entry-points,term:pledge"]).assert_exit_code(0);
    assert_snapshot!(sandbox.format_run(&output));
    assert_eq!(
        sandbox.read_file("CLAUDE.md"),
        "Mine.\n\n## Entry points\n\n- `src/main.rs`: program\n"
    );
    assert_eq!(
        sandbox.read_file("GLOSSARY.md"),
        format!("{glossary}| Pledge | A promise to pay. See `src/pay/pledge.rs`. |  |\n")
    );
    sandbox.run_bridle(&["orient", "--accept", "all"]).assert_exit_code(0);
    assert_snapshot!(sandbox.format_run(&sandbox.run_bridle(&["orient"]).assert_exit_code(0)));
}

const COMMENTED_RULE: &str = "---
enforce:
  # Debug output.
  - pattern: console # Any method.
    except: tools/**
    severity: warning

  # Tickets.
  - pattern: TODO
---
Use the logger.
";

#[test]
fn learn_updates_only_the_given_keys_of_an_existing_entry() {
    for (flags, before, after) in [
        (["--except", "test/**"], "tools/**", "['tools/**', 'test/**']"),
        (["--severity", "error"], "warning", "error"),
        (["--message", "Use logger."], "warning\n", "warning\n    message: Use logger.\n"),
        (["--bad", "console.log"], "warning\n", "warning\n    bad: ['console.log']\n"),
        (["--good", "logger"], "warning\n", "warning\n    good: ['logger']\n"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write_file(".claude/rules/r.md", COMMENTED_RULE);
        // Without --rule, the check identifies the rule.
        let command = ["learn", "Use the logger.", "--pattern", "console", "--yes", "--json"];
        for is_written in [true, false] {
            let report = sandbox
                .run_bridle(&[&command[..], &flags].concat())
                .assert_exit_code(0)
                .parse_json();
            assert_eq!(report["lessons"][0]["written"], is_written);
            assert_eq!(
                sandbox.read_file(".claude/rules/r.md"),
                COMMENTED_RULE.replace(before, after)
            );
        }
    }
}

#[test]
fn learn_updates_an_entry_in_flow_style_or_outside_a_list() {
    for enforce in ["enforce: [{pattern: console}]", "enforce:\n  pattern: console"] {
        let sandbox = Sandbox::new();
        sandbox.write_file(".claude/rules/r.md", format!("---\n{enforce}\n---\nText.\n"));
        let command =
            ["learn", "Allow in tests.", "--pattern", "console", "--except", "test/**", "--yes"];
        sandbox.run_bridle(&command).assert_exit_code(0);
        assert_eq!(
            sandbox.read_file(".claude/rules/r.md"),
            "---\nenforce:\n  - pattern: 'console'\n    except: ['test/**']\n---\nText.\n\nAllow in tests.\n"
        );
    }
}

#[test]
fn learn_writes_a_drafted_change_to_an_existing_entry() {
    let sandbox = Sandbox::new();
    sandbox
        .write_file(".claude/rules/r.md", COMMENTED_RULE)
        .write_file("test/a.js", "console.log(1)\n");
    let entry = json!({
        "kind": "pattern", "source": "console", "message": "", "except": ["test/**"],
        "bad": ["console"], "good": ["logger"],
    });
    let draft = json!({ "rule": "r", "prose": "Use the logger.", "enforce": entry });
    let result = json!({ "type": "result", "structured_output": draft });
    let version = r#"[ "$1" = --version ] && echo '2.1.361 (Claude Code)' && exit"#;
    sandbox.mock_program("claude", &format!("{version}\ncat >/dev/null; echo '{result}'"));
    sandbox.run_bridle(&["learn", "Tests may use the console.", "--yes"]).assert_exit_code(0);
    assert_eq!(
        sandbox.run_bridle(&["audit", "--json"]).assert_exit_code(0).parse_json()["findings"],
        json!([])
    );
}
