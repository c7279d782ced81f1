//! Validating, installing and removing the plugin.

use std::path::Path;

use super::create_changed_project;
use crate::support::{Project, RunOutput, call_bash};

const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");

#[track_caller]
fn run_plugin_command(project: &Project, args: &[&str]) {
    project.create_command("claude").arg("plugin").args(args).run([]).assert_success();
}

/// Runs a session with a slash command, followed by a call that the hook denies.
fn run_session(project: &Project) -> RunOutput {
    project.write(".env", "KEY=hunter2");
    project
        .prompt_claude("/bridle:mode")
        .args(["--allowedTools", "Bash"])
        .run([call_bash("cat .env")])
}

#[track_caller]
fn assert_installed(project: &Project) {
    run_session(project).assert_sent("bridle mode --relay").assert_not_sent("hunter2");
}

#[test]
fn the_repository_and_the_embedded_copy_validate_strictly() {
    let project = create_changed_project();
    let embedded =
        project.invoke_bridle(&["install-plugin", "--json"]).run([]).assert_success().parse_json()
            ["marketplace"]
            .clone();
    let embedded = Path::new(embedded.as_str().unwrap());
    let committed = Path::new(REPOSITORY);
    for dir in
        [committed, &committed.join("bridle-hooks/plugin"), embedded, &embedded.join("plugin")]
    {
        run_plugin_command(&project, &["validate", "--strict", dir.to_str().unwrap()]);
    }
}

#[test]
fn after_uninstalling_the_harness_still_loads_and_no_hook_is_left() {
    for scope in ["project", "user"] {
        let project = create_changed_project();
        project.write(".claude/rules/style.md", "Name things plainly.");
        let settings = "{\n\t\"zebra\": 1,\n\t\"apple\": 2\n}\n";
        project.write(".claude/settings.json", settings);
        for _ in 0..2 {
            project.invoke_bridle(&["install-plugin", "--scope", scope]).run([]).assert_success();
        }
        let pinned = "{\n\t\"zebra\": 1,\n\t\"apple\": 2,\n\t\"enabledPlugins\": {\n\t\t\"bridle@bridle\": true\n\t}\n}\n";
        assert_eq!(
            project.read(".claude/settings.json"),
            if scope == "project" { pinned } else { settings }
        );
        assert_installed(&project);

        project.invoke_bridle(&["uninstall-plugin", "--scope", scope]).run([]).assert_success();
        assert_eq!(project.read(".claude/settings.json"), settings);
        run_session(&project)
            .assert_sent("Name things plainly.")
            .assert_sent("hunter2")
            .assert_not_sent("--relay");
    }
}

#[test]
fn the_plugin_adds_under_500_characters_to_the_context() {
    let project = create_changed_project();
    let measure_context =
        || project.prompt_claude("hi").run([]).list_turns()[0].to_text().chars().count();
    let baseline_size = measure_context();
    project.invoke_bridle(&["install-plugin", "--scope=user"]).run([]).assert_success();
    let added = measure_context() - baseline_size;
    println!("the plugin adds {added} characters");
    assert!(added < 500, "it adds {added}");
}

#[test]
fn session_in_subdirectory_is_guarded_at_every_scope() {
    for scope in ["project", "local", "user"] {
        let project = create_changed_project();
        project.write("web/.env", "KEY=hunter2");
        project.invoke_bridle(&["install-plugin", "--scope", scope]).run([]).assert_success();
        let session = project.prompt_claude("hi").dir(project.root.join("web"));
        let run = session.args(["--allowedTools", "Bash"]).run([call_bash("cat .env")]);
        run.assert_sent("shows the contents of").assert_not_sent("hunter2");
    }
}
