//! A call of a tool on an MCP server.

use std::fmt::Display;
use std::io::ErrorKind;
use std::pin::pin;
use std::process::Stdio;
use std::time::Duration;

use futures::future::select_ok;
use rmcp::model::{CallToolRequestParams, ClientConfig, ProtocolVersion};
use rmcp::{ClientLifecycleMode, ClientServiceExt};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tokio::time::timeout;

use super::{Command, Error};
use crate::Work;

/// How long to wait for the server to exit after its stdin is closed.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_millis(500);

/// Starts an MCP server, calls one of its tools over stdio, and stops it. It needs the feature
/// `mcp`.
///
/// It negotiates the latest protocol version with `server/discover`, and falls back to the
/// `initialize` handshake for an older server. If the server exits on `server/discover`, or has not
/// connected after half of the timeout, it is started again for `initialize`. The tool is called once.
///
/// The server inherits this process's stderr. The default timeout is 60 seconds. As with any
/// [`Command`], the server's processes are killed when the call ends.
///
/// ```
/// # use saga::{prelude::*, io::{Command, McpCall, ToolResult}, test::Mocks};
/// let server = Command::new("mcp-server-everything");
/// let call = McpCall::new(server, "echo").argument("message", "hello");
///
/// let run = Mocks::new().on(call.clone(), Ok(ToolResult::ok("Echo: hello"))).run(Call(call));
/// assert_eq!(run.unwrap()?.text(), "Echo: hello");
/// # Ok::<(), saga::io::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use = "a tool call does nothing until it is yielded in a `Call`, or awaited"]
pub struct McpCall {
    /// The tool's name.
    pub tool: String,
    /// The tool's arguments.
    pub arguments: Map<String, Value>,
    /// The server command. Its program, arguments, directory and environment are used.
    pub server: Command,
    timeout: Duration,
}

impl McpCall {
    /// Creates a call of `tool` with no arguments.
    pub fn new(server: Command, tool: impl Into<String>) -> Self {
        Self { tool: tool.into(), arguments: Map::new(), server, timeout: Duration::from_secs(60) }
    }

    /// Sets an argument.
    pub fn argument(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.arguments.insert(name.into(), value.into());
        self
    }

    /// Sets the timeout of the whole call, including the server's startup.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    async fn run(self) -> Result<ToolResult, Error> {
        let create_error = |kind, cause: &dyn Display| {
            let server = self.server.argv().join(" ");
            Error::new(kind, format!("cannot call the tool {} of `{server}`: {cause}", self.tool))
        };
        let (command, create_error) = (&self.server, &create_error);
        let connect = |lifecycle: ClientLifecycleMode| async move {
            let streams = [Stdio::piped(), Stdio::piped(), Stdio::inherit()];
            let mut server =
                command.spawn(streams).map_err(|cause| command.create_run_error(&cause))?;
            let pipes = server.process.stdout.take().zip(server.process.stdin.take());
            let pipes = pipes.ok_or_else(|| {
                create_error(ErrorKind::BrokenPipe, &"its stdin or stdout is not piped")
            })?;
            let config = ClientConfig::default()
                .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE);
            let client = config.serve_with_lifecycle(pipes, lifecycle).await;
            let client =
                client.map_err(|cause| create_error(ErrorKind::ConnectionAborted, &cause))?;
            Ok::<_, Error>((server, client))
        };
        let exchange = async {
            let mut discovery = pin!(connect(ClientLifecycleMode::Auto {
                preferred_versions: vec![ProtocolVersion::LATEST],
                legacy_version: None,
            }));
            let discovered = timeout(self.timeout / 2, &mut discovery).await;
            let (server, client) = match discovered {
                Ok(Ok(connection)) => connection,
                Ok(Err(_)) => connect(ClientLifecycleMode::Initialize).await?,
                // A server that ignores the request is indistinguishable from one that starts slowly.
                Err(_) => {
                    select_ok([discovery, pin!(connect(ClientLifecycleMode::Initialize))]).await?.0
                }
            };
            let request = CallToolRequestParams::new(self.tool.clone());
            let result = client.call_tool(request.with_arguments(self.arguments.clone())).await;
            Ok::<_, Error>((server, result.map_err(|cause| create_error(ErrorKind::Other, &cause))))
        };
        let outcome = timeout(self.timeout, exchange).await;
        let (mut server, result) = outcome
            .map_err(|_| create_error(ErrorKind::TimedOut, &crate::TimedOut(self.timeout)))??;
        // Dropping the client closed the server's stdin, which signals it to exit.
        let _ = timeout(SHUTDOWN_TIMEOUT, server.wait()).await;
        let converted = serde_json::to_value(result?).and_then(serde_json::from_value);
        converted.map_err(|cause| create_error(ErrorKind::InvalidData, &cause))
    }
}

operation!(McpCall -> Result<ToolResult, Error>, |call, surroundings| {
    McpCall { server: call.server.resolve_dir(surroundings), ..call }.into_future()
});

impl IntoFuture for McpCall {
    type Output = Result<ToolResult, Error>;
    type IntoFuture = Work<'static, Self::Output>;

    fn into_future(self) -> Self::IntoFuture {
        Work::later(self.run())
    }
}

/// A tool's result, with the fields of the protocol's `CallToolResult`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ToolResult {
    /// The content blocks: text, images, resources.
    pub content: Vec<Value>,
    /// The structured result, if the tool returns one.
    pub structured_content: Option<Value>,
    /// Whether the tool reports that it failed.
    pub is_error: bool,
}

impl ToolResult {
    /// Creates a successful result with one text block, for use in a mock.
    pub fn ok(text: &str) -> Self {
        Self { content: vec![serde_json::json!({"type": "text", "text": text})], ..Self::default() }
    }

    /// Returns the text blocks, joined by newlines.
    pub fn text(&self) -> String {
        let blocks = self.content.iter().filter_map(|block| block.get("text")?.as_str());
        blocks.collect::<Vec<_>>().join("\n")
    }
}
