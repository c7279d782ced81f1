//! Tracked content that is missing from the working tree: the files that a sparse checkout omits,
//! and uninitialized submodules.

use std::path::Path;

use bridle_core::error::{Error, Result};
use bridle_core::path::get_directory_prefix;
use bridle_core::path_encoding::unescape_path;
use bridle_rules::{RuleFilter, Scanner, Text, UncheckedCause, UncheckedPath};

use super::{Scan, Visitor};
use crate::io::files::MAX_SOURCE_BYTES;
use crate::io::git::{self, Blob, Index, IndexEntry, IndexEntryKind, LFS_POINTER_PREFIX};

const RULES_DIRECTORY: &str = ".claude/rules/";

fn to_unchecked((repository, error): (String, Error)) -> UncheckedPath {
    UncheckedPath::from_error(if repository.is_empty() { "." } else { &repository }, &error)
}

/// Visits the stored content of the omitted files in `index` that `scanner` covers, and reports the
/// submodules that it may cover.
pub(super) fn read_omitted(root: &Path, scanner: &Scanner, index: Index, visit: Visitor) -> Scan {
    let mut scan =
        Scan { unchecked: index.errors.into_iter().map(to_unchecked).collect(), ..Scan::default() };
    let mut files = Vec::new();
    for entry in index.entries {
        match entry.kind {
            IndexEntryKind::Omitted { .. } if scanner.applies_to(&entry.path) => files.push(entry),
            IndexEntryKind::UninitializedSubmodule
                if scanner.may_apply_to_directory(&entry.path) =>
            {
                scan.unchecked
                    .push(UncheckedPath::new(entry.path, UncheckedCause::SubmoduleNotInitialized));
            }
            _ => {}
        }
    }
    let result = read_blobs(root, &files, |path, blob| match blob {
        Blob::Content(content) if Text::is_binary(&content) => scan.binary += 1,
        // The text of an LFS file is not in its blob.
        Blob::Content(content) if !content.starts_with(LFS_POINTER_PREFIX) => {
            scan.files += 1;
            visit(path, &content);
        }
        Blob::Oversized => scan.unchecked.push(UncheckedPath::new(path, UncheckedCause::Oversized)),
        _ => scan.unchecked.push(UncheckedPath::new(path, UncheckedCause::NotCheckedOut)),
    });
    scan.unchecked.extend(result.err().map(|error| to_unchecked((String::new(), error))));
    scan
}

pub(super) fn is_sparse_checkout(root: &Path) -> bool {
    git::find_repository(root).is_some_and(|repository| git::is_sparse(&repository.dir))
}

/// The rules that a sparse checkout omits and that may have entries for any of `paths`. Empty
/// `paths` means the whole project.
pub(super) fn find_omitted_rules(root: &Path, paths: &[impl AsRef<Path>]) -> Vec<UncheckedPath> {
    if !is_sparse_checkout(root) {
        return Vec::new();
    }
    let is_relevant = |base: &Path| {
        let is_related = |path: &Path| path.starts_with(base) || base.starts_with(path);
        paths.is_empty() || paths.iter().any(|path| is_related(path.as_ref()))
    };
    let Index { mut entries, errors } = git::read_index(root, &[]);
    let mut unchecked: Vec<_> = errors.into_iter().map(to_unchecked).collect();
    entries.retain(|IndexEntry { path, .. }| {
        let base = path.split_once(RULES_DIRECTORY).map(|(base, _)| base);
        path.ends_with(".md")
            && base.is_some_and(|base| {
                get_directory_prefix(base) == base && is_relevant(Path::new(base))
            })
    });
    let result = read_blobs(root, &entries, |path, blob| match blob {
        Blob::Content(text) if !RuleFilter::All.may_match(&String::from_utf8_lossy(&text)) => {}
        _ => unchecked.push(UncheckedPath::new(path, UncheckedCause::RuleNotCheckedOut)),
    });
    unchecked.extend(result.err().map(|error| to_unchecked((String::new(), error))));
    unchecked
}

/// Calls `visit` with the path and the blob of each omitted file among `entries`.
fn read_blobs(
    root: &Path,
    entries: &[IndexEntry],
    mut visit: impl FnMut(&str, Blob),
) -> Result<()> {
    let omitted: Vec<_> = (entries.iter())
        .filter_map(|IndexEntry { path, kind }| match kind {
            IndexEntryKind::Omitted { repository, id } => Some((repository, id, path)),
            _ => None,
        })
        .collect();
    omitted.chunk_by(|a, b| a.0 == b.0).try_for_each(|files| {
        let ids: Vec<String> = files.iter().map(|&(_, id, _)| id.clone()).collect();
        let top = root.join(unescape_path(files[0].0));
        git::read_objects(&top, &ids, MAX_SOURCE_BYTES, &mut |position, blob| {
            visit(files[position].2, blob)
        })
    })
}
