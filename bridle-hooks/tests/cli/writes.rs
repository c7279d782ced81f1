//! The write safety contract, on a real file system.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Instant;

use bridle::services::plan::write::write_files;
use bridle::services::plan::{Operation, Write};
use pretty_assertions::assert_eq;
use saga::prelude::*;

use crate::sandbox::{ProcessOutput, Sandbox};

const RULE_PATH: &str = ".claude/rules/bridle-mode.md";
const PAIRED: &str = "**Active mode: paired**\n";
const SOLO: &str = "**Active mode: solo**\n";

fn read_files(project: &Sandbox) -> BTreeMap<PathBuf, String> {
    let walk = ignore::WalkBuilder::new(&project.root).standard_filters(false).build();
    let paths = walk.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file());
    let strip_root = |path: &PathBuf| path.strip_prefix(&project.root).unwrap().to_owned();
    paths.map(|path| (strip_root(&path), project.read_file(&path))).collect()
}

fn create_existing_project() -> Sandbox {
    let project = Sandbox::without_git();
    project.write_file("package.json", r#"{"name": "shop", "scripts": {"test": "jest"}}"#);
    project
        .write_file("CLAUDE.md", "# Mine\n")
        .write_file(".claude/settings.json", "{\"model\": \"opus\"}\n");
    project
}

#[test]
fn write_preserves_symlink_mode_and_line_endings() {
    let project = Sandbox::without_git();
    project.write_file("docs/mode.md", "\u{feff}**Active mode: paired**\r\nMine.\r\n");
    project.write_file(".claude/rules/other.md", "");
    fs::set_permissions(project.get_path("docs/mode.md"), Permissions::from_mode(0o640)).unwrap();
    symlink("../../docs/mode.md", project.get_path(RULE_PATH)).unwrap();
    project.run_bridle(&["mode", "solo"]).assert_exit_code(0);
    assert!(project.get_path(RULE_PATH).is_symlink());
    assert_eq!(project.read_file("docs/mode.md"), "\u{feff}**Active mode: solo**\r\nMine.\r\n");
    assert_eq!(
        fs::metadata(project.get_path(RULE_PATH)).unwrap().permissions().mode() & 0o777,
        0o640
    );
}

#[test]
fn rejects_write_through_symlink_outside_project_or_into_git_directory() {
    for (link, target, expected_error) in [
        (".claude/rules", "../../elsewhere", "outside the project"),
        (RULE_PATH, "../../../elsewhere/new.md", "outside the project"),
        (RULE_PATH, "../../.git/hooks/new.md", "into the git directory"),
    ] {
        let project = Sandbox::new();
        fs::create_dir(project.get_external_path("elsewhere")).unwrap();
        fs::create_dir_all(project.get_path(link).parent().unwrap()).unwrap();
        symlink(target, project.get_path(link)).unwrap();
        let output = project.run_bridle(&["mode", "solo"]).assert_exit_code(2);
        assert!(output.stderr.contains(expected_error), "{output:?}");
        assert!(!project.get_path(RULE_PATH).exists());
    }
}

#[test]
fn read_only_and_non_utf8_files_are_not_modified() {
    let project = Sandbox::without_git();
    project.write_file(RULE_PATH, b"**Active mode: paired**\ncaf\xe9\n");
    let invalid_utf8 = project.run_bridle(&["mode", "solo"]).assert_exit_code(2);
    project.write_file(RULE_PATH, PAIRED);
    fs::set_permissions(project.get_path(RULE_PATH), Permissions::from_mode(0o444)).unwrap();
    let read_only = project.run_bridle(&["mode", "solo"]).assert_exit_code(2);
    insta::assert_snapshot!(project.format_run(&invalid_utf8) + &project.format_run(&read_only));
    assert_eq!(project.read_file(RULE_PATH), PAIRED);
}

#[test]
fn concurrent_modification_aborts_all_writes() {
    let project = Sandbox::without_git();
    project.write_file("b.md", "edited meanwhile");
    let create_write = |path: &str, expected: Option<&str>| Write {
        path: path.into(),
        expected: expected.map(Into::into),
        operation: Operation::Put("new".into()),
    };
    let writes = vec![create_write("a.md", None), create_write("b.md", Some("as shown"))];
    let run = Interpreter::new(()).run_blocking(Call(write_files(project.root.clone(), writes)));
    assert!(run.unwrap().unwrap_err().to_string().starts_with("b.md changed"));
    assert_eq!(read_files(&project), [("b.md".into(), "edited meanwhile".into())].into());
}

#[test]
fn write_exceeding_file_size_limit_changes_nothing() {
    let project = Sandbox::without_git();
    project.write_file(RULE_PATH, format!("{PAIRED}{}", "Mine.\n".repeat(1000)));
    let before = read_files(&project);
    let mut limited = project.build_command("sh");
    limited.args(["-c", r#"trap '' XFSZ; ulimit -f 1; exec "$0" mode solo"#]);
    let output = ProcessOutput::from_command(limited.arg(env!("CARGO_BIN_EXE_bridle")), "")
        .assert_exit_code(2);
    insta::assert_snapshot!(project.format_run(&output));
    assert_eq!(read_files(&project), before);
}

#[test]
fn sigkill_leaves_no_partial_file_and_next_run_completes() {
    const ARGS: [&str; 4] = ["generate-harness", "--yes", "--accept", "all"];
    const KILL_COUNT: u32 = 24;
    let reference = create_existing_project();
    let old = read_files(&reference);
    let start_time = Instant::now();
    reference.run_bridle(&ARGS).assert_exit_code(0);
    let (duration, new) = (start_time.elapsed(), read_files(&reference));
    for kill_index in 0..KILL_COUNT {
        let project = create_existing_project();
        let mut child = project.build_bridle_command(&ARGS).stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(duration * kill_index / KILL_COUNT);
        child.kill().and(child.wait()).unwrap();
        let after_kill = read_files(&project);
        for (path, text) in &new {
            assert!(
                [old.get(path), Some(text)].contains(&after_kill.get(path)),
                "{path:?} is partial"
            );
        }
        project.run_bridle(&ARGS).assert_exit_code(0);
        let finished = read_files(&project);
        for (path, text) in new.iter().filter(|(path, _)| !path.ends_with("bridle.lock")) {
            assert_eq!(finished.get(path), Some(text), "{path:?}");
        }
    }
}

#[test]
fn stale_temporary_file_is_removed_and_backup_is_preserved() {
    let project = Sandbox::without_git();
    let get_sibling_path =
        |suffix| PathBuf::from(format!(".claude/rules/.bridle-mode.md.{suffix}"));
    project
        .write_file(RULE_PATH, PAIRED)
        .write_file(get_sibling_path("x7Kq2a"), SOLO)
        .write_file(get_sibling_path("backup"), PAIRED);
    project.run_bridle(&["mode", "solo"]).assert_exit_code(0);
    assert_eq!(
        read_files(&project),
        [(get_sibling_path("backup"), PAIRED.into()), (RULE_PATH.into(), SOLO.into())].into()
    );
}

#[test]
fn concurrent_writers_succeed_atomically_or_fail() {
    let project = Sandbox::without_git();
    project.write_file(RULE_PATH, PAIRED);
    let spawn_writer = |mode| {
        let mut command = project.build_bridle_command(&["mode", mode]);
        command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    };
    let writers: Vec<_> = ["solo", "autopilot"].repeat(5).into_iter().map(spawn_writer).collect();
    let codes: Vec<_> = writers.into_iter().map(|mut child| child.wait().unwrap().code()).collect();
    assert!(codes.contains(&Some(0)), "{codes:?}");
    assert!(codes.iter().all(|code| matches!(code, Some(0 | 2))), "{codes:?}");
    assert_eq!(read_files(&project).len(), 1);
    assert!([SOLO, "**Active mode: autopilot**\n"].contains(&&*project.read_file(RULE_PATH)));
}

#[test]
fn repository_at_home_directory_is_not_project_root() {
    let project = Sandbox::new();
    project.write_file("work/app/main.py", "");
    let mut command = project.build_bridle_command(&["-C", "work/app", "mode", "solo"]);
    ProcessOutput::from_command(command.env("HOME", &project.root), "").assert_exit_code(0);
    assert!(project.get_path("work/app").join(RULE_PATH).exists());
    assert!(!project.get_path(".claude").exists());
}
