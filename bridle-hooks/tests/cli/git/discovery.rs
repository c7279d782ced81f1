//! Repository discovery starts no process, and agrees with git.

use std::path::PathBuf;

use bridle::io::git::find_repository;
use pretty_assertions::assert_eq;

use crate::sandbox::{ProcessOutput, Sandbox};

/// Each script runs in an empty directory `a` inside a repository.
const LAYOUTS: &[&str] = &[
    "true",
    "git init -q",
    "git init -q --object-format=sha256",
    "git init -q --separate-git-dir ../separate",
    "git init -q --bare",
    "git init -q --bare; git config core.bare false; git config core.worktree .",
    "git worktree add -q --detach .",
    "git worktree add -q --detach .; rm -r ../../.git/worktrees",
    "git worktree add -q --detach .; echo missing >$(git rev-parse --git-dir)/commondir",
    "mkdir .git",
    "mkdir .git; echo 'ref: refs/heads/main' >.git/HEAD",
    "git init -q; rm -r .git/objects",
    "git init -q; rm -r .git/refs",
    "git init -q; rm .git/HEAD",
    "git init -q; echo nonsense >.git/HEAD",
    "git init -q; echo 'ref: heads/main' >.git/HEAD",
    "git init -q; printf 'ref:\\trefs/heads/main' >.git/HEAD",
    "git init -q; git -C .. rev-parse HEAD >.git/HEAD",
    "git init -q; git -C .. rev-parse --short HEAD >.git/HEAD",
    "git init -q; git -c core.preferSymlinkRefs=true symbolic-ref HEAD refs/heads/other",
    "touch .git",
    "echo 'gitdir: missing' >.git",
    "git init -q ../b; echo 'gitdir: ../b/.git' >.git",
    "git init -q ../b; printf 'gitdir: ../b/.git\\r\\n' >.git",
    "git init -q ../b; echo 'gitdir:../b/.git' >.git",
    "git init -q ../b; echo 'gitdir: ../b/.git ' >.git",
];

#[test]
fn discovery_agrees_with_git_on_each_layout() {
    let project = Sandbox::new();
    project.commit_all("Start");
    for (index, script) in LAYOUTS.iter().enumerate() {
        let top = project.get_path(format!("{index}/a"));
        std::fs::create_dir_all(&top).unwrap();
        ProcessOutput::from_command(
            project.build_command("sh").args(["-ec", script]).current_dir(&top),
            "",
        )
        .assert_exit_code(0);
        std::fs::create_dir(top.join("child")).unwrap();
        for directory in [top.join("child"), top] {
            let mut git = project.build_command("git");
            git.args(["-c", "safe.bareRepository=explicit", "rev-parse", "--show-toplevel"]);
            let output = ProcessOutput::from_command(git.current_dir(&directory), "");
            let expected = (output.exit_code == 0).then(|| PathBuf::from(output.stdout.trim()));
            assert_eq!(find_repository(&directory).map(|it| it.work_tree), expected, "{script}");
        }
    }
}

#[test]
fn an_invalid_git_directory_in_a_parent_is_not_the_root() {
    for invalid_file in [".git/description", ".git/HEAD", ".git"] {
        let project = Sandbox::without_git();
        let rule = "---\nenforce:\n  - {pattern: TODO, message: Do it.}\n---\nNo notes.\n";
        project.write_file(invalid_file, "").write_file("outside.ts", "TODO\n");
        project.write_file("app/.claude/rules/todo.md", rule).write_file("app/a.ts", "TODO\n");
        let report =
            project.run_bridle(&["audit", "--json", "-C", "app"]).assert_exit_code(1).parse_json();
        assert_eq!(report["findings"][0]["file"], "a.ts", "{invalid_file}");
    }
}
