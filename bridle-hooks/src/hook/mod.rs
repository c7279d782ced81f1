//! `bridle hook`: the saga that responds to every hook event.
//!
//! - The hook never responds `allow`, and never runs a command that the repository defines.
//! - An invalid rule or config is reported to the user, and the other checks still apply.
//! - Checking an ordinary command or edit starts no process and no thread pool.

mod command;
mod commit_gate;
mod config_guard;
mod context;
mod edit;
pub mod effects;
mod fence;
mod file_writes;
mod notices;
mod report;
mod secrets;
pub mod session_store;
mod stop;
#[cfg(test)]
mod tests;
mod transcript;
mod turn;
mod violations;

use bridle_guards::Decision;
use hooks::prelude::*;

pub(crate) use self::command::check_command_line;
pub(crate) use self::context::{HookContext, load_project_context};
use self::notices::{attach_notices, filter_unreported_notices};
pub(crate) use self::report::GuardReport;
use self::session_store::{delete_expired_sessions, has_snapshot};

/// Less than the timeout in `hooks.json`, so that a slow run still responds with a reason.
const DEADLINE: Duration = Duration::from_secs(25);

/// Reads an event from stdin and writes the response to stdout.
pub fn main() -> ExitCode {
    // git must be killed first, or it would outlive the hook.
    crate::io::git::set_deadline(std::time::Instant::now() + DEADLINE - Duration::from_secs(1));
    Hook::new(handle_event).deadline(DEADLINE).block_repeatedly().serve()
}

/// Dispatches `event` to its handler.
#[saga]
pub async fn handle_event(event: Event) -> Answer {
    match event {
        Event::PreToolUse(event) => {
            yield_!(check_tool_call(&event.common, event.tool())).to_tool_answer().into()
        }
        Event::PreSkillShellCommand(event) => {
            yield_!(check_tool_call(&event.common, event.tool())).to_skill_answer().into()
        }
        Event::SessionStart(event) => {
            let context = yield_!(context::load_event_context(&event.common));
            yield_!(begin_turn(&context, true))
        }
        Event::UserPromptSubmit(event) => yield_!(handle_prompt(&event.common, &event.prompt)),
        Event::Stop(event) => {
            let context = yield_!(context::load_event_context(&event.common));
            yield_!(stop::check_stop(&context, &event)).into()
        }
        _ => Answer::no_opinion(),
    }
}

#[saga]
async fn check_tool_call(common: &hooks::Common, tool: Tool) -> GuardReport {
    let mut context = yield_!(context::load_event_context(common));
    let command = match &tool {
        Tool::Bash(bash) => Some(&bash.command),
        Tool::Monitor(monitor) => monitor.command.as_ref(),
        _ => None,
    };
    let mut report = match (command, &tool) {
        (Some(command), _) => yield_!(check_command_line(&context, command)),
        (_, Tool::Read(file)) => {
            GuardReport::from_findings(yield_!(secrets::check_read(&context, &file.file_path)))
        }
        (_, Tool::Grep(grep)) => {
            GuardReport::from_findings(yield_!(secrets::check_grep(&context, grep)))
        }
        _ => yield_!(edit::check_edit(&context, &tool)),
    };
    report.notices.append(&mut context.notices);
    if report.get_decision().is_none_or(|decision| decision == Decision::Warn) {
        report.notices = yield_!(filter_unreported_notices(context.store, report.notices));
    }
    report
}

#[saga]
async fn handle_prompt(common: &hooks::Common, prompt: &str) -> Answer {
    let context = yield_!(context::load_event_context(common));
    // A notification arrives mid-turn, so the changes since the baseline are still the agent's.
    let answer = if turn::is_notification(prompt) {
        Answer::no_opinion()
    } else {
        yield_!(begin_turn(&context, false))
    };
    if let Some(store) = context.store.clone()
        && yield_!(Call(has_snapshot(store.clone())))
    {
        yield_!(turn::record_turn_start(store, prompt));
    }
    answer
}

/// Saves the existing violations as the baseline, and reports invalid rules.
#[saga]
async fn begin_turn(context: &HookContext, is_session_start: bool) -> Answer {
    let engine = yield_!(context::load_full_engine(context));
    let mut notices = context.notices.clone();
    // `SessionStart` also fires after compaction, in the middle of a turn.
    let is_mid_turn = match &context.store {
        Some(store) if is_session_start => {
            yield_!(Call(delete_expired_sessions(store.clone())));
            yield_!(Call(has_snapshot(store.clone())))
        }
        _ => false,
    };
    if !is_mid_turn {
        notices.extend(yield_!(stop::save_baseline(context, &engine)));
    }
    let problems =
        if is_session_start { engine.validate_entries() } else { engine.list_known_problems() };
    notices.extend(problems.iter().map(violations::format_problem));
    let notices = yield_!(filter_unreported_notices(context.store.clone(), notices));
    attach_notices(Answer::no_opinion(), &notices)
}
