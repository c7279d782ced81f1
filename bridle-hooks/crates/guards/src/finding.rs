//! The result type of the guards, and helpers for its messages.

use std::fmt;

use bridle_shell::Command;
use serde::Serialize;

/// The response to a tool call, in increasing order of severity.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    /// Allow the call and send a warning to the model.
    Warn,
    /// Require the user's confirmation.
    Ask,
    /// Deny the call.
    Deny,
}

/// A problem that a guard found in a tool call.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct GuardFinding {
    /// The response that the finding requires.
    #[serde(rename = "stance")]
    pub decision: Decision,
    /// The guard's key in `[guards]`.
    pub guard: &'static str,
    /// The description of the problem.
    #[serde(rename = "why")]
    pub reason: String,
    /// The recommended alternative.
    #[serde(rename = "instead")]
    pub hint: String,
}

impl GuardFinding {
    /// Creates a finding that denies the call.
    pub fn deny(guard: &'static str, reason: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { decision: Decision::Deny, guard, reason: reason.into(), hint: hint.into() }
    }

    /// Creates a finding that requires the user's confirmation.
    pub fn ask(guard: &'static str, reason: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { decision: Decision::Ask, ..Self::deny(guard, reason, hint) }
    }
}

impl fmt::Display for GuardFinding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "bridle ({}): {}\n{}", self.guard, self.reason, self.hint)
    }
}

/// Formats `text` in backticks on one line, truncated to `MAX_QUOTED_BYTES`.
pub fn quote_truncated(text: &str) -> String {
    const MAX_QUOTED_BYTES: usize = 120;
    let truncated =
        text[..text.floor_char_boundary(MAX_QUOTED_BYTES)].replace(char::is_control, " ");
    format!("`{truncated}{}`", if text.len() > MAX_QUOTED_BYTES { "…" } else { "" })
}

/// Formats a message as `command` followed by `predicate`.
pub fn format_reason(command: &Command, predicate: &str) -> String {
    match command.to_command_line().as_str() {
        "" => format!("A redirection {predicate}."),
        line => format!("{} {predicate}.", quote_truncated(line)),
    }
}
