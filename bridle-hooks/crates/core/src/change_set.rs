//! The change set: the branch's diff from its merge base, plus staged, unstaged and untracked
//! changes.

use serde::Serialize;

/// The changed files, sorted by path.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct ChangeSet {
    /// The base commit. It is `None` without a repository or a commit, and then every file is new.
    pub base: Option<Base>,
    /// The files that differ from the base.
    pub files: Vec<ChangedFile>,
}

/// The commit that a change set starts from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Base {
    /// The ref name, for display.
    pub name: String,
    /// The full hash of the merge base.
    pub commit: String,
}

/// Selects the base of a change set.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum BaseSelector {
    /// The configured base branch, or `None` to detect it from git.
    BaseBranch(Option<String>),
    /// A ref that the user passed, which must exist.
    Ref(String),
}

/// One file of a change set.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct ChangedFile {
    /// The current path, or the last path of a deleted file, with non-UTF-8 bytes escaped.
    pub path: String,
    /// The type of change.
    pub status: Status,
}

/// The type of change to a file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// New and tracked by git.
    Added,
    /// New and not in the index.
    Untracked,
    /// The content, mode or file type changed.
    Modified,
    /// Renamed, and possibly modified.
    Renamed {
        /// The path in the base commit.
        from: String,
    },
    /// Removed from the working tree.
    Deleted,
}

impl ChangedFile {
    /// The same change, with its paths relative to the directory that contains `directory`.
    pub fn with_prefix(mut self, directory: &str) -> Self {
        self.path = format!("{directory}/{}", self.path);
        if let Status::Renamed { from } = &mut self.status {
            *from = format!("{directory}/{from}");
        }
        self
    }

    /// The path in the base commit, or `None` for a new file.
    pub fn get_old_path(&self) -> Option<&str> {
        match &self.status {
            Status::Added | Status::Untracked => None,
            Status::Renamed { from } => Some(from),
            Status::Modified | Status::Deleted => Some(&self.path),
        }
    }
}

impl ChangeSet {
    /// Merges the tracked `files` with the `untracked` paths.
    pub fn new(base: Option<Base>, mut files: Vec<ChangedFile>, untracked: Vec<String>) -> Self {
        files.extend(
            untracked.into_iter().map(|path| ChangedFile { path, status: Status::Untracked }),
        );
        files.sort_by(|a, b| a.path.cmp(&b.path));
        // After `git rm --cached`, git lists an existing file as both deleted and untracked.
        files.dedup_by(|current, previous| {
            let is_duplicate = current.path == previous.path;
            if is_duplicate {
                previous.status = Status::Modified;
            }
            is_duplicate
        });
        Self { base, files }
    }

    /// The paths of the changed files that still exist.
    pub fn list_existing_paths(&self) -> impl Iterator<Item = &str> {
        self.files.iter().filter(|file| file.status != Status::Deleted).map(|file| &*file.path)
    }

    /// Every changed path, including the old and new paths of a rename.
    pub fn list_changed_paths(&self) -> impl Iterator<Item = &str> {
        self.files.iter().flat_map(|file| {
            std::iter::once(&*file.path).chain(file.get_old_path().filter(|old| *old != file.path))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn distinguishes_renamed_deleted_and_untracked_files() {
        let renamed = Status::Renamed { from: "a".into() };
        let files = [("b", renamed), ("c", Status::Deleted), ("d", Status::Deleted)]
            .map(|(path, status)| ChangedFile { path: path.into(), status });
        let set = ChangeSet::new(None, files.into(), vec!["d".into(), "e".into()]);
        assert_eq!(set.list_existing_paths().collect::<Vec<_>>(), ["b", "d", "e"]);
        assert_eq!(set.list_changed_paths().collect::<Vec<_>>(), ["b", "a", "c", "d", "e"]);
        assert_eq!(set.files[2].status, Status::Modified);
    }
}
