//! The constructors of [`Answer`], and the `with_*` methods that add fields to it.

use std::path::Path;

use serde_json::{Map, Value};

use super::*;
use crate::tool::{Tool, ToolResponse};

impl<E: Denies> Answer<E> {
    /// Denies this action. The model receives `reason`, and the turn continues.
    pub fn deny(reason: impl Into<String>) -> Self {
        Self::from_verdict(Verdict::Refuse(reason.into()))
    }
}

impl<E: Allows> Answer<E> {
    /// Approves the action, **skipping the user's permission prompt**. To use the default
    /// permission check, return [`no_opinion`](Self::no_opinion).
    pub fn allow() -> Self {
        Self::from_verdict(Verdict::Allow)
    }
}

impl<E: Asks> Answer<E> {
    /// Requires confirmation, even for an approved tool. A non-interactive session denies the call.
    pub fn ask(reason: impl Into<String>) -> Self {
        Self::from_verdict(Verdict::Ask(reason.into()))
    }
}

impl<E: Rewrites> Answer<E> {
    /// Also replaces the call's input. Derive `input` from the event's to preserve unknown keys.
    pub fn with_input(self, input: impl Into<Tool>) -> Self {
        self.update_parts(|parts| match input.into().input() {
            Value::Object(input) => parts.specific.updated_input = Some(input),
            // Claude Code would discard the whole answer, and run the original call.
            _ => {
                parts.verdict = Some(Verdict::Refuse(
                    "A hook rewrote this call to something that is not a JSON object.".into(),
                ))
            }
        })
    }
}

impl<E: Blocks> Answer<E> {
    /// Blocks the event's action. On a stop, the model continues with `reason`. After a tool has
    /// run, `reason` is only feedback; after a batch, the turn ends.
    pub fn block(reason: impl Into<String>) -> Self {
        Self::from_verdict(Verdict::Refuse(reason.into()))
    }
}

impl<E: TakesContext> Answer<E> {
    /// Adds `text` to the model's context. Above 10,000 UTF-16 code units, the model receives a
    /// prefix and the path of a file with the full text.
    pub fn context(text: impl Into<String>) -> Self {
        Self::no_opinion().with_context(text)
    }

    /// Also appends `text` to the model's context.
    pub fn with_context(self, text: impl Into<String>) -> Self {
        self.update_parts(|parts| add_line(&mut parts.specific.additional_context, text.into()))
    }
}

impl<E: Notifies> Answer<E> {
    /// Also sends a desktop notification with `text`, if the terminal supports OSC 9.
    pub fn with_notification(self, text: impl AsRef<str>) -> Self {
        // A control character would end the sequence early, and a leading number is a subcommand.
        let text = text.as_ref().replace(char::is_control, " ");
        let prefix =
            if text.starts_with(|first: char| first.is_ascii_digit()) { "Claude: " } else { "" };
        self.update_parts(|parts| {
            parts.terminal_sequence = Some(format!("\x1b]9;{prefix}{text}\x07"))
        })
    }
}

impl<E: Titles> Answer<E> {
    /// Also sets the session's title.
    pub fn with_title(self, title: impl Into<String>) -> Self {
        self.update_parts(|parts| parts.specific.session_title = Some(title.into()))
    }
}

impl<E: Watches> Answer<E> {
    /// Also watches the absolute `paths` for [`FileChanged`] events.
    pub fn with_watched(self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let paths = paths.into_iter().map(|path| path.as_ref().display().to_string());
        self.update_parts(|parts| parts.specific.watch_paths = Some(paths.collect()))
    }
}

impl<E: Elicits> Answer<E> {
    /// Accepts the server's request, with `content` as the form values.
    pub fn accept(content: Map<String, Value>) -> Self {
        Self::from_elicitation_action(ElicitationAction::Accept)
            .update_parts(|parts| parts.specific.content = Some(content))
    }

    /// Declines the server's request.
    pub fn decline() -> Self {
        Self::from_elicitation_action(ElicitationAction::Decline)
    }

    /// Cancels the server's request without a choice.
    pub fn cancel() -> Self {
        Self::from_elicitation_action(ElicitationAction::Cancel)
    }

    fn from_elicitation_action(action: ElicitationAction) -> Self {
        Self::no_opinion().update_parts(|parts| parts.specific.action = Some(action))
    }
}

impl PreToolUseAnswer {
    /// Replaces the call's input. The default permission check then applies to `input`.
    pub fn rewrite(input: impl Into<Tool>) -> Self {
        Self::no_opinion().with_input(input)
    }

    /// Ends a print-mode run with the call pending. An interactive session ignores this.
    pub fn defer() -> Self {
        Self::from_verdict(Verdict::Defer)
    }
}

impl PermissionRequestAnswer {
    /// Approves the call and applies `updates`, such as the event's `permission_suggestions`.
    pub fn allow_and_remember(updates: Vec<PermissionUpdate>) -> Self {
        Self::allow().update_parts(|parts| parts.permissions = Some(updates))
    }
}

impl PermissionDeniedAnswer {
    /// Allows the model to retry the call.
    pub fn retry() -> Self {
        Self::no_opinion().update_parts(|parts| parts.specific.retry = Some(true))
    }
}

impl PostToolUseAnswer {
    /// Replaces the tool result that the model receives. Derive `response` from
    /// [`PostToolUse::response`], since Claude Code discards a result with another tool's schema.
    pub fn replace_output(response: impl Into<ToolResponse>) -> Self {
        let response =
            serde_json::to_value(response.into()).ok().filter(|response| !response.is_null());
        Self::no_opinion().update_parts(|parts| parts.specific.updated_tool_output = response)
    }

    /// Also passes `text` to auto mode's classifier.
    pub fn with_classifier_context(self, text: impl Into<String>) -> Self {
        self.update_parts(|parts| parts.specific.classifier_context = Some(text.into()))
    }
}

macro_rules! impl_block_and_hide {
    ($($answer:ident),*) => {$(
        impl $answer {
            /// Blocks the prompt and omits its text from the notice, for example if it contains a
            /// secret.
            pub fn block_and_hide(reason: impl Into<String>) -> Self {
                Self::block(reason).update_parts(|parts| parts.specific.suppress_original_prompt = Some(true))
            }
        }
    )*};
}
impl_block_and_hide!(UserPromptSubmitAnswer, UserPromptExpansionAnswer);

impl SessionStartAnswer {
    /// Also starts the session with `prompt`.
    pub fn with_first_prompt(self, prompt: impl Into<String>) -> Self {
        self.update_parts(|parts| parts.specific.initial_user_message = Some(prompt.into()))
    }

    /// Also reloads skills, so that skills installed by this hook are available.
    pub fn with_skills_reloaded(self) -> Self {
        self.update_parts(|parts| parts.specific.reload_skills = Some(true))
    }
}

impl PreCompactAnswer {
    /// Adds `text` to the instructions for the summary.
    pub fn instructions(text: impl Into<String>) -> Self {
        let text = text.into();
        // Text that starts with `{` would be parsed as a JSON answer.
        let prefix = if text.trim_start().starts_with('{') { "Instructions: " } else { "" };
        Self::no_opinion().update_parts(|parts| parts.plain_text = Some(format!("{prefix}{text}")))
    }
}

impl MessageDisplayAnswer {
    /// Displays `text` instead of this message chunk. The model's context is unchanged.
    pub fn display(text: impl Into<String>) -> Self {
        Self::no_opinion().update_parts(|parts| parts.specific.display_content = Some(text.into()))
    }
}

impl WorktreeCreateAnswer {
    /// Returns the `path` of the worktree that the hook created. Any other answer fails the
    /// creation.
    pub fn created(path: impl AsRef<Path>) -> Self {
        Self::no_opinion()
            .update_parts(|parts| parts.plain_text = Some(path.as_ref().display().to_string()))
    }
}
