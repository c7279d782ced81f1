//! The `claudeMdExcludes` setting.
//!
//! Unlike `paths:`, its globs are case-sensitive and match a file's whole absolute path.

use globset::{GlobBuilder, GlobSet};
use hooks::settings::Problem;
use serde_json::Value;

use super::{Document, FileTree};

const KEY: &str = "claudeMdExcludes";

/// Globs of the instruction files, rules and imports that the settings exclude.
#[derive(Clone, Debug)]
pub struct Excludes(GlobSet);

impl Excludes {
    pub fn new(settings: &[Document]) -> Self {
        let globs = (settings.iter())
            // The hook runs this on every edit, so skip parsing unless the key occurs.
            .filter(|file| file.text.contains(KEY))
            .filter(|file| {
                !hooks::settings::validate(&file.text).iter().any(Problem::discards_file)
            })
            .filter_map(|file| serde_json::from_str::<Value>(file.body()).ok())
            .filter_map(|mut json| {
                serde_json::from_value::<Vec<String>>(json.get_mut(KEY)?.take()).ok()
            })
            .flatten()
            .filter_map(|glob| GlobBuilder::new(&glob).literal_separator(true).build().ok());
        Self(GlobSet::new(globs).unwrap_or_default())
    }

    pub fn matches(&self, tree: &dyn FileTree, document: &Document) -> bool {
        let matches = |path| self.0.is_match(tree.to_absolute(path));
        !self.0.is_empty() && (matches(&document.path) || matches(document.canonical_path()))
    }
}
