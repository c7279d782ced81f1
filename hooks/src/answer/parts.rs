//! The contents of an answer, independent of its event and wire format.

use super::wire::HookSpecificOutput;
use crate::event::PermissionUpdate;

/// An answer's decision on the event's action.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// The action runs without a permission prompt.
    Allow,
    /// The action requires confirmation, and the prompt shows this reason.
    Ask(String),
    /// A print-mode run ends with the call pending.
    Defer,
    /// The action is denied or blocked, with this reason.
    Refuse(String),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct AnswerParts {
    pub verdict: Option<Verdict>,
    /// The message shown to the user.
    pub message: Option<String>,
    pub terminal_sequence: Option<String>,
    /// The reason for ending the turn.
    pub stop_reason: Option<String>,
    /// For the events that read stdout as plain text.
    pub plain_text: Option<String>,
    pub permissions: Option<Vec<PermissionUpdate>>,
    pub specific: Box<HookSpecificOutput>,
}

impl AnswerParts {
    /// Whether every field except `message` is empty.
    pub fn is_event_independent(&self) -> bool {
        *self == Self { message: self.message.clone(), ..Self::default() }
    }
}

pub(crate) fn add_line(text: &mut Option<String>, line: String) {
    match text {
        _ if line.is_empty() => {}
        Some(text) => text.extend(["\n", &line]),
        None => *text = Some(line),
    }
}
