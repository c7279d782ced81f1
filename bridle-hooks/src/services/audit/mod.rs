//! Checks code against all rules: `enforce:` entries with a scan, prose-only rules with agents.

pub mod churn;
mod prose;

use std::path::{Path, PathBuf};

use bridle_core::change_set::ChangeSet;
use bridle_core::error::{Exit, Result};
use bridle_core::finding::{Finding, FindingKind};
use bridle_core::report::{Page, Report, Style, format_count};
use bridle_harness::Rule;
use bridle_rules::{Engine, RuleProblem, UncheckedCause, UncheckedPath, Violation};
use saga::prelude::*;

use self::churn::read_churn;
use self::prose::{ProseSample, RuleCoverage, filter_prose_only};
use super::context::Context;
use super::review::ReviewResult;
use super::review::run::run_review;
use super::scan::{
    Scan, filter_to_new_lines, list_ancestor_directories, require_paths, scan_since,
    scan_with_rules,
};
use crate::io::files::{list_files, resolve_project_paths};
use crate::io::harness::load_rules_with;

/// The paths to audit, and the options for prose-only rules.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct AuditOptions {
    /// The files and directories to check [default: the whole project]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Use agents to check the prose-only rules
    #[arg(long)]
    pub deep: bool,
    /// The maximum number of files that agents read per prose-only rule
    #[arg(long, value_name = "N", default_value_t = 20, requires = "deep")]
    pub sample: usize,
}

/// The findings of an audit, and the files and rules that it did not check.
#[derive(Debug)]
pub struct AuditResult {
    /// The rules that apply to the audited files.
    pub rules: Vec<Rule>,
    /// Sorted by file and line.
    pub findings: Vec<Finding>,
    /// The invalid `enforce:` entries, which were not applied.
    pub problems: Vec<RuleProblem>,
    scan: Scan,
    prose_review: Option<(ReviewResult, Vec<RuleCoverage>)>,
}

/// Audits the paths in `options`. With `changes`, reports only the violations that they introduce.
#[saga]
pub async fn run_audit(
    cx: &Context,
    options: AuditOptions,
    changes: Option<&ChangeSet>,
) -> Result<AuditResult> {
    let root = &cx.project.root;
    let mut paths = options
        .paths
        .iter()
        .map(|path| cx.project.to_relative_path(path))
        .collect::<Result<Vec<_>>>()?;
    if !paths.is_empty() {
        paths = yield_!(Call(resolve_project_paths(root.clone(), paths)));
    }
    let is_requested =
        |file: &str| paths.is_empty() || paths.iter().any(|path| Path::new(file).starts_with(path));
    let base = changes.and_then(|changes| changes.base.as_ref()).map(|base| base.commit.clone());
    let mut audit = match changes.zip(base.clone()) {
        None => {
            let (rules, scan) = yield_!(Call(scan_with_rules(root.clone(), paths.clone())))?;
            AuditResult::new(rules, scan)
        }
        Some((changes, base)) => {
            // A nonexistent path would otherwise always pass. A path deleted by `changes` is valid.
            let mut unchanged_paths = paths.clone();
            unchanged_paths.retain(|path| {
                !changes.list_changed_paths().any(|file| Path::new(file).starts_with(path))
            });
            yield_!(Call(require_paths(root.clone(), unchanged_paths)))?;
            let rules = yield_!(Call(load_rules_with(
                root.clone(),
                list_ancestor_directories(changes.list_changed_paths())
            )));
            let mut scan = yield_!(Call(scan_since(root.clone(), Engine::new(&rules), base)))?;
            scan.violations.retain(|violation| is_requested(&violation.file));
            // A rule or a submodule outside `paths` can still affect them.
            scan.unchecked.retain(|UncheckedPath { path, cause, .. }| {
                is_requested(path)
                    || *cause == UncheckedCause::RuleNotCheckedOut
                    || paths.iter().any(|requested| Path::new(requested).starts_with(path))
            });
            AuditResult::new(rules, scan)
        }
    };
    if !options.deep || filter_prose_only(&audit.rules).is_empty() {
        return Ok(audit);
    }
    let mut files = match changes {
        Some(changes) => changes.list_existing_paths().map(str::to_owned).collect(),
        None => yield_!(Call(list_files(cx.project.clone())))?,
    };
    files.retain(|file| is_requested(file));
    let churn = yield_!(Call(read_churn(cx.project.clone())))?;
    let mut sample = ProseSample::new(&audit.rules, &files, &churn, options.sample);
    let tasks = std::mem::take(&mut sample.tasks);
    let mut outcome = yield_!(run_review(cx.clone(), FindingKind::ProseViolation, tasks))?;
    outcome.findings = outcome.findings.iter().flat_map(split_by_rule).collect();
    let mut in_scope = outcome.findings.clone();
    in_scope.retain(|finding| is_requested(&finding.file));
    if let Some((changes, _)) = changes.zip(base) {
        in_scope = yield_!(Call(filter_to_new_lines(root.clone(), changes.clone(), in_scope)))?;
    }
    audit.add_findings(outcome.take_findings(|finding| in_scope.contains(finding)));
    let coverage = sample.into_coverage(outcome.results.iter().map(|(_, result)| result.is_ok()));
    Ok(AuditResult { prose_review: Some((outcome, coverage)), ..audit })
}

/// Returns one finding per reporting task. The task labels in `finding.agents` are rule names, and
/// are more reliable than the `rule` that the model reports.
fn split_by_rule(finding: &Finding) -> impl Iterator<Item = Finding> {
    finding.agents.iter().map(|rule| Finding { agents: Vec::new(), ..finding.clone() }.rule(rule))
}

impl AuditResult {
    /// Creates the result of `scan`, which applied `rules`.
    pub fn new(rules: Vec<Rule>, mut scan: Scan) -> Self {
        let findings =
            std::mem::take(&mut scan.violations).iter().map(Violation::to_finding).collect();
        Self {
            problems: Engine::new(&rules).validate_entries(),
            rules,
            findings,
            scan,
            prose_review: None,
        }
    }

    /// Adds `findings`, preserving the order by file and line.
    pub fn add_findings(&mut self, findings: Vec<Finding>) {
        self.findings.extend(findings);
        self.findings.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
    }

    /// The number of files that the scan checked.
    pub fn file_count(&self) -> usize {
        self.scan.files
    }

    /// [`Exit::Failed`] if an agent was started and returned no result, or the scan is incomplete.
    pub fn compute_exit(&self) -> Exit {
        if self.prose_review.as_ref().is_some_and(|(outcome, _)| outcome.has_failed()) {
            Exit::Failed
        } else {
            UncheckedPath::compute_exit(&self.scan.unchecked)
        }
    }

    /// Appends the files that the scan skipped to `page`.
    pub fn append_skipped_files(&self, page: &mut Page) {
        let Scan { binary, unchecked, .. } = &self.scan;
        if !Engine::new(&self.rules).has_file_checks() {
            let advice = "No rule has a `pattern` or `code` entry to scan for. `bridle learn` or `bridle add-rule` writes one.";
            page.line(Style::Warning.apply_to(advice));
        }
        if *binary > 0 {
            page.line(
                Style::Dim.apply_to(format!("Skipped {}.", format_count(*binary, "binary file"))),
            );
        }
        for line in UncheckedPath::format_lines(unchecked) {
            page.line(Style::Warning.apply_to(line));
        }
    }

    /// Appends the coverage of the prose-only rules to `page`.
    pub fn append_prose_coverage(&self, page: &mut Page) {
        let Some((outcome, coverage)) = &self.prose_review else {
            let names = self.list_unchecked_rules().join(", ");
            if !names.is_empty() {
                page.line(format!(
                    "Not checked, as they have only prose: {names}. With --deep, agents check them."
                ));
            }
            return;
        };
        page.heading("Prose-only rules, checked by agents");
        for RuleCoverage { rule, reviewed, in_scope } in coverage {
            page.bullet(format!("{rule}: {reviewed} of {}", format_count(*in_scope, "file")));
        }
        if outcome.is_complete() && coverage.iter().any(|rule| rule.reviewed < rule.in_scope) {
            page.line(Style::Dim.apply_to("Name a PATH or raise --sample to cover more."));
        }
        for note in outcome.format_notes() {
            page.line(Style::Warning.apply_to(note));
        }
    }

    /// Builds the report from `page`, the findings, the invalid entries and the coverage data.
    pub fn into_report(self, page: Page) -> Report {
        let report = Report::new(page)
            .with_data("scanned", &self.scan)
            .with_data("unchecked_rules", self.list_unchecked_rules());
        let mut findings = self.findings;
        findings.extend(self.problems.iter().map(RuleProblem::to_finding));
        findings.extend(self.scan.unchecked.iter().map(UncheckedPath::to_finding));
        match self.prose_review {
            Some((outcome, coverage)) => outcome
                .add_to_report(report.with_findings(findings))
                .with_data("coverage", coverage),
            None => report.with_findings(findings),
        }
    }

    /// The names of the prose-only rules for which no file was reviewed.
    fn list_unchecked_rules(&self) -> Vec<&str> {
        let coverage = self.prose_review.as_ref().map_or(&[][..], |(_, coverage)| coverage);
        let is_reviewed =
            |name: &str| coverage.iter().any(|entry| entry.rule == name && entry.reviewed > 0);
        filter_prose_only(&self.rules)
            .into_iter()
            .map(|rule| rule.name.as_str())
            .filter(|name| !is_reviewed(name))
            .collect()
    }
}
