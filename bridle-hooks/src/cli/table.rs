//! The command table, from which the parser, the help and the reference are generated.

use bridle_core::error::{Exit, Result};
use clap::{ArgMatches, Args as _, FromArgMatches as _};
use saga::{Interpreter, Run};

use super::flags::FlagGroups;
use crate::commands;
use crate::services::agent::AgentState;
use crate::services::context::Context;

/// The definition of a command that is implemented as a saga.
pub(super) struct CommandSpec {
    module: &'static str,
    pub category: &'static str,
    pub uses: FlagGroups,
    pub example: &'static str,
    pub arguments: fn(clap::Command) -> clap::Command,
    pub parse: fn(&ArgMatches) -> Result<ParsedCommand, clap::Error>,
}

/// A command's saga, bound to its parsed arguments.
pub(super) type ParsedCommand =
    Box<dyn FnOnce(Interpreter<AgentState>, Context) -> Run<AgentState, Result<Exit>>>;

impl CommandSpec {
    pub fn name(&self) -> String {
        self.module.replace('_', "-")
    }
}

macro_rules! define_commands {
    ($($category:ident { $($module:ident: $uses:ident, $example:literal;)* })*) => {
        pub(super) const COMMANDS: &[CommandSpec] = &[$($(CommandSpec {
            module: stringify!($module),
            category: stringify!($category),
            uses: FlagGroups::$uses,
            example: $example,
            arguments: commands::$module::Args::augment_args,
            parse: |matches| {
                let args = commands::$module::Args::from_arg_matches(matches)?;
                Ok(Box::new(|interpreter: Interpreter<AgentState>, cx| {
                    interpreter.run_blocking(commands::$module::run(cx, args))
                }))
            },
        },)*)*];
    };
}

define_commands! {
    Guidance {
        generate_harness: WRITES, "generate-harness";
        mode: WRITES, "mode solo";
        add_rule: WRITES_WITH_AGENTS, "add-rule types -d 'No casts to any' --paths '*.ts' --code '$X as any'";
        add_feature_doc: WRITES_WITH_AGENTS, "add-feature-doc checkout --draft";
        scope_rule: WRITES, "scope-rule tests '**/*.test.ts'";
        show_rules: READS, "show-rules";
        context: FINDS, "context src/main.rs";
        orient: WRITES_WITH_AGENTS, "orient";
    }
    Guardrails {
        check: RUNS_AND_FINDS, "check --all";
        verify: RUNS_WITH_AGENTS, "verify";
        audit: FINDS_WITH_AGENTS, "audit --since origin/main --sarif";
        ci_status: FINDS_WITH_AGENTS, "ci-status";
        explain: READS, "explain 'git commit --no-verify'";
    }
    Workflows {
        new_skill: WRITES_WITH_AGENTS, "new-skill release -d 'Cut a release' --draft";
        new_command: WRITES_WITH_AGENTS, "new-command changelog -d 'Add this branch to the changelog'";
        new_agent: WRITES_WITH_AGENTS, "new-agent docs -d 'Writes the manual' --scope 'docs/**'";
        run_skill: RUNS, "run-skill fix-bug 'the pager skips a page'";
        spawn_reviewers: FINDS_WITH_AGENTS, "spawn-reviewers --jobs 2";
        fan_out: ALL, "fan-out review-security 'src/api/*.ts'";
    }
    Flywheel {
        learn: WRITES_WITH_AGENTS, "learn 'Log through the logger, never console.log'";
        retro: WRITES_WITH_AGENTS, "retro 100";
    }
    Discipline {
        harness_health: ALL, "harness-health --fix";
        stale_rules: WRITES, "stale-rules 180";
        debt_map: FINDS_WITH_AGENTS, "debt-map --html debt.html";
        smell: FINDS_WITH_AGENTS, "smell";
        touch_clean: FINDS_WITH_AGENTS, "touch-clean";
    }
    Setup {
        install_plugin: WRITES, "install-plugin --scope project";
        uninstall_plugin: WRITES, "uninstall-plugin";
    }
}
