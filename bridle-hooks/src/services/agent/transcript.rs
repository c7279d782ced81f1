//! Parses the output of `claude -p`.
//!
//! Both the exit code and `subtype` can report success for a failed run, so only
//! `structured_output` counts as an answer.

use serde::Deserialize;
use serde_json::Value;

use super::task::{Failure, Task};

/// The result of one `claude` process.
#[derive(Debug, PartialEq)]
pub(super) struct Attempt {
    pub(super) answer: Result<Value, Failure>,
    pub(super) cost_usd: f64,
    pub(super) has_used_tools: bool,
}

impl From<Failure> for Attempt {
    fn from(failure: Failure) -> Self {
        Self { answer: Err(failure), cost_usd: 0.0, has_used_tools: false }
    }
}

/// The subset of a `stream-json` line that bridle uses.
#[derive(Default, Deserialize)]
#[serde(default)]
struct StreamMessage {
    #[serde(rename = "type")]
    kind: String,
    subtype: String,
    agents: Option<Vec<String>>,
    is_error: bool,
    terminal_reason: Option<String>,
    api_error_status: Option<u16>,
    result: Option<String>,
    errors: Vec<String>,
    structured_output: Option<Value>,
    total_cost_usd: f64,
    num_turns: u32,
}

pub(super) fn parse_attempt(task: &Task, stdout: &str, stderr: &str) -> Attempt {
    let parse_lines =
        || stdout.lines().filter_map(|line| serde_json::from_str::<StreamMessage>(line).ok());
    let Some(result_line) = parse_lines().rfind(|line| line.kind == "result") else {
        return Failure::Crashed(summarize_error(stderr)).into();
    };
    // With `stream-json` input, Claude Code silently replaces an unknown agent with its default
    // agent.
    let loaded_agents =
        parse_lines().find(|line| line.subtype == "init").and_then(|line| line.agents);
    let (cost_usd, has_used_tools) = (result_line.total_cost_usd, result_line.num_turns > 1);
    let answer = match (&task.agent, loaded_agents) {
        (Some(agent), Some(loaded_agents)) if !loaded_agents.contains(agent) => {
            Err(Failure::UnknownAgent(agent.clone()))
        }
        _ if result_line.is_error => Err(classify_failure(&result_line)),
        _ => result_line.structured_output.ok_or(Failure::NoAnswer),
    };
    Attempt { answer, cost_usd, has_used_tools }
}

fn classify_failure(result_line: &StreamMessage) -> Failure {
    let StreamMessage { result, errors, terminal_reason, api_error_status, .. } = result_line;
    let message = summarize_error(result.as_ref().or(errors.first()).map_or("", String::as_str));
    match (terminal_reason.as_deref().unwrap_or_default(), *api_error_status) {
        ("blocking_limit" | "prompt_too_long", _) => Failure::PromptTooLong,
        ("budget_exhausted", _) => Failure::OverBudget,
        ("max_turns", _) => Failure::MaxTurnsReached,
        ("structured_output_retry_exhausted", _) => Failure::Malformed(message),
        (_, Some(status @ (401 | 403))) => Failure::Unauthorized(status),
        (_, Some(429)) => Failure::RateLimited,
        (_, Some(status @ (408 | 500..))) => Failure::Unavailable(status),
        (_, Some(_)) => Failure::Rejected(message),
        _ if message.starts_with("Not logged in") => Failure::NotLoggedIn,
        ("api_error", None) => Failure::Unreachable(message),
        _ => Failure::Crashed(message),
    }
}

/// Returns the first line of `text` that starts with "error", or else its first line, truncated.
fn summarize_error(text: &str) -> String {
    const MAX_CHARS: usize = 300;
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let error = lines.clone().find(|line| line.to_lowercase().starts_with("error"));
    error.or_else(|| lines.next()).unwrap_or("it gave no reason").chars().take(MAX_CHARS).collect()
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;
    use serde_json::json;

    use super::*;

    fn create_task() -> Task {
        Task::new::<Value>("label", "prompt")
    }

    fn parse_result_line(mut fields: Value) -> Result<Value, Failure> {
        fields["type"] = json!("result");
        parse_attempt(&create_task(), &format!("not json\n{fields}\n"), "").answer
    }

    #[test]
    fn structured_output_is_the_answer() {
        let stdout =
            r#"{"type":"result","structured_output":{"n":1},"total_cost_usd":0.25,"num_turns":2}"#;
        assert_eq!(
            parse_attempt(&create_task(), stdout, ""),
            Attempt { answer: Ok(json!({"n": 1})), cost_usd: 0.25, has_used_tools: true }
        );
    }

    #[test]
    fn success_without_structured_output_is_no_answer() {
        assert_eq!(
            parse_result_line(json!({"subtype": "success", "result": "All good!"})),
            Err(Failure::NoAnswer)
        );
    }

    #[test]
    fn classifies_each_terminal_reason_and_status() {
        let cases = [
            ("api_error", json!(401), "", Failure::Unauthorized(401)),
            ("api_error", json!(429), "", Failure::RateLimited),
            ("api_error", json!(500), "", Failure::Unavailable(500)),
            ("api_error", json!(529), "", Failure::Unavailable(529)),
            ("api_error", json!(404), "no such model", Failure::Rejected("no such model".into())),
            ("api_error", json!(null), "refused", Failure::Unreachable("refused".into())),
            ("api_error", json!(null), "Not logged in · Please run /login", Failure::NotLoggedIn),
            ("blocking_limit", json!(null), "", Failure::PromptTooLong),
            ("budget_exhausted", json!(null), "", Failure::OverBudget),
            ("max_turns", json!(null), "", Failure::MaxTurnsReached),
            (
                "structured_output_retry_exhausted",
                json!(null),
                "5 tries",
                Failure::Malformed("5 tries".into()),
            ),
            ("something_new", json!(null), "odd", Failure::Crashed("odd".into())),
        ];
        for (reason, status, message, expected) in cases {
            let fields = json!({
                "is_error": true,
                "terminal_reason": reason,
                "api_error_status": status,
                "result": message,
            });
            assert_eq!(parse_result_line(fields), Err(expected));
        }
    }

    #[test]
    fn missing_result_line_reports_stderr() {
        let stderr = "Warning: settings\nError: --json-schema is not valid\n";
        assert_eq!(
            parse_attempt(&create_task(), "", stderr).answer,
            Err(Failure::Crashed("Error: --json-schema is not valid".into()))
        );
    }

    #[test]
    fn rejects_answer_if_requested_agent_was_not_loaded() {
        let stdout = "{\"type\":\"system\",\"subtype\":\"init\",\"agents\":[\"Plan\"]}\n\
                      {\"type\":\"result\",\"structured_output\":{}}";
        assert_eq!(
            parse_attempt(&create_task().with_agent("gone"), stdout, "").answer,
            Err(Failure::UnknownAgent("gone".into()))
        );
    }
}
