//! `bridle context`.

use std::path::PathBuf;

use bridle_core::error::{Exit, Result};
use bridle_core::finding::{Finding, FindingKind, Severity};
use bridle_core::report::{Line, Page, Report, Style, Table, format_count};
use bridle_harness::{ContextItem, ContextItemKind, Harness, LoadTrigger, Rule, find_nested_bases};
use saga::prelude::*;

use crate::io::files::list_files;
use crate::io::harness::{is_directory, load_session};
use crate::io::output::print_report;
use crate::services::context::Context;
use crate::services::scan::list_ancestor_directories;

/// Above this count, agents, skills or commands are summarized in one row.
const MAX_LISTED_ITEMS: usize = 5;

/// Show what Claude Code loads, when and why
#[derive(Debug, Clone, clap::Args)]
pub struct Args {
    /// Also show what loads on accessing this file, or any file in this directory
    pub path: Option<PathBuf>,
    /// Fail if the project's files load more characters than this
    #[arg(long, value_name = "N")]
    pub max_chars: Option<usize>,
}

#[saga]
pub async fn run(cx: Context, args: Args) -> Result<Exit> {
    let mut path = args.path.map(|path| cx.project.to_relative_path(path)).transpose()?;
    let mut touched = Vec::from_iter(path.clone());
    if let Some(path) = &mut path
        && yield_!(Call(is_directory(cx.project.to_absolute_path(&path))))
    {
        path.extend((!path.is_empty()).then_some('/'));
        touched = yield_!(Call(list_files(cx.project.clone())))?;
        touched.retain(|file| file.starts_with(path.as_str()));
    }
    let mut nested =
        [list_ancestor_directories(path.as_deref()), find_nested_bases(&touched)].concat();
    nested.sort();
    nested.dedup();
    let session = yield_!(Call(load_session(cx.project.root.clone(), nested)));
    let (loaded, inherited) =
        (session.project.list_context_items(&touched), session.list_inherited(&touched));

    let mut page = Page::new();
    append_section(
        &mut page,
        "At the start",
        loaded.iter().filter(|item| item.when == LoadTrigger::Always),
    );
    if let Some(path) = &path {
        let subject =
            if touched == [path.as_str()] { path.clone() } else { format!("files in ./{path}") };
        let items = loaded.iter().filter(|item| item.when == LoadTrigger::OnTouch);
        append_section(&mut page, &format!("On touching {subject}"), items);
    }
    if !inherited.is_empty() {
        append_section(&mut page, "From outside the project, on this machine", inherited.iter());
    }
    page.blank_line()
        .append(render_unloaded_files(&session.project, &loaded))
        .blank_line()
        .findings();

    let chars = loaded.iter().map(|item| item.chars).sum();
    let findings =
        Vec::from_iter(args.max_chars.and_then(|budget| check_budget(&loaded, chars, budget)));
    let exit = Exit::from_findings(&findings);
    let report = Report::new(page)
        .with_findings(findings)
        .with_data("loaded", loaded)
        .with_data("chars", chars);
    yield_!(Call(print_report(cx.format, report.with_data("inherited", inherited))))?;
    Ok(exit)
}

fn append_section<'a>(page: &mut Page, title: &str, items: impl Iterator<Item = &'a ContextItem>) {
    let items: Vec<&ContextItem> = items.collect();
    let mut table = Table::default().with_right_alignment([0]);
    let sum_chars = |items: &[&ContextItem]| items.iter().map(|item| item.chars).sum::<usize>();
    for group in items.chunk_by(|a, b| a.kind == b.kind) {
        // Dozens of one-line descriptions would obscure the instruction files and rules.
        let noun = match group[0].kind {
            ContextItemKind::Agent => Some("agent"),
            ContextItemKind::Skill => Some("skill"),
            ContextItemKind::Command => Some("command"),
            ContextItemKind::Instructions | ContextItemKind::Rule | ContextItemKind::Import => None,
        };
        let mut add_row = |chars: usize, label: Line, reason: &str| {
            table.push_row([Line::from(chars.to_string()), label, Style::Dim.apply_to(reason)]);
        };
        if let Some(noun) = noun.filter(|_| group.len() > MAX_LISTED_ITEMS) {
            let label = format_count(group.len(), noun).into();
            add_row(sum_chars(group), label, "their descriptions are listed");
        } else {
            group.iter().for_each(|it| add_row(it.chars, Style::Code.apply_to(&it.path), &it.why));
        }
    }
    let chars = sum_chars(&items);
    match chars {
        0 => page.heading(format!("{title}: nothing")),
        _ => page.heading(format!("{title}: {}", format_count(chars, "character"))).table(table),
    };
}

/// Renders the path-scoped rules that are not loaded, and the files that never load.
fn render_unloaded_files(harness: &Harness, loaded: &[ContextItem]) -> Page {
    let mut page = Page::new();
    // A rule with `enforce:` entries and no prose adds nothing to the context.
    let is_deferred = |rule: &&Rule| {
        !rule.scope.is_unrestricted()
            && rule.count_chars() > 0
            && loaded.iter().all(|item| item.path != rule.path)
    };
    let deferred_count = harness.rules.iter().filter(is_deferred).count();
    if deferred_count > 0 {
        page.line(Style::Dim.apply_to(format!(
            "Loaded only for other files: {}. `bridle show-rules` lists the scopes.",
            format_count(deferred_count, "rule")
        )));
    }
    if !harness.ignored.is_empty() {
        let mut table = Table::default();
        for file in &harness.ignored {
            table.push_row([
                Style::Warning.apply_to(&file.path),
                Style::Dim.apply_to(file.reason.to_string()),
            ]);
        }
        page.heading("Never loaded").table(table);
    }
    page
}

fn check_budget(loaded: &[ContextItem], chars: usize, budget: usize) -> Option<Finding> {
    let largest = loaded.iter().max_by_key(|item| item.chars).filter(|_| chars > budget)?;
    let message =
        format!("{chars} characters load, {} over the budget of {budget}", chars - budget);
    let hint = format!(
        "This is the largest file, at {} characters. Shorten it, or move some of it to a rule with paths.",
        largest.chars
    );
    let finding = Finding::new(FindingKind::OverBudget, Severity::Error, &largest.path, 1, message);
    Some(finding.hint(hint))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::services::mocks::{get_printed_report, mock_project, parse_args};

    const FILES: &[(&str, &str)] = &[
        ("CLAUDE.md", "12345"),
        (".claude/rules/ts.md", "---\npaths: '*.ts'\n---\n123"),
        ("web/src/a.ts", ""),
    ];

    fn run_context(arguments: &[&str]) -> saga::Run<saga::NoState, Result<Exit>> {
        mock_project(FILES)
            .on_any(|call: &is_directory| call.path.extension().is_none())
            .on_any(|_: &load_session| Harness::from_files(FILES.iter().copied()).into())
            .run(run(Context::for_test("/p"), parse_args(arguments)))
    }

    #[test]
    fn rule_without_prose_is_not_counted_as_deferred() {
        let checks_only = (".claude/rules/go.md", "---\npaths: '*.go'\n---\n");
        let harness = Harness::from_files([FILES[1], checks_only]);
        assert!(render_unloaded_files(&harness, &[]).to_string().contains("other files: 1 rule."));
    }

    #[test]
    fn single_file_loads_only_ancestor_directories_without_listing() {
        let run = run_context(&["web/src/new.ts"]);
        assert_eq!(run.trace.call_names(), ["is_directory", "load_session", "print_report"]);
        assert_eq!(run.trace.calls::<load_session>()[0].nested, ["web/", "web/src/"]);
        assert!(
            get_printed_report(&run.trace).contains("3  .claude/rules/ts.md  matches *.ts"),
            "{}",
            get_printed_report(&run.trace)
        );
    }

    #[test]
    fn budget_counts_startup_and_path_scoped_files() {
        assert_eq!(run_context(&["--max-chars", "5"]).unwrap(), Ok(Exit::Success));
        assert_eq!(run_context(&["web", "--max-chars", "8"]).unwrap(), Ok(Exit::Success));
        assert_eq!(run_context(&["web", "--max-chars", "7"]).unwrap(), Ok(Exit::Findings));
    }
}
