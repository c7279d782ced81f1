//! Scanning a project's files for rule violations, in parallel.
//!
//! Each thread reads one file at a time into its own buffer. Binary files are counted and no
//! symlink is followed. Every other file in scope is either checked or listed in
//! [`Scan::unchecked`].

mod changes;
mod conversion;
mod omitted;
mod reader;
mod rename_detection;
mod snapshot;
#[cfg(test)]
mod tests;
mod traversal;
mod tree;
mod walk;

use bridle_rules::{CheckResult, UncheckedPath, Violation};
use serde::Serialize;

pub use self::changes::{filter_to_new_lines, scan_since};
pub use self::snapshot::{Snapshot, scan_since_snapshot, take_snapshot};
pub use self::tree::{
    list_ancestor_directories, require_paths, scan_files, scan_tree, scan_with_rules,
};

/// Receives the path and the content of each file, from several threads.
type Visitor<'v> = &'v (dyn Fn(&str, &[u8]) + Sync);

/// The result of a scan.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Scan {
    /// Sorted by file and line.
    #[serde(skip)]
    pub violations: Vec<Violation>,
    /// The number of checked files.
    pub files: usize,
    /// The number of binary files in scope.
    pub binary: usize,
    /// The files and directories that could not be checked, sorted by path.
    pub unchecked: Vec<UncheckedPath>,
}

impl Scan {
    fn add_file_result(&mut self, CheckResult { violations, unparsed }: CheckResult) {
        self.violations.extend(violations);
        self.unchecked.extend(unparsed.into_iter().map(UncheckedPath::from));
    }

    fn merge(&mut self, other: Self) {
        self.violations.extend(other.violations);
        self.files += other.files;
        self.binary += other.binary;
        self.unchecked.extend(other.unchecked);
    }

    fn into_sorted(mut self) -> Self {
        self.violations.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        self.unchecked.sort();
        self.unchecked.dedup();
        self
    }
}
