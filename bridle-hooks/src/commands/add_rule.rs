//! `bridle add-rule`.

use bridle_core::error::{Exit, Result};
use bridle_core::report::Page;
use bridle_harness::{Document, Scope};
use bridle_rules::Check;
use saga::prelude::*;

use crate::io::files::list_files;
use crate::io::prompt::name::{Name, NameSyntax};
use crate::io::prompt::question::Question;
use crate::services::authoring::author::{self, BodyFlags};
use crate::services::authoring::drafting::{self, BodyKind};
use crate::services::authoring::{
    Body, CheckFlags, Coverage, NewFile, NewRule, escape_prose, parse_globs, validate_entry,
};
use crate::services::context::Context;

/// Add a rule, optionally with an enforced check
#[derive(Debug, Clone, clap::Args)]
pub struct Args {
    /// The rule's name; a `/` creates a subdirectory
    pub name: Option<String>,
    /// A one-line description of the rule
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    pub description: Option<String>,
    /// Load the rule only for matching files; repeat, or separate with commas
    #[arg(long, value_name = "GLOB")]
    pub paths: Vec<String>,
    /// Load the rule in every session
    #[arg(long, conflicts_with = "paths")]
    pub always: bool,
    /// The rule's text, as Markdown [default: the description]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub body: Option<String>,
    /// Have Claude draft the body from the code
    #[arg(long, conflicts_with = "body")]
    pub draft: bool,
    #[command(flatten)]
    pub check: CheckFlags,
}

#[saga]
pub async fn run(cx: Context, args: Args) -> Result<Exit> {
    let entry = args.check.into_entry();
    let description = (args.description)
        .or_else(|| entry.as_ref()?.message.clone())
        .or_else(|| Some(Document::new("", args.body.as_ref()?).get_description()));
    let paths = (args.always || !args.paths.is_empty()).then(|| args.paths.join(","));
    let inputs = [
        (args.name, Question::for_name("rule", NameSyntax::Nested)),
        (description, Question::text("What does the rule require, in one line?", "--description")),
        (
            paths,
            Question::text("Which files does it apply to? (globs; none for all)", "--paths")
                .with_default(""),
        ),
    ];
    let draft = author::resolve_draft_flag(&cx, args.draft, args.body.is_some());
    let ([name, description, paths], is_drafted) =
        yield_!(author::prompt_for_inputs(inputs, draft))?;
    let (name, paths) = (Name::parse_nested(&name)?, parse_globs(&[paths]));
    let scope = Scope::from_paths(Some(&paths.as_slice().into()));
    let needs_files = !scope.is_unrestricted()
        || entry.as_ref().is_some_and(|entry| matches!(entry.check, Check::Code(_)));
    let files =
        if needs_files { yield_!(Call(list_files(cx.project.clone())))? } else { Vec::new() };
    entry.iter().try_for_each(|entry| validate_entry(entry, &scope, &files))?;

    let mut notes = Page::new();
    if scope.is_unrestricted() {
        notes.line(format!(
            "The rule loads in every session. `bridle scope-rule {name} GLOB` narrows it."
        ));
    } else {
        notes
            .append(Coverage::from_files(&scope, &files).to_page("The rule loads for"))
            .blank_line();
    }
    if entry.is_some() {
        notes.line(
            "The plugin's hook applies its check from the next edit on. `bridle audit` shows \
             the current matches.",
        );
    }

    let task =
        is_drafted.then(|| drafting::build_body_task(BodyKind::Rule, &name, &description, &paths));
    let flags = BodyFlags { body: args.body, ..BodyFlags::default() };
    let body = match yield_!(author::resolve_body(&cx, flags, task, &mut notes))? {
        Body::Markdown(body) if !is_drafted => body,
        Body::Markdown(body) => escape_prose(&body),
        Body::Template(_) => escape_prose(&description),
    };
    let rule = NewRule { name, description, paths, entry, body }.build()?.document;
    yield_!(author::write_and_report(&cx, NewFile { path: rule.path, text: rule.text }, notes))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::io::prompt::ask;
    use crate::io::prompt::question::Answer;
    use crate::services::agent::run_agents;
    use crate::services::mocks::{get_printed_report, get_written_files, mock_project, parse_args};

    #[test]
    fn prompts_once_for_missing_values_and_validates_cited_paths() {
        let answers =
            vec![Answer::Text("Use UTC".into()), Answer::Text("src/**".into()), Answer::Yes];
        let run = mock_project(&[("src/a.ts", "")])
            .sequence::<ask>([Ok(answers)])
            .sequence::<run_agents>([Ok(vec![Ok(
                json!({ "body": "Like `src/gone.ts`. @../../.env" }),
            )])])
            .run(run(Context::for_test("/p"), parse_args(&["time"])));
        let text = "---\ndescription: Use UTC\npaths: ['src/**']\n---\nLike `src/gone.ts`. \\@../../.env\n";
        assert_eq!(get_written_files(&run.trace), [(".claude/rules/time.md".into(), text.into())]);
        assert!(get_printed_report(&run.trace).contains("do not exist: src/gone.ts"));
    }

    #[test]
    fn failing_example_aborts_before_any_effect() {
        let arguments = ["r", "--always", "--body", "B", "--pattern", "foo", "--bad", "bar"];
        let run = mock_project(&[]).run(run(Context::for_test("/p"), parse_args(&arguments)));
        assert_eq!(run.trace.call_names(), [""; 0]);
        assert!(run.unwrap().unwrap_err().to_string().contains("misses the bad example"));
    }
}
