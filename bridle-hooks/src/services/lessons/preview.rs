//! The preview that the user confirms before a lesson is written.

use std::collections::BTreeSet;

use bridle_core::report::{Page, Style, format_count};
use bridle_harness::Scope;
use bridle_rules::{Check, Entry, Violation};
use serde::Serialize;

use super::lesson::{Lesson, Revision};
use crate::io::prompt::question::{Detail, Question};
use crate::services::plan::format_diff;

const MAX_SAMPLES: usize = 5;

/// The matches of a check in the current code.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct MatchSummary {
    /// The number of matches.
    pub places: usize,
    /// The number of files with a match.
    pub files: usize,
    /// Up to `MAX_SAMPLES` matches, from distinct files if possible.
    pub samples: Vec<String>,
}

impl MatchSummary {
    pub fn from_violations(violations: &[Violation]) -> Self {
        let mut files = BTreeSet::new();
        let (first_per_file, others): (Vec<_>, Vec<_>) =
            violations.iter().partition(|violation| files.insert(&violation.file));
        let mut samples: Vec<_> =
            first_per_file.into_iter().chain(others).take(MAX_SAMPLES).collect();
        samples.sort_by_key(|violation| (&violation.file, violation.line));
        let format_sample = |violation: &Violation| {
            format!("{}:{}: {}", violation.file, violation.line, violation.snippet)
        };
        Self {
            places: violations.len(),
            files: files.len(),
            samples: samples.into_iter().map(format_sample).collect(),
        }
    }

    /// Summarizes the `files` that a `protect` entry covers.
    pub fn from_files<'a>(files: impl Iterator<Item = &'a String>) -> Self {
        let files: Vec<_> = files.collect();
        let samples = files.iter().take(MAX_SAMPLES).map(|&file| file.clone()).collect();
        Self { places: files.len(), files: files.len(), samples }
    }
}

/// A lesson with its effects on the rule and on the current code.
#[derive(Debug, Clone, PartialEq)]
pub struct Preview {
    pub lesson: Lesson,
    pub revision: Revision,
    /// `None` if the lesson has no check, or has a `command` check.
    pub matches: Option<MatchSummary>,
    /// The rule's globs that match no file, usually because they are relative to a subdirectory.
    pub unmatched_globs: Vec<String>,
}

impl Preview {
    pub fn format_diff(&self) -> String {
        let Revision { before, after } = &self.revision;
        format_diff(&after.path, before.as_deref().unwrap_or_default(), &after.text)
    }

    /// Renders the scope, the example results and the current matches.
    pub fn render_evidence(&self) -> Page {
        let mut page = Page::from_line(describe_scope(&self.revision.after.scope));
        for glob in &self.unmatched_globs {
            let warning =
                format!("`{glob}` matches no file. Globs are relative to the project root.");
            page.line(Style::Warning.apply_to(warning));
        }
        let Some(entry) = &self.lesson.entry else {
            page.line("The lesson has no check, so it is guidance only and blocks nothing.");
            return page;
        };
        page.line(match (entry.bad.len(), entry.good.len()) {
            (0, 0) => Style::Warning
                .apply_to("The check has no examples; add some with --bad and --good."),
            (bad, good) => Style::Success
                .apply_to(format!("The examples pass: {bad} bad matched, {good} good allowed.")),
        });
        if let Some(matches) = &self.matches {
            page.line(describe_matches(entry, matches));
            matches.samples.iter().for_each(|sample| _ = page.code_block(sample));
        }
        page
    }

    pub fn to_question(&self) -> Question {
        let verb = if self.revision.before.is_some() { "Add this to" } else { "Write" };
        Question::confirm_default_yes(format!("{verb} {}?", self.revision.after.path)).with_detail(
            Detail::Diff(format!("{}\n{}", self.format_diff(), self.render_evidence())),
        )
    }
}

fn describe_scope(scope: &Scope) -> String {
    match (scope.has_globs(), scope.base()) {
        (false, "") => {
            "The rule applies to the whole project, and loads in every session.".to_owned()
        }
        (false, base) => format!("The rule applies to {base}."),
        (true, "") => format!("The rule applies to {}.", scope.globs().join(", ")),
        (true, base) => format!("The rule applies to {} under {base}.", scope.globs().join(", ")),
    }
}

fn describe_matches(entry: &Entry, matches: &MatchSummary) -> String {
    let files = format_count(matches.files, "file");
    match (&entry.check, matches.places) {
        (Check::Protect(_), 0) => "The check protects no existing file.".to_owned(),
        (Check::Protect(_), _) => format!("The check currently protects {files}:"),
        (_, 0) => "The current code has no matches.".to_owned(),
        (_, match_count) => {
            format!(
                "The current code matches at {} in {files}. Only new matches are denied:",
                format_count(match_count, "location")
            )
        }
    }
}
