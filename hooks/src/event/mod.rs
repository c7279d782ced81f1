//! The input of each event. Fields have the names that Claude Code gives them.
//!
//! Every event is also exported from the crate root. Their field types are exported only here.

mod agent;
mod any;
mod common;
mod interaction;
mod session;
#[cfg(test)]
mod tests;
mod tool_call;
mod workspace;

pub use agent::*;
pub use any::{Event, HookEvent, OneEvent, UnknownEvent};
pub use common::{Common, ContextWindow, Effort, PermissionMode};
pub use interaction::*;
pub use session::*;
pub use tool_call::*;
pub use workspace::*;
