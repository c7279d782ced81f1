//! Command errors and exit codes.

use std::fmt::Display;
use std::io;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use crate::access_error::AccessError;
use crate::request::Request;

/// A result whose error ends the command.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure that ends a command. Equality ignores `source`.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// The category of the failure.
    pub kind: ErrorKind,
    /// The cause, naming the file if there is one.
    pub message: String,
    /// What the user should do next.
    pub hint: String,
    #[source]
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

/// The category of an [`Error`].
#[derive(Debug, Clone, PartialEq)]
pub enum ErrorKind {
    /// The arguments or answers are invalid, or do not apply to this project.
    Usage,
    /// A file of the project has invalid content.
    InvalidFile,
    /// A file or stream could not be read or written.
    Io,
    /// git failed, or the repository lacks a required commit.
    Git,
    /// Another program or an agent failed.
    External,
    /// A bug in bridle.
    Internal,
    /// Under `--relay`, the command cannot continue until these requests are answered.
    Pending(Vec<Request>),
}

impl PartialEq for Error {
    fn eq(&self, other: &Self) -> bool {
        (&self.kind, &self.message, &self.hint) == (&other.kind, &other.message, &other.hint)
    }
}

impl Error {
    /// Creates an error. `hint` is required, so that every error names a next step.
    pub fn new(kind: ErrorKind, message: impl Display, hint: impl Display) -> Self {
        Self { kind, message: message.to_string(), hint: hint.to_string(), source: None }
    }

    /// Attaches the underlying error, for [`std::error::Error::source`].
    pub fn with_source(self, source: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self { source: Some(Arc::new(source)), ..self }
    }

    /// Ends a relayed run whose `requests` are unanswered.
    pub fn from_pending(requests: Vec<Request>) -> Self {
        let message = format!("{} request(s) are unanswered", requests.len());
        Self::new(ErrorKind::Pending(requests), message, "Run the command without --relay.")
    }

    /// The error of an operation that requires `directory` to be in a git repository.
    pub fn from_missing_repository(directory: &Path) -> Self {
        Self::new(
            ErrorKind::Git,
            format!("{} is not in a git repository", directory.display()),
            "Run `git init`, or select another project with -C DIR.",
        )
    }

    /// A failure to `verb` (such as "read" or "write") the file at `path`.
    pub fn from_io(verb: &str, path: impl AsRef<Path>, cause: &io::Error) -> Self {
        use io::ErrorKind as Kind;
        let hint = match cause.kind() {
            Kind::NotFound | Kind::NotADirectory | Kind::IsADirectory => "Check the path.",
            Kind::PermissionDenied | Kind::ReadOnlyFilesystem => "Check the file permissions.",
            Kind::StorageFull | Kind::QuotaExceeded => "Free disk space and run the command again.",
            Kind::InvalidData => "Save the file as UTF-8.",
            _ => "Fix the cause and run the command again.",
        };
        let hint = AccessError::from_error(cause).map_or(hint, AccessError::get_hint);
        let message = format!("cannot {verb} {}: {cause}", path.as_ref().display());
        // `io::Error` is not `Clone`.
        Self::new(ErrorKind::Io, message, hint)
            .with_source(io::Error::new(cause.kind(), cause.to_string()))
    }
}

/// A command's exit status, ordered by severity so that `max` combines two.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    /// 0: success, with no failing findings.
    Success,
    /// 1: there are findings, or a check failed.
    Findings,
    /// 2: the command, or a part of it, could not be completed.
    Failed,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}
