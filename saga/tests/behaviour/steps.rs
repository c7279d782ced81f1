//! Step tests, and how they fail.

use pretty_assertions::assert_eq;
use saga::prelude::*;
use saga::test::Steps;

use crate::fixtures::*;

const CALL_LINE: u32 = line!() + 5;
#[saga(state = u64)]
async fn increment_total() {
    yield_!(Log::info("counting"));
    let old_total = yield_!(Select(|total: &u64| *total));
    let new_total = yield_!(Call(add(old_total, 1)));
    if new_total > 100 {
        yield_!(Stop("too many"));
    }
    yield_!(Put(|total: &mut u64| *total = new_total));
}

fn advance_to_call() -> Steps<'static, u64, ()> {
    let mut steps = Steps::with_state(0, increment_total());
    steps.state(|total| *total = 4);
    steps.expect(Log::info("counting"));
    steps.select();
    steps
}

#[test]
fn each_effect_is_asserted_and_receives_a_reply() {
    let mut steps = advance_to_call();
    steps.expect(Call(add(4, 1))).reply(50);
    assert_eq!(steps.put().state(|total| *total), 50);
    assert_eq!(steps.finish().trace.names(), ["Log", "Select", "add", "Put"]);
}

#[test]
fn a_call_can_be_taken_by_type() {
    let mut steps = advance_to_call();
    let (call, pending) = steps.any_call::<add>();
    pending.reply(call.a * 100);
    steps.expect(Stop("too many"));
    assert_eq!(steps.finish().outcome, Outcome::Stopped("too many".into()));
}

#[test]
fn nested_effects_are_asserted_by_value() {
    let create_nested = || {
        let race = Race((Call(add(1, 1)), Delay(ms(5))));
        All((race, Timeout(ms(9), Call(add(2, 2))), TryAll([Call(fetch("a")), Call(fetch("b"))])))
    };
    let mut steps = Steps::new(create_nested());
    steps.expect(create_nested()).reply((
        Winner::Second(()),
        Err(TimedOut(ms(9))),
        vec![Ok(1), Ok(2)],
    ));
    assert_eq!(steps.finish().unwrap(), (Winner::Second(()), Err(TimedOut(ms(9))), Ok(vec![1, 2])));
}

#[test]
fn a_retry_shows_its_policy_each_attempt_and_each_wait() {
    let create_retry = |attempts| Retry(|| Call(fetch("a"))).attempts(attempts);
    let mut steps = Steps::new(create_retry(3));
    steps.expect(create_retry(3)).reply(Err("no".into()));
    steps.any_delay().expect(Call(fetch("a"))).reply(Ok(1));
    assert_eq!(steps.finish().unwrap(), Ok(1));

    assert!(
        capture_panic_message(|| Steps::new(create_retry(3)).expect(create_retry(4)))
            .contains("<Retry 4 attempts")
    );
}

#[test]
fn members_accept_replies_in_any_order_and_child_sagas_are_stepped() {
    let mut steps = Steps::new(All((run_after(5, Call(add(1, 1))), Call(add(2, 2)))));
    steps.named("All").named("run_after");
    let delay = steps.expect(Delay(ms(5)));
    let second = steps.expect(Call(add(2, 2)));
    delay.reply(());
    steps.expect(Call(add(1, 1))).reply(10);
    second.reply(20);
    assert_eq!(steps.finish().unwrap(), (10, 20));
}

#[test]
fn cancel_continues_with_cleanup_effects() {
    let mut steps = Steps::new(run_job("a", 5));
    steps.expect(run_job("a", 5));
    steps.named("Log").expect(Delay(ms(5)));
    steps.cancel().expect(Log::info("a Cancelled"));
    assert_eq!(steps.finish().outcome, Outcome::Cancelled);
}

#[test]
fn a_wrong_call_fails_with_a_diff_the_effects_and_the_line() {
    let message = capture_panic_message(|| advance_to_call().expect(Call(add(5, 1))));
    assert!(message.contains(&format!("yielded at {}:{CALL_LINE}:", file!())), "{message}");
    assert!(message.contains("<    a: 5,\n>    a: 4,"), "{message}");
    assert!(
        message.contains("increment_total\n    Log info: counting\n    Select\n    Call add"),
        "{message}"
    );
}

#[test]
fn a_wrong_or_missing_or_extra_member_fails() {
    let create_additions = |terms: &[u64]| All(terms.iter().map(|term| Call(add(*term, 0))));
    let get_step_failure = |terms| {
        capture_panic_message(|| {
            Steps::new(create_additions(&[1, 2])).expect(create_additions(terms))
        })
    };
    assert!(get_step_failure(&[1, 3]).contains("<    a: 3,"));
    assert!(get_step_failure(&[1, 2, 3]).contains("but the saga waits for a reply"));
    assert!(get_step_failure(&[1]).contains("<no more members"));
}

#[test]
fn skipped_or_remaining_effect_fails() {
    let skipped =
        capture_panic_message(|| Steps::with_state(0, increment_total()).select().state(|_| ()));
    assert!(skipped.contains("<Select\n>Log info: counting"), "{skipped}");
    assert!(capture_panic_message(|| advance_to_call().finish()).contains("<the end of the run"));

    let mut unanswered = advance_to_call();
    unanswered.expect(Call(add(4, 1)));
    assert!(capture_panic_message(|| unanswered.finish()).contains("waits for a reply"));
}

#[test]
fn a_panic_is_named_when_a_step_is_missing() {
    let message = capture_panic_message(|| Steps::new(raise_panic()).expect(Log::info("a")));
    assert!(message.contains("panicked: boom"), "{message}");
}
