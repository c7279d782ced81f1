//! `Stop` and `Complete`: end the whole run from any depth.

use crate::interpreter::Scope;
use crate::{Effect, Kind, Never, Outcome, Work};

/// The effect that [`Stop`] and [`Complete`] return. Yielding it diverges.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use = "an effect does nothing until it is yielded"]
pub struct Halt {
    pub(crate) kind: Kind,
    pub(crate) text: String,
}

/// Ends the run as [`Outcome::Stopped`]. Other branches are cancelled, and cleanup runs.
///
/// ```
/// # use saga::prelude::*;
/// #[saga]
/// async fn parse(text: &str) -> u32 {
///     let Ok(number) = text.parse() else { yield_!(Stop("not a number")) };
///     number
/// }
///
/// let run = Interpreter::new(()).run_blocking(parse("x"));
/// assert_eq!(run.outcome, Outcome::Stopped("not a number".into()));
/// ```
pub fn Stop(reason: impl Into<String>) -> Halt {
    Halt { kind: Kind::Stop, text: reason.into() }
}

/// Ends the run as [`Outcome::Completed`]. Other branches are cancelled, and cleanup runs.
pub fn Complete(message: impl Into<String>) -> Halt {
    Halt { kind: Kind::Complete, text: message.into() }
}

impl<S: 'static> Effect<S> for Halt {
    type Output = Never;

    fn start<'a>(self, scope: Scope<'a>) -> Work<'a, Never>
    where
        Self: 'a,
    {
        scope.trace_instant(self.kind, &|| self.text.clone());
        scope.context().halt(match self.kind {
            Kind::Stop => Outcome::Stopped(self.text),
            _ => Outcome::Completed(self.text),
        });
        Work::never()
    }
}
