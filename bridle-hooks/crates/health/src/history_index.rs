//! An index of the commit history by path.
//!
//! Commits are identified by their index in the log, so a smaller index is more recent.

use std::collections::{BTreeSet, HashMap, HashSet};

use bridle_core::classify::detect_language;
use bridle_core::path::{get_file_name, get_parent, get_stem, list_ancestors};

use super::history::{Change, ChangeKind, Commit, History, Rename};
use crate::path_index::PathIndex;

/// The commits at which each path was added, changed and removed.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct HistoryIndex {
    /// The commits. Index 0 is the uncommitted changes.
    pub log: History,
    /// The deleted files that have not been restored.
    pub(crate) deleted: PathIndex,
    /// For each removed file or directory, one commit index per deleted file, newest first.
    removals: HashMap<String, Vec<usize>>,
    lifetimes: HashMap<String, FileLifetime>,
    /// The number of commits read without a path filter. Older commits list only the queried paths.
    unfiltered_count: usize,
}

#[derive(Debug, Clone, Copy, PartialEq)]
struct FileLifetime {
    changed: usize,
    added: Option<usize>,
}

/// The renames of each queried commit, by commit hash.
pub type Renames = HashMap<String, Vec<Rename>>;

/// The result of following a removed path through renames.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum RenameResult {
    /// The path was renamed to this existing path.
    Moved(String),
    /// The path was deleted.
    Deleted,
    /// The result depends on the renames of the commit at this index.
    NeedsRenames(usize),
}

impl HistoryIndex {
    /// Indexes `log`. `tree` contains the current files.
    pub fn new(log: History, tree: &PathIndex) -> Self {
        let mut history_index =
            Self { unfiltered_count: log.commits.len(), log, ..Self::default() };
        history_index.index_commits(0, tree);
        history_index
    }

    /// Appends and indexes `older`, which was read starting at the frontier.
    pub fn extend(&mut self, older: History, tree: &PathIndex) {
        let first = self.log.commits.len();
        self.log.extend(older);
        self.index_commits(first, tree);
    }

    fn index_commits(&mut self, first: usize, tree: &PathIndex) {
        let Self { log, removals, lifetimes, .. } = self;
        let mut deleted = Vec::new();
        for (index, Change { path, kind, .. }) in
            log.iter_changes().filter(|(index, _)| *index >= first)
        {
            let added = (*kind == ChangeKind::Added).then_some(index);
            match lifetimes.get_mut(path) {
                Some(lifetime) => lifetime.added = lifetime.added.or(added),
                None => _ = lifetimes.insert(path.clone(), FileLifetime { changed: index, added }),
            }
            if *kind == ChangeKind::Deleted && !tree.has_path(path) {
                deleted.push(path.clone());
                let emptied = list_ancestors(path).take_while(|dir| !tree.has_path(dir));
                for removed_path in emptied.chain([path.as_str()]) {
                    removals.entry(removed_path.to_owned()).or_default().push(index);
                }
            }
        }
        if !deleted.is_empty() {
            deleted.extend_from_slice(self.deleted.files());
            self.deleted = PathIndex::new(deleted);
        }
    }

    /// Returns the commit at `index`.
    pub fn get_commit(&self, index: usize) -> &Commit {
        &self.log.commits[index]
    }

    /// Returns the index of the commit that removed the file or directory `path`.
    pub fn find_removal(&self, path: &str) -> Option<usize> {
        self.removals.get(path)?.first().copied()
    }

    pub(crate) fn iter_deleted_files(&self) -> impl Iterator<Item = &String> {
        let deleted =
            self.log.iter_changes().filter(|(_, change)| change.kind == ChangeKind::Deleted);
        deleted.map(|(_, change)| &change.path).filter(|path| self.deleted.has_file(path))
    }

    /// Returns the index of the last commit that changed the file `path`.
    pub fn find_last_change(&self, path: &str) -> Option<usize> {
        self.lifetimes.get(path).map(|lifetime| lifetime.changed)
    }

    /// Returns the index of the last commit that added the file `path`.
    pub fn find_addition(&self, path: &str) -> Option<usize> {
        self.lifetimes.get(path)?.added
    }

    /// Whether `path` was added before the commit at `index`, or at an unknown commit.
    pub(crate) fn was_added_before(&self, path: &str, index: usize) -> bool {
        self.find_addition(path).is_none_or(|added| added > index)
    }

    /// Whether `path` is known to be unchanged since before the commit at `index`.
    pub(crate) fn is_unchanged_since(&self, path: &str, index: usize, tree: &PathIndex) -> bool {
        // A git-ignored file also appears in no commit, regardless of its age.
        self.find_last_change(path)
            .map_or(index < self.unfiltered_count && tree.has_file(path), |changed| changed > index)
    }

    /// Whether `path` is repeatedly emptied and refilled, like a directory of drafts.
    pub(crate) fn is_transient(&self, path: &str) -> bool {
        let indices = self.removals.get(path).map_or(&[][..], Vec::as_slice);
        let last_count = indices.iter().take_while(|index| Some(*index) == indices.first()).count();
        // A directory that was never refilled is removed, even if that took many commits.
        let is_refill = |file: &String| {
            self.find_addition(file).is_some_and(|index| Some(&index) < indices.last())
        };
        last_count == 1
            && indices.iter().collect::<BTreeSet<_>>().len() >= 4
            && self.deleted.find_by_prefix(path).iter().any(is_refill)
    }

    /// Follows the renames of `path` until it reaches a path in `tree`.
    pub fn follow_renames(&self, path: &str, tree: &PathIndex, renames: &Renames) -> RenameResult {
        const MAX_RENAMES: usize = 8;
        let mut path = path.to_owned();
        for _ in 0..MAX_RENAMES {
            let Some(index) = self.find_removal(&path) else { break };
            let added = self
                .get_commit(index)
                .changes
                .iter()
                .filter(|change| change.kind == ChangeKind::Added);
            let added: Vec<&str> = added.map(|change| change.path.as_str()).collect();
            let deleted_count =
                self.removals[&path].iter().filter(|other| **other == index).count();
            let next = match (
                find_move_by_name(&path, &added, tree),
                renames.get(&self.get_commit(index).id),
            ) {
                _ if added.is_empty() => None,
                (Some(next), _) => Some(next.to_owned()),
                (None, Some(renames)) => find_rename_target(&path, deleted_count, renames),
                (None, None) if !self.is_rename_candidate(&path, deleted_count, &added) => None,
                (None, None) => return RenameResult::NeedsRenames(index),
            };
            match next {
                Some(next) if tree.has_path(&next) => return RenameResult::Moved(next),
                Some(next) => path = next,
                None => break,
            }
        }
        RenameResult::Deleted
    }

    /// A prefilter for git's rename detection. A renamed file has the same language or stem, and a
    /// renamed directory has the same file names for most of its `deleted_count` files.
    fn is_rename_candidate(&self, path: &str, deleted_count: usize, added: &[&str]) -> bool {
        if self.deleted.has_file(path) {
            return added.iter().any(|new| {
                detect_language(new) == detect_language(path) || get_stem(new) == get_stem(path)
            });
        }
        let names: HashSet<&str> = added.iter().map(|path| get_file_name(path)).collect();
        let files = self.deleted.find_by_prefix(&format!("{path}/"));
        files.iter().filter(|file| names.contains(get_file_name(file))).count() * 2 > deleted_count
    }
}

/// Returns the only `added` file with the file name of `path`, if its parent's name also matches or
/// the name is unique in `tree`. This avoids git's content comparison and tolerates a rewrite.
fn find_move_by_name<'a>(path: &str, added: &[&'a str], tree: &PathIndex) -> Option<&'a str> {
    let is_unique = tree.find_by_suffix(get_file_name(path)).take(2).count() == 1;
    let is_candidate = |new: &&&str| {
        get_file_name(new) == get_file_name(path)
            && (is_unique || get_file_name(get_parent(new)) == get_file_name(get_parent(path)))
    };
    let mut candidates = added.iter().filter(is_candidate);
    candidates.next().copied().filter(|_| candidates.next().is_none())
}

/// Returns the new path of a file, or the directory that received most of the `deleted_count` files
/// of the directory `path`.
fn find_rename_target(path: &str, deleted_count: usize, renames: &[Rename]) -> Option<String> {
    let mut votes = HashMap::<&str, usize>::new();
    for Rename { from, to } in renames {
        let suffix =
            from.strip_prefix(path).filter(|rest| rest.is_empty() || rest.starts_with('/'));
        if let Some(new_path) = suffix.and_then(|suffix| to.strip_suffix(suffix)) {
            *votes.entry(new_path).or_default() += 1;
        }
    }
    votes
        .into_iter()
        .find(|(_, votes)| votes * 2 > deleted_count)
        .map(|(new_path, _)| new_path.to_owned())
}
