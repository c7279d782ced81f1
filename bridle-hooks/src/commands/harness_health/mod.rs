//! `bridle harness-health`: prints a summary of the harness, followed by its findings.

mod branch;
mod contradictions;
mod fix;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use bridle_core::error::{Exit, Result};
use bridle_core::finding::{Finding, FindingKind};
use bridle_core::report::{Page, Report, Style, format_count};
use bridle_health::{
    Diagnostic, FileFix, ProjectState, Summary, build_fixes, check_harness_files,
    find_unlisted_files, list_hook_programs, sort_and_deduplicate,
};
use saga::prelude::*;

use self::branch::filter_branch_drift;
use self::fix::apply_fixes;
use crate::io::output::print_report;
use crate::services::context::Context;
use crate::services::health::probe::{filter_gitignored, filter_non_executable};
use crate::services::health::{HarnessAnalysis, HistoryDepth, analyze_harness};
use crate::services::history::find_merge_base;
use crate::services::review::run::run_review;

/// Check that the harness loads correctly and matches the code
#[derive(Debug, Clone, Default, clap::Args)]
pub struct Args {
    /// Propose the automatic repairs for each file
    #[arg(long)]
    pub fix: bool,
    /// Report only the drift that this branch has caused since its merge base with REF
    #[arg(long, value_name = "REF")]
    pub since: Option<String>,
    /// Also have an agent look for rules that contradict each other
    #[arg(long)]
    pub deep: bool,
    /// Search the entire history for removed paths, scripts and symbols, with no limit
    #[arg(long, conflicts_with = "since")]
    pub all_history: bool,
}

#[saga]
pub async fn run(cx: Context, args: Args) -> Result<Exit> {
    let depth = match &args.since {
        Some(name) => {
            HistoryDepth::Since(yield_!(Call(find_merge_base(cx.project.clone(), name.clone())))?)
        }
        None if args.all_history => HistoryDepth::Full,
        None => HistoryDepth::Limited,
    };
    let mut analysis = yield_!(analyze_harness(&cx.project, &depth))?;
    let mut diagnostics = std::mem::take(&mut analysis.drift);
    match args.since {
        Some(_) => diagnostics = yield_!(filter_branch_drift(&cx, &analysis, diagnostics))?,
        None => diagnostics.extend(yield_!(run_file_checks(&cx, &analysis.state))),
    }
    sort_and_deduplicate(&mut diagnostics);

    // The review precedes any repair, because a `--relay` run may exit here and restart.
    let review = if args.deep {
        let tasks = contradictions::create_tasks(&analysis.state.harness);
        Some(yield_!(run_review(cx.clone(), FindingKind::Contradiction, tasks))?)
    } else {
        None
    };

    let fixes = build_fixes(&analysis.state, &diagnostics);
    let applied = if args.fix { Some(yield_!(apply_fixes(&cx, &fixes))?) } else { None };
    let is_applied = |fix: &&FileFix| {
        applied.as_ref().is_some_and(|applied| !applied.dry_run && applied.is_applied(&fix.path))
    };
    let resolved: HashSet<usize> =
        fixes.iter().filter(is_applied).flat_map(|fix| fix.resolved.clone()).collect();
    let repairable = fixes.iter().map(|fix| fix.resolved.len()).sum::<usize>() - resolved.len();
    let remaining =
        diagnostics.into_iter().enumerate().filter(|(index, _)| !resolved.contains(index));
    let contradictions = review.iter().flat_map(|review| review.findings.clone());
    let findings: Vec<Finding> =
        remaining.map(|(_, diagnostic)| diagnostic.finding).chain(contradictions).collect();

    let mut report = match &args.since {
        Some(name) => build_branch_report(name, findings.len()),
        None => build_full_report(&analysis, &findings, repairable),
    };
    let mut exit = Exit::from_findings(&findings);
    if let Some(review) = review {
        exit = exit.max(review.compute_exit());
        for note in review.format_notes() {
            report.page.line(Style::Warning.apply_to(note));
        }
        report = review.add_to_report(report);
    }
    if let Some(applied) = applied {
        exit = exit.max(applied.compute_exit());
        report.page.blank_line().append(if fixes.is_empty() {
            Page::from_line("No finding has an automatic repair.")
        } else {
            applied.render_page()
        });
        report = report.with_data("files", &applied.entries).with_data("dry_run", applied.dry_run);
    }

    yield_!(Call(print_report(cx.format, report.with_findings(findings))))?;
    Ok(exit)
}

/// Runs the checks that do not depend on history.
#[saga]
async fn run_file_checks(cx: &Context, state: &ProjectState) -> Vec<Diagnostic> {
    let non_executable =
        yield_!(Call(filter_non_executable(cx.project.root.clone(), list_hook_programs(state))));
    let ignored = yield_!(Call(filter_gitignored(cx.project.clone(), find_unlisted_files(state))));
    check_harness_files(state, &non_executable, &ignored)
}

fn build_full_report(
    analysis: &HarnessAnalysis,
    findings: &[Finding],
    repairable: usize,
) -> Report {
    let summary =
        Summary::new(&analysis.state, &analysis.history, analysis.now, findings, repairable);
    let mut page = summary.to_page();
    page.blank_line().findings().blank_line();
    if analysis.history.log.shallow {
        page.line(Style::Dim.apply_to(
            "This clone is shallow, so some removals cannot be detected. Run `git fetch --unshallow`.",
        ));
    } else if !analysis.symbol_search.complete {
        let versions = format_count(analysis.symbol_search.versions, "old file version");
        page.line(Style::Dim.apply_to(format!(
            "Symbols were searched for in the most likely {versions}. --all-history reads all."
        )));
    }
    Report::new(page)
        .with_data("summary", summary)
        .with_data("symbol_search", analysis.symbol_search)
}

fn build_branch_report(base: &str, finding_count: usize) -> Report {
    let mut page = Page::from_line(match finding_count {
        0 => Style::Success.apply_to(format!("This branch has caused no drift since {base}.")),
        _ => Style::Bold.apply_to(format!("Drift that this branch has caused since {base}")),
    });
    page.blank_line().findings();
    Report::new(page).with_data("since", base)
}
