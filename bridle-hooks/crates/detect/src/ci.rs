//! An index of the tools and scripts that a project's CI runs.

use std::collections::BTreeMap;

use crate::analysis::{CommandAnalysis, ScriptRun, ToolRun};
use crate::fact::Fact;

/// One invocation of a known tool in CI.
#[derive(Debug)]
pub struct CiRun {
    pub run: ToolRun,
    pub file: String,
    /// The environment variables that the step sets.
    pub env: BTreeMap<String, String>,
    /// Whether the step runs the tool through tox or nox.
    pub is_isolated: bool,
}

/// The tools and scripts that a project's CI runs.
#[derive(Debug, Default)]
pub struct Ci {
    pub provider: Option<Fact<String>>,
    /// Keyed by working directory.
    runs_by_directory: BTreeMap<String, Vec<CiRun>>,
    /// Each script, with the first file that runs it.
    scripts: BTreeMap<ScriptRun, String>,
}

impl Ci {
    pub fn list_runs(&self) -> impl Iterator<Item = &CiRun> {
        self.runs_by_directory.values().flatten()
    }

    pub fn get_runs_in(&self, dir: &str) -> &[CiRun] {
        self.runs_by_directory.get(dir).map_or(&[], Vec::as_slice)
    }

    /// The runs of the tool called `tool` whose working directory is `dir`.
    pub fn find_runs(&self, dir: &str, tool: &str) -> impl Iterator<Item = &CiRun> {
        self.get_runs_in(dir).iter().filter(move |ci_run| ci_run.run.tool.name == tool)
    }

    /// The path of the first CI file that runs `script`.
    pub fn find_script_caller(&self, script: &ScriptRun) -> Option<&str> {
        self.scripts.get(script).map(String::as_str)
    }

    pub fn add_step(
        &mut self,
        file: &str,
        env: &BTreeMap<String, String>,
        analysis: CommandAnalysis,
    ) {
        let is_isolated = analysis.scripts.iter().any(|script| script.runner.is_isolated());
        // The project is not known to pass a command whose failure CI ignores.
        for run in analysis.tools.into_iter().filter(|run| !run.ignores_failure) {
            let runs = self.runs_by_directory.entry(run.dir.clone()).or_default();
            runs.push(CiRun { run, file: file.to_owned(), env: env.clone(), is_isolated });
        }
        for script in analysis.scripts.difference(&analysis.advisory_scripts) {
            self.scripts.entry(script.clone()).or_insert_with(|| file.to_owned());
        }
    }
}
