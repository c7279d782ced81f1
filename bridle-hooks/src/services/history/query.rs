//! The parameters of a history query.

use std::collections::BTreeMap;

/// A selection of commits. The default selects all ancestors of `HEAD`.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct HistoryQuery {
    /// The commits or ranges to start from, instead of `HEAD`.
    pub revisions: Vec<String>,
    /// Selects only the changes to these files and directories.
    pub paths: Vec<String>,
    /// The maximum number of commits to examine, including those that do not change `paths`.
    pub limit: Option<usize>,
    /// Selects only the commits after this Unix timestamp.
    pub after: Option<i64>,
    /// Reading stops when the condition of every file in this map is satisfied.
    pub until: BTreeMap<String, StopCondition>,
}

/// The commit at which a file's history is sufficient.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StopCondition {
    /// The last commit that changed the file.
    LastChange,
    /// The commit that added the file.
    Addition,
}
