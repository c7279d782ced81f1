//! Derives languages, top-level directories and test globs from a project's paths.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use bridle_core::classify::{
    HEADER_LANGUAGE, TestConvention, detect_language, find_test_convention, is_fixture_directory,
    is_test, is_test_directory, is_vendored_directory,
};
use bridle_core::path::{get_file_name, split_path};
use bridle_shell::NameSet;
use serde::Serialize;

const MAX_DIRECTORIES: usize = 8;
const MAX_TEST_GLOBS: usize = 6;
const MIN_REFERENCE_FILE_COUNT: usize = 4;
const OUTLIER_RATIO_DIVISOR: usize = 10;

/// Names of directories that contain no product code, besides vendored and fixture directories.
const AUXILIARY_DIRECTORIES: NameSet = NameSet(
    "doc docs documentation website site www example examples sample samples demo demos test tests \
     e2e bench benches benchmark benchmarks fuzz vendor-bin external deps support tools scripts \
     contrib templates playground testing archive",
);

/// The most common language of `files`. Headers, which may be C or C++, are not counted.
pub fn find_main_language(
    files: impl IntoIterator<Item = impl AsRef<str>>,
) -> Option<&'static str> {
    let mut counts: BTreeMap<&'static str, usize> = BTreeMap::new();
    for language in files.into_iter().filter_map(|path| detect_language(path.as_ref())) {
        *counts.entry(language).or_default() += usize::from(language != HEADER_LANGUAGE);
    }
    counts.into_iter().min_by_key(|(_, count)| Reverse(*count)).map(|(language, _)| language)
}

/// A top-level directory that contains source files.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SourceDirectory {
    /// The path, with a trailing slash.
    pub path: String,
    /// The number of source files.
    pub files: usize,
    /// `tests`, or the most common language of its files.
    pub holds: &'static str,
}

/// The top-level directories with the most source files, largest first.
pub fn list_source_directories(files: &[String]) -> Vec<SourceDirectory> {
    let mut directories: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for path in
        files.iter().filter(|path| !path.starts_with('.') && detect_language(path).is_some())
    {
        if let Some((top, _)) = path.split_once('/') {
            directories.entry(top).or_default().push(path);
        }
    }
    let to_directory = |(name, sources): (&str, Vec<&str>)| {
        let content_label = if is_test_directory(name) {
            "tests"
        } else {
            find_main_language(&sources).unwrap_or_default()
        };
        SourceDirectory { path: format!("{name}/"), files: sources.len(), holds: content_label }
    };
    directories.retain(|name, _| !is_vendored_directory(name));
    let mut directories: Vec<_> = directories.into_iter().map(to_directory).collect();
    directories.sort_by_key(|directory| Reverse(directory.files));
    directories.truncate(MAX_DIRECTORIES);
    directories
}

/// Whether `dir` contains documentation, examples, fixtures, tooling or vendored code.
pub fn is_auxiliary_directory(dir: &str) -> bool {
    dir.split('/').any(|name| {
        name.starts_with(['.', '_'])
            || AUXILIARY_DIRECTORIES.contains(name)
            || is_vendored_directory(name)
            || is_fixture_directory(name)
            || ["fixtures", "examples", "-tests", "_tests", "e2e"]
                .iter()
                .any(|suffix| name.ends_with(suffix))
            || name.starts_with("tests")
    })
}

/// Like [`list_source_directories`], with the root as `./` if it directly contains a large share of the source
/// files.
pub fn list_source_directories_with_root(files: &[String]) -> Vec<SourceDirectory> {
    let mut directories = list_source_directories(files);
    let Some(root_language) = find_main_language(files) else { return directories };
    let is_tooling = |path: &str| path.starts_with('.') || path.contains("conf") || is_test(path);
    let root_files = files.iter().filter(|path| !path.contains('/'));
    let root_file_count = root_files
        .filter(|path| detect_language(path) == Some(root_language) && !is_tooling(path))
        .count();
    let max_file_count = directories
        .iter()
        .find(|directory| directory.is_product())
        .map_or(0, |largest| largest.files);
    if root_file_count * 2 > max_file_count.max(MIN_REFERENCE_FILE_COUNT) {
        let root =
            SourceDirectory { path: "./".to_owned(), files: root_file_count, holds: root_language };
        directories.insert(0, root);
    }
    directories
}

impl SourceDirectory {
    /// Whether the directory contains product code, rather than tests, documentation or examples.
    pub fn is_product(&self) -> bool {
        self.holds != "tests" && !is_auxiliary_directory(self.path.trim_start_matches("./"))
    }
}

/// Whether `path` has no character that is special in a glob or in frontmatter.
pub fn is_literal_glob(path: &str) -> bool {
    !path.contains(['*', '?', '[', '{', ',', '!', '#', '\\']) && !path.contains("---")
}

/// Globs that match the project's tests, each with its file count, largest first.
pub fn find_test_globs(files: &[String]) -> Vec<(String, usize)> {
    let is_first_party = |path: &&String| {
        !path.split('/').any(|name| {
            name.starts_with('.')
                || is_vendored_directory(name)
                || is_fixture_directory(name)
                || matches!(name, "examples" | "website")
        })
    };
    let mut globs: BTreeMap<String, usize> = BTreeMap::new();
    let mut directories: BTreeMap<String, (BTreeSet<&str>, usize)> = BTreeMap::new();
    let test_files = files.iter().filter(|path| is_test(path)).filter(is_first_party);
    for convention in test_files.filter_map(|path| find_test_convention(path)) {
        match convention {
            TestConvention::FileName(glob) => *globs.entry(format!("**/{glob}")).or_default() += 1,
            TestConvention::Directory(directory) => {
                let name = get_file_name(directory);
                let pattern = match name.rfind('.') {
                    Some(dot) => format!("*{}", &name[dot..]),
                    None if name.ends_with("Test") => "*Test".to_owned(),
                    None => name.to_owned(),
                };
                let (paths, count) = directories.entry(pattern).or_default();
                paths.insert(directory);
                *count += 1;
            }
        }
    }
    for (name, (paths, count)) in directories {
        let glob = match paths.first() {
            Some(path) if paths.len() == 1 && is_literal_glob(path) => format!("{path}/**"),
            _ if paths.iter().all(|path| get_file_name(split_path(path).0) == "src") => {
                format!("**/src/{name}/**")
            }
            _ => format!("**/{name}/**"),
        };
        globs.insert(glob, count);
    }
    let mut globs: Vec<_> = globs.into_iter().collect();
    globs.sort_by_key(|(_, count)| Reverse(*count));
    // Drop a glob with one or two files if another glob has far more.
    let max_count = globs.first().map_or(0, |(_, count)| *count);
    globs.retain(|(_, count)| *count > 2 || count * OUTLIER_RATIO_DIVISOR > max_count);
    globs.truncate(MAX_TEST_GLOBS);
    globs
}
