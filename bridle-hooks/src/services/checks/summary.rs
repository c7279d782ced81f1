//! The results of one run of the checks, and their report.

use std::path::PathBuf;

use bridle_core::config::{self, Check, format_check_command};
use bridle_core::error::Exit;
use bridle_core::finding::{Finding, Severity};
use bridle_core::report::{Line, Page, Report, Style, Table, format_count};
use bridle_rules::UncheckedPath;
use serde::Serialize;

/// The outcome of one check.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "status", rename_all = "lowercase")]
pub enum Outcome {
    Passed,
    Failed {
        /// The exit status, the timeout, or the reason that the check could not start.
        reason: String,
        /// An excerpt of the log.
        output: String,
    },
    /// No changed file matches the check's `paths`.
    #[serde(rename = "skipped")]
    Unaffected,
    /// `--only` excluded the check, so its result is unknown.
    #[serde(rename = "not-run")]
    Excluded,
}

/// One check and its outcome.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct CheckResult {
    #[serde(flatten)]
    pub check: Check,
    #[serde(flatten)]
    pub outcome: Outcome,
    /// The elapsed time, if the check ran.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seconds: Option<f64>,
    /// The file that contains the check's complete output.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log: Option<PathBuf>,
}

impl CheckResult {
    /// Creates the result of a check that did not run.
    pub fn new(check: Check, outcome: Outcome) -> Self {
        Self { check, outcome, seconds: None, log: None }
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.outcome, Outcome::Failed { .. })
    }
}

/// The overall result of a run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// Every affected check passed.
    Passed,
    /// The checks that ran passed, but `--only` excluded others.
    Partial,
    /// A check failed, or the change violates a rule.
    Failed,
    /// Nothing failed, but a part of the change could not be checked against the rules.
    Incomplete,
    /// The change set affects no check.
    NothingToRun,
    /// The project has no checks.
    NoChecks,
}

/// One run of the checks.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Summary {
    /// In configuration order.
    pub checks: Vec<CheckResult>,
    /// The new rule violations in the change set, and the invalid rules.
    pub findings: Vec<Finding>,
    /// The changed files that could not be checked against the rules. Each is also a finding.
    pub unchecked: Vec<UncheckedPath>,
    /// Whether the checks were detected, because there is no bridle.toml.
    pub detected: bool,
    /// The files that changed while the checks ran. If there are any, the results are not recorded.
    pub modified_files: Vec<String>,
}

impl Summary {
    pub(super) fn has_rule_violations(&self) -> bool {
        self.findings.iter().any(|finding| finding.severity == Severity::Error)
    }

    fn count_outcomes(&self, outcome: &Outcome) -> usize {
        self.checks.iter().filter(|result| result.outcome == *outcome).count()
    }

    pub fn compute_status(&self) -> Status {
        if self.has_rule_violations() || self.checks.iter().any(CheckResult::has_failed) {
            Status::Failed
        } else if UncheckedPath::compute_exit(&self.unchecked) == Exit::Failed {
            Status::Incomplete
        } else if self.checks.is_empty() {
            Status::NoChecks
        } else if self.count_outcomes(&Outcome::Excluded) > 0 {
            Status::Partial
        } else if self.count_outcomes(&Outcome::Passed) > 0 {
            Status::Passed
        } else {
            Status::NothingToRun
        }
    }

    /// Returns the exit code. It is non-zero if there are no checks, or if `modified_files` is not
    /// empty.
    pub fn compute_exit(&self) -> Exit {
        match self.compute_status() {
            Status::NoChecks | Status::Incomplete => Exit::Failed,
            Status::Failed => Exit::Findings,
            _ if !self.modified_files.is_empty() => Exit::Findings,
            Status::Passed | Status::Partial | Status::NothingToRun => Exit::Success,
        }
    }

    /// Renders each failure's output, a row per check and the conclusion, without the findings.
    fn render_page(&self) -> Page {
        let mut page = Page::new();
        let mut table = Table::default();
        for CheckResult { check, outcome, seconds, log } in &self.checks {
            let time = seconds.map(|seconds| format!("{seconds:.1}s")).unwrap_or_default();
            let (status, note) = match outcome {
                Outcome::Passed => (Style::Success.apply_to("passed"), time),
                Outcome::Unaffected => (
                    Style::Dim.apply_to("skipped"),
                    format!("no change in {}", check.paths.join(", ")),
                ),
                Outcome::Excluded => (Style::Warning.apply_to("not run"), String::new()),
                Outcome::Failed { reason, output } => {
                    page.blank_line()
                        .line(
                            Style::Failure
                                .apply_to(format_check_command(check))
                                .with_suffix(format!(": {reason}")),
                        )
                        .code_block(output);
                    if let Some(log) = log {
                        page.verbatim(
                            Style::Dim.apply_to(format!("  Full log: {}", log.display())),
                        );
                    }
                    (Style::Failure.apply_to("failed"), time)
                }
            };
            table.push_row([
                status,
                check.kind.as_str().into(),
                format_check_command(check).into(),
                Style::Dim.apply_to(note),
            ]);
        }
        page.blank_line().table(table).blank_line().line(self.format_conclusion());
        if !self.modified_files.is_empty() {
            let names = self.modified_files[..self.modified_files.len().min(5)].join(", ");
            page.line(Style::Warning.apply_to(format!(
                "{} changed while the checks ran ({names}), so this run does not count for a \
                 commit. Run it again.",
                format_count(self.modified_files.len(), "file"),
            )));
        }
        if self.detected && !self.checks.is_empty() {
            page.line(Style::Dim.apply_to(format!(
                "These checks were detected. `bridle generate-harness` saves them in {}.",
                config::PATH
            )));
        }
        page
    }

    fn format_conclusion(&self) -> Line {
        let passed = format_count(self.count_outcomes(&Outcome::Passed), "check");
        let failed = self.checks.iter().filter(|result| result.has_failed()).count();
        match self.compute_status() {
            Status::Passed => Style::Success.apply_to(format!("{passed} passed.")),
            Status::Partial => Style::Warning.apply_to(format!(
                "{passed} passed, and {} did not run.",
                self.count_outcomes(&Outcome::Excluded)
            )),
            Status::Failed if failed == 0 => {
                Style::Failure.apply_to("The change breaks the project's rules.")
            }
            Status::Failed if self.has_rule_violations() => Style::Failure.apply_to(format!(
                "{} failed, and the change breaks the project's rules.",
                format_count(failed, "check")
            )),
            Status::Failed => {
                Style::Failure.apply_to(format!("{} failed.", format_count(failed, "check")))
            }
            Status::Incomplete => Style::Warning.apply_to(format!(
                "{passed} passed, but the rules could not be applied to the whole change."
            )),
            Status::NothingToRun => {
                "No check covers what has changed, so none ran. `bridle check --all` runs them all."
                    .into()
            }
            Status::NoChecks => Style::Warning.apply_to(format!(
                "This project has no checks, so nothing was checked. Add a [[check]] to {}.",
                config::PATH
            )),
        }
    }

    /// Builds the report of `bridle check`.
    pub fn into_report(self) -> Report {
        Report::new(self.render_page())
            .with_data("status", self.compute_status())
            .with_data("checks", &self.checks)
            .with_data("unchecked", &self.unchecked)
            .with_data("detected", self.detected)
            .with_data("changed_meanwhile", &self.modified_files)
            .with_findings(self.findings)
    }
}
