//! The events of user input, displayed output and elicitation.

use std::path::PathBuf;

use serde_json::{Map, Value};

use super::common::declare_events;
use crate::macros::{declare_string_enums, declare_structs};

declare_events! {
    /// A prompt is about to reach the model. Notices of background tasks count as prompts.
    UserPromptSubmit {
        required {
            /// The prompt's text.
            prompt: String,
        }
        optional {
            /// The prompt's sender.
            source: PromptSource,
            /// The session's title.
            session_title: String,
            /// The prompt's images and documents.
            attachments: Vec<Attachment>,
        }
    }

    /// A slash command or MCP prompt is about to be expanded.
    UserPromptExpansion {
        required {
            /// The command, without its slash.
            command_name: String,
        }
        defaulted {
            /// Whether this is a slash command or an MCP prompt.
            expansion_type: Expansion,
            /// The text after the command.
            command_args: String,
            /// The whole line, as typed.
            prompt: String,
        }
        optional {
            /// The scope that defines the command.
            command_source: String,
        }
    }

    /// Claude Code notifies the user.
    Notification {
        defaulted {
            /// The notification's text.
            message: String,
            /// The notification's kind, such as `permission_prompt`.
            notification_type: String,
        }
        optional {
            /// The notification's title.
            title: String,
        }
    }

    /// A chunk of the model's message is about to be displayed.
    MessageDisplay {
        required {
            /// The new text.
            delta: String,
        }
        defaulted {
            /// The turn's id.
            turn_id: String,
            /// The message's id.
            message_id: String,
            /// The chunk's 0-based index in the message.
            index: u64,
            /// Whether this is the last chunk.
            #[serde(rename = "final")]
            is_final: bool,
        }
    }

    /// An MCP server asks the user for input.
    Elicitation {
        defaulted {
            /// The server's name.
            mcp_server_name: String,
            /// The server's question.
            message: String,
        }
        optional {
            /// Whether the request is a form or a URL.
            mode: ElicitationMode,
            /// The URL to open, in `url` mode.
            url: String,
            /// The request's id.
            elicitation_id: String,
            /// The JSON Schema of the form.
            requested_schema: Map<String, Value>,
        }
    }

    /// The reply to an [`Elicitation`] is about to reach the server.
    ElicitationResult {
        required {
            /// The user's choice.
            action: ElicitationAction,
        }
        defaulted {
            /// The server's name.
            mcp_server_name: String,
        }
        optional {
            /// The form values.
            content: Map<String, Value>,
            /// Whether the request was a form or a URL.
            mode: ElicitationMode,
            /// The request's id.
            elicitation_id: String,
        }
    }
}

declare_structs! {
    /// An image or document sent with a prompt.
    Attachment {
        defaulted {
            /// `image` or `document`.
            #[serde(rename = "type")]
            kind: String,
        }
        optional {
            /// The attachment's MIME type.
            media_type: String,
            /// The attachment's source file.
            file_path: PathBuf,
        }
    }
}

declare_string_enums! {
    /// The sender of a prompt.
    PromptSource {
        User = "user",
        Sdk = "sdk",
        System = "system",
        LoopWakeup = "loop_wakeup",
        ScheduleWakeup = "schedule_wakeup",
        PollEvent = "poll_event",
    }

    /// The kind of prompt being expanded.
    Expansion { SlashCommand = "slash_command", McpPrompt = "mcp_prompt" }

    /// How an MCP server asks for input.
    ElicitationMode { Form = "form", Url = "url" }

    /// The reply to an MCP server's request for input.
    ElicitationAction { Cancel = "cancel", Accept = "accept", Decline = "decline" }
}
