//! Reading the project's files.
//!
//! Sagas yield the effects. The plain functions are for the bodies of other effects.

mod access;
mod home;
mod listing;
mod root;
mod walk;

use std::path::PathBuf;

use bridle_core::access_error::AccessError;
use bridle_core::config::{self, Config};
use bridle_core::error::{Error, Result};
use saga::prelude::*;

pub use self::access::{
    Access, MAX_TEXT_BYTES, open_listed_file, open_regular_file, read_all, resolve_symlinks,
};
pub use self::home::find_home_directory;
pub use self::listing::{list_files, list_project_files};
pub use self::root::{locate_project, locate_project_with_alias, open_project};
pub use self::walk::{
    expand_glob, list_directory, match_ignore_files, read_ignore_file, walk_directory,
};

/// The size limit of a file that is scanned or sent to an agent. Larger files are treated as data.
pub const MAX_SOURCE_BYTES: u64 = 8 << 20;

/// The unmodified text of the project's file `path`, or `None` if there is no such file.
#[effect]
pub fn read_text(root: PathBuf, path: String) -> Result<Option<String>> {
    Access::Project(&root).read_text(&path).map_err(|error| Error::from_io("read", &path, &error))
}

/// Fails if one of `paths` is a symlink to a target that may not be read. It ignores other strings.
#[effect]
pub fn require_project_paths(root: PathBuf, paths: Vec<String>) -> Result<()> {
    let has_symlink = |path: &&String| {
        let refusal = Access::NoSymlinks(&root).resolve(path).err();
        matches!(
            refusal.as_ref().and_then(AccessError::from_error),
            Some(AccessError::Symlink { .. })
        )
    };
    for path in paths.iter().filter(has_symlink) {
        Access::Project(&root)
            .resolve(path)
            .map_err(|error| Error::from_io("read", path, &error))?;
    }
    Ok(())
}

/// Resolves the symlinks in each of `paths`, since rules and git use the target's path. A path that
/// does not exist or resolves outside `root` is unchanged.
#[effect]
pub fn resolve_project_paths(root: PathBuf, paths: Vec<String>) -> Vec<String> {
    let resolve_target = |path: &str| {
        let target = root.join(path).canonicalize().ok()?;
        Some(target.strip_prefix(&root).ok()?.to_str()?.to_owned())
    };
    paths.into_iter().map(|path| resolve_target(&path).unwrap_or(path)).collect()
}

/// The project's `bridle.toml`, if it has one.
#[effect]
pub fn load_config(root: PathBuf) -> Result<Option<Config>> {
    let text = Access::Project(&root).read_text(config::PATH);
    let text = text.map_err(|error| Error::from_io("read", config::PATH, &error))?;
    text.as_deref().map(Config::parse).transpose()
}
