//! Detects a write that would modify another harness file through a symlink.

use std::path::Path;

use bridle_core::config;
use bridle_core::path::{get_directory_prefix, get_file_name};

use crate::io::files::Access;
use crate::io::harness::read_harness;
use crate::services::scaffold;

/// The instruction files in the project root.
const INSTRUCTION_FILES: [&str; 5] =
    ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude/AGENTS.md"];
const CONFIG_FILES: [&str; 4] =
    [".claude/settings.json", ".claude/settings.local.json", config::PATH, scaffold::LOCK_PATH];
const DOCUMENT_DIRECTORIES: [&str; 5] = ["rules", "agents", "skills", "commands", "features"];

/// Finds another harness file that a write to `path` would modify. `target` is the resolved `path`.
/// Both are relative to `root`.
pub fn find_aliased_file(root: &Path, path: &str, target: &str) -> Option<String> {
    // Instruction files commonly link to each other, and a plan only appends to a CLAUDE.md.
    let is_allowed_alias = |other: &str| {
        other == path
            || (get_file_name(path) == "CLAUDE.md" || path == target)
                && get_instruction_base(path)
                    .is_some_and(|base| get_instruction_base(other) == Some(base))
    };
    // With a linked `.claude` directory, `target` is the same harness file under a longer path.
    let is_relocated = Path::new(target).ends_with(path) && !root.join(path).is_symlink();
    if is_harness_path(target) && !is_relocated && !is_allowed_alias(target) {
        return Some(target.to_owned());
    }
    let absolute = root.join(target);
    let is_link_to_target = |other: &&str| {
        !is_allowed_alias(other)
            && Access::Project(root).resolve(other).is_ok_and(|resolved| resolved == absolute)
    };
    if let Some(other) = INSTRUCTION_FILES.into_iter().chain(CONFIG_FILES).find(is_link_to_target) {
        return Some(other.to_owned());
    }
    let harness = (path != target).then(|| read_harness(root, &[]))?;
    let mut documents = harness
        .iter_instructions_and_rules()
        .chain(harness.iter_workflows())
        .chain(&harness.features);
    documents
        .find(|document| document.canonical_path() == target && !is_allowed_alias(&document.path))
        .map(|document| document.path.clone())
}

/// The directory that the instruction file at `path` applies to, or `None` for any other file.
fn get_instruction_base(path: &str) -> Option<&str> {
    INSTRUCTION_FILES
        .contains(&get_file_name(path))
        .then(|| get_directory_prefix(path).trim_suffix(".claude/"))
}

/// Compares case-insensitively, because the file system may be case-insensitive.
fn is_harness_path(path: &str) -> bool {
    let path = format!("/{path}").to_lowercase();
    let mut files = INSTRUCTION_FILES.iter().chain(&CONFIG_FILES);
    files.any(|file| path.ends_with(&format!("/{}", file.to_lowercase())))
        || DOCUMENT_DIRECTORIES.iter().any(|name| path.contains(&format!("/.claude/{name}/")))
}
