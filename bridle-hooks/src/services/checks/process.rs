//! Runs one check as a shell process, with its output redirected to a log file.

use std::fs;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::Duration;

use bridle_core::config::{self, Check, format_check_command};
use bridle_core::error::{Error, ErrorKind, Result};
use bridle_core::hash::compute_sha256;
use bridle_core::project::Project;
use saga::io::{Command, Exit, now};
use saga::prelude::*;

use super::excerpt::extract_excerpt;
use super::store::get_state_directory;
use super::strict_script::build_strict_script;
use super::summary::{CheckResult, Outcome};
use crate::io::files::Access;
use crate::io::secrets::redact_secret_lines;

/// Only this many bytes at the end of a log are searched for the failure.
const MAX_LOG_TAIL_BYTES: u64 = 1 << 20;

/// The exit code of `sh` for a command that it cannot find.
const COMMAND_NOT_FOUND: i32 = 127;

/// Runs `check` with no stdin and no terminal. A failing check is an `Ok` result.
#[saga]
pub(super) async fn run_check(
    project: &Project,
    check: &Check,
    timeout: Duration,
) -> Result<CheckResult> {
    let fail_to_start = |reason| {
        Ok(CheckResult::new(check.clone(), Outcome::Failed { reason, output: String::new() }))
    };
    let dir = project.to_absolute_path(check.dir.as_deref().unwrap_or_default());
    let Some(log) = yield_!(Call(create_log(project.clone(), check.clone(), dir.clone())))? else {
        let reason = format!("its directory does not exist; correct `dir` in {}", config::PATH);
        return fail_to_start(reason);
    };
    yield_!(Log::info(format!("Running {}", format_check_command(check))));

    let mut command = Command::shell(r#"exec >"$1" 2>&1; shift; exec sh "$@""#).arg(&log).dir(dir);
    if check.run.trim().contains('\n') {
        let script = match build_strict_script(&check.run) {
            Ok(script) => script,
            Err(error) => {
                return fail_to_start(format!(
                    "cannot parse its `run` in {}: {error}",
                    config::PATH
                ));
            }
        };
        let status_dir = yield_!(Call(create_status_directory()))?;
        yield_!(Defer(Call(remove_status_directory(status_dir.clone()))));
        command = command.args(["-ec", &script, "sh"]).arg(status_dir);
    } else {
        command = command.args(["-c", &check.run]);
    }
    // Git sets these in its hooks. They would point the tests' git commands at this repository.
    for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        command = command.env_remove(name);
    }
    // Without a terminal, npx installs the package with a missing tool's name and does not prompt.
    if check.run.starts_with("npx ") {
        command = command.env("npm_config_yes", "false");
    }

    let started_at = yield_!(Call(now()));
    let (exit, stderr) = match yield_!(Timeout(timeout, Call(command))) {
        Ok(Ok(output)) => (output.exit, output.stderr.text().into_owned()),
        Ok(Err(error)) => {
            let hint = "Checks need `sh` on PATH.";
            return Err(Error::new(ErrorKind::External, &error, hint).with_source(error));
        }
        Err(TimedOut(_)) => (Exit::TimedOut, String::new()),
    };
    let elapsed = yield_!(Call(now())).duration_since(started_at).unwrap_or_default();
    let seconds = Some((elapsed.as_secs_f64() * 100.0).round() / 100.0);

    let mut outcome = Outcome::Passed;
    if exit != Exit::Code(0) {
        let reason = match exit {
            Exit::Code(COMMAND_NOT_FOUND) => {
                "a program was not found; install the project's dependencies".to_owned()
            }
            Exit::TimedOut => format!("timed out after {} s; raise --timeout", timeout.as_secs()),
            exit => exit.to_string(),
        };
        let output = yield_!(Call(read_log_excerpt(project.root.clone(), log.clone(), stderr)));
        outcome = Outcome::Failed { reason, output };
    }
    Ok(CheckResult { check: check.clone(), outcome, seconds, log: Some(log) })
}

/// Creates the empty log file of `check`, or returns `None` if its working directory `dir` does not
/// exist. Each run overwrites the previous log. Outside a repository the log is a temporary file.
#[effect]
pub(super) fn create_log(project: Project, check: Check, dir: PathBuf) -> Result<Option<PathBuf>> {
    let create_file = || -> io::Result<PathBuf> {
        let Some((state_dir, repository)) = get_state_directory(&project).zip(project.git.as_ref())
        else {
            let file =
                tempfile::Builder::new().prefix("bridle-check-").suffix(".log").tempfile()?;
            return Ok(file.keep()?.1);
        };
        let name = format!(
            "{}-{:.8}.log",
            check.kind.as_str(),
            compute_sha256(&format_check_command(&check))
        );
        let log = state_dir.join(name);
        // The shell's redirection would follow a symlink, and block on a FIFO.
        Access::NoSymlinks(&repository.dir).write_atomically(&log, b"")?;
        Ok(log)
    };
    dir.is_dir()
        .then(create_file)
        .transpose()
        .map_err(|error| Error::from_io("create", "a log", &error))
}

/// Creates the directory in which a strict script stores the exit statuses of pipeline stages.
#[effect]
pub(super) fn create_status_directory() -> Result<PathBuf> {
    let directory = tempfile::tempdir().map(tempfile::TempDir::keep);
    directory.map_err(|error| Error::from_io("create", "a temporary directory", &error))
}

#[effect]
pub(super) fn remove_status_directory(path: PathBuf) {
    let _ = fs::remove_dir_all(path);
}

/// Returns an excerpt of `log` followed by `stderr`, with the project's secrets redacted.
#[effect]
pub(super) fn read_log_excerpt(root: PathBuf, log: PathBuf, stderr: String) -> String {
    extract_excerpt(&redact_secret_lines(
        &root,
        &(read_log_tail(&log).unwrap_or_default() + &stderr),
    ))
}

fn read_log_tail(log: &Path) -> io::Result<String> {
    let mut file = Access::Anywhere.open(log, u64::MAX)?.into_inner();
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(MAX_LOG_TAIL_BYTES)))?;
    let mut bytes = Vec::new();
    file.take(MAX_LOG_TAIL_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy_owned(bytes))
}
