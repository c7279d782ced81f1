//! Writes the generated marketplace to the user's data directory.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use bridle_core::error::{Error, ErrorKind, Result};
use saga::prelude::*;

use super::MarketplaceFile;

/// Finds the directory for the generated marketplace. Claude Code loads the plugin from it.
#[effect]
pub fn find_marketplace_directory() -> Result<PathBuf> {
    let data_dir =
        env::var_os("XDG_DATA_HOME").map(PathBuf::from).filter(|data_dir| data_dir.is_absolute());
    let data_dir = data_dir.or_else(|| Some(env::home_dir()?.join(".local/share")));
    let data_dir = data_dir.ok_or_else(|| {
        Error::new(ErrorKind::Io, "cannot determine the home directory for the plugin", "Set HOME.")
    })?;
    Ok(data_dir.join("bridle/marketplace"))
}

/// Replaces the content of `directory` with `files`. A failure leaves no partially written plugin.
#[effect]
pub fn write_marketplace(directory: PathBuf, files: Vec<MarketplaceFile>) -> Result<()> {
    replace_directory(&directory, &files)
        .map_err(|error| Error::from_io("write", &directory, &error))
}

fn replace_directory(directory: &Path, files: &[MarketplaceFile]) -> io::Result<()> {
    let parent = directory.parent().unwrap_or(directory);
    fs::create_dir_all(parent)?;
    let staging_dir = tempfile::tempdir_in(parent)?;
    let (new, old) = (staging_dir.path().join("new"), staging_dir.path().join("old"));
    for file in files {
        let path = new.join(&file.path);
        fs::create_dir_all(path.parent().unwrap_or(&new))?;
        fs::write(path, &file.text)?;
    }
    if directory.exists() {
        fs::rename(directory, old)?;
    }
    fs::rename(new, directory)
}
