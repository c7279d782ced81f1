//! The temporary directories that contain a relayed run's prompts, diffs and answers.
//!
//! Cleanup removes only files with the relay's names, and only from a directory that has the
//! relay's name format, the current user as owner, mode 0700 and the temporary directory as parent.
//! It follows no symlink.

use std::env;
use std::fs::{self, Metadata, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use bridle_core::error::{Error, Result};

use super::round::is_relay_file;
use crate::services::plugin::RELAY_DIRECTORY_PREFIX;

const PRIVATE_MODE: u32 = 0o700;
const RANDOM_SUFFIX_LENGTH: usize = 6;

/// An older directory belongs to an abandoned session.
const MAX_AGE: Duration = Duration::from_hours(24);

/// Creates a private directory. It is not removed on exit, because the next run reads it.
pub fn create_directory() -> Result<PathBuf> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(RELAY_DIRECTORY_PREFIX).rand_bytes(RANDOM_SUFFIX_LENGTH);
    let directory = builder.permissions(Permissions::from_mode(PRIVATE_MODE)).tempdir();
    Ok(directory
        .map_err(|error| Error::from_io("create a directory in", env::temp_dir(), &error))?
        .keep())
}

/// Removes the directories that contain `answer_files`, and those older than `MAX_AGE`. Errors are
/// ignored.
///
/// A run with pending requests has already copied the answers to its own directory.
pub fn remove_stale_directories(answer_files: &[String]) {
    for entry in fs::read_dir(env::temp_dir()).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let suffix = name.to_str().and_then(|name| name.strip_prefix(RELAY_DIRECTORY_PREFIX));
        if suffix.is_none_or(|suffix| suffix.len() != RANDOM_SUFFIX_LENGTH) {
            continue;
        }
        let directory = entry.path();
        let is_used = answer_files.iter().any(|file| Path::new(file).parent() == Some(&directory));
        if entry
            .metadata()
            .is_ok_and(|metadata| is_private(&metadata) && (is_used || is_expired(&metadata)))
        {
            remove_directory(&directory);
        }
    }
}

fn is_private(metadata: &Metadata) -> bool {
    metadata.is_dir()
        && metadata.uid() == rustix::process::geteuid().as_raw()
        && metadata.mode() & 0o777 == PRIVATE_MODE
}

fn is_expired(metadata: &Metadata) -> bool {
    metadata.modified().is_ok_and(|time| time.elapsed().is_ok_and(|age| age > MAX_AGE))
}

fn remove_directory(directory: &Path) {
    for file in fs::read_dir(directory).into_iter().flatten().flatten() {
        if file.file_name().to_str().is_some_and(is_relay_file) {
            let _ = fs::remove_file(file.path());
        }
    }
    let _ = fs::remove_dir(directory);
}
