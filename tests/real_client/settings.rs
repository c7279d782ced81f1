//! Compares the settings validator with Claude Code.

use hooks::settings::{Problem, validate};
use pretty_assertions::assert_eq;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::{Project, call_bash, find_sdk_directory};

/// One line of the output of `settings.mjs`.
#[derive(Deserialize)]
struct Case {
    settings: Value,
    is_discarded: bool,
}

/// Keeps each run of `settings.mjs` well below the timeout for one process.
const SHARD_COUNT: usize = 4;

fn generate_cases(shard_index: usize) -> Vec<Case> {
    let project = Project::new();
    project.write("settings.mjs", include_str!("settings.mjs"));
    let paths = std::env::var_os("PATH").unwrap();
    let node = std::env::split_paths(&paths).map(|dir| dir.join("node")).find(|it| it.is_file());
    let node = project
        .create_command(node.expect("node is not in PATH"))
        .arg("settings.mjs")
        .arg(find_sdk_directory());
    let run = node.args([shard_index, SHARD_COUNT].map(|it| it.to_string())).run([]);
    assert!(run.status.success(), "{}", run.stderr);
    run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn the_validator_discards_the_same_generated_files_as_the_sdk() {
    let cases: Vec<_> = (0..SHARD_COUNT).flat_map(generate_cases).collect();
    let discarded_count = cases.iter().filter(|case| case.is_discarded).count();
    assert!(discarded_count > 4000, "only {discarded_count} files were discarded");
    assert!(cases.len() - discarded_count > 4000, "only {} files were generated", cases.len());
    let disagreements: Vec<_> = (cases.iter())
        .filter(|case| {
            validate(&case.settings.to_string()).iter().any(Problem::discards_file)
                != case.is_discarded
        })
        .map(|case| format!("SDK discards: {}: {}", case.is_discarded, case.settings))
        .collect();
    assert_eq!(disagreements, [""; 0]);
}

#[test]
fn a_discarded_file_keeps_its_deny_rules_unless_it_cannot_be_parsed() {
    let create_settings = |key: &str, value: Value| {
        json!({ "language": "Volapük", "permissions": { "deny": ["Bash(echo *)"] }, key: value })
            .to_string()
    };
    for (text, is_denied) in [
        (create_settings("verbose", json!(1)), true),
        (create_settings("hooks", json!({ "PreToolUse": [{ "hooks": [{}] }] })), true),
        (create_settings("verbose", json!(true)).trim_suffix('}').to_owned(), false),
    ] {
        assert!(validate(&text).iter().any(Problem::discards_file), "{text}");
        let project = Project::new();
        project.write(".claude/settings.json", &text);
        let run = project
            .prompt_claude("hi")
            .args(["--allowedTools", "Bash"])
            .run([call_bash("echo marker")]);
        run.assert_not_sent("Volapük");
        assert_eq!(run.list_tool_results()[0].is_error, is_denied, "{text}\n{run}");
    }
}
