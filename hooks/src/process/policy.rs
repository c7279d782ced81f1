//! Maps a saga's outcome to the response for Claude Code. Real runs and tests share this module.
//!
//! Recordings store the messages built here, so changing their text breaks replay.

use std::time::Duration;

use saga::Outcome;

use super::error::{HookError, get_program_name};
use crate::answer::{AnswerParts, add_line};
use crate::{Answer, EventKind, HookEvent, Response, Verdict};

/// The options set on a [`Hook`](crate::Hook).
#[derive(Debug, Clone, Copy)]
pub(crate) struct Policy {
    pub deadline: Duration,
    pub fail_open: bool,
    pub block_repeatedly: bool,
}

impl Default for Policy {
    fn default() -> Self {
        Self { deadline: Duration::from_secs(10), fail_open: false, block_repeatedly: false }
    }
}

/// The event fields that [`Policy`] needs after the event has been moved into the saga.
#[derive(Debug, Clone, Copy)]
pub(crate) struct EventInfo {
    pub kind: Option<EventKind>,
    pub stop_hook_active: bool,
}

impl EventInfo {
    pub fn from_event(event: &impl HookEvent) -> Self {
        Self { kind: event.kind(), stop_hook_active: event.stop_hook_active() }
    }
}

impl Policy {
    /// The response for a saga that ended as `outcome`.
    pub fn build_response<E>(
        &self,
        event_info: EventInfo,
        outcome: Outcome<Answer<E>>,
    ) -> Response {
        let kind = event_info.kind;
        let mut parts = match outcome {
            Outcome::Returned(answer) => match answer.kind {
                Some(answer_kind)
                    if answer.kind != kind && !answer.parts.is_event_independent() =>
                {
                    return self.build_error_response(kind, &HookError::WrongEvent(answer_kind));
                }
                _ => answer.parts,
            },
            Outcome::Stopped(reason) => {
                AnswerParts { stop_reason: Some(reason), ..AnswerParts::default() }
            }
            Outcome::Completed(message) => Answer::<crate::Event>::message(message).parts,
            Outcome::Panicked(panic) => {
                return self.build_error_response(kind, &HookError::Panic(panic.to_string()));
            }
            Outcome::Cancelled => return self.build_error_response(kind, &HookError::Terminated),
        };
        if event_info.stop_hook_active && !self.block_repeatedly {
            convert_block_to_message(&mut parts);
        }
        Response::new(kind, parts)
    }

    /// The response for `error`: a denial if `kind` gates a tool, otherwise a non-blocking error.
    pub fn build_error_response(&self, kind: Option<EventKind>, error: &HookError) -> Response {
        let name = get_program_name();
        let message = format!("The hook `{name}` failed: {error}");
        if !kind.is_some_and(EventKind::gates_tool) {
            return Response::from_error(message);
        }
        // Both exit with 0, since `onFailure: "block"` would turn any other code into a denial.
        let verdict = (!self.fail_open).then(|| {
            Verdict::Refuse(format!("The hook `{name}` failed, so this call is refused: {error}"))
        });
        let response = Response::new(
            kind,
            AnswerParts { verdict, message: Some(message.clone()), ..AnswerParts::default() },
        );
        Response { stderr: message + "\n", ..response }
    }
}

/// Moves the block reason and added context to the user message, since either continues the turn.
fn convert_block_to_message(parts: &mut AnswerParts) {
    let reason = match parts.verdict.take() {
        Some(Verdict::Refuse(reason)) => Some(reason),
        _ => None,
    };
    for feedback in reason.into_iter().chain(parts.specific.additional_context.take()) {
        add_line(&mut parts.message, format!("A hook still objects to stopping: {feedback}"));
    }
}
