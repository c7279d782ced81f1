//! The result of running a program.

use std::fmt;
use std::io::ErrorKind;
use std::process::ExitStatus;

use serde::{Deserialize, Serialize};

use crate::io::{Bytes, Error};

/// The captured streams and exit status of a [`Command`](super::Command).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Output {
    /// The exit status.
    pub exit: Exit,
    /// The captured stdout.
    pub stdout: Bytes,
    /// The captured stderr.
    pub stderr: Bytes,
    /// Whether a stream exceeded the capture limit.
    pub truncated: bool,
}

/// The exit status of a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exit {
    /// The program exited with this code.
    Code(i32),
    /// The program was killed by this signal.
    Signal(i32),
    /// The program was killed when its timeout elapsed.
    TimedOut,
}

impl Output {
    /// Creates a successful output, for use in a mock.
    pub fn ok(stdout: impl Into<Bytes>) -> Self {
        Self { stdout: stdout.into(), ..Self::failed(0, "") }
    }

    /// Creates a failed output, for use in a mock.
    pub fn failed(code: i32, stderr: impl Into<Bytes>) -> Self {
        let (stdout, stderr) = (Bytes::default(), stderr.into());
        Self { exit: Exit::Code(code), stdout, stderr, truncated: false }
    }

    /// Whether the exit code is 0.
    pub fn success(&self) -> bool {
        self.exit == Exit::Code(0)
    }

    /// The exit code, unless the program was killed.
    pub fn code(&self) -> Option<i32> {
        match self.exit {
            Exit::Code(code) => Some(code),
            Exit::Signal(_) | Exit::TimedOut => None,
        }
    }

    /// Converts an unsuccessful exit status into an error that includes stderr.
    pub fn checked(self) -> Result<Self, Error> {
        if self.success() {
            return Ok(self);
        }
        let kind = if self.exit == Exit::TimedOut { ErrorKind::TimedOut } else { ErrorKind::Other };
        let message = match self.stderr.text().trim() {
            "" => format!("the command {}", self.exit),
            stderr => format!("the command {}: {stderr}", self.exit),
        };
        Err(Error::new(kind, message))
    }
}

impl From<ExitStatus> for Exit {
    fn from(status: ExitStatus) -> Self {
        #[cfg(unix)]
        if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
            return Self::Signal(signal);
        }
        Self::Code(status.code().unwrap_or(-1))
    }
}

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Code(code) => write!(f, "exited with code {code}"),
            Self::Signal(signal) => write!(f, "was killed by signal {signal}"),
            Self::TimedOut => f.write_str("timed out"),
        }
    }
}
