//! Errors in the harness's own files.

use pretty_assertions::assert_eq;

use super::*;

#[test]
fn file_referenced_by_skill_is_not_flat_skill() {
    let notes = (".claude/skills/product.md", "# Our product");
    assert_eq!(check_harness(&[notes, (SKILL, "Read product.md first.")]), NO_FINDINGS);
}

#[test]
fn reports_invalid_rule_scope() {
    for (keys, expected) in [
        ("globs: src/**", "error wrong-scope-key globs"),
        ("File_Patterns: ['src/**']", "error wrong-scope-key File_Patterns"),
        ("paths = ['src/**']", "error invalid-frontmatter frontmatter"),
        ("paths:\n  - **/*.ts", "error invalid-frontmatter frontmatter"),
        ("paths: []", "warning empty-scope paths"),
        ("paths: ./src/**", "error dead-glob ./src/**"),
        ("paths: [**/*.ts]", "error dead-glob [**/*.ts]"),
        ("paths: web/app/[id]/*", "error dead-glob web/app/[id]/*"),
        ("paths: <your-folder>/**", "error dead-glob <your-folder>/**"),
        ("paths: src/billing/**", "error dead-glob src/billing/**"),
        ("paths: ['src/api/**', 'lib/**', '**/*.jsx', '!none']", "warning dead-glob lib/**"),
    ] {
        assert_eq!(
            check_harness(&[(RULE, &format!("---\n{keys}\n---\nBe kind.\n"))]),
            [expected],
            "{keys}"
        );
    }
    assert_eq!(
        check_harness(&[(RULE, "---\nglobs: src/**\nalwaysApply: true\n---\nBe kind.")]),
        NO_FINDINGS
    );
}

#[test]
fn reports_unloadable_file_and_wide_permission() {
    let format_agent = |keys| format!("---\nname: a\ndescription: b\n{keys}\n---\n");
    for (path, text, expected) in [
        (
            ".claude/rules/archive/a.md",
            "Be kind.",
            "error archived-rule .claude/rules/archive/a.md",
        ),
        (
            ".claude/rules/a.md",
            "paths: src/**\n---\nBe kind.",
            "error invalid-frontmatter frontmatter",
        ),
        (
            ".claude/rules/a.md",
            "\n---\nglobs: src/**\n---\n",
            "error invalid-frontmatter frontmatter",
        ),
        (
            ".claude/rules/old-2025/a.md",
            "Be kind.",
            "error archived-rule .claude/rules/old-2025/a.md",
        ),
        (".claude/rule/a.md", "Be kind.", "error misplaced-file a.md"),
        (".claude/skills/a/a.md", "Ship.", "error misplaced-file a.md"),
        ("claude.md", "Be kind.", "warning misplaced-file claude.md"),
        (SKILL, "---\npaths: src/billing/**\n---\nShip.", "error dead-glob src/billing/**"),
        (".claude/agents/a.md", &format_agent("Tools: Read"), "error wrong-tools-key Tools"),
        (
            ".claude/agents/a.md",
            &format_agent("hooks: {Stop: [{hooks: [{type: command, command: bin/x.sh}]}]}"),
            "error missing-hook-script bin/x.sh",
        ),
        (".claude/rules/a.mdc", "Be kind.", "error wrong-extension a.mdc"),
        (".claude/skills/a.md", "Ship.", "error flat-skill a.md"),
        (".claude/skills/a/skill.md", "Ship.", "error misplaced-skill skill.md"),
        (".claude/agents/a.md", "---\ndescription: b\n---\n", "error invalid-agent a.md"),
        (
            ".claude/agents/a.md",
            &format_agent("allowed_tools: Read"),
            "error wrong-tools-key allowed_tools",
        ),
        (
            ".claude/agents/a.md",
            &format_agent("tools: Bash(git diff*)"),
            "warning wide-permission Bash(git diff*)",
        ),
        (".claude/CLAUDE.md", "@Makefile", "error broken-import @Makefile"),
        ("CLAUDE.md", "@docs/style.md", "error broken-import @docs/style.md"),
    ] {
        assert_eq!(check_harness(&[(path, text)]), [expected], "{path}");
    }
    assert_eq!(
        check_harness(&[
            (".claude/agents/README.md", "Ours."),
            (".claude/skills/README.md", "Ours.")
        ]),
        NO_FINDINGS
    );
}

#[test]
fn agents_md_is_hidden_unless_claude_md_references_it() {
    let check_claude_md = |text| check_harness(&[("AGENTS.md", "Be brief."), ("CLAUDE.md", text)]);
    assert_eq!(check_claude_md("Be kind."), ["warning hidden-agents-md AGENTS.md"]);
    for text in ["@AGENTS.md", "Read AGENTS.md first.", "Be brief."] {
        assert_eq!(check_claude_md(text), NO_FINDINGS, "{text}");
    }
}

#[test]
fn checks_settings_and_hook_commands() {
    let build_hook_settings = |command| json!({ "hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": command }] }] } });
    let build_allow_settings = |rules: &[&str]| json!({ "permissions": { "allow": rules } });
    for (settings, expected) in [
        (json!({ "permissions": 3 }), &["error invalid-settings settings.json"][..]),
        (
            build_allow_settings(&["Bash(git *)", "Bash(git diff *)"]),
            &["warning wide-permission Bash(git *)"],
        ),
        (
            build_allow_settings(&["Write(src/**)"]),
            &["warning ignored-setting permissions.allow.0"],
        ),
        (build_allow_settings(&["Write(src/**)", "Edit(src/**)"]), &[]),
        (
            build_hook_settings("\"$CLAUDE_PROJECT_DIR\"/bin/x.sh"),
            &["error missing-hook-script $CLAUDE_PROJECT_DIR/bin/x.sh"],
        ),
        (build_hook_settings("uv run gone.py --fast"), &["error missing-hook-script gone.py"]),
        (
            build_hook_settings("bash .claude/hooks/check.sh"),
            &["warning relative-hook-path .claude/hooks/check.sh"],
        ),
        (build_hook_settings("cd \"$CLAUDE_PROJECT_DIR\" && .claude/hooks/check.sh"), &[]),
        (
            build_hook_settings("timeout 5s python3.12 bin/x.py"),
            &["error missing-hook-script bin/x.py"],
        ),
        (build_hook_settings("bash -c \"$CLAUDE_PROJECT_DIR/.claude/hooks/check.sh --all\""), &[]),
        (build_hook_settings("sh -c 'bin/x.sh --all'"), &["error missing-hook-script bin/x.sh"]),
        (
            build_hook_settings("$PWD/.claude/hooks/check.sh"),
            &["warning relative-hook-path $PWD/.claude/hooks/check.sh"],
        ),
        (
            build_hook_settings("cd \"$CLAUDE_PROJECT_DIR\" && npm run e2e"),
            &["error missing-script npm run e2e"],
        ),
        (
            json!({ "statusLine": { "type": "command", "command": "bin/x.sh" } }),
            &["error missing-hook-script bin/x.sh"],
        ),
        (build_hook_settings("[ -x bin/x.sh ] && bin/x.sh"), &[]),
        (build_hook_settings("true;bin/x.sh"), &["error missing-hook-script bin/x.sh"]),
        (build_hook_settings("cd web && bin/x.sh"), &[]),
        (build_hook_settings("docker exec app bin/x.sh"), &[]),
        (build_hook_settings("pnpm --filter web exec tsx bin/x.ts"), &[]),
        (
            json!({ "hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": "node", "args": ["${CLAUDE_PROJECT_DIR}/a b.js"] }] }] } }),
            &["error missing-hook-script ${CLAUDE_PROJECT_DIR}/a b.js"],
        ),
        (build_hook_settings("jq -r .a/b | xargs npx prettier --write"), &[]),
    ] {
        assert_eq!(
            check_harness(&[(".claude/settings.json", &settings.to_string())]),
            expected,
            "{settings}"
        );
    }
}

#[test]
fn entry_failing_its_example_is_error() {
    let rule = "---\nenforce:\n  - pattern: TODO\n    bad: [FIXME]\n---\nFinish.\n";
    let (exit, report) = run_command(Fixture::default().with_commit(1, &[(RULE, rule)], &[]));
    assert_eq!((exit, report.findings.len()), (Exit::Findings, 1));
}
