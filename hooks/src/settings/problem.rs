//! An error in a settings file, and its consequence in Claude Code.

/// An error in a settings file.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct Problem {
    /// The 1-based line number.
    pub line: usize,
    /// The invalid entry, such as `hooks.PreToolUse.0.matcher`; empty for a syntax error.
    pub path: String,
    /// The error message, which names the entry.
    pub message: String,
    /// How Claude Code handles the error.
    pub consequence: Consequence,
}

/// How much of a settings file Claude Code ignores because of a [`Problem`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Consequence {
    /// Only the file's deny rules and sandbox settings still apply, as far as Claude Code can parse
    /// them. Version 2.1.358 drops those too.
    FileDiscarded,
    /// The entry is ignored, and the rest of the file applies.
    EntrySkipped,
}

impl Problem {
    pub(super) fn from_syntax_error(line: usize, message: impl Into<String>) -> Self {
        Self {
            line,
            path: String::new(),
            message: message.into(),
            consequence: Consequence::FileDiscarded,
        }
    }

    /// Whether the consequence is [`Consequence::FileDiscarded`].
    pub fn discards_file(&self) -> bool {
        self.consequence == Consequence::FileDiscarded
    }
}
