//! Serializes an answer in the format that its event requires.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::parts::{AnswerParts, Verdict, add_line};
use super::wire::{Block, Decision, HookSpecificOutput, Permission, WireAnswer};
use crate::EventKind;

/// Claude Code shows stderr to the user and continues.
pub(crate) const EXIT_ERROR: u8 = 1;
/// Claude Code blocks, with stderr as the reason.
pub(crate) const EXIT_BLOCK: u8 = 2;

/// The output and exit code of a hook process.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Response {
    /// Empty, one line of JSON, or plain text for the events that require it.
    pub stdout: String,
    /// The text that the library writes to standard error.
    pub stderr: String,
    /// The exit code.
    pub code: u8,
}

impl Response {
    /// Standard output as JSON; null if it is empty or plain text.
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_default()
    }

    /// A non-blocking error.
    pub(crate) fn from_error(text: String) -> Self {
        Self::from_streams(None, Some(text), EXIT_ERROR)
    }

    pub(crate) fn new(kind: Option<EventKind>, mut parts: AnswerParts) -> Self {
        use EventKind::{PreCompact, TeammateIdle, WorktreeCreate, WorktreeRemove};

        // `continue: false` alone lets the tool run, and is pasted into a compaction's prompt.
        if let Some(reason) = &parts.stop_reason
            && kind.is_some_and(|kind| {
                kind.gates_tool() || matches!(kind, PreCompact | WorktreeCreate)
            })
        {
            parts.verdict = Some(Verdict::Refuse(reason.clone()));
        }
        match (kind, &parts.verdict) {
            (
                Some(TeammateIdle | WorktreeCreate | WorktreeRemove),
                Some(Verdict::Refuse(reason)),
            ) => {
                let mut stderr = Some(reason.clone());
                add_line(&mut stderr, parts.message.unwrap_or_default());
                Self::from_streams(None, stderr, EXIT_BLOCK)
            }
            (Some(WorktreeCreate), _) if parts.plain_text.is_none() => {
                add_line(
                    &mut parts.message,
                    "A WorktreeCreate hook has to make the worktree and answer with its path."
                        .into(),
                );
                Self::from_streams(None, parts.message, EXIT_ERROR)
            }
            // These events read all of stdout as text, so the message is written to stderr.
            (Some(PreCompact | WorktreeCreate), None) => {
                Self::from_streams(parts.plain_text, parts.message, 0)
            }
            _ => {
                let wire = build_wire_answer(kind, parts);
                let json = (wire != WireAnswer::default()).then(|| serde_json::to_string(&wire));
                Self::from_streams(
                    json.map(|json| json.expect("the wire types hold only JSON")),
                    None,
                    0,
                )
            }
        }
    }

    fn from_streams(stdout: Option<String>, stderr: Option<String>, code: u8) -> Self {
        let [stdout, stderr] =
            [stdout, stderr].map(|text| text.map(|text| text + "\n").unwrap_or_default());
        Self { stdout, stderr, code }
    }
}

fn build_wire_answer(kind: Option<EventKind>, parts: AnswerParts) -> WireAnswer {
    let ends_turn = parts.stop_reason.is_some();
    let mut wire = WireAnswer {
        r#continue: ends_turn.then_some(false),
        stop_reason: parts.stop_reason,
        system_message: parts.message,
        terminal_sequence: parts.terminal_sequence,
        ..WireAnswer::default()
    };
    let Some(kind) = kind else { return wire };
    let mut specific = *parts.specific;
    let decision = parts.verdict.map(|verdict| match verdict {
        Verdict::Allow => (Permission::Allow, None),
        Verdict::Defer => (Permission::Defer, None),
        Verdict::Ask(reason) => (Permission::Ask, Some(reason)),
        Verdict::Refuse(reason) => (Permission::Deny, Some(reason)),
    });
    match (kind, decision) {
        (EventKind::PermissionRequest, decision) => {
            // Claude Code applies `updated_input` only as part of an approval.
            let updated_input = specific.updated_input.take();
            specific.decision = decision.map(|(behavior, message)| match behavior {
                Permission::Allow => Decision {
                    behavior,
                    updated_input,
                    updated_permissions: parts.permissions,
                    ..Decision::default()
                },
                _ => Decision {
                    behavior,
                    message,
                    interrupt: ends_turn.then_some(true),
                    ..Decision::default()
                },
            });
        }
        (_, None) => {}
        (
            EventKind::PreToolUse | EventKind::PreSkillShellCommand | EventKind::PreModelSwitch,
            Some((decision, reason)),
        ) => {
            (specific.permission_decision, specific.permission_decision_reason) =
                (Some(decision), reason);
        }
        (_, Some((_, reason))) => (wire.decision, wire.reason) = (Some(Block::Block), reason),
    }
    if specific != HookSpecificOutput::default() {
        wire.hook_specific_output =
            Some(HookSpecificOutput { hook_event_name: kind.name(), ..specific });
    }
    wire
}
