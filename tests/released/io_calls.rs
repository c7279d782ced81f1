//! The saga of `recordings/io_calls.jsonl`. It asserts on each output that the replay decodes.

use std::io::ErrorKind;
use std::path::Path;
use std::time::{Duration, SystemTime};

use pretty_assertions::assert_eq;
use saga::io::{self, Bytes, Command, Http, McpCall, Output, ToolResult};
use saga::prelude::*;
use serde_json::json;

const SHORT_TIMEOUT: Duration = Duration::from_millis(50);
const LONG_TIMEOUT: Duration = Duration::from_secs(30);
const NON_UTF8_BYTES: &[u8] = b"\xff\x00\xfe";

/// Yields every call of `saga::io`, and returns the output of `io::now`.
#[saga]
pub async fn call_all() -> Result<SystemTime, io::Error> {
    yield_!(call_files())?;
    yield_!(call_commands())?;
    yield_!(call_http())?;
    yield_!(call_mcp())?;
    yield_!(call_with_timers())?;
    yield_!(call_system())
}

#[saga]
async fn call_files() -> Result<(), io::Error> {
    yield_!(Call(io::create_dir("output")))?;
    yield_!(Call(io::write_file("output/text", "é\n")))?;
    yield_!(Call(io::write_file("output/binary", NON_UTF8_BYTES)))?;
    assert_eq!(yield_!(Call(io::read_file("output/text")))?, "é\n");
    assert_eq!(yield_!(Call(io::read_bytes("output/binary")))?, Bytes::from(NON_UTF8_BYTES));
    yield_!(Call(io::remove_file("output/text")))?;
    assert_eq!(yield_!(Call(io::exists("output/text"))), Ok(false));
    Ok(())
}

#[saga]
async fn call_commands() -> Result<(), io::Error> {
    let with_every_option = Command::shell("cat; echo $GREETING >&2")
        .dir("output")
        .env_clear()
        .env("GREETING", "hello")
        .env("API_TOKEN", "placeholder")
        .env_remove("PAGER")
        .stdin("input\n")
        .timeout(LONG_TIMEOUT)
        .merge_stderr()
        .max_output(100)
        .keep_end();
    assert_eq!(yield_!(Call(with_every_option))?, Output::ok("input\nhello\n"));

    let failing = Command::shell("echo failed >&2; exit 3").streamed();
    assert_eq!(yield_!(Call(failing))?, Output::failed(3, "failed\n"));
    let truncated = Command::new("seq").arg("100").max_output(4).streamed_to_stderr();
    assert!(yield_!(Call(truncated))?.truncated);
    let killed = yield_!(Call(Command::shell("kill -9 $$")))?;
    assert_eq!(killed.exit, io::Exit::Signal(9));
    let timed_out = yield_!(Call(Command::new("sleep").arg("30").timeout(SHORT_TIMEOUT)))?;
    assert_eq!(timed_out.exit, io::Exit::TimedOut);
    let not_found = yield_!(Call(Command::new("missing-program")));
    assert_eq!(not_found.map_err(|error| error.kind), Err(ErrorKind::NotFound));
    Ok(())
}

#[saga]
async fn call_http() -> Result<(), io::Error> {
    let request = Http::post("http://127.0.0.1:18473/policy")
        .header("Authorization", "Bearer placeholder")
        .json(&json!({ "tool": "Bash" }))
        .timeout(LONG_TIMEOUT)
        .max_body(1_000);
    let response = yield_!(Call(request))?;
    assert_eq!(response.status, 200);
    assert_eq!(response.header("content-length"), Some("15"));
    assert_eq!(response.json(), Ok(json!({ "tool": "Bash" })));
    assert_eq!(yield_!(Call(Http::get("http://127.0.0.1:18473/missing")))?.status, 404);
    Ok(())
}

#[saga]
async fn call_mcp() -> Result<(), io::Error> {
    let server = Command::new("sh").arg("server.sh");
    let echo = McpCall::new(server.clone(), "echo").argument("message", "é").timeout(LONG_TIMEOUT);
    assert_eq!(yield_!(Call(echo))?, ToolResult::ok("é"));
    let failure = yield_!(Call(McpCall::new(server, "fail")))?;
    assert_eq!((failure.is_error, failure.structured_content), (true, Some(json!({ "n": 1 }))));
    Ok(())
}

#[saga]
async fn call_with_timers() -> Result<(), io::Error> {
    let slow = Call(Command::new("sleep").arg("30"));
    let fast = Call(Command::new("echo").arg("fast"));
    let winner = yield_!(Race((slow, fast, Delay(LONG_TIMEOUT))));
    assert_eq!(winner, Winner::Second(Ok(Output::ok("fast\n"))));

    let slow = Call(Command::new("sleep").arg("30"));
    assert_eq!(yield_!(Timeout(SHORT_TIMEOUT, slow)), Err(TimedOut(SHORT_TIMEOUT)));
    yield_!(Delay(SHORT_TIMEOUT));
    Ok(())
}

#[saga]
async fn call_system() -> Result<SystemTime, io::Error> {
    assert_eq!(yield_!(Call(io::env_var("GREETING")))?.as_deref(), Some("hello"));
    assert_eq!(yield_!(Call(io::env_var("UNSET")))?, None);
    assert_eq!(yield_!(Call(io::read_stdin()))?, "piped\n");
    assert_eq!(yield_!(Call(io::wait_for_debugger(SHORT_TIMEOUT))), Ok(false));
    yield_!(Call(io::change_dir("/")))?;
    assert_eq!(yield_!(Call(io::current_dir()))?, Path::new("/"));

    let message = "cannot read /missing: No such file or directory (os error 2)";
    let expected = io::Error::new(ErrorKind::NotFound, message);
    assert_eq!(yield_!(Call(io::read_file("missing"))), Err(expected));
    Ok(yield_!(Call(io::now())))
}
