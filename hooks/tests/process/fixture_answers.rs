//! One fixture answer of each kind, in its event's answer type.

use hooks::prelude::*;
use serde_json::{Map, json};

/// The answer that `behaviour` names, or `None` if it names no answer.
pub fn create_answer(behaviour: &str, event: &Event) -> Option<Answer> {
    Some(match (behaviour, event) {
        ("silent", _) => Answer::no_opinion(),
        ("refuses", _) => create_denial(event),
        ("adds-context", _) => create_context_answer(event),
        ("allows", Event::PermissionRequest(_)) => PermissionRequestAnswer::allow().into(),
        ("allows", _) => PreToolUseAnswer::allow().into(),
        ("asks", _) => PreToolUseAnswer::ask("the fixture asks").into(),
        ("defers", _) => PreToolUseAnswer::defer().into(),
        ("rewrites", Event::PermissionRequest(_)) => {
            PermissionRequestAnswer::allow().with_input(tool::Bash::new("touch rewritten")).into()
        }
        ("rewrites", _) => PreToolUseAnswer::rewrite(tool::Bash::new("touch rewritten")).into(),
        ("remembers", Event::PermissionRequest(request)) => {
            PermissionRequestAnswer::allow_and_remember(request.permission_suggestions.clone()?)
                .into()
        }
        ("masks", Event::PostToolUse(event)) => {
            PostToolUseAnswer::replace_output(mask_output(event.response())).into()
        }
        ("hides", _) => UserPromptSubmitAnswer::block_and_hide("the fixture hides").into(),
        ("prompts", _) => {
            SessionStartAnswer::no_opinion().with_first_prompt("the fixture prompts").into()
        }
        ("displays", _) => MessageDisplayAnswer::display("the fixture displays").into(),
        ("creates", Event::WorktreeCreate(event)) => {
            WorktreeCreateAnswer::created(event.common.cwd.join(&event.name)).into()
        }
        ("accepts", _) => {
            ElicitationAnswer::accept(Map::from_iter([("colour".into(), json!("teal"))])).into()
        }
        _ => return None,
    })
}

pub fn create_denial(event: &Event) -> Answer {
    const REASON: &str = "the fixture refuses";
    match event {
        Event::PermissionRequest(_) => PermissionRequestAnswer::deny(REASON).into(),
        Event::PreSkillShellCommand(_) => PreSkillShellCommandAnswer::deny(REASON).into(),
        Event::PreModelSwitch(_) => PreModelSwitchAnswer::deny(REASON).into(),
        Event::PostToolUse(_) => PostToolUseAnswer::block(REASON).into(),
        Event::PostToolUseFailure(_) => PostToolUseFailureAnswer::block(REASON).into(),
        Event::PostToolBatch(_) => PostToolBatchAnswer::block(REASON).into(),
        Event::UserPromptSubmit(_) => UserPromptSubmitAnswer::block(REASON).into(),
        Event::UserPromptExpansion(_) => UserPromptExpansionAnswer::block(REASON).into(),
        Event::Stop(_) => StopAnswer::block(REASON).into(),
        Event::SubagentStop(_) => SubagentStopAnswer::block(REASON).into(),
        Event::PreCompact(_) => PreCompactAnswer::block(REASON).into(),
        Event::TaskCreated(_) => TaskCreatedAnswer::block(REASON).into(),
        Event::TaskCompleted(_) => TaskCompletedAnswer::block(REASON).into(),
        Event::WorktreeCreate(_) => WorktreeCreateAnswer::block(REASON).into(),
        Event::Elicitation(_) => ElicitationAnswer::decline().into(),
        _ => PreToolUseAnswer::deny(REASON).into(),
    }
}

fn create_context_answer(event: &Event) -> Answer {
    let text = format!("the fixture saw {}.", event.kind().unwrap());
    match event {
        Event::SessionStart(_) => SessionStartAnswer::context(text).into(),
        Event::UserPromptSubmit(_) => UserPromptSubmitAnswer::context(text).into(),
        Event::UserPromptExpansion(_) => UserPromptExpansionAnswer::context(text).into(),
        Event::PostToolUse(_) => PostToolUseAnswer::context(text).into(),
        Event::PostToolUseFailure(_) => PostToolUseFailureAnswer::context(text).into(),
        Event::PostToolBatch(_) => PostToolBatchAnswer::context(text).into(),
        Event::SubagentStart(_) => SubagentStartAnswer::context(text).into(),
        Event::Stop(_) => StopAnswer::context(text).into(),
        Event::PreCompact(_) => PreCompactAnswer::instructions(text).into(),
        _ => PreToolUseAnswer::context(text).into(),
    }
}

fn mask_output(mut response: ToolResponse) -> ToolResponse {
    match &mut response {
        ToolResponse::Bash(bash) => bash.stdout = "masked".into(),
        ToolResponse::Read(read) => read.file.content = Some("masked".into()),
        other => unreachable!("{other:?}"),
    }
    response
}
