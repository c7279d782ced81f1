//! The command-line interface of every hook binary.
//!
//! Claude Code starts a hook with its registered arguments, so the first argument is treated as a
//! command only if it is one of the command names.

mod arguments;
mod description;
mod error;
mod register;
#[cfg(test)]
mod tests;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use saga::{Interpreter, NoState, Outcome};
use serde_json::{Map, json};

use self::arguments::{Command, Options, Scope};
pub(crate) use self::description::{HookDescriptor, Subscription};
use self::error::Error;
use crate::process::get_program_name;

/// Runs the command in `args`. Returns `None` if `args` has no command.
pub(crate) fn dispatch_command(
    hook: &HookDescriptor,
    mut args: impl Iterator<Item = OsString>,
) -> Option<ExitCode> {
    let command = Command::from_name(args.next()?.to_str()?)?;
    let args = args.map(|arg| arg.to_string_lossy().into_owned());
    // A broken pipe, as with `head`, does not fail the command.
    Some(match Options::parse(args).and_then(|options| run_command(command, &options, hook)) {
        Ok(report) => {
            let _ = writeln!(io::stdout(), "{report}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            let _ = writeln!(io::stderr(), "error: {error}");
            ExitCode::from(2)
        }
    })
}

fn run_command(
    command: Command,
    options: &Options,
    hook: &HookDescriptor,
) -> Result<String, Error> {
    let saga = match command {
        _ if options.help => return Ok(format_help()),
        Command::Help => return Ok(format_help()),
        Command::Schema => return Ok(format_schemas(hook, &options.resolve_subscriptions(hook)?)),
        Command::Install => register::install_hook(
            options.scope.unwrap_or(Scope::Local),
            options.resolve_subscriptions(hook)?,
            hook.policy,
        ),
        Command::Uninstall => register::uninstall_hook(options.scope),
    };
    match Interpreter::new(NoState).run_blocking(saga).outcome {
        Outcome::Returned(result) => result,
        other => Err(Error::Aborted(format!("{other:?}"))),
    }
}

fn format_schemas(hook: &HookDescriptor, events: &[Subscription]) -> String {
    let schemas = events.iter().map(|&(kind, _)| {
        (
            kind.to_string(),
            json!({ "input": (hook.input_schema)(kind), "answer": kind.answer_schema() }),
        )
    });
    format!("{:#}", json!(schemas.collect::<Map<_, _>>()))
}

fn format_help() -> String {
    format!(
        "\
A Claude Code hook. With no command, it answers the event on stdin.

Usage: {} [COMMAND] [OPTIONS]

Commands:
  install    Register this program in Claude Code's settings
  uninstall  Remove it from them
  schema     Print the JSON Schemas of its input and its answer

Options:
  --scope SCOPE    local (.claude/settings.local.json), project (.claude/settings.json) or
                   user (~/.claude/settings.json). Default: local for `install`, all for `uninstall`
  --matcher TEXT   Register only for these tools or sources, such as 'Edit|Write'
  --event NAME     Register for this event; repeat it for more

Environment:
  HOOKS_RECORD=DIR  Save each invocation in DIR, to replay as a test
  DEBUG=1           Show debug logs",
        get_program_name()
    )
}
