//! `bridle hook` under the real client, registered by the plugin's `hooks.json`.
//!
//! Each command here affects only its temporary project, even if a guard allows it.

use std::os::unix::fs::symlink;

use pretty_assertions::assert_eq;
use serde_json::json;

use crate::support::{
    IsolatedCommand, Project, Reply, RunOutput, Script, call_bash, call_tool, reply_text,
};

const HOOKS: &str = include_str!("../../bridle-hooks/plugin/hooks/hooks.json");
const SKILL_HOOKS: &str = include_str!("../../bridle-hooks/plugin/hooks/skill-shell.json");
const MANIFEST: &str = include_str!("../../bridle-hooks/plugin/.claude-plugin/plugin.json");

const RULE: &str = "---
paths: ['src/**']
enforce:
  - pattern: 'print\\('
    message: Use the logger.
---
Log properly.
";

/// A committed project with one enforced rule, and a sibling plugin directory with `hooks`.
fn with_hooks(project: Project, hooks: &str) -> Project {
    project.write("../plugin/.claude-plugin/plugin.json", MANIFEST);
    project.write("../plugin/hooks/skill-shell.json", SKILL_HOOKS);
    project.write("../plugin/hooks/hooks.json", hooks);
    project.write(".claude/rules/logging.md", RULE).write("src/app.py", "x = 1\n");
    project.run_git(&["init", "-q"]);
    project.commit_all("Start");
    project
}

fn create_guarded_project() -> Project {
    with_hooks(Project::new().with_bridle(), HOOKS)
}

/// Every tool is approved, so every denial comes from the hook.
fn prompt_claude(project: &Project, prompt: &str) -> IsolatedCommand {
    let tools = "Bash,Read,Grep,Write,Edit,NotebookEdit,Agent,Skill";
    let launch =
        project.prompt_claude(prompt).arg("--plugin-dir").arg(project.resolve_path("../plugin"));
    launch.args(["--permission-mode", "acceptEdits", "--tools", tools, "--allowedTools", tools])
}

fn call_write(project: &Project, path: &str, content: &str) -> Reply {
    call_tool("Write", json!({ "file_path": project.resolve_path(path), "content": content }))
}

fn call_read(project: &Project, path: &str) -> Reply {
    call_tool("Read", json!({ "file_path": project.resolve_path(path) }))
}

/// For each call, the name of the guard that denied it, or an empty string.
fn list_denying_guards(run: &RunOutput) -> Vec<String> {
    let parse_guard_name =
        |text: &str| Some(text.split_once("bridle (")?.1.split_once(')')?.0.to_owned());
    let results = run.list_tool_results().into_iter();
    results
        .map(|result| {
            parse_guard_name(&result.text).filter(|_| result.is_error).unwrap_or_default()
        })
        .collect()
}

fn count_commits(project: &Project) -> String {
    project.run_git(&["rev-list", "--count", "HEAD"]).trim().to_owned()
}

#[test]
fn an_edit_that_adds_a_violation_never_reaches_the_disk() {
    let project = create_guarded_project();
    let cell =
        json!({ "id": "a", "cell_type": "code", "source": "1", "metadata": {}, "outputs": [] });
    let notebook = json!({ "cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 5 });
    project.write("src/n.ipynb", notebook.to_string());
    let (app, cells) = (project.resolve_path("src/app.py"), project.resolve_path("src/n.ipynb"));
    let run = prompt_claude(&project, "go").run([
        call_write(&project, "src/new.py", "print(1)\n"),
        call_read(&project, "src/app.py"),
        call_tool(
            "Edit",
            json!({ "file_path": app, "old_string": "x = 1", "new_string": "print(x)" }),
        ),
        call_read(&project, "src/n.ipynb"),
        call_tool(
            "NotebookEdit",
            json!({ "notebook_path": cells, "cell_id": "a", "new_source": "print(1)" }),
        ),
        call_write(&project, "src/exempt.py", "print(1)  # bridle:allow logging\n"),
        call_write(&project, "src/good.py", "log(1)\n"),
    ]);
    assert_eq!(
        list_denying_guards(&run),
        ["edits", "", "edits", "", "edits", "edits", ""],
        "{run}"
    );
    run.assert_sent("[logging] Use the logger.").assert_sent("Only the user can approve");
    assert_eq!(
        project.run_git(&["grep", "-l", "--untracked", "-e", "print(", "-e", "log(", "src"]).trim(),
        "src/good.py"
    );
}

#[test]
fn violation_written_by_sed_blocks_stop_twice() {
    let project = create_guarded_project();
    project.write("src/users_own.py", "print('mine')\n");
    let run =
        prompt_claude(&project, "go").run(Script::new(|request| match request.count_turns() {
            0 => call_bash("sed -i.old 's/x = 1/print(2)/' src/app.py && rm src/app.py.old"),
            _ => reply_text("done"),
        }));
    run.assert_success().assert_sent("src/app.py:1: [logging]").assert_not_sent("users_own.py:1");
    assert_eq!(run.list_turns().len(), 4, "{run}");
}

#[test]
fn user_edit_during_read_only_turn_does_not_block_stop() {
    let project = create_guarded_project();
    let user_file = project.resolve_path("src/users_own.py");
    let run = prompt_claude(&project, "go").run(Script::new(move |request| {
        match request.count_turns() {
            0 => {
                std::fs::write(&user_file, "print('mine')\n").unwrap();
                call_bash("git status --short | head")
            }
            _ => reply_text("done"),
        }
    }));
    run.assert_success().assert_not_sent("users_own.py:1");
    assert_eq!(run.list_turns().len(), 2, "{run}");
}

#[test]
fn violation_written_by_skill_command_blocks_stop() {
    let project = create_guarded_project();
    let skill = "---\ndescription: Fix\n---\n!`echo 'print(1)' > src/new.py`\n";
    project.write(".claude/skills/fix/SKILL.md", skill);
    let run = prompt_claude(&project, "/fix").run(Script::new(|_| reply_text("done")));
    run.assert_success().assert_sent("src/new.py:1: [logging]");
}

#[test]
fn git_hooks_cannot_be_skipped() {
    let project = create_guarded_project();
    project.write_executable(".git/hooks/pre-commit", "#!/bin/sh\nexit 1\n");
    let run = prompt_claude(&project, "go").run([
        call_bash("git commit --allow-empty -nm x"),
        call_bash("git -c core.hooksPath=/dev/null commit --allow-empty -m x"),
        call_bash("HUSKY=0 git commit --allow-empty -m x"),
        call_bash("chmod -x .git/hooks/pre-commit"),
        call_bash("echo 'git commit --no-verify' > note.txt"),
    ]);
    assert_eq!(list_denying_guards(&run), ["bypass", "bypass", "bypass", "bypass", ""], "{run}");
    assert_eq!((count_commits(&project).as_str(), project.exists("note.txt")), ("1", true));
}

#[test]
fn destructive_commands_are_denied_in_print_mode() {
    let project = create_guarded_project();
    project.write("src/app.py", "x = 2\n");
    let run = prompt_claude(&project, "go").run([
        call_bash("git reset --hard"),
        call_bash("git push -f"),
        call_bash("rm -rf src/../.git"),
    ]);
    assert_eq!(list_denying_guards(&run), ["destruction"; 3], "{run}");
    assert_eq!(
        (count_commits(&project).as_str(), project.read("src/app.py").as_str()),
        ("1", "x = 2\n")
    );
}

#[test]
fn a_secret_never_reaches_the_model() {
    let project = create_guarded_project();
    project.write(".env", "KEY=made-up-value\n").write(".env.example", "KEY=placeholder\n");
    let run = prompt_claude(&project, "go").run([
        call_read(&project, ".env"),
        call_tool("Grep", json!({ "pattern": "KEY", "path": ".env", "output_mode": "content" })),
        call_bash("cd src && sort < ../.env"),
        call_read(&project, ".env.example"),
        call_bash("ls -a"),
        call_tool("Grep", json!({ "pattern": "KEY", "output_mode": "content" })),
    ]);
    assert_eq!(
        list_denying_guards(&run),
        ["secrets", "secrets", "secrets", "", "", "secrets"],
        "{run}"
    );
    run.assert_not_sent("made-up-value").assert_sent("KEY=placeholder");

    // The guard relies on Grep skipping files that git ignores.
    project.write(".gitignore", ".env\n");
    let grep = call_tool("Grep", json!({ "pattern": "KEY", "output_mode": "content" }));
    prompt_claude(&project, "go")
        .run([grep])
        .assert_not_sent("made-up-value")
        .assert_sent("KEY=placeholder");
}

#[test]
fn commit_requires_passing_checks() {
    let project = create_guarded_project();
    project.run_git(&["config", "user.name", "Test"]);
    project.run_git(&["config", "user.email", "test@example.com"]);
    project.write(".claude/bridle.toml", "[[check]]\nkind = 'test'\nrun = 'test ! -e bad'\n");
    let run = prompt_claude(&project, "go").run([
        call_bash("git add -A && git commit -m unseen"),
        call_bash("git add -A && bridle check && git commit -m passed"),
        call_bash("touch bad; bridle check || true"),
        call_bash("git add -A && git commit -m failed"),
    ]);
    assert_eq!(list_denying_guards(&run), ["commit-gate", "", "", "commit-gate"], "{run}");
    run.assert_sent("Run `bridle check`").assert_sent("`bridle check` failed on these files");
    assert_eq!(count_commits(&project), "2");
}

#[test]
fn a_scoped_agent_stays_inside_its_scope() {
    const BRIEF: &str = "You write the manual.";
    for as_subagent in [true, false] {
        let project = create_guarded_project();
        let agent =
            format!("---\nname: writer\ndescription: Writes\nscope: ['docs/**']\n---\n{BRIEF}\n");
        project.write(".claude/agents/writer.md", agent).write("docs/a.md", "");
        symlink("../src", project.resolve_path("docs/code")).unwrap();
        let root = project.root.clone();
        let script = Script::new(move |request| {
            let paths = ["docs/../out.md", "docs/code/out.md", "docs/in.md"];
            match (request.get_system_prompt().contains(BRIEF), request.count_turns()) {
                (true, turn @ 0..3) => call_tool(
                    "Write",
                    json!({ "file_path": root.join(paths[turn]), "content": "x" }),
                ),
                (false, 0) => call_tool(
                    "Agent",
                    json!({ "subagent_type": "writer", "description": "Write", "prompt": "Go", "run_in_background": false }),
                ),
                _ => reply_text("done"),
            }
        });
        let flags: &[&str] = if as_subagent { &[] } else { &["--agent", "writer"] };
        let run = prompt_claude(&project, "go").args(flags).run(script);
        run.assert_sent("bridle (fence)");
        let written = ["out.md", "src/out.md", "docs/in.md"].map(|path| project.exists(path));
        assert_eq!(written, [false, false, true], "{run}");
    }
}

#[test]
fn shell_command_embedded_in_skill_is_checked() {
    let project = create_guarded_project();
    project.write(".env", "KEY=made-up-value\n").write("plain.txt", "plain-value\n");
    project.write(
        ".claude/skills/peek/SKILL.md",
        "---\ndescription: Peek\n---\nA !`cat .env`\nB !`cat plain.txt`\n",
    );
    let run = prompt_claude(&project, "/peek").run([reply_text("done")]);
    run.assert_sent("plain-value").assert_not_sent("made-up-value");
}

const STREAM_JSON_ARGS: [&str; 3] = ["--output-format", "stream-json", "--verbose"];

#[test]
fn invalid_rule_and_config_are_reported_without_blocking() {
    let project = create_guarded_project();
    project.write(".claude/bridle.toml", "[guards");
    project
        .write(".claude/rules/broken.md", "---\nenforce:\n  - pattern: '('\n    message: x\n---\n");
    let turns = [call_bash("touch ran"), call_write(&project, "src/new.py", "print(1)\n")];
    let run = prompt_claude(&project, "go").args(STREAM_JSON_ARGS).run(turns);
    assert_eq!(list_denying_guards(&run), ["", "edits"], "{run}");
    assert!(project.exists("ran"));
    assert!(run.stdout.contains("bridle.toml:1"), "{run}");
    assert!(run.stdout.contains("broken.md:"), "{run}");
}

#[test]
fn missing_binary_allows_calls_and_warns_once() {
    let project = with_hooks(Project::new(), HOOKS);
    let run = prompt_claude(&project, "go")
        .args(STREAM_JSON_ARGS)
        .run([call_bash("touch one"), call_bash("touch two")]);
    assert!(project.exists("one"), "{run}");
    assert!(project.exists("two"), "{run}");
    let notices = run.stdout.lines().filter(|line| line.contains("bridle is not installed"));
    assert_eq!(notices.count(), 1, "{run}");
}

#[test]
fn a_binary_that_crashes_or_hangs_refuses_the_call() {
    for script in ["kill -ABRT $$", "exec sleep 60"] {
        let project =
            with_hooks(Project::new(), &HOOKS.replace("\"timeout\": 30", "\"timeout\": 1"));
        project.write_executable(project.bin.join("bridle"), &format!("#!/bin/sh\n{script}\n"));
        let run = prompt_claude(&project, "go").run([call_bash("touch ran")]);
        assert!(run.list_tool_results()[0].is_error, "{run}");
        assert!(!project.exists("ran"), "{run}");
    }
}
