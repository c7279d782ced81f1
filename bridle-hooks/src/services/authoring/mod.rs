//! Generates and edits harness files.
//!
//! - Generated text is parsed by the harness model before it is written, and rejected unless it
//!   round-trips. One YAML error would make Claude Code load a rule in every session.
//! - User input is escaped, both in YAML and in a body, which Claude Code scans for imports and
//!   shell commands.
//! - An edit to an existing file changes only the affected lines.

pub mod author;
mod check_flags;
mod citations;
pub mod drafting;
mod edit;
mod globs;
mod new_file;
mod prose;
mod rule;
mod skill;
mod yaml;

#[cfg(test)]
mod tests;

pub use check_flags::CheckFlags;
pub use citations::{find_missing_paths, is_existing_path};
pub use edit::{append_list_item, set_frontmatter_key, update_list_item};
pub use globs::{Coverage, parse_globs};
pub use new_file::NewFile;
pub use prose::escape_prose;
pub use rule::{NewRule, list_entry_errors, validate_entry};
pub use skill::{Body, NewSkill};
