//! `.claude/bridle.lock`: the hashes of scaffolded files, which distinguish unmodified files from
//! modified and deleted ones.

use std::collections::{BTreeMap, BTreeSet};

use bridle_core::error::{Error, ErrorKind, Result};
use bridle_core::hash::compute_sha256;
use bridle_core::text::normalize_text;
use serde::{Deserialize, Serialize};

use super::answers::Answers;
use crate::services::scaffold::LOCK_PATH;
use crate::services::scaffold::mode::Mode;

const HEADER: &str = "# Written by `bridle generate-harness`. Commit it; do not edit it.\n";
const VERSION: u32 = 1;

/// The files and items that previous runs offered.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Lock {
    version: u32,
    /// The IDs of additions and permission rules, each of which is offered only once.
    pub(super) offered: BTreeSet<String>,
    #[serde(skip_serializing_if = "Answers::is_empty")]
    pub(super) answers: Answers,
    /// The hash of each file's text as it was offered.
    files: BTreeMap<String, String>,
}

impl Default for Lock {
    fn default() -> Self {
        Self {
            version: VERSION,
            offered: BTreeSet::new(),
            answers: Answers::default(),
            files: BTreeMap::new(),
        }
    }
}

impl Lock {
    pub(super) fn parse(text: &str) -> Result<Self> {
        let hint =
            "Restore it from git, or delete it: bridle then asks about each file that differs.";
        let lock: Self = toml::from_str(text).map_err(|error| {
            let message = format!("cannot parse {LOCK_PATH}: {}", error.message());
            Error::new(ErrorKind::InvalidFile, message, hint).with_source(error)
        })?;
        if lock.version != VERSION {
            return Err(Error::new(
                ErrorKind::InvalidFile,
                format!(
                    "{LOCK_PATH} has version {}, but this bridle supports version {VERSION}",
                    lock.version
                ),
                "Upgrade bridle.",
            ));
        }
        Ok(lock)
    }

    pub(super) fn to_text(&self) -> String {
        format!("{HEADER}{}", toml::to_string_pretty(self).unwrap_or_default())
    }

    pub(super) fn has_file(&self, path: &str) -> bool {
        self.files.contains_key(path)
    }

    /// Whether `text` matches the hash recorded for `path`.
    pub(super) fn is_unmodified(&self, path: &str, text: &str) -> bool {
        self.files.get(path) == Some(&compute_normalized_hash(text))
    }

    pub(super) fn record_file(&mut self, path: &str, text: &str) {
        self.files.insert(path.to_owned(), compute_normalized_hash(text));
    }
}

/// Whether two texts are equal, ignoring line endings and the active mode.
pub(super) fn is_equivalent(left: &str, right: &str) -> bool {
    compute_normalized_hash(left) == compute_normalized_hash(right)
}

/// Normalizes line endings, which git may convert on checkout, and the mode, which `bridle mode`
/// sets. Neither is a user edit.
fn compute_normalized_hash(text: &str) -> String {
    format!("sha256:{}", compute_sha256(&replace_mode(&normalize_text(text), Mode::default())))
}

/// Returns `text` with the active mode of `current`, if both are the mode rule.
pub(super) fn copy_active_mode(current: &str, text: &str) -> String {
    Mode::from_rule(current).map_or_else(|| text.to_owned(), |active| replace_mode(text, active))
}

fn replace_mode(text: &str, mode: Mode) -> String {
    if Mode::from_rule(text).is_some() { mode.apply_to_rule(text) } else { text.to_owned() }
}
