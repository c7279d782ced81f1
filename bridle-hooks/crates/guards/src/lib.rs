//! The built-in guards: pure functions that detect harmful commands in a parsed command line.
//!
//! - A guard checks the effects of a command. Text that only mentions a command never matches.
//! - An unknown value never causes a finding, because users disable guards with false positives.
//! - The guards are not a sandbox: they miss scripts on disk and commands built at run time.

mod bypass;
mod changes;
mod commit;
mod context;
mod destruction;
mod finding;
mod git;
mod parse_failure;
mod secrets;
mod staging;
#[cfg(test)]
mod tests;

use bridle_core::config::Guards;
use bridle_shell::Command;
pub use bypass::check_hook_file_edit;
use changes::skip_wrappers;
pub use changes::{FileOperation, PathChange, list_changes};
pub use commit::{CheckStatus, UncheckedCommit, find_unchecked_commit, list_commit_directories};
pub use context::{
    GuardContext, PathLookup, ResolvedPath, ResolvedPaths, SearchOutcome, SecretScan,
};
pub use finding::{Decision, GuardFinding};
pub use parse_failure::check_parse_failure;
pub use secrets::{LinePattern, Search, check_file_read, check_search_outcome, list_searches};
pub use staging::{IndexOperations, StagedFile};

/// Runs the `enabled` guards on `commands` and returns their findings.
pub fn check_commands(
    commands: &[Command],
    context: &GuardContext,
    enabled: Guards,
) -> Vec<GuardFinding> {
    let mut findings = Vec::new();
    if enabled.bypass {
        findings.extend(bypass::check_commands(commands, context));
    }
    if enabled.destruction {
        findings.extend(destruction::check_commands(commands, context));
    }
    if enabled.secrets {
        findings.extend(secrets::check_commands(commands, context));
    }
    findings
}

/// Lists the paths whose symlinks and globs the caller should resolve before [`check_commands`].
pub fn list_path_lookups(commands: &[Command]) -> Vec<PathLookup> {
    /// Further paths are checked by their text alone.
    const MAX_LOOKUPS: usize = 256;
    /// Deeper paths are not resolved either, because resolution is quadratic in the depth.
    const MAX_PATH_DEPTH: usize = 64;
    let list_command_lookups = |command| {
        let changed = list_changes(command).into_iter().map(|change| change.get_followed_path());
        let operands = secrets::list_read_files(command)
            .into_iter()
            .chain(destruction::get_checkout_operand(command));
        changed.chain(operands).filter_map(move |word| PathLookup::from_word(command, &word))
    };
    let lookups = skip_wrappers(commands).flat_map(list_command_lookups).take(MAX_LOOKUPS);
    lookups.filter(|lookup| lookup.path.iter().nth(MAX_PATH_DEPTH).is_none()).collect()
}
