//! The file system state that the caller resolves for the guards, which do no I/O.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use bridle_core::project::Project;
use bridle_shell::{Command, ShellContext, Word};

/// The environment of a tool call.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct GuardContext {
    /// The project. Its `cwd` is the agent's working directory.
    pub project: Project,
    /// The user's home directory.
    pub home: Option<PathBuf>,
    /// The results of the path lookups.
    pub resolved_paths: ResolvedPaths,
    /// The results of the file reads for the secrets guard.
    pub secrets: SecretScan,
}

/// The paths that each lookup resolved to.
pub type ResolvedPaths = HashMap<PathLookup, Vec<ResolvedPath>>;

/// A path to resolve on disk.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct PathLookup {
    /// Absolute and not normalized, because a symlink before `..` changes the result.
    pub path: PathBuf,
    /// Whether `path` is a glob pattern.
    pub is_glob: bool,
}

/// A path with its symlinks resolved.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ResolvedPath {
    /// The canonical path.
    pub canonical: PathBuf,
    /// Whether the path exists.
    pub exists: bool,
}

/// The inputs of the secrets guard that require reading file contents.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct SecretScan {
    /// The resolved paths of the configuration files that contain a credential.
    pub credential_files: Vec<PathBuf>,
    /// The outcome of each search, by the index of its command.
    pub searches: HashMap<usize, SearchOutcome>,
}

/// The result of testing a search against the secret files on disk.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SearchOutcome {
    /// The search would print a line of this secret file.
    PrintsSecret(PathBuf),
    /// The search would print no line of a secret file.
    Clean,
    /// Like `Clean`, but a root is unknown or missing, so the file names are checked as well.
    Partial,
    /// The test exceeded its timeout.
    TimedOut,
}

impl PathLookup {
    pub(crate) fn from_word(command: &Command, word: &Word) -> Option<Self> {
        let path = word.to_absolute_path(command.dir.as_deref()).filter(|_| !command.is_remote)?;
        Some(Self { path, is_glob: word.is_glob })
    }
}

impl GuardContext {
    /// Creates a context with no resolved paths.
    pub fn new(project: Project, home: Option<PathBuf>) -> Self {
        Self { project, home, resolved_paths: ResolvedPaths::new(), secrets: SecretScan::default() }
    }

    /// The root of the git work tree, or the project root outside a repository.
    pub fn repository_root(&self) -> &Path {
        self.project.git.as_ref().map_or(&self.project.root, |git| &git.work_tree)
    }

    /// Returns the initial shell state for parsing a command line.
    pub fn to_shell_context(&self) -> ShellContext {
        let (dir, root) = (self.project.cwd.clone(), self.repository_root().to_owned());
        ShellContext { dir: Some(dir), home: self.home.clone(), root: Some(root) }
    }

    /// Returns `path` relative to the project root, or `None` if it is outside.
    pub fn strip_project_root<'a>(&self, path: &'a Path) -> Option<&'a str> {
        // Fast path: for a normalized path, a string prefix test equals the slower component test.
        let text = path.to_str().zip(self.project.root.to_str());
        let rest = text.and_then(|(path, root)| match path.strip_prefix(root)? {
            "" => Some(""),
            rest => rest.strip_prefix('/'),
        });
        rest.filter(|rest| !rest.starts_with(['.', '/']) && !rest.ends_with(['.', '/']))
            .or_else(|| path.strip_prefix(&self.project.root).ok()?.to_str())
    }

    /// Returns the paths that `word`, an argument of `command`, resolved to.
    pub(crate) fn get_resolved_paths(&self, command: &Command, word: &Word) -> &[ResolvedPath] {
        let resolved = PathLookup::from_word(command, word)
            .and_then(|lookup| self.resolved_paths.get(&lookup));
        resolved.map_or(&[], Vec::as_slice)
    }

    pub(crate) fn path_exists(&self, command: &Command, word: &Word) -> bool {
        self.get_resolved_paths(command, word).iter().any(|resolved| resolved.exists)
    }
}
