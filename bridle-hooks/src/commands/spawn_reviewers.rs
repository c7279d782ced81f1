//! `bridle spawn-reviewers`.

use bridle_core::error::{Error, ErrorKind, Exit, Result};
use bridle_core::finding::{FindingKind, Severity};
use bridle_core::report::{Line, Report, Style, Table};
use bridle_harness::Harness;
use saga::prelude::*;

use crate::io::harness::load_harness_with;
use crate::io::output::print_report;
use crate::services::context::Context;
use crate::services::load::load_changes;
use crate::services::lookup::require_agent;
use crate::services::review::run::review_change;
use crate::services::review::{ReviewResult, is_reviewer};

/// Run every review agent of the project on the change
#[derive(Debug, Clone, Default, clap::Args)]
pub struct Args {
    /// Run these agents instead of all agents whose name or description starts with "review"
    #[arg(value_name = "AGENT")]
    pub agents: Vec<String>,
    /// Review the changes since this commit instead of the base branch
    #[arg(long, value_name = "REF")]
    pub since: Option<String>,
}

#[saga]
pub async fn run(cx: Context, args: Args) -> Result<Exit> {
    let harness = yield_!(Call(load_harness_with(cx.project.root.clone(), Vec::new())));
    let reviewers = select_reviewers(&harness, args.agents)?;
    let changes = yield_!(load_changes(&cx, args.since))?;
    let (mut page, review) =
        yield_!(review_change(cx.clone(), FindingKind::Review, reviewers.clone(), changes))?;
    review.append_to_page(&mut page);
    if !review.results.is_empty() {
        page.table(build_summary_table(&reviewers, &review));
    }
    let exit = review.compute_exit();
    yield_!(Call(print_report(cx.format, review.add_to_report(Report::new(page)))))?;
    Ok(exit)
}

fn select_reviewers(harness: &Harness, mut names: Vec<String>) -> Result<Vec<String>> {
    for name in &names {
        require_agent(harness, name)?;
    }
    if names.is_empty() {
        let reviewers = harness.agents.iter().filter(|agent| is_reviewer(agent));
        names.extend(reviewers.map(|agent| agent.name.clone()));
    }
    names.sort();
    names.dedup();
    if names.is_empty() {
        let hint = "Name the agents to run, or add some with `bridle generate-harness` or `bridle new-agent`.";
        return Err(Error::new(ErrorKind::Usage, "this project has no review agents", hint));
    }
    Ok(names)
}

fn build_summary_table(reviewers: &[String], review: &ReviewResult) -> Table {
    let mut table = Table::new(["agent", "blocker", "major", "minor", "unique", ""])
        .with_right_alignment(1..=4);
    for name in reviewers {
        let findings = review.findings.iter().filter(|finding| finding.agents.contains(name));
        let count_severity =
            |severity| findings.clone().filter(|it| it.severity == severity).count();
        let [blockers, majors, minors] =
            [Severity::Blocker, Severity::Major, Severity::Minor].map(count_severity);
        let unique_count = findings.filter(|finding| finding.agents.len() == 1).count();
        let failure = review.find_failure(name);
        // For a failed agent, 0 would wrongly indicate a completed review with no findings.
        let cells = [blockers, majors, minors, unique_count].map(|count| match (count, failure) {
            (0, Some(_)) => Line::from("-"),
            _ => Line::from(count.to_string()),
        });
        let status =
            failure.map(|failure| Style::Failure.apply_to(failure.status())).unwrap_or_default();
        table.push_row([Line::from(name)].into_iter().chain(cells).chain([status]));
    }
    table
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::services::agent::task::Failure;
    use crate::services::review::mocks::{build_review_output, capture_report, mock_review};

    const AGENTS: [(&str, &str); 5] = [
        (".claude/agents/a.md", "---\nname: code-reviewer\ndescription: d\n---\n"),
        (".claude/agents/b.md", "---\nname: a11y\ndescription: Reviews markup.\n---\n"),
        (".claude/agents/c.md", "---\nname: review-sql\ndescription: d\n---\n"),
        (".claude/agents/d.md", "---\nname: review-fixer\ndescription: d\nscope: [src]\n---\n"),
        (".claude/agents/e.md", "---\nname: preview\ndescription: d\n---\n"),
    ];

    #[test]
    fn table_shows_counts_and_failures_per_agent() {
        let mocks = mock_review(&AGENTS, |task| match task.agent.as_deref() {
            Some("a11y") => {
                Ok(build_review_output(&[("minor", 1, "no label"), ("major", 9, "null handle")]))
            }
            Some("code-reviewer") => {
                Ok(build_review_output(&[("blocker", 9, "the handle is null")]))
            }
            _ => Err(Failure::NoAnswer),
        });
        let (exit, report) = capture_report(mocks, run(Context::for_test("/p"), Args::default()));
        let table = "  agent          blocker  major  minor  unique\n  \
                       a11y                 1      0      1       1\n  \
                       code-reviewer        1      0      0       0\n  \
                       review-sql           -      -      -       -  failed\n";
        assert!(report.page.to_string().ends_with(table), "{}", report.page);
        assert_eq!(exit, Exit::Failed);
    }

    #[test]
    fn project_without_reviewers_is_an_error() {
        let harness = Harness::from_files(AGENTS[3..].iter().copied());
        assert_eq!(
            select_reviewers(&harness, vec![]).unwrap_err().to_string(),
            "this project has no review agents"
        );
        assert_eq!(select_reviewers(&harness, vec!["preview".into()]).unwrap(), ["preview"]);
    }
}
