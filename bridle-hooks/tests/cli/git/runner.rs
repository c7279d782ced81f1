//! git writes nothing, runs none of the repository's programs, and cannot hang bridle.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use pretty_assertions::assert_eq;
use serde_json::json;

use super::change_set::{add_submodule, reset_mtime};
use super::create_project;
use crate::sandbox::{ProcessOutput, Sandbox};

const READ_ONLY_COMMANDS: [&str; 6] = [
    "check --dry-run",
    "audit --since HEAD~",
    "harness-health",
    "debt-map",
    "retro --no-agent",
    "show-rules",
];

fn send_events(project: &Sandbox, directory: &Path) {
    for mut event in [
        json!({ "hook_event_name": "SessionStart", "source": "startup" }),
        json!({ "hook_event_name": "UserPromptSubmit", "prompt": "go" }),
        json!({ "hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_use_id": "1",
                "tool_input": { "command": "git commit -m x" } }),
        json!({ "hook_event_name": "Stop", "stop_hook_active": false }),
    ] {
        event["session_id"] = json!("one");
        event["transcript_path"] = json!("/dev/null");
        event["cwd"] = json!(directory);
        ProcessOutput::from_command(
            project.build_bridle_command(&["hook"]).current_dir(directory),
            &event.to_string(),
        )
        .assert_exit_code(0);
    }
}

/// Writes a script at `path` that appends its arguments to the returned log.
fn write_marker_script(project: &Sandbox, path: &Path) -> PathBuf {
    let log = project.get_external_path("ran");
    project.write_file(path, format!("#!/bin/sh\necho \"$0 $*\" >>'{}'\n", log.display()));
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    log
}

/// The inode and modification time of each file under `directory`, excluding bridle's state.
fn list_file_versions(directory: &Path) -> Vec<(PathBuf, u64, i64, i64)> {
    let mut versions = Vec::new();
    for path in fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path()) {
        let metadata = path.metadata().unwrap();
        if metadata.is_file() {
            versions.push((path, metadata.ino(), metadata.mtime(), metadata.mtime_nsec()));
        } else if !path.ends_with("bridle") {
            versions.extend(list_file_versions(&path));
        }
    }
    versions.sort();
    versions
}

#[test]
fn read_only_commands_and_the_hook_write_nothing_and_run_no_configured_program() {
    let project = create_project();
    add_submodule(&project);
    let attributes = "*.ts filter=a=b diff=d\n*.md filter=p\n";
    project
        .write_file(".gitattributes", attributes)
        .write_file("sub/.gitattributes", "*.ts filter=inner\n");
    project.write_file(".claude/bridle.toml", "[[check]]\nkind = 'test'\nrun = 'true'\n");
    project.write_file("plain.txt", "one\n").commit_all("Fix the attributes");
    project.write_file("src/new.ts", "staged\n").run_git(&["add", "src/new.ts"]);
    let script = project.get_external_path("hooks/post-index-change");
    let log = write_marker_script(&project, &script);
    let keys = "filter.a=b.clean filter.a=b.smudge filter.p.process core.fsmonitor diff.external \
                diff.d.textconv diff.d.command gpg.program core.pager";
    for (directory, keys) in [(".", keys), ("sub", "filter.inner.clean core.fsmonitor")] {
        let set_config = |key, value| project.run_git(&["-C", directory, "config", key, value]);
        for key in keys.split(' ') {
            set_config(key, script.to_str().unwrap());
        }
        set_config("core.hooksPath", script.parent().unwrap().to_str().unwrap());
        set_config("filter.a=b.required", "true");
        set_config("diff.submodule", "diff");
    }
    for path in ["src/new.ts", "src/é.ts", "CLAUDE.md", "plain.txt", "sub/s.ts"] {
        reset_mtime(&project, path);
    }

    let expected_versions = list_file_versions(&project.get_path(".git"));
    let assert_untouched = |name: &str| {
        assert_eq!(fs::read_to_string(&log).unwrap_or_default(), "", "{name}");
        assert_eq!(list_file_versions(&project.get_path(".git")), expected_versions, "{name}");
    };
    send_events(&project, &project.root);
    assert_untouched("hook");
    for line in READ_ONLY_COMMANDS {
        let mut command = project.build_bridle_command(&Vec::from_iter(line.split(' ')));
        let output = ProcessOutput::from_command(command.env("GIT_CONFIG", "/dev/null"), "");
        assert_eq!(output.stderr.lines().find(|line| line.starts_with("error")), None, "{line}");
        assert_untouched(line);
    }
}

#[test]
fn a_sparse_index_is_read_without_writing_an_object() {
    let project = create_project();
    project.write_file("other/a.txt", "one\n").commit_all("Add other");
    project.run_git(&["sparse-checkout", "set", "--sparse-index", "src", ".claude"]);
    project.write_file("src/added.ts", "TODO: staged\n").run_git(&["add", "src/added.ts"]);
    let expected_count = project.run_git(&["count-objects"]);
    let report = project.run_bridle(&["audit", "--since", "HEAD", "--json"]).parse_json();
    assert_eq!(report["findings"][0]["file"], "src/added.ts");
    assert_eq!(project.run_git(&["count-objects"]), expected_count);
}

#[test]
fn a_committed_directory_with_the_layout_of_a_git_directory_runs_nothing() {
    let project = create_project();
    project.write_file(".claude/bridle.toml", "").commit_all("Configure");
    let app = project.get_external_path("outer/app");
    project.run_git(&["init", "-q", "../outer"]);
    project.run_git(&["clone", "-q", ".", app.to_str().unwrap()]);
    ProcessOutput::from_command(
        project.build_command("sh").args(["-ec", "mv .git/* .; rm -r .git"]).current_dir(&app),
        "",
    )
    .assert_exit_code(0);
    project.write_file(
        app.join("config"),
        "[core]\nrepositoryformatversion=0\nbare=false\nworktree=.\n",
    );
    let log = write_marker_script(&project, &app.join("hooks/post-index-change"));
    reset_mtime(&project, app.join("src/new.ts"));
    send_events(&project, &app);
    assert_eq!(fs::read_to_string(log).unwrap_or_default(), "");
    let output =
        project.run_bridle(&["audit", "--since", "HEAD", "-C", "../outer/app"]).assert_exit_code(2);
    insta::assert_snapshot!(project.format_run(&output));
}

#[test]
fn timeout_kills_git_and_reports_the_command() {
    let project = create_project();
    project.mock_program("git", r#"echo $$ >"$HOME/pid"; exec sleep 20"#);
    let mut command = project.build_bridle_command(&["audit", "--since", "HEAD"]);
    let stderr = ProcessOutput::from_command(command.env("BRIDLE_GIT_TIMEOUT", "1"), "")
        .assert_exit_code(2)
        .stderr;
    insta::assert_snapshot!(stderr);
    let mut signal = project.build_command("sh");
    ProcessOutput::from_command(signal.args(["-c", r#"kill -0 "$(cat "$HOME/pid")""#]), "")
        .assert_exit_code(1);
}

#[test]
fn killed_or_missing_git_is_an_error_and_not_an_empty_history() {
    let project = create_project();
    project.mock_program("git", "kill -KILL $$");
    for expected in ["SIGKILL", "cannot run git"] {
        for line in ["check", "audit --since HEAD", "debt-map", "ci-status"] {
            let output = project.run_bridle(&Vec::from_iter(line.split(' '))).assert_exit_code(2);
            assert!(output.stderr.contains(expected), "{line}: {output:?}");
        }
        let _ = fs::remove_file(project.get_external_path("bin/git"));
    }
}

#[test]
fn an_inherited_ignored_sigchld_loses_no_exit_status() {
    let project = create_project();
    let config = "[[check]]\nkind = 'test'\nrun = 'true'\n";
    project.write_file(".claude/bridle.toml", config).commit_all("Configure");
    let run_ignoring = |subcommand: &str, input: &str| {
        let script = r#"trap '' CHLD; exec "$0" "$1""#;
        let mut bash = project.build_command("bash");
        ProcessOutput::from_command(
            bash.args(["-c", script, env!("CARGO_BIN_EXE_bridle"), subcommand]),
            input,
        )
    };
    run_ignoring("check", "").assert_exit_code(0);
    let commit = json!({
        "hook_event_name": "PreToolUse", "session_id": "one", "transcript_path": "/dev/null",
        "cwd": project.root, "tool_name": "Bash", "tool_use_id": "1",
        "tool_input": { "command": "git commit -m x" },
    });
    assert_eq!(run_ignoring("hook", &commit.to_string()).assert_exit_code(0).stdout, "");
}
