//! The paths that a scan could not check, each with its cause.

use std::fmt::{self, Display};

use bridle_core::error::Exit;
use bridle_core::finding::{Finding, FindingKind, Severity};
use bridle_core::report::format_truncated_list;
use serde::Serialize;

use super::violation::UnparsedFile;

/// How many paths with the same message a text report lists.
const MAX_LISTED_PATHS: usize = 10;

/// Why a path was not checked.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum UncheckedCause {
    /// `code` entries could not parse the file.
    Unparsed,
    /// Reading the path failed.
    Unreadable,
    /// An ignore file could not be read, so the scan covered more files.
    IgnoreFileUnreadable,
    /// A text file exceeds the size limit.
    Oversized,
    /// A sparse checkout omits the file, and the clone lacks its content.
    NotCheckedOut,
    /// A sparse checkout omits a rule that has `enforce:` entries.
    RuleNotCheckedOut,
    /// A submodule has no working tree.
    SubmoduleNotInitialized,
    /// A changed submodule lacks its old commit.
    SubmoduleBaseMissing,
    /// The file has violations, and the clone lacks its old version.
    BaseMissing,
    /// The file has violations, and only a git filter can decode its old version.
    BaseFiltered,
}

/// A file, directory or submodule that was not checked, or not compared with its old version.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct UncheckedPath {
    /// Relative to the project's root.
    pub path: String,
    /// The category of `message`.
    pub cause: UncheckedCause,
    message: String,
    hint: String,
}

impl UncheckedPath {
    /// `path`, with the standard message for `cause`.
    pub fn new(path: impl Into<String>, cause: UncheckedCause) -> Self {
        let (message, hint) = match cause {
            UncheckedCause::Unparsed | UncheckedCause::Unreadable => {
                ("Not checked.", "Make it readable, or list it under `except`.")
            }
            UncheckedCause::IgnoreFileUnreadable => {
                ("Not applied.", "Replace it with a regular file.")
            }
            UncheckedCause::Oversized => (
                "Not checked: the file size exceeds the limit of 8 MiB.",
                "List it under `except` if it is not source.",
            ),
            UncheckedCause::NotCheckedOut => (
                "Not checked: the sparse checkout omits it, and this clone lacks its content.",
                "Run `git sparse-checkout add` on its directory, or name the paths to check.",
            ),
            UncheckedCause::RuleNotCheckedOut => (
                "Not applied: the sparse checkout omits this rule.",
                "Run `git sparse-checkout add` on its directory.",
            ),
            UncheckedCause::SubmoduleNotInitialized => (
                "Not checked: the submodule is not initialized.",
                "Run `git submodule update --init` to include it.",
            ),
            UncheckedCause::SubmoduleBaseMissing => (
                "Not compared: the submodule lacks the commit that the base records for it.",
                "Run `git fetch --unshallow` in the submodule.",
            ),
            UncheckedCause::BaseMissing => (
                "Not compared: it has violations, and this clone lacks its old version.",
                "Fetch that version, as `git diff BASE` does, or clone without `--filter`.",
            ),
            UncheckedCause::BaseFiltered => (
                "Not compared: it has violations, and its old version is stored through a git \
                 filter, which bridle does not run.",
                "`bridle audit PATH` lists its violations, old and new.",
            ),
        };
        Self { path: path.into(), cause, message: message.into(), hint: hint.into() }
    }

    /// `path`, which could not be read because of `error`.
    pub fn from_error(path: impl Into<String>, error: impl Display) -> Self {
        Self {
            message: format!("Not checked: {error}."),
            ..Self::new(path, UncheckedCause::Unreadable)
        }
    }

    /// The ignore file `path`, which could not be read because of `error`.
    pub fn from_ignore_error(path: impl Into<String>, error: impl Display) -> Self {
        let message = format!("Not applied: {error}.");
        Self { message, ..Self::new(path, UncheckedCause::IgnoreFileUnreadable) }
    }

    /// [`Exit::Failed`], unless every item hides no file or is a normal state of a project: a large
    /// data file, another repository's code that was never fetched, or a file under git-crypt.
    pub fn compute_exit(items: &[Self]) -> Exit {
        use UncheckedCause::*;
        let is_normal = |cause| {
            matches!(
                cause,
                Oversized | SubmoduleNotInitialized | BaseFiltered | IgnoreFileUnreadable
            )
        };
        if items.iter().all(|item| is_normal(item.cause)) { Exit::Success } else { Exit::Failed }
    }

    /// Converts the item to a `not-checked` warning.
    pub fn to_finding(&self) -> Finding {
        Finding::new(FindingKind::NotChecked, Severity::Warning, &self.path, 1, &self.message)
            .hint(&self.hint)
    }

    /// One line of text for each distinct message among `items`.
    pub fn format_lines(items: &[Self]) -> Vec<String> {
        let mut items: Vec<&Self> = items.iter().collect();
        items.sort_by_key(|&item| (item.cause, &item.message));
        let format_group = |group: &[&Self]| {
            let paths: Vec<&str> = group.iter().map(|item| item.path.as_str()).collect();
            Self { path: format_truncated_list(&paths, MAX_LISTED_PATHS), ..group[0].clone() }
                .to_string()
        };
        items.chunk_by(|a, b| a.message == b.message).map(format_group).collect()
    }
}

impl From<UnparsedFile> for UncheckedPath {
    fn from(unparsed: UnparsedFile) -> Self {
        let Finding { file, message, hint, .. } = unparsed.to_finding();
        Self {
            path: file,
            cause: UncheckedCause::Unparsed,
            message,
            hint: hint.unwrap_or_default(),
        }
    }
}

impl Display for UncheckedPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} {}", self.path, self.message, self.hint)
    }
}
