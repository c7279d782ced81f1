//! A parallel traversal of the directories that git does not ignore.
//!
//! The `ignore` crate's walker opens ignore files itself, through symlinks and without a size
//! limit, so only its matcher is used. An unreadable ignore file is reported, and ignores nothing.

use std::fs::FileType;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rayon::Scope;

use crate::io::files::{Access, list_directory, match_ignore_files, read_ignore_file};
use crate::io::git;

/// A large directory is shared between threads in batches of this many entries.
const BATCH_SIZE: usize = 32;

/// In increasing order of precedence.
type Matchers = Vec<Arc<Gitignore>>;

/// Receives an absolute path with its file type, or with the read error of a directory or an ignore
/// file.
type EntryVisitor<'v> = &'v (dyn Fn(&Path, io::Result<FileType>) + Sync);

/// Calls `visit`, on rayon's threads, for each entry below `directories` that is not ignored. A
/// `.claude` entry is always visited, because its rules apply even if it is ignored.
pub(super) fn traverse(root: &Path, directories: &[PathBuf], visit: EntryVisitor) {
    let repository = git::find_repository(root);
    // Outside a repository, a `.gitignore` above `root` does not belong to the project.
    let top = repository.as_ref().map_or(root, |repository| &repository.work_tree);
    let global = Arc::new(GitignoreBuilder::new(top).build_global().0);
    let traversal = Traversal { root, is_in_repository: repository.is_some(), global, visit };
    rayon::scope(|scope| {
        for directory in directories {
            let mut matchers = vec![traversal.global.clone()];
            let ancestors = directory.ancestors().skip(1).take_while(|it| it.starts_with(top));
            for ancestor in ancestors.collect::<Vec<_>>().into_iter().rev() {
                traversal.add_matchers(ancestor, |_| true, &mut matchers);
            }
            traversal.visit_directory(scope, directory, matchers);
        }
    });
}

struct Traversal<'t> {
    root: &'t Path,
    is_in_repository: bool,
    global: Arc<Gitignore>,
    visit: EntryVisitor<'t>,
}

impl Traversal<'_> {
    fn visit_directory<'s>(&'s self, scope: &Scope<'s>, directory: &Path, mut matchers: Matchers) {
        let entries = match list_directory(directory) {
            Ok(entries) => entries,
            Err(error) => return (self.visit)(directory, Err(error)),
        };
        let has_entry = |name: &str| entries.iter().any(|(entry, _)| entry == name);
        self.add_matchers(directory, has_entry, &mut matchers);

        let mut batch = Vec::new();
        for (name, file_type) in entries {
            let path = directory.join(&name);
            let is_excluded = match name.as_encoded_bytes() {
                b".git" => true,
                b"node_modules" => !self.is_in_repository,
                // Claude Code stores full copies of the project in `.claude/worktrees`.
                b"worktrees" => directory.ends_with(".claude"),
                _ => false,
            };
            let by_precedence = matchers.iter().rev().map(Arc::as_ref);
            let is_ignored = is_excluded
                || match_ignore_files(by_precedence, &path, file_type.is_dir()) == Some(true);
            if !is_ignored && file_type.is_dir() {
                let (path, matchers) = (path.clone(), matchers.clone());
                scope.spawn(move |scope| self.visit_directory(scope, &path, matchers));
            }
            if !is_ignored || name == ".claude" {
                batch.push((path, file_type));
            }
            if batch.len() == BATCH_SIZE {
                let batch = std::mem::take(&mut batch);
                scope.spawn(move |_| self.visit_batch(batch));
            }
        }
        self.visit_batch(batch);
    }

    fn visit_batch(&self, batch: Vec<(PathBuf, FileType)>) {
        batch.into_iter().for_each(|(path, file_type)| (self.visit)(&path, Ok(file_type)));
    }

    /// Adds the ignore files of `directory` to `matchers`. `may_exist` avoids opening missing
    /// files.
    fn add_matchers(
        &self,
        directory: &Path,
        may_exist: impl Fn(&str) -> bool,
        matchers: &mut Matchers,
    ) {
        let read_matcher = |access: Access, path: &Path| {
            let matcher = match read_ignore_file(access, directory, path, |_| true) {
                Err(error) if path.starts_with(self.root) => {
                    (self.visit)(path, Err(error));
                    None
                }
                result => result.ok(),
            };
            matcher.filter(|matcher| !matcher.is_empty()).map(Arc::new)
        };
        if may_exist(".git")
            && let Some(repository) = git::open_repository(directory)
        {
            // The patterns of an outer repository do not apply in this one.
            matchers.truncate(1);
            let path = git::find_common_directory(&repository.dir).join("info/exclude");
            matchers.extend(read_matcher(Access::Anywhere, &path));
        }
        // git does not read `.ignore`, so in a repository a full scan must not either.
        let names = [Some(".gitignore"), (!self.is_in_repository).then_some(".ignore")];
        for name in names.into_iter().flatten().filter(|name| may_exist(name)) {
            // git follows no symlink to an ignore file.
            let access = if self.is_in_repository {
                Access::NoSymlinks(directory)
            } else {
                Access::Project(self.root)
            };
            matchers.extend(read_matcher(access, &directory.join(name)));
        }
    }
}
