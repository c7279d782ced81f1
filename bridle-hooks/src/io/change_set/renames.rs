//! Detecting files that were moved without `git mv`, which git lists as deleted and untracked.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::Path;

use bridle_core::change_set::{ChangedFile, Status};
use bridle_core::error::Result;
use bridle_core::path::{get_file_name, list_ancestors};

use super::diff::{DiffEntry, hash_files};

/// Turns deleted `entries` into renames, and removes their new paths from `untracked`.
pub(super) fn detect_unstaged_renames(
    root: &Path,
    entries: &mut [DiffEntry],
    untracked: &mut Vec<String>,
) -> Result<()> {
    let mut deleted: Vec<_> =
        entries.iter_mut().filter(|entry| entry.file.status == Status::Deleted).collect();
    let old_files: Vec<_> = deleted.iter().map(|it| (&*it.file.path, &*it.old_id)).collect();
    let names: HashSet<&str> = old_files.iter().map(|(path, _)| get_file_name(path)).collect();
    let paths: Vec<&str> = untracked
        .iter()
        .map(|path| &**path)
        .filter(|it| names.contains(get_file_name(it)))
        .collect();
    let ids = hash_files(root, &paths)?;
    let new_files: Vec<_> =
        paths.iter().zip(&ids).filter_map(|(path, id)| Some((*path, id.as_deref()?))).collect();

    let renames = pair_files(&old_files, &new_files);
    let new_paths: HashSet<&String> = renames.values().collect();
    untracked.retain(|path| !new_paths.contains(path));
    for entry in &mut deleted {
        if let Some(path) = renames.get(&entry.file.path).cloned() {
            let from = std::mem::take(&mut entry.file.path);
            entry.file = ChangedFile { path, status: Status::Renamed { from } };
        }
    }
    Ok(())
}

/// Maps old paths to new paths. Both arguments hold `(path, object id)` pairs.
///
/// A file with an unchanged name and content is evidence that its directory moved. The other files
/// of that directory are then paired by path, even if they were edited.
fn pair_files(old_files: &[(&str, &str)], new_files: &[(&str, &str)]) -> HashMap<String, String> {
    /// Bounds the work for files that are identical everywhere, such as an empty `__init__.py`.
    const MAX_CANDIDATES: usize = 64;
    let mut by_content = HashMap::<(&str, &str), Vec<&str>>::new();
    for &(path, id) in new_files {
        by_content.entry((get_file_name(path), id)).or_default().push(path);
    }
    // For each old directory, the number of matching files in each new directory.
    let mut votes = HashMap::<&str, HashMap<&str, usize>>::new();
    for &(old_path, id) in old_files {
        let candidates = by_content.get(&(get_file_name(old_path), id)).into_iter().flatten();
        for &new_path in candidates.take(MAX_CANDIDATES) {
            for (old_dir, new_dir) in list_directories(old_path).zip(list_directories(new_path)) {
                *votes.entry(old_dir).or_default().entry(new_dir).or_default() += 1;
                if get_file_name(old_dir) != get_file_name(new_dir) {
                    break;
                }
            }
        }
    }
    let mut moves: Vec<_> = (votes.iter())
        .flat_map(|(old, targets)| targets.iter().map(move |(new, count)| (*count, *old, *new)))
        .collect();
    moves.sort_by_key(|&(count, old_dir, new_dir)| (Reverse(count), old_dir, new_dir));

    let mut by_directory = HashMap::<&str, Vec<&str>>::new();
    for &(path, _) in old_files {
        list_directories(path).for_each(|dir| by_directory.entry(dir).or_default().push(path));
    }
    let mut unpaired: HashSet<&str> = new_files.iter().map(|file| file.0).collect();
    let mut renames = HashMap::new();
    for (_, old_dir, new_dir) in moves.into_iter().filter(|(_, old, new)| old != new) {
        for &old_path in &by_directory[old_dir] {
            let new_path = bridle_core::path::join_path(new_dir, &old_path[old_dir.len()..]);
            if !renames.contains_key(old_path) && unpaired.remove(&*new_path) {
                renames.insert(old_path.to_owned(), new_path);
            }
        }
    }
    renames
}

/// The directories that contain `path`, from its parent to the root, which is `""`.
fn list_directories(path: &str) -> impl Iterator<Item = &str> {
    list_ancestors(path).chain([""])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pairs_identical_and_edited_files_of_a_moved_directory() {
        let old_files =
            [("a/x/i", "0"), ("a/y/i", "0"), ("a/y/e", "1"), ("a/u", "2"), ("c/k", "3")];
        let new_files =
            [("b/y/i", "0"), ("b/x/i", "0"), ("b/y/e", "9"), ("b/u", "2"), ("d/k", "8")];
        let expected = ["x/i", "y/i", "y/e", "u"].map(|it| (format!("a/{it}"), format!("b/{it}")));
        assert_eq!(pair_files(&old_files, &new_files), HashMap::from(expected));
    }
}
