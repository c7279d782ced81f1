//! `check` and `ci-status`, through the binary.

mod base;
mod script;

use bridle::services::checks::store::load_check_verdict;
use bridle_core::config::Config;
use bridle_guards::CheckStatus;
use insta::assert_snapshot;
use pretty_assertions::assert_eq;
use saga::prelude::*;
use serde_json::json;

use crate::sandbox::Sandbox;

const CONFIG: &str = ".claude/bridle.toml";

/// Creates a committed project. Each check is a kind, a command and additional TOML keys.
fn create_project(checks: &[(&str, &str, &str)]) -> Sandbox {
    let format_table = |(kind, run, extra_keys): &(&str, &str, &str)| {
        format!("[[check]]\nkind = '{kind}'\nrun = {}\n{extra_keys}\n", json!(run))
    };
    let project = Sandbox::new();
    project.write_file(CONFIG, checks.iter().map(format_table).collect::<String>());
    project.write_file("api/a.py", "one\n").write_file("web/a.ts", "one\n").commit_all("Start");
    project
}

fn collect_statuses(project: &Sandbox, flags: &[&str], code: i32) -> Vec<String> {
    let report = project
        .run_bridle(&[&["check", "--json"], flags].concat())
        .assert_exit_code(code)
        .parse_json();
    report["checks"]
        .as_array()
        .unwrap()
        .iter()
        .map(|check| check["status"].as_str().unwrap().to_owned())
        .collect()
}

fn get_verdict(project: &Sandbox) -> CheckStatus {
    let checks = Config::parse(&project.read_file(CONFIG)).unwrap().checks;
    Interpreter::new(())
        .run_blocking(Call(load_check_verdict(project.root.clone(), checks)))
        .unwrap()
}

#[test]
fn runs_only_affected_checks_each_in_its_directory() {
    let project = create_project(&[
        ("test", "cat a.py", "dir = 'api'\npaths = ['api/']"),
        ("lint", "false", "paths = ['web/']"),
    ]);
    assert_eq!(
        project.run_bridle(&["check", "--json"]).assert_exit_code(0).parse_json()["status"],
        "nothing-to-run"
    );
    project.run_git(&["switch", "-qc", "fix"]);
    project.write_file("api/a.py", "two\n").commit_all("Fix");
    assert_eq!(collect_statuses(&project, &["-C", "web"], 0), ["passed", "skipped"]);
    assert_eq!(collect_statuses(&project, &["--all"], 1), ["passed", "failed"]);
}

#[test]
fn failure_prints_log_tail_and_path() {
    let project = create_project(&[("test", "seq 1000; echo 'it broke' >&2; exit 3", "")]);
    let output = project.run_bridle(&["check"]);
    assert_snapshot!(project.format_run(&output));
    let log =
        output.stdout.lines().find_map(|line| line.trim().strip_prefix("Full log: ")).unwrap();
    assert_eq!(project.read_file(log).lines().take(2).collect::<Vec<_>>(), ["1", "2"]);
    assert_eq!(project.run_git(&["status", "--porcelain"]), "");
}

#[test]
fn timeout_and_start_failures_report_their_reason() {
    let project = create_project(&[
        ("lint", "sleep 600", ""),
        ("lint", "no-such-linter", ""),
        ("test", "true", "dir = 'gone'"),
    ]);
    let report =
        project.run_bridle(&["check", "--timeout", "1", "--json"]).assert_exit_code(1).parse_json();
    assert_eq!(
        [0, 1, 2].map(|index| &report["checks"][index]["reason"]),
        [
            "timed out after 1 s; raise --timeout",
            "a program was not found; install the project's dependencies",
            "its directory does not exist; correct `dir` in .claude/bridle.toml",
        ]
    );
}

#[test]
fn runs_detected_checks_without_a_config_and_fails_if_there_are_none() {
    let project = Sandbox::without_git();
    assert_snapshot!("no_checks", project.format_run(&project.run_bridle(&["check"])));
    project
        .write_file("package.json", r#"{"scripts": {"test": "jest"}}"#)
        .mock_program("npm", "echo \"$@\" > ran");
    assert_snapshot!(
        "detected_dry_run",
        project.format_run(&project.run_bridle(&["check", "--dry-run"]))
    );
    assert!(!project.get_path("ran").exists());
    assert_eq!(collect_statuses(&project, &[], 0), ["passed"]);
    assert_eq!(project.read_file("ran"), "test\n");
}

#[test]
fn only_a_new_rule_violation_fails_the_run() {
    let project = create_project(&[("test", "true", "")]);
    project.write_file(".claude/rules/words.md", "---\npaths: ['*.py']\nenforce:\n  - pattern: 'one'\n    message: Count on.\n---\nCount on.\n").commit_all("Add a rule");
    project.run_bridle(&["check"]).assert_exit_code(0);
    project.write_file("api/b.py", "x = 'one more'\n");
    assert_eq!(
        project.run_bridle(&["check", "--json"]).assert_exit_code(1).parse_json()["findings"][0]["file"],
        "api/b.py"
    );
    assert_eq!(get_verdict(&project), CheckStatus::Failed(vec!["the project's rules".into()]));
}

#[test]
fn record_is_valid_after_git_add_and_commit_but_not_after_an_edit() {
    let project = create_project(&[("test", "echo $$ > report.xml", "")]);
    project.write_file("api/new.py", "new\n");
    std::fs::remove_file(project.get_path("web/a.ts")).unwrap();
    assert_eq!(get_verdict(&project), CheckStatus::NotRun);
    project.run_bridle(&["check"]).assert_exit_code(0);
    project.run_git(&["add", "-A"]);
    assert_eq!(get_verdict(&project), CheckStatus::Passed);
    project.commit_all("Work");
    assert_eq!(get_verdict(&project), CheckStatus::Passed);
    project.write_file("api/a.py", "two\n");
    assert_eq!(get_verdict(&project), CheckStatus::NotRun);
    project.write_file("api/a.py", "one\n");
    assert_eq!(get_verdict(&project), CheckStatus::Passed);
}

#[test]
fn only_flag_with_an_absent_kind_is_an_error() {
    let project = create_project(&[("test", "true", "")]);
    assert_snapshot!(project.format_run(&project.run_bridle(&["check", "--only", "lint"])));
}

#[test]
fn disables_npx_auto_install() {
    let project = create_project(&[("typecheck", "npx tsc", "")]);
    project.mock_program("npx", "test \"$npm_config_yes\" = false");
    assert_eq!(collect_statuses(&project, &[], 0), ["passed"]);
}

#[test]
fn multi_line_script_fails_if_any_line_fails() {
    let project = create_project(&[("lint", "false\ntrue\n", ""), ("test", "false; true", "")]);
    assert_eq!(collect_statuses(&project, &[], 1), ["failed", "passed"]);
}

#[test]
fn warns_if_staged_content_differs_from_the_working_tree() {
    let project = create_project(&[("test", "true", "")]);
    project
        .write_file("api/a.py", "broken\n")
        .write_file("web/a.ts", "two\n")
        .run_git(&["add", "."]);
    project.write_file("api/a.py", "fixed\n");
    let report = project.run_bridle(&["check", "--json"]).assert_exit_code(0).parse_json();
    let files: Vec<_> =
        report["findings"].as_array().unwrap().iter().map(|it| &it["file"]).collect();
    assert_eq!(files, ["api/a.py"]);
}

#[test]
fn partial_run_or_concurrent_edit_is_not_recorded_as_passed() {
    let partial = create_project(&[("lint", "true", ""), ("test", "false", "")]);
    assert_eq!(collect_statuses(&partial, &["--only", "lint"], 0), ["passed", "not-run"]);
    assert_eq!(get_verdict(&partial), CheckStatus::NotRun);
    partial.run_bridle(&["check", "--only", "test"]).assert_exit_code(1);
    assert_eq!(get_verdict(&partial), CheckStatus::Failed(vec!["false".into()]));

    let modified = create_project(&[("lint", "echo more >> api/a.py", "")]);
    assert_snapshot!(modified.format_run(&modified.run_bridle(&["check"])));
    assert_eq!(get_verdict(&modified), CheckStatus::NotRun);
}

#[test]
fn reading_the_record_runs_no_git_filter_or_fsmonitor() {
    let project = create_project(&[("test", "true", "")]);
    project
        .write_file(".gitattributes", "* filter=spy\n")
        .run_bridle(&["check"])
        .assert_exit_code(0);
    for key in ["filter.spy.clean", "core.fsmonitor"] {
        project.run_git(&["config", key, "touch .git/spied; cat"]);
    }
    project.write_file("api/a.py", "one\n");
    assert_eq!(get_verdict(&project), CheckStatus::Passed);
    assert!(!project.get_path(".git/spied").exists());
}

fn create_pushed_project() -> Sandbox {
    let project = create_project(&[]);
    project.run_git(&["init", "-q", "--bare", "../remote"]);
    project.run_git(&["remote", "add", "origin", "../remote"]);
    project.run_git(&["push", "-qu", "origin", "main"]);
    project
}

#[test]
fn ci_status_lists_the_latest_runs_and_offers_a_diagnosis() {
    let project = create_pushed_project();
    let create_run = |name: &str, status: &str, conclusion: &str| json!({ "databaseId": 7, "workflowName": name, "event": "push", "status": status, "conclusion": conclusion, "headSha": "abc", "url": "u" });
    let runs =
        json!([create_run("Tests", "completed", "failure"), create_run("Docs", "in_progress", "")]);
    project
        .mock_program("gh", &format!("echo \"$@\" > .git/gh-arguments; echo '{runs}'"))
        .commit_all("More");
    let commit = project.run_git(&["rev-parse", "origin/main"]);
    let run_bridle = |arguments: &[&str]| {
        project.format_run(&project.run_bridle(arguments)).replace(&commit[..7], "[COMMIT]")
    };
    assert_snapshot!("ci_status", run_bridle(&["ci-status"]));
    assert!(project.read_file(".git/gh-arguments").starts_with("run list --branch=main"));
    assert_snapshot!("ci_status_no_agent", run_bridle(&["ci-status", "--diagnose", "--no-agent"]));
}

#[test]
fn ci_status_reports_each_missing_precondition() {
    let run_ci_status = |project: &Sandbox| project.format_run(&project.run_bridle(&["ci-status"]));
    let mut outputs = vec![run_ci_status(&create_project(&[]))];
    let project = create_pushed_project();
    outputs.push(run_ci_status(&project));
    project.mock_program("gh", "exit 4");
    outputs.push(run_ci_status(&project));
    project.run_git(&["switch", "-qc", "fix", "origin/main"]);
    outputs.push(run_ci_status(&project));
    project.run_git(&["checkout", "-q", "--detach"]);
    outputs.push(run_ci_status(&project));
    assert_snapshot!(outputs.join("\n"));
}
