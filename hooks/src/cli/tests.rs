use std::io::ErrorKind;

use pretty_assertions::assert_eq;
use saga::io;
use saga::test::Mocks;
use serde_json::{Value, json};

use super::register::{InstallPaths, install_hook, resolve_paths, uninstall_hook};
use super::*;
use crate::EventKind::{self, PreToolUse, Stop};
use crate::process::Policy;
use crate::settings;

fn mock_file_system(settings: Result<&str, ErrorKind>) -> Mocks {
    let paths =
        InstallPaths { program: "/p/bin/my hook".into(), project: "/p".into(), user: "/u".into() };
    Mocks::new()
        .on(resolve_paths(), Ok(paths))
        .sequence::<io::read_file>([settings.map(String::from).map_err(Into::into)])
        .on_any(|_: &io::create_dir| Ok(()))
        .on_any(|_: &io::write_file| Ok(()))
}

fn run_install(scope: Scope, event: EventKind, policy: Policy) -> (String, Value) {
    let run = mock_file_system(Err(ErrorKind::NotFound)).run(install_hook(
        scope,
        vec![(event, Some("Bash".into()))],
        policy,
    ));
    assert_eq!(run.trace.call_names(), ["resolve_paths", "read_file", "create_dir", "write_file"]);
    let written = run.trace.calls::<io::write_file>()[0];
    let settings: Value = serde_json::from_slice(&written.contents).unwrap();
    (written.path.display().to_string(), settings["hooks"][event.name()][0].clone())
}

#[test]
fn tool_gating_hook_uses_exec_form_and_blocks_on_failure() {
    let handler = json!({ "type": "command", "command": "${CLAUDE_PROJECT_DIR}/bin/my hook", "args": [], "timeout": 12, "onFailure": "block" });
    let group = json!({ "matcher": "Bash", "hooks": [handler] });
    assert_eq!(
        run_install(Scope::Project, PreToolUse, Policy::default()),
        ("/p/.claude/settings.json".into(), group)
    );
}

#[test]
fn other_hooks_do_not_block_on_failure() {
    let group = json!({ "hooks": [{ "type": "command", "command": "/p/bin/my hook", "args": [], "timeout": 12 }] });
    assert_eq!(
        run_install(Scope::User, Stop, Policy::default()),
        ("/u/settings.json".into(), group)
    );
    let (_, group) =
        run_install(Scope::Local, PreToolUse, Policy { fail_open: true, ..Policy::default() });
    assert_eq!(group["hooks"][0].get("onFailure"), None);
}

#[test]
fn user_settings_never_get_project_relative_path() {
    let home = InstallPaths {
        program: "/home/bin/hook".into(),
        project: "/home".into(),
        user: "/home/.claude".into(),
    };
    let mocks =
        Mocks::new().on(resolve_paths(), Ok(home)).on_any(|_: &io::read_file| Ok(String::new()));
    let mocks = mocks.on_any(|_: &io::create_dir| Ok(())).on_any(|_: &io::write_file| Ok(()));
    let run = mocks.run(install_hook(Scope::Project, vec![(PreToolUse, None)], Policy::default()));
    assert!(run.trace.calls::<io::write_file>()[0].contents.text().contains(r#""/home/bin/hook""#));
}

#[test]
fn uninstalling_writes_nothing_if_any_of_the_files_is_unreadable() {
    let registered = settings::Handler::new(Stop, "/p/bin/my hook").to_settings().to_string();
    let run = mock_file_system(Ok(&registered))
        .sequence::<io::read_file>([Ok("{,".into())])
        .run(uninstall_hook(None));
    assert_eq!(run.trace.call_names(), ["resolve_paths", "read_file", "read_file"]);
    assert!(matches!(run.unwrap(), Err(Error::Settings { .. })));
}

#[test]
fn invalid_settings_are_unchanged_and_error_names_line() {
    for text in
        ["{\n,}", "{\n\"model\": 1}", "{\n\"hooks\": null}", "{\"hooks\": {\n\"Stop\": {}}}"]
    {
        let run = mock_file_system(Ok(text)).run(install_hook(
            Scope::Local,
            vec![(Stop, None)],
            Policy::default(),
        ));
        assert_eq!(run.trace.call_names(), ["resolve_paths", "read_file"]);
        let error = run.unwrap().unwrap_err().to_string();
        assert!(error.starts_with("/p/.claude/settings.local.json, line 2: "), "{error}");
    }
}

#[test]
fn options_filter_or_override_hook_events() {
    let events = [(PreToolUse, Some("Bash".to_owned()))];
    let resolve_events = |kind, args: &str| {
        let hook = HookDescriptor {
            event_kind: kind,
            events: &events,
            policy: Policy::default(),
            input_schema: EventKind::input_schema,
        };
        Options::parse(args.split_whitespace().map(String::from))?.resolve_subscriptions(&hook)
    };
    assert_eq!(resolve_events(None, "--event PreToolUse"), Ok(events.to_vec()));
    assert_eq!(resolve_events(None, "--event=Stop"), Ok(vec![(Stop, None)]));
    assert_eq!(resolve_events(None, "--matcher Edit"), Ok(vec![(PreToolUse, Some("Edit".into()))]));
    let resolve_session_start =
        |matcher| resolve_events(None, &format!("--event SessionStart --matcher {matcher}"));
    assert!(resolve_session_start("startup|resume").is_ok());
    assert!(
        resolve_session_start("Write|Edit")
            .unwrap_err()
            .to_string()
            .contains("can never match on SessionStart")
    );
    for invalid_args in ["--event Stop", "--event Lunch", "--scope", "--scope world", "user"] {
        assert!(
            matches!(resolve_events(Some(PreToolUse), invalid_args), Err(Error::Usage(_))),
            "{invalid_args}"
        );
    }
}
