//! A simple command with its environment, working directory and streams.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use compact_str::CompactString;

use super::{Channel, Word};

/// Exported variables and their values, oldest first. Copy-on-write, shared between commands.
pub type Environment = Arc<Vec<Arc<(CompactString, CompactString)>>>;

/// One program with its arguments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Command {
    /// The program and its arguments. Empty for a bare redirection such as `> log`.
    pub words: Box<[Word]>,
    pub(crate) env: Environment,
    /// The working directory, if known.
    pub dir: Option<Arc<Path>>,
    /// Whether the command runs in a container or on another machine.
    pub is_remote: bool,
    /// Whether this is a wrapper, such as `sudo`, that only runs the commands listed after it.
    pub is_wrapper: bool,
    /// The source of standard input.
    pub input: Input,
    /// The destination of standard output.
    pub output: Output,
    /// The output redirections to files.
    pub redirections: Box<[Redirection]>,
    /// The text that the command writes to a file, if statically known, as for `echo`.
    pub output_text: Option<Box<str>>,
    /// The index of a command that must have succeeded for this one to run, as after `&&`.
    pub prerequisite: Option<usize>,
}

/// The source of a command's standard input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    /// The standard input of the shell.
    Inherited,
    /// `< file`
    File(Arc<Word>),
    /// A here-document or a here-string.
    Heredoc(Arc<Word>),
    /// Another command's output.
    Channel(Channel),
}

/// The destination of a command's standard output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    /// The standard output or standard error of the shell, which its caller sees.
    Inherited,
    /// A file, including `/dev/null`.
    Redirected,
    /// Another command, or a variable.
    Channel(Channel),
}

/// A file written by `>` or `>>`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Redirection {
    /// The target file.
    pub file: Word,
    /// Whether the operator is `>>`.
    pub appends: bool,
    /// Whether the file receives standard output.
    pub is_stdout: bool,
}

impl Command {
    /// The program name, without its directory, `.exe` or an `@version` suffix.
    pub fn program(&self) -> &str {
        let name = self.words.first().map_or("", Word::file_name);
        let name = name.strip_suffix(".exe").unwrap_or(name);
        &name[..name.bytes().position(|byte| byte == b'@').unwrap_or(name.len())]
    }

    /// The words after the program.
    pub fn args(&self) -> &[Word] {
        self.words.get(1..).unwrap_or_default()
    }

    /// Whether the command has no arguments and no here-document, and so cannot name a file.
    pub fn has_no_arguments(&self) -> bool {
        self.args().is_empty() && !matches!(self.input, Input::Heredoc(_))
    }

    /// The environment variables that the command line exports to this command, oldest first.
    pub fn iter_env(&self) -> impl Iterator<Item = (&str, &str)> {
        self.env.iter().map(|variable| (variable.0.as_str(), variable.1.as_str()))
    }

    /// Returns the value that the command line exports for the environment variable `name`.
    pub fn get_env(&self, name: &str) -> Option<&str> {
        self.iter_env().find(|&(key, _)| key == name).map(|(_, value)| value)
    }

    /// Resolves `word` against the working directory. Returns `None` if either is unknown.
    pub fn resolve_path(&self, word: &Word) -> Option<PathBuf> {
        word.to_normalized_path(self.dir.as_deref())
    }

    /// Joins the words with spaces, for display.
    pub fn to_command_line(&self) -> String {
        Word::join(&self.words, " ").text.into()
    }
}
