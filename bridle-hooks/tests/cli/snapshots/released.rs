//! The `bridle.toml` and `bridle.lock` in `released/` were written by version 0.1.0, and every
//! value in them must still be loaded. Never regenerate them.

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const CONFIG: &str = include_str!("released/bridle.toml");
const LOCK: &str = include_str!("released/bridle.lock");

/// Creates the project that the files were scaffolded for, without the other scaffolded files.
fn create_project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write_file("web/package.json", r#"{"scripts":{"lint":"eslint .","test":"vitest run"}}"#);
    sandbox.write_file(".claude/bridle.toml", CONFIG).write_file(".claude/bridle.lock", LOCK);
    sandbox
}

#[test]
fn the_checks_and_the_base_branch_of_a_released_config_are_loaded() {
    let sandbox = create_project();
    sandbox.write_file(
        ".claude/rules/todo.md",
        "---\nenforce:\n  - pattern: 'TOD[O]'\n---\nFinish.\n",
    );
    sandbox.commit_all("Start").run_git(&["branch", "develop"]);
    let report = sandbox
        .run_bridle(&["check", "--all", "--dry-run", "--json"])
        .assert_exit_code(0)
        .parse_json();
    let expected = json!([
        { "kind": "lint", "run": "npm run lint", "dir": "web" },
        { "kind": "test", "run": "npm test", "dir": "web" },
    ]);
    assert_eq!(report["checks"], expected);

    // The commit is on `main`, so it is in the change set only if the base branch is `develop`.
    sandbox
        .mock_program("npm", "")
        .write_file("web/app.js", "// TODO\n")
        .commit_all("Add a violation");
    let report = sandbox.run_bridle(&["check", "--json"]).assert_exit_code(1).parse_json();
    assert_eq!(report["findings"][0]["file"], "web/app.js");
}

#[test]
fn the_answers_files_and_permissions_of_a_released_lock_are_loaded() {
    let sandbox = create_project();
    sandbox.write_file(".claude/settings.json", "{}\n");
    let report = sandbox
        .run_bridle(&["generate-harness", "--yes", "--json"])
        .assert_exit_code(0)
        .parse_json();
    let answers = ["name", "description", "base_branch"].map(|key| &report["facts"][key]["value"]);
    assert_eq!(answers, ["shop", "An online shop.", "develop"]);

    let lock: Value = toml::from_str(LOCK).unwrap();
    let locked_paths = lock["files"].as_object().unwrap().keys();
    let existing: Vec<_> = locked_paths.filter(|path| sandbox.get_path(path).exists()).collect();
    assert_eq!(existing, [".claude/bridle.toml"], "deleted files were restored");

    let settings = sandbox.read_file(".claude/settings.json");
    for entry in lock["offered"].as_array().unwrap() {
        let (_, permission) = entry.as_str().unwrap().split_once(": ").unwrap();
        assert!(!settings.contains(permission), "the removed {permission} was restored");
    }
}

#[test]
fn a_released_hash_distinguishes_an_unedited_file_from_an_edited_one() {
    let sandbox = create_project();
    // `--base-branch` is an error if the user has edited `bridle.toml`.
    let arguments = ["generate-harness", "--dry-run", "--base-branch", "trunk"];
    sandbox.run_bridle(&arguments).assert_exit_code(0);
    sandbox.write_file(".claude/bridle.toml", format!("{CONFIG}# edited\n"));
    sandbox.run_bridle(&arguments).assert_exit_code(2);
}
