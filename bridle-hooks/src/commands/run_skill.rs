//! `bridle run-skill`.
//!
//! A skill prompts the user at its checkpoints, which `claude -p` does not support. It therefore
//! runs only in an interactive Claude Code session, either a new one or the calling one.

use bridle_core::error::{Error, ErrorKind, Exit, Result};
use bridle_core::report::{Line, Page, Report, Style};
use bridle_harness::Skill;
use saga::prelude::*;

use crate::io::harness::load_harness_with;
use crate::io::output::print_report;
use crate::services::agent::client::exec_claude;
use crate::services::agent::task::{Failure, format_code_block};
use crate::services::context::{Context, PromptMode};
use crate::services::lookup::require_skill;

/// Run a project skill, with its checkpoints intact
#[derive(Debug, Clone, clap::Args)]
pub struct Args {
    /// The skill, or a slash command of the project
    pub name: String,
    /// The arguments for the skill
    pub context: Vec<String>,
}

#[saga]
pub async fn run(cx: Context, args: Args) -> Result<Exit> {
    let harness = yield_!(Call(load_harness_with(cx.project.root.clone(), Vec::new())));
    let name = args.name.trim_start_matches('/');
    let skill = require_skill(&harness, name)?;
    let context = args.context.join(" ");
    let prompt = build_initial_prompt(skill, &context);

    let (page, exit) = match cx.prompt_mode {
        _ if cx.dry_run => (render_skipped_run(skill, &prompt, "this is a dry run"), Exit::Success),
        _ if cx.agents.no_agent => {
            (render_skipped_run(skill, &prompt, Failure::Disabled), Exit::Success)
        }
        PromptMode::Relay => (render_relay_instructions(skill, &context), Exit::Success),
        PromptMode::Terminal => {
            yield_!(Call(exec_claude(cx.project.root, cx.agents.model, prompt.clone())))?;
            (render_skipped_run(skill, &prompt, Failure::NotInstalled), Exit::Failed)
        }
        PromptMode::AssumeYes | PromptMode::NonInteractive => {
            let hint =
                format!("Run this in a terminal without --yes, or type /{name} in Claude Code.");
            let message = format!("the checkpoints of `{name}` require an interactive terminal");
            return Err(Error::new(ErrorKind::Usage, message, hint));
        }
    };
    let report = Report::new(page)
        .with_data("skill", name)
        .with_data("path", &skill.path)
        .with_data("prompt", prompt);
    yield_!(Call(print_report(cx.format, report)))?;
    Ok(exit)
}

/// Builds the first message of the interactive session.
fn build_initial_prompt(skill: &Skill, context: &str) -> String {
    let invocation = if skill.is_user_invocable() {
        format!("/{}", skill.name)
    } else {
        format!("Use the {} skill.", skill.name)
    };
    format!("{invocation} {context}").trim_end().to_owned()
}

fn render_skipped_run(skill: &Skill, prompt: &str, reason: impl std::fmt::Display) -> Page {
    let summary = format!(" ({}): {}", skill.path, skill.get_description());
    let mut page = Page::from_line(Style::Bold.apply_to(&skill.name).with_suffix(summary));
    page.line(Style::Warning.apply_to(format!("Skipped the run: {reason}.")));
    page.line(Line::from("In Claude Code, type: ").with_suffix(Style::Code.apply_to(prompt)));
    page
}

fn render_relay_instructions(skill: &Skill, context: &str) -> Page {
    // The Skill tool rejects a skill that is hidden from the model.
    let instruction = match skill.format_listing() {
        Some(_) => format!("Invoke `{}` with the Skill tool", skill.name),
        None => format!("Read {}, from the project's root, and follow it", skill.path),
    };
    let mut page = Page::from_line(format!(
        "{instruction}. Do not hand it to a subagent, and stop at each of its checkpoints for the user."
    ));
    if !context.is_empty() {
        page.line("Its arguments:").line(format_code_block("text", context));
    }
    page
}

#[cfg(test)]
mod tests {
    use saga::test::Mocks;

    use super::*;
    use crate::services::review::mocks::{capture_report, mock_review};

    fn mock_project() -> Mocks {
        let skills = [
            (".claude/skills/fix-bug/SKILL.md", "Fix it."),
            (
                ".claude/skills/onboard/SKILL.md",
                "---\ndisable-model-invocation: true\n---\nWelcome.",
            ),
        ];
        mock_review(&skills, |_| panic!("a skill must not run headless"))
    }

    fn create_args(name: &str) -> Args {
        Args { name: name.into(), context: vec!["it's".into(), "$(slow)".into()] }
    }

    fn create_context(prompt_mode: PromptMode) -> Context {
        Context { prompt_mode, ..Context::for_test("/p") }
    }

    #[test]
    fn terminal_execs_claude_or_reports_it_missing() {
        let mocks = mock_project()
            .on(exec_claude("/p".into(), None, "/fix-bug it's $(slow)".into()), Ok(()));
        let (exit, report) = capture_report(
            mocks,
            run(create_context(PromptMode::Terminal), create_args("/fix-bug")),
        );
        assert_eq!(exit, Exit::Failed);
        assert!(report.page.to_string().contains("not on PATH"));
    }

    #[test]
    fn relay_runs_skill_in_current_session() {
        let render_page = |name| {
            capture_report(
                mock_project(),
                run(create_context(PromptMode::Relay), create_args(name)),
            )
            .1
            .page
            .to_string()
        };
        assert!(render_page("fix-bug").starts_with("Invoke `fix-bug` with the Skill tool"));
        assert!(render_page("onboard").starts_with("Read .claude/skills/onboard/SKILL.md"));
    }

    #[test]
    fn non_interactive_run_is_rejected() {
        let error = mock_project()
            .run(run(create_context(PromptMode::NonInteractive), create_args("fix-bug")))
            .unwrap()
            .unwrap_err();
        assert!(error.to_string().contains("checkpoints"));
    }
}
