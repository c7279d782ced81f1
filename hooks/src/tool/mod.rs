//! Typed views of a tool call's input and response.
//!
//! A view is lossless: unknown keys are stored in `extra`, and serialized again when the view is
//! used to rewrite the call.
//!
//! ```
//! use hooks::PreToolUse;
//! use hooks::tool::{Bash, Tool};
//!
//! let event = PreToolUse::of(Bash::new("ls"));
//! assert!(matches!(event.tool(), Tool::Bash(bash) if bash.command == "ls"));
//! ```

mod any;
mod file;
mod planning;
mod shell;
mod web;

pub use any::{Mcp, Tool, ToolInput, ToolResponse};
pub use file::*;
pub use planning::*;
pub use shell::*;
pub use web::*;
