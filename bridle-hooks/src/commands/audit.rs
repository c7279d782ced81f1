//! `bridle audit`.

use std::collections::BTreeMap;

use bridle_core::change_set::Base;
use bridle_core::error::{Exit, Result};
use bridle_core::finding::FindingKind;
use bridle_core::report::{Format, Page, Style, format_count};
use saga::prelude::*;

use crate::io::output::print_report;
use crate::services::audit::{AuditOptions, AuditResult, run_audit};
use crate::services::context::Context;
use crate::services::load::load_changes;

/// Report violations of the rules
#[derive(Debug, Clone, Default, clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub options: AuditOptions,
    /// Report only what was added since the merge base with REF
    #[arg(long, value_name = "REF")]
    pub since: Option<String>,
}

#[saga]
pub async fn run(cx: Context, args: Args) -> Result<Exit> {
    let changes = match args.since {
        Some(name) => Some(yield_!(load_changes(&cx, Some(name)))?),
        None => None,
    };
    let audit = yield_!(run_audit(&cx, args.options, changes.as_ref()))?;
    let base = changes.and_then(|changes| changes.base);
    let (page, coverage_exit) = (render_page(&audit, base.as_ref()), audit.compute_exit());
    let mut report = audit.into_report(page).with_data("since", base);
    if cx.format == Format::Text {
        // The page already lists the unchecked files, grouped by cause.
        report.findings.retain(|finding| finding.kind != FindingKind::NotChecked);
    }
    let exit = Exit::from_findings(&report.findings).max(coverage_exit);
    yield_!(Call(print_report(cx.format, report)))?;
    Ok(exit)
}

fn render_page(audit: &AuditResult, base: Option<&Base>) -> Page {
    let noun = if base.is_some() { "new violation" } else { "violation" };
    let since = base.map(|base| format!(", of those changed since {}", base.name));
    let scope_summary = format!(
        "{} scanned{}",
        format_count(audit.file_count(), "file"),
        since.unwrap_or_default()
    );
    let mut by_rule = BTreeMap::<&str, usize>::new();
    audit.findings.iter().for_each(|finding| *by_rule.entry(finding.get_label()).or_default() += 1);
    let by_rule: Vec<_> =
        by_rule.iter().map(|(rule, violations)| format!("{rule} {violations}")).collect();
    let style = if Exit::from_findings(&audit.findings) == Exit::Success {
        Style::Warning
    } else {
        Style::Failure
    };
    let mut page = Page::new();
    page.findings().blank_line().line(match audit.findings.len() {
        0 => Style::Success
            .apply_to(format!("No {noun}s"))
            .with_suffix(format!("; {scope_summary}.")),
        finding_count => style
            .apply_to(format_count(finding_count, noun))
            .with_suffix(format!(" ({}); {scope_summary}.", by_rule.join(", "))),
    });
    if !audit.problems.is_empty() {
        page.line(
            Style::Failure
                .apply_to("Some `enforce:` entries are invalid and were not applied; see above."),
        );
    }
    audit.append_skipped_files(&mut page);
    audit.append_prose_coverage(&mut page);
    page
}

#[cfg(test)]
mod tests {
    use bridle_core::change_set::ChangeSet;
    use bridle_harness::Rule;
    use bridle_rules::fixtures::{create_logging_rule, find_logging_violations};
    use saga::test::Mocks;
    use serde_json::json;

    use super::*;
    use crate::io::change_set::read_change_set;
    use crate::io::files::{list_files, resolve_project_paths};
    use crate::io::harness::load_rules_with;
    use crate::services::agent::run_agents;
    use crate::services::agent::task::Failure;
    use crate::services::audit::churn::read_churn;
    use crate::services::review::source::count_lines;
    use crate::services::scan::{Scan, require_paths, scan_since, scan_with_rules};

    fn create_rules() -> Vec<Rule> {
        vec![create_logging_rule(), Rule::parse(Rule::build_path("names"), "No abbreviations.")]
    }

    fn create_scan(files: &[&str]) -> Scan {
        let violations =
            files.iter().flat_map(|file| find_logging_violations(file, "console.log(1)")).collect();
        Scan { violations, files: 5, binary: 2, ..Scan::default() }
    }

    fn create_mocks() -> Mocks {
        Mocks::new().on_any(|_: &print_report| Ok(()))
    }

    fn run_deep_audit(
        answer: std::result::Result<serde_json::Value, Failure>,
    ) -> (Exit, bridle_core::report::Report) {
        let args = Args {
            options: AuditOptions { deep: true, sample: 1, paths: Vec::new() },
            since: None,
        };
        let run = create_mocks()
            .on_any(|_: &scan_with_rules| Ok((create_rules(), create_scan(&[]))))
            .on_any(|_: &list_files| Ok(vec!["src/a.ts".into(), "src/b.ts".into()]))
            .on_any(|_: &crate::io::output::print_notice| ())
            .on_any(|_: &read_churn| Ok(Default::default()))
            .on_any(move |_: &run_agents| Ok(vec![answer.clone()]))
            .on_any(|_: &count_lines| [("src/a.ts".into(), 9)].into())
            .allow_unused()
            .run(run(Context::for_test("/p"), args));
        let report = run.trace.calls::<print_report>()[0].report.clone();
        (run.unwrap().unwrap(), report)
    }

    #[test]
    fn scans_once_and_reports_unchecked_rules() {
        let run = create_mocks()
            .on(
                scan_with_rules("/p".into(), Vec::new()),
                Ok((create_rules(), create_scan(&["src/a.ts"]))),
            )
            .run(run(Context::for_test("/p"), Args::default()));
        assert_eq!(run.trace.call_names(), ["scan_with_rules", "print_report"]);
        assert_eq!(
            run.trace.calls::<print_report>()[0].report.page.to_string(),
            "1 violation (logging 1); 5 files scanned.\nSkipped 2 binary files.\n\
             Not checked, as they have only prose: names. With --deep, agents check them.\n"
        );
        assert_eq!(run.unwrap(), Ok(Exit::Findings));
    }

    #[test]
    fn since_compares_with_merge_base_and_filters_by_path() {
        let base = Base { name: "main".into(), commit: "abc".into() };
        let options = AuditOptions { paths: vec!["src/web".into()], ..AuditOptions::default() };
        let run = create_mocks()
            .on_any(move |_: &read_change_set| {
                Ok(ChangeSet { base: Some(base.clone()), files: Vec::new() })
            })
            .on_any(|call: &resolve_project_paths| call.paths.clone())
            .on_any(|_: &require_paths| Ok(()))
            .on_any(|_: &load_rules_with| create_rules())
            .on_any(|_: &scan_since| Ok(create_scan(&["src/webhooks/a.ts"])))
            .run(run(Context::for_test("/p"), Args { options, since: Some("main".into()) }));
        assert_eq!(run.trace.calls::<scan_since>()[0].commit, "abc");
        assert_eq!(run.unwrap(), Ok(Exit::Success));
    }

    #[test]
    fn deep_finding_names_rule_but_no_agent_and_reports_coverage() {
        let finding = json!({"severity": "major", "file": "src/a.ts", "line": 3, "message": "`usr` is cut short."});
        let (exit, report) = run_deep_audit(Ok(json!({ "findings": [finding] })));
        assert_eq!((exit, report.findings[0].rule.as_deref()), (Exit::Findings, Some("names")));
        assert_eq!(report.findings[0].agents, [""; 0]);
        assert!(report.page.to_string().contains("names: 1 of 2 files"));
    }

    #[test]
    fn agent_failure_leaves_rule_unchecked_and_fails() {
        let (exit, report) = run_deep_audit(Err(Failure::NoAnswer));
        assert_eq!((exit, &report.data["unchecked_rules"]), (Exit::Failed, &json!(["names"])));
        assert_eq!(run_deep_audit(Err(Failure::Disabled)).0, Exit::Success);
    }
}
