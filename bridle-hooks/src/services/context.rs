//! The project and options that every command receives.

use std::time::Duration;

use bridle_core::project::Project;
use bridle_core::report::Format;

use super::plan::Approvals;

/// The project, and the flags that all commands share.
#[derive(Debug, Clone, PartialEq)]
pub struct Context {
    pub project: Project,
    pub format: Format,
    /// Report the changes without applying them.
    pub dry_run: bool,
    pub prompt_mode: PromptMode,
    /// The values of `--overwrite` and `--accept`.
    pub approvals: Approvals,
    pub agents: AgentOptions,
}

/// How a command's questions are answered.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PromptMode {
    /// Interactively, at the terminal.
    Terminal,
    /// By the user, through the relay.
    Relay,
    /// With the default answers, because `--yes` was passed.
    AssumeYes,
    /// With safe default answers, because there is no terminal.
    NonInteractive,
}

/// The flags that control agents.
#[derive(Debug, Clone, PartialEq)]
pub struct AgentOptions {
    pub no_agent: bool,
    /// The maximum number of concurrent agents.
    pub jobs: usize,
    /// `None` selects Claude Code's default model.
    pub model: Option<String>,
    /// The limit for the whole command.
    pub max_budget_usd: Option<f64>,
    /// The timeout of each attempt.
    pub timeout: Duration,
}

impl Default for AgentOptions {
    fn default() -> Self {
        let timeout = Duration::from_secs(600);
        Self { no_agent: false, jobs: 4, model: None, max_budget_usd: None, timeout }
    }
}

impl Context {
    /// Whether questions are displayed at the terminal, in which case a report does not repeat
    /// them.
    pub fn is_interactive(&self) -> bool {
        self.prompt_mode == PromptMode::Terminal && !self.dry_run
    }

    /// Creates an interactive context with default flags for a git project at `root`.
    #[cfg(test)]
    pub fn for_test(root: impl Into<std::path::PathBuf>) -> Self {
        Self {
            project: Project::from_root(root),
            format: Format::Text,
            dry_run: false,
            prompt_mode: PromptMode::Terminal,
            approvals: Approvals::default(),
            agents: AgentOptions::default(),
        }
    }
}
