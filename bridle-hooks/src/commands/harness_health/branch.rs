//! `--since`: the drift that a branch has caused.

use std::collections::{HashMap, HashSet};

use bridle_core::error::Result;
use bridle_health::Diagnostic;
use saga::prelude::*;

use crate::services::context::Context;
use crate::services::health::HarnessAnalysis;
use crate::services::history::{ChangeKind, read_blobs};

/// Retains the diagnostics that a commit of the branch caused, or whose target the branch added to
/// the document.
#[saga]
pub(super) async fn filter_branch_drift(
    cx: &Context,
    analysis: &HarnessAnalysis,
    mut diagnostics: Vec<Diagnostic>,
) -> Result<Vec<Diagnostic>> {
    let files: HashSet<&str> = diagnostics.iter().map(|item| item.finding.file.as_str()).collect();
    // Changes are ordered newest first, so the map ends up with each file's oldest change.
    let changes = analysis
        .history
        .log
        .iter_changes()
        .filter(|(_, change)| files.contains(change.path.as_str()));
    let oldest_changes: HashMap<&str, _> =
        changes.map(|(_, change)| (change.path.as_str(), change)).collect();
    let ids = oldest_changes
        .values()
        .filter(|change| change.kind != ChangeKind::Added)
        .map(|change| change.old_blob_id.clone())
        .collect();
    let old = yield_!(Call(read_blobs(cx.project.root.clone(), ids)))?;
    diagnostics.retain(|Diagnostic { finding, cause, .. }| {
        let contains_target =
            |text: &String| finding.target.as_ref().is_some_and(|target| text.contains(target));
        let is_new = oldest_changes
            .get(finding.file.as_str())
            .is_some_and(|change| !old.get(&change.old_blob_id).is_some_and(contains_target));
        cause.is_some() || is_new
    });
    Ok(diagnostics)
}
