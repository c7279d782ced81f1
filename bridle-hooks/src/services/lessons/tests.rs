use bridle_harness::Rule;
use bridle_rules::{Check, Entry};
use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use super::Feedback;
use super::lesson::Lesson;

const LOGGING: &str = "---\ndescription: Log through the logger\npaths: ['src/**']\n---\n- Never print to the console.\n";

fn create_rules() -> Vec<Rule> {
    vec![
        Rule::parse(".claude/rules/bridle-mode.md", "Ask at every phase."),
        Rule::parse(".claude/rules/logging.md", LOGGING),
    ]
}

fn create_feedback(text: &str) -> Feedback {
    Feedback { text: text.into(), ..Feedback::default() }
}

fn validate_draft_json(draft: Value) -> Result<Lesson, Vec<String>> {
    let draft = serde_json::from_value(draft).unwrap();
    create_feedback("No console.log")
        .validate_draft(draft, &create_rules(), &["src/a.ts".into()])
        .map_err(|rejected| rejected.errors)
}

fn create_check_json(source: &str) -> Value {
    json!({
        "kind": "pattern",
        "source": source,
        "message": "Use logger.",
        "bad": ["console.log(1)"],
        "good": ["log(1)"],
    })
}

#[test]
fn selects_rule_on_same_topic_or_names_new_rule() {
    let select_rule = |text| create_feedback(text).to_lesson(&create_rules()).unwrap().rule;
    assert_eq!(select_rule("Don't use console.log, use the logger"), ".claude/rules/logging.md");
    assert_eq!(
        select_rule("Always store money as integer cents. Floats drift."),
        "store-money-integer"
    );
    assert_eq!(select_rule("Ask before each phase of a mode change"), "ask-phase-mode");
    assert_eq!(select_rule("?!"), "lessons");
}

#[test]
fn selected_rule_has_requested_paths() {
    let feedback = Feedback {
        paths: vec!["web/**".into()],
        ..create_feedback("Logging: use the logger, not the console")
    };
    assert_eq!(feedback.to_lesson(&create_rules()).unwrap().rule, "logging-logger-console");
    let error = Feedback { rule: Some("logging".into()), ..feedback }
        .to_lesson(&create_rules())
        .unwrap_err();
    assert!(error.to_string().contains("other paths"));
}

#[test]
fn substring_of_existing_sentence_is_appended() {
    let feedback =
        Feedback { rule: Some("logging".into()), ..create_feedback("print to the console.") };
    assert!(
        !feedback
            .to_lesson(&create_rules())
            .unwrap()
            .build_revision(&create_rules())
            .unwrap()
            .is_unchanged()
    );
}

#[test]
fn draft_updates_entry_with_same_check_and_preserves_severity() {
    let text = "---\nenforce:\n  - pattern: console\n    severity: warning\n---\nP\n";
    let rules = [Rule::parse(".claude/rules/r.md", text)];
    let mut entry = create_check_json("console");
    entry["except"] = json!(["tools/**"]);
    let draft = serde_json::from_value(json!({ "rule": "r", "prose": "P", "enforce": entry }));
    let lesson =
        create_feedback("Allow it in tools").validate_draft(draft.unwrap(), &rules, &[]).unwrap();
    assert_eq!(
        lesson.build_revision(&rules).unwrap().after.text,
        "---\nenforce:\n  - pattern: console\n    severity: warning\n    message: Use logger.\n    \
         except: ['tools/**']\n    bad: ['console.log(1)']\n    good: ['log(1)']\n---\nP\n"
    );
}

#[test]
fn rejects_draft_whose_paths_differ_from_target_rule() {
    let feedback = Feedback { rule: Some("logging".into()), ..create_feedback("Cover lib too") };
    let draft = json!({ "rule": "logging", "prose": "P", "paths": ["lib/**"] });
    let rejected = feedback
        .validate_draft(serde_json::from_value(draft).unwrap(), &create_rules(), &[])
        .unwrap_err();
    assert!(rejected.errors[0].contains("other paths"), "{rejected:?}");
}

#[test]
fn appending_check_and_list_item_is_idempotent() {
    let entry = Some(Entry::new(Check::Code("console.log($$$)".into())));
    let lesson =
        Feedback { rule: Some("logging".into()), entry, ..create_feedback("Use `logger`.") }
            .to_lesson(&create_rules())
            .unwrap();
    let after = lesson.build_revision(&create_rules()).unwrap().after;
    assert_eq!(
        after.text,
        LOGGING.replace("]\n", "]\nenforce:\n  - code: 'console.log($$$)'\n") + "- Use `logger`.\n"
    );
    assert!(lesson.build_revision(&[after]).unwrap().is_unchanged());
}

#[test]
fn repeated_feedback_selects_previously_created_rule() {
    let first =
        create_feedback("Use UTC").to_lesson(&[]).unwrap().build_revision(&[]).unwrap().after;
    let rules = [first];
    assert!(
        create_feedback("Use UTC")
            .to_lesson(&rules)
            .unwrap()
            .build_revision(&rules)
            .unwrap()
            .is_unchanged()
    );
}

#[test]
fn commit_hashes_are_excluded_from_loaded_text() {
    let feedback = Feedback { commits: vec!["abc1234".into()], ..create_feedback("Store UTC.") };
    let rule = feedback.to_lesson(&[]).unwrap().build_revision(&[]).unwrap().after;
    assert!(rule.text.contains("abc1234"));
    assert_eq!(rule.count_chars(), "Store UTC.".len());
}

#[test]
fn draft_and_flags_produce_equal_lessons() {
    let draft = json!({
        "rule": "console",
        "description": "D",
        "paths": ["./src/**"],
        "prose": "P",
        "enforce": create_check_json("console"),
    });
    let entry = Entry {
        message: Some("Use logger.".into()),
        bad: vec!["console.log(1)".into()],
        good: vec!["log(1)".into()],
        ..Entry::new(Check::Pattern("console".into()))
    };
    let flags = Feedback {
        rule: Some("console".into()),
        description: Some("D".into()),
        paths: vec!["/src/**".into()],
        entry: Some(entry),
        ..create_feedback("P")
    };
    assert_eq!(validate_draft_json(draft).unwrap(), flags.to_lesson(&create_rules()).unwrap());
}

#[test]
fn reports_each_draft_validation_error() {
    let no_examples =
        json!({ "kind": "pattern", "source": "x", "message": "", "bad": [], "good": [] });
    for (draft, expected) in [
        (
            json!({ "rule": "r", "prose": "P", "enforce": create_check_json("log") }),
            "catches the good example",
        ),
        (
            json!({ "rule": "r", "prose": "P", "enforce": create_check_json("print") }),
            "misses the bad example",
        ),
        (
            json!({ "rule": "r", "prose": "P", "enforce": create_check_json("(?<!x)y") }),
            "look-around",
        ),
        (json!({ "rule": "r", "prose": "P", "enforce": no_examples }), "at least one bad"),
        (json!({ "rule": "r", "prose": "P", "paths": ["lib/**"] }), "matches no file"),
        (json!({ "rule": "../../x", "prose": "P" }), "cannot be used as a name"),
        (json!({ "rule": "logging", "prose": "P", "paths": ["**/*.ts"] }), "other paths"),
        (json!({ "rule": "bridle-mode", "prose": "P" }), "reserved for the mode"),
        (json!({ "rule": "r", "prose": " " }), "empty"),
    ] {
        let errors = validate_draft_json(draft).unwrap_err().join("\n");
        assert!(errors.contains(expected), "{errors}");
    }
}
