//! The agent tasks that draft a body from the code.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::io::prompt::name::Name;
use crate::services::agent::task::{Task, format_code_block};

/// The closing instructions of every drafting prompt.
pub const COMMON_INSTRUCTIONS: &str = "Read the code before you write. Say only what you saw there, and cite files \
    by their path from the project's root, in backticks. Leave out whatever a competent engineer \
    would do unprompted, and whatever CLAUDE.md and the rules already say: every sentence costs \
    attention each time that it is loaded.";

/// A drafted body.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize, JsonSchema)]
pub struct DraftedBody {
    /// The Markdown below the frontmatter, with no frontmatter of its own and no title.
    pub body: String,
}

/// The kind of file that a body is drafted for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BodyKind {
    Rule,
    Skill,
    Command,
    Reviewer,
    Worker,
}

impl BodyKind {
    fn get_instructions(self) -> &'static str {
        match self {
            Self::Rule => {
                "a rule, which a coding agent reads before it works on the files concerned. In at most \
                 12 lines, tell it what to do, give the reason, and point to one file that does it well"
            }
            Self::Skill => {
                "a skill: the procedure that a coding agent follows for this job. Work out from past \
                 examples which files change and which commands check the result, and write numbered \
                 steps in at most 40 lines. Mark any step at which it must stop and ask the user"
            }
            Self::Command => {
                "a slash command: the prompt that a coding agent gets when the user types it. Use this \
                 project's real commands and paths, in at most 20 lines. Write $ARGUMENTS where the \
                 user's own words belong, and never inside a shell command"
            }
            Self::Reviewer => {
                "the system prompt of a reviewer that can only read and search. In at most 30 lines, say \
                 what to look for in this project and what is not its concern. Have it give each problem \
                 a severity (blocker, major or minor), a file and line, and the smallest fix"
            }
            Self::Worker => {
                "the system prompt of a worker that edits only the files concerned and cannot run \
                 anything. In at most 30 lines, give the conventions of those files. Have it describe \
                 any change that is needed elsewhere rather than make it"
            }
        }
    }
}

/// Builds the task that drafts the body of `subject`. Its output is a [`DraftedBody`].
pub fn build_body_task(
    subject: BodyKind,
    name: &Name,
    description: &str,
    globs: &[String],
) -> Task {
    let files = match globs {
        [] => "It concerns the whole project.".to_owned(),
        _ => format!("The files concerned:\n{}", format_code_block("globs", &globs.join("\n"))),
    };
    let prompt = format!(
        "Draft {}.\n\nIt is called `{name}`, and its author describes it so:\n{}\n{files}\n\n{COMMON_INSTRUCTIONS}",
        subject.get_instructions(),
        format_code_block("description", description),
    );
    Task::new::<DraftedBody>(format!("draft {name}"), prompt)
}
