//! Parses a hook's input into a JSON object.
//!
//! Parsing stops at [`MAX_DEPTH`] and [`MAX_INPUT`], so no input can exhaust the stack or memory.

mod error;
mod reader;
#[cfg(test)]
mod tests;

use std::io::Read;

pub use error::{InputError, MAX_DEPTH, MAX_INPUT};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::EventKind;

/// A hook's input as a JSON object, not yet typed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Payload(pub Map<String, Value>);

impl Payload {
    /// Parses one JSON object.
    ///
    /// # Errors
    /// If `input` is not one JSON object, or exceeds [`MAX_INPUT`] or [`MAX_DEPTH`].
    pub fn parse(mut input: &[u8]) -> Result<Self, InputError> {
        let (payload, result) = Self::parse_partial(&mut input);
        result.map(|()| payload)
    }

    /// Parses `input` up to the first error. The members before the error may include the event
    /// name, which selects the format of the denial.
    pub(crate) fn parse_partial(input: &mut dyn Read) -> (Self, Result<(), InputError>) {
        let mut members = Map::new();
        let result = reader::read_object(input, &mut members);
        (Self(members), result)
    }

    /// The value of `hook_event_name`.
    pub fn event_name(&self) -> Option<&str> {
        self.0.get("hook_event_name")?.as_str()
    }

    /// Infers the event name of manually written input from its keys.
    pub(crate) fn infer_event_name(&self) -> Option<&'static str> {
        let has_key = |key| self.0.contains_key(key);
        let kind =
            if has_key("tool_response") { EventKind::PostToolUse } else { EventKind::PreToolUse };
        has_key("tool_name").then_some(kind.name())
    }
}
