//! Detects recursive removal of `/`, the home directory, the project or its repository.

use std::cell::LazyCell;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use bridle_shell::{Command, Glob, NameSet, Options, Word};

use crate::changes::{FileOperation, PathChange, list_changes};
use crate::context::GuardContext;
use crate::finding::{GuardFinding, format_reason};

const SYSTEM_DIRECTORIES: NameSet = NameSet(
    "bin boot etc home lib lib64 opt root sbin srv usr var Applications Library System Users",
);

const HINT: &str = "Name only the files or directories that must be removed. If all of it \
                       must be, leave that to the user.";

pub(super) fn check_commands<'a>(
    commands: impl Iterator<Item = &'a Command>,
    context: &GuardContext,
) -> Option<GuardFinding> {
    let protected = LazyCell::new(|| list_protected_directories(context));
    let mut other_repository = None;
    for command in commands {
        for removal in list_recursive_removals(command, context) {
            let literal_path = command.resolve_path(&removal.file);
            let mut paths = removal.resolve_paths(command, context);
            paths.retain(|path| Some(path) != literal_path.as_ref());
            let mut paths = paths.iter().chain(&literal_path).filter_map(|path| path.to_str());
            if let Some(description) = paths
                .find_map(|path| find_removed_directory(path, removal.file.is_glob, &protected))
            {
                let reason = format_reason(command, &format!("removes {description}"));
                return Some(GuardFinding::deny("destruction", reason, HINT));
            }
            if is_other_repository(command, &removal.file, context) {
                other_repository.get_or_insert(command);
            }
        }
    }
    let reason = format_reason(other_repository?, "removes a repository's history");
    Some(GuardFinding::ask("destruction", reason, HINT))
}

/// Lists the recursive removals of `command`.
fn list_recursive_removals(command: &Command, context: &GuardContext) -> Vec<PathChange> {
    let mut removals = list_changes(command);
    // `find` passes every file below a directory to `rm`, so `-r` is irrelevant.
    let is_every_file =
        |change: &PathChange| change.file.text.ends_with("/**") && command.program() == "rm";
    removals.retain(|change| {
        change.operation == FileOperation::RemovedRecursively || is_every_file(change)
    });
    if command.program() == "rsync" {
        let options = Options::parse(command.args(), "--exclude -e");
        let is_empty = ["empty", "/tmp/tmp."].iter().any(|it| options.get_operand(0).contains(it));
        let emptied = options.operands.last().filter(|_| is_empty && options.contains("--delete"));
        removals.extend(emptied.map(|&file| PathChange {
            file: file.clone(),
            operation: FileOperation::RemovedRecursively,
        }));
    }
    // In inline code, `~` is assumed to be expanded by a function. For `rm` it was quoted.
    for removal in removals.iter_mut().filter(|removal| removal.file.text == "~") {
        if let Some(home) = context.home.as_deref().filter(|_| command.program() != "rm") {
            removal.file = Word::from_path(home);
        }
    }
    removals
}

/// The path components of a directory that must not be removed, and its description.
type ProtectedDirectory = (Vec<String>, &'static str);

fn list_protected_directories(context: &GuardContext) -> Vec<ProtectedDirectory> {
    let git = context.repository_root().join(".git");
    let mut dirs = vec![(PathBuf::from("/"), "the whole file system")];
    dirs.extend(context.home.clone().map(|home| (home, "the home directory")));
    dirs.extend(
        [context.project.root.as_path(), context.repository_root()]
            .map(|it| (it.to_owned(), "the whole project")),
    );
    dirs.extend(["", "objects", "refs"].map(|it| (git.join(it), "the repository's history")));
    dirs.extend(
        SYSTEM_DIRECTORIES.iter().map(|it| (Path::new("/").join(it), "a system directory")),
    );
    let split_components =
        |path: &Path| split_path(&path.to_string_lossy()).map(str::to_owned).collect();
    dirs.into_iter().map(|(path, description)| (split_components(&path), description)).collect()
}

fn split_path(path: &str) -> impl Iterator<Item = &str> {
    path.split(['/', MAIN_SEPARATOR]).filter(|name| !name.is_empty())
}

/// Returns the description of the first of `protected` that removing `target` deletes or empties.
fn find_removed_directory(
    target: &str,
    is_glob: bool,
    protected: &[ProtectedDirectory],
) -> Option<&'static str> {
    let target: Vec<Glob> =
        split_path(target).map(if is_glob { Glob::new } else { Glob::from_literal }).collect();
    let is_removed = |path: &[String]| {
        let empties = match target.get(path.len()..) {
            Some([first, rest @ ..]) => {
                is_glob
                    && matches!(first.text, "*" | "**" | ".*" | ".[!.]*" | ".[^.]*" | ".??*")
                    && rest.iter().all(|pattern| pattern.text == "*")
            }
            _ => true,
        };
        empties && target.iter().zip(path).rev().all(|(pattern, name)| pattern.matches(name))
    };
    protected.iter().find(|(path, _)| is_removed(path)).map(|&(_, description)| description)
}

/// Whether `file` is the `.git` of a repository outside the project and the temporary directories.
fn is_other_repository(command: &Command, file: &Word, context: &GuardContext) -> bool {
    let is_external = |path: &Path| {
        let is_home = context.home.as_deref().is_some_and(|home| path.starts_with(home));
        let is_temporary = ["/tmp", "/var/tmp", "/private"].iter().any(|tmp| path.starts_with(tmp));
        !path.starts_with(context.repository_root()) && (is_home || !is_temporary)
    };
    file.file_name() == ".git" && command.resolve_path(file).is_none_or(|path| is_external(&path))
}
