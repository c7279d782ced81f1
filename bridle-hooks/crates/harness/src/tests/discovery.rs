//! File discovery, and the reasons for ignored files.

use pretty_assertions::assert_eq;

use super::list_loaded_paths;
use crate::{
    AncestorDirectory, Harness, IgnoreReason, Loader, MemoryTree, Session, find_nested_bases,
};

const AGENT: &str = "---\nname: a\ndescription: d\n---\n";

#[test]
fn root_instructions_load_at_start_and_nested_instructions_on_access() {
    let files = [
        ("CLAUDE.md", "a"),
        (".claude/CLAUDE.md", "b"),
        ("CLAUDE.local.md", "c"),
        ("pkg/CLAUDE.md", "d"),
        ("pkg2/CLAUDE.md", "e"),
    ];
    assert_eq!(
        list_loaded_paths(&files, Some("pkg/src/a")),
        ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "+pkg/CLAUDE.md"]
    );
}

#[test]
fn agents_md_is_a_fallback_that_an_import_restores_only_at_the_root() {
    let load_with = |extra| {
        list_loaded_paths(&[("AGENTS.md", "a"), ("pkg/AGENTS.md", "b"), extra], Some("pkg/a"))
    };
    assert_eq!(
        load_with((".claude/rules/r.md", "r")),
        ["AGENTS.md", ".claude/rules/r.md", "+pkg/AGENTS.md"]
    );
    assert_eq!(load_with(("pkg/CLAUDE.md", "c")), ["AGENTS.md", "+pkg/CLAUDE.md"]);
    assert_eq!(load_with(("CLAUDE.local.md", "")), [""; 0]);
    assert_eq!(load_with(("CLAUDE.md", "@AGENTS.md")), ["CLAUDE.md", "AGENTS.md"]);
    assert_eq!(Harness::from_files([("AGENTS.md", "a"), ("CLAUDE.md", "@AGENTS.md")]).ignored, []);
}

#[test]
fn excludes_match_the_absolute_path_unless_the_settings_are_discarded() {
    let count_loaded = |settings| {
        list_loaded_paths(
            &[(".claude/rules/old/a.md", "a"), (".claude/settings.json", settings)],
            None,
        )
        .len()
    };
    assert_eq!(count_loaded("\u{feff}{\"claudeMdExcludes\": [\"**/.claude/rules/old/**\"]}"), 0);
    assert_eq!(count_loaded(r#"{"claudeMdExcludes": [".claude/rules/old/**", "**/OLD/**"]}"#), 1);
    assert_eq!(count_loaded(r#"{"claudeMdExcludes": ["**/old/**"],}"#), 1);
}

#[test]
fn ignored_files_report_their_reason() {
    for (path, text, reason) in [
        (".claude/rules/a.mdc", "x", IgnoreReason::WrongExtension),
        (".claude/skills/a.md", "x", IgnoreReason::FlatSkill),
        (".claude/skills/a/skill.md", "x", IgnoreReason::MisnamedSkill),
        (".claude/skills/a/b/SKILL.md", "x", IgnoreReason::DeepSkill),
        (".claude/agents/a.md", "---\ndescription: d\n---\n", IgnoreReason::AgentWithoutName),
        (
            ".claude/agents/a.md",
            "---\nname: a\ndescription: [d]\n---\n",
            IgnoreReason::AgentWithoutDescription,
        ),
        (
            ".claude/agents/a.md",
            "---\nname: a:b\ndescription: d\n---\n",
            IgnoreReason::AgentBadName { name: "a:b".into() },
        ),
    ] {
        let harness = Harness::from_files([(path, text)]);
        assert_eq!(
            (harness.list_context_items(&[]).len(), &harness.ignored[0].reason),
            (0, &reason)
        );
    }
}

#[test]
fn skill_resources_and_disabled_rules_are_not_reported() {
    let files = [
        ".claude/skills/a/SKILL.md",
        ".claude/skills/a/b/SKILL.md",
        ".claude/skills/README.md",
        ".claude/rules/a.md.disabled",
    ];
    assert_eq!(Harness::from_files(files.map(|path| (path, "x"))).ignored, []);
}

#[test]
fn agent_loads_by_name_with_its_tool_lists_and_scope() {
    let tree = MemoryTree::new([
        (
            ".claude/agents/x/file.md",
            "---\nname: a\ndescription: d\ntools: Read, Bash(git diff*, x)\nscope: ./docs, *.md\n---\n",
        ),
        (
            ".claude/agents/b.md",
            "---\nname: b\ndescription: d\nallowed_tools: Read\ndisallowedTools: [Edit]\nscope:\n---\n",
        ),
    ]);
    let load_agent = |name| Loader::new(&tree).load_agent(name);
    let (a, b) = (load_agent("a").unwrap(), load_agent("b").unwrap());
    assert!(load_agent("file").is_none());
    assert!(a.can_use("Bash"));
    assert!(!a.can_use("Write"));
    assert!(b.can_use("Write"));
    assert!(!b.can_use("Edit"));
    assert_eq!(a.format_listing(), "- a: d (Tools: Read, Bash(git diff*, x))");
    let (a, b) = (a.scope.unwrap(), b.scope.unwrap());
    assert!(a.matches("docs/a"));
    assert!(a.matches("src/a.md"));
    assert!(!a.matches("src/docs/a"));
    assert!(!b.matches("a"));
}

#[test]
fn skill_shadows_command_and_later_agent_shadows_earlier() {
    let files = [
        (".claude/agents/1.md", AGENT),
        (".claude/agents/2.md", AGENT),
        (".claude/commands/s.md", "c"),
        (".claude/skills/s/SKILL.md", "s"),
    ];
    assert_eq!(
        list_loaded_paths(&files, None),
        [".claude/agents/2.md", ".claude/skills/s/SKILL.md"]
    );
    assert_eq!(
        Loader::new(&MemoryTree::new(files)).load_agent("a").unwrap().path,
        ".claude/agents/2.md"
    );
}

#[test]
fn skill_listing_loads_unless_hidden_or_out_of_scope() {
    let harness = Harness::from_files([
        (
            ".claude/skills/a/SKILL.md",
            "---\nname: other\ndescription: D\nwhen_to_use: W\n---\n".to_owned(),
        ),
        (".claude/skills/hidden/SKILL.md", "---\ndisable-model-invocation: yes\n---\nH".into()),
        (
            ".claude/skills/later/SKILL.md",
            format!("---\npaths: src\ndescription: {}\n---\n", "x".repeat(2000)),
        ),
        (".claude/commands/git/sync.md", "\n# Sync it\nmore".into()),
    ]);
    let format_listing = |name| harness.find_skill(name).unwrap().format_listing();
    assert_eq!(format_listing("a").unwrap(), "- a (other): D - W");
    assert_eq!(format_listing("git:sync").unwrap(), "- git:sync: Sync it");
    assert_eq!(
        (format_listing("hidden"), format_listing("later").unwrap().len()),
        (None, "- later: ".len() + 1536)
    );
    assert_eq!(
        (
            harness.list_context_items(&[]).len(),
            harness.list_context_items(&["src/a".into()]).len()
        ),
        (2, 3)
    );
}

#[test]
fn a_session_inherits_from_the_parents_and_the_user() {
    let project = MemoryTree::new([("AGENTS.md", "a"), (".claude/rules/off.md", "o")]);
    let parent = MemoryTree::new([
        ("CLAUDE.md", "p"),
        (".claude/rules/r.md", "---\npaths: app/src/*\n---\nr"),
    ]);
    let parents = [AncestorDirectory { tree: &parent, project_path: "app/".into() }];
    let session = Session::load(&project, &[], &parents, None);
    let list_inherited = |session: &Session| {
        session
            .list_inherited(&["src/a".into()])
            .into_iter()
            .map(|part| part.path)
            .collect::<Vec<_>>()
    };
    assert_eq!(list_inherited(&session), ["../CLAUDE.md", "../.claude/rules/r.md"]);
    assert_eq!(
        session.project.ignored[0].reason,
        IgnoreReason::HiddenAgentsMd { by: "../CLAUDE.md".into() }
    );

    let settings = r#"{"claudeMdExcludes": ["**/off.md"]}"#;
    let home = MemoryTree::new([
        (".claude/CLAUDE.md", "@~/x.md"),
        ("x.md", "x"),
        (".claude/settings.json", settings),
    ]);
    let session = Session::load(&project, &[], &[], Some(&home));
    assert_eq!(list_inherited(&session), ["~/.claude/CLAUDE.md", "~/x.md"]);
    assert_eq!((session.project.instructions.len(), session.project.rules.len()), (1, 0));
}

#[test]
fn finds_nested_bases_from_file_paths() {
    let files = [
        "CLAUDE.md",
        "a/b/AGENTS.md",
        "c/.claude/CLAUDE.md",
        "d/.claude-plugin/x",
        ".claude/worktrees/w/CLAUDE.md",
    ];
    assert_eq!(find_nested_bases(files), ["a/b/", "c/"]);
}
