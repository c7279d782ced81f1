//! `audit`, `debt-map` and `touch-clean`.

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::agents::mock_claude;
use crate::sandbox::Sandbox;

const LOGGING_RULE: &str = "---
paths: ['src/**/*.ts']
enforce:
  - code: 'console.log($$$)'
    message: Use logger.info.
  - pattern: '\\bTODO\\b'
    message: File an issue.
    severity: warning
---
Log through `logger`.
";

/// Creates a project on a branch of `main`, which has one violation.
fn create_project() -> Sandbox {
    let project = Sandbox::new();
    project
        .write_file(".claude/rules/logging.md", LOGGING_RULE)
        .write_file(".claude/rules/names.md", "No abbreviations.\n");
    project
        .write_file("src/api/old.ts", "start();\nconsole.log(old);\n")
        .write_file("src/web/clean.ts", "start();\n");
    project.commit_all("Start").run_git(&["switch", "-qc", "feature"]);
    project
}

fn list_locations(report: &Value) -> Vec<String> {
    let findings = report["findings"].as_array().unwrap().iter();
    findings
        .map(|finding| format!("{}:{}", finding["file"].as_str().unwrap(), finding["line"]))
        .collect()
}

/// Installs a mock `claude` that returns `findings` for every task.
fn mock_findings(project: &Sandbox, findings: &[Value]) {
    let answer = json!({ "findings": findings });
    let result = json!({"type": "result", "subtype": "success", "is_error": false, "structured_output": answer});
    mock_claude(project, &format!("cat >/dev/null; echo '{result}'"));
}

#[test]
fn audit_reports_violations_and_unchecked_rules() {
    let project = create_project();
    project.write_file("src/logo.ts", b"\0");
    let expected = "\
src/api/old.ts:2: error [logging]
  Use logger.info.
  | console.log(old);

1 violation (logging 1); 2 files scanned.
Skipped 1 binary file.
Not checked, as they have only prose: names. With --deep, agents check them.
";
    assert_eq!(project.run_bridle(&["audit"]).assert_exit_code(1).stdout, expected);
}

#[test]
fn audit_accepts_cwd_relative_paths_and_reports_root_relative_paths() {
    let project = create_project();
    project.run_bridle(&["-C", "src", "audit", "web"]).assert_exit_code(0);
    let report = project
        .run_bridle(&["-C", "src", "audit", "api", "--json"])
        .assert_exit_code(1)
        .parse_json();
    let finding = json!({
        "kind": "violation", "severity": "error", "file": "src/api/old.ts", "line": 2,
        "column": 1, "end_line": 2, "end_column": 17,
        "message": "Use logger.info.", "rule": "logging", "snippet": "console.log(old);"
    });
    assert_eq!(
        (&report["findings"], &report["unchecked_rules"]),
        (&json!([finding]), &json!(["names"]))
    );
    let outputs = [&[][..], &["--since", "main"]]
        .map(|since| project.run_bridle(&[&["audit", "typo"], since].concat()).assert_exit_code(2));
    insta::assert_snapshot!(outputs.map(|output| project.format_run(&output)).concat());
}

#[test]
fn audit_since_reports_only_new_violations() {
    let project = create_project();
    project.run_git(&["mv", "src/api/old.ts", "src/web/moved.ts"]);
    project.commit_all("Move").run_bridle(&["audit", "--since", "main"]).assert_exit_code(0);
    project.write_file("src/web/clean.ts", "start();\r\nconsole.log(fresh);\r\n");
    assert_eq!(
        list_locations(
            &project
                .run_bridle(&["audit", "--since", "main", "--json"])
                .assert_exit_code(1)
                .parse_json()
        ),
        ["src/web/clean.ts:2"]
    );
    insta::assert_snapshot!(
        project.run_bridle(&["audit", "--since", "nope"]).assert_exit_code(2).stderr
    );
}

#[test]
fn audit_since_accepts_deleted_path() {
    let project = create_project();
    project.run_git(&["rm", "-rq", "src/api"]);
    project
        .run_bridle(&["audit", "--since", "main", "src/api", "src/api/old.ts"])
        .assert_exit_code(0);
}

#[test]
fn warnings_and_suppressed_lines_do_not_fail_audit() {
    let project = create_project();
    project.write_file("src/api/old.ts", "// TODO\nconsole.log(old); // bridle:allow logging\n");
    let log = project.run_bridle(&["audit", "--sarif"]).assert_exit_code(0).parse_json();
    let results = log["runs"][0]["results"].as_array().unwrap();
    assert_eq!(results.iter().map(|result| &result["level"]).collect::<Vec<_>>(), ["warning"]);
}

#[test]
fn invalid_entry_fails_audit_and_other_entries_still_apply() {
    let project = create_project();
    project.write_file(
        ".claude/rules/broken.md",
        "---\nenforce:\n  - pattern: '(?<!a)b'\n---\nText.\n",
    );
    let report = project.run_bridle(&["audit", "--json"]).assert_exit_code(1).parse_json();
    assert_eq!(list_locations(&report), ["src/api/old.ts:2", ".claude/rules/broken.md:3"]);
    assert_eq!(report["findings"][1]["kind"], "invalid-entry");
}

#[test]
fn parser_timeout_is_reported_as_not_checked_in_every_format() {
    let project = create_project();
    project.write_file("src/web/junk.ts", format!("console.log(1);{}", "/* a ".repeat(20_000)));
    let stdout = project.run_bridle(&["audit", "src/web"]).assert_exit_code(2).stdout;
    insta::assert_snapshot!(stdout);
    let report = project
        .run_bridle(&["audit", "--since", "main", "--json"])
        .assert_exit_code(2)
        .parse_json();
    assert_eq!(report["scanned"]["unchecked"][0]["path"], "src/web/junk.ts");
    let log = project.run_bridle(&["audit", "src/web", "--sarif"]).assert_exit_code(2).parse_json();
    assert_eq!(log["runs"][0]["results"][0]["ruleId"], "not-checked");
}

#[test]
fn tracked_gitignored_file_is_audited() {
    let project = create_project();
    project.write_file(".gitignore", "api/\n").commit_all("Ignore");
    for path in [".", "src/api", "src/api/old.ts"] {
        let report =
            project.run_bridle(&["audit", path, "--json"]).assert_exit_code(1).parse_json();
        assert_eq!(list_locations(&report), ["src/api/old.ts:2"]);
    }
    project.write_file("src/api/old.ts", "console.log(old);\nconsole.log(fresh);\n");
    let report = project
        .run_bridle(&["audit", "--since", "main", "--json"])
        .assert_exit_code(1)
        .parse_json();
    assert_eq!(list_locations(&report), ["src/api/old.ts:2"]);
}

#[test]
fn audit_without_git_or_rules_prints_setup_hint() {
    insta::assert_snapshot!(
        Sandbox::without_git().run_bridle(&["audit"]).assert_exit_code(0).stdout
    );
}

#[test]
fn deep_without_claude_scans_and_reports_skipped_rules() {
    insta::assert_snapshot!(
        create_project().run_bridle(&["audit", "--deep"]).assert_exit_code(1).stdout
    );
}

#[test]
fn deep_since_reports_only_findings_on_new_lines() {
    let project = create_project();
    project.write_file("src/web/clean.ts", "start();\nlet usr;\n");
    let create_finding = |line| json!({"severity": "major", "file": "src/web/clean.ts", "line": line, "message": format!("At {line}.")});
    mock_findings(&project, &[create_finding(1), create_finding(2)]);
    let report = project
        .run_bridle(&["audit", "--deep", "--since", "main", "--json"])
        .assert_exit_code(1)
        .parse_json();
    assert_eq!(list_locations(&report), ["src/web/clean.ts:2"]);
    assert_eq!(report["coverage"], json!([{"rule": "names", "judged": 1, "in_scope": 1}]));
}

#[test]
fn deep_finding_is_reported_once_per_rule_without_agent() {
    let project = create_project();
    project.write_file(".claude/rules/style.md", "Be brief.\n");
    let finding =
        json!({"severity": "major", "file": "src/web/clean.ts", "line": 1, "message": "Unclear."});
    mock_findings(&project, &[finding]);
    insta::assert_snapshot!(
        project.run_bridle(&["audit", "--deep", "src/web"]).assert_exit_code(1).stdout
    );
}

#[test]
fn debt_map_ranks_highest_churn_directory_first() {
    let project = create_project();
    for revision in 0..3 {
        project
            .write_file("src/web/busy.ts", format!("console.log({revision});\n"))
            .commit_all("Work");
    }
    let stdout = project.run_bridle(&["debt-map"]).assert_exit_code(0).stdout;
    insta::assert_snapshot!(stdout);
    assert_eq!(list_locations(&project.run_bridle(&["debt-map", "--json"]).parse_json()).len(), 2);
}

#[test]
fn deep_debt_map_includes_agent_findings_and_fails_on_agent_failure() {
    let project = create_project();
    mock_findings(
        &project,
        &[
            json!({"severity": "major", "file": "src/web/clean.ts", "line": 1, "message": "Cut short."}),
        ],
    );
    let stdout = project
        .run_bridle(&["debt-map", "--deep", "--html", "debt.html"])
        .assert_exit_code(0)
        .stdout;
    insta::assert_snapshot!(stdout);
    assert!(project.read_file("debt.html").contains("src/web/clean.ts"));
    mock_claude(&project, "cat >/dev/null; exit 1");
    let report =
        project.run_bridle(&["debt-map", "--deep", "--json"]).assert_exit_code(2).parse_json();
    assert_eq!((list_locations(&report).len(), &report["unchecked_rules"]), (1, &json!(["names"])));
}

#[test]
fn treemap_overwrites_only_previous_treemap() {
    let project = create_project();
    for _ in 0..2 {
        project.run_bridle(&["debt-map", "--html", "debt.html"]).assert_exit_code(0);
    }
    assert!(project.read_file("debt.html").contains("src/api/old.ts"));
    project
        .write_file("index.html", "mine")
        .run_bridle(&["debt-map", "--html", "index.html"])
        .assert_exit_code(2);
    assert_eq!(project.read_file("index.html"), "mine");
}

#[test]
fn touch_clean_reports_old_violations_in_touched_files_only() {
    let project = create_project();
    project
        .write_file("src/web/clean.ts", "changed();\n")
        .run_bridle(&["touch-clean", "--no-agent"])
        .assert_exit_code(0);
    project.write_file("src/api/old.ts", "changed();\nconsole.log(old);\n");
    let report = project
        .run_bridle(&["touch-clean", "--no-agent", "--json"])
        .assert_exit_code(1)
        .parse_json();
    assert_eq!(
        report["files"],
        json!([{"file": "src/api/old.ts", "lines": [2], "clean_up": "Line 2: Use logger.info."}])
    );
    assert_eq!(report["reviews"][0]["agent"], "refactor-changes");
}

#[test]
fn symlinked_path_is_reported_as_real_path() {
    let project = create_project();
    std::os::unix::fs::symlink("src/api", project.get_path("api")).unwrap();
    project.write_file("src/api/new.ts", "console.log(fresh);\n");
    let find_violations =
        |args: &[&str]| list_locations(&project.run_bridle(args).assert_exit_code(1).parse_json());
    assert_eq!(
        find_violations(&["audit", "api", "--json"]),
        ["src/api/new.ts:1", "src/api/old.ts:2"]
    );
    assert_eq!(
        find_violations(&["audit", "api", "--since", "main", "--json"]),
        ["src/api/new.ts:1"]
    );
}
