//! Compares `bridle context` with the files that the real client loads, and loads the files that
//! bridle writes.

use std::os::unix::fs::symlink;

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::support::{Project, RunOutput, call_tool};

const YAML_SPECIAL_TEXT: &str = "Say \"no\": it's --- # not \\d YAML";

fn run_with_file_read(project: &Project, file: &str) -> RunOutput {
    project.write(file, "x\n");
    let run = project
        .prompt_claude("hi")
        .run([call_tool("Read", json!({ "file_path": project.resolve_path(file) }))]);
    run.assert_success();
    run
}

/// Asserts that bridle and the client agree on when each of `files` loads. Each file contains a
/// unique marker.
#[track_caller]
fn assert_context_matches_client(project: &Project, files: &[(String, String)], touched: &str) {
    let run = run_with_file_read(project, touched);
    let (first, last) = (run.list_turns()[0].to_text(), run.list_turns().last().unwrap().to_text());
    let report = project
        .invoke_bridle(&["context", touched, "--json"])
        .run([])
        .assert_success()
        .parse_json();
    let list_parts =
        || ["loaded", "inherited"].into_iter().flat_map(|key| report[key].as_array().unwrap());
    let find_mismatch = |(path, text): &(String, String)| {
        let actual = [(&first, "always"), (&last, "on-touch")]
            .into_iter()
            .find(|(sent, _)| sent.contains(&create_marker(path)));
        let actual = actual.map(|(_, when)| when);
        let reported =
            list_parts().find(|part| part["path"] == *path).and_then(|part| part["when"].as_str());
        (actual != reported)
            .then(|| format!("{path} {text:?}: the client {actual:?}, bridle {reported:?}"))
    };
    assert_eq!(
        files.iter().filter_map(find_mismatch).collect::<Vec<_>>(),
        [""; 0],
        "touching {touched}"
    );
}

fn create_marker(path: &str) -> String {
    format!("MARK{}KRAM", path.replace(|c: char| !c.is_alphanumeric(), "x"))
}

/// Writes each file, replacing `MARK` with the file's marker.
fn write_files_with_markers(project: &Project, files: &[(&str, &str)]) -> Vec<(String, String)> {
    for (path, text) in files {
        let full_path = path
            .strip_prefix("~/")
            .map_or(project.resolve_path(path), |rest| project.home.join(rest));
        project.write(full_path, text.replace("MARK", &create_marker(path)));
    }
    files.iter().map(|(path, text)| (path.to_string(), text.to_string())).collect()
}

#[test]
fn the_recorded_rule_cases_still_hold_for_the_client_and_for_bridle() {
    let cases =
        include_str!("../../bridle-hooks/crates/harness/src/tests/rule-loading.jsonl").lines();
    let cases: Vec<Value> = cases.map(|line| serde_json::from_str(line).unwrap()).collect();
    let texts = cases
        .iter()
        .map(|case| case["rule_bytes_as_text"].as_str().unwrap().replace("RULEBODYMARK", "MARK"));
    let rules: Vec<_> = texts
        .enumerate()
        .map(|(index, text)| (format!(".claude/rules/{index}.md"), text))
        .collect();
    let project = Project::new();
    let files = write_files_with_markers(
        &project,
        &rules.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect::<Vec<_>>(),
    );
    for touched in ["src/a.ts", "pkg/src/deep/a.test.ts", "docs/b.md", "a.ts"] {
        assert_context_matches_client(&project, &files, touched);
    }
}

#[test]
fn context_matches_client_for_imports_and_nested_and_inherited_files() {
    let project = Project::new();
    let files = write_files_with_markers(
        &project,
        &[
            ("CLAUDE.md", "MARK @docs/1.md, `@docs/quoted.md` @docs/cursor.mdc @../above.md"),
            ("CLAUDE.local.md", "MARK"),
            ("AGENTS.md", "MARK"),
            ("docs/1.md", "MARK @2.md"),
            ("docs/2.md", "MARK @3.md"),
            ("docs/3.md", "MARK @4.md"),
            ("docs/4.md", "MARK @5.md"),
            ("docs/5.md", "MARK"),
            ("docs/quoted.md", "MARK"),
            ("docs/cursor.mdc", "MARK"),
            ("docs/eager.md", "MARK"),
            ("../above.md", "MARK"),
            ("../CLAUDE.md", "MARK"),
            ("../.claude/rules/r.md", "---\npaths: project/pkg/*\n---\nMARK"),
            ("~/.claude/CLAUDE.md", "MARK"),
            ("~/.claude/rules/r.md", "---\npaths: pkg/src/*\n---\nMARK"),
            (".claude/rules/scoped.md", "---\npaths: lib/**\n---\nMARK @../../docs/eager.md"),
            (".claude/rules/retired/r.md", "MARK"),
            (".claude/rules/comment.md", "<!-- MARK -->"),
            (".claude/features/f.md", "MARK"),
            (".claude/skills/a/SKILL.md", "MARK"),
            (".claude/skills/later/SKILL.md", "---\npaths: pkg/**\n---\nMARK"),
            (".claude/skills/hidden/SKILL.md", "---\ndisable-model-invocation: true\n---\nMARK"),
            (".claude/skills/flat.md", "MARK"),
            (".claude/commands/a.md", "MARK"),
            (".claude/commands/b/c.md", "MARK"),
            (".claude/agents/named.md", "---\nname: n\ndescription: MARK\n---\nx"),
            (".claude/agents/nameless.md", "---\ndescription: MARK\n---\nx"),
            ("pkg/CLAUDE.md", "MARK"),
            ("pkg/AGENTS.md", "MARK"),
            ("pkg/.claude/rules/r.md", "---\npaths: /src/**\n---\nMARK"),
            ("pkg/.claude/skills/nested/SKILL.md", "MARK"),
            ("other/CLAUDE.md", "MARK"),
        ],
    );
    project
        .write_settings(json!({ "claudeMdExcludes": ["**/rules/retired/**"] }))
        .commit_all("Start");
    assert_context_matches_client(&project, &files, "pkg/src/a.ts");
}

#[test]
fn context_agrees_on_links_and_on_agents_md_as_a_fallback() {
    let project = Project::new();
    let mut files = write_files_with_markers(
        &project,
        &[
            ("AGENTS.md", "MARK"),
            ("a/AGENTS.md", "MARK"),
            ("a/CLAUDE.md", "MARK"),
            ("a/b/AGENTS.md", "MARK"),
        ],
    );
    std::fs::create_dir_all(project.resolve_path(".claude/rules")).unwrap();
    for (link, target) in
        [(".claude/rules/inside.md", "kept.md"), (".claude/rules/outside.md", "../kept.md")]
    {
        project.write(target, create_marker(link));
        symlink(project.resolve_path(target), project.resolve_path(link)).unwrap();
        files.push((link.to_owned(), target.to_owned()));
    }
    assert_context_matches_client(project.commit_all("Start"), &files, "a/b/c.ts");
}

#[test]
fn new_skills_commands_and_agents_load_with_their_descriptions_intact() {
    let project = Project::new();
    let create_item = |args: &[&str]| {
        _ = project
            .invoke_bridle(&[args, &["-d", YAML_SPECIAL_TEXT]].concat())
            .run([])
            .assert_success()
    };
    create_item(&[
        "new-skill",
        "ship",
        "--step",
        "Tag the release.",
        "--step",
        "Then !`touch ran`",
    ]);
    create_item(&[
        "new-command",
        "git/sync",
        "--argument-hint",
        "[branch]",
        "--step",
        "Fetch first.",
    ]);
    create_item(&["new-agent", "sql"]);
    create_item(&["new-agent", "docs", "--scope", "docs/**"]);

    let run = project.prompt_claude("hi").run([]);
    for listed in ["ship", "git:sync"] {
        run.assert_sent(&format!("- {listed}: {YAML_SPECIAL_TEXT}\n"));
    }
    run.assert_sent(&format!("- sql: {YAML_SPECIAL_TEXT} (Tools: Read, Grep, Glob)"));
    run.assert_sent(&format!("- docs: {YAML_SPECIAL_TEXT} (Tools: Read, Grep, Glob, Edit, Write)"));

    project
        .prompt_claude("/ship")
        .args(["--allowedTools", "Bash"])
        .run([])
        .assert_sent("1. Tag the release.");
    assert!(!project.exists("ran"));
    project
        .prompt_claude("/git:sync main")
        .run([])
        .assert_sent("1. Fetch first.")
        .assert_sent("precedence: main");
    let reviewer = project.prompt_claude("hi").args(["--agent", "sql"]).run([]);
    assert!(reviewer.list_turns()[0].get_system_prompt().contains("You review code"));
    let has_tool = |tool| reviewer.list_turns()[0].list_tool_names().contains(&tool);
    assert_eq!(
        ["Read", "Grep", "Write", "Edit", "Bash"].map(has_tool),
        [true, true, false, false, false]
    );
}

#[test]
fn rule_scope_survives_special_characters_and_scope_rule_changes_it() {
    let project = Project::new();
    let check = [
        "--pattern",
        r"^---\s*\.$",
        "--message",
        YAML_SPECIAL_TEXT,
        "--bad",
        "a\n--- .",
        "--good",
        "\t'\"\u{7}",
    ];
    let args =
        [
            &[
                "add-rule",
                "r",
                "-d",
                YAML_SPECIAL_TEXT,
                "--paths",
                "**/*.ts",
                "--body",
                "RULE BODY",
            ][..],
            &check,
        ]
        .concat();
    project.invoke_bridle(&args).run([]).assert_success();
    run_with_file_read(&project, "b.py").assert_not_sent("RULE BODY");
    run_with_file_read(&project, "a.ts").assert_sent("RULE BODY").assert_not_sent("not \\d YAML");

    project.invoke_bridle(&["scope-rule", "r", "*.py"]).run([]).assert_success();
    run_with_file_read(&project, "a.ts").assert_not_sent("RULE BODY");
    project.invoke_bridle(&["scope-rule", "r", "--always"]).run([]).assert_success();
    project.prompt_claude("hi").run([]).assert_sent("RULE BODY");
}
