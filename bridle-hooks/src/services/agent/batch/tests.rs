use std::time::SystemTime;

use pretty_assertions::assert_eq;
use saga::io::{Command, Output};
use saga::test::{Mocks, Steps};
use saga::{Run, Status, Trace};
use serde_json::json;

use super::*;

type BatchRun = Run<AgentState, Result<Vec<Result<Value, Failure>>>>;

const SECOND: Duration = Duration::from_secs(1);

fn create_config() -> ClientConfig {
    ClientConfig { root: "/p".into(), ..ClientConfig::default() }
}

fn create_call(task_count: usize, options: AgentOptions) -> run_agents {
    let tasks = (1..=task_count).map(|number| Task::new::<Value>(format!("t{number}"), "prompt"));
    run_agents("/p".into(), options, tasks.collect())
}

fn create_answer(cost_usd: f64) -> Result<Output, saga::io::Error> {
    let line = json!({ "type": "result", "structured_output": {}, "total_cost_usd": cost_usd });
    Ok(Output::ok(line.to_string()))
}

fn create_api_error(status: u16, turn_count: u32) -> Result<Output, saga::io::Error> {
    let line = json!({
        "type": "result", "is_error": true, "api_error_status": status,
        "num_turns": turn_count, "total_cost_usd": 0.25,
    });
    Ok(Output::ok(line.to_string()))
}

/// Mocks every effect except the agents' processes.
fn create_mocks() -> Mocks {
    let version_command = Command::new("claude").arg("--version").dir("/p");
    Mocks::new()
        .handle_with(run_batch)
        .clock(SystemTime::UNIX_EPOCH)
        .on_any(|_: &print_notice| ())
        .on_any(|_: &load_client_config| Some(create_config()))
        .on(version_command, Ok(Output::ok("2.1.361 (Claude Code)")))
}

fn run_call(mocks: Mocks, call: run_agents) -> BatchRun {
    mocks.run_with(AgentState::default(), Call(call))
}

/// The start time in seconds and the final status of each agent process.
fn list_processes(trace: &Trace) -> Vec<(u64, Status)> {
    let entries = trace.entries().iter().filter(|entry| entry.started.detail.contains(r#""-p""#));
    entries.map(|it| (it.started.at.as_secs(), it.ended.as_ref().unwrap().status)).collect()
}

fn list_start_times(trace: &Trace) -> Vec<u64> {
    list_processes(trace).into_iter().map(|(seconds, _)| seconds).collect()
}

fn list_budget_limits(trace: &Trace) -> Vec<String> {
    let arguments = trace.calls::<Command>().into_iter().flat_map(Command::argv);
    arguments.filter_map(|it| Some(it.strip_prefix("--max-budget-usd=")?.to_owned())).collect()
}

fn list_notices(trace: &Trace) -> Vec<String> {
    trace
        .calls::<print_notice>()
        .iter()
        .map(|call| call.page.to_string().trim().to_owned())
        .collect()
}

#[test]
fn yields_version_check_then_reserves_runs_and_settles_each_attempt() {
    let call = create_call(1, AgentOptions::default());
    let command = create_config().build_command(&call.tasks[0], None, None);
    let attempt = Timeout(call.options.timeout, Call(command));
    let version_command = Command::new("claude").arg("--version").dir("/p");

    let mut steps = Steps::with_state(AgentState::default(), run_batch(call));
    steps.expect(Call(load_client_config("/p".into()))).reply(Some(create_config()));
    steps.select();
    let version = Output::ok("2.1.361 (Claude Code)");
    steps.expect(Timeout(30 * SECOND, Call(version_command))).reply(Ok(Ok(version)));
    steps.put().put().named("All");
    steps.expect(Log::info("[1/1] t1: started"));
    steps.expect(Call(now())).reply(SystemTime::UNIX_EPOCH);
    steps.named("Retry").put();
    steps.expect(attempt.clone()).reply(Ok(create_api_error(429, 1)));
    assert_eq!(steps.put().state(|state| state.budget.spent()), 0.25);
    let warning = "[1/1] t1: retrying, because the API's rate or usage limit was reached";
    steps.expect(Log::warn(warning));
    steps.expect(Delay(SECOND)).reply(());
    steps.put();
    steps.expect(attempt).reply(Ok(create_answer(0.5)));
    steps.put().put();
    steps.expect(Call(now())).reply(SystemTime::UNIX_EPOCH + 7 * SECOND);
    let (status, reply) = steps.any_call::<print_notice>();
    assert_eq!(status.page.to_string(), "[1/1] t1: answered (7 s, $0.75)\n");
    reply.reply(());
    let (summary, reply) = steps.select().any_call::<print_notice>();
    assert_eq!(summary.page.to_string(), "Cost: $0.75 for 1 agent\n");
    reply.reply(());
    assert_eq!(steps.finish().unwrap(), Ok(vec![Ok(json!({}))]));
}

#[test]
fn transient_failure_is_retried_after_1_and_10_seconds() {
    let mocks = create_mocks().on_any(|_: &Command| create_api_error(529, 1));
    let run = run_call(mocks, create_call(1, AgentOptions::default()));
    assert_eq!(list_start_times(&run.trace), [0, 1, 11]);
    assert_eq!(run.trace.elapsed(), 11 * SECOND);
    let levels: Vec<_> = run.trace.logs().iter().map(|log| log.level).collect();
    assert_eq!(levels, [saga::Level::Info, saga::Level::Warn, saga::Level::Warn]);
    assert_eq!(run.unwrap(), Ok(vec![Err(Failure::Unavailable(529))]));
}

#[test]
fn worker_is_retried_only_if_it_has_used_no_tool() {
    for (turn_count, attempt_count) in [(1, 3), (2, 1)] {
        let task = Task::new::<Value>("t", "prompt").with_write_scope(vec!["src".into()]);
        let mocks = create_mocks().on_any(move |_: &Command| create_api_error(529, turn_count));
        let run = run_call(mocks, run_agents("/p".into(), AgentOptions::default(), vec![task]));
        assert_eq!(list_processes(&run.trace).len(), attempt_count);
    }
}

#[test]
fn permanent_failure_is_not_retried_and_does_not_affect_other_tasks() {
    let mocks = create_mocks().sequence::<Command>([create_api_error(401, 1), create_answer(0.0)]);
    let run = run_call(mocks, create_call(2, AgentOptions::default()));
    assert_eq!(run.unwrap(), Ok(vec![Err(Failure::Unauthorized(401)), Ok(json!({}))]));
}

#[test]
fn timeout_cancels_the_process_and_releases_its_job_slot_and_budget() {
    let options = AgentOptions { jobs: 1, max_budget_usd: Some(1.0), ..AgentOptions::default() };
    let run = run_call(create_mocks().hang::<Command>(), create_call(2, options));
    assert_eq!(list_processes(&run.trace), [(0, Status::Cancelled), (600, Status::Cancelled)]);
    assert_eq!(list_budget_limits(&run.trace), ["1.000000"; 2]);
    assert_eq!(run.unwrap(), Ok(vec![Err(Failure::TimedOut(600)); 2]));
}

#[test]
fn jobs_option_limits_concurrent_processes() {
    let mocks = create_mocks().on_any(|_: &Command| create_answer(0.0)).taking(10 * SECOND);
    let run = run_call(mocks, create_call(5, AgentOptions { jobs: 2, ..AgentOptions::default() }));
    assert_eq!(list_start_times(&run.trace), [0, 0, 10, 10, 20]);
}

#[test]
fn no_process_starts_after_the_budget_is_exhausted() {
    let options = AgentOptions { jobs: 1, max_budget_usd: Some(0.75), ..AgentOptions::default() };
    let mocks = create_mocks().on_any(|_: &Command| create_answer(0.5));
    let run = run_call(mocks, create_call(3, options));
    assert_eq!(list_budget_limits(&run.trace), ["0.750000", "0.250000"]);
    assert_eq!(run.unwrap(), Ok(vec![Ok(json!({})), Ok(json!({})), Err(Failure::OverBudget)]));
}

#[test]
fn batches_share_the_budget_and_the_version_check() {
    let options = AgentOptions { max_budget_usd: Some(2.0), ..AgentOptions::default() };
    let calls = [2, 1].map(|task_count| Call(create_call(task_count, options.clone())));
    let mocks = create_mocks().on_any(|_: &Command| create_answer(0.25)).taking(SECOND);
    let trace = mocks.run_with(AgentState::default(), All(calls).limit(1)).trace;
    assert_eq!(list_budget_limits(&trace), ["1.000000", "1.000000", "1.500000"]);
    assert_eq!(trace.calls::<Command>().len(), 4);
    assert_eq!(list_notices(&trace).last().unwrap(), "Cost: $0.25 for 1 agent ($0.75 in all)");
}

#[test]
fn cancellation_stops_running_processes_and_starts_no_more() {
    let mocks = create_mocks().hang::<Command>().cancel_after(5 * SECOND);
    let run = run_call(mocks, create_call(3, AgentOptions { jobs: 2, ..AgentOptions::default() }));
    assert_eq!(list_processes(&run.trace), [(0, Status::Cancelled); 2]);
    assert_eq!(run.trace.elapsed(), 5 * SECOND);
    assert_eq!(run.outcome, Outcome::Cancelled);
}
