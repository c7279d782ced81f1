//! The sagas that run review tasks and merge their findings.

use std::collections::{BTreeMap, BTreeSet};

use bridle_core::change_set::ChangeSet;
use bridle_core::error::Result;
use bridle_core::finding::FindingKind;
use bridle_core::project::Project;
use bridle_core::report::{Page, Style, format_count};
use saga::prelude::*;

use super::source::{count_lines, read_diff, read_sources};
use super::{
    LineCounts, PathResolver, ReviewChunks, ReviewOutput, ReviewResult, Reviewer, find_by_suffix,
    list_candidate_paths,
};
use crate::io::files::list_files;
use crate::io::harness::load_harness_with;
use crate::services::agent::run::run_tasks;
use crate::services::agent::task::{Failure, Task};
use crate::services::context::Context;

/// Runs `tasks`, which come from [`super::create_task`], and merges their findings as `kind`.
#[saga]
pub async fn run_review(cx: Context, kind: FindingKind, tasks: Vec<Task>) -> Result<ReviewResult> {
    let labels: Vec<_> = tasks.iter().map(|task| task.label.clone()).collect();
    let answers = yield_!(run_tasks::<ReviewOutput>(cx.clone(), tasks))?;
    Ok(yield_!(merge_reviews(cx, kind, labels.into_iter().zip(answers).collect())))
}

/// Resolves the locations in `answers`, and merges them into findings of this `kind`.
#[saga]
pub async fn merge_reviews(
    cx: Context,
    kind: FindingKind,
    answers: Vec<(String, Result<ReviewOutput, Failure>)>,
) -> ReviewResult {
    let findings =
        answers.iter().flat_map(|(_, answer)| answer).flat_map(|output| &output.findings);
    let reported_paths = findings.map(|finding| finding.file().to_owned()).collect();
    let resolver = yield_!(resolve_paths(cx.project, reported_paths));
    ReviewResult::new(kind, answers, &resolver)
}

#[saga]
async fn resolve_paths(project: Project, mut reported_paths: BTreeSet<String>) -> PathResolver {
    let root = project.root.clone();
    let candidates = reported_paths.iter().flat_map(|path| list_candidate_paths(&project, path));
    let candidates: Vec<_> = candidates.collect();
    let line_counts = if candidates.is_empty() {
        LineCounts::new()
    } else {
        yield_!(Call(count_lines(root.clone(), candidates)))
    };
    let mut resolver = PathResolver { project, line_counts, suffix_matches: BTreeMap::new() };
    reported_paths.retain(|path| resolver.find_exact_path(path).is_none());
    if reported_paths.is_empty() {
        return resolver;
    }
    // If listing fails, these findings retain their reported paths and get a location note.
    let files = yield_!(Call(list_files(resolver.project.clone()))).unwrap_or_default();
    for path in reported_paths {
        let file = find_by_suffix(&files, &path).cloned();
        resolver.suffix_matches.extend(file.map(|file| (path, file)));
    }
    let matched_files = resolver.suffix_matches.values().cloned().collect();
    let line_counts = yield_!(Call(count_lines(root, matched_files)));
    resolver.line_counts.extend(line_counts);
    resolver
}

/// Runs each agent named in `reviewers` on every chunk.
#[saga]
async fn review_code(
    cx: Context,
    kind: FindingKind,
    reviewers: Vec<String>,
    chunks: ReviewChunks,
) -> Result<ReviewResult> {
    let harness = yield_!(Call(load_harness_with(cx.project.root.clone(), Vec::new())));
    let tasks = reviewers.iter().flat_map(|name| {
        Reviewer::from_name(name).create_tasks(&chunks, harness.find_agent(name).is_some())
    });
    let tasks = tasks.collect();
    let outcome = yield_!(run_review(cx, kind, tasks))?;
    Ok(ReviewResult { excluded_files: chunks.excluded_files, ..outcome })
}

/// Runs `reviewers` on the diff of `changes`. Returns a summary page and the merged result.
#[saga]
pub async fn review_change(
    cx: Context,
    kind: FindingKind,
    reviewers: Vec<String>,
    changes: ChangeSet,
) -> Result<(Page, ReviewResult)> {
    let since =
        changes.base.as_ref().map(|base| format!(" since {}", base.name)).unwrap_or_default();
    if changes.files.is_empty() {
        let mut page = Page::from_line(format!("Nothing has changed{since}."));
        page.line(Style::Dim.apply_to("`--since REF` reviews the work after an earlier commit."));
        return Ok((page, ReviewResult::default()));
    }
    let mut summary = format!("{} changed{since}", format_count(changes.files.len(), "file"));
    let chunks = yield_!(Call(read_diff(cx.project.root.clone(), changes)))?;
    if chunks.chunk_count() > 1 {
        summary += &format!(", split into {} parts", chunks.chunk_count());
    }
    if cx.dry_run {
        let agents = format_count(chunks.chunk_count() * reviewers.len(), "agent");
        let page = Page::from_line(format!(
            "{summary}. This would start {agents}: {}.",
            reviewers.join(", ")
        ));
        return Ok((
            page,
            ReviewResult { excluded_files: chunks.excluded_files, ..ReviewResult::default() },
        ));
    }
    Ok((Page::from_line(format!("{summary}.")), yield_!(review_code(cx, kind, reviewers, chunks))?))
}

/// Runs the code smell reviewer on the full content of `files`.
#[saga]
pub async fn review_smells(cx: Context, files: Vec<String>) -> Result<ReviewResult> {
    let chunks = yield_!(Call(read_sources(cx.project.root.clone(), files)));
    yield_!(review_code(cx, FindingKind::Smell, vec![Reviewer::SMELLS.name.into()], chunks))
}
