//! The `--sarif` fields that GitHub code scanning requires.

use bridle_core::finding::FindingKind;
use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const RULE: &str = "---\nenforce:\n  - code: 'eval($$$)'\n  - pattern: FIXME\n  - pattern: HACKY\n---\nNo hacks.\n";

fn get_locations(run: &Value, key: &str) -> Vec<Value> {
    let results = run["results"].as_array().unwrap().iter();
    results.map(|result| result["locations"][0]["physicalLocation"][key].clone()).collect()
}

#[test]
fn paths_start_at_the_repository_root_in_sarif_only() {
    let sandbox = Sandbox::new();
    sandbox
        .write_file("my app/.claude/rules/hacks.md", RULE)
        .write_file("my app/src/a.ts", "// FIXME\n");
    sandbox.write_file("my app/.claude/bridle.toml", "").commit_all("start");
    let run_audit = |flag| {
        sandbox.run_bridle(&["-C", "my app/src", "audit", flag]).assert_exit_code(1).parse_json()
    };
    assert_eq!(
        get_locations(&run_audit("--sarif")["runs"][0], "artifactLocation"),
        [json!({ "uri": "my%20app/src/a.ts", "uriBaseId": "%SRCROOT%" })]
    );
    assert_eq!(run_audit("--json")["findings"][0]["file"], "src/a.ts");
}

#[test]
fn a_region_counts_code_points_and_can_span_lines() {
    let sandbox = Sandbox::new();
    sandbox.write_file(".claude/rules/hacks.md", RULE);
    sandbox.write_file("a.ts", "\u{feff}// é😀 FIXME HACKY\r\n  eval(\r\n'é');\r\n");
    let log = sandbox.run_bridle(&["audit", "--sarif"]).assert_exit_code(1).parse_json();
    let regions = get_locations(&log["runs"][0], "region").into_iter().map(|region| {
        ["startLine", "startColumn", "endLine", "endColumn"].map(|key| region[key].clone())
    });
    assert_eq!(
        json!(regions.collect::<Vec<_>>()),
        json!([[1, 7, 1, 12], [1, 13, 1, 18], [2, 3, 3, 5]])
    );
    assert_eq!(log["runs"][0]["columnKind"], "unicodeCodePoints");
}

#[test]
fn each_rule_has_descriptions_and_help() {
    let sandbox = Sandbox::new();
    sandbox.write_file(".claude/rules/hacks.md", RULE).write_file("a.ts", "// FIXME\n");
    sandbox.write_file(".claude/skills/flat.md", "---\ndescription: d\n---\nText.\n");
    let flat_skill = FindingKind::FlatSkill.metadata();
    let cases = [
        ("audit", "hacks", "Project rule `hacks`", FindingKind::Violation.metadata()),
        ("harness-health", "flat-skill", flat_skill.summary, flat_skill),
    ];
    for (command, id, title, kind) in cases {
        let log = sandbox.run_bridle(&[command, "--sarif"]).assert_exit_code(1).parse_json();
        let expected = json!([{
            "id": id,
            "shortDescription": { "text": title },
            "fullDescription": { "text": kind.summary },
            "help": { "text": kind.help, "markdown": kind.help },
            "defaultConfiguration": { "level": "error" },
        }]);
        assert_eq!(log["runs"][0]["tool"]["driver"]["rules"], expected);
    }
}
