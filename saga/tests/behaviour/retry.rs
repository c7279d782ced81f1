use std::time::Duration;

use pretty_assertions::assert_eq;
use saga::prelude::*;
use saga::test::Mocks;
use saga::{Kind, Trace};

use crate::fixtures::*;

fn create_failing_mocks() -> Mocks {
    let mut count = 0;
    Mocks::new().on_any(move |_: &fetch| {
        count += 1;
        Err(format!("error {count}"))
    })
}

fn get_delays(trace: &Trace) -> Vec<Duration> {
    let delays = trace.entries().iter().filter(|entry| entry.started.kind == Kind::Delay);
    delays.map(|delay| delay.ended.as_ref().unwrap().at - delay.started.at).collect()
}

#[test]
fn retry_delays_between_attempts_and_returns_last_error() {
    let run = create_failing_mocks()
        .run(Retry(|| Call(fetch("a"))).attempts(3).backoff(Backoff::fixed(ms(10))));
    assert_eq!(run.trace.names(), ["Retry", "fetch", "Delay", "fetch", "Delay", "fetch"]);
    assert_eq!(get_delays(&run.trace), [ms(10), ms(10)]);
    assert_eq!(run.unwrap(), Err("error 3".into()));
}

#[test]
fn zero_attempts_is_treated_as_one() {
    let run = create_failing_mocks().run(Retry(|| Call(fetch("a"))).attempts(0));
    assert_eq!(run.trace.names(), ["Retry", "fetch"]);
}

#[test]
fn first_success_ends_retry() {
    let mocks = Mocks::new().sequence::<fetch>([Err("no".into()), Ok(7)]);
    assert_eq!(mocks.run(Retry(|| Call(fetch("a"))).attempts(9)).unwrap(), Ok(7));
}

#[test]
fn error_rejected_by_predicate_ends_retry() {
    let retry = Retry(|| Call(fetch("a"))).attempts(9).when(|error: &String| error == "error 1");
    assert_eq!(create_failing_mocks().run(retry).unwrap(), Err("error 2".into()));
}

#[test]
fn exponential_delays_double_up_to_max_without_overflow() {
    let backoff = Backoff::exponential(ms(10)).max(ms(50));
    let delays = get_delays(
        &create_failing_mocks()
            .run(Retry(|| Call(fetch("a"))).attempts(200).backoff(backoff))
            .trace,
    );
    assert_eq!(delays[..4], [ms(10), ms(20), ms(40), ms(50)]);
    assert_eq!(delays[198..], [ms(50)]);
}

#[test]
fn jitter_varies_within_a_half_and_repeats_in_tests() {
    let create_retry =
        || Retry(|| Call(fetch("a"))).attempts(50).backoff(Backoff::fixed(ms(100)).jitter());
    let first = get_delays(&create_failing_mocks().run(create_retry()).trace);
    assert!(first.iter().all(|delay| (ms(50)..=ms(100)).contains(delay)));
    assert!(first.iter().any(|delay| *delay < ms(70)));
    assert!(first.iter().any(|delay| *delay > ms(80)));
    assert_eq!(get_delays(&create_failing_mocks().run(create_retry()).trace), first);
}

#[test]
fn cancelling_the_retry_of_a_saga_stops_its_attempts() {
    let retry = Retry(|| run_job("bad", 10)).attempts(9).backoff(Backoff::fixed(ms(10)));
    let run = run_simulated(Timeout(ms(25), retry));
    assert_eq!(get_log_messages(&run), ["bad starts", "bad Failed", "bad starts", "bad Cancelled"]);
}
