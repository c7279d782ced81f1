//! The errors of the hook binary's commands.

use crate::settings;

#[derive(Debug, PartialEq, thiserror::Error)]
pub(super) enum Error {
    #[error("{0}; see `--help`")]
    Usage(String),
    #[error(transparent)]
    Io(#[from] saga::io::Error),
    #[error("{}, {problem}. The file is unchanged; fix that and try again", file.display())]
    Settings { file: std::path::PathBuf, problem: settings::Problem },
    #[error("the command was aborted: {0}")]
    Aborted(String),
}
