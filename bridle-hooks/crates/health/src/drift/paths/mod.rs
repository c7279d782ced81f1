//! Mentioned paths that do not exist.

mod checker;
mod list_heuristic;
mod resolution;
mod unknown;
pub(crate) mod unresolved;

use std::collections::HashSet;

use bridle_core::path::list_ancestors;

use self::checker::PathChecker;
use self::resolution::{UnresolvedPath, is_quoted_file, match_removed_path};
use self::unresolved::UnresolvedPaths;
use crate::diagnostic::Diagnostic;
use crate::history_index::HistoryIndex;
use crate::mention::{Markup, Mention};
use crate::path_index::PathIndex;
use crate::project_state::ProjectState;
use crate::source::SourceDocument;

pub(crate) fn check_paths(state: &ProjectState, history: &HistoryIndex) -> Vec<Diagnostic> {
    let documents = state.iter_documents();
    documents
        .flat_map(|(source, paths)| check_document(source, paths, &state.tree, history))
        .collect()
}

fn check_document(
    source: &SourceDocument,
    paths: &UnresolvedPaths,
    tree: &PathIndex,
    history: &HistoryIndex,
) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    let relevance = paths.compute_relevance(source, tree, history);
    let created = paths.iter_missing(source).filter(|mention| is_quoted_file(mention));
    let created = created
        .filter(|mention| source.get_sentence(mention).describes_creation())
        .map(|mention| mention.name.as_str())
        .collect();
    let checker = PathChecker { source, tree, history, relevance, created };
    let (mut reported, mut confirmed, mut skipped) = (None, HashSet::new(), Vec::new());
    for &entry in &paths.mentions {
        let mention = &source.mentions[entry.index];
        // The entries below a reported directory of a directory tree are not reported again.
        let is_inside =
            |dir: &Mention| list_ancestors(&mention.name).any(|ancestor| ancestor == dir.name);
        if mention.markup == Markup::DirectoryTree && reported.is_some_and(is_inside) {
            continue;
        }
        let diagnostic = match match_removed_path(source, mention, history) {
            Some(removal) => {
                let diagnostic = checker.check_removed(mention, &removal, entry);
                if diagnostic.is_some() {
                    confirmed.insert(&mention.name);
                } else {
                    skipped.push((mention, removal, entry));
                }
                diagnostic
            }
            None if entry.is_suffix => None,
            None => checker.check_unknown(mention, entry),
        };
        reported = diagnostic.as_ref().map(|_| mention).or(reported);
        diagnostics.extend(diagnostic);
    }
    // Report every mention of a confirmed path, so that the repair replaces all of them.
    for (mention, removal, entry) in skipped {
        if confirmed.contains(&mention.name) {
            let entry = UnresolvedPath { is_corroborated: true, ..entry };
            diagnostics.extend(checker.check_removed(mention, &removal, entry));
        }
    }
    diagnostics
}
