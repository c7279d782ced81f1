//! `bridle new-command`.

use bridle_core::error::{Exit, Result};
use bridle_core::report::Page;
use saga::prelude::*;

use crate::io::harness::load_harness_with;
use crate::io::prompt::name::{Name, NameSyntax};
use crate::io::prompt::question::Question;
use crate::services::authoring::author::{self, BodyFlags};
use crate::services::authoring::drafting::{self, BodyKind};
use crate::services::context::Context;

/// Add a slash command: a reusable prompt
#[derive(Debug, Clone, clap::Args)]
pub struct Args {
    /// The command's name; `git/sync` or `git:sync` creates /git:sync
    pub name: Option<String>,
    /// A one-line description of the command
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    pub description: Option<String>,
    #[command(flatten)]
    pub usage: author::InvocationFlags,
    #[command(flatten)]
    pub body: BodyFlags,
}

#[saga]
pub async fn run(cx: Context, args: Args) -> Result<Exit> {
    let inputs = [
        (args.name, Question::for_name("command", NameSyntax::Command)),
        (args.description, Question::text("What does it do?", "--description")),
    ];
    let draft = args.body.resolve_draft_flag(&cx);
    let ([name, description], is_drafted) = yield_!(author::prompt_for_inputs(inputs, draft))?;
    let name = Name::parse_command(&name)?;
    let slash_name = name.as_str().replace('/', ":");
    let harness = yield_!(Call(load_harness_with(cx.project.root.clone(), Vec::new())));
    if let Some(skill) = harness.skills.iter().find(|skill| skill.name == slash_name) {
        return Err(author::build_name_conflict_error(&slash_name, &skill.path));
    }

    let mut notes = Page::from_line(format!("Run it with /{slash_name} in Claude Code."));
    let task =
        is_drafted.then(|| drafting::build_body_task(BodyKind::Command, &name, &description, &[]));
    let body = yield_!(author::resolve_body(&cx, args.body, task, &mut notes))?;
    yield_!(author::write_and_report(
        &cx,
        args.usage.into_skill(name, description, body).to_command_file()?,
        notes
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::services::mocks::{get_written_files, mock_project, parse_args};

    #[test]
    fn writes_command_unless_shadowed_by_skill() {
        let run_with_name = |name| {
            let arguments =
                [name, "-d", "Sync", "--manual", "--allow", "Bash(git fetch)", "--body", "Fetch."];
            mock_project(&[(".claude/skills/sync/SKILL.md", "S")])
                .run(run(Context::for_test("/p"), parse_args(&arguments)))
        };
        let text = "---\ndescription: Sync\nallowed-tools: ['Bash(git fetch)']\ndisable-model-invocation: true\n---\nFetch.\n";
        assert_eq!(
            get_written_files(&run_with_name("git:sync").trace),
            [(".claude/commands/git/sync.md".into(), text.into())]
        );
        assert!(
            run_with_name("sync")
                .unwrap()
                .unwrap_err()
                .to_string()
                .contains("SKILL.md already uses the name `sync`")
        );
    }
}
