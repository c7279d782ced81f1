//! Whole runs under mocks, and how they fail.

use std::time::UNIX_EPOCH;

use pretty_assertions::assert_eq;
use saga::io;
use saga::prelude::*;
use saga::test::Mocks;

use crate::fixtures::*;

const SUMS_YIELD: u32 = line!() + 5;
#[saga]
async fn sums(terms: &[u64]) -> Vec<u64> {
    let mut sums = Vec::new();
    for term in terms {
        sums.push(yield_!(Call(add(*term, 1))));
    }
    sums
}

#[test]
fn value_mocks_precede_sequences_and_latest_closure_takes_precedence() {
    let run = Mocks::new()
        .on_any(|_: &add| 0)
        .on_any(|call: &add| call.a * 100)
        .sequence::<add>([30])
        .always(add(2, 1), 20)
        .on(add(1, 1), 10)
        .on(add(1, 1), 11)
        .run(sums(&[1, 2, 1, 2, 3, 1]));
    assert_eq!(run.trace.calls::<add>()[4..], [&add(3, 1), &add(1, 1)]);
    assert_eq!(run.unwrap(), [10, 20, 11, 20, 30, 100]);
}

#[test]
fn an_output_need_not_be_clone() {
    #[effect]
    fn open_file() -> std::io::Result<std::fs::File> {
        unreachable!()
    }

    let run = Mocks::new().on(open_file(), Err(std::io::Error::other("no"))).run(Call(open_file()));
    assert_eq!(run.unwrap().unwrap_err().to_string(), "no");
}

#[test]
fn real_calls_pause_virtual_time() {
    #[effect]
    async fn sleep_briefly() {
        tokio::time::sleep(ms(5)).await;
    }

    let run = Mocks::new().real::<sleep_briefly>().run(Timeout(ms(1), Call(sleep_briefly())));
    assert!(
        capture_panic_message(|| run.trace.calls::<sleep_briefly>().len())
            .contains("mock it to inspect")
    );
    assert_eq!(run.unwrap(), Ok(()));
}

#[tokio::test]
async fn mocks_work_inside_a_runtime() {
    assert_eq!(Mocks::new().on(add(1, 1), 5).taking(ms(9)).run(sums(&[1])).unwrap(), [5]);
}

#[test]
fn replies_and_the_clock_follow_virtual_time() {
    let mocks = Mocks::new().clock(UNIX_EPOCH).on(add(1, 1), 2).taking(ms(3_600_000));
    let run = mocks.run(All((Call(add(1, 1)), run_after(70, Call(io::now())))));
    assert_eq!(run.trace.elapsed(), ms(3_600_000));
    assert_eq!(run.unwrap(), (2, UNIX_EPOCH + ms(70)));
}

#[test]
fn an_unmocked_call_fails_with_a_diff_the_effects_and_the_line() {
    let message =
        capture_panic_message(|| Mocks::new().on(add(1, 1), 2).on(add(5, 1), 6).run(sums(&[1, 4])));
    let (_, guide) = include_str!("../../../docs/testing.md").split_once("```text\n").unwrap();
    let (expected, _) = guide.split_once("```").unwrap();
    assert_eq!(message, expected.replace("src/sums.rs:17", &format!("{}:{SUMS_YIELD}", file!())));
}

#[test]
fn an_unmocked_call_fails_even_in_cleanup_or_a_lost_race() {
    assert!(
        capture_panic_message(|| run_simulated(Defer(Call(add(1, 1)))))
            .starts_with("no mock matches")
    );
    let race = Race((Call(add(1, 1)), Log::info("wins")));
    assert!(capture_panic_message(|| run_simulated(race)).starts_with("no mock matches"));
}

#[test]
fn too_few_or_too_many_replies_fail() {
    let create_mocks = || Mocks::new().sequence::<add>([1]);
    assert!(capture_panic_message(|| create_mocks().run(sums(&[1, 2]))).contains("are exhausted"));
    assert!(
        capture_panic_message(|| create_mocks().run(sums(&[])))
            .contains("unused mock replies for: add")
    );
    assert_eq!(create_mocks().allow_unused().run(sums(&[])).unwrap(), [0_u64; 0]);
}

#[test]
fn an_assertion_in_a_mock_fails_the_test() {
    let mocks = Mocks::new().on_any(|call: &add| panic!("not {}", call.a));
    assert!(
        capture_panic_message(|| mocks.run(sums(&[3])))
            .starts_with("the mock of add panicked: not 3")
    );
}

#[test]
fn deadlock_and_infinite_loop_fail_the_test() {
    #[saga]
    async fn loop_forever() {
        loop {
            yield_!(Delay(ms(1)));
        }
    }

    assert!(
        capture_panic_message(|| Mocks::new().hang::<add>().run(sums(&[1]))).contains("deadlock")
    );
    assert!(
        capture_panic_message(|| Mocks::new().most_effects(500).run(loop_forever()))
            .contains("after 500 effects")
    );
}

#[test]
fn unwrap_of_stopped_run_reports_the_reason() {
    assert!(
        capture_panic_message(|| run_simulated(run_after(1, Stop("no"))).unwrap())
            .contains("the run was stopped: no")
    );
}
