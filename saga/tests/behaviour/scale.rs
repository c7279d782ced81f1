//! Wide and deep runs. A regression makes these tests overflow the stack or take hours.

use std::sync::atomic::{AtomicUsize, Ordering};

use saga::prelude::*;
use saga::test::Mocks;

use crate::fixtures::*;

const DEPTH: u32 = 10_000;

#[derive(Clone, Copy)]
enum NestingKind {
    Yield,
    All,
    Fork,
}

const NESTING_KINDS: [NestingKind; 3] = [NestingKind::Yield, NestingKind::All, NestingKind::Fork];

/// Recurses `depth` levels. Each level's cleanup increments the state, and the innermost level
/// sleeps for `delay_ms`.
#[saga(state = u32)]
async fn nest_sagas(depth: u32, nesting_kind: NestingKind, delay_ms: u64) -> u32 {
    if depth == 0 {
        yield_!(Delay(ms(delay_ms)));
        return 0;
    }
    yield_!(Defer(Put(|cleanup_count: &mut u32| *cleanup_count += 1)));
    let child = nest_sagas(depth - 1, nesting_kind, delay_ms);
    1 + match nesting_kind {
        NestingKind::Yield => yield_!(child),
        NestingKind::All => yield_!(All((child, Select(|_: &u32| ())))).0,
        NestingKind::Fork => yield_!(Join(yield_!(Fork(child)))).unwrap(),
    }
}

#[test]
fn ten_thousand_nested_sagas_return() {
    for nesting_kind in NESTING_KINDS {
        let run = Interpreter::new(0).run_blocking(nest_sagas(DEPTH, nesting_kind, 1));
        assert_eq!((run.state, run.outcome), (DEPTH, Outcome::Returned(DEPTH)));
    }
}

#[test]
fn ten_thousand_nested_sagas_are_cancelled() {
    for nesting_kind in NESTING_KINDS {
        let run = Mocks::new().cancel_after(ms(5)).run_with(0, nest_sagas(DEPTH, nesting_kind, 10));
        assert_eq!((run.state, run.outcome), (DEPTH, Outcome::Cancelled));
        assert!(run.trace.to_string().len() < 10 << 20);
    }
}

#[test]
fn ten_thousand_nested_sagas_that_borrow_report_a_panic() {
    #[saga]
    async fn recurse_on_slice(rest: &[u8]) {
        yield_!(recurse_on_slice(&rest[1..]));
    }

    let outcome = Interpreter::new(()).run_blocking(recurse_on_slice(&[0; DEPTH as usize])).outcome;
    assert!(matches!(outcome, Outcome::Panicked(panic) if panic.chain.len() == DEPTH as usize + 1));
}

#[test]
fn all_of_a_hundred_thousand_polls_each_a_few_times() {
    static POLL_COUNT: AtomicUsize = AtomicUsize::new(0);

    #[effect]
    async fn sleep_counting_polls(number: u64) -> u64 {
        let mut sleep = std::pin::pin!(tokio::time::sleep(ms(number % 20)));
        let counted = std::future::poll_fn(|cx| {
            POLL_COUNT.fetch_add(1, Ordering::Relaxed);
            sleep.as_mut().poll(cx)
        });
        counted.await;
        number
    }

    assert!(
        run_real(All((0..100_000).map(|number| Call(sleep_counting_polls(number)))))
            .into_iter()
            .eq(0..100_000)
    );
    assert!(POLL_COUNT.load(Ordering::Relaxed) < 400_000, "{POLL_COUNT:?} polls");
}
