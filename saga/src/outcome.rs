//! The result of a run.

use std::any::Any;
use std::fmt::{self, Debug};

use crate::Trace;

/// A run that has ended.
#[derive(Debug)]
#[non_exhaustive]
pub struct Run<S, T> {
    /// The state, after all cleanup.
    pub state: S,
    /// How the run ended.
    pub outcome: Outcome<T>,
    /// Every effect, in a test or after [`Interpreter::traced`](crate::Interpreter::traced).
    /// Otherwise the trace is empty.
    pub trace: Trace,
}

impl<S, T> Run<S, T> {
    /// Returns the saga's return value. For tests.
    ///
    /// # Panics
    ///
    /// If the outcome is not [`Outcome::Returned`].
    #[track_caller]
    pub fn unwrap(self) -> T {
        let ending = match self.outcome {
            Outcome::Returned(value) => return value,
            Outcome::Completed(message) => format!("the run completed: {message}"),
            Outcome::Stopped(reason) => format!("the run was stopped: {reason}"),
            Outcome::Cancelled => "the run was cancelled".to_owned(),
            Outcome::Panicked(panic) => format!("the run panicked: {panic}"),
        };
        panic!("expected the saga to return, but {ending}\n\neffects:\n{}", self.trace)
    }
}

/// The reason that a run ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome<T> {
    /// The saga returned this value.
    Returned(T),
    /// A saga yielded [`Complete`](crate::Complete) with this message.
    Completed(String),
    /// A saga yielded [`Stop`](crate::Stop) with this reason.
    Stopped(String),
    /// The run was cancelled externally.
    Cancelled,
    /// A saga, a handler or a cleanup panicked.
    Panicked(Panic),
}

impl<T> Outcome<T> {
    /// Returns the value of [`Self::Returned`], or `None` for any other outcome.
    pub fn returned(self) -> Option<T> {
        match self {
            Self::Returned(value) => Some(value),
            _ => None,
        }
    }

    /// Converts the returned value, and leaves any other outcome unchanged.
    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Outcome<U> {
        match self {
            Self::Returned(value) => Outcome::Returned(convert(value)),
            Self::Completed(message) => Outcome::Completed(message),
            Self::Stopped(reason) => Outcome::Stopped(reason),
            Self::Cancelled => Outcome::Cancelled,
            Self::Panicked(panic) => Outcome::Panicked(panic),
        }
    }
}

/// The reason that a saga ended, which [`Finally`](crate::Finally()) passes to its closure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The saga returned a value other than an `Err`.
    Returned,
    /// The saga returned an `Err`.
    Failed,
    /// The saga lost a race or timed out, a sibling or a parent failed, or the saga or the run was
    /// cancelled.
    Cancelled,
    /// A saga in the run yielded `Stop`.
    Stopped,
    /// A saga in the run yielded `Complete`.
    Completed,
    /// A saga, a handler or a cleanup panicked.
    Panicked,
}

impl Ending {
    /// Whether the saga was ended before it could return.
    pub fn is_interrupted(self) -> bool {
        !matches!(self, Self::Returned | Self::Failed)
    }
}

/// The output type of an effect or a saga that never returns.
pub type Never = !;

/// A panic, with the chain of sagas that led to it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Panic {
    /// The panic message.
    pub message: String,
    /// The sagas that were running, innermost first.
    pub chain: Vec<Caller>,
}

/// A saga and its source location in a [`Panic`]'s call chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Caller {
    /// The saga's name.
    pub saga: &'static str,
    /// The source file that defines the saga.
    pub file: &'static str,
    /// The line of its latest yield, or of its name if it has not yielded.
    pub line: u32,
}

pub(crate) fn get_panic_message(payload: &(dyn Any + Send)) -> String {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    text.or(payload.downcast_ref::<&str>().copied())
        .unwrap_or("non-string panic payload")
        .to_owned()
}

impl fmt::Display for Panic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        for repeats in self.chain.chunk_by(|a, b| a == b) {
            let Caller { saga, file, line } = repeats[0];
            write!(f, "\n  in {saga} at {file}:{line}")?;
            if repeats.len() > 1 {
                write!(f, " ({} times)", repeats.len())?;
            }
        }
        Ok(())
    }
}

impl std::error::Error for Panic {}
