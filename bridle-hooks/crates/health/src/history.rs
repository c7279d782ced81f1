//! Commits and their file changes.
//!
//! Commits are ordered newest first, paths are relative to the project root, and a rename is a
//! deletion plus an addition. git reports the boundary commit of a shallow clone as adding every
//! file, so that commit has no changes here.

use std::fmt;

/// The number of seconds in a day.
pub const SECONDS_PER_DAY: i64 = 24 * 60 * 60;

/// A range of commits.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct History {
    /// The commits, newest first.
    pub commits: Vec<Commit>,
    /// The commit hashes to resume from, if the query's limit was reached.
    pub frontier: Vec<String>,
    /// Whether the range reaches the boundary of a shallow clone.
    pub shallow: bool,
}

/// One commit, or the uncommitted changes.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Commit {
    /// The full hash, or `""` for uncommitted changes.
    pub id: String,
    /// The author date as a Unix timestamp.
    pub time: i64,
    /// The author's name.
    pub author: String,
    /// The first line of the commit message.
    pub subject: String,
    /// The file changes, which are empty for a merge commit.
    pub changes: Vec<Change>,
}

/// A commit's change to one file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Change {
    /// The path relative to the project root.
    pub path: String,
    /// The type of change.
    pub kind: ChangeKind,
    /// The blob id of the previous content. It is meaningless for an added file.
    pub old_blob_id: String,
}

/// The type of a [`Change`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ChangeKind {
    /// The file was added.
    Added,
    /// The file's content, mode or type changed.
    Modified,
    /// The file was deleted.
    Deleted,
}

/// A rename that git detected.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rename {
    /// The old path.
    pub from: String,
    /// The new path.
    pub to: String,
}

impl History {
    /// Yields every change with the index of its commit, newest first.
    pub fn iter_changes(&self) -> impl DoubleEndedIterator<Item = (usize, &Change)> {
        let commits = self.commits.iter().enumerate();
        commits.flat_map(|(index, commit)| commit.changes.iter().map(move |change| (index, change)))
    }

    /// Appends `older`, which was read starting at `frontier`.
    pub fn extend(&mut self, older: Self) {
        self.commits.extend(older.commits);
        self.frontier = older.frontier;
        self.shallow |= older.shallow;
    }
}

impl Commit {
    /// Whether this represents the uncommitted changes.
    pub fn is_uncommitted(&self) -> bool {
        self.id.is_empty()
    }

    /// The first nine characters of the hash.
    pub fn get_short_id(&self) -> &str {
        self.id.get(..9).unwrap_or(&self.id)
    }

    /// The whole days between the author date and the Unix timestamp `now`, or 0 for a future date.
    pub fn get_age_in_days(&self, now: i64) -> u64 {
        u64::try_from(now.saturating_sub(self.time) / SECONDS_PER_DAY).unwrap_or(0)
    }

    /// The paths of the changed files.
    pub fn iter_paths(&self) -> impl Iterator<Item = &str> {
        self.changes.iter().map(|change| change.path.as_str())
    }
}

/// Formats the commit as `1a2b3c4d5 ("Move the client", 2026-03-01)`.
impl fmt::Display for Commit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MAX_SUBJECT_BYTES: usize = 60;
        if self.is_uncommitted() {
            return f.write_str("uncommitted work");
        }
        let end = self.subject.floor_char_boundary(MAX_SUBJECT_BYTES);
        let ellipsis = if end < self.subject.len() { "…" } else { "" };
        write!(f, "{} (\"{}{ellipsis}\"", self.get_short_id(), self.subject[..end].trim_end())?;
        if let Ok(time) = jiff::Timestamp::from_second(self.time) {
            write!(f, ", {}", time.strftime("%F"))?;
        }
        f.write_str(")")
    }
}
