//! `bridle add-feature-doc`.

mod feature_doc;

use bridle_core::error::{Error, ErrorKind, Exit, Result};
use bridle_core::report::Page;
use saga::prelude::*;

use self::feature_doc::{FeatureDoc, build_draft_task};
use crate::io::files::{list_files, read_text};
use crate::io::prompt::name::{Name, NameSyntax};
use crate::io::prompt::question::Question;
use crate::services::authoring::{author, is_existing_path};
use crate::services::context::Context;

/// Add a document that describes one feature
#[derive(Debug, Clone, clap::Args)]
#[command(about = "Add a document that describes one feature")]
pub struct Args {
    /// The feature's name; a `/` creates a subdirectory
    pub name: Option<String>,
    #[command(flatten)]
    pub doc: FeatureDoc,
    /// Have Claude draft the other sections from the code
    #[arg(long)]
    pub draft: bool,
}

#[saga]
pub async fn run(cx: Context, args: Args) -> Result<Exit> {
    let mut doc = args.doc;
    let has_content = doc.summary.is_some() && !doc.key_files.is_empty();
    let summary = doc.summary.take().or(args.draft.then(String::new));
    let inputs = [
        (args.name, Question::for_name("feature", NameSyntax::Nested)),
        (summary, Question::text("What does it do, and for whom?", "--summary").with_default("")),
    ];
    let draft = author::resolve_draft_flag(&cx, args.draft, has_content);
    let ([name, summary], is_drafted) = yield_!(author::prompt_for_inputs(inputs, draft))?;
    let name = Name::parse_nested(&name)?;
    doc.summary = Some(summary).filter(|summary| !summary.is_empty());
    if !doc.key_files.is_empty() {
        let files = yield_!(Call(list_files(cx.project.clone())))?;
        doc.key_files = doc
            .key_files
            .iter()
            .map(|item| resolve_key_file(item, &cx, &files))
            .collect::<Result<_>>()?;
    }

    let mut notes = Page::from_line(
        "Claude Code does not load this file automatically: reference it in a prompt, a rule or CLAUDE.md.",
    );
    if is_drafted
        && let Some(drafted) = yield_!(author::request_draft::<FeatureDoc>(
            &cx,
            build_draft_task(&name, &doc),
            &mut notes
        ))?
    {
        yield_!(author::warn_on_missing_paths(
            &cx,
            &drafted.to_file(&name, Some("")).text,
            &mut notes
        ))?;
        doc = doc.with_defaults(drafted);
    }
    let template =
        yield_!(Call(read_text(cx.project.root.clone(), FeatureDoc::TEMPLATE_PATH.into())))?;
    yield_!(author::write_and_report(&cx, doc.to_file(&name, template.as_deref()), notes))
}

/// Makes the path of a `--file` value relative to the project root. The input may be relative to
/// the working directory or to the root.
fn resolve_key_file(item: &str, cx: &Context, files: &[String]) -> Result<String> {
    let (input_path, purpose) = FeatureDoc::split_key_file(item);
    let mut candidates =
        cx.project.to_relative_path(input_path).into_iter().chain([input_path.to_owned()]);
    let path = candidates.find(|path| is_existing_path(path, files)).ok_or_else(|| {
        Error::new(
            ErrorKind::Usage,
            format!("the project has no file {input_path}"),
            "Check the path given to --file.",
        )
    })?;
    Ok(purpose.map_or(path.clone(), |purpose| format!("{path}: {purpose}")))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::services::agent::run_agents;
    use crate::services::mocks::{get_written_files, mock_project, parse_args};

    #[test]
    fn draft_fills_only_sections_not_set_by_flags() {
        let drafted = json!({ "summary": "Drafted.", "key_files": ["src/b.ts"], "gotchas": ["Rounds down."] });
        let run = mock_project(&[("src/a.ts", ""), ("src/b.ts", "")])
            .sequence::<run_agents>([Ok(vec![Ok(drafted)])])
            .run(run(
                Context::for_test("/p"),
                parse_args(&["fees", "--file", "./src/a.ts: sums", "--draft"]),
            ));
        let (path, text) = get_written_files(&run.trace).remove(0);
        assert_eq!(path, ".claude/features/fees.md");
        assert!(
            text.starts_with(
                "# Fees\n\n## Summary\n\nDrafted.\n\n## Key files\n\n- `src/a.ts`: sums\n\n## Terms"
            ),
            "{text}"
        );
        assert!(text.ends_with("## Gotchas\n\n- Rounds down.\n"));
    }

    #[test]
    fn fills_sections_of_project_template() {
        let doc = FeatureDoc {
            summary: Some("Charges late payers.".into()),
            key_files: vec!["src/fees.ts: the sums".into()],
            ..FeatureDoc::default()
        };
        let file = doc.to_file(
            &Name::parse_nested("billing/late-fees").unwrap(),
            Some("# Name\n\n## summary\n\nWrite it.\n\n## Owner\n\nWho?\n"),
        );
        assert_eq!(file.path, ".claude/features/billing/late-fees.md");
        assert_eq!(
            file.text,
            "# Late fees\n\n## summary\n\nCharges late payers.\n\n## Owner\n\nWho?\n\n## Key files\n\n- `src/fees.ts`: the sums\n"
        );
    }
}
