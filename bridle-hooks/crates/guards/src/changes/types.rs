//! The description of a change to a file.

use std::path::PathBuf;

use bridle_shell::{Command, Word};

use crate::context::GuardContext;

/// A change to one file or directory.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PathChange {
    /// The path as the command specifies it.
    pub file: Word,
    /// The operation on `file`.
    pub operation: FileOperation,
}

/// An operation on a file or directory.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum FileOperation {
    /// Non-recursive deletion, which fails on a non-empty directory.
    Removed,
    /// Recursive deletion.
    RemovedRecursively,
    /// The file is the source of a move.
    Moved,
    /// The file is truncated and rewritten.
    Replaced {
        /// Whether the new contents are the command's standard output.
        is_stdout: bool,
    },
    /// The file becomes a copy of, or a link to, the given source.
    CopiedFrom(Box<Word>),
    /// The file is appended to, or created if missing.
    Appended,
    /// The file is edited in place.
    Edited,
    /// The owner's execute permission is removed.
    MadeNonExecutable,
    /// An empty directory is created, unless the path exists.
    CreatedDirectory,
    /// The file or directory is modified in a way that the command line does not specify.
    Written,
}

impl PathChange {
    /// Whether the operation applies to a symlink itself rather than to its target.
    fn affects_symlink_itself(&self) -> bool {
        matches!(
            self.operation,
            FileOperation::Removed | FileOperation::RemovedRecursively | FileOperation::Moved
        ) && !self.file.text.ends_with('/')
            && !matches!(self.file.file_name(), "." | "..")
    }

    /// Returns the prefix of the path in which symlinks are followed.
    pub fn get_followed_path(&self) -> Word {
        if !self.affects_symlink_itself() {
            return self.file.clone();
        }
        let parent = self.file.text.rsplit_once('/').map_or(".", |(parent, _)| parent);
        let mut parent = self.file.with_text(parent).with_glob(false);
        parent.text.push('/');
        parent
    }

    /// Returns the changed absolute paths, with symlinks resolved if `context` has the lookup.
    pub fn resolve_paths(&self, command: &Command, context: &GuardContext) -> Vec<PathBuf> {
        let last = if self.affects_symlink_itself() { self.file.file_name() } else { "" };
        match context.get_resolved_paths(command, &self.get_followed_path()) {
            [resolved] if resolved.exists && self.operation == FileOperation::CreatedDirectory => {
                Vec::new()
            }
            resolved @ [_, ..] if self.file.is_known && !self.file.text.is_empty() => {
                resolved.iter().map(|it| it.canonical.join(last).components().collect()).collect()
            }
            _ => Vec::from_iter(command.resolve_path(&self.file)),
        }
    }
}

pub(super) fn create_changes<'a>(
    files: impl IntoIterator<Item = &'a Word>,
    operation: &FileOperation,
) -> Vec<PathChange> {
    files
        .into_iter()
        .map(|file| PathChange { file: file.clone(), operation: operation.clone() })
        .collect()
}
