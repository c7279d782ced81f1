//! The identity of a violation across versions of a file.

use std::ops::Range;

use bridle_core::hash::compute_hash;
use serde::{Deserialize, Serialize};

use super::context::CodeContext;
use super::line_diff::DiffSide;
use super::text::split_words;

/// Matches can nest, so only a prefix of each is hashed. This keeps the total cost linear.
const MAX_HASHED_BYTES: usize = 1024;
const MAX_HASHED_WORDS: usize = 16;

/// Identifies a violation by hashes only, so that it can be stored without leaking matched text.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ViolationFingerprint {
    pub(crate) entry: u64,
    /// The entry and the violating text.
    pub(crate) key: u64,
    pub(crate) line: usize,
    /// The byte offsets of the violating text from the start of `line`.
    #[serde(skip)]
    pub(crate) columns: Range<usize>,
    /// The number of lines that the violating text spans.
    pub(crate) line_count: usize,
    /// Hashes of the matched words that do not occur in the check's source.
    pub(crate) words: Vec<u32>,
    /// Whether a `bridle:allow` comment suppresses the violation.
    pub(crate) allowed: bool,
    /// Whether the violation can move on its own: it has words that are not in the check's source,
    /// and is not a clause.
    pub(crate) is_self_contained: bool,
    /// Set by `Inspection::new`, like `scope_index`. A plain scan does not need it.
    pub(crate) context: CodeContext,
    /// The index of the line that opens the enclosing function.
    pub(crate) scope_index: Option<usize>,
    /// Set by `Comparison::new`.
    pub(crate) change: ChangeFlags,
}

/// How the lines around a violation differ from the other version of its file.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ChangeFlags {
    /// The other version has no code in its position.
    is_unreplaced: bool,
    /// No adjacent line was removed or added with the violation.
    is_alone: bool,
    /// The header of its function was removed or added too.
    includes_scope: bool,
}

impl ViolationFingerprint {
    /// `identity` is the text that moves with the violation.
    pub(crate) fn new(entry: u64, check_source: &str, identity: &str, matched: &str) -> Self {
        let get_prefix_len = |text: &'_ str| text.floor_char_boundary(MAX_HASHED_BYTES);
        let normalized: String = identity[..get_prefix_len(identity)].split_whitespace().collect();
        let is_distinctive = |word: &&str| word.len() == 1 || !check_source.contains(word);
        let distinctive_words = split_words(&matched[..get_prefix_len(matched)])
            .filter(is_distinctive)
            .take(MAX_HASHED_WORDS);
        Self {
            entry,
            key: compute_hash((entry, normalized)),
            line_count: identity[..get_prefix_len(identity)].lines().count(),
            words: distinctive_words.map(|word| compute_hash(word) as u32).collect(),
            is_self_contained: split_words(&identity[..get_prefix_len(identity)])
                .any(|word| is_distinctive(&word)),
            ..Self::default()
        }
    }

    /// Whether `new` is this removed violation in another position: its adjacent code or its
    /// function moved too, or it is a statement that was cut and pasted alone.
    pub(crate) fn is_moved_to(&self, new: &Self) -> bool {
        let is_function_moved = self.change.includes_scope
            && new.change.includes_scope
            && self.context.scope() == new.context.scope();
        let is_statement_moved = self.is_self_contained
            && self.change.is_unreplaced
            && (self.change.is_alone || new.change.is_alone);
        self.key == new.key
            && (is_function_moved || is_statement_moved || self.context.is_similar(&new.context))
    }

    pub(crate) fn record_change(&mut self, own: &DiffSide, other: &DiffSide) {
        let index = self.line - 1;
        self.change = ChangeFlags {
            is_unreplaced: own.is_changed(index)
                && other.count_exclusive(own.get_position(index)) == 0,
            is_alone: own.is_whole_hunk(index..index + self.line_count),
            includes_scope: self.scope_index.is_some_and(|scope| own.is_changed(scope)),
        };
    }

    /// Removing the suppression of a violation counts as adding the violation.
    pub(crate) fn can_pair_with(&self, new: &Self) -> bool {
        self.entry == new.entry && (new.allowed || !self.allowed)
    }

    pub(crate) fn is_similar(&self, other: &Self) -> bool {
        let shared_count = self.words.iter().filter(|word| other.words.contains(word)).count();
        2 * shared_count >= self.words.len().min(other.words.len())
    }
}
