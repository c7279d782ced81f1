//! Lists files as Claude Code does: including hidden and git-ignored files, and following symlinks.
//!
//! Each real directory is visited once, so symlink cycles terminate.

use std::collections::HashSet;

use super::reader::{DiscoveredFile, Loader};
use crate::{DirectoryEntry, EntryKind, IgnoreReason, IgnoredFile, ResolvedPath};

/// Markdown extensions, compared case-insensitively. Claude Code loads only lowercase `md`.
const MARKDOWN_EXTENSIONS: [&str; 4] = ["md", "mdc", "mdx", "markdown"];

/// The symlink targets that Claude Code follows. The [`FileTree`](crate::FileTree) may be stricter.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum SymlinkPolicy {
    Inside,
    Anywhere,
}

impl Loader<'_> {
    /// The regular file at `path`, if there is one.
    pub(super) fn find_file(&mut self, path: &str) -> Option<DiscoveredFile> {
        let resolved = self
            .resolve_symlinks(path, SymlinkPolicy::Anywhere)
            .filter(|resolved| !resolved.is_directory)?;
        Some(DiscoveredFile { path: path.to_owned(), real_path: resolved.path })
    }

    /// Every `*.md` below `dir`, at any depth.
    pub(super) fn list_markdown_files(
        &mut self,
        dir: &str,
        links: SymlinkPolicy,
    ) -> Vec<DiscoveredFile> {
        let mut files = self.list_files(dir, links, |_, _| true);
        files.retain(|file| {
            let extension = file.path.rsplit_once('.').map_or("", |(_, extension)| extension);
            if extension != "md"
                && MARKDOWN_EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension))
            {
                self.reject_file(file, IgnoreReason::WrongExtension);
            }
            extension == "md"
        });
        files
    }

    /// The files below `dir`, sorted. `should_descend` receives each directory and its entries, and
    /// returns whether to visit its subdirectories.
    pub(super) fn list_files(
        &mut self,
        dir: &str,
        links: SymlinkPolicy,
        should_descend: impl Fn(&str, &[DirectoryEntry]) -> bool,
    ) -> Vec<DiscoveredFile> {
        let start = self.resolve_symlinks(dir, links).filter(|resolved| resolved.is_directory);
        let mut pending = Vec::from_iter(start.map(|resolved| (dir.to_owned(), resolved.path)));
        let (mut files, mut visited) = (Vec::new(), HashSet::new());
        while let Some((dir, real_dir)) = pending.pop() {
            if !visited.insert(real_dir.clone()) {
                continue;
            }
            let entries = self.tree.list_directory(&real_dir).unwrap_or_else(|reason| {
                self.record_ignored(IgnoredFile::from_path(&dir, reason));
                Vec::new()
            });
            let descends = should_descend(&dir, &entries);
            for DirectoryEntry { name, kind } in entries {
                let path = format!("{dir}/{name}");
                let is_directory = kind == EntryKind::Directory;
                let resolved = match kind {
                    EntryKind::Symlink => self.resolve_symlinks(&path, links),
                    _ if real_dir.is_empty() => Some(ResolvedPath { path: name, is_directory }),
                    _ => Some(ResolvedPath { path: format!("{real_dir}/{name}"), is_directory }),
                };
                match resolved {
                    Some(ResolvedPath { path: real_path, is_directory: false }) => {
                        files.push(DiscoveredFile { path, real_path })
                    }
                    // Symlinks are visited last, so that a directory is listed under its real name.
                    Some(resolved) if descends && kind == EntryKind::Symlink => {
                        pending.insert(0, (path, resolved.path))
                    }
                    Some(resolved) if descends => pending.push((path, resolved.path)),
                    _ => {}
                }
            }
        }
        files.sort_by(|a, b| a.path.cmp(&b.path));
        files
    }

    /// Resolves `path`, and records a dangling symlink or a target that `links` does not allow.
    fn resolve_symlinks(&mut self, path: &str, links: SymlinkPolicy) -> Option<ResolvedPath> {
        let reason = match self.tree.resolve_path(path) {
            Some(resolved) if resolved.is_outside() && links == SymlinkPolicy::Inside => {
                IgnoreReason::OutsideLink {
                    target: self.tree.read_link(path).unwrap_or(resolved.path),
                }
            }
            Some(resolved) => return Some(resolved),
            None => IgnoreReason::DanglingLink { target: self.tree.read_link(path)? },
        };
        self.record_ignored(IgnoredFile::from_path(path, reason));
        None
    }
}
