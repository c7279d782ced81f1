//! The effect of each answer on the real client, and that a failing hook denies the call.

#[cfg(target_os = "linux")]
mod container;
mod contract;
mod events;
mod examples;

use std::path::PathBuf;

use hooks::EventKind::{self, *};
use hooks::settings::{Handler, Settings};
use pretty_assertions::assert_eq;
use serde_json::json;

use crate::support::{
    IsolatedCommand, Project, Reply, RunOutput, build_executable, call_bash, call_tool, reply_text,
};

/// The hook that the hooks crate's own process tests use.
fn build_fixture() -> PathBuf {
    build_executable(&["test", "--no-run", "--workspace", "--test=process"], "process")
}

/// A project whose hook on `events` is the fixture.
struct HookFixture {
    project: Project,
    behaviour: &'static str,
    approved: bool,
}

impl HookFixture {
    /// The hook is registered without `onFailure`, so that any refusal is the library's own.
    fn new(behaviour: &'static str, events: &[EventKind]) -> Self {
        let fixture = build_fixture();
        let mut settings = Settings::parse("").unwrap();
        for &event in events {
            let handler = Handler::new(event, fixture.to_str().unwrap());
            settings.merge(&Handler { block_on_failure: false, ..handler }.to_settings()).unwrap();
        }
        let project = Project::new();
        project.write(".claude/settings.json", settings.text());
        Self { project, behaviour, approved: true }
    }

    /// Leaves Bash unapproved. Print mode cannot prompt, so the call is denied by default.
    fn without_approval(self) -> Self {
        Self { approved: false, ..self }
    }

    fn prompt_claude(&self, prompt: &str) -> IsolatedCommand {
        let allowed = if self.approved { "Bash" } else { "Read" };
        let claude = self.project.prompt_claude(prompt).args([
            "--permission-mode",
            "default",
            "--allowedTools",
            allowed,
        ]);
        claude.env("FIXTURE", self.behaviour)
    }

    fn run_session<const N: usize>(&self, prompt: &str, turns: [Reply; N]) -> RunOutput {
        self.prompt_claude(prompt).run(turns)
    }

    /// Makes the model call Bash, and returns whether the command ran.
    fn attempt_tool_call(&self) -> (bool, RunOutput) {
        let run = self.run_session("go", [call_bash("touch ran")]);
        (self.project.exists("ran"), run)
    }

    #[track_caller]
    fn assert_denies(&self, reason: &str) {
        let (ran, run) = self.attempt_tool_call();
        assert!(!ran, "{run}");
        run.assert_sent(reason);
    }
}

#[test]
fn no_opinion_falls_back_to_permission_settings() {
    assert!(HookFixture::new("silent", &[PreToolUse]).attempt_tool_call().0);
    assert!(
        !HookFixture::new("silent", &[PreToolUse, PermissionRequest])
            .without_approval()
            .attempt_tool_call()
            .0
    );
}

#[test]
fn deny_stops_an_approved_call() {
    HookFixture::new("refuses", &[PreToolUse]).assert_denies("the fixture refuses");
}

#[test]
fn ask_requires_confirmation_for_approved_call() {
    HookFixture::new("asks", &[PreToolUse]).assert_denies("the fixture asks");
}

#[test]
fn allow_runs_an_unapproved_call() {
    assert!(HookFixture::new("allows", &[PreToolUse]).without_approval().attempt_tool_call().0);
}

#[test]
fn rewritten_input_replaces_original_call() {
    for hooked in [
        HookFixture::new("rewrites", &[PreToolUse]),
        HookFixture::new("rewrites", &[PermissionRequest]).without_approval(),
    ] {
        assert!(!hooked.attempt_tool_call().0);
        assert!(hooked.project.exists("rewritten"));
    }
}

#[test]
fn defer_ends_the_run_with_the_call_pending() {
    let hooked = HookFixture::new("defers", &[PreToolUse]);
    let run =
        hooked.prompt_claude("go").args(["--output-format", "json"]).run([call_bash("touch ran")]);
    assert_eq!(run.parse_json()["terminal_reason"], "tool_deferred");
    assert!(!hooked.project.exists("ran"));
}

#[test]
fn allow_and_remember_writes_rule_to_settings() {
    let hooked = HookFixture::new("remembers", &[PermissionRequest]).without_approval();
    hooked.run_session("go", [call_bash("git init")]);
    assert!(hooked.project.read(".claude/settings.local.json").contains("Bash(git init"));
}

#[test]
fn model_receives_only_replaced_output() {
    let hooked = HookFixture::new("masks", &[PostToolUse]);
    let file = hooked.project.write("pin", "the real digits").resolve_path("pin");
    let run = hooked
        .run_session("go", [call_bash("cat pin"), call_tool("Read", json!({ "file_path": file }))]);
    let results = run.assert_not_sent("the real digits").list_tool_results();
    assert_eq!(results.iter().filter(|result| result.text.contains("masked")).count(), 2, "{run}");
}

#[test]
fn added_context_reaches_the_model() {
    let events = [SessionStart, UserPromptSubmit, PreToolUse, PostToolUse];
    let (ran, run) = HookFixture::new("adds-context", &events).attempt_tool_call();
    assert!(ran, "{run}");
    for event in events {
        run.assert_sent(&format!("the fixture saw {event}."));
    }
}

#[test]
fn a_blocked_prompt_never_reaches_the_model() {
    let run = HookFixture::new("refuses", &[UserPromptSubmit]).run_session("a secret prompt", []);
    run.assert_not_sent("a secret prompt");
    assert!(format!("{}{}", run.stdout, run.stderr).contains("the fixture refuses"), "{run}");
}

#[test]
fn stop_is_blocked_only_once_per_turn() {
    let run = HookFixture::new("refuses", &[Stop]).run_session("go", [reply_text("finished")]);
    assert_eq!(run.assert_success().assert_sent("the fixture refuses").list_turns().len(), 2);
}

#[test]
fn permission_request_can_be_allowed_or_denied() {
    assert!(
        HookFixture::new("allows", &[PermissionRequest]).without_approval().attempt_tool_call().0
    );
    HookFixture::new("refuses", &[PermissionRequest])
        .without_approval()
        .assert_denies("the fixture refuses");
}

#[test]
fn skill_shell_command_is_denied_when_hook_fails() {
    for (behaviour, should_run) in [("silent", true), ("panics", false)] {
        let hooked = HookFixture::new(behaviour, &[PreSkillShellCommand]);
        hooked.project.write(".claude/skills/greet/SKILL.md", "Greet.\n\n!`touch ran`\n");
        let run = hooked.run_session("/greet", []);
        assert_eq!(hooked.project.exists("ran"), should_run, "{run}");
    }
}

#[test]
fn stop_denies_the_call_and_ends_the_turn() {
    for hooked in [
        HookFixture::new("stops", &[PreToolUse]),
        HookFixture::new("stops", &[PermissionRequest]).without_approval(),
    ] {
        let (ran, run) = hooked.attempt_tool_call();
        assert_eq!((ran, run.list_turns().len()), (false, 1), "{run}");
    }
}

#[test]
fn complete_runs_call_and_adds_no_context() {
    let (ran, run) = HookFixture::new("completes", &[PreToolUse]).attempt_tool_call();
    assert!(ran, "{run}");
    run.assert_not_sent("the fixture is done");
}

#[test]
fn denial_applies_despite_stray_output() {
    HookFixture::new("prints", &[PreToolUse]).assert_denies("the fixture refuses");
    HookFixture::new("refuses,early", &[PreToolUse]).assert_denies("the fixture refuses");
}

#[test]
fn a_hook_that_exits_refuses() {
    HookFixture::new("exits", &[PreToolUse]).assert_denies("exited before it wrote a response");
}

#[test]
fn a_hook_that_panics_refuses() {
    HookFixture::new("panics", &[PreToolUse]).assert_denies("the fixture panics");
    HookFixture::new("panics", &[PermissionRequest])
        .without_approval()
        .assert_denies("the fixture panics");
}

#[test]
fn a_hook_that_overflows_its_stack_refuses() {
    HookFixture::new("overflows", &[PreToolUse]).assert_denies("overflow");
}

#[test]
fn a_hook_that_hangs_refuses() {
    HookFixture::new("sleeps,short-deadline", &[PreToolUse]).assert_denies("within its deadline");
}

#[test]
fn a_hook_that_fails_open_lets_the_call_run_even_under_on_failure_block() {
    let hooked = HookFixture::new("panics,fail-open", &[PreToolUse]);
    let mut settings =
        Settings::parse(hooked.project.read(".claude/settings.json")).unwrap().value().clone();
    settings["hooks"]["PreToolUse"][0]["hooks"][0]["onFailure"] = json!("block");
    hooked.project.write_settings(settings);
    assert!(hooked.attempt_tool_call().0);
}

#[test]
fn hook_failure_on_other_events_is_non_blocking() {
    let (ran, run) =
        HookFixture::new("panics", &[SessionStart, UserPromptSubmit, PostToolUse, Stop])
            .attempt_tool_call();
    assert_eq!((ran, run.assert_success().list_turns().len()), (true, 2), "{run}");
}
