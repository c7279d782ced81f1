//! Selects the check commands of each package.
//!
//! The priority is: a script in the stack's manifest (package.json, deno.json, composer.json), a
//! task that CI runs, a tool that CI runs directly, a task with a conventional name, the stack's
//! default command. Analysis has found no side effect in any selected command.

use std::collections::{BTreeMap, BTreeSet};

use bridle_core::config::{Check, CheckKind};

use crate::adaptation::{AdaptedCommand, adapt_command};
use crate::analysis::CommandAnalysis;
use crate::analyzer::CommandAnalyzer;
use crate::ci::Ci;
use crate::fact::Fact;
use crate::layout::is_literal_glob;
use crate::packages::Package;
use crate::recipes::Runner;
use crate::script_ranking::{ScriptCandidate, ScriptSelector};
use crate::snapshot::Snapshot;
use crate::stack::Stack;
use crate::stacks::{DefaultCommand, Evidence, python};
use crate::tools::Role;

/// A candidate command for one role.
struct Candidate {
    command: String,
    source: String,
    analysis: CommandAnalysis,
    in_ci: bool,
    /// Whether the only evidence for the command is that the toolchain includes it.
    is_fallback: bool,
}

impl From<ScriptCandidate> for Candidate {
    fn from(ScriptCandidate { command, source, analysis, in_ci, .. }: ScriptCandidate) -> Self {
        Self { command, source, analysis, in_ci, is_fallback: false }
    }
}

/// The checks of every package, plus root tasks for the kinds that no package provides.
pub fn select_checks(
    snapshot: &Snapshot,
    packages: &[Package],
    analyzer: &CommandAnalyzer,
    ci: &Ci,
) -> Vec<Fact<Check>> {
    let mut count_by_stack: BTreeMap<Stack, usize> = BTreeMap::new();
    for package in packages {
        *count_by_stack.entry(package.stack).or_default() += 1;
    }
    let mut list = CheckList::default();
    for siblings in packages.chunk_by(|left, right| left.dir.path == right.dir.path) {
        for (index, package) in siblings.iter().enumerate() {
            let selector = CheckSelector {
                scripts: ScriptSelector { dir: &package.dir, analyzer, ci },
                package: Some(package),
                defaults: package.stack.list_default_commands(&package.dir, package.manifest, ci),
                is_main: index == 0,
            };
            // A package that may depend on another of its stack gets no `paths`, so it is always
            // checked.
            let is_independent = packages.len() > 1 && count_by_stack[&package.stack] == 1;
            let paths = if is_independent { list_trigger_paths(package) } else { Vec::new() };
            for (kind, candidate) in selector.select_all_roles() {
                list.add_check(kind, candidate, &package.dir.path, paths.clone());
            }
        }
    }
    if packages.first().is_none_or(|package| !package.dir.path.is_empty()) {
        let scripts = ScriptSelector { dir: &snapshot.get_directory(""), analyzer, ci };
        for (kind, candidate) in
            (CheckSelector { scripts, package: None, defaults: Vec::new(), is_main: true })
                .select_all_roles()
        {
            if list.checks.iter().all(|check| check.value.kind != kind) {
                list.add_check(kind, candidate, "", Vec::new());
            }
        }
    }
    list.checks.sort_by_key(|check| check.value.kind);
    list.checks
}

/// A list of checks without duplicates.
#[derive(Default)]
struct CheckList {
    checks: Vec<Fact<Check>>,
    /// The commands and tool names of `checks`, each with its working directory.
    covered: BTreeSet<(String, String)>,
}

impl CheckList {
    fn add_check(&mut self, kind: CheckKind, candidate: Candidate, dir: &str, paths: Vec<String>) {
        let runs = candidate.analysis.tools.iter().filter(|run| !run.ignores_failure);
        let runs = runs.filter(|run| to_check_kind(run.tool.role) == kind);
        let runs: BTreeSet<_> =
            runs.map(|run| (run.tool.name.to_owned(), run.dir.clone())).collect();
        let is_covered = !runs.is_empty() && runs.is_subset(&self.covered);
        if !is_covered && self.covered.insert((candidate.command.clone(), dir.to_owned())) {
            self.covered.extend(runs);
            let dir = (!dir.is_empty()).then(|| dir.to_owned());
            let check = Check { kind, run: candidate.command, dir, paths };
            self.checks.push(Fact::new(check, candidate.source));
        }
    }
}

/// The globs that trigger a nested package's checks: its directory, and shared files in ancestors.
fn list_trigger_paths(Package { dir, stack, .. }: &Package) -> Vec<String> {
    if dir.path.is_empty() || !is_literal_glob(&dir.path) {
        return Vec::new();
    }
    let shared_paths = dir.list_ancestors().skip(1).flat_map(|ancestor| {
        let names = stack.get_shared_files().split_whitespace();
        names.filter_map(move |name| Some(format!("./{}", ancestor.find_file(name)?)))
    });
    std::iter::once(format!("{}/", dir.path)).chain(shared_paths).collect()
}

fn to_check_kind(role: Role) -> CheckKind {
    match role {
        Role::Lint | Role::Format => CheckKind::Lint,
        Role::Typecheck => CheckKind::Typecheck,
        Role::Test => CheckKind::Test,
    }
}

struct CheckSelector<'a> {
    scripts: ScriptSelector<'a>,
    package: Option<&'a Package<'a>>,
    defaults: Vec<DefaultCommand>,
    /// Whether scripts that run no known tool are attributed to this package.
    is_main: bool,
}

impl CheckSelector<'_> {
    fn select_all_roles(&self) -> Vec<(CheckKind, Candidate)> {
        let (mut lint, mut format) =
            (self.select_candidate(Role::Lint), self.select_candidate(Role::Format));
        if format.as_ref().is_some_and(|format| format.in_ci) {
            lint = lint.filter(|lint| lint.in_ci || !lint.is_fallback);
        }
        if let Some(lint) = &lint {
            format = format.filter(|format| format.in_ci && !lint.analysis.has_role(Role::Format));
        }
        let roles = [
            (Role::Lint, lint),
            (Role::Format, format),
            (Role::Typecheck, self.select_candidate(Role::Typecheck)),
            (Role::Test, self.select_candidate(Role::Test)),
        ];
        roles
            .into_iter()
            .filter_map(|(role, candidate)| Some((to_check_kind(role), candidate?)))
            .collect()
    }

    fn select_candidate(&self, role: Role) -> Option<Candidate> {
        self.find_manifest_script(role)
            .map(Candidate::from)
            .or_else(|| self.select_task_or_default(role))
    }

    /// A script from the stack's own manifest.
    fn find_manifest_script(&self, role: Role) -> Option<ScriptCandidate> {
        let find_first = |runner| self.scripts.list_candidates(runner, role).into_iter().next();
        match self.package?.stack {
            Stack::Deno => find_first(Runner::Deno),
            Stack::Php => find_first(Runner::Composer),
            Stack::Node => {
                // A script such as `test:scripts` that runs only in the root skips the members.
                let covers_workspace = |script: &ScriptCandidate| {
                    let mut runs = script.analysis.tools.iter();
                    script.has_conventional_name || runs.any(|run| run.dir != self.scripts.dir.path)
                };
                match find_first(Runner::Package) {
                    Some(script) if covers_workspace(&script) => Some(script),
                    partial => self.scripts.find_workspace_script(role).or(partial),
                }
            }
            _ => None,
        }
    }

    fn select_task_or_default(&self, role: Role) -> Option<Candidate> {
        let default = self.select_default(role);
        // A script that calls `pytest` directly works only inside the virtual environment of uv or
        // Poetry.
        let manager = self
            .package
            .filter(|package| package.stack == Stack::Python)
            .map(|package| python::detect_manager(&package.dir))
            .filter(|manager| *manager != "pip");
        let tasks: Vec<ScriptCandidate> =
            (Runner::ALL.into_iter().filter(|runner| !runner.is_stack_specific()))
                .flat_map(|runner| self.scripts.list_candidates(runner, role))
                .filter(|task| self.is_task_for_package(task, role))
                .filter(|task| manager.is_none_or(|manager| self.enters_environment(task, manager)))
                .collect();
        let find_task = |predicate: &dyn Fn(&ScriptCandidate) -> bool| {
            tasks.iter().find(|task| predicate(task)).cloned().map(Candidate::from)
        };
        let Some(default) = default else {
            let is_analyzable =
                |task: &ScriptCandidate| task.analysis.has_role(role) || !task.runner.is_isolated();
            return find_task(&|task| task.in_ci)
                .or_else(|| {
                    find_task(&|task| task.has_conventional_name && !task.runner.is_isolated())
                })
                .or_else(|| find_task(&is_analyzable));
        };

        let overrides_default = |task: &ScriptCandidate| {
            // tox would build a second environment for tests that the package manager can run
            // directly.
            let is_redundant = task.runner.is_isolated() && role == Role::Test && manager.is_some();
            // A `lint` task often applies fixes. That cannot be excluded if it runs no known tool
            // and CI does not run it.
            let is_opaque = task.analysis.tools.is_empty() && !task.in_ci;
            let may_rewrite = role == Role::Lint && is_opaque && !default.is_fallback;
            task.has_conventional_name && !is_redundant && !may_rewrite
        };
        find_task(&|task| task.in_ci && overrides_default(task))
            .or_else(|| {
                find_task(&|task| {
                    !default.in_ci && !task.runner.is_isolated() && overrides_default(task)
                })
            })
            .or(Some(default))
    }

    /// The stack's default command for `role` that has the strongest evidence.
    fn select_default(&self, role: Role) -> Option<Candidate> {
        let to_candidate = |default: &DefaultCommand| {
            let AdaptedCommand { command, source, in_ci } =
                adapt_command(default, &self.scripts, self.package?.manifest)?;
            let analysis = self.scripts.analyzer.analyze_command(&command, &self.scripts.dir.path);
            let is_fallback = default.evidence == Evidence::Toolchain;
            analysis.is_safe().then_some(Candidate {
                command,
                source,
                analysis,
                in_ci,
                is_fallback,
            })
        };
        let candidates =
            self.defaults.iter().filter(|default| default.role == role).filter_map(to_candidate);
        candidates.min_by_key(|candidate| (candidate.is_fallback, !candidate.in_ci))
    }

    fn enters_environment(&self, task: &ScriptCandidate, manager: &str) -> bool {
        let root = self.scripts.dir.snapshot.get_directory("");
        task.analysis.scripts.iter().any(|script| {
            let dir = root.join_dir(&script.dir);
            let file = script.runner.find_file(&dir).unwrap_or_else(|| dir.join_path(&script.name));
            script.runner.is_isolated()
                || script.runner == Runner::Poe
                || root.get_text(&file).contains(&format!("{manager} run"))
        })
    }

    /// Whether `task` checks this package, rather than another package in the same directory.
    fn is_task_for_package(&self, task: &ScriptCandidate, role: Role) -> bool {
        let runs = task
            .analysis
            .tools
            .iter()
            .filter(|run| to_check_kind(run.tool.role) == to_check_kind(role));
        let mut stacks = runs.filter_map(|run| run.tool.stack).peekable();
        match self.package {
            Some(package) if stacks.peek().is_some() => stacks.any(|stack| stack == package.stack),
            _ => self.is_main,
        }
    }
}
