//! Per-run replacements for process-global state.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::sync::lock;

/// The run's working directory, which is independent of other runs in the process.
#[derive(Debug, Default)]
pub struct Surroundings {
    /// `None` means the process's working directory.
    dir: Mutex<Option<PathBuf>>,
}

impl Surroundings {
    /// Resolves a relative `path` against the run's working directory.
    pub fn resolve(&self, path: impl AsRef<Path>) -> PathBuf {
        self.dir().unwrap_or_default().join(path)
    }

    pub(crate) fn dir(&self) -> Option<PathBuf> {
        lock(&self.dir).clone()
    }

    pub(crate) fn set_dir(&self, dir: PathBuf) {
        *lock(&self.dir) = Some(dir);
    }
}
