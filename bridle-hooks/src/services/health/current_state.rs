//! Loads the current state of the project.

use std::collections::HashSet;

use bridle_core::error::Result;
use bridle_core::project::Project;
use bridle_health::{
    LazyDocuments, LinkedDocument, ProjectState, ScriptIndex, find_harness_directories,
    find_linked_documents, find_workflow_packages, list_manifests,
};
use saga::prelude::*;

use super::probe::read_texts;
use crate::io::files::list_files;
use crate::io::harness::{load_harness_with, load_package_harness};
use crate::services::history::{
    Change, ChangeKind, Commit, GitFileList, list_git_files, read_uncommitted_changes,
};

/// Loads the harness, the file list, the project's scripts and the uncommitted changes.
#[saga]
pub(super) async fn load_project_state(
    project: &Project,
) -> Result<(ProjectState, ScriptIndex, Commit)> {
    let (mut files, uncommitted) = match project.git {
        Some(_) => yield_!(list_working_tree(project))?,
        None => (yield_!(Call(list_files(project.clone())))?, Commit::default()),
    };
    files.sort();
    let nested = find_harness_directories(&files);
    let packages = find_workflow_packages(&nested, &files);
    let harness = yield_!(Call(load_harness_with(project.root.clone(), nested)));
    let lazy_documents =
        yield_!(load_lazy_documents(project, packages, find_linked_documents(&harness, &files)));
    let mut state = ProjectState::new(harness, lazy_documents, files);
    let (manifest_texts, unread) =
        yield_!(Call(read_texts(project.root.clone(), list_manifests(&state))));
    state.lazy_documents.workflows.ignored.extend(unread);
    let scripts = ScriptIndex::new(&state, manifest_texts);
    Ok((state, scripts, uncommitted))
}

/// Returns the existing files and the changes relative to `HEAD`. An untracked file counts as
/// added.
#[saga]
async fn list_working_tree(project: &Project) -> Result<(Vec<String>, Commit)> {
    // `list_files` would check for deleted files, which the diff already does.
    let (listing, uncommitted) = yield_!(All((
        Call(list_git_files(project.root.clone())),
        Call(read_uncommitted_changes(project.clone()))
    )));
    let GitFileList { tracked: mut files, untracked } = listing?;
    let mut uncommitted = uncommitted?;
    let deleted = uncommitted.changes.iter().filter(|change| change.kind == ChangeKind::Deleted);
    let deleted: HashSet<&String> = deleted.map(|change| &change.path).collect();
    files.retain(|file| !deleted.contains(file));
    files.extend_from_slice(&untracked);
    let create_change = |path| Change { path, kind: ChangeKind::Added, old_blob_id: String::new() };
    uncommitted.changes.extend(untracked.into_iter().map(create_change));
    Ok((files, uncommitted))
}

#[saga]
async fn load_lazy_documents(
    project: &Project,
    packages: Vec<String>,
    linked: Vec<LinkedDocument>,
) -> LazyDocuments {
    let create_call =
        |base: &String| Call(load_package_harness(project.root.clone(), base.clone()));
    let loads: Vec<_> = packages.iter().map(create_call).collect();
    let paths = linked.iter().map(|document| document.path.clone()).collect();
    let (harnesses, (texts, unread)) =
        yield_!(All((All(loads), Call(read_texts(project.root.clone(), paths)))));
    let mut lazy_documents = LazyDocuments::new(packages.into_iter().zip(harnesses), linked, texts);
    lazy_documents.workflows.ignored.extend(unread);
    lazy_documents
}
