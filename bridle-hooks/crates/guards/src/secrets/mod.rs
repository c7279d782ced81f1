//! Detects commands that print the contents of dotenv files and private keys.
//!
//! Secrets are tracked through pipes, substitutions, variables and copies. Only a command whose
//! output would show one to the model is denied. Loading a secret into a program is allowed, and
//! passing one to a program that may print it requires confirmation.

mod inline;
mod masks;
mod names;
mod readers;
mod search;
mod taint;

use std::path::Path;

use bridle_core::secret::{is_secret, may_contain_credentials};
use bridle_shell::{Command, Input, Word};
pub use search::{LinePattern, Search, list_searches};
use taint::TaintTracker;

use super::context::{GuardContext, SearchOutcome};
use super::finding::{GuardFinding, format_reason, quote_truncated};

fn create_denial(reason: String) -> GuardFinding {
    let hint = "Secrets must not appear in the session. Read the example file for the names of \
                settings, test for one with `grep -q`, exclude the file from a search with \
                `--exclude` or a glob, or ask the user.";
    GuardFinding::deny("secrets", reason, hint)
}

/// Returns a finding if a tool would read a secret at `path`, which resolves to `canonical`.
pub fn check_file_read(
    path: &Path,
    canonical: &Path,
    has_credentials: bool,
) -> Option<GuardFinding> {
    let mut paths = [path, canonical].into_iter().map(Path::to_string_lossy);
    let secret = paths.find(|path| has_credentials || is_secret(path))?;
    Some(create_denial(format!("{} contains secrets.", quote_truncated(&secret))))
}

/// Returns the finding for a search with this `outcome`, if any.
pub fn check_search_outcome(outcome: &SearchOutcome) -> Option<GuardFinding> {
    match outcome {
        SearchOutcome::PrintsSecret(path) => {
            let path = quote_truncated(&path.to_string_lossy());
            Some(create_denial(format!(
                "This search prints a line of {path}, which contains secrets."
            )))
        }
        SearchOutcome::TimedOut => Some(GuardFinding::ask(
            "secrets",
            "The scan for secret files that this search would read timed out.",
            "Search a smaller directory, or list only file names with `-l`.",
        )),
        SearchOutcome::Clean | SearchOutcome::Partial => None,
    }
}

/// Lists the files that `command` reads, which must be resolved on disk.
pub fn list_read_files(command: &Command) -> Vec<Word> {
    let mut files = match (!command.has_no_arguments()).then(|| readers::classify_command(command))
    {
        None => Vec::new(),
        Some(Some(printed)) => printed.unwrap_or_default(),
        Some(None) => readers::list_secret_operands(command),
    };
    if matches!(command.program(), "cp" | "mv") {
        files.extend(
            command.args().iter().filter(|arg| may_contain_credentials(&arg.text)).cloned(),
        );
    }
    if let Input::File(file) = &command.input {
        files.push(Word::clone(file));
    }
    files
}

pub fn check_commands(commands: &[Command], context: &GuardContext) -> Option<GuardFinding> {
    let find_leak = |unknown_programs_print| {
        let mut tracker = TaintTracker::new(context, unknown_programs_print);
        commands
            .iter()
            .enumerate()
            .find_map(|(index, it)| Some((it, tracker.process_command(index, it)?)))
    };
    let Some((command, secret)) = find_leak(true) else {
        let timed_out =
            context.secrets.searches.values().find(|it| **it == SearchOutcome::TimedOut);
        return check_search_outcome(timed_out?);
    };
    Some(match find_leak(false) {
        Some((command, secret)) => create_denial(format_reason(
            command,
            &format!("shows the contents of {}", quote_truncated(&secret)),
        )),
        None => GuardFinding::ask(
            "secrets",
            format_reason(
                command,
                &format!("may print the contents of {}", quote_truncated(&secret)),
            ),
            "The file is passed to a program that bridle does not know. Redirect the program's output \
             to a file or to /dev/null, or let the user confirm that it prints no secret.",
        ),
    })
}
