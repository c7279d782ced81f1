//! The files that a git command names and changes. The files that a merge or a branch switch
//! changes cannot be derived from the command line.

use bridle_shell::Word;

use super::programs::{list_copy_changes, list_diff_changes};
use super::{FileOperation, PathChange, create_changes};
use crate::git::GitCommand;

const MAX_FILES: usize = 256;

pub(super) fn list_changes(git: &GitCommand) -> Vec<PathChange> {
    let mut changes = if git.is_dry_run() { Vec::new() } else { list_relative_changes(git) };
    if git.global.contains("-C") {
        let dir = git.resolve_directory();
        // `dir` is copied into each path, so files above the limit become one change to `dir`.
        if changes.len() > MAX_FILES {
            changes.truncate(MAX_FILES);
            changes.extend(create_changes([&Word::from_literal(".")], &FileOperation::Written));
        }
        for PathChange { file, .. } in &mut changes {
            let path = file.to_absolute_path(dir.as_deref());
            *file = path.map_or(Word::from_unknown_variable("…"), |path| {
                Word::from_path(&path).with_glob(file.is_glob)
            });
        }
    }
    changes
}

fn list_relative_changes(git: &GitCommand) -> Vec<PathChange> {
    let options = &git.options;
    let skip_operands = |index| options.get_operands_from(index).iter().copied();
    match git.subcommand {
        "rm" if !git.has_option("--cached") => {
            create_changes(skip_operands(0), &FileOperation::Removed)
        }
        "mv" => list_copy_changes(options, true),
        "restore" if git.has_option("-W --worktree") || !git.has_option("-S --staged") => {
            create_changes(skip_operands(0), &FileOperation::Written)
        }
        "checkout" if !options.contains("-b -B --orphan") => create_changes(
            skip_operands(options.separator_index.unwrap_or(1)),
            &FileOperation::Written,
        ),
        "clean" => create_changes(skip_operands(0), &FileOperation::Written),
        "apply" if !git.has_option("--check --stat --numstat --cached") => {
            list_diff_changes(git.command)
        }
        "init" => create_changes(skip_operands(0).take(1), &FileOperation::CreatedDirectory),
        "clone" => create_changes(skip_operands(1).take(1), &FileOperation::Written),
        "worktree" if options.get_operand(0) == "add" => {
            create_changes(skip_operands(1).take(1), &FileOperation::Written)
        }
        "archive" | "format-patch" => create_changes(
            options.get_value("-o --output --output-directory"),
            &FileOperation::Written,
        ),
        "diff" | "log" | "show" => {
            create_changes(options.get_value("--output"), &FileOperation::Written)
        }
        "update-index" if options.get_value("--chmod").is_some_and(|mode| mode.text == "-x") => {
            create_changes(skip_operands(0), &FileOperation::MadeNonExecutable)
        }
        _ => Vec::new(),
    }
}
