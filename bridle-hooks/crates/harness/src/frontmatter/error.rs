//! Errors in frontmatter.

/// An error that makes Claude Code drop some or all frontmatter keys.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum FrontmatterError {
    /// Text precedes the opening fence, or the fence is not exactly `---`.
    #[error("its frontmatter does not open with exactly --- on line 1")]
    NotOnFirstLine { line: usize },
    #[error("its frontmatter has no closing ---")]
    Unclosed,
    /// A `---` inside a value or comment closes the frontmatter. Earlier keys may still be parsed.
    #[error("the --- inside line {line} ends its frontmatter")]
    EndsEarly { line: usize },
    /// The source is not valid YAML, or not a mapping.
    #[error("its frontmatter is not valid YAML at line {line}: {message}")]
    Invalid { line: usize, message: String },
}

impl FrontmatterError {
    /// The line number to report.
    pub fn line(&self) -> usize {
        match self {
            Self::Unclosed => 1,
            Self::NotOnFirstLine { line }
            | Self::EndsEarly { line }
            | Self::Invalid { line, .. } => *line,
        }
    }
}
