//! `bridle orient`.

mod additions;
mod effects;
mod locations;
mod survey;
mod terms;
#[cfg(test)]
mod tests;

use bridle_core::error::{Exit, Result};
use bridle_core::report::{Page, Report, Style};
use saga::prelude::*;

use self::additions::{AgentSurvey, find_instructions_path};
use self::effects::survey_code;
use crate::io::files::read_text;
use crate::io::output::{print_notice, print_report};
use crate::services::agent::run::run_task;
use crate::services::context::Context;
use crate::services::load::load_harness_and_files;
use crate::services::plan::Plan;
use crate::services::plan::execute::apply_plan;

const GLOSSARY: &str = "GLOSSARY.md";

/// Analyze the code, and propose additions to CLAUDE.md and GLOSSARY.md
#[derive(Debug, Clone, clap::Args)]
pub struct Args {}

#[saga]
pub async fn run(cx: Context, _args: Args) -> Result<Exit> {
    let (harness, files) = yield_!(load_harness_and_files(&cx))?;
    let survey = yield_!(Call(survey_code(cx.project.clone(), files.clone())))?;
    let glossary =
        yield_!(Call(read_text(cx.project.root.clone(), GLOSSARY.into())))?.unwrap_or_default();

    let (mut notes, mut exit) = (Page::new(), Exit::Success);
    let insight = yield_!(run_task::<AgentSurvey>(cx.clone(), survey.build_task()))?
        .unwrap_or_else(|failure| {
            notes.line(Style::Warning.apply_to(format!(
                "No model read the code, so the survey uses only names and doc comments: {failure}."
            )));
            exit = if failure.is_skipped() { Exit::Success } else { Exit::Failed };
            AgentSurvey::default()
        });
    let additions = survey.build_additions(insight, &harness, &glossary, &files);
    if additions.discarded_count > 0 {
        notes.line(format!(
            "Proposals discarded for citing a path that does not exist: {}.",
            additions.discarded_count
        ));
    }

    // The model's titles differ between runs, so an ID from a previous run may not exist.
    let list_proposals = || additions.instructions.iter().chain(&additions.glossary);
    for id in &cx.approvals.accept {
        if id != "all" && list_proposals().all(|addition| addition.id != *id) {
            notes.line(
                Style::Warning.apply_to(format!("This run has no proposal `{id}` to accept.")),
            );
        }
    }

    let mut plan = Plan::new();
    for (path, additions) in
        [(find_instructions_path(&harness), additions.instructions), (GLOSSARY, additions.glossary)]
    {
        if !additions.is_empty() {
            plan.append_additions(path, additions);
        }
    }
    if plan.is_empty() {
        notes.line("There is nothing new to propose.");
    }
    let mut page = survey.to_page();
    // The proposals are based on the survey, so it is printed before the prompts.
    if cx.is_interactive() && !plan.is_empty() {
        yield_!(Call(print_notice(std::mem::take(&mut page))));
    }
    let applied = yield_!(apply_plan(&cx, plan))?;
    if applied.is_applied(GLOSSARY)
        && !harness.iter_documents().any(|file| file.text.contains(GLOSSARY))
    {
        notes.line(format!(
            "Claude Code does not load {GLOSSARY} automatically: reference it in CLAUDE.md."
        ));
    }
    let files_report = applied.build_report(notes);
    page.blank_line().append(files_report.page);
    yield_!(Call(print_report(
        cx.format,
        Report { page, ..files_report }.with_data("survey", survey)
    )))?;
    Ok(exit.max(applied.compute_exit()))
}

#[cfg(test)]
mod saga_tests {
    use serde_json::json;

    use super::survey::Survey;
    use super::*;
    use crate::io::prompt::ask;
    use crate::io::prompt::question::Answer;
    use crate::services::agent::run_agents;
    use crate::services::mocks::{get_printed_report, get_written_files, mock_project};

    #[test]
    fn prompts_per_addition_and_discards_missing_paths() {
        let notes = json!([{ "title": "Money", "text": "See `src/pay.ts`." }, { "title": "Ghost", "text": "See `src/no.ts`." }]);
        let insight =
            json!({ "notes": notes, "terms": [{ "term": "Pledge", "meaning": "A promise." }] });
        let run = mock_project(&[("CLAUDE.md", "Mine.\n"), ("src/pay.ts", "")])
            .on_any(|_: &survey_code| Ok(Survey::default()))
            .sequence::<run_agents>([Ok(vec![Ok(insight)])])
            .sequence::<ask>([Ok(vec![Answer::Yes, Answer::No])])
            .run(run(Context::for_test("/p"), Args {}));
        assert!(run.trace.call_names().ends_with(&[
            "print_notice",
            "read_file_states",
            "ask",
            "write_files",
            "print_report"
        ]));
        assert_eq!(run.trace.calls::<ask>()[0].questions.len(), 2);
        assert_eq!(
            get_written_files(&run.trace),
            [("CLAUDE.md".into(), "Mine.\n\n## Money\n\nSee `src/pay.ts`.\n".into())]
        );
        assert!(get_printed_report(&run.trace).contains("does not exist: 1."));
    }
}
