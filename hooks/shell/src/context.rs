//! The input of the parser besides the command line.

use std::path::PathBuf;

/// The initial state of the shell. Words that depend on a `None` field are unknown.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ShellContext {
    /// The working directory, as an absolute path.
    pub dir: Option<PathBuf>,
    /// The user's home directory.
    pub home: Option<PathBuf>,
    /// The root directory of the repository.
    pub root: Option<PathBuf>,
}
