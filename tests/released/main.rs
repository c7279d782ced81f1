//! Recordings written by version 0.1.0 must replay.
//!
//! A recording stores the name and `Debug` form of each call and the JSON form of each output, so a
//! change to any of them fails here. Fix the library; never regenerate a file in `recordings/`.

#[expect(dead_code, reason = "the example's `main` is not called")]
#[path = "../../examples/git_context.rs"]
mod git_context;
mod io_calls;

use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use hooks::Hook;
use pretty_assertions::assert_eq;
use saga::test::Mocks;
use serde_json::json;

fn get_recording_path(file_name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/recordings").join(file_name)
}

#[test]
fn a_recording_of_every_io_call_replays() {
    let run = Mocks::replay(get_recording_path("io_calls.jsonl")).run(io_calls::call_all());
    assert_eq!(run.unwrap(), Ok(UNIX_EPOCH + Duration::new(1_799_518_558, 91_157_817)));
}

#[test]
fn a_hook_recording_replays() {
    let run =
        Hook::new(git_context::add_git_context).replay(get_recording_path("git_context.jsonl"));
    let context =
        "Branch:\nmain\nUncommitted changes:\n?? notes.txt\nLatest commits:\na445030 Start";
    let output = json!({ "hookEventName": "SessionStart", "additionalContext": context });
    assert_eq!(run.response.json(), json!({ "hookSpecificOutput": output }));
}
