//! The report of a run: the facts with their sources, the outcome for each file, and the next
//! steps.

use bridle_core::config::{CheckKind, format_check_command};
use bridle_core::report::{Line, Page, Report, Style, Table, format_count};
use bridle_detect::{Fact, Facts};

use super::existing::CLAUDE_MD;
use super::ignored::{self, IgnoredFile};
use super::nested_agents;
use super::scaffold::Scaffold;
use crate::services::plan::{FileOutcome, PlanResult};
use crate::services::scaffold::LOCK_PATH;

pub fn build_report(
    facts: &Facts,
    scaffold: &Scaffold,
    applied: &PlanResult,
    ignored: &[IgnoredFile],
) -> Report {
    let mut changed = applied.clone();
    changed.entries.retain(|entry| entry.outcome != FileOutcome::Unchanged);
    let mut page = render_facts(facts);
    page.blank_line().append(changed.render_page());

    let mut kept = Table::default();
    for file in &scaffold.skipped_files {
        kept.push_row([
            Style::Dim.apply_to("kept"),
            Line::from(&file.path).with_suffix(Style::Dim.apply_to(format!(": {}", file.reason))),
        ]);
    }
    page.table(kept).blank_line().findings().blank_line();
    let is_created = |path: &str| {
        changed
            .entries
            .iter()
            .any(|entry| entry.path == path && entry.outcome == FileOutcome::Created)
    };
    let unimported_files = nested_agents::list_excluded_files(facts);
    if let Some(first) = unimported_files.first().filter(|_| is_created(CLAUDE_MD)) {
        page.line(Style::Warning.apply_to(format!(
            "With a CLAUDE.md, Claude Code no longer loads {} in directories that bridle does not write to, such as {first}. To load one, add a CLAUDE.md with the line @AGENTS.md to its directory.",
            format_count(unimported_files.len(), "AGENTS.md file"),
        )));
    }
    if changed.entries.is_empty() {
        page.line("Nothing to change.");
    } else if applied.dry_run {
        page.line("Nothing was written.");
    } else if is_created(LOCK_PATH) {
        page.line("Next: try the checks with `bridle check`, and commit these files.");
        page.line("`bridle install-plugin` adds the hook that enforces the rules and the checks.");
    }
    Report { page, ..applied.build_report(Page::new()) }
        .with_findings([facts.warnings.clone(), ignored::build_findings(ignored)].concat())
        .with_data("facts", facts)
        .with_data("kept", &scaffold.skipped_files)
}

/// Renders the facts as a table. The row of a missing fact names the flag that supplies it.
fn render_facts(facts: &Facts) -> Page {
    let mut table = Table::new(["Fact", "Value", "From"]);
    let mut add_rows = |label: &str, values: Vec<Fact<String>>, flag: &str| {
        if values.is_empty() {
            let hint = if flag.is_empty() { String::new() } else { format!("set it with {flag}") };
            table.push_row([
                Line::from(label),
                Style::Dim.apply_to("none found"),
                Style::Dim.apply_to(hint),
            ]);
        }
        for (index, fact) in values.into_iter().enumerate() {
            table.push_row([
                Line::from(if index == 0 { label } else { "" }),
                Line::from(fact.value),
                Style::Dim.apply_to(fact.source),
            ]);
        }
    };
    let directories =
        facts.layout.iter().map(|directory| directory.path.as_str()).collect::<Vec<_>>().join(" ");
    add_rows("name", vec![facts.name.clone()], "--name");
    add_rows("description", facts.description.iter().cloned().collect(), "--description");
    add_rows("stack", facts.stack.clone(), "");
    add_rows(
        "layout",
        (!directories.is_empty())
            .then(|| Fact::new(directories, "the list of files"))
            .into_iter()
            .collect(),
        "",
    );
    add_rows("base branch", facts.base_branch.iter().cloned().collect(), "--base-branch");
    add_rows("CI", facts.ci.iter().cloned().collect(), "");
    add_rows("test paths", facts.test_paths.clone(), "");
    for kind in [CheckKind::Lint, CheckKind::Typecheck, CheckKind::Test] {
        let checks = facts.checks.iter().filter(|check| check.value.kind == kind);
        add_rows(
            kind.as_str(),
            checks
                .map(|check| Fact::new(format_check_command(&check.value), check.source.as_str()))
                .collect(),
            &format!("--{}", kind.as_str()),
        );
    }
    let mut page = Page::new();
    page.table(table);
    page
}
