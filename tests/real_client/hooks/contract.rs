//! The library's assumptions about Claude Code. These tests fail if a newer pinned version changes
//! one.

use std::collections::BTreeSet;
use std::fs;

use hooks::EventKind;
use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::support::{Project, Reply, Script, find_sdk_directory};

/// The text of the SDK's declaration that starts with `start`, up to the next one.
fn read_declaration(start: &str) -> String {
    let types = fs::read_to_string(find_sdk_directory().join("sdk.d.ts")).unwrap();
    let (_, rest) =
        types.split_once(&format!("declare {start}")).unwrap_or_else(|| panic!("no {start}"));
    rest.split("\nexport ").next().unwrap().to_owned()
}

#[test]
fn event_kinds_match_sdk() {
    let list = read_declaration("const HOOK_EVENTS");
    let sdk_events: BTreeSet<_> =
        list.lines().next().unwrap().split('\'').skip(1).step_by(2).collect();
    assert_eq!(EventKind::ALL.iter().map(|kind| kind.name()).collect::<BTreeSet<_>>(), sdk_events);
}

#[test]
fn every_input_field_that_the_sdk_declares_is_typed() {
    let common = read_declaration("type BaseHookInput =");
    for kind in EventKind::ALL {
        let (schema, event_type) =
            (kind.input_schema().to_value(), read_declaration(&format!("type {kind}HookInput =")));
        let members = event_type
            .lines()
            .chain(common.lines())
            .filter_map(|line| line.strip_prefix("    ")?.split_once(['?', ':']));
        let fields: Vec<_> = members
            .map(|(name, _)| name)
            .filter(|name| name.starts_with(char::is_alphabetic))
            .collect();
        assert!(fields.contains(&"hook_event_name"), "{event_type}");
        for field in fields {
            assert!(schema["properties"].get(field).is_some(), "{kind} lacks {field}");
        }
    }
}

/// The validator's unit tests use the same cases.
#[test]
fn client_handles_invalid_settings_as_validator_predicts() {
    for case in include_str!("../../../hooks/tests/settings.jsonl").lines() {
        let case: Value = serde_json::from_str(case).unwrap();
        let mut settings = case["settings"].clone();
        settings["language"] = json!("Volapük");
        let project = Project::new();
        let run = project.write_settings(settings).prompt_claude("hi").run([]);
        let outcome = match (run.has_sent("Volapük"), run.stderr.contains("were skipped")) {
            (false, _) => "discarded",
            (true, true) => "skipped",
            (true, false) => "loaded",
        };
        assert_eq!(outcome, case["outcome"], "{case}\n{run}");
    }
}

#[test]
fn a_scripted_status_reaches_the_client_as_an_api_error() {
    let project = Project::new();
    let claude = project.prompt_claude("hi").args(["--output-format", "json"]);
    assert_eq!(
        claude.run(Script::new(|_| Reply::Status(429))).parse_json()["api_error_status"],
        429
    );
}
