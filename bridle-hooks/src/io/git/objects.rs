//! Reading blobs, by object id or by path in a commit.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use bridle_core::error::Result;
use bridle_core::path::list_ancestors;
use bridle_core::path_encoding::unescape_path;

use super::{Process, open_repository, read_fields, resolve_commit};

/// The mode of a submodule's entry in a tree or the index.
pub const SUBMODULE_MODE: &str = "160000";

/// The start of a Git LFS pointer, up to its object id.
pub const LFS_POINTER_PREFIX: &[u8] = b"version https://git-lfs.github.com/spec/v1\noid sha256:";

/// Above this many paths, listing the whole tree is faster than matching pathspecs.
const MAX_PATHSPECS: usize = 200;

/// The result of looking up a path in a commit.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Blob {
    /// The stored bytes, before any smudge filter or line ending conversion.
    Content(Vec<u8>),
    /// The commit has no file at the path.
    Absent,
    /// The commit has the file, but this clone lacks its object, as a blobless clone does.
    Missing,
    /// The file is larger than `max_bytes`.
    Oversized,
}

/// Calls `visit` once for each of `paths`, in any order, with its index and its blob in `commit`.
///
/// A path inside a submodule is read from the commit that [`find_submodule_base`] selects.
pub fn read_blobs(
    root: &Path,
    commit: &str,
    paths: &[&str],
    max_bytes: u64,
    mut visit: impl FnMut(usize, Blob),
) -> Result<()> {
    let requests: Vec<_> = paths.iter().copied().enumerate().collect();
    read_requested_blobs(root, commit, &requests, max_bytes, &mut visit)
}

/// As [`read_blobs`], but skips every result other than [`Blob::Content`].
pub fn for_each_blob(
    root: &Path,
    commit: &str,
    paths: &[&str],
    max_bytes: u64,
    mut visit: impl FnMut(usize, Vec<u8>),
) -> Result<()> {
    read_blobs(root, commit, paths, max_bytes, |index, blob| {
        if let Blob::Content(content) = blob {
            visit(index, content);
        }
    })
}

/// As [`for_each_blob`], for object ids.
pub fn for_each_object(
    root: &Path,
    ids: &[String],
    max_bytes: u64,
    mut visit: impl FnMut(usize, Vec<u8>),
) -> Result<()> {
    read_objects(root, ids, max_bytes, &mut |index, blob| {
        if let Blob::Content(content) = blob {
            visit(index, content);
        }
    })
}

/// The top directory of the repository at `path`, if one is checked out there. A path through a
/// symlink has none, and a linked worktree is a separate project.
pub fn find_submodule(root: &Path, path: &str) -> Option<PathBuf> {
    let repository = open_repository(&root.join(unescape_path(path)))?;
    let has_symlink =
        list_ancestors(path).chain([path]).any(|it| root.join(unescape_path(it)).is_symlink());
    (!has_symlink && !repository.is_linked()).then_some(repository.work_tree)
}

/// The commit that the files of the submodule at `top` are compared with: `recorded_id` if the
/// submodule has that commit, or else its `HEAD`, as in a newly added or a shallow submodule.
pub fn find_submodule_base(top: &Path, recorded_id: Option<&str>) -> Result<Option<String>> {
    match recorded_id.map(|id| resolve_commit(top, id)).transpose()?.flatten() {
        Some(commit) => Ok(Some(commit)),
        None => resolve_commit(top, "HEAD"),
    }
}

fn read_requested_blobs(
    root: &Path,
    commit: &str,
    requests: &[(usize, &str)],
    max_bytes: u64,
    visit: &mut dyn FnMut(usize, Blob),
) -> Result<()> {
    if requests.is_empty() {
        return Ok(());
    }
    let pathspecs: BTreeSet<&str> =
        requests.iter().flat_map(|&(_, path)| list_ancestors(path).chain([path])).collect();
    let mut args = Vec::from(["ls-tree", "-z", commit, "--"].map(OsString::from));
    if pathspecs.len() > MAX_PATHSPECS {
        args.insert(1, "-r".into());
    } else {
        args.extend(pathspecs.iter().map(|path| unescape_path(path).into()));
    }
    let listing = read_fields(root, &args)?;
    // Each entry is `MODE TYPE ID<tab>PATH`.
    let entries: HashMap<&str, (&str, &str)> = (listing.iter())
        .filter_map(|entry| entry.split_once('\t'))
        .filter(|(_, path)| pathspecs.contains(path))
        .filter_map(|(header, path)| Some((path, header.split_once(' ')?.1.split_once(' ')?)))
        .collect();
    let get_id = |path: &str, kind: &str| {
        entries.get(path).filter(|entry| entry.0 == kind).map(|entry| entry.1)
    };
    let is_checked_out = |path: &&str| find_submodule(root, path).is_some();

    let (mut indices, mut ids) = (Vec::new(), Vec::new());
    let mut by_submodule = BTreeMap::<&str, Vec<(usize, &str)>>::new();
    for &(index, path) in requests {
        if let Some(id) = get_id(path, "blob") {
            indices.push(index);
            ids.push(id.to_owned());
        } else if let Some(top) = list_ancestors(path).filter(is_checked_out).last() {
            by_submodule.entry(top).or_default().push((index, &path[top.len() + 1..]));
        } else if list_ancestors(path).any(|top| get_id(top, "commit").is_some()) {
            visit(index, Blob::Missing);
        } else {
            visit(index, Blob::Absent);
        }
    }
    read_objects(root, &ids, max_bytes, &mut |position, blob| visit(indices[position], blob))?;
    for (path, requests) in by_submodule {
        let top = root.join(unescape_path(path));
        match find_submodule_base(&top, get_id(path, "commit"))? {
            Some(commit) => read_requested_blobs(&top, &commit, &requests, max_bytes, visit)?,
            None => requests.iter().for_each(|&(index, _)| visit(index, Blob::Absent)),
        }
    }
    Ok(())
}

/// Calls `visit` with the index and the blob of each of `ids`, using one git process.
pub fn read_objects(
    root: &Path,
    ids: &[String],
    max_bytes: u64,
    visit: &mut dyn FnMut(usize, Blob),
) -> Result<()> {
    if ids.is_empty() {
        return Ok(());
    }
    let args = ["cat-file", "--buffer", "--batch=%(objecttype) %(objectsize)"];
    let mut process = Process::start(root, &args, (ids.join("\n") + "\n").into_bytes())?;
    let mut stdout = BufReader::with_capacity(1 << 16, &mut process);
    let result = (0..ids.len())
        .try_for_each(|index| parse_object(&mut stdout, max_bytes).map(|blob| visit(index, blob)));
    let result = result.map_err(|cause| process.to_error(&cause));
    // git's own error explains a truncated output better than the parser's does.
    process.finish().and(result)
}

/// Parses `TYPE SIZE<newline>CONTENT<newline>` or `ID missing<newline>`.
fn parse_object(stdout: &mut impl BufRead, max_bytes: u64) -> io::Result<Blob> {
    let mut header = String::new();
    stdout.read_line(&mut header)?;
    let (kind, size) = header.trim_end().split_once(' ').ok_or(io::ErrorKind::UnexpectedEof)?;
    let Ok(size) = size.parse::<u64>() else { return Ok(Blob::Missing) };
    let blob = if kind == "blob" && size <= max_bytes {
        let mut content = vec![0; size as usize];
        stdout.read_exact(&mut content)?;
        Blob::Content(content)
    } else {
        io::copy(&mut stdout.by_ref().take(size), &mut io::sink())?;
        if kind == "blob" { Blob::Oversized } else { Blob::Absent }
    };
    stdout.skip_until(b'\n')?;
    Ok(blob)
}
