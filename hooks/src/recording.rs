//! Saves each real invocation to its own file when `HOOKS_RECORD` names a directory.
//!
//! The first line is the event, so `head -1 FILE | hook` sends it again. The saga's calls follow,
//! and the last line is the response, unless the run was cancelled.

use std::path::PathBuf;
use std::time::UNIX_EPOCH;
use std::{env, fs, io, process};

use saga::Recorder;
use serde::{Deserialize, Serialize};

use crate::process::get_program_name;
use crate::{EventKind, HookEvent, Response};

#[derive(Serialize, Deserialize)]
pub(crate) struct RecordedResponse {
    /// The program name, which appears in error responses.
    pub hook: String,
    pub response: Response,
}

/// Starts recording `event` if `HOOKS_RECORD` is set. A recording error never changes the response.
pub(crate) fn start_recording(event: &impl HookEvent) -> Option<Recorder> {
    let dir = env::var_os("HOOKS_RECORD").filter(|dir| !dir.is_empty())?;
    let recorder = create_recorder(dir.into(), event.kind()).inspect_err(print_warning).ok()?;
    recorder.write_line(event);
    Some(recorder)
}

pub(crate) fn finish_recording(recorder: Recorder, response: Option<&Response>) {
    if let Some(response) = response {
        recorder
            .write_line(&RecordedResponse { hook: get_program_name(), response: response.clone() });
    }
    recorder.finish().unwrap_or_else(|error| print_warning(&error));
}

fn create_recorder(dir: PathBuf, kind: Option<EventKind>) -> io::Result<Recorder> {
    // A relative `dir` is resolved against the project, since the agent can change directory.
    let dir = PathBuf::from(env::var_os("CLAUDE_PROJECT_DIR").unwrap_or_default()).join(dir);
    fs::create_dir_all(&dir)?;
    let (time, event) =
        (UNIX_EPOCH.elapsed().unwrap_or_default(), kind.map_or("Unknown", EventKind::name));
    Recorder::create(dir.join(format!(
        "{}-{event}-{}-{}.jsonl",
        get_program_name(),
        time.as_millis(),
        process::id()
    )))
}

fn print_warning(error: &io::Error) {
    eprintln!("cannot record this invocation in HOOKS_RECORD: {error}");
}
