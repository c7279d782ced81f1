//! `bridle context`.

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::sandbox::Sandbox;

fn create_project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_file("CLAUDE.md", "See @docs/é.md\n").write_file("docs/é.md", "ééé\n");
    sandbox.write_file(".claude/rules/ts.md", "---\npaths: '**/*.ts'\n---\nTypes.\n");
    sandbox.write_file(".claude/rules/slip.md", "---\npaths:\n  - **/*.py\n---\nSnakes.\n");
    sandbox
        .write_file(".claude/skills/flat.md", "Flat.")
        .write_file("web/CLAUDE.md", "Web.")
        .write_file("web/a.ts", "");
    sandbox
}

fn summarize_loaded_files(list: &Value) -> Vec<Value> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| json!([item["path"], item["when"], item["chars"]]))
        .collect()
}

#[test]
fn lists_startup_files_then_path_scoped_files() {
    let report = create_project()
        .run_bridle(&["-C", "web", "context", "new.ts", "--json"])
        .assert_exit_code(0)
        .parse_json();
    assert_eq!(
        summarize_loaded_files(&report["loaded"]),
        [
            json!(["CLAUDE.md", "always", 14]),
            json!(["docs/é.md", "always", 3]),
            json!([".claude/rules/slip.md", "always", 7]),
            json!(["web/CLAUDE.md", "on-touch", 4]),
            json!([".claude/rules/ts.md", "on-touch", 6]),
        ]
    );
}

#[test]
fn reports_load_reason_for_each_file() {
    insta::assert_snapshot!(
        create_project().run_bridle(&["context", "web"]).assert_exit_code(0).stdout
    );
}

#[test]
fn budget_excludes_inherited_files() {
    let sandbox = create_project();
    sandbox
        .write_file(sandbox.get_external_path("home/.claude/CLAUDE.md"), "Mine.")
        .write_file(sandbox.get_external_path("CLAUDE.md"), "Above.");
    let report = sandbox
        .run_bridle(&["context", "--max-chars", "24", "--json"])
        .assert_exit_code(0)
        .parse_json();
    assert_eq!(
        summarize_loaded_files(&report["inherited"])[0],
        json!(["~/.claude/CLAUDE.md", "always", 5])
    );
    assert!(summarize_loaded_files(&report["inherited"]).contains(&json!([
        "../CLAUDE.md",
        "always",
        6
    ])));
    let report = sandbox
        .run_bridle(&["context", "--max-chars", "23", "--json"])
        .assert_exit_code(1)
        .parse_json();
    assert_eq!(
        [&report["findings"][0]["kind"], &report["findings"][0]["file"]],
        ["over-budget", "CLAUDE.md"]
    );
}

#[test]
fn a_path_outside_the_project_is_an_error() {
    let sandbox = create_project();
    insta::assert_snapshot!(
        sandbox.format_run(&sandbox.run_bridle(&["context", "../x"]).assert_exit_code(2))
    );
}
