//! Reads recent commits with their full messages, and selected patches.

use std::collections::HashMap;
use std::path::PathBuf;

use bridle_core::error::Result;
use bridle_core::project::Project;
use rayon::prelude::*;
use saga::prelude::*;

use super::rework::Commit;
use crate::io::git::{self, PLAIN_DIFF_OPTIONS};
use crate::services::history::{self, HistoryQuery};

/// Reads the last `count` commits, newest first.
#[effect(blocking)]
pub fn read_recent_commits(project: Project, count: usize) -> Result<Vec<Commit>> {
    project.require_repository()?;
    let history = history::run_query(
        &project,
        &HistoryQuery { limit: Some(count), ..HistoryQuery::default() },
    )?;
    if history.commits.is_empty() {
        return Ok(Vec::new());
    }
    let limit = format!("--max-count={}", history.commits.len());
    let fields = git::read_fields(
        &project.root,
        &["log", "-z", "--no-notes", "--encoding=UTF-8", "--format=%H%x00%b", &limit],
    )?;
    let bodies: HashMap<_, _> = fields.as_chunks().0.iter().map(|[id, body]| (id, body)).collect();
    let convert_commit = |commit: &history::Commit| Commit {
        id: commit.get_short_id().to_owned(),
        subject: commit.subject.clone(),
        body: bodies.get(&commit.id).map(|body| body.replace("\r\n", "\n")).unwrap_or_default(),
        files: commit.iter_paths().map(String::from).collect(),
    };
    Ok(history.commits.iter().map(convert_commit).collect())
}

/// Reads the patch of each commit, limited to its listed files. A patch that `git show` cannot
/// produce is omitted.
#[effect(blocking)]
pub fn read_patches(
    root: PathBuf,
    commits: Vec<(String, Vec<String>)>,
) -> Result<Vec<(String, String)>> {
    let read_patch = |(id, files): &(String, Vec<String>)| {
        let mut args =
            [&["show", "--format=", "--unified=2"], &PLAIN_DIFF_OPTIONS[..], &[id, "--"]].concat();
        args.extend(files.iter().map(String::as_str));
        git::try_read_text(&root, &args).map(|patch| Some((id.clone(), patch?))).transpose()
    };
    commits.par_iter().filter_map(read_patch).collect()
}
