//! The project, config and rules that the hook loads before any check.

use std::path::Path;

use bridle_core::config::Config;
use bridle_core::project::Project;
use bridle_guards::GuardContext;
use bridle_rules::{Engine, RuleFilter};
use saga::prelude::*;

use super::effects::{find_file_project, find_project, get_home_directory};
use super::session_store::SessionStore;
use crate::io::files::load_config;
use crate::io::harness::{load_harness, load_rules_for};
use crate::services::scan::list_ancestor_directories;

/// The project and the agent of one event.
#[derive(Debug, Clone, PartialEq)]
pub struct HookContext {
    pub guard_context: GuardContext,
    /// The project's config, or the default if it is missing or invalid.
    pub config: Config,
    /// The subagent's name, or `None` for the main agent.
    pub agent: Option<String>,
    pub store: Option<SessionStore>,
    /// Messages for the user, such as a config error.
    pub notices: Vec<String>,
}

impl HookContext {
    pub(super) fn get_root(&self) -> &Path {
        &self.guard_context.project.root
    }
}

/// The context for `project`, with no session and no agent.
#[saga]
pub async fn load_project_context(project: Project) -> HookContext {
    let guard_context = GuardContext::new(project, yield_!(Call(get_home_directory())));
    let (config, notices) = match yield_!(Call(load_config(guard_context.project.root.clone()))) {
        Ok(config) => (config.unwrap_or_default(), Vec::new()),
        Err(error) => {
            let notice = format!(
                "{error}. Until it is fixed, all guards are enabled and commits are not gated."
            );
            (Config::default(), vec![notice])
        }
    };
    HookContext { guard_context, config, agent: None, store: None, notices }
}

#[saga]
pub(super) async fn load_event_context(common: &hooks::Common) -> HookContext {
    let project = yield_!(Call(find_project(common.cwd.clone())));
    let context = yield_!(load_project_context(project));
    let store = SessionStore::new(&context.guard_context, &common.session_id);
    HookContext { agent: common.agent_type.clone(), store, ..context }
}

/// The context of the working tree that contains the file, if that is outside the project or is a
/// linked worktree inside it. The project's own rules apply in a submodule.
#[saga]
pub(super) async fn load_other_worktree_context(
    context: &HookContext,
    resolved_path: &Path,
    requested_path: &Path,
) -> Option<HookContext> {
    let other = yield_!(Call(find_file_project(resolved_path.to_owned())))?;
    let own_top =
        context.guard_context.project.git.as_ref().map(|repository| &repository.work_tree);
    let repository =
        other.git.as_ref().filter(|repository| own_top != Some(&repository.work_tree))?;
    let is_in_project = |path| context.guard_context.strip_project_root(path).is_some();
    if !repository.is_linked() && (is_in_project(resolved_path) || is_in_project(requested_path)) {
        return None;
    }
    Some(HookContext { store: context.store.clone(), ..yield_!(load_project_context(other)) })
}

/// Compiles the rules of the root and of the `nested` directories, unless no guard uses rules.
#[saga]
pub(super) async fn load_engine(
    context: &HookContext,
    nested: Vec<String>,
    purpose: RuleFilter,
) -> Engine {
    if !context.config.guards.edits && !context.config.guards.stop {
        return Engine::default();
    }
    Engine::new(&yield_!(Call(load_rules_for(context.get_root().to_owned(), nested, purpose))))
}

/// Compiles all rules. Finding nested rules needs a directory walk, which is too slow for tool
/// calls.
#[saga]
pub(super) async fn load_full_engine(context: &HookContext) -> Engine {
    // Outside a repository the root may be the home directory, where a walk could take minutes.
    if context.guard_context.project.git.is_none() || !context.config.guards.stop {
        let cwd = context
            .guard_context
            .strip_project_root(&context.guard_context.project.cwd)
            .filter(|cwd| !cwd.is_empty());
        let nested = cwd.map(|cwd| list_ancestor_directories([&*format!("{cwd}/")]));
        return yield_!(load_engine(context, nested.unwrap_or_default(), RuleFilter::All));
    }
    let harness = yield_!(Call(load_harness(context.get_root().to_owned())));
    Engine::new(&harness.into_rules_to_enforce())
}
