//! The questions and tasks that `--relay` prints. A request's id is a hash of its content.

use serde::Serialize;
use serde_json::{Map, Value};

use crate::hash::compute_sha256;

/// A question for the user, or a task for a model.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Request {
    /// The key of its answer in `--answers`.
    pub id: String,
    /// Whether the request is a question or a task.
    pub kind: Kind,
    /// The question or the task.
    #[serde(flatten)]
    pub body: Map<String, Value>,
    /// The validation error of the supplied answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rejected: Option<String>,
}

/// The type of a request.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Answered by the user.
    Question,
    /// Answered by a Claude subagent.
    Task,
}

impl Request {
    /// A request whose fields are those of `body`.
    pub fn new(kind: Kind, body: &impl Serialize) -> Self {
        let body = match serde_json::to_value(body) {
            Ok(Value::Object(body)) => body,
            _ => Map::new(),
        };
        Self { id: compute_id(&Value::from(body.clone()).to_string()), kind, body, rejected: None }
    }
}

/// The hexadecimal digits in an id. It is short so that a model copies it accurately.
pub const ID_DIGITS: usize = 12;

/// The first [`ID_DIGITS`] digits of the SHA-256 digest of `content`.
pub fn compute_id(content: &str) -> String {
    format!("{:.ID_DIGITS$}", compute_sha256(content))
}
