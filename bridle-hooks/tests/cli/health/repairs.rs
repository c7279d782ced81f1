//! `--fix`, and the flags that act on a stale rule.

use pretty_assertions::assert_eq;

use super::*;

#[test]
fn fix_rewrites_globs_paths_scripts_and_symbols_only_once_approved() {
    let rule = "\u{feff}---\r\npaths: ['src/api/**']\r\n---\r\nCall `fetchUser()` from `src/api/client.ts`.\r\n\
                See `api/client`, then run `npm run check`.\r\n";
    let project = create_project(rule);
    project.write_file("src/api/client.ts", CODE.replace("fetchUser", "loadUser"));
    project.write_file("package.json", r#"{"scripts": {"types": "tsc"}}"#).commit_all("Rename");
    project.run_bridle(&["harness-health", "--fix", "--yes"]).assert_exit_code(1);
    project
        .run_bridle(&["harness-health", "--fix", "--dry-run", "--accept", "all"])
        .assert_exit_code(1);
    assert_eq!(project.read_file(RULE), rule);

    project.run_bridle(&["harness-health", "--fix", "--overwrite", RULE]).assert_exit_code(0);
    project.commit_all("Repair").run_git(&["mv", "src/api", "src/net"]);
    project.run_bridle(&["harness-health", "--fix", "--accept", "all"]).assert_exit_code(0);
    let repaired = rule.replace("src/api", "src/net").replace("`api/", "`src/net/");
    assert_eq!(
        project.read_file(RULE),
        repaired.replace("fetchUser", "loadUser").replace("check", "types")
    );
    assert_eq!(list_findings(&project, &[]), NO_FINDINGS);
}

#[test]
fn fix_moves_a_file_once_approved_and_never_edits_claude_md() {
    let project = create_project("Be kind.\n");
    project
        .write_file("CLAUDE.md", "Use `src/main.ts`.\n")
        .write_file(".claude/skills/ship.md", "Ship.\n");
    project.commit_all("Add more").run_git(&["mv", "src/main.ts", "src/start.ts"]);
    project.run_bridle(&["harness-health", "--fix", "--yes"]).assert_exit_code(1);
    assert_eq!(project.read_file(".claude/skills/ship.md"), "Ship.\n");
    project.run_bridle(&["harness-health", "--fix", "--accept", "all"]).assert_exit_code(1);
    assert_eq!(project.read_file(".claude/skills/ship/SKILL.md"), "Ship.\n");
    assert_eq!(project.read_file("CLAUDE.md"), "Use `src/main.ts`.\n");
}

#[test]
fn stale_rules_modifies_only_named_rule() {
    let project = Sandbox::new();
    project.write_file(RULE, "Use `src/a.ts`.\n").write_file("src/a.ts", CODE);
    project.write_file(".claude/rules/web/css.md", "---\npaths: web/**\n---\nBe tidy.\n");
    commit_backdated(project.write_file(".claude/rules/old.md", ""));
    project.run_git(&["mv", "src/a.ts", "src/b.ts"]);
    let listed =
        project.commit_all("Move").run_bridle(&["stale-rules", "--yes"]).assert_exit_code(0);
    let output = project.format_run(&listed);
    insta::with_settings!({ filters => vec![(r"\d{4,} days", "[AGE] days")] }, {
    insta::assert_snapshot!("stale_rule_proposals", output);
    });
    assert_eq!(project.run_git(&["status", "--short"]).trim(), "");

    project.run_bridle(&["stale-rules", "--archive", "web/css"]).assert_exit_code(0);
    project.run_bridle(&["stale-rules", "--refresh", "api"]).assert_exit_code(0);
    project.run_bridle(&["stale-rules", "--delete", "old"]).assert_exit_code(0);
    project.run_bridle(&["stale-rules", "--delete", "nope"]).assert_exit_code(2);
    assert_eq!(
        project.read_file(".claude/archive/web/css.md"),
        "---\npaths: web/**\n---\nBe tidy.\n"
    );
    assert_eq!(project.read_file(RULE), "Use `src/b.ts`.\n");
    assert!(!project.get_path(".claude/rules/old.md").exists());
    assert!(!project.get_path(".claude/rules/web/css.md").exists());
}

#[test]
fn checks_and_repairs_sub_package_agents_and_commands() {
    const AGENT: &str = "web/.claude/agents/scout.md";
    let format_agent =
        |key, file| format!("---\nname: a\ndescription: b\n{key}: Read\n---\nSee `{file}`.\n");
    let project = create_project("Be kind.\n");
    project
        .write_file("web/src/cart.ts", "cart();\n")
        .write_file(AGENT, format_agent("allowed_tools", "src/cart.ts"));
    project.write_file("web/.claude/commands/ship.md", "Build `src/cart.ts`.\n");
    project
        .write_file("web/.claude/agents/nameless.md", "---\ndescription: b\n---\n")
        .commit_all("Add web");
    project.run_git(&["mv", "web/src/cart.ts", "web/src/basket.ts"]);
    assert_eq!(
        list_findings(project.commit_all("Rename the cart"), &[]),
        [
            "invalid-agent web/.claude/agents/nameless.md nameless.md",
            "wrong-tools-key web/.claude/agents/scout.md allowed_tools",
            "missing-path web/.claude/agents/scout.md src/cart.ts",
            "missing-path web/.claude/commands/ship.md src/cart.ts",
        ]
    );
    project.run_bridle(&["harness-health", "--fix", "--accept", "all"]).assert_exit_code(0);
    assert_eq!(project.read_file(AGENT), format_agent("tools", "src/basket.ts"));
}

#[test]
fn repairs_glob_that_is_substring_of_earlier_glob() {
    let format_rule =
        |dir| format!("---\npaths:\n  - '!web/src/api/**'\n  - {dir}/**\n---\nBe kind.\n");
    let project = create_project(&format_rule("src/api"));
    project.run_git(&["mv", "src/api", "src/http"]);
    project
        .commit_all("Move")
        .run_bridle(&["harness-health", "--fix", "--accept", "all"])
        .assert_exit_code(0);
    assert_eq!(project.read_file(RULE), format_rule("src/http"));
}
