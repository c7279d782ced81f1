//! Listing the project's files, with git in a repository and with a directory walk otherwise.

use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::Path;

use bridle_core::error::{Error, Result};
use bridle_core::path::split_path;
use bridle_core::path_encoding::{escape_path, unescape_path};
use bridle_core::project::Project;
use saga::prelude::*;

use super::walk_directory;
use crate::io::git;
use crate::io::threads::join_in_parallel;

/// Every file that exists and is tracked or not ignored, sorted.
pub fn list_project_files(project: &Project) -> Result<Vec<String>> {
    let mut files = match project.git {
        Some(_) => list_with_git(&project.root)?,
        None => list_by_walking(&project.root)?,
    };
    // git returns two sorted runs, which a stable sort only has to merge.
    files.sort();
    files.dedup();
    Ok(files)
}

/// Every file that exists and is tracked or not ignored, sorted.
#[effect(blocking)]
pub fn list_files(project: Project) -> Result<Vec<String>> {
    list_project_files(&project)
}

fn list_with_git(root: &Path) -> Result<Vec<String>> {
    let (tracked, untracked) =
        join_in_parallel(|| list_tracked(root), || git::list_untracked(root));
    let mut files = tracked?;
    files.extend(untracked?);
    Ok(files)
}

/// The files in the index that exist in the working tree or are omitted by a sparse checkout.
fn list_tracked(root: &Path) -> Result<Vec<String>> {
    let listing = git::read_stdout(root, &["ls-files", "-z", "-t"])?;
    let listing = escape_path(&listing);
    // `ls-files --deleted` stats every file. Reading each directory once costs a third of that.
    let mut names_by_directory: HashMap<&str, HashSet<OsString>> = HashMap::new();
    let list_names = |directory: &str| {
        let entries = fs::read_dir(root.join(directory)).into_iter().flatten().flatten();
        entries.map(|entry| entry.file_name()).collect()
    };
    let entries = listing.split_terminator('\0').filter_map(|entry| entry.split_once(' '));
    let present = entries.filter(|&(tag, path)| {
        let (directory, name) = split_path(path);
        tag == "S"
            || names_by_directory.entry(directory).or_insert_with(|| list_names(directory)).contains(OsStr::new(name))
            // The file system may store the name in another case or Unicode normalization form.
            || root.join(unescape_path(path)).symlink_metadata().is_ok()
    });
    Ok(present.map(|(_, path)| path.to_owned()).collect())
}

/// The files below `root` that no ignore file matches.
fn list_by_walking(root: &Path) -> Result<Vec<String>> {
    let mut files = Vec::new();
    let errors =
        walk_directory(root, Path::new(""), &[".gitignore", ".ignore"], |path, file_type| {
            files.extend(
                (!file_type.is_dir()).then(|| escape_path(path.as_os_str().as_encoded_bytes())),
            );
            !path.ends_with("node_modules")
        });
    // git also skips an unreadable directory, but an unreadable ignore file makes the list wrong.
    match errors.iter().find(|(path, _)| path.ends_with(".gitignore") || path.ends_with(".ignore"))
    {
        Some((path, error)) => Err(Error::from_io("read", path, error)),
        None => Ok(files),
    }
}
