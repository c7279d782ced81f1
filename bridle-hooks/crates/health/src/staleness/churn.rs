//! Counts the commits in a rule's scope since the rule last changed.

use std::collections::HashMap;

use bridle_core::classify::detect_language;
use bridle_harness::{Rule, ScopeSet};

use crate::history::History;

#[derive(Clone, Copy, Default)]
pub(super) struct Churn {
    /// For a rule without globs, only commits that change source files count.
    pub commits: usize,
    /// Whether the history includes the rule's last change.
    pub is_complete: bool,
}

/// Computes the churn of each of `rules` in one pass over `history`.
pub(super) fn compute_churn(rules: &[&Rule], history: &History) -> Vec<Churn> {
    let scopes = ScopeSet::new(rules.iter().map(|rule| &rule.scope));
    let mut by_file = HashMap::<&str, Vec<usize>>::new();
    for (index, rule) in rules.iter().enumerate() {
        by_file.entry(rule.canonical_path()).or_default().push(index);
    }
    let mut churn = vec![Churn::default(); rules.len()];
    let mut counted_at = vec![None; rules.len()];
    for (commit_index, commit) in history.commits.iter().enumerate() {
        for index in commit.iter_paths().filter_map(|path| by_file.get(path)).flatten() {
            churn[*index].is_complete = true;
        }
        for path in commit.iter_paths() {
            let should_count = |index: usize| {
                !churn[index].is_complete
                    && counted_at[index] != Some(commit_index)
                    && (rules[index].scope.has_globs() || detect_language(path).is_some())
            };
            for index in scopes.find_matching(path, should_count).collect::<Vec<_>>() {
                churn[index].commits +=
                    usize::from(counted_at[index].replace(commit_index) != Some(commit_index));
            }
        }
    }
    churn
}
