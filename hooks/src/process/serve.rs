//! The lifecycle of a hook process, from stdin to exit code.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;

use saga::Canceller;

use super::error::{HookError, get_program_name};
use super::input::read_stdin;
use super::watchdog::Watchdog;
use super::{Channel, Policy};
use crate::{EventKind, HookEvent, InputError, Payload, Response};

/// Reads an event from stdin and sends the result of `respond`.
///
/// `fallback_kind` selects the response format if the input has no readable event name.
pub(crate) fn serve_event<E: HookEvent>(
    policy: Policy,
    fallback_kind: EventKind,
    respond: impl FnOnce(E, &Canceller) -> Response,
) -> ExitCode {
    let channel = match Channel::take() {
        Ok(channel) => channel,
        Err(error) => {
            return write_without_channel(
                &policy.build_error_response(Some(fallback_kind), &error.into()),
            );
        }
    };
    let watchdog = Watchdog::new(channel, policy, Some(fallback_kind));
    let result = catch_unwind(AssertUnwindSafe(|| {
        watchdog.start()?;
        match E::from_payload(read_payload(&watchdog, E::KIND)?) {
            Ok(event) => Ok(respond(event, &watchdog.canceller)),
            Err(InputError::OtherEvent { found, .. }) if EventKind::from_name(&found).is_none() => {
                Ok(Response::default())
            }
            Err(error) => Err(HookError::Input(error)),
        }
    }));
    let response = match result {
        Ok(Ok(response)) => response,
        Ok(Err(HookError::Input(InputError::Terminal))) => {
            Response::from_error(format_usage(E::KIND))
        }
        Ok(Err(error)) => watchdog.build_error_response(&error),
        // The panic's own message is already on stderr.
        Err(_) => watchdog.build_error_response(&HookError::Panic("outside its saga".into())),
    };
    watchdog.send_response(&response).into()
}

/// Reads stdin, and passes the event kind to `watchdog` even if the rest of the input is invalid.
fn read_payload(watchdog: &Watchdog, hook_kind: Option<EventKind>) -> Result<Payload, HookError> {
    let (payload, result) = read_stdin();
    if let Some(name) =
        payload.event_name().or(hook_kind.map(EventKind::name)).or(payload.infer_event_name())
    {
        watchdog.set_event_kind(EventKind::from_name(name))?;
    }
    Ok(result.map(|()| payload)?)
}

fn write_without_channel(response: &Response) -> ExitCode {
    use std::io::{Write, stderr, stdout};
    let _ = stdout().write_all(response.stdout.as_bytes());
    let _ = stderr().write_all(response.stderr.as_bytes());
    response.code.into()
}

fn format_usage(kind: Option<EventKind>) -> String {
    let (name, event) = (get_program_name(), kind.unwrap_or(EventKind::PreToolUse));
    let example = match event.gates_tool() {
        true => r#"{"tool_name":"Bash","tool_input":{"command":"ls"}}"#.to_owned(),
        false => format!(r#"{{"hook_event_name":"{event}", ...}}"#),
    };
    format!(
        "This is a Claude Code hook. It expects {} event as JSON on stdin, which is a terminal.\n\
         To try it, pipe one in:\n\n    echo '{example}' | {}\n\nFor more, run `{name} --help`.",
        kind.map_or("an".to_owned(), |kind| format!("a {kind}")),
        std::env::args_os()
            .map(|arg| arg.to_string_lossy().into_owned())
            .collect::<Vec<_>>()
            .join(" "),
    )
}
