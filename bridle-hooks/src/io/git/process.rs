//! A running git process. One thread multiplexes its three pipes with `poll`, so no read can block
//! past the timeout.

use std::ffi::OsStr;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use bridle_core::error::{Error, ErrorKind, Result};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use tempfile::TempDir;

use super::command::{build_command, redirect_object_writes};
use super::find_repository;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);

/// Overrides [`DEFAULT_TIMEOUT`], in seconds.
const TIMEOUT_VARIABLE: &str = "BRIDLE_GIT_TIMEOUT";

const FAILURE_HINT: &str = "Check that `git status` works in the project.";

const MAX_STDERR_BYTES: usize = 8 << 10;

/// The maximum number of arguments in an error message.
const MAX_QUOTED_ARGS: usize = 8;

static DEADLINE: OnceLock<Instant> = OnceLock::new();

/// Shortens every later timeout so that no git process runs past `deadline`.
pub fn set_deadline(deadline: Instant) {
    DEADLINE.get_or_init(|| deadline);
}

fn get_timeout() -> Duration {
    let seconds = std::env::var(TIMEOUT_VARIABLE).ok().and_then(|text| text.parse::<u32>().ok());
    let timeout = seconds.map_or(DEFAULT_TIMEOUT, |seconds| Duration::from_secs(seconds.into()));
    DEADLINE
        .get()
        .map_or(timeout, |deadline| timeout.min(deadline.saturating_duration_since(Instant::now())))
}

/// A running `git ARGS`. [`Read`] reads its stdout, and [`Drop`] kills the process.
pub struct Process {
    child: Child,
    command_line: String,
    input: Vec<u8>,
    written_count: usize,
    stderr: Vec<u8>,
    timeout: Duration,
    /// The time spent waiting for git. The caller's time between reads does not count.
    waited: Duration,
    _object_directory: Option<TempDir>,
}

/// The result of a process that exited normally.
pub(super) struct Output {
    pub code: i32,
    pub stdout: Vec<u8>,
}

impl Process {
    /// Starts `git ARGS` in `root`, with `input` on stdin.
    pub fn start(root: &Path, args: &[impl AsRef<OsStr>], input: Vec<u8>) -> Result<Self> {
        let repository =
            find_repository(root).ok_or_else(|| Error::from_missing_repository(root))?;
        let args: Vec<&OsStr> = args.iter().map(AsRef::as_ref).collect();
        let quoted = args.iter().take(MAX_QUOTED_ARGS).map(|arg| arg.to_string_lossy());
        let command_line = format!("git {}", quoted.collect::<Vec<_>>().join(" "));
        let list_config_keys =
            || Self::start(root, &["config", "-z", "--name-only", "--list"], Vec::new())?.finish();
        let mut git = build_command(root, &args, list_config_keys)?;
        let object_directory = redirect_object_writes(&mut git, &repository.dir)?;
        git.stdin(if input.is_empty() { Stdio::null() } else { Stdio::piped() });
        let child = git.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(|cause| {
            let message = format!("cannot run git: {cause}");
            Error::new(ErrorKind::Git, message, "Install git and put it on PATH.")
                .with_source(cause)
        })?;
        let (written_count, stderr, waited) = Default::default();
        let timeout = get_timeout();
        let process = Self {
            child,
            command_line,
            input,
            written_count,
            stderr,
            timeout,
            waited,
            _object_directory: object_directory,
        };
        if let Some(stdin) = &process.child.stdin {
            rustix::io::ioctl_fionbio(stdin, true)
                .map_err(|cause| process.to_error(&cause.into()))?;
        }
        Ok(process)
    }

    /// Waits for the exit, and returns the unread stdout. A non-zero exit status is an error.
    pub fn finish(mut self) -> Result<Vec<u8>> {
        let Output { code, stdout } = self.wait()?;
        if code == 0 {
            return Ok(stdout);
        }
        let stderr = String::from_utf8_lossy(&self.stderr);
        let message = format!("`{}` exited with code {code}: {}", self.command_line, stderr.trim());
        Err(Error::new(ErrorKind::Git, message, FAILURE_HINT))
    }

    /// As [`Self::finish`], with a non-zero exit code as `None`.
    pub fn finish_if_successful(mut self) -> Result<Option<Vec<u8>>> {
        self.wait().map(|output| (output.code == 0).then_some(output.stdout))
    }

    /// Converts `cause`, an error from reading this process, to an error that names the command.
    pub fn to_error(&self, cause: &io::Error) -> Error {
        let command_line = &self.command_line;
        match cause.kind() {
            io::ErrorKind::TimedOut => Error::new(
                ErrorKind::Git,
                format!("`{command_line}` timed out after {:.0} s", self.timeout.as_secs_f64()),
                format!(
                    "Check that `git status` returns, or set {TIMEOUT_VARIABLE} to more seconds."
                ),
            ),
            _ => Error::new(
                ErrorKind::Git,
                format!("`{command_line}` failed: {cause}"),
                FAILURE_HINT,
            ),
        }
    }

    pub(super) fn wait(&mut self) -> Result<Output> {
        self.read_until_exit().map_err(|cause| self.to_error(&cause))
    }

    fn read_until_exit(&mut self) -> io::Result<Output> {
        let mut stdout = Vec::new();
        self.read_to_end(&mut stdout)?;
        while self.child.stderr.is_some() {
            self.poll_pipes()?;
        }
        // The pipes close just before the exit status is available.
        let mut interval = Duration::from_micros(20);
        loop {
            if let Some(status) = self.child.try_wait()? {
                let code = status.code().ok_or_else(|| io::Error::other(status.to_string()))?;
                return Ok(Output { code, stdout });
            }
            interval = (interval * 2).min(self.get_remaining_time()?);
            std::thread::sleep(interval);
            self.waited += interval;
        }
    }

    fn get_remaining_time(&self) -> io::Result<Duration> {
        let remaining = self.timeout.saturating_sub(self.waited);
        if remaining.is_zero() { Err(io::ErrorKind::TimedOut.into()) } else { Ok(remaining) }
    }

    /// Waits until a pipe is ready, writes stdin and reads stderr, and returns whether stdout is
    /// ready.
    fn poll_pipes(&mut self) -> io::Result<bool> {
        let timeout = Timespec::try_from(self.get_remaining_time()?).map_err(io::Error::other)?;
        let Child { stdin, stdout, stderr, .. } = &mut self.child;
        let pipes: [(Option<BorrowedFd>, _); 3] = [
            (stdin.as_ref().map(AsFd::as_fd), PollFlags::OUT),
            (stdout.as_ref().map(AsFd::as_fd), PollFlags::IN),
            (stderr.as_ref().map(AsFd::as_fd), PollFlags::IN),
        ];
        let mut descriptors: Vec<_> = (pipes.iter())
            .filter_map(|&(pipe, flags)| Some(PollFd::from_borrowed_fd(pipe?, flags)))
            .collect();
        let started = Instant::now();
        let result = poll(&mut descriptors, Some(&timeout));
        self.waited += started.elapsed();
        if result != Err(rustix::io::Errno::INTR) {
            result?;
        }
        let mut events = descriptors.iter().map(|descriptor| !descriptor.revents().is_empty());
        let [is_stdin_ready, is_stdout_ready, is_stderr_ready] =
            pipes.map(|(pipe, _)| pipe.is_some() && events.next() == Some(true));

        if let Some(pipe) = stdin.as_mut().filter(|_| is_stdin_ready) {
            self.written_count += match pipe.write(&self.input[self.written_count..]) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => 0,
                // If git closed its stdin because it failed, its exit status reports that.
                result => result.unwrap_or(self.input.len() - self.written_count),
            };
            stdin.take_if(|_| self.written_count == self.input.len());
        }
        if let Some(pipe) = stderr.as_mut().filter(|_| is_stderr_ready) {
            let mut buffer = [0; 4096];
            let count = pipe.read(&mut buffer)?;
            self.stderr.extend(&buffer[..count]);
            self.stderr.drain(..self.stderr.len().saturating_sub(MAX_STDERR_BYTES));
            stderr.take_if(|_| count == 0);
        }
        Ok(is_stdout_ready)
    }
}

impl Read for Process {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.child.stdout.is_some() && !self.poll_pipes()? {}
        let count = self.child.stdout.as_mut().map_or(Ok(0), |pipe| pipe.read(buffer))?;
        self.child.stdout.take_if(|_| count == 0 && !buffer.is_empty());
        Ok(count)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // git holds no lock and has no child process, so `SIGKILL` needs no cleanup.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
