//! Marker traits for the answers that each event supports.

use crate::event::*;

macro_rules! declare_capabilities {
    ($($(#[$meta:meta])* $capability:ident: $($event:ident),+;)*) => {$(
        $(#[$meta])*
        #[diagnostic::on_unimplemented(message = "Claude Code would ignore this answer to `{Self}`")]
        pub trait $capability: OneEvent {}
        $(impl $capability for $event {})+
    )*};
}

declare_capabilities! {
    /// Events whose action can be denied.
    Denies: PreToolUse, PermissionRequest, PreSkillShellCommand, PreModelSwitch;
    /// Events whose action can be approved on the user's behalf.
    Allows: PreToolUse, PermissionRequest, PreModelSwitch;
    /// Events whose action can require the user's confirmation.
    Asks: PreToolUse, PreModelSwitch;
    /// Events whose tool input can be replaced.
    Rewrites: PreToolUse, PermissionRequest;
    /// Events that can be blocked.
    Blocks: PostToolUse, PostToolUseFailure, PostToolBatch, UserPromptSubmit, UserPromptExpansion,
        Stop, SubagentStop, PreCompact, TaskCreated, TaskCompleted, TeammateIdle, ConfigChange,
        WorktreeCreate, WorktreeRemove;
    /// Events whose added context reaches the model.
    TakesContext: PreToolUse, PostToolUse, PostToolUseFailure, PostToolBatch, UserPromptSubmit,
        UserPromptExpansion, SessionStart, SubagentStart, PostModelSwitch, Stop, SubagentStop;
    /// Events at which Claude Code waits for the user, and which can send a desktop notification.
    Notifies: Notification, PermissionRequest, Stop;
    /// Events that can set the session's title.
    Titles: SessionStart, UserPromptSubmit;
    /// Events that can set the files to watch.
    Watches: SessionStart, CwdChanged, FileChanged;
    /// Events that can reply to an MCP server on the user's behalf.
    Elicits: Elicitation, ElicitationResult;
}
