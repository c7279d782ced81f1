//! The index check of the commit gate. Checks run on the working tree but a commit records the
//! index, so a stale file, whose staged and on-disk contents differ, would be committed unchecked.
//!
//! Omitting a checked file from a commit is allowed, as is staging a stale file again.

use std::path::{Path, PathBuf};

use bridle_shell::{Command, NameSet, Word};

use super::commit::{GUARD_NAME, is_project_commit, list_changed_paths};
use super::context::GuardContext;
use super::finding::{GuardFinding, quote_truncated};
use super::git::GitCommand;

/// A file whose entry in git's index differs from `HEAD`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StagedFile {
    /// Relative to the project's root.
    pub path: String,
    /// Whether the file on disk differs from that entry.
    pub is_stale: bool,
}

/// The index operations of a command line, up to its last commit of the existing index.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct IndexOperations(Vec<IndexOperation>);

#[derive(Debug, Clone, PartialEq, Eq)]
enum IndexOperation {
    /// This file changes on disk only. Directories never match: a formatter may change nothing.
    Rewrite(PathBuf),
    /// The files at or below this path are staged again or unstaged, and so are no longer stale.
    Synchronize(PathBuf),
    /// The index is committed.
    Commit,
}

impl IndexOperations {
    /// Extracts the operations of `commands`. Returns `None` if no commit can include a stale file.
    pub fn from_commands(commands: &[Command], context: &GuardContext) -> Option<Self> {
        let last_commit =
            commands.iter().rposition(|command| is_project_commit(command, context))?;
        let mut steps: Vec<IndexOperation> = commands[..=last_commit]
            .iter()
            .flat_map(|it| list_index_operations(it, context))
            .collect();
        steps.truncate(steps.iter().rposition(|step| *step == IndexOperation::Commit)? + 1);
        let operations = Self(steps);
        let rewrites = operations.0.iter().any(|step| matches!(step, IndexOperation::Rewrite(_)));
        (rewrites || operations.commits_stale_file(context.repository_root(), true))
            .then_some(operations)
    }

    fn commits_stale_file(&self, file: &Path, mut is_stale: bool) -> bool {
        self.0.iter().any(|step| {
            match step {
                IndexOperation::Rewrite(path) => is_stale |= file == path,
                IndexOperation::Synchronize(path) => is_stale &= !file.starts_with(path),
                IndexOperation::Commit => return is_stale,
            }
            false
        })
    }

    /// Returns a finding if a commit would include a stale version of one of the `staged` files.
    pub fn check_staged_files(
        &self,
        staged: &[StagedFile],
        context: &GuardContext,
    ) -> Option<GuardFinding> {
        let stale: Vec<&str> = (staged.iter())
            .filter(|file| {
                self.commits_stale_file(&context.project.root.join(&file.path), file.is_stale)
            })
            .map(|file| file.path.as_str())
            .collect();
        (!stale.is_empty()).then(|| {
            GuardFinding::deny(
                GUARD_NAME,
                format!(
                    "The staged contents differ from the working tree, so the commit would contain \
                     a version that `bridle check` does not check: {}.",
                    quote_truncated(&stale.join(", "))
                ),
                "`git add` those files. To commit only the staged version, run \
                 `git stash --keep-index`, then `bridle check`, commit, and `git stash pop`.",
            )
        })
    }
}

fn list_index_operations(command: &Command, context: &GuardContext) -> Vec<IndexOperation> {
    let Some(git) = GitCommand::parse(command) else {
        return list_changed_paths(command)
            .filter(|path| path.starts_with(context.repository_root()))
            .map(IndexOperation::Rewrite)
            .collect();
    };
    let sync_all = || vec![IndexOperation::Synchronize(context.repository_root().to_owned())];
    let sync_operands = || -> Vec<IndexOperation> {
        git.options
            .operands
            .iter()
            .map(|word| IndexOperation::Synchronize(get_pathspec_prefix(&git, word, context)))
            .collect()
    };
    let has_paths = !git.options.operands.is_empty() || git.has_option("--pathspec-from-file");
    let sync_operands_or_all =
        || if git.options.operands.is_empty() { sync_all() } else { sync_operands() };
    if is_project_commit(command, context) {
        let rewords =
            git.options.get_value("--fixup").is_some_and(|it| it.text.starts_with("reword:"));
        return match () {
            _ if git.has_option("-a --all") => sync_all(),
            _ if git.has_option("-i --include") => {
                [sync_operands_or_all(), vec![IndexOperation::Commit]].concat()
            }
            _ if has_paths || rewords || git.has_option("-o --only") => sync_operands(),
            _ => vec![IndexOperation::Commit],
        };
    }
    let is_other_repository = command.is_remote
        || git.resolve_directory().is_some_and(|dir| !dir.starts_with(context.repository_root()));
    match git.subcommand {
        _ if is_other_repository || git.is_dry_run() => Vec::new(),
        "add" | "stage" if git.has_option("-n -N --intent-to-add -p --patch") => Vec::new(),
        "add" | "stage" | "rm" | "restore" | "update-index" => sync_operands_or_all(),
        "checkout" if git.options.separator_index.is_some() => sync_operands(),
        // The operands of `reset` may be a commit or paths, so all files are assumed to be reset.
        "reset" if !git.has_option("--soft") => sync_all(),
        "stash" if !NameSet("list show drop").contains(git.options.get_operand(0)) => sync_all(),
        _ => Vec::new(),
    }
}

/// Returns the longest literal path prefix of all matches of `pathspec`.
fn get_pathspec_prefix(git: &GitCommand, pathspec: &Word, context: &GuardContext) -> PathBuf {
    let path = pathspec
        .to_normalized_path(git.resolve_directory().as_deref())
        .filter(|_| !pathspec.text.starts_with(':'));
    let relative =
        path.as_deref().and_then(|path| path.strip_prefix(context.repository_root()).ok());
    let parts = relative.into_iter().flatten();
    let literal_parts = parts.take_while(|part| !part.to_string_lossy().contains(['*', '?', '[']));
    literal_parts.fold(context.repository_root().to_owned(), |path, part| path.join(part))
}

#[cfg(test)]
mod tests {
    use bridle_core::project::Project;

    use super::*;

    /// `src/stale.py` was edited after staging. `src/fresh.py` is identical to its index entry.
    fn is_denied(line: &str) -> bool {
        let context = GuardContext::new(Project::from_root("/app"), None);
        let staged = [("src/stale.py", true), ("src/fresh.py", false)]
            .map(|(path, is_stale)| StagedFile { path: path.into(), is_stale });
        let commands = bridle_shell::parse_commands(line, &context.to_shell_context()).unwrap();
        IndexOperations::from_commands(&commands, &context)
            .and_then(|it| it.check_staged_files(&staged, &context))
            .is_some()
    }

    #[test]
    fn denies_commit_that_includes_stale_file() {
        for line in [
            "git commit -m x",
            "git commit --amend --no-edit",
            "bridle check && git commit -m 'add -a'",
            "git add docs src/fresh.py && git commit",
            "cd docs && git add . && git commit",
            "git add 'docs/*.md' && git commit",
            "git add -n . && git commit",
            "git -C /other add -A && git commit",
            "git commit -i src/fresh.py",
            "git commit -m one && git add -A && git commit -m two",
            "git reset --soft HEAD~ && git commit",
            "git add -A && sed -i s/a/b/ src/fresh.py && bridle check && git commit",
        ] {
            assert!(is_denied(line), "{line}");
        }
    }

    #[test]
    fn allows_commit_that_restages_or_omits_stale_file() {
        for line in [
            "git add -A && git commit",
            "git add -u; git commit",
            "git add . && git commit",
            "git -C src add stale.py && git commit",
            "git add '*.py' && git commit",
            "cd docs && git add :/ && git commit",
            "git add \"$file\" && git commit",
            "git diff --name-only | xargs git add && git commit",
            "git commit -am x",
            "git commit -m x src/fresh.py",
            "git commit --amend --only",
            "git commit --fixup=reword:HEAD",
            "git commit -i src/stale.py",
            "git commit -m one src/stale.py && git commit -m two",
            "git restore --staged src/stale.py && git commit",
            "git reset && git add src/fresh.py && git commit",
            "git stash --keep-index && bridle check && git commit",
            "sed -i s/a/b/ src/fresh.py && bridle check && git add src && git commit",
            "git add -A && prettier --write . && mkdir -p src && bridle check && git commit",
            "git -C /other commit",
            "git commit --dry-run",
        ] {
            assert!(!is_denied(line), "{line}");
        }
    }
}
