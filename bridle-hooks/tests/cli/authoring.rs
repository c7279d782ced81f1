//! The commands that add to a harness, and `scope-rule` and `show-rules`.

use insta::assert_snapshot;
use pretty_assertions::assert_eq;
use serde_json::json;

use crate::sandbox::Sandbox;

const YAML_SPECIAL_TEXT: &str = "Say \"no\": it's --- # not \\d YAML";

fn create_project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write_file("src/a.ts", "console.log(1)\n")
        .write_file("src/deep/b.ts", "")
        .write_file("README.md", "");
    sandbox
}

#[test]
fn rule_added_from_subdirectory_is_scoped_and_enforced() {
    let sandbox = create_project();
    let check =
        ["--pattern", r"console\.log\(", "--bad", "console.log(1)", "--good", "consoleXlog(1)"];
    let arguments = [
        &[
            "-C",
            "src/deep",
            "add-rule",
            "web/logging",
            "-d",
            YAML_SPECIAL_TEXT,
            "--paths",
            "./src/**,gone/**",
        ][..],
        &check,
    ]
    .concat();
    assert_snapshot!(sandbox.format_run(&sandbox.run_bridle(&arguments).assert_exit_code(0)));

    let rule =
        &sandbox.run_bridle(&["show-rules", "--json"]).assert_exit_code(0).parse_json()["rules"][0];
    assert_eq!(
        [&rule["name"], &rule["description"], &rule["paths"], &rule["enforced"]],
        [
            &json!("web/logging"),
            &json!(YAML_SPECIAL_TEXT),
            &json!(["/src/**", "gone/**"]),
            &json!(true)
        ]
    );
    assert_eq!(
        sandbox.run_bridle(&["audit", "--json"]).assert_exit_code(1).parse_json()["findings"][0]["file"],
        "src/a.ts"
    );
}

#[test]
fn missing_value_error_names_flag() {
    let sandbox = create_project();
    for command in ["add-rule", "new-skill", "new-command", "new-agent"] {
        assert!(
            sandbox
                .run_bridle(&[command, "x"])
                .assert_exit_code(2)
                .stderr
                .contains("--description")
        );
        assert!(
            sandbox
                .run_bridle(&[command, "x", "-d", " "])
                .assert_exit_code(2)
                .stderr
                .contains("--description")
        );
    }
    assert!(!sandbox.get_path(".claude").exists());
}

#[test]
fn rejects_path_traversal_in_name() {
    let sandbox = create_project();
    for command in ["add-rule", "new-skill", "new-command", "new-agent", "add-feature-doc"] {
        let flag = if command == "add-feature-doc" { "--summary" } else { "-d" };
        for name in [
            "../../escape",
            "a/../../../escape",
            sandbox.get_external_path("escape").to_str().unwrap(),
            "..:..:escape",
        ] {
            assert!(
                sandbox
                    .run_bridle(&[command, name, flag, "x"])
                    .assert_exit_code(2)
                    .stderr
                    .contains("name")
            );
        }
    }
    assert!(!sandbox.get_path(".claude").exists());
    assert!(!sandbox.get_external_path("escape.md").exists());
}

#[test]
fn replaces_existing_file_only_with_overwrite_flag() {
    let sandbox = create_project();
    sandbox.write_file(".claude/rules/r.md", "Mine.\n");
    let conflict = sandbox.run_bridle(&["add-rule", "r", "-d", "New", "--yes"]).assert_exit_code(2);
    assert_snapshot!(sandbox.format_run(&conflict));
    assert_eq!(sandbox.read_file(".claude/rules/r.md"), "Mine.\n");
    sandbox
        .run_bridle(&["add-rule", "r", "-d", "New", "--overwrite", ".claude/rules/r.md"])
        .assert_exit_code(0);
    assert_eq!(sandbox.read_file(".claude/rules/r.md"), "---\ndescription: New\n---\nNew\n");
}

#[test]
fn new_skills_commands_and_agents_load_without_findings() {
    let sandbox = create_project();
    sandbox
        .run_bridle(&["new-skill", "ship", "-d", YAML_SPECIAL_TEXT, "--step", "Tag it."])
        .assert_exit_code(0);
    sandbox
        .run_bridle(&[
            "new-command",
            "git/sync",
            "-d",
            YAML_SPECIAL_TEXT,
            "--argument-hint",
            "[branch]",
        ])
        .assert_exit_code(0);
    sandbox.run_bridle(&["new-agent", "sql", "-d", YAML_SPECIAL_TEXT]).assert_exit_code(0);
    sandbox
        .run_bridle(&["new-agent", "web", "-d", YAML_SPECIAL_TEXT, "--scope", "src/**"])
        .assert_exit_code(0);
    let loaded =
        sandbox.run_bridle(&["context", "--json"]).assert_exit_code(0).parse_json()["loaded"]
            .take();
    let kinds: Vec<_> =
        loaded.as_array().unwrap().iter().map(|part| part["kind"].as_str().unwrap()).collect();
    assert_eq!(kinds, ["agent", "agent", "skill", "command"]);
    assert_eq!(loaded[2]["chars"], format!("- ship: {YAML_SPECIAL_TEXT}").len());
    assert_eq!(
        sandbox.run_bridle(&["harness-health", "--json"]).assert_exit_code(0).parse_json()["findings"],
        json!([])
    );
}

#[test]
fn feature_doc_has_six_sections_and_requires_existing_key_files() {
    let sandbox = create_project();
    sandbox.run_bridle(&["add-feature-doc", "x", "--file", "src/gone.ts"]).assert_exit_code(2);
    sandbox
        .run_bridle(&[
            "-C",
            "src",
            "add-feature-doc",
            "late-fees",
            "--summary",
            "Charges.",
            "--file",
            "deep/b.ts",
        ])
        .assert_exit_code(0);
    let page = sandbox.read_file(".claude/features/late-fees.md");
    let headings: Vec<_> = page.lines().filter_map(|line| line.strip_prefix("## ")).collect();
    assert_eq!(headings, ["Summary", "Key files", "Terms", "Data", "Entry points", "Gotchas"]);
    assert_snapshot!(page);
}

#[test]
fn scope_rule_edits_only_paths_and_counts_matches() {
    let sandbox = create_project();
    let before = "\u{feff}---\r\n# mine\r\ndescription: Rule: odd\r\n---\r\n\tBody \r\n";
    sandbox.write_file(".claude/rules/r.md", before);
    sandbox.run_bridle(&["scope-rule", "r", "*.ts", "--dry-run"]).assert_exit_code(0);
    assert_eq!(sandbox.read_file(".claude/rules/r.md"), before);

    let report =
        sandbox.run_bridle(&["scope-rule", "r", "*.ts", "--json"]).assert_exit_code(0).parse_json();
    assert_eq!(report["matches"]["files"], 2);
    assert_eq!(
        sandbox.read_file(".claude/rules/r.md"),
        before.replace("odd\r\n", "odd\r\npaths: ['*.ts']\r\n")
    );
    sandbox.run_bridle(&["scope-rule", ".claude/rules/r.md", "--always"]).assert_exit_code(0);
    assert_eq!(sandbox.read_file(".claude/rules/r.md"), before);
    assert_snapshot!(
        sandbox
            .format_run(&sandbox.run_bridle(&["scope-rule", "rr", "--always"]).assert_exit_code(2))
    );
}

#[test]
fn show_rules_reports_commit_date_and_works_without_git() {
    let sandbox = create_project();
    sandbox.write_file(".claude/rules/old.md", "Old").run_git(&["add", "-A"]);
    sandbox.run_git(&["commit", "-qm", "Add", "--date", "2020-02-03T12:00:00Z"]);
    sandbox.write_file(".claude/rules/new.md", "New");
    let rules =
        sandbox.run_bridle(&["show-rules", "--json"]).assert_exit_code(0).parse_json()["rules"]
            .take();
    assert_eq!(
        [&rules[0]["last_change"], &rules[1]["last_change"]["date"]],
        [&json!(null), &json!("2020-02-03")]
    );

    let bare = Sandbox::without_git();
    bare.write_file(".claude/rules/r.md", "R");
    assert_snapshot!(bare.format_run(&bare.run_bridle(&["show-rules"]).assert_exit_code(0)));
}
