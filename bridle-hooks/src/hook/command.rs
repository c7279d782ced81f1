//! Checking a shell command line.

use bridle_guards::{FileOperation, GuardContext};
use bridle_rules::{Engine, RuleFilter, Violation};
use hooks::shell::Command;
use saga::prelude::*;

use super::effects::resolve_lookups;
use super::file_writes::{self, FileWrite, MAX_RESOLVED_PATHS};
use super::{
    GuardReport, HookContext, commit_gate, config_guard, context, fence, secrets, stop, violations,
};
use crate::services::scan::list_ancestor_directories;

/// Bounds the work for a line with very many violations, since one error is enough to deny it.
const MAX_VIOLATIONS: usize = 100;

/// Runs the guards, the rules, the fence and the commit gate on `line`.
#[saga]
pub async fn check_command_line(context: &HookContext, line: &str) -> GuardReport {
    let guards = context.config.guards;
    let commands =
        match hooks::shell::parse_commands(line, &context.guard_context.to_shell_context()) {
            Ok(commands) => commands,
            Err(cause) => {
                return GuardReport::from_findings(bridle_guards::check_parse_failure(
                    line, cause, guards,
                ));
            }
        };
    let mut guard_context = context.guard_context.clone();
    let lookups = bridle_guards::list_path_lookups(&commands);
    if !lookups.is_empty() {
        guard_context.resolved_paths = yield_!(Call(resolve_lookups(lookups)));
    }
    if guards.secrets {
        guard_context.secrets = yield_!(secrets::gather_secret_facts(&commands, &guard_context));
    }
    let mut report = GuardReport::from_findings(bridle_guards::check_commands(
        &commands,
        &guard_context,
        guards,
    ));
    let writes = file_writes::list_writes(&commands, &guard_context);
    report.findings.extend(yield_!(fence::check_writes(context, &writes)));
    let check_config =
        |command| config_guard::check_command(&context.config, command, &guard_context);
    report.findings.extend(commands.iter().find_map(check_config));

    // A plugin that was enabled mid-turn received no prompt event, and so has no baseline.
    let lacks_baseline = yield_!(stop::is_baseline_missing(context));
    let adds_suppression =
        commands.iter().any(|command| writes_suppression(command, &guard_context));
    let purpose =
        if lacks_baseline || adds_suppression { RuleFilter::All } else { RuleFilter::Commands };
    let nested = list_affected_directories(&commands, &writes, &guard_context);
    let engine = yield_!(context::load_engine(context, nested, purpose));
    if lacks_baseline {
        report.notices.extend(yield_!(stop::save_baseline(context, &engine)));
    }
    if guards.edits {
        let mut found = find_command_violations(&engine, &commands, &guard_context);
        found.extend(yield_!(find_protect_violations(&engine, &writes, &guard_context)));
        report.findings.extend(violations::build_findings("command", found));
        if adds_suppression && engine.has_file_checks() {
            report.findings.push(violations::build_suppression_finding(
                " the command writes one into a file.",
            ));
        }
        report.notices.extend(engine.list_known_problems().iter().map(violations::format_problem));
    }
    if guards.commit_gate {
        report.findings.extend(yield_!(commit_gate::check_commits(context, &commands)));
    }
    report
}

/// The subdirectories in which `commands` run or write, whose nested rules may apply.
fn list_affected_directories(
    commands: &[Command],
    writes: &[FileWrite],
    guard_context: &GuardContext,
) -> Vec<String> {
    let mut dirs: Vec<_> = commands.iter().filter_map(|command| command.dir.as_deref()).collect();
    dirs.dedup();
    let dirs = dirs
        .into_iter()
        .filter_map(|dir| guard_context.strip_project_root(dir))
        .filter(|dir| !dir.is_empty());
    let dirs: Vec<String> = dirs.take(MAX_RESOLVED_PATHS).map(|dir| format!("{dir}/")).collect();
    let files = writes
        .iter()
        .filter_map(|it| guard_context.strip_project_root(&it.path))
        .take(MAX_RESOLVED_PATHS);
    list_ancestor_directories(dirs.iter().map(String::as_str).chain(files))
}

fn find_command_violations(
    engine: &Engine,
    commands: &[Command],
    guard_context: &GuardContext,
) -> Vec<Violation> {
    let check_command = |command: &Command| {
        let dir = command.dir.as_deref().and_then(|dir| guard_context.strip_project_root(dir));
        engine.check_command(&command.words, dir.unwrap_or_default())
    };
    let mut found = truncate_violations(
        commands.iter().filter(|it| !it.words.is_empty()).flat_map(check_command),
    );
    // A wrapper and the command that it runs can both match.
    found.dedup_by(|current, previous| current.message == previous.message);
    found
}

#[saga]
async fn find_protect_violations(
    engine: &Engine,
    writes: &[FileWrite],
    guard_context: &GuardContext,
) -> Vec<Violation> {
    if writes.is_empty() || !engine.has_protect_entries() {
        return Vec::new();
    }
    let nested_paths = yield_!(file_writes::expand_directories(writes, guard_context));
    let direct_paths = writes
        .iter()
        .filter(|it| it.operation != FileOperation::CreatedDirectory)
        .map(|it| &it.path);
    let paths =
        direct_paths.chain(&nested_paths).filter_map(|path| guard_context.strip_project_root(path));
    truncate_violations(paths.flat_map(|path| engine.check_write(path)))
}

/// The first `MAX_VIOLATIONS` of `violations`. At most half are warnings, so errors always fit.
fn truncate_violations(violations: impl Iterator<Item = Violation>) -> Vec<Violation> {
    let mut warning_count = 0;
    let retained = violations.filter(|violation| {
        warning_count += usize::from(!violation.is_blocking());
        violation.is_blocking() || warning_count <= MAX_VIOLATIONS / 2
    });
    retained.take(MAX_VIOLATIONS).collect()
}

/// Whether `command` writes a suppression comment into the project. Such a write bypasses the edit
/// check, and the suppression would already apply at Stop.
fn writes_suppression(command: &Command, guard_context: &GuardContext) -> bool {
    file_writes::writes_text(command, "bridle:allow", |change| {
        command
            .resolve_path(&change.file)
            .is_none_or(|path| guard_context.strip_project_root(&path).is_some())
    })
}
