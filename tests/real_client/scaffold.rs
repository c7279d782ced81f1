//! How Claude Code loads a newly generated harness when bridle is not installed.

use serde_json::json;

use crate::support::{Project, Request, Script, call_bash, call_tool, reply_text};

const AGENTS: [&str; 5] =
    ["review-functional", "review-security", "refactor-changes", "self-review", "ci-diagnose"];

fn create_project() -> Project {
    let project = Project::new();
    let scripts = json!({ "lint": "eslint .", "typecheck": "tsc --noEmit", "test": "jest" });
    project.write(
        "package.json",
        json!({ "name": "shop", "description": "Sells tea online", "scripts": scripts })
            .to_string(),
    );
    project.write("src/cart.ts", "").write("test/cart.ts", "").commit_all("Start");
    project
}

fn generate_harness(project: Project) -> Project {
    project
        .invoke_bridle(&["generate-harness", "--accept", "all"])
        .run([reply_text("unused")])
        .assert_success();
    project.commit_all("Add a harness");
    project
}

#[test]
fn the_scaffold_reaches_the_model_and_adds_at_most_8000_characters() {
    let measure_request = |project: &Project| {
        let run = project.prompt_claude("hi").run([reply_text("ok")]);
        (run.assert_success().list_turns()[0].body.to_string().chars().count(), run)
    };
    let project = create_project();
    let (before, _) = measure_request(&project);
    let (after, run) = measure_request(&generate_harness(project));
    println!("the scaffold adds {} characters", after - before);
    assert!(after - before <= 8_000, "it adds {}", after - before);

    for expected in [
        "Sells tea online",
        "Test: `npm test`",
        "**Guardrails.**",
        "Active mode: paired",
        "# Design",
        "# Security",
        "# Commits",
    ] {
        run.assert_sent(expected);
    }
    for name in AGENTS.into_iter().chain(["pre-commit", "implement-change", "fix-bug"]) {
        run.assert_sent(&format!("- {name}: "));
    }
    run.assert_not_sent("Comments are free").assert_not_sent("See a new test fail");
}

#[test]
fn tests_rule_loads_only_after_reading_test_file() {
    let project = generate_harness(create_project());
    let call_read =
        |path: &str| call_tool("Read", json!({ "file_path": project.resolve_path(path) }));
    let run = project.prompt_claude("hi").run([
        call_read("src/cart.ts"),
        call_read("test/cart.ts"),
        reply_text("ok"),
    ]);
    let has_rule: Vec<_> =
        run.list_turns().iter().map(|turn| turn.contains("See a new test fail")).collect();
    assert_eq!(has_rule, [false, false, true]);
}

#[test]
fn each_command_and_skill_runs_with_its_arguments() {
    let project = generate_harness(create_project());
    for (prompt, expected) in [
        ("/pre-commit", "If bridle is not installed"),
        ("/implement-change add a basket", "The change: add a basket"),
        ("/fix-bug the total's wrong", "The bug: the total's wrong"),
        ("/onboard", "Whatever the active mode"),
    ] {
        project
            .prompt_claude(prompt)
            .run([reply_text("ok")])
            .assert_success()
            .assert_sent(expected);
    }
}

#[test]
fn each_agent_loads_and_can_only_read() {
    let project = generate_harness(create_project());
    for name in AGENTS {
        let is_agent = |request: &Request| {
            request.get_system_prompt().contains("Unless asked for another format")
        };
        let run = project.prompt_claude("hi").run(Script::new(move |request| {
            match request.count_turns() {
                0 if !is_agent(request) => call_tool(
                    "Agent",
                    json!({ "subagent_type": name, "description": "Review", "prompt": "Look" }),
                ),
                _ => reply_text("ok"),
            }
        }));
        let mut tools = run
            .requests
            .iter()
            .find(|request| is_agent(request))
            .unwrap_or_else(|| panic!("{name}: {run}"))
            .list_tool_names();
        tools.sort_unstable();
        assert_eq!(tools, ["Glob", "Grep", "Read"], "{name}");
    }
}

#[test]
fn allows_only_exact_checks_and_push_requires_confirmation() {
    let project = generate_harness(create_project());
    project
        .write_executable("stub/npm", "#!/bin/sh\necho ran")
        .link_program("npm", project.resolve_path("stub/npm"))
        .mark_trusted();
    let commands =
        ["npm test", "npm test -- -u", "git push", "git push origin main", "git -C . push"];
    let replies: Vec<_> = commands.into_iter().map(call_bash).chain([reply_text("ok")]).collect();
    let run = project
        .prompt_claude("hi")
        .args([
            "--output-format",
            "json",
            "--permission-mode",
            "default",
            "--allowedTools",
            "Bash(git *)",
        ])
        .run(replies);
    let result = run.parse_json();
    let denied: Vec<_> = result["permission_denials"]
        .as_array()
        .unwrap()
        .iter()
        .map(|denial| &denial["tool_input"]["command"])
        .collect();
    assert_eq!(denied, commands[1..]);
    assert_eq!(run.stderr, "");
}

#[test]
fn existing_instructions_load_with_harness() {
    for path in ["AGENTS.md", ".claude/CLAUDE.md"] {
        let project = create_project();
        project.write(path, "Brew at 80 degrees.\n");
        generate_harness(project)
            .prompt_claude("hi")
            .run([reply_text("ok")])
            .assert_sent("Brew at 80 degrees.")
            .assert_sent("**Guardrails.**");
    }
}

#[test]
fn nested_agents_file_loads_only_after_read_in_its_directory() {
    let project = create_project();
    project.write("src/AGENTS.md", "Brew at 80 degrees.\n");
    let project = generate_harness(project);
    let read = call_tool("Read", json!({ "file_path": project.resolve_path("src/cart.ts") }));
    let run = project.prompt_claude("hi").run([read, reply_text("ok")]);
    let has_instructions: Vec<_> =
        run.list_turns().iter().map(|turn| turn.contains("Brew at 80")).collect();
    assert_eq!(has_instructions, [false, true]);
}
