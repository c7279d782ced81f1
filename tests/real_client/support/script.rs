//! The scripted model's replies.

use std::collections::VecDeque;
use std::sync::Mutex;

use serde_json::{Value, json};

use super::Request;

/// The model's answer to one request.
#[derive(Debug, Clone)]
pub enum Reply {
    /// An assistant message made of these content blocks.
    Message(Vec<Value>),
    /// An API error with this HTTP status.
    Status(u16),
}

/// A message with the text `content`, which ends the turn.
pub fn reply_text(content: impl Into<String>) -> Reply {
    Reply::Message(vec![json!({ "type": "text", "text": content.into() })])
}

/// A message that calls the tool `name`.
pub fn call_tool(name: &str, input: Value) -> Reply {
    Reply::Message(vec![json!({ "type": "tool_use", "name": name, "input": input })])
}

/// A message that calls Bash.
pub fn call_bash(command: &str) -> Reply {
    call_tool("Bash", json!({ "command": command }))
}

impl Reply {
    /// One message with the blocks of both, as when the model calls tools in parallel.
    pub fn and(self, other: Reply) -> Reply {
        match (self, other) {
            (Reply::Message(first), Reply::Message(second)) => {
                Reply::Message([first, second].concat())
            }
            _ => panic!("an HTTP status cannot be part of a message"),
        }
    }
}

/// Produces the model's replies. An array or `Vec` of [`Reply`] converts into a script.
pub struct Script(Box<dyn Fn(&Request) -> Reply + Send + Sync>);

impl Script {
    /// Answers each request with `reply`, which may run on several threads at once.
    pub fn new(reply: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        Self(Box::new(reply))
    }

    pub(super) fn create_reply(&self, request: &Request) -> Reply {
        (self.0)(request)
    }
}

/// Returns `turns` in order, and then "done". A request without tools is an auxiliary request of
/// the client, such as title generation, and consumes no turn.
impl From<Vec<Reply>> for Script {
    fn from(turns: Vec<Reply>) -> Self {
        let turns = Mutex::new(VecDeque::from(turns));
        Self::new(move |request| {
            let next =
                (!request.list_tool_names().is_empty()).then(|| turns.lock().unwrap().pop_front());
            next.flatten().unwrap_or_else(|| reply_text("done"))
        })
    }
}

impl<const N: usize> From<[Reply; N]> for Script {
    fn from(turns: [Reply; N]) -> Self {
        Vec::from(turns).into()
    }
}
