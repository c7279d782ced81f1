//! Deterministically generated git repositories.

use std::fmt::Write as _;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::programs::Programs;

/// The path of source file `index`: 50 files per directory, 20 directories per package.
pub fn get_source_path(index: usize) -> String {
    format!("packages/p{}/src/m{}/file{index}.ts", index / 1000, index / 50 % 20)
}

/// About 60 lines of TypeScript. One file in 20 calls `console.log`.
fn generate_source(index: usize, version: usize) -> String {
    let mut text = format!("import {{ logger }} from '../logger';\n\nconst VERSION = {version};\n");
    for part in 0..8 {
        let log = if part == 3 && index.is_multiple_of(20) { "console.log" } else { "logger.info" };
        let _ = write!(
            text,
            "\nexport function handleOrder{index}_{part}(items: number[], limit: number) {{\n  \
             const kept = items.filter((item) => item < limit + VERSION);\n  \
             {log}('kept', kept.length);\n  \
             if (kept.length === 0) return undefined;\n  \
             return kept.reduce((sum, item) => sum + item, {part});\n}}\n"
        );
    }
    text
}

/// A checked-out npm workspace on `main`, with `file_count` source files and `commit_count` commits.
pub fn create_repository(
    programs: &Programs,
    name: &str,
    file_count: usize,
    commit_count: usize,
) -> PathBuf {
    let root = programs.create_directory(name);
    let mut stream = String::new();
    for commit in 0..commit_count {
        let subject = ["feat: add totals", "fix: round totals", "docs: explain limits"][commit % 3];
        let _ = write!(
            stream,
            "commit refs/heads/main\ncommitter bench <bench@example.invalid> {} +0000\n\
             data {}\n{subject}\n",
            1_700_000_000 + commit * 600,
            subject.len(),
        );
        let mut add_file = |path: &str, text: &str| {
            let _ = write!(stream, "M 644 inline {path}\ndata {}\n{text}\n", text.len());
        };
        if commit == 0 {
            add_file("package.json", MANIFEST);
            (0..file_count)
                .for_each(|index| add_file(&get_source_path(index), &generate_source(index, 0)));
        } else {
            let index = commit * 7919 % file_count;
            add_file(&get_source_path(index), &generate_source(index, commit));
        }
    }
    let stream_file = programs.create_directory("tmp").join("stream");
    fs::write(&stream_file, stream).unwrap();
    run_checked(create_git_command(programs, &root).args(["init", "-q", "-b", "main"]));
    let stream = fs::File::open(stream_file).unwrap();
    run_checked(create_git_command(programs, &root).args(["fast-import", "--quiet"]).stdin(stream));
    run_checked(create_git_command(programs, &root).args(["reset", "-q", "--hard"]));
    // git rehashes a file on every call while its mtime is too close to the index's ("racy git").
    std::thread::sleep(std::time::Duration::from_millis(1100));
    run_checked(create_git_command(programs, &root).args(["status", "--short"]));
    root
}

const MANIFEST: &str = r#"{ "name": "orders", "workspaces": ["packages/*"],
  "scripts": { "lint": "eslint .", "typecheck": "tsc --noEmit", "test": "vitest run" } }"#;

pub fn write_file(root: &Path, path: &str, text: &str) {
    let path = root.join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

/// A git command for `root`, with a committer identity.
pub fn create_git_command(programs: &Programs, root: &Path) -> Command {
    let mut git = programs.create_command("git");
    git.current_dir(root).args(["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]);
    git
}

#[track_caller]
pub fn run_checked(command: &mut Command) {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
}
