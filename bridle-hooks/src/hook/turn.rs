//! Detecting a read-only turn, whose file changes must be the user's.
//!
//! Only allowlisted tools and programs count as read-only, and only in a foreground turn: a turn
//! whose actions all appear as tool calls in the transcript. A slash command is excluded, because
//! its skill may embed commands or run in a subagent, and so is a background task.

use hooks::Stop;
use hooks::shell::{Command, FindCommand, NameSet, ShellContext};
use saga::prelude::*;

use super::session_store::{SessionStore, delete_turn_start, load_turn_start, save_turn_start};
use super::transcript::{ToolUse, read_tool_calls};

const READ_ONLY_TOOLS: NameSet =
    NameSet("Read Grep Glob WebFetch WebSearch ToolSearch TodoWrite AskUserQuestion ExitPlanMode");
const READ_ONLY_PROGRAMS: NameSet =
    NameSet("cat cd cut echo grep head ls nl pwd rg stat tail tr wc which");
const READ_ONLY_GIT_SUBCOMMANDS: NameSet =
    NameSet("blame diff grep log ls-files rev-parse show status");

/// Whether `prompt` is Claude Code's notification of a background task, and not user input.
pub(super) fn is_notification(prompt: &str) -> bool {
    prompt.starts_with("<task-notification>")
}

/// Stores the start time of a foreground turn, or deletes it if `prompt` starts another kind.
#[saga]
pub(super) async fn record_turn_start(store: SessionStore, prompt: &str) {
    let is_foreground = !is_notification(prompt) && !prompt.trim_start().starts_with('/');
    if !is_foreground || yield_!(Call(save_turn_start(store.clone()))).is_err() {
        yield_!(Call(delete_turn_start(store)));
    }
}

/// Whether the agent provably wrote no file in the turn that ends with `stop`.
#[saga]
pub(super) async fn was_read_only_turn(store: SessionStore, stop: &Stop) -> bool {
    let Some(start_time) = yield_!(Call(load_turn_start(store))) else { return false };
    let is_idle = stop.background_tasks.as_ref().is_some_and(Vec::is_empty);
    let Some(last_message) = stop.last_assistant_message.clone().filter(|_| is_idle) else {
        return false;
    };
    let calls = yield_!(Call(read_tool_calls(
        stop.common.transcript_path.clone(),
        start_time,
        last_message
    )));
    calls.is_some_and(|calls| calls.iter().all(is_read_only_call))
}

fn is_read_only_call(ToolUse { name, input }: &ToolUse) -> bool {
    match input["command"].as_str().filter(|_| name == "Bash") {
        Some(line) => hooks::shell::parse_commands(line, &ShellContext::default())
            .is_ok_and(|commands| commands.iter().all(is_read_only_command)),
        None => READ_ONLY_TOOLS.contains(name),
    }
}

fn is_read_only_command(command: &Command) -> bool {
    let args = command.args();
    let is_read_only_program = match command.program() {
        "git" => args
            .first()
            .is_some_and(|subcommand| READ_ONLY_GIT_SUBCOMMANDS.contains(&subcommand.text)),
        // The parser returns the command of `-exec` separately.
        "find" => !FindCommand::parse(args).deletes,
        program => READ_ONLY_PROGRAMS.contains(program),
    };
    let is_output_option =
        |text: &str| ["--output", "-fprint", "-fls"].iter().any(|flag| text.starts_with(flag));
    is_read_only_program
        && !args.iter().any(|arg| is_output_option(&arg.text))
        && command.redirections.iter().all(|redirection| redirection.file.text == "/dev/null")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_allowlisted_tools_and_programs_are_read_only() {
        let is_read_only = |name: &str, line| {
            is_read_only_call(&ToolUse { name: name.into(), input: json!({ "command": line }) })
        };
        for line in
            ["cd src && grep -rn x . 2>/dev/null | head", "git log -3 2>&1", "find . -type f"]
        {
            assert!(is_read_only("Bash", line), "{line}");
        }
        for line in [
            "cat a > b",
            "ls $(./generate)",
            "git stash pop",
            "git diff --output=a",
            "find . -exec sed -i s/a/b/ {} +",
            "find . -fls a",
            "cargo test",
            "ls '",
        ] {
            assert!(!is_read_only("Bash", line), "{line}");
        }
        assert!(is_read_only("Read", ""));
        assert!(!is_read_only("Agent", ""));
        assert!(!is_read_only("mcp__files__run", "ls"));
    }
}
