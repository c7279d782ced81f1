//! Races and timeouts.

use std::sync::atomic::{AtomicBool, Ordering};

use pretty_assertions::assert_eq;
use saga::prelude::*;
use saga::test::Mocks;

use crate::fixtures::*;

#[test]
fn the_first_to_end_wins_even_with_an_error() {
    let run = run_simulated(Race((Delay(ms(20)), run_job("bad", 10))));
    assert_eq!(run.unwrap(), Winner::Second(Err("bad")));
    assert_eq!(
        run_simulated(Race([run_job("a", 9), run_job("b", 8)])).unwrap(),
        Some((1, Ok("b")))
    );
}

#[test]
fn losers_finish_cleanup_before_parent_resumes() {
    #[saga]
    async fn run_parent() {
        yield_!(Race((hang_with_slow_cleanup("loser", 100), Delay(ms(10)))));
        yield_!(Log::info("parent"));
    }

    assert_eq!(
        get_log_messages(&run_simulated(run_parent())),
        ["loser starts", "loser Returned", "parent"]
    );
}

#[test]
fn after_an_immediate_winner_later_members_never_start() {
    let run = run_simulated(Race([run_job("a", 5), run_job("b", 0), run_job("c", 0)]));
    assert_eq!(get_log_messages(&run), ["a starts", "b starts", "b Returned", "a Cancelled"]);
}

#[test]
fn empty_race_returns_none() {
    assert_eq!(run_real(Race(Vec::<Delay>::new())), None);
}

#[test]
fn a_saga_that_forks_does_not_win_before_its_fork_ends() {
    #[saga]
    async fn fork_delay() {
        yield_!(Fork(Delay(ms(50))));
    }

    assert_eq!(run_simulated(Race((fork_delay(), Delay(ms(10))))).unwrap(), Winner::Second(()));
}

#[test]
fn tie_has_one_winner_and_cancels_the_other_member() {
    let run = run_simulated(Race([run_job("a", 10), run_job("b", 10)]));
    assert_eq!(get_log_messages(&run)[2..], ["a Returned", "b Cancelled"]);
}

#[test]
fn cancelled_call_drops_its_future() {
    static DROPPED: AtomicBool = AtomicBool::new(false);
    struct Resource;
    impl Drop for Resource {
        fn drop(&mut self) {
            DROPPED.store(true, Ordering::SeqCst);
        }
    }
    #[effect]
    async fn hold_resource() {
        let _resource = Resource;
        std::future::pending::<()>().await;
    }
    #[saga]
    async fn run_parent() -> bool {
        yield_!(Race((Call(hold_resource()), Delay(ms(1)))));
        DROPPED.load(Ordering::SeqCst)
    }

    assert!(run_real(run_parent()));
}

#[test]
fn timeout_returns_output_or_cancels() {
    assert_eq!(run_simulated(Timeout(ms(10), run_job("a", 9))).unwrap(), Ok(Ok("a")));

    let run = run_simulated(Timeout(ms(10), run_job("a", 11)));
    assert_eq!(get_log_messages(&run), ["a starts", "a Cancelled"]);
    assert_eq!(run.unwrap(), Err(TimedOut(ms(10))));
}

#[test]
fn timeout_cancels_a_hanging_call() {
    let run = Mocks::new().hang::<add>().run(Timeout(ms(10), Call(add(1, 1))));
    assert_eq!(run.unwrap(), Err(TimedOut(ms(10))));
}

#[test]
fn saga_that_never_suspends_times_out() {
    #[saga(state = ())]
    async fn loop_forever() -> ! {
        loop {
            yield_!(Select(|(): &()| ()));
        }
    }

    assert!(run_real(Timeout(ms(5), loop_forever())).is_err());
}

#[test]
fn slow_inline_effects_time_out_at_the_next_call_and_never_before_a_defer() {
    #[effect]
    fn acquire_resource() {
        std::thread::sleep(ms(30));
    }
    #[saga(state = u32)]
    async fn acquire_repeatedly() {
        for _ in 0..100 {
            yield_!(Call(acquire_resource()));
            yield_!(Put(|held: &mut u32| *held += 1));
            yield_!(Defer(Put(|held: &mut u32| *held -= 1)));
        }
    }

    let run = Interpreter::new(0).run_blocking(Timeout(ms(1), acquire_repeatedly()));
    assert_eq!((run.state, run.outcome), (0, Outcome::Returned(Err(TimedOut(ms(1))))));
    assert!(run_real(Timeout(ms(1), All((0..100).map(|_| Call(acquire_resource()))))).is_err());
}
