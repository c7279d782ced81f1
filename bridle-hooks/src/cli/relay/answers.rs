//! Resolves questions and tasks from the values of `--answers`.
//!
//! An invalid answer is never used: its request becomes pending again, with the validation error.
//! `null` means that no answer is available.

use std::collections::HashSet;

use bridle_core::error::{Error, ErrorKind, Result};
use bridle_core::request::{Kind, Request, compute_id};
use bridle_core::text::BOM;
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::round::MAX_TASKS_PER_ROUND;
use crate::io::prompt::question::{Answer, Question};
use crate::services::agent::task::{Failure, Task, format_code_block};

/// The plugin's read-only agent, for tasks that name no agent of the project.
const DEFAULT_SUBAGENT: &str = "bridle:reader";

/// The answers from all previous rounds, by request id.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Answers(Map<String, Value>);

impl Answers {
    /// Adds the answers in `json`, overwriting those with the same id. `source` names it in errors.
    pub fn add(&mut self, source: &str, json: &str) -> Result<()> {
        let parsed: Map<String, Value> = serde_json::from_str(json.trim_start_matches(BOM))
            .map_err(|error| {
                Error::new(
                    ErrorKind::Usage,
                    format!("{source} is not a JSON object: {error}"),
                    r#"Write it as {"<id>": <answer>, ...}."#,
                )
            })?;
        self.0.extend(parsed);
        Ok(())
    }

    /// Handles `ask`.
    pub fn resolve_questions(&self, questions: &[Question]) -> Result<Vec<Answer>> {
        let create_request = |question| Request::new(Kind::Question, question);
        self.resolve_requests(questions, create_request, |question, answer| {
            let result = if answer.is_null() {
                question.get_default_answer(false)
            } else {
                question.parse_json(answer)
            };
            match result {
                Err(Error { hint, .. }) if !answer.is_null() => Err(hint),
                result => Ok(result),
            }
        })?
        .into_iter()
        .collect()
    }

    /// Handles `run_agents`.
    pub fn resolve_tasks(&self, tasks: &[Task]) -> Result<Vec<Result<Value, Failure>>> {
        self.resolve_requests(tasks, create_task_request, |task, answer| {
            if answer.is_null() {
                return Ok(Err(Failure::NoAnswer));
            }
            let answer =
                answer.as_str().and_then(extract_json_object).unwrap_or_else(|| answer.clone());
            task.output_schema.validate(&answer).map_err(|error| error.to_string())?;
            Ok(Ok(answer))
        })
    }

    /// Returns the list stored under `key`, after storing `value` if there is none.
    pub fn get_or_insert_list(&mut self, key: &str, value: Vec<String>) -> Vec<String> {
        let stored = self.0.entry(compute_id(key)).or_insert_with(|| json!(value));
        serde_json::from_value(stored.clone()).unwrap_or(value)
    }

    fn resolve_requests<'a, Input, Output>(
        &self,
        inputs: &'a [Input],
        create_request: impl Fn(&'a Input) -> Request,
        parse_answer: impl Fn(&Input, &Value) -> Result<Output, String>,
    ) -> Result<Vec<Output>> {
        let (mut answers, mut pending, mut ids) = (Vec::new(), Vec::new(), HashSet::new());
        for input in inputs {
            let mut request = create_request(input);
            match self.0.get(&request.id).map(|answer| parse_answer(input, answer)) {
                Some(Ok(answer)) => answers.push(answer),
                _ if !ids.insert(request.id.clone()) => {}
                unresolved => {
                    request.rejected = unresolved.and_then(Result::err);
                    // A task for a later round is only counted, so its body is dropped to save
                    // memory.
                    if request.kind == Kind::Task && pending.len() >= MAX_TASKS_PER_ROUND {
                        request.body = Map::new();
                    }
                    pending.push(request);
                }
            }
        }
        if pending.is_empty() { Ok(answers) } else { Err(Error::from_pending(pending)) }
    }
}

fn create_task_request(task: &Task) -> Request {
    // A subagent has no structured output, so the schema is included in its prompt.
    let brief = format!(
        "{}\n\n## Your answer\n\nA program reads your last message. It holds one JSON object that fits this schema, \
         and nothing else.\n\n{}\n",
        task.prompt.trim_end(),
        format_code_block("json", &task.output_schema.schema().to_string())
    );
    let subagent = task.agent.as_deref().unwrap_or(DEFAULT_SUBAGENT);
    Request::new(Kind::Task, &json!({ "label": task.label, "subagent": subagent, "brief": brief }))
}

/// Extracts the JSON object from a subagent's final message, which may contain other text.
fn extract_json_object(message: &str) -> Option<Value> {
    serde_json::from_str(message.get(message.find('{')?..=message.rfind('}')?)?).ok()
}

#[cfg(test)]
mod tests {
    use std::slice;

    use pretty_assertions::assert_eq;

    use super::*;
    use crate::services::review;

    fn unwrap_pending<T: std::fmt::Debug>(result: Result<T>) -> Vec<Request> {
        match result {
            Err(Error { kind: ErrorKind::Pending(requests), .. }) => requests,
            other => panic!("nothing is pending: {other:?}"),
        }
    }

    fn create_answers(request: &Request, answer: Value) -> Answers {
        Answers([(request.id.clone(), answer)].into_iter().collect())
    }

    #[test]
    fn answer_for_an_outdated_diff_matches_no_request() {
        let [old, new] = ["old diff", "new diff"].map(|diff| review::create_task("r", diff));
        let answers = create_answers(&create_task_request(&old), json!({"findings": []}));
        assert_eq!(
            answers.resolve_tasks(slice::from_ref(&old)),
            Ok(vec![Ok(json!({"findings": []}))])
        );
        assert_eq!(
            unwrap_pending(answers.resolve_tasks(&[old, new.clone()])),
            [create_task_request(&new)]
        );
    }

    #[test]
    fn task_accepts_an_object_embedded_json_or_null() {
        let task = review::create_task("r", "diff");
        let resolve_with = |answer| {
            create_answers(&create_task_request(&task), answer)
                .resolve_tasks(slice::from_ref(&task))
        };
        assert_eq!(
            resolve_with(json!("Here:\n```json\n{\"findings\": []}\n```")),
            Ok(vec![Ok(json!({"findings": []}))])
        );
        assert_eq!(resolve_with(Value::Null), Ok(vec![Err(Failure::NoAnswer)]));
        assert_eq!(
            unwrap_pending(resolve_with(json!({})))[0].rejected.as_deref(),
            Some("missing field `findings`")
        );
        assert!(unwrap_pending(resolve_with(json!("} looks good {")))[0].rejected.is_some());
    }

    #[test]
    fn tasks_for_later_rounds_have_no_body() {
        let tasks: Vec<_> = (0..25).map(|n| review::create_task("r", n.to_string())).collect();
        let requests = unwrap_pending(Answers::default().resolve_tasks(&tasks));
        let body_count = requests.iter().take_while(|request| !request.body.is_empty()).count();
        assert_eq!((requests.len(), body_count), (25, MAX_TASKS_PER_ROUND));
    }

    #[test]
    fn only_true_approves_an_overwrite() {
        let questions = [Question::confirm("Overwrite?", "--overwrite")];
        let request = unwrap_pending(Answers::default().resolve_questions(&questions)).remove(0);
        let resolve_with = |answer| create_answers(&request, answer).resolve_questions(&questions);
        assert_eq!(resolve_with(json!(true)), Ok(vec![Answer::Yes]));
        assert_eq!(resolve_with(Value::Null), Ok(vec![Answer::No]));
        assert_eq!(
            unwrap_pending(resolve_with(json!("no")))[0].rejected.as_deref(),
            Some("Answer with true or false.")
        );
    }

    #[test]
    fn declining_a_question_with_no_default_ends_the_command() {
        let questions = [Question::text("Name?", "--name")];
        let request = unwrap_pending(Answers::default().resolve_questions(&questions)).remove(0);
        assert!(matches!(
            create_answers(&request, Value::Null).resolve_questions(&questions),
            Err(Error { kind: ErrorKind::Usage, .. })
        ));
    }

    #[test]
    fn stored_list_is_not_overwritten() {
        let mut answers = Answers::default();
        answers.get_or_insert_list("items", vec!["a".into()]);
        assert_eq!(answers.get_or_insert_list("items", vec!["a".into(), "b".into()]), ["a"]);
    }
}
