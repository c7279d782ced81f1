//! The errors that prevent a hook from responding.

use std::time::Duration;
use std::{env, io, path};

use crate::{EventKind, InputError};
/// Recordings store the messages of `Panic` and `WrongEvent`, so changing them breaks replay.
#[derive(Debug, thiserror::Error)]
pub(crate) enum HookError {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error("process setup failed: {0}")]
    Start(#[from] io::Error),
    #[error("it panicked: {0}")]
    Panic(String),
    #[error("the saga returned no answer within its deadline of {0:?}")]
    Deadline(Duration),
    #[error("the process received SIGTERM or SIGINT before it wrote a response")]
    Terminated,
    #[error("the process exited before it wrote a response")]
    Exited,
    #[error("it gave an answer that is meant for {0}")]
    WrongEvent(EventKind),
}

/// The file name in `argv[0]`, which identifies the hook in error messages.
pub(crate) fn get_program_name() -> String {
    let program = path::PathBuf::from(env::args_os().next().unwrap_or_default());
    program.file_name().unwrap_or("hook".as_ref()).to_string_lossy().into_owned()
}
