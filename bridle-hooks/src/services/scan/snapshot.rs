//! The baseline snapshot, which separates a turn's new violations from the existing ones.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use bridle_core::error::Result;
use bridle_rules::{Comparison, Engine, FileBaseline, FileViolations, Scanner, Violation};
use saga::prelude::*;
use serde::{Deserialize, Serialize};

use super::Scan;
use super::changes::{compare_with_commit, inspect_files, list_changes};
use super::walk::{Walk, lock_mutex};
use crate::io::git;
use crate::io::threads::join_in_parallel;

/// The violations of a working tree at one time, stored as a commit and the versions of the files
/// that differed from it.
///
/// It contains only paths and hashes, and no source text.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot {
    /// The ids of the `enforce:` entries that it covers. Other entries have no baseline.
    entries: Vec<u64>,
    /// The creation time, in seconds since the Unix epoch.
    taken: i64,
    commit: Option<String>,
    /// The commits of the latest stash, whose violations also predate the snapshot.
    stashed: Vec<String>,
    files: BTreeMap<String, FileBaseline>,
}

/// Records the current violations of the working tree.
#[effect(blocking)]
pub fn take_snapshot(root: PathBuf, engine: Engine) -> Result<Snapshot> {
    if !engine.has_file_checks() {
        return Ok(Snapshot::default());
    }
    let (scanner, taken) = (Scanner::new(&engine), jiff::Timestamp::now().as_second());
    let (commit, stashed) = join_in_parallel(
        || git::try_read_text(&root, &["rev-parse", "-q", "--verify", "HEAD"]),
        || list_stash_commits(&root),
    );
    let (commit, stashed) = (commit?, stashed?);
    let files = match &commit {
        Some(commit) => {
            let changed = list_changes(&root, commit)?;
            let old_paths = changed.iter().filter_map(|file| file.get_old_path());
            let deleted = old_paths.map(|path| (path, FileBaseline::default()));
            let current = changed.iter().zip(inspect_files(&root, &scanner, &changed).1);
            let versions =
                current.map(|(file, new)| (&*file.path, new.into_baseline().into_compact()));
            (deleted.chain(versions))
                .filter(|(path, _)| scanner.applies_to(path))
                .map(|(path, version)| (path.to_owned(), version))
                .collect()
        }
        None => {
            let (_, inspections) = inspect_all(&root, &scanner)?;
            inspections
                .into_iter()
                .map(|(path, inspection)| (path, inspection.into_baseline()))
                .collect()
        }
    };
    Ok(Snapshot { entries: engine.list_entry_ids(), taken, commit, stashed, files })
}

/// The violations that were added to the working tree after `snapshot`.
///
/// Violations from older commits, which a pull, a merge, a branch switch or a stash brought in, are
/// excluded.
#[effect(blocking)]
pub fn scan_since_snapshot(root: PathBuf, engine: Engine, snapshot: Snapshot) -> Result<Scan> {
    let engine = engine.filter_by_ids(&snapshot.entries);
    if !engine.has_file_checks() {
        return Ok(Scan::default());
    }
    let (scanner, Snapshot { taken, commit, stashed, mut files, .. }) =
        (Scanner::new(&engine), snapshot);
    let Some(commit) = commit else {
        let (mut scan, current) = inspect_all(&root, &scanner)?;
        let mut total = Comparison::default();
        for (path, new) in current {
            total = total.merge(Comparison::new(files.remove(&path).unwrap_or_default(), new));
        }
        let deleted =
            files.into_values().map(|old| Comparison::new(old, FileViolations::default()));
        scan.add_file_result(deleted.fold(total, Comparison::merge).into_added());
        return Ok(scan.into_sorted());
    };
    let compare_with = |commit: &str, overrides| -> Result<Scan> {
        compare_with_commit(&root, &scanner, commit, list_changes(&root, commit)?, overrides)
    };
    let (mut added, no_overrides) = (compare_with(&commit, &files)?, BTreeMap::new());
    if !added.violations.is_empty() {
        for other_commit in list_older_commits(&root, &commit, taken)?.into_iter().chain(stashed) {
            let also_added = compare_with(&other_commit, &no_overrides)?;
            // A file that cannot be compared with `other_commit` may have come from that commit.
            let uncompared = also_added.unchecked.into_iter().filter(|unchecked| {
                added.violations.iter().any(|violation| *violation.file == *unchecked.path)
            });
            added.unchecked.extend(uncompared);
            intersect_violations(&mut added.violations, &also_added.violations);
        }
    }
    Ok(added.into_sorted())
}

/// Reduces `violations` to its multiset intersection with `others`, by fingerprint.
fn intersect_violations(violations: &mut Vec<Violation>, others: &[Violation]) {
    let mut counts = HashMap::<u64, usize>::new();
    others.iter().for_each(|other| *counts.entry(other.fingerprint_key()).or_default() += 1);
    violations.retain(|violation| {
        let count = counts.entry(violation.fingerprint_key()).or_default();
        count.checked_sub(1).map(|remaining| *count = remaining).is_some()
    });
}

/// The latest stash commit and its third parent, which holds the untracked files. After `git stash
/// pop`, no ref points to either.
fn list_stash_commits(root: &Path) -> Result<Vec<String>> {
    // Without `--ignore-missing`, a missing stash exits with 128, which costs a second process.
    let args = ["rev-list", "--ignore-missing", "--no-walk", "--parents", "refs/stash", "--"];
    let stdout = git::try_read_text(root, &args)?.unwrap_or_default();
    let commits: Vec<&str> = stdout.split_whitespace().collect();
    let selected = [commits.first(), commits.get(3)].into_iter().flatten();
    Ok(selected.map(|&commit| commit.into()).collect())
}

/// The newest ancestors of `HEAD` that were committed before `start_time`, excluding `start`.
fn list_older_commits(root: &Path, start: &str, start_time: i64) -> Result<Vec<String>> {
    let since = format!("--max-age={start_time}");
    let Some(stdout) = git::try_read_text(root, &["rev-list", "--boundary", &since, "HEAD", "--"])?
    else {
        return Ok(Vec::new());
    };
    if stdout.is_empty() {
        let head = git::try_read_text(root, &["rev-parse", "HEAD"])?;
        return Ok(head.into_iter().filter(|commit| commit != start).collect());
    }
    let boundaries = stdout.lines().filter_map(|line| line.strip_prefix('-'));
    Ok(boundaries.filter(|&commit| commit != start).map(str::to_owned).collect())
}

fn inspect_all(root: &Path, scanner: &Scanner) -> Result<(Scan, BTreeMap<String, FileViolations>)> {
    let inspections = Mutex::new(BTreeMap::new());
    let scan = Walk::new(root, scanner).visit_files(&[], &|path, content| {
        let inspection = scanner.inspect_file(path, content);
        if !inspection.is_clean() {
            lock_mutex(&inspections).insert(path.to_owned(), inspection);
        }
    })?;
    Ok((scan, std::mem::take(&mut *lock_mutex(&inspections))))
}
