//! A path index with lookup by full path, prefix or suffix.

use std::collections::HashSet;

use bridle_core::path::{get_file_name, get_parent, list_ancestors};

/// A set of files and their ancestor directories.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct PathIndex {
    /// Sorted by full path.
    files: Vec<String>,
    /// Sorted by full path.
    directories: Vec<String>,
    /// Sorted by file name: the index into `files` followed by `directories`, and the name's byte
    /// offset.
    by_name: Vec<(usize, usize)>,
}

impl PathIndex {
    pub(crate) fn new(mut files: Vec<String>) -> Self {
        // The input is mostly a few sorted runs, which the stable sort only has to merge.
        files.sort();
        files.dedup();
        let mut dirs = HashSet::new();
        for siblings in files.chunk_by(|a, b| get_parent(a) == get_parent(b)) {
            // If a directory is already present, so are its ancestors.
            let _ = list_ancestors(&siblings[0]).all(|dir| dirs.insert(dir));
        }
        let mut dirs: Vec<String> = dirs.into_iter().map(str::to_owned).collect();
        dirs.sort_unstable();
        let paths = files.iter().chain(&dirs).enumerate();
        let mut entries: Vec<_> =
            paths.map(|(index, path)| (get_file_name(path), index, path.len())).collect();
        entries.sort_unstable();
        let by_name =
            entries.iter().map(|(name, index, length)| (*index, length - name.len())).collect();
        Self { files, directories: dirs, by_name }
    }

    /// The files, in sorted order.
    pub fn files(&self) -> &[String] {
        &self.files
    }

    /// Whether `path` is one of the files.
    pub fn has_file(&self, path: &str) -> bool {
        self.files.binary_search_by(|file| file.as_str().cmp(path)).is_ok()
    }

    /// Whether `path` is the root or an ancestor of a file.
    pub(crate) fn has_directory(&self, path: &str) -> bool {
        path.is_empty() || self.directories.binary_search_by(|dir| dir.as_str().cmp(path)).is_ok()
    }

    pub(crate) fn has_path(&self, path: &str) -> bool {
        self.has_file(path) || self.has_directory(path)
    }

    pub(crate) fn find_by_prefix(&self, prefix: &str) -> &[String] {
        slice_by_prefix(&self.files, prefix)
    }

    /// Returns the ancestor of `path` that git lists as a file: a symlink or a submodule.
    pub(crate) fn find_opaque_ancestor<'a>(&self, path: &'a str) -> Option<&'a str> {
        let mut dirs = path.match_indices('/').map(|(index, _)| &path[..index]);
        dirs.find(|dir| !self.has_directory(dir)).filter(|dir| self.has_file(dir))
    }

    /// Returns `path` if it exists, or else a file with an added extension, because imports omit
    /// it.
    pub(crate) fn find_with_optional_extension<'a>(&'a self, path: &'a str) -> Option<&'a str> {
        if self.has_path(path) {
            return Some(path);
        }
        let mut extended = self.find_by_prefix(&format!("{path}.")).iter().map(String::as_str);
        extended.find(|file| !file[path.len()..].contains('/'))
    }

    /// Yields the paths whose last components equal `suffix`, with or without an added extension.
    pub(crate) fn find_by_suffix<'a>(&'a self, suffix: &str) -> impl Iterator<Item = &'a str> {
        let (parent_prefix, expected_name) =
            suffix.split_at(suffix.len() - get_file_name(suffix).len());
        let split_entry = |&(index, start): &(usize, usize)| {
            let path = self
                .files
                .get(index)
                .unwrap_or_else(|| &self.directories[index - self.files.len()]);
            (path.as_str(), path.split_at(start))
        };
        let first = self.by_name.partition_point(|entry| split_entry(entry).1.1 < expected_name);
        (self.by_name[first..].iter().map(split_entry))
            .take_while(move |(_, (_, name))| name.starts_with(expected_name))
            .filter(move |(_, (dir, name))| {
                matches!(name.as_bytes().get(expected_name.len()), None | Some(b'.'))
                    && (dir.strip_suffix(parent_prefix))
                        .is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
            })
            .map(|(path, _)| path)
    }
}

pub(crate) fn slice_by_prefix<'a>(sorted_paths: &'a [String], prefix: &str) -> &'a [String] {
    let rest = &sorted_paths[sorted_paths.partition_point(|path| path.as_str() < prefix)..];
    &rest[..rest.partition_point(|path| path.starts_with(prefix))]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn build_index(files: &[&str]) -> PathIndex {
        PathIndex::new(files.iter().map(|file| (*file).to_owned()).collect())
    }

    #[test]
    fn suffix_matches_whole_components() {
        let index = build_index(&["web/src/api/user.ts", "web/src/rapi/user.ts", "api/users.ts"]);
        let find_by_suffix = |suffix| index.find_by_suffix(suffix).collect::<Vec<_>>();
        assert_eq!(find_by_suffix("api/user.ts"), ["web/src/api/user.ts"]);
        assert_eq!(find_by_suffix("api/user"), ["web/src/api/user.ts"]);
        assert_eq!(find_by_suffix("src/api"), ["web/src/api"]);
        assert_eq!(find_by_suffix("ser.ts"), [""; 0]);
    }

    #[test]
    fn finds_file_without_extension() {
        let index = build_index(&["src/a.d/b.ts", "src/c.test.ts"]);
        assert_eq!(index.find_with_optional_extension("src/c"), Some("src/c.test.ts"));
        assert_eq!(index.find_with_optional_extension("src/a"), None);
    }
}
