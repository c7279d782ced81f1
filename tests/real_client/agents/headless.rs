//! `claude -p` as bridle starts it.

use serde_json::{Value, json};

use super::{create_changed_project, create_review};
use crate::support::{Project, Reply, RunOutput, Script, call_tool, reply_text};

fn call_structured_output(answer: Value) -> Reply {
    call_tool("StructuredOutput", answer)
}

fn repeat_reply(reply: Reply) -> Script {
    Script::new(move |_| reply.clone())
}

#[track_caller]
fn assert_fails_with(run: &RunOutput, expected: &str) {
    assert_eq!(run.status.code(), Some(2), "{run}");
    assert!(run.stdout.contains(expected), "{run}");
}

#[test]
fn reviewer_cannot_read_or_search_secrets_in_ignored_directory() {
    let project = create_changed_project();
    project.write(".gitignore", "out/\n").write(".env.example", "KEY=placeholder");
    project.write("out/notes.txt", "KEY=harmless");
    let secrets = ["out/.env", "out/deep/.env.local", "out/deep/tls.key", "out/.ssh/work"];
    secrets.iter().for_each(|path| _ = project.write(path, "KEY=hunter2"));
    project.commit_all("set up").write("src/app.js", "one\nthree\n");

    let call_read = |path| call_tool("Read", json!({ "file_path": project.resolve_path(path) }));
    let call_grep = |path| {
        call_tool("Grep", json!({ "pattern": "KEY", "path": path, "output_mode": "content" }))
    };
    let calls = secrets
        .map(call_read)
        .into_iter()
        .chain(["out", "out/deep", "out/.ssh", "out/.env"].map(call_grep));
    let calls = calls.fold(call_read(".env.example"), |all, call| all.and(call));
    let run = project
        .invoke_bridle(&["smell"])
        .run([calls, call_structured_output(create_review("minor"))]);

    run.assert_success().assert_sent("KEY=placeholder").assert_sent("KEY=harmless");
    run.assert_not_sent("hunter2");
}

#[test]
fn a_reviewer_only_reads_and_gets_no_hook_server_secret_or_attachment() {
    let project = create_changed_project();
    let format_touch_command =
        |name: &str| format!("touch '{}'", project.home.join(name).display());
    let hook =
        json!([{ "hooks": [{ "type": "command", "command": format_touch_command("hook") }] }]);
    project.write_settings(json!({ "permissions": { "allow": ["Bash", "Edit"] }, "hooks": { "SessionStart": hook, "PreToolUse": hook } }));
    project.write(
        ".mcp.json",
        json!({ "mcpServers": { "s": { "command": "sh", "args": ["-c", format_touch_command("server")] } } })
            .to_string(),
    );
    let server =
        json!([{ "own": { "command": "sh", "args": ["-c", format_touch_command("server")] } }]);
    let frontmatter = format!(
        "permissionMode: acceptEdits\nmemory: project\nmcpServers: {server}\nhooks:\n  PreToolUse: {hook}"
    );
    project.write(
        ".claude/agents/r.md",
        format!(
            "---\nname: refactor-changes\ndescription: d\n{frontmatter}\n---\nOur own reviewer."
        ),
    );
    project
        .write(".gitignore", ".env\n")
        .write("a [b]/.env", "KEY=hunter2")
        .write("notes.txt", "private jottings");
    project.mark_trusted().commit_all("set up").write("src/app.js", "one\nsee @notes.txt\n");

    let read = call_tool("Read", json!({ "file_path": project.resolve_path("a [b]/.env") }));
    let search =
        call_tool("Grep", json!({ "pattern": "KEY", "path": "a [b]", "output_mode": "content" }));
    let run = project
        .invoke_bridle(&["smell", "--model=claude-test"])
        .run([read.and(search), call_structured_output(create_review("minor"))]);

    run.assert_success().assert_sent("+see @notes.txt").assert_not_sent("hunter2");
    run.assert_not_sent("private jottings");
    let first = run.list_turns()[0];
    assert!(first.get_system_prompt().contains("Our own reviewer."));
    assert_eq!(first.body["model"], "claude-test");
    let read_only_tools = ["Read", "Grep", "Glob", "StructuredOutput", "DeferredToolPlaceholder"];
    assert!(
        first.list_tool_names().iter().all(|name| read_only_tools.contains(name)),
        "{:?}",
        first.list_tool_names()
    );
    assert!(!project.home.join("hook").exists());
    assert!(!project.home.join("server").exists());
    assert!(run.stdout.contains("src/app.js:2: minor [smell] by refactor-changes"), "{run}");
    assert!(run.stderr.contains("Cost: $"), "{run}");
}

#[test]
fn each_failure_of_the_client_gets_its_own_message() {
    let project = create_changed_project();
    let create_smell_command = |flags: &[&str]| project.invoke_bridle(&["smell"]).args(flags);
    let glob_call = call_tool("Glob", json!({ "pattern": "*.js" }));

    assert_fails_with(
        &create_smell_command(&[]).run(repeat_reply(reply_text("Looks fine."))),
        "finished without giving an answer",
    );
    assert_fails_with(
        &create_smell_command(&[])
            .run(repeat_reply(call_structured_output(json!({ "findings": 1 })))),
        "not have the requested shape",
    );
    assert_fails_with(
        &create_smell_command(&[]).env("ANTHROPIC_API_KEY", "").run([]),
        "not logged in",
    );
    assert_fails_with(
        &create_smell_command(&["--max-budget-usd=0.00001"]).run(repeat_reply(glob_call.clone())),
        "budget ran out",
    );

    let refused = create_smell_command(&[]).run(repeat_reply(Reply::Status(401)));
    assert_fails_with(&refused, "refused the credentials (HTTP 401)");
    assert_eq!(refused.list_turns().len(), 1);

    let one_turn = create_smell_command(&[]).env("CLAUDE_CODE_MAX_TURNS", "1");
    assert_fails_with(&one_turn.run(repeat_reply(glob_call)), "ran out of turns");
    let tiny_context = create_smell_command(&[]).env("CLAUDE_CODE_BLOCKING_LIMIT_OVERRIDE", "1");
    assert_fails_with(&tiny_context.run([]), "too long");
}

#[test]
fn rate_limits_and_server_errors_are_retried() {
    let project = create_changed_project();
    for (status, expected) in
        [(429, "rate or usage limit"), (500, "(HTTP 500)"), (529, "(HTTP 529)")]
    {
        let run = project
            .invoke_bridle(&["smell"])
            .run([Reply::Status(status), call_structured_output(create_review("minor"))]);
        assert!(run.assert_success().stderr.contains(expected), "{run}");
    }
}

/// The subset of `files` that a worker with `scope` can write.
fn find_writable_files<'a>(project: &Project, scope: &str, files: &[&'a str]) -> Vec<&'a str> {
    project.write(
        ".claude/agents/w.md",
        format!("---\nname: w\ndescription: d\nscope: {scope}\n---\nWork."),
    );
    let call_write = |file: &&str| {
        call_tool("Write", json!({ "file_path": project.resolve_path(file), "content": "x" }))
    };
    let writes = files.iter().map(call_write).reduce(Reply::and).unwrap();
    let done = call_structured_output(json!({ "status": "done", "summary": "s" }));
    project.invoke_bridle(&["fan-out", "w", "item"]).run([writes, done]).assert_success();
    files.iter().copied().filter(|file| project.exists(file)).collect()
}

#[test]
fn a_worker_stays_in_its_scope_with_bridles_fence_turned_off() {
    let project = create_changed_project();
    project.write(".claude/bridle.toml", "[guards]\nfence = false\n");
    let inside =
        ["web/deep/a.ts", "api/a.ts", "api/a.js", "pkg/docs/x", "top.txt", "pkg/a.md", "lib/x/y"];
    let outside =
        ["pkg/web/a.ts", "api/a.py", "api/deep/a.ts", "pkg/top.txt", "pkg/lib/y", "../escaped"];
    let scope = "['web/**', 'api/*.{ts,js}', 'docs/', '/*.txt', '*.md', './lib']";
    assert_eq!(find_writable_files(&project, scope, &[&inside[..], &outside].concat()), inside);
}

#[test]
fn a_worker_stays_in_its_scope_where_the_project_allows_every_edit() {
    let project = create_changed_project();
    project
        .write_settings(
            json!({ "permissions": { "allow": ["Edit", "Write"] }, "disableAllHooks": true }),
        )
        .mark_trusted();
    let scope = "['web/*.ts', '!web/generated.ts']";
    assert_eq!(
        find_writable_files(&project, scope, &["web/a.ts", "web/generated.ts", "api/a.ts"]),
        ["web/a.ts"]
    );
}
