//! The flags that all commands share, and the context that they resolve to.

use std::io::{IsTerminal, stderr, stdin};
use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use bridle_core::error::Result;
use bridle_core::report::Format;

use crate::io::files::locate_project_with_alias;
use crate::services::context::{AgentOptions, Context, PromptMode};
use crate::services::plan::Approvals;

/// Every command accepts all of these flags, so that a script can pass the same ones to each.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Shared options", about = None, long_about = None)]
pub(super) struct Flags {
    /// Run as if started in DIR
    #[arg(short = 'C', global = true, id = "start_dir", value_name = "DIR")]
    dir: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long, global = true)]
    json: bool,
    /// Print the findings as SARIF 2.1.0
    #[arg(long, global = true, conflicts_with = "json")]
    sarif: bool,
    /// Show what would change, and change nothing
    #[arg(long, global = true)]
    dry_run: bool,
    /// Use the default answers, which never overwrite a file
    #[arg(short, long, global = true)]
    yes: bool,
    /// Approve replacing this file (repeatable)
    #[arg(long, global = true, value_name = "PATH")]
    overwrite: Vec<PathBuf>,
    /// Approve this proposal, or `all` (repeatable)
    #[arg(long, global = true, value_name = "ID", value_delimiter = ',')]
    accept: Vec<String>,
    /// Skip the steps that need a model
    #[arg(long, global = true)]
    no_agent: bool,
    /// Maximum number of concurrent agents [default: 4]
    #[arg(long, global = true, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// The model that agents use
    #[arg(long, global = true, value_name = "NAME")]
    model: Option<String>,
    /// Maximum total cost of the agents
    #[arg(long, global = true, value_name = "USD", value_parser = parse_positive_number)]
    max_budget_usd: Option<f64>,
    /// Timeout of each agent, in seconds [default: 600]
    #[arg(long, global = true, value_name = "SECS", value_parser = parse_seconds)]
    agent_timeout: Option<Duration>,
    /// Print the run's effects, with timings, on stderr
    #[arg(long, global = true)]
    pub trace: bool,
    /// Print pending questions and tasks as JSON, for Claude to answer
    #[arg(long, global = true, hide = true)]
    pub relay: bool,
    /// Answers to an earlier run under --relay
    #[arg(long, global = true, hide = true, value_name = "JSON|FILE")]
    pub answers: Vec<String>,
}

/// The groups of shared flags that apply to a command. Its help hides the others.
#[derive(Debug, Clone, Copy)]
pub(super) struct FlagGroups {
    has_side_effects: bool,
    writes: bool,
    findings: bool,
    agents: bool,
}

impl FlagGroups {
    pub const READS: Self =
        Self { has_side_effects: false, writes: false, findings: false, agents: false };
    pub const RUNS: Self = Self { has_side_effects: true, ..Self::READS };
    pub const WRITES: Self = Self { writes: true, ..Self::RUNS };
    pub const FINDS: Self = Self { findings: true, ..Self::READS };
    pub const RUNS_AND_FINDS: Self = Self { has_side_effects: true, ..Self::FINDS };
    pub const WRITES_WITH_AGENTS: Self = Self { agents: true, ..Self::WRITES };
    pub const FINDS_WITH_AGENTS: Self = Self { agents: true, ..Self::FINDS };
    pub const RUNS_WITH_AGENTS: Self = Self { agents: true, ..Self::RUNS_AND_FINDS };
    pub const ALL: Self = Self { findings: true, ..Self::WRITES_WITH_AGENTS };

    /// Whether the flag with the clap argument `id` applies.
    pub fn includes(self, id: &str) -> bool {
        match id {
            "sarif" => self.findings,
            "dry_run" => self.has_side_effects,
            // Starting a large batch of agents requires confirmation.
            "yes" => self.writes || self.agents,
            "overwrite" | "accept" => self.writes,
            "no_agent" | "jobs" | "model" | "max_budget_usd" | "agent_timeout" => self.agents,
            _ => true,
        }
    }
}

fn parse_positive_number(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|number: &f64| number.is_finite() && *number > 0.0);
    number.ok_or("expected a number greater than 0")
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    Duration::try_from_secs_f64(parse_positive_number(text)?)
        .map_err(|_| "the value exceeds the maximum duration")
}

impl Flags {
    pub fn format(&self) -> Format {
        match (self.json, self.sarif) {
            (true, _) => Format::Json,
            (_, true) => Format::Sarif,
            _ => Format::Text,
        }
    }

    /// Locates the project, and determines how questions are answered.
    pub fn resolve(&self) -> Result<Context> {
        let project = locate_project_with_alias(self.dir.as_deref().unwrap_or(".".as_ref()))?;
        let mut overwrite = Vec::new();
        for argument in &self.overwrite {
            // Reports print paths relative to the root, so such a path is accepted in any
            // directory.
            let is_root_relative = argument.is_relative() && !project.cwd.join(argument).exists();
            let path = if is_root_relative {
                project.to_absolute_path(argument)
            } else {
                argument.clone()
            };
            overwrite.push(project.to_relative_path(path)?);
        }
        let is_interactive =
            stdin().is_terminal() && stderr().is_terminal() && std::io::stdout().is_terminal();
        let prompt_mode = match (self.relay, self.yes, is_interactive) {
            (_, true, _) => PromptMode::AssumeYes,
            (true, ..) => PromptMode::Relay,
            (.., true) => PromptMode::Terminal,
            _ => PromptMode::NonInteractive,
        };
        let defaults = AgentOptions::default();
        Ok(Context {
            project,
            format: self.format(),
            dry_run: self.dry_run,
            prompt_mode,
            approvals: Approvals { overwrite, accept: self.accept.clone() },
            agents: AgentOptions {
                no_agent: self.no_agent,
                jobs: self.jobs.map_or(defaults.jobs, NonZero::get),
                model: self.model.clone(),
                max_budget_usd: self.max_budget_usd,
                timeout: self.agent_timeout.unwrap_or(defaults.timeout),
            },
        })
    }
}
