//! The stored results of the checks for one working tree.
//!
//! A tree is identified by the content of its files, not by git's index or `HEAD`, so a record
//! stays valid across `git add` and `git commit`. Each check has its own entry, so a partial run
//! does not affect the other checks' results.

use std::collections::BTreeMap;

use bridle_core::classify::detect_language;
use bridle_core::config::{Check, format_check_command};
use bridle_guards::CheckStatus;
use serde::{Deserialize, Serialize};

use super::summary::{Outcome, Summary};

/// The state of every tracked or unignored file, by path.
pub type Tree = BTreeMap<String, FileState>;

/// One file of a [`Tree`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FileState {
    /// A hash of the content and the executable bit.
    pub hash: u64,
    pub size: u64,
    /// A hash of the inode, size and timestamps. If it is unchanged, so is the content. `None` for
    /// a file modified within the timestamp resolution, which could change again with the same
    /// stamp.
    pub stamp: Option<u64>,
    pub tracked: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
enum RecordedStatus {
    Passed,
    NotNeeded,
    Failed,
}

/// The results of the checks on `tree`. The field and variant names are a stored format.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct CheckRecord {
    pub tree: Tree,
    results: Vec<(Check, RecordedStatus)>,
    breaks_rules: bool,
}

impl CheckRecord {
    /// Returns the tracked files and source files that differ between the trees. Other files, such
    /// as an untracked coverage report, are assumed to be output of the checks.
    pub fn find_modified_files(before: &Tree, after: &Tree) -> Vec<String> {
        let is_modified = |path: &String| {
            before.get(path).map(|file| &file.hash) != after.get(path).map(|file| &file.hash)
        };
        let modified = before.iter().chain(after).filter(|(path, file)| {
            is_modified(path) && (file.tracked || detect_language(path).is_some())
        });
        let mut paths: Vec<String> = modified.map(|(path, _)| path.clone()).collect();
        paths.sort();
        paths.dedup();
        paths
    }

    /// Replaces the tree, and discards the results unless `tree` has the same content.
    pub fn with_tree(self, tree: Tree) -> Self {
        fn list_hashes(tree: &Tree) -> impl Iterator<Item = (&String, u64)> {
            tree.iter().map(|(path, file)| (path, file.hash))
        }
        let retained =
            if list_hashes(&self.tree).eq(list_hashes(&tree)) { self } else { Self::default() };
        Self { tree, ..retained }
    }

    /// Merges the results of a run on this record's tree.
    pub fn merge_results(&mut self, summary: &Summary) {
        for result in &summary.checks {
            let existing = self.results.iter().position(|(check, _)| *check == result.check);
            let status = match (&result.outcome, existing) {
                (Outcome::Passed, _) => RecordedStatus::Passed,
                (Outcome::Unaffected, None) => RecordedStatus::NotNeeded,
                (Outcome::Failed { .. }, _) => RecordedStatus::Failed,
                (Outcome::Unaffected | Outcome::Excluded, _) => continue,
            };
            self.results.retain(|(check, _)| *check != result.check);
            self.results.push((result.check.clone(), status));
        }
        self.breaks_rules = summary.has_rule_violations();
    }

    /// Returns the checks that ran and passed.
    pub fn into_passed_checks(self) -> Vec<Check> {
        self.results
            .into_iter()
            .filter(|(_, status)| *status == RecordedStatus::Passed)
            .map(|(check, _)| check)
            .collect()
    }

    /// Returns the combined result of `checks`. The caller ensures that `self.tree` is current.
    pub fn compute_verdict(&self, checks: &[Check]) -> CheckStatus {
        let get_status = |check: &Check| {
            self.results.iter().find(|(existing, _)| existing == check).map(|(_, status)| *status)
        };
        let mut failed: Vec<String> = checks
            .iter()
            .filter(|check| get_status(check) == Some(RecordedStatus::Failed))
            .map(format_check_command)
            .collect();
        failed.extend(self.breaks_rules.then(|| "the project's rules".to_owned()));
        if !failed.is_empty() {
            CheckStatus::Failed(failed)
        } else if checks.iter().all(|check| get_status(check).is_some()) {
            CheckStatus::Passed
        } else {
            CheckStatus::NotRun
        }
    }
}

#[cfg(test)]
mod tests {
    use bridle_core::config::CheckKind;

    use super::*;
    use crate::services::checks::summary::CheckResult;

    fn create_tree(files: &[(&str, u64, bool)]) -> Tree {
        let create_state = |hash, tracked| FileState { hash, size: 1, stamp: None, tracked };
        files
            .iter()
            .map(|(path, hash, tracked)| (path.to_string(), create_state(*hash, *tracked)))
            .collect()
    }

    fn create_checks() -> [Check; 2] {
        ["lint", "test"].map(|run| Check {
            kind: CheckKind::Test,
            run: run.into(),
            dir: None,
            paths: vec![],
        })
    }

    fn add_outcomes(record: CheckRecord, tree: &Tree, outcomes: [Outcome; 2]) -> CheckRecord {
        let checks = create_checks()
            .into_iter()
            .zip(outcomes)
            .map(|(check, outcome)| CheckResult::new(check, outcome))
            .collect();
        let mut record = record.with_tree(tree.clone());
        record.merge_results(&Summary { checks, ..Summary::default() });
        record
    }

    #[test]
    fn partial_runs_accumulate_only_on_the_same_tree() {
        let (one, other) = (create_tree(&[("a.rs", 1, true)]), create_tree(&[("a.rs", 2, true)]));
        let linted =
            add_outcomes(CheckRecord::default(), &one, [Outcome::Passed, Outcome::Excluded]);
        assert_eq!(linted.compute_verdict(&create_checks()), CheckStatus::NotRun);
        assert_eq!(
            add_outcomes(linted.clone(), &one, [Outcome::Excluded, Outcome::Passed])
                .compute_verdict(&create_checks()),
            CheckStatus::Passed
        );
        assert_eq!(
            add_outcomes(linted, &other, [Outcome::Excluded, Outcome::Passed])
                .compute_verdict(&create_checks()),
            CheckStatus::NotRun
        );
    }

    #[test]
    fn skipping_a_check_preserves_its_failure() {
        let tree = create_tree(&[("a.rs", 1, true)]);
        let failure = Outcome::Failed { reason: "exit 1".into(), output: String::new() };
        let failed = add_outcomes(CheckRecord::default(), &tree, [Outcome::Passed, failure]);
        let skipped = add_outcomes(failed, &tree, [Outcome::Passed, Outcome::Unaffected]);
        assert_eq!(
            skipped.compute_verdict(&create_checks()),
            CheckStatus::Failed(vec!["test".into()])
        );
    }

    #[test]
    fn modified_files_exclude_untracked_check_output() {
        let before = create_tree(&[("a.rs", 1, true), ("data.json", 1, true)]);
        let after = create_tree(&[
            ("a.rs", 1, true),
            ("b.rs", 1, false),
            ("data.json", 2, true),
            ("junit.xml", 1, false),
        ]);
        assert_eq!(CheckRecord::find_modified_files(&before, &after), ["b.rs", "data.json"]);
    }
}
