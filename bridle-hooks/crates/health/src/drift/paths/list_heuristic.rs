//! A heuristic for lists, tables and directory trees of files.
//!
//! An example or a plan consists mostly of paths that do not exist. If nearly every entry of a list
//! exists, the remaining entries are assumed to be references too.

use super::resolution::UnresolvedPath;
use crate::mention::{Markup, Mention, MentionKind};
use crate::source::SourceDocument;

/// The maximum line distance between two entries of one list.
const MAX_LINE_GAP: usize = 3;
/// The minimum number of entries that must exist.
const MIN_EXISTING_ENTRIES: usize = 4;

/// Sets `is_corroborated` on each of the `unresolved` paths that is in a list of mostly existing
/// paths.
pub(super) fn mark_corroborated(source: &SourceDocument, unresolved: &mut [UnresolvedPath]) {
    let entries =
        source.mentions.iter().enumerate().filter(|(_, mention)| is_list_entry(source, mention));
    let entries: Vec<_> = entries
        .map(|(index, mention)| (index, source.get_line_number(mention), mention.markup))
        .collect();
    for list in entries.chunk_by(|a, b| b.1 <= a.1 + MAX_LINE_GAP && a.2 == b.2) {
        let find_position = |(index, ..): &(usize, _, _)| {
            unresolved.binary_search_by_key(index, |path| path.index).ok()
        };
        let missing: Vec<_> = list
            .iter()
            .filter_map(find_position)
            .filter(|position| !unresolved[*position].is_suffix)
            .collect();
        if list.len() - missing.len() >= MIN_EXISTING_ENTRIES.max(2 * missing.len()) {
            missing.into_iter().for_each(|position| unresolved[position].is_corroborated = true);
        }
    }
}

/// Whether `mention` is a path at the start of a list item or a table row, or a directory tree
/// entry.
fn is_list_entry(source: &SourceDocument, mention: &Mention) -> bool {
    let is_first = || {
        let before = source.get_line_prefix(mention).trim_start();
        before.starts_with(['-', '*', '|']) && before.chars().all(|c| "-*|` ".contains(c))
    };
    mention.kind == MentionKind::Path
        && (mention.markup == Markup::DirectoryTree
            || mention.markup == Markup::CodeSpan && is_first())
}
