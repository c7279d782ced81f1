//! A finding with its cause and its repair.

use std::ops::Range;

use bridle_core::finding::Finding;
use bridle_core::path::{get_extension, get_file_name, to_relative_path};

use crate::history_index::{HistoryIndex, RenameResult, Renames};
use crate::path_index::PathIndex;

/// A finding with the data needed to confirm and repair it.
#[derive(Debug, Clone, PartialEq)]
pub struct Diagnostic {
    /// The finding to report.
    pub finding: Finding,
    pub(crate) repair: Option<Repair>,
    /// The index in the [`HistoryIndex`] of the commit that caused the finding.
    pub cause: Option<usize>,
    /// The finding is dropped if one of these paths exists on disk or is ignored by git.
    pub suppressing_paths: Vec<String>,
    /// The removed path that the finding refers to.
    pub removed: Option<RemovedPath>,
}

/// An automatic change to the file of a finding.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Repair {
    /// Replaces the byte range with the text.
    Replace(Range<usize>, String),
    /// Moves the file to this path.
    Move(String),
}

/// A file or directory that a commit removed.
#[derive(Debug, Clone, PartialEq)]
pub struct RemovedPath {
    /// The path before the removal.
    pub path: String,
    /// The text to replace if the path was renamed.
    literal: Option<PathLiteral>,
}

/// A path as it is written in a document.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct PathLiteral {
    pub span: Range<usize>,
    pub text: String,
    /// The base directory, or `None` if `text` is only a path suffix.
    pub base: Option<String>,
}

impl From<Finding> for Diagnostic {
    fn from(finding: Finding) -> Self {
        Self { finding, repair: None, cause: None, suppressing_paths: Vec::new(), removed: None }
    }
}

impl Diagnostic {
    pub(crate) fn with_repair(self, repair: impl Into<Option<Repair>>) -> Self {
        Self { repair: repair.into(), ..self }
    }

    pub(crate) fn with_suppressing_path(mut self, path: impl Into<String>) -> Self {
        self.suppressing_paths.push(path.into());
        self
    }

    /// Sets `cause` to the commit that removed `path`, if there is one.
    pub(crate) fn with_removal(
        mut self,
        path: &str,
        literal: Option<PathLiteral>,
        history: &HistoryIndex,
    ) -> Self {
        self.cause = history.find_removal(path);
        self.removed = self.cause.map(|_| RemovedPath { path: path.to_owned(), literal });
        self
    }

    /// Adds the causing commit to the message and, if the path was renamed, a hint and a repair.
    pub fn add_evidence(&mut self, history: &HistoryIndex, tree: &PathIndex, renames: &Renames) {
        let (Some(index), Some(RemovedPath { path, literal })) = (self.cause, self.removed.take())
        else {
            return;
        };
        let (commit, finding) = (history.get_commit(index), &mut self.finding);
        let is_target =
            finding.target.as_ref().is_some_and(|target| target.trim_end_matches('/') == path);
        let object = if is_target { "it" } else { &path };
        if let RenameResult::Moved(new) = history.follow_renames(&path, tree, renames) {
            finding.message += &format!(": {commit} moved {object}");
            finding.hint = Some(format!("The new path is `{new}`."));
            self.repair = literal.map(|literal| literal.replace_path(&path, &new));
            return;
        }
        finding.message += &format!(": {commit} removed {object}");
        if let Some(candidate) = find_unique_by_file_name(tree, &path) {
            finding.hint = Some(format!("Did you mean `{candidate}`?"));
        }
    }
}

impl PathLiteral {
    /// Replaces `old` with `new`, preserving the literal's base directory and any omitted
    /// extension.
    pub fn replace_path(self, old: &str, new: &str) -> Repair {
        let mut text = match self.base {
            Some(base) => to_relative_path(&base, new),
            None if !self.text.contains('/') && get_file_name(old) != get_file_name(new) => {
                get_file_name(new).to_owned()
            }
            None => new.to_owned(),
        };
        if let Some(extension) = get_extension(new)
            .filter(|_| get_file_name(&self.text).len() < get_file_name(old).len())
        {
            text.truncate(text.len() - extension.len() - 1);
        }
        Repair::Replace(self.span, text)
    }
}

/// Returns the file in `tree` with the same file name as `path`, if there is exactly one.
pub(crate) fn find_unique_by_file_name<'a>(tree: &'a PathIndex, path: &str) -> Option<&'a str> {
    get_extension(path)?;
    let mut matches = tree
        .find_by_suffix(get_file_name(path))
        .filter(|other| get_file_name(other) == get_file_name(path));
    matches.next().filter(|_| matches.next().is_none())
}
