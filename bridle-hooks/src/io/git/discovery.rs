//! Repository discovery by git's rules. It starts no process, because the hook runs it on every
//! event.

use std::env;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use bridle_core::project::Repository;

use crate::io::files::{Access, find_home_directory, open_regular_file, read_all};

/// Bounds the read of `HEAD`, `commondir` and a gitfile, each of which holds one path.
const MAX_POINTER_BYTES: u64 = 8 << 10;

/// The working tree that contains `directory`.
///
/// As in git, the search ends at an invalid gitfile, a bare repository, a mount point and
/// `GIT_CEILING_DIRECTORIES`. It also ends below the home directory, whose dotfiles repository
/// belongs to no project.
pub fn find_repository(directory: &Path) -> Option<Repository> {
    let get_device = |path: &Path| path.metadata().ok().map(|metadata| metadata.dev());
    let mut boundaries = None;
    for top in directory.ancestors() {
        if top != directory {
            let (ceilings, device) =
                boundaries.get_or_insert_with(|| (list_ceilings(), get_device(directory)));
            let is_other_mount = get_device(top) != *device && !may_cross_mounts();
            if is_other_mount || ceilings.iter().any(|ceiling| ceiling == top) {
                return None;
            }
        }
        let repository = open_repository(top);
        if repository.is_some() || top.join(".git").is_file() || is_git_directory(top) {
            return repository;
        }
    }
    None
}

/// The working tree whose top directory is exactly `top`.
pub fn open_repository(top: &Path) -> Option<Repository> {
    let mut dir = top.join(".git");
    if dir.metadata().ok()?.is_file() {
        let target = read_pointer(&dir)?;
        dir = top.join(OsStr::from_bytes(target.strip_prefix(b"gitdir: ")?));
    }
    is_git_directory(&dir).then(|| Repository { work_tree: top.to_owned(), dir })
}

fn list_ceilings() -> Vec<PathBuf> {
    let list = env::var_os("GIT_CEILING_DIRECTORIES").unwrap_or_default();
    let ceilings = env::split_paths(&list).filter(|path| path.is_absolute());
    ceilings.filter_map(|path| path.canonicalize().ok()).chain(find_home_directory()).collect()
}

fn may_cross_mounts() -> bool {
    env::var("GIT_DISCOVERY_ACROSS_FILESYSTEM")
        .is_ok_and(|value| matches!(&*value.to_lowercase(), "1" | "true" | "yes" | "on"))
}

/// Whether `dir` has a valid `HEAD`, and its common directory has `objects` and `refs`.
fn is_git_directory(dir: &Path) -> bool {
    if !is_valid_head(&dir.join("HEAD")) {
        return false;
    }
    let common_dir = find_common_directory(dir);
    let is_searchable =
        |name| rustix::fs::access(common_dir.join(name), rustix::fs::Access::EXEC_OK).is_ok();
    ["objects", "refs"].into_iter().all(is_searchable)
}

/// Whether the git directory `dir` has sparse checkout patterns.
pub fn is_sparse(dir: &Path) -> bool {
    dir.join("info/sparse-checkout").exists()
}

/// The directory that the git directory `dir` shares with the repository's other worktrees.
pub fn find_common_directory(dir: &Path) -> PathBuf {
    dir.join(OsStr::from_bytes(&read_pointer(&dir.join("commondir")).unwrap_or_default()))
}

/// Whether `path` is a symlink into `refs/`, a symbolic ref into `refs/`, or an object id.
fn is_valid_head(path: &Path) -> bool {
    if let Ok(target) = path.read_link() {
        return target.as_os_str().as_bytes().starts_with(b"refs/");
    }
    let content = read_pointer(path).unwrap_or_default();
    match content.strip_prefix(b"ref:") {
        Some(name) => name.trim_ascii_start().starts_with(b"refs/"),
        None => content.get(..40).is_some_and(|id| id.iter().all(u8::is_ascii_hexdigit)),
    }
}

/// The content of the regular file `path`, without trailing line breaks.
fn read_pointer(path: &Path) -> Option<Vec<u8>> {
    // `Access` makes a system call per path component, which only a symlink needs.
    let file = match path.symlink_metadata().ok()? {
        metadata if metadata.is_file() => open_regular_file(path, MAX_POINTER_BYTES),
        _ if path.is_file() => Access::Anywhere.open(path, MAX_POINTER_BYTES),
        _ => return None,
    };
    let mut content = file.and_then(read_all).ok()?;
    while content.pop_if(|byte| matches!(*byte, b'\n' | b'\r')).is_some() {}
    Some(content)
}
