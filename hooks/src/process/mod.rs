//! Runs a saga as a hook's process.
//!
//! - Exactly one response is sent, and nothing else reaches the real stdout.
//! - After any failure, that response is sent by the deadline and names the cause.
//! - The fast path costs one idle thread. No runtime is built unless an effect needs it.

mod channel;
mod early_output;
mod error;
mod input;
mod policy;
mod serve;
mod watchdog;

pub use channel::Channel;
pub(crate) use error::{HookError, get_program_name};
pub use input::{BaseState, parse_input, read_input, validate_input};
pub(crate) use policy::{EventInfo, Policy};
pub(crate) use serve::serve_event;
pub(crate) use watchdog::CLEANUP_TIMEOUT;
