//! A change set whose base cannot be determined is an error, and never an empty change set.

use pretty_assertions::assert_eq;

use super::CONFIG;
use crate::sandbox::Sandbox;

const CHECK: &str = "[[check]]\nkind = 'test'\nrun = 'false'\npaths = ['*.ts']\n";

/// Creates a project on the branch `feature`, whose only commit affects the failing check.
fn create_branch(base_setting: &str) -> Sandbox {
    let project = Sandbox::new();
    project.write_file(CONFIG, format!("{base_setting}\n{CHECK}")).commit_all("Start");
    project.run_git(&["switch", "-qc", "feature"]);
    project.write_file("a.ts", "one\n").commit_all("Add a");
    project
}

/// Clones `feature` to `../clone`, from a remote whose default branch is `main`.
fn clone_feature(project: &Sandbox, options: &[&str]) {
    project.run_git(&["switch", "-q", "main"]);
    let url = format!("file://{}", project.root.display());
    project.run_git(&[&["clone", "-q", "-b", "feature"], options, &[&url, "../clone"]].concat());
}

/// Asserts that each command that loads the change set fails with `message`, and returns the last
/// stderr.
#[track_caller]
fn assert_base_error(project: &Sandbox, directory: &str, message: &str) -> String {
    let mut stderr = String::new();
    for command_line in ["verify --no-agent", "touch-clean", "check --dry-run", "check"] {
        let args = Vec::from_iter(command_line.split(' ').chain(["-C", directory]));
        let wrapped_stderr = project.run_bridle(&args).assert_exit_code(2).stderr;
        stderr = wrapped_stderr.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(stderr.contains(message), "{command_line}: {stderr}");
    }
    stderr
}

#[test]
fn shallow_clone_fails_until_the_hinted_command_is_run() {
    let project = create_branch("base-branch = 'main'");
    clone_feature(&project, &["--depth=1"]);
    let stderr = assert_base_error(&project, "../clone", "base branch `main` does not exist");
    let hinted_args = stderr.split('`').find_map(|text| text.strip_prefix("git ")).unwrap();
    project.run_git(&Vec::from_iter(["-C", "../clone"].into_iter().chain(hinted_args.split(' '))));
    project.run_bridle(&["check", "-C", "../clone"]).assert_exit_code(1);
}

#[test]
fn single_branch_clone_fails_without_a_configured_base() {
    for option in ["--depth=1", "--single-branch"] {
        let project = create_branch("");
        clone_feature(&project, &[option]);
        assert_base_error(&project, "../clone", "cannot determine the base branch");
    }
}

#[test]
fn a_missing_merge_base_is_an_error() {
    let project = create_branch("");
    clone_feature(&project, &["--depth=1", "--no-single-branch"]);
    assert_base_error(&project, "../clone", "git fetch --unshallow");
    project.run_git(&["checkout", "-q", "--orphan", "unrelated"]);
    project.commit_all("Restart");
    assert_base_error(&project, ".", "share no history");
}

#[test]
fn unknown_base_is_an_error_but_only_a_warning_with_all() {
    let project = create_branch("base-branch = 'mian'");
    assert_base_error(&project, ".", "base branch `mian` does not exist");
    project.write_file(CONFIG, format!("base-branch = 'mian'\n{}", CHECK.replace("false", "true")));
    let report = project.run_bridle(&["check", "--all", "--json"]).assert_exit_code(0).parse_json();
    assert_eq!(report["checks"][0]["status"], "passed");
    assert_eq!(report["findings"][0]["kind"], "base-unknown");
}

#[test]
fn a_repository_with_no_commit_or_one_branch_needs_no_base_branch() {
    let project = Sandbox::new();
    project.run_git(&["switch", "-qc", "production"]);
    project
        .write_file(CONFIG, format!("base-branch = 'main'\n{CHECK}"))
        .write_file("a.ts", "one\n");
    project.run_bridle(&["check"]).assert_exit_code(1);
    project.write_file(CONFIG, CHECK).commit_all("Start");
    project.run_git(&["clone", "-q", "--bare", ".", "../remote"]);
    project.run_git(&["remote", "add", "origin", "../remote"]);
    project.run_git(&["push", "-q", "origin", "production"]);
    project.run_bridle(&["check"]).assert_exit_code(0);
    project.run_git(&["switch", "-qc", "feature"]);
    assert_base_error(&project, ".", "cannot determine the base branch");
}
