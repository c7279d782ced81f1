//! Caches the `git log` output for a long history in the git directory.
//!
//! A commit's ancestry is immutable, so a key that contains commit hashes never becomes stale. A
//! failed read or write only costs time.

use std::path::{Path, PathBuf};

use bridle_core::project::Project;

use crate::io::files::Access;

const MAX_CACHE_BYTES: u64 = 1 << 30;

/// One cache entry. Storing a different key overwrites `file`, so the cache size is bounded.
pub(super) struct CacheEntry {
    git_dir: PathBuf,
    file: PathBuf,
    key: String,
}

impl CacheEntry {
    /// Creates the entry for `key` in the file `slot`. Returns `None` outside a git repository.
    pub fn new(project: &Project, slot: &str, key: impl std::fmt::Debug) -> Option<Self> {
        let git_dir = project.git.as_ref()?.dir.clone();
        let file = Path::new("bridle/history").join(slot);
        let key = format!("{:?}", (env!("CARGO_PKG_VERSION"), &project.root, key));
        Some(Self { git_dir, file, key })
    }

    /// Returns the stored value if its key and its length match the header.
    pub fn load_value(&self) -> Option<Vec<u8>> {
        let mut content =
            Access::NoSymlinks(&self.git_dir).read_bytes(&self.file, MAX_CACHE_BYTES).ok()?;
        let start = memchr::memchr(b'\n', &content)? + 1;
        let is_valid = content[..start] == *self.format_header(content.len() - start).as_bytes();
        content.drain(..start);
        is_valid.then_some(content)
    }

    pub fn save_value(&self, value: &[u8]) {
        let content = [self.format_header(value.len()).as_bytes(), value].concat();
        let _ = Access::NoSymlinks(&self.git_dir).write_atomically(&self.file, &content);
    }

    fn format_header(&self, length: usize) -> String {
        format!("{length} {}\n", self.key)
    }
}
