//! Agent findings with an inexact path or line, in every command that runs review agents.

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use super::{
    build_answer_script, create_changed_project, create_finding, install_recording_claude,
};
use crate::sandbox::Sandbox;

fn mock_blocker(sandbox: &Sandbox, file: &str, line: usize) {
    let findings = [create_finding("blocker", file, line, "loses data")];
    let answer = json!({ "findings": findings, "status": "done", "summary": "s" });
    install_recording_claude(sandbox, &build_answer_script(answer));
}

/// The file, line and reported location of each finding.
fn get_locations(findings: &Value) -> Value {
    let findings = findings.as_array().unwrap().iter();
    findings
        .map(|finding| json!([finding["file"], finding["line"], finding["reported_location"]]))
        .collect()
}

#[test]
fn verify_retains_blocker_at_any_location() {
    let sandbox = create_changed_project();
    for file in ["src/api/db.js", "src/api/index.js", "src/web/index.js", "b/own.js", "own.js"] {
        sandbox.write_file(file, "1\n2\n3\n");
    }
    sandbox.commit_all("more").write_file("app.js", "one\nthree\n");
    let absolute = sandbox.get_path("app.js");
    let cases = [
        ("./app.js", 2, json!(["app.js", 2, null])),
        ("a/app.js", 2, json!(["app.js", 2, null])),
        ("b/app.js", 0, json!(["app.js", 1, null])),
        ("b/own.js", 2, json!(["b/own.js", 2, null])),
        (" `app.js:2:7` ", 2, json!(["app.js", 2, null])),
        (absolute.to_str().unwrap(), 2, json!(["app.js", 2, null])),
        ("src/api/db.js", 3, json!(["src/api/db.js", 3, null])),
        ("app.js", 3, json!(["app.js", 2, "app.js:3"])),
        ("api/db.js", 9, json!(["src/api/db.js", 3, "api/db.js:9"])),
        ("/ci/b/own.js", 1, json!(["b/own.js", 1, "/ci/b/own.js:1"])),
        ("index.js", 1, json!(["index.js", 1, "index.js:1"])),
        ("deleted.js", 7, json!(["deleted.js", 7, "deleted.js:7"])),
        ("../other.js", 1, json!(["../other.js", 1, "../other.js:1"])),
        ("", 1, json!(["", 1, ":1"])),
    ];
    for (file, line, expected) in cases {
        mock_blocker(&sandbox, file, line);
        let report = sandbox.run_bridle(&["verify", "--json"]).assert_exit_code(1).parse_json();
        assert_eq!(report["verdict"], "fix-first", "{file}");
        assert_eq!(get_locations(&report["findings"]), json!([expected]), "{file}");
    }
}

#[test]
fn a_path_from_the_repository_root_resolves_in_a_subproject() {
    let sandbox = Sandbox::new();
    sandbox
        .write_file("web/.claude/bridle.toml", "")
        .commit_all("start")
        .write_file("web/app.js", "one\n");
    mock_blocker(&sandbox, "web/app.js", 1);
    let report =
        sandbox.run_bridle(&["-C", "web", "smell", "--json"]).assert_exit_code(1).parse_json();
    assert_eq!(get_locations(&report["findings"]), json!([["app.js", 1, null]]));
}

#[test]
fn every_command_reports_a_blocker_at_an_inexact_location() {
    let sandbox = create_changed_project();
    sandbox.write_file(".claude/rules/names.md", "No abbreviations.\n");
    sandbox.write_file(".claude/agents/review-x.md", "---\nname: review-x\ndescription: d\n---\n");
    let commands = [
        "verify",
        "smell",
        "spawn-reviewers",
        "touch-clean",
        "fan-out review-x app.js",
        "harness-health --deep",
        "audit --deep",
        "audit --deep --since HEAD",
        "debt-map --deep",
    ];
    let cases = [
        ("app.js", "The location app.js:9 does not exist; its finding is shown at app.js:2."),
        ("/x/y.js", "The location /x/y.js:9 does not exist; its finding is kept as reported."),
    ];
    for (file, note) in cases {
        mock_blocker(&sandbox, file, 9);
        for command in commands {
            // The debt map ranks findings, and does not fail on them.
            let exit_code = i32::from(!command.starts_with("debt-map"));
            let arguments: Vec<_> = command.split(' ').collect();
            let stdout = sandbox.run_bridle(&arguments).assert_exit_code(exit_code).stdout;
            assert!(stdout.contains("loses data"), "{command}: {stdout}");
            assert!(stdout.contains(note), "{command}: {stdout}");
        }
    }
}

#[test]
fn out_of_scope_finding_is_reported_in_every_format() {
    let sandbox = create_changed_project();
    sandbox
        .write_file(".claude/rules/names.md", "No abbreviations.\n")
        .write_file("old.js", "old\n");
    sandbox.commit_all("more").write_file("app.js", "one\nthree\n");
    let cases = [
        ("audit --deep --since HEAD", "app.js"),
        ("audit --deep app.js", "old.js"),
        ("touch-clean", "old.js"),
    ];
    for (command, file) in cases {
        mock_blocker(&sandbox, file, 1);
        let run_with_flags = |flags: &[&str]| {
            sandbox
                .run_bridle(&[&command.split(' ').collect::<Vec<_>>(), flags].concat())
                .assert_exit_code(0)
        };
        let note = format!("outside the requested code: {file}:1: blocker: loses data");
        for output in [run_with_flags(&[]).stdout, run_with_flags(&["--sarif"]).stderr] {
            assert!(output.contains(&note), "{command}: {output}");
        }
        let report = run_with_flags(&["--json"]).parse_json();
        assert_eq!(report["set_aside"], 1);
        assert_eq!(get_locations(&report["set_aside_findings"]), json!([[file, 1, null]]));
    }
}
