//! The events of agents stopping, and of subagents, teammates and their tasks.

use std::path::PathBuf;

use super::common::declare_events;
use crate::macros::{declare_string_enums, declare_structs};

declare_events! {
    /// The model has finished its turn.
    Stop {
        defaulted {
            /// Whether some hook has already blocked a stop in this turn.
            stop_hook_active: bool,
        }
        optional {
            /// The text of the model's last message.
            last_assistant_message: String,
            /// The tasks that are still running.
            background_tasks: Vec<BackgroundTask>,
            /// Prompts that are scheduled.
            session_crons: Vec<SessionCron>,
        }
    }

    /// A subagent has finished. `common` has its id and type; compaction has an empty type.
    SubagentStop {
        defaulted {
            /// Whether some hook has already blocked a stop in this turn.
            stop_hook_active: bool,
            /// The subagent's own transcript.
            agent_transcript_path: PathBuf,
        }
        optional {
            /// The text of the model's last message.
            last_assistant_message: String,
            /// The tasks that are still running.
            background_tasks: Vec<BackgroundTask>,
            /// Prompts that are scheduled.
            session_crons: Vec<SessionCron>,
        }
    }

    /// A subagent starts. `common` has its id and type.
    SubagentStart {}

    /// An API error ended the turn.
    StopFailure {
        defaulted {
            /// The kind of error, such as `rate_limit` or `authentication_failed`.
            error: String,
        }
        optional {
            /// The error's details.
            error_details: String,
            /// The text of the last displayed message.
            last_assistant_message: String,
        }
    }

    /// The turn was interrupted.
    Interrupt {
        defaulted {
            /// The initiator of the interruption.
            source: InterruptSource,
            /// The reason for the interruption.
            reason: InterruptReason,
        }
        optional {
            /// The interface that delivered the interruption.
            via: InterruptRoute,
        }
    }

    /// A task is about to be created.
    TaskCreated {
        defaulted {
            /// The task's id.
            task_id: String,
            /// The task's title.
            task_subject: String,
        }
        optional {
            /// The task's text.
            task_description: String,
            /// The teammate that creates the task.
            teammate_name: String,
            /// That teammate's team.
            team_name: String,
        }
    }

    /// A task is about to be marked as done.
    TaskCompleted {
        defaulted {
            /// The task's id.
            task_id: String,
            /// The task's title.
            task_subject: String,
        }
        optional {
            /// The task's text.
            task_description: String,
            /// The teammate that completes the task.
            teammate_name: String,
            /// That teammate's team.
            team_name: String,
        }
    }

    /// A teammate is about to go idle.
    TeammateIdle {
        defaulted {
            /// The teammate's name.
            teammate_name: String,
        }
        optional {
            /// The teammate's team. Claude Code has deprecated this.
            team_name: String,
        }
    }
}

declare_structs! {
    /// A task that continues to run after a stop.
    BackgroundTask {
        defaulted {
            /// The task's id.
            id: String,
            /// The task's kind, such as `shell`.
            #[serde(rename = "type")]
            kind: String,
            /// The task's state, such as `running`.
            status: String,
            /// The task's description.
            description: String,
        }
        optional {
            /// A shell task's command.
            command: String,
            /// A subagent task's agent.
            agent_type: String,
            /// An MCP task's server.
            server: String,
            /// An MCP task's tool.
            tool: String,
            /// A workflow's name.
            name: String,
            /// Whether the task is a watcher or internal, so that the session does not wait for it.
            ambient: bool,
        }
    }

    /// A scheduled prompt.
    SessionCron {
        defaulted {
            /// The schedule's id.
            id: String,
            /// The schedule's cron expression.
            schedule: String,
            /// Whether the schedule fires more than once.
            recurring: bool,
            /// The prompt to send.
            prompt: String,
        }
    }
}

declare_string_enums! {
    /// The initiator of an interruption.
    InterruptSource { User = "user", Session = "session", System = "system" }

    /// Why a turn was interrupted.
    InterruptReason {
        Stop = "stop",
        PermissionDenied = "permission_denied",
        Rewind = "rewind",
        Other = "other",
    }

    /// The interface that delivered an interruption.
    InterruptRoute { Terminal = "terminal", Client = "client" }
}
