//! The commit gate: a commit requires passing checks in the working tree where it is made.

use bridle_guards::{CheckStatus, GuardFinding, IndexOperations, UncheckedCommit};
use hooks::shell::Command;
use saga::prelude::*;

use super::context::{HookContext, load_project_context};
use super::effects::find_directory_project;
use crate::services::checks::store::{load_check_verdict, read_staged};

/// Bounds the work for one line, since each directory may need a scan of a whole working tree.
const MAX_DIRECTORIES: usize = 16;

/// Runs the commit gate on `commands`.
///
/// Another worktree, a submodule or a nested repository is gated by its own checks, if any.
#[saga]
pub(super) async fn check_commits(
    context: &HookContext,
    commands: &[Command],
) -> Vec<GuardFinding> {
    let own_project = &context.guard_context.project;
    let (mut checked_roots, mut findings) = (Vec::new(), Vec::new());
    for directory in
        bridle_guards::list_commit_directories(commands).into_iter().take(MAX_DIRECTORIES)
    {
        let project = match directory.filter(|directory| *directory != own_project.root) {
            Some(directory) => yield_!(Call(find_directory_project(directory))),
            None => None,
        };
        let other = project.filter(|project| project.git != own_project.git);
        let root = other.as_ref().unwrap_or(own_project).root.clone();
        if checked_roots.contains(&root) {
            continue;
        }
        checked_roots.push(root);
        findings.extend(match other {
            Some(project) => {
                let other = yield_!(load_project_context(project));
                let findings = yield_!(check_working_tree(&other, commands));
                findings.into_iter().map(|finding| append_worktree_hint(finding, &other)).collect()
            }
            None => yield_!(check_working_tree(context, commands)),
        });
    }
    findings
}

#[saga]
async fn check_working_tree(context: &HookContext, commands: &[Command]) -> Vec<GuardFinding> {
    let HookContext { guard_context, config, .. } = context;
    let mut findings = Vec::new();
    if !config.guards.commit_gate || config.checks.is_empty() {
        return findings;
    }
    if let Some(gate) = bridle_guards::find_unchecked_commit(commands, guard_context) {
        let last_verdict = match gate {
            UncheckedCommit::CurrentTree => {
                yield_!(Call(load_check_verdict(
                    guard_context.project.root.clone(),
                    config.checks.clone()
                )))
            }
            UncheckedCommit::AfterChanges => CheckStatus::NotRun,
        };
        findings.extend(gate.check_status(&last_verdict));
    }
    if let Some(staging) = IndexOperations::from_commands(commands, guard_context) {
        findings.extend(match yield_!(Call(read_staged(guard_context.project.clone()))) {
            Ok(staged) => staging.check_staged_files(&staged, guard_context),
            Err(error) => Some(GuardFinding::ask(
                "commit-gate",
                format!("The staged files could not be compared with the checked files: {error}."),
                "Check that `git status` works, and commit again.",
            )),
        });
    }
    findings
}

fn append_worktree_hint(finding: GuardFinding, context: &HookContext) -> GuardFinding {
    let hint = format!("{} Work in {}.", finding.hint, context.get_root().display());
    GuardFinding { hint, ..finding }
}
