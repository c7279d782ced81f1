//! Renders the result of a fan-out.

use bridle_core::error::Exit;
use bridle_core::report::{Line, Page, Report, Style, format_count};
use serde_json::{Value, json};

use super::tasks::{ItemOutput, ItemStatus, Pattern, PatternsOutput};
use crate::services::agent::task::Failure;
use crate::services::review::ReviewResult;

/// The results of a completed fan-out.
#[derive(Debug)]
pub struct FanOutResult {
    pub agent: String,
    /// Each item and its task's result.
    pub items: Vec<(String, Result<ItemOutput, Failure>)>,
    /// The results of the pattern search tasks.
    pub patterns: Vec<Result<PatternsOutput, Failure>>,
    /// The findings of the successful items. `Finding::agents` contains item names.
    pub review: ReviewResult,
}

impl FanOutResult {
    /// Builds the report and computes the exit status.
    pub fn into_report(self) -> (Report, Exit) {
        let Self { agent, items, patterns, mut review } = self;
        let is_blocked = |answer: &ItemOutput| answer.status == ItemStatus::Blocked;
        let blocked_count =
            items.iter().filter(|(_, answer)| answer.as_ref().is_ok_and(is_blocked)).count();
        let answered: Vec<&str> =
            items.iter().filter(|(_, answer)| answer.is_ok()).map(|(item, _)| &**item).collect();

        review.results =
            items.iter().map(|(item, answer)| (item.clone(), to_status(answer))).collect();
        review
            .results
            .extend(patterns.iter().map(|answer| ("patterns".to_owned(), to_status(answer))));
        let patterns: Vec<Pattern> = patterns
            .into_iter()
            .flatten()
            .flat_map(|output| output.filter_by_items(&answered))
            .collect();

        let mut page = Page::new();
        let mut rows = Vec::new();
        for (item, answer) in &items {
            append_item(&mut page, item, answer);
            let finding_count =
                review.findings.iter().filter(|finding| finding.agents.contains(item)).count();
            rows.push(build_json_row(item, answer, finding_count));
        }
        review.append_to_page(&mut page);
        if !patterns.is_empty() {
            page.heading("Across items");
        }
        for Pattern { pattern, items } in &patterns {
            page.bullet(
                Line::from(pattern)
                    .with_suffix(Style::Dim.apply_to(format!(" ({})", items.join(", ")))),
            );
        }
        let done_count = answered.len() - blocked_count;
        page.blank_line()
            .line(format!("{done_count} of {} done.", format_count(items.len(), "item")));

        // `agents` held item names for the per-item counts. The report has them in `target`.
        review.findings.iter_mut().for_each(|finding| {
            finding.target =
                Some(std::mem::replace(&mut finding.agents, vec![agent.clone()]).join(", "));
        });
        let exit = review.compute_exit().max(if blocked_count > 0 {
            Exit::Findings
        } else {
            Exit::Success
        });
        let report = Report::new(page)
            .with_data("agent", agent)
            .with_data("items", rows)
            .with_data("patterns", patterns);
        (review.add_to_report(report), exit)
    }
}

/// Builds the `--dry-run` report.
pub fn build_dry_run_report(agent: &str, scope: Option<&[String]>, items: &[String]) -> Report {
    let access =
        scope.map_or("read-only".to_owned(), |scope| format!("writing to {}", scope.join(", ")));
    let mut page = Page::from_line(format!(
        "This would run {agent}, {access}, on {}:",
        format_count(items.len(), "item")
    ));
    items.iter().fold(&mut page, |page, item| page.bullet(item));
    let items: Vec<_> = items.iter().map(|item| json!({ "item": item })).collect();
    Report::new(page).with_data("agent", agent).with_data("items", items).with_data("dry_run", true)
}

fn to_status<T>(answer: &Result<T, Failure>) -> Result<(), Failure> {
    answer.as_ref().map(drop).map_err(Failure::clone)
}

fn append_item(page: &mut Page, item: &str, answer: &Result<ItemOutput, Failure>) {
    let status = match answer {
        Ok(ItemOutput { status: ItemStatus::Done, .. }) => Style::Success.apply_to("done"),
        Ok(ItemOutput { status: ItemStatus::Blocked, .. }) => Style::Warning.apply_to("blocked"),
        Err(failure) => Style::Failure.apply_to(failure.status()),
    };
    page.line(Style::Bold.apply_to(item).with_suffix(": ").with_suffix(status));
    if let Ok(answer) = answer {
        page.indented(&answer.summary);
        if !answer.changed.is_empty() {
            page.indented(Style::Dim.apply_to(format!("changed: {}", answer.changed.join(", "))));
        }
    }
}

fn build_json_row(item: &str, answer: &Result<ItemOutput, Failure>, finding_count: usize) -> Value {
    match answer {
        Ok(ItemOutput { status, summary, changed, .. }) => {
            json!({
                "item": item,
                "status": status,
                "summary": summary,
                "changed": changed,
                "findings": finding_count,
            })
        }
        Err(failure) => json!({ "item": item, "status": failure.status(), "reason": failure }),
    }
}
