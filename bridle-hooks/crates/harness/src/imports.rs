//! `@path` imports in instruction files and rules.

use super::IgnoreReason;

/// The maximum length of an import chain in Claude Code.
pub const MAX_IMPORT_DEPTH: usize = 4;

/// One `@path`. Prose such as `@scope/package` also counts, with the outcome `Missing`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Import {
    /// The path of the importing document.
    pub from: String,
    /// The line number in that document.
    pub line: usize,
    /// The source text, including `@` and excluding trailing punctuation.
    pub source_text: String,
    /// The resolved path: relative to the root, or starting with `/`, `~` or `..`.
    pub path: String,
    /// Whether the target loads.
    pub outcome: ImportOutcome,
}

/// The result of resolving an import. Only `Loaded` loads a file. Claude Code reports no failure.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ImportOutcome {
    /// Loads the document with this [`Document::canonical_path`](crate::Document::canonical_path).
    Loaded(String),
    /// The target does not exist.
    Missing,
    /// The target is a directory.
    Directory,
    /// The target is outside the project.
    Outside,
    /// Claude Code does not treat the target's extension, such as `.mdc` or `.png`, as text.
    NotText,
    /// The import chain is longer than four files.
    TooDeep,
    /// The target is this secret file, or a symlink to it. The file is not loaded into the harness.
    Secret(String),
    /// The file is excluded or cannot be read.
    Ignored(IgnoreReason),
}
