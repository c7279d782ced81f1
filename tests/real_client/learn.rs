//! `learn`, `retro`, `orient` and `--draft` with the real client as a headless agent.
//!
//! The model is scripted, so these tests cover the integration and not the prompts.

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::support::{Project, Reply, Script, call_tool};

fn call_structured_output(value: Value) -> Reply {
    call_tool("StructuredOutput", value)
}

fn create_project() -> Project {
    let project = Project::new().with_bridle();
    project.write("src/old.ts", "console.log('old')\n").commit_all("Start");
    project
}

#[test]
fn learned_rule_is_corrected_then_loads_and_denies_next_edit() {
    let project = create_project();
    let drafter = Script::new(|request| {
        let source = if request.contains("misses the bad example") {
            "console.log($$$)"
        } else {
            "console.log()"
        };
        let check = json!({
            "kind": "code", "source": source, "message": "Use logger.info.",
            "bad": ["console.log('hi')"], "good": ["logger.info('hi')"],
        });
        call_structured_output(
            json!({ "rule": "logging", "paths": ["src/**/*.ts"], "prose": "Log through `logger`.", "enforce": check }),
        )
    });
    let learn_run = project
        .invoke_bridle(&["learn", "No console.log, as in @src/old.ts", "--yes"])
        .run(drafter);
    learn_run.assert_success().assert_not_sent("console.log('old')");
    assert_eq!(learn_run.list_turns().len(), 2, "{learn_run}");
    assert!(learn_run.stdout.contains("src/old.ts:1: console.log('old')"), "{learn_run}");

    project.invoke_bridle(&["install-plugin", "--scope=user"]).run([]).assert_success();
    let call_write = |file, content| {
        call_tool("Write", json!({ "file_path": project.resolve_path(file), "content": content }))
    };
    let edits = [
        call_write("src/bad.ts", "console.log(1)\n"),
        call_write("src/good.ts", "logger.info(1)\n"),
    ];
    let run = project.prompt_claude("Add logging.").arg("--permission-mode=acceptEdits").run(edits);
    assert!(!run.list_turns()[0].contains("Log through `logger`."));
    assert!(run.list_tool_results()[0].text.contains("Use logger.info."), "{run}");
    run.assert_sent("Log through `logger`.");
    assert!(!project.exists("src/bad.ts"));
    assert!(project.exists("src/good.ts"));
}

#[test]
fn retro_sends_patches_and_passes_lesson_to_learn() {
    let project = create_project();
    project
        .write("src/old.ts", "toUtc(a)\n")
        .write(".env", "KEY=hunter2\n")
        .commit_all("Fix the zone of reports");
    project.write("src/old.ts", "toUtc(b)\n").commit_all("fix: zone of reminders");
    let head = project.run_git(&["rev-parse", "HEAD"]).trim().to_owned();
    let script = Script::new(move |request| match request.contains("Convert to UTC.") {
        false => call_structured_output(
            json!({ "lessons": [{ "name": "utc", "lesson": "Convert to UTC.", "commits": [head], "confidence": "high" }] }),
        ),
        true => call_structured_output(json!({ "rule": "time", "prose": "Store times in UTC." })),
    });
    let run = project.invoke_bridle(&["retro", "--accept", "utc", "--yes"]).run(script);
    run.assert_success().assert_sent("+toUtc(a)").assert_not_sent("hunter2");
    project
        .prompt_claude("hi")
        .run([])
        .assert_sent("Store times in UTC.")
        .assert_not_sent("Learnt from");
}

#[test]
fn orient_notes_load_and_exclude_nonexistent_path() {
    let project = create_project();
    project.write("AGENTS.md", "Our own words.\n");
    let notes = json!([{ "title": "Old code", "text": "Leave `src/old.ts` alone." }, { "title": "Ghost", "text": "See `src/ghost.ts`." }]);
    project
        .invoke_bridle(&["orient", "--accept", "all"])
        .run([call_structured_output(json!({ "notes": notes, "terms": [] }))])
        .assert_success();
    let run = project.prompt_claude("hi").run([]);
    run.assert_sent("Our own words.")
        .assert_sent("Leave `src/old.ts` alone.")
        .assert_not_sent("ghost");
}

#[test]
fn bodies_are_drafted_by_an_agent_that_can_only_read() {
    let project = create_project();
    let run = project
        .invoke_bridle(&["new-skill", "ship", "-d", "Ship it", "--draft"])
        .run([call_structured_output(json!({ "body": "Tag, then push." }))]);
    let tools = run.assert_success().list_turns()[0].list_tool_names();
    assert!(tools.contains(&"Read"), "{tools:?}");
    assert!(!tools.contains(&"Write"), "{tools:?}");
    assert!(!tools.contains(&"Bash"), "{tools:?}");
    project.prompt_claude("/ship").run([]).assert_sent("Tag, then push.");

    let doc = json!({ "summary": "Logs.", "key_files": ["src/old.ts: all of it"] });
    project
        .invoke_bridle(&["add-feature-doc", "logs", "--draft"])
        .run([call_structured_output(doc)])
        .assert_success();
    assert!(project.read(".claude/features/logs.md").contains("- `src/old.ts`: all of it"));
}
