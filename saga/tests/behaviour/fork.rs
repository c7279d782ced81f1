use pretty_assertions::assert_eq;
use saga::prelude::*;
use saga::test::Mocks;
use saga::{JoinError, Task};

use crate::fixtures::*;

#[test]
fn fork_runs_until_it_suspends_and_parent_awaits_it() {
    #[saga]
    async fn run_parent() -> u8 {
        yield_!(Fork(run_job("a", 10)));
        yield_!(Fork(run_job("b", 0)));
        yield_!(Log::info("parent"));
        1
    }

    let run = run_simulated(run_parent());
    assert_eq!(
        get_log_messages(&run),
        ["a starts", "b starts", "b Returned", "parent", "a Returned"]
    );
    assert_eq!(run.unwrap(), 1);
}

#[test]
fn an_error_from_the_body_cancels_its_forks() {
    #[saga]
    async fn run_parent() -> Result<(), &'static str> {
        yield_!(Fork(hang_with_slow_cleanup("fork", 5)));
        yield_!(run_job("bad", 10))?;
        Ok(())
    }

    let run = run_simulated(run_parent());
    assert_eq!(
        get_log_messages(&run),
        ["bad starts", "bad Failed", "fork starts", "fork Returned"]
    );
    assert_eq!(run.unwrap(), Err("bad"));
}

#[test]
fn fork_error_is_returned_by_join_and_cancels_nothing() {
    #[saga]
    async fn run_parent() {
        let (bad, good) = yield_!(All((Fork(run_job("bad", 5)), Fork(run_job("good", 20)))));
        yield_!(Delay(ms(10)));
        assert_eq!(yield_!(All([Join(bad), Join(good)])), [Ok(Err("bad")), Ok(Ok("good"))]);
    }

    run_simulated(run_parent()).unwrap();
}

#[test]
fn a_panic_in_a_fork_cancels_the_body_and_the_other_forks() {
    #[saga]
    async fn run_parent() {
        yield_!(Fork(run_job("other", 50)));
        yield_!(Fork(run_after(10, raise_panic())));
        let _ = yield_!(run_job("body", 50));
    }

    let run = run_simulated(run_parent());
    assert_eq!(get_log_messages(&run)[2..], ["body Panicked", "other Panicked"]);
    let Outcome::Panicked(panic) = run.outcome else { panic!("{run:?}") };
    assert_eq!(
        panic.chain.iter().map(|caller| caller.saga).collect::<Vec<_>>(),
        ["raise_panic", "run_after", "run_parent"]
    );
}

#[test]
fn cancel_waits_for_cleanup_and_leaves_the_parent_running() {
    #[saga]
    async fn run_parent() {
        let task = yield_!(Fork(hang_with_slow_cleanup("cleanup", 10)));
        yield_!(Cancel(&task));
        yield_!(Log::info(format!("{:?}", yield_!(Join(&task)))));
    }

    assert_eq!(
        get_log_messages(&run_simulated(run_parent())),
        ["cleanup starts", "cleanup Returned", "Err(Cancelled)"]
    );
}

#[test]
fn cancelling_an_ended_task_does_nothing_and_its_output_is_taken_once() {
    #[saga]
    async fn run_parent() {
        let task = yield_!(Fork(run_job("a", 0)));
        yield_!(Cancel(&task));
        assert_eq!(yield_!(Join(&task)), Ok(Ok("a")));
        assert_eq!(yield_!(Join(&task)), Err(JoinError::AlreadyJoined));
    }

    run_simulated(run_parent()).unwrap();
}

#[test]
fn a_join_that_loses_a_race_leaves_its_task_running() {
    #[saga]
    async fn run_parent() {
        let task = yield_!(Fork(run_job("a", 50)));
        assert_eq!(yield_!(Race((Join(&task), Delay(ms(10))))), Winner::Second(()));
        assert_eq!(yield_!(Join(&task)), Ok(Ok("a")));
    }

    run_simulated(run_parent()).unwrap();
}

#[test]
fn a_child_that_cancels_its_own_task_ends_its_callers_and_siblings() {
    type TaskSlot = Option<Task<()>>;

    #[saga(state = TaskSlot)]
    async fn cancel_own_task() {
        yield_!(Delay(ms(5)));
        yield_!(Cancel(yield_!(Select(|slot: &TaskSlot| slot.clone().unwrap()))));
        yield_!(Log::info("unreachable"));
    }
    #[saga(state = TaskSlot)]
    async fn run_task() {
        let _ = yield_!(All((cancel_own_task(), run_job("sibling", 50))));
        yield_!(Log::info("unreachable"));
    }
    #[saga(state = TaskSlot)]
    async fn run_parent() {
        let task = yield_!(Fork(run_task()));
        yield_!(Put(|slot: &mut TaskSlot| *slot = Some(task)));
    }

    assert_eq!(
        get_log_messages(&Mocks::new().run_with(None, run_parent())),
        ["sibling starts", "sibling Cancelled"]
    );
}

#[test]
fn a_deferred_cancel_ends_a_task_with_its_parent() {
    #[saga]
    async fn run_parent() {
        let task = yield_!(Fork(run_job("a", 50)));
        yield_!(Defer(Cancel(task)));
    }

    assert_eq!(get_log_messages(&run_simulated(run_parent())), ["a starts", "a Cancelled"]);
}
