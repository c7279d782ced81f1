//! A hook binary's `install`, `uninstall` and `schema` commands, and its recordings.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use hooks::Response;
use hooks::prelude::*;
use hooks::settings::Settings;
use pretty_assertions::assert_eq;

use crate::fixture::deny_with_file_contents;
use crate::launch::{create_hook_command, create_input, run_with_input};

/// Runs the hook with `args` from `HOME/project/src`, where the project is a git checkout.
fn run_hook_command(home: &Path, behaviour: &str, args: &[&str]) -> Response {
    for dir in [".claude", "project/.git", "project/src"] {
        fs::create_dir_all(home.join(dir)).unwrap();
    }
    run_with_input(
        create_hook_command(behaviour)
            .args(args)
            .env("HOME", home)
            .current_dir(home.join("project/src")),
        "",
    )
}

fn read_registered_events(file: &Path) -> Vec<String> {
    let settings = Settings::parse(fs::read_to_string(file).unwrap()).unwrap();
    settings.handlers().into_iter().map(|handler| handler.event).collect()
}

crate::macros::declare_tests! {
    fn install_is_idempotent_and_uninstall_restores_file() {
        let home = tempfile::tempdir().unwrap();
        let (file, before) = (home.path().join(".claude/settings.json"), "\u{feff}{\r\n\t\"model\": \"opus\"\r\n}\r\n");
        fs::create_dir(home.path().join(".claude")).unwrap();
        fs::write(&file, before).unwrap();

        for expected in ["now runs", "already runs"] {
            let response = run_hook_command(home.path(), "typed", &["install", "--scope", "user"]);
            assert!(response.stdout.contains(expected), "{response:?}");
            assert_eq!(read_registered_events(&file), ["PreToolUse"]);
        }
        assert_eq!(run_hook_command(home.path(), "typed", &["uninstall"]).code, 0);
        assert_eq!(fs::read_to_string(&file).unwrap(), before);
    }

    fn install_from_subdirectory_writes_local_settings() {
        let home = tempfile::tempdir().unwrap();
        assert_eq!(run_hook_command(home.path(), "silent,PreToolUse,Stop", &["install"]).code, 0);
        assert_eq!(read_registered_events(&home.path().join("project/.claude/settings.local.json")), ["PreToolUse", "Stop"]);
    }

    fn install_of_any_event_hook_requires_event_option() {
        let response = run_hook_command(tempfile::tempdir().unwrap().path(), "silent", &["install"]);
        assert_eq!(response.code, 2, "{response:?}");
        assert_eq!(response.stderr, "error: this hook handles any event; specify one with `--event`; see `--help`\n");
    }

    fn schema_prints_the_event_s_input_and_answer() {
        let schemas = run_with_input(create_hook_command("typed").arg("schema"), "").json();
        assert_eq!(schemas["PreToolUse"]["input"]["properties"]["tool_name"]["type"], "string");
        assert!(schemas["PreToolUse"]["answer"]["properties"]["hookSpecificOutput"].is_object());
    }

    fn non_command_arguments_are_ignored() {
        let response = run_with_input(create_hook_command("typed").arg("--mine"), create_input("PreToolUse"));
        assert_eq!(response, PreToolUseAnswer::deny("no Bash").to_response());
    }

    fn a_recording_replays_without_its_files() {
        let dir = tempfile::tempdir().unwrap();
        fs::write(dir.path().join("reason"), "from a file").unwrap();
        let real = run_with_input(create_hook_command("reads").env("HOOKS_RECORD", "saved").current_dir(&dir), create_input("PreToolUse"));
        let file = fs::read_dir(dir.path().join("saved")).unwrap().next().unwrap().unwrap().path();
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);

        assert_eq!(real, PreToolUseAnswer::deny("from a file").to_response());
        assert_eq!(Hook::new(deny_with_file_contents).replay(&file).response, real);
    }

    fn failing_to_record_does_not_change_the_answer() {
        let response = run_with_input(create_hook_command("typed").env("HOOKS_RECORD", "/dev/null/saved"), create_input("PreToolUse"));
        assert_eq!(response.stdout, PreToolUseAnswer::deny("no Bash").to_response().stdout);
        assert_eq!(response.stderr, "cannot record this invocation in HOOKS_RECORD: Not a directory (os error 20)\n");
    }
}
