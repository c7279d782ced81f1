//! The plugin's files, and `install-plugin`.

use std::collections::BTreeSet;
use std::path::Path;
use std::{env, fs};

use bridle::services::plugin;
use pretty_assertions::assert_eq;

use super::{install_recording_claude, read_invocations};
use crate::sandbox::Sandbox;

#[test]
fn committed_plugin_matches_generated_plugin() {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    // A published package contains the plugin, but not the repository's marketplace manifest.
    let in_repository = package.join("../bridle-hooks").exists();
    let get_committed_path = |path: &str| match path.strip_prefix("bridle-hooks/") {
        Some(relative) => Some(package.join(relative)),
        None => in_repository.then(|| package.join("..").join(path)),
    };
    for file in plugin::generate_marketplace("bridle-hooks/plugin") {
        let Some(path) = get_committed_path(&file.path) else { continue };
        let committed = fs::read_to_string(&path).unwrap_or_default();
        if env::var_os("BRIDLE_UPDATE").is_none() {
            assert_eq!(
                committed, file.text,
                "{} is stale; run this test with BRIDLE_UPDATE=1",
                file.path
            );
        } else if committed != file.text {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, file.text).unwrap();
        }
    }
    assert_eq!(fs::read_dir(package.join("plugin/commands")).unwrap().count(), 24);
}

#[test]
fn every_command_except_cli_only_has_slash_command() {
    let cli_only = [
        "context",
        "explain",
        "hook",
        "install-plugin",
        "uninstall-plugin",
        "completions",
        "schema",
    ];
    let cli = bridle::cli::build_parser();
    let commands =
        cli.get_subcommands().map(clap::Command::get_name).filter(|name| !cli_only.contains(name));
    assert_eq!(commands.collect::<BTreeSet<_>>(), plugin::list_slash_commands().collect());
}

#[test]
fn slash_commands_have_valid_command_lines_and_no_pre_execution() {
    for file in
        plugin::generate_marketplace("p").iter().filter(|file| file.path.starts_with("p/commands/"))
    {
        for syntax in ["!`", "```"] {
            assert!(!file.text.contains(syntax), "{syntax} in {} could pre-execute", file.path);
        }
        let line = file.text.split('`').nth(1).unwrap();
        if let Err(error) = bridle::cli::build_parser().try_get_matches_from(line.split(' ')) {
            assert_eq!(
                error.kind(),
                clap::error::ErrorKind::MissingRequiredArgument,
                "{line}: {error}"
            );
        }
    }
}

#[test]
fn project_scope_enables_plugin_and_preserves_settings_format() {
    let sandbox = Sandbox::new();
    sandbox.write_file(".claude/settings.json", "{\n\t\"model\": \"opus\"\n}\n");
    install_recording_claude(&sandbox, "");
    let stale = sandbox
        .get_external_path("home/.local/share/bridle/marketplace/plugin/commands/retired.md");
    sandbox.write_file(&stale, "from an older version");

    for _ in 0..2 {
        sandbox.run_bridle(&["install-plugin"]).assert_exit_code(0);
    }
    let expected =
        "{\n\t\"model\": \"opus\",\n\t\"enabledPlugins\": {\n\t\t\"bridle@bridle\": true\n\t}\n}\n";
    assert_eq!(sandbox.read_file(".claude/settings.json"), expected);
    assert!(stale.with_file_name("verify.md").exists());
    assert!(!stale.exists());
    assert!(
        read_invocations(&sandbox)
            .concat()
            .contains("plugin\ninstall\nbridle@bridle\n--scope=project\n")
    );
}

#[test]
fn missing_claude_prints_remaining_commands() {
    let sandbox = Sandbox::new();
    let output = sandbox.run_bridle(&["install-plugin", "--scope=user"]).assert_exit_code(2);
    insta::assert_snapshot!(sandbox.format_run(&output));
}

#[test]
fn a_dry_run_installs_nothing() {
    let sandbox = Sandbox::new();
    install_recording_claude(&sandbox, "");
    sandbox.run_bridle(&["install-plugin", "--dry-run"]).assert_exit_code(0);
    assert_eq!(fs::read_dir(sandbox.get_external_path("home")).unwrap().count(), 0);
    assert!(!sandbox.get_path(".claude").exists());
}

#[test]
fn uninstall_restores_settings_byte_for_byte() {
    let (sandbox, settings) = (Sandbox::new(), "{\r\n\t\"model\": \"opus\"\r\n}\r\n");
    sandbox.write_file(".claude/settings.json", settings);
    install_recording_claude(&sandbox, "");
    sandbox.run_bridle(&["install-plugin"]).assert_exit_code(0);
    sandbox.run_bridle(&["uninstall-plugin"]).assert_exit_code(0);
    assert_eq!(sandbox.read_file(".claude/settings.json"), settings);
    assert!(
        read_invocations(&sandbox).concat().contains("uninstall\nbridle@bridle\n--scope=project\n")
    );
}
