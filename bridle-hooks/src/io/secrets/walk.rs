//! Lists the files with a secret's name that a [`Search`] would open.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Instant;

use bridle_core::secret::{is_secret, may_contain_credentials};
use bridle_guards::{PathLookup, Search};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use ignore::overrides::{Override, OverrideBuilder};
use ignore::types::{Types, TypesBuilder};

use crate::io::files::{Access, expand_glob, match_ignore_files, read_ignore_file, walk_directory};
use crate::io::git;

#[derive(Default)]
pub(super) struct Candidates {
    pub paths: Vec<PathBuf>,
    pub has_missing_root: bool,
    pub timed_out: bool,
}

pub(super) fn list_secret_candidates(search: &Search, deadline: Instant) -> Candidates {
    let arguments: Vec<&str> = search.git_listing.iter().map(String::as_str).collect();
    if !arguments.is_empty()
        && let Ok(files) = git::read_fields(&search.directory, &arguments)
    {
        let paths = files.iter().map(|file| search.directory.join(file));
        let paths = paths.filter(|path| has_secret_name(path)).collect();
        return Candidates { paths, ..Candidates::default() };
    }
    let mut walk = Walk {
        search,
        deadline,
        // An invalid filter is dropped, which widens the search.
        overrides: build_overrides(search).unwrap_or_else(|_| Override::empty()),
        types: build_types(&search.types).unwrap_or_else(|_| Types::empty()),
        visited: HashSet::new(),
        candidates: Candidates::default(),
    };
    for root in &search.roots {
        let mut exists = false;
        for path in expand_root(root).take_while(|_| Instant::now() < deadline) {
            exists |= walk.visit_root(&path, search.max_depth.unwrap_or(usize::MAX));
        }
        walk.candidates.has_missing_root |= !exists;
    }
    Candidates { timed_out: Instant::now() >= deadline, ..walk.candidates }
}

fn has_secret_name(path: &Path) -> bool {
    let path = path.to_string_lossy();
    is_secret(&path) || may_contain_credentials(&path)
}

/// The paths that the shell passes for `root`.
fn expand_root(root: &PathLookup) -> impl Iterator<Item = PathBuf> {
    let pattern = root.path.to_str().filter(|_| root.is_glob);
    let matches = pattern.into_iter().flat_map(expand_glob);
    // The shell passes a pattern that matches nothing unchanged.
    matches.filter(|path| !path.ends_with("..")).chain([root.path.clone()])
}

fn build_overrides(search: &Search) -> Result<Override, ignore::Error> {
    let mut builder = OverrideBuilder::new(&search.directory);
    builder.case_insensitive(search.globs_ignore_case)?;
    for glob in &search.globs {
        builder.add(glob)?;
    }
    builder.build()
}

fn build_types(names: &[String]) -> Result<Types, ignore::Error> {
    if names.is_empty() {
        return Ok(Types::empty());
    }
    let mut builder = TypesBuilder::new();
    builder.add_defaults();
    for name in names {
        match name.strip_prefix('!') {
            Some(excluded) => builder.negate(excluded),
            None => builder.select(name),
        };
    }
    builder.build()
}

struct Walk<'a> {
    search: &'a Search,
    deadline: Instant,
    overrides: Override,
    types: Types,
    /// The resolved roots of earlier walks, for detecting symlink cycles.
    visited: HashSet<PathBuf>,
    candidates: Candidates,
}

/// The compiled ignore files of each directory from the outermost down to the current one.
type IgnoreStack = Vec<(PathBuf, Vec<Gitignore>)>;

impl Walk<'_> {
    /// Visits `path` without applying filters to it, and returns whether it exists.
    fn visit_root(&mut self, path: &Path, max_depth: usize) -> bool {
        let Ok(resolved) = path.canonicalize() else { return false };
        if !resolved.is_dir() {
            let names = [resolved, path.to_owned()];
            self.candidates.paths.extend(names.into_iter().find(|name| has_secret_name(name)));
        } else if max_depth > 0 && self.visited.insert(resolved.clone()) {
            self.visit_directory(&resolved, max_depth);
        }
        true
    }

    fn visit_directory(&mut self, root: &Path, max_depth: usize) {
        let repository = root.ancestors().find(|directory| directory.join(".git").exists());
        let mut ancestors: Vec<&Path> = root.ancestors().collect();
        ancestors.reverse();
        let mut stack: IgnoreStack =
            ancestors.into_iter().map(|it| self.read_ignore_files(it, repository)).collect();
        let mut symlinks = Vec::new();
        // Errors are ignored, because the search cannot read those directories either.
        _ = walk_directory(root, Path::new(""), &[], |relative, file_type| {
            let (path, is_directory) = (root.join(relative), file_type.is_dir());
            while stack.pop_if(|(directory, _)| !path.starts_with(directory)).is_some() {}
            let is_followed = file_type.is_symlink() && self.search.follows_symlinks;
            let is_relevant =
                is_directory || is_followed || file_type.is_file() && has_secret_name(&path);
            if !is_relevant
                || !self.is_selected(&path, is_directory || is_followed && path.is_dir(), &stack)
            {
                return false;
            }
            let remaining_depth = max_depth - relative.components().count();
            if is_followed {
                symlinks.push((path, remaining_depth));
            } else if !is_directory {
                self.candidates.paths.push(path);
            } else if remaining_depth > 0 && Instant::now() < self.deadline {
                stack.push(self.read_ignore_files(&path, repository));
                return true;
            }
            false
        });
        for (path, remaining_depth) in symlinks {
            self.visit_root(&path, remaining_depth);
        }
    }

    /// The ignore files of `directory`, in decreasing order of precedence. git's ignore files apply
    /// only inside `repository`. An unreadable file ignores nothing.
    fn read_ignore_files(
        &self,
        directory: &Path,
        repository: Option<&Path>,
    ) -> (PathBuf, Vec<Gitignore>) {
        let is_in_repository = repository.is_some_and(|top| directory.starts_with(top));
        let read_matcher = |name: &str| {
            read_ignore_file(Access::Anywhere, directory, &directory.join(name), |_| true).ok()
        };
        let names = self.search.ignore_files.iter();
        let names = names.filter(|&&name| is_in_repository || name != ".gitignore");
        let mut matchers: Vec<_> = names.filter_map(|name| read_matcher(name)).collect();
        if repository == Some(directory) && self.search.ignore_files.contains(&".gitignore") {
            matchers.extend(read_matcher(".git/info/exclude"));
            matchers.push(GitignoreBuilder::new(directory).build_global().0);
        }
        (directory.to_owned(), matchers)
    }

    /// Applies the filters in ripgrep's order: globs, ignore files, types, hidden names.
    fn is_selected(&self, path: &Path, is_directory: bool, stack: &IgnoreStack) -> bool {
        let glob_match = self.overrides.matched(path, is_directory);
        if !glob_match.is_none() {
            return glob_match.is_whitelist();
        }
        let matchers = stack.iter().rev().flat_map(|(_, matchers)| matchers);
        let type_match = self.types.matched(path, is_directory);
        let is_hidden = path.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"."));
        let is_skipped = !type_match.is_whitelist() && is_hidden && self.search.skips_hidden;
        !type_match.is_ignore()
            && !match_ignore_files(matchers, path, is_directory).unwrap_or(is_skipped)
    }
}
