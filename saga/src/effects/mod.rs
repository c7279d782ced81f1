//! The interpreter's built-in effects, one file for each family.
//!
//! Each effect's constructor has tuple struct syntax. A constructor that converts or constrains its
//! argument is a function with the effect's name.

#![allow(non_snake_case)]

mod all;
mod call;
mod defer;
mod fork;
mod group;
mod halt;
mod log;
mod race;
mod retry;
mod state;
mod time;

pub use all::{All, TryAll};
pub use call::Call;
pub use defer::{Defer, Finally};
pub use fork::{Cancel, Fork, Join, JoinError, Task};
pub(crate) use group::for_tuples;
pub use group::{Group, IntoGroup, TryGroup, Winner};
pub use halt::{Complete, Halt, Stop};
pub use race::Race;
pub use retry::{Backoff, Retry};
pub use state::{Put, Select};
pub use time::{Delay, TimedOut, Timeout};
