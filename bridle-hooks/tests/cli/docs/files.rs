//! The file contents and command output shown in the documentation.

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use super::blocks::{CodeBlock, get_block, list_code_blocks};
use crate::sandbox::{ProcessOutput, Sandbox};

pub fn is_config(block: &CodeBlock) -> bool {
    block.language == "toml"
}

pub fn is_rule(block: &CodeBlock) -> bool {
    block.language == "markdown" && block.text.contains("\nenforce:")
}

#[test]
fn every_config_is_valid() {
    for CodeBlock { page, text, .. } in list_code_blocks().iter().filter(|block| is_config(block)) {
        bridle_core::config::Config::parse(text).unwrap_or_else(|error| panic!("{page}: {error}"));
    }
}

#[test]
fn every_rule_loads_and_passes_its_examples() {
    let project = Sandbox::new();
    let rules = list_code_blocks().into_iter().filter(is_rule).enumerate();
    let written =
        rules.map(|(n, rule)| project.write_file(format!(".claude/rules/{n}.md"), rule.text));
    assert!(written.count() > 0);
    let report = project.run_bridle(&["harness-health", "--json"]).parse_json();
    // The sandbox lacks the files that the rules reference.
    let is_unexpected = |finding: &&Value| {
        !["dead-glob", "missing-path"].contains(&finding["kind"].as_str().unwrap())
    };
    let unexpected: Vec<_> =
        report["findings"].as_array().unwrap().iter().filter(is_unexpected).collect();
    assert!(unexpected.is_empty(), "{unexpected:#?}");
}

/// Creates a scaffolded project with the README's rule.
fn create_logging_project() -> Sandbox {
    let project = Sandbox::new();
    project.run_bridle(&["generate-harness"]).assert_exit_code(0);
    project.write_file(".claude/rules/logging.md", get_block("README.md", "enforce:"));
    project
}

#[test]
fn readme_output_matches_hook_and_audit() {
    let project = create_logging_project();
    let event = json!({
        "hook_event_name": "PreToolUse", "cwd": project.root, "tool_name": "Write",
        "tool_input": { "file_path": project.get_path("src/pay.ts"), "content": "console.log(\"paid\");\n" },
    });
    let answer = ProcessOutput::from_command(
        &mut project.build_bridle_command(&["hook"]),
        &event.to_string(),
    )
    .assert_exit_code(0)
    .parse_json();
    assert_eq!(
        answer["hookSpecificOutput"]["permissionDecisionReason"],
        get_block("README.md", "This edit violates").trim_end()
    );

    project.write_file("src/cart.ts", "const items = [];\nconsole.log(\"items\", items);\n");
    let stdout = project.run_bridle(&["audit"]).assert_exit_code(1).stdout;
    assert_eq!(format!("$ bridle audit\n{stdout}"), get_block("README.md", "$ bridle audit"));
}

#[test]
fn suppression_comment_suppresses_violation() {
    let (project, code) =
        (create_logging_project(), get_block("docs/enforcement.md", "// bridle:allow"));
    project.write_file("src/main.ts", &code).run_bridle(&["audit"]).assert_exit_code(0);
    project
        .write_file("src/main.ts", code.replace("bridle:allow", ""))
        .run_bridle(&["audit"])
        .assert_exit_code(1);
}

#[test]
fn documented_worker_has_write_scope() {
    let project = Sandbox::new();
    project
        .write_file(".claude/agents/worker.md", get_block("docs/agents.md", "name: test-writer"));
    let stdout = project
        .run_bridle(&["fan-out", "test-writer", "cart", "--dry-run"])
        .assert_exit_code(0)
        .stdout;
    insta::assert_snapshot!(stdout);
}

#[test]
fn relay_output_has_documented_keys() {
    let documented: Value =
        serde_json::from_str(&get_block("docs/plugin.md", "answers_file")).unwrap();
    let project = Sandbox::new();
    project.write_file(".claude/rules/mine.md", "Mine.\n");
    let arguments = ["add-rule", "mine", "--always", "--body=New.", "--relay"];
    let [question, task] = [&arguments[..], &["smell", "--relay"]]
        .map(|args| project.run_bridle(args).assert_exit_code(0).parse_json());

    let list_keys =
        |object: &Value| object.as_object().unwrap().keys().cloned().collect::<Vec<_>>();
    assert_eq!(
        [&documented, &documented["pending"][0], &documented["pending"][1]].map(list_keys),
        [&task, &question["pending"][0], &task["pending"][0]].map(list_keys)
    );
}
