//! Parses a shell command line into the simple commands that it would run.
//!
//! - It runs nothing and does no I/O. A [`Word`] that depends on a run-time value, such as an
//!   environment variable, has `is_known == false`.
//! - Every branch is assumed to be taken, so the result is the commands that *may* run.
//! - Time and memory are linear in the input length: excessive expansion is an error. Recursion is
//!   bounded by [`MAX_DEPTH`].
//!
//! The parser is hand-written because it must never backtrack. `brush-parser` 0.4 takes seconds on
//! five nested `${a[`, and ends a `$(cat <<'EOF' ...)` commit message at its first `)`.

mod braces;
mod budget;
mod command;
mod context;
mod error;
mod exit_status;
mod find;
mod glob;
mod inline;
mod launch;
mod names;
mod options;
mod output;
mod parse;
mod syntax;
#[cfg(test)]
mod tests;
mod walk;
mod word;

pub use command::{Command, Input, Output, Redirection};
pub use context::ShellContext;
pub use error::{MAX_DEPTH, MAX_LENGTH, ParseError};
pub use names::NameSet;
pub use options::Options;
pub use word::{Channel, Word};

// Used by bridle's own crates, and not part of the API for hook authors.
#[doc(hidden)]
pub use self::{
    exit_status::{FailurePropagation, ShellOptions},
    find::FindCommand,
    glob::Glob,
    inline::{FunctionCall, InlineCode},
    launch::{GIT_VALUE_OPTIONS, skip_interpreters, skip_tool_launchers},
    parse::parse_spans,
    syntax::{Span, SpanKind},
    word::{MAX_DIRECTORY_BYTES, MAX_PATH_BYTES},
};

/// Returns the simple commands that `source` may run, in execution order.
///
/// A wrapper is followed by the command that it runs:
///
/// ```
/// use bridle_shell::{ShellContext, parse_commands};
///
/// let line = "cd web && sudo /usr/bin/npm ci # not yarn";
/// let commands = parse_commands(line, &ShellContext::default())?;
/// let programs: Vec<_> = commands.iter().map(|command| command.program()).collect();
/// assert_eq!(programs, ["cd", "sudo", "npm"]);
/// # Ok::<(), bridle_shell::ParseError>(())
/// ```
pub fn parse_commands(source: &str, context: &ShellContext) -> Result<Vec<Command>, ParseError> {
    if source.len() > MAX_LENGTH {
        return Err(ParseError::TooLong);
    }
    walk::list_commands(source.trim_start_matches('\u{feff}'), context)
}
