//! `bridle new-skill`.

use bridle_core::error::{Exit, Result};
use bridle_core::report::Page;
use saga::prelude::*;

use crate::io::harness::load_harness_with;
use crate::io::prompt::name::{Name, NameSyntax};
use crate::io::prompt::question::Question;
use crate::services::authoring::author::{self, BodyFlags};
use crate::services::authoring::drafting::{self, BodyKind};
use crate::services::authoring::{NewSkill, parse_globs};
use crate::services::context::Context;

/// Add a skill: a procedure that Claude can invoke
#[derive(Debug, Clone, clap::Args)]
pub struct Args {
    /// The skill's name, in kebab-case
    pub name: Option<String>,
    /// What the skill does and when to use it. Claude selects skills by this text
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    pub description: Option<String>,
    /// Offer the skill to Claude only after a matching file is touched
    #[arg(long, value_name = "GLOB")]
    pub paths: Vec<String>,
    #[command(flatten)]
    pub usage: author::InvocationFlags,
    #[command(flatten)]
    pub body: BodyFlags,
}

#[saga]
pub async fn run(cx: Context, args: Args) -> Result<Exit> {
    let inputs = [
        (args.name, Question::for_name("skill", NameSyntax::Flat)),
        (
            args.description,
            Question::text("What does it do, and when should Claude use it?", "--description"),
        ),
    ];
    let draft = args.body.resolve_draft_flag(&cx);
    let ([name, description], is_drafted) = yield_!(author::prompt_for_inputs(inputs, draft))?;
    let (name, paths) = (Name::parse_flat(&name)?, parse_globs(&args.paths));
    let harness = yield_!(Call(load_harness_with(cx.project.root.clone(), Vec::new())));
    if let Some(command) = harness.commands.iter().find(|command| command.name == name.as_str()) {
        return Err(author::build_name_conflict_error(&command.name, &command.path));
    }

    let mut notes = Page::from_line(format!(
        "Run it with /{name} in Claude Code, or with `bridle run-skill {name}`."
    ));
    let task =
        is_drafted.then(|| drafting::build_body_task(BodyKind::Skill, &name, &description, &paths));
    let body = yield_!(author::resolve_body(&cx, args.body, task, &mut notes))?;
    let skill = NewSkill { paths, ..args.usage.into_skill(name, description, body) };
    yield_!(author::write_and_report(&cx, skill.to_skill_file()?, notes))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::services::agent::run_agents;
    use crate::services::agent::task::Failure;
    use crate::services::mocks::{get_printed_report, get_written_files, mock_project, parse_args};

    fn run_with_draft(
        answer: Result<serde_json::Value, Failure>,
    ) -> saga::Run<saga::NoState, Result<Exit>> {
        let mocks = mock_project(&[]).sequence::<run_agents>([Ok(vec![answer])]);
        mocks.run(run(Context::for_test("/p"), parse_args(&["ship", "-d", "Ship it", "--draft"])))
    }

    #[test]
    fn escapes_shell_substitution_in_drafted_body() {
        let run = run_with_draft(Ok(json!({ "body": "Status: !`git status`" })));
        let text = "---\nname: ship\ndescription: Ship it\n---\nStatus: \\!`git status`\n";
        assert_eq!(
            get_written_files(&run.trace),
            [(".claude/skills/ship/SKILL.md".into(), text.into())]
        );
    }

    #[test]
    fn writes_template_and_warns_if_claude_is_not_installed() {
        let run = run_with_draft(Err(Failure::NotInstalled));
        assert!(get_written_files(&run.trace)[0].1.contains("Ship it\n\n1. "));
        assert!(get_printed_report(&run.trace).contains("Nothing was drafted"));
    }

    #[test]
    fn failed_draft_writes_nothing() {
        let run = run_with_draft(Err(Failure::NoAnswer));
        assert_eq!(get_written_files(&run.trace), []);
        assert!(run.unwrap().is_err());
    }
}
