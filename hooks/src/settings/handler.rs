//! Hook handlers, as they are written in settings.

use std::time::Duration;

use serde_json::{Value, json};

use crate::EventKind;

/// A command handler to register. It is written in exec form, so no shell reads the path.
#[derive(Debug, Clone, PartialEq)]
pub struct Handler {
    /// The event to handle.
    pub event: EventKind,
    /// The tools or sources to match; `None` for all.
    pub matcher: Option<String>,
    /// The program: absolute, on `PATH`, or under `${CLAUDE_PROJECT_DIR}`.
    pub command: String,
    /// The program's arguments.
    pub args: Vec<String>,
    /// Claude Code's timeout for the handler; `None` for the event's default.
    pub timeout: Option<Duration>,
    /// Whether a missing program, a crash or a timeout refuses the action.
    pub block_on_failure: bool,
}

impl Handler {
    /// A handler with no matcher or arguments, which blocks on failure if `event` gates a tool.
    pub fn new(event: EventKind, command: impl Into<String>) -> Self {
        let block_on_failure = event.gates_tool();
        Self {
            event,
            matcher: None,
            command: command.into(),
            args: Vec::new(),
            timeout: None,
            block_on_failure,
        }
    }

    /// Settings that hold just this handler, to pass to [`Settings::merge`](super::Settings::merge).
    pub fn to_settings(&self) -> Value {
        let mut handler = json!({ "type": "command", "command": self.command, "args": self.args });
        if let Some(timeout) = self.timeout {
            let is_whole_seconds = timeout.subsec_nanos() == 0;
            handler["timeout"] = if is_whole_seconds {
                timeout.as_secs().into()
            } else {
                timeout.as_secs_f64().into()
            };
        }
        if self.block_on_failure {
            handler["onFailure"] = "block".into();
        }
        let group = match self.matcher.as_ref().filter(|_| self.event.takes_matcher()) {
            Some(matcher) => json!({ "matcher": matcher, "hooks": [handler] }),
            None => json!({ "hooks": [handler] }),
        };
        json!({ "hooks": { self.event.name(): [group] } })
    }
}

/// A handler found in a settings file, including one that Claude Code skips.
#[derive(Debug, Clone, PartialEq)]
pub struct Registered {
    /// The event's name, as written.
    pub event: String,
    /// The matcher of the handler's group.
    pub matcher: Option<String>,
    /// The handler, as written.
    pub handler: Value,
    /// The line of the handler's `command`, or of its opening brace if it has none.
    pub line: usize,
    /// The index of the handler's group, and the handler's index in that group.
    pub(super) position: [usize; 2],
}

impl Registered {
    /// A command handler's program, or its shell text if [`args`](Self::args) is `None`.
    pub fn command(&self) -> Option<&str> {
        self.handler["command"].as_str()
    }

    /// The arguments of a handler in exec form.
    pub fn args(&self) -> Option<Vec<&str>> {
        Some(self.handler["args"].as_array()?.iter().filter_map(Value::as_str).collect())
    }
}

/// `group` without the commands that `groups` already register for its matcher; `None` if no
/// command remains. Options are ignored, so a handler with a customized timeout is not duplicated.
pub(super) fn filter_unregistered_handlers(group: &Value, groups: &[Value]) -> Option<Value> {
    let get_matcher = |group: &Value| {
        group["matcher"].as_str().filter(|text| !["", "*"].contains(text)).map(str::to_owned)
    };
    let registered: Vec<_> =
        (groups.iter().filter(|other| get_matcher(other) == get_matcher(group)))
            .filter_map(|other| other["hooks"].as_array())
            .flatten()
            .collect();
    let is_same_handler = |a: &Value, b: &Value| {
        a == b
            || a["command"].is_string()
                && ["command", "args", "if"].iter().all(|key| a[key] == b[key])
    };
    let mut group = group.clone();
    if let Some(handlers) = group.get_mut("hooks").and_then(Value::as_array_mut) {
        handlers.retain(|handler| !registered.iter().any(|other| is_same_handler(handler, other)));
        if handlers.is_empty() {
            return None;
        }
    }
    Some(group)
}
