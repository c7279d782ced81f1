//! Harness files that git ignores, which load locally but are missing for teammates and CI.
//!
//! A file with `local` in its name is personal, and so is one that only the user's exclude files
//! match.

use std::collections::BTreeSet;

use bridle_core::finding::{Finding, FindingKind, Severity};
use bridle_core::path::get_file_name;
use bridle_core::report::format_count;

use crate::diagnostic::Diagnostic;
use crate::project_state::ProjectState;

/// Returns the non-personal harness files that git does not list.
pub fn find_unlisted_files(state: &ProjectState) -> BTreeSet<String> {
    let harness = &state.harness;
    let documents = harness
        .iter_instructions_and_rules()
        .chain(harness.iter_workflows())
        .chain(&harness.settings);
    let is_personal =
        |path: &str| get_file_name(path).split(['.', '-', '_']).any(|word| word == "local");
    // A tracked symlink may point into a directory that a package manager installs.
    let paths = documents.filter(|file| file.real_path.is_none()).map(|file| file.path.as_str());
    paths.filter(|path| !is_personal(path) && !state.tree.has_path(path)).map(Into::into).collect()
}

/// Creates one finding for all `ignored` files, because they usually share a cause.
pub(super) fn report_ignored_files(ignored: &BTreeSet<String>) -> Option<Diagnostic> {
    let first = ignored.first()?;
    let mut message = "a .gitignore matches the file, so teammates and CI lack it".to_owned();
    if ignored.len() > 1 {
        message += &format!(
            "; this also affects {}",
            format_count(ignored.len() - 1, "other harness file")
        );
    }
    let hint = "`git check-ignore -v` shows the line. Narrow it and commit the files, or move it to \
                .git/info/exclude if they are personal.";
    let finding = Finding::new(FindingKind::IgnoredByGit, Severity::Warning, first, 1, message);
    Some(finding.target(first).hint(hint).into())
}
