//! Running a program.

mod capture;
mod child;
mod output;
mod run;
#[cfg(unix)]
mod tree;

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use capture::{Capture, EchoTarget};
pub use child::kill_commands;
pub use output::{Exit, Output};

use super::redact::redact_if_secret;
use super::{Bytes, Error};
use crate::{Surroundings, Work};

/// A program to run, as a value. Yield it in a `Call`, or `.await` it in an effect's body.
///
/// It returns an [`Output`] if the program started, regardless of the exit status. Stdin is empty
/// by default, and stdout and stderr are captured, up to 64 MiB each.
///
/// The program gets a process group of its own, so it cannot read the terminal and is not sent
/// the terminal's Ctrl-C: see [`Interpreter::cancel_when`](crate::Interpreter::cancel_when).
/// When it exits, the processes that remain in that group are killed. On cancellation or timeout,
/// the group receives `SIGTERM` and, at most 200 ms later, `SIGKILL`. On Linux so do descendants
/// that left the group, provided that their parent is still running.
///
/// ```
/// # use saga::{prelude::*, io::Command};
/// let shout = Command::shell("tr a-z A-Z").stdin("hello");
/// let output = Interpreter::new(()).run_blocking(Call(shout)).unwrap()?;
/// assert!(output.success());
/// assert_eq!(output.stdout, "HELLO");
/// # Ok::<(), saga::io::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
#[must_use = "a command does nothing until it is yielded in a `Call`, or awaited"]
pub struct Command {
    program: OsString,
    args: Vec<OsString>,
    dir: Option<PathBuf>,
    /// `None` removes a variable.
    env: BTreeMap<OsString, Option<OsString>>,
    env_clear: bool,
    stdin: Option<Bytes>,
    timeout: Option<Duration>,
    merge_stderr: bool,
    capture: Capture,
}

impl Command {
    /// Creates a command for `program`, which is looked up in `PATH` unless it contains a slash. No
    /// shell is used.
    pub fn new(program: impl AsRef<OsStr>) -> Self {
        Self {
            program: program.as_ref().into(),
            args: Vec::new(),
            dir: None,
            env: BTreeMap::new(),
            env_clear: false,
            stdin: None,
            timeout: None,
            merge_stderr: false,
            capture: Capture::default(),
        }
    }

    /// Creates a command that runs `script` with `sh -c`. Added arguments become `"$1"`, `"$2"` and
    /// so on, which is the safe way to pass untrusted text.
    pub fn shell(script: impl AsRef<OsStr>) -> Self {
        Self::new("sh").arg("-c").arg(script).arg("sh")
    }

    /// Adds an argument.
    pub fn arg(self, arg: impl AsRef<OsStr>) -> Self {
        self.args([arg])
    }

    /// Adds arguments.
    pub fn args(mut self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        self.args.extend(args.into_iter().map(|arg| arg.as_ref().into()));
        self
    }

    /// Sets the working directory. A relative `dir` is resolved against the run's directory or, if
    /// the command is awaited directly, the process's.
    pub fn dir(self, dir: impl Into<PathBuf>) -> Self {
        Self { dir: Some(dir.into()), ..self }
    }

    /// Sets an environment variable. Traces redact `value` if `name` suggests a secret.
    pub fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.env.insert(name.as_ref().into(), Some(value.as_ref().into()));
        self
    }

    /// Removes `name` from the inherited environment.
    pub fn env_remove(mut self, name: impl AsRef<OsStr>) -> Self {
        self.env.insert(name.as_ref().into(), None);
        self
    }

    /// Inherits no variables: the program gets only those set with [`Self::env`].
    pub fn env_clear(self) -> Self {
        Self { env_clear: true, ..self }
    }

    /// Writes `input` to the program's stdin.
    pub fn stdin(self, input: impl Into<Bytes>) -> Self {
        Self { stdin: Some(input.into()), ..self }
    }

    /// Kills the program after `timeout`. The result is then [`Exit::TimedOut`], with the output
    /// captured so far.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// Redirects stderr to stdout, preserving the order of writes, as `2>&1` does.
    pub fn merge_stderr(self) -> Self {
        Self { merge_stderr: true, ..self }
    }

    /// Captures at most `bytes` bytes of each stream. The excess is read and discarded, and
    /// [`Output::truncated`] is set.
    pub fn max_output(mut self, bytes: usize) -> Self {
        self.capture.limit = bytes;
        self
    }

    /// Retains the end of a truncated stream instead of its start.
    pub fn keep_end(mut self) -> Self {
        self.capture.keep_end = true;
        self
    }

    /// Also copies each stream to this process's corresponding stream as it arrives. Copying stops
    /// at [`Self::max_output`], unless [`Self::keep_end`] is set.
    pub fn streamed(mut self) -> Self {
        self.capture.echo = Some(EchoTarget::Stdout);
        self
    }

    /// Like [`Self::streamed`], with both streams copied to stderr.
    pub fn streamed_to_stderr(mut self) -> Self {
        self.capture.echo = Some(EchoTarget::Stderr);
        self
    }

    /// The program and its arguments as text, for a mock to match on.
    pub fn argv(&self) -> Vec<String> {
        let words = std::iter::once(&self.program).chain(&self.args);
        words.map(|word| word.to_string_lossy().into_owned()).collect()
    }

    /// Returns the directory set by [`Self::dir`].
    pub fn get_dir(&self) -> Option<&Path> {
        self.dir.as_deref()
    }

    /// Returns the value set by [`Self::env`] for `name`.
    pub fn get_env(&self, name: impl AsRef<OsStr>) -> Option<&OsStr> {
        self.env.get(name.as_ref())?.as_deref()
    }

    /// Returns the input set by [`Self::stdin`].
    pub fn get_stdin(&self) -> Option<&Bytes> {
        self.stdin.as_ref()
    }

    pub(super) fn resolve_dir(self, surroundings: &Surroundings) -> Self {
        let dir = self.dir.as_ref().map(|dir| surroundings.resolve(dir));
        Self { dir: dir.or_else(|| surroundings.dir()), ..self }
    }
}

operation!(Command -> Result<Output, Error>, |command, surroundings| command.resolve_dir(surroundings).into_future());

impl IntoFuture for Command {
    type Output = Result<Output, Error>;
    type IntoFuture = Work<'static, Self::Output>;

    fn into_future(self) -> Self::IntoFuture {
        Work::later(self.run())
    }
}

/// Omits the fields that have their default value.
impl fmt::Debug for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let env = self.env.iter();
        let env = env.map(|(name, value)| (name, redact_if_secret(&name.to_string_lossy(), value)));
        let env: BTreeMap<_, _> = env.collect();
        let argv: Vec<_> = std::iter::once(&self.program).chain(&self.args).collect();
        let fields: [(_, &dyn fmt::Debug, _); _] = [
            ("argv", &argv, true),
            ("dir", &self.dir, self.dir.is_some()),
            ("env", &env, !env.is_empty()),
            ("env_clear", &true, self.env_clear),
            ("timeout", &self.timeout, self.timeout.is_some()),
            ("merge_stderr", &true, self.merge_stderr),
            ("capture", &self.capture, self.capture != Capture::default()),
            ("stdin", &self.stdin, self.stdin.is_some()),
        ];
        let mut command = f.debug_struct("Command");
        for (name, value, _) in fields.into_iter().filter(|(.., is_set)| *is_set) {
            command.field(name, value);
        }
        command.finish()
    }
}
