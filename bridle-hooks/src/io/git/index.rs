//! Listing git's index, including the indexes of submodules.

use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use bridle_core::error::Error;
use bridle_core::path::join_path;
use bridle_core::path_encoding::{escape_path, unescape_path};
use memchr::memmem;

use super::{SUBMODULE_MODE, find_repository, find_submodule, read_stdout};
use crate::io::files::Access;

const SYMLINK_MODE: &str = "120000";

/// A larger index file is not searched in memory.
const MAX_INDEX_BYTES: u64 = 256 << 20;

/// The state of an index entry in the working tree.
pub enum IndexEntryKind {
    /// A regular file, which may have been deleted.
    File,
    /// A file outside the sparse checkout.
    Omitted {
        /// The path of the submodule that has the blob, or `""` for the project's own repository.
        repository: String,
        /// The blob's object id.
        id: String,
    },
    /// A submodule that is not checked out.
    UninitializedSubmodule,
}

/// A tracked path that is not a symlink.
pub struct IndexEntry {
    /// Relative to the project's root.
    pub path: String,
    /// Whether and how the path is checked out.
    pub kind: IndexEntryKind,
}

/// The result of [`read_index`].
#[derive(Default)]
pub struct Index {
    /// In git's order.
    pub entries: Vec<IndexEntry>,
    /// The path of each repository whose index could not be listed, with the error.
    pub errors: Vec<(String, Error)>,
}

/// The entries below `pathspecs`, or all if there are none, including those of submodules. Outside a
/// repository there are no entries.
pub fn read_index(root: &Path, pathspecs: &[PathBuf]) -> Index {
    let mut index = Index::default();
    if find_repository(root).is_some() {
        index.add_repository(root, "", pathspecs);
    }
    index
}

impl Index {
    fn add_repository(&mut self, root: &Path, repository: &str, pathspecs: &[PathBuf]) {
        let mut args = Vec::from(["ls-files", "-z", "-t", "--stage", "--"].map(OsString::from));
        args.extend(pathspecs.iter().map(Into::into));
        let listing = match read_stdout(&root.join(unescape_path(repository)), &args) {
            Ok(listing) => listing,
            Err(error) => return self.errors.push((repository.to_owned(), error)),
        };
        let mut previous: &[u8] = &[];
        for (tag, mode, id, name) in listing.split(|&byte| byte == 0).filter_map(parse_record) {
            // A path in conflict has one record for each stage.
            if std::mem::replace(&mut previous, name) == name || mode == SYMLINK_MODE {
                continue;
            }
            let name = escape_path(name);
            let path = if repository.is_empty() { name } else { join_path(repository, &name) };
            let kind = if mode == SUBMODULE_MODE {
                if find_submodule(root, &path).is_some() {
                    self.add_repository(root, &path, &[]);
                    continue;
                }
                IndexEntryKind::UninitializedSubmodule
            } else if tag == "S" && root.join(unescape_path(&path)).symlink_metadata().is_err() {
                IndexEntryKind::Omitted { repository: repository.to_owned(), id: id.to_owned() }
            } else {
                IndexEntryKind::File
            };
            self.entries.push(IndexEntry { path, kind });
        }
    }
}

/// Parses `TAG MODE ID STAGE<tab>PATH`, and drops the stage.
fn parse_record(record: &[u8]) -> Option<(&str, &str, &str, &[u8])> {
    let tab = memchr::memchr(b'\t', record)?;
    let mut fields = str::from_utf8(&record[..tab]).ok()?.split(' ');
    Some((fields.next()?, fields.next()?, fields.next()?, &record[tab + 1..]))
}

/// Whether a tracked path may contain `text`. It searches the index file without starting git, and
/// returns `true` for any index that does not store all paths verbatim.
pub fn may_track_path(root: &Path, text: &str) -> bool {
    /// The mode 160000 as a big-endian integer.
    const GITLINK_MODE: &[u8] = b"\0\0\xe0\0";
    let Some(repository) = find_repository(root) else { return false };
    let index = match Access::NoSymlinks(&repository.dir).read_bytes("index", MAX_INDEX_BYTES) {
        Ok(index) => index,
        Err(error) => return error.kind() != io::ErrorKind::NotFound,
    };
    // Version 4 compresses paths, and a split index stores them in `sharedindex.*`.
    let is_shared =
        |it: fs::DirEntry| it.file_name().as_encoded_bytes().starts_with(b"sharedindex");
    !matches!(index.get(..8), Some(b"DIRC\0\0\0\x02" | b"DIRC\0\0\0\x03"))
        || [text.as_bytes(), GITLINK_MODE].iter().any(|it| memmem::find(&index, it).is_some())
        || fs::read_dir(&repository.dir).map_or(true, |entries| entries.flatten().any(is_shared))
}
