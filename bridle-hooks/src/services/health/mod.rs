//! Analyzes a harness for `harness-health` and `stale-rules`.
//!
//! git dominates the run time, so its queries are minimal and run in parallel with other work.
//! Recent history is read unfiltered, older history only for the relevant paths, and old file
//! versions up to a limit.

mod current_state;
mod drift;
#[cfg(test)]
pub mod fixture;
mod history_queries;
pub mod probe;

use std::time::{SystemTime, UNIX_EPOCH};

use bridle_core::error::Result;
use bridle_core::project::Project;
use bridle_health::{Diagnostic, HistoryIndex, ProjectState};
use saga::prelude::*;

use self::current_state::load_project_state;
pub use self::drift::SymbolSearch;
use self::drift::{find_reference_drift, find_symbol_drift};
use self::history_queries::{
    HistoryBudget, RECENT_COMMITS, build_filtered_query, build_rule_age_query,
    build_unfiltered_query,
};
use super::history::{History, HistoryQuery, read_cached_history, show_history_spinner};

/// The range of commits that is searched for removals.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum HistoryDepth {
    /// A number of commits that depends on the project's size.
    Limited,
    /// All commits.
    Full,
    /// The commits after this one.
    Since(String),
}

/// The result of analyzing a harness.
#[derive(Debug)]
pub struct HarnessAnalysis {
    /// The harness and the current files.
    pub state: ProjectState,
    /// Includes the last change of each rule, unless the depth is `Since`.
    pub history: HistoryIndex,
    /// The current Unix timestamp.
    pub now: i64,
    /// The references to missing paths, scripts and symbols.
    pub drift: Vec<Diagnostic>,
    /// The number of old file versions scanned for symbols.
    pub symbol_search: SymbolSearch,
}

/// Loads the harness and the history of `project`, and finds the drift.
#[saga]
pub async fn analyze_harness(project: &Project, depth: &HistoryDepth) -> Result<HarnessAnalysis> {
    let _progress = yield_!(Call(show_history_spinner()));
    let now = to_unix_seconds(yield_!(Call(saga::io::now())));
    let query = match depth {
        HistoryDepth::Limited => {
            HistoryQuery { limit: Some(RECENT_COMMITS), ..HistoryQuery::default() }
        }
        HistoryDepth::Full => HistoryQuery::default(),
        HistoryDepth::Since(base) => {
            HistoryQuery { revisions: vec![format!("{base}..HEAD")], ..HistoryQuery::default() }
        }
    };
    let (log, current) = yield_!(All((
        Call(read_cached_history(project.clone(), query)),
        load_project_state(project)
    )));
    let (mut log, (state, scripts, uncommitted)) = (log?, current?);
    log.commits.insert(0, uncommitted);

    let file_count = state.tree.files().len();
    let budget = if *depth == HistoryDepth::Limited {
        HistoryBudget::from_file_count(file_count)
    } else {
        HistoryBudget::UNLIMITED
    };
    if let Some(query) = build_unfiltered_query(&state, &log, budget) {
        log.extend(yield_!(Call(read_cached_history(project.clone(), query)))?);
    }
    let mut history = HistoryIndex::new(log, &state.tree);
    let (older, symbols) = yield_!(All((
        read_optional_history(project, build_filtered_query(&state, &scripts, &history, now)),
        find_symbol_drift(project, &state, &history, budget.max_versions),
    )));
    history.extend(older?, &state.tree);
    history.extend(
        yield_!(read_optional_history(project, build_rule_age_query(&state, &history)))?,
        &state.tree,
    );
    let (symbols, symbol_search) = symbols?;
    let mut drift =
        yield_!(find_reference_drift(project, &state, &scripts, &history, budget.max_versions))?;
    drift.extend(symbols);
    Ok(HarnessAnalysis { state, history, now, drift, symbol_search })
}

#[saga]
async fn read_optional_history(project: &Project, query: Option<HistoryQuery>) -> Result<History> {
    match query {
        Some(query) => yield_!(Call(read_cached_history(project.clone(), query))),
        None => Ok(History::default()),
    }
}

fn to_unix_seconds(time: SystemTime) -> i64 {
    let elapsed = time.duration_since(UNIX_EPOCH).unwrap_or_default();
    i64::try_from(elapsed.as_secs()).unwrap_or(i64::MAX)
}
