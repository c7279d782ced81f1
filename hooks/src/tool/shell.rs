//! The input and response of the tools that run shell commands.

use crate::macros::declare_structs;

declare_structs! {
    /// Runs a shell command.
    Bash {
        required {
            /// The command line.
            command: String,
        }
        optional {
            /// The model's description of the command.
            description: String,
            /// The command's timeout in milliseconds.
            timeout: u64,
            /// Whether the command runs in the background.
            run_in_background: bool,
            /// Whether the call requests to run outside the sandbox.
            #[serde(rename = "dangerouslyDisableSandbox")]
            dangerously_disable_sandbox: bool,
        }
    }

    /// The output of a [`Bash`] command.
    #[serde(rename_all = "camelCase")]
    BashResponse {
        required {
            /// The command's standard output.
            stdout: String,
        }
        defaulted {
            /// The command's standard error.
            stderr: String,
            /// Whether the command was interrupted.
            interrupted: bool,
        }
        optional {
            /// The task id, if the command runs in the background.
            background_task_id: String,
        }
    }

    /// Watches a command's output in the background.
    Monitor {
        defaulted {
            /// The model's description of the monitor.
            description: String,
        }
        optional {
            /// The shell command; absent when monitoring a WebSocket.
            command: String,
            /// The monitor's timeout in milliseconds.
            timeout_ms: u64,
        }
    }

    /// The task that [`Monitor`] started.
    #[serde(rename_all = "camelCase")]
    MonitorResponse {
        required {
            /// The task's id.
            task_id: String,
        }
        defaulted {
            /// The monitor's timeout in milliseconds.
            timeout_ms: u64,
        }
    }
}

impl Bash {
    /// Runs `command`.
    pub fn new(command: impl Into<String>) -> Self {
        Self { command: command.into(), ..Self::default() }
    }
}
