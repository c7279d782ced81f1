//! Reads the code that is sent to agents, and the line counts that validate their locations.
//!
//! A secret file is detected by its path and never sent. A symlink is sent as its target path, as
//! git stores it, so that it cannot add a secret or an external file to a prompt.

use std::path::{Path, PathBuf};

use bridle_core::change_set::{ChangeSet, ChangedFile, Status};
use bridle_core::error::Result;
use bridle_core::path_encoding::unescape_path;
use saga::prelude::*;
use similar::TextDiff;

use super::{ExclusionReason, LineCounts, ReviewChunks};
use crate::io::files::{Access, MAX_SOURCE_BYTES};
use crate::io::git::for_each_blob;

/// Unchanged lines around each change: enough to include most of a short function.
const CONTEXT_LINES: usize = 6;

/// Reads the diff of `changes` between their base and the working tree.
#[effect(blocking)]
pub fn read_diff(root: PathBuf, changes: ChangeSet) -> Result<ReviewChunks> {
    let mut chunks = ReviewChunks::default();
    let mut included: Vec<&ChangedFile> = Vec::new();
    for file in &changes.files {
        // A renamed secret file is still excluded.
        let was_secret = file
            .get_old_path()
            .and_then(ExclusionReason::from_path)
            .filter(|reason| *reason == ExclusionReason::Secret);
        match was_secret.or_else(|| ExclusionReason::from_path(&file.path)) {
            Some(reason) => chunks.exclude_file(&file.path, reason),
            None => included.push(file),
        }
    }
    let mut before = vec![None; included.len()];
    if let Some(base) = &changes.base {
        let paths: Vec<_> =
            included.iter().map(|file| file.get_old_path().unwrap_or(&file.path)).collect();
        for_each_blob(&root, &base.commit, &paths, MAX_SOURCE_BYTES, |index, blob| {
            before[index] = decode_text(blob)
        })?;
    }
    for (file, before) in included.into_iter().zip(before) {
        let read_after = || read_working_tree_text(&root, &file.path);
        let (status, before, after) = match &file.status {
            Status::Added | Status::Untracked => ("new".to_owned(), None, read_after()),
            Status::Modified => ("changed".to_owned(), before, read_after()),
            Status::Renamed { from } => (format!("renamed from {from}"), before, read_after()),
            Status::Deleted => {
                ("deleted".to_owned(), before.clone(), before.map(|_| String::new()))
            }
        };
        match after {
            Some(after) => {
                let diff = format_hunks(&before.unwrap_or_default(), &after);
                chunks.add_change(&file.path, &status, &diff);
            }
            None => chunks.exclude_file(&file.path, ExclusionReason::NotText),
        }
    }
    Ok(chunks)
}

/// Reads the full content of `files`.
#[effect(blocking)]
pub fn read_sources(root: PathBuf, files: Vec<String>) -> ReviewChunks {
    let mut chunks = ReviewChunks::default();
    for file in &files {
        match ExclusionReason::from_path(file).map_or_else(
            || read_working_tree_text(&root, file).ok_or(ExclusionReason::NotText),
            Err,
        ) {
            Ok(text) => chunks.add_file(file, &text),
            Err(reason) => chunks.exclude_file(file, reason),
        }
    }
    chunks
}

/// Counts the lines of each of `files`, omitting paths that are not files inside the project.
#[effect(blocking)]
pub fn count_lines(root: PathBuf, files: Vec<String>) -> LineCounts {
    let count_file_lines = |file: String| {
        // Secret files are counted too: a finding can refer to one, and a count discloses no
        // content.
        let read_bytes =
            |access: Access<'_>| access.read_bytes(unescape_path(&file), MAX_SOURCE_BYTES).ok();
        let bytes =
            read_bytes(Access::NoSymlinks(&root)).or_else(|| read_bytes(Access::Project(&root)));
        let bytes = bytes.filter(|_| Path::new(&file).is_relative())?;
        let line_count = bytes.split_inclusive(|&byte| byte == b'\n').count();
        Some((file, line_count))
    };
    files.into_iter().filter_map(count_file_lines).collect()
}

fn read_working_tree_text(root: &Path, path: &str) -> Option<String> {
    let (access, path) = (Access::NoSymlinks(root), root.join(unescape_path(path)));
    access.resolve(path.parent()?).ok()?;
    match path.read_link() {
        Ok(target) => Some(target.to_string_lossy().into_owned()),
        Err(_) => decode_text(access.read_bytes(path, MAX_SOURCE_BYTES).ok()?),
    }
}

fn decode_text(bytes: Vec<u8>) -> Option<String> {
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    (!text.contains('\0')).then(|| text.into_owned())
}

/// Ignores line endings, because a checkout may have converted LF to CRLF.
fn format_hunks(before: &str, after: &str) -> String {
    let [before, after] = [before, after].map(|text| text.lines().collect::<Vec<_>>());
    TextDiff::from_slices(&before, &after).unified_diff().context_radius(CONTEXT_LINES).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn diff_ignores_line_endings_and_bom() {
        let crlf_text = decode_text(b"\xef\xbb\xbfa\r\nc\r\n".to_vec()).unwrap();
        assert_eq!(format_hunks("a\nb", &crlf_text), "@@ -1,2 +1,2 @@\n a\n-b\n+c\n");
    }

    #[test]
    fn content_with_nul_byte_is_binary() {
        assert_eq!(decode_text(b"\x89PNG\0".to_vec()), None);
    }
}
