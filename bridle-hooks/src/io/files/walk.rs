//! Walking a directory tree without git.
//!
//! The `ignore` crate's walker opens ignore files itself, through symlinks and without a size
//! limit, so only its matcher is used. The walk follows no symlink and starts no thread.

use std::ffi::OsString;
use std::fs::{self, FileType};
use std::io;
use std::path::{Path, PathBuf};

use bridle_core::text::BOM;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::{Access, MAX_TEXT_BYTES};

/// A directory or an ignore file that could not be read, relative to the root, with the cause.
type WalkError = (PathBuf, io::Error);

/// Compiles the ignore file at `path`, whose patterns are relative to the absolute `directory`. A
/// missing file matches nothing. Only the lines that `is_relevant` accepts are compiled.
pub fn read_ignore_file(
    access: Access<'_>,
    directory: &Path,
    path: &Path,
    is_relevant: impl Fn(&str) -> bool,
) -> io::Result<Gitignore> {
    let text = match access.read_bytes(path, MAX_TEXT_BYTES) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Gitignore::empty()),
        bytes => String::from_utf8_lossy_owned(bytes?),
    };
    let mut builder = GitignoreBuilder::new(directory);
    for line in text.trim_start_matches(BOM).lines().filter(|line| is_relevant(line)) {
        // git skips an invalid pattern too.
        _ = builder.add_line(None, line);
    }
    builder.build().map_err(io::Error::other)
}

/// Whether the first of `matchers` that matches `path` ignores it, or `None` if none matches.
pub fn match_ignore_files<'m>(
    matchers: impl Iterator<Item = &'m Gitignore>,
    path: &Path,
    is_directory: bool,
) -> Option<bool> {
    let mut matches = matchers.map(|matcher| matcher.matched(path, is_directory));
    matches.find(|result| !result.is_none()).map(|result| result.is_ignore())
}

/// The name and the type of each entry of `directory`.
pub fn list_directory(directory: &Path) -> io::Result<Vec<(OsString, FileType)>> {
    let read_entry = |entry: fs::DirEntry| Ok((entry.file_name(), entry.file_type()?));
    fs::read_dir(directory)?.map(|entry| read_entry(entry?)).collect()
}

/// The paths that a shell expands `pattern` to. An invalid pattern matches nothing.
pub fn expand_glob(pattern: &str) -> impl Iterator<Item = PathBuf> {
    // With this option set, the crate skips hidden files even for a pattern such as `.env*`.
    let require_literal_leading_dot =
        !pattern.split('/').any(|it| it.starts_with('.') && it.contains(['*', '?', '[']));
    let options = glob::MatchOptions { require_literal_leading_dot, ..glob::MatchOptions::new() };
    glob::glob_with(pattern, options).into_iter().flatten().flatten()
}

/// Calls `visit` with the path, relative to `root`, of each entry below `root/start` that is not
/// ignored and not named `.git`. A directory is entered only if `visit` returns `true`.
///
/// The `ignore_files` of each directory from `root` down apply. A deeper one takes precedence,
/// then a later name. If `.gitignore` is among them, the user's and the repository's excludes
/// apply too.
#[must_use = "read errors must be reported"]
pub fn walk_directory(
    root: &Path,
    start: &Path,
    ignore_files: &[&str],
    mut visit: impl FnMut(&Path, FileType) -> bool,
) -> Vec<WalkError> {
    let mut walk = Walk { root, ignore_files, matchers: Vec::new(), errors: Vec::new() };
    if ignore_files.contains(&".gitignore") {
        walk.matchers.push(GitignoreBuilder::new(root).build_global().0);
        if root.join(".git").is_dir() {
            walk.push_matcher(Access::Anywhere, Path::new(""), ".git/info/exclude");
        }
    }
    let ancestors: Vec<&Path> = start.ancestors().skip(1).collect();
    for directory in ancestors.into_iter().rev() {
        for name in ignore_files {
            walk.push_matcher(Access::Project(root), directory, name);
        }
    }
    walk.visit_directory(start, &mut visit);
    walk.errors
}

struct Walk<'a> {
    root: &'a Path,
    ignore_files: &'a [&'a str],
    /// In increasing order of precedence.
    matchers: Vec<Gitignore>,
    errors: Vec<WalkError>,
}

impl Walk<'_> {
    fn push_matcher(&mut self, access: Access<'_>, directory: &Path, name: &str) {
        let absolute = self.root.join(directory);
        match read_ignore_file(access, &absolute, &absolute.join(name), |_| true) {
            Ok(matcher) => self.matchers.push(matcher),
            Err(error) => self.errors.push((directory.join(name), error)),
        }
    }

    fn visit_directory(
        &mut self,
        directory: &Path,
        visit: &mut dyn FnMut(&Path, FileType) -> bool,
    ) {
        let entries = match list_directory(&self.root.join(directory)) {
            Ok(entries) => entries,
            Err(error) => return self.errors.push((directory.to_owned(), error)),
        };
        let inherited_count = self.matchers.len();
        for name in self.ignore_files {
            if entries.iter().any(|(entry, file_type)| entry == name && !file_type.is_dir()) {
                self.push_matcher(Access::Project(self.root), directory, name);
            }
        }
        for (name, file_type) in entries.into_iter().filter(|(name, _)| name != ".git") {
            let (path, is_directory) = (directory.join(name), file_type.is_dir());
            if !self.is_ignored(&path, is_directory) && visit(&path, file_type) && is_directory {
                self.visit_directory(&path, visit);
            }
        }
        self.matchers.truncate(inherited_count);
    }

    fn is_ignored(&self, path: &Path, is_directory: bool) -> bool {
        match_ignore_files(self.matchers.iter().rev(), &self.root.join(path), is_directory)
            == Some(true)
    }
}
