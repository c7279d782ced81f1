//! `bridle stale-rules`: ranks old rules by evidence, and applies the approved actions.

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use bridle_core::error::{Exit, Result};
use bridle_core::report::{Format, Page, Report, Style, format_count};
use bridle_harness::{IgnoredFile, Rule};
use bridle_health::{
    DEFAULT_STALE_DAYS, Diagnostic, FixOperation, Proposal, StaleRule, StalenessEvidence,
    build_fixes, find_last_rule_change, get_archive_path, list_reference_patterns,
    sort_and_deduplicate,
};
use saga::prelude::*;
use serde_json::json;

use crate::io::output::print_report;
use crate::io::prompt::ask;
use crate::io::prompt::question::{Answer, Detail, Question};
use crate::services::context::{Context, PromptMode};
use crate::services::health::probe::{SearchMode, find_words};
use crate::services::health::{HarnessAnalysis, HistoryDepth, analyze_harness};
use crate::services::history::{HistoryQuery, StopCondition, read_history};
use crate::services::plan::Plan;
use crate::services::plan::execute::apply_plan;
use crate::services::scaffold::LOCK_PATH;
use crate::services::unknown_name::build_unknown_name_error;

/// The maximum number of commits examined for churn. More would not change the ranking.
const MAX_COMMITS: usize = 10_000;

/// Rank old rules by evidence, and retire or refresh them
#[derive(Debug, Clone, clap::Args)]
pub struct Args {
    /// Flag the rules that have not changed for this many days
    #[arg(default_value_t = DEFAULT_STALE_DAYS)]
    pub days: u64,
    /// Apply the automatic repairs to this rule, and list the remaining findings
    #[arg(long, value_name = "RULE", group = "action")]
    pub refresh: Option<String>,
    /// Move this rule to .claude/archive/, where it does not load
    #[arg(long, value_name = "RULE", group = "action")]
    pub archive: Option<String>,
    /// Delete this rule
    #[arg(long, value_name = "RULE", group = "action")]
    pub delete: Option<String>,
}

#[saga]
pub async fn run(cx: Context, args: Args) -> Result<Exit> {
    let mut analysis = yield_!(analyze_harness(&cx.project, &HistoryDepth::Limited))?;
    sort_and_deduplicate(&mut analysis.drift);
    let requested = [
        (Proposal::Refresh, args.refresh),
        (Proposal::Archive, args.archive),
        (Proposal::Delete, args.delete),
    ];
    let (mut report, decisions) = match requested
        .into_iter()
        .find_map(|(action, name)| Some((action, name?)))
    {
        Some((action, name)) => (Report::default(), vec![(find_rule(&analysis, &name)?, action)]),
        None => {
            let (stale, unread) = yield_!(rank_stale_rules(&cx, &analysis, args.days))?;
            let report = add_unread_files(build_report(&analysis, &stale, args.days), &unread);
            (report, yield_!(prompt_for_actions(&cx, &analysis, &stale))?)
        }
    };
    let mut exit = Exit::Success;
    if !decisions.is_empty() {
        let (plan, remaining) = build_plan(&analysis, &decisions);
        let applied = yield_!(apply_plan(&cx, plan))?;
        exit = applied.compute_exit();
        report.page.blank_line().append(applied.render_page()).blank_line().append(remaining);
        report = report.with_data("files", &applied.entries).with_data("dry_run", applied.dry_run);
    }
    yield_!(Call(print_report(cx.format, report)))?;
    Ok(exit)
}

/// Returns the ranked rules, and the files that could not be searched for references to them.
#[saga]
async fn rank_stale_rules(
    cx: &Context,
    analysis: &HarnessAnalysis,
    days: u64,
) -> Result<(Vec<StaleRule>, Vec<IgnoredFile>)> {
    let pair_with_age = |rule| {
        Some((
            rule,
            find_last_rule_change(rule, &analysis.history).ok()?.get_age_in_days(analysis.now),
        ))
    };
    let old: Vec<(&Rule, u64)> = analysis
        .state
        .harness
        .rules
        .iter()
        .filter_map(pair_with_age)
        .filter(|(_, age)| *age >= days)
        .collect();
    if old.is_empty() {
        return Ok(Default::default());
    }
    let until = old
        .iter()
        .map(|(rule, _)| (rule.canonical_path().to_owned(), StopCondition::LastChange))
        .collect();
    let query = HistoryQuery { until, limit: Some(MAX_COMMITS), ..HistoryQuery::default() };
    let words = old.iter().flat_map(|(rule, _)| list_reference_patterns(rule)).collect();
    // The lock file lists every scaffolded rule, so it is not evidence of use.
    let files =
        analysis.state.tree.files().iter().filter(|file| *file != LOCK_PATH).cloned().collect();
    let (log, (referrers, unread)) = yield_!(All((
        Call(read_history(cx.project.clone(), query)),
        Call(find_words(cx.project.root.clone(), files, words, SearchMode::AllMatches)),
    )));
    Ok((
        StalenessEvidence { diagnostics: &analysis.drift, history: &log?, referrers: &referrers }
            .rank_rules(&old),
        unread,
    ))
}

/// Prompts for each rule whose proposal is not `Keep`. A non-interactive run changes no rule.
#[saga]
async fn prompt_for_actions<'a>(
    cx: &Context,
    analysis: &'a HarnessAnalysis,
    stale: &[StaleRule],
) -> Result<Vec<(&'a Rule, Proposal)>> {
    let candidates: Vec<&StaleRule> =
        stale.iter().filter(|rule| rule.proposal != Proposal::Keep).collect();
    let is_interactive = cx.prompt_mode == PromptMode::Relay
        || cx.prompt_mode == PromptMode::Terminal && cx.format == Format::Text;
    if candidates.is_empty() || !is_interactive {
        return Ok(Vec::new());
    }
    let create_question = |rule: &&StaleRule| {
        let prompt =
            format!("Choose an action for {} (proposed: {}).", rule.path, rule.proposal.as_str());
        let options = Proposal::ALL.map(Proposal::as_str);
        Question::choose(prompt, "--refresh, --archive or --delete", options)
            .with_default("keep")
            .with_detail(Detail::Text(rule.format_evidence()))
    };
    let questions = candidates.iter().map(create_question).collect();
    let answers = yield_!(Call(ask(questions)))?;
    let parse_decision = |(rule, answer): (&StaleRule, Answer)| {
        let answer = answer.into_text();
        let action = Proposal::ALL
            .into_iter()
            .find(|action| action.as_str() == answer && *action != Proposal::Keep)?;
        Some((analysis.state.harness.find_rule(&rule.path)?, action))
    };
    Ok(candidates.into_iter().zip(answers).filter_map(parse_decision).collect())
}

fn find_rule<'a>(analysis: &'a HarnessAnalysis, name: &str) -> Result<&'a Rule> {
    let harness = &analysis.state.harness;
    let names = harness.rules.iter().map(|rule| rule.name.as_str());
    harness.find_rule(name).ok_or_else(|| build_unknown_name_error("rule", name, names, "add-rule"))
}

/// Returns the plan, and a page that lists the manual work left for each refreshed rule.
fn build_plan(analysis: &HarnessAnalysis, decisions: &[(&Rule, Proposal)]) -> (Plan, Page) {
    let (mut plan, mut remaining) = (Plan::new(), Page::new());
    let fixes = build_fixes(&analysis.state, &analysis.drift);
    for (rule, action) in decisions {
        match action {
            Proposal::Keep => {}
            Proposal::Archive => {
                _ = plan.rename_file(&rule.path, &rule.text, get_archive_path(rule))
            }
            Proposal::Delete => _ = plan.delete_file(&rule.path, &rule.text),
            Proposal::Refresh => {
                let fix = fixes.iter().find(|fix| fix.path == rule.canonical_path());
                if let Some(FixOperation::Rewrite(after)) = fix.map(|fix| &fix.operation) {
                    plan.edit_file(&rule.path, &rule.text, after);
                }
                remaining.line(format!("Review {} against the current code.", rule.path));
                for (index, Diagnostic { finding, .. }) in analysis.drift.iter().enumerate() {
                    if finding.file == rule.canonical_path()
                        && !fix.is_some_and(|fix| fix.resolved.contains(&index))
                    {
                        remaining.bullet(format!("line {}: {}", finding.line, finding.message));
                    }
                }
            }
        }
    }
    (plan, remaining)
}

fn add_unread_files(mut report: Report, unread: &[IgnoredFile]) -> Report {
    if unread.is_empty() {
        return report;
    }
    report.page.heading("Not searched for references");
    let mut entries = Vec::new();
    for IgnoredFile { path, reason, .. } in unread {
        report.page.bullet(format!("{path}: {reason}"));
        entries.push(json!({ "path": path, "why": reason.to_string() }));
    }
    report.with_data("unsearched", entries)
}

fn build_report(analysis: &HarnessAnalysis, stale: &[StaleRule], days: u64) -> Report {
    let rules = &analysis.state.harness.rules;
    let period = format_count(usize::try_from(days).unwrap_or(usize::MAX), "day");
    let mut page = Page::from_line(Style::Bold.apply_to(format!(
        "{} of {} unchanged for {period}",
        stale.len(),
        format_count(rules.len(), "rule")
    )));
    page.blank_line().findings();
    let unknown: Vec<_> = rules
        .iter()
        .filter_map(|rule| Some((rule, find_last_rule_change(rule, &analysis.history).err()?)))
        .collect();
    if !unknown.is_empty() {
        page.heading("Age unknown");
    }
    let (mut by_reason, mut entries) = (BTreeMap::<String, Vec<&str>>::new(), Vec::new());
    for (rule, reason) in unknown {
        by_reason.entry(reason.to_string()).or_default().push(&rule.name);
        entries.push(json!({ "rule": rule.name, "path": rule.path, "why": reason }));
    }
    for (reason, names) in by_reason {
        page.bullet(format!("{}: {reason}", names.join(", ")));
    }
    let report = Report::new(page).with_findings(stale.iter().map(StaleRule::to_finding).collect());
    report.with_data("days", days).with_data("stale", stale).with_data("unknown_age", entries)
}
