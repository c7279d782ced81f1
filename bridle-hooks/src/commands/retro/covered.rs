//! Finds the harness file that already contains a proposal's lesson.

use std::collections::{BTreeMap, BTreeSet};

use bridle_core::keywords::extract_stems;
use bridle_harness::{Document, Harness};

use super::proposal::Proposal;
use super::rework::{Rework, ReworkKind, strip_labels};

const MAX_SHORT_RULE_BYTES: usize = 600;

/// Finds a rule that cites most of the proposal's commits, or a file that applies to their paths
/// and has a paragraph on their common topic.
pub fn find_covering_file(proposal: &Proposal, harness: &Harness) -> Option<String> {
    let cites_commits = |file: &Document| {
        proposal.commits.iter().filter(|commit| file.text.contains(&commit.id)).count() * 2
            > proposal.commits.len()
    };
    let topic = extract_topic_stems(proposal);
    let mentions_topic = |file: &Document, min_count: usize| {
        let paragraphs = file.body().split("\n- ").flat_map(|part| part.split("\n\n"));
        let mut shared = paragraphs.map(|text| extract_stems(text).intersection(&topic).count());
        shared.any(|shared| shared >= min_count && shared * 5 >= topic.len() * 3)
    };
    let list_changed_files = || proposal.commits.iter().flat_map(|commit| &commit.files);
    let rule = harness.rules.iter().find(|rule| {
        // One shared stem is a coincidence, except in a short rule that is scoped to these files.
        let is_focused = !rule.scope.is_unrestricted() && rule.body().len() < MAX_SHORT_RULE_BYTES;
        let min_count = if is_focused { 1 } else { 2 };
        cites_commits(rule)
            || (list_changed_files().any(|file| rule.scope.matches(file))
                && mentions_topic(rule, min_count))
    });
    let mut instructions = harness
        .instructions
        .iter()
        .filter(|file| list_changed_files().any(|path| path.starts_with(&file.base)));
    let instructions = instructions.find(|file| mentions_topic(file, 2)).map(|file| &file.document);
    let find_imported = || harness.imported.iter().find(|file| mentions_topic(file, 2));
    rule.map(|rule| &rule.document)
        .or(instructions)
        .or_else(find_imported)
        .map(|file| file.path.clone())
}

/// Returns the stems that occur in at least half of the commits, excluding those of the paths.
fn extract_topic_stems(proposal: &Proposal) -> BTreeSet<String> {
    let rework = Rework::find_all(&proposal.commits);
    if rework.iter().all(|rework| rework.kind == ReworkKind::Checks) {
        return extract_stems("lint checks commit");
    }
    let mut counts = BTreeMap::<String, usize>::new();
    for stem in rework.iter().flat_map(|rework| extract_stems(&strip_labels(&rework.summary))) {
        *counts.entry(stem).or_default() += 1;
    }
    let path_stems = extract_stems(&proposal.paths.join(" "));
    let min_count = rework.len().div_ceil(2).max(rework.len().min(2));
    counts
        .into_iter()
        .filter(|(stem, count)| *count >= min_count && !path_stems.contains(stem))
        .map(|(stem, _)| stem)
        .collect()
}
