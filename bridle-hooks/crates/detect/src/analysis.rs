//! The result of analyzing a command.

use std::collections::BTreeSet;

use crate::recipes::Runner;
use crate::tools::{Role, SideEffect, Tool};

/// One invocation of a known tool.
#[derive(Debug, Clone)]
pub struct ToolRun {
    pub tool: &'static Tool,
    pub args: Vec<String>,
    pub dir: String,
    /// Whether the run checks only part of the project.
    pub is_partial: bool,
    pub side_effect: Option<SideEffect>,
    /// Whether findings cannot fail the command. `args` omits any flag that causes this.
    pub ignores_failure: bool,
}

/// One call of a script.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct ScriptRun {
    pub runner: Runner,
    pub dir: String,
    pub name: String,
}

/// The tools, scripts and side effects of a command.
#[derive(Debug, Default, Clone)]
pub struct CommandAnalysis {
    pub tools: Vec<ToolRun>,
    pub scripts: BTreeSet<ScriptRun>,
    /// The subset of `scripts` whose exit status is discarded.
    pub advisory_scripts: BTreeSet<ScriptRun>,
    pub side_effects: BTreeSet<SideEffect>,
    /// Whether the command runs an unrecognized program that can make it fail.
    pub runs_unknown: bool,
    /// Whether the command runs scripts in workspace members, which get no TTY.
    pub runs_in_members: bool,
    /// Whether the command checks only the files that git reports as changed.
    pub only_changed: bool,
}

impl CommandAnalysis {
    /// Whether a tool with `role` can fail the command.
    pub fn has_role(&self, role: Role) -> bool {
        self.tools.iter().any(|run| run.tool.role == role && !run.ignores_failure)
    }

    pub fn is_safe(&self) -> bool {
        self.side_effects
            .iter()
            .all(|effect| *effect == SideEffect::WatchModeOnTty && self.runs_in_members)
    }
}
