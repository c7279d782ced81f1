//! Detects data loss. Discarding work with git requires confirmation, and removing a protected
//! directory is denied.

mod discard;
mod piped;
mod removal;

use bridle_shell::Command;
pub(crate) use discard::get_checkout_operand;

use super::changes::skip_wrappers;
use super::context::GuardContext;
use super::finding::GuardFinding;

pub fn check_commands(
    commands: &[Command],
    context: &GuardContext,
) -> impl Iterator<Item = GuardFinding> + use<> {
    let discards =
        skip_wrappers(commands).find_map(|command| discard::check_command(command, context));
    let discards = discards.or_else(|| piped::check_pipelines(commands));
    removal::check_commands(skip_wrappers(commands), context).into_iter().chain(discards)
}
