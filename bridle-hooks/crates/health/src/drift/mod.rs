//! References to things that no longer exist.
//!
//! Most unresolved names are routes, packages, examples or files to create. A finding therefore
//! requires one of two kinds of evidence:
//!
//! - A commit removed the target. The finding is an error and names the commit.
//! - The name is unambiguous and the text states that the target exists. The finding is a warning.

pub(crate) mod paths;
pub(crate) mod scripts;
pub mod symbols;

use std::collections::HashMap;

use super::history::ChangeKind;
use crate::history_index::HistoryIndex;

/// A file's content before one commit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FileVersion<'a> {
    /// The index of that commit.
    pub(crate) commit_index: usize,
    /// The path relative to the project root.
    pub path: &'a str,
    /// The blob id of the content.
    pub blob: &'a str,
}

/// File contents by path or by blob id.
pub type FileTexts = HashMap<String, String>;

impl<'a> FileVersion<'a> {
    /// Returns the replaced or deleted versions of the paths that `is_selected` accepts, newest
    /// first.
    fn list_matching(
        history: &'a HistoryIndex,
        mut is_selected: impl FnMut(&str) -> bool,
    ) -> Vec<Self> {
        (history.log.iter_changes())
            .filter(|(_, change)| change.kind != ChangeKind::Added && is_selected(&change.path))
            .map(|(commit_index, change)| Self {
                commit_index,
                path: &change.path,
                blob: &change.old_blob_id,
            })
            .collect()
    }
}
