//! Imports and comments in a document body.

use pretty_assertions::assert_eq;
use proptest::prelude::*;

use super::{build_seeded_config, list_loaded_paths};
use crate::{Document, Harness, ImportOutcome};

#[test]
fn an_import_is_an_at_sign_that_starts_a_word_of_prose() {
    let is_imported = |text| {
        list_loaded_paths(&[("CLAUDE.md", text), ("a.md", "a"), ("a b.md", "b")], None).len() == 2
    };
    for text in [
        "@a.md",
        "See @./a.md.",
        "(see @a.md#top)",
        "**@a.md**",
        "> @a.md,",
        "@a\\ b.md",
        "<!-- c --> @a.md",
        "- `x @a.md y`",
    ] {
        assert!(is_imported(text), "{text}");
    }
    for text in [
        "`x @a.md y`",
        "```\n@a.md\n```",
        "x\n\n    @a.md",
        "x <!-- @a.md --> y",
        "(@a.md)",
        "x@a.md",
        "\\@a.md",
        "@a.md's",
    ] {
        assert!(!is_imported(text), "{text}");
    }
}

#[test]
fn an_import_that_is_repeated_on_a_line_counts_once() {
    let harness = Harness::from_files([("CLAUDE.md", "@a @b @a\n@a")]);
    assert_eq!(harness.imports.iter().map(|import| import.line).collect::<Vec<_>>(), [1, 1, 2]);
}

#[test]
fn each_import_has_its_line_and_its_outcome() {
    let text = "---\nx: 1\n---\n@a.md\n\n@gone.md. @../up.md\n@r.mdc @docs\n- `npm i @scope/pkg`";
    let harness = Harness::from_files([
        ("CLAUDE.md", text),
        ("a.md", "@CLAUDE.md"),
        ("r.mdc", "r"),
        ("docs/x", ""),
    ]);
    let actual: Vec<_> = harness
        .imports
        .iter()
        .map(|import| (import.line, import.source_text.as_str(), import.outcome.clone()))
        .collect();
    assert_eq!(
        actual,
        [
            (4, "@a.md", ImportOutcome::Loaded("a.md".into())),
            (6, "@gone.md", ImportOutcome::Missing),
            (6, "@../up.md", ImportOutcome::Outside),
            (7, "@r.mdc", ImportOutcome::NotText),
            (7, "@docs", ImportOutcome::Directory),
            (1, "@CLAUDE.md", ImportOutcome::Loaded("CLAUDE.md".into())),
        ]
    );
}

#[test]
fn escaped_spaces_do_not_start_new_imports() {
    assert_eq!(Harness::from_files([("CLAUDE.md", "@a\\ ".repeat(1000))]).imports.len(), 1);
}

#[test]
fn imports_stop_after_four_hops() {
    let files =
        [("CLAUDE.md", "@1"), ("1", "@2"), ("2", "@3"), ("3", "@4"), ("4", "@5"), ("5", "x")];
    assert_eq!(list_loaded_paths(&files, None), ["CLAUDE.md", "1", "2", "3", "4"]);
    assert_eq!(Harness::from_files(files).imports[4].outcome, ImportOutcome::TooDeep);
}

#[test]
fn file_imported_by_rule_uses_its_own_paths() {
    let scoped = "---\npaths: src\n---\nx";
    let files = [
        (".claude/rules/r.md", "---\npaths: lib\n---\n@../../a.md @../../b.md"),
        ("a.md", "a"),
        ("b.md", scoped),
    ];
    assert_eq!(list_loaded_paths(&files, Some("src/x")), ["a.md", "+b.md"]);
    let files = [("CLAUDE.md", "@.claude/rules/r.md"), (".claude/rules/r.md", scoped)];
    assert_eq!(list_loaded_paths(&files, Some("src/x")), ["CLAUDE.md", ".claude/rules/r.md"]);
}

#[test]
fn char_count_excludes_only_block_comments() {
    let count_chars = |text| Document::new("a.md", text).count_chars();
    assert_eq!(
        count_chars("---\nx: 1\n---\né\n\n<!-- a\n\nb -->\n\nz\n"),
        "é\n\nz".chars().count()
    );
    for text in ["a <!-- b --> c", "```\n<!-- b -->\n```", "- a\n  <!-- b -->", "<!-- unclosed"] {
        assert_eq!(count_chars(text), text.len());
    }
}

proptest! {
    #![proptest_config(build_seeded_config())]

    #[test]
    fn loading_arbitrary_text_does_not_panic(text in "(---|\n|\r|\t| |@|é|\u{feff}|<!--|-->|`|- |\\\\|paths:|[\\[\\]{},*&!'\"#>|./a]){0,40}", fenced: bool) {
        let text = if fenced { format!("---\n{text}\n---\n{text}") } else { text };
        let harness = Harness::from_files([(".claude/rules/r.md", &text)]);
        prop_assert!(harness.list_context_items(&["a/é.ts".into()]).iter().all(|part| part.chars <= text.len()));
    }
}
