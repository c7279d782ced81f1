//! The user's home directory.

use std::path::PathBuf;

/// The home directory with its symlinks resolved, so that it is comparable with canonical paths.
pub fn find_home_directory() -> Option<PathBuf> {
    std::env::home_dir().map(|home| home.canonicalize().unwrap_or(home))
}
