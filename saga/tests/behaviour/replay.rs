//! Recording a real run, and replaying it.

use std::path::PathBuf;

use pretty_assertions::assert_eq;
use saga::prelude::*;
use saga::test::Mocks;
use saga::{Effect, Recorder, io};
use tempfile::TempDir;

use crate::fixtures::*;

fn record_run<E: Effect<()>>(
    interpreter: Interpreter<()>,
    saga: E,
) -> (Outcome<E::Output>, String) {
    let dir = TempDir::new().unwrap();
    let file = dir.path().join("run.jsonl");
    let recorder = Recorder::create(&file).unwrap();
    recorder.write_line(&serde_json::json!({"input": "of the caller's own"}));
    let outcome = interpreter.log_with(drop).record(&recorder).run_blocking(saga).outcome;
    recorder.finish().unwrap();
    (outcome, std::fs::read_to_string(file).unwrap())
}

fn create_replay_mocks<E: Effect<()>>(saga: E) -> Mocks {
    Mocks::replay_text(&record_run(Interpreter::new(()), saga).1)
}

#[effect]
async fn sleep_ms(time: u64) -> u64 {
    tokio::time::sleep(ms(time)).await;
    time
}

#[test]
fn replay_returns_recorded_outputs_and_errors_without_io() {
    let dir = TempDir::new().unwrap();
    let [text, binary, missing] = ["text", "binary", "missing"].map(|name| dir.path().join(name));
    std::fs::write(&text, "é\n").unwrap();
    std::fs::write(&binary, [0xff, 0]).unwrap();
    let create_read_call = |path: &PathBuf| Call(io::read_bytes(path));
    let read_all =
        || All([create_read_call(&text), create_read_call(&binary), create_read_call(&missing)]);

    let (real, recording) = record_run(Interpreter::new(()), read_all());
    drop(dir);
    let with_crlf_and_bom = format!("\u{feff}{}", recording.replace('\n', "\r\n"));
    assert_eq!(Mocks::replay_text(&with_crlf_and_bom).run(read_all()).outcome, real);
}

#[test]
fn replay_preserves_floats_exactly() {
    #[effect]
    fn compute_root(number: u32) -> f64 {
        f64::from(number).sqrt() / 7.3
    }
    let compute_roots = || All((0..100).map(|number| Call(compute_root(number))));

    let (real, recording) = record_run(Interpreter::new(()), compute_roots());
    assert_eq!(Mocks::replay_text(&recording).run(compute_roots()).outcome, real);
}

#[test]
fn replay_preserves_completion_order_of_calls_and_timers() {
    #[saga]
    async fn sleep_then_add(time: u64) -> u64 {
        yield_!(Call(add(yield_!(Call(sleep_ms(time))), 1)))
    }
    let create_saga = || {
        let retry = Retry(|| Call(fetch("a"))).backoff(Backoff::fixed(ms(6)).jitter());
        let race = Race([Call(sleep_ms(60_000)), Call(sleep_ms(4))]);
        All((
            sleep_then_add(20),
            sleep_then_add(2),
            Timeout(ms(8), Call(sleep_ms(60_000))),
            race,
            retry,
        ))
    };

    let (real, recording) = record_run(Interpreter::new(()), create_saga());
    assert_eq!(Mocks::replay_text(&recording).run(create_saga()).outcome, real);
}

#[test]
fn a_run_that_was_cancelled_replays_as_cancelled_with_its_cleanup() {
    let create_saga = || All((Defer(Call(sleep_ms(1))), Call(sleep_ms(60_000))));
    let (_, recording) = record_run(Interpreter::new(()).cancel_when(async {}), create_saga());
    let run = Mocks::replay_text(&recording).run(create_saga());
    assert_eq!(
        (run.trace.calls::<sleep_ms>(), &run.outcome),
        (vec![&sleep_ms(60_000), &sleep_ms(1)], &Outcome::Cancelled)
    );
}

#[test]
fn the_first_call_that_differs_fails() {
    let create_additions = |terms: &[u64]| All(terms.iter().map(|term| Call(add(*term, 0))));
    let get_replay_failure = |terms| {
        capture_panic_message(|| {
            create_replay_mocks(create_additions(&[1, 2, 3])).run(create_additions(terms))
        })
    };

    let changed = get_replay_failure(&[1, 5, 6]);
    assert!(changed.starts_with("call 1 differs from the recording\n  yielded at"), "{changed}");
    assert!(changed.contains("<add { a: 2, b: 0 }\n>add { a: 5, b: 0 }"), "{changed}");
    assert!(get_replay_failure(&[1, 2]).starts_with("the run ended before call 2"));
    assert!(get_replay_failure(&[1, 2, 3, 4]).starts_with("the saga continued after"));
}

#[test]
fn an_output_that_is_not_recorded_needs_a_mock() {
    #[effect(unrecorded)]
    fn get_password() -> String {
        "hunter2".into()
    }
    #[effect]
    fn get_ordering() -> std::cmp::Ordering {
        std::cmp::Ordering::Less
    }

    let (_, recording) =
        record_run(Interpreter::new(()), All((Call(get_password()), Call(get_ordering()))));
    assert!(!recording.contains("hunter2"));
    let mocks = Mocks::replay_text(&recording).on(get_password(), "mock".into());
    let message =
        capture_panic_message(|| mocks.run(All((Call(get_password()), Call(get_ordering())))));
    assert!(message.starts_with("the recording has no output for get_ordering"), "{message}");
}

#[test]
fn malformed_recording_is_rejected_with_line_number() {
    assert!(capture_panic_message(|| Mocks::replay_text("{}\n{\"seq\": 0")).contains("line 2"));
    assert!(
        capture_panic_message(|| Mocks::replay("no/such/file"))
            .starts_with("cannot replay no/such/file")
    );
}

#[test]
fn write_error_is_reported_and_does_not_affect_the_run() {
    let recorder = Recorder::new(std::io::Cursor::new([0; 8]));
    assert_eq!(Interpreter::new(()).record(&recorder).run_blocking(Call(add(1, 2))).unwrap(), 3);
    assert!(recorder.finish().is_err());
    let error = Recorder::create("no/such/dir").unwrap_err();
    assert!(error.to_string().starts_with("cannot record to no/such/dir: "));
}

#[cfg(unix)]
#[test]
fn the_file_is_private_even_if_it_replaces_a_link_to_a_public_one() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let dir = TempDir::new().unwrap();
    let [public, file] = ["public", "run.jsonl"].map(|name| dir.path().join(name));
    std::fs::write(&public, "kept").unwrap();
    symlink(&public, &file).unwrap();

    Recorder::create(&file).unwrap().finish().unwrap();
    assert_eq!(file.symlink_metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(std::fs::read_to_string(public).unwrap(), "kept");
}
