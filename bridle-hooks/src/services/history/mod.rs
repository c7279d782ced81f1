//! Reads git history. All commands run `git log` through this module.
//!
//! Outside a repository and before the first commit, the history is empty and not an error.

mod cache;
mod log;
mod query;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use bridle_core::change_set::{BaseSelector, Status};
use bridle_core::error::Result;
use bridle_core::path_encoding::escape_path;
use bridle_core::project::Project;
pub use bridle_health::{Change, ChangeKind, Commit, History, Rename, SECONDS_PER_DAY};
use indicatif::ProgressBar;
use saga::prelude::*;

use self::cache::CacheEntry;
pub use self::log::run_query;
pub use self::query::{HistoryQuery, StopCondition};
use crate::io::change_set;
use crate::io::files::MAX_TEXT_BYTES;
use crate::io::git::{self, PLAIN_DIFF_OPTIONS};
use crate::io::output::start_spinner;

/// Shows a spinner on a terminal until the returned value is dropped.
#[effect]
pub fn show_history_spinner() -> ProgressBar {
    start_spinner("Reading the harness and its history")
}

/// Returns the commits that `query` selects, each with its file changes.
#[effect(blocking)]
pub fn read_history(project: Project, query: HistoryQuery) -> Result<History> {
    run_query(&project, &query)
}

/// Like [`read_history()`], but cached. `query.revisions` must contain commit hashes, because they
/// are part of the cache key.
#[effect(blocking)]
pub fn read_cached_history(project: Project, query: HistoryQuery) -> Result<History> {
    let (slot, head) = match query.revisions.first() {
        Some(start) if start.contains("..") => return run_query(&project, &query),
        Some(_) if query.paths.is_empty() => ("earlier", None),
        Some(_) => (if query.limit.is_some() { "older" } else { "oldest" }, None),
        None => ("recent", git::try_read_text(&project.root, &["rev-parse", "HEAD"])?),
    };
    let Some(cache) = CacheEntry::new(&project, slot, (head, &query)) else {
        return Ok(History::default());
    };
    if let Some(history) =
        cache.load_value().and_then(|output| log::parse_transcript(&project, &query, &output))
    {
        return Ok(history);
    }
    let mut transcript = Vec::new();
    let history = log::run_and_record(&project, &query, Some(&mut transcript))?;
    // A shallow clone can be deepened, and a history shorter than the limit is fast to read.
    if !history.shallow && (!history.frontier.is_empty() || !query.revisions.is_empty()) {
        cache.save_value(&transcript);
    }
    Ok(history)
}

/// Returns the last commit that changed each of `paths`, without its changes. A file is omitted if
/// it was never committed or if its last change is beyond a shallow clone's boundary.
#[effect(blocking)]
pub fn find_last_commits(project: Project, paths: Vec<String>) -> Result<BTreeMap<String, Commit>> {
    if paths.is_empty() {
        return Ok(BTreeMap::new());
    }
    let mut commits = BTreeMap::new();
    let until = paths.iter().map(|path| (path.clone(), StopCondition::LastChange)).collect();
    for mut commit in
        run_query(&project, &HistoryQuery { paths, until, ..HistoryQuery::default() })?.commits
    {
        for change in std::mem::take(&mut commit.changes) {
            let exists = change.kind != ChangeKind::Deleted;
            commits.entry(change.path).or_insert_with(|| exists.then(|| commit.clone()));
        }
    }
    Ok(commits.into_iter().filter_map(|(path, commit)| Some((path, commit?))).collect())
}

/// Returns the staged and unstaged changes relative to `HEAD`, as a commit with an empty id.
#[effect(blocking)]
pub fn read_uncommitted_changes(project: Project) -> Result<Commit> {
    let Some(head) = git::resolve_commit(&project.root, "HEAD")? else {
        return Ok(Commit::default());
    };
    let mut changes = Vec::new();
    for entry in change_set::diff_working_tree(&project.root, &head)? {
        let before = entry.old_id;
        let action = match entry.file.status {
            _ if entry.old_mode == git::SUBMODULE_MODE => continue,
            Status::Added | Status::Untracked => ChangeKind::Added,
            Status::Modified => ChangeKind::Modified,
            Status::Deleted => ChangeKind::Deleted,
            Status::Renamed { from } => {
                let (action, before) = (ChangeKind::Deleted, before.clone());
                changes.push(Change { path: from, kind: action, old_blob_id: before });
                ChangeKind::Added
            }
        };
        let before = if action == ChangeKind::Added { String::new() } else { before };
        changes.push(Change { path: entry.file.path, kind: action, old_blob_id: before });
    }
    changes.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(Commit { changes, ..Commit::default() })
}

/// Returns the renames of each commit in `ids`. An empty id denotes the uncommitted changes.
#[effect(blocking)]
pub fn read_renames(root: PathBuf, ids: Vec<String>) -> Result<HashMap<String, Vec<Rename>>> {
    if !ids.iter().any(String::is_empty)
        && let Some(by_commit) = detect_renames(&root, &ids)?
    {
        return Ok(by_commit);
    }
    // A partial clone fails to compare blobs that it lacks. Querying each commit separately limits
    // the missing renames to the affected commits.
    let mut by_commit = HashMap::new();
    for id in ids.chunks(1) {
        by_commit.extend(detect_renames(&root, id)?.into_iter().flatten());
    }
    Ok(by_commit)
}

fn detect_renames(root: &Path, ids: &[String]) -> Result<Option<HashMap<String, Vec<Rename>>>> {
    let mut args = match ids {
        [id] if id.is_empty() => vec!["diff-index", "HEAD"],
        _ => vec!["log", "--no-walk", "--no-notes", "--no-use-mailmap", "--format=%H"],
    };
    args.extend(PLAIN_DIFF_OPTIONS.into_iter().chain([
        "-z",
        "-M",
        "--diff-filter=R",
        "--name-status",
    ]));
    args.extend(ids.iter().map(String::as_str).filter(|id| !id.is_empty()).chain(["--"]));
    let stdout = git::Process::start(root, &args, Vec::new())?.finish_if_successful()?;
    Ok(stdout.and_then(|stdout| parse_renames(&stdout)))
}

fn parse_renames(stdout: &[u8]) -> Option<HashMap<String, Vec<Rename>>> {
    let mut fields = stdout.split(|byte| *byte == 0).map(escape_path);
    let (mut by_commit, mut id) = (HashMap::<String, Vec<Rename>>::new(), String::new());
    while let Some(field) = fields.next() {
        if field.trim_start().starts_with('R') {
            let rename = Rename { from: fields.next()?, to: fields.next()? };
            by_commit.entry(id.clone()).or_default().push(rename);
        } else {
            id = field.trim().to_owned();
        }
    }
    Some(by_commit)
}

/// Returns the text of each blob in `ids` that exists locally and is at most `MAX_TEXT_BYTES` long.
#[effect(blocking)]
pub fn read_blobs(root: PathBuf, ids: Vec<String>) -> Result<HashMap<String, String>> {
    let mut texts = HashMap::new();
    if !ids.is_empty() {
        git::for_each_object(&root, &ids, MAX_TEXT_BYTES, |index, blob| {
            texts.insert(ids[index].clone(), String::from_utf8_lossy_owned(blob));
        })?;
    }
    Ok(texts)
}

/// Returns the merge base of `HEAD` and the ref `name`.
#[effect(blocking)]
pub fn find_merge_base(project: Project, name: String) -> Result<String> {
    project.require_repository()?;
    Ok(change_set::find_base_commit(&project.root, &BaseSelector::Ref(name))?
        .map(|base| base.commit)
        .unwrap_or_default())
}

/// The output of `git ls-files`.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct GitFileList {
    /// The files in the index, including those deleted from the working tree.
    pub tracked: Vec<String>,
    /// The files that are neither tracked nor ignored.
    pub untracked: Vec<String>,
}

/// Runs `git ls-files` for the tracked files and the untracked files that are not ignored.
#[effect(blocking)]
pub fn list_git_files(root: PathBuf) -> Result<GitFileList> {
    let args = ["ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard"];
    let mut listing = GitFileList::default();
    for entry in git::read_fields(&root, &args)? {
        match entry.split_at_checked(2) {
            // git lists a nested repository as a directory. Like a submodule, it is treated as one
            // file.
            Some(("? ", path)) => listing.untracked.push(path.trim_end_matches('/').to_owned()),
            Some((_, path)) => listing.tracked.push(path.to_owned()),
            None => {}
        }
    }
    Ok(listing)
}
