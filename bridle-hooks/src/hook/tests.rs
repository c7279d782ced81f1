use bridle_core::config::Config;
use bridle_core::error::Error;
use bridle_core::project::Project;
use bridle_guards::{ResolvedPath, ResolvedPaths};
use bridle_harness::Harness;
use bridle_rules::RuleFilter;
use bridle_rules::fixtures::{create_logging_rule, find_logging_violations};
use hooks::prelude::*;
use pretty_assertions::assert_eq;
use saga::test::{Mocks, Steps};
use saga::{NoState, Saga};

use super::effects::{
    find_file_project, find_project, get_home_directory, read_edited_file, resolve_lookups,
    resolve_path,
};
use super::handle_event;
use super::session_store::{
    has_snapshot, increment_counters, load_removed_fingerprints, load_snapshot, load_turn_start,
    save_removed_fingerprints,
};
use crate::io::files::load_config;
use crate::io::harness::{load_harness, load_rules_for};
use crate::services::scan::{Scan, Snapshot, scan_since_snapshot};

/// Mocks a project with `config`, a rule against `console.log`, and one violation in every file.
fn mock_project(config: &'static str) -> Mocks {
    Mocks::new()
        .on_any(|_: &find_project| Project::from_root("/p"))
        .on_any(|_: &find_file_project| Some(Project::from_root("/p")))
        .on_any(|_: &get_home_directory| None)
        .on_any(move |_: &load_config| Config::parse(config).map(Some))
        .on_any(|_: &load_rules_for| vec![create_logging_rule()])
        .on_any(|_: &has_snapshot| true)
        .on_any(|call: &resolve_path| ResolvedPath { canonical: call.path.clone(), exists: true })
        .on_any(|_: &read_edited_file| Some(b"console.log(1);\r\nlet a;\r\n".to_vec()))
        .on_any(|_: &load_removed_fingerprints| Vec::new())
}

fn handle_tool_call(tool: impl Into<Tool>) -> Saga<'static, Answer> {
    handle_event(PreToolUse::of(tool).into())
}

/// Starts `saga` and asserts the effects that load the context, which every event begins with.
fn start_steps(saga: Saga<'static, Answer>) -> Steps<'static, NoState, Answer> {
    let mut steps = Steps::new(saga);
    steps.any_call::<find_project>().1.reply(Project::from_root("/p"));
    steps.expect(Call(get_home_directory())).reply(None);
    steps.expect(Call(load_config("/p".into()))).reply(Ok(None));
    steps
}

/// Runs a Stop event up to the loaded rules, with `snapshot` as the result of loading the baseline.
fn start_stop_steps(snapshot: Result<Option<Snapshot>, Error>) -> Steps<'static, NoState, Answer> {
    let json = br#"{"hook_event_name":"Stop","session_id":"one","transcript_path":"/t","cwd":"/p","stop_hook_active":false}"#;
    let mut steps = start_steps(handle_event(
        hooks::Payload::parse(json).and_then(Event::from_payload).unwrap(),
    ));
    steps.any_call::<load_snapshot>().1.reply(snapshot);
    let harness = Harness { rules: vec![create_logging_rule()], ..Harness::default() };
    steps.expect(Call(load_harness("/p".into()))).reply(harness);
    steps
}

#[test]
fn harmless_command_loads_only_the_config_and_command_rules() {
    let mut steps = start_steps(handle_tool_call(tool::Bash::new("cargo test && git commit -m x")));
    steps.any_call::<has_snapshot>().1.reply(true);
    steps.expect(Call(load_rules_for("/p".into(), vec![], RuleFilter::Commands))).reply(vec![]);
    assert_eq!(steps.finish().unwrap(), Answer::no_opinion());
}

#[test]
fn edit_saves_removed_fingerprints_only_if_it_is_not_denied() {
    for (content, is_denied) in [("let a;\n", false), ("console.log(1);\nconsole.log(2);\n", true)]
    {
        let path = std::path::PathBuf::from("/p/src/a.ts");
        let mut steps = start_steps(handle_tool_call(tool::Write::new(&path, content)));
        steps
            .expect(Call(resolve_path(path.clone())))
            .reply(ResolvedPath { canonical: path.clone(), exists: true });
        steps
            .expect(Call(read_edited_file(path.clone())))
            .reply(Some(b"console.log(1);\n".to_vec()));
        steps.expect(Call(find_file_project(path))).reply(Some(Project::from_root("/p")));
        let load_rules = load_rules_for("/p".into(), vec!["src/".into()], RuleFilter::All);
        steps.expect(Call(load_rules)).reply(vec![create_logging_rule()]);
        steps.any_call::<load_removed_fingerprints>().1.reply(Vec::new());
        if !is_denied {
            let (call, reply) = steps.any_call::<save_removed_fingerprints>();
            assert_eq!(call.fingerprints.len(), 1);
            reply.reply(Ok(()));
        }
        assert_eq!(steps.finish().unwrap().refusal().is_some(), is_denied);
    }
}

#[test]
fn stop_blocks_only_while_a_counter_is_below_the_limit() {
    for is_below_limit in [true, false] {
        let mut steps = start_stop_steps(Ok(Some(Snapshot::default())));
        let violations = find_logging_violations("src/a.ts", "console.log(1);\n");
        steps.any_call::<scan_since_snapshot>().1.reply(Ok(Scan { violations, ..Scan::default() }));
        steps.any_call::<load_turn_start>().1.reply(None);
        let (call, reply) = steps.any_call::<increment_counters>();
        assert_eq!((call.keys.len(), call.limit), (1, 2));
        reply.reply(Ok(vec![is_below_limit]));
        assert_eq!(steps.finish().unwrap().refusal().is_some(), is_below_limit);
    }
}

#[test]
fn stop_reports_an_unreadable_baseline_without_scanning() {
    let error = Error::from_io("read", "snapshot.json", &std::io::Error::other("EIO"));
    let expected = "bridle: cannot read snapshot.json: EIO. Changes made through the shell are not checked in this turn.";
    assert_eq!(start_stop_steps(Err(error)).finish().unwrap().shown_message(), Some(expected));
}

#[test]
fn edit_is_denied_only_for_added_violations() {
    let send_edit = |new| {
        mock_project("")
            .run(handle_tool_call(tool::Edit::new("/p/src/a.ts", "(1);\nlet a;", new)))
            .unwrap()
    };
    assert_eq!(send_edit("(1);\nlet b;"), Answer::no_opinion());
    assert!(send_edit("(1);\nconsole.log(2);").refusal().unwrap().contains("src/a.ts:2"));
}

#[test]
fn invalid_config_keeps_guards_enabled_and_is_reported_once() {
    let response =
        mock_project("[guards").run(handle_tool_call(tool::Read::new("/p/.env"))).unwrap();
    assert!(response.refusal().unwrap().contains("secrets"));
    assert!(response.shown_message().unwrap().contains("bridle.toml:1"));

    let reported = mock_project("[guards").on_any(|_: &increment_counters| Ok(vec![false]));
    assert_eq!(
        reported.run(handle_tool_call(tool::Read::new("/p/a"))).unwrap(),
        Answer::no_opinion()
    );
}

#[test]
fn only_disabling_a_guard_requires_confirmation() {
    let send_write = |config, new| {
        mock_project(config)
            .run(handle_tool_call(tool::Write::new("/p/.claude/bridle.toml", new)))
            .unwrap()
    };
    assert!(matches!(send_write("", "guards.secrets = false").verdict(), Some(Verdict::Ask(_))));
    assert_eq!(send_write("guards.secrets = false", ""), Answer::no_opinion());
}

#[test]
fn disabling_a_guard_through_the_shell_requires_confirmation() {
    let requires_confirmation = |line| {
        let project = mock_project("").on_any(|_: &resolve_lookups| ResolvedPaths::new());
        let answer = project.run(handle_tool_call(tool::Bash::new(line))).unwrap();
        matches!(answer.verdict(), Some(Verdict::Ask(_)))
    };
    assert!(requires_confirmation("echo 'guards.secrets = false' >> .claude/bridle.toml"));
    assert!(requires_confirmation("sed -i s/true/false/ .claude/bridle.toml"));
    assert!(!requires_confirmation("grep false .claude/bridle.toml"));
    assert!(!requires_confirmation("echo 'debug = false' >> app.toml"));
}
