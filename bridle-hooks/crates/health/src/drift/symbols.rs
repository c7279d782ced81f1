//! Symbols that the project once defined and that no longer occur in its code.
//!
//! A name that is absent from the code may belong to a library or an example. So old file versions
//! are scanned first, and the current files are searched only for the names that those versions
//! define.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use bridle_core::classify::{detect_language, is_test};
use bridle_core::definition::find_definitions;
use bridle_core::finding::{FindingKind, Severity};
use bridle_core::path::{get_extension, get_stem};

use super::paths::unresolved::DocumentRelevance;
use super::{FileTexts, FileVersion};
use crate::diagnostic::{Diagnostic, Repair};
use crate::history::ChangeKind;
use crate::history_index::HistoryIndex;
use crate::mention::{Mention, MentionKind};
use crate::project_state::ProjectState;
use crate::source::SourceDocument;

/// The number of newest versions that are scanned first, because recent drift matters most.
const RECENT_VERSION_COUNT: usize = 150;

/// The extensions of non-code files that can still use a symbol.
const CONFIG_EXTENSIONS: [&str; 12] = [
    "yml", "yaml", "toml", "sql", "proto", "graphql", "prisma", "html", "astro", "tf", "env",
    "example",
];

/// For each name, the newest scanned version that defines it.
pub type Definitions<'a> = BTreeMap<String, FileVersion<'a>>;

/// Returns the old versions that could define a mentioned symbol, most likely first.
pub fn list_candidate_versions<'a>(
    state: &ProjectState,
    history: &'a HistoryIndex,
) -> Vec<FileVersion<'a>> {
    let symbols: HashSet<String> =
        iter_symbol_mentions(state).map(|(_, mention)| normalize_name(&mention.name)).collect();
    if symbols.is_empty() {
        return Vec::new();
    }
    let mentions = state.sources.iter().flat_map(|source| &source.mentions);
    let named: HashSet<String> =
        mentions.map(|mention| normalize_name(get_stem(&mention.name))).collect();
    let mut versions = FileVersion::list_matching(history, |path| detect_language(path).is_some());
    let latest =
        versions.get(RECENT_VERSION_COUNT).map_or(usize::MAX, |version| version.commit_index);
    let mut files = HashMap::<&str, (bool, Reverse<u8>, bool, usize)>::new();
    versions.reverse();
    versions.sort_by_cached_key(|&FileVersion { commit_index: index, path, .. }| {
        let (is_test, affinity, is_present, version_count) =
            files.entry(path).or_insert_with(|| {
                let stem = normalize_name(get_stem(path));
                let affinity =
                    2 * u8::from(symbols.contains(&stem)) + u8::from(named.contains(&stem));
                (is_test(path), Reverse(affinity), state.tree.has_file(path), 0)
            });
        // A file's oldest version has the most removed names, so it sorts first. Adjacent versions
        // are nearly identical, so every eighth version sorts before every fourth, and so on.
        let stride = Reverse(version_count.trailing_zeros());
        *version_count += 1;
        (index >= latest, *is_test, stride, *affinity, *is_present)
    });
    versions
}

/// Adds to `definitions` each mentioned symbol that one of `versions` defines. `old_texts` is keyed
/// by blob id.
pub fn record_definitions<'a>(
    definitions: &mut Definitions<'a>,
    state: &ProjectState,
    versions: &[FileVersion<'a>],
    old_texts: &FileTexts,
) {
    let mentioned: HashSet<&str> =
        iter_symbol_mentions(state).map(|(_, mention)| mention.name.as_str()).collect();
    for version in versions {
        let names = old_texts.get(version.blob).into_iter().flat_map(|code| find_definitions(code));
        for (name, _) in names.filter(|(name, _)| mentioned.contains(name)) {
            if definitions.get(name).is_none_or(|known| known.commit_index > version.commit_index) {
                definitions.insert(name.to_owned(), *version);
            }
        }
    }
}

/// Returns the files most likely to contain the `defined` names: the defining files, files named
/// after a symbol, and files added by the commit that removed a defining file.
pub fn list_likely_files(
    state: &ProjectState,
    history: &HistoryIndex,
    defined: &Definitions,
) -> Vec<String> {
    let defining_files: BTreeSet<&str> = defined.values().map(|version| version.path).collect();
    let named_files = defined.keys().flat_map(|name| state.tree.find_by_suffix(name).take(2));
    let indices: BTreeSet<_> =
        defining_files.iter().filter_map(|path| history.find_removal(path)).collect();
    let added = indices.into_iter().flat_map(|index| &history.get_commit(index).changes);
    let added =
        added.filter(|change| change.kind == ChangeKind::Added).map(|change| change.path.as_str());
    let files = defining_files.iter().copied().chain(named_files).chain(added);
    files.filter(|file| is_searchable(file) && state.tree.has_file(file)).map(Into::into).collect()
}

/// Returns every file that can contain a symbol, with the files changed in `history` first.
pub fn list_searchable_files(
    state: &ProjectState,
    history: &HistoryIndex,
    _: &Definitions,
) -> Vec<String> {
    let files = state.tree.files().iter().filter(|file| is_searchable(file)).cloned();
    let (mut changed, others): (Vec<_>, Vec<_>) =
        files.partition(|file| history.find_last_change(file).is_some());
    changed.extend(others);
    changed
}

fn is_searchable(file: &str) -> bool {
    detect_language(file).is_some()
        || get_extension(file).is_some_and(|extension| CONFIG_EXTENSIONS.contains(&extension))
}

/// Returns all old versions of the files that defined the `removed` names.
pub fn list_defining_versions<'a>(
    history: &'a HistoryIndex,
    removed: &Definitions,
) -> Vec<FileVersion<'a>> {
    let files: HashSet<&str> = removed.values().map(|version| version.path).collect();
    FileVersion::list_matching(history, |path| files.contains(path))
}

/// Reports the `removed` names. `old_texts` and `current_texts` contain the files that defined
/// them.
pub fn report_removed(
    state: &ProjectState,
    history: &HistoryIndex,
    removed: &Definitions,
    old_texts: &FileTexts,
    current_texts: &FileTexts,
) -> Vec<Diagnostic> {
    // A generic skill that mentions more than eight symbols documents a library.
    let foreign = state.iter_documents().filter(|(source, paths)| {
        match paths.compute_relevance(source, &state.tree, history) {
            DocumentRelevance::Generic => {
                source.mentions.iter().filter(|mention| mention.kind == MentionKind::Symbol).count()
                    > 8
            }
            relevance => relevance == DocumentRelevance::Unrelated,
        }
    });
    let foreign: HashSet<&str> = foreign.map(|(source, _)| source.path.as_str()).collect();
    let successors: HashMap<&str, _> = (removed.iter())
        .map(|(name, last)| {
            (
                name.as_str(),
                find_new_name(name, old_texts.get(last.blob), current_texts.get(last.path)),
            )
        })
        .collect();
    let check_mention = |(source, mention): (&SourceDocument, &Mention)| {
        let FileVersion { commit_index: index, path, .. } = removed.get(&mention.name)?;
        let sentence = source.get_sentence(mention);
        let is_acknowledged = sentence.describes_removal()
            && !history.is_unchanged_since(&source.path, *index, &state.tree);
        let was_valid = history.was_added_before(&source.path, *index)
            || source.is_descriptive && sentence.asserts_existence();
        if is_acknowledged
            || !was_valid
            || !path.starts_with(&source.harness_dir)
            || foreign.contains(source.path.as_str())
        {
            return None;
        }
        let (name, commit) = (&mention.name, history.get_commit(*index));
        let detail = format!("does not occur in the code: {commit} removed `{name}` from {path}");
        let mut finding =
            source.create_finding(mention, FindingKind::MissingSymbol, Severity::Error, &detail);
        let successor = successors[name.as_str()];
        finding.hint = successor.map(|new| format!("The new name is `{new}`."));
        let repair = successor.map(|new| Repair::Replace(mention.span.clone(), new.to_owned()));
        Some(Diagnostic { cause: Some(*index), ..Diagnostic::from(finding).with_repair(repair) })
    };
    iter_symbol_mentions(state).filter_map(check_mention).collect()
}

/// Returns the only new name whose definition line equals that of `name` apart from the name.
fn find_new_name<'a>(
    name: &str,
    old: Option<&String>,
    current: Option<&'a String>,
) -> Option<&'a str> {
    let before: HashMap<&str, &str> = find_definitions(old?).collect();
    let line = before.get(name)?;
    let new = find_definitions(current?).filter(|(new, _)| !before.contains_key(new));
    let mut candidates = new.filter(|(new, new_line)| line.replace(name, new) == *new_line);
    candidates.next().filter(|_| candidates.next().is_none()).map(|(new, _)| new)
}

fn iter_symbol_mentions(state: &ProjectState) -> impl Iterator<Item = (&SourceDocument, &Mention)> {
    let mentions = state
        .sources
        .iter()
        .flat_map(|source| source.mentions.iter().map(move |mention| (source, mention)));
    mentions.filter(|(_, mention)| mention.kind == MentionKind::Symbol)
}

/// Maps `UserCard`, `user-card` and `user_card` to the same string.
fn normalize_name(name: &str) -> String {
    let mut normalized = name.to_ascii_lowercase();
    normalized.retain(|c| c.is_ascii_alphanumeric());
    normalized
}
