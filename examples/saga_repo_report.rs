//! A standalone saga, not a hook: it queries several git repositories concurrently.
//!
//! `cargo run --example saga_repo_report -- DIR...` prints one line per `DIR`, and the trace.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use saga::io::{self, Command};
use saga::prelude::*;

const REPOSITORY_TIMEOUT: Duration = Duration::from_secs(10);

fn call_git(dir: &Path, args: &[&str]) -> Call<Command> {
    Call(Command::new("git").args(args).dir(dir))
}

#[saga]
async fn describe_repository(dir: &Path) -> Result<String, io::Error> {
    let branch = call_git(dir, &["branch", "--show-current"]);
    let (branch, status) = yield_!(TryAll((branch, call_git(dir, &["status", "--porcelain"]))))?;
    let (branch, status) = (branch.checked()?.stdout, status.checked()?.stdout);
    Ok(format!("on {}, {} changed", branch.text().trim(), status.text().lines().count()))
}

#[saga]
async fn build_report(dirs: Vec<PathBuf>) -> Vec<String> {
    if dirs.is_empty() {
        yield_!(Stop("name at least one directory"));
    }
    let results = yield_!(
        All(dirs.iter().map(|dir| Timeout(REPOSITORY_TIMEOUT, describe_repository(dir)))).limit(4)
    );
    let format_line = |(dir, result): (&PathBuf, _)| match result {
        Ok(Ok(description)) => format!("{}: {description}", dir.display()),
        Ok(Err(error)) => format!("{}: {error}", dir.display()),
        Err(timed_out) => format!("{}: {timed_out}", dir.display()),
    };
    dirs.iter().zip(results).map(format_line).collect()
}

fn main() -> ExitCode {
    let dirs = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let interpreter = Interpreter::new(()).traced().cancel_when(tokio::signal::ctrl_c());
    let run = interpreter.run_blocking(build_report(dirs));
    eprint!("{}", run.trace);
    match run.outcome {
        Outcome::Returned(lines) => {
            println!("{}", lines.join("\n"));
            return ExitCode::SUCCESS;
        }
        Outcome::Stopped(message) | Outcome::Completed(message) => eprintln!("{message}"),
        Outcome::Cancelled => eprintln!("interrupted"),
        Outcome::Panicked(panic) => eprintln!("{panic}"),
    }
    ExitCode::FAILURE
}

#[cfg(test)]
mod tests {
    use saga::io::Output;
    use saga::test::{Mocks, Steps};

    use super::*;

    #[test]
    fn a_repository_that_hangs_does_not_block_the_others() {
        let fast = Path::new("fast");
        let run = Mocks::new()
            .hang::<Command>()
            .on(call_git(fast, &["branch", "--show-current"]).0, Ok(Output::ok("main\n")))
            .on(call_git(fast, &["status", "--porcelain"]).0, Ok(Output::ok(" M a\n?? b\n")))
            .run(build_report(vec!["slow".into(), "fast".into()]));

        assert_eq!(run.unwrap(), ["slow: timed out after 10s", "fast: on main, 2 changed"]);
    }

    #[test]
    fn the_report_yields_two_concurrent_git_calls_per_repository() {
        let branch = call_git(Path::new("app"), &["branch", "--show-current"]);
        let status = call_git(Path::new("app"), &["status", "--porcelain"]);

        let mut steps = Steps::new(build_report(vec!["app".into()]));
        steps.named("All").named("Timeout").named("describe_repository");
        let outputs = (Ok(Output::ok("main\n")), Ok(Output::ok(" M a\n")));
        steps.expect(TryAll((branch, status))).reply(outputs);
        assert_eq!(steps.finish().unwrap(), ["app: on main, 1 changed"]);
    }

    #[test]
    fn an_empty_directory_list_yields_stop() {
        let mut steps = Steps::new(build_report(Vec::new()));
        steps.expect(Stop("name at least one directory"));
        assert_eq!(steps.finish().outcome, Outcome::Stopped("name at least one directory".into()));
    }
}
