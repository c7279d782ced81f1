//! Counts the recent commits to each file.

use std::collections::HashMap;

use bridle_core::error::Result;
use bridle_core::project::Project;
use saga::prelude::*;

use crate::io::git;
use crate::services::history::{self, HistoryQuery, SECONDS_PER_DAY};

/// The number of days before the last commit in which a commit counts as recent.
pub const RECENT_DAYS: u32 = 90;
/// Bounds the history read. This many commits are enough to rank the files.
const MAX_COMMITS: usize = 2000;

/// The number of recent commits per file. Files with none are absent.
pub type Churn = HashMap<String, usize>;

/// Counts back from the last commit instead of the current time, so that an inactive project also
/// has churn.
#[effect(blocking)]
pub fn read_churn(project: Project) -> Result<Churn> {
    let mut churn = Churn::new();
    if project.git.is_none() {
        return Ok(churn);
    }
    let timestamp = git::try_read_text(&project.root, &["log", "-1", "--format=%ct"])?;
    let Some(last_commit_time) = timestamp.and_then(|text| text.parse::<i64>().ok()) else {
        return Ok(churn);
    };
    let after = Some(last_commit_time - i64::from(RECENT_DAYS) * SECONDS_PER_DAY);
    let query = HistoryQuery { after, limit: Some(MAX_COMMITS), ..HistoryQuery::default() };
    let commits = history::run_query(&project, &query)?.commits;
    for change in commits.into_iter().flat_map(|commit| commit.changes) {
        *churn.entry(change.path).or_default() += 1;
    }
    Ok(churn)
}
