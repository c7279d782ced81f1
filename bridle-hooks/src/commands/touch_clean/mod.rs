//! `bridle touch-clean`.

mod cleanup;

use bridle_core::error::{Exit, Result};
use bridle_core::finding::Finding;
use bridle_core::report::{Format, Line, Page, Report, Style, format_count};
use bridle_rules::Engine;
use saga::prelude::*;

use self::cleanup::Cleanup;
use crate::io::harness::load_rules_with;
use crate::io::output::print_report;
use crate::services::audit::AuditResult;
use crate::services::context::Context;
use crate::services::load::load_changes;
use crate::services::review::run::review_smells;
use crate::services::scan::{list_ancestor_directories, scan_files};

/// The maximum number of findings listed per file. `audit` lists all of them.
const MAX_LISTED_FINDINGS: usize = 12;

/// Propose small clean-ups in the files you changed
#[derive(Debug, Clone, Default, clap::Args)]
pub struct Args {
    /// Use the changes since this ref [default: the base branch]
    #[arg(long, value_name = "REF")]
    pub since: Option<String>,
}

#[saga]
pub async fn run(cx: Context, args: Args) -> Result<Exit> {
    let changes = yield_!(load_changes(&cx, args.since))?;
    let files: Vec<String> = changes.list_existing_paths().map(str::to_owned).collect();
    if files.is_empty() {
        let report =
            Report::new(Page::from_line("No file has changed, so there is nothing to clean."));
        yield_!(Call(print_report(cx.format, report.with_data("files", files))))?;
        return Ok(Exit::Success);
    }
    let root = &cx.project.root;
    let rules = yield_!(Call(load_rules_with(
        root.clone(),
        list_ancestor_directories(changes.list_existing_paths())
    )));
    let scan = yield_!(Call(scan_files(root.clone(), Engine::new(&rules), files.clone())))?;
    let mut audit = AuditResult::new(rules, scan);
    let mut smells = yield_!(review_smells(cx.clone(), files.clone()))?;
    let is_in_changed_file = |smell: &Finding| files.binary_search(&smell.file).is_ok();
    audit.add_findings(smells.take_findings(is_in_changed_file));

    let (mut page, mut clean_ups) = (Page::new(), Vec::new());
    for findings in audit.findings.chunk_by(|a, b| a.file == b.file) {
        let Some(clean_up) = Cleanup::from_findings(findings) else { continue };
        append_file_findings(&mut page, findings, &clean_up);
        clean_ups.push(clean_up);
    }
    let touched = format_count(files.len(), "touched file");
    page.blank_line().line(match audit.findings.len() {
        0 => Style::Success.apply_to(format!("Found nothing to clean in {touched}.")),
        total => Style::Bold.apply_to(format!(
            "{} in {} of {touched}.",
            format_count(total, "finding"),
            clean_ups.len()
        )),
    });
    audit.append_skipped_files(&mut page);
    for note in audit.problems.iter().map(ToString::to_string).chain(smells.format_notes()) {
        page.line(Style::Warning.apply_to(note));
    }
    let exit =
        if smells.has_failed() { Exit::Failed } else { Exit::from_findings(&audit.findings) };
    let exit = exit.max(audit.compute_exit());
    let mut report = smells.add_to_report(audit.into_report(page)).with_data("files", clean_ups);
    if cx.format == Format::Text {
        // The page already lists the findings, grouped by file.
        report.findings.clear();
    }
    yield_!(Call(print_report(cx.format, report)))?;
    Ok(exit)
}

fn append_file_findings(page: &mut Page, findings: &[Finding], clean_up: &Cleanup) {
    page.blank_line().verbatim(Style::Code.apply_to(&clean_up.file));
    for finding in findings.iter().take(MAX_LISTED_FINDINGS) {
        let style = if finding.severity.is_failure() { Style::Failure } else { Style::Warning };
        let head = Line::from(format!("line {}: ", finding.line))
            .with_suffix(style.apply_to(finding.severity.as_str()));
        page.bullet(
            head.with_suffix(Style::Dim.apply_to(format!(" [{}] ", finding.get_label())))
                .with_suffix(&finding.message),
        );
        if let Some(snippet) = &finding.snippet {
            page.verbatim(Style::Dim.apply_to("    | ").with_suffix(snippet));
        }
    }
    if findings.len() > MAX_LISTED_FINDINGS {
        page.bullet(Style::Dim.apply_to(format!(
            "and {} more, which --json lists",
            findings.len() - MAX_LISTED_FINDINGS
        )));
    }
    page.indented(Style::Success.apply_to("Clean-up. ").with_suffix(&clean_up.clean_up));
}

#[cfg(test)]
mod tests {
    use bridle_core::change_set::ChangeSet;
    use bridle_rules::fixtures::{create_logging_rule, find_logging_violations};
    use pretty_assertions::assert_eq;
    use saga::test::Mocks;
    use serde_json::json;

    use super::*;
    use crate::io::change_set::read_change_set;
    use crate::io::harness::load_harness_with;
    use crate::services::agent::run_agents;
    use crate::services::review::ReviewChunks;
    use crate::services::review::source::{count_lines, read_sources};
    use crate::services::scan::Scan;

    fn mock_changed_files(files: &'static [&str]) -> Mocks {
        let create_changes =
            || ChangeSet::new(None, Vec::new(), files.iter().map(|&file| file.into()).collect());
        Mocks::new()
            .on_any(move |_: &read_change_set| Ok(create_changes()))
            .on_any(|_: &print_report| Ok(()))
    }

    fn create_args() -> Args {
        Args { since: Some("main".into()) }
    }

    #[test]
    fn violations_and_smells_are_grouped_by_touched_file() {
        let create_smell = |file| json!({"severity": "minor", "file": file, "line": 2, "message": "Long.", "fix": "Split it."});
        let run = mock_changed_files(&["src/a.ts", "src/b.ts"])
            .on_any(|_: &load_rules_with| vec![create_logging_rule()])
            .on_any(|_: &scan_files| {
                Ok(Scan {
                    violations: find_logging_violations("src/a.ts", "console.log(1)"),
                    ..Scan::default()
                })
            })
            .on_any(|_: &read_sources| {
                let mut chunks = ReviewChunks::default();
                chunks.add_file("src/b.ts", "b()");
                chunks
            })
            .on_any(|_: &load_harness_with| Default::default())
            .on_any(move |_: &run_agents| {
                Ok(vec![Ok(
                    json!({"findings": [create_smell("src/b.ts"), create_smell("src/other.ts")]}),
                )])
            })
            .on_any(|call: &count_lines| call.files.iter().map(|file| (file.clone(), 9)).collect())
            .run(run(Context::for_test("/p"), create_args()));
        let expected = "\
src/a.ts
  - line 1: error [logging] Use logger.info.
    | console.log(1)
  Clean-up. Line 1: Use logger.info.

src/b.ts
  - line 2: minor [smell] Long.
  Clean-up. Line 2: Split it.

2 findings in 2 of 2 touched files.
Ignored finding outside the requested code: src/other.ts:2: minor: Long.
";
        assert_eq!(run.trace.calls::<print_report>()[0].report.page.to_string(), expected);
        assert_eq!(run.unwrap(), Ok(Exit::Findings));
    }

    #[test]
    fn empty_change_set_skips_scan_and_agents() {
        let run = mock_changed_files(&[]).run(run(Context::for_test("/p"), create_args()));
        assert_eq!(run.trace.call_names(), ["read_change_set", "print_report"]);
        assert_eq!(run.unwrap(), Ok(Exit::Success));
    }
}
