//! Computing the change set: its base commit, and the files that differ from it.
//!
//! Sagas yield the effect. The plain functions are for the bodies of other effects.

mod base;
mod diff;
mod renames;

use std::path::Path;

use bridle_core::change_set::{Base, BaseSelector, ChangeSet, ChangedFile, Status};
use bridle_core::error::Result;
use bridle_core::project::Project;
use saga::prelude::*;

pub use self::base::{BaseBranch, find_base_branch, find_base_commit};
pub use self::diff::{DiffEntry, diff_working_tree};
use super::files::list_project_files;
use super::git::{self, SUBMODULE_MODE};
use super::threads::join_in_parallel;

/// The change set. It is an error if the repository has commits and the base cannot be determined.
#[effect(blocking)]
pub fn read_change_set(project: Project, since: BaseSelector) -> Result<ChangeSet> {
    let root = &project.root;
    if matches!(since, BaseSelector::Ref(_)) {
        project.require_repository()?;
    }
    let Some(base) =
        project.git.as_ref().map(|_| find_base_commit(root, &since)).transpose()?.flatten()
    else {
        return Ok(ChangeSet::new(None, Vec::new(), list_project_files(&project)?));
    };
    compute_change_set(root, base)
}

/// The files that differ from exactly the commit `base`, including those inside submodules.
pub fn compute_change_set(root: &Path, base: Base) -> Result<ChangeSet> {
    let files = list_changed_files(root, &base.commit)?;
    Ok(ChangeSet::new(Some(base), files, Vec::new()))
}

fn list_changed_files(root: &Path, commit: &str) -> Result<Vec<ChangedFile>> {
    let (entries, listing) =
        join_in_parallel(|| diff_working_tree(root, commit), || list_index_and_untracked(root));
    let (mut entries, IndexListing { mut untracked, submodules }) = (entries?, listing?);
    renames::detect_unstaged_renames(root, &mut entries, &mut untracked)?;

    let mut files = Vec::new();
    for (path, index_id) in submodules {
        let Some(top) = git::find_submodule(root, &path) else { continue };
        let recorded_id = match entries.iter().find(|entry| entry.file.path == path) {
            Some(entry) => (entry.old_mode == SUBMODULE_MODE).then_some(&*entry.old_id),
            None => index_id.as_deref(),
        };
        let inner_files = match git::find_submodule_base(&top, recorded_id)? {
            Some(commit) => list_changed_files(&top, &commit)?,
            None => ChangeSet::new(None, Vec::new(), git::list_untracked(&top)?).files,
        };
        files.extend(inner_files.into_iter().map(|file| file.with_prefix(&path)));
    }
    files.extend(entries.into_iter().map(|entry| entry.file));
    files.extend(untracked.into_iter().map(|path| ChangedFile { path, status: Status::Untracked }));
    Ok(files)
}

#[derive(Default)]
struct IndexListing {
    untracked: Vec<String>,
    /// The path of each submodule, and its commit in the index if it is tracked.
    submodules: Vec<(String, Option<String>)>,
}

fn list_index_and_untracked(root: &Path) -> Result<IndexListing> {
    let args = ["ls-files", "-z", "-t", "--stage", "--others", "--exclude-standard"];
    let mut listing = IndexListing::default();
    // Each entry is `? PATH` or `TAG MODE ID STAGE<tab>PATH`.
    for entry in git::read_fields(root, &args)? {
        if let Some(path) = entry.strip_prefix("? ") {
            // git lists an untracked nested repository as a directory.
            match path.strip_suffix('/') {
                Some(directory) => listing.submodules.push((directory.to_owned(), None)),
                None => listing.untracked.push(path.to_owned()),
            }
        } else if let Some(rest) = entry.get(2..).and_then(|it| it.strip_prefix(SUBMODULE_MODE))
            && let Some((header, path)) = rest.split_once('\t')
            && let Some(id) = header.split_whitespace().next()
        {
            listing.submodules.push((path.to_owned(), Some(id.to_owned())));
        }
    }
    // A submodule in conflict has one entry for each stage.
    listing.submodules.dedup_by(|current, previous| current.0 == previous.0);
    Ok(listing)
}
