//! Effects that read file metadata, ignore rules and file contents in the working tree.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::Metadata;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use aho_corasick::AhoCorasick;
use bridle_core::access_error::AccessError;
use bridle_core::path_encoding::unescape_path;
use bridle_core::project::Project;
use bridle_harness::IgnoredFile;
use ignore::Match;
use ignore::gitignore::Gitignore;
use rayon::prelude::*;
use saga::prelude::*;

use crate::io::files::{Access, MAX_TEXT_BYTES, read_ignore_file};

/// Returns the `paths` that exist on disk or match a `.gitignore`.
#[effect(blocking)]
pub fn filter_existing_or_ignored(project: Project, paths: BTreeSet<String>) -> BTreeSet<String> {
    let (mut present, absent): (BTreeSet<_>, _) =
        paths.into_iter().partition(|path| project.to_absolute_path(path).exists());
    present.extend(match_gitignores(&project, absent));
    present
}

/// Returns the `paths` that match a `.gitignore`. The user's personal exclude files are not
/// consulted.
#[effect(blocking)]
pub fn filter_gitignored(project: Project, paths: BTreeSet<String>) -> BTreeSet<String> {
    if project.git.is_some() { match_gitignores(&project, paths) } else { BTreeSet::new() }
}

fn match_gitignores(project: &Project, mut paths: BTreeSet<String>) -> BTreeSet<String> {
    let top = project.git.as_ref().map_or(&project.root, |git| &git.work_tree);
    let mut matchers = HashMap::new();
    let queried_paths: String = paths
        .iter()
        .map(|path| project.to_absolute_path(path).to_string_lossy().into_owned())
        .collect();
    let mut is_ignored = |path: &Path, is_directory: bool| {
        let dirs = path.ancestors().skip(1).take_while(|dir| dir.starts_with(top));
        let mut results = dirs.map(|dir| {
            let matcher = matchers
                .entry(dir.to_owned())
                .or_insert_with(|| compile_gitignore(dir, &queried_paths));
            matcher.matched(path, is_directory).map(drop)
        });
        matches!(results.find(|result| !result.is_none()), Some(Match::Ignore(())))
    };
    paths.retain(|path| {
        let path = project.to_absolute_path(path);
        // A missing path may be a file or a directory, and an ignored ancestor cannot be
        // overridden.
        let mut dirs = path.ancestors().take_while(|dir| *dir != project.root);
        is_ignored(&path, false) || dirs.any(|dir| is_ignored(dir, true))
    });
    paths
}

/// Compiles the `.gitignore` of `dir`. Compilation dominates the cost, so a pattern is skipped
/// if one of its words is not in `queried_paths`.
fn compile_gitignore(dir: &Path, queried_paths: &str) -> Gitignore {
    let is_relevant = |line: &str| {
        line.contains('[')
            || line.split(|c: char| !c.is_alphanumeric()).all(|word| queried_paths.contains(word))
    };
    // git also skips a `.gitignore` that is a symlink or is unreadable.
    read_ignore_file(Access::NoSymlinks(dir), dir, Path::new(".gitignore"), is_relevant)
        .unwrap_or_else(|_| Gitignore::empty())
}

/// Returns the `paths` that are regular files without any execute permission.
#[effect]
pub fn filter_non_executable(root: PathBuf, mut paths: BTreeSet<String>) -> BTreeSet<String> {
    paths.retain(|path| {
        root.join(path).metadata().is_ok_and(|file| file.is_file() && !is_executable(&file))
    });
    paths
}

#[cfg(unix)]
fn is_executable(file: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(file) & 0o111 != 0
}

#[cfg(not(unix))]
fn is_executable(_: &Metadata) -> bool {
    true
}

/// Returns the text of each readable file in `paths`, and the error for each existing unreadable
/// one.
#[effect(blocking)]
pub fn read_texts(
    root: PathBuf,
    paths: Vec<String>,
) -> (HashMap<String, String>, Vec<IgnoredFile>) {
    let (mut texts, mut unread) = (HashMap::new(), Vec::new());
    for path in paths {
        match Access::Project(&root).read_bytes(unescape_path(&path), MAX_TEXT_BYTES) {
            Ok(bytes) => _ = texts.insert(path, String::from_utf8_lossy_owned(bytes)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => unread.push(IgnoredFile::from_path(&path, (&error).into())),
        }
    }
    (texts, unread)
}

/// The point at which [`find_words()`] stops searching for a word.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SearchMode {
    /// After the first batch of files that contains the word.
    FirstMatch,
    /// After the last file.
    AllMatches,
}

/// Returns, for each of `words`, the `files` that contain it as a whole word, and then the files
/// that could not be read completely.
#[effect(blocking)]
pub fn find_words(
    root: PathBuf,
    files: Vec<String>,
    words: Vec<String>,
    mode: SearchMode,
) -> (BTreeMap<String, Vec<String>>, Vec<IgnoredFile>) {
    let (mut matches, mut unread) = (BTreeMap::<String, Vec<String>>::new(), Vec::new());
    let (mut words, mut rest, mut batch_size) = (words, files.as_slice(), 32);
    while !words.is_empty() && !rest.is_empty() {
        let Ok(finder) = AhoCorasick::new(&words) else { break };
        let files;
        (files, rest) = rest.split_at(batch_size.min(rest.len()));
        // The most likely files come first, so batches start small.
        batch_size *= 2;
        let search_file = |buffer: &mut Vec<u8>, file: &String| {
            let error = read_prefix(&root, file, buffer).err();
            (find_word_indices(buffer, &finder), error)
        };
        let results: Vec<_> = files.par_iter().map_init(Vec::new, search_file).collect();
        for (file, (indices, error)) in files.iter().zip(results) {
            for index in indices {
                matches.entry(words[index].clone()).or_default().push(file.clone());
            }
            // A missing file has no content, and neither has a submodule or a symlink to a directory.
            let error = error.filter(|error| {
                error.kind() != io::ErrorKind::NotFound
                    && AccessError::from_error(error) != Some(&AccessError::NotRegular)
            });
            unread.extend(error.map(|error| IgnoredFile::from_path(file, (&error).into())));
        }
        words.retain(|word| mode == SearchMode::AllMatches || !matches.contains_key(word));
    }
    (matches, unread)
}

/// Reads up to `MAX_TEXT_BYTES` of `path` into `buffer`. A longer file fills `buffer` and is an
/// error.
fn read_prefix(root: &Path, path: &str, buffer: &mut Vec<u8>) -> io::Result<()> {
    buffer.clear();
    let mut file = Access::Project(root).open(unescape_path(path), u64::MAX)?;
    file.set_limit(MAX_TEXT_BYTES);
    file.read_to_end(buffer)?;
    let size = if file.limit() == 0 { file.get_ref().metadata()?.len() } else { 0 };
    if size > MAX_TEXT_BYTES {
        return Err(AccessError::TooLarge { size, max_bytes: MAX_TEXT_BYTES }.into());
    }
    Ok(())
}

fn find_word_indices(buffer: &[u8], finder: &AhoCorasick) -> BTreeSet<usize> {
    let is_boundary = |offset: usize| {
        buffer.get(offset).is_none_or(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_')
    };
    // Only the non-overlapping search is vectorized, and most files contain none of the words.
    if !finder.is_match(buffer) {
        return BTreeSet::new();
    }
    (finder.find_overlapping_iter(buffer))
        .filter(|hit| is_boundary(hit.start().wrapping_sub(1)) && is_boundary(hit.end()))
        .map(|hit| hit.pattern().as_usize())
        .collect()
}
