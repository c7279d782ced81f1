//! The fields common to all events.

use std::path::PathBuf;

use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

use crate::macros::{declare_string_enums, declare_struct, declare_structs};

/// Declares event structs: the struct's name is `hook_event_name`, and other keys go in `common`.
macro_rules! declare_events {
    ($($(#[$meta:meta])* $name:ident { $($fields:tt)* })*) => {$(
        $crate::macros::declare_struct! {
            $(#[$meta])* #[serde(tag = "hook_event_name")] $name { $($fields)* }
            /// The fields common to all events.
            common: $crate::Common
        }
    )*};
}
pub(super) use declare_events;

declare_struct! {
    /// The fields common to all events. Manually written input may omit any of them.
    Common {
        defaulted {
            /// The session's id.
            session_id: String,
            /// The session's transcript, in JSON Lines.
            transcript_path: PathBuf,
            /// The working directory, which follows the agent's `cd`.
            cwd: PathBuf,
        }
        optional {
            /// The current prompt's id; absent before the first prompt.
            prompt_id: String,
            /// The session's root directory. Unlike `cwd`, a shell's `cd` does not change it; entering
            /// a worktree does. Older versions of Claude Code do not send it.
            session_root_dir: PathBuf,
            /// The permission mode.
            permission_mode: PermissionMode,
            /// The model's reasoning effort.
            effort: Effort,
            /// The model in use.
            model: String,
            /// That model's context window.
            context_window: ContextWindow,
            /// The subagent's id. This is the only field that identifies a subagent.
            agent_id: String,
            /// The agent's name, in a subagent or under `--agent`.
            agent_type: String,
        }
    }
    /// The event's keys that this version does not know.
    #[serde(deserialize_with = "deserialize_without_event_name")]
    extra: Map<String, Value>
}

declare_structs! {
    /// The model's reasoning effort.
    Effort {
        defaulted {
            /// The effort level, such as `low` or `high`.
            level: String,
        }
    }

    /// A model's context window.
    ContextWindow {
        defaulted {
            /// The window's size in tokens.
            context_window_size: u64,
        }
    }
}

declare_string_enums! {
    /// Claude Code's permission mode.
    PermissionMode {
        Default = "default",
        AcceptEdits = "acceptEdits",
        BypassPermissions = "bypassPermissions",
        Plan = "plan",
        DontAsk = "dontAsk",
        Auto = "auto",
    }
}

/// Drops `hook_event_name`, which the event's type serializes as its tag.
fn deserialize_without_event_name<'de, D: Deserializer<'de>>(
    rest: D,
) -> Result<Map<String, Value>, D::Error> {
    let mut rest = Map::deserialize(rest)?;
    rest.shift_remove("hook_event_name");
    Ok(rest)
}
