//! The line diff of two versions of a file, each given as line hashes.

use std::collections::HashMap;
use std::ops::Range;

use bridle_core::hash::compute_hash;
use similar::{Algorithm, DiffOp, capture_diff_slices};

/// The position of a line, in terms that both versions share.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Position {
    /// The line's index in the old version.
    Unchanged(usize),
    /// The index of the hunk that contains the line.
    Changed(usize),
}

/// One version's lines.
#[derive(Default)]
pub struct DiffSide {
    positions: Vec<Position>,
    /// Whether each line was really removed or added, not just moved within the file.
    is_exclusive: Vec<bool>,
    /// The number of such lines in each hunk.
    exclusive_counts: HashMap<Position, usize>,
}

impl DiffSide {
    pub fn get_position(&self, index: usize) -> Option<Position> {
        self.positions.get(index).copied()
    }

    pub fn is_changed(&self, index: usize) -> bool {
        matches!(self.get_position(index), Some(Position::Changed(_)))
    }

    /// How many lines of the hunk at `position` only this version has.
    pub fn count_exclusive(&self, position: Option<Position>) -> usize {
        position.and_then(|position| self.exclusive_counts.get(&position)).copied().unwrap_or(0)
    }

    /// Whether `lines` changed, and their hunk has no other line that only this version has.
    pub fn is_whole_hunk(&self, lines: Range<usize>) -> bool {
        let hunk_count = self.count_exclusive(self.get_position(lines.start));
        let own_count =
            lines.clone().filter(|&index| self.is_exclusive.get(index) == Some(&true)).count();
        self.is_changed(lines.start) && hunk_count <= own_count
    }

    fn push(&mut self, position: Position, is_exclusive: bool) {
        self.positions.push(position);
        self.is_exclusive.push(is_exclusive);
        if is_exclusive {
            *self.exclusive_counts.entry(position).or_default() += 1;
        }
    }
}

#[derive(Default)]
pub struct LineDiff {
    pub old: DiffSide,
    pub new: DiffSide,
    /// For each line hash except the blank line's, its count in the new version minus the old.
    count_deltas: HashMap<u32, isize>,
}

impl LineDiff {
    pub fn new(old: &[u32], new: &[u32]) -> Self {
        let mut diff = Self::default();
        for (lines, delta) in [(old, -1), (new, 1)] {
            lines.iter().for_each(|&line| *diff.count_deltas.entry(line).or_default() += delta);
        }
        diff.count_deltas.insert(compute_hash("") as u32, 0);
        for (hunk, op) in capture_diff_slices(Algorithm::Myers, old, new).iter().enumerate() {
            if let DiffOp::Equal { .. } = op {
                for position in op.old_range().map(Position::Unchanged) {
                    diff.old.push(position, false);
                    diff.new.push(position, false);
                }
                continue;
            }
            for line in &old[op.old_range()] {
                diff.old.push(Position::Changed(hunk), diff.count_deltas[line] < 0);
            }
            for line in &new[op.new_range()] {
                diff.new.push(Position::Changed(hunk), diff.count_deltas[line] > 0);
            }
        }
        diff
    }

    /// Whether the new version has every occurrence of the old version's `line`.
    pub fn is_retained(&self, line: u32) -> bool {
        self.count_deltas.get(&line).is_some_and(|&delta| delta >= 0)
    }
}
