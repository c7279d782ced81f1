//! Log messages and their levels.

use std::fmt;
use std::io::Write;

/// Writes a line to stderr. Debug lines show only with `DEBUG=1`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use = "an effect does nothing until it is yielded"]
pub struct Log {
    /// The severity.
    pub level: Level,
    /// The message text.
    pub message: String,
}

/// The severity of a [`Log`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// Diagnostic detail.
    Debug,
    /// Progress.
    Info,
    /// A problem that does not stop the run.
    Warn,
    /// A failure.
    Error,
}

impl Log {
    /// Creates a message that is printed only with `DEBUG=1`.
    pub fn debug(message: impl Into<String>) -> Self {
        Self { level: Level::Debug, message: message.into() }
    }

    /// Creates a progress message.
    pub fn info(message: impl Into<String>) -> Self {
        Self { level: Level::Info, message: message.into() }
    }

    /// Creates a warning.
    pub fn warn(message: impl Into<String>) -> Self {
        Self { level: Level::Warn, message: message.into() }
    }

    /// Creates an error message.
    pub fn error(message: impl Into<String>) -> Self {
        Self { level: Level::Error, message: message.into() }
    }

    /// Whether a real run prints this line.
    pub fn is_shown(&self) -> bool {
        self.level > Level::Debug || std::env::var_os("DEBUG").is_some_and(|value| value == "1")
    }

    pub(crate) fn print(&self) {
        if self.is_shown() {
            // A single write prevents interleaved lines. A closed stderr must not end the run.
            let _ = std::io::stderr().write_all(format!("{self}\n").as_bytes());
        }
    }
}

impl fmt::Display for Log {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level = match self.level {
            Level::Debug => "debug",
            Level::Info => "info",
            Level::Warn => "warning",
            Level::Error => "error",
        };
        write!(f, "{level}: {}", self.message)
    }
}
