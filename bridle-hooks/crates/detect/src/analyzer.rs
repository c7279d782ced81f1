//! Statically analyzes a command by following its calls into the project's scripts.
//!
//! Each script is visited once per analysis, so cycles terminate and the cost is linear in the size
//! of the scripts.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use bridle_core::path::join_path;
use bridle_shell::{
    Command, FailurePropagation, NameSet, ShellContext, ShellOptions, Word, skip_tool_launchers,
};

use crate::analysis::{CommandAnalysis, ScriptRun, ToolRun};
use crate::invocation::{CallTarget, ScriptCall, get_program_name, parse_script_call};
use crate::members::WorkspaceMembers;
use crate::recipes::{Recipes, Runner};
use crate::shell_text::join_quoted;
use crate::snapshot::{Dir, Snapshot};
use crate::stacks;
use crate::tools::{self, SideEffect};

/// The maximum depth of script calls that is analyzed.
const MAX_CALL_DEPTH: usize = 16;

/// A placeholder for the project root, because the shell parser tracks `cd` as absolute paths.
const ROOT: &str = "/project";

/// Commands that perform no check.
const NON_CHECK_COMMANDS: NameSet = NameSet(
    "cd pushd popd echo exit true false : set export printf rm mkdir cp mv [ [[ test source . @putenv",
);

/// The state of one frame in the script call stack.
#[derive(Debug, Clone, Copy, Default)]
struct Frame {
    depth: usize,
    /// Whether a caller discards the script's exit status.
    ignores_failure: bool,
}

impl Frame {
    fn enter_call(self) -> Self {
        Self { depth: self.depth + 1, ..self }
    }
}

/// Analyzes commands in one project, caching parsed script files and workspaces.
pub struct CommandAnalyzer<'a> {
    snapshot: &'a Snapshot,
    recipes: RefCell<BTreeMap<(Runner, String), Rc<Recipes>>>,
    members: RefCell<BTreeMap<String, Rc<WorkspaceMembers>>>,
}

impl<'a> CommandAnalyzer<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Self { snapshot, recipes: RefCell::default(), members: RefCell::default() }
    }

    pub fn get_recipes(&self, runner: Runner, dir: &str) -> Rc<Recipes> {
        let load_recipes = || Rc::new(runner.load_recipes(&self.snapshot.get_directory(dir)));
        self.recipes
            .borrow_mut()
            .entry((runner, dir.to_owned()))
            .or_insert_with(load_recipes)
            .clone()
    }

    /// The members of the JavaScript workspace at `dir`.
    pub fn get_members(&self, dir: &str) -> Rc<WorkspaceMembers> {
        let load_members =
            || Rc::new(WorkspaceMembers::from_root(&self.snapshot.get_directory(dir)));
        self.members.borrow_mut().entry(dir.to_owned()).or_insert_with(load_members).clone()
    }

    pub fn analyze_command(&self, script: &str, dir: &str) -> CommandAnalysis {
        let mut analysis = CommandAnalysis::default();
        // CI providers stop at the first failing line, and several set `pipefail`.
        let options = ShellOptions { errexit: true, pipefail: true, isolates_lines: false };
        self.visit_script(script, dir, options, Frame::default(), &mut analysis);
        analysis
    }

    fn visit_script(
        &self,
        script: &str,
        dir: &str,
        options: ShellOptions,
        frame: Frame,
        analysis: &mut CommandAnalysis,
    ) {
        let propagation = FailurePropagation::new(script, options);
        let context =
            ShellContext { dir: Some(Path::new(ROOT).join(dir)), ..ShellContext::default() };
        for command in parse_commands_leniently(script, &context) {
            let is_arguments =
                |word: &&Word| !word.is_known && NameSet("${@} ${*}").contains(&word.text);
            let words = command.words.iter().filter(|word| !is_arguments(word));
            let words: Vec<String> = words.map(|word| word.text.to_string()).collect();
            if command.is_wrapper {
                analysis.side_effects.extend(tools::find_side_effect(&words[..1]));
                continue;
            }
            let relative_dir =
                command.dir.as_deref().and_then(|dir| dir.strip_prefix(ROOT).ok()?.to_str());
            let dir = self.snapshot.get_directory(relative_dir.unwrap_or(".."));
            let ignores_failure = frame.ignores_failure || propagation.ignores_failure(&command);
            let frame = Frame { ignores_failure, ..frame };
            self.visit_command(&words, command.get_env("CI").is_some(), &dir, frame, analysis);
        }
    }

    fn visit_command(
        &self,
        words: &[String],
        has_ci_variable: bool,
        dir: &Dir,
        frame: Frame,
        analysis: &mut CommandAnalysis,
    ) {
        let mut words = skip_tool_launchers(words).to_vec();
        let Some(first) = words.first().cloned() else { return };
        analysis.only_changed |= words.iter().any(|word| {
            word.starts_with("affected")
                || NameSet("--affected --changed --onlyChanged").contains(word)
        });
        let file = join_path("", &first);
        if first.contains('/') && self.get_recipes(Runner::File, &dir.path).get(&file).is_some() {
            let run = ScriptRun { runner: Runner::File, dir: dir.path.clone(), name: file };
            return self.enter_script(run, &[], frame, analysis);
        }
        if let Some(call) = parse_script_call(&words) {
            let ignores_failure = frame.ignores_failure
                || (call.runner == Runner::Make && tools::has_flag(&words, "-i --ignore-errors"));
            return self.visit_call(&call, dir, Frame { ignores_failure, ..frame }, analysis);
        }
        words[0] = get_program_name(&first).to_owned();
        if words[0] == "cargo" {
            words.retain(|word| !word.starts_with('+'));
        }
        if words.iter().any(|word| NameSet("--version --help").contains(word))
            || NON_CHECK_COMMANDS.contains(&words[0])
        {
            return;
        }
        let tool = tools::identify_tool(&words);
        let side_effect = tools::find_side_effect(&words)
            .filter(|side_effect| {
                !(has_ci_variable
                    && (*side_effect == SideEffect::WatchModeOnTty || words[0] == "react-scripts"))
            })
            .or_else(|| {
                let (tool, args) = tool?;
                stacks::is_fix_configured(tool, args, dir).then_some(SideEffect::ModifiesFiles)
            });
        analysis.side_effects.extend(side_effect);
        match tool {
            Some((tool, args)) => {
                let is_partial =
                    tool.has_filter_flag(args) || stacks::skips_members(tool, args, dir);
                let remaining = tool.remove_exit_zero_arguments(args);
                analysis.tools.push(ToolRun {
                    tool,
                    ignores_failure: frame.ignores_failure || remaining.len() < args.len(),
                    args: remaining,
                    dir: dir.path.clone(),
                    is_partial,
                    side_effect,
                });
            }
            None => {
                let can_fail = !frame.ignores_failure && !tools::has_flag(&words, "--exit-zero");
                analysis.runs_unknown |= can_fail;
            }
        }
    }

    fn visit_call(
        &self,
        call: &ScriptCall,
        dir: &Dir,
        frame: Frame,
        analysis: &mut CommandAnalysis,
    ) {
        let directories: Vec<String> = match &call.target {
            CallTarget::Directory(directory) => vec![dir.join_path(directory)],
            CallTarget::AllMembers => self.get_members(&dir.path).list_directories(call.runner),
            CallTarget::Member(name) => {
                self.get_members(&dir.path).find_member(name, dir).into_iter().collect()
            }
        };
        analysis.runs_in_members |= call.target == CallTarget::AllMembers;
        analysis
            .side_effects
            .extend(tools::find_side_effect(&call.args).filter(|_| call.args[0].starts_with('-')));
        let mut is_defined = false;
        for directory in &directories {
            let recipes = self.get_recipes(call.runner, directory);
            for name in call.names.iter().flat_map(|pattern| find_matching_names(&recipes, pattern))
            {
                is_defined = true;
                let run = ScriptRun { runner: call.runner, dir: directory.clone(), name };
                self.enter_script(run, &call.args, frame, analysis);
            }
        }
        match (&call.target, &call.names[..]) {
            _ if is_defined => {}
            // `pnpm eslint .` runs an installed program when no script has that name.
            (CallTarget::Directory(directory), [name])
                if call.runner == Runner::Package && frame.depth < MAX_CALL_DEPTH =>
            {
                let words = [std::slice::from_ref(name), &call.args].concat();
                self.visit_command(
                    &words,
                    false,
                    &dir.join_dir(directory),
                    frame.enter_call(),
                    analysis,
                );
            }
            _ => analysis.runs_unknown |= !frame.ignores_failure,
        }
    }

    fn enter_script(
        &self,
        run: ScriptRun,
        args: &[String],
        frame: Frame,
        analysis: &mut CommandAnalysis,
    ) {
        if frame.depth >= MAX_CALL_DEPTH || !analysis.scripts.insert(run.clone()) {
            return;
        }
        if frame.ignores_failure {
            analysis.advisory_scripts.insert(run.clone());
        }
        let recipes = self.get_recipes(run.runner, &run.dir);
        let get_lifecycle_script = |prefix| {
            recipes.get(&format!("{prefix}{}", run.name)).filter(|_| run.runner == Runner::Package)
        };
        let body = format!("{} {}", recipes.get(&run.name).unwrap_or_default(), join_quoted(args));
        let (pre, post) = (get_lifecycle_script("pre"), get_lifecycle_script("post"));
        for script in [pre, Some(body.as_str()), post].into_iter().flatten() {
            let options = run.runner.get_shell_options(script);
            self.visit_script(script, &run.dir, options, frame.enter_call(), analysis);
        }
    }
}

fn find_matching_names(recipes: &Recipes, pattern: &str) -> Vec<String> {
    // pnpm takes a regular expression, such as `/^test:.*/`.
    let pattern = &pattern.trim_start_matches("/^").replace(".*", "*");
    match pattern.split_once('*') {
        Some((prefix, _)) => recipes
            .list_names()
            .filter(|name| name.starts_with(prefix))
            .map(str::to_owned)
            .collect(),
        None => recipes.get(pattern).map(|_| pattern.to_owned()).into_iter().collect(),
    }
}

/// Parses `script`, falling back to its lines and then to fragments of a line. Scripts from CI
/// files and Makefiles may be invalid shell, and their side effects must still be detected.
fn parse_commands_leniently(script: &str, context: &ShellContext) -> Vec<Command> {
    let parse_text = |text: &str| bridle_shell::parse_commands(text, context).ok();
    let parse_fragments = |line: &str| {
        line.split([';', '&', '|', '(', ')']).filter_map(parse_text).flatten().collect()
    };
    let parse_line = |line: &str| parse_text(line).unwrap_or_else(|| parse_fragments(line));
    parse_text(script).unwrap_or_else(|| script.lines().flat_map(parse_line).collect())
}
