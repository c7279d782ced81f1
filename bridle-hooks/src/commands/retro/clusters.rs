//! Groups rework commits by location. Each commit supports at most one proposal.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use bridle_core::classify::{detect_language, is_test};
use bridle_core::keywords::extract_stems;
use bridle_core::path::get_directory_prefix;
use bridle_core::report::format_count;

use super::proposal::{Confidence, MAX_PROPOSALS, Proposal, make_ids_unique};
use super::rework::{Commit, Rework, ReworkKind, strip_labels};
use crate::io::prompt::name::Name;

/// A commit that changes more files than this is not attributed to any location.
const MAX_COMMIT_FILES: usize = 25;
const MAX_EXAMPLES: usize = 5;
const MAX_GLOBS: usize = 4;

/// The location of a cluster. If two areas have equal commit counts, the earlier variant is chosen,
/// because it is more specific.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Area<'a> {
    File(&'a str),
    /// Includes the trailing slash.
    Directory(&'a str),
    Scope(&'a str),
    Project,
}

/// Builds proposals from `commits`, sorted by confidence. Only paths in the current `files` are
/// used.
pub fn build_proposals(commits: &[Commit], files: &[String]) -> Vec<Proposal> {
    let rework = Rework::find_all(commits);
    let mut proposals = Vec::new();
    for signal in [ReworkKind::Revert, ReworkKind::Review, ReworkKind::Checks, ReworkKind::Fix] {
        let mut remaining: Vec<&Rework> =
            rework.iter().filter(|rework| rework.kind == signal).collect();
        let min_size =
            if matches!(signal, ReworkKind::Revert | ReworkKind::Review) { 1 } else { 2 };
        // Three commits in one file take precedence over a larger cluster in its directory.
        let file_groups = take_groups(&mut remaining, files, |area, size| {
            matches!(area, Area::File(_)) && size >= 3
        });
        let others = take_groups(&mut remaining, files, |_, size| size >= min_size);
        for (area, group) in file_groups.into_iter().chain(others) {
            proposals.extend(build_proposal(signal, area, &group, commits, files));
        }
    }
    proposals.sort_by_key(|proposal| Reverse((proposal.confidence, proposal.commits.len())));
    make_ids_unique(&mut proposals);
    proposals
}

/// Repeatedly removes from `remaining` the largest group that `is_cluster` accepts.
fn take_groups<'r, 'a>(
    remaining: &mut Vec<&'r Rework<'a>>,
    files: &[String],
    is_cluster: impl Fn(Area, usize) -> bool,
) -> Vec<(Area<'a>, Vec<&'r Rework<'a>>)> {
    let mut groups_by_area = BTreeMap::<Area, Vec<&Rework>>::new();
    for &rework in remaining.iter() {
        list_areas(rework, files)
            .into_iter()
            .for_each(|area| groups_by_area.entry(area).or_default().push(rework));
    }
    let mut groups = Vec::new();
    while groups.len() < MAX_PROPOSALS * 2 {
        groups_by_area.retain(|area, group| is_cluster(*area, group.len()));
        let Some((&area, group)) =
            groups_by_area.iter().min_by_key(|(_, group)| Reverse(group.len()))
        else {
            break;
        };
        groups.push((area, group.clone()));
        let grouped_ids: HashSet<&'a str> =
            group.iter().map(|rework| rework.commit.id.as_str()).collect();
        for others in groups_by_area.values_mut().chain([&mut *remaining]) {
            others.retain(|rework| !grouped_ids.contains(rework.commit.id.as_str()));
        }
    }
    groups
}

fn list_areas<'a>(rework: &Rework<'a>, files: &[String]) -> BTreeSet<Area<'a>> {
    let paths = list_relevant_files(rework.commit, files);
    match rework.kind {
        ReworkKind::Checks => return [Area::Project].into(),
        ReworkKind::Revert | ReworkKind::Review if paths.is_empty() => {
            return [Area::Project].into();
        }
        _ if paths.is_empty() => return BTreeSet::new(),
        _ => {}
    }
    let directories =
        paths.iter().filter_map(|file| get_parent_directory(file)).map(Area::Directory);
    paths
        .iter()
        .copied()
        .map(Area::File)
        .chain(directories)
        .chain(rework.scope.map(Area::Scope))
        .collect()
}

/// Returns the changed source files of `commit`, or its other files if there are none. Lock files,
/// documentation and snapshots are excluded, because unrelated commits change them too.
fn list_relevant_files<'a>(commit: &'a Commit, files: &[String]) -> Vec<&'a str> {
    const IGNORED_SUFFIXES: [&str; 7] =
        [".lock", "-lock.json", "-lock.yaml", ".sum", ".md", ".snap", ".txt"];
    if commit.files.len() > MAX_COMMIT_FILES {
        return Vec::new();
    }
    let existing =
        commit.files.iter().filter(|file| files.binary_search(file).is_ok()).map(String::as_str);
    let (source, other): (Vec<_>, Vec<_>) = existing
        .filter(|file| !IGNORED_SUFFIXES.iter().any(|suffix| file.ends_with(suffix)))
        .partition(|file| detect_language(file).is_some() && !is_test(file));
    if source.is_empty() { other } else { source }
}

fn get_parent_directory(file: &str) -> Option<&str> {
    Some(get_directory_prefix(file)).filter(|directory| !directory.is_empty())
}

fn build_proposal(
    signal: ReworkKind,
    area: Area,
    group: &[&Rework],
    commits: &[Commit],
    files: &[String],
) -> Option<Proposal> {
    let mut seen = BTreeSet::new();
    let informative = group.iter().filter(|rework| {
        !extract_stems(&strip_labels(&rework.summary)).is_empty() && seen.insert(&rework.summary)
    });
    let examples: String =
        informative.take(MAX_EXAMPLES).map(|rework| format!("\n- {}", rework.summary)).collect();
    if examples.is_empty() && group.len() < 2 {
        return None;
    }
    let (location, paths, stem) = match area {
        Area::File(path) | Area::Directory(path) => {
            (format!("`{path}`"), vec![build_exact_glob(path)], derive_short_name(path))
        }
        Area::Scope(scope) => {
            (scope.to_owned(), build_group_globs(group, files), derive_short_name(scope))
        }
        Area::Project => ("the project".to_owned(), Vec::new(), "project".to_owned()),
    };
    let (id_suffix, title_prefix, advice) = get_default_text(signal, &location);
    let has_examples = !examples.is_empty() && signal != ReworkKind::Checks;
    Some(Proposal {
        id: Name::from_words([stem.as_str(), id_suffix])?.to_string(),
        title: format!(
            "{title_prefix} in {} ({})",
            location.replace('`', ""),
            format_count(group.len(), "commit")
        ),
        lesson: if has_examples { format!("{advice}:\n{examples}") } else { format!("{advice}.") },
        paths,
        confidence: compute_confidence(signal, area, group.len(), has_examples, commits),
        commits: group.iter().map(|rework| rework.commit.clone()).collect(),
        covered_by: None,
    })
}

/// Returns the ID suffix, the title prefix and the lesson of a proposal that no model drafted.
fn get_default_text(signal: ReworkKind, location: &str) -> (&'static str, &'static str, String) {
    match signal {
        ReworkKind::Revert => (
            "reverts",
            "Reverted changes",
            format!(
                "Changes to {location} have been reverted. Find out why before you make a \
                 similar change"
            ),
        ),
        ReworkKind::Review => (
            "review",
            "Rework after review",
            format!(
                "Changes to {location} have needed rework after review. Check your change for \
                 the same problems before you request a review"
            ),
        ),
        ReworkKind::Fix => (
            "fixes",
            "Repeated fixes",
            format!(
                "Changes to {location} have needed repeated fixes. Check that your change \
                 reintroduces none of these bugs, and cover the case with a test"
            ),
        ),
        ReworkKind::Checks => (
            "checks",
            "Commits that only satisfy a linter",
            "Run the lint, format and type checks before you commit, and not in a commit afterwards"
                .to_owned(),
        ),
    }
}

/// Frequently changed code has more fixes, so fixes give high confidence only if they are at least
/// half of the area's commits.
fn compute_confidence(
    signal: ReworkKind,
    area: Area,
    size: usize,
    has_examples: bool,
    commits: &[Commit],
) -> Confidence {
    let changes = match area {
        Area::File(path) | Area::Directory(path) => commits
            .iter()
            .filter(|commit| commit.files.iter().any(|file| file.starts_with(path)))
            .count(),
        Area::Scope(_) | Area::Project => size,
    };
    match (signal, size) {
        (ReworkKind::Review, _) if !has_examples || area == Area::Project => Confidence::Low,
        (ReworkKind::Revert, 2..) | (ReworkKind::Review, 3..) => Confidence::High,
        (ReworkKind::Fix | ReworkKind::Checks, 4..) if size * 2 >= changes => Confidence::High,
        (ReworkKind::Revert, _) | (ReworkKind::Review, 2) | (_, 3..) => Confidence::Medium,
        _ => Confidence::Low,
    }
}

/// Builds globs for the `MAX_GLOBS` directories that `group` changed most often.
fn build_group_globs(group: &[&Rework], files: &[String]) -> Vec<String> {
    let mut change_counts = BTreeMap::<&str, usize>::new();
    for file in group.iter().flat_map(|rework| list_relevant_files(rework.commit, files)) {
        *change_counts.entry(get_parent_directory(file).unwrap_or(file)).or_default() += 1;
    }
    let mut directories: Vec<_> = change_counts.into_iter().collect();
    directories.sort_by_key(|(_, change_count)| Reverse(*change_count));
    directories
        .into_iter()
        .take(MAX_GLOBS)
        .map(|(directory, _)| build_exact_glob(directory))
        .collect()
}

/// Builds a glob that matches only `path`. Commas and braces cannot be escaped, so `?` replaces
/// them.
fn build_exact_glob(path: &str) -> String {
    let is_top_level = !path.trim_end_matches('/').contains('/');
    let mut glob = String::from(if is_top_level { "/" } else { "" });
    for c in path.chars() {
        match c {
            '[' | ']' | '*' | '\\' => glob.extend(['\\', c]),
            ',' | '{' | '}' | '!' | '#' => glob.push('?'),
            _ => glob.push(c),
        }
    }
    if path.ends_with('/') { glob + "**" } else { glob }
}

/// Returns the last non-generic component of `path`: `auth` for `src/auth/mod.rs`.
fn derive_short_name(path: &str) -> String {
    let stems = path.rsplit('/').filter_map(|part| part.split('.').find(|stem| !stem.is_empty()));
    let is_specific = |stem: &&str| {
        !["mod", "index", "lib", "main", "src", "__init__", "page", "route"].contains(stem)
    };
    stems.clone().find(is_specific).or_else(|| stems.clone().next()).unwrap_or_default().to_owned()
}
