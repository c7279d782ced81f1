//! `bridle smell`.

use bridle_core::error::{Exit, Result};
use bridle_core::finding::FindingKind;
use bridle_core::report::{Report, Style};
use saga::prelude::*;

use crate::io::output::print_report;
use crate::services::context::Context;
use crate::services::load::load_changes;
use crate::services::review::Reviewer;
use crate::services::review::run::review_change;

/// Find code smells in the change, most important first
#[derive(Debug, Clone, Default, clap::Args)]
pub struct Args {
    /// Review the changes since this commit instead of the base branch
    #[arg(long, value_name = "REF")]
    pub since: Option<String>,
}

#[saga]
pub async fn run(cx: Context, args: Args) -> Result<Exit> {
    let changes = yield_!(load_changes(&cx, args.since))?;
    let reviewers = vec![Reviewer::SMELLS.name.to_owned()];
    let (mut page, review) =
        yield_!(review_change(cx.clone(), FindingKind::Smell, reviewers, changes))?;
    review.append_to_page(&mut page);
    if review.is_clean() {
        page.line(Style::Success.apply_to("No code smells found."));
    }
    let exit = review.compute_exit();
    yield_!(Call(print_report(cx.format, review.add_to_report(Report::new(page)))))?;
    Ok(exit)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::services::review::mocks::{build_review_output, capture_report, mock_review};

    #[test]
    fn findings_preserve_agent_ranking() {
        let mocks = mock_review(&[], |task| {
            assert!(task.prompt.starts_with("Find the refactorings"));
            Ok(build_review_output(&[("minor", 3, "best"), ("minor", 1, "next")]))
        });
        let (exit, report) = capture_report(mocks, run(Context::for_test("/p"), Args::default()));
        assert_eq!(exit, Exit::Success);
        assert_eq!(
            report.findings.iter().map(|finding| &*finding.message).collect::<Vec<_>>(),
            ["best", "next"]
        );
    }
}
