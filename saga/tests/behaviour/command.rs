use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use pretty_assertions::assert_eq;
use saga::io::{self, Command, Exit, Output};
use saga::prelude::*;
use tempfile::TempDir;

use crate::fixtures::*;

fn run_command(command: Command) -> Output {
    run_real(Call(command)).unwrap()
}

/// Returns the process IDs in the file `pids` that are still running.
pub fn find_running_processes(dir: &Path) -> Vec<String> {
    let is_alive = |id: &&str| {
        let state = match std::fs::read_to_string(format!("/proc/{id}/stat")) {
            Ok(stat) => stat.rsplit(") ").next().unwrap().to_owned(),
            Err(_) if cfg!(target_os = "linux") => String::new(),
            Err(_) => {
                run_command(Command::new("ps").args(["-o", "stat=", "-p", id])).stdout.text().into()
            }
        };
        !state.is_empty() && !state.starts_with('Z')
    };
    let ids = std::fs::read_to_string(dir.join("pids")).unwrap();
    assert!(!ids.trim().is_empty());
    ids.split_whitespace().filter(is_alive).map(String::from).collect()
}

#[saga]
async fn wait_until_ready() {
    while !yield_!(Call(io::exists("ready"))).unwrap() {
        yield_!(Delay(ms(2)));
    }
}

/// Runs `script`, and cancels it once it has created the file `ready`.
fn run_and_cancel(script: &str) -> TempDir {
    let dir = TempDir::new().unwrap();
    let race = Race((Call(Command::shell(script)), wait_until_ready()));
    let run = Interpreter::new(()).in_dir(dir.path()).run_blocking(race);
    assert_eq!(run.unwrap(), Winner::Second(()));
    dir
}

#[test]
fn captures_stdout_stderr_and_exit_status() {
    let failed = run_command(Command::shell("echo out; echo err >&2; exit 3"));
    assert_eq!(failed, Output { stdout: "out\n".into(), ..Output::failed(3, "err\n") });
    assert_eq!(failed.checked().unwrap_err().message, "the command exited with code 3: err");
    assert_eq!(run_command(Command::shell("kill -9 $$")).exit, Exit::Signal(9));
}

#[test]
fn arguments_are_not_expanded_by_a_shell() {
    let text = "$(echo no); 'é' *";
    assert_eq!(run_command(Command::new("printf").args(["%s", text])).stdout, text);
    assert_eq!(run_command(Command::shell(r#"printf %s "$1""#).arg(text)).stdout, text);
}

#[test]
fn variables_are_set_removed_or_cleared_and_secret_ones_are_not_shown() {
    let create_echo_command = || Command::shell("echo ${API_TOKEN-none} ${CARGO_PKG_NAME-none}");
    assert_eq!(run_command(create_echo_command()).stdout, "none bridle-saga\n");
    assert_eq!(
        run_command(create_echo_command().env_remove("CARGO_PKG_NAME")).stdout,
        "none none\n"
    );
    let with_token = create_echo_command().env_clear().env("API_TOKEN", "hunter2");
    assert!(!format!("{with_token:?}").contains("hunter2"));
    assert_eq!(run_command(with_token).stdout, "hunter2 none\n");
}

#[test]
fn large_input_and_output_do_not_deadlock_whether_or_not_they_are_read() {
    let input = "x".repeat(3 << 20);
    assert!(run_command(Command::new("cat").stdin(&*input)).stdout == &*input);
    assert!(run_command(Command::new("true").stdin(input)).success());
    assert_eq!(run_command(Command::new("cat")), Output::ok(""));
}

#[test]
fn output_over_limit_is_truncated_at_either_end() {
    let create_seq_command = || Command::new("seq").arg("100000").max_output(7);
    let create_truncated_output = |text| Output { truncated: true, ..Output::ok(text) };
    assert_eq!(run_command(create_seq_command()), create_truncated_output("1\n2\n3\n4"));
    assert_eq!(run_command(create_seq_command().keep_end()), create_truncated_output("100000\n"));
    assert_eq!(run_command(Command::new("echo").arg("fits").max_output(5)), Output::ok("fits\n"));
}

#[test]
fn merged_streams_preserve_write_order() {
    let command = Command::shell("echo 1; echo 2 >&2; echo 3").merge_stderr();
    assert_eq!(run_command(command), Output::ok("1\n2\n3\n"));
}

#[test]
fn missing_program_and_missing_directory_have_distinct_errors() {
    let program = run_real(Call(Command::new("no-such-program"))).unwrap_err();
    assert_eq!(program.kind, ErrorKind::NotFound);
    assert!(program.message.starts_with("cannot run no-such-program: "));
    let dir = run_real(Call(Command::new("true").dir("/no/such/dir"))).unwrap_err();
    assert!(dir.message.starts_with("cannot enter /no/such/dir to run true: "));
}

#[test]
fn command_can_be_awaited_inside_an_effect() {
    #[effect]
    async fn echo_greeting() -> Result<String, io::Error> {
        Ok(Command::new("echo").arg("hi").await?.stdout.text().trim().into())
    }

    assert_eq!(run_real(Call(echo_greeting())), Ok("hi".into()));
}

#[test]
fn timeout_returns_partial_output_and_kills_processes() {
    let dir = TempDir::new().unwrap();
    let script = "sleep 600 & echo $$ $! >pids; echo started; wait";
    let output =
        run_command(Command::shell(script).dir(dir.path()).timeout(Duration::from_secs(2)));
    assert_eq!(output, Output { exit: Exit::TimedOut, ..Output::ok("started\n") });
    assert_eq!(find_running_processes(dir.path()), [""; 0]);
}

#[test]
fn cancelling_kills_grandchildren_that_ignore_sigterm() {
    let dir = run_and_cancel("trap '' TERM; (sleep 600 & echo $$ $! >pids; : >ready; wait) & wait");
    assert_eq!(find_running_processes(dir.path()), [""; 0]);
}

#[cfg(target_os = "linux")]
#[test]
fn cancelling_kills_descendants_that_left_the_group() {
    let dir = run_and_cancel("setsid sh -c 'sleep 600 & echo $$ $! >pids; : >ready; wait' & wait");
    assert_eq!(find_running_processes(dir.path()), [""; 0]);
}

#[test]
fn cancellation_sends_sigterm_before_sigkill() {
    // The grace period may expire on a loaded machine, so one success in 20 attempts is sufficient.
    let script = "trap ': >cleaned; exit' TERM; sleep 600 & : >ready; wait";
    assert!((0..20).any(|_| run_and_cancel(script).path().join("cleaned").exists()));
}

#[test]
fn background_process_is_killed_and_does_not_block_the_command() {
    let dir = TempDir::new().unwrap();
    let command = Command::shell("sleep 600 & echo $! >pids; echo done").dir(dir.path());
    assert_eq!(run_command(command), Output::ok("done\n"));
    assert_eq!(find_running_processes(dir.path()), [""; 0]);
}
