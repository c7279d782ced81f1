//! Reading a harness from disk.
//!
//! These effects never fail. Each unreadable file is listed in the harness, with the reason.

use std::path::{Path, PathBuf};
use std::{fs, io};

use bridle_core::access_error::AccessError;
use bridle_harness::{
    Agent, AncestorDirectory, DirectoryEntry, EntryKind, FileTree, Harness, IgnoreReason,
    IgnoredFile, Loader, MAX_FILE_BYTES, ResolvedPath, Rule, Session, find_nested_bases,
};
use bridle_rules::RuleFilter;
use saga::prelude::*;

use super::files::{Access, find_home_directory, open_regular_file, read_all, walk_directory};
use super::git;
use super::threads::join_in_parallel;

/// The agents that Claude Code defines.
const BUILT_IN_AGENTS: [&str; 6] =
    ["general-purpose", "Explore", "Plan", "claude", "claude-code-guide", "statusline-setup"];

/// The whole harness, including the nested harnesses that a directory walk finds.
#[effect(blocking)]
pub fn load_harness(root: PathBuf) -> Harness {
    read_whole_harness(&root)
}

/// The harness of the root and of the `nested` directories, without a directory walk.
#[effect]
pub fn load_harness_with(root: PathBuf, nested: Vec<String>) -> Harness {
    read_harness(&root, &nested)
}

/// The harness of the directory `package` alone. Its symlinks may resolve anywhere in the project.
#[effect]
pub fn load_package_harness(root: PathBuf, package: String) -> Harness {
    let access = Access::Project(&root);
    let Ok(base) = access.resolve(package) else { return Harness::default() };
    Loader::new(&DiskTree(&base, access)).load_harness(&[])
}

/// The harness of the root and of the `nested` directories, plus the parent and user-level files.
#[effect]
pub fn load_session(root: PathBuf, nested: Vec<String>) -> Session {
    let home = find_home_directory().filter(|home| *home != root);
    let home = home.as_deref().map(|home| DiskTree(home, Access::Anywhere));
    let parent_trees = root
        .ancestors()
        .skip(1)
        .map(|parent| home.filter(|home| home.0 == parent).unwrap_or(DiskTree::from_root(parent)));
    let parent_trees: Vec<DiskTree> = parent_trees.collect();
    let parents = parent_trees.iter().rev().filter_map(|tree| {
        Some(AncestorDirectory {
            tree,
            project_path: format!("{}/", root.strip_prefix(tree.0).ok()?.to_str()?),
        })
    });
    let home = home.as_ref().map(|home| home as &dyn FileTree);
    Session::load(&DiskTree::from_root(&root), &nested, &parents.collect::<Vec<_>>(), home)
}

/// The rules of the root and of the `nested` directories.
#[effect]
pub fn load_rules_with(root: PathBuf, nested: Vec<String>) -> Vec<Rule> {
    read_rules(&root, &nested)
}

/// The rules of the root and of the `nested` directories that may have an entry for `purpose`.
#[effect]
pub fn load_rules_for(root: PathBuf, nested: Vec<String>, purpose: RuleFilter) -> Vec<Rule> {
    Loader::new(&DiskTree::from_root(&root)).load_rules(&nested, |text| purpose.may_match(text))
}

/// The agent whose `name:` is `name`.
#[effect]
pub fn find_agent(root: PathBuf, name: String) -> Option<Agent> {
    Loader::new(&DiskTree::from_root(&root)).load_agent(&name)
}

/// Whether `name` is a built-in agent or a plugin's `plugin:agent`, and so needs no project file.
pub fn is_external_agent(name: &str) -> bool {
    name.contains(':') || BUILT_IN_AGENTS.contains(&name)
}

/// The path and the read error of an unreadable file that may define the agent `name`.
#[effect]
pub fn find_agent_error(root: PathBuf, name: String) -> Option<String> {
    let path = format!(".claude/agents/{name}.md");
    let error = Access::Project(&root).open(&path, MAX_FILE_BYTES).err();
    if let Some(refusal) = error.as_ref().and_then(AccessError::from_error) {
        return Some(format!("{path}: {refusal}"));
    }
    if is_external_agent(&name) {
        return None;
    }
    // Claude Code identifies an agent by `name:`, so any file that it can load is a candidate.
    let ignored = read_harness(&root, &[]).ignored.into_iter().find(
        |IgnoredFile { path, reason, .. }| {
            Path::new(path).starts_with(".claude/agents")
                && reason.is_read_error()
                && !matches!(reason, IgnoreReason::DanglingLink { .. })
        },
    )?;
    Some(format!("{}: {}", ignored.path, ignored.reason))
}

/// Whether `path` is a directory.
#[effect]
pub fn is_directory(path: PathBuf) -> bool {
    path.is_dir()
}

/// A directory that git ignores has a nested harness only if git tracks a rule in it.
fn read_whole_harness(root: &Path) -> Harness {
    let mut paths = Vec::new();
    let walk = || {
        walk_directory(root, Path::new(""), &[".gitignore"], |path, file_type| {
            if path.ends_with("node_modules") {
                return false;
            }
            // Claude Code also loads a git-ignored `.claude` directory.
            let harness = file_type.is_dir().then(|| path.join(".claude"));
            let harness = harness.filter(|harness| root.join(harness).exists());
            paths.extend(harness.and_then(|harness| harness.into_os_string().into_string().ok()));
            paths.extend(path.to_str().map(str::to_owned));
            true
        })
    };
    let (errors, tracked) = join_in_parallel(walk, || list_tracked_rules(root));
    let mut harness = read_harness(root, &find_nested_bases(paths.iter().chain(&tracked)));
    let to_ignored = |(path, error): &(PathBuf, io::Error)| {
        IgnoredFile::from_path(&path.to_string_lossy(), error.into())
    };
    harness.ignored.extend(errors.iter().map(to_ignored));
    harness
}

/// The tracked files of nested rule directories.
fn list_tracked_rules(root: &Path) -> Vec<String> {
    const NESTED_RULES: &str = "/.claude/rules/";
    if !git::may_track_path(root, NESTED_RULES) {
        return Vec::new();
    }
    let paths = git::read_index(root, &[]).entries.into_iter().map(|entry| entry.path);
    paths.filter(|path| path.contains(NESTED_RULES)).collect()
}

/// [`load_harness_with()`], for the body of another effect.
pub fn read_harness(root: &Path, nested: &[String]) -> Harness {
    Loader::new(&DiskTree::from_root(root)).load_harness(nested)
}

/// [`load_rules_with()`], for the body of another effect.
pub fn read_rules(root: &Path, nested: &[String]) -> Vec<Rule> {
    Loader::new(&DiskTree::from_root(root)).load_rules(nested, |_| true)
}

/// A [`Tree`] over the files below a directory, with the access policy for symlink targets.
#[derive(Clone, Copy)]
struct DiskTree<'a>(&'a Path, Access<'a>);

impl<'a> DiskTree<'a> {
    fn from_root(root: &'a Path) -> Self {
        Self(root, Access::Project(root))
    }

    /// The absolute form of `real_path`, if the access policy allows it.
    fn check_access(&self, real_path: &str) -> Result<PathBuf, IgnoreReason> {
        let target = self.0.join(real_path);
        self.1.check_resolved(&target).map_err(IgnoreReason::Refused)?;
        Ok(target)
    }

    fn resolve_links(&self, path: &str) -> Option<ResolvedPath> {
        let target = self.0.join(path).canonicalize().ok()?;
        let root = self.0.canonicalize().ok()?;
        let path = target.strip_prefix(root).unwrap_or(&target).to_str()?;
        Some(ResolvedPath { path: path.to_owned(), is_directory: target.is_dir() })
    }
}

impl FileTree for DiskTree<'_> {
    fn to_absolute(&self, path: &str) -> String {
        self.0.join(path).to_string_lossy().into_owned()
    }

    fn resolve_path(&self, path: &str) -> Option<ResolvedPath> {
        if path.is_empty() || path.starts_with('/') || path.starts_with("..") {
            return self.resolve_links(path);
        }
        // `canonicalize` costs a system call for each directory above the root, and symlinks are
        // rare.
        let (mut prefix, mut file_type) = (PathBuf::from(self.0), None);
        for name in path.split('/') {
            prefix.push(name);
            if file_type.insert(prefix.symlink_metadata().ok()?.file_type()).is_symlink() {
                return self.resolve_links(path);
            }
        }
        Some(ResolvedPath { path: path.to_owned(), is_directory: file_type?.is_dir() })
    }

    fn read_link(&self, path: &str) -> Option<String> {
        Some(self.0.join(path).read_link().ok()?.to_string_lossy().into_owned())
    }

    fn list_directory(&self, directory: &str) -> Result<Vec<DirectoryEntry>, IgnoreReason> {
        let entries = fs::read_dir(self.check_access(directory)?).map_err(to_reason)?;
        let mut entries: Vec<DirectoryEntry> =
            entries.filter_map(|result| to_tree_entry(&result.ok()?)).collect();
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(entries)
    }

    fn read_file(&self, path: &str) -> Result<String, IgnoreReason> {
        let file = open_regular_file(&self.check_access(path)?, MAX_FILE_BYTES);
        file.and_then(read_all).map(String::from_utf8_lossy_owned).map_err(to_reason)
    }
}

fn to_tree_entry(dir_entry: &fs::DirEntry) -> Option<DirectoryEntry> {
    let kind = match dir_entry.file_type().ok()? {
        kind if kind.is_dir() => EntryKind::Directory,
        kind if kind.is_symlink() => EntryKind::Symlink,
        _ => EntryKind::File,
    };
    Some(DirectoryEntry { name: dir_entry.file_name().into_string().ok()?, kind })
}

fn to_reason(error: io::Error) -> IgnoreReason {
    match AccessError::from_error(&error) {
        Some(AccessError::TooLarge { .. }) => IgnoreReason::TooLarge,
        _ => IgnoreReason::from(&error),
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use bridle_harness::ImportOutcome;
    use pretty_assertions::assert_eq;

    use super::*;

    /// Creates `files` below `project/` and loads the harness. Content `-> TARGET` creates a
    /// symlink.
    fn load_fixture(files: &[(&str, &str)]) -> Harness {
        let directory = tempfile::tempdir().unwrap();
        for (path, text) in files {
            let path = directory.path().join("project").join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            match text.strip_prefix("-> ") {
                Some(target) => symlink(target, path).unwrap(),
                None => fs::write(path, text).unwrap(),
            }
        }
        let root = directory.path().join("project");
        read_whole_harness(&root)
    }

    fn list_rule_names(harness: &Harness) -> Vec<&str> {
        harness.rules.iter().map(|rule| rule.name.as_str()).collect()
    }

    #[test]
    fn symlinked_rules_load_once_and_cycles_terminate() {
        let harness = load_fixture(&[
            ("docs/a.md", "A @near.md"),
            ("docs/near.md", "N"),
            (".claude/rules/one.md", "-> ../../docs/a.md"),
            (".claude/rules/two.md", "-> ../../docs/a.md"),
            (".claude/rules/sub/b.md", "B"),
            (".claude/rules/alias", "-> sub"),
            (".claude/rules/sub/up", "-> .."),
        ]);
        assert_eq!(list_rule_names(&harness), ["one", "sub/b"]);
        assert_eq!(harness.rules[0].real_path.as_deref(), Some("docs/a.md"));
        assert_eq!(harness.imports[0].outcome, ImportOutcome::Loaded("docs/near.md".into()));
    }

    #[test]
    fn neither_a_rule_nor_a_skill_is_read_outside_the_project() {
        let harness = load_fixture(&[
            ("../shared/SKILL.md", "S"),
            (".claude/rules", "-> ../../shared"),
            (".claude/skills/shared", "-> ../../../shared"),
            (".claude/skills/gone", "-> ../nowhere"),
            ("CLAUDE.md", "-> CLAUDE.md"),
        ]);
        assert_eq!((harness.rules.len(), harness.skills.len()), (0, 0));
        let mut ignored: Vec<_> =
            harness.ignored.into_iter().map(|entry| (entry.path, entry.reason)).collect();
        let (path, reason) = ignored.pop().unwrap();
        assert_eq!(path, ".claude/skills/shared");
        std::assert_matches!(reason, IgnoreReason::Refused(AccessError::Outside { .. }));
        assert_eq!(
            ignored,
            [
                ("CLAUDE.md".into(), IgnoreReason::DanglingLink { target: "CLAUDE.md".into() }),
                (
                    ".claude/rules".into(),
                    IgnoreReason::OutsideLink { target: "../../shared".into() }
                ),
                (
                    ".claude/skills/gone".into(),
                    IgnoreReason::DanglingLink { target: "../nowhere".into() }
                ),
            ]
        );
    }

    #[test]
    fn claude_md_symlinked_to_agents_md_loads_once() {
        let harness = load_fixture(&[("AGENTS.md", "A"), ("CLAUDE.md", "-> AGENTS.md")]);
        assert_eq!((harness.instructions.len(), harness.ignored.len()), (1, 0));
    }

    #[test]
    fn rejects_only_files_above_the_size_limit() {
        let max_content = "x".repeat(MAX_FILE_BYTES as usize);
        let harness = load_fixture(&[
            (".claude/rules/a.md", &max_content),
            (".claude/rules/b.md", &format!("{max_content}x")),
        ]);
        assert_eq!(
            (list_rule_names(&harness), &harness.ignored[0].reason),
            (vec!["a"], &IgnoreReason::TooLarge)
        );
    }

    #[test]
    fn git_ignored_rules_load_and_git_ignored_packages_are_not_searched() {
        let harness = load_fixture(&[
            (".gitignore", "mine.md\nbuild/"),
            (".claude/rules/mine.md", "M"),
            ("pkg/.claude/rules/nested.md", "N"),
            ("build/.claude/rules/copy.md", "C"),
        ]);
        assert_eq!(list_rule_names(&harness), ["mine", "nested"]);
    }
}
