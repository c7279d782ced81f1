//! Mocks and step assertions for the tests of sagas that run checks.

use std::time::{Duration, SystemTime};

use bridle_core::change_set::ChangeSet;
use bridle_core::config::Config;
use bridle_harness::Harness;
use saga::NoState;
use saga::io::{Command, Output, now};
use saga::prelude::*;
use saga::test::{Mocks, Steps};

use super::process::{
    create_log, create_status_directory, read_log_excerpt, remove_status_directory,
};
use super::record::Tree;
use super::store::{read_tree, record_run};
use crate::io::change_set::read_change_set;
use crate::io::files::load_config;
use crate::io::harness::load_harness;
use crate::services::scan::scan_since;

/// Mocks every effect of `run_checks` except the config, the change set and the processes.
pub fn mock_check_effects(mocks: Mocks) -> Mocks {
    mocks
        .clock(SystemTime::UNIX_EPOCH)
        .on_any(|_: &read_tree| Ok(Some(Tree::new())))
        .on_any(|_: &load_harness| Harness::default())
        .on_any(|_: &scan_since| Ok(Default::default()))
        .on_any(|_: &create_log| Ok(Some("/tmp/check.log".into())))
        .on_any(|_: &create_status_directory| Ok("/tmp/status".into()))
        .on_any(|_: &remove_status_directory| ())
        .on_any(|_: &read_log_excerpt| "log".into())
        .on_any(|_: &record_run| Ok(Vec::new()))
}

/// Creates a config whose only check is `make test`.
pub fn create_config() -> Config {
    Config::parse("[[check]]\nkind = 'test'\nrun = 'make test'").unwrap()
}

/// Asserts that the config and the change set are loaded next, and replies with one new file.
#[track_caller]
pub fn expect_change_set_load<T: Send + 'static>(steps: &mut Steps<'_, NoState, T>) {
    steps.expect(Call(load_config("/p".into()))).reply(Ok(Some(create_config())));
    let changes = ChangeSet::new(None, Vec::new(), vec!["a.rs".into()]);
    steps.any_call::<read_change_set>().1.reply(Ok(changes));
}

/// Asserts the effects of `run_checks` for [`create_config`]. The check exits with `exit_code`.
#[track_caller]
pub fn expect_check_run<T: Send + 'static>(steps: &mut Steps<'_, NoState, T>, exit_code: i32) {
    steps.any_call::<read_tree>().1.reply(Ok(Some(Tree::new())));
    expect_change_set_load(steps);
    steps.any_call::<load_harness>().1.reply(Harness::default());
    steps.any_call::<scan_since>().1.reply(Ok(Default::default()));
    steps.any_call::<create_log>().1.reply(Ok(Some("/tmp/check.log".into())));
    steps.expect(Log::info("Running make test"));
    steps.expect(Call(now())).reply(SystemTime::UNIX_EPOCH);
    let (command, reply) = steps.named("Timeout").any_call::<Command>();
    assert_eq!(command.argv()[4..], ["/tmp/check.log", "-c", "make test"]);
    reply.reply(Ok(Output::failed(exit_code, "")));
    steps.expect(Call(now())).reply(SystemTime::UNIX_EPOCH + Duration::from_secs(2));
    if exit_code != 0 {
        steps.any_call::<read_log_excerpt>().1.reply("log".into());
    }
    steps.any_call::<record_run>().1.reply(Ok(Vec::new()));
}
