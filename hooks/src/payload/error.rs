//! The limits on a hook's input, and its errors.

use crate::EventKind;

/// The maximum input size, in bytes.
pub const MAX_INPUT: usize = 64 << 20;

/// The maximum nesting depth of the input.
pub const MAX_DEPTH: usize = 400;

/// An error in a hook's input.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InputError {
    /// Stdin is a terminal.
    #[error("stdin is a terminal; a hook expects a JSON event on stdin")]
    Terminal,
    /// Reading stdin failed.
    #[error("cannot read the input: {0}")]
    Unreadable(String),
    /// The input is empty or only whitespace.
    #[error("the input is empty")]
    Empty,
    /// The JSON ends before it is complete.
    #[error("the input is truncated at byte offset {0}")]
    Cut(usize),
    /// The input is longer than [`MAX_INPUT`].
    #[error("the input exceeds the limit of {} MiB", MAX_INPUT >> 20)]
    TooLarge,
    /// The input is nested deeper than [`MAX_DEPTH`].
    #[error("the input exceeds the nesting limit of {MAX_DEPTH} levels")]
    TooDeep,
    /// The input is not exactly one JSON object.
    #[error("the input is not a JSON object: {0}")]
    Syntax(String),
    /// The input has no event name, and the hook handles several events.
    #[error("the input has no `hook_event_name`")]
    Unnamed,
    /// The hook is registered for an event that it does not handle.
    #[error("this hook handles {expected} but was sent {found}; check where it is registered")]
    OtherEvent {
        /// The event that the hook handles.
        expected: EventKind,
        /// The event name in the input.
        found: String,
    },
    /// A required field of the event is missing or has the wrong type.
    #[error("the input does not match its event's schema: {0}")]
    Fields(String),
}
