//! Tool calls to servers on stdio.

use std::io::ErrorKind;
use std::time::Duration;

use pretty_assertions::assert_eq;
use saga::io::{Command, McpCall, ToolResult};
use saga::prelude::*;
use tempfile::TempDir;

use crate::command::find_running_processes;
use crate::fixtures::*;

/// A server with the tools `echo`, `fail`, `hang` and `version`, which leaves a child running. It
/// runs the shell code in `$ON_DISCOVER` for a `server/discover` request.
const SERVER: &str = r#"
sleep 600 >/dev/null & echo $$ $! >>pids
field() { printf '%s\n' "$request" | sed -n "s/.*\"$1\":\(\"*[^\",}]*\"*\).*/\1/p"; }
reply() { printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$(field id)" "$1"; }
while read -r request; do
  case $request in
    *'"method":"server/discover"'*) eval "$ON_DISCOVER" ;;
    *'"method":"initialize"'*) offered=$(field protocolVersion); reply '"result":{"protocolVersion":"2025-06-18",'\
'"capabilities":{"tools":{}},"serverInfo":{"name":"test","version":"1"}}' ;;
    *'"name":"echo"'*) reply '"result":{"content":[{"type":"text","text":'"$(field message)"'}]}' ;;
    *'"name":"fail"'*) reply '"result":{"content":[],"structuredContent":{"n":1},"isError":true}' ;;
    *'"name":"hang"'*) ;;
    *'"name":"version"'*) version=${offered:-$(field 'io.modelcontextprotocol\/protocolVersion')}
      reply '"result":{"resultType":"complete","content":[{"type":"text","text":'"$version"'}]}' ;;
    *'"id":'*) reply '"error":{"code":-32601,"message":"no such thing"}' ;;
  esac
done
"#;

const REJECT_DISCOVER: &str = r#"reply '"error":{"code":-32601,"message":"unknown method"}'"#;

fn call_tool(tool: &str, timeout: Duration) -> Result<ToolResult, saga::io::Error> {
    call_server(REJECT_DISCOVER, tool, timeout)
}

fn call_server(
    on_discover: &str,
    tool: &str,
    timeout: Duration,
) -> Result<ToolResult, saga::io::Error> {
    let dir = TempDir::new().unwrap();
    let server = Command::shell(SERVER).env("ON_DISCOVER", on_discover);
    let call = McpCall::new(server, tool).argument("message", "é").timeout(timeout);
    let result = Interpreter::new(()).in_dir(dir.path()).run_blocking(Call(call)).unwrap();
    assert_eq!(find_running_processes(dir.path()), [""; 0]);
    result
}

const LONG_TIMEOUT: Duration = Duration::from_secs(60);

#[test]
fn tool_receives_arguments_and_returns_content() {
    assert_eq!(call_tool("echo", LONG_TIMEOUT), Ok(ToolResult::ok("é")));
}

#[test]
fn a_current_server_is_called_with_the_latest_version_and_no_handshake() {
    let on_discover =
        r#"reply '"result":{"resultType":"complete","supportedVersions":["2026-07-28"],
        "capabilities":{"tools":{}},"ttlMs":0,"cacheScope":"private"}'"#
            .replace('\n', "");
    assert_eq!(
        call_server(&on_discover, "version", LONG_TIMEOUT),
        Ok(ToolResult::ok("2026-07-28"))
    );
}

#[test]
fn an_older_server_is_offered_the_latest_version_that_has_a_handshake() {
    // Shorter than rmcp's own wait for a response to `server/discover`.
    let timeout = Duration::from_secs(9);
    let empty_result = r#"reply '"result":{}'"#;
    for on_discover in [REJECT_DISCOVER, empty_result, "exit 1", ": no response"] {
        let result = call_server(on_discover, "version", timeout);
        assert_eq!(result, Ok(ToolResult::ok("2025-11-25")), "{on_discover}");
    }
}

#[test]
fn a_tools_own_failure_is_a_result_and_a_protocol_error_is_an_error() {
    let failed = call_tool("fail", LONG_TIMEOUT).unwrap();
    assert_eq!(
        (failed.is_error, failed.structured_content),
        (true, Some(serde_json::json!({"n": 1})))
    );
    assert!(call_tool("unknown", LONG_TIMEOUT).unwrap_err().message.contains("no such thing"));
}

#[test]
fn a_server_that_hangs_is_killed_at_the_timeout() {
    assert_eq!(call_tool("hang", Duration::from_secs(2)).unwrap_err().kind, ErrorKind::TimedOut);
}

#[test]
fn a_server_that_is_missing_or_exits_is_an_error() {
    let get_error_kind =
        |program| run_real(Call(McpCall::new(Command::new(program), "echo"))).unwrap_err().kind;
    assert_eq!(get_error_kind("no-such-server"), ErrorKind::NotFound);
    assert_eq!(get_error_kind("true"), ErrorKind::ConnectionAborted);
}

#[test]
#[ignore = "needs mcp-server-everything in PATH, from npm's @modelcontextprotocol/server-everything"]
fn reference_server_responds() {
    let call = McpCall::new(Command::new("mcp-server-everything"), "echo").argument("message", "é");
    assert_eq!(run_real(Call(call)).unwrap().text(), "Echo: é");
}
