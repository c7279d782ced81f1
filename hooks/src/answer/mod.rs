//! The answers that a hook returns.
//!
//! An [`Answer`] is independent of the wire format. Only [`Response`] serializes it for each event,
//! so no answer can have the wrong schema or a `null`. An answer has a method only if its event
//! supports it; the traits in this module list those events.

mod capabilities;
mod methods;
mod parts;
mod response;
#[cfg(test)]
mod tests;
mod wire;

use std::fmt;
use std::marker::PhantomData;

pub use parts::Verdict;
pub(crate) use parts::{AnswerParts, add_line};
pub use response::Response;
pub(crate) use response::{EXIT_BLOCK, EXIT_ERROR};
pub(crate) use wire::WireAnswer;

use crate::EventKind;
use crate::event::*;
use crate::kind::with_events;
pub use capabilities::{
    Allows, Asks, Blocks, Denies, Elicits, Notifies, Rewrites, TakesContext, Titles, Watches,
};

/// A hook's answer to the event `E`. The default is no opinion, which prints nothing.
///
/// Each event's answer has an alias, such as [`PreToolUseAnswer`]. A hook on [`Event`] returns
/// plain `Answer`; convert any other answer to it with `into`.
///
/// ```compile_fail
/// // Claude Code would ignore this, so it does not compile.
/// hooks::SessionStartAnswer::block("no");
/// ```
#[must_use]
pub struct Answer<E = Event> {
    /// The event kind that this answer was created for.
    pub(crate) kind: Option<EventKind>,
    pub(crate) parts: AnswerParts,
    event: PhantomData<fn(E)>,
}

macro_rules! declare_answer_aliases {
    ($($event:ident => $answer:ident,)*) => {$(
        #[doc = concat!("The [`Answer`] to [`", stringify!($event), "`].")]
        pub type $answer = Answer<$event>;
    )*};
}
with_events!(declare_answer_aliases);

impl<E: HookEvent> Answer<E> {
    /// An empty answer, which leaves Claude Code's default behaviour unchanged.
    pub fn no_opinion() -> Self {
        Self { kind: E::KIND, parts: AnswerParts::default(), event: PhantomData }
    }

    /// Shows `text` to the user, and not to the model.
    pub fn message(text: impl Into<String>) -> Self {
        Self::no_opinion().with_message(text)
    }

    /// Also shows `text` to the user, after any earlier message.
    pub fn with_message(self, text: impl Into<String>) -> Self {
        self.update_parts(|parts| add_line(&mut parts.message, text.into()))
    }

    /// The answer's decision, if any.
    pub fn verdict(&self) -> Option<&Verdict> {
        self.parts.verdict.as_ref()
    }

    /// The reason, if the answer denies or blocks.
    pub fn refusal(&self) -> Option<&str> {
        match self.verdict()? {
            Verdict::Refuse(reason) => Some(reason),
            _ => None,
        }
    }

    /// The text added to the model's context.
    pub fn added_context(&self) -> Option<&str> {
        self.parts.specific.additional_context.as_deref()
    }

    /// The message shown to the user.
    pub fn shown_message(&self) -> Option<&str> {
        self.parts.message.as_deref()
    }

    /// The stdout, stderr and exit code of a hook process that returns this answer.
    pub fn to_response(&self) -> Response {
        Response::new(self.kind, self.parts.clone())
    }

    fn update_parts(mut self, update: impl FnOnce(&mut AnswerParts)) -> Self {
        update(&mut self.parts);
        self
    }

    fn from_verdict(verdict: Verdict) -> Self {
        Self::no_opinion().update_parts(|parts| parts.verdict = Some(verdict))
    }
}

impl<E: HookEvent> Default for Answer<E> {
    fn default() -> Self {
        Self::no_opinion()
    }
}

impl<E: OneEvent> From<Answer<E>> for Answer {
    fn from(answer: Answer<E>) -> Self {
        Self { kind: answer.kind, parts: answer.parts, event: PhantomData }
    }
}

impl<E> Clone for Answer<E> {
    fn clone(&self) -> Self {
        Self { kind: self.kind, parts: self.parts.clone(), event: PhantomData }
    }
}

/// Answers that have at most a message are equal regardless of their event kind.
impl<E> PartialEq for Answer<E> {
    fn eq(&self, other: &Self) -> bool {
        self.parts == other.parts && (self.kind == other.kind || self.parts.is_event_independent())
    }
}

impl<E> fmt::Debug for Answer<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let response = Response::new(self.kind, self.parts.clone());
        match [response.stdout.trim_end(), response.stderr.trim_end()].concat() {
            output if output.is_empty() => f.write_str("Answer(no opinion)"),
            output => write!(f, "Answer({output})"),
        }
    }
}
