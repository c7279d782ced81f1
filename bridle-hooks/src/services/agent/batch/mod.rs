//! The saga that handles `run_agents` with `claude -p` processes.
//!
//! A timeout or a cancellation drops the `Command` call, which kills the process and its children.

#[cfg(test)]
mod tests;

use std::io::ErrorKind;
use std::time::Duration;

use bridle_core::error::Result;
use bridle_core::report::{Line, Page, Style, format_count};
use saga::io::now;
use saga::prelude::*;
use serde_json::Value;

use super::budget::{Budget, TaskId};
use super::invocation::{ClientConfig, load_client_config};
use super::run_agents;
use super::task::{Access, Failure, Task};
use super::transcript::{Attempt, parse_attempt};
use super::version::check_client_version;
use crate::io::output::print_notice;
use crate::services::context::AgentOptions;

const MAX_ATTEMPTS: u32 = 3;

/// The state that all batches of one command share.
#[derive(Debug, Default)]
pub struct AgentState {
    budget: Budget,
    /// Cached, so that `claude --version` runs once per command.
    version_check: Option<Result<(), Failure>>,
}

/// A task of a running batch.
struct Job<'a> {
    id: TaskId,
    /// The prefix of the task's progress lines, such as `[1/2] review-security`.
    title: String,
    task: &'a Task,
    config: &'a ClientConfig,
    options: &'a AgentOptions,
}

#[derive(Debug)]
struct AttemptError {
    failure: Failure,
    is_retryable: bool,
}

/// Runs the tasks of `call`, at most `options.jobs` at a time, and prints their total cost.
#[saga(state = AgentState)]
pub async fn run_batch(call: run_agents) -> Result<Vec<Result<Value, Failure>>> {
    let run_agents { root, options, tasks } = call;
    let task_count = tasks.len();
    let Some(config) = yield_!(Call(load_client_config(root))) else {
        return Ok(vec![Err(Failure::NotInstalled); task_count]);
    };
    let version_check = match yield_!(Select(|state: &AgentState| state.version_check.clone())) {
        Some(cached) => cached,
        None => {
            let result = yield_!(check_client_version(&config.root));
            yield_!(Put(|state: &mut AgentState| state.version_check.insert(result).clone()))
        }
    };
    if let Err(failure) = version_check {
        return Ok(vec![Err(failure); task_count]);
    }

    let ids = yield_!(Put(|state: &mut AgentState| state.budget.add_tasks(task_count)));
    let mut jobs = Vec::new();
    for (index, (task, id)) in tasks.iter().zip(ids.clone()).enumerate() {
        let title = format!("[{}/{task_count}] {}", index + 1, task.label);
        jobs.push(run_job(Job { id, title, task, config: &config, options: &options }));
    }
    let answers = yield_!(All(jobs).limit(options.jobs));

    let (cost, spent) =
        yield_!(Select(|state: &AgentState| (state.budget.sum_costs(ids), state.budget.spent())));
    let total = format!(" (${spent:.2} in all)");
    let total = if spent - cost > Budget::MIN_USD { &total } else { "" };
    let summary = format!("Cost: ${cost:.2} for {}{total}", format_count(task_count, "agent"));
    yield_!(Call(print_notice(Page::from_line(Style::Dim.apply_to(summary)))));
    Ok(answers)
}

/// Runs one task, and retries a transient failure after 1 s and then after 10 s.
#[saga(state = AgentState)]
async fn run_job(job: Job<'_>) -> Result<Value, Failure> {
    let job = &job;
    yield_!(Log::info(format!("{}: started", job.title)));
    let started_at = yield_!(Call(now()));
    let mut attempt_number = 0;
    let retry = Retry(move || {
        attempt_number += 1;
        run_attempt(job, attempt_number)
    });
    let backoff = Backoff::exponential(Duration::from_secs(1)).factor(10);
    let retry = retry.attempts(MAX_ATTEMPTS).backoff(backoff);
    let answer = yield_!(retry.when(|error: &AttemptError| error.is_retryable));
    let answer = answer.map_err(|error| error.failure);

    let cost = yield_!(Put(|state: &mut AgentState| state.budget.finish_task(job.id)));
    let seconds = yield_!(Call(now())).duration_since(started_at).unwrap_or_default().as_secs();
    let status = match &answer {
        Ok(_) => Style::Success.apply_to("answered"),
        Err(failure) => Style::Failure.apply_to(format!("failed: {}", format_cause(failure))),
    };
    let usage = Style::Dim.apply_to(format!(" ({seconds} s, ${cost:.2})"));
    let line = Line::from(format!("{}: ", job.title)).with_suffix(status).with_suffix(usage);
    yield_!(Call(print_notice(Page::from_line(line))));
    answer
}

/// Starts one `claude` process, limited to its share of the budget and to `options.timeout`.
#[saga(state = AgentState)]
async fn run_attempt(job: &Job<'_>, attempt_number: u32) -> Result<Value, AttemptError> {
    let &Job { id, task, config, options, .. } = job;
    let share = yield_!(Put(|state: &mut AgentState| {
        state.budget.reserve(options.max_budget_usd, options.jobs)
    }));
    let share = share.map_err(|failure| AttemptError { failure, is_retryable: false })?;
    let command = config.build_command(task, options.model.as_deref(), share);
    let Attempt { answer, cost_usd, has_used_tools } =
        match yield_!(Timeout(options.timeout, Call(command))) {
            Ok(Ok(output)) => parse_attempt(task, &output.stdout.text(), &output.stderr.text()),
            Ok(Err(error)) if error.kind == ErrorKind::NotFound => Failure::NotInstalled.into(),
            Ok(Err(error)) => Failure::Crashed(error.message).into(),
            Err(TimedOut(timeout)) => Failure::TimedOut(timeout.as_secs().max(1)).into(),
        };
    yield_!(Put(|state: &mut AgentState| state.budget.settle(id, share, cost_usd)));

    let failure = match answer {
        Ok(answer) => return Ok(answer),
        Err(failure) => failure,
    };
    // A worker that has used a tool may have left partial edits, so it is not idempotent.
    let is_idempotent = task.access == Access::ReadOnly || !has_used_tools;
    let is_retryable = failure.is_transient() && is_idempotent;
    if is_retryable && attempt_number < MAX_ATTEMPTS {
        yield_!(Log::warn(format!("{}: retrying, because {}", job.title, format_cause(&failure))));
    }
    Err(AttemptError { failure, is_retryable })
}

/// The message of `failure` without its hint, which the report prints once for all tasks.
fn format_cause(failure: &Failure) -> String {
    let message = failure.to_string();
    message.rsplit_once("; ").map_or(&*message, |(cause, _)| cause).to_owned()
}
