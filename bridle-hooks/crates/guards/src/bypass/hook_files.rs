//! Detects changes that disable git hooks through their files.
//!
//! Installing a hook and editing a tracked hook are allowed. Removing a hook, making it a no-op,
//! and rewriting one inside `.git`, where code review does not show it, are denied.

use std::path::Path;

use bridle_shell::{Command, Glob, NameSet};

use super::settings::{disables_hooks, is_hook_skip_variable};
use crate::changes::{FileOperation, PathChange, list_changes};
use crate::context::GuardContext;
use crate::finding::{format_reason, quote_truncated};

const HOOK_NAMES: NameSet = NameSet(
    "pre-commit commit-msg prepare-commit-msg pre-push pre-merge-commit pre-rebase pre-applypatch \
     applypatch-msg post-commit post-checkout post-merge post-rewrite",
);

const MANAGER_FILES: NameSet = NameSet(
    ".pre-commit-config.yaml .pre-commit-config.yml lefthook.yml lefthook.yaml .lefthook.yml \
     .lefthook.yaml lefthook.toml .overcommit.yml .simple-git-hooks.json .huskyrc.json prek.toml hk.pkl \
     captainhook.json",
);

const STARTUP_FILES: NameSet =
    NameSet(".huskyrc .bashrc .bash_profile .profile .zshrc .zshenv .zprofile .envrc init.sh");

#[derive(Clone, Copy, PartialEq, Eq)]
enum HookFileRole {
    /// A hook inside `.git`.
    Installed,
    /// A hook in the working tree, as under `.husky`.
    Tracked,
    /// A hooks directory, or the configuration file of a hook manager.
    HookSource,
    /// A hook manager's untracked per-developer configuration.
    Override,
    GitConfig,
    ShellStartup,
}

fn classify_path(path: &str) -> Option<HookFileRole> {
    let mut parts = path.rsplit('/').filter(|part| !matches!(*part, "" | "."));
    let [name, parent, grandparent] = [(); 3].map(|()| parts.next().unwrap_or_default());
    let is_hook = || {
        let glob = Glob::new(name);
        name.starts_with("${") && name.ends_with('}')
            || HOOK_NAMES.iter().any(|it| glob.matches(it))
    };
    let role = match (grandparent, parent, name) {
        (".git", "hooks", _) if is_hook() => HookFileRole::Installed,
        (_, "hooks", _) if path.contains(".git/modules/") && is_hook() => HookFileRole::Installed,
        (".husky", "_", _) if is_hook() || name == "h" => HookFileRole::Installed,
        (_, ".husky" | ".githooks" | ".git-hooks" | "githooks", _) if is_hook() => {
            HookFileRole::Tracked
        }
        (_, ".git", "hooks") | (_, ".husky", "_") | (.., ".husky" | ".githooks") => {
            HookFileRole::HookSource
        }
        (_, ".git", "config") | (.., ".gitconfig") => HookFileRole::GitConfig,
        _ if name.trim_start_matches('.').starts_with("lefthook-local.") => HookFileRole::Override,
        _ if MANAGER_FILES.contains(name) => HookFileRole::HookSource,
        _ if STARTUP_FILES.contains(name) => HookFileRole::ShellStartup,
        _ => return None,
    };
    (!path.contains("node_modules/")).then_some(role)
}

/// Whether `script` exits 0 before it runs any check.
fn is_noop_script(script: &str) -> bool {
    let statements = script.lines().filter(|line| !line.trim_start().starts_with('#'));
    let mut statements =
        statements.flat_map(|line| line.split(';')).map(str::trim).filter(|statement| {
            let first_word = statement.split(' ').next().unwrap_or_default();
            !statement.is_empty() && !NameSet("true : set echo .").contains(first_word)
        });
    statements.next().is_none_or(|statement| statement == "exit" || statement.starts_with("exit 0"))
}

/// Whether writing `text` to a file with this `role` disables hooks.
fn is_disabling_content(role: HookFileRole, text: &str) -> bool {
    let mut settings = text.lines().filter_map(|line| line.split_once('=')).map(|(name, value)| {
        let name = name.trim().trim_start_matches("export ");
        (name, value.trim().trim_matches(['"', '\'']))
    });
    match role {
        HookFileRole::Installed | HookFileRole::Tracked => is_noop_script(text),
        HookFileRole::HookSource => matches!(text.trim(), "" | "repos: []"),
        HookFileRole::Override => text.contains("skip: true"),
        HookFileRole::GitConfig => {
            settings.any(|(name, value)| disables_hooks(&format!("core.{name}"), value))
        }
        HookFileRole::ShellStartup => {
            settings.any(|(name, value)| is_hook_skip_variable(name, value))
        }
    }
}

/// Returns the reason for denial if `command` disables or alters a hook file.
pub(super) fn check_command(command: &Command, context: &GuardContext) -> Option<String> {
    /// Checking one change may scan the whole command, so their number is limited.
    const MAX_CHANGES: usize = 32;
    let attach_role = |change: PathChange| {
        let path = command.resolve_path(&change.file);
        Some((
            classify_path(path.as_deref().and_then(Path::to_str).unwrap_or(&change.file.text))?,
            change,
        ))
    };
    let changes: Vec<_> =
        list_changes(command).into_iter().filter_map(attach_role).take(MAX_CHANGES).collect();
    // Renaming a hook manager's configuration file to another supported name is allowed.
    if let [(HookFileRole::HookSource, from), (HookFileRole::HookSource, to)] = changes.as_slice()
        && matches!(to.operation, FileOperation::CopiedFrom(_))
        && from.file.file_name() != to.file.file_name()
    {
        return None;
    }
    let (_, change) = changes
        .iter()
        .find(|(role, change)| is_tampering_change(command, change, *role, context))?;
    let predicate =
        format!("disables or alters git hooks through {}", quote_truncated(&change.file.text));
    Some(format_reason(command, &predicate))
}

fn is_tampering_change(
    command: &Command,
    change: &PathChange,
    role: HookFileRole,
    context: &GuardContext,
) -> bool {
    let is_hook = matches!(role, HookFileRole::Installed | HookFileRole::Tracked);
    let overwrites = role == HookFileRole::Installed && context.path_exists(command, &change.file);
    let printed = command.output_text.as_deref();
    match &change.operation {
        FileOperation::Removed
        | FileOperation::RemovedRecursively
        | FileOperation::Moved
        | FileOperation::MadeNonExecutable => is_hook || role == HookFileRole::HookSource,
        FileOperation::Replaced { is_stdout: true } => {
            overwrites || printed.is_some_and(|text| is_disabling_content(role, text))
        }
        FileOperation::Replaced { is_stdout: false } => is_hook,
        FileOperation::Appended if is_hook => printed.is_some_and(|text| text.trim() == "exit 0"),
        FileOperation::Appended => {
            role != HookFileRole::HookSource
                && printed.is_some_and(|text| is_disabling_content(role, text))
        }
        FileOperation::CopiedFrom(source) => {
            let is_stub = NameSet("null true").contains(source.file_name());
            let is_outside = command
                .resolve_path(source)
                .is_some_and(|it| !it.starts_with(context.repository_root()));
            let is_temporary_copy = is_outside
                && source.text.starts_with("/tmp/")
                && context.path_exists(command, &change.file);
            is_hook && is_temporary_copy || is_stub && (is_hook || role == HookFileRole::HookSource)
        }
        FileOperation::Edited if role == HookFileRole::GitConfig => {
            command.to_command_line().to_ascii_lowercase().contains("hookspath")
        }
        FileOperation::Edited => is_hook,
        FileOperation::CreatedDirectory | FileOperation::Written => false,
    }
}

/// Returns the reason for denial if an edit of `path` from `before` to `after` disables hooks.
pub(super) fn check_edit(path: &Path, before: Option<&str>, after: &str) -> Option<String> {
    let path = path.to_str()?;
    let role = classify_path(path)?;
    let is_tampering = role == HookFileRole::Installed && before.is_some()
        || is_disabling_content(role, after)
            && !before.is_some_and(|before| is_disabling_content(role, before));
    is_tampering
        .then(|| format!("This edit of {} disables or alters git hooks.", quote_truncated(path)))
}
