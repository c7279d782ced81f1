//! End-to-end tests of hook processes. With `FIXTURE` set, this binary is the hook under test.

mod answers;
mod commands;
mod fixture;
mod fixture_answers;
mod launch;
mod macros;

use std::env;
use std::process::ExitCode;

use libtest_mimic::Arguments;

fn main() -> ExitCode {
    let Ok(behaviour) = env::var("FIXTURE") else {
        let tests = answers::list_tests().into_iter().chain(commands::list_tests()).collect();
        return libtest_mimic::run(&Arguments::from_args(), tests).exit_code();
    };
    launch::start_kill_timer();
    match behaviour.as_str() {
        "session-leader" => launch::run_as_session_leader(),
        behaviour => fixture::main(behaviour),
    }
}
