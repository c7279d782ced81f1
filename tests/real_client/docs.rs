//! Runs the documentation snippets that need Claude Code, unmodified.

#[path = "../../bridle-hooks/tests/cli/docs/blocks.rs"]
#[allow(dead_code, reason = "the binary's tests use the rest")]
mod blocks;

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use self::blocks::{find_workspace_root, get_block};
use crate::support::{Project, call_bash, call_tool};

#[track_caller]
fn run_shell_script(project: &Project, script: &str) {
    project.create_command("sh").args(["-ec", script]).run([]).assert_success();
}

/// Whether a session has the slash commands and the hook. Panics if it has only one of them.
fn has_plugin(project: &Project) -> bool {
    project.write(".env", "KEY=hunter2");
    let run = project
        .prompt_claude("/bridle:mode")
        .args(["--allowedTools", "Bash"])
        .run([call_bash("cat .env")]);
    assert_ne!(run.has_sent("bridle mode --relay"), run.has_sent("hunter2"), "{run}");
    run.has_sent("bridle mode --relay")
}

#[test]
fn a_team_installs_the_plugin_from_a_git_url() {
    let origin = Project::new();
    let copy = ["-r", "--parents", ".claude-plugin", "bridle-hooks/plugin"];
    origin
        .create_command("cp")
        .dir(find_workspace_root())
        .args(copy)
        .arg(&origin.root)
        .run([])
        .assert_success();
    origin.commit_all("release");

    // The client rejects `file:` URLs, so git's `insteadOf` redirects the documented URL.
    let project = Project::new().with_bridle();
    let script = get_block("docs/plugin.md", "marketplace add");
    let url = script.split(' ').find(|word| word.starts_with("https://")).unwrap();
    let redirect = format!("url.file://{}.insteadOf", origin.root.display());
    project.commit_all("start").run_git(&["config", "--global", &redirect, url]);
    run_shell_script(&project, &script);

    assert!(has_plugin(&project));
    let [written, documented] = [
        project.read(".claude/settings.json"),
        get_block("docs/plugin.md", "extraKnownMarketplaces"),
    ]
    .map(|text| serde_json::from_str::<Value>(&text).unwrap());
    assert_eq!(written, documented);
}

#[test]
fn uninstall_script_removes_plugin() {
    let project = Project::new().with_bridle();
    project.invoke_bridle(&["install-plugin", "--scope=user"]).run([]).assert_success();
    // cargo did not install this binary, so it has none to remove.
    project.write_executable(project.bin.join("cargo"), "#!/bin/sh\ntest \"$2\" = bridle-hooks\n");
    run_shell_script(&project, &get_block("docs/plugin.md", "marketplace remove"));
    assert!(!has_plugin(&project));
}

#[test]
fn documented_permissions_allow_relay_without_prompt() {
    for is_allowed in [false, true] {
        let project = Project::new().with_bridle();
        project.commit_all("start").write("app.js", "one\n");
        if is_allowed {
            let settings = project.home.join(".claude/settings.json");
            project.write(settings, get_block("docs/plugin.md", "permissions"));
        }
        let answers = project.tmp.join("bridle-relay-AAAAAA/answers.json");
        let run = project.prompt_claude("go on").arg("--permission-mode=manual").run([
            call_tool("Write", json!({ "file_path": answers, "content": "{}" })),
            call_bash("bridle verify --relay --answers '{}'"),
        ]);
        assert_eq!(
            (answers.exists(), run.has_sent("brief_file")),
            (is_allowed, is_allowed),
            "{run}"
        );
    }
}

#[test]
fn the_first_hook_builds_outside_the_workspace_and_refuses_the_edit() {
    let project = Project::new();
    let source = project.tmp.join("main.rs");
    project.commit_all("start").write(&source, get_block("docs/hooks.md", "async fn protect_lock"));
    let script = [
        get_block("docs/hooks.md", "cargo new").replace("PATH/TO/bridle", r#""$1""#),
        "cp ../main.rs src/\n".to_owned(),
        get_block("docs/hooks.md", "cargo install").replace("PATH/TO/project", r#""$2""#),
    ];

    let toolchain = Path::new(env!("CARGO")).parent().unwrap();
    let path = [&project.bin, toolchain, Path::new("/usr/bin"), Path::new("/bin")];
    let cargo_home = env::var_os("CARGO_HOME").map(PathBuf::from);
    let output = Command::new("sh")
        .args(["-ec", &script.concat(), "sh"])
        .args([find_workspace_root(), &project.root])
        .current_dir(&project.tmp)
        .env_clear()
        .env("HOME", &project.home)
        .env("PATH", env::join_paths(path).unwrap())
        .env("CARGO_HOME", cargo_home.unwrap_or_else(|| env::home_dir().unwrap().join(".cargo")))
        .env("CARGO_INSTALL_ROOT", project.bin.parent().unwrap())
        .env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("first-hook"))
        .envs([("CARGO_NET_OFFLINE", "true"), ("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0")])
        .output()
        .unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.success(), "{printed}");
    assert!(printed.contains("cargo update"), "{printed}");

    let write = call_tool(
        "Write",
        json!({ "file_path": project.resolve_path("Cargo.lock"), "content": "" }),
    );
    let run = project.prompt_claude("hi").args(["--allowedTools", "Write"]).run([write]);
    run.assert_sent("Run `cargo update` instead.");
    assert!(!project.exists("Cargo.lock"));
}
