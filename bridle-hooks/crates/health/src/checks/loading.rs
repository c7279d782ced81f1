//! Files that never load, and archived rules that still load.

use std::collections::HashSet;

use bridle_core::access_error::AccessError;
use bridle_core::finding::{Finding, FindingKind, Severity};
use bridle_core::path::{get_file_name, get_parent, get_stem, resolve_path};
use bridle_core::report::format_count;
use bridle_harness::{Document, Harness, IgnoreReason, IgnoredFile, ImportOutcome, Rule};

use super::frontmatter;
use crate::diagnostic::{Diagnostic, Repair};
use crate::history_index::HistoryIndex;
use crate::location::create_document_finding;
use crate::project_state::ProjectState;
use crate::staleness::get_archive_path;

const ARCHIVE_DIRECTORIES: [&str; 12] = [
    "archive",
    "archives",
    "archived",
    "deprecated",
    "disabled",
    "retired",
    "old",
    "backup",
    "obsolete",
    "unused",
    "inactive",
    "trash",
];

pub(super) fn check_loading(state: &ProjectState) -> Vec<Diagnostic> {
    let harness = &state.harness;
    let mut diagnostics: Vec<_> = harness.rules.iter().filter_map(check_archived_rule).collect();
    diagnostics
        .extend(iter_ignored_files(state).filter_map(|ignored| check_ignored_file(ignored, state)));
    diagnostics.extend(check_hidden_agents_md(harness));
    diagnostics
}

pub(super) fn check_symlinks(state: &ProjectState, history: &HistoryIndex) -> Vec<Diagnostic> {
    let check_symlink = |ignored: &IgnoredFile| {
        let IgnoreReason::DanglingLink { target } = &ignored.reason else { return None };
        let message =
            ignored.reason.to_string().replace(target, &target.escape_debug().to_string());
        let mut finding =
            Finding::new(FindingKind::BrokenSymlink, Severity::Error, &ignored.path, 1, message);
        if target.trim() != target {
            finding =
                finding.hint("Recreate the symlink without the whitespace around its target.");
        }
        let diagnostic = Diagnostic::from(finding.target(target));
        Some(
            match resolve_path(get_parent(&ignored.path), target)
                .filter(|_| !target.starts_with('/'))
            {
                Some(path) => {
                    diagnostic.with_removal(&path, None, history).with_suppressing_path(path)
                }
                None => diagnostic,
            },
        )
    };
    iter_ignored_files(state).filter_map(check_symlink).collect()
}

fn iter_ignored_files(state: &ProjectState) -> impl Iterator<Item = &IgnoredFile> {
    state.list_harnesses().into_iter().flat_map(|harness| &harness.ignored)
}

fn check_archived_rule(rule: &Rule) -> Option<Diagnostic> {
    let is_archive_name = |dir: &&str| {
        ARCHIVE_DIRECTORIES
            .contains(&dir.trim_matches(|c: char| !c.is_alphabetic()).to_lowercase().as_str())
    };
    let dir = get_parent(&rule.name).split('/').find(is_archive_name)?;
    let message = format!("every directory below rules/ is loaded, including {dir}/");
    let to = get_archive_path(rule).replacen(&format!("archive/{dir}/"), "archive/", 1);
    let finding = Finding::new(FindingKind::ArchivedRule, Severity::Error, &rule.path, 1, message);
    let finding = finding.target(&rule.path).hint(format!("Move it to {to}."));
    Some(Diagnostic::from(finding).with_repair(Repair::Move(to)))
}

fn check_ignored_file(
    IgnoredFile { path, reason, document }: &IgnoredFile,
    state: &ProjectState,
) -> Option<Diagnostic> {
    let (file, dir) = (get_file_name(path), get_parent(path));
    let stem = get_stem(path);
    let (kind, expected) = match reason {
        IgnoreReason::Excluded
        | IgnoreReason::HiddenAgentsMd { .. }
        | IgnoreReason::DanglingLink { .. } => {
            return None;
        }
        IgnoreReason::Unreadable { .. } | IgnoreReason::TooLarge => {
            (FindingKind::UnreadableFile, None)
        }
        IgnoreReason::OutsideLink { .. } => (FindingKind::OutsideSymlink, None),
        IgnoreReason::Refused(refusal) => return Some(diagnose_refusal(path, refusal)),
        _ if is_auxiliary_file(path, document.as_ref(), state) => return None,
        IgnoreReason::WrongExtension => {
            (FindingKind::WrongExtension, Some(format!("{dir}/{stem}.md")))
        }
        IgnoreReason::FlatSkill => (FindingKind::FlatSkill, Some(format!("{dir}/{stem}/SKILL.md"))),
        IgnoreReason::MisnamedSkill => {
            (FindingKind::MisplacedSkill, Some(format!("{dir}/SKILL.md")))
        }
        IgnoreReason::DeepSkill => (FindingKind::MisplacedSkill, None),
        // A command that a skill shadows can still be invoked by its name.
        IgnoreReason::Shadowed { .. } if !path.contains("agents/") => return None,
        IgnoreReason::Shadowed { .. } => (FindingKind::DuplicateName, None),
        IgnoreReason::AgentWithoutName
        | IgnoreReason::AgentWithoutDescription
        | IgnoreReason::AgentBadName { .. } => {
            return document.as_ref().map(|agent| report_invalid_agent(agent, reason, stem));
        }
    };
    // If the expected path also exists, this file is a copy for another tool.
    if expected.as_ref().is_some_and(|expected| state.tree.has_path(expected)) {
        return None;
    }
    let severity =
        if kind == FindingKind::DuplicateName { Severity::Warning } else { Severity::Error };
    let mut finding =
        Finding::new(kind, severity, path, 1, format!("the file never loads: {reason}"))
            .target(file);
    finding.hint = expected.as_ref().map(|expected| format!("Move it to {expected}."));
    Some(Diagnostic::from(finding).with_repair(expected.map(Repair::Move)))
}

/// Sharing a skill or an agent through a link to another directory works in Claude Code, so it is
/// only a warning.
fn diagnose_refusal(path: &str, refusal: &AccessError) -> Diagnostic {
    let (kind, severity) = match refusal {
        AccessError::Outside { .. } => (FindingKind::OutsideSymlink, Severity::Warning),
        AccessError::TooLarge { .. } => (FindingKind::UnreadableFile, Severity::Warning),
        _ => (FindingKind::UnreadableFile, Severity::Error),
    };
    let message = format!("the file was not checked: {refusal}");
    let finding = Finding::new(kind, severity, path, 1, message);
    finding.target(get_file_name(path)).hint(refusal.get_hint()).into()
}

/// Whether the file is documentation, a template, or a file that another document references.
fn is_auxiliary_file(path: &str, document: Option<&Document>, state: &ProjectState) -> bool {
    let file = get_file_name(path).to_lowercase();
    let is_documentation = ["readme", "index.", "claude.", "agents.", "changelog", "license", "_"]
        .iter()
        .any(|prefix| file.starts_with(prefix));
    let has_no_frontmatter = document.is_some_and(|file| {
        file.frontmatter.fields().is_empty() && file.frontmatter.error().is_none()
    });
    let is_referenced = || {
        state
            .sources
            .iter()
            .any(|other| other.path != path && other.text.contains(get_file_name(path)))
    };
    let is_read_by_skill =
        || state.harness.skills.iter().any(|skill| skill.text.contains(get_file_name(path)));
    is_documentation
        || has_no_frontmatter && get_parent(path).ends_with("skills") && is_read_by_skill()
        || file.contains("template")
        || has_no_frontmatter
            && path.contains("agents/")
            && (!get_parent(path).ends_with("agents") || is_referenced())
}

fn report_invalid_agent(agent: &Document, reason: &IgnoreReason, stem: &str) -> Diagnostic {
    if let Some(diagnostic) =
        frontmatter::check_parse_error(agent, Severity::Error, "the agent never loads")
    {
        return diagnostic;
    }
    let message = format!("the file never loads: {reason}");
    let finding =
        create_document_finding(FindingKind::InvalidAgent, Severity::Error, agent, 1, message);
    let keys = &agent.frontmatter;
    let is_valid_name = stem.starts_with(char::is_alphabetic)
        && stem.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
    let lacks_only_name =
        keys.get("name").is_none() && keys.get_str("description").is_some() && is_valid_name;
    let first_line = agent.text.split_inclusive('\n').next().filter(|_| lacks_only_name);
    let repair = first_line.map(|first_line| {
        let newline = &first_line[first_line.trim_end_matches(['\r', '\n']).len()..];
        Repair::Replace(first_line.len()..first_line.len(), format!("name: {stem}{newline}"))
    });
    Diagnostic::from(finding.target(get_file_name(&agent.path))).with_repair(repair)
}

/// Creates one finding for the root `AGENTS.md` and one for all nested ones, which share a cause.
fn check_hidden_agents_md(harness: &Harness) -> Vec<Diagnostic> {
    let iter_loaded = || {
        (harness.instructions.iter().map(|file| &file.document))
            .chain(harness.rules.iter().map(|rule| &rule.document))
            .chain(&harness.imported)
    };
    let mut lines = None;
    let mut is_unreachable = |agents: &Document| {
        let lines: &HashSet<&str> = lines.get_or_insert_with(|| {
            iter_loaded().flat_map(|file| file.text.lines()).map(str::trim).collect()
        });
        let own_lines = agents.text.lines().map(str::trim).filter(|line| !line.is_empty());
        let is_copy =
            2 * own_lines.clone().filter(|line| lines.contains(line)).count() >= own_lines.count();
        let is_sibling = |file: &&Document| {
            get_parent(&file.path).trim_end_matches(".claude") == get_parent(&agents.path)
        };
        let is_referenced =
            iter_loaded().filter(is_sibling).any(|file| file.text.contains("AGENTS.md"))
                || agents.path.contains('/')
                    && iter_loaded().any(|file| {
                        file.text.contains(&agents.path) || file.text.contains("*/AGENTS.md")
                    });
        let has_broken_import = harness.imports.iter().any(|import| {
            import.outcome == ImportOutcome::Missing && import.source_text[1..] == agents.path
        });
        !is_copy && !is_referenced && !has_broken_import && !agents.text.contains("CLAUDE.md")
    };
    let hidden = harness
        .ignored
        .iter()
        .filter(|file| matches!(file.reason, IgnoreReason::HiddenAgentsMd { .. }));
    let (nested, root): (Vec<_>, Vec<_>) = hidden
        .filter(|file| file.document.as_ref().is_some_and(&mut is_unreachable))
        .partition(|file| file.path.contains('/'));
    let create_diagnostic = |group: Vec<&IgnoredFile>| {
        let (first, others) = group.split_first()?;
        let mut message = format!("the file never loads: {}", first.reason);
        if !others.is_empty() {
            let others = format_count(others.len(), "AGENTS.md file");
            message += &format!("; this also affects {others} in other directories");
        }
        let finding =
            Finding::new(FindingKind::HiddenAgentsMd, Severity::Warning, &first.path, 1, message);
        let hint = "Add the line `@AGENTS.md` to a CLAUDE.md in the same directory.";
        Some(finding.target("AGENTS.md").hint(hint).into())
    };
    [root, nested].into_iter().filter_map(create_diagnostic).collect()
}
