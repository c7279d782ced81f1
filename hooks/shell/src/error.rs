//! The limits of the parser, and its error type.

/// The maximum length of a command line, in bytes.
pub const MAX_LENGTH: usize = 4 << 20;

/// The maximum nesting depth of blocks, substitutions and wrappers.
pub const MAX_DEPTH: usize = 64;

/// The reason why a command line could not be parsed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseError {
    /// The length exceeds [`MAX_LENGTH`].
    #[error("the command line exceeds the length limit of 4 MiB")]
    TooLong,
    /// The nesting depth exceeds [`MAX_DEPTH`].
    #[error("the command line exceeds the nesting limit of {MAX_DEPTH} levels")]
    TooDeep,
    /// Variables, loops or wrappers expand beyond a limit that is proportional to the length.
    #[error("the command line expands to many times its own length")]
    TooMuchExpansion,
    /// A syntax error, with the expected token.
    #[error("the shell syntax is invalid: expected {0}")]
    Syntax(&'static str),
}

/// Returns `depth + 1`, or an error if that exceeds [`MAX_DEPTH`].
pub fn increment_depth(depth: usize) -> Result<usize, ParseError> {
    if depth < MAX_DEPTH { Ok(depth + 1) } else { Err(ParseError::TooDeep) }
}
