//! The result of a review, including the tasks and files that it did not cover.

use std::collections::BTreeMap;

use bridle_core::error::Exit;
use bridle_core::finding::{Finding, FindingKind};
use bridle_core::report::{Page, Report, Style, format_truncated_list};
use serde_json::json;

use super::merge::merge_findings;
use super::{ExcludedFile, PathResolver, ReviewOutput};
use crate::services::agent::task::Failure;

/// The maximum number of files or agents listed in one note.
const MAX_LISTED_NAMES: usize = 8;

/// The merged outputs of a set of review tasks.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ReviewResult {
    /// Sorted by severity. Includes findings whose location does not exist.
    pub findings: Vec<Finding>,
    /// The findings outside the requested files or lines.
    pub out_of_scope: Vec<Finding>,
    /// One note per finding whose reported location does not exist.
    pub location_notes: Vec<String>,
    /// The label and status of each task, in task order.
    pub results: Vec<(String, Result<(), Failure>)>,
    /// The files that were not sent to the reviewers.
    pub excluded_files: Vec<ExcludedFile>,
}

impl ReviewResult {
    /// Merges `answers`, which are `(task label, result)` pairs, into findings of `kind`.
    pub fn new(
        kind: FindingKind,
        answers: Vec<(String, Result<ReviewOutput, Failure>)>,
        resolver: &PathResolver,
    ) -> Self {
        let (mut reviews, mut results) = (Vec::new(), Vec::new());
        for (label, answer) in answers {
            let resolve_finding = |finding: super::AgentFinding| {
                resolver.resolve_location(finding.into_finding(kind, &label))
            };
            let result = answer.map(|output| {
                reviews.push(output.findings.into_iter().map(resolve_finding).collect())
            });
            results.push((label, result));
        }
        let findings = merge_findings(reviews);
        let describe_location = |Finding { file, line, reported_location, .. }: &Finding| {
            let action = match resolver.line_counts.contains_key(file) {
                true => format!("shown at {file}:{line}"),
                false => "kept as reported".to_owned(),
            };
            let location = reported_location.as_ref()?;
            Some(format!("The location {location} does not exist; its finding is {action}."))
        };
        let location_notes = findings.iter().filter_map(describe_location).collect();
        Self { findings, location_notes, results, ..Self::default() }
    }

    /// Removes and returns the findings that satisfy `is_in_scope`, and moves the others to
    /// `out_of_scope`. A finding with an inexact location is always returned, because its scope is
    /// unknown.
    pub fn take_findings(&mut self, is_in_scope: impl Fn(&Finding) -> bool) -> Vec<Finding> {
        let is_out_of_scope = |it: &mut Finding| it.reported_location.is_none() && !is_in_scope(it);
        self.out_of_scope.extend(self.findings.extract_if(.., is_out_of_scope));
        std::mem::take(&mut self.findings)
    }

    /// Whether every task returned a result.
    pub fn is_complete(&self) -> bool {
        self.iter_failures().next().is_none()
    }

    /// Whether an agent was started and returned no result.
    pub fn has_failed(&self) -> bool {
        self.iter_failures().any(|failure| !failure.is_skipped())
    }

    /// Whether at least one task ran, all tasks succeeded, and there are no findings.
    pub fn is_clean(&self) -> bool {
        !self.results.is_empty() && self.is_complete() && self.findings.is_empty()
    }

    /// The first failure among the tasks labeled `label`.
    pub fn find_failure(&self, label: &str) -> Option<&Failure> {
        self.results
            .iter()
            .find_map(|(name, result)| result.as_ref().err().filter(|_| name == label))
    }

    /// The exit status of a review command. A missing result is a failure, except with
    /// `--no-agent`.
    pub fn compute_exit(&self) -> Exit {
        if self.iter_failures().any(|failure| *failure != Failure::Disabled) {
            Exit::Failed
        } else {
            Exit::from_findings(&self.findings)
        }
    }

    /// Formats the failed and skipped tasks, followed by [`Self::format_coverage_notes`].
    pub fn format_notes(&self) -> Vec<String> {
        let mut notes = self.format_failure_notes();
        notes.extend(self.format_coverage_notes());
        notes
    }

    /// Formats the relocated findings, the out-of-scope findings and the excluded files.
    pub fn format_coverage_notes(&self) -> Vec<String> {
        let mut notes = self.location_notes.clone();
        for Finding { file, line, severity, message, .. } in &self.out_of_scope {
            let finding = format!("{file}:{line}: {}: {message}", severity.as_str());
            notes.push(format!("Ignored finding outside the requested code: {finding}"));
        }
        let mut by_reason = BTreeMap::<_, Vec<&str>>::new();
        for excluded in &self.excluded_files {
            by_reason.entry(excluded.reason).or_default().push(&excluded.file);
        }
        for (reason, files) in by_reason {
            let files = format_truncated_list(&files, MAX_LISTED_NAMES);
            notes.push(format!("Not sent to agents, as {}: {files}.", reason.as_str()));
        }
        notes
    }

    /// Appends the findings and the notes to `page`.
    pub fn append_to_page(&self, page: &mut Page) {
        page.findings().blank_line();
        for note in self.format_notes() {
            page.line(Style::Warning.apply_to(note));
        }
        page.blank_line();
    }

    /// Adds the findings, task statuses, excluded files and notes to `report`.
    pub fn add_to_report(self, mut report: Report) -> Report {
        let notes = self.format_notes();
        let reviews = self.results.iter().map(|(agent, result)| match result {
            Ok(()) => json!({ "agent": agent, "status": "answered" }),
            Err(failure) => {
                json!({ "agent": agent, "status": failure.status(), "reason": failure })
            }
        });
        report.findings.extend(self.findings);
        report
            .with_data("reviews", reviews.collect::<Vec<_>>())
            .with_data("set_aside", self.out_of_scope.len())
            .with_data("set_aside_findings", self.out_of_scope)
            .with_data("withheld", self.excluded_files)
            .with_data("notes", notes)
    }

    fn iter_failures(&self) -> impl Iterator<Item = &Failure> {
        self.results.iter().filter_map(|(_, result)| result.as_ref().err())
    }

    /// Formats one note per distinct failure, listing the labels of the affected tasks.
    fn format_failure_notes(&self) -> Vec<String> {
        let mut task_counts = BTreeMap::<&str, usize>::new();
        let mut labels_by_failure = BTreeMap::<_, BTreeMap<&str, usize>>::new();
        for (label, result) in &self.results {
            *task_counts.entry(label).or_default() += 1;
            if let Err(failure) = result {
                let labels = labels_by_failure.entry((failure.is_skipped(), failure.to_string()));
                *labels.or_default().entry(label).or_default() += 1;
            }
        }
        let format_label = |(label, failed_count): (&str, usize)| match task_counts[label] {
            task_count if task_count == failed_count => label.to_owned(),
            task_count => format!("{label} ({failed_count} of {task_count} parts)"),
        };
        let notes = labels_by_failure.into_iter().map(|((is_skipped, reason), labels)| {
            let labels: Vec<_> = labels.into_iter().map(format_label).collect();
            let prefix = if is_skipped { "Skipped" } else { "No answer from" };
            format!("{prefix} {}: {reason}.", format_truncated_list(&labels, MAX_LISTED_NAMES))
        });
        notes.collect()
    }
}

#[cfg(test)]
mod tests {
    use bridle_core::project::Project;
    use pretty_assertions::assert_eq;

    use super::*;

    fn create_result(answers: Vec<(&str, Result<ReviewOutput, Failure>)>) -> ReviewResult {
        let answers =
            answers.into_iter().map(|(label, answer)| (label.to_owned(), answer)).collect();
        let resolver = PathResolver {
            project: Project::from_root("/p"),
            line_counts: [("src/a.rs".to_owned(), 10)].into(),
            suffix_matches: BTreeMap::new(),
        };
        ReviewResult::new(FindingKind::Review, answers, &resolver)
    }

    fn create_output(locations: &[(&str, usize)]) -> Result<ReviewOutput, Failure> {
        let to_json = |(file, line): &(&str, usize)| {
            json!({
                "severity": "major",
                "file": file,
                "line": line,
                "message": "m",
            })
        };
        Ok(serde_json::from_value(
            json!({ "findings": locations.iter().map(to_json).collect::<Vec<_>>() }),
        )
        .unwrap())
    }

    #[test]
    fn failed_chunk_fails_review_and_retains_other_findings() {
        let outcome = create_result(vec![
            ("r", create_output(&[("src/a.rs", 1)])),
            ("r", Err(Failure::TimedOut(9))),
        ]);
        assert_eq!(
            (outcome.findings.len(), outcome.compute_exit(), outcome.has_failed()),
            (1, Exit::Failed, true)
        );
        assert_eq!(
            outcome.format_notes(),
            ["No answer from r (1 of 2 parts): no answer within 9 s; raise --agent-timeout."]
        );
    }

    #[test]
    fn missing_result_fails_unless_agents_are_disabled() {
        let fail_both = |failure: Failure| {
            create_result(vec![("a", Err(failure.clone())), ("b", Err(failure))])
        };
        assert_eq!(
            fail_both(Failure::Disabled).format_notes(),
            ["Skipped a, b: --no-agent was given."]
        );
        assert_eq!(fail_both(Failure::Disabled).compute_exit(), Exit::Success);
        assert_eq!(fail_both(Failure::NotInstalled).compute_exit(), Exit::Failed);
    }
}
