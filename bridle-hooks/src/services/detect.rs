//! Reads the inputs of [`bridle_detect::detect`] from the file system and git.

use std::io;
use std::path::Path;

use bridle_core::error::{Error, ErrorKind, Result};
use bridle_core::finding::{Finding, FindingKind, Severity};
use bridle_core::path_encoding::unescape_path;
use bridle_core::project::Project;
use bridle_detect::{Fact, Facts, Repository, Snapshot};
use saga::prelude::*;

use super::context::Context;
use crate::io::files::{Access, MAX_TEXT_BYTES, find_home_directory, list_project_files};
use crate::io::threads::join_in_parallel;
use crate::io::{change_set, git};

/// Detects the project's stack, layout and check commands.
#[saga]
pub async fn detect_facts(cx: Context) -> Result<Facts> {
    let (snapshot, repository) = yield_!(Call(survey_project(cx.project)))?;
    Ok(bridle_detect::detect_facts(&snapshot, &repository))
}

/// Reads the project's file list and manifests, and its git metadata.
#[effect(blocking)]
pub fn survey_project(project: Project) -> Result<(Snapshot, Repository)> {
    // The home directory's `.claude/` contains the user settings, and traversing it can take
    // minutes.
    if project.git.is_none() && find_home_directory().is_some_and(|home| home == project.root) {
        return Err(Error::new(
            ErrorKind::Usage,
            format!("{} is the home directory, not a project", project.root.display()),
            "Change to a project directory, or pass -C DIR.",
        ));
    }
    let (snapshot, repository) =
        join_in_parallel(|| read_snapshot(&project), || read_repository(&project));
    Ok((snapshot?, repository?))
}

fn read_snapshot(project: &Project) -> Result<Snapshot> {
    let files = list_project_files(project)?;
    let (mut texts, mut read_errors) = (Vec::new(), Vec::new());
    for path in files.iter().filter(|path| Snapshot::needs_content(path)) {
        match Access::Project(&project.root).read_bytes(unescape_path(path), MAX_TEXT_BYTES) {
            // Decode lossily, so that a Latin-1 name in a comment does not discard the manifest.
            Ok(bytes) => {
                texts.push((path.clone(), encoding_rs::UTF_8.decode(&bytes).0.into_owned()))
            }
            // A sparse checkout lists files that are absent, and a submodule is a directory.
            Err(error)
                if error.kind() == io::ErrorKind::NotFound
                    || project.to_absolute_path(path).is_dir() => {}
            Err(error) => {
                let message = format!("cannot read the manifest, so detection skipped it: {error}");
                read_errors.push(Finding::new(
                    FindingKind::UnreadableManifest,
                    Severity::Warning,
                    path,
                    1,
                    message,
                ));
            }
        }
    }
    let mut snapshot = Snapshot::new(files, texts);
    snapshot.read_errors = read_errors;
    Ok(snapshot)
}

fn read_repository(project: &Project) -> Result<Repository> {
    let get_file_name =
        |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let Some(repository) = &project.git else {
        return Ok(Repository {
            directory_name: get_file_name(&project.root),
            ..Repository::default()
        });
    };
    let is_repository_root = repository.work_tree == project.root;
    // A linked worktree's git directory is inside the main worktree's `.git`.
    let main_worktree = repository
        .dir
        .ancestors()
        .find(|dir| dir.ends_with(".git") && repository.dir.starts_with(dir.join("worktrees")))
        .and_then(Path::parent);
    Ok(Repository {
        directory_name: get_file_name(
            main_worktree.filter(|_| is_repository_root).unwrap_or(&project.root),
        ),
        remote: is_repository_root
            .then(|| git::try_read_text(&project.root, &["config", "remote.origin.url"]))
            .transpose()?
            .flatten(),
        base_branch: detect_base_branch(&project.root)?,
    })
}

fn detect_base_branch(root: &Path) -> Result<Option<Fact<String>>> {
    if let Some(base) = change_set::find_base_branch(root, None)? {
        return Ok(Some(Fact::new(
            base.name,
            if base.from_remote_head { "origin/HEAD" } else { "git's branches" },
        )));
    }
    let branches = git::try_read_text(
        root,
        &["for-each-ref", "--count=2", "--format=%(refname:short)", "refs/heads"],
    )?;
    let current = git::try_read_text(root, &["symbolic-ref", "--short", "-q", "HEAD"])?;
    let is_only_branch = branches.is_some_and(|branches| branches.lines().count() < 2);
    Ok(current.filter(|_| is_only_branch).map(|name| Fact::new(name, "the only branch")))
}
