//! Queries a branch's remote state with git, and its workflow runs with `gh`.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use bridle_core::error::{Error, ErrorKind, Result};
use saga::io::Command;
use saga::prelude::*;

use super::runs::{CiRun, RemoteBranch};
use crate::io::git;

const GH_TIMEOUT: Duration = Duration::from_secs(120);

/// gh's exit code when it has no credentials.
const AUTH_REQUIRED_EXIT_CODE: i32 = 4;

/// Finds the remote counterpart of the current branch. Fails if the branch cannot have CI runs.
#[effect(blocking)]
pub fn find_remote_branch(root: PathBuf) -> Result<RemoteBranch> {
    let query_git = |args: &[&str]| {
        git::try_read_text(&root, args).map(|output| output.filter(|answer| !answer.is_empty()))
    };
    let branch = query_git(&["symbolic-ref", "--short", "-q", "HEAD"])?.ok_or_else(|| {
        let hint = "Check out a branch, or name one: bridle ci-status BRANCH.";
        Error::new(ErrorKind::Usage, "HEAD is detached", hint)
    })?;
    let remotes = query_git(&["remote"])?.ok_or_else(|| {
        let message = "this repository has no remote, so it has no CI runs";
        Error::new(ErrorKind::Usage, message, "Add one with `git remote add origin URL`.")
    })?;
    // The upstream is not used: a branch created from origin/main tracks it without being pushed.
    let mut distances = Vec::new();
    for remote in remotes.lines() {
        let Some(tip) = git::resolve_commit(&root, &format!("refs/remotes/{remote}/{branch}"))?
        else {
            continue;
        };
        let count = query_git(&["rev-list", "--count", &format!("{tip}..HEAD"), "--"])?;
        distances.extend(count.and_then(|count| Some((count.parse::<usize>().ok()?, tip))));
    }
    let (unpushed, tip) = distances.into_iter().min().ok_or_else(|| {
        let message = format!("{branch} has not been pushed, so it has no CI runs");
        Error::new(ErrorKind::Usage, message, "Push it with `git push -u origin HEAD`.")
    })?;
    Ok(RemoteBranch { branch, unpushed, tip: Some(tip) })
}

/// Lists up to 1,000 fetched commits of the remote branch, newest first.
#[effect(blocking)]
pub fn list_branch_commits(root: PathBuf, remote_branch: RemoteBranch) -> Result<Vec<String>> {
    let read_lines = |args: &[&str]| -> Result<Vec<String>> {
        Ok(String::from_utf8_lossy(&git::read_stdout(&root, args)?)
            .lines()
            .map(String::from)
            .collect())
    };
    let mut remotes = read_lines(&["remote"])?;
    remotes.sort_by_key(|remote| remote != "origin");
    let refs =
        remotes.iter().map(|remote| format!("refs/remotes/{remote}/{}", remote_branch.branch));
    for tip in remote_branch.tip.clone().into_iter().chain(refs) {
        let args = ["rev-list", "--max-count=1000", "--date-order", "--ignore-missing", &tip, "--"];
        let commits = read_lines(&args)?;
        if !commits.is_empty() {
            return Ok(commits);
        }
    }
    Ok(Vec::new())
}

/// Lists the latest `limit` runs of `branch`, newest first, optionally filtered by `commit`.
#[effect]
pub async fn list_runs(
    root: PathBuf,
    branch: String,
    commit: Option<String>,
    limit: usize,
) -> Result<Vec<CiRun>> {
    let (branch, limit) = (format!("--branch={branch}"), format!("--limit={limit}"));
    let commit = commit.map(|commit| format!("--commit={commit}"));
    let mut args = vec!["run", "list", &branch, &limit, "--json", CiRun::FIELDS];
    args.extend(commit.as_deref());
    let json = run_gh(&root, &args).await?;
    serde_json::from_str(&json).map_err(|error| {
        let message = format!("cannot parse the output of gh: {error}");
        Error::new(ErrorKind::External, message, "Upgrade gh.").with_source(error)
    })
}

/// Reads the log of the failed steps of the run with ID `run`.
#[effect]
pub async fn read_failed_log(root: PathBuf, run: u64) -> Result<String> {
    run_gh(&root, &["run", "view", &run.to_string(), "--log-failed"]).await
}

async fn run_gh(root: &Path, args: &[&str]) -> Result<String> {
    let command = Command::new("gh").args(args).dir(root).timeout(GH_TIMEOUT).keep_end();
    let output =
        command.env("NO_COLOR", "1").env_remove("CLICOLOR_FORCE").env_remove("GH_FORCE_TTY").await;
    let create_error = |message: &str, hint| Error::new(ErrorKind::External, message, hint);
    let output = output.map_err(|error| match error.kind {
        io::ErrorKind::NotFound => create_error(
            "gh, the GitHub CLI, is not installed",
            "Install it from https://cli.github.com, then run `gh auth login`.",
        ),
        _ => create_error(&error.to_string(), "Check that `gh --version` works."),
    })?;
    let stderr = output.stderr.text();
    match output.code() {
        Some(0) => Ok(output.stdout.text().into_owned()),
        _ if stderr.contains("known GitHub host") => Err(create_error(
            "no remote of this repository points to a GitHub host that gh recognizes",
            "ci-status reads GitHub Actions only. For GitHub Enterprise, run `gh auth login --hostname HOST`.",
        )),
        code if code == Some(AUTH_REQUIRED_EXIT_CODE) || stderr.contains("HTTP 401") => Err(
            create_error("gh is not logged in to GitHub", "Run `gh auth login`, or set GH_TOKEN."),
        ),
        _ => Err(create_error(
            &format!("gh {}: {}", output.exit, stderr.trim()),
            "Check that `gh run list` works here.",
        )),
    }
}
