//! Detects a project's name, stack, layout, tests and check commands from its files.
//!
//! Detection is a pure function of a [`Snapshot`], and executes nothing. Every fact records its
//! source, and a fact without one is omitted. As far as static analysis of the scripts can
//! determine, a detected check can fail, does not run in watch mode and does not modify files.

mod adaptation;
mod analysis;
mod analyzer;
mod check_selection;
mod ci;
mod ci_parser;
mod document;
mod fact;
mod identity;
mod inputs;
pub mod invocation;
mod layout;
mod manifest_metadata;
mod members;
mod packages;
mod readme;
pub mod recipes;
mod script_ranking;
mod shell_text;
mod snapshot;
mod stack;
mod stacks;
#[cfg(test)]
mod tests;
mod tools;

use bridle_core::config::Check;
use bridle_core::finding::Finding;
use bridle_core::report::format_count;
pub use fact::{Fact, Repository};
pub use identity::sanitize_line;
pub use layout::{SourceDirectory, list_source_directories};
use serde::Serialize;
pub use snapshot::Snapshot;

/// The result of detection, from which the harness is generated.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Facts {
    /// The project's name.
    pub name: Fact<String>,
    /// A one-sentence description.
    pub description: Option<Fact<String>>,
    /// Each language with its package manager, such as `Python (uv) in backend/`.
    pub stack: Vec<Fact<String>>,
    /// The top-level directories that contain source files.
    pub layout: Vec<SourceDirectory>,
    /// The branch that changes are merged into.
    pub base_branch: Option<Fact<String>>,
    /// The CI provider.
    pub ci: Option<Fact<String>>,
    /// Globs that match the tests.
    pub test_paths: Vec<Fact<String>>,
    /// The check commands, ordered lint, typecheck, test.
    pub checks: Vec<Fact<Check>>,
    /// The nested AGENTS.md files with no sibling CLAUDE.md. A root CLAUDE.md prevents them from
    /// loading.
    pub nested_agents_files: Vec<String>,
    /// A warning for each manifest or CI file that could not be read or parsed.
    #[serde(skip)]
    pub warnings: Vec<Finding>,
}

/// Detects the facts of the project in `snapshot`.
pub fn detect_facts(snapshot: &Snapshot, repository: &Repository) -> Facts {
    let analyzer = analyzer::CommandAnalyzer::new(snapshot);
    let ci = ci_parser::parse_ci(snapshot, &analyzer, repository.remote.as_deref());
    let packages = packages::find_packages(snapshot, &analyzer, &ci);
    let name = identity::detect_name(&packages, repository);
    let stack = packages.iter().filter(|package| !package.is_delegating_root(&packages));
    let stack = stack.map(|package| Fact::new(package.format_label(), package.manifest));
    let to_fact = |(glob, files): (String, usize)| Fact::new(glob, format_count(files, "file"));
    let lacks_claude_md = |path: &&String| {
        path.strip_suffix("/AGENTS.md")
            .is_some_and(|dir| !snapshot.get_directory(dir).has_file("CLAUDE.md"))
    };
    Facts {
        description: identity::detect_description(snapshot, &packages, &name.value),
        name,
        stack: if packages.is_empty() { detect_fallback_stack(snapshot) } else { stack.collect() },
        layout: layout::list_source_directories_with_root(snapshot.files()),
        base_branch: repository.base_branch.clone(),
        test_paths: layout::find_test_globs(snapshot.files()).into_iter().map(to_fact).collect(),
        checks: check_selection::select_checks(snapshot, &packages, &analyzer, &ci),
        ci: ci.provider,
        nested_agents_files: snapshot.files().iter().filter(lacks_claude_md).cloned().collect(),
        warnings: snapshot.collect_warnings(),
    }
}

/// The stack of a project with no manifest: its main language, with make or just if present.
fn detect_fallback_stack(snapshot: &Snapshot) -> Vec<Fact<String>> {
    let root = snapshot.get_directory("");
    let runners = [(recipes::Runner::Make, "make"), (recipes::Runner::Just, "just")];
    let runner =
        runners.into_iter().find_map(|(runner, name)| Some((name, runner.find_file(&root)?)));
    let stack = layout::find_main_language(snapshot.files()).map(|language| match runner {
        Some((name, file)) => Fact::new(format!("{language} ({name})"), file),
        None => Fact::new(language, "the source files"),
    });
    stack.into_iter().collect()
}
