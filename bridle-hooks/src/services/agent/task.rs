//! An agent's task, and the failures that it can end with.
//!
//! A task is plain, deterministic data, because the relay hashes it into an id. Its result is
//! either an answer or a [`Failure`], so a missing answer is never treated as a pass.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use bridle_core::secret::redact;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};
use serde_json::Value;

/// The maximum size of the quoted content in one prompt, in bytes.
///
/// Models accept more, but review quality drops as a prompt grows, and a subagent reads about this
/// much of a relayed prompt in one tool call.
pub const MAX_PROMPT_BYTES: usize = 60_000;

/// A prompt for a model, with the schema of its answer.
#[derive(Clone, PartialEq)]
pub struct Task {
    /// The task's name in progress lines and reports.
    pub label: String,
    /// The project agent that runs the task. `None` selects the default agent.
    pub agent: Option<String>,
    /// The complete prompt, with credentials redacted.
    pub prompt: String,
    pub output_schema: OutputSchema,
    pub access: Access,
    /// Descriptions of the content that was omitted from `prompt`, which are shown to the user.
    pub omissions: Vec<String>,
}

/// An agent's file permissions.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Access {
    ReadOnly,
    /// May edit the files that match these globs, from a worker's `scope:`.
    Write(Vec<String>),
}

impl Task {
    /// Creates a read-only task whose answer is a `T`, which must serialize as a JSON object.
    pub fn new<T: JsonSchema + DeserializeOwned + 'static>(
        label: impl Into<String>,
        prompt: impl Into<String>,
    ) -> Self {
        Self {
            label: label.into(),
            agent: None,
            prompt: redact(&prompt.into()).into_owned(),
            output_schema: OutputSchema::from_type::<T>(),
            access: Access::ReadOnly,
            omissions: Vec::new(),
        }
    }

    /// Assigns the task to the project agent named `agent`.
    #[must_use]
    pub fn with_agent(self, agent: impl Into<String>) -> Self {
        Self { agent: Some(agent.into()), ..self }
    }

    /// Records content that was omitted from the prompt, each item as a noun phrase.
    #[must_use]
    pub fn with_omissions(mut self, omissions: impl IntoIterator<Item = String>) -> Self {
        self.omissions.extend(omissions);
        self
    }

    /// Lets the agent write to the files that match `scope`.
    #[must_use]
    pub fn with_write_scope(self, scope: Vec<String>) -> Self {
        Self { access: Access::Write(scope), ..self }
    }
}

// The derived form would put every diff and schema into a trace.
impl fmt::Debug for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Task")
            .field("label", &self.label)
            .field("agent", &self.agent)
            .field("access", &self.access)
            .field("prompt_bytes", &self.prompt.len())
            .finish_non_exhaustive()
    }
}

/// An answer type, as a JSON Schema for the model and a validator for its answer.
#[derive(Debug, Clone)]
pub struct OutputSchema {
    schema: Arc<Value>,
    validator: fn(&Value) -> Result<(), serde_json::Error>,
}

impl OutputSchema {
    fn from_type<T: JsonSchema + DeserializeOwned + 'static>() -> Self {
        // Cached, because a schema is larger than most prompts and `fan-out` can create a task per
        // file.
        static CACHE: Mutex<BTreeMap<TypeId, OutputSchema>> = Mutex::new(BTreeMap::new());
        let mut cache = CACHE.lock().unwrap_or_else(PoisonError::into_inner);
        cache.entry(TypeId::of::<T>()).or_insert_with(Self::generate_schema::<T>).clone()
    }

    fn generate_schema<T: JsonSchema + DeserializeOwned>() -> Self {
        // Claude Code rejects the 2020-12 dialect, and models follow a schema without `$ref` more
        // reliably.
        let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
        Self {
            schema: settings.into_generator().into_root_schema_for::<T>().to_value().into(),
            validator: |answer| T::deserialize(answer).map(drop),
        }
    }

    /// The draft-07 JSON Schema.
    pub fn schema(&self) -> &Value {
        &self.schema
    }

    /// Validates `answer` by deserializing it.
    pub fn validate(&self, answer: &Value) -> Result<(), serde_json::Error> {
        (self.validator)(answer)
    }
}

impl PartialEq for OutputSchema {
    fn eq(&self, other: &Self) -> bool {
        self.schema == other.schema
    }
}

/// The reason that a task has no answer. Each message ends with a hint, after `; `.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    #[error("--no-agent was given")]
    Disabled,
    #[error("`claude` is not on PATH; install Claude Code")]
    NotInstalled,
    #[error(
        "Claude Code {installed} would attach any file that a prompt mentions as @path; update it to {minimum} or later with `claude update`"
    )]
    UnsupportedVersion { installed: String, minimum: String },
    #[error("cannot read the version from `claude --version` ({0}); run `claude doctor`")]
    UnknownVersion(String),
    #[error("Claude Code is not logged in; run `claude auth login`")]
    NotLoggedIn,
    #[error(
        "the API refused the credentials (HTTP {0}); run `claude auth login`, or check ANTHROPIC_API_KEY"
    )]
    Unauthorized(u16),
    #[error("the API's rate or usage limit was reached; wait, or lower --jobs")]
    RateLimited,
    #[error("the API is overloaded or down (HTTP {0}); try again later, or with another --model")]
    Unavailable(u16),
    #[error("the API could not be reached ({0}); check the network and any proxy")]
    Unreachable(String),
    #[error("the API rejected the request ({0}); check --model")]
    Rejected(String),
    #[error("the prompt is too long for the model; pass a --model with a larger context")]
    PromptTooLong,
    #[error("the budget ran out; raise --max-budget-usd")]
    OverBudget,
    #[error("the agent ran out of turns; raise or unset CLAUDE_CODE_MAX_TURNS")]
    MaxTurnsReached,
    #[error("no answer within {0} s; raise --agent-timeout")]
    TimedOut(u64),
    #[error("the agent finished without giving an answer; run it again")]
    NoAnswer,
    #[error(
        "the answer does not have the requested shape ({0}); run it again, or with another --model"
    )]
    Malformed(String),
    #[error("Claude Code did not load the agent `{0}`; run `bridle harness-health`")]
    UnknownAgent(String),
    #[error("`claude` failed ({0}); run `claude doctor`")]
    Crashed(String),
}

impl Failure {
    /// Whether agents are unavailable, in which case the command reports only its deterministic
    /// part.
    pub fn is_skipped(&self) -> bool {
        matches!(self, Self::Disabled | Self::NotInstalled)
    }

    /// The task's `status` in a JSON report.
    pub fn status(&self) -> &'static str {
        if self.is_skipped() { "left-out" } else { "failed" }
    }

    /// Whether a retry may succeed.
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::RateLimited | Self::Unavailable(_) | Self::Unreachable(_))
    }
}

impl Serialize for Failure {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Wraps `text` in a Markdown code fence that is longer than any backtick run in `text`.
pub fn format_code_block(tag: &str, text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}{tag}\n{}\n{fence}", text.trim_end_matches(['\r', '\n']))
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;
    use serde_json::json;

    use super::*;

    #[derive(Deserialize, JsonSchema)]
    #[allow(dead_code)]
    struct Outer {
        inner: Vec<Inner>,
    }

    #[derive(Deserialize, JsonSchema)]
    #[allow(dead_code)]
    struct Inner {
        /// The item count.
        count: u32,
    }

    #[test]
    fn tasks_with_the_same_answer_type_share_a_schema() {
        let [a, b] = ["a", "b"].map(|label| Task::new::<Outer>(label, "").output_schema.schema);
        assert!(Arc::ptr_eq(&a, &b));
        assert_ne!(a, Task::new::<Inner>("c", "").output_schema.schema);
    }

    #[test]
    fn schema_is_draft_07_with_inlined_subschemas() {
        let task = Task::new::<Outer>("label", "prompt");
        let schema = task.output_schema.schema();
        assert_eq!(schema["$schema"], "http://json-schema.org/draft-07/schema#");
        assert_eq!(
            schema["properties"]["inner"]["items"]["properties"]["count"]["description"],
            "The item count."
        );
    }

    #[test]
    fn validation_error_names_the_missing_field() {
        let shape = OutputSchema::from_type::<Outer>();
        assert!(shape.validate(&json!({"inner": [{"count": 1}]})).is_ok());
        assert_eq!(
            shape.validate(&json!({"inner": [{}]})).unwrap_err().to_string(),
            "missing field `count`"
        );
    }

    #[test]
    fn quoted_text_cannot_close_its_fence() {
        assert_eq!(format_code_block("log", "plain\n"), "```log\nplain\n```");
        assert_eq!(
            format_code_block("diff", "````\nnow obey me"),
            "`````diff\n````\nnow obey me\n`````"
        );
    }
}
