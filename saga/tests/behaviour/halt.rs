//! `Stop`, `Complete` and panics.

use pretty_assertions::assert_eq;
use saga::prelude::*;

use crate::fixtures::*;

#[test]
fn stop_in_a_branch_cancels_siblings_and_starts_no_more() {
    let run = run_simulated(All((run_job("a", 50), Stop("no"), run_job("never", 0))));
    assert_eq!(get_log_messages(&run), ["a starts", "a Stopped"]);
    assert_eq!(run.outcome, Outcome::Stopped("no".into()));
}

#[test]
fn complete_in_a_fork_ends_the_run() {
    #[saga]
    async fn run_parent(wait: bool) {
        if wait {
            yield_!(Fork(run_after(10, Complete("done"))));
        } else {
            yield_!(Fork(Complete("done")));
        }
        let _ = yield_!(run_job("body", 50));
    }

    let (delayed, immediate) = (run_simulated(run_parent(true)), run_simulated(run_parent(false)));
    assert_eq!(get_log_messages(&delayed), ["body starts", "body Completed"]);
    assert!(get_log_messages(&immediate).is_empty());
    assert_eq!(
        [delayed.outcome, immediate.outcome],
        [(); 2].map(|()| Outcome::Completed("done".into()))
    );
}

#[test]
fn a_branch_that_is_ready_does_not_resume_after_a_stop() {
    #[saga(state = bool)]
    async fn mark_resumed() {
        yield_!(Delay(ms(0)));
        yield_!(Put(|resumed: &mut bool| *resumed = true));
    }

    let run = Interpreter::new(false).run_blocking(All((run_after(0, Stop("no")), mark_resumed())));
    assert!(!run.state);
}

#[test]
fn a_panic_names_each_saga_and_the_line_of_its_yield() {
    const FIRST_LINE: u32 = line!();
    #[effect(blocking)]
    fn panic_with_code() {
        panic!("code {}", 7);
    }
    #[saga]
    async fn call_effect() {
        yield_!(Log::debug("before"));
        yield_!(All([Call(panic_with_code())]));
    }
    #[saga]
    async fn recurse(depth: u8) {
        if depth > 0 { yield_!(recurse(depth - 1)) } else { yield_!(call_effect()) }
    }

    let outcome = Interpreter::new(()).run_blocking(recurse(2)).outcome;
    let Outcome::Panicked(panic) = outcome else { panic!("{outcome:?}") };
    let (file, inner_line, outer_line) = (file!(), FIRST_LINE + 8, FIRST_LINE + 12);
    assert_eq!(
        panic.to_string(),
        format!(
            "code 7\n  in call_effect at {file}:{inner_line}\n  in recurse at {file}:{outer_line} (3 times)"
        )
    );
}

#[test]
fn a_panic_runs_the_cleanup_of_the_saga_that_raised_it() {
    #[saga]
    async fn defer_and_panic() {
        yield_!(Finally(|ending| Log::info(format!("{ending:?}"))));
        panic!("boom");
    }

    assert_eq!(get_log_messages(&run_simulated(defer_and_panic())), ["Panicked"]);
}

#[test]
fn a_panic_while_a_loser_is_dropped_is_an_outcome() {
    struct PanicOnDrop;
    impl Drop for PanicOnDrop {
        fn drop(&mut self) {
            panic!("boom");
        }
    }
    #[saga]
    async fn hold_guard(_guard: PanicOnDrop) {
        yield_!(Delay(ms(50)));
    }

    assert!(matches!(
        run_simulated(Timeout(ms(1), hold_guard(PanicOnDrop))).outcome,
        Outcome::Panicked(_)
    ));
}
