//! Writes the treemap file.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use bridle_core::error::{Error, ErrorKind, Result};
use bridle_core::project::normalize_path;
use saga::prelude::*;

use super::stats::DebtMap;
use crate::io::files::{Access, open_regular_file};
use crate::services::plan::write;

/// Writes a treemap to `path`, which must be absent, empty or a previous treemap.
///
/// A report can be written outside the project, so this does not use a `Plan`.
#[effect]
pub fn save_treemap(root: PathBuf, path: PathBuf, html: String) -> Result<()> {
    let to_write_error = |error: io::Error| Error::from_io("write", &path, &error);
    let target = resolve_output(&root, &path).map_err(to_write_error)?;
    if let Ok(metadata) = target.metadata() {
        let mut header = Vec::new();
        if metadata.is_file() {
            open_regular_file(&target, u64::MAX)
                .and_then(|file| file.take(1024).read_to_end(&mut header))
                .map_err(to_write_error)?;
        }
        // `mktemp` creates an empty file.
        if !metadata.is_file()
            || metadata.len() > 0 && !DebtMap::is_generated_html(&String::from_utf8_lossy(&header))
        {
            let message = format!("{} exists and is not a debt map", path.display());
            let hint = "Pass another path to --html, or remove the file.";
            return Err(Error::new(ErrorKind::Usage, message, hint));
        }
    }
    let mut file = AtomicWriteFile::open(&target).map_err(to_write_error)?;
    file.write_all(html.as_bytes()).and_then(|()| file.commit()).map_err(to_write_error)
}

/// Resolves the absolute output `path`. A path outside the project is allowed. A path inside it can
/// be a committed symlink, so it must also resolve inside the project.
fn resolve_output(root: &Path, path: &Path) -> io::Result<PathBuf> {
    let normalized = normalize_path(path);
    let is_in_project = |dir: &Path| dir.canonicalize().is_ok_and(|dir| dir.starts_with(root));
    if !normalized.ancestors().skip(1).any(is_in_project) {
        return Access::Anywhere.resolve(path);
    }
    let target = Access::Project(root).resolve(path)?;
    let name = normalized.strip_prefix(root).unwrap_or(&normalized).to_string_lossy();
    write::require_unaliased(root, &name, &target)?;
    Ok(target)
}
