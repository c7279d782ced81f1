use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use super::*;
use crate::tool::{Bash, Tool, ToolResponse};

/// The answer's JSON, after checking it against its event's schema.
#[track_caller]
fn serialize_answer<E: HookEvent>(answer: Answer<E>) -> Value {
    let response = answer.to_response();
    assert_eq!((response.code, response.stdout.lines().count()), (0, 1), "{response:?}");
    assert!(!response.stdout.contains("null"), "{response:?}");
    let schema = answer.kind.unwrap().answer_schema().to_value();
    for key in response.json()["hookSpecificOutput"]
        .as_object()
        .into_iter()
        .flat_map(|specific| specific.keys())
    {
        assert!(
            schema["$defs"]["Specific"]["properties"].get(key).is_some(),
            "the schema lacks {key}"
        );
    }
    response.json()
}

#[track_caller]
fn serialize_specific_output<E: HookEvent>(answer: Answer<E>) -> Value {
    let mut specific = serialize_answer(answer)["hookSpecificOutput"].take();
    assert_eq!(
        specific.as_object_mut().unwrap().remove("hookEventName").unwrap(),
        E::KIND.unwrap().name()
    );
    specific
}

#[test]
fn no_opinion_prints_nothing_for_any_event() {
    for &kind in EventKind::ALL {
        let response = Response::new(Some(kind), AnswerParts::default());
        assert_eq!(
            (&*response.stdout, response.code == 0),
            ("", kind != EventKind::WorktreeCreate),
            "{kind}"
        );
    }
    assert_eq!(UserPromptSubmitAnswer::context("").to_response(), Response::default());
    assert_eq!(Answer::<Event>::no_opinion(), StopAnswer::no_opinion().into());
}

#[test]
fn denial_uses_each_events_format() {
    let decision = json!({ "permissionDecision": "deny", "permissionDecisionReason": "no" });
    assert_eq!(serialize_specific_output(PreToolUseAnswer::deny("no")), decision);
    assert_eq!(serialize_specific_output(PreSkillShellCommandAnswer::deny("no")), decision);
    assert_eq!(serialize_specific_output(PreModelSwitchAnswer::deny("no")), decision);
    assert_eq!(
        serialize_specific_output(PermissionRequestAnswer::deny("no")),
        json!({ "decision": { "behavior": "deny", "message": "no" } })
    );
}

#[test]
fn rewrite_sets_no_decision_and_preserves_unknown_keys() {
    let bash = PreToolUse::of(Tool::new("Bash", &json!({ "command": "a", "unknown_key": [1] })))
        .input()
        .unwrap();
    let answer = PreToolUseAnswer::rewrite(Bash { command: "b".into(), ..bash });
    assert_eq!(
        serialize_specific_output(answer),
        json!({ "updatedInput": { "command": "b", "unknown_key": [1] } })
    );
}

#[test]
fn rewrite_to_non_object_denies() {
    let answer = PreToolUseAnswer::ask("sure?").with_input(Tool::new("Paint", &json!("text")));
    assert_eq!(serialize_specific_output(answer)["permissionDecision"], "deny");
}

#[test]
fn permission_request_nests_updates_in_approval() {
    let update = PermissionUpdate {
        kind: UpdateKind::SetMode,
        mode: Some(PermissionMode::Plan),
        ..Default::default()
    };
    let answer =
        PermissionRequestAnswer::allow_and_remember(vec![update]).with_input(Bash::new("ls"));
    let updates = json!([{ "type": "setMode", "destination": "session", "mode": "plan" }]);
    assert_eq!(
        serialize_specific_output(answer),
        json!({ "decision": { "behavior": "allow", "updatedInput": { "command": "ls" }, "updatedPermissions": updates } })
    );
    assert_eq!(
        PermissionRequestAnswer::no_opinion().with_input(Bash::new("ls")).to_response(),
        Response::default()
    );
}

#[test]
fn block_is_top_level_without_hook_specific_output() {
    let block = json!({ "decision": "block", "reason": "no" });
    assert_eq!(serialize_answer(StopAnswer::block("no")), block);
    assert_eq!(serialize_answer(PreCompactAnswer::block("no")), block);
    assert_eq!(serialize_answer(ConfigChangeAnswer::block("no")), block);
}

#[test]
fn exit_code_only_events_block_with_code_2() {
    let blocked = Response { stdout: String::new(), stderr: "no\n".into(), code: 2 };
    assert_eq!(TeammateIdleAnswer::block("no").to_response(), blocked);
    assert_eq!(WorktreeCreateAnswer::block("no").to_response(), blocked);
}

#[test]
fn plain_text_events_never_receive_json() {
    let response = WorktreeCreateAnswer::created("/w/a").with_message("made").to_response();
    assert_eq!((&*response.stdout, &*response.stderr), ("/w/a\n", "made\n"));
    assert_eq!(PreCompactAnswer::message("hello").to_response().stdout, "");
    assert_eq!(
        PreCompactAnswer::instructions(r#"{"decision":"block"}"#).to_response().json(),
        Value::Null
    );
}

#[test]
fn event_specific_answers_set_their_fields() {
    assert_eq!(
        serialize_specific_output(PreToolUseAnswer::defer()),
        json!({ "permissionDecision": "defer" })
    );
    assert_eq!(
        serialize_specific_output(PermissionDeniedAnswer::retry()),
        json!({ "retry": true })
    );
    assert_eq!(
        serialize_specific_output(MessageDisplayAnswer::display("x")),
        json!({ "displayContent": "x" })
    );
    assert_eq!(
        serialize_specific_output(ElicitationAnswer::accept(Default::default())),
        json!({ "action": "accept", "content": {} })
    );
    assert_eq!(
        serialize_specific_output(ElicitationResultAnswer::decline()),
        json!({ "action": "decline" })
    );
    assert_eq!(
        serialize_specific_output(UserPromptSubmitAnswer::block_and_hide("key")),
        json!({ "suppressOriginalPrompt": true })
    );
    assert_eq!(
        serialize_specific_output(
            PostToolUseAnswer::replace_output(ToolResponse::Mcp(vec![]))
                .with_classifier_context("safe")
        ),
        json!({ "updatedToolOutput": [], "classifierContext": "safe" })
    );
    let start =
        SessionStartAnswer::context("a").with_context("b").with_title("t").with_watched(["/f"]);
    assert_eq!(
        serialize_specific_output(start.with_first_prompt("go").with_skills_reloaded()),
        json!({ "additionalContext": "a\nb", "sessionTitle": "t", "initialUserMessage": "go", "watchPaths": ["/f"], "reloadSkills": true })
    );
}

#[test]
fn notification_text_cannot_terminate_escape_sequence() {
    let serialize_notification =
        |text| serialize_answer(NotificationAnswer::no_opinion().with_notification(text));
    assert_eq!(
        serialize_notification("a\x07\x1b[2J"),
        json!({ "terminalSequence": "\x1b]9;a  [2J\x07" })
    );
    assert_eq!(
        serialize_notification("4;1"),
        json!({ "terminalSequence": "\x1b]9;Claude: 4;1\x07" })
    );
}

#[test]
fn answer_schema_rejects_null_and_unsupported_fields() {
    assert!(!EventKind::PreToolUse.answer_schema().as_value().to_string().contains("\"null\""));
    assert_eq!(
        EventKind::SessionEnd.answer_schema().as_value()["properties"]["hookSpecificOutput"],
        false
    );
}
