//! The location of the project and of its git repository.
//!
//! Paths inside a project are strings, relative to its root: see `path.rs`.

use std::path::{Path, PathBuf};

use crate::error::{Error, ErrorKind, Result};

/// The directory that a command operates on.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Project {
    /// The directory that contains the harness, with symlinks resolved.
    pub root: PathBuf,
    /// The unresolved path of the root, if the user's path to it contains a symlink.
    pub alias: Option<PathBuf>,
    /// The user's working directory, against which path arguments are resolved.
    pub cwd: PathBuf,
    /// The enclosing repository, if any. `root` may be a subdirectory of its working tree.
    pub git: Option<Repository>,
}

/// A git working tree.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Repository {
    /// The top-level directory of the working tree.
    pub work_tree: PathBuf,
    /// The git directory. Each linked worktree has its own.
    pub dir: PathBuf,
}

impl Repository {
    /// Whether this is a linked worktree, created by `git worktree add`.
    pub fn is_linked(&self) -> bool {
        self.dir.parent().is_some_and(|parent| parent.ends_with("worktrees"))
    }
}

impl Project {
    /// A project whose repository and `cwd` are both `root`, for tests. It performs no I/O.
    pub fn from_root(root: impl Into<PathBuf>) -> Self {
        let root = root.into();
        let git = Repository { work_tree: root.clone(), dir: root.join(".git") };
        Self { cwd: root.clone(), root, alias: None, git: Some(git) }
    }

    /// The absolute form of a path inside the project.
    pub fn to_absolute_path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.root.join(relative)
    }

    /// Resolves `argument` against `cwd` and makes it relative to the root. The root is `""`.
    pub fn to_relative_path(&self, argument: impl AsRef<Path>) -> Result<String> {
        let argument = argument.as_ref();
        let absolute = normalize_path(&self.cwd.join(argument));
        let mut roots = self.alias.iter().chain([&self.root]);
        let relative =
            roots.find_map(|root| absolute.strip_prefix(root).ok()).ok_or_else(|| {
                Error::new(
                    ErrorKind::Usage,
                    format!(
                        "{} is outside the project at {}",
                        argument.display(),
                        self.root.display()
                    ),
                    "Pass a path inside the project, or select another project with -C DIR.",
                )
            })?;
        Ok(relative.to_string_lossy().into_owned())
    }

    /// The repository, or an error if the project is not in one.
    pub fn require_repository(&self) -> Result<&Repository> {
        self.git.as_ref().ok_or_else(|| Error::from_missing_repository(&self.root))
    }
}

/// Resolves `.` and `..` in `path` lexically. The current directory becomes the empty path.
pub fn normalize_path(path: &Path) -> PathBuf {
    Some(path_clean::clean(path)).filter(|cleaned| cleaned != Path::new(".")).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn path_arguments_resolve_against_cwd() {
        let project = Project { cwd: "/p/web".into(), ..Project::from_root("/p") };
        assert_eq!(project.to_relative_path("./src/a.ts").unwrap(), "web/src/a.ts");
        assert_eq!(project.to_relative_path("..").unwrap(), "");
        assert_eq!(project.to_relative_path("/p/api").unwrap(), "api");
        assert!(project.to_relative_path("../../q").unwrap_err().to_string().contains("outside"));
    }

    #[test]
    fn normalize_preserves_leading_parents_and_stops_at_root() {
        assert_eq!(normalize_path(Path::new("../../a/./b/../c")), Path::new("../../a/c"));
        assert_eq!(normalize_path(Path::new("/../a")), Path::new("/a"));
        assert_eq!(normalize_path(Path::new("a/..")), Path::new(""));
    }
}
