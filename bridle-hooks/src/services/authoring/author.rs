//! The steps that the `add-*` and `new-*` commands share.

use bridle_core::error::{Error, ErrorKind, Exit, Result};
use bridle_core::report::{Page, Style};
use saga::prelude::*;
use serde::de::DeserializeOwned;

use super::drafting::DraftedBody;
use super::prose::escape_shell_substitutions;
use super::{Body, NewFile, NewSkill, find_missing_paths};
use crate::io::files::list_files;
use crate::io::output::print_report;
use crate::io::prompt::name::Name;
use crate::io::prompt::question::{Answer, Question};
use crate::io::prompt::sagas::{ArgumentPrompt, ask_missing_with_follow_up};
use crate::services::agent::run::run_task;
use crate::services::agent::task::Task;
use crate::services::context::Context;
use crate::services::plan::Plan;
use crate::services::plan::execute::apply_plan;

/// Prompts for the missing `inputs`, and returns all values and whether a model is to draft the
/// body. If `draft` is `None`, that question is added to the same prompt round.
#[saga]
pub async fn prompt_for_inputs<const N: usize>(
    inputs: [ArgumentPrompt; N],
    draft: Option<bool>,
) -> Result<([String; N], bool)> {
    let draft_question = Question::confirm("Have Claude draft it from the code?", "--draft");
    let (values, answer) =
        yield_!(ask_missing_with_follow_up(inputs, draft.is_none().then_some(draft_question)))?;
    Ok((values, draft.unwrap_or(answer == Some(Answer::Yes))))
}

/// Whether a model is to draft the body, or `None` if the flags leave that to a prompt.
pub fn resolve_draft_flag(cx: &Context, draft: bool, has_body: bool) -> Option<bool> {
    (draft || has_body || cx.agents.no_agent).then_some(draft)
}

/// Runs `task` and returns the model's output. If agents are disabled or not installed, adds a
/// warning to `notes` and returns `None`.
#[saga]
pub async fn request_draft<T: DeserializeOwned + Send + 'static>(
    cx: &Context,
    task: Task,
    notes: &mut Page,
) -> Result<Option<T>> {
    match yield_!(run_task::<T>(cx.clone(), task))? {
        Ok(answer) => Ok(Some(answer)),
        Err(failure) if failure.is_skipped() => {
            notes.line(Style::Warning.apply_to(format!("Nothing was drafted: {failure}.")));
            Ok(None)
        }
        Err(failure) => Err(Error::new(
            ErrorKind::External,
            format!("the draft failed: {failure}"),
            "Nothing was written. Try again, or omit --draft.",
        )),
    }
}

/// Adds a warning to `notes` for the paths cited in the drafted `text` that do not exist.
#[saga]
pub async fn warn_on_missing_paths(cx: &Context, text: &str, notes: &mut Page) -> Result<()> {
    let missing = find_missing_paths(text, &yield_!(Call(list_files(cx.project.clone())))?);
    notes.line("A model drafted this file, so review it before use.");
    if !missing.is_empty() {
        notes.line(
            Style::Warning.apply_to(format!(
                "The draft cites paths that do not exist: {}",
                missing.join(", ")
            )),
        );
    }
    Ok(())
}

// No doc comment: clap would use it as the help text of each command that flattens this struct.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct BodyFlags {
    /// A step of the procedure; repeat for each
    #[arg(long = "step", value_name = "TEXT", allow_hyphen_values = true)]
    pub steps: Vec<String>,
    /// The complete instructions, as Markdown
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, conflicts_with = "steps")]
    pub body: Option<String>,
    /// Have Claude draft the instructions from the code
    #[arg(long, conflicts_with_all = ["steps", "body"])]
    pub draft: bool,
}

impl BodyFlags {
    pub fn resolve_draft_flag(&self, cx: &Context) -> Option<bool> {
        resolve_draft_flag(cx, self.draft, self.body.is_some() || !self.steps.is_empty())
    }
}

// No doc comment, for the same reason as `BodyFlags`.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct InvocationFlags {
    /// The argument hint shown in the slash command menu
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub argument_hint: Option<String>,
    /// Pre-approve a permission rule, such as 'Bash(git diff *)'; repeat for each
    #[arg(long, value_name = "RULE")]
    pub allow: Vec<String>,
    /// Disable model invocation, so that only you can start it and it uses no context
    #[arg(long)]
    pub manual: bool,
}

impl InvocationFlags {
    pub fn into_skill(self, name: Name, description: String, body: Body) -> NewSkill {
        let Self { argument_hint, allow: allowed_tools, manual: is_manual } = self;
        NewSkill {
            name,
            description,
            argument_hint,
            allowed_tools,
            is_manual,
            paths: Vec::new(),
            body,
        }
    }
}

/// Returns the body drafted by `task`, or else the body that `flags` specify.
#[saga]
pub async fn resolve_body(
    cx: &Context,
    flags: BodyFlags,
    task: Option<Task>,
    notes: &mut Page,
) -> Result<Body> {
    if let Some(task) = task
        && let Some(DraftedBody { body }) = yield_!(request_draft::<DraftedBody>(cx, task, notes))?
    {
        if body.trim().is_empty() {
            return Err(Error::new(
                ErrorKind::External,
                "the draft is empty",
                "Nothing was written. Try again, or pass --body.",
            ));
        }
        yield_!(warn_on_missing_paths(cx, &body, notes))?;
        return Ok(Body::Markdown(escape_shell_substitutions(&body)));
    }
    Ok(flags
        .body
        .filter(|body| !body.trim().is_empty())
        .map_or(Body::Template(flags.steps), Body::Markdown))
}

/// Writes `file` and prints the report, followed by `notes`.
#[saga]
pub async fn write_and_report(cx: &Context, file: NewFile, notes: Page) -> Result<Exit> {
    let mut plan = Plan::new();
    plan.create_file(file.path, file.text);
    let applied = yield_!(apply_plan(cx, plan))?.require_complete()?;
    yield_!(Call(print_report(cx.format, applied.build_report(notes))))?;
    Ok(Exit::Success)
}

/// The error for a `name` that the file at `path` already uses. Claude Code would load only one of
/// the two files.
pub fn build_name_conflict_error(name: &str, path: &str) -> Error {
    Error::new(
        ErrorKind::Usage,
        format!("{path} already uses the name `{name}`"),
        "Choose another name, or edit that file.",
    )
}
