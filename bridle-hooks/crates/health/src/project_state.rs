//! The current state of the project, which is the input of most checks.

use bridle_core::classify::{detect_language, is_fixture_directory, is_vendored_directory};
use bridle_harness::{Document, Harness, ScopeSet, find_nested_bases};
use rayon::prelude::*;
use serde::Serialize;

use super::dead_globs::{DeadGlob, find_dead_globs};
use super::drift::paths::unresolved::{UnresolvedPaths, find_unresolved_paths};
use super::source::SourceDocument;
use crate::lazy_documents::LazyDocuments;
use crate::path_index::PathIndex;

/// Harness files below these directories are samples or archived.
const INACTIVE_DIRECTORIES: [&str; 7] =
    ["template", "templates", "skills", "examples", "assets", "archive", "archived"];

/// Returns the subdirectories that have a harness, except vendored, fixture and inactive ones.
pub fn find_harness_directories(files: &[String]) -> Vec<String> {
    let is_excluded = |name: &str| {
        is_vendored_directory(name)
            || is_fixture_directory(name)
            || INACTIVE_DIRECTORIES.contains(&name)
    };
    let mut dirs = find_nested_bases(files);
    dirs.retain(|dir| !dir.split('/').any(is_excluded));
    dirs
}

/// The number of source files, and the number that a scoped rule matches.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub(crate) struct Coverage {
    pub source_files: usize,
    pub under_scoped_rule: usize,
}

/// A harness, the project's files, and the references from the harness to those files.
#[derive(Debug, Clone, PartialEq)]
pub struct ProjectState {
    /// The root harness.
    pub harness: Harness,
    /// The documents that are loaded on demand.
    pub lazy_documents: LazyDocuments,
    /// The project's files, excluding those that git ignores.
    pub tree: PathIndex,
    /// The documents that are checked for drift.
    pub sources: Vec<SourceDocument>,
    /// The unresolved paths of each entry of `sources`.
    unresolved: Vec<UnresolvedPaths>,
    pub(crate) dead_globs: Vec<DeadGlob>,
    pub(crate) coverage: Coverage,
}

impl ProjectState {
    /// Resolves the globs and paths in `harness` against the project's `files`.
    pub fn new(harness: Harness, lazy_documents: LazyDocuments, files: Vec<String>) -> Self {
        let index_files = || {
            let tree = PathIndex::new(files);
            (find_dead_globs(&harness, &tree), compute_coverage(&harness, tree.files()), tree)
        };
        let ((dead_globs, coverage, tree), sources) =
            rayon::join(index_files, || SourceDocument::parse_all(&harness, &lazy_documents));
        let unresolved =
            sources.par_iter().map(|source| find_unresolved_paths(source, &tree)).collect();
        Self { harness, lazy_documents, tree, sources, unresolved, dead_globs, coverage }
    }

    pub(crate) fn list_harnesses(&self) -> [&Harness; 2] {
        [&self.harness, &self.lazy_documents.workflows]
    }

    /// Returns the document whose load path or real path is `path`.
    pub(crate) fn find_document(&self, path: &str) -> Option<&Document> {
        let all = self.list_harnesses().into_iter().flat_map(Harness::iter_documents);
        all.chain(&self.lazy_documents.linked)
            .find(|file| file.path == path || file.canonical_path() == path)
    }

    /// Yields each document with its unresolved paths.
    pub fn iter_documents(&self) -> impl Iterator<Item = (&SourceDocument, &UnresolvedPaths)> {
        self.sources.iter().zip(&self.unresolved)
    }
}

fn compute_coverage(harness: &Harness, files: &[String]) -> Coverage {
    let scopes = harness.rules.iter().map(|rule| &rule.scope);
    let scopes: Vec<_> = scopes.filter(|scope| !scope.is_unrestricted()).collect();
    let set = ScopeSet::new(scopes.iter().copied());
    let (mut coverage, mut last) = (Coverage::default(), None);
    for file in files.iter().filter(|file| detect_language(file).is_some()) {
        // Consecutive files usually match the same rule, so the previous match is tried first.
        let same = last.filter(|index: &usize| scopes[*index].matches(file));
        last = same.or_else(|| set.find_matching(file, |_| true).next());
        coverage.source_files += 1;
        coverage.under_scoped_rule += usize::from(last.is_some());
    }
    coverage
}
