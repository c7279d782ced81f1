//! Claude Code hooks as sagas: typed, testable, and fail-closed.
//!
//! A hook is a saga from an event to that event's [`Answer`], started by [`run`].
//!
//! ```no_run
//! use hooks::prelude::*;
//!
//! #[saga]
//! async fn protect_lock(event: PreToolUse) -> PreToolUseAnswer {
//!     match event.tool().edited_file() {
//!         Some(file) if file.ends_with("Cargo.lock") => Answer::deny("Run `cargo update` instead."),
//!         _ => Answer::no_opinion(),
//!     }
//! }
//!
//! fn main() -> ExitCode {
//!     hooks::run(protect_lock)
//! }
//! ```
//!
//! - An answer that Claude Code would ignore does not compile, and `no_opinion` prints nothing.
//! - The library owns stdout, so a hook's own output cannot corrupt its response.
//! - A hook that panics, times out or receives invalid input denies the tool call, with the cause.
//! - The binary registers itself: run it with `install`.
//!
//! [`Hook`] has the options, [`mod@test`] the test API, and [`settings`] the editor that `install`
//! uses.

pub mod answer;
mod cli;
pub mod event;
mod hook;
mod kind;
mod macros;
mod payload;
mod process;
mod recording;
mod schema;
pub mod settings;
pub mod test;
pub mod tool;

pub use answer::{Answer, Response, Verdict};
pub use bridle_shell as shell;
pub use event::{Common, Event, HookEvent};
pub use events_and_answers::*;
pub use hook::{Hook, run};
pub use kind::EventKind;
pub use payload::{InputError, MAX_DEPTH, MAX_INPUT, Payload};
pub use process::{BaseState, Channel, parse_input, read_input, validate_input};
pub use {saga, serde_json};

macro_rules! export_events {
    ($($event:ident => $answer:ident,)*) => {
        mod events_and_answers {
            pub use crate::answer::{$($answer),*};
            pub use crate::event::{$($event),*};
        }
    };
}
kind::with_events!(export_events);

/// The items needed to write a hook, including `saga`'s prelude.
///
/// `Stop` is both the event, as a type, and the effect, as a function.
pub mod prelude {
    pub use std::process::ExitCode;
    pub use std::time::Duration;

    pub use saga::prelude::*;

    pub use crate::events_and_answers::*;
    pub use crate::tool::{self, Tool, ToolResponse};
    pub use crate::{Answer, Event, EventKind, Hook, HookEvent, Verdict};
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/hooks.md")]
struct Guide;

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;
