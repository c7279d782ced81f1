//! Files that Claude Code does not load because of a typo in their path.

use bridle_core::finding::{Finding, FindingKind, Severity};
use bridle_core::path::{get_file_name, get_parent};

use crate::diagnostic::Diagnostic;
use crate::path_index::PathIndex;

pub(super) fn check_file_locations(tree: &PathIndex) -> Vec<Diagnostic> {
    let misplaced = find_singular_directories(tree)
        .chain(find_miscased_instructions(tree))
        .chain(find_misnamed_skills(tree));
    let create_diagnostic = |(path, expected, severity): (&String, String, _)| {
        let message = "the file never loads: Claude Code does not search this path";
        let finding = Finding::new(FindingKind::MisplacedFile, severity, path, 1, message);
        finding.target(get_file_name(path)).hint(format!("Move it to {expected}.")).into()
    };
    misplaced.map(create_diagnostic).collect()
}

/// A file's path, its expected path and the severity.
type MisplacedFile<'a> = (&'a String, String, Severity);

/// Yields the first document in each singular directory name, such as `.claude/rule/`.
fn find_singular_directories(tree: &PathIndex) -> impl Iterator<Item = MisplacedFile<'_>> {
    ["rule", "agent", "skill", "command"].into_iter().filter_map(|kind| {
        let dir = format!(".claude/{kind}/");
        let path = tree.find_by_prefix(&dir).iter().find(|path| path.ends_with(".md"))?;
        Some((path, format!(".claude/{kind}s/{}", &path[dir.len()..]), Severity::Error))
    })
}

/// Yields `CLAUDE.md` in the wrong letter case, which loads only on case-insensitive file systems.
fn find_miscased_instructions(tree: &PathIndex) -> impl Iterator<Item = MisplacedFile<'_>> {
    let spellings = ["claude.md", "Claude.md", "CLAUDE.MD"];
    let paths = ["", ".claude/"].map(|dir| spellings.map(|name| (dir, name)));
    paths.into_iter().flatten().filter_map(|(dir, name)| {
        let (actual, expected) = (format!("{dir}{name}"), format!("{dir}CLAUDE.md"));
        let path = tree.find_by_prefix(&actual).first().filter(|path| **path == actual)?;
        (!tree.has_path(&expected)).then_some((path, expected, Severity::Warning))
    })
}

/// Yields the main file of each skill directory that has no `SKILL.md`.
fn find_misnamed_skills(tree: &PathIndex) -> impl Iterator<Item = MisplacedFile<'_>> {
    const SKILLS: &str = ".claude/skills/";
    let files = tree.find_by_prefix(SKILLS);
    let get_skill_name =
        |path: &String| path[SKILLS.len()..].split_once('/').map(|(name, _)| name.to_owned());
    files.chunk_by(move |a, b| get_skill_name(a) == get_skill_name(b)).filter_map(move |files| {
        let skill = get_skill_name(&files[0])?;
        let is_main = |path: &&String| {
            let stem = get_file_name(path).strip_suffix(".md").unwrap_or_default();
            get_parent(path).len() == SKILLS.len() + skill.len()
                && [skill.as_str(), "skills"].iter().any(|name| stem.eq_ignore_ascii_case(name))
        };
        let has_skill_file =
            files.iter().any(|path| get_file_name(path).eq_ignore_ascii_case("SKILL.md"));
        let path = files.iter().find(is_main).filter(|_| !has_skill_file)?;
        Some((path, format!("{SKILLS}{skill}/SKILL.md"), Severity::Error))
    })
}
