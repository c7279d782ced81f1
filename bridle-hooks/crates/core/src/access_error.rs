//! The reasons for denying access to a path.

use std::io;

/// The reason that a path is not read or written. A `target` is the path with symlinks resolved.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AccessError {
    /// The path resolves to a location outside the project.
    #[error("the path resolves outside the project, to {target}")]
    Outside {
        /// The absolute path.
        target: String,
    },
    /// The path resolves to a location inside a `.git` directory.
    #[error("the path resolves into the git directory, to {target}")]
    GitDirectory {
        /// The path relative to the project's root.
        target: String,
    },
    /// The path is a secret file, or resolves to one.
    #[error("the path resolves to the secret file {target}")]
    Secret {
        /// The path relative to the project's root.
        target: String,
    },
    /// The path contains a symlink, and the operation allows none.
    #[error("{link} is a symlink")]
    Symlink {
        /// The symlink's path.
        link: String,
    },
    /// The path is a symlink whose target does not exist.
    #[error("the symlink target {target} does not exist")]
    Dangling {
        /// The symlink's text.
        target: String,
    },
    /// The path is a directory, a FIFO or a device.
    #[error("the path is not a regular file")]
    NotRegular,
    /// The file is larger than the caller's limit.
    #[error("file size {size} bytes exceeds the limit of {max_bytes} bytes")]
    TooLarge {
        /// The file size in bytes.
        size: u64,
        /// The limit in bytes.
        max_bytes: u64,
    },
}

impl AccessError {
    /// The denial reason that `error` wraps, if any.
    pub fn from_error(error: &io::Error) -> Option<&Self> {
        error.get_ref()?.downcast_ref()
    }

    /// The suggested fix.
    pub fn get_hint(&self) -> &'static str {
        match self {
            Self::TooLarge { .. } => "Reduce the file's size.",
            _ => "Remove the file, or replace it with a regular file inside the project.",
        }
    }
}

impl From<AccessError> for io::Error {
    fn from(refusal: AccessError) -> Self {
        let kind = match refusal {
            AccessError::TooLarge { .. } => io::ErrorKind::FileTooLarge,
            _ => io::ErrorKind::InvalidInput,
        };
        Self::new(kind, refusal)
    }
}
