mod drift;
mod fix;
mod harness_files;

use bridle_core::finding::FindingKind;
use pretty_assertions::assert_eq;
use serde_json::json;

use super::*;
use crate::services::agent::run_agents;
use crate::services::health::fixture::Fixture;
use crate::services::review::mocks::capture_report;
use crate::services::review::source::count_lines;

const RULE: &str = ".claude/rules/a.md";
const SKILL: &str = ".claude/skills/a/SKILL.md";
const NO_FINDINGS: [&str; 0] = [];

fn run_command(project: Fixture) -> (Exit, Report) {
    capture_report(project.into_mocks(), run(Context::for_test("/p"), Args::default()))
}

fn list_findings(project: Fixture) -> Vec<String> {
    let format_finding = |finding: Finding| {
        format!(
            "{} {} {}",
            finding.severity.as_str(),
            finding.kind,
            finding.target.unwrap_or_default()
        )
    };
    run_command(project).1.findings.into_iter().map(format_finding).collect()
}

/// Returns the findings for `harness` in a small project whose last commit removes files, scripts
/// and a symbol.
fn check_harness(harness: &[(&str, &str)]) -> Vec<String> {
    let code = [
        ("package.json", r#"{"scripts": {"test": "vitest", "e2e": "cypress"}}"#),
        ("web/package.json", r#"{"scripts": {"dev": "vite"}, "devDependencies": {"vite": "7"}}"#),
        ("Makefile", "all:\n\ttrue\ndocs:\n\ttrue\n"),
        ("src/api/users.ts", "export function listUsers() {}\nexport function dropUser() {}\n"),
        ("src/api/orders.ts", ""),
        ("src/billing/tax.ts", ""),
        ("web/app/[id]/page.tsx", ""),
        (".claude/hooks/check.sh", ""),
    ];
    let edits = [
        ("package.json", r#"{"scripts": {"test": "vitest"}}"#),
        ("Makefile", "all:\n\ttrue\n"),
        ("src/api/users.ts", "export function listUsers() {}\n"),
    ];
    let project = Fixture::default().with_commit(9, &code, &[]).with_commit(8, harness, &[]);
    list_findings(project.with_commit(7, &edits, &["src/api/orders.ts", "src/billing/tax.ts"]))
}

#[test]
fn summary_counts_freshness_enforcement_coverage_and_cadence() {
    let enforced = "---\npaths: src/**\nenforce: [{pattern: TODO}]\n---\nFinish.";
    let project = Fixture::default()
        .with_commit(
            400,
            &[(".claude/rules/c.md", "Old."), ("src/a.ts", ""), ("lib/b.ts", "")],
            &[],
        )
        .with_commit(60, &[(".claude/rules/b.md", "Be kind.")], &[])
        .with_commit(3, &[(RULE, enforced)], &[]);
    let (exit, report) = run_command(project);
    let summary = &report.data["summary"];
    assert_eq!((exit, &summary["status"]), (Exit::Success, &json!("healthy")));
    assert_eq!(
        summary["rules"],
        json!({ "total": 3, "enforced": 1, "changed_within_30_days": 1, "changed_within_90_days": 2,
                "changed_within_365_days": 2, "unknown_age": 0 })
    );
    assert_eq!(summary["coverage"], json!({ "source_files": 2, "under_scoped_rule": 1 }));
    assert_eq!(summary["cadence"], json!({ "days_since_rule_change": 3, "changes_in_30_days": 1 }));
    assert_eq!(summary["always_loaded"]["largest"][0]["path"], ".claude/rules/b.md");
    assert_eq!(summary["next"][0]["command"], "bridle stale-rules");
}

#[test]
fn deep_flag_reports_agent_contradictions() {
    let mocks = (Fixture::default()
        .with_commit(1, &[(RULE, "Use tabs."), ("CLAUDE.md", "Use spaces.")], &[])
        .into_mocks())
    .on_any(|_: &count_lines| [(RULE.to_owned(), 1)].into())
    .on_any(|call: &run_agents| {
        for line in ["1: Use tabs.", "1: Use spaces."] {
            assert!(call.tasks[0].prompt.contains(line), "{line}");
        }
        let finding =
            json!({ "severity": "major", "file": RULE, "line": 1, "message": "Tabs or spaces?" });
        Ok(vec![Ok(json!({ "findings": [finding] }))])
    });
    let (exit, report) =
        capture_report(mocks, run(Context::for_test("/p"), Args { deep: true, ..Args::default() }));
    assert_eq!((exit, report.findings[0].kind), (Exit::Findings, FindingKind::Contradiction));
}
