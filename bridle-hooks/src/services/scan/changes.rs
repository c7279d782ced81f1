//! Scanning the changed files, and comparing them with their old versions.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use bridle_core::change_set::{Base, ChangeSet, ChangedFile, Status};
use bridle_core::error::Result;
use bridle_core::finding::Finding;
use bridle_core::path_encoding::unescape_path;
use bridle_rules::{
    CheckResult, Comparison, Engine, FileBaseline, FileViolations, Scanner, Text, UncheckedCause,
    UncheckedPath,
};
use saga::prelude::*;

use super::Scan;
use super::conversion::{Conversion, read_conversions, read_lfs_object};
use super::omitted::{find_omitted_rules, is_sparse_checkout};
use super::reader::{Reader, read_paths};
use super::rename_detection::{Candidate, detect_renames};
use super::walk::{Walk, lock_mutex};
use crate::io::change_set::compute_change_set;
use crate::io::files::MAX_SOURCE_BYTES;
use crate::io::git::{self, Blob};
use crate::io::output;

/// The violations in the working tree that `commit` does not have. If `commit` is `""`, returns all
/// violations.
#[effect(blocking)]
pub fn scan_since(root: PathBuf, engine: Engine, commit: String) -> Result<Scan> {
    let scanner = Scanner::new(&engine);
    if scanner.is_empty() && !is_sparse_checkout(&root) {
        return Ok(Scan::default());
    }
    if commit.is_empty() {
        return Walk::new(&root, &scanner).find_violations(&[]);
    }
    let _progress = output::start_spinner("Scanning the changes");
    let files = list_changes(&root, &commit)?;
    if files.is_empty() {
        return Ok(Scan::default());
    }
    let paths: Vec<&str> = files.iter().map(|file| &*file.path).collect();
    let omitted_rules = find_omitted_rules(&root, &paths);
    let mut scan = compare_with_commit(&root, &scanner, &commit, files, &BTreeMap::new())?;
    scan.unchecked.extend(omitted_rules);
    Ok(scan.into_sorted())
}

/// Retains the `findings` that are in a file of `changes`, on a line whose text is not in the base
/// version of that file.
#[effect(blocking)]
pub fn filter_to_new_lines(
    root: PathBuf,
    changes: ChangeSet,
    mut findings: Vec<Finding>,
) -> Result<Vec<Finding>> {
    findings.retain(|finding| changes.list_existing_paths().any(|path| path == finding.file));
    let with_findings = changes
        .files
        .iter()
        .filter(|file| findings.iter().any(|finding| finding.file == file.path));
    let (paths, old_paths): (Vec<&str>, Vec<&str>) =
        with_findings.filter_map(|file| Some((&*file.path, file.get_old_path()?))).unzip();
    let Some(base) = changes.base.as_ref().filter(|_| !paths.is_empty()) else {
        return Ok(findings);
    };
    let mut reader = Reader::default();
    git::for_each_blob(&root, &base.commit, &old_paths, MAX_SOURCE_BYTES, |index, blob| {
        let (old, new) = (
            Text::decode(&blob),
            Text::decode(reader.read_path(&root, paths[index]).unwrap_or_default()),
        );
        let (old, new): (HashSet<_>, Vec<_>) =
            (old.as_str().lines().map(str::trim).collect(), new.as_str().lines().collect());
        let is_old = |line: usize| new.get(line - 1).is_some_and(|text| old.contains(text.trim()));
        findings.retain(|finding| finding.file != paths[index] || !is_old(finding.line));
    })?;
    Ok(findings)
}

/// The files that differ from `commit`.
pub(super) fn list_changes(root: &Path, commit: &str) -> Result<Vec<ChangedFile>> {
    Ok(compute_change_set(root, Base { name: commit.into(), commit: commit.into() })?.files)
}

/// Inspects the current content of each of `files`, in order. A deleted file has no violations.
pub(super) fn inspect_files(
    root: &Path,
    scanner: &Scanner,
    files: &[ChangedFile],
) -> (Scan, Vec<FileViolations>) {
    let present = files.iter().filter(|file| file.status != Status::Deleted);
    let (paths, inspections): (Vec<&str>, _) =
        (present.map(|file| &*file.path).collect(), Mutex::new(HashMap::new()));
    let scan = read_paths(root, scanner, &paths, &|path, content| {
        let inspection = scanner.inspect_file(path, content);
        lock_mutex(&inspections).insert(path.to_owned(), inspection);
    });
    let mut inspections = lock_mutex(&inspections);
    (scan, files.iter().map(|file| inspections.remove(&file.path).unwrap_or_default()).collect())
}

/// The violations that the working tree adds to `commit`. `files` are the paths that differ, and
/// `overrides` replaces their versions in `commit`.
pub(super) fn compare_with_commit(
    root: &Path,
    scanner: &Scanner,
    commit: &str,
    mut files: Vec<ChangedFile>,
    overrides: &BTreeMap<String, FileBaseline>,
) -> Result<Scan> {
    let listed: HashSet<&str> =
        files.iter().flat_map(|file| [Some(&*file.path), file.get_old_path()]).flatten().collect();
    let unlisted = overrides.keys().filter(|path| !listed.contains(path.as_str())).map(|path| {
        let exists = root.join(unescape_path(path)).symlink_metadata().is_ok();
        let status = if exists { Status::Modified } else { Status::Deleted };
        ChangedFile { path: path.clone(), status }
    });
    let unlisted: Vec<_> = unlisted.collect();
    files.extend(unlisted);
    let (mut scan, current) = inspect_files(root, scanner, &files);
    scan.unchecked.extend(find_uncompared_submodules(root, scanner, commit, &files)?);
    if current.iter().all(FileViolations::is_clean) {
        return Ok(scan.into_sorted());
    }
    let may_convert = (files.iter().zip(&current)).filter(|(file, current_version)| {
        file.status == Status::Deleted || !current_version.is_clean()
    });
    let conversions = read_conversions(root, may_convert.map(|(file, _)| &*file.path))?;
    let baseline = Baseline { root, commit, overrides, files: &files, conversions };
    let old_versions = baseline.read_versions(scanner, &baseline.find_old_paths(&current)?)?;

    let mut total = Comparison::default();
    for ((file, (old, error_cause)), current_version) in files.iter().zip(old_versions).zip(current)
    {
        let comparison = Comparison::new(old, current_version);
        let Some(cause) = error_cause else {
            total = total.merge(comparison);
            continue;
        };
        let CheckResult { violations, unparsed } = comparison.into_added();
        scan.unchecked
            .extend((!violations.is_empty()).then(|| UncheckedPath::new(&file.path, cause)));
        scan.unchecked.extend(unparsed.into_iter().map(UncheckedPath::from));
    }
    scan.add_file_result(total.into_added());
    Ok(scan.into_sorted())
}

/// The changed submodules that lack the commit recorded in `commit`. The change set has only their
/// uncommitted changes.
fn find_uncompared_submodules(
    root: &Path,
    scanner: &Scanner,
    commit: &str,
    files: &[ChangedFile],
) -> Result<Vec<UncheckedPath>> {
    let mut unchecked = Vec::new();
    for ChangedFile { path, .. } in files.iter().filter(|file| file.status == Status::Modified) {
        if let Some(top) = git::find_submodule(root, path)
            && scanner.may_apply_to_directory(path)
            && let Some(id) =
                git::try_read_text(root, &["rev-parse", &format!("{commit}:./{path}")])?
            && git::resolve_commit(&top, &id)?.is_none()
        {
            unchecked.push(UncheckedPath::new(path, UncheckedCause::SubmoduleBaseMissing));
        }
    }
    Ok(unchecked)
}

/// The source of the old version of each of `files`.
struct Baseline<'b> {
    root: &'b Path,
    commit: &'b str,
    overrides: &'b BTreeMap<String, FileBaseline>,
    files: &'b [ChangedFile],
    conversions: HashMap<&'b str, Conversion>,
}

impl<'b> Baseline<'b> {
    fn get_conversion(&self, index: usize) -> Conversion {
        self.conversions.get(&*self.files[index].path).copied().unwrap_or_default()
    }

    /// The old path of each file, or `None` for a new file and for the source of a rename.
    fn find_old_paths(&self, current: &[FileViolations]) -> Result<Vec<Option<&'b str>>> {
        let files = self.files;
        let mut old_paths: Vec<Option<&str>> = (files.iter())
            .map(|it| {
                self.overrides.contains_key(&it.path).then_some(&*it.path).or(it.get_old_path())
            })
            .collect();
        let added: Vec<Candidate> = (0..files.len())
            .filter(|&index| old_paths[index].is_none() && !current[index].lines().is_empty())
            .map(|index| Candidate {
                index,
                path: &files[index].path,
                lines: (!self.get_conversion(index).is_opaque).then(|| current[index].lines()),
                has_violations: !current[index].is_clean(),
            })
            .collect();
        if !added.iter().any(|file| file.has_violations) {
            return Ok(old_paths);
        }
        let deleted = (0..files.len()).filter(|&index| files[index].status == Status::Deleted);
        let requests = deleted.map(|index| (index, &*files[index].path));
        let mut old_lines = BTreeMap::new();
        self.read_old_content(requests, |index, old| {
            let lines = match old {
                OldContent::Override(version) => Some(version.lines().to_vec()),
                OldContent::Blob(Blob::Content(_)) if self.get_conversion(index).is_opaque => None,
                OldContent::Blob(Blob::Content(blob)) => Some(Text::decode(&blob).hash_lines()),
                OldContent::Blob(Blob::Missing) => None,
                OldContent::Blob(Blob::Absent | Blob::Oversized) => return,
            };
            old_lines.insert(index, lines);
        })?;
        let deleted = old_lines.iter().map(|(&index, lines)| Candidate {
            index,
            path: &files[index].path,
            lines: lines.as_deref(),
            has_violations: false,
        });
        for (old_index, new_index) in detect_renames(deleted.collect(), added) {
            old_paths.swap(old_index, new_index);
        }
        Ok(old_paths)
    }

    /// The old version of each file, with a cause if the old text could not be reconstructed.
    fn read_versions(
        &self,
        scanner: &Scanner,
        old_paths: &[Option<&str>],
    ) -> Result<Vec<(FileBaseline, Option<UncheckedCause>)>> {
        let mut versions = vec![(FileBaseline::default(), None); self.files.len()];
        let requests = (old_paths.iter().enumerate())
            .filter_map(|(index, &path)| Some((index, path?)))
            .filter(|&(index, _)| scanner.applies_to(&self.files[index].path));
        self.read_old_content(requests, |index, old| {
            let (version, cause) = &mut versions[index];
            match old {
                OldContent::Override(stored) => *version = stored.clone(),
                OldContent::Blob(Blob::Content(blob)) => {
                    let (path, conversion) = (&self.files[index].path, self.get_conversion(index));
                    let lfs_content = read_lfs_object(self.root, path, &blob);
                    *cause = (conversion.is_opaque && lfs_content.is_none())
                        .then_some(UncheckedCause::BaseFiltered);
                    let blob = lfs_content.unwrap_or(blob);
                    // The old text is checked at its new path, so that moving a file into a rule's
                    // scope adds nothing.
                    if !Text::is_binary(&blob) {
                        let content = conversion.apply(self.root, path, blob);
                        *version = scanner.inspect_file(path, &content).into_baseline();
                    }
                }
                OldContent::Blob(Blob::Missing) => *cause = Some(UncheckedCause::BaseMissing),
                OldContent::Blob(Blob::Oversized) => *cause = Some(UncheckedCause::Oversized),
                OldContent::Blob(Blob::Absent) => {}
            }
        })?;
        Ok(versions)
    }

    /// Calls `visit` with the index of each request and the baseline's content at its path.
    fn read_old_content<'p>(
        &self,
        requests: impl Iterator<Item = (usize, &'p str)>,
        mut visit: impl FnMut(usize, OldContent),
    ) -> Result<()> {
        let (mut indices, mut paths) = (Vec::new(), Vec::new());
        for (index, path) in requests {
            if let Some(version) = self.overrides.get(path) {
                visit(index, OldContent::Override(version));
            } else {
                indices.push(index);
                paths.push(path);
            }
        }
        git::read_blobs(self.root, self.commit, &paths, MAX_SOURCE_BYTES, |position, blob| {
            visit(indices[position], OldContent::Blob(blob));
        })
    }
}

enum OldContent<'o> {
    Override(&'o FileBaseline),
    Blob(Blob),
}
