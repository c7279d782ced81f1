//! `bridle verify`: runs the checks and, if they pass, the functional and security reviewers.

use bridle_core::error::{Exit, Result};
use bridle_core::finding::FindingKind;
use bridle_core::report::{Page, Report};
use saga::prelude::*;

use crate::io::output::print_report;
use crate::services::checks::{CheckOptions, Status, Summary, run_checks};
use crate::services::context::{Context, PromptMode};
use crate::services::load::load_changes;
use crate::services::review::run::review_change;
use crate::services::review::{ReviewResult, Reviewer, Verdict};

/// Run the checks, review the change, and give a verdict
#[derive(Debug, Clone, Default, clap::Args)]
pub struct Args {
    /// Review the work since this commit, and run every check
    #[arg(long, value_name = "REF")]
    pub since: Option<String>,
}

#[saga]
pub async fn run(cx: Context, args: Args) -> Result<Exit> {
    let options = CheckOptions {
        all: args.since.is_some(),
        since: args.since.clone(),
        // The relay reruns this command after the reviewers answer, when the checks have already
        // passed.
        reuse_results: cx.prompt_mode == PromptMode::Relay,
        ..Default::default()
    };
    let skips_checks =
        yield_!(load_changes(&cx, args.since.clone()))?.files.is_empty() || cx.dry_run;
    let checks = if skips_checks { None } else { Some(yield_!(run_checks(&cx, &options))?) };

    let (page, review) = if checks.as_ref().is_some_and(blocks_review) {
        (Page::new(), ReviewResult::default())
    } else {
        // Reloaded, because a check may have created a file, which the relay's next run will also
        // load.
        let changes = yield_!(load_changes(&cx, args.since))?;
        let reviewers =
            [Reviewer::FUNCTIONAL, Reviewer::SECURITY].map(|reviewer| reviewer.name.to_owned());
        yield_!(review_change(cx.clone(), FindingKind::Review, reviewers.into(), changes))?
    };
    let (report, exit) = match checks {
        Some(checks) => build_report(checks, page, review),
        None => (review.add_to_report(Report::new(page).with_data("verdict", ())), Exit::Success),
    };
    yield_!(Call(print_report(cx.format, report)))?;
    Ok(exit)
}

fn blocks_review(checks: &Summary) -> bool {
    checks.compute_exit() == Exit::Findings || checks.compute_status() == Status::Incomplete
}

fn build_report(mut checks: Summary, review_page: Page, review: ReviewResult) -> (Report, Exit) {
    let has_checks = checks.compute_status() != Status::NoChecks;
    let (verdict, reason) = match blocks_review(&checks) {
        true => {
            (Verdict::FixFirst, "the checks did not pass, so no reviewer was started".to_owned())
        }
        false => Verdict::from_review(&review, has_checks),
    };
    let exit = match verdict {
        Verdict::FixFirst if checks.compute_status() == Status::Incomplete => Exit::Failed,
        Verdict::FixFirst => Exit::Findings,
        _ if !has_checks || review.results.is_empty() => review.compute_exit().max(Exit::Findings),
        _ => review.compute_exit(),
    };
    // Timings and log paths would make a relayed report differ from a direct one.
    for result in checks.checks.iter_mut().filter(|result| !result.has_failed()) {
        (result.seconds, result.log) = (None, None);
    }
    let status = checks.compute_status();
    let mut report = checks.into_report().with_data("checks_status", status);
    // A top-level `status` would be mistaken for the verdict.
    report.data.shift_remove("status");
    report.page.blank_line().append(review_page);
    review.append_to_page(&mut report.page);
    report.page.line(verdict.format_line(&reason));
    (review.add_to_report(report).with_data("verdict", verdict).with_data("reason", reason), exit)
}

#[cfg(test)]
mod tests {
    use bridle_harness::Harness;
    use saga::io::{Command, Output};
    use saga::test::Steps;
    use serde_json::Value;

    use super::*;
    use crate::io::files::load_config;
    use crate::io::harness::load_harness_with;
    use crate::services::agent::run_agents;
    use crate::services::agent::task::{Failure, Task};
    use crate::services::checks::mocks::{
        create_config, expect_change_set_load, expect_check_run, mock_check_effects,
    };
    use crate::services::review::ReviewChunks;
    use crate::services::review::mocks::{build_review_output, capture_report, mock_review};
    use crate::services::review::source::read_diff;

    /// Returns the exit code and the verdict, given a passing check and the reviewers' `answer`.
    fn run_verify(answer: fn(&Task) -> Result<Value, Failure>) -> (Exit, Value) {
        let mocks = mock_check_effects(mock_review(&[], answer))
            .always(load_config("/p".into()), Ok(Some(create_config())))
            .on_any(|_: &Command| Ok(Output::ok("")));
        let (exit, report) = capture_report(mocks, run(Context::for_test("/p"), Args::default()));
        (exit, report.data["verdict"].clone())
    }

    #[test]
    fn failed_check_skips_the_review() {
        let mut steps = Steps::new(run(Context::for_test("/p"), Args::default()));
        expect_change_set_load(&mut steps);
        expect_check_run(&mut steps, 1);
        let (call, reply) = steps.any_call::<print_report>();
        assert_eq!(call.report.data["verdict"], "fix-first");
        reply.reply(Ok(()));
        assert_eq!(steps.finish().unwrap(), Ok(Exit::Findings));
    }

    #[test]
    fn reloads_the_change_set_after_the_checks_and_reviews_it_in_one_batch() {
        let mut steps = Steps::new(run(Context::for_test("/p"), Args::default()));
        expect_change_set_load(&mut steps);
        expect_check_run(&mut steps, 0);
        expect_change_set_load(&mut steps);
        let mut diff = ReviewChunks::default();
        diff.add_change("a.rs", "new", "@@ -0,0 +1 @@\n+fn a() {}\n");
        steps.any_call::<read_diff>().1.reply(Ok(diff));
        steps.any_call::<load_harness_with>().1.reply(Harness::default());
        let (call, reply) = steps.any_call::<run_agents>();
        let labels: Vec<_> = call.tasks.iter().map(|task| &task.label).collect();
        assert_eq!(labels, ["review-functional", "review-security"]);
        reply.reply(Ok(vec![Ok(build_review_output(&[])); 2]));
        steps.any_call::<print_report>().1.reply(Ok(()));
        assert_eq!(steps.finish().unwrap(), Ok(Exit::Success));
    }

    #[test]
    fn minor_findings_give_the_ship_verdict() {
        assert_eq!(
            run_verify(|_| Ok(build_review_output(&[("minor", 1, "m")]))),
            (Exit::Success, "ship".into())
        );
    }

    #[test]
    fn missing_review_gives_the_discuss_verdict() {
        let answer = |task: &Task| {
            if task.label == "review-security" {
                Err(Failure::NoAnswer)
            } else {
                Ok(build_review_output(&[]))
            }
        };
        assert_eq!(run_verify(answer), (Exit::Failed, "discuss".into()));
    }
}
