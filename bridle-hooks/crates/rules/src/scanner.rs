//! The engine's file checks, indexed for scanning many files.

use bridle_harness::ScopeSet;

use super::compare::{FileViolations, filter_reportable};
use super::engine::Engine;
use super::inspect;
use super::text::Text;
use super::violation::CheckResult;
use crate::compiled_entry::CompiledEntry;
use crate::prefilter::Prefilter;

/// Checks files, from any number of threads.
#[derive(Debug)]
pub struct Scanner<'e> {
    entries: Vec<&'e CompiledEntry>,
    scopes: ScopeSet<'e>,
    prefilter: Prefilter,
}

impl<'e> Scanner<'e> {
    /// A scanner for the valid `pattern` and `code` entries of `engine`.
    pub fn new(engine: &'e Engine) -> Self {
        let entries: Vec<_> =
            engine.iter_file_checks().filter(|entry| entry.find_error().is_none()).collect();
        let needles: Vec<_> =
            entries.iter().map(|entry| entry.needles()?.get_selective_group()).collect();
        let scopes = ScopeSet::new(entries.iter().map(|&entry| &entry.rule.scope));
        Self { prefilter: Prefilter::new(&needles), scopes, entries }
    }

    /// Whether the scanner has no entries.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Whether any entry applies to the file `path`.
    pub fn applies_to(&self, path: &str) -> bool {
        let covers =
            |index: usize| self.entries.get(index).is_some_and(|entry| entry.applies_to(path));
        // With broad scopes the first entry usually matches, which is cheaper than the index
        // lookup.
        covers(0) || self.scopes.find_matching(path, |_| true).any(covers)
    }

    /// Whether any entry may apply to a file below `directory`.
    pub fn may_apply_to_directory(&self, directory: &str) -> bool {
        let may_cover = |entry: &&CompiledEntry| {
            entry.rule.scope.overlaps_directory(directory) && !entry.is_excluded(directory)
        };
        self.entries.iter().any(may_cover)
    }

    /// The violations in a file, in order.
    pub fn scan_file(&self, path: &str, content: &[u8]) -> CheckResult {
        let result = self.find_all_violations(path, &Text::decode(content));
        CheckResult { violations: filter_reportable(result.violations), ..result }
    }

    /// The violations in a file, for comparison with another version of the file.
    pub fn inspect_file(&self, path: &str, content: &[u8]) -> FileViolations {
        let text = Text::decode(content);
        FileViolations::new(&text, self.find_all_violations(path, &text))
    }

    fn find_all_violations(&self, path: &str, text: &Text) -> CheckResult {
        let candidates = self.entries.iter().zip(self.prefilter.find_candidates(text));
        let entries: Vec<_> = candidates
            .filter(|(entry, may_match)| *may_match && entry.applies_to(path))
            .map(|(&entry, _)| entry)
            .collect();
        inspect::find_violations(&entries, path, text)
    }
}
