//! Real runs: handlers, external cancellation, and tracing.

use std::fmt;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use futures::{FutureExt, StreamExt};
use pretty_assertions::assert_eq;
use saga::prelude::*;
use saga::{Canceller, Event, Progress, Trace};

use crate::fixtures::*;

#[effect]
fn is_in_tokio() -> bool {
    tokio::runtime::Handle::try_current().is_ok()
}

#[test]
fn the_latest_handler_for_a_type_replaces_the_real_one() {
    let interpreter = Interpreter::new(())
        .handle_inline(|_: add| 0)
        .handle(|call: add| async move { call.a * call.b })
        .handle_inline(|_: is_in_tokio| true);
    let run =
        interpreter.run_blocking(All((Call(add(3, 4)), Call(is_in_tokio()), Call(fetch("a")))));
    assert_eq!(run.unwrap(), (12, true, Err("a is not mocked".into())));
}

#[test]
fn a_runtime_is_built_only_when_an_effect_needs_one() {
    #[saga]
    async fn call_inline_effects() -> bool {
        for _ in 0..10_000 {
            yield_!(Call(is_in_tokio()));
        }
        yield_!(Delay(ms(0)));
        yield_!(Timeout(ms(1), All([Call(is_in_tokio())]))).unwrap()[0]
    }

    assert!(!run_real(call_inline_effects()));
    assert!(run_real(run_after(1, Call(is_in_tokio()))));
}

#[tokio::test]
async fn a_run_can_be_spawned_and_cancelled_by_a_future() {
    let (logs, logged) = mpsc::channel();
    let (cancel, cancelled) = tokio::sync::oneshot::channel();
    let interpreter = Interpreter::new(()).log_with(move |log| logs.send(log.message).unwrap());
    let running =
        tokio::spawn(interpreter.cancel_when(cancelled).run(hang_with_slow_cleanup("cleanup", 1)));
    cancel.send(()).unwrap();

    assert_eq!(running.await.unwrap().outcome, Outcome::Cancelled);
    assert_eq!(Vec::from_iter(logged), ["cleanup starts", "cleanup Returned"]);
}

#[test]
fn run_cancelled_before_start_performs_no_effect() {
    let canceller = Canceller::new();
    canceller.cancel();
    let run = Interpreter::new(()).traced().cancelled_by(&canceller).run_blocking(run_job("a", 0));
    assert_eq!((run.outcome, run.trace.entries().len()), (Outcome::Cancelled, 0));
}

#[test]
fn the_cleanup_deadline_can_be_set() {
    let interpreter = Interpreter::new(()).log_with(drop).cleanup_deadline(ms(1));
    let run =
        interpreter.cancel_when(async {}).run_blocking(hang_with_slow_cleanup("stuck", u64::MAX));
    assert_eq!(run.outcome, Outcome::Cancelled);
}

#[tokio::test]
async fn dropping_a_run_frees_its_state() {
    let state = Arc::new(());
    let branches = All([hang_with_slow_cleanup("a", 1), hang_with_slow_cleanup("b", 1)]);
    assert!(Interpreter::new(state.clone()).run(branches).now_or_never().is_none());
    assert_eq!(Arc::strong_count(&state), 1);
}

#[test]
fn untraced_run_formats_no_values() {
    #[derive(PartialEq)]
    struct PanicOnFormat;
    impl fmt::Debug for PanicOnFormat {
        fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
            panic!("formatted");
        }
    }
    #[effect]
    fn echo_value(value: PanicOnFormat) -> PanicOnFormat {
        value
    }

    run_real(Call(echo_value(PanicOnFormat)));
    Interpreter::new(())
        .handle_inline(|call: echo_value| call.value)
        .run_blocking(Call(echo_value(PanicOnFormat)))
        .unwrap();
}

#[tokio::test]
async fn stream_yields_start_event_while_effect_is_running() {
    let (finish, finished) = tokio::sync::oneshot::channel();
    let finished = finished.shared();
    let interpreter =
        Interpreter::new(()).handle(move |_: add| finished.clone().map(Result::unwrap));
    let mut stream = std::pin::pin!(interpreter.stream(Call(add(1, 2))));

    let Some(Progress::Event(started @ Event::Started(_))) = stream.next().await else { panic!() };
    finish.send(9).unwrap();
    let Some(Progress::Event(ended)) = stream.next().await else { panic!() };
    let Some(Progress::Finished(run)) = stream.next().await else { panic!() };
    assert!(stream.next().await.is_none());

    assert_eq!(
        format!("{:#}", Trace::from_iter([started, ended])),
        "Call add { a: 1, b: 2 } -> 9\n"
    );
    assert_eq!(run.unwrap(), 9);
}

#[test]
fn an_observer_that_panics_ends_the_run_and_not_the_process() {
    let observer =
        |event: &Event| assert!(matches!(event, Event::Started(effect) if effect.name == "All"));
    let run = Interpreter::new(()).observe(observer).run_blocking(All([Call(is_in_tokio())]));
    assert!(matches!(run.outcome, Outcome::Panicked(_)));
}

#[test]
fn a_trace_prints_as_a_tree_with_timings() {
    let run = run_simulated(Race((
        run_after(5, run_after(20, Log::info("late"))),
        run_after(10, Log::warn("a\n\x1bb")),
    )));
    assert_eq!(
        run.trace.to_string().lines().collect::<Vec<_>>(),
        [
            "    10.00 ms  Race",
            "    10.00 ms    run_after (cancelled)",
            "     5.00 ms      Delay 5ms",
            "     5.00 ms      run_after (cancelled)",
            "     5.00 ms        Delay 20ms (cancelled)",
            "    10.00 ms    run_after",
            "    10.00 ms      Delay 10ms",
            "     0.00 ms      Log warning: a\\n\\u{1b}b",
        ]
    );
}

#[test]
fn trace_truncates_large_values() {
    #[effect]
    fn store_text(text: String) -> Duration {
        ms(text.len() as u64)
    }

    let run = Interpreter::new(()).traced().run_blocking(Call(store_text("é".repeat(100_000))));
    let text = format!("{:#}", run.trace);
    assert!(text.len() < 250, "{text}");
    assert!(text.ends_with("éé… -> 200s\n"), "{text}");
}
