//! The git runner, for the bodies of effects. Every git command runs as a [`Process`], which:
//!
//! - is killed at a timeout;
//! - writes neither the index nor any other file in the git directory;
//! - runs no hook, filter or other program that git's config names, and fetches nothing;
//! - runs only in a working tree that [`find_repository`] accepts.
//!
//! Paths are relative to `root`, in the form of [`escape_path`].

mod command;
mod discovery;
mod index;
mod objects;
mod process;

use std::ffi::OsStr;
use std::path::Path;

use bridle_core::error::Result;
use bridle_core::path_encoding::escape_path;

pub use self::discovery::{find_common_directory, find_repository, is_sparse, open_repository};
pub use self::index::{Index, IndexEntry, IndexEntryKind, may_track_path, read_index};
pub use self::objects::{
    Blob, LFS_POINTER_PREFIX, SUBMODULE_MODE, find_submodule, find_submodule_base, for_each_blob,
    for_each_object, read_blobs, read_objects,
};
pub use self::process::{Process, set_deadline};

/// Options that make a diff independent of the user's config, with paths relative to `root`.
pub const PLAIN_DIFF_OPTIONS: [&str; 2] = ["--no-color", "--relative"];

/// The stdout of `git ARGS`. A non-zero exit status is an error that quotes stderr.
pub fn read_stdout(root: &Path, args: &[impl AsRef<OsStr>]) -> Result<Vec<u8>> {
    Process::start(root, args, Vec::new())?.finish()
}

/// The NUL-terminated fields that `git ARGS` prints.
pub fn read_fields(root: &Path, args: &[impl AsRef<OsStr>]) -> Result<Vec<String>> {
    let stdout = read_stdout(root, args)?;
    let fields = stdout.split_inclusive(|byte| *byte == 0);
    Ok(fields.map(|field| escape_path(field.strip_suffix(b"\0").unwrap_or(field))).collect())
}

/// The trimmed stdout of `git ARGS`, or `None` if it exits non-zero or `root` is in no repository.
///
/// A timeout, a failure to start git and a repository that git refuses are errors.
pub fn try_read_text(root: &Path, args: &[impl AsRef<OsStr>]) -> Result<Option<String>> {
    if find_repository(root).is_none() {
        return Ok(None);
    }
    let output = Process::start(root, args, Vec::new())?.wait()?;
    match output.code {
        0 => Ok(Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())),
        1 => Ok(None),
        // 128 is the exit code both for an unknown revision and for an unusable repository.
        _ => ensure_usable(root).map(|()| None),
    }
}

/// Fails if git rejects the repository, for example because another user owns it.
pub fn ensure_usable(root: &Path) -> Result<()> {
    read_stdout(root, &["rev-parse", "--git-dir"]).map(drop)
}

/// The hash of the commit that `revision` names, if it exists.
pub fn resolve_commit(root: &Path, revision: &str) -> Result<Option<String>> {
    let commit = format!("{revision}^{{commit}}");
    try_read_text(root, &["rev-parse", "-q", "--verify", "--end-of-options", &commit])
}

/// Whether the repository is a shallow clone.
pub fn is_shallow(root: &Path) -> Result<bool> {
    Ok(try_read_text(root, &["rev-parse", "--is-shallow-repository"])?.as_deref() == Some("true"))
}

/// The files that are neither tracked nor ignored, without nested repositories.
pub fn list_untracked(root: &Path) -> Result<Vec<String>> {
    let mut files = read_fields(root, &["ls-files", "-z", "--others", "--exclude-standard"])?;
    files.retain(|path| !path.ends_with('/'));
    Ok(files)
}
