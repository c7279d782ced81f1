//! The file system effects of a plan. No other code modifies a project's files.

use std::fs::{self, File};
use std::io::{self, Write as _};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use bridle_core::error::{Error, ErrorKind, Result};
use saga::prelude::*;

use super::aliases::find_aliased_file;
use super::{FileState, Operation, Write};
use crate::io::files::Access;
use crate::io::threads::join_thread;

/// The maximum number of threads spawned per batch of syncs or renames.
const MAX_THREADS: usize = 32;

/// Reads the state of each of `paths`.
#[effect]
pub fn read_file_states(root: PathBuf, paths: Vec<String>) -> Vec<FileState> {
    paths.iter().map(|path| read_file_state(&root, path)).collect()
}

/// Performs `writes`. All files are verified and all new content is synced to temporary files
/// before the first rename, so a concurrent modification or a full disk modifies no file.
#[effect]
pub fn write_files(root: PathBuf, writes: Vec<Write>) -> Result<()> {
    // Locking the root directory serializes bridle processes without creating a lock file. On a
    // file system without locks, `check_unchanged` still detects all but a narrow race.
    let _lock = File::open(&root).inspect(|directory| drop(directory.lock()));
    let mut staged = Vec::new();
    let mut targets = Vec::new();
    for write in &writes {
        let to_write_error = |error: io::Error| Error::from_io("write", &write.path, &error);
        let target = resolve_target(&root, &write.path).map_err(to_write_error)?;
        if let Some(index) = targets.iter().position(|other| *other == target) {
            let cause = format!("{} resolves to the same file", writes[index].path);
            return Err(to_write_error(io::Error::other(cause)));
        }
        check_unchanged(&root, write)?;
        if let Operation::Put(text) = &write.operation {
            staged.push((&write.path, stage_file(&target, text).map_err(to_write_error)?));
        }
        targets.push(target);
    }
    run_in_parallel(staged.iter().map(|(path, file)| (*path, file)), |file| file.sync_all())?;
    // The plan's last file can be a manifest of the others, so it is committed last.
    let last = staged.pop();
    run_in_parallel(staged, AtomicWriteFile::commit)?;
    run_in_parallel(last, AtomicWriteFile::commit)?;
    for Write { path, operation, .. } in &writes {
        let (verb, result) = match operation {
            Operation::Put(_) => continue,
            Operation::Move(to) => ("move", rename_file(&root, path, to)),
            Operation::Delete => ("delete", fs::remove_file(root.join(path))),
        };
        result.map_err(|error| Error::from_io(verb, path, &error))?;
    }
    Ok(())
}

fn read_file_state(root: &Path, path: &str) -> FileState {
    let inspect_target = || -> io::Result<FileState> {
        let target = resolve_target(root, path)?;
        let text = Access::Project(root).read_text(&target)?;
        let is_read_only = target.metadata().is_ok_and(|file| file.permissions().readonly());
        Ok(match (text, require_unaliased(root, path, &target)) {
            (Some(text), Err(alias)) => FileState::Protected(text, alias.to_string()),
            (Some(text), Ok(())) if is_read_only => {
                FileState::Protected(text, "the file is read-only".into())
            }
            (Some(text), Ok(())) => FileState::Text(text),
            (None, unaliased) => unaliased.map(|()| FileState::Missing)?,
        })
    };
    inspect_target().unwrap_or_else(|error| FileState::Inaccessible(error.to_string()))
}

fn check_unchanged(root: &Path, write: &Write) -> Result<()> {
    let expected = write.expected.clone().map_or(FileState::Missing, FileState::Text);
    let is_destination_occupied = matches!(&write.operation, Operation::Move(to) if read_file_state(root, to) != FileState::Missing);
    if read_file_state(root, &write.path) == expected && !is_destination_occupied {
        return Ok(());
    }
    Err(Error::new(
        ErrorKind::Io,
        format!("{} changed after bridle read it, so nothing was written", write.path),
        "Run the command again.",
    ))
}

/// Resolves the file that a write to `path` modifies. A rename or deletion modifies the directory
/// entry instead, so the parent directory must also be inside the project.
fn resolve_target(root: &Path, path: &str) -> io::Result<PathBuf> {
    let target = Access::Project(root).resolve(path)?;
    Access::Project(root).resolve(bridle_core::path::get_parent(path))?;
    Ok(target)
}

/// Fails if a write to `path`, which resolves to the absolute `target`, would modify another
/// harness file.
pub fn require_unaliased(root: &Path, path: &str, target: &Path) -> io::Result<()> {
    let target = target.strip_prefix(root).unwrap_or(target).to_string_lossy();
    find_aliased_file(root, path, &target).map_or(Ok(()), |other| {
        Err(io::Error::other(format!("a symlink makes it the same file as {other}")))
    })
}

fn stage_file(target: &Path, text: &str) -> io::Result<AtomicWriteFile> {
    target.parent().map_or(Ok(()), fs::create_dir_all)?;
    remove_stale_temp_files(target, text);
    let mut file = AtomicWriteFile::open(target)?;
    file.write_all(text.as_bytes())?;
    Ok(file)
}

/// Removes the `.NAME.XXXXXX` files that a killed run left next to `target`. Only those whose
/// content equals `text` are removed, so no data is lost.
fn remove_stale_temp_files(target: &Path, text: &str) {
    let (Some(directory), Some(name)) = (target.parent(), target.file_name()) else { return };
    let prefix = format!(".{}.", name.display());
    for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let suffix = name.to_str().and_then(|name| name.strip_prefix(&prefix));
        if suffix.is_some_and(|suffix| suffix.len() == 6)
            && Access::NoSymlinks(directory)
                .read_text(&name)
                .is_ok_and(|content| content.as_deref() == Some(text))
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// Applies `operation` to `files` in parallel, so that one journal commit can cover all their
/// syncs.
fn run_in_parallel<'a, Staged: Send>(
    files: impl IntoIterator<Item = (&'a String, Staged)>,
    operation: impl Fn(Staged) -> io::Result<()> + Sync,
) -> Result<()> {
    let run_operation = |(path, file): (&String, Staged)| {
        operation(file).map_err(|error| Error::from_io("write", path, &error))
    };
    let mut files = files.into_iter();
    while let Some(first) = files.next() {
        std::thread::scope(|scope| {
            let others = files.by_ref().take(MAX_THREADS);
            let others: Vec<_> = others.map(|file| scope.spawn(|| run_operation(file))).collect();
            run_operation(first)?;
            others.into_iter().try_for_each(join_thread)
        })?;
    }
    Ok(())
}

fn rename_file(root: &Path, from: &str, to: &str) -> io::Result<()> {
    let (source, to) = (root.join(from), resolve_target(root, to)?);
    to.parent().map_or(Ok(()), fs::create_dir_all)?;
    if source.is_symlink() {
        // A relative symlink would dangle at `to`, and its target may be shared, so the content is
        // copied.
        let text = Access::Project(root).read_text(from)?.ok_or(io::ErrorKind::NotFound)?;
        stage_file(&to, &text)?.commit()?;
        return fs::remove_file(source);
    }
    fs::rename(source, to)
}
