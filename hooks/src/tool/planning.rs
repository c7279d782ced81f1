//! The input and response of the tools that delegate, plan and ask.

use serde_json::{Map, Value};

use crate::macros::{declare_string_enums, declare_structs};

declare_structs! {
    /// Starts a subagent or a teammate.
    Agent {
        required {
            /// The agent's task.
            prompt: String,
        }
        defaulted {
            /// A short description of the task.
            description: String,
        }
        optional {
            /// The name of the agent definition.
            subagent_type: String,
            /// The agent's model.
            model: String,
            /// A teammate's name.
            name: String,
            /// Whether the agent runs in the background.
            run_in_background: bool,
        }
    }

    /// The response of [`Agent`]. `status` determines which fields are set.
    #[serde(rename_all = "camelCase")]
    AgentResponse {
        required {
            /// Whether the agent has completed or is still running.
            status: AgentStatus,
        }
        optional {
            /// The agent's id.
            agent_id: String,
            /// A completed agent's report, as content blocks.
            content: Vec<Value>,
            /// The number of tokens that a completed agent used.
            total_tokens: u64,
            /// The path of a running agent's output file.
            output_file: String,
        }
    }

    /// Loads a skill.
    Skill {
        required {
            /// The skill's name.
            skill: String,
        }
        optional {
            /// The skill's arguments.
            args: String,
        }
    }

    /// The response of [`Skill`].
    #[serde(rename_all = "camelCase")]
    SkillResponse {
        required {
            /// Whether the skill loaded.
            success: bool,
        }
        defaulted {
            /// The skill's name.
            command_name: String,
        }
    }

    /// Adds a task to the list.
    TaskCreate {
        required {
            /// The task's title.
            subject: String,
        }
        defaulted {
            /// The task's text.
            description: String,
        }
    }

    /// The response of [`TaskCreate`].
    TaskCreateResponse {
        required {
            /// The created task.
            task: Task,
        }
    }

    /// Reads a task.
    #[serde(rename_all = "camelCase")]
    TaskGet {
        required {
            /// The task's id.
            task_id: String,
        }
    }

    /// The response of [`TaskGet`].
    TaskGetResponse {
        defaulted {
            /// The task, if it exists.
            task: Option<Task>,
        }
    }

    /// Lists the tasks.
    TaskList {}

    /// The response of [`TaskList`].
    TaskListResponse {
        required {
            /// The tasks.
            tasks: Vec<Task>,
        }
    }

    /// Changes a task.
    #[serde(rename_all = "camelCase")]
    TaskUpdate {
        required {
            /// The task's id.
            task_id: String,
        }
        optional {
            /// The task's new title.
            subject: String,
            /// The task's new text.
            description: String,
            /// The task's new state.
            status: TaskStatus,
            /// The task's new owner.
            owner: String,
        }
    }

    /// The response of [`TaskUpdate`].
    #[serde(rename_all = "camelCase")]
    TaskUpdateResponse {
        required {
            /// Whether the task changed.
            success: bool,
        }
        defaulted {
            /// The task's id.
            task_id: String,
            /// The fields that changed.
            updated_fields: Vec<String>,
        }
        optional {
            /// The error message, if the update failed.
            error: String,
        }
    }

    /// Stops a background task.
    TaskStop {
        optional {
            /// The task's id.
            task_id: String,
        }
    }

    /// The response of [`TaskStop`].
    TaskStopResponse {
        required {
            /// The task's id.
            task_id: String,
        }
        defaulted {
            /// The task's kind.
            task_type: String,
            /// The status message.
            message: String,
        }
    }

    /// A task in the list.
    Task {
        required {
            /// The task's id.
            id: String,
        }
        defaulted {
            /// The task's title.
            subject: String,
        }
        optional {
            /// The task's text.
            description: String,
            /// The task's state.
            status: TaskStatus,
        }
    }

    /// Replaces the to-do list.
    TodoWrite {
        required {
            /// The new list.
            todos: Vec<Todo>,
        }
    }

    /// The response of [`TodoWrite`].
    #[serde(rename_all = "camelCase")]
    TodoWriteResponse {
        required {
            /// The list after the call.
            new_todos: Vec<Todo>,
        }
        defaulted {
            /// The list before the call.
            old_todos: Vec<Todo>,
        }
    }

    /// An item of the to-do list.
    #[serde(rename_all = "camelCase")]
    Todo {
        required {
            /// The item's text.
            content: String,
        }
        defaulted {
            /// The item's state.
            status: TaskStatus,
            /// The label shown while the item is in progress.
            active_form: String,
        }
    }

    /// Asks the user to choose.
    AskUserQuestion {
        required {
            /// The questions.
            questions: Vec<Question>,
        }
    }

    /// The user's replies to [`AskUserQuestion`].
    AskUserQuestionResponse {
        required {
            /// Each reply, by the text of its question.
            answers: Map<String, Value>,
        }
        defaulted {
            /// The questions.
            questions: Vec<Question>,
        }
    }

    /// A question for the user.
    #[serde(rename_all = "camelCase")]
    Question {
        required {
            /// The question's text.
            question: String,
        }
        defaulted {
            /// The question's short label.
            header: String,
            /// The choices, each with a `label` and a `description`.
            options: Vec<Value>,
            /// Whether several options may be selected.
            multi_select: bool,
        }
    }

    /// Asks the user to approve a plan.
    ExitPlanMode {
        optional {
            /// The plan's text.
            plan: String,
        }
    }

    /// The plan that [`ExitPlanMode`] had approved.
    #[serde(rename_all = "camelCase")]
    ExitPlanModeResponse {
        defaulted {
            /// The plan's text.
            plan: Option<String>,
        }
        optional {
            /// The path of the plan file.
            file_path: String,
        }
    }
}

declare_string_enums! {
    /// How an [`Agent`] call ended.
    AgentStatus {
        Completed = "completed",
        AsyncLaunched = "async_launched",
        TeammateSpawned = "teammate_spawned",
    }

    /// The state of a task or to-do item.
    TaskStatus {
        Pending = "pending",
        InProgress = "in_progress",
        Completed = "completed",
        Deleted = "deleted",
    }
}
