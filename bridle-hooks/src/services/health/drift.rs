//! Checks the harness's references against history, and reads the evidence for each removal.

use std::collections::BTreeSet;

use bridle_core::error::Result;
use bridle_core::finding::{Finding, FindingKind, Severity};
use bridle_core::project::Project;
use bridle_health::symbols::{self, Definitions};
use bridle_health::{
    Diagnostic, FileVersion, HistoryIndex, ProjectState, RenameResult, Renames, ScriptIndex,
    check_references,
};
use saga::prelude::*;
use serde::Serialize;

use super::probe::{SearchMode, filter_existing_or_ignored, find_words, read_texts};
use crate::services::history::{read_blobs, read_renames};

/// The maximum number of old versions in memory at once.
const BATCH_SIZE: usize = 2000;
/// The number of commits per git process. Starting a process costs about as much as one commit.
const COMMITS_PER_PROCESS: usize = 4;

/// The extent of the search for removed symbols.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct SymbolSearch {
    /// The number of old file versions scanned.
    pub versions: usize,
    /// Whether all old versions were scanned.
    pub complete: bool,
}

/// Checks paths, globs, imports, symlinks and scripts. At most `max_versions` old manifests are
/// read.
#[saga]
pub(super) async fn find_reference_drift(
    project: &Project,
    state: &ProjectState,
    scripts: &ScriptIndex,
    history: &HistoryIndex,
    max_versions: usize,
) -> Result<Vec<Diagnostic>> {
    let mut diagnostics = check_references(state, history);
    let mut versions = scripts.list_candidate_versions(history);
    versions.truncate(max_versions);
    let candidates =
        diagnostics.iter().flat_map(|item| item.suppressing_paths.iter().cloned()).collect();
    let (renames, present, old) = yield_!(All((
        collect_renames(project, state, history, &diagnostics),
        Call(filter_existing_or_ignored(project.clone(), candidates)),
        Call(build_blob_request(project, &versions)),
    )));
    let renames = renames?;
    diagnostics.retain(|item| !item.suppressing_paths.iter().any(|path| present.contains(path)));
    for diagnostic in &mut diagnostics {
        diagnostic.add_evidence(history, &state.tree, &renames);
    }
    diagnostics.extend(scripts.check_calls(state, history, &versions, &old?));
    Ok(diagnostics)
}

/// Reads the renames of each commit that removed a path, following chains of renames.
#[saga]
async fn collect_renames(
    project: &Project,
    state: &ProjectState,
    history: &HistoryIndex,
    diagnostics: &[Diagnostic],
) -> Result<Renames> {
    let mut renames = Renames::new();
    loop {
        let removed = diagnostics.iter().filter_map(|item| item.removed.as_ref());
        let needed = removed.filter_map(|removed| {
            match history.follow_renames(&removed.path, &state.tree, &renames) {
                RenameResult::NeedsRenames(index) => Some(history.get_commit(index).id.clone()),
                RenameResult::Moved(_) | RenameResult::Deleted => None,
            }
        });
        let ids = Vec::from_iter(needed.collect::<BTreeSet<_>>());
        if ids.is_empty() {
            return Ok(renames);
        }
        let create_call = |ids: &[String]| Call(read_renames(project.root.clone(), ids.to_vec()));
        let calls: Vec<_> = ids.chunks(COMMITS_PER_PROCESS).map(create_call).collect();
        let results = yield_!(TryAll(calls).limit(8))?;
        renames.extend(ids.into_iter().map(|id| (id, Vec::new())));
        renames.extend(results.into_iter().flatten());
    }
}

/// Checks symbols. At most `max_versions` old versions are scanned for definitions.
#[saga]
pub(super) async fn find_symbol_drift(
    project: &Project,
    state: &ProjectState,
    history: &HistoryIndex,
    max_versions: usize,
) -> Result<(Vec<Diagnostic>, SymbolSearch)> {
    let mut versions = symbols::list_candidate_versions(state, history);
    let complete =
        versions.is_empty() || versions.len() <= max_versions && history.log.frontier.is_empty();
    versions.truncate(max_versions);
    let search = SymbolSearch { versions: versions.len(), complete };
    let mut removed = Definitions::new();
    for batch in versions.chunks(BATCH_SIZE) {
        let old = yield_!(Call(build_blob_request(project, batch)))?;
        symbols::record_definitions(&mut removed, state, batch, &old);
    }
    let mut unread = Vec::new();
    for list_files in [symbols::list_likely_files, symbols::list_searchable_files] {
        if !removed.is_empty() {
            let (files, names) =
                (list_files(state, history, &removed), removed.keys().cloned().collect());
            let (matches, errors) = yield_!(Call(find_words(
                project.root.clone(),
                files,
                names,
                SearchMode::FirstMatch
            )));
            removed.retain(|name, _| !matches.contains_key(name));
            // The second list of files contains the first.
            unread = errors;
        }
    }
    if removed.is_empty() {
        return Ok((Vec::new(), search));
    }
    let later = symbols::list_defining_versions(history, &removed);
    let paths: BTreeSet<&str> = later.iter().map(|version| version.path).collect();
    let paths = paths.into_iter().map(str::to_owned).collect();
    let (old, (current, _)) = yield_!(All((
        Call(build_blob_request(project, &later)),
        Call(read_texts(project.root.clone(), paths)),
    )));
    let old = old?;
    let mut last = Definitions::new();
    symbols::record_definitions(&mut last, state, &later, &old);
    last.retain(|name, _| removed.contains_key(name));
    let mut diagnostics = symbols::report_removed(state, history, &last, &old, &current);
    // An unread file matters only if it could refute a finding. Sharing that finding's cause makes
    // `--since` report both.
    if let Some(cause) = diagnostics.first().map(|diagnostic| diagnostic.cause) {
        for file in unread {
            let message = format!("the file was not searched for removed symbols: {}", file.reason);
            let finding = Finding::new(
                FindingKind::UnreadableFile,
                Severity::Warning,
                &file.path,
                1,
                message,
            );
            let mut diagnostic = Diagnostic::from(finding.target(&file.path));
            diagnostic.cause = cause;
            diagnostics.push(diagnostic);
        }
    }
    Ok((diagnostics, search))
}

fn build_blob_request(project: &Project, versions: &[FileVersion]) -> read_blobs {
    read_blobs(
        project.root.clone(),
        versions.iter().map(|version| version.blob.to_owned()).collect(),
    )
}
