//! Checks of the harness's own files, and the entry points that combine all checks.

mod frontmatter;
pub(crate) mod gitignored;
pub(crate) mod handlers;
mod imports;
mod loading;
mod misplaced_files;
pub(crate) mod scope;
mod settings;
mod tool_access;

use std::collections::{BTreeSet, HashSet};

use bridle_rules::{Engine, RuleProblem};

use crate::diagnostic::Diagnostic;
use crate::drift::paths;
use crate::history_index::HistoryIndex;
use crate::project_state::ProjectState;

/// Runs the checks that a rename or a deletion elsewhere in the project can fail.
pub fn check_references(state: &ProjectState, history: &HistoryIndex) -> Vec<Diagnostic> {
    let checks = [
        paths::check_paths,
        scope::check_globs,
        imports::check_imports,
        loading::check_symlinks,
        handlers::check_missing_scripts,
    ];
    checks.iter().flat_map(|check| check(state, history)).collect()
}

/// Runs the checks that do not depend on history. `non_executable` contains the hook programs that
/// lack execute permission, and `gitignored` the harness files that a `.gitignore` matches.
pub fn check_harness_files(
    state: &ProjectState,
    non_executable: &BTreeSet<String>,
    gitignored: &BTreeSet<String>,
) -> Vec<Diagnostic> {
    let mut diagnostics = handlers::check_execute_permissions(state, non_executable);
    diagnostics.extend(loading::check_loading(state));
    diagnostics.extend(misplaced_files::check_file_locations(&state.tree));
    for harness in state.list_harnesses() {
        diagnostics.extend(frontmatter::check_frontmatter(harness));
        diagnostics.extend(tool_access::check_tool_access(harness));
    }
    diagnostics.extend(settings::check_settings(&state.harness));
    diagnostics.extend(handlers::check_relative_paths(state));
    let problems = Engine::new(&state.harness.rules).verify_entries(state.tree.files());
    diagnostics.extend(problems.iter().map(RuleProblem::to_finding).map(Diagnostic::from));
    diagnostics.extend(gitignored::report_ignored_files(gitignored));
    diagnostics
}

/// Sorts by file and line, and removes the duplicates caused by a symlink or a repeated word.
pub fn sort_and_deduplicate(diagnostics: &mut Vec<Diagnostic>) {
    diagnostics
        .sort_by(|a, b| (&a.finding.file, a.finding.line).cmp(&(&b.finding.file, b.finding.line)));
    let mut seen = HashSet::new();
    diagnostics.retain(|Diagnostic { finding, .. }| {
        let target = finding.target.as_ref().unwrap_or(&finding.message);
        seen.insert((finding.file.clone(), finding.line, finding.kind, target.clone()))
    });
}
