//! Finding the project's root and its repository, without running git.

use std::path::{Path, PathBuf};
use std::{env, io};

use bridle_core::config;
use bridle_core::error::{Error, Result};
use bridle_core::project::{Project, normalize_path};
use saga::prelude::*;

use super::find_home_directory;
use crate::io::git::{find_repository, open_repository};

/// The project that contains `dir`.
///
/// The root is the nearest directory with bridle's own files or a valid `.git`, or else the nearest
/// with a `CLAUDE.md` or `.claude/`, or else `dir`. The search stops below the home directory,
/// whose `.claude/` and dotfiles repository belong to no project.
pub fn locate_project(dir: &Path) -> Result<Project> {
    let cwd = canonicalize_directory(dir)?;
    let home_directory = find_home_directory();
    let list_candidates =
        || cwd.ancestors().take_while(|dir| Some(*dir) != home_directory.as_deref());
    let has_any = |dir: &Path, names: [&str; 2]| names.iter().any(|name| dir.join(name).exists());
    let is_root = |dir: &&Path| {
        has_any(dir, [".claude/bridle.lock", config::PATH]) || open_repository(dir).is_some()
    };
    let root = (list_candidates().find(is_root))
        .or_else(|| list_candidates().find(|dir| has_any(dir, ["CLAUDE.md", ".claude"])))
        .unwrap_or(&cwd);
    Ok(Project { root: root.to_owned(), alias: None, git: find_repository(root), cwd })
}

/// As [`locate_project`], and sets `alias` if `$PWD` reaches the root through a symlink.
pub fn locate_project_with_alias(dir: &Path) -> Result<Project> {
    let project = locate_project(dir)?;
    let logical_path =
        normalize_path(&PathBuf::from(env::var_os("PWD").unwrap_or_default()).join(dir));
    let is_alias = |dir: &&Path| {
        *dir != project.root && dir.canonicalize().is_ok_and(|target| target == project.root)
    };
    Ok(Project { alias: logical_path.ancestors().find(is_alias).map(Path::to_owned), ..project })
}

/// The project whose root is exactly `dir`.
#[effect]
pub fn open_project(dir: PathBuf) -> Result<Project> {
    let root = canonicalize_directory(&dir)?;
    Ok(Project { git: find_repository(&root), cwd: root.clone(), root, alias: None })
}

fn canonicalize_directory(dir: &Path) -> Result<PathBuf> {
    match dir.canonicalize() {
        Ok(path) if path.is_dir() => Ok(path),
        Ok(_) => Err(Error::from_io("open", dir, &io::ErrorKind::NotADirectory.into())),
        Err(error) => Err(Error::from_io("open", dir, &error)),
    }
}
