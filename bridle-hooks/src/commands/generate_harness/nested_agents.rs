//! Imports the AGENTS.md files in subdirectories, which stop loading once a root CLAUDE.md exists.
//!
//! Each gets a sibling CLAUDE.md that imports it, so it still loads only when a file in its
//! directory is touched. A scoped rule would not work, because a rule's imports load at session
//! start.

use bridle_core::classify::{is_fixture_directory, is_vendored_directory};
use bridle_detect::Facts;

/// The content of each sibling CLAUDE.md.
pub(super) const IMPORT_TEXT: &str = "@AGENTS.md\n";

/// Directories whose files are compared by tests, or are copied or published verbatim.
const VERBATIM_DIRECTORIES: [&str; 7] =
    ["snapshots", "template", "templates", "docs", "content", "public", "static"];

/// Returns the CLAUDE.md path for the AGENTS.md at `path`, or `None` in an excluded directory.
fn get_import_file_path(path: &str) -> Option<String> {
    let (directory, _) = path.rsplit_once('/')?;
    let is_excluded = |name: &str| {
        name.starts_with('.')
            || is_vendored_directory(name)
            || is_fixture_directory(name)
            || VERBATIM_DIRECTORIES.contains(&name)
    };
    (!directory.split('/').any(is_excluded)).then(|| format!("{directory}/CLAUDE.md"))
}

/// Lists the sibling CLAUDE.md files that the project lacks.
pub(super) fn list_import_files(facts: &Facts) -> impl Iterator<Item = String> {
    facts.nested_agents_files.iter().filter_map(|path| get_import_file_path(path))
}

/// Lists the AGENTS.md files in excluded directories.
pub(super) fn list_excluded_files(facts: &Facts) -> Vec<&String> {
    facts.nested_agents_files.iter().filter(|path| get_import_file_path(path).is_none()).collect()
}
