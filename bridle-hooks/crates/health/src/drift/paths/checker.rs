//! Decides whether a mention of a removed path is drift.

use std::collections::HashSet;

use bridle_core::classify::detect_language;
use bridle_core::finding::{FindingKind, Severity};
use bridle_core::path::{get_extension, resolve_path};

use super::resolution::{RemovalMatch, UnresolvedPath, is_file_path, is_quoted_file};
use super::unresolved::DocumentRelevance;
use crate::diagnostic::{Diagnostic, PathLiteral};
use crate::history_index::HistoryIndex;
use crate::mention::{Markup, Mention, MentionKind};
use crate::path_index::PathIndex;
use crate::source::SourceDocument;

/// Directories that contain hand-written code and rarely tool output.
pub(super) const CODE_DIRECTORIES: [&str; 7] =
    ["src", "lib", "crates", "packages", "components", "internal", "pkg"];

/// The confidence that a mention refers to the removed path that it matches.
enum MatchConfidence {
    /// Reported unless the mention is an example that was written after the removal.
    Certain,
    /// Reported if the document predates the removal or states that the path exists.
    Likely,
    /// Reported if the document predates the removal.
    Possible,
    /// Reported if the document is unchanged since the removal.
    Weak,
    /// Never reported.
    None,
}

/// Checks the unresolved paths of one document.
pub(super) struct PathChecker<'a> {
    pub source: &'a SourceDocument,
    pub tree: &'a PathIndex,
    pub history: &'a HistoryIndex,
    pub relevance: DocumentRelevance,
    /// The files that the document instructs the reader to create.
    pub created: HashSet<&'a str>,
}

impl PathChecker<'_> {
    /// Checks a mention that matches a removed path.
    pub fn check_removed(
        &self,
        mention: &Mention,
        removal: &RemovalMatch,
        unresolved: UnresolvedPath,
    ) -> Option<Diagnostic> {
        let Self { source, history, .. } = self;
        let sentence = source.get_sentence(mention);
        let is_unchanged =
            history.is_unchanged_since(&source.path, removal.commit_index, self.tree);
        if sentence.describes_creation()
            || self.created.contains(mention.name.as_str())
            || sentence.describes_removal() && !is_unchanged
            || history.is_transient(&removal.path)
        {
            return None;
        }
        let was_valid = history.was_added_before(&source.path, removal.commit_index);
        let is_corroborated = unresolved.is_corroborated
            && self.relevance == DocumentRelevance::ProjectSpecific
            && sentence.is_literal_reference();
        let is_proven = match self.compute_confidence(mention, removal, unresolved.is_suffix) {
            _ if is_corroborated => true,
            MatchConfidence::Certain => was_valid || !sentence.introduces_example(),
            MatchConfidence::Likely => was_valid || sentence.asserts_existence(),
            MatchConfidence::Possible => was_valid,
            MatchConfidence::Weak => history
                .find_last_change(&source.path)
                .is_none_or(|changed| changed > removal.commit_index),
            MatchConfidence::None => false,
        };
        let (kind, severity) = (FindingKind::MissingPath, Severity::Error);
        is_proven.then(|| {
            Diagnostic::from(source.create_finding(mention, kind, severity, "no longer exists"))
                .with_removal(&removal.path, self.get_path_literal(mention, removal.base), history)
                .with_suppressing_path(&removal.path)
                .with_suppressing_path(
                    resolve_path(&source.harness_dir, &mention.name)
                        .unwrap_or(removal.path.clone()),
                )
        })
    }

    /// Confidence decreases for a partial path and for a document that is less specific to the
    /// project.
    fn compute_confidence(
        &self,
        mention: &Mention,
        removal: &RemovalMatch,
        is_suffix: bool,
    ) -> MatchConfidence {
        let Mention { name, markup, .. } = mention;
        let is_quoted = mention.kind == MentionKind::Path
            && matches!(markup, Markup::CodeSpan | Markup::Link | Markup::DirectoryTree);
        let (is_full_path, is_bare) = (removal.base.is_some(), !name.contains('/'));
        // `docs/tasks/{name}/` is a workflow's output directory, and `app/` could have any parent.
        let reference = self.source.get_reference_text(mention);
        let is_vague = reference.contains(['{', '<', '$', '…'])
            || self.source.text[mention.reference_span.end..].starts_with("..")
            || is_bare && (get_extension(name).is_none() || reference.ends_with('/'));
        // In prose, `docs/planning` may mean "docs or planning".
        let is_pair_of_words = *markup == Markup::Prose
            && reference.split_once('/').is_some_and(|(first, second)| {
                !CODE_DIRECTORIES.contains(&first)
                    && !second.is_empty()
                    && !second.contains(['.', '/'])
            });
        match self.relevance {
            _ if is_full_path && !is_suffix && is_quoted_file(mention) => MatchConfidence::Certain,
            DocumentRelevance::Unrelated => MatchConfidence::None,
            // A library's manual mentions common names such as `Cargo.toml`, and fictional
            // projects.
            _ if self.source.is_linked && is_bare && !is_multi_word_name(name) => {
                MatchConfidence::None
            }
            DocumentRelevance::Generic if self.source.is_linked && !is_quoted => {
                MatchConfidence::None
            }
            _ if is_vague && !self.source.is_descriptive => MatchConfidence::None,
            _ if is_full_path && removal.base == mention.section_dir.as_deref() => {
                MatchConfidence::Possible
            }
            // The path was moved into a subdirectory, so it still matches as a suffix.
            _ if is_suffix && is_full_path && is_quoted && !is_bare => MatchConfidence::Weak,
            _ if is_suffix => MatchConfidence::None,
            DocumentRelevance::Generic
                if is_full_path
                    && (is_file_path(mention)
                        || matches!(markup, Markup::CodeSpan | Markup::CodeSpanWord)) =>
            {
                MatchConfidence::Possible
            }
            DocumentRelevance::Generic
                if is_quoted_file(mention) || is_quoted && is_multi_word_name(name) =>
            {
                MatchConfidence::Possible
            }
            DocumentRelevance::Generic => MatchConfidence::None,
            DocumentRelevance::ProjectSpecific if is_quoted && !is_bare => MatchConfidence::Likely,
            DocumentRelevance::ProjectSpecific
                if is_full_path
                    && !is_bare
                    && matches!(markup, Markup::CodeSpan | Markup::CodeSpanWord) =>
            {
                MatchConfidence::Likely
            }
            DocumentRelevance::ProjectSpecific if is_full_path && is_pair_of_words => {
                MatchConfidence::Weak
            }
            DocumentRelevance::ProjectSpecific
                if is_full_path && !(is_bare && *markup == Markup::Prose) =>
            {
                MatchConfidence::Possible
            }
            DocumentRelevance::ProjectSpecific if is_quoted && get_extension(name).is_some() => {
                let is_distinctive = self.source.is_descriptive
                    || detect_language(name).is_some()
                    || is_multi_word_name(name);
                if is_distinctive { MatchConfidence::Possible } else { MatchConfidence::None }
            }
            DocumentRelevance::ProjectSpecific => MatchConfidence::None,
        }
    }

    pub fn get_path_literal(&self, mention: &Mention, base: Option<&str>) -> Option<PathLiteral> {
        let text = self.source.text[mention.span.clone()].to_owned();
        let follows_alias = self.source.get_reference_text(mention).starts_with("@/");
        (mention.markup != Markup::DirectoryTree && !follows_alias).then(|| PathLiteral {
            span: mention.span.clone(),
            text,
            base: base.map(str::to_owned),
        })
    }
}

/// Whether `name` is a multi-word file name, unlike `config.json` or `NOTES.md`.
pub(super) fn is_multi_word_name(name: &str) -> bool {
    get_extension(name).is_some() && name.contains(['-', '_'])
}
