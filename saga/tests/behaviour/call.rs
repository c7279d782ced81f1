//! Calls, child sagas, state and delays.

use pretty_assertions::assert_eq;
use saga::prelude::*;
use saga::test::Mocks;

use crate::fixtures::*;

#[test]
fn call_returns_output_of_inline_blocking_and_async_effects() {
    #[effect]
    fn get_inline_thread_id() -> std::thread::ThreadId {
        std::thread::current().id()
    }
    #[effect(blocking)]
    fn get_pool_thread_id() -> std::thread::ThreadId {
        std::thread::current().id()
    }
    #[effect]
    async fn sleep_and_return() -> u8 {
        tokio::time::sleep(ms(1)).await;
        7
    }

    let (inline, pooled, async_output) = run_real(All((
        Call(get_inline_thread_id()),
        Call(get_pool_thread_id()),
        Call(sleep_and_return()),
    )));
    assert_eq!(inline, std::thread::current().id());
    assert_ne!(pooled, inline);
    assert_eq!(async_output, 7);
}

#[test]
fn a_failed_call_is_a_value_that_the_saga_can_handle() {
    #[saga]
    async fn fetch_or_default() -> u32 {
        yield_!(Call(fetch("a"))).unwrap_or(9)
    }

    assert_eq!(run_real(fetch_or_default()), 9);
}

#[test]
fn a_child_saga_blocks_until_it_and_its_forks_have_ended() {
    #[saga]
    async fn run_child() -> u8 {
        yield_!(Fork(run_job("fork", 10)));
        1
    }
    #[saga]
    async fn run_parent() {
        let value = yield_!(run_child());
        yield_!(Log::info(format!("got {value}")));
    }

    assert_eq!(
        get_log_messages(&run_simulated(run_parent())),
        ["fork starts", "fork Returned", "got 1"]
    );
}

#[test]
fn child_shares_parent_state_or_is_stateless() {
    #[saga(state = Vec<u64>)]
    async fn push_value(value: u64) {
        yield_!(Put(|list: &mut Vec<u64>| list.push(value)));
    }
    #[saga]
    async fn return_two() -> u64 {
        2
    }
    #[saga(state = Vec<u64>)]
    async fn run_parent() -> usize {
        yield_!(push_value(yield_!(return_two())));
        yield_!(Select(|list: &Vec<u64>| list.len()))
    }

    let run = Mocks::new().run_with(vec![1], run_parent());
    assert_eq!((run.state, run.outcome), (vec![1, 2], Outcome::Returned(2)));
}

#[test]
fn a_panic_in_a_selector_or_reducer_is_raised_at_its_yield_and_the_state_survives() {
    #[saga(state = Vec<u32>)]
    async fn panic_on_state_access(write: bool) {
        yield_!(Put(|list: &mut Vec<u32>| list.push(line!())));
        let _ = if write { yield_!(Put(Vec::<u32>::pop)) } else { None };
        yield_!(Put(|list: &mut Vec<u32>| assert!(!list.is_empty())));
        yield_!(Select(|list: &Vec<u32>| list[9]));
    }

    let read = Mocks::new().run_with(Vec::new(), panic_on_state_access(false));
    let first_line = read.state[0];
    for (run, offset) in
        [(read, 3), (Mocks::new().run_with(Vec::new(), panic_on_state_access(true)), 2)]
    {
        let Outcome::Panicked(panic) = run.outcome else { panic!("{run:?}") };
        assert_eq!(panic.chain[0].line, first_line + offset);
    }
}

#[test]
fn no_branch_runs_between_a_select_and_its_put() {
    #[saga(state = u32)]
    async fn increment_repeatedly() {
        for _ in 0..10_000 {
            let before = yield_!(Select(|count: &u32| *count));
            yield_!(Log::debug("read"));
            yield_!(Put(|count: &mut u32| *count = before + 1));
        }
    }

    let interpreter = Interpreter::new(0).log_with(drop);
    assert_eq!(
        interpreter
            .run_blocking(All([
                increment_repeatedly(),
                increment_repeatedly(),
                increment_repeatedly()
            ]))
            .state,
        30_000
    );
}

#[test]
fn a_delay_of_zero_still_lets_other_branches_run() {
    #[saga(state = String)]
    async fn append_letter(letter: char, wait: bool) {
        if wait {
            yield_!(Delay(ms(0)));
        }
        yield_!(Put(|text: &mut String| text.push(letter)));
    }

    let create_branches = || All([append_letter('a', true), append_letter('b', false)]);
    assert_eq!(Interpreter::new(String::new()).run_blocking(create_branches()).state, "ba");
    assert_eq!(Mocks::new().run_with(String::new(), create_branches()).state, "ba");
}

#[test]
fn cancelled_delay_removes_its_timer() {
    #[saga]
    async fn race_then_delay() {
        yield_!(Race([Delay(ms(10)), Delay(ms(50))]));
        yield_!(Delay(ms(100)));
    }

    assert_eq!(run_simulated(race_then_delay()).trace.elapsed(), ms(110));
}
