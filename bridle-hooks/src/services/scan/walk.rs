//! Visiting the files of a project that are tracked or not ignored.
//!
//! A traversal is much faster than `git ls-files --others`. git lists its index concurrently, which
//! supplies the tracked files that the traversal skipped as ignored.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fs::FileType;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use bridle_core::error::{Error, Result};
use bridle_core::hash::compute_hash;
use bridle_core::path_encoding::{escape_path, unescape_path};
use bridle_rules::{Scanner, UncheckedPath};
use indicatif::ProgressBar;
use rayon::prelude::*;

use super::omitted::read_omitted;
use super::reader::Reader;
use super::traversal::traverse;
use super::{Scan, Visitor};
use crate::io::files::{Access, open_listed_file};
use crate::io::git::{IndexEntryKind, read_index};
use crate::io::output;
use crate::io::threads::join_in_parallel;

/// The number of files that a thread checks between progress updates.
const PROGRESS_STEP: usize = 64;

/// A walk over the files that a scanner covers.
pub(super) struct Walk<'w> {
    root: &'w Path,
    scanner: &'w Scanner<'w>,
    earlier_scanner: Option<&'w Scanner<'w>>,
    rule_files: Mutex<Vec<String>>,
}

/// The state of one thread.
#[derive(Default)]
struct Worker {
    reader: Reader,
    /// For files that an earlier walk has counted. Its counts are discarded.
    uncounted_reader: Reader,
    /// A hash of each path that the traversal reached.
    visited: Vec<u64>,
}

impl<'w> Walk<'w> {
    pub fn new(root: &'w Path, scanner: &'w Scanner<'w>) -> Self {
        Self { root, scanner, earlier_scanner: None, rule_files: Mutex::default() }
    }

    /// Excludes from the counts the files that an earlier walk with `scanner` has counted.
    pub fn with_earlier_scanner(self, scanner: &'w Scanner<'w>) -> Self {
        Self { earlier_scanner: Some(scanner), ..self }
    }

    /// The nested `.claude` directories and rule files that the walk visited.
    pub fn into_rule_files(self) -> Vec<String> {
        std::mem::take(&mut *lock_mutex(&self.rule_files))
    }

    pub fn find_violations(&self, paths: &[String]) -> Result<Scan> {
        let results = Mutex::new(Vec::new());
        let mut scan = self.visit_files(paths, &|path, content| {
            let in_file = self.scanner.scan_file(path, content);
            if !in_file.is_clean() {
                lock_mutex(&results).push(in_file);
            }
        })?;
        let mut by_file = std::mem::take(&mut *lock_mutex(&results));
        // Sorting by file first is cheaper, and leaves the violations already sorted.
        by_file.sort_by_cached_key(|found| found.violations.first().map(|it| it.file.clone()));
        by_file.into_iter().for_each(|found| scan.add_file_result(found));
        Ok(scan.into_sorted())
    }

    /// Calls `visit`, from several threads, with the path and content of each file.
    pub fn visit_files(&self, paths: &[String], visit: Visitor) -> Result<Scan> {
        let (directories, mut files) = partition_paths(self.root, paths)?;
        let workers = (0..rayon::current_num_threads()).map(|_| Mutex::default()).collect();
        let job = Job { walk: self, visit, progress: output::start_spinner("Scanning"), workers };
        let mut scan = Scan::default();
        if !directories.is_empty() {
            let ((), mut index) = join_in_parallel(
                || traverse(self.root, &directories, &|path, entry| job.visit_entry(path, entry)),
                || read_index(self.root, &directories),
            );
            let visited: HashSet<u64> = job
                .workers
                .iter()
                .flat_map(|it| std::mem::take(&mut lock_mutex(it).visited))
                .collect();
            let tracked =
                index.entries.extract_if(.., |it| matches!(it.kind, IndexEntryKind::File));
            files.extend(
                tracked.map(|it| it.path).filter(|path| !visited.contains(&compute_hash(&**path))),
            );
            scan = read_omitted(self.root, self.scanner, index, visit);
        }
        files.par_iter().for_each(|path| job.check_file(&mut job.lock_worker(), path, None));
        job.workers
            .iter()
            .for_each(|it| scan.merge(std::mem::take(&mut lock_mutex(it).reader.scan)));
        Ok(scan)
    }
}

struct Job<'j> {
    walk: &'j Walk<'j>,
    visit: Visitor<'j>,
    progress: ProgressBar,
    /// One for each of rayon's threads, so no lock is contended.
    workers: Vec<Mutex<Worker>>,
}

impl Job<'_> {
    fn lock_worker(&self) -> std::sync::MutexGuard<'_, Worker> {
        lock_mutex(&self.workers[rayon::current_thread_index().unwrap_or(0)])
    }

    fn visit_entry(&self, absolute: &Path, entry: io::Result<FileType>) {
        let (mut worker, path) = (self.lock_worker(), to_relative(self.walk.root, absolute));
        match entry {
            Ok(file_type) if file_type.is_file() => {
                worker.visited.push(compute_hash(&*path));
                self.check_file(&mut worker, &path, Some(absolute));
            }
            Ok(_) if path.ends_with("/.claude") => {
                lock_mutex(&self.walk.rule_files).push(path.into())
            }
            Err(error) if absolute.symlink_metadata().is_ok_and(|metadata| !metadata.is_dir()) => {
                worker.reader.scan.unchecked.push(UncheckedPath::from_ignore_error(path, error));
            }
            Err(error) if self.walk.scanner.may_apply_to_directory(&path) => {
                worker.reader.scan.unchecked.push(UncheckedPath::from_error(path, error));
            }
            _ => {}
        }
    }

    /// `absolute` is `Some` if the traversal has already checked the file's directories.
    fn check_file(&self, worker: &mut Worker, path: &str, absolute: Option<&Path>) {
        let Walk { root, scanner, earlier_scanner, rule_files } = self.walk;
        if path.contains("/.claude/rules") {
            lock_mutex(rule_files).push(path.to_owned());
            if unescape_path(path).to_str().is_none() {
                let error = "a rule is not loaded from a path that is not UTF-8";
                worker.reader.scan.unchecked.push(UncheckedPath::from_error(path, error));
            }
        }
        if !scanner.applies_to(path) {
            return;
        }
        let is_counted = earlier_scanner.is_some_and(|earlier| earlier.applies_to(path));
        let reader = if is_counted { &mut worker.uncounted_reader } else { &mut worker.reader };
        let content = match absolute {
            Some(absolute) => reader.read(open_listed_file(absolute), path),
            None => reader.read_path(root, path),
        };
        let Some(content) = content else { return };
        (self.visit)(path, content);
        if reader.scan.files.is_multiple_of(PROGRESS_STEP) && !self.progress.is_hidden() {
            self.progress.inc(PROGRESS_STEP as u64);
            self.progress.set_message(format!("Scanning: {} files", self.progress.position()));
        }
    }
}

/// The escaped path of `absolute` below `root`. `strip_prefix` is slower, as it compares components.
fn to_relative<'p>(root: &Path, absolute: &'p Path) -> Cow<'p, str> {
    let bytes = &absolute.as_os_str().as_encoded_bytes()[root.as_os_str().len()..];
    let bytes = bytes.strip_prefix(b"/").unwrap_or(bytes);
    match str::from_utf8(bytes) {
        Ok(path) if !path.contains('\\') => path.into(),
        _ => escape_path(bytes).into(),
    }
}

/// Splits `paths` into absolute directories and regular files, omitting paths inside other `paths`.
pub(super) fn partition_paths(
    root: &Path,
    paths: &[String],
) -> Result<(Vec<PathBuf>, Vec<String>)> {
    let requested: HashSet<&Path> = paths.iter().map(Path::new).collect();
    if requested.is_empty() || requested.contains(Path::new("")) {
        return Ok((vec![root.to_owned()], Vec::new()));
    }
    let (mut directories, mut files) = (Vec::new(), Vec::new());
    for path in &requested {
        let (name, to_error) =
            (path.to_string_lossy(), |error| Error::from_io("read", path, &error));
        // The caller has already resolved the symlinks that stay inside the project.
        let absolute = Access::NoSymlinks(root).resolve(unescape_path(&name)).map_err(to_error)?;
        let metadata = absolute.metadata().map_err(to_error)?;
        match path.ancestors().skip(1).any(|directory| requested.contains(directory)) {
            false if metadata.is_dir() => directories.push(absolute),
            false if metadata.is_file() => files.push(name.into_owned()),
            _ => {}
        }
    }
    Ok((directories, files))
}

/// Locks `mutex` and ignores poisoning, because a panic on another thread ends the scan anyway.
pub(super) fn lock_mutex<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
