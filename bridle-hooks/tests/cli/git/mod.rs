//! The user's git configuration does not affect results, and git's errors are reported unchanged.

mod change_set;
mod discovery;
mod runner;

use std::fs;

use pretty_assertions::assert_eq;

use crate::sandbox::{ProcessOutput, Sandbox};

const NON_DEFAULT_CONFIG: &str = "\
[color]\nui = always
[diff]\nnoprefix = true\nexternal = false\nrenames = false\ncontext = 0
[format]\npretty = oneline
[i18n]\nlogOutputEncoding = UTF-16
[log]\nfollow = true\nshowRoot = false\nshowSignature = true\ndecorate = full
[status]\nshowUntrackedFiles = no
";

/// A project with a renamed file that CLAUDE.md still references, and old and new violations.
fn create_project() -> Sandbox {
    let project = Sandbox::new();
    let rule = "---\nenforce:\n  - {pattern: TODO, message: Do it.}\n---\nNo notes.\n";
    project
        .write_file(".claude/rules/todo.md", rule)
        .write_file("CLAUDE.md", "Read `src/old.ts`.\n");
    project.write_file("src/old.ts", "TODO\n").commit_all("Start");
    project.run_git(&["mv", "src/old.ts", "src/new.ts"]);
    project.commit_all("Rename the café");
    project.write_file("src/é.ts", "TODO: more\n");
    project
}

#[test]
fn git_config_and_environment_do_not_affect_reports() {
    let project = create_project();
    let config = project.get_external_path("odd-config");
    fs::write(&config, NON_DEFAULT_CONFIG).unwrap();
    for (line, expected) in [
        ("audit --since HEAD~", "src/é.ts"),
        ("debt-map", "recent edit"),
        ("harness-health", "src/new.ts"),
        ("show-rules --json", "\"commit\""),
    ] {
        let args = Vec::from_iter(line.split(' '));
        let mut command = project.build_bridle_command(&args);
        command.env("GIT_CONFIG_GLOBAL", &config).env("GIT_ICASE_PATHSPECS", "1");
        let stdout = ProcessOutput::from_command(&mut command, "").stdout;
        assert!(stdout.contains(expected), "{line}: {stdout}");
        let _ = fs::remove_dir_all(project.get_path(".git/bridle"));
        assert_eq!(stdout, project.run_bridle(&args).stdout, "{line}");
    }
}

#[test]
fn rejected_repository_is_an_error_and_not_an_empty_history() {
    let project = create_project();
    project.mock_program("git", "echo 'fatal: detected dubious ownership' >&2; exit 128");
    for line in ["audit --since main", "harness-health --since main", "debt-map", "check"] {
        let output = project.run_bridle(&Vec::from_iter(line.split(' ')));
        assert_eq!(output.exit_code, 2, "{line}: {output:?}");
        assert!(output.stderr.contains("dubious ownership"), "{line}: {output:?}");
    }
}
