//! The loader's state, and reading single files.

use bridle_core::access_error::AccessError;
use bridle_core::secret::is_secret;

use crate::excludes::Excludes;
use crate::{Document, FileTree, Harness, IgnoreReason, IgnoredFile};

/// Loads a harness, or a part of it, from a [`FileTree`].
pub struct Loader<'a> {
    pub(super) tree: &'a dyn FileTree,
    /// Whether `tree` is the home directory, whose symlinks and imports may resolve to any path.
    pub(super) is_home: bool,
    pub(super) excludes: Excludes,
    pub(super) harness: Harness,
}

/// A regular file.
pub(super) struct DiscoveredFile {
    pub path: String,
    pub real_path: String,
}

impl Loader<'_> {
    /// A secret file name in `path` marks the contents as secret, regardless of `real_path`.
    pub(super) fn read_text(&self, path: &str, real_path: &str) -> Result<String, IgnoreReason> {
        if is_secret(path) {
            return Err(IgnoreReason::Refused(AccessError::Secret { target: path.to_owned() }));
        }
        self.tree.read_file(real_path)
    }

    fn read_document(&self, path: &str, real_path: &str) -> Result<Document, Box<IgnoredFile>> {
        let text = self
            .read_text(path, real_path)
            .map_err(|reason| IgnoredFile::from_path(path, reason))?;
        Ok(build_document(path, real_path, text))
    }

    pub(super) fn read_unless_excluded(
        &self,
        path: &str,
        real_path: &str,
    ) -> Result<Document, Box<IgnoredFile>> {
        let document = self.read_document(path, real_path)?;
        if self.excludes.matches(self.tree, &document) {
            return Err(Box::new(IgnoredFile::from_document(document, IgnoreReason::Excluded)));
        }
        Ok(document)
    }

    /// Reads `file`, or records the read error.
    pub(super) fn load_document(&mut self, file: &DiscoveredFile) -> Option<Document> {
        self.read_document(&file.path, &file.real_path)
            .map_err(|ignored| self.record_ignored(*ignored))
            .ok()
    }

    pub(super) fn load_unless_excluded(&mut self, file: &DiscoveredFile) -> Option<Document> {
        let result = self.read_unless_excluded(&file.path, &file.real_path);
        result.map_err(|ignored| self.record_ignored(*ignored)).ok()
    }

    /// Records that `file` does not load, with its text, which health checks need for fixes.
    pub(super) fn reject_file(&mut self, file: &DiscoveredFile, reason: IgnoreReason) {
        if let Some(document) = self.load_document(file) {
            self.record_ignored(IgnoredFile::from_document(document, reason));
        }
    }

    pub(super) fn record_ignored(&mut self, ignored: IgnoredFile) {
        self.harness.ignored.push(ignored);
    }
}

pub(super) fn build_document(path: &str, real_path: &str, text: String) -> Document {
    let real_path = (real_path != path).then(|| real_path.to_owned());
    Document { real_path, ..Document::new(path, text) }
}
