//! Starts this binary as a hook.

use std::io::Write;
use std::process::{Command, ExitCode, Output, Stdio};
use std::time::Duration;
use std::{env, thread};

use hooks::Response;
use rustix::process::{Signal, getpid, kill_process};
use serde_json::json;

/// The fixture, with a cleared environment and every stream piped.
pub fn create_hook_command(behaviour: &str) -> Command {
    let mut command = Command::new(env::current_exe().unwrap());
    command.env_clear().env("PATH", "/usr/bin:/bin").env("FIXTURE", behaviour);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// Kills this process after 150 s, so that a hook which hangs fails its test.
pub fn start_kill_timer() {
    thread::spawn(|| {
        thread::sleep(Duration::from_secs(150));
        kill_process(getpid(), Signal::KILL)
    });
}

/// Runs the `waits` fixture as a session leader, as Claude Code would.
pub fn run_as_session_leader() -> ExitCode {
    rustix::process::setsid().unwrap();
    crate::fixture::main("waits")
}

pub fn run_with_input(command: &mut Command, input: impl AsRef<[u8]>) -> Response {
    let mut child = command.spawn().unwrap();
    // A hook may stop reading early.
    let _ = child.stdin.take().unwrap().write_all(input.as_ref());
    convert_output(child.wait_with_output().unwrap())
}

pub fn convert_output(output: Output) -> Response {
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Response {
        stdout,
        stderr,
        code: output.status.code().expect("killed by a signal").try_into().unwrap(),
    }
}

/// Valid input for `event`, which is a tool, prompt or stop event.
pub fn create_input(event: &str) -> String {
    json!({ "hook_event_name": event, "tool_name": "Bash", "tool_input": { "command": "ls" }, "prompt": "hi" }).to_string()
}
