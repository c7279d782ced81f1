//! Determines which violations in a new version of a file were added.
//!
//! Each old violation is paired with at most one new violation. In order of preference, the new one
//! 1. is on the same, unchanged line;
//! 2. has the same text, ignoring whitespace, and [was moved](ViolationFingerprint::is_moved_to);
//! 3. is in the same hunk and is similar, so the violation was edited in place;
//! 4. has the same text in another file and was moved, if several files are compared.
//!
//! A line diff also aligns equal lines of unrelated code, so 1 and 3 check the [`CodeContext`](super::context::CodeContext) too.

use std::collections::HashMap;
use std::hash::Hash;

use bridle_core::hash::compute_hash;
use serde::{Deserialize, Serialize};

use super::context::BlockTree;
use super::fingerprint::ViolationFingerprint;
use super::line_diff::LineDiff;
use super::text::Text;
use super::violation::{CheckResult, UnparsedFile, Violation};

/// The maximum number of old violations in one group that a new violation is compared with.
const MAX_CANDIDATES: usize = 32;

/// The stored state of a file, from which a later comparison identifies its old violations.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileBaseline {
    /// A hash of each line.
    lines: Vec<u32>,
    marks: Vec<ViolationFingerprint>,
    /// Whether parsing failed, so that the violations of `code` entries are unknown.
    is_unparsed: bool,
}

impl FileBaseline {
    /// The file's [`Text::hash_lines`], unless they were dropped.
    pub fn lines(&self) -> &[u32] {
        &self.lines
    }

    /// Drops the line hashes before storage, if the file has no violations.
    pub fn into_compact(self) -> Self {
        if self.marks.is_empty() && !self.is_unparsed { Self::default() } else { self }
    }
}

/// The violations of one file, including suppressed violations.
#[derive(Debug, Clone, Default)]
pub struct FileViolations {
    lines: Vec<u32>,
    result: CheckResult,
}

impl FileViolations {
    pub(crate) fn new(text: &Text, mut result: CheckResult) -> Self {
        if !result.violations.is_empty() {
            let blocks = BlockTree::new(text);
            for Violation { fingerprint, .. } in &mut result.violations {
                let index = fingerprint.line - 1;
                fingerprint.context = blocks.build_context(index, &fingerprint.columns);
                fingerprint.scope_index = blocks.find_scope(index);
                fingerprint.is_self_contained &= !blocks.is_clause(index);
            }
        }
        Self { lines: text.hash_lines(), result }
    }

    /// The file's [`Text::hash_lines`].
    pub fn lines(&self) -> &[u32] {
        &self.lines
    }

    /// Whether the file was fully checked and has no violations.
    pub fn is_clean(&self) -> bool {
        self.result.is_clean()
    }

    /// Drops everything that a later comparison does not need.
    pub fn into_baseline(self) -> FileBaseline {
        FileBaseline {
            lines: self.lines,
            is_unparsed: !self.result.unparsed.is_empty(),
            marks: self
                .result
                .violations
                .into_iter()
                .map(|violation| violation.fingerprint)
                .collect(),
        }
    }
}

/// The unpaired old and new violations of one or more files.
#[derive(Debug, Default)]
pub struct Comparison {
    added: Vec<Violation>,
    removed: Vec<ViolationFingerprint>,
    unparsed: Vec<UnparsedFile>,
}

impl Comparison {
    /// Compares two versions of one file.
    pub fn new(old: FileBaseline, new: FileViolations) -> Self {
        let CheckResult { violations: mut added, mut unparsed } = new.result;
        if old.is_unparsed {
            if old.lines == new.lines {
                unparsed.clear();
            }
            // These may have existed in the unparsed old version, and existing violations never
            // block.
            let unknown = added.extract_if(.., |new| !new.is_regex_match).last();
            unparsed.extend(unknown.map(|new| UnparsedFile(new.file.to_string())));
        }
        let mut comparison = Self { added, removed: old.marks, unparsed };
        if comparison.added.is_empty() && comparison.removed.is_empty() {
            return comparison;
        }
        let diff = LineDiff::new(&old.lines, &new.lines);
        comparison.removed.iter_mut().for_each(|old| old.record_change(&diff.old, &diff.new));
        comparison
            .added
            .iter_mut()
            .for_each(|new| new.fingerprint.record_change(&diff.new, &diff.old));
        let get_old_position =
            |old: &ViolationFingerprint| (old.entry, diff.old.get_position(old.line - 1));
        let get_new_position =
            |new: &ViolationFingerprint| (new.entry, diff.new.get_position(new.line - 1));
        let is_same_code = |old: &ViolationFingerprint, new: &ViolationFingerprint| {
            !old.context.is_other_code(&new.context, |line| diff.is_retained(line))
        };
        comparison.pair_violations(get_old_position, get_new_position, |old, new| {
            !diff.new.is_changed(new.line - 1) && is_same_code(old, new)
        });
        comparison.pair_moved();
        comparison.pair_violations(get_old_position, get_new_position, |old, new| {
            old.is_similar(new) && is_same_code(old, new)
        });
        comparison
    }

    /// Combines the comparisons of disjoint sets of files.
    pub fn merge(mut self, other: Self) -> Self {
        self.added.extend(other.added);
        self.removed.extend(other.removed);
        self.unparsed.extend(other.unparsed);
        self
    }

    /// The added, unsuppressed violations, sorted by file and line.
    pub fn into_added(self) -> CheckResult {
        let result = self.into_unpaired().0;
        CheckResult { violations: filter_reportable(result.violations), ..result }
    }

    /// The added violations, including suppressed ones, and the removed violations.
    pub(crate) fn into_unpaired(mut self) -> (CheckResult, Vec<ViolationFingerprint>) {
        self.added.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        self.pair_moved();
        self.removed.retain(|old| !old.allowed);
        (CheckResult { violations: self.added, unparsed: self.unparsed }, self.removed)
    }

    /// Tries the most selective grouping first, since thousands of violations can have equal text.
    fn pair_moved(&mut self) {
        let groupings: [fn(&ViolationFingerprint) -> u64; 3] = [
            |fingerprint| compute_hash((fingerprint.key, &fingerprint.context)),
            |fingerprint| compute_hash((fingerprint.key, fingerprint.context.scope())),
            |fingerprint| fingerprint.key,
        ];
        for grouping in groupings {
            self.pair_violations(grouping, grouping, ViolationFingerprint::is_moved_to);
        }
    }

    /// Removes each pair of an old and a new violation that share a group and satisfy `is_pair`.
    fn pair_violations<G: Hash + Eq>(
        &mut self,
        old_group: impl Fn(&ViolationFingerprint) -> G,
        new_group: impl Fn(&ViolationFingerprint) -> G,
        is_pair: impl Fn(&ViolationFingerprint, &ViolationFingerprint) -> bool,
    ) {
        let mut groups: HashMap<G, Vec<ViolationFingerprint>> = HashMap::new();
        for old in self.removed.drain(..).rev() {
            groups.entry(old_group(&old)).or_default().push(old);
        }
        self.added.retain(|Violation { fingerprint: new, .. }| {
            let Some(candidates) = groups.get_mut(&new_group(new)) else { return true };
            let index = (0..candidates.len()).rev().take(MAX_CANDIDATES).find(|&index| {
                candidates[index].can_pair_with(new) && is_pair(&candidates[index], new)
            });
            index.map(|index| candidates.remove(index)).is_none()
        });
        self.removed.extend(groups.into_values().flatten());
        self.removed.sort_by_key(|old| (old.line, old.key));
    }
}

/// Removes suppressed violations and duplicates: as in ripgrep, a regex reports a line once.
pub fn filter_reportable(mut violations: Vec<Violation>) -> Vec<Violation> {
    violations.retain(|violation| !violation.fingerprint.allowed);
    violations.dedup_by(|a, b| {
        a.is_regex_match
            && (&a.file, a.line, a.fingerprint.entry) == (&b.file, b.line, b.fingerprint.entry)
    });
    violations
}
