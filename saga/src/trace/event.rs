//! The events that an observer receives.

use std::fmt::{self, Write};
use std::panic::Location;
use std::time::Duration;

use super::format_truncated;

/// The start or the end of an effect.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// An effect has been yielded, and is about to run.
    Started(Started),
    /// An effect has ended. Every started effect ends exactly once.
    Ended(Ended),
}

/// The zero-based index of an effect in its run, in start order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EffectId(pub usize);

/// The start of an effect. It prints as one line, without indentation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Started {
    /// The effect's ID.
    pub id: EffectId,
    /// The enclosing saga or effect.
    pub parent: Option<EffectId>,
    /// The number of ancestors.
    pub depth: u32,
    /// The effect's kind.
    pub kind: Kind,
    /// The name of the saga or `#[effect]` function, or else of the kind.
    pub name: &'static str,
    /// The arguments as text. For a call, the first 200 bytes of its `Debug` form.
    pub detail: String,
    /// The location of the `yield_!` that started the effect.
    pub site: &'static Location<'static>,
    /// The time since the run began.
    pub at: Duration,
}

/// The end of an effect.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ended {
    /// The effect's ID.
    pub id: EffectId,
    /// Whether the effect finished or was cancelled.
    pub status: Status,
    /// For a call, the first 200 bytes of its output's `Debug` form.
    pub output: Option<String>,
    /// The time since the run began.
    pub at: Duration,
}

/// How an effect ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// The effect returned its output.
    Finished,
    /// The effect was cancelled, or the run ended first.
    Cancelled,
}

macro_rules! kinds {
    ($($kind:ident)*) => {
        /// The kinds of effect. `Finally` counts as `Defer`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[allow(missing_docs)]
        #[non_exhaustive]
        pub enum Kind { $($kind),* }

        impl Kind {
            /// The effect's name, as it is written in a saga.
            pub fn name(self) -> &'static str {
                match self { $(Self::$kind => stringify!($kind)),* }
            }
        }
    };
}

kinds!(Saga Call Select Put Log Stop Complete All TryAll Race Retry Timeout Delay Fork Join Cancel Defer);

impl fmt::Display for Started {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            Kind::Call => write!(f, "Call {}", OneLine(&self.detail)),
            _ if self.detail.is_empty() => f.write_str(self.name),
            _ => write!(
                f,
                "{} {}",
                self.name,
                OneLine(&format_truncated(&format_args!("{}", self.detail)))
            ),
        }
    }
}

/// Displays text with control characters escaped, so that it contains no line break or terminal
/// escape sequence.
pub(super) struct OneLine<'a>(pub(super) &'a str);

impl fmt::Display for OneLine<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character.is_control() {
            true => write!(f, "{}", character.escape_debug()),
            false => f.write_char(character),
        })
    }
}
