//! Resolves a mentioned path against the current files and the removed files.

use bridle_core::classify::{is_fixture_directory, is_generated_directory, is_vendored_directory};
use bridle_core::path::{get_extension, get_parent, resolve_path};

use crate::history_index::HistoryIndex;
use crate::mention::{Markup, Mention, MentionKind};
use crate::path_index::PathIndex;
use crate::source::SourceDocument;

/// A mentioned path that does not exist.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct UnresolvedPath {
    /// The index into the document's mentions.
    pub index: usize,
    /// Whether the path is a suffix of an existing path.
    pub is_suffix: bool,
    /// Whether the path is in a list of existing paths, or another mention of it was reported.
    pub is_corroborated: bool,
}

/// A removed path that a mention matches.
pub(super) struct RemovalMatch<'a> {
    pub path: String,
    pub commit_index: usize,
    /// The mention's base directory, or `None` for a suffix match.
    pub base: Option<&'a str>,
}

pub(super) fn match_removed_path<'a>(
    source: &'a SourceDocument,
    mention: &'a Mention,
    history: &HistoryIndex,
) -> Option<RemovalMatch<'a>> {
    let create_match = |path: &str, base| {
        Some(RemovalMatch {
            commit_index: history.find_removal(path)?,
            path: path.to_owned(),
            base,
        })
    };
    let full_match = resolve_candidates(source, mention).find_map(|(base, path)| {
        create_match(history.deleted.find_with_optional_extension(&path)?, Some(base))
    });
    full_match.or_else(|| {
        let suffix_matches = history
            .deleted
            .find_by_suffix(&mention.name)
            .filter_map(|path| create_match(path, None));
        // A suffix does not refer to a fixture or to vendored code unless it names that directory.
        let is_external = |dir: &str| {
            (is_fixture_directory(dir) || is_vendored_directory(dir)) && !mention.name.contains(dir)
        };
        let is_in_scope = |removal: &RemovalMatch| {
            removal.path.starts_with(&source.harness_dir)
                && !removal.path.split('/').any(is_external)
        };
        suffix_matches.filter(is_in_scope).min_by_key(|removal| removal.commit_index)
    })
}

/// Yields each possible base directory of `mention`, with the resolved path.
pub(super) fn resolve_candidates<'a>(
    source: &'a SourceDocument,
    mention: &'a Mention,
) -> impl Iterator<Item = (&'a str, String)> {
    let link_base = (mention.markup == Markup::Link).then(|| get_parent(&source.path));
    let bases = link_base
        .into_iter()
        .chain(mention.section_dir.as_deref())
        .chain(source.bases.iter().map(String::as_str));
    // A directory tree often starts with the name of the project directory.
    let without_root =
        mention.name.split_once('/').filter(|_| mention.markup == Markup::DirectoryTree);
    (bases.map(|base| (base, mention.name.as_str())))
        .chain(without_root.map(|(_, rest)| (source.harness_dir.as_str(), rest)))
        .filter_map(|(base, name)| Some((base, resolve_path(base, name)?)))
}

/// Returns the candidate whose first component is an existing directory in the root, the harness
/// directory or the document's directory.
pub(super) fn resolve_anchored<'a>(
    source: &'a SourceDocument,
    mention: &'a Mention,
    tree: &PathIndex,
) -> Option<(&'a str, String)> {
    let (first, _) = mention.name.split_once('/').filter(|(first, _)| *first != "..")?;
    let has_first_directory =
        |base| resolve_path(base, first).is_some_and(|dir| tree.has_directory(&dir));
    let is_likely = |base: &str| {
        base.is_empty()
            || base == source.harness_dir
            || base == get_parent(&source.path) && !source.is_descriptive
    };
    resolve_candidates(source, mention)
        .find(|(base, _)| is_likely(base) && has_first_directory(base))
}

/// Whether a tool creates `path` on demand, whether or not git ignores it.
pub(super) fn is_tool_output(path: &str) -> bool {
    let is_tool_directory = |name: &str| {
        is_generated_directory(name)
            || is_vendored_directory(name)
            || matches!(name, "tmp" | "logs" | ".git")
    };
    path.split('/').any(is_tool_directory) || path.starts_with(".claude/settings")
}

/// Whether `mention` resolves to a path in `tree`, or to one below a symlink or a submodule.
pub(super) fn is_resolvable(
    source: &SourceDocument,
    mention: &Mention,
    tree: &PathIndex,
    is_suffix: bool,
) -> bool {
    // If the path is not a suffix of any file, it can exist only if resolution changes more than
    // its prefix.
    let may_be_listed = is_suffix
        || matches!(mention.markup, Markup::Link | Markup::DirectoryTree)
        || mention.name.split('/').any(|part| matches!(part, "" | "." | ".."));
    resolve_candidates(source, mention).any(|(base, path)| {
        // git lists a symlink or a submodule as one file, so every path below it may exist. The
        // symlink that contains the document is excluded, because it would match every relative
        // path.
        let contains_document =
            |dir: &str| base.starts_with(dir) && base != get_parent(&source.path);
        may_be_listed && tree.find_with_optional_extension(&path).is_some()
            || tree.find_opaque_ancestor(&path).is_some_and(|link| !contains_document(link))
    })
}

pub(super) fn is_suffix_in(tree: &PathIndex, mention: &Mention) -> bool {
    let suffix = mention.name.trim_start_matches("../");
    // A TypeScript import uses the extension of the emitted file.
    let stem = suffix.strip_suffix(".js").filter(|_| mention.markup == Markup::CodeBlock);
    tree.find_by_suffix(stem.unwrap_or(suffix)).next().is_some()
}

pub(super) fn is_quoted_file(mention: &Mention) -> bool {
    matches!(mention.markup, Markup::CodeSpan | Markup::Link) && is_file_path(mention)
}

/// Whether `mention` has both a directory and an extension, which almost only file paths have.
pub(super) fn is_file_path(mention: &Mention) -> bool {
    mention.kind == MentionKind::Path
        && mention.name.contains('/')
        && get_extension(&mention.name).is_some()
}
