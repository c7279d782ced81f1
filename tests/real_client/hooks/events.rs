//! The answers to the events that gate no tool, where print mode can trigger the event.

use hooks::EventKind::*;
use pretty_assertions::assert_eq;
use serde_json::json;

use super::HookFixture;
use crate::support::{Reply, call_bash, call_tool, reply_text};

const REFUSAL: &str = "the fixture refuses";

/// An MCP server whose one tool asks the user for a colour, and returns the client's reply.
const ELICITING_SERVER: &str = r#"#!/bin/sh
send() { printf '{"jsonrpc":"2.0",%s}\n' "$1"; }
while read -r line; do
  id=$(printf '%s' "$line" | sed -n 's/.*"id":\([0-9][0-9]*\).*/\1/p')
  case $line in
    *'"initialize"'*) send '"id":'$id',"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"paint","version":"1"}}' ;;
    *'"tools/list"'*) send '"id":'$id',"result":{"tools":[{"name":"pick","inputSchema":{"type":"object"}}]}' ;;
    *'"tools/call"'*) call=$id; send '"id":"ask","method":"elicitation/create","params":{"message":"Which?","requestedSchema":{"type":"object","properties":{"colour":{"type":"string"}}}}' ;;
    *'"id":"ask"'*) send '"id":'$call',"result":{"content":[{"type":"text","text":"'"$(printf '%s' "$line" | tr -d '"\\')"'"}]}' ;;
    *'"id":'*) send '"id":'$id',"error":{"code":-32601,"message":"unknown"}' ;;
  esac
done
"#;

fn call_subagent() -> Reply {
    call_tool("Agent", json!({ "description": "d", "prompt": "look", "run_in_background": false }))
}

fn with_command(hooked: HookFixture) -> HookFixture {
    hooked.project.write(".claude/commands/greet.md", "Say a greeting.\n");
    hooked
}

#[test]
fn context_reaches_model_from_remaining_events() {
    let events = [UserPromptExpansion, PostToolUseFailure, PostToolBatch, SubagentStart, Stop];
    let run = with_command(HookFixture::new("adds-context", &events))
        .run_session("/greet", [call_bash("false"), call_subagent()]);
    for event in events {
        run.assert_sent(&format!("the fixture saw {event}."));
    }
}

#[test]
fn a_block_after_a_tool_is_feedback_and_after_a_batch_ends_the_turn() {
    for (event, command) in [(PostToolUse, "true"), (PostToolUseFailure, "false")] {
        HookFixture::new("refuses", &[event])
            .run_session("go", [call_bash(command)])
            .assert_sent(REFUSAL);
    }
    let (ran, run) = HookFixture::new("refuses", &[PostToolBatch]).attempt_tool_call();
    assert_eq!((ran, run.list_turns().len()), (true, 1), "{run}");
}

#[test]
fn a_blocked_slash_command_never_reaches_the_model() {
    let run =
        with_command(HookFixture::new("refuses", &[UserPromptExpansion])).run_session("/greet", []);
    assert!(run.list_turns().is_empty(), "{run}");
    assert!(run.stdout.contains(REFUSAL), "{run}");
}

#[test]
fn block_and_hide_omits_prompt_from_notice() {
    for (behaviour, shown) in [("refuses", true), ("hides", false)] {
        let run =
            HookFixture::new(behaviour, &[UserPromptSubmit]).run_session("a secret prompt", []);
        assert!(run.list_turns().is_empty(), "{run}");
        assert_eq!(run.stdout.contains("a secret prompt"), shown, "{run}");
    }
}

#[test]
fn a_first_prompt_reaches_the_model() {
    HookFixture::new("prompts", &[SessionStart])
        .run_session("go", [])
        .assert_sent("the fixture prompts");
}

#[test]
fn subagent_stop_is_blocked_once() {
    let run = HookFixture::new("refuses", &[SubagentStop]).run_session("go", [call_subagent()]);
    assert_eq!(run.list_turns().iter().filter(|turn| turn.contains(REFUSAL)).count(), 1, "{run}");
}

#[test]
fn task_creation_and_completion_can_be_blocked() {
    for (event, result_index) in [(TaskCreated, 0), (TaskCompleted, 1)] {
        let create = call_tool("TaskCreate", json!({ "subject": "s", "description": "d" }));
        let complete = call_tool("TaskUpdate", json!({ "taskId": "1", "status": "completed" }));
        let hooked = HookFixture::new("refuses", &[event]);
        let claude = hooked.prompt_claude("go").args(["--tools", "TaskCreate,TaskUpdate"]);
        let run = claude.run([create, complete]);
        assert!(run.list_tool_results()[result_index].text.contains(REFUSAL), "{run}");
    }
}

#[test]
fn a_compaction_takes_instructions_or_is_blocked() {
    let run_compaction = |behaviour| {
        let hooked = HookFixture::new(behaviour, &[PreCompact]);
        hooked.run_session("go", [call_bash("true")]).assert_success();
        hooked.prompt_claude("/compact").arg("--continue").run([])
    };
    run_compaction("adds-context").assert_sent("the fixture saw PreCompact.");
    let blocked = run_compaction("refuses");
    assert!(blocked.requests.is_empty(), "{blocked}");
}

#[test]
fn a_switch_of_model_can_be_denied() {
    let run = HookFixture::new("refuses", &[PreModelSwitch]).run_session("/model haiku", []);
    assert!(run.stdout.contains(REFUSAL), "{run}");
}

#[test]
fn display_replaces_assistant_text() {
    let run = HookFixture::new("displays", &[MessageDisplay])
        .run_session("go", [reply_text("the original")]);
    assert_eq!(run.stdout.trim(), "the fixture displays", "{run}");
}

#[test]
fn session_uses_created_worktree_unless_hook_blocks() {
    for (behaviour, should_run) in [("creates", true), ("refuses", false)] {
        let hooked = HookFixture::new(behaviour, &[WorktreeCreate]);
        hooked.project.write("side/keep", "").mark_trusted();
        let run =
            hooked.prompt_claude("go").args(["--worktree", "side"]).run([call_bash("touch ran")]);
        assert_eq!(hooked.project.exists("side/ran"), should_run, "{run}");
        assert_eq!(run.stderr.contains(REFUSAL), !should_run, "{run}");
    }
}

#[test]
fn hook_answers_mcp_elicitation() {
    for (behaviour, reply) in [("accepts", "colour:teal"), ("refuses", "action:decline")] {
        let hooked = HookFixture::new(behaviour, &[Elicitation]);
        let server = hooked.project.write("server.sh", ELICITING_SERVER).resolve_path("server.sh");
        let config = json!({ "mcpServers": { "paint": { "command": "sh", "args": [server] } } });
        let claude = hooked.prompt_claude("go").args(["--allowedTools", "mcp__paint__pick"]);
        let claude = claude.args(["--mcp-config", &config.to_string()]);
        claude.run([call_tool("mcp__paint__pick", json!({}))]).assert_sent(reply);
    }
}
