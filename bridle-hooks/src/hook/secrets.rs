//! The secrets guard for tools that print file contents, and the disk reads that it needs.

use std::path::{Path, PathBuf};

use bridle_core::secret::may_contain_credentials;
use bridle_guards::{GuardContext, GuardFinding, LinePattern, Search, SearchOutcome, SecretScan};
use hooks::shell::Command;
use hooks::tool::{Grep, GrepMode};
use saga::prelude::*;

use super::HookContext;
use super::effects::resolve_path;
use crate::io::secrets::{evaluate_searches, filter_credential_files};

/// Runs the secrets guard on a Read of `path`.
#[saga]
pub(super) async fn check_read(context: &HookContext, path: &Path) -> Option<GuardFinding> {
    if !context.config.guards.secrets {
        return None;
    }
    let resolved = yield_!(Call(resolve_path(context.guard_context.project.cwd.join(path))));
    let credential_files = yield_!(find_credential_files(vec![resolved.canonical.clone()]));
    bridle_guards::check_file_read(path, &resolved.canonical, !credential_files.is_empty())
}

/// Runs the secrets guard on a Grep. The default `output_mode` prints only file names.
#[saga]
pub(super) async fn check_grep(context: &HookContext, grep: &Grep) -> Option<GuardFinding> {
    if grep.output_mode != Some(GrepMode::Content) || !context.config.guards.secrets {
        return None;
    }
    let cwd = &context.guard_context.project.cwd;
    let path = grep.path.as_deref().unwrap_or(Path::new(""));
    let root = match (path.strip_prefix("~"), &context.guard_context.home) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => cwd.join(path),
    };
    let pattern = LinePattern {
        regex: grep.pattern.clone(),
        ignores_case: grep.ignore_case == Some(true),
        is_multiline: grep.multiline == Some(true),
        is_inverted: false,
    };
    let globs = grep.glob.as_deref().unwrap_or_default();
    let search =
        Search::from_grep_tool(cwd.clone(), root.clone(), globs, grep.file_type.clone(), pattern);
    let mut outcomes = yield_!(Call(evaluate_searches(vec![search])));
    match outcomes.pop()? {
        SearchOutcome::Partial => bridle_guards::check_file_read(&root, &root, false),
        outcome => bridle_guards::check_search_outcome(&outcome),
    }
}

/// Reads the facts that the secrets guard needs for `commands`, whose paths are already resolved in
/// `guard_context`.
#[saga]
pub(super) async fn gather_secret_facts(
    commands: &[Command],
    guard_context: &GuardContext,
) -> SecretScan {
    let paths: Vec<_> = guard_context
        .resolved_paths
        .values()
        .flatten()
        .map(|resolved| resolved.canonical.clone())
        .collect();
    let credential_files = yield_!(find_credential_files(paths));
    let (indices, searches): (Vec<_>, Vec<_>) =
        bridle_guards::list_searches(commands, guard_context).into_iter().unzip();
    let mut outcomes = Vec::new();
    if !searches.is_empty() {
        outcomes = yield_!(Call(evaluate_searches(searches)));
    }
    SecretScan { credential_files, searches: indices.into_iter().zip(outcomes).collect() }
}

#[saga]
async fn find_credential_files(paths: Vec<PathBuf>) -> Vec<PathBuf> {
    let is_candidate = |path: &PathBuf| path.to_str().is_some_and(may_contain_credentials);
    let candidates: Vec<_> = paths.into_iter().filter(is_candidate).collect();
    if candidates.is_empty() {
        return candidates;
    }
    yield_!(Call(filter_credential_files(candidates)))
}
