//! Snapshots of the whole output of every command, and of the hook's responses.
//!
//! A scenario runs twice, in text and with `--json`, and both transcripts go into
//! `expected/NAME.snap`. After an intended change, run the tests with `INSTA_UPDATE=always` and
//! review the diff.

mod discipline;
mod fixture;
mod flywheel;
mod guardrails;
mod guidance;
mod hook;
mod released;
mod setup;
mod transcript;
mod workflows;

use pretty_assertions::assert_eq;

use self::transcript::Transcript;

/// Declares one test per scenario, and `SCENARIO_NAMES`.
macro_rules! scenarios {
    ($($name:ident => $scenario:path,)*) => {
        const SCENARIO_NAMES: &[&str] = &[$(stringify!($name)),*];

        $(#[test]
        fn $name() {
            assert_scenario(stringify!($name), $scenario);
        })*
    };
}

scenarios! {
    generate_harness => guidance::run_generate_harness,
    mode => guidance::run_mode,
    add_rule => guidance::run_add_rule,
    add_feature_doc => guidance::run_add_feature_doc,
    scope_rule => guidance::run_scope_rule,
    show_rules => guidance::run_show_rules,
    context => guidance::run_context,
    orient => guidance::run_orient,
    check => guardrails::run_check,
    verify => guardrails::run_verify,
    audit => guardrails::run_audit,
    ci_status => guardrails::run_ci_status,
    explain => guardrails::run_explain,
    new_skill => workflows::run_new_skill,
    new_command => workflows::run_new_command,
    new_agent => workflows::run_new_agent,
    run_skill => workflows::run_skill,
    spawn_reviewers => workflows::run_spawn_reviewers,
    fan_out => workflows::run_fan_out,
    learn => flywheel::run_learn,
    retro => flywheel::run_retro,
    harness_health => discipline::run_harness_health,
    stale_rules => discipline::run_stale_rules,
    debt_map => discipline::run_debt_map,
    smell => discipline::run_smell,
    touch_clean => discipline::run_touch_clean,
    install_plugin => setup::run_install_plugin,
    uninstall_plugin => setup::run_uninstall_plugin,
    completions => setup::run_completions,
    schema => setup::run_schema,
    usage_errors => setup::run_invalid_arguments,
    hook => hook::send_session_events,
    hook_commands => hook::send_shell_commands,
    hook_files => hook::send_file_tool_calls,
    hook_commit_gate => hook::send_commits,
    hook_invalid_input => hook::send_invalid_input,
}

/// Replacements for values that depend on the current date or the package version.
const FILTERS: [(&str, &str); 3] = [
    (r"\b\d{4,} days", "[AGE] days"),
    (r#"("\w*days\w*": )\d{4,}"#, "$1[AGE]"),
    (concat!(r#"(version |"version": ")"#, env!("CARGO_PKG_VERSION")), "$1[VERSION]"),
];

fn list_command_names() -> Vec<String> {
    bridle::cli::build_parser()
        .get_subcommands()
        .map(|command| command.get_name().to_owned())
        .collect()
}

fn assert_scenario(name: &str, scenario: fn(&mut Transcript)) {
    let transcript = Transcript::record_scenario(scenario);
    let command = name.replace('_', "-");
    if list_command_names().contains(&command) {
        let prompt = format!("$ bridle {command}");
        assert!(transcript.contains(&prompt), "scenario `{name}` does not run `{command}`");
    }
    insta::with_settings!({
        filters => FILTERS.to_vec(),
        snapshot_path => "expected",
        prepend_module_to_snapshot => false,
        omit_expression => true,
    }, {
        insta::assert_snapshot!(name, transcript);
    });
}

#[test]
fn every_command_has_a_scenario() {
    let mut uncovered = list_command_names();
    uncovered.retain(|command| !SCENARIO_NAMES.contains(&&*command.replace('-', "_")));
    assert_eq!(uncovered, [""; 0], "add these commands to `scenarios!`");
}
