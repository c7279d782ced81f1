//! Any bytes are parsed as an event, and any tool call is answered, never with `allow`.
//!
//! Every effect is mocked, so no path in the input reaches the disk.

#![no_main]

use bridle::hook::effects::{
    find_directory_project, find_file_project, find_project, get_home_directory, read_edited_file,
    resolve_lookups, resolve_path,
};
use bridle::hook::session_store::{
    has_snapshot, load_removed_fingerprints, save_removed_fingerprints,
};
use bridle::io::files::load_config;
use bridle::io::harness::{find_agent, find_agent_error, load_rules_for};
use bridle::io::secrets::{evaluate_searches, filter_credential_files};
use bridle_core::project::Project;
use bridle_guards::{ResolvedPath, ResolvedPaths, SearchOutcome};
use hooks::{Event, HookEvent, Payload, Verdict};
use saga::test::Mocks;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Ok(event) = Payload::parse(input).and_then(Event::from_payload) else { return };
    if !matches!(event, Event::PreToolUse(_) | Event::PreSkillShellCommand(_)) {
        return;
    }
    let run = Mocks::new()
        .on_any(|_: &find_project| Project::from_root("/home/user/project"))
        .on_any(|_: &get_home_directory| Some("/home/user".into()))
        .on_any(|_: &load_config| Ok(None))
        .on_any(|_: &load_rules_for| Vec::new())
        .on_any(|_: &find_directory_project| None)
        .on_any(|_: &find_file_project| None)
        .on_any(|_: &has_snapshot| true)
        .on_any(|_: &load_removed_fingerprints| Vec::new())
        .on_any(|_: &save_removed_fingerprints| Ok(()))
        .on_any(|_: &find_agent| None)
        .on_any(|_: &filter_credential_files| Vec::new())
        .on_any(|call: &evaluate_searches| vec![SearchOutcome::Clean; call.searches.len()])
        .on_any(|_: &find_agent_error| None)
        .on_any(|_: &resolve_lookups| ResolvedPaths::new())
        .on_any(|call: &resolve_path| ResolvedPath { canonical: call.path.clone(), exists: true })
        .on_any(|_: &read_edited_file| Some("alpha\r\nbéta\n".into()))
        .run(bridle::hook::handle_event(event));
    assert!(!matches!(run.unwrap().verdict(), Some(Verdict::Allow)));
});
