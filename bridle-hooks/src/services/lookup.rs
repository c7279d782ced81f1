//! Looks up an agent or a skill by name, and reports why a file that may define it did not load.

use std::path::Path;

use bridle_core::error::{Error, ErrorKind, Result};
use bridle_harness::{Agent, Harness, IgnoredFile, Skill};

use super::unknown_name::build_unknown_name_error;

pub fn require_agent<'a>(harness: &'a Harness, name: &str) -> Result<&'a Agent> {
    harness.find_agent(name).ok_or_else(|| {
        let known = harness.agents.iter().map(|agent| &*agent.name);
        let error = build_unknown_name_error("agent", name, known, "new-agent");
        add_load_errors(error, harness, name, &[".claude/agents"])
    })
}

/// Also finds the project's slash commands.
pub fn require_skill<'a>(harness: &'a Harness, name: &str) -> Result<&'a Skill> {
    harness.find_skill(name).ok_or_else(|| {
        let known = harness.skills.iter().chain(&harness.commands).map(|skill| &*skill.name);
        let error = build_unknown_name_error("skill", name, known, "new-skill");
        add_load_errors(error, harness, name, &[".claude/skills", ".claude/commands"])
    })
}

/// Replaces `error` if a file in `directories` is called `name` and did not load. Otherwise appends
/// the unreadable files, because any of them could define `name`.
fn add_load_errors(mut error: Error, harness: &Harness, name: &str, directories: &[&str]) -> Error {
    for IgnoredFile { path, reason, .. } in &harness.ignored {
        let relative = directories.iter().find_map(|dir| Path::new(path).strip_prefix(dir).ok());
        let is_ancestor = directories.iter().any(|dir| Path::new(dir).starts_with(path));
        if relative.is_some_and(|it| it.with_extension("").iter().any(|part| part == name)) {
            let message = format!("cannot load `{name}` from {path}: {reason}");
            return Error::new(ErrorKind::InvalidFile, message, "Fix that file, and try again.");
        }
        if reason.is_read_error() && (relative.is_some() || is_ancestor) {
            error.message += &format!("; {path} was not loaded: {reason}");
        }
    }
    error
}
