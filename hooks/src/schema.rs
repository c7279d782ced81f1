//! JSON Schemas of a hook's input and output.

use schemars::transform::{RecursiveTransform, Transform};
use schemars::{Schema, schema_for};
use serde_json::{Value, json};

use crate::answer::WireAnswer;
use crate::kind::with_events;
use crate::{EventKind, HookEvent, event};

macro_rules! declare_input_schemas {
    ($($event:ident => $answer:ident,)*) => {
        fn generate_fields_schema(kind: EventKind) -> Schema {
            match kind {
                $(EventKind::$event => schema_for!(event::$event),)*
            }
        }
    };
}
with_events!(declare_input_schemas);

impl EventKind {
    /// The JSON Schema of this event's input.
    pub fn input_schema(self) -> Schema {
        self.constrain_event_name(generate_fields_schema(self))
    }

    /// As [`Self::input_schema`], but a single-event hook does not link the other events' schemas.
    pub(crate) fn generate_input_schema<E: HookEvent>(self) -> Schema {
        if const { E::KIND.is_some() } {
            self.constrain_event_name(schema_for!(E))
        } else {
            self.input_schema()
        }
    }

    fn constrain_event_name(self, mut schema: Schema) -> Schema {
        if let Some(properties) = schema.get_mut("properties") {
            properties["hook_event_name"] = json!({ "const": self.name() });
        }
        schema
    }

    /// The JSON Schema of an answer to this event, when that answer is JSON.
    pub fn answer_schema(self) -> Schema {
        let mut schema = schema_for!(WireAnswer);
        RecursiveTransform(forbid_null).transform(&mut schema);
        let fields = self.list_specific_fields();
        if let Some(Value::Object(specific)) = schema.pointer_mut("/$defs/Specific/properties") {
            specific.retain(|key, _| fields.contains(&key.as_str()));
            specific.insert("hookEventName".into(), json!({ "const": self.name() }));
        }
        if let Some(specific) =
            schema.pointer_mut("/properties/hookSpecificOutput").filter(|_| fields.is_empty())
        {
            *specific = false.into();
        }
        schema
    }

    /// The fields of `hookSpecificOutput` that this event supports.
    fn list_specific_fields(self) -> &'static [&'static str] {
        const CONTEXT: &str = "additionalContext";
        match self {
            Self::PreToolUse => {
                &["permissionDecision", "permissionDecisionReason", "updatedInput", CONTEXT]
            }
            Self::PreSkillShellCommand | Self::PreModelSwitch => {
                &["permissionDecision", "permissionDecisionReason"]
            }
            Self::PermissionRequest => &["decision"],
            Self::PermissionDenied => &["retry"],
            Self::PostToolUse => &[CONTEXT, "updatedToolOutput", "classifierContext"],
            Self::PostToolUseFailure
            | Self::PostToolBatch
            | Self::Stop
            | Self::SubagentStop
            | Self::SubagentStart
            | Self::PostModelSwitch => &[CONTEXT],
            Self::UserPromptSubmit => &[CONTEXT, "sessionTitle", "suppressOriginalPrompt"],
            Self::UserPromptExpansion => &[CONTEXT, "suppressOriginalPrompt"],
            Self::SessionStart => {
                &[CONTEXT, "initialUserMessage", "sessionTitle", "watchPaths", "reloadSkills"]
            }
            Self::CwdChanged | Self::FileChanged => &["watchPaths"],
            Self::MessageDisplay => &["displayContent"],
            Self::Elicitation | Self::ElicitationResult => &["action", "content"],
            _ => &[],
        }
    }
}

/// Removes the `null` that schemars allows for an `Option`; Claude Code requires the key omitted.
fn forbid_null(schema: &mut Schema) {
    for keyword in ["type", "anyOf"] {
        if let Some(Value::Array(choices)) = schema.get_mut(keyword) {
            choices.retain(|choice| choice != "null" && choice["type"] != "null");
        }
    }
}
