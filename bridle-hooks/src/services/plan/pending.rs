//! Compares a plan with the files on disk, and converts the user's confirmations into writes.

use bridle_core::path::get_file_name;
use bridle_core::text::normalize_text;
use hooks::settings::{Problem, Settings};

use super::text::{append_block, format_diff, match_text_format};
use super::{Addition, FileOutcome, FileResult, Plan, PlanResult, PlannedChange};
use crate::io::prompt::question::{Answer, Detail, Question};

/// The current state of a path.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum FileState {
    /// No file exists at the path.
    Missing,
    /// The content of a writable file.
    Text(String),
    /// The content of a file that must not be modified, and the reason.
    Protected(String, String),
    /// The path is unreadable or outside the project. Contains the reason.
    Inaccessible(String),
}

/// The changes approved by command-line flags.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Approvals {
    /// The `--overwrite` paths, relative to the project root.
    pub overwrite: Vec<String>,
    /// The `--accept` IDs. `all` matches every ID.
    pub accept: Vec<String>,
}

/// One file system operation.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Write {
    /// Relative to the project root.
    pub path: String,
    /// The content when the write was planned. The write is refused if the file now differs.
    pub expected: Option<String>,
    /// The operation on `path`.
    pub operation: Operation,
}

/// The kind of a [`Write`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Operation {
    /// Creates or replaces the file with this content.
    Put(String),
    /// Renames the file to this path.
    Move(String),
    /// Removes the directory entry.
    Delete,
}

/// A [`Plan`] compared with the files on disk, pending the user's confirmations.
#[derive(Debug)]
pub struct PendingPlan(Vec<PendingChange>);

#[derive(Debug)]
struct PendingChange {
    path: String,
    current: Option<String>,
    action: ChangeAction,
}

#[derive(Debug)]
enum ChangeAction {
    Resolved(FileOutcome),
    Apply(Operation),
    Conflict { text: String, reason: String },
    Additions { accepted: Vec<Addition>, pending: Vec<Addition> },
}

impl Plan {
    /// Compares the plan with `states`, which has one element per path of [`Plan::list_paths`].
    pub fn compare_with_files(self, states: Vec<FileState>, approvals: &Approvals) -> PendingPlan {
        let mut states = states.into_iter();
        let mut next_state = || states.next().unwrap_or(FileState::Missing);
        let items = self.changes.into_iter().map(|(path, intent)| {
            let (current, refusal) = match next_state() {
                FileState::Missing => (None, None),
                FileState::Text(text) => (Some(text), None),
                FileState::Protected(text, reason) => (Some(text), Some(reason)),
                FileState::Inaccessible(reason) => (None, Some(reason)),
            };
            let is_destination_occupied =
                matches!(intent, PlannedChange::Move { .. }) && next_state() != FileState::Missing;
            let action =
                match (select_action(&path, intent, current.as_deref(), approvals), refusal) {
                    (
                        action @ ChangeAction::Resolved(
                            FileOutcome::Unchanged | FileOutcome::Skipped(_),
                        ),
                        _,
                    ) => action,
                    (_, Some(reason)) => refuse_change(reason),
                    (ChangeAction::Apply(Operation::Move(to)), _) if is_destination_occupied => {
                        refuse_change(format!("{to} already exists"))
                    }
                    (action, None) => action,
                };
            PendingChange { path, current, action }
        });
        PendingPlan(items.collect())
    }
}

fn refuse_change(reason: impl Into<String>) -> ChangeAction {
    ChangeAction::Resolved(FileOutcome::Refused(reason.into()))
}

fn select_action(
    path: &str,
    intent: PlannedChange,
    current: Option<&str>,
    approvals: &Approvals,
) -> ChangeAction {
    let has_content =
        |text: &str| current.is_some_and(|current| normalize_text(current) == normalize_text(text));
    let old = current.unwrap_or_default();
    let replace_content = |new: &str, conflict_reason: Option<String>| {
        let text = match_text_format(old, new);
        if has_content(new) {
            ChangeAction::Resolved(FileOutcome::Unchanged)
        } else if is_claude_md(path) && !normalize_text(new).starts_with(&normalize_text(old)) {
            ChangeAction::Resolved(FileOutcome::Skipped(
                "bridle never edits its existing text".into(),
            ))
        } else {
            let is_approved = approvals.overwrite.iter().any(|approved| approved == path);
            match conflict_reason.filter(|_| !is_approved) {
                Some(reason) => ChangeAction::Conflict { text, reason },
                None => ChangeAction::Apply(Operation::Put(text)),
            }
        }
    };
    match intent {
        PlannedChange::Create { text } if current.is_none() => {
            ChangeAction::Apply(Operation::Put(text))
        }
        PlannedChange::Create { text } => {
            replace_content(&text, Some("the file exists with different content".into()))
        }
        PlannedChange::Edit { before, after } if has_content(&before) => {
            replace_content(&after, None)
        }
        PlannedChange::Propose { before, after, reason } if has_content(&before) => {
            replace_content(&after, Some(reason))
        }
        PlannedChange::Move { text, to } if has_content(&text) => {
            ChangeAction::Apply(Operation::Move(to))
        }
        PlannedChange::Delete { text } if has_content(&text) => {
            ChangeAction::Apply(Operation::Delete)
        }
        PlannedChange::Edit { after, .. } if has_content(&after) => {
            ChangeAction::Resolved(FileOutcome::Unchanged)
        }
        PlannedChange::Append(mut additions) => {
            let old = format!("\n{}\n", normalize_text(old));
            additions.retain(|addition| !old.contains(&format!("\n{}\n", addition.text.trim())));
            if additions.is_empty() {
                return ChangeAction::Resolved(FileOutcome::Unchanged);
            }
            let (accepted, pending) = additions.into_iter().partition(|addition| {
                approvals.accept.iter().any(|id| id == "all" || *id == addition.id)
            });
            ChangeAction::Additions { accepted, pending }
        }
        PlannedChange::MergeSettings(additions) => match merge_settings_text(old, &additions) {
            Ok(text) if current == Some(&text) => ChangeAction::Resolved(FileOutcome::Unchanged),
            Ok(text) => ChangeAction::Apply(Operation::Put(text)),
            Err(problem) => refuse_change(problem.to_string()),
        },
        _ => refuse_change("the file changed after it was read; run the command again"),
    }
}

fn merge_settings_text(text: &str, additions: &serde_json::Value) -> Result<String, Problem> {
    let mut settings = Settings::parse(text)?;
    settings.merge(additions)?;
    Ok(settings.text().to_owned())
}

fn is_claude_md(path: &str) -> bool {
    get_file_name(path) == "CLAUDE.md"
}

impl PendingPlan {
    /// Builds the confirmations that are required before any write.
    pub fn build_questions(&self) -> Vec<Question> {
        let mut questions = Vec::new();
        for PendingChange { path, current, action } in &self.0 {
            let old = current.as_deref().unwrap_or_default();
            match action {
                ChangeAction::Conflict { text, reason } => questions.push(
                    Question::confirm(
                        format!("Overwrite {path}? ({reason})"),
                        format_overwrite_flag(path),
                    )
                    .with_detail(Detail::Diff(format_diff(path, old, text))),
                ),
                ChangeAction::Additions { pending, .. } => {
                    questions.extend(pending.iter().map(|addition| {
                        let prompt = format!("Add {} to {path}?", addition.title);
                        Question::confirm(prompt, format_accept_flag(addition)).with_detail(
                            Detail::Diff(format_diff(
                                path,
                                old,
                                &append_block(old, &addition.text),
                            )),
                        )
                    }))
                }
                ChangeAction::Resolved(_) | ChangeAction::Apply(_) => {}
            }
        }
        questions
    }

    /// Applies `answers`, in the order of [`Self::build_questions`]. A missing answer declines.
    pub fn resolve_answers(self, answers: &[Answer], dry_run: bool) -> (Vec<Write>, PlanResult) {
        let mut answers = answers.iter();
        let mut take_approval = || answers.next().is_some_and(Answer::is_yes);
        let (mut writes, mut entries) = (Vec::new(), Vec::new());
        for PendingChange { path, current, action } in self.0 {
            let old = current.as_deref().unwrap_or_default();
            let mut record_entry = |outcome: FileOutcome, new: Option<&str>| {
                let diff = new.filter(|_| current.is_some() || dry_run);
                let diff = diff.map(|new| self::format_diff(&path, old, new));
                entries.push(FileResult { path: path.clone(), outcome, diff });
            };
            let operation = match action {
                ChangeAction::Resolved(outcome) => {
                    record_entry(outcome, None);
                    continue;
                }
                ChangeAction::Apply(operation) => operation,
                ChangeAction::Conflict { text, .. } if take_approval() => Operation::Put(text),
                ChangeAction::Conflict { text, reason } => {
                    let reason =
                        format!("{reason}; approve it with {}", format_overwrite_flag(&path));
                    record_entry(FileOutcome::Skipped(reason), Some(&text));
                    continue;
                }
                ChangeAction::Additions { mut accepted, pending: open } => {
                    for addition in open {
                        if take_approval() {
                            accepted.push(addition);
                            continue;
                        }
                        let reason = format!(
                            "add {} with {}",
                            addition.title,
                            format_accept_flag(&addition)
                        );
                        record_entry(
                            FileOutcome::Skipped(reason),
                            Some(&append_block(old, &addition.text)),
                        );
                    }
                    if accepted.is_empty() {
                        continue;
                    }
                    let append_addition =
                        |text: String, addition: &Addition| append_block(&text, &addition.text);
                    Operation::Put(accepted.iter().fold(old.to_owned(), append_addition))
                }
            };
            match &operation {
                Operation::Put(text) if current.is_none() => {
                    record_entry(FileOutcome::Created, Some(text))
                }
                Operation::Put(text) => record_entry(FileOutcome::Updated, Some(text)),
                Operation::Move(to) => record_entry(FileOutcome::Moved(to.clone()), None),
                Operation::Delete => record_entry(FileOutcome::Deleted, None),
            }
            writes.push(Write { path, expected: current, operation });
        }
        (writes, PlanResult { entries, dry_run })
    }
}

fn format_overwrite_flag(path: &str) -> String {
    format!("--overwrite {}", shlex::try_quote(path).unwrap_or_default())
}

fn format_accept_flag(addition: &Addition) -> String {
    format!("--accept {}", shlex::try_quote(&addition.id).unwrap_or_default())
}
