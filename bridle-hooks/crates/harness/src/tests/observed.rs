//! Recorded rule files, each with the event at which the real client loaded it.

use serde::Deserialize;

use crate::{Harness, LoadTrigger};

#[derive(Deserialize)]
struct Case {
    rule_path: String,
    rule_bytes_as_text: String,
    touched_file: String,
    loads: String,
}

#[test]
fn every_observed_rule_loads_when_claude_code_loaded_it() {
    let mut mismatches = Vec::new();
    for line in include_str!("rule-loading.jsonl").lines() {
        let case: Case = serde_json::from_str(line).unwrap();
        let harness = Harness::from_files([(&case.rule_path, &case.rule_bytes_as_text)]);
        let actual =
            match harness.list_context_items(&[case.touched_file]).first().map(|part| part.when) {
                Some(LoadTrigger::Always) => "always",
                Some(LoadTrigger::OnTouch) => "on-touch",
                None => "never",
            };
        if actual != case.loads {
            mismatches.push(format!("{actual}: {line}"));
        }
    }
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
}
