//! The severity levels of findings.

use serde::{Deserialize, Serialize};

/// The severity of a finding, highest first. Checks use `Error` and `Warning`; reviews use the
/// others.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// A check failed.
    Error,
    /// A review finding that blocks the change.
    Blocker,
    /// A review finding that should be fixed.
    Major,
    /// A check finding that does not affect the exit code.
    Warning,
    /// A review finding that does not affect the exit code.
    Minor,
}

impl Severity {
    /// The name in reports.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Blocker => "blocker",
            Self::Major => "major",
            Self::Warning => "warning",
            Self::Minor => "minor",
        }
    }

    /// Whether a finding of this severity makes a command exit 1.
    pub fn is_failure(self) -> bool {
        self <= Self::Major
    }
}
