//! The commit gate, which denies committing a tree on which `bridle check` has not run.

use std::path::PathBuf;

use bridle_shell::{Command, NameSet, Options, Word};

use super::changes::{FileOperation, list_changes};
use super::context::GuardContext;
use super::finding::{GuardFinding, quote_truncated};
use super::git::GitCommand;

pub const GUARD_NAME: &str = "commit-gate";

/// The result of `bridle check` for the current working tree.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum CheckStatus {
    /// Every check passed, or was not needed.
    Passed,
    /// The commands of the checks that failed.
    Failed(Vec<String>),
    /// At least one check has not run on this tree.
    NotRun,
}

/// A commit in this project that is not conditional on a preceding `bridle check`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum UncheckedCommit {
    /// The command line commits the current tree.
    CurrentTree,
    /// The command line changes files before it commits, so earlier check results do not apply.
    AfterChanges,
}

/// Returns the kind of the last unchecked commit in `commands`, if there is one.
pub fn find_unchecked_commit(
    commands: &[Command],
    context: &GuardContext,
) -> Option<UncheckedCommit> {
    // `checked[i]`: whether the success of command `i` implies that the tree passed the checks.
    let mut checked: Vec<bool> = Vec::with_capacity(commands.len());
    let mut last_change = None;
    let mut unchecked_commit = None;
    for (index, command) in commands.iter().enumerate() {
        let is_fresh = |&after: &usize| last_change.is_none_or(|changed| changed < after);
        let follows_check =
            command.prerequisite.filter(is_fresh).is_some_and(|after| checked[after]);
        if !follows_check && is_project_commit(command, context) {
            unchecked_commit = Some(if last_change.is_some() {
                UncheckedCommit::AfterChanges
            } else {
                UncheckedCommit::CurrentTree
            });
        }
        let is_check = is_full_check(command, context);
        let changes_tree = !is_check && changes_tree(command, context);
        last_change = if changes_tree { Some(index) } else { last_change };
        checked.push(is_check || follows_check && !changes_tree);
    }
    unchecked_commit
}

/// Lists the working directory of each commit in `commands`, with `None` for an unknown one.
pub fn list_commit_directories(commands: &[Command]) -> Vec<Option<PathBuf>> {
    let mut directories: Vec<_> =
        commands.iter().filter_map(parse_commit).map(|git| git.resolve_directory()).collect();
    directories.dedup();
    directories
}

fn parse_commit(command: &Command) -> Option<GitCommand<'_>> {
    GitCommand::parse(command)
        .filter(|git| git.is_subcommand("commit") && !git.is_dry_run() && !command.is_remote)
}

pub fn is_project_commit(command: &Command, context: &GuardContext) -> bool {
    parse_commit(command).is_some_and(|git| {
        git.resolve_directory().is_none_or(|dir| dir.starts_with(context.repository_root()))
    })
}

fn is_full_check(command: &Command, context: &GuardContext) -> bool {
    command.program() == "bridle" && {
        let options = Options::parse(command.args(), "-C --only --since --jobs");
        let dir = options
            .get_value("-C")
            .map_or(command.dir.as_deref().map(Into::into), |dir| command.resolve_path(dir));
        let is_in_project = dir.is_none_or(|dir| dir.starts_with(context.repository_root()));
        is_in_project
            && options.get_operand(0) == "check"
            && !options.contains("--only --dry-run -h --help")
    }
}

fn changes_tree(command: &Command, context: &GuardContext) -> bool {
    let is_in_tree = |path: PathBuf| {
        context.strip_project_root(&path).is_some_and(|path| !path.starts_with(".git/"))
    };
    GitCommand::parse(command).map_or_else(|| rewrites_files(command), |git| applies_changes(&git))
        || list_changed_paths(command).any(is_in_tree)
}

/// Lists the paths that `command` changes, except new directories, which git does not track.
pub fn list_changed_paths(command: &Command) -> impl Iterator<Item = PathBuf> {
    let changes = list_changes(command)
        .into_iter()
        .filter(|change| change.operation != FileOperation::CreatedDirectory);
    changes.filter_map(|change| command.resolve_path(&change.file))
}

/// Whether `command` is a formatter, a fixer or `patch`, which can change files it does not name.
fn rewrites_files(command: &Command) -> bool {
    let options = Options::parse(command.args(), "");
    let task = options.get_operand(usize::from(options.get_operand(0) == "run"));
    let task_runners =
        NameSet("cargo go ruff deno dotnet dart mix terraform zig npm pnpm yarn bun make just");
    let rewrites = options.contains("--fix --write")
        || NameSet("patch black isort rustfmt").contains(command.program())
        || task_runners.contains(command.program()) && NameSet("fmt format fix").contains(task);
    let is_read_only_flag =
        |arg: &Word| NameSet("--check -check --dry-run --diff").contains(&arg.text);
    rewrites && !command.args().iter().any(is_read_only_flag)
}

fn applies_changes(git: &GitCommand) -> bool {
    git.is_subcommand("merge pull rebase cherry-pick revert am")
        || git.is_subcommand("apply") && !git.has_option("--check --stat --cached")
        || git.is_subcommand("stash") && NameSet("pop apply").contains(git.options.get_operand(0))
        || git.is_subcommand("stash") && git.has_option("-k --keep-index")
}

impl UncheckedCommit {
    /// Returns the finding for this commit, given the check `status` of the current tree.
    pub fn check_status(self, status: &CheckStatus) -> Option<GuardFinding> {
        match (self, status) {
            (Self::AfterChanges, _) => Some(GuardFinding::deny(
                GUARD_NAME,
                "This command changes files and then commits them, so `bridle check` has not run \
                 on the result.",
                "Make the changes first, then run `bridle check && git commit ...`.",
            )),
            (Self::CurrentTree, CheckStatus::NotRun) => Some(GuardFinding::deny(
                GUARD_NAME,
                "`bridle check` has not run on the current files.",
                "Run `bridle check`, fix what it reports, and commit again. \
                 `bridle check && git commit ...` does both.",
            )),
            (Self::CurrentTree, CheckStatus::Failed(failed)) => Some(GuardFinding::ask(
                GUARD_NAME,
                format!(
                    "`bridle check` failed on these files: {}.",
                    quote_truncated(&failed.join("; "))
                ),
                "Fix the failures and run it again, unless the user wants to commit despite them.",
            )),
            (Self::CurrentTree, CheckStatus::Passed) => None,
        }
    }
}
