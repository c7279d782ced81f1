//! All modifications of project files go through this module.
//!
//! A command lists its changes in a [`Plan`], and [`execute::apply_plan`] applies them under this
//! contract:
//!
//! 1. Nothing is overwritten silently. A conflict is shown as a diff, and the default is to skip.
//! 2. An existing `CLAUDE.md` is only appended to, one accepted addition at a time.
//! 3. Settings only gain keys and list items. Values, order and formatting are preserved.
//! 4. Writes are atomic, preserve modes, line endings and symlinks, and are confined to the
//!    project. A write is refused if the file changed after it was read, is a secret, or is a
//!    symlink alias of another harness file.

mod aliases;
pub mod execute;
mod pending;
mod result;
#[cfg(test)]
mod tests;
mod text;
pub mod write;

pub use self::pending::{Approvals, FileState, Operation, Write};
pub use self::result::{FileOutcome, FileResult, PlanResult};
pub use self::text::format_diff;

/// The file changes that a command requests: at most one per path.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Plan {
    changes: Vec<(String, PlannedChange)>,
}

/// Text proposed for appending to a user-owned file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Addition {
    /// The `--accept` value that approves this addition.
    pub id: String,
    /// A noun phrase for the prompt, as in "Add *the test commands* to CLAUDE.md?".
    pub title: String,
    /// Appended after a blank line, unless it continues a list or a table.
    pub text: String,
}

#[derive(Debug, Clone, PartialEq)]
enum PlannedChange {
    Create { text: String },
    Edit { before: String, after: String },
    Propose { before: String, after: String, reason: String },
    Append(Vec<Addition>),
    MergeSettings(serde_json::Value),
    Move { text: String, to: String },
    Delete { text: String },
}

impl Plan {
    /// Creates a plan with no changes.
    pub fn new() -> Self {
        Self::default()
    }

    fn push_change(&mut self, path: impl Into<String>, intent: PlannedChange) -> &mut Self {
        self.changes.push((path.into(), intent));
        self
    }

    /// Creates a file. An existing file with different content is a conflict.
    pub fn create_file(&mut self, path: impl Into<String>, text: impl Into<String>) -> &mut Self {
        self.push_change(path, PlannedChange::Create { text: text.into() })
    }

    /// Replaces `before` with `after` without confirmation, because the user requested or approved
    /// it.
    pub fn edit_file(
        &mut self,
        path: impl Into<String>,
        before: impl Into<String>,
        after: impl Into<String>,
    ) -> &mut Self {
        self.push_change(path, PlannedChange::Edit { before: before.into(), after: after.into() })
    }

    /// Proposes an edit that the user did not request. It requires confirmation, which shows `reason`.
    pub fn propose_edit(
        &mut self,
        path: impl Into<String>,
        before: impl Into<String>,
        after: impl Into<String>,
        reason: impl Into<String>,
    ) -> &mut Self {
        let (before, after, reason) = (before.into(), after.into(), reason.into());
        self.push_change(path, PlannedChange::Propose { before, after, reason })
    }

    /// Appends `additions`, each confirmed separately. Those already in the file are skipped.
    pub fn append_additions(
        &mut self,
        path: impl Into<String>,
        additions: Vec<Addition>,
    ) -> &mut Self {
        self.push_change(path, PlannedChange::Append(additions))
    }

    /// Merges the keys and list items of `additions` into the settings file at `path`.
    pub fn merge_settings(
        &mut self,
        path: impl Into<String>,
        additions: serde_json::Value,
    ) -> &mut Self {
        self.push_change(path, PlannedChange::MergeSettings(additions))
    }

    /// Renames a file whose content is `text`, without confirmation. Never replaces a file at `to`.
    pub fn rename_file(
        &mut self,
        from: impl Into<String>,
        text: impl Into<String>,
        to: impl Into<String>,
    ) -> &mut Self {
        self.push_change(from, PlannedChange::Move { text: text.into(), to: to.into() })
    }

    /// Deletes a file whose content is `text`, without confirmation.
    pub fn delete_file(&mut self, path: impl Into<String>, text: impl Into<String>) -> &mut Self {
        self.push_change(path, PlannedChange::Delete { text: text.into() })
    }

    /// Whether the plan has no changes.
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    /// Lists the path of each change, followed by its destination if the change is a rename.
    pub fn list_paths(&self) -> Vec<String> {
        let mut paths = Vec::new();
        for (path, intent) in &self.changes {
            paths.push(path.clone());
            if let PlannedChange::Move { to, .. } = intent {
                paths.push(to.clone());
            }
        }
        paths
    }
}
