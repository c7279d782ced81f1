//! `bridle show-rules`.

use bridle_core::error::{Exit, Result};
use bridle_core::report::{Page, Report, Style, format_count};
use bridle_core::text::collapse_whitespace;
use bridle_harness::Rule;
use saga::prelude::*;
use serde::Serialize;

use crate::io::output::print_report;
use crate::services::context::Context;
use crate::services::history::{Commit, find_last_commits};
use crate::services::load::load_harness_and_files;

/// List the rules with their scope, age and size
#[derive(Debug, Clone, clap::Args)]
pub struct Args {}

#[derive(Serialize)]
struct RuleRow<'a> {
    name: &'a str,
    path: &'a str,
    description: String,
    always: bool,
    /// The directory that `paths` is relative to.
    base: &'a str,
    paths: &'a [String],
    chars: usize,
    enforced: bool,
    checks: usize,
    last_change: Option<LastChange<'a>>,
    /// The frontmatter or `enforce:` error, if any.
    #[serde(rename = "fault")]
    error: Option<String>,
}

#[derive(Serialize)]
struct LastChange<'a> {
    date: String,
    commit: &'a str,
    author: &'a str,
}

#[saga]
pub async fn run(cx: Context, _args: Args) -> Result<Exit> {
    let rules = yield_!(load_harness_and_files(&cx))?.0.rules;
    let paths = rules.iter().map(|rule| rule.canonical_path().to_owned()).collect();
    let changes = yield_!(Call(find_last_commits(cx.project.clone(), paths)))?;
    let rows: Vec<RuleRow> =
        rules.iter().map(|rule| RuleRow::new(rule, changes.get(rule.canonical_path()))).collect();
    yield_!(Call(print_report(
        cx.format,
        Report::new(render_page(&rows)).with_data("rules", &rows)
    )))?;
    Ok(Exit::Success)
}

impl<'a> RuleRow<'a> {
    fn new(rule: &'a Rule, commit: Option<&'a Commit>) -> Self {
        let errors = bridle_rules::find_entry_errors(rule);
        let checks = errors.iter().filter(|error| error.is_none()).count();
        let first_error = errors.iter().flatten().next();
        let entry_error = first_error.map(|error| format!("an enforce: entry is invalid: {error}"));
        let last_change = commit.and_then(|commit| {
            let date =
                jiff::Timestamp::from_second(commit.time).ok()?.strftime("%Y-%m-%d").to_string();
            Some(LastChange { date, commit: commit.get_short_id(), author: &commit.author })
        });
        Self {
            name: rule.label(),
            path: &rule.path,
            description: collapse_whitespace(&rule.get_description()),
            always: rule.scope.is_unrestricted(),
            base: rule.scope.base(),
            paths: rule.scope.globs(),
            chars: rule.count_chars(),
            enforced: checks > 0,
            checks,
            last_change,
            error: rule.frontmatter.error().map(ToString::to_string).or(entry_error),
        }
    }

    fn format_scope(&self) -> String {
        match (self.base, self.paths.join(", ")) {
            _ if self.always => "always".to_owned(),
            ("", globs) => globs,
            (base, globs) if globs.is_empty() => format!("all of {base}"),
            (base, globs) => format!("{globs} in {base}"),
        }
    }
}

fn render_page(rows: &[RuleRow]) -> Page {
    if rows.is_empty() {
        return Page::from_line(
            "There are no rules. Add one with `bridle learn` or `bridle add-rule`.",
        );
    }
    let mut page = Page::new();
    for row in rows {
        let enforcement = match row.checks {
            0 => Style::Dim.apply_to("prose only"),
            checks => {
                Style::Success.apply_to(format!("enforced by {}", format_count(checks, "check")))
            }
        };
        let last_change = row
            .last_change
            .as_ref()
            .map_or("no known commit".to_owned(), |change| format!("changed {}", change.date));
        let details =
            Style::Dim.apply_to(format!(" · {} · {last_change}", format_count(row.chars, "char")));
        page.line(Style::Bold.apply_to(row.name).with_suffix("  ").with_suffix(&row.description));
        page.indented(
            Style::Code
                .apply_to(row.format_scope())
                .with_suffix(Style::Dim.apply_to(" · "))
                .with_suffix(enforcement)
                .with_suffix(details),
        );
        if let Some(error) = &row.error {
            page.indented(Style::Failure.apply_to(error));
        }
    }
    let always_loaded: Vec<_> = rows.iter().filter(|row| row.always).collect();
    page.blank_line().line(format!(
        "{}: {} enforced, {} always loaded ({}).",
        format_count(rows.len(), "rule"),
        rows.iter().filter(|row| row.enforced).count(),
        always_loaded.len(),
        format_count(always_loaded.iter().map(|row| row.chars).sum(), "char"),
    ));
    page
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;
    use crate::services::mocks::{get_printed_report, mock_project};

    #[test]
    fn queries_git_once_and_shows_rules_as_claude_code_parses_them() {
        let commit = Commit { id: "a".repeat(40), time: 86_400, ..Commit::default() };
        let run = mock_project(&[
            (
                ".claude/rules/api.md",
                "---\ndescription: Be kind\npaths: src/**\nenforce:\n  - pattern: x\n---\nBody",
            ),
            (".claude/rules/slip.md", "---\npaths: a\n# Title"),
        ])
        .sequence::<find_last_commits>([Ok([(".claude/rules/api.md".into(), commit)].into())])
        .run(run(Context::for_test("/p"), Args {}));
        let expected = "\
api  Be kind
  src/** · enforced by 1 check · 4 chars · changed 1970-01-02
slip  ---
  always · prose only · 20 chars · no known commit
  its frontmatter has no closing ---

2 rules: 1 enforced, 1 always loaded (20 chars).
";
        assert_eq!(get_printed_report(&run.trace), expected);
    }
}
