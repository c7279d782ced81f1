use bridle_core::error::Error;
use bridle_harness::{Rule, Scope};
use bridle_rules::{Check, Entry};
use pretty_assertions::assert_eq;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::*;
use crate::io::prompt::name::Name;

fn parse_name(text: &str) -> Name {
    Name::parse_nested(text).unwrap()
}

fn parse_rule(text: &str) -> Rule {
    Rule::parse(".claude/rules/r.md", text)
}

fn create_skill(description: &str) -> NewSkill {
    NewSkill {
        name: parse_name("ship"),
        description: description.into(),
        argument_hint: Some("[version]".into()),
        allowed_tools: Vec::new(),
        is_manual: false,
        paths: Vec::new(),
        body: Body::Template(Vec::new()),
    }
}

#[test]
fn rejects_path_traversal_and_hidden_names() {
    for input in [
        "",
        "../x",
        "a/../../x",
        "/etc/x",
        "a//b",
        "a/",
        ".hidden",
        "-f",
        "a\\b",
        "a\nb",
        "~/x",
        "a b",
    ] {
        assert!(Name::parse_nested(input).is_err(), "{input:?}");
        assert!(Name::parse_flat(input).is_err(), "{input:?}");
    }
    assert_eq!(parse_name("backend/café.md").as_str(), "backend/café");
    for input in ["a/b", "a:b", "Ship"] {
        assert!(Name::parse_flat(input).is_err(), "{input:?}");
    }
}

#[test]
fn invalid_name_error_suggests_valid_name() {
    let Err(Error { hint, .. }) = Name::parse_flat("Review SQL!") else { panic!() };
    assert!(hint.contains("`review-sql`"), "{hint}");
}

#[test]
fn renders_rule_with_idiomatic_yaml() {
    let entry = Entry {
        message: Some("Use logger.info.".into()),
        bad: vec!["console.log('hi')".into()],
        ..Entry::new(Check::Pattern(r"console\.log\(".into()))
    };
    let definition = NewRule {
        name: parse_name("logging"),
        description: "Log through the logger".into(),
        paths: vec!["**/*.ts".into()],
        entry: Some(entry),
        body: "Use `logger`.".into(),
    };
    let expected = r"---
description: Log through the logger
paths: ['**/*.ts']
enforce:
  - pattern: 'console\.log\('
    message: Use logger.info.
    bad: ['console.log(''hi'')']
---
Use `logger`.
";
    assert_eq!(definition.build().unwrap().text, expected);
}

fn generate_yaml_special_text() -> impl Strategy<Value = String> {
    let pieces = [
        "---", "-", ": ", " #", "'", "\"", "\\", "\n", "\r\n", "\t", " ", "yes", "1", "a", "*",
        "[", "\u{85}", "\u{feff}",
    ];
    let piece = prop_oneof![4 => proptest::sample::select(pieces.to_vec()).prop_map(String::from), 1 => any::<char>().prop_map(String::from)];
    proptest::collection::vec(piece, 1..12).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn arbitrary_text_round_trips_and_preserves_scope(text in generate_yaml_special_text()) {
        let entry = Entry { message: Some(text.clone()), bad: vec![text.repeat(9)], ..Entry::new(Check::Pattern(text.clone())) };
        let definition = NewRule { name: parse_name("r"), description: text.clone(), paths: vec!["src/**".into()], entry: Some(entry.clone()), body: text.clone() };
        let parsed_rule = definition.build().unwrap();
        prop_assert!(!parsed_rule.frontmatter.is_repaired());
        prop_assert_eq!(parsed_rule.frontmatter.get("description"), Some(&json!(text)));
        prop_assert_eq!(parsed_rule.scope.globs(), ["src/**"]);

        let extended = parse_rule(&append_list_item(&parsed_rule, "enforce", entry.to_value()).unwrap());
        prop_assert_eq!(bridle_rules::parse_entries(&extended), [Ok(entry.clone()), Ok(entry)]);
    }
}

#[test]
fn appended_item_uses_existing_list_style() {
    let append_entry = |text| {
        append_list_item(&parse_rule(text), "enforce", json!({ "protect": "b", "message": "No" }))
            .unwrap()
    };
    assert_eq!(
        append_entry("---\nenforce:\n- protect: a # why\nx: 1\n---\nB"),
        "---\nenforce:\n- protect: a # why\n- protect: b\n  message: 'No'\nx: 1\n---\nB"
    );
    for text in ["---\nenforce: [{protect: a}]\n---\nB", "---\nenforce:\n  protect: a\n---\nB"] {
        assert_eq!(
            append_entry(text),
            "---\nenforce:\n  - protect: a\n  - protect: b\n    message: 'No'\n---\nB"
        );
    }
}

#[test]
fn escapes_leading_html_comment_so_it_is_not_stripped() {
    let prose = escape_prose("<!-- prettier-ignore --> is no fix.\n\n```html\n<!-- kept -->\n```");
    assert_eq!(prose, "\\<!-- prettier-ignore --> is no fix.\n\n```html\n<!-- kept -->\n```");
    assert_eq!(parse_rule(&prose).count_chars(), prose.chars().count());
}

#[test]
fn escapes_imports_and_shell_substitutions() {
    assert_eq!(
        escape_prose("See @../../.env, `@kept` and a@b.c"),
        r"See \@../../.env, `@kept` and a@b.c"
    );
    let file = create_skill("Run !`date`\n```!\ndate\n```, not `go!`").to_skill_file().unwrap();
    let body = parse_rule(&file.text).body().to_owned();
    assert!(body.starts_with(r"Run \!`date` ``` ! date ```, not `go!`"), "{body}");
}

#[test]
fn splits_anchors_and_counts_globs() {
    let globs = parse_globs(&["./src/**, *.{ts,js}".into(), "gone/**".into()]);
    assert_eq!(globs, ["/src/**", "*.{ts,js}", "gone/**"]);
    let coverage = Coverage::from_files(
        &Scope::new(globs),
        &["src/a.ts".into(), "b.js".into(), "c.md".into()],
    );
    assert_eq!(
        (coverage.files, coverage.of, coverage.find_unmatched_globs().collect()),
        (2, 3, vec!["gone/**"])
    );
}
