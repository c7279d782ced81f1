//! The harness model: the contents of `CLAUDE.md` and `.claude/`, and when Claude Code loads them.
//!
//! - Parsing matches Claude Code's, quirks included: a YAML error that widens a rule's scope there
//!   widens it here.
//! - Loading never fails. Unreadable and ignored files are listed in [`Harness::ignored`].
//! - Paths are relative to the project root and use `/`. Line numbers start at 1.
//! - All file access goes through a [`FileTree`], so this crate does no I/O.

mod agent;
mod document;
mod excludes;
pub mod frontmatter;
mod ignored;
mod imports;
mod loader;
mod loading;
mod markdown;
mod model;
mod rule;
mod scope;
mod skill;
mod tree;

#[cfg(test)]
mod tests;

pub use agent::Agent;
pub use document::{Document, Instructions};
pub use frontmatter::Frontmatter;
pub use ignored::{IgnoreReason, IgnoredFile};
pub use imports::{Import, ImportOutcome};
pub use loader::{AncestorDirectory, Loader, Session, find_nested_bases};
pub use loading::{ContextItem, ContextItemKind, LoadTrigger};
pub use markdown::find_import_offsets;
pub use model::Harness;
pub use rule::Rule;
pub use scope::{Scope, ScopeSet, expand_braces, normalize_dot_prefix, split_globs};
pub use skill::Skill;
pub use tree::{DirectoryEntry, EntryKind, FileTree, MemoryTree, ResolvedPath};

/// The size limit for a harness file.
pub const MAX_FILE_BYTES: u64 = 4 << 20;
