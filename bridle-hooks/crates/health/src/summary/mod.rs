//! Summary statistics for a harness.

mod page;

use std::cmp::Reverse;
use std::collections::HashSet;

use bridle_core::finding::Finding;
use bridle_core::report::format_count;
use bridle_harness::{ContextItem, ContextItemKind};
use bridle_rules::is_enforced;
use serde::Serialize;

use super::staleness::{DEFAULT_STALE_DAYS, find_last_rule_change};
use crate::history_index::HistoryIndex;
use crate::project_state::{Coverage, ProjectState};

/// The maximum age in days of a recent rule change.
pub const RECENT_DAYS: u64 = 30;
/// Above this number of always-loaded characters, the summary suggests `scope-rule`.
const MAX_ALWAYS_LOADED_CHARS: usize = 40_000;

/// The statistics that `harness-health` reports.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Summary {
    status: Status,
    rules: RuleCounts,
    coverage: Coverage,
    agents: usize,
    commands: usize,
    skills: usize,
    always_loaded: AlwaysLoadedSize,
    cadence: ChangeFrequency,
    next: Vec<SuggestedCommand>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Status {
    Missing,
    Healthy,
    NeedsAttention,
    Broken,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
struct RuleCounts {
    total: usize,
    enforced: usize,
    changed_within_30_days: usize,
    changed_within_90_days: usize,
    changed_within_365_days: usize,
    unknown_age: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
struct AlwaysLoadedSize {
    chars: usize,
    largest: Vec<ContextItem>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
struct ChangeFrequency {
    days_since_rule_change: Option<u64>,
    changes_in_30_days: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
struct SuggestedCommand {
    command: String,
    why: String,
}

impl Summary {
    /// Computes the summary at the Unix timestamp `now`. `repairable` is the number of `findings`
    /// that have a repair.
    pub fn new(
        state: &ProjectState,
        history: &HistoryIndex,
        now: i64,
        findings: &[Finding],
        repairable: usize,
    ) -> Self {
        let harness = &state.harness;
        let ages: Vec<u64> = harness
            .rules
            .iter()
            .filter_map(|rule| {
                Some(find_last_rule_change(rule, history).ok()?.get_age_in_days(now))
            })
            .collect();
        let count_within = |days| ages.iter().filter(|age| **age <= days).count();
        let linked: HashSet<&str> =
            harness.rules.iter().filter_map(|rule| rule.real_path.as_deref()).collect();
        let is_rule = |path: &str| path.contains(".claude/rules/") || linked.contains(path);
        let commits = history.log.commits.iter().filter(|commit| !commit.is_uncommitted());
        let commits = commits.filter(|commit| commit.iter_paths().any(is_rule));
        let changes: Vec<u64> = commits.map(|commit| commit.get_age_in_days(now)).collect();
        let mut loaded = harness.list_context_items(&[]);
        let chars = loaded.iter().map(|part| part.chars).sum();
        loaded.sort_by_key(|part| Reverse(part.chars));
        loaded.truncate(3);
        let mut summary = Self {
            status: match findings {
                _ if findings.iter().any(|finding| finding.severity.is_failure()) => Status::Broken,
                [_, ..] => Status::NeedsAttention,
                [] if harness.iter_documents().next().is_none() && harness.settings.is_empty() => {
                    Status::Missing
                }
                [] => Status::Healthy,
            },
            rules: RuleCounts {
                total: harness.rules.len(),
                enforced: harness.rules.iter().filter(|rule| is_enforced(rule)).count(),
                changed_within_30_days: count_within(30),
                changed_within_90_days: count_within(90),
                changed_within_365_days: count_within(365),
                unknown_age: harness.rules.len() - ages.len(),
            },
            coverage: state.coverage,
            agents: harness.agents.len(),
            commands: harness.commands.len(),
            skills: harness.skills.len(),
            always_loaded: AlwaysLoadedSize { chars, largest: loaded },
            cadence: ChangeFrequency {
                days_since_rule_change: changes.iter().min().copied(),
                changes_in_30_days: changes.iter().filter(|age| **age <= RECENT_DAYS).count(),
            },
            next: Vec::new(),
        };
        summary.next = summary.suggest_commands(
            repairable,
            ages.iter().filter(|age| **age >= DEFAULT_STALE_DAYS).count(),
        );
        summary
    }

    /// Returns up to two suggested commands, in order of priority.
    fn suggest_commands(&self, repairable: usize, stale_count: usize) -> Vec<SuggestedCommand> {
        let has_large_rule = self.always_loaded.chars > MAX_ALWAYS_LOADED_CHARS
            && self.always_loaded.largest.iter().any(|part| part.kind == ContextItemKind::Rule);
        let is_idle = self.cadence.days_since_rule_change.is_some_and(|days| days > RECENT_DAYS);
        let is_missing = self.status == Status::Missing;
        let RuleCounts { total, enforced, .. } = self.rules;
        let fix_reason = format!("it can repair {}", format_count(repairable, "finding"));
        let stale_reason = format!(
            "{} unchanged for {DEFAULT_STALE_DAYS} days",
            format_count(stale_count, "rule")
        );
        let candidates = [
            (is_missing, "generate-harness", "the project has no harness"),
            (repairable > 0, "harness-health --fix", fix_reason.as_str()),
            (stale_count > 0, "stale-rules", stale_reason.as_str()),
            (has_large_rule, "scope-rule", "large rules load in every session"),
            (total == 0 && !is_missing, "add-rule", "there are no rules yet"),
            (is_idle, "retro", "no rule has changed recently"),
            (enforced > 0, "audit", "list the violations of the enforced rules"),
            (enforced == 0 && total > 0, "learn", "turn the next correction into an enforced rule"),
        ];
        (candidates.into_iter().filter(|(applies, ..)| *applies).take(2))
            .map(|(_, name, why)| SuggestedCommand {
                command: format!("bridle {name}"),
                why: why.into(),
            })
            .collect()
    }
}
