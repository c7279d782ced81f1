//! The sagas through which commands run tasks and receive typed answers.

use bridle_core::error::{Error, ErrorKind, Result};
use bridle_core::report::{Page, Style};
use saga::prelude::*;
use serde::de::DeserializeOwned;

use super::run_agents;
use super::task::{Failure, Task};
use crate::io::output::print_notice;
use crate::io::prompt::question::Question;
use crate::io::prompt::sagas::ask_question;
use crate::services::context::Context;

/// A larger batch requires confirmation, because a broad glob or a wrong base branch is expensive.
const MAX_UNCONFIRMED_AGENTS: usize = 100;

/// Runs `tasks` concurrently, and returns the answer or failure of each, in input order.
#[saga]
pub async fn run_tasks<T: DeserializeOwned + Send + 'static>(
    cx: Context,
    tasks: Vec<Task>,
) -> Result<Vec<Result<T, Failure>>> {
    if cx.agents.no_agent || tasks.is_empty() {
        return Ok(tasks.iter().map(|_| Err(Failure::Disabled)).collect());
    }
    let count = tasks.len();
    if count > MAX_UNCONFIRMED_AGENTS
        && !yield_!(ask_question(Question::confirm_default_yes(format!("Start {count} agents?"))))?
            .is_yes()
    {
        return Err(Error::new(
            ErrorKind::Usage,
            format!(
                "this command requires {count} agents, and more than {MAX_UNCONFIRMED_AGENTS} need confirmation"
            ),
            "Pass --yes to start them, or reduce the input.",
        ));
    }
    let mut omissions = Page::new();
    for task in &tasks {
        for omission in &task.omissions {
            omissions.line(
                Style::Warning
                    .apply_to(format!("Not sent to the agent ({}): {omission}.", task.label)),
            );
        }
    }
    if omissions != Page::new() {
        yield_!(Call(print_notice(omissions)));
    }
    let mut answers = yield_!(Call(run_agents(cx.project.root, cx.agents, tasks)))?;
    answers.resize(count, Err(Failure::NoAnswer));
    let deserialize_answer = |answer| {
        serde_json::from_value(answer).map_err(|error| Failure::Malformed(error.to_string()))
    };
    Ok(answers.into_iter().map(|answer| answer.and_then(deserialize_answer)).collect())
}

/// Runs one task, and returns its answer or failure.
#[saga]
pub async fn run_task<T: DeserializeOwned + Send + 'static>(
    cx: Context,
    task: Task,
) -> Result<Result<T, Failure>> {
    Ok(yield_!(run_tasks::<T>(cx, vec![task]))?.pop().unwrap_or(Err(Failure::NoAnswer)))
}

#[cfg(test)]
mod tests {
    use saga::test::Mocks;
    use serde_json::json;

    use super::*;
    use crate::io::prompt::ask;
    use crate::io::prompt::question::Answer;
    use crate::services::review::{self, ReviewOutput};

    fn create_tasks() -> Vec<Task> {
        ["a", "b", "c"].map(|label| review::create_task(label, "Look.")).into()
    }

    #[test]
    fn missing_or_malformed_answer_fails_only_its_task() {
        let mocks = Mocks::new()
            .on_any(|_: &run_agents| Ok(vec![Ok(json!({"findings": []})), Ok(json!({}))]));
        let answers = mocks
            .run(run_tasks::<ReviewOutput>(Context::for_test("/p"), create_tasks()))
            .unwrap()
            .unwrap();
        let malformed = Failure::Malformed("missing field `findings`".into());
        assert_eq!(
            answers,
            [Ok(ReviewOutput { findings: vec![] }), Err(malformed), Err(Failure::NoAnswer)]
        );
    }

    #[test]
    fn large_batch_requires_confirmation() {
        let tasks = vec![review::create_task("a", "Look."); MAX_UNCONFIRMED_AGENTS + 1];
        let mocks = Mocks::new().on_any(|_: &ask| Ok(vec![Answer::No]));
        let result = mocks.run(run_tasks::<ReviewOutput>(Context::for_test("/p"), tasks)).unwrap();
        let message = "this command requires 101 agents, and more than 100 need confirmation";
        assert_eq!(result.unwrap_err().to_string(), message);
    }

    #[test]
    fn no_agent_option_disables_every_task() {
        let mut cx = Context::for_test("/p");
        cx.agents.no_agent = true;
        assert_eq!(
            Mocks::new().run(run_tasks::<ReviewOutput>(cx, create_tasks())).unwrap(),
            Ok(vec![Err(Failure::Disabled); 3])
        );
    }
}
