//! The real handler of a command.

use std::io;
use std::pin::pin;
use std::process::Stdio;
use std::time::Duration;

use futures::future::{maybe_done, try_join3};
use tokio::io::AsyncWriteExt;
use tokio::process::{ChildStdin, ChildStdout};
use tokio::time::timeout;

use super::capture::{Capture, CaptureBuffer, EchoTarget};
use super::child::Child;
use super::{Command, Exit, Output};
use crate::io::{Bytes, Error};

/// How long to continue reading after the program has exited. The pipes close immediately, unless a
/// background process inherited them.
const PIPE_DRAIN_TIMEOUT: Duration = Duration::from_millis(500);

impl Command {
    pub(super) async fn run(self) -> Result<Output, Error> {
        self.capture_output().await.map_err(|cause| self.create_run_error(&cause))
    }

    pub(in crate::io) fn create_run_error(&self, cause: &io::Error) -> Error {
        let program = self.program.display();
        match &self.dir {
            // The OS reports `NotFound` for both a missing directory and a missing program.
            Some(dir) if !dir.is_dir() => Error::from_io_error(
                format_args!("enter {} to run {program}", dir.display()),
                cause,
            ),
            _ => Error::from_io_error(format_args!("run {program}"), cause),
        }
    }

    pub(in crate::io) fn spawn(&self, [stdin, stdout, stderr]: [Stdio; 3]) -> io::Result<Child> {
        let mut command = tokio::process::Command::new(&self.program);
        command.args(&self.args).stdin(stdin).stdout(stdout).stderr(stderr);
        if let Some(dir) = &self.dir {
            command.current_dir(dir);
        }
        if self.env_clear {
            command.env_clear();
        }
        for (name, value) in &self.env {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        Child::spawn(command)
    }

    async fn capture_output(&self) -> io::Result<Output> {
        let (stdout_pipe, writer) = io::pipe()?;
        let stdin = if self.stdin.is_some() { Stdio::piped() } else { Stdio::null() };
        let stderr = if self.merge_stderr { writer.try_clone()?.into() } else { Stdio::piped() };
        let mut child = self.spawn([stdin, writer.into(), stderr])?;

        let mut stdout = CaptureBuffer::new(self.capture);
        let echo = self.capture.echo.and(Some(EchoTarget::Stderr));
        let mut stderr = CaptureBuffer::new(Capture { echo, ..self.capture });
        let exit = {
            let pipes = try_join3(
                write_stdin(child.process.stdin.take(), self.stdin.as_ref()),
                stdout.read_to_end(Some(into_async_reader(stdout_pipe)?)),
                stderr.read_to_end(child.process.stderr.take()),
            );
            let mut pipes = pin!(maybe_done(pipes));
            let duration = self.timeout.unwrap_or(Duration::MAX);
            let poll_pipes = async {
                pipes.as_mut().await;
                std::future::pending().await
            };
            let wait_result = tokio::select! {
                wait_result = timeout(duration, child.wait()) => wait_result,
                never = poll_pipes => never,
            };
            let exit = match wait_result {
                Ok(status) => status?.into(),
                Err(_) => {
                    child.kill();
                    Exit::TimedOut
                }
            };
            let _ = timeout(PIPE_DRAIN_TIMEOUT, pipes.as_mut()).await;
            pipes.take_output().transpose()?;
            exit
        };
        let truncated = stdout.truncated || stderr.truncated;
        Ok(Output { exit, stdout: stdout.into_bytes(), stderr: stderr.into_bytes(), truncated })
    }
}

async fn write_stdin(pipe: Option<ChildStdin>, input: Option<&Bytes>) -> io::Result<()> {
    let (Some(mut pipe), Some(input)) = (pipe, input) else { return Ok(()) };
    match pipe.write_all(input).await {
        // A program need not read all of its input.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

fn into_async_reader(pipe: io::PipeReader) -> io::Result<ChildStdout> {
    #[cfg(unix)]
    let pipe = std::os::fd::OwnedFd::from(pipe);
    #[cfg(windows)]
    let pipe = std::os::windows::io::OwnedHandle::from(pipe);
    ChildStdout::from_std(pipe.into())
}
