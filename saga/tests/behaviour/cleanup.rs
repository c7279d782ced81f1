use pretty_assertions::assert_eq;
use saga::prelude::*;
use saga::test::Mocks;

use crate::fixtures::*;

#[test]
fn cancellation_runs_child_cleanup_then_own_in_reverse_then_forks() {
    #[saga]
    async fn run_task() {
        yield_!(Fork(run_job("fork", 99)));
        yield_!(Defer(Log::info("own first")));
        yield_!(Defer(Log::info("own second")));
        let _ = yield_!(run_job("child", 99));
        yield_!(Log::info("unreachable"));
    }

    let run = run_simulated(Timeout(ms(10), run_task()));
    assert_eq!(
        get_log_messages(&run)[2..],
        ["child Cancelled", "own second", "own first", "fork Cancelled"]
    );
}

#[test]
fn a_saga_called_from_cleanup_may_wait_and_is_not_itself_cancelled() {
    let run = Mocks::new().cancel_after(ms(10)).run(hang_with_slow_cleanup("cleanup", 500));
    assert_eq!(get_log_messages(&run), ["cleanup starts", "cleanup Returned"]);
    assert_eq!((run.trace.elapsed(), run.outcome), (ms(510), Outcome::Cancelled));
}

#[test]
fn only_a_saga_that_did_not_return_was_interrupted() {
    use Ending::*;
    let endings = [Returned, Failed, Cancelled, Stopped, Completed, Panicked];
    assert_eq!(endings.map(Ending::is_interrupted), [false, false, true, true, true, true]);
}

#[test]
fn cancellation_during_cleanup_does_not_abort_it() {
    #[saga]
    async fn defer_and_return() {
        yield_!(Defer(Log::info("last")));
        yield_!(Defer(run_job("cleanup", 100)));
    }

    let expected = ["cleanup starts", "cleanup Returned", "last"];
    assert_eq!(get_log_messages(&run_simulated(Timeout(ms(10), defer_and_return()))), expected);

    let nested_timeouts = Timeout(ms(20), Timeout(ms(10), hang_with_slow_cleanup("cleanup", 100)));
    assert_eq!(
        get_log_messages(&Mocks::new().cancel_after(ms(30)).run(nested_timeouts)),
        expected[..2]
    );
}

#[test]
fn a_panic_or_a_stop_in_cleanup_ends_only_that_cleanup() {
    #[saga]
    async fn run_task() {
        yield_!(Defer(run_job("last", 5)));
        yield_!(Defer(Stop("in cleanup")));
        yield_!(Defer(run_after(5, raise_panic())));
        yield_!(Delay(ms(99)));
    }

    let run = run_simulated(Timeout(ms(10), run_task()));
    assert_eq!(get_log_messages(&run), ["last starts", "last Returned"]);
    assert!(matches!(run.outcome, Outcome::Panicked(panic) if panic.message == "boom"));
}

#[test]
fn deadline_aborts_cleanup_with_warning_and_starts_remaining_cleanups() {
    #[saga]
    async fn run_task() {
        yield_!(Defer(Log::info("outer")));
        yield_!(hang_with_slow_cleanup("stuck", 1_000_000));
    }

    let run = Mocks::new().cancel_after(ms(0)).run(run_task());
    assert_eq!(
        get_log_messages(&run),
        ["stuck starts", "cleanup was aborted at its deadline of 5s", "stuck Cancelled", "outer"]
    );
    assert_eq!(run.trace.elapsed(), ms(5000));
}

#[test]
fn cleanup_after_a_return_has_no_deadline() {
    assert_eq!(
        get_log_messages(&run_simulated(Defer(run_job("a", 60_000)))),
        ["a starts", "a Returned"]
    );
}

#[test]
fn sibling_cleanups_run_concurrently() {
    let run =
        run_simulated(Timeout(ms(10), All((0..20).map(|_| hang_with_slow_cleanup("a", 4000)))));
    assert_eq!(get_log_messages(&run).iter().filter(|line| **line == "a Returned").count(), 20);
    assert_eq!(run.trace.elapsed(), ms(4010));
}
