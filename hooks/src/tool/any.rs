//! The call or the response of any tool.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::*;

/// The input of one tool. Implement it for your own type to get a typed view of an MCP tool.
pub trait ToolInput: Serialize + DeserializeOwned {
    /// The tool's name in `tool_name`.
    const NAME: &'static str;

    /// The typed view of `input`, if `name` is this tool and `input` has its required keys.
    fn of_call(name: &str, input: &Value) -> Option<Self> {
        (name == Self::NAME).then(|| Self::deserialize(input).ok())?
    }
}

/// A call of an MCP server's tool, whose name is `mcp__SERVER__TOOL`.
#[derive(Debug, Clone, PartialEq)]
pub struct Mcp {
    /// The server's name.
    pub server: String,
    /// The tool's name, without the server prefix.
    pub tool: String,
    /// The call's arguments.
    pub input: Value,
}

fn split_mcp_name(name: &str) -> Option<(&str, &str)> {
    name.strip_prefix("mcp__")?.split_once("__")
}

macro_rules! declare_tools {
    ($($tool:ident => $response:ident,)*) => {
        /// A tool call.
        #[derive(Debug, Clone, PartialEq)]
        #[non_exhaustive]
        pub enum Tool {
            $(#[doc = concat!("A call of `", stringify!($tool), "`.")] $tool($tool),)*
            /// A call of an MCP server's tool.
            Mcp(Mcp),
            /// A call of any other tool, or one that lacks a key which its tool requires.
            Other {
                /// The tool's name.
                name: String,
                /// The call's arguments.
                input: Value,
            },
        }

        impl Tool {
            /// The typed view of `tool_name` and `tool_input`.
            pub fn new(name: &str, input: &Value) -> Self {
                let typed = match name {
                    $($tool::NAME => $tool::deserialize(input).ok().map(Self::$tool),)*
                    _ => split_mcp_name(name).map(|(server, tool)| {
                        Self::Mcp(Mcp { server: server.into(), tool: tool.into(), input: input.clone() })
                    }),
                };
                typed.unwrap_or_else(|| Self::Other { name: name.into(), input: input.clone() })
            }

            /// The call's `tool_name`.
            pub fn name(&self) -> String {
                match self {
                    $(Self::$tool(_) => $tool::NAME.into(),)*
                    Self::Mcp(Mcp { server, tool, .. }) => format!("mcp__{server}__{tool}"),
                    Self::Other { name, .. } => name.clone(),
                }
            }

            /// The call's `tool_input`. It is null if a path in it is not Unicode.
            pub fn input(&self) -> Value {
                match self {
                    $(Self::$tool(input) => serde_json::to_value(input).unwrap_or_default(),)*
                    Self::Mcp(Mcp { input, .. }) | Self::Other { input, .. } => input.clone(),
                }
            }
        }

        /// A tool's response.
        #[derive(Debug, Clone, PartialEq, Serialize)]
        #[serde(untagged)]
        #[non_exhaustive]
        pub enum ToolResponse {
            $(#[doc = concat!("The response of `", stringify!($tool), "`.")] $tool($response),)*
            /// The content blocks from an MCP tool.
            Mcp(Vec<Value>),
            /// The response of any other tool, or a response with an unknown schema.
            Other(Value),
        }

        impl ToolResponse {
            /// The typed view of the `tool_response` of the tool `name`.
            pub fn new(name: &str, response: &Value) -> Self {
                let typed = match name {
                    $($tool::NAME => $response::deserialize(response).ok().map(Self::$tool),)*
                    _ => split_mcp_name(name).and(response.as_array()).cloned().map(Self::Mcp),
                };
                typed.unwrap_or_else(|| Self::Other(response.clone()))
            }
        }

        $(
            impl ToolInput for $tool {
                const NAME: &'static str = stringify!($tool);
            }

            impl From<$response> for ToolResponse {
                fn from(response: $response) -> Self {
                    Self::$tool(response)
                }
            }
        )*
    };
}

declare_tools! {
    Bash => BashResponse,
    Monitor => MonitorResponse,
    Read => ReadResponse,
    Write => WriteResponse,
    Edit => EditResponse,
    NotebookEdit => NotebookEditResponse,
    Glob => GlobResponse,
    Grep => GrepResponse,
    WebFetch => WebFetchResponse,
    WebSearch => WebSearchResponse,
    Agent => AgentResponse,
    Skill => SkillResponse,
    TaskCreate => TaskCreateResponse,
    TaskGet => TaskGetResponse,
    TaskList => TaskListResponse,
    TaskUpdate => TaskUpdateResponse,
    TaskStop => TaskStopResponse,
    TodoWrite => TodoWriteResponse,
    AskUserQuestion => AskUserQuestionResponse,
    ExitPlanMode => ExitPlanModeResponse,
}

impl<T: ToolInput> From<T> for Tool {
    fn from(input: T) -> Self {
        Self::new(T::NAME, &serde_json::to_value(input).unwrap_or_default())
    }
}

impl From<Mcp> for Tool {
    fn from(call: Mcp) -> Self {
        Self::Mcp(call)
    }
}

impl Tool {
    /// The file that a Write, Edit or NotebookEdit changes.
    pub fn edited_file(&self) -> Option<&Path> {
        match self {
            Self::Write(Write { file_path, .. }) | Self::Edit(Edit { file_path, .. }) => {
                Some(file_path)
            }
            Self::NotebookEdit(edit) => Some(&edit.notebook_path),
            // A guard needs the path even if the call's other keys do not match the schema.
            Self::Other { name, input } => match &**name {
                Write::NAME | Edit::NAME => input["file_path"].as_str().map(Path::new),
                NotebookEdit::NAME => input["notebook_path"].as_str().map(Path::new),
                _ => None,
            },
            _ => None,
        }
    }
}
