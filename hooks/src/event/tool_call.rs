//! The events around a tool call.

use std::path::PathBuf;

use serde_json::Value;

use super::common::declare_events;
use crate::macros::{declare_string_enums, declare_structs};
use crate::tool::{Tool, ToolInput, ToolResponse};

declare_events! {
    /// A tool is about to run.
    PreToolUse {
        required {
            /// The tool, such as `Bash` or `mcp__github__create_issue`.
            tool_name: String,
            /// The call's arguments, as sent.
            tool_input: Value,
        }
        defaulted {
            /// The call's id.
            tool_use_id: String,
        }
        optional {
            /// The server of an MCP tool.
            mcp_server: McpServer,
            /// The paths that the call's path resolved through, following symbolic links. Sent
            /// only to a handler that sets `bindResolvedPaths`.
            resolved_paths: Vec<PathBuf>,
        }
    }

    /// The user is about to be asked whether a tool may run.
    PermissionRequest {
        required {
            /// The tool, such as `Bash` or `mcp__github__create_issue`.
            tool_name: String,
            /// The call's arguments, as sent.
            tool_input: Value,
        }
        optional {
            /// The server of an MCP tool.
            mcp_server: McpServer,
            /// The permission updates that the prompt would offer to save.
            permission_suggestions: Vec<PermissionUpdate>,
        }
    }

    /// Auto mode refused a tool call.
    PermissionDenied {
        required {
            /// The tool, such as `Bash` or `mcp__github__create_issue`.
            tool_name: String,
            /// The call's arguments, as sent.
            tool_input: Value,
        }
        defaulted {
            /// The call's id.
            tool_use_id: String,
            /// The reason for the denial.
            reason: String,
        }
        optional {
            /// The server of an MCP tool.
            mcp_server: McpServer,
        }
    }

    /// A tool succeeded.
    PostToolUse {
        required {
            /// The tool, such as `Bash` or `mcp__github__create_issue`.
            tool_name: String,
            /// The call's arguments, as sent.
            tool_input: Value,
            /// The call's result, as sent.
            tool_response: Value,
        }
        defaulted {
            /// The call's id.
            tool_use_id: String,
        }
        optional {
            /// The tool's run time in milliseconds.
            duration_ms: f64,
            /// The server of an MCP tool.
            mcp_server: McpServer,
        }
    }

    /// A tool failed, as when Bash exits with an error.
    PostToolUseFailure {
        required {
            /// The tool, such as `Bash` or `mcp__github__create_issue`.
            tool_name: String,
            /// The call's arguments, as sent.
            tool_input: Value,
        }
        defaulted {
            /// The call's id.
            tool_use_id: String,
            /// The error message.
            error: String,
        }
        optional {
            /// Whether the user interrupted the call.
            is_interrupt: bool,
            /// The tool's run time in milliseconds.
            duration_ms: f64,
            /// The server of an MCP tool.
            mcp_server: McpServer,
        }
    }

    /// Every tool call of one model message has ended.
    PostToolBatch {
        required {
            /// The calls, refused and invalid ones included.
            tool_calls: Vec<BatchCall>,
        }
    }

    /// A shell command embedded in a skill is about to run. `PreToolUse` does not see these.
    PreSkillShellCommand {
        required {
            /// The tool, such as `Bash` or `mcp__github__create_issue`.
            tool_name: String,
            /// The call's arguments, as sent.
            tool_input: Value,
        }
        defaulted {
            /// The call's id.
            tool_use_id: String,
            /// The skill or slash command.
            command_name: String,
            /// The invoker of the skill.
            invoked_by: Invoker,
        }
        optional {
            /// The scope that defines the skill.
            command_source: String,
        }
    }
}

declare_structs! {
    /// One call in a [`PostToolBatch`].
    BatchCall {
        required {
            /// The tool, such as `Bash` or `mcp__github__create_issue`.
            tool_name: String,
            /// The call's arguments, as sent.
            tool_input: Value,
        }
        defaulted {
            /// The call's id.
            tool_use_id: String,
        }
        optional {
            /// The result that the model receives, often a string.
            tool_response: Value,
        }
    }

    /// The server that provides an MCP tool.
    McpServer {
        defaulted {
            /// The server's name in the configuration.
            name: String,
            /// The scope that configures the server.
            source: String,
        }
    }

    /// A change to the permission settings.
    PermissionUpdate {
        required {
            /// The kind of update.
            #[serde(rename = "type")]
            kind: UpdateKind,
            /// The scope that stores the update.
            destination: Destination,
        }
        optional {
            /// The rules to add, replace or remove.
            rules: Vec<PermissionRule>,
            /// The list that holds those rules.
            behavior: Behavior,
            /// The mode to set.
            mode: super::PermissionMode,
            /// The directories to add or remove.
            directories: Vec<String>,
        }
    }

    /// A permission rule, `tool_name(rule_content)`.
    #[serde(rename_all = "camelCase")]
    PermissionRule {
        required {
            /// The tool's name.
            tool_name: String,
        }
        optional {
            /// The text between the parentheses.
            rule_content: String,
        }
    }
}

declare_string_enums! {
    /// The invoker of a skill.
    Invoker { User = "user", Claude = "claude", Other = "other" }

    /// The kind of a [`PermissionUpdate`].
    UpdateKind {
        AddRules = "addRules",
        ReplaceRules = "replaceRules",
        RemoveRules = "removeRules",
        SetMode = "setMode",
        AddDirectories = "addDirectories",
        RemoveDirectories = "removeDirectories",
    }

    /// The scope that stores a [`PermissionUpdate`].
    Destination {
        Session = "session",
        LocalSettings = "localSettings",
        ProjectSettings = "projectSettings",
        UserSettings = "userSettings",
        CliArg = "cliArg",
    }

    /// A list of permission rules.
    Behavior { Ask = "ask", Allow = "allow", Deny = "deny" }
}

macro_rules! impl_tool_views {
    ($($event:ident),*) => {$(
        impl $event {
            /// The typed view of the call.
            pub fn tool(&self) -> Tool {
                Tool::new(&self.tool_name, &self.tool_input)
            }

            /// The call's input, if it is a call of the tool `T`.
            pub fn input<T: ToolInput>(&self) -> Option<T> {
                T::of_call(&self.tool_name, &self.tool_input)
            }

            /// A call with this input and every other field empty, for tests.
            pub fn of(input: impl Into<Tool>) -> Self {
                let tool = input.into();
                Self { tool_name: tool.name(), tool_input: tool.input(), ..Self::default() }
            }
        }
    )*};
}
impl_tool_views!(PreToolUse, PermissionRequest, PermissionDenied, PostToolUse, PostToolUseFailure);
impl_tool_views!(PreSkillShellCommand, BatchCall);

impl PostToolUse {
    /// The typed view of the result.
    pub fn response(&self) -> ToolResponse {
        ToolResponse::new(&self.tool_name, &self.tool_response)
    }
}
