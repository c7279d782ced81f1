//! Reads, checks and edits the text of a Claude Code `settings.json`. Nothing here does I/O.
//!
//! - A merge only adds. It preserves values, order, indentation, byte-order mark and line endings.
//! - A file that Claude Code would discard is never edited, and never produced.
//! - A failed edit leaves the text unchanged.
//!
//! ```
//! use hooks::settings::Settings;
//! use serde_json::json;
//!
//! let mut settings = Settings::parse("{\n\t\"model\": \"opus\"\n}\n")?;
//! let merged = settings.merge(&json!({ "model": "haiku", "verbose": true }))?;
//! assert_eq!(settings.text(), "{\n\t\"model\": \"opus\",\n\t\"verbose\": true\n}\n");
//! assert_eq!(merged.added[0].to_string(), "verbose: true");
//! assert_eq!(merged.kept, ["model"]);
//! # Ok::<(), hooks::settings::Problem>(())
//! ```

mod document;
mod handler;
mod keys;
mod merge;
mod misplaced_hooks;
mod permission;
mod problem;
mod schema;
mod splice;
#[cfg(test)]
mod tests;
mod tree;
mod validate;

pub use document::{Settings, validate};
pub use handler::{Handler, Registered};
pub use merge::{Addition, Merged};
pub use problem::{Consequence, Problem};
