//! Restricts an agent's writes to its `scope:`.

use bridle_guards::{FileOperation, GuardFinding};
use saga::prelude::*;

use super::HookContext;
use super::file_writes::FileWrite;
use crate::io::harness::{find_agent, find_agent_error};

/// Denies the first of `writes` that is outside the current agent's scope.
#[saga]
pub(super) async fn check_writes(
    context: &HookContext,
    writes: &[FileWrite],
) -> Option<GuardFinding> {
    let name =
        context.agent.clone().filter(|_| context.config.guards.fence && !writes.is_empty())?;
    let root = context.get_root();
    let Some(agent) = yield_!(Call(find_agent(root.to_owned(), name.clone()))) else {
        let error = yield_!(Call(find_agent_error(root.to_owned(), name.clone())))?;
        return Some(GuardFinding::ask(
            "fence",
            format!("The scope of the agent `{name}` is unknown. It may be defined in {error}."),
            "Make that a readable regular file inside the project.",
        ));
    };
    let scope = agent.scope.as_ref()?;
    let is_inside = |FileWrite { path, operation }: &FileWrite| {
        let Some(path) = context.guard_context.strip_project_root(path) else { return false };
        scope.matches(path)
            || match operation {
                FileOperation::CreatedDirectory => scope.overlaps_directory(path),
                FileOperation::Replaced { .. }
                | FileOperation::Edited
                | FileOperation::Appended => false,
                // `path` may be a directory.
                _ => scope.matches(&format!("{path}/file")),
            }
    };
    let outside_path = &writes.iter().find(|it| !is_inside(it))?.path;
    let relative_path = outside_path.strip_prefix(root).unwrap_or(outside_path);
    Some(GuardFinding::deny(
        "fence",
        format!(
            "The agent `{}` may write only within its scope ({}), and {} is outside it.",
            agent.name,
            scope.globs().join(", "),
            relative_path.display()
        ),
        "Do not modify that file. Describe the required change in your report.",
    ))
}
