//! `harness-health` and `stale-rules`, against real git.

mod history;
mod repairs;

use std::os::unix::fs::{PermissionsExt, symlink};

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const RULE: &str = ".claude/rules/api.md";
const CODE: &str = "export function fetchUser(id: string) {\n  return get(`/users/${id}`);\n}\n";
const NO_FINDINGS: [&str; 0] = [];

fn run_json(project: &Sandbox, args: &[&str]) -> Value {
    project.run_bridle(&[args, &["--json"]].concat()).parse_json()
}

/// Runs `harness-health` and formats each finding as `kind file target`.
fn list_findings(project: &Sandbox, args: &[&str]) -> Vec<String> {
    let report = run_json(project, &[&["harness-health"], args].concat());
    let format_finding = |finding: &Value| {
        ["kind", "file", "target"].map(|key| finding[key].as_str().unwrap()).join(" ")
    };
    report["findings"].as_array().unwrap().iter().map(format_finding).collect()
}

fn create_project(rule: &str) -> Sandbox {
    let project = Sandbox::new();
    project
        .write_file("src/api/client.ts", CODE)
        .write_file("src/main.ts", "start();\n")
        .write_file(RULE, rule);
    project.write_file("package.json", r#"{"scripts": {"check": "tsc"}}"#).commit_all("Start");
    project
}

fn commit_backdated(project: &Sandbox) {
    project.run_git(&["add", "-A"]);
    project.run_git(&["commit", "-qm", "Start", "--date", "2020-01-01T00:00:00Z"]);
}

#[test]
fn reports_commit_and_new_path_after_two_renames() {
    let project = create_project("Use `src/api/client.ts`.\n");
    project.run_git(&["mv", "src/api/client.ts", "src/api/http.ts"]);
    project.commit_all("Rename the client");
    let commit = project.run_git(&["rev-parse", "--short=9", "HEAD"]);
    project.run_git(&["mv", "src/api", "src/réseau nu"]);
    project.commit_all("Move it");
    let ran = project.run_bridle(&["harness-health"]).assert_exit_code(1);
    let output = project.format_run(&ran).replace(commit.trim(), "[COMMIT]");
    insta::with_settings!({ filters => vec![(r"\d{4}-\d\d-\d\d", "[DATE]")] }, {
    insta::assert_snapshot!("renamed_path", output);
    });
    let sarif = project.run_bridle(&["harness-health", "--sarif"]).assert_exit_code(1).parse_json();
    assert_eq!(sarif["runs"][0]["results"][0]["ruleId"], "missing-path");
}

#[test]
fn since_reports_only_drift_caused_by_branch() {
    let project =
        create_project("Use `src/api/client.ts`, `src/main.ts` and `src/api/cache.ts`.\n");
    project.write_file(".claude/skills/flat.md", "Ship.\n").run_git(&["rm", "-q", "src/main.ts"]);
    project.commit_all("Break main").run_git(&["switch", "-qc", "topic"]);
    project.run_bridle(&["harness-health", "--since", "main"]).assert_exit_code(0);

    project.run_git(&["mv", "src/api/client.ts", "src/api/http.ts"]);
    project.commit_all("Move").write_file("CLAUDE.md", "Routes live in `src/api/routes.ts`.\n");
    assert_eq!(
        list_findings(&project, &["--since", "main"]),
        [
            format!("missing-path {RULE} src/api/client.ts"),
            "missing-path CLAUDE.md src/api/routes.ts".into()
        ]
    );
    project.run_bridle(&["harness-health", "--since", "main"]).assert_exit_code(1);
    let ran = project.run_bridle(&["harness-health", "--since", "nope"]).assert_exit_code(2);
    insta::assert_snapshot!("unknown_base", project.format_run(&ran));
}

#[test]
fn gitignored_path_is_not_reported_missing() {
    let project = create_project("---\npaths: ['src/**', 'gen/**']\n---\nEdit `src/main.ts`.\n");
    project.write_file(".gitignore", "gen/\n").write_file("src/.gitignore", "main.ts\n");
    project.run_git(&["rm", "-q", "src/main.ts"]);
    project.commit_all("Generate it");
    assert_eq!(list_findings(&project, &[]), NO_FINDINGS);
}

#[test]
fn gitignored_harness_file_is_warning_unless_personal() {
    let project = Sandbox::new();
    project
        .write_file(".gitignore", ".claude/\nCLAUDE*.md\n")
        .write_file("CLAUDE.local.md", "Mine.\n");
    assert_eq!(
        list_findings(project.write_file(".claude/settings.local.json", "{}"), &[]),
        NO_FINDINGS
    );
    project.write_file(RULE, "Be kind.\n").write_file("CLAUDE.md", "Be brief.\n");
    assert_eq!(list_findings(&project, &[]), [format!("ignored-by-git {RULE} {RULE}")]);
    project.write_file(".gitignore", "").write_file(".git/info/exclude", ".claude/\nCLAUDE*.md\n");
    assert_eq!(list_findings(&project, &[]), NO_FINDINGS);
}

#[test]
fn symlinked_skill_has_same_findings_as_regular_skill() {
    let check_skill = |dir: &str| {
        let project = create_project("Be kind.\n");
        let text = "Edit `src/main.ts` and `src/api/client.ts`.\n\nRun `npm run check`, then `npm run ship`.\n";
        project.write_file(format!("{dir}/SKILL.md"), text);
        if !dir.starts_with(".claude") {
            std::fs::create_dir(project.get_path(".claude/skills")).unwrap();
            symlink(format!("../../{dir}"), project.get_path(".claude/skills/ship")).unwrap();
        }
        list_findings(project.commit_all("Add a skill"), &[])
    };
    for dir in [".claude/skills/ship", ".agents/skills/ship"] {
        assert_eq!(check_skill(dir), [format!("missing-script {dir}/SKILL.md npm run ship")]);
    }
}

#[test]
fn deduplicates_symlinked_file_and_reports_dangling_symlink() {
    let project = create_project("Be kind.\n");
    symlink("AGENTS.md", project.get_path("CLAUDE.md")).unwrap();
    symlink("../../gone.md", project.get_path(".claude/rules/link.md")).unwrap();
    project.write_file("AGENTS.md", "Use `src/main.ts`.\n").commit_all("Link");
    std::fs::remove_file(project.get_path("src/main.ts")).unwrap();
    assert_eq!(
        list_findings(&project, &[]),
        [
            "broken-symlink .claude/rules/link.md ../../gone.md",
            "missing-path AGENTS.md src/main.ts"
        ]
    );
}

#[test]
fn commands_succeed_without_harness_commits_or_git() {
    for project in [Sandbox::new(), Sandbox::without_git()] {
        assert_eq!(run_json(&project, &["harness-health"])["summary"]["status"], "missing");
        project.write_file(RULE, "---\npaths: lib/**\n---\nBe kind.\n");
        assert_eq!(list_findings(&project, &[]), [format!("dead-glob {RULE} lib/**")]);
        assert_eq!(
            run_json(&project, &["stale-rules", "0"])["unknown_age"][0]["why"],
            "uncommitted"
        );
    }
}

#[test]
fn generated_harness_has_no_findings() {
    let project = create_project("Be kind.\n");
    project.run_bridle(&["generate-harness", "--yes", "--no-agent"]).assert_exit_code(0);
    assert_eq!(list_findings(&project, &[]), NO_FINDINGS);
}

#[test]
fn checks_files_referenced_by_symlinked_skill_except_templates() {
    let project = create_project("Be kind.\n");
    project.write_file(
        "shared/ship/SKILL.md",
        "Read notes/steps.md, and copy template.md.\nSee `src/main.ts`.\n",
    );
    for file in ["notes/steps.md", "template.md", "unused.md"] {
        project.write_file(format!("shared/ship/{file}"), "Start from `src/main.ts`.\n");
    }
    std::fs::create_dir(project.get_path(".claude/skills")).unwrap();
    symlink("../../shared/ship", project.get_path(".claude/skills/ship")).unwrap();
    project.commit_all("Add a skill").run_git(&["rm", "-q", "src/main.ts"]);
    assert_eq!(
        list_findings(&project, &[]),
        ["SKILL.md", "notes/steps.md"]
            .map(|file| format!("missing-path shared/ship/{file} src/main.ts"))
    );
}

#[test]
fn hook_script_without_interpreter_must_be_executable() {
    let project = create_project("Be kind.\n");
    project.write_file("check.sh", "#!/bin/sh\n");
    let check_hook = |command: &str| {
        let hooks = json!([{ "hooks": [{ "type": "command", "command": command }] }]);
        project
            .write_file(".claude/settings.json", json!({ "hooks": { "Stop": hooks } }).to_string());
        list_findings(&project, &[])
    };
    let script = "$CLAUDE_PROJECT_DIR/check.sh";
    let finding = format!("hook-not-executable .claude/settings.json {script}");
    assert_eq!(check_hook(&format!("CI=1 {script}")), [finding]);
    assert_eq!(check_hook(&format!("bash {script}")), NO_FINDINGS);
    std::fs::set_permissions(project.get_path("check.sh"), PermissionsExt::from_mode(0o755))
        .unwrap();
    assert_eq!(check_hook(script), NO_FINDINGS);
}

#[test]
fn removal_keyword_older_than_removal_does_not_suppress_finding() {
    let project = create_project("The old server was replaced by `src/main.ts`.\n");
    project.run_git(&["tag", "base"]);
    project.run_git(&["rm", "-q", "src/main.ts"]);
    project.commit_all("Drop main").write_file("CLAUDE.md", "`src/main.ts` was removed.\n");
    let expected = [format!("missing-path {RULE} src/main.ts")];
    assert_eq!(list_findings(&project, &["--since", "base"]), expected);
    assert_eq!(list_findings(&project, &[]), expected);
}

#[test]
fn detects_unstaged_rename() {
    let project = create_project("Use `src/api/client.ts`.\n");
    std::fs::rename(project.get_path("src/api"), project.get_path("src/http")).unwrap();
    let report = run_json(&project, &["harness-health"]);
    assert_eq!(report["findings"][0]["hint"], "The new path is `src/http/client.ts`.");
}

#[test]
fn reports_files_that_symbol_and_reference_searches_cannot_read() {
    let project = create_project("Call `fetchUser()`.\n");
    std::fs::write(project.get_external_path("shared.ts"), CODE).unwrap();
    symlink(project.get_external_path("shared.ts"), project.get_path("src/shared.ts")).unwrap();
    project.commit_all("Link").run_git(&["tag", "base"]);
    assert_eq!(list_findings(&project, &[]), NO_FINDINGS);

    project.write_file("src/api/client.ts", "").commit_all("Remove fetchUser");
    let expected = [
        format!("missing-symbol {RULE} fetchUser()"),
        "unreadable-file src/shared.ts src/shared.ts".into(),
    ];
    assert_eq!(list_findings(&project, &[]), expected);
    assert_eq!(list_findings(&project, &["--since", "base"]), expected);
    assert_eq!(run_json(&project, &["stale-rules", "0"])["unsearched"][0]["path"], "src/shared.ts");
}
