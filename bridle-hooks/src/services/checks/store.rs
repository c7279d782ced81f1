//! Loads and saves the `CheckRecord`.
//!
//! The record and the logs are stored in the worktree's git directory, so they are never tracked.
//! The hook calls these effects, so they run no filter or other program that the repository
//! configures.

use std::io;
use std::path::{Path, PathBuf};

use bridle_core::config::Check;
use bridle_core::error::{Error, Result};
use bridle_core::project::Project;
use bridle_guards::{CheckStatus, StagedFile};
use saga::prelude::*;

use super::record::{CheckRecord, Tree};
use super::summary::Summary;
use super::tree::{hash_tree, is_tree_unchanged};
use crate::io::files::{Access, locate_project};
use crate::io::git;

const MAX_RECORD_BYTES: u64 = 1 << 30;

/// Returns the recorded result of `checks` for the current working tree.
#[effect(blocking)]
pub fn load_check_verdict(root: PathBuf, checks: Vec<Check>) -> CheckStatus {
    let record = locate_project(&root).ok().and_then(|project| read_current_record(&project));
    record.map_or(CheckStatus::NotRun, |record| record.compute_verdict(&checks))
}

/// Returns the checks that have passed on the current working tree.
#[effect(blocking)]
pub fn load_passed_checks(project: Project) -> Vec<Check> {
    read_current_record(&project).map(CheckRecord::into_passed_checks).unwrap_or_default()
}

fn read_current_record(project: &Project) -> Option<CheckRecord> {
    read_record(project).filter(|record| is_tree_unchanged(&project.root, &record.tree))
}

/// Hashes the working tree. Returns `None` outside a repository, where there is no commit to gate.
#[effect(blocking)]
pub fn read_tree(project: Project) -> Result<Option<Tree>> {
    let previous = read_record(&project).unwrap_or_default();
    project.git.as_ref().map(|_| hash_tree(&project.root, &previous.tree)).transpose()
}

/// Saves `summary` for the tree `before`, unless files changed during the run. Returns those files.
#[effect(blocking)]
pub fn record_run(project: Project, before: Tree, summary: Summary) -> Result<Vec<String>> {
    let Some(path) = get_record_path(&project) else { return Ok(Vec::new()) };
    // This order keeps at most two trees in memory.
    let mut record = read_record(&project).unwrap_or_default().with_tree(before);
    let after = hash_tree(&project.root, &record.tree)?;
    let modified_files = CheckRecord::find_modified_files(&record.tree, &after);
    if modified_files.is_empty() {
        record.tree = after;
        record.merge_results(&summary);
        let access = Access::NoSymlinks(&project.require_repository()?.dir);
        save_record(&record, access, &path)
            .map_err(|error| Error::from_io("write", &path, &error))?;
    }
    Ok(modified_files)
}

fn save_record(record: &CheckRecord, access: Access, path: &Path) -> io::Result<()> {
    access.write_atomically(path, &serde_json::to_vec(record)?)
}

/// Returns the project's files that have staged changes.
///
/// Files with a filter, such as Git LFS, are omitted, because comparing them would run the filter.
#[effect(blocking)]
pub fn read_staged(project: Project) -> Result<Vec<StagedFile>> {
    let Some(repository) = &project.git else { return Ok(Vec::new()) };
    // Fast path: unlike `git status`, this command does not access the working tree.
    if git::try_read_text(&project.root, &["diff-index", "--cached", "--quiet", "HEAD", "--"])?
        .is_some()
    {
        return Ok(Vec::new());
    }
    let status = "--no-literal-pathspecs status --porcelain -z --no-renames --untracked-files=no \
                  -- :(attr:!filter)";
    let entries = git::read_fields(&project.root, &Vec::from_iter(status.split(' ')));
    let parse_entry = |entry: &String| {
        let (codes, path) = entry.split_at_checked(3)?;
        let path =
            repository.work_tree.join(path).strip_prefix(&project.root).ok()?.to_str()?.into();
        match codes.as_bytes() {
            // Not staged, or unmerged, which git itself refuses to commit.
            [b' ' | b'U', ..] | [_, b'U', _] | b"AA " | b"DD " => None,
            codes => Some(StagedFile { path, is_stale: codes[1] != b' ' }),
        }
    };
    Ok(entries?.iter().filter_map(parse_entry).collect())
}

/// Returns the directory of the record and the logs. Each project in a repository has its own.
pub(super) fn get_state_directory(project: &Project) -> Option<PathBuf> {
    let repository = project.git.as_ref()?;
    let relative_root = project.root.strip_prefix(&repository.work_tree).ok()?;
    Some(repository.dir.join("bridle/check").join(relative_root))
}

fn get_record_path(project: &Project) -> Option<PathBuf> {
    Some(get_state_directory(project)?.join("record.json"))
}

fn read_record(project: &Project) -> Option<CheckRecord> {
    let access = Access::NoSymlinks(&project.git.as_ref()?.dir);
    serde_json::from_slice(&access.read_bytes(get_record_path(project)?, MAX_RECORD_BYTES).ok()?)
        .ok()
}
