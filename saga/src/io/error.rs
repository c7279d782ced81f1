//! The error type of the I/O effects.

use std::fmt::Display;
use std::io::{self, ErrorKind};

use serde::{Deserialize, Serialize};

/// The failure of an effect in this module. Unlike `std::io::Error`, it names the failed operation,
/// and can be cloned, compared and recorded.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
#[error("{message}")]
pub struct Error {
    /// The error category.
    #[serde(with = "kind_by_name")]
    pub kind: ErrorKind,
    /// The attempted operation and the cause of its failure.
    pub message: String,
}

impl Error {
    /// Creates an error, for use in a mock.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    /// Creates an error with the message `cannot {action}: {cause}`.
    pub(super) fn from_io_error(action: impl Display, cause: &io::Error) -> Self {
        Self::new(cause.kind(), format!("cannot {action}: {cause}"))
    }
}

impl From<ErrorKind> for Error {
    fn from(kind: ErrorKind) -> Self {
        Self::new(kind, kind.to_string())
    }
}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        Self::new(error.kind, error)
    }
}

mod kind_by_name {
    use std::io::ErrorKind::{self, *};

    use serde::{Deserialize, Deserializer, Serializer};

    /// The kinds that stable Rust can name. Any other kind deserializes as `Other`.
    #[rustfmt::skip]
    const KINDS: &[ErrorKind] = &[
        AddrInUse, AddrNotAvailable, AlreadyExists, ArgumentListTooLong, BrokenPipe,
        ConnectionAborted, ConnectionRefused, ConnectionReset, CrossesDevices, Deadlock,
        DirectoryNotEmpty, ExecutableFileBusy, FileTooLarge, HostUnreachable, Interrupted,
        InvalidData, InvalidFilename, InvalidInput, IsADirectory, NetworkDown, NetworkUnreachable,
        NotADirectory, NotConnected, NotFound, NotSeekable, OutOfMemory, PermissionDenied,
        QuotaExceeded, ReadOnlyFilesystem, ResourceBusy, StaleNetworkFileHandle, StorageFull,
        TimedOut, TooManyLinks, UnexpectedEof, Unsupported, WouldBlock, WriteZero,
    ];

    pub(super) fn serialize<S: Serializer>(
        kind: &ErrorKind,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{kind:?}"))
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<ErrorKind, D::Error> {
        let name = String::deserialize(deserializer)?;
        Ok(KINDS.iter().copied().find(|kind| format!("{kind:?}") == name).unwrap_or(Other))
    }
}
