//! Ranks old rules by the evidence that they are outdated. Age only selects the candidates.

mod churn;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use bridle_core::finding::{Finding, FindingKind, Severity};
use bridle_core::report::{format_count, format_truncated_list};
use bridle_harness::Rule;
use serde::Serialize;

use self::churn::{Churn, compute_churn};
use super::history::{Commit, History};
use crate::diagnostic::Diagnostic;
use crate::history_index::HistoryIndex;

/// The default number of days without a change after which a rule is stale.
pub const DEFAULT_STALE_DAYS: u64 = 90;
/// The number of commits in a rule's scope at which a refresh is proposed.
const MIN_CHURN_COMMITS: usize = 20;

/// The action proposed for a rule, least destructive first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Proposal {
    /// Leave the rule unchanged.
    Keep,
    /// Update the rule.
    Refresh,
    /// Move the rule to `.claude/archive/`, where it does not load.
    Archive,
    /// Delete the rule.
    Delete,
}

/// The reason why a rule's age is unknown.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, thiserror::Error)]
#[serde(rename_all = "kebab-case")]
pub enum UnknownAge {
    /// The rule was never committed, or has uncommitted changes.
    #[error("not committed, or edited since the last commit")]
    Uncommitted,
    /// The rule's last change is beyond the boundary of a shallow clone.
    #[error("the last change is not in this shallow clone")]
    ShallowClone,
}

/// A stale rule with its evidence.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct StaleRule {
    rule: String,
    /// The path of the rule's file.
    pub path: String,
    age_days: u64,
    /// The action that the evidence suggests.
    pub proposal: Proposal,
    dead_scope: bool,
    dead_globs: Vec<String>,
    drift: Vec<String>,
    commits_in_scope: usize,
    /// Whether the history includes the rule's last change. If not, `commits_in_scope` is a lower
    /// bound.
    commits_complete: bool,
    referred_to_by: Vec<String>,
}

impl Proposal {
    /// All variants, in order.
    pub const ALL: [Self; 4] = [Self::Keep, Self::Refresh, Self::Archive, Self::Delete];

    /// The name used in flags and prompts.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Keep => "keep",
            Self::Refresh => "refresh",
            Self::Archive => "archive",
            Self::Delete => "delete",
        }
    }
}

/// Returns the last commit that changed `rule`.
pub fn find_last_rule_change<'a>(
    rule: &Rule,
    history: &'a HistoryIndex,
) -> Result<&'a Commit, UnknownAge> {
    match history.find_last_change(rule.canonical_path()).map(|index| history.get_commit(index)) {
        Some(commit) if !commit.is_uncommitted() => Ok(commit),
        None if history.log.shallow => Err(UnknownAge::ShallowClone),
        _ => Err(UnknownAge::Uncommitted),
    }
}

/// Returns the path to which archiving moves `rule`.
pub fn get_archive_path(rule: &Rule) -> String {
    format!("{}.claude/archive/{}.md", rule.scope.base(), rule.name)
}

/// Returns the strings by which another file can reference `rule`.
pub fn list_reference_patterns(rule: &Rule) -> [String; 3] {
    [
        format!("rules/{}", rule.name),
        format!("{}.md", rule.name),
        format!("bridle:allow {}", rule.name),
    ]
}

/// The inputs for ranking stale rules.
pub struct StalenessEvidence<'a> {
    /// The harness's dead globs and dead references.
    pub diagnostics: &'a [Diagnostic],
    /// The commits since the least recently changed rule, possibly truncated to the newest ones.
    pub history: &'a History,
    /// For each reference pattern of a rule, the files that contain it.
    pub referrers: &'a BTreeMap<String, Vec<String>>,
}

impl StalenessEvidence<'_> {
    /// Evaluates `old_rules`, each paired with its age in days, and sorts the most likely outdated
    /// first.
    pub fn rank_rules(&self, old_rules: &[(&Rule, u64)]) -> Vec<StaleRule> {
        let mut by_file = HashMap::<&str, Vec<&Diagnostic>>::new();
        for diagnostic in self.diagnostics {
            by_file.entry(&diagnostic.finding.file).or_default().push(diagnostic);
        }
        let evaluate = |((rule, age), churn): (&(&Rule, u64), _)| {
            self.evaluate_rule(
                rule,
                *age,
                churn,
                by_file.get(rule.canonical_path()).map_or(&[], Vec::as_slice),
            )
        };
        let rules: Vec<&Rule> = old_rules.iter().map(|(rule, _)| *rule).collect();
        let mut ranked: Vec<StaleRule> =
            old_rules.iter().zip(compute_churn(&rules, self.history)).map(evaluate).collect();
        ranked.sort_by_key(|rule| {
            let error_count = rule.drift.len() + rule.dead_globs.len();
            let usage = (rule.commits_in_scope, rule.referred_to_by.is_empty());
            Reverse((rule.proposal, rule.dead_scope, error_count, usage, rule.age_days))
        });
        ranked
    }

    fn evaluate_rule(
        &self,
        rule: &Rule,
        age_days: u64,
        churn: Churn,
        diagnostics: &[&Diagnostic],
    ) -> StaleRule {
        let (globs, drift): (Vec<&Diagnostic>, Vec<_>) =
            diagnostics.iter().partition(|item| item.finding.kind == FindingKind::DeadGlob);
        let collect_targets = |diagnostics: &[&Diagnostic]| {
            diagnostics.iter().filter_map(|item| item.finding.target.clone()).collect::<Vec<_>>()
        };
        let is_dead = |glob: &String| {
            glob.starts_with('!')
                || globs.iter().any(|item| item.finding.target.as_ref() == Some(glob))
        };
        let dead_scope = !globs.is_empty() && rule.scope.globs().iter().all(is_dead);

        let patterns = list_reference_patterns(rule);
        let referrers = patterns.iter().filter_map(|pattern| self.referrers.get(pattern)).flatten();
        let mut referred_to_by: Vec<String> = referrers
            .filter(|file| **file != rule.path && *file != rule.canonical_path())
            .cloned()
            .collect();
        referred_to_by.sort();
        referred_to_by.dedup();

        let has_moved = globs.iter().any(|item| item.repair.is_some());
        let is_abandoned = dead_scope && !has_moved && referred_to_by.is_empty();
        let is_empty = rule.body().trim().is_empty()
            && !bridle_rules::parse_entries(rule).iter().any(Result::is_ok)
            && referred_to_by.is_empty();
        let was_removed = globs.iter().all(|item| item.cause.is_some()) && !drift.is_empty();
        // An unscoped rule matches the whole project, so its commit count is not evidence.
        let has_high_churn = churn.commits >= MIN_CHURN_COMMITS && !rule.scope.is_unrestricted();
        let proposal = if is_empty || is_abandoned && was_removed {
            Proposal::Delete
        } else if is_abandoned {
            Proposal::Archive
        } else if !globs.is_empty() || !drift.is_empty() || has_high_churn {
            Proposal::Refresh
        } else {
            Proposal::Keep
        };
        StaleRule {
            rule: rule.name.clone(),
            path: rule.path.clone(),
            age_days,
            proposal,
            dead_scope,
            dead_globs: collect_targets(&globs),
            drift: collect_targets(&drift),
            commits_in_scope: churn.commits,
            commits_complete: churn.is_complete,
            referred_to_by,
        }
    }
}

impl StaleRule {
    /// Formats the evidence as one sentence.
    pub fn format_evidence(&self) -> String {
        let mut parts =
            vec![format!("unchanged for {}", format_count(self.age_days as usize, "day"))];
        let format_list = |items: &[String], noun| {
            (!items.is_empty()).then(|| {
                format!("{} ({})", format_count(items.len(), noun), format_truncated_list(items, 2))
            })
        };
        let dead_scope = self.dead_scope.then(|| "its scope matches no file".to_owned());
        parts.extend(dead_scope.or_else(|| format_list(&self.dead_globs, "dead glob")));
        parts.extend(format_list(&self.drift, "dead reference"));
        let bound = if self.commits_complete { "" } else { "at least " };
        let commits = format_count(self.commits_in_scope, "commit");
        parts.push(format!("{bound}{commits} in its scope since"));
        parts.push(match self.referred_to_by.as_slice() {
            [] => "nothing refers to it".into(),
            files => format!("referred to by {}", format_truncated_list(files, 2)),
        });
        parts.join("; ")
    }

    /// Converts the rule to a `stale-rule` finding.
    pub fn to_finding(&self) -> Finding {
        let verb = self.proposal.as_str();
        let hint = match (self.proposal, shlex::try_quote(&self.rule)) {
            (Proposal::Keep, _) | (_, Err(_)) => format!("Proposal: {verb}."),
            (_, Ok(name)) => format!("Proposal: {verb}. Run `bridle stale-rules --{verb} {name}`."),
        };
        Finding::new(
            FindingKind::StaleRule,
            Severity::Warning,
            &self.path,
            1,
            self.format_evidence(),
        )
        .rule(&self.rule)
        .hint(hint)
    }
}
