//! The file system interface that the loader uses.

use std::collections::BTreeMap;

use super::IgnoreReason;

/// The type of a directory entry. Symlinks are not followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    /// A regular file, a FIFO or a device.
    File,
    /// A directory.
    Directory,
    /// A symlink.
    Symlink,
}

/// A directory entry.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DirectoryEntry {
    /// The file name.
    pub name: String,
    /// The file type.
    pub kind: EntryKind,
}

/// A path with all symlinks resolved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ResolvedPath {
    /// Relative to the root, or absolute if outside the root.
    pub path: String,
    /// Whether the path is a directory.
    pub is_directory: bool,
}

impl ResolvedPath {
    pub(crate) fn is_outside(&self) -> bool {
        std::path::Path::new(&self.path).is_absolute()
    }
}

/// A project's files. Paths are relative to its root, or absolute.
pub trait FileTree {
    /// The absolute form of `path`.
    fn to_absolute(&self, path: &str) -> String;
    /// Resolves the symlinks in `path`. `None` if the path does not exist.
    fn resolve_path(&self, path: &str) -> Option<ResolvedPath>;
    /// The target of `path`, if `path` is a symlink.
    fn read_link(&self, path: &str) -> Option<String>;
    /// The entries of `dir`, which is a [`ResolvedPath::path`], sorted by name.
    fn list_directory(&self, dir: &str) -> Result<Vec<DirectoryEntry>, IgnoreReason>;
    /// The text of the regular file `path`, which is a [`ResolvedPath::path`], decoded lossily.
    fn read_file(&self, path: &str) -> Result<String, IgnoreReason>;
}

/// An in-memory tree without symlinks, for validating drafts and for tests.
#[derive(Clone, Debug, Default)]
pub struct MemoryTree {
    files: BTreeMap<String, String>,
}

impl MemoryTree {
    /// Creates a tree from `(path, text)` pairs.
    pub fn new<P: Into<String>, T: Into<String>>(files: impl IntoIterator<Item = (P, T)>) -> Self {
        Self { files: files.into_iter().map(|(path, text)| (path.into(), text.into())).collect() }
    }

    /// The paths of all files.
    pub fn paths(&self) -> impl Iterator<Item = &String> {
        self.files.keys()
    }

    fn iter_descendants<'a>(&'a self, dir: &'a str) -> impl Iterator<Item = &'a str> {
        self.paths().filter_map(move |path| path.strip_prefix(dir)?.strip_prefix('/'))
    }
}

impl FileTree for MemoryTree {
    fn to_absolute(&self, path: &str) -> String {
        format!("/project/{path}")
    }

    fn resolve_path(&self, path: &str) -> Option<ResolvedPath> {
        let is_directory = self.iter_descendants(path).next().is_some();
        (is_directory || self.files.contains_key(path))
            .then(|| ResolvedPath { path: path.to_owned(), is_directory })
    }

    fn read_link(&self, _: &str) -> Option<String> {
        None
    }

    fn list_directory(&self, dir: &str) -> Result<Vec<DirectoryEntry>, IgnoreReason> {
        let kinds: BTreeMap<_, _> = (self.iter_descendants(dir))
            .map(|rest| match rest.split_once('/') {
                Some((name, _)) => (name, EntryKind::Directory),
                None => (rest, EntryKind::File),
            })
            .collect();
        Ok(kinds
            .into_iter()
            .map(|(name, kind)| DirectoryEntry { name: name.to_owned(), kind })
            .collect())
    }

    fn read_file(&self, path: &str) -> Result<String, IgnoreReason> {
        let text = self.files.get(path).cloned();
        text.ok_or_else(|| IgnoreReason::Unreadable { cause: "no such file".to_owned() })
    }
}
