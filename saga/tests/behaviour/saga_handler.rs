//! `handle_with`: a saga as the handler of a call.

use std::time::Duration;

use pretty_assertions::assert_eq;
use saga::Recorder;
use saga::prelude::*;
use saga::test::Mocks;

#[effect]
fn add_to_total(amount: u32) -> u32 {
    amount
}

#[effect]
async fn double(value: u32) -> u32 {
    value * 2
}

#[saga(state = u32)]
async fn add_doubled(call: add_to_total) -> u32 {
    yield_!(Defer(Log::debug("cleanup")));
    let doubled = yield_!(Call(double(call.amount)));
    yield_!(Put(move |total: &mut u32| *total += doubled));
    doubled
}

#[saga]
async fn add_twice() -> u32 {
    yield_!(Call(add_to_total(1))) + yield_!(Call(add_to_total(2)))
}

#[test]
fn handler_uses_state_that_the_caller_does_not_declare() {
    let run = Interpreter::new(10).handle_with(add_doubled).run_blocking(add_twice());
    assert_eq!((run.state, run.outcome), (16, Outcome::Returned(6)));
}

#[test]
fn last_registered_handler_takes_precedence() {
    let return_zero = |_: add_to_total| 0;
    let inline_last = Interpreter::new(0).handle_with(add_doubled).handle_inline(return_zero);
    assert_eq!(inline_last.run_blocking(add_twice()).unwrap(), 0);
    let saga_last = Interpreter::new(0).handle_inline(return_zero).handle_with(add_doubled);
    assert_eq!(saga_last.run_blocking(add_twice()).unwrap(), 6);
}

#[test]
fn cancelling_the_call_runs_the_cleanup_of_the_handler() {
    let mocks = Mocks::new().handle_with(add_doubled).hang::<double>();
    let run = mocks.run_with(0_u32, Timeout(Duration::from_secs(1), Call(add_to_total(1))));
    let expected = "\
Timeout 1s
  Call add_to_total { amount: 1 } (cancelled)
    add_doubled (cancelled)
      Defer
        Log debug: cleanup
      Call double { value: 1 } (cancelled)
";
    assert_eq!(format!("{:#}", run.trace), expected);
}

#[test]
fn recording_replays_with_the_same_handler() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("run.jsonl");
    let recorder = Recorder::create(&path).unwrap();
    let interpreter = Interpreter::new(0).handle_with(add_doubled).record(&recorder);
    assert_eq!(interpreter.run_blocking(add_twice()).state, 6);
    recorder.finish().unwrap();
    assert_eq!(Mocks::replay(&path).handle_with(add_doubled).run_with(0_u32, add_twice()).state, 6);
}
