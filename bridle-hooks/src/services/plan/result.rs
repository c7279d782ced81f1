//! The result of applying a plan.

use bridle_core::error::{Error, ErrorKind, Exit, Result};
use bridle_core::report::{Line, Page, Report, Style, Table};
use serde::Serialize;

/// The outcome for each file. In a dry run, the outcome that a real run would have.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct PlanResult {
    /// In plan order. Each declined addition has its own entry.
    pub entries: Vec<FileResult>,
    /// Whether the writes were only simulated.
    pub dry_run: bool,
}

/// The outcome for one file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct FileResult {
    /// Relative to the project root.
    pub path: String,
    /// Serialized as the keys `action` and `detail`.
    #[serde(flatten)]
    pub outcome: FileOutcome,
    /// The applied or declined change. For a new file it is set only in a dry run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
}

/// The action taken on a file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "action", content = "detail", rename_all = "lowercase")]
pub enum FileOutcome {
    /// The file did not exist before.
    Created,
    /// The content of an existing file changed.
    Updated,
    /// Contains the destination path.
    Moved(String),
    /// The file was removed.
    Deleted,
    /// The file already had the requested content.
    Unchanged,
    /// Not approved. Contains the reason and the flag that approves the change.
    Skipped(String),
    /// Not safe to modify. Contains the reason.
    Refused(String),
}

impl PlanResult {
    /// Whether `path` has the planned content, or at least one of the planned additions.
    pub fn is_applied(&self, path: &str) -> bool {
        self.entries.iter().any(|entry| {
            entry.path == path
                && !matches!(entry.outcome, FileOutcome::Skipped(_) | FileOutcome::Refused(_))
        })
    }

    /// [`Exit::Failed`] if a change was refused. A skipped change is the user's choice, not a
    /// failure.
    pub fn compute_exit(&self) -> Exit {
        let is_refused = |entry: &FileResult| matches!(entry.outcome, FileOutcome::Refused(_));
        if self.entries.iter().any(is_refused) { Exit::Failed } else { Exit::Success }
    }

    /// Returns an error if any change was skipped or refused.
    pub fn require_complete(self) -> Result<Self> {
        for FileResult { path, outcome, .. } in &self.entries {
            if let FileOutcome::Skipped(reason) | FileOutcome::Refused(reason) = outcome {
                let (reason, hint) = reason
                    .rsplit_once("; ")
                    .unwrap_or((reason, "correct that and run the command again"));
                return Err(Error::new(
                    ErrorKind::Usage,
                    format!("{path} was not modified: {reason}"),
                    format!("Edit the file by hand, or {hint}."),
                ));
            }
        }
        Ok(self)
    }

    /// Renders one row per file. A dry run also shows the diffs of existing files.
    pub fn render_page(&self) -> Page {
        let mut page = Page::new();
        let mut table = Table::default();
        for FileResult { path, outcome, diff } in &self.entries {
            let select_verb = |past, planned| if self.dry_run { planned } else { past };
            let (style, verb, note) = match outcome {
                FileOutcome::Created => {
                    (Style::Success, select_verb("created", "would create"), None)
                }
                FileOutcome::Updated => {
                    (Style::Success, select_verb("updated", "would update"), None)
                }
                FileOutcome::Moved(to) => {
                    (Style::Success, select_verb("moved", "would move"), Some((" to", to)))
                }
                FileOutcome::Deleted => {
                    (Style::Success, select_verb("deleted", "would delete"), None)
                }
                FileOutcome::Unchanged => (Style::Dim, "unchanged", None),
                FileOutcome::Skipped(reason) => (Style::Warning, "skipped", Some((":", reason))),
                FileOutcome::Refused(reason) => (Style::Failure, "refused", Some((":", reason))),
            };
            let note =
                note.map(|(separator, note)| format!("{separator} {note}")).unwrap_or_default();
            table.push_row([
                style.apply_to(verb),
                Line::from(path).with_suffix(Style::Dim.apply_to(note)),
            ]);
            if let Some(diff) = diff.as_ref().filter(|_| self.dry_run) {
                let is_only_file = self.entries.len() == 1;
                if is_only_file || *outcome != FileOutcome::Created {
                    page.diff(diff).blank_line();
                }
            }
        }
        page.table(table);
        page
    }

    /// Builds a report with the entries under the JSON key `files`, and `footer` after the table.
    pub fn build_report(&self, footer: Page) -> Report {
        let mut page = self.render_page();
        page.blank_line().append(footer);
        if self.dry_run {
            page.blank_line().line(Style::Dim.apply_to("This was a dry run: nothing was written."));
        }
        Report::new(page).with_data("files", &self.entries).with_data("dry_run", self.dry_run)
    }
}
