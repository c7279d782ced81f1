//! Parses the arguments, runs the command's saga with its handlers, and returns the exit code.

mod error_output;
mod flags;
mod help;
mod progress;
mod relay;
mod sarif;
mod signals;
mod table;

use std::io::Write as _;
use std::process::ExitCode;

use bridle_core::config::Config;
use bridle_core::error::{Error, ErrorKind, Exit, Result};
use bridle_core::report::{Format, Page, write_json};
use clap::{ArgMatches, FromArgMatches as _};
use saga::{Interpreter, Outcome};

use self::error_output::{report_clap_error, report_result};
use self::flags::Flags;
pub use self::help::build_parser;
use self::relay::Relay;
use self::table::{COMMANDS, ParsedCommand};
use crate::io::output::{Stdout, write_stderr, write_stdout};
use crate::io::prompt::ask;
use crate::services::agent::{AgentState, run_batch};
use crate::services::context::{Context, PromptMode};

/// Runs `bridle`.
pub fn main() -> ExitCode {
    signals::restore_child_reaping();
    // The hook runs on every tool call, so it bypasses clap. A usage error would also exit with
    // code 2, which Claude Code interprets as a denial.
    let mut arguments = std::env::args_os().skip(1);
    if arguments.next().is_some_and(|argument| argument == "hook")
        && !arguments.any(|argument| argument == "-h" || argument == "--help")
    {
        return crate::hook::main();
    }
    parse_and_run().unwrap_or_else(|error| report_clap_error(&error).into())
}

fn parse_and_run() -> Result<ExitCode, clap::Error> {
    let matches = build_parser().try_get_matches()?;
    let Some((name, matches)) = matches.subcommand() else { return Ok(Exit::Failed.into()) };
    let flags = Flags::from_arg_matches(matches)?;
    let result = match (name, COMMANDS.iter().find(|spec| spec.name() == name)) {
        (_, Some(spec)) => run_command((spec.parse)(matches)?, &flags),
        ("hook", _) => return Ok(crate::hook::main()),
        ("schema", _) => print_result(|out| write_json(&schemars::schema_for!(Config), out)),
        _ => print_completions(matches),
    };
    Ok(report_result(result, flags.format()).into())
}

fn run_command(command: ParsedCommand, flags: &Flags) -> Result<Exit> {
    let cx = flags.resolve()?;
    let relay = flags.relay.then(|| Relay::new(&flags.answers)).transpose()?;
    let interpreter = build_interpreter(&cx, flags, relay.as_ref());
    let run = command(interpreter, cx);
    if flags.trace {
        write_stderr(Page::new().code_block(&run.trace.to_string()));
    }
    let result = match run.outcome {
        Outcome::Returned(Err(Error { kind: ErrorKind::Pending(requests), .. })) => {
            relay.unwrap_or_default().print_pending(requests)
        }
        Outcome::Returned(result) => result,
        Outcome::Completed(_) => Ok(Exit::Success),
        Outcome::Stopped(reason) => {
            Err(Error::new(ErrorKind::Internal, reason, "Fix that and run the command again."))
        }
        Outcome::Cancelled => signals::exit_with_signal_code(),
        Outcome::Panicked(panic) => Err(Error::new(
            ErrorKind::Internal,
            panic,
            "This is a bug in bridle. Please report it, with --trace.",
        )),
    };
    if flags.relay {
        relay::remove_stale_directories(&flags.answers);
    }
    result
}

fn build_interpreter(
    cx: &Context,
    flags: &Flags,
    relay: Option<&Relay>,
) -> Interpreter<AgentState> {
    let mut interpreter = progress::install_observer(Interpreter::new(AgentState::default()))
        .in_dir(&cx.project.cwd)
        .cancelled_by(&signals::create_canceller());
    if let PromptMode::AssumeYes | PromptMode::NonInteractive = cx.prompt_mode {
        let yes = cx.prompt_mode == PromptMode::AssumeYes;
        interpreter = interpreter.handle_inline(move |ask { questions }| {
            questions.iter().map(|question| question.get_default_answer(yes)).collect()
        });
    }
    interpreter = match relay {
        Some(relay) => relay.install(interpreter, cx),
        None => interpreter.handle_with(run_batch),
    };
    if cx.format == Format::Sarif {
        interpreter = sarif::install_handler(interpreter, &cx.project);
    }
    if flags.trace { interpreter.traced() } else { interpreter }
}

fn print_completions(matches: &ArgMatches) -> Result<Exit> {
    // Buffered, because clap_complete panics on a closed pipe.
    let mut script = Vec::new();
    if let Some(&shell) = matches.get_one::<clap_complete::Shell>("SHELL") {
        clap_complete::generate(shell, &mut build_parser(), "bridle", &mut script);
    }
    print_result(|out| out.write_all(&script))
}

fn print_result(write: impl FnOnce(&mut Stdout) -> std::io::Result<()>) -> Result<Exit> {
    write_stdout(write).map(|()| Exit::Success)
}

#[cfg(test)]
mod tests {
    #[test]
    fn clap_definition_is_valid() {
        super::build_parser().debug_assert();
    }
}
