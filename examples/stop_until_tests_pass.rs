//! Blocks Stop while the tests fail.
//!
//! `TEST_COMMAND` holds the command, by default `cargo test`. To guarantee that a turn ends, the
//! hook blocks at most `MAX_ATTEMPTS` times. The counter is a file next to the transcript.

use hooks::prelude::*;
use saga::io::{self, Command};

const MAX_ATTEMPTS: u32 = 3;

#[saga]
async fn require_passing_tests(event: Stop) -> StopAnswer {
    match yield_!(run_tests(&event)) {
        Ok(answer) => answer,
        Err(error) => Answer::message(format!("The tests were not checked: {error}")),
    }
}

#[saga]
async fn run_tests(event: &Stop) -> Result<StopAnswer, io::Error> {
    let script = yield_!(Call(io::env_var("TEST_COMMAND")))?.unwrap_or("cargo test".into());
    // `event.common.cwd` changes when the agent runs `cd`, so it may not be the project root.
    let root = yield_!(Call(io::env_var("CLAUDE_PROJECT_DIR")))?.unwrap_or(".".into());
    let tests = Command::shell(&script).dir(root).merge_stderr().max_output(4_000).keep_end();
    let output = yield_!(Call(tests))?;
    if output.success() {
        return Ok(Answer::no_opinion());
    }

    let counter_path = event.common.transcript_path.with_extension("test-tries");
    let attempt_count: u32 = match event.stop_hook_active {
        true => yield_!(Call(io::read_file(&counter_path)))
            .map_or(0, |text| text.parse().unwrap_or(MAX_ATTEMPTS)),
        false => 0,
    };
    if attempt_count >= MAX_ATTEMPTS {
        return Ok(Answer::message(format!("`{script}` still fails after {MAX_ATTEMPTS} tries.")));
    }
    yield_!(Call(io::write_file(counter_path, (attempt_count + 1).to_string())))?;
    Ok(Answer::block(format!(
        "`{script}` fails. Fix that before you stop.\n{}",
        output.stdout.text()
    )))
}

fn build_hook() -> Hook<Stop> {
    Hook::new(require_passing_tests).deadline(Duration::from_secs(600)).block_repeatedly()
}

fn main() -> ExitCode {
    build_hook().run()
}

#[cfg(test)]
mod tests {
    use hooks::test::{Mocks, Steps};
    use saga::io::Output;

    use super::*;

    fn mock_test_output(output: Output) -> Mocks {
        Mocks::new().on_any(|_: &io::env_var| Ok(None)).sequence::<Command>([Ok(output)])
    }

    fn mock_failure(attempt_count: &str) -> Mocks {
        let failure = Output { stdout: "test adds FAILED".into(), ..Output::failed(101, "") };
        mock_test_output(failure).sequence::<io::read_file>([Ok(attempt_count.into())])
    }

    fn build_repeated_stop() -> Stop {
        Stop { stop_hook_active: true, ..Stop::default() }
    }

    #[test]
    fn passing_tests_allow_stop() {
        assert_eq!(
            build_hook().test(Stop::default(), mock_test_output(Output::ok(""))).response.stdout,
            ""
        );
    }

    #[test]
    fn failing_tests_block_stop_and_increment_the_counter() {
        let run = build_hook()
            .test(build_repeated_stop(), mock_failure("1").on_any(|_: &io::write_file| Ok(())));
        assert!(run.response.json()["reason"].as_str().unwrap().ends_with("test adds FAILED"));
        assert_eq!(run.trace.calls::<io::write_file>()[0].contents, "2");
    }

    #[test]
    fn the_last_attempt_notifies_the_user_and_allows_stop() {
        let answer = mock_failure("3").run(require_passing_tests(build_repeated_stop())).unwrap();
        assert_eq!(answer, Answer::message("`cargo test` still fails after 3 tries."));
    }

    #[test]
    fn the_hook_yields_the_test_run_before_the_counter_update() {
        let mut event = build_repeated_stop();
        event.common.transcript_path = "/t/session.jsonl".into();
        let tests = Command::shell("make test").dir("/p").merge_stderr().max_output(4_000);

        let mut steps = Steps::new(require_passing_tests(event));
        steps.expect(Call(io::env_var("TEST_COMMAND"))).reply(Ok(Some("make test".into())));
        steps.expect(Call(io::env_var("CLAUDE_PROJECT_DIR"))).reply(Ok(Some("/p".into())));
        steps.expect(Call(tests.keep_end())).reply(Ok(Output::failed(2, "")));
        steps.expect(Call(io::read_file("/t/session.test-tries"))).reply(Ok("1".into()));
        steps.expect(Call(io::write_file("/t/session.test-tries", "2"))).reply(Ok(()));
        assert_eq!(
            steps.finish().unwrap(),
            Answer::block("`make test` fails. Fix that before you stop.\n")
        );
    }
}
