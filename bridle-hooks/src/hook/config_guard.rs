//! Disabling a guard requires confirmation. Otherwise one config edit would bypass any denial.

use bridle_core::config::{self, Config};
use bridle_guards::{FileOperation, GuardContext, GuardFinding, PathChange};
use hooks::shell::Command;

use super::file_writes::writes_text;

/// Requires confirmation if the config text `edited` disables a guard that `current` enables.
pub(super) fn check_edit(current: &Config, edited: &str) -> Option<GuardFinding> {
    let edited = Config::parse(edited).ok()?;
    let (old_guards, new_guards) =
        (serde_json::to_value(current.guards).ok()?, serde_json::to_value(edited.guards).ok()?);
    let disabled = (old_guards.as_object()?.iter())
        .find(|&(name, value)| *value == true && new_guards[name] == false);
    let removes_checks = edited.checks.is_empty() && !current.checks.is_empty();
    let name =
        disabled.map(|(name, _)| name.as_str()).or(removes_checks.then_some("commit-gate"))?;
    Some(require_confirmation(format!(
        "This edit of {} disables the `{name}` guard.",
        config::PATH
    )))
}

/// Requires confirmation if `command` removes the config or writes `false` into it. This is a
/// heuristic, because the resulting text is unknown.
pub(super) fn check_command(
    current: &Config,
    command: &Command,
    guard_context: &GuardContext,
) -> Option<GuardFinding> {
    let is_config = |change: &PathChange| {
        command
            .resolve_path(&change.file)
            .is_some_and(|path| guard_context.strip_project_root(&path) == Some(config::PATH))
    };
    let removes_config = |change: &PathChange| {
        matches!(
            change.operation,
            FileOperation::Removed | FileOperation::RemovedRecursively | FileOperation::Moved
        ) && is_config(change)
    };
    let may_disable = writes_text(command, "false", is_config)
        || !current.checks.is_empty()
            && bridle_guards::list_changes(command).iter().any(removes_config);
    may_disable.then(|| {
        require_confirmation(format!("This change to {} may disable a guard.", config::PATH))
    })
}

fn require_confirmation(reason: String) -> GuardFinding {
    GuardFinding::ask("config", reason, "Only the user can approve that.")
}
