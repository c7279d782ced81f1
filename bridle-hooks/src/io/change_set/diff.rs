//! Comparing the tracked files with a commit, without refreshing the index or running a filter.
//!
//! `git diff-index` lists every file whose stat data differs from the index, so the content of
//! those files is compared here.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use bridle_core::change_set::{ChangedFile, Status};
use bridle_core::error::Result;
use bridle_core::path_encoding::{escape_path, unescape_path};
use digest_io::IoWrapper;
use memchr::{memchr3, memmem};
use sha2::{Digest, Sha256};

use crate::io::files::{Access, MAX_SOURCE_BYTES};
use crate::io::git::{self, LFS_POINTER_PREFIX, PLAIN_DIFF_OPTIONS, Process, SUBMODULE_MODE};

/// Keeps the arguments of one process below `ARG_MAX`.
const MAX_PATHS_PER_PROCESS: usize = 500;

/// A tracked file that differs from the commit.
#[derive(Debug)]
pub struct DiffEntry {
    /// The path and the status.
    pub file: ChangedFile,
    /// The mode in the commit, in octal.
    pub old_mode: String,
    /// The object id in the commit.
    pub old_id: String,
    /// Whether git listed the file only because its stat data differs.
    is_unverified: bool,
}

/// The tracked files under `root` that differ from `commit`. It does not descend into submodules.
///
/// A file with new stat data and a filter other than Git LFS counts as modified, because only
/// running the filter could prove it unchanged.
pub fn diff_working_tree(root: &Path, commit: &str) -> Result<Vec<DiffEntry>> {
    let start_diff = |rename_option| {
        let args = [
            &["diff-index", "--raw", "-z", rename_option],
            &PLAIN_DIFF_OPTIONS[..],
            &[commit, "--"],
        ];
        Process::start(root, &args.concat(), Vec::new())
    };
    // Similarity needs the old blobs, which a blobless clone may lack. Exact renames need none.
    let stdout = match start_diff("-M")?.finish_if_successful()? {
        Some(stdout) => stdout,
        None => start_diff("-M100%")?.finish()?,
    };
    let mut fields = stdout.split(|byte| *byte == 0).map(escape_path);
    let (unverified, mut entries): (Vec<_>, Vec<_>) =
        std::iter::from_fn(|| parse_entry(&mut fields)).partition(|entry| entry.is_unverified);
    entries.extend(remove_unchanged(root, unverified)?);
    Ok(entries)
}

/// Parses `:OLD_MODE NEW_MODE OLD_ID NEW_ID STATUS` and the one or two paths after it.
fn parse_entry(fields: &mut impl Iterator<Item = String>) -> Option<DiffEntry> {
    let (header, path) = (fields.next()?, fields.next()?);
    let columns: Vec<&str> = header.strip_prefix(':')?.split(' ').collect();
    let [old_mode, new_mode, old_id, new_id, status_letter] = columns[..] else { return None };
    let (path, status) = match status_letter.chars().next()? {
        'A' => (path, Status::Added),
        'D' => (path, Status::Deleted),
        'R' => (fields.next()?, Status::Renamed { from: path }),
        _ => (path, Status::Modified),
    };
    Some(DiffEntry {
        file: ChangedFile { path, status },
        old_mode: old_mode.to_owned(),
        old_id: old_id.to_owned(),
        is_unverified: status_letter == "M"
            && old_mode == new_mode
            && old_mode != SUBMODULE_MODE
            && new_id.bytes().all(|digit| digit == b'0'),
    })
}

fn remove_unchanged(root: &Path, mut entries: Vec<DiffEntry>) -> Result<Vec<DiffEntry>> {
    let old_ids: Vec<String> = entries.iter().map(|entry| entry.old_id.clone()).collect();
    let mut is_unchanged = vec![None; entries.len()];
    git::for_each_object(root, &old_ids, MAX_SOURCE_BYTES, |index, blob| {
        let path = unescape_path(&entries[index].file.path);
        is_unchanged[index] = matches_blob(root, &path, &blob).unwrap_or(None);
    })?;
    let undecided = entries.iter().zip(&is_unchanged).filter(|(_, result)| result.is_none());
    let paths: Vec<&str> = undecided.map(|(entry, _)| &*entry.file.path).collect();
    let (mut new_ids, mut results) =
        (hash_files(root, &paths)?.into_iter(), is_unchanged.into_iter());
    entries.retain(|entry| {
        let has_same_id = || new_ids.next().flatten().as_ref() == Some(&entry.old_id);
        !results.next().flatten().unwrap_or_else(has_same_id)
    });
    remove_racily_clean(root, &mut entries)?;
    Ok(entries)
}

/// Removes the entries that git listed only because they were written in the same second as the
/// index. git compares those by content, which always differs when their filter is disabled.
fn remove_racily_clean(root: &Path, entries: &mut Vec<DiffEntry>) -> Result<()> {
    let index = git::find_repository(root).and_then(|it| it.dir.join("index").metadata().ok());
    let Some(index) = index else { return Ok(()) };
    let get_racy_metadata = |entry: &DiffEntry| {
        let metadata = root.join(unescape_path(&entry.file.path)).symlink_metadata().ok();
        metadata.filter(|it| it.mtime() == index.mtime() && it.mtime_nsec() < index.mtime_nsec())
    };
    if !entries.iter().any(|entry| get_racy_metadata(entry).is_some()) {
        return Ok(());
    }
    // Each record is `MODE ID STAGE<tab>PATH<NUL>`, then five lines of stat data. If that format
    // changes, nothing matches and the entries stay modified.
    let stdout = git::read_stdout(root, &["ls-files", "-z", "--stage", "--debug"])?;
    let fields: Vec<String> = stdout.split(|byte| *byte == 0).map(escape_path).collect();
    let records: HashMap<&str, &str> = (fields.iter().zip(fields.iter().skip(1)))
        .filter_map(|(header, stat)| Some((header.rsplit('\n').next()?, &**stat)))
        .collect();
    let matches_index = |entry: &DiffEntry| {
        let file = get_racy_metadata(entry)?;
        let header = format!("{} {} 0\t{}", entry.old_mode, entry.old_id, entry.file.path);
        let expected_lines = [
            format!("ctime: {}:{}\n", file.ctime(), file.ctime_nsec()),
            format!("mtime: {}:{}\n", file.mtime(), file.mtime_nsec()),
            format!("size: {}\t", file.len()),
        ];
        let stat = records.get(&*header)?;
        Some(expected_lines.iter().all(|line| stat.contains(line)))
    };
    entries.retain(|entry| matches_index(entry) != Some(true));
    Ok(())
}

/// The object id of each of `paths` after line ending and encoding conversion, in order, or `None`
/// for one that is not a readable regular file.
pub(super) fn hash_files(root: &Path, paths: &[&str]) -> Result<Vec<Option<String>>> {
    let files: Vec<_> = (paths.iter().map(|path| unescape_path(path)).enumerate())
        .filter(|(_, path)| Access::NoSymlinks(root).open(path, u64::MAX).is_ok())
        .collect();
    let mut ids = vec![None; paths.len()];
    for chunk in files.chunks(MAX_PATHS_PER_PROCESS) {
        let mut args = Vec::from(["hash-object", "--"].map(OsString::from));
        args.extend(chunk.iter().map(|(_, path)| path.into()));
        // git fails if a file is deleted concurrently. The files of `chunk` then count as changed.
        let stdout = git::try_read_text(root, &args)?.unwrap_or_default();
        for ((index, _), id) in chunk.iter().zip(stdout.lines()) {
            ids[*index] = Some(id.to_owned());
        }
    }
    Ok(ids)
}

/// Whether `path` is an unchanged checkout of `blob`, or `None` if that depends on a conversion
/// that only [`hash_files`] can apply.
fn matches_blob(root: &Path, path: &Path, blob: &[u8]) -> io::Result<Option<bool>> {
    let (metadata, access) = (root.join(path).symlink_metadata()?, Access::NoSymlinks(root));
    if !metadata.is_file() {
        return Ok(Some(root.join(path).read_link()?.as_os_str().as_bytes() == blob));
    }
    let size_line = format!("\nsize {}\n", metadata.len());
    let pointer = blob.strip_prefix(LFS_POINTER_PREFIX);
    if let Some(expected_id) = pointer.and_then(|it| it.strip_suffix(size_line.as_bytes())) {
        let mut hasher = IoWrapper(Sha256::new());
        io::copy(&mut access.open(path, u64::MAX)?, &mut hasher)?;
        let id = base16ct::lower::encode_string(&hasher.0.finalize());
        return Ok((id.as_bytes() == expected_id).then_some(true));
    }
    let content = access.read_bytes(path, MAX_SOURCE_BYTES)?;
    // Line ending, encoding and `ident` conversions leave such text unchanged.
    let is_plain = |text: &[u8]| {
        text.is_ascii()
            && memchr3(b'\r', 0, 0x1b, text).is_none()
            && memmem::find(text, b"$Id").is_none()
    };
    let is_equal = content == blob;
    Ok((is_equal || is_plain(&content) && is_plain(blob)).then_some(is_equal))
}
