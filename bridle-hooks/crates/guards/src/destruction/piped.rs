//! Detects pipelines that pass a list of uncommitted changes to a command that discards them.

use std::collections::HashMap;

use bridle_shell::{Command, Input, Output, Word};

use super::discard::{DataLoss, EDITS, UNTRACKED, create_confirmation};
use crate::finding::GuardFinding;
use crate::git::GitCommand;

pub(super) fn check_pipelines(commands: &[Command]) -> Option<GuardFinding> {
    let mut losses = HashMap::new();
    commands.iter().find_map(|command| {
        let git = GitCommand::parse(command);
        if let Output::Channel(channel) = command.output {
            let output_loss = match (&git, &command.input) {
                (Some(git), _) => classify_listing(git),
                (None, Input::Channel(input)) => {
                    losses.get(input).copied().filter(|_| preserves_file_list(command))
                }
                (None, _) => None,
            };
            losses.extend(output_loss.map(|loss| (channel, loss)));
        }
        let loss = match (git, &command.input) {
            (Some(git), Input::Channel(channel))
                if git.is_subcommand("apply") && git.has_option("-R --reverse") =>
            {
                losses.get(channel).filter(|_| !git.has_option("--cached --check"))?
            }
            _ if command.program() == "rm" => command
                .args()
                .iter()
                .flat_map(|arg| arg.channels())
                .find_map(|it| losses.get(it))?,
            _ => return None,
        };
        Some(create_confirmation(command, *loss))
    })
}

/// Returns the loss from discarding everything that `git` prints, if it lists uncommitted work.
fn classify_listing(git: &GitCommand) -> Option<DataLoss> {
    let is_whole_tree = git.options.operands.iter().all(|it| it.text == "HEAD");
    match git.subcommand {
        _ if !is_whole_tree => None,
        "ls-files" if git.has_option("-o --others") => Some(UNTRACKED),
        "ls-files" if git.has_option("-d --deleted -i --ignored") => None,
        "ls-files" | "diff" | "status" => Some(EDITS),
        _ => None,
    }
}

/// Whether `command` only reformats a file list, or selects the untracked files from a status.
fn preserves_file_list(command: &Command) -> bool {
    let is_untracked = |arg: &Word| arg.text.replace('\\', "").contains("??");
    match command.program() {
        "cut" | "tr" | "sort" | "uniq" => true,
        "awk" if command.args().iter().any(|arg| arg.text.starts_with('{')) => true,
        "grep" | "awk" | "sed" => command.args().iter().any(is_untracked),
        _ => false,
    }
}
