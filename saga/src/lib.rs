//! Async functions that yield typed effects, and run on real or mock handlers.
//!
//! A *saga* contains a program's logic and does no I/O. It yields *effects*, which are plain
//! values, and an [`Interpreter`] performs them. The same saga can therefore run with real
//! handlers, with mocks, or step by step.
//!
//! ```
//! use saga::prelude::*;
//! use saga::test::{Mocks, Steps};
//!
//! #[derive(Debug, Default)]
//! struct Counter { total: u64 }
//!
//! #[effect]
//! async fn add(a: u64, b: u64) -> u64 { a + b }
//!
//! #[saga(state = Counter)]
//! async fn count(step: u64) -> u64 {
//!     yield_!(Log::info("counting"));
//!     let before = yield_!(Select(|s: &Counter| s.total));
//!     let after = yield_!(Call(add(before, step)));
//!     if after > 100 { yield_!(Stop("too many")); }
//!     yield_!(Put(move |s: &mut Counter| s.total = after));
//!     after
//! }
//!
//! // With real handlers. Inside tokio, write `.run(count(3)).await`.
//! let run = Interpreter::new(Counter::default()).run_blocking(count(3));
//! assert_eq!(run.state.total, 3);
//!
//! // With one handler replaced.
//! let interpreter = Interpreter::new(Counter::default()).handle(|call: add| async move { call.b * 2 });
//! assert_eq!(interpreter.run_blocking(count(3)).outcome, Outcome::Returned(6));
//!
//! // Under mocks.
//! let run = Mocks::new().on(add(0, 3), 101).run_with(Counter::default(), count(3));
//! assert_eq!(run.outcome, Outcome::Stopped("too many".into()));
//! assert_eq!(run.trace.names(), ["Log", "Select", "add", "Stop"]);
//!
//! // Step by step.
//! let mut steps = Steps::with_state(Counter { total: 4 }, count(3));
//! steps.expect(Log::info("counting"));
//! steps.select();
//! steps.expect(Call(add(4, 3))).reply(7);
//! steps.put();
//! assert_eq!(steps.finish().state.total, 7);
//! ```
//!
//! # Effects
//!
//! | Yield | To |
//! |---|---|
//! | [`Call`] | do I/O, through an [`#[effect]`](macro@effect) function or one from [`io`] |
//! | another saga | run it as a child |
//! | [`Select()`], [`Put()`] | read and change the state |
//! | [`Log`] | write a line to stderr |
//! | [`Stop`], [`Complete`] | end the whole run |
//! | [`All()`], [`TryAll()`], [`Race()`] | run effects concurrently |
//! | [`Delay`], [`Timeout`], [`Retry()`] | sleep, time out, retry |
//! | [`Fork`], [`Join()`], [`Cancel()`] | run a task in the background |
//! | [`Defer`], [`Finally()`] | clean up on every exit path |
//!
//! Concurrency is structured: no task outlives the saga that started it, and a cancellation waits
//! for cleanup. All branches of a run share one task, and are scheduled cooperatively at their
//! yields.

// Lets this crate use its own macros.
extern crate self as saga;

mod canceller;
mod definition;
mod effect;
mod effects;
mod interpreter;
pub mod io;
mod log;
mod operation;
mod outcome;
mod recording;
mod surroundings;
mod sync;
pub mod test;
mod trace;
mod work;

#[doc(hidden)]
pub mod __private;

pub use bridle_saga_macros::{effect, saga};
pub use canceller::Canceller;
pub use definition::Saga;
pub use effect::{Effect, Fits, Needs, NoState, State};
pub use effects::{
    All, Backoff, Call, Cancel, Complete, Defer, Delay, Finally, Fork, Group, Halt, IntoGroup,
    Join, JoinError, Put, Race, Retry, Select, Stop, Task, TimedOut, Timeout, TryAll, TryGroup,
    Winner,
};
pub use interpreter::{Interpreter, Progress};
pub use log::{Level, Log};
pub use operation::{Codec, Operation};
pub use outcome::{Caller, Ending, Never, Outcome, Panic, Run};
pub use recording::Recorder;
pub use surroundings::Surroundings;
pub use trace::{EffectId, Ended, Entry, Event, Kind, Started, Status, Trace};
pub use work::Work;

/// The items needed to write and run a saga.
pub mod prelude {
    pub use bridle_saga_macros::{effect, saga};

    // Generated code finds the crate by this name, even in a crate that does not depend on it.
    #[doc(hidden)]
    pub use crate as saga;
    pub use crate::{
        All, Backoff, Call, Cancel, Complete, Defer, Delay, Ending, Finally, Fork, Interpreter,
        Join, Log, Outcome, Put, Race, Retry, Select, Stop, TimedOut, Timeout, TryAll, Winner,
        yield_,
    };
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/sagas.md")]
struct Guide;

#[cfg(doctest)]
#[doc = include_str!("../../docs/testing.md")]
struct TestingGuide;
