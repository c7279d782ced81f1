//! Collects the paths in a document that do not exist.

use std::collections::HashSet;

use bridle_core::path::{get_parent, resolve_path};

use super::list_heuristic;
use super::resolution::{
    UnresolvedPath, is_file_path, is_quoted_file, is_resolvable, is_suffix_in, is_tool_output,
    match_removed_path, resolve_anchored,
};
use crate::history_index::HistoryIndex;
use crate::mention::{Markup, Mention, MentionKind};
use crate::path_index::PathIndex;
use crate::source::SourceDocument;

/// The paths in one document that do not exist relative to any of its base directories.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct UnresolvedPaths {
    pub(super) mentions: Vec<UnresolvedPath>,
    /// The number of mentioned files that exist.
    resolved_count: usize,
}

/// The degree to which a document refers to this project.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum DocumentRelevance {
    /// Most of the mentioned files never existed in the project.
    Unrelated,
    /// A skill, agent or command that could apply to any project.
    Generic,
    /// The document describes the project, or most of the mentioned files exist or existed in it.
    ProjectSpecific,
}

pub(crate) fn find_unresolved_paths(source: &SourceDocument, tree: &PathIndex) -> UnresolvedPaths {
    let mut result = UnresolvedPaths::default();
    for (index, mention) in source.mentions.iter().enumerate() {
        if !matches!(mention.kind, MentionKind::Path | MentionKind::AmbiguousPath) {
            continue;
        }
        let is_suffix = mention.markup != Markup::Link && is_suffix_in(tree, mention);
        // A bare file name matches in any directory, unless its section names a directory.
        let is_below =
            |dir: &str| tree.find_by_suffix(&mention.name).any(|path| path.starts_with(dir));
        let allows_any_directory =
            !mention.name.contains('/') && mention.section_dir.as_deref().is_none_or(is_below);
        let is_resolved =
            is_suffix && allows_any_directory || is_resolvable(source, mention, tree, is_suffix);
        // A skill's own files are not evidence that it refers to this project.
        let is_skill_file = || {
            !source.is_descriptive
                && resolve_path(get_parent(&source.path), &mention.name)
                    .is_some_and(|path| tree.has_path(&path))
        };
        result.resolved_count +=
            usize::from((is_resolved || is_suffix) && is_file_path(mention) && !is_skill_file());
        if !is_resolved {
            result.mentions.push(UnresolvedPath { index, is_suffix, is_corroborated: false });
        }
    }
    list_heuristic::mark_corroborated(source, &mut result.mentions);
    result
}

impl UnresolvedPaths {
    /// Yields the mentions that do not match even as a suffix.
    pub(crate) fn iter_missing<'a>(
        &self,
        source: &'a SourceDocument,
    ) -> impl Iterator<Item = &'a Mention> {
        let missing = self.mentions.iter().filter(|entry| !entry.is_suffix);
        missing.map(|entry| &source.mentions[entry.index])
    }

    /// Compares the number of mentioned files that exist or existed with the number that never did.
    pub(crate) fn compute_relevance(
        &self,
        source: &SourceDocument,
        tree: &PathIndex,
        history: &HistoryIndex,
    ) -> DocumentRelevance {
        let files = self.iter_missing(source).filter(|mention| is_file_path(mention));
        let (removed, unknown): (Vec<_>, Vec<_>) = files
            .partition(|mention| history.deleted.find_by_suffix(&mention.name).next().is_some());
        let known = self.resolved_count + removed.len();
        let unrelated = unknown.iter().filter(|mention| {
            is_quoted_file(mention) && resolve_anchored(source, mention, tree).is_none()
        });
        let unrelated = unrelated.map(|mention| &mention.name).collect::<HashSet<_>>().len();
        if unrelated >= 3 && unrelated > known {
            DocumentRelevance::Unrelated
        } else if source.is_descriptive || known > unknown.len() {
            DocumentRelevance::ProjectSpecific
        } else {
            DocumentRelevance::Generic
        }
    }

    /// Returns the paths to query in older history. Each pathspec slows git down, so only the most
    /// likely resolution of each quoted path is included.
    pub fn list_query_paths(
        &self,
        source: &SourceDocument,
        tree: &PathIndex,
        history: &HistoryIndex,
    ) -> Vec<String> {
        let is_quoted = |mention: &&Mention| {
            mention.kind == MentionKind::Path
                && matches!(mention.markup, Markup::CodeSpan | Markup::Link)
        };
        let unexplained = self
            .iter_missing(source)
            .filter(is_quoted)
            .filter(|mention| match_removed_path(source, mention, history).is_none());
        let resolve_mention =
            |mention: &Mention| match (&mention.section_dir, mention.name.contains('/')) {
                _ if mention.markup == Markup::Link => {
                    resolve_path(get_parent(&source.path), &mention.name)
                }
                (Some(dir), _) if tree.has_directory(dir) => resolve_path(dir, &mention.name),
                (_, true) => match resolve_anchored(source, mention, tree) {
                    Some((_, path)) => Some(path),
                    // The whole top-level directory may have been removed.
                    None if is_file_path(mention) => {
                        let top =
                            resolve_path(&source.harness_dir, mention.name.split('/').next()?)
                                .filter(|path| !tree.has_path(path))?;
                        if history.find_removal(&top).is_some() {
                            resolve_path(&source.harness_dir, &mention.name)
                        } else {
                            Some(top)
                        }
                    }
                    None => None,
                },
                _ => None,
            };
        unexplained.filter_map(resolve_mention).filter(|path| !is_tool_output(path)).collect()
    }
}
