//! Detected values and their sources.

use serde::Serialize;

/// A detected value and its source.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Fact<T> {
    /// The detected value.
    pub value: T,
    /// The file, flag or answer that provided `value`.
    pub source: String,
}

impl<T> Fact<T> {
    /// A fact from `source`.
    pub fn new(value: impl Into<T>, source: impl Into<String>) -> Self {
        Self { value: value.into(), source: source.into() }
    }
}

/// The inputs to detection that come from git and the file system, not from file contents.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Repository {
    /// The name of the project directory. For a linked worktree, it is that of the main worktree.
    pub directory_name: String,
    /// The URL of the main remote.
    pub remote: Option<String>,
    /// The branch that changes are merged into.
    pub base_branch: Option<Fact<String>>,
}
