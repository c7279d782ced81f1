//! `bridle retro`.

mod clusters;
mod covered;
mod effects;
mod proposal;
mod refine;
mod report;
mod rework;
#[cfg(test)]
mod tests;

use bridle_core::error::{Error, ErrorKind, Exit, Result};
use bridle_core::report::{Page, Report, Style};
use bridle_harness::Harness;
use saga::prelude::*;

use self::effects::{read_patches, read_recent_commits};
use self::proposal::{MAX_PROPOSALS, Proposal};
use self::refine::RefinedLessons;
use self::rework::{Commit, Rework};
use crate::io::output::{print_notice, print_report};
use crate::io::prompt::ask;
use crate::io::prompt::question::{Detail, Question};
use crate::services::agent::run::run_task;
use crate::services::agent::task::Failure;
use crate::services::context::{Context, PromptMode};
use crate::services::lessons::write_lessons;
use crate::services::load::load_harness_and_files;

/// Propose rules from reverts, fixes and reviews
#[derive(Debug, Clone, clap::Args)]
pub struct Args {
    /// How many commits to read
    #[arg(value_name = "N", default_value_t = 50, value_parser = clap::value_parser!(u32).range(1..=i64::from(i32::MAX)))]
    pub commits: u32,
}

#[saga]
pub async fn run(cx: Context, args: Args) -> Result<Exit> {
    let read_commits = Call(read_recent_commits(cx.project.clone(), args.commits as usize));
    let (commits, loaded) = yield_!(All((read_commits, load_harness_and_files(&cx))));
    let (commits, (harness, files)) = (commits?, loaded?);
    let rework = Rework::find_all(&commits);

    let mut proposals = clusters::build_proposals(&commits, &files);
    let (mut exit, mut is_drafted, mut discarded_count) = (Exit::Success, false, 0);
    let mut page = Page::from_line(report::format_summary(commits.len(), &rework));
    if !rework.is_empty() {
        match yield_!(refine_proposals(&cx, &commits, &proposals, &harness))? {
            Ok(refined) => {
                let drafted;
                (drafted, discarded_count) = refined.into_proposals(&commits, &harness);
                if discarded_count > 0 {
                    page.line(Style::Warning.apply_to(format!(
                        "Lessons discarded because they cite none of these commits: {discarded_count}."
                    )));
                }
                // If every lesson is invalid, fall back to the heuristic proposals.
                if !drafted.is_empty() || discarded_count == 0 {
                    (proposals, is_drafted) = (drafted, true);
                }
            }
            Err(failure) => {
                page.line(
                    Style::Warning.apply_to(format!("No model analyzed the causes: {failure}.")),
                );
                exit = if failure.is_skipped() { Exit::Success } else { Exit::Failed };
            }
        }
    }
    for proposal in &mut proposals {
        proposal.covered_by =
            proposal.covered_by.take().or_else(|| covered::find_covering_file(proposal, &harness));
    }
    let (covered, mut proposals): (Vec<_>, Vec<_>) =
        proposals.into_iter().partition(|proposal| proposal.covered_by.is_some());
    let overflow = proposals.split_off(proposals.len().min(MAX_PROPOSALS));
    if proposals.is_empty() {
        if discarded_count == 0 {
            page.line("These commits suggest no new rule.");
        }
    } else if cx.is_interactive() && cx.approvals.accept.is_empty() {
        // Each question displays its proposal, so only the summary is printed here.
        yield_!(Call(print_notice(std::mem::take(&mut page))));
    } else {
        proposals.iter().for_each(|proposal| _ = page.blank_line().append(proposal.to_page()));
    }
    page.blank_line().append(report::render_omitted_proposals(&covered, !overflow.is_empty()));

    let accepted = yield_!(select_proposals(&cx, &proposals, &covered))?;
    let mut report = Report::default();
    if !accepted.is_empty() {
        let feedback: Vec<_> =
            accepted.iter().map(|proposal| proposal.to_feedback(is_drafted)).collect();
        let (lessons_report, lessons_exit) =
            yield_!(write_lessons(&cx, &feedback, &harness.rules, &files))?;
        (report, exit) = (lessons_report, exit.max(lessons_exit));
    } else if !proposals.is_empty()
        && matches!(cx.prompt_mode, PromptMode::NonInteractive | PromptMode::AssumeYes)
    {
        report.page.line("To learn one, pass `--accept ID --yes`, or `--accept all --yes`.");
    } else if !proposals.is_empty() && !cx.dry_run {
        report.page.line("Nothing was written.");
    }
    page.blank_line().append(report.page);
    let report = Report { page, ..report }
        .with_data("commits", commits.len())
        .with_data("proposals", &proposals);
    yield_!(Call(print_report(cx.format, report.with_data("covered", covered))))?;
    Ok(exit)
}

#[saga]
async fn refine_proposals(
    cx: &Context,
    commits: &[Commit],
    proposals: &[Proposal],
    harness: &Harness,
) -> Result<Result<RefinedLessons, Failure>> {
    if cx.agents.no_agent {
        return Ok(Err(Failure::Disabled));
    }
    let patches =
        yield_!(Call(read_patches(cx.project.root.clone(), refine::select_patches(proposals))))?;
    yield_!(run_task::<RefinedLessons>(cx.clone(), refine::build_task(commits, &patches, harness)))
}

/// Returns the proposals that `--accept` names or, without that flag, that the user confirms.
#[saga]
async fn select_proposals(
    cx: &Context,
    proposals: &[Proposal],
    covered: &[Proposal],
) -> Result<Vec<Proposal>> {
    let accepted_ids = &cx.approvals.accept;
    if let Some(id) = accepted_ids.iter().find(|id| {
        *id != "all" && proposals.iter().chain(covered).all(|proposal| proposal.id != **id)
    }) {
        let ids: Vec<&str> =
            proposals.iter().map(|proposal| proposal.id.as_str()).chain(["all"]).collect();
        return Err(Error::new(
            ErrorKind::Usage,
            format!("there is no proposal `{id}`"),
            format!("Pass --accept one of: {}.", ids.join(", ")),
        ));
    }
    if !accepted_ids.is_empty() || cx.dry_run || proposals.is_empty() {
        return Ok(proposals
            .iter()
            .filter(|proposal| accepted_ids.iter().any(|id| id == "all" || *id == proposal.id))
            .cloned()
            .collect());
    }
    let build_question = |proposal: &Proposal| {
        Question::confirm(format!("Learn {}?", proposal.id), format!("--accept {}", proposal.id))
            .with_detail(Detail::Text(proposal.to_page().to_string()))
    };
    let answers = yield_!(Call(ask(proposals.iter().map(build_question).collect())))?;
    Ok(proposals
        .iter()
        .zip(answers)
        .filter(|(_, answer)| answer.is_yes())
        .map(|(proposal, _)| proposal.clone())
        .collect())
}

#[cfg(test)]
mod saga_tests {
    use saga::test::{Mocks, Steps};
    use serde_json::json;

    use super::*;
    use crate::io::files::list_files;
    use crate::io::harness::load_harness_with;
    use crate::io::prompt::question::Answer;
    use crate::services::agent::run_agents;
    use crate::services::mocks::{
        expect_new_files, get_printed_report, get_written_files, mock_project,
    };

    fn create_fix_commits() -> Vec<Commit> {
        let create_commit = |id: &str| Commit {
            id: id.into(),
            subject: "Fix rounding".into(),
            files: vec!["src/pay.ts".into()],
            ..Commit::default()
        };
        vec![create_commit("aaaaaaa"), create_commit("bbbbbbb")]
    }

    fn create_mocks() -> Mocks {
        mock_project(&[("src/pay.ts", "")])
            .sequence::<read_recent_commits>([Ok(create_fix_commits())])
            .on_any(|_: &read_patches| Ok(vec![("aaaaaaa".into(), "-floor\n+round".into())]))
    }

    #[test]
    fn drafts_accepted_proposals_in_one_batch_and_writes_shared_rule_once() {
        let create_lesson = |name| json!({ "name": name, "lesson": name, "commits": ["aaaaaaa"], "confidence": "low" });
        let create_draft =
            |prose| Ok(json!({ "rule": "money", "description": "Money", "prose": prose }));
        let run = create_mocks()
            .sequence::<run_agents>([
                Ok(vec![Ok(json!({ "lessons": [create_lesson("one"), create_lesson("two"), create_lesson("three")] }))]),
                Ok(vec![create_draft("One."), create_draft("Three.")]),
            ])
            .sequence::<ask>([
                Ok(vec![Answer::Yes, Answer::No, Answer::Yes]),
                Ok(vec![Answer::Yes; 2]),
            ])
            .run(run(Context::for_test("/p"), Args { commits: 50 }));
        assert!(run.trace.calls::<run_agents>()[0].tasks[0].prompt.contains("+round"));
        let citation = "<!-- Learnt from aaaaaaa. -->";
        let text =
            format!("---\ndescription: Money\n---\nOne.\n\n{citation}\n\nThree.\n\n{citation}\n");
        assert_eq!(get_written_files(&run.trace), [(".claude/rules/money.md".into(), text)]);
    }

    #[test]
    fn agent_failure_falls_back_to_heuristic_proposals_and_exits_failed() {
        let run = create_mocks()
            .sequence::<run_agents>([Ok(vec![Err(Failure::NoAnswer)])])
            .sequence::<ask>([Ok(vec![Answer::No])])
            .run(run(Context::for_test("/p"), Args { commits: 50 }));
        assert_eq!(run.trace.calls::<ask>()[0].questions[0].prompt, "Learn pay-fixes?");
        assert_eq!(get_printed_report(&run.trace), "Nothing was written.\n");
        assert_eq!(run.unwrap(), Ok(Exit::Failed));
    }

    #[test]
    fn agent_output_with_only_unknown_commits_falls_back_to_heuristic_proposals() {
        let lesson =
            json!({ "name": "a", "lesson": "A.", "commits": ["ccccccc"], "confidence": "low" });
        let run = create_mocks()
            .sequence::<run_agents>([Ok(vec![Ok(json!({ "lessons": [lesson] }))])])
            .sequence::<ask>([Ok(vec![Answer::No])])
            .run(run(Context::for_test("/p"), Args { commits: 50 }));
        assert_eq!(run.trace.calls::<ask>()[0].questions[0].prompt, "Learn pay-fixes?");
        assert_eq!(get_printed_report(&run.trace), "Nothing was written.\n");
    }

    #[test]
    fn draft_without_paths_uses_scope_of_its_proposal() {
        let lessons = ["src/auth/**", "src/*.ts"].map(|glob| {
            json!({ "name": "a", "lesson": "A.", "paths": [glob], "commits": ["aaaaaaa"], "confidence": "low" })
        });
        let draft = json!({ "rule": "r", "description": "D", "prose": "P." });
        let run = create_mocks()
            .sequence::<run_agents>([
                Ok(vec![Ok(json!({ "lessons": lessons }))]),
                Ok(vec![Ok(draft); 2]),
            ])
            .on_any(|_: &ask| Ok(vec![Answer::Yes; 2]))
            .run(run(Context::for_test("/p"), Args { commits: 50 }));
        let expected = [("r", "src/auth/**"), ("r-2", "src/*.ts")].map(|(name, glob)| {
            let body = "P.\n\n<!-- Learnt from aaaaaaa. -->";
            let text = format!("---\ndescription: D\npaths: ['{glob}']\n---\n{body}\n");
            (format!(".claude/rules/{name}.md"), text)
        });
        assert_eq!(get_written_files(&run.trace), expected);
    }

    #[test]
    fn yields_both_confirmations_before_write() {
        let mut cx = Context::for_test("/p");
        cx.agents.no_agent = true;
        let mut steps = Steps::new(run(cx.clone(), Args { commits: 7 }));
        // The history and the harness are read concurrently.
        let history_reply = steps.expect(Call(read_recent_commits(cx.project, 7)));
        steps.any_call::<list_files>().1.reply(Ok(vec!["src/pay.ts".into()]));
        steps.any_call::<load_harness_with>().1.reply(Harness::default());
        history_reply.reply(Ok(create_fix_commits()));
        steps.any_call::<print_notice>().1.reply(());
        for prompt in ["Learn pay-fixes?", "Write .claude/rules/pay-fixes.md?"] {
            let (call, reply) = steps.any_call::<ask>();
            assert_eq!(call.questions[0].prompt, prompt);
            reply.reply(Ok(vec![Answer::Yes]));
        }
        assert_eq!(expect_new_files(&mut steps)[0].path, ".claude/rules/pay-fixes.md");
        steps.any_call::<print_report>().1.reply(Ok(()));
        assert_eq!(steps.finish().unwrap(), Ok(Exit::Success));
    }
}
