use std::sync::Barrier;

use pretty_assertions::assert_eq;
use saga::prelude::*;
use saga::test::Mocks;

use crate::fixtures::*;

#[test]
fn members_start_in_order_and_outputs_preserve_it() {
    let run = run_simulated(All([run_job("a", 30), run_job("bad", 10), run_job("c", 0)]));
    assert_eq!(
        get_log_messages(&run),
        ["a starts", "bad starts", "c starts", "c Returned", "bad Failed", "a Returned"]
    );
    assert_eq!(run.unwrap(), [Ok("a"), Err("bad"), Ok("c")]);
}

#[test]
fn a_tuple_mixes_effects_and_sagas() {
    let all = All((
        run_job("a", 5),
        Call(add(1, 2)),
        Select(|state: &char| *state),
        All((Delay(ms(1)),)),
    ));
    let run = Mocks::new().on(add(1, 2), 3).run_with('s', all);
    assert_eq!(run.unwrap(), (Ok("a"), 3, 's', ((),)));
}

#[test]
fn empty_all_returns_immediately() {
    assert_eq!(run_simulated(All(Vec::<Delay>::new())).unwrap(), []);
    assert_eq!(run_simulated(TryAll(Vec::<Call<fetch>>::new())).unwrap(), Ok(vec![]));
}

#[test]
fn limit_starts_next_member_when_one_ends() {
    let run = run_simulated(All([run_job("a", 30), run_job("b", 10), run_job("c", 10)]).limit(2));
    assert_eq!(
        get_log_messages(&run),
        ["a starts", "b starts", "b Returned", "c starts", "c Returned", "a Returned"]
    );
    assert_eq!(run.trace.elapsed(), ms(30));
}

#[test]
fn a_limit_of_zero_cannot_hang() {
    assert_eq!(run_simulated(All([Delay(ms(5)); 3]).limit(0)).trace.elapsed(), ms(15));
}

#[test]
fn first_error_cancels_other_members_in_order_before_parent_resumes() {
    #[saga]
    async fn run_parent() {
        let result = yield_!(TryAll([
            run_job("a", 50),
            run_job("bad", 10),
            run_job("c", 50),
            run_job("d", 50)
        ]));
        yield_!(Log::info(format!("{result:?}")));
    }

    let run = run_simulated(run_parent());
    assert_eq!(
        get_log_messages(&run)[4..],
        ["bad Failed", "a Cancelled", "c Cancelled", "d Cancelled", "Err(\"bad\")"]
    );
}

#[test]
fn after_an_immediate_error_later_members_never_start() {
    let run = run_simulated(TryAll((run_job("a", 50), run_job("bad", 0), run_job("c", 0))));
    assert_eq!(get_log_messages(&run), ["a starts", "bad starts", "bad Failed", "a Cancelled"]);
    assert_eq!(run.unwrap(), Err("bad"));
}

#[test]
fn try_all_returns_values_when_no_member_fails() {
    let run = run_simulated(TryAll((
        run_job("a", 5),
        TryAll([run_job("b", 9), run_job("c", 1)]).limit(1),
    )));
    assert_eq!(run.unwrap(), Ok(("a", vec!["b", "c"])));
}

#[test]
fn blocking_effects_run_concurrently() {
    static BARRIER: Barrier = Barrier::new(3);

    #[effect(blocking)]
    fn wait_at_barrier() -> bool {
        BARRIER.wait().is_leader()
    }

    let leaders = run_real(All((0..3).map(|_| Call(wait_at_barrier()))));
    assert_eq!(leaders.into_iter().filter(|is_leader| *is_leader).count(), 1);
}
