//! Hashes the files of the working tree.
//!
//! Only `git ls-files` is used: unlike `git status`, it runs no filter or other program that the
//! repository configures. A file is read only if its [`FileState::stamp`] has changed.

use std::ffi::OsStr;
use std::fs::{self, Metadata};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use bridle_core::error::Result;
use bridle_core::hash::compute_hash;
use digest_io::IoWrapper;
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::record::{FileState, Tree};
use crate::io::files::open_regular_file;
use crate::io::git;

/// The coarsest timestamp resolution among common file systems.
const TIMESTAMP_RESOLUTION_SECONDS: i64 = 2;

/// Hashes the tree at `root`, reusing the hashes in `cached` for files with an unchanged stamp.
pub(super) fn hash_tree(root: &Path, cached: &Tree) -> Result<Tree> {
    let stable_before = jiff::Timestamp::now().as_second() - TIMESTAMP_RESOLUTION_SECONDS;
    let create_entry = |file: WorktreeFile| {
        let is_stable = file.metadata.ctime() < stable_before && !file.metadata.is_dir();
        let state = FileState {
            hash: file.compute_hash(cached.get(&file.name)),
            size: file.get_size(),
            stamp: is_stable.then(|| file.compute_stamp()),
            tracked: file.tracked,
        };
        (file.name, state)
    };
    Ok(stat_files(root, &run_ls_files(root)?).map(create_entry).collect())
}

/// Whether the tree at `root` has the same content as `cached`. Stops at the first difference.
pub(super) fn is_tree_unchanged(root: &Path, cached: &Tree) -> bool {
    let Ok(listing) = run_ls_files(root) else { return false };
    let count_if_unchanged = |file: WorktreeFile| {
        let cached = cached.get(&file.name).filter(|cached| cached.size == file.get_size())?;
        (file.compute_hash(Some(cached)) == cached.hash).then_some(1)
    };
    stat_files(root, &listing).map(count_if_unchanged).sum::<Option<usize>>() == Some(cached.len())
}

fn run_ls_files(root: &Path) -> Result<Vec<u8>> {
    git::read_stdout(root, &["ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard"])
}

/// Returns the files in the `ls-files` output `listing` that exist on disk.
fn stat_files<'a>(
    root: &'a Path,
    listing: &'a [u8],
) -> impl ParallelIterator<Item = WorktreeFile> + 'a {
    let mut entries: Vec<&[u8]> = listing.split(|byte| *byte == 0).collect();
    // An unmerged file is listed once per index stage.
    entries.dedup();
    entries.into_par_iter().filter_map(move |entry| {
        let (tag, name) = entry.split_at_checked(2)?;
        let path = root.join(OsStr::from_bytes(name));
        let name = match str::from_utf8(name) {
            Ok(name) => name.trim_end_matches('/').to_owned(),
            Err(_) => name.escape_ascii().to_string(),
        };
        Some(WorktreeFile {
            name,
            metadata: path.symlink_metadata().ok()?,
            path,
            tracked: tag != b"? ",
        })
    })
}

/// A file that exists and is tracked or not ignored.
struct WorktreeFile {
    name: String,
    path: PathBuf,
    metadata: Metadata,
    tracked: bool,
}

impl WorktreeFile {
    fn get_size(&self) -> u64 {
        if self.metadata.is_file() { self.metadata.len() } else { 0 }
    }

    fn compute_stamp(&self) -> u64 {
        let metadata = &self.metadata;
        let times =
            [metadata.mtime(), metadata.mtime_nsec(), metadata.ctime(), metadata.ctime_nsec()];
        compute_hash((metadata.ino(), metadata.len(), times))
    }

    fn compute_hash(&self, cached: Option<&FileState>) -> u64 {
        match cached {
            Some(cached) if cached.stamp == Some(self.compute_stamp()) => cached.hash,
            _ => self.hash_content().unwrap_or_else(|_| self.compute_stamp()),
        }
    }

    fn hash_content(&self) -> io::Result<u64> {
        let mut hasher = Sha256::new();
        if self.metadata.is_file() {
            hasher.update(if self.metadata.mode() & 0o100 == 0 { "-" } else { "x" });
            let mut writer = IoWrapper(hasher);
            io::copy(&mut open_regular_file(&self.path, u64::MAX)?, &mut writer)?;
            hasher = writer.0;
        } else if self.metadata.is_symlink() {
            hasher.update([b"l", fs::read_link(&self.path)?.as_os_str().as_bytes()].concat());
        } else if git::open_repository(&self.path).is_some() {
            hasher.update(
                git::try_read_text(&self.path, &["rev-parse", "HEAD"])
                    .map_err(io::Error::other)?
                    .unwrap_or_default(),
            );
        }
        Ok(hasher.finalize().first_chunk().copied().map_or(0, u64::from_le_bytes))
    }
}
