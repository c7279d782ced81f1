//! The file writes that can be inferred from a command line.

use std::path::PathBuf;

use bridle_guards::{FileOperation, GuardContext, PathChange};
use hooks::shell::{Command, Input};
use saga::prelude::*;

use super::effects::{filter_directories, list_tracked_files};

/// Paths beyond this count are checked by name only, without reading the file system.
pub(super) const MAX_RESOLVED_PATHS: usize = 256;

/// One change to a local file or directory.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct FileWrite {
    /// Absolute, with symlinks resolved.
    pub path: PathBuf,
    pub operation: FileOperation,
}

pub(super) fn list_writes(commands: &[Command], guard_context: &GuardContext) -> Vec<FileWrite> {
    let mut writes = Vec::new();
    for command in commands.iter().filter(|command| !command.is_remote) {
        for change in bridle_guards::list_changes(command) {
            let paths = change.resolve_paths(command, guard_context).into_iter();
            writes
                .extend(paths.map(|path| FileWrite { path, operation: change.operation.clone() }));
        }
    }
    writes
}

/// The files that `writes` change inside directories: a file that is copied into a directory, and
/// the tracked files of a directory that is removed or moved.
#[saga]
pub(super) async fn expand_directories(
    writes: &[FileWrite],
    guard_context: &GuardContext,
) -> Vec<PathBuf> {
    let candidates = writes.iter().take(MAX_RESOLVED_PATHS).filter(|it| {
        matches!(
            it.operation,
            FileOperation::RemovedRecursively | FileOperation::Moved | FileOperation::CopiedFrom(_)
        ) && guard_context.strip_project_root(&it.path).is_some()
    });
    let paths: Vec<PathBuf> = candidates.clone().map(|it| it.path.clone()).collect();
    if paths.is_empty() {
        return paths;
    }
    let directories = yield_!(Call(filter_directories(paths)));
    let (mut nested_paths, mut removed) = (Vec::new(), Vec::new());
    for FileWrite { path, operation: how } in candidates.filter(|it| directories.contains(&it.path))
    {
        match how {
            FileOperation::CopiedFrom(source) => nested_paths.push(path.join(source.file_name())),
            _ => removed.push(path.clone()),
        }
    }
    if !removed.is_empty() {
        nested_paths
            .extend(yield_!(Call(list_tracked_files(guard_context.project.root.clone(), removed))));
    }
    nested_paths
}

/// Whether `command` visibly writes `text` to a file that satisfies `is_target`.
pub(super) fn writes_text(
    command: &Command,
    text: &str,
    is_target: impl Fn(&PathChange) -> bool,
) -> bool {
    let in_script = command.args().iter().any(|arg| arg.text.contains(text))
        || matches!(&command.input, Input::Heredoc(code) if code.text.contains(text));
    let in_output = command.output_text.as_ref().is_some_and(|printed| printed.contains(text));
    let has_text = |change: &PathChange| {
        if change.operation == FileOperation::Edited { in_script } else { in_output }
    };
    (in_script || in_output)
        && bridle_guards::list_changes(command).iter().any(|it| has_text(it) && is_target(it))
}
