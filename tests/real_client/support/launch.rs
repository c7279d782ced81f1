//! Runs a program in a cleared environment, and captures its output and the model's requests.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::Value;

use super::model::MockModel;
use super::{Request, Script, ToolResult};

/// Long enough that only a hung program reaches it, even on a loaded machine.
const TIMEOUT: Duration = Duration::from_secs(180);

const ENVIRONMENT: [(&str, &str); 11] = [
    ("LANG", "C.UTF-8"),
    ("ANTHROPIC_API_KEY", "dummy"),
    ("CLAUDE_CODE_MAX_RETRIES", "0"),
    ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
    ("DISABLE_AUTOUPDATER", "1"),
    ("DISABLE_TELEMETRY", "1"),
    ("GIT_CONFIG_NOSYSTEM", "1"),
    ("GIT_AUTHOR_NAME", "Test"),
    ("GIT_AUTHOR_EMAIL", "test@example.com"),
    ("GIT_COMMITTER_NAME", "Test"),
    ("GIT_COMMITTER_EMAIL", "test@example.com"),
];

/// A program that has not started yet.
#[must_use = "nothing starts until `run`"]
pub struct IsolatedCommand {
    command: Command,
    stdin: Vec<u8>,
}

impl IsolatedCommand {
    pub(super) fn new(program: &OsStr, dir: &Path) -> Self {
        let mut command = Command::new(program);
        command.current_dir(dir).process_group(0).env_clear().envs(ENVIRONMENT);
        Self { command, stdin: Vec::new() }
    }

    pub fn arg(self, arg: impl AsRef<OsStr>) -> Self {
        self.args([arg])
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// Sets the working directory, relative to the project root.
    pub fn dir(mut self, relative: impl AsRef<Path>) -> Self {
        let dir = self.command.get_current_dir().unwrap().join(relative);
        self.command.current_dir(dir);
        self
    }

    pub fn stdin(mut self, input: impl Into<Vec<u8>>) -> Self {
        self.stdin = input.into();
        self
    }

    /// Runs the program to completion with a model that follows `script`. With `[]`, every reply is
    /// "done".
    #[track_caller]
    pub fn run(mut self, script: impl Into<Script>) -> RunOutput {
        let model = MockModel::start(script.into());
        // Files, because a pipe would have to be drained and a leaked child could keep it open.
        let [mut stdin, stdout, stderr] = [(); 3].map(|()| tempfile::tempfile().unwrap());
        stdin.write_all(&self.stdin).and_then(|()| stdin.rewind()).unwrap();
        self.command.env("ANTHROPIC_BASE_URL", model.get_url()).stdin(stdin);
        self.command.stdout(stdout.try_clone().unwrap()).stderr(stderr.try_clone().unwrap());
        let program = self.command.get_program().to_owned();
        let child = self
            .command
            .spawn()
            .unwrap_or_else(|error| panic!("cannot start {program:?}: {error}"));
        let (status, timed_out) = wait_with_timeout(child);
        let run = RunOutput {
            status,
            stdout: read_from_start(stdout),
            stderr: read_from_start(stderr),
            requests: model.stop(),
        };
        assert!(!timed_out, "{program:?} did not exit within {TIMEOUT:?}\n{run}");
        run
    }
}

/// Returns the child's exit status, and whether it was killed at `TIMEOUT`.
fn wait_with_timeout(mut child: Child) -> (ExitStatus, bool) {
    let started = Instant::now();
    while started.elapsed() < TIMEOUT {
        if let Some(status) = child.try_wait().unwrap() {
            return (status, false);
        }
        thread::sleep(Duration::from_millis(10));
    }
    kill_process_group(Pid::from_child(&child), Signal::KILL).unwrap();
    (child.wait().unwrap(), true)
}

fn read_from_start(mut file: File) -> String {
    file.rewind().and_then(|()| io::read_to_string(file)).unwrap()
}

/// A finished run. `Display` summarizes it for assertion messages.
pub struct RunOutput {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
    /// Every request that the model received, in order of arrival.
    pub requests: Vec<Request>,
}

impl RunOutput {
    /// Whether any request to the model contained `text`.
    pub fn has_sent(&self, text: &str) -> bool {
        self.requests.iter().any(|request| request.contains(text))
    }

    /// The requests that offered tools, which excludes the client's auxiliary requests.
    pub fn list_turns(&self) -> Vec<&Request> {
        self.requests.iter().filter(|request| !request.list_tool_names().is_empty()).collect()
    }

    /// The tool results in the last request that offered tools, oldest first.
    pub fn list_tool_results(&self) -> Vec<ToolResult> {
        self.list_turns().last().map(|request| request.list_tool_results()).unwrap_or_default()
    }

    /// Stdout, parsed as JSON.
    #[track_caller]
    pub fn parse_json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("stdout is not JSON: {error}\n{self}"))
    }

    #[track_caller]
    pub fn assert_success(&self) -> &Self {
        assert!(self.status.success(), "{self}");
        self
    }

    #[track_caller]
    pub fn assert_sent(&self, text: &str) -> &Self {
        assert!(self.has_sent(text), "the model was not sent {text:?}\n{self}");
        self
    }

    #[track_caller]
    pub fn assert_not_sent(&self, text: &str) -> &Self {
        assert!(!self.has_sent(text), "the model was sent {text:?}\n{self}");
        self
    }
}

impl fmt::Display for RunOutput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} after {} requests", self.status, self.requests.len())?;
        writeln!(f, "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr)?;
        write!(f, "tool results: {:#?}", self.list_tool_results())
    }
}
