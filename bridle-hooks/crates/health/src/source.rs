//! The harness documents that are checked for drift.

use std::collections::HashSet;

use bridle_core::finding::{Finding, FindingKind, Severity};
use bridle_core::path::{get_file_name, get_parent, list_ancestors};
use bridle_core::text::BOM;
use bridle_harness::{Document, Harness};
use rayon::prelude::*;

use super::mention::{Markup, Mention, extract_mentions, extract_settings_mentions};
use super::sentence::SentenceContext;
use crate::lazy_documents::LazyDocuments;

/// Whether `path` is a `CLAUDE.md`, `CLAUDE.local.md` or `AGENTS.md` in any directory.
pub(crate) fn is_instruction_file(path: &str) -> bool {
    matches!(get_file_name(path), "CLAUDE.md" | "CLAUDE.local.md" | "AGENTS.md")
}

/// A document and its mentions. Several symlinks to one file yield one value.
#[derive(Debug, Clone, PartialEq)]
pub struct SourceDocument {
    /// The path with symlinks resolved.
    pub path: String,
    pub(crate) text: String,
    /// Whether the document describes this project. Skills, agents and commands are often generic.
    pub(crate) is_descriptive: bool,
    /// Whether this is a `LinkedDocument`, which is often a copy of a library's manual.
    pub(crate) is_linked: bool,
    /// The directory of the harness that contains the document, or `""` for the root.
    pub(crate) harness_dir: String,
    /// The base directories for relative paths, most likely first.
    pub(crate) bases: Vec<String>,
    pub(crate) mentions: Vec<Mention>,
    line_ends: Vec<usize>,
}

impl SourceDocument {
    /// Parses the documents of `harness` and `lazy_documents` that are inside the project, deduplicated
    /// by real path.
    pub(crate) fn parse_all(harness: &Harness, lazy_documents: &LazyDocuments) -> Vec<Self> {
        let mut seen = HashSet::new();
        let harness_documents =
            harness.iter_documents().chain(lazy_documents.workflows.iter_documents());
        let documents: Vec<_> = (harness_documents.map(|document| (document, false)))
            .chain(lazy_documents.linked.iter().map(|document| (document, true)))
            .filter(|(document, _)| document.path.to_lowercase().ends_with(".md"))
            // A changelog mentions removed items by design.
            .filter(|(document, _)| {
                !get_file_name(&document.path).eq_ignore_ascii_case("changelog.md")
            })
            .filter(|(document, _)| !document.canonical_path().starts_with('/'))
            .filter(|(document, _)| seen.insert(document.canonical_path()))
            .collect();
        let parse_document =
            |(document, is_linked)| Self::new(document, extract_mentions(document), is_linked);
        let mut sources: Vec<_> = documents.into_par_iter().map(parse_document).collect();
        let settings = harness
            .settings
            .iter()
            .map(|file| Self::new(file, extract_settings_mentions(file), false));
        sources.extend(
            settings.filter(|source| !source.mentions.is_empty() && !source.path.starts_with('/')),
        );
        sources
    }

    fn new(document: &Document, mut mentions: Vec<Mention>, is_linked: bool) -> Self {
        let (path, load_path) = (document.canonical_path(), document.path.as_str());
        let (harness_dir, relative_path) = match load_path.split_once(".claude/") {
            Some((harness_dir, relative_path)) => {
                (harness_dir.trim_end_matches('/'), relative_path)
            }
            None if is_instruction_file(load_path) => (get_parent(load_path), ""),
            None => ("", ""),
        };
        let mut bases = vec![harness_dir, "", get_parent(path)];
        bases.extend(list_ancestors(path).chain(list_ancestors(load_path)));
        bases.push(".claude");
        let mut seen = HashSet::new();
        bases.retain(|base| seen.insert(*base));
        let is_descriptive = !["skills/", "agents/", "commands/"]
            .iter()
            .any(|prefix| relative_path.starts_with(prefix));
        // In a descriptive document `@path` is an import, which the import check covers.
        let is_import = |mention: &Mention| {
            mention.markup == Markup::Prose
                && document.text[mention.reference_span.clone()].starts_with('@')
        };
        mentions.retain(|mention| !is_descriptive || !is_import(mention));
        Self {
            path: path.to_owned(),
            text: document.text.clone(),
            is_descriptive,
            is_linked,
            harness_dir: harness_dir.to_owned(),
            bases: bases.into_iter().map(str::to_owned).collect(),
            mentions,
            line_ends: memchr::memchr_iter(b'\n', document.text.as_bytes()).collect(),
        }
    }

    /// Returns the 1-based line number of `mention`.
    pub(crate) fn get_line_number(&self, mention: &Mention) -> usize {
        self.line_ends.partition_point(|end| *end < mention.span.start) + 1
    }

    /// Returns the text before `mention` on the same line.
    pub(crate) fn get_line_prefix(&self, mention: &Mention) -> &str {
        let line_start =
            self.get_line_number(mention).checked_sub(2).map(|line| self.line_ends[line] + 1);
        self.text
            .get(line_start.unwrap_or(0)..mention.reference_span.start)
            .unwrap_or_default()
            .trim_start_matches(BOM)
    }

    pub(crate) fn get_reference_text(&self, mention: &Mention) -> &str {
        &self.text[mention.reference_span.clone()]
    }

    pub(crate) fn get_sentence(&self, mention: &Mention) -> SentenceContext {
        SentenceContext::from_span(&self.text, &mention.reference_span)
    }

    /// Creates a finding at `mention`, whose message is the reference followed by `detail`.
    pub(crate) fn create_finding(
        &self,
        mention: &Mention,
        kind: FindingKind,
        severity: Severity,
        detail: &str,
    ) -> Finding {
        let reference = self.get_reference_text(mention);
        let message = format!("`{reference}` {detail}");
        Finding::new(kind, severity, &self.path, self.get_line_number(mention), message)
            .target(reference)
    }
}
