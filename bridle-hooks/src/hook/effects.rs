//! The hook's file system effects.
//!
//! Only [`list_tracked_files()`] starts a process, and no effect starts a thread.

use std::path::{Path, PathBuf};

use bridle_core::path_encoding::unescape_path;
use bridle_core::project::{Project, Repository, normalize_path};
use bridle_guards::{PathLookup, ResolvedPath, ResolvedPaths};
use saga::prelude::*;

use crate::io::files::{
    Access, expand_glob, find_home_directory, locate_project, resolve_symlinks, walk_directory,
};
use crate::io::git;

/// The maximum number of matches that are resolved for one glob.
const MAX_MATCHES: usize = 512;

/// The project of an agent whose working directory is `cwd`.
///
/// This is the project in which Claude Code started, even if `cwd` is in a submodule, unless `cwd`
/// is in a linked worktree. A deleted directory is still guarded by its path.
#[effect]
pub fn find_project(cwd: PathBuf) -> Project {
    let current = locate_project(&cwd).ok();
    let start_directory = std::env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from);
    let is_session_project = |current: &Project| {
        start_directory.as_ref().is_none_or(|dir| *dir == current.root)
            || current.git.as_ref().is_some_and(Repository::is_linked)
    };
    match current {
        Some(current) if is_session_project(&current) => current,
        current => {
            let cwd = current.map_or(cwd, |current| current.cwd);
            let root = start_directory.unwrap_or_else(|| cwd.clone());
            let assume_project = |_| Project { git: None, ..Project::from_root(&root) };
            Project { cwd, ..locate_project(&root).unwrap_or_else(assume_project) }
        }
    }
}

/// The project that contains `directory`, if that directory exists.
#[effect]
pub fn find_directory_project(directory: PathBuf) -> Option<Project> {
    locate_project(&directory).ok()
}

/// The project that contains `file`, which need not exist.
#[effect]
pub fn find_file_project(file: PathBuf) -> Option<Project> {
    file.ancestors().skip(1).find_map(|directory| locate_project(directory).ok())
}

/// The user's home directory, with symlinks resolved.
#[effect]
pub fn get_home_directory() -> Option<PathBuf> {
    find_home_directory()
}

/// Resolves the symlinks in `path`, which need not exist.
#[effect]
pub fn resolve_path(path: PathBuf) -> ResolvedPath {
    resolve_or_normalize(&path)
}

fn resolve_or_normalize(path: &Path) -> ResolvedPath {
    let resolved = resolve_symlinks(path).or_else(|_| resolve_symlinks(&normalize_path(path)));
    let resolved = resolved.unwrap_or_else(|_| normalize_path(path));
    ResolvedPath { exists: resolved.exists(), canonical: resolved }
}

/// Expands the globs and resolves the symlinks in `lookups`.
#[effect]
pub fn resolve_lookups(lookups: Vec<PathLookup>) -> ResolvedPaths {
    let resolve_lookup = |lookup: &PathLookup| -> Vec<ResolvedPath> {
        if !lookup.is_glob {
            return vec![resolve_or_normalize(&lookup.path)];
        }
        // Wildcards in more than one component could traverse the whole disk.
        let is_narrow = |pattern: &&str| {
            let wildcard_count =
                pattern.split('/').filter(|it| it.contains(['*', '?', '['])).count();
            wildcard_count == 1 && !pattern.contains("**")
        };
        let paths = lookup.path.to_str().filter(is_narrow).into_iter().flat_map(expand_glob);
        paths.take(MAX_MATCHES).map(|path| resolve_or_normalize(&path)).collect()
    };
    lookups.iter().map(|lookup| (lookup.clone(), resolve_lookup(lookup))).collect()
}

/// Retains the `paths` that are directories. Symlinks are not followed.
#[effect]
pub fn filter_directories(mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
    paths.retain(|path| path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()));
    paths
}

/// The tracked files in `directories`. All paths are absolute.
///
/// If git fails, returns the files that are not ignored, so that a removal is still checked.
#[effect]
pub fn list_tracked_files(root: PathBuf, directories: Vec<PathBuf>) -> Vec<PathBuf> {
    let pathspecs = directories.iter().filter_map(|directory| directory.to_str());
    let args: Vec<&str> = ["ls-files", "-z", "--"].into_iter().chain(pathspecs).collect();
    if let Ok(files) = git::read_fields(&root, &args) {
        return files.iter().map(|file| root.join(unescape_path(file))).collect();
    }
    let mut files = Vec::new();
    for start in directories.iter().filter_map(|directory| directory.strip_prefix(&root).ok()) {
        // An unreadable ignore file only adds files, and `rm` cannot empty an unreadable directory.
        _ = walk_directory(&root, start, &[".gitignore"], |path, file_type| {
            files.extend((!file_type.is_dir()).then(|| root.join(path)));
            true
        });
    }
    files
}

/// The contents of `path`, if it is a regular file of at most `hooks::MAX_INPUT` bytes.
#[effect]
pub fn read_edited_file(path: PathBuf) -> Option<Vec<u8>> {
    Access::Anywhere.read_bytes(path, hooks::MAX_INPUT as u64).ok()
}
