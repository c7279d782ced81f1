//! Agents receive the complete input, or the omitted part is reported to the user.

use pretty_assertions::assert_eq;
use serde_json::json;

use super::{
    build_answer_script, create_changed_project, create_finding, install_recording_claude,
    read_invocations,
};

#[test]
fn deep_health_sends_every_rule_pair_in_one_prompt() {
    let sandbox = create_changed_project();
    let mut markers = Vec::new();
    // The last rule is larger than a whole prompt.
    for (index, line_count) in [500, 500, 500, 500, 1500].into_iter().enumerate() {
        let [first, last] = ["first", "last"].map(|position| format!("{position}-of-{index}"));
        let body = "Keep every function short and name it well.\n".repeat(line_count);
        sandbox
            .write_file(format!(".claude/rules/r{index}.md"), format!("{first}\n{body}{last}\n"));
        markers.extend([first, last]);
    }
    let findings = [create_finding("major", ".claude/rules/r0.md", 1, "Tabs contradict spaces.")];
    install_recording_claude(&sandbox, &build_answer_script(json!({ "findings": findings })));
    let report = sandbox
        .run_bridle(&["harness-health", "--deep", "--json"])
        .assert_exit_code(1)
        .parse_json();
    let prompts = read_invocations(&sandbox);
    for first in &markers {
        for second in &markers {
            let has_both = |prompt: &String| prompt.contains(first) && prompt.contains(second);
            assert!(prompts.iter().any(has_both), "no prompt has {first} and {second}");
        }
    }
    let findings = report["findings"].as_array().unwrap().iter();
    assert_eq!(findings.filter(|finding| finding["kind"] == "contradiction").count(), 1);
}

#[test]
fn deep_audit_quotes_a_long_rule_and_reports_its_sample_under_sarif() {
    let sandbox = create_changed_project();
    let rule = format!("{}The last sentence.\n", "No abbreviations.\n".repeat(2000));
    sandbox
        .write_file(".claude/rules/names.md", rule)
        .write_file("b.js", "")
        .write_file("c.js", "");
    install_recording_claude(&sandbox, &build_answer_script(json!({ "findings": [] })));
    let stderr = sandbox
        .run_bridle(&["audit", "--deep", "--sample=1", "--sarif"])
        .assert_exit_code(0)
        .stderr;
    assert!(read_invocations(&sandbox)[0].contains("The last sentence."));
    assert_eq!(
        stderr.lines().next(),
        Some("Not sent to the agent (names): 2 of 3 files in scope; raise --sample.")
    );
}

#[test]
fn retro_sends_every_rule_and_reports_a_truncated_patch() {
    let sandbox = create_changed_project();
    for index in 0..150 {
        let rule = format!("---\ndescription: {}\n---\nText.\n", "word ".repeat(30));
        sandbox.write_file(format!(".claude/rules/r{index:03}.md"), rule);
    }
    sandbox
        .commit_all("Add rules")
        .write_file("app.js", "call();\n".repeat(1000))
        .commit_all("Fix the total");
    install_recording_claude(&sandbox, &build_answer_script(json!({ "lessons": [] })));
    let stderr = sandbox.run_bridle(&["retro"]).assert_exit_code(0).stderr;
    assert!(read_invocations(&sandbox)[0].contains(".claude/rules/r149.md"));
    assert!(stderr.contains("the full patch for 1 of 1 rework commits"), "{stderr}");
}
