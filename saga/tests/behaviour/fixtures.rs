//! Sagas and helpers that the tests share.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use saga::prelude::*;
use saga::test::Mocks;
use saga::{Effect, NoState, Run};

pub fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

pub fn run_real<E: Effect<()>>(saga: E) -> E::Output {
    Interpreter::new(()).run_blocking(saga).unwrap()
}

pub fn run_simulated<E: Effect<NoState>>(saga: E) -> Run<NoState, E::Output> {
    Mocks::new().run(saga)
}

pub fn get_log_messages<S, T>(run: &Run<S, T>) -> Vec<&str> {
    run.trace.logs().into_iter().map(|log| log.message.as_str()).collect()
}

/// Returns the panic message of `test`, without ANSI colour codes.
#[track_caller]
pub fn capture_panic_message<T>(test: impl FnOnce() -> T) -> String {
    let Err(panic) = catch_unwind(AssertUnwindSafe(test)) else { panic!("the test passed") };
    let message = *panic.downcast::<String>().unwrap();
    let mut segments = message.split('\x1b');
    let first = segments.next().unwrap().to_owned();
    segments.fold(first, |text, segment| text + segment.split_once('m').unwrap().1)
}

#[effect]
pub async fn add(a: u64, b: u64) -> u64 {
    a + b
}

#[effect]
pub async fn fetch(name: &'static str) -> Result<u32, String> {
    Err(format!("{name} is not mocked"))
}

/// Logs its start and its `Ending`. It takes `time_ms`, or never suspends if that is 0, and fails
/// if `name` starts with "bad".
#[saga]
pub async fn run_job(name: &'static str, time_ms: u64) -> Result<&'static str, &'static str> {
    yield_!(Log::info(format!("{name} starts")));
    yield_!(Finally(move |ending| Log::info(format!("{name} {ending:?}"))));
    if time_ms > 0 {
        yield_!(Delay(ms(time_ms)));
    }
    if name.starts_with("bad") { Err(name) } else { Ok(name) }
}

/// Never returns, and registers a cleanup that takes `time_ms`.
#[saga]
pub async fn hang_with_slow_cleanup(name: &'static str, time_ms: u64) {
    yield_!(Defer(run_job(name, time_ms)));
    yield_!(Delay(Duration::MAX));
}

#[saga]
pub async fn run_after<E: Effect>(time_ms: u64, effect: E) -> E::Output {
    yield_!(Delay(ms(time_ms)));
    yield_!(effect)
}

#[saga]
pub async fn raise_panic() {
    panic!("boom");
}
