//! Process-global behaviour: standard streams, the environment, memory and child processes.
//!
//! Each test re-executes itself in a child process with `CHILD_VARIABLE` set, and the parent
//! asserts on the result.

use pretty_assertions::assert_eq;
use saga::io::{self, Command, Exit, Output};
use saga::prelude::*;

use crate::fixtures::*;

const CHILD_VARIABLE: &str = "SAGA_TEST_INSIDE";

/// In the child process, runs `child_body`. In the parent, returns the command that starts the
/// child.
fn isolate_in_child(child_body: impl FnOnce()) -> Option<Command> {
    if std::env::var_os(CHILD_VARIABLE).is_some() {
        child_body();
        return None;
    }
    let test = std::thread::current().name().unwrap().to_owned();
    let command = Command::new(std::env::current_exe().unwrap());
    Some(
        command
            .args([&test, "--exact", "--nocapture"])
            .env(CHILD_VARIABLE, "1")
            .env_remove("DEBUG"),
    )
}

fn assert_child_passes(command: Command) -> Output {
    let output = run_real(Call(command)).unwrap().checked().unwrap();
    assert!(output.stdout.text().contains("1 passed"), "{output:?}");
    output
}

#[test]
fn logs_go_to_stderr_and_debug_level_requires_debug_variable() {
    let create_logs = || All([Log::debug("d"), Log::info("i"), Log::warn("w"), Log::error("e")]);
    let Some(command) = isolate_in_child(|| drop(run_real(create_logs()))) else { return };

    let default_output = "info: i\nwarning: w\nerror: e\n";
    assert_eq!(assert_child_passes(command.clone()).stderr, default_output);
    assert_eq!(assert_child_passes(command.clone().env("DEBUG", "0")).stderr, default_output);
    assert_eq!(
        assert_child_passes(command.env("DEBUG", "1")).stderr,
        &*format!("debug: d\n{default_output}")
    );
}

#[test]
fn stdin_and_the_environment_are_read() {
    let Some(command) = isolate_in_child(|| {
        assert_eq!(run_real(Call(io::read_stdin())), Ok("é\n".into()));
        assert_eq!(run_real(Call(io::env_var(CHILD_VARIABLE))), Ok(Some("1".into())));
        assert_eq!(run_real(Call(io::env_var("DEBUG"))), Ok(None));
    }) else {
        return;
    };
    assert_child_passes(command.stdin("é\n"));
}

#[test]
fn recording_redacts_environment_secrets_and_replays() {
    #[saga]
    async fn print_key_and_author() -> String {
        let key = yield_!(Call(io::env_var("SERVICE_KEY"))).unwrap().unwrap();
        let script = r#"printf '%s by %s' "$1" "$GIT_AUTHOR_NAME""#;
        yield_!(Call(Command::shell(script).arg(key))).unwrap().stdout.text().into_owned()
    }

    let Some(command) = isolate_in_child(|| {
        let file = tempfile::NamedTempFile::new().unwrap();
        let recorder = saga::Recorder::create(&file).unwrap();
        let real = Interpreter::new(()).record(&recorder).run_blocking(print_key_and_author());
        assert_eq!(real.unwrap(), r#"made-up "1234" by the test suite"#);

        assert!(!std::fs::read_to_string(&file).unwrap().contains("made-up"));
        let replayed = saga::test::Mocks::replay(&file).run(print_key_and_author());
        assert_eq!(replayed.unwrap(), "(hidden SERVICE_KEY) by the test suite");
    }) else {
        return;
    };
    assert_child_passes(
        command.env("SERVICE_KEY", r#"made-up "1234""#).env("GIT_AUTHOR_NAME", "the test suite"),
    );
}

#[test]
fn trace_shows_no_part_of_environment_secrets() {
    #[saga]
    async fn use_key_in_path(padding: usize) {
        let key = yield_!(Call(io::env_var("SERVICE_KEY"))).unwrap().unwrap();
        let _ = yield_!(Call(io::exists(".".repeat(padding) + &key)));
    }

    let Some(command) = isolate_in_child(|| {
        // For some `padding` values, the trace truncates the call's text inside the secret.
        for padding in 150..210 {
            let run = Interpreter::new(()).traced().run_blocking(use_key_in_path(padding));
            let trace = run.trace.to_string();
            assert!(trace.contains("(hidden SERVICE_KEY)"), "{trace}");
            assert!(!trace.contains('Z'), "{trace}");
        }
    }) else {
        return;
    };
    assert_child_passes(command.env("SERVICE_KEY", "Z made up for a test"));
}

#[test]
fn streamed_output_is_copied_up_to_limit_and_captured() {
    let create_script = || Command::shell("printf '<out>'; printf '<err>' >&2");
    let Some(command) = isolate_in_child(|| {
        assert_eq!(run_real(Call(create_script().streamed())).unwrap().stdout, "<out>");
        run_real(Call(create_script().merge_stderr().max_output(7).streamed_to_stderr())).unwrap();
    }) else {
        return;
    };
    let output = assert_child_passes(command);
    assert_eq!(output.stdout.text().matches("<out>").count(), 1);
    assert_eq!(output.stderr, "<err><out><e");
}

#[test]
fn wait_for_debugger_prints_process_id_and_times_out() {
    let wait = || assert_eq!(run_real(Call(io::wait_for_debugger(ms(1)))), Ok(false));
    let Some(command) = isolate_in_child(wait) else { return };
    assert!(assert_child_passes(command).stderr.text().contains("attach one to process "));
}

#[test]
fn kill_commands_works_while_run_is_blocked() {
    #[effect]
    fn kill_from_another_thread() {
        std::thread::spawn(io::kill_commands).join().unwrap();
    }

    let Some(command) = isolate_in_child(|| {
        let sleep = Command::new("sleep").arg("600");
        let (output, ()) = run_real(All((Call(sleep), Call(kill_from_another_thread()))));
        assert!(matches!(output.unwrap().exit, Exit::Signal(_)));
    }) else {
        return;
    };
    assert_child_passes(command);
}

#[test]
fn ten_million_effects_take_constant_memory() {
    fn read_peak_kib() -> u64 {
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        line.trim_end_matches("kB").trim().parse().unwrap()
    }
    #[saga(state = u64)]
    async fn run_effects(effect_count: u64) {
        for round in 0..effect_count / 2 {
            let next = yield_!(Call(add(round, 1)));
            yield_!(Put(|total: &mut u64| *total = next));
            if round % 100 == 0 {
                yield_!(Join(yield_!(Fork(run_after(0, Call(add(0, 0))))))).unwrap();
            }
        }
    }

    let Some(command) = isolate_in_child(|| {
        Interpreter::new(0).run_blocking(run_effects(10_000));
        let initial_kib = read_peak_kib();
        assert_eq!(Interpreter::new(0).run_blocking(run_effects(10_000_000)).state, 5_000_000);
        assert!(
            read_peak_kib() < initial_kib + 1024,
            "from {initial_kib} to {} KiB",
            read_peak_kib()
        );
    }) else {
        return;
    };
    assert_child_passes(command);
}
