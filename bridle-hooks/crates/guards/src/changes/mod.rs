//! Derives the files that a command changes from its arguments and redirections.

mod git;
mod inline;
mod programs;
#[cfg(test)]
mod tests;
mod types;

use bridle_shell::{Command, InlineCode};
pub(crate) use inline::has_write_mode;
use types::create_changes;
pub use types::{FileOperation, PathChange};

use super::git::GitCommand;

/// Lists the changes that `command` makes to files.
pub fn list_changes(command: &Command) -> Vec<PathChange> {
    let redirected = command.redirections.iter().map(|redirection| PathChange {
        file: redirection.file.clone(),
        operation: match redirection.appends {
            true => FileOperation::Appended,
            false => FileOperation::Replaced { is_stdout: redirection.is_stdout },
        },
    });
    let mut changes = list_program_changes(command);
    changes.extend(redirected);
    // For most programs, `-` means standard output.
    changes.retain(|PathChange { file, .. }| file.text != "-" && !file.text.starts_with("/dev/"));
    changes
}

fn list_program_changes(command: &Command) -> Vec<PathChange> {
    if command.has_no_arguments() {
        return Vec::new();
    }
    let changes = GitCommand::parse(command).map(|git| git::list_changes(&git));
    let changes = changes.or_else(|| programs::list_changes(command));
    changes
        .or_else(|| InlineCode::from_command(command).map(|code| inline::list_changes(&code)))
        .unwrap_or_default()
}

/// Filters out wrappers that have no redirections, since only their children have effects.
pub fn skip_wrappers(commands: &[Command]) -> impl Iterator<Item = &Command> {
    commands.iter().filter(|command| !command.is_wrapper || !command.redirections.is_empty())
}
