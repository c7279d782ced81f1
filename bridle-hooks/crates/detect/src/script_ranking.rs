//! Ranks a project's scripts as candidates for a role. A script's name is only a hint; the tools
//! that it runs decide.

use std::collections::BTreeSet;

use bridle_core::path::get_file_name;

use crate::analysis::{CommandAnalysis, ScriptRun, ToolRun};
use crate::analyzer::CommandAnalyzer;
use crate::ci::Ci;
use crate::layout::is_auxiliary_directory;
use crate::recipes::Runner;
use crate::shell_text::join_quoted;
use crate::snapshot::Dir;
use crate::stacks::{node, python};
use crate::tools::{Role, SideEffect};

/// Flags that disable a test runner's watch mode.
const RUN_ONCE_FLAGS: [&str; 3] = ["--run", "--watchAll=false", "--watch=false"];

/// Substrings of the names of scripts that are not checks.
const NON_CHECK_KEYWORDS: &str = "build compile watch dev fix write update gen pre post release publish doc www site example bench e2e debug emit dts";

/// The conventional script names for `role`, in priority order, with `:` as the separator.
fn get_conventional_names(role: Role) -> &'static str {
    match role {
        Role::Lint => {
            "lint lint:check check:lint lint:ci ci:lint lint:all eslint lint:js lint:eslint test:lint test:eslint clippy style cs cs:check phpcs flake8 linting"
        }
        Role::Format => {
            "format:check fmt:check check:format check:fmt prettier:check lint:format lint:prettier test:format format fmt prettier"
        }
        Role::Typecheck => {
            "typecheck type:check ci:typecheck check:types types:check test:types test:typecheck lint:types typing types type tsc check:type \
             ts:check typechecks type:tests test:dtslint test:typescript tsd mypy pyright phpstan analyse analyze"
        }
        Role::Test => {
            "test tests py test:unit test:run test:ci ci:test test:all unit unit:tests spec"
        }
    }
}

/// A script that is usable as a check.
#[derive(Debug, Clone)]
pub struct ScriptCandidate {
    pub runner: Runner,
    pub command: String,
    pub source: String,
    pub analysis: CommandAnalysis,
    pub in_ci: bool,
    /// Whether the script has a conventional name for its role.
    pub has_conventional_name: bool,
}

/// The sort key of a candidate script. Lower is better, and fields compare in order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct ScriptRank {
    lacks_conventional_name: bool,
    only_changed: bool,
    is_secondary: bool,
    name_index: Option<usize>,
    not_in_ci: bool,
    name_length: usize,
}

/// Selects among the scripts of one directory.
pub struct ScriptSelector<'a> {
    pub dir: &'a Dir<'a>,
    pub analyzer: &'a CommandAnalyzer<'a>,
    pub ci: &'a Ci,
}

impl ScriptSelector<'_> {
    /// The scripts of `runner` that satisfy `role`, best first.
    pub fn list_candidates(&self, runner: Runner, role: Role) -> Vec<ScriptCandidate> {
        let recipes = self.analyzer.get_recipes(runner, &self.dir.path);
        let is_runnable =
            |name: &&str| !recipes.get(name).is_some_and(|body| body.starts_with("exit 1\n"));
        let names = recipes.list_names().filter(is_runnable);
        let mut candidates: Vec<_> =
            names.filter_map(|name| self.rank_script(runner, name, role)).collect();
        candidates.sort_by_key(|(rank, _)| *rank);
        candidates.into_iter().map(|(_, script)| script).collect()
    }

    /// The script `name` and its rank, if it satisfies `role`.
    fn rank_script(
        &self,
        runner: Runner,
        name: &str,
        role: Role,
    ) -> Option<(ScriptRank, ScriptCandidate)> {
        let run = ScriptRun { runner, dir: self.dir.path.clone(), name: name.to_owned() };
        let (name_index, in_ci) = (find_name_index(role, name), self.ci.find_script_caller(&run));
        if name_index.is_none() && name != "check" && (in_ci.is_none() || has_non_check_name(name))
        {
            return None;
        }
        let (command, analysis, needs_run_once_flag) = self.find_safe_command(runner, name)?;
        // By GNU's convention `make check` runs the tests.
        let is_make_check = name == "check" && role == Role::Test && runner == Runner::Make;
        if !satisfies_role(&analysis, role, name_index.is_some() || is_make_check) {
            return None;
        }
        // `test` with a flag that disables watch mode still ranks above a variant such as
        // `test:unit`.
        let is_variant = role == Role::Test
            && ["unit", "spec", "all"].iter().any(|keyword| name.contains(keyword));
        let rank = ScriptRank {
            lacks_conventional_name: name_index.is_none(),
            only_changed: analysis.only_changed,
            is_secondary: needs_run_once_flag || is_variant,
            name_index,
            not_in_ci: in_ci.is_none(),
            name_length: name.len(),
        };
        let file = self.format_source(runner, name);
        let source = in_ci.map_or(file.clone(), |ci| format!("{file}, run by {ci}"));
        let in_ci = in_ci.is_some();
        let has_conventional_name =
            name_index.is_some() || (is_make_check && analysis.tools.is_empty() && in_ci);
        Some((
            rank,
            ScriptCandidate { runner, command, source, analysis, in_ci, has_conventional_name },
        ))
    }

    /// A command that runs a script for `role` in every workspace member that defines it.
    pub fn find_workspace_script(&self, role: Role) -> Option<ScriptCandidate> {
        let runner = if self.dir.has_file("nx.json") { Runner::Nx } else { Runner::Package };
        let mut names = BTreeSet::new();
        // Scripts that only end-to-end tests or examples define do not check the product.
        let members = self.analyzer.get_members(&self.dir.path).list_directories(runner);
        for member in members.iter().filter(|member| !is_auxiliary_directory(member)) {
            for name in self.analyzer.get_recipes(runner, member).list_names() {
                let name_index = find_name_index(role, name);
                if name_index.is_some() || name == "check" {
                    names.insert((name_index.is_none(), name_index, name.to_owned()));
                }
            }
        }
        names.into_iter().find_map(|(has_generic_name, _, name)| {
            let command = node::format_workspace_command(self.dir, &name)?;
            let analysis = self.analyzer.analyze_command(&command, &self.dir.path);
            let source = format!("the workspace's packages ({name})");
            (analysis.is_safe() && satisfies_role(&analysis, role, !has_generic_name)).then_some(
                ScriptCandidate {
                    runner,
                    command,
                    source,
                    analysis,
                    in_ci: false,
                    has_conventional_name: true,
                },
            )
        })
    }

    /// A full run of `tool` in this directory by a script named for `role`, and that script's
    /// source. The script may have side effects.
    pub fn find_tool_run(&self, tool: &str, role: Role) -> Option<(String, ToolRun)> {
        Runner::ALL.into_iter().filter(|runner| *runner != Runner::Nx).find_map(|runner| {
            let recipes = self.analyzer.get_recipes(runner, &self.dir.path);
            let mut names: Vec<_> = recipes
                .list_names()
                .filter_map(|name| Some((find_name_index(role, name)?, name)))
                .collect();
            names.sort_unstable();
            names.into_iter().find_map(|(_, name)| {
                let analysis = self
                    .analyzer
                    .analyze_command(&self.format_command(runner, name, ""), &self.dir.path);
                let run = analysis.tools.into_iter().find(|run| {
                    run.tool.name == tool && run.dir == self.dir.path && !run.is_partial
                })?;
                Some((self.format_source(runner, name), run))
            })
        })
    }

    /// The command and analysis of a script with no side effects, and whether a flag was added to
    /// disable watch mode.
    fn find_safe_command(
        &self,
        runner: Runner,
        name: &str,
    ) -> Option<(String, CommandAnalysis, bool)> {
        let analyze_with = |flags| {
            let command = self.format_command(runner, name, flags);
            (self.analyzer.analyze_command(&command, &self.dir.path), command)
        };
        let (analysis, command) = analyze_with("");
        if analysis.is_safe() {
            return Some((command, analysis, false));
        }
        let only_watches = analysis.side_effects.iter().all(|side_effect| {
            matches!(side_effect, SideEffect::WatchMode | SideEffect::WatchModeOnTty)
        });
        let run_once_flags =
            RUN_ONCE_FLAGS.into_iter().filter(|_| only_watches && runner == Runner::Package);
        run_once_flags
            .map(analyze_with)
            .find(|(analysis, _)| analysis.is_safe())
            .map(|(analysis, command)| (command, analysis, true))
    }

    fn format_source(&self, runner: Runner, name: &str) -> String {
        runner
            .find_file(self.dir)
            .map_or_else(|| self.dir.join_path(name), |file| format!("{file} ({name})"))
    }

    fn format_command(&self, runner: Runner, name: &str, flags: &str) -> String {
        let quoted = join_quoted(&[name]);
        match runner {
            Runner::Package => node::format_run_command(self.dir, name, flags),
            Runner::Deno => format!("deno task {quoted}"),
            Runner::Composer => format!("composer {quoted}"),
            Runner::Just => format!("just {quoted}"),
            Runner::Make => format!("make {quoted}"),
            Runner::Task => format!("task {quoted}"),
            Runner::Mise => format!("mise run {quoted}"),
            Runner::Poe => format!("{}poe {quoted}", python::get_launcher(self.dir, "poethepoet")),
            Runner::Tox => format!("{}tox -e {quoted}", python::get_launcher(self.dir, "tox")),
            Runner::Nox => format!("{}nox -s {quoted}", python::get_launcher(self.dir, "nox")),
            Runner::Nx => node::format_workspace_command(self.dir, name).unwrap_or_default(),
            Runner::File => quoted,
        }
    }
}

fn has_non_check_name(name: &str) -> bool {
    NON_CHECK_KEYWORDS.split(' ').any(|word| name.contains(word))
        && !name.contains("prettier")
        && !name.ends_with("check")
}

/// The index of `name` among the conventional names for `role`.
fn find_name_index(role: Role, name: &str) -> Option<usize> {
    let name = get_file_name(name.strip_suffix(".sh").unwrap_or(name)).replace(['-', '_'], ":");
    get_conventional_names(role).split_whitespace().position(|conventional| conventional == name)
}

fn satisfies_role(analysis: &CommandAnalysis, role: Role, is_named_for_role: bool) -> bool {
    let mut runs = analysis.tools.iter().filter(|run| run.tool.role == role).peekable();
    if runs.peek().is_some() {
        let only_checks_code = role == Role::Test || !analysis.has_role(Role::Test);
        let has_single_role = analysis.tools.iter().all(|run| {
            run.tool.role == role || (role == Role::Lint && run.tool.role == Role::Format)
        });
        return runs.any(|run| !run.is_partial && !run.ignores_failure)
            && if is_named_for_role {
                only_checks_code || role == Role::Typecheck
            } else {
                has_single_role
            };
    }
    match role {
        _ if !is_named_for_role => false,
        // In some projects the only linter is the formatter.
        Role::Lint => analysis.runs_unknown || analysis.has_role(Role::Format),
        // An unrecognized formatter may modify files.
        Role::Format => false,
        Role::Typecheck => analysis.runs_unknown || analysis.has_role(Role::Test),
        Role::Test => analysis.runs_unknown,
    }
}
