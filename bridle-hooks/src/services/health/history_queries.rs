//! Builds the queries for the history before the recent commits.

use std::collections::{BTreeMap, BTreeSet};

use bridle_health::{
    HistoryIndex, ProjectState, RECENT_DAYS, ScriptIndex, list_missing_glob_prefixes,
};

use crate::services::history::{ChangeKind, History, HistoryQuery, StopCondition};

/// The number of commits read without a path filter, in parallel with loading the project.
pub(super) const RECENT_COMMITS: usize = 1000;

/// The maximum number of older commits searched with a path filter. git compares each pathspec with
/// each entry of its ancestor directories, so an unlimited search is superlinear.
const MAX_FILTERED_COMMITS: usize = 10_000;

/// The limits on how much history one run reads.
#[derive(Debug, Clone, Copy)]
pub(super) struct HistoryBudget {
    /// The maximum number of commits read without a path filter.
    max_commits: usize,
    /// The maximum number of old file versions read for symbols, and separately for scripts.
    pub max_versions: usize,
}

impl HistoryBudget {
    pub const UNLIMITED: Self = Self { max_commits: usize::MAX, max_versions: usize::MAX };

    /// The limits are inversely proportional to `file_count`, because a large project takes longer
    /// to load.
    pub fn from_file_count(file_count: usize) -> Self {
        let divide_by_file_count = |total: usize| total / file_count.max(1);
        Self {
            max_commits: divide_by_file_count(10_000_000).clamp(RECENT_COMMITS, 5000),
            max_versions: divide_by_file_count(4_000_000).clamp(400, 5000),
        }
    }
}

/// Builds an unfiltered query for the commits before `recent`, back to the creation of the oldest
/// document or to the `budget` limit.
pub(super) fn build_unfiltered_query(
    state: &ProjectState,
    recent: &History,
    budget: HistoryBudget,
) -> Option<HistoryQuery> {
    if recent.frontier.is_empty() || budget.max_commits == RECENT_COMMITS {
        return None;
    }
    let documents = state.sources.iter().filter(|source| state.tree.has_file(&source.path));
    let mut until: BTreeMap<_, _> =
        documents.map(|source| (source.path.clone(), StopCondition::Addition)).collect();
    for (_, change) in recent.iter_changes().filter(|(_, change)| change.kind == ChangeKind::Added)
    {
        until.remove(&change.path);
    }
    let (revisions, limit) = (recent.frontier.clone(), Some(budget.max_commits - RECENT_COMMITS));
    (!until.is_empty()).then(|| HistoryQuery { revisions, limit, until, ..HistoryQuery::default() })
}

/// Builds a path-filtered query for what `recent` does not contain: the last change of each rule,
/// and the removal of each mentioned path, back to the creation of the mentioning document.
pub(super) fn build_filtered_query(
    state: &ProjectState,
    scripts: &ScriptIndex,
    recent: &HistoryIndex,
    now: i64,
) -> Option<HistoryQuery> {
    let revisions = Some(recent.log.frontier.clone()).filter(|frontier| !frontier.is_empty())?;
    // The cadence counts every rule change within `RECENT_DAYS`, not only the last one.
    let is_recent = recent.log.commits.last()?.get_age_in_days(now) <= RECENT_DAYS;
    let mut until = list_pending_rules(
        state,
        recent,
        if is_recent { StopCondition::Addition } else { StopCondition::LastChange },
    );

    let is_older = |document: &str| recent.find_addition(document).is_none();
    let mut targets: Vec<(&str, String)> = list_missing_glob_prefixes(state).collect();
    for (source, unresolved) in state.iter_documents().filter(|(source, _)| is_older(&source.path))
    {
        let mut paths = unresolved.list_query_paths(source, &state.tree, recent);
        paths.extend(scripts.list_query_paths(source).map(str::to_owned));
        targets.extend(paths.into_iter().map(|path| (source.path.as_str(), path)));
    }
    targets.retain(|(document, path)| is_older(document) && recent.find_removal(path).is_none());
    until.extend(
        targets.iter().map(|(document, _)| ((*document).to_owned(), StopCondition::Addition)),
    );
    let paths: BTreeSet<String> =
        targets.into_iter().map(|(_, path)| path).chain(until.keys().cloned()).collect();
    let (paths, limit) = (Vec::from_iter(paths), Some(MAX_FILTERED_COMMITS));
    (!paths.is_empty()).then(|| HistoryQuery {
        revisions,
        paths,
        limit,
        until,
        ..HistoryQuery::default()
    })
}

/// Builds an unlimited query for the last change of each rule that has no commit in `history`.
pub(super) fn build_rule_age_query(
    state: &ProjectState,
    history: &HistoryIndex,
) -> Option<HistoryQuery> {
    let revisions = Some(history.log.frontier.clone()).filter(|frontier| !frontier.is_empty())?;
    let until = list_pending_rules(state, history, StopCondition::LastChange);
    let paths: Vec<String> = until.keys().cloned().collect();
    (!paths.is_empty()).then(|| HistoryQuery { revisions, paths, until, ..HistoryQuery::default() })
}

/// Returns the rules for which `history` does not yet satisfy `condition`.
fn list_pending_rules(
    state: &ProjectState,
    history: &HistoryIndex,
    condition: StopCondition,
) -> BTreeMap<String, StopCondition> {
    let is_pending = |rule: &&str| match condition {
        StopCondition::Addition => history.find_addition(rule).is_none(),
        StopCondition::LastChange => history.find_last_change(rule).is_none(),
    };
    // A git-ignored rule is in no commit.
    let rules = state.harness.rules.iter().map(|rule| rule.canonical_path());
    let rules = rules.filter(|rule| state.tree.has_file(rule));
    rules.filter(is_pending).map(|rule| (rule.to_owned(), condition)).collect()
}
