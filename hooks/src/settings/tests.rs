use pretty_assertions::assert_eq;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde::Serialize;
use serde_json::ser::PrettyFormatter;
use serde_json::{Value, json};

use super::*;
use crate::EventKind;

fn merge_into_text(text: &str, additions: Value) -> String {
    let mut settings = Settings::parse(text).unwrap();
    settings.merge(&additions).unwrap();
    settings.text().to_owned()
}

fn create_allow_rule(rule: &str) -> Value {
    json!({ "permissions": { "allow": [rule] } })
}

fn create_guard_handler() -> Handler {
    Handler { matcher: Some("Bash".into()), ..Handler::new(EventKind::PreToolUse, "/bin/guard") }
}

#[test]
fn blank_file_becomes_pretty_printed_json() {
    for blank in ["", "\n", "  \n\n"] {
        assert_eq!(
            merge_into_text(blank, create_allow_rule("Read")),
            format!("{:#}\n", create_allow_rule("Read"))
        );
    }
    assert_eq!(
        merge_into_text("\u{feff}\r\n", json!({ "a": 1 })),
        "\u{feff}{\r\n  \"a\": 1\r\n}\r\n"
    );
    assert_eq!(merge_into_text("", json!({})), "");
}

#[test]
fn additions_preserve_tabs_line_endings_and_bom() {
    assert_eq!(
        merge_into_text("\u{feff}{\r\n\t\"permissions\": {}\r\n}", create_allow_rule("Read")),
        "\u{feff}{\r\n\t\"permissions\": {\r\n\t\t\"allow\": [\r\n\t\t\t\"Read\"\r\n\t\t]\r\n\t}\r\n}"
    );
}

#[test]
fn single_line_container_stays_single_line() {
    assert_eq!(
        merge_into_text(
            "{\n  \"permissions\": { \"allow\": [\"Edit\"] }\n}\n",
            create_allow_rule("Read")
        ),
        "{\n  \"permissions\": { \"allow\": [\"Edit\", \"Read\"] }\n}\n"
    );
    assert_eq!(
        merge_into_text(r#"{"a":1.50}"#, create_allow_rule("Read")),
        r#"{"a":1.50,"permissions":{"allow":["Read"]}}"#
    );
}

#[test]
fn edits_last_of_duplicate_keys() {
    assert_eq!(
        merge_into_text(r#"{"a": [1], "a": [2]}"#, json!({ "a": [1] })),
        r#"{"a": [1], "a": [2, 1]}"#
    );
}

#[test]
fn merge_reports_additions_and_conflicts() {
    let mut settings =
        Settings::parse(r#"{"model": "opus", "permissions": {"allow": ["Read"]}}"#).unwrap();
    let additions =
        json!({ "model": "haiku", "permissions": { "allow": ["Read", "Edit"], "ask": ["Bash"] } });
    let report = settings.merge(&additions).unwrap();
    let added: Vec<_> = report.added.iter().map(Addition::to_string).collect();
    assert_eq!(added, [r#"permissions.allow: "Edit""#, r#"permissions.ask: "Bash""#]);
    assert_eq!(report.kept, ["model"]);
}

#[test]
fn invalid_json_names_its_line() {
    for (text, line) in [
        ("{\n// note\n}", 2),
        ("{\r\n\"a\": 1,\r\n}", 2),
        ("\n\n[]", 3),
        ("{\n\u{a0}}", 2),
        ("{\n\"a\": x}", 2),
    ] {
        let problems = validate(text);
        assert_eq!((problems[0].line, problems[0].discards_file()), (line, true), "{text:?}");
    }
    assert!(Settings::parse("{\"a\":".repeat(100_000)).is_err());
}

#[test]
fn merge_rejects_file_that_client_would_discard() {
    let mut invalid = Settings::parse("{\n\"model\": 4\n}").unwrap();
    assert_eq!(
        invalid.merge(&create_allow_rule("Read")).unwrap_err().to_string(),
        "line 2: `model` must be a string"
    );

    let mut settings = Settings::parse("{}").unwrap();
    let zero_timeout =
        Handler { timeout: Some(std::time::Duration::ZERO), ..create_guard_handler() };
    assert_eq!(
        settings.merge(&zero_timeout.to_settings()).unwrap_err().path,
        "hooks.PreToolUse.0.hooks.0.timeout"
    );
    assert_eq!(settings.text(), "{}");
}

#[test]
fn customized_handler_is_not_duplicated() {
    let customized =
        Handler { timeout: Some(std::time::Duration::from_secs(9)), ..create_guard_handler() }
            .to_settings()
            .to_string();
    assert_eq!(merge_into_text(&customized, create_guard_handler().to_settings()), customized);
}

#[test]
fn removing_a_handler_restores_the_text_from_before_it_was_added() {
    let other = format!("{:#}\n", Handler::new(EventKind::PreToolUse, "other").to_settings());
    for before in ["{}\n", "{\r\n\t\"model\": \"opus\"\r\n}", r#"{"a":1}"#, &other] {
        let mut settings =
            Settings::parse(merge_into_text(before, create_guard_handler().to_settings())).unwrap();
        assert_eq!(
            settings.remove_handlers(|handler| handler.command() == Some("/bin/guard")),
            Ok(1)
        );
        assert_eq!(settings.text(), before);
    }
}

#[test]
fn removing_a_handler_keeps_the_others_in_its_group() {
    let text = r#"{"hooks": {"Stop": [{"hooks": [{"command": "a"}, {"command": "b"}, {"command": "a"}]}]}}"#;
    let mut settings = Settings::parse(text).unwrap();
    assert_eq!(settings.remove_handlers(|handler| handler.command() == Some("a")), Ok(2));
    assert_eq!(settings.text(), r#"{"hooks": {"Stop": [{"hooks": [{"command": "b"}]}]}}"#);
}

#[test]
fn handlers_and_entries_report_line_numbers() {
    let settings =
        Settings::parse(merge_into_text("", create_guard_handler().to_settings())).unwrap();
    let handler = &settings.handlers()[0];
    assert_eq!(
        (&*handler.event, handler.matcher.as_deref(), handler.line),
        ("PreToolUse", Some("Bash"), 9)
    );
    assert_eq!(handler.args(), Some(vec![]));
    assert_eq!(settings.line_of(&["hooks", "PreToolUse", "0", "matcher"]), Some(5));
    assert_eq!(settings.line_of(&["model"]), None);
}

/// The real-client tests run the same cases against Claude Code.
#[test]
fn consequences_match_claude_code() {
    for case in include_str!("../../tests/settings.jsonl").lines() {
        let case: Value = serde_json::from_str(case).unwrap();
        let outcome = match &validate(&case["settings"].to_string())[..] {
            [] => "loaded",
            problems if problems.iter().any(Problem::discards_file) => "discarded",
            _ => "skipped",
        };
        assert_eq!(outcome, case["outcome"], "{case}");
    }
}

fn generate_json() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        (0..4).prop_map(Value::from),
        "[a\"\\\\é\n,}]{0,3}".prop_map(Value::from)
    ];
    leaf.prop_recursive(3, 24, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            generate_object(inner)
        ]
    })
}

fn generate_object(member: impl Strategy<Value = Value>) -> impl Strategy<Value = Value> {
    prop::collection::vec(("[abc\"]", member), 0..4).prop_map(Value::from_iter)
}

fn format_json(value: &Value, indent: Option<&str>) -> String {
    let Some(indent) = indent else { return value.to_string() };
    let mut bytes = Vec::new();
    let formatter = PrettyFormatter::with_indent(indent.as_bytes());
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut bytes, formatter)).unwrap();
    String::from_utf8(bytes).unwrap()
}

/// Whether `after` is `before` with nothing but keys and items appended.
fn is_extended_by(before: &Value, after: &Value) -> bool {
    match (before, after) {
        (Value::Object(old), Value::Object(new)) => {
            old.len() <= new.len()
                && old
                    .iter()
                    .zip(new)
                    .all(|(old, new)| old.0 == new.0 && is_extended_by(old.1, new.1))
        }
        (Value::Array(old), Value::Array(new)) => new.starts_with(old),
        _ => before == after,
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn merge_preserves_existing_content(
        user in generate_object(generate_json()),
        additions in generate_object(generate_json()),
        indent in prop::option::of(prop::sample::select(vec!["\t", "  ", "    "])),
        newline in prop::sample::select(vec!["\n", "\r\n"]),
        bom in prop::sample::select(vec!["", "\u{feff}"]),
    ) {
        let format_file = |value: &Value| format!("{bom}{}\n", format_json(value, indent)).replace('\n', newline);
        let mut settings = Settings::parse(format_file(&user)).unwrap();
        let report = settings.merge(&additions).unwrap();

        prop_assert!(is_extended_by(&user, settings.value()));
        prop_assert_eq!(report.added.is_empty(), settings.text() == format_file(&user));
        // An empty object has no formatting to infer.
        if user != json!({}) {
            prop_assert_eq!(settings.text(), format_file(settings.value()));
        }
        let again = settings.clone().merge(&additions).unwrap();
        prop_assert_eq!(again, Merged { added: Vec::new(), kept: report.kept });
    }
}
