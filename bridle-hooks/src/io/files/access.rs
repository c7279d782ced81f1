//! Opening files under an access policy. All file reads use this module.
//!
//! - Symlinks are resolved once. The resolved path is checked, then opened with `O_NOFOLLOW`.
//! - Opening never blocks, and type and size are taken from the open descriptor.
//! - A read is bounded even if the file grows.
//!
//! A refusal is an [`io::Error`] that wraps a [`AccessError`]. The caller adds the file's name.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};

use bridle_core::access_error::AccessError;
use bridle_core::secret::is_secret;
use rustix::fs::{Mode, OFlags};

/// The size limit of a harness file or a manifest.
pub const MAX_TEXT_BYTES: u64 = bridle_harness::MAX_FILE_BYTES;

/// The files that a path may resolve to. Paths are absolute, or relative to the variant's
/// directory.
#[derive(Clone, Copy, Debug)]
pub enum Access<'a> {
    /// Any file below this project root, except a secret and the contents of `.git`.
    Project(&'a Path),
    /// Any file below this directory whose path has no symlink, including secrets. For bridle's own
    /// state, and for reading a working tree as git does.
    NoSymlinks(&'a Path),
    /// Any file. For the user's own configuration, and for a path that the user names.
    Anywhere,
}

impl Access<'_> {
    /// `path` with its symlinks resolved, if it is allowed. The file need not exist.
    pub fn resolve(self, path: impl AsRef<Path>) -> io::Result<PathBuf> {
        let (Self::Project(base) | Self::NoSymlinks(base)) = self else {
            return resolve_symlinks(&std::path::absolute(path)?);
        };
        let requested = base.join(path);
        let relative = requested.strip_prefix(base).ok().filter(|relative| {
            relative.components().all(|component| matches!(component, Component::Normal(_)))
        });
        // `canonicalize` costs a system call for each directory above `base`, and symlinks are
        // rare.
        let target = match (self, relative.map(|relative| find_symlink(base, relative))) {
            (_, Some(None)) => requested.clone(),
            (Self::NoSymlinks(_), Some(Some(link))) => {
                return Err(AccessError::Symlink { link: link.display().to_string() }.into());
            }
            (Self::NoSymlinks(_), None) => {
                return Err(AccessError::Outside { target: requested.display().to_string() }.into());
            }
            _ => {
                let target = resolve_symlinks(&requested)?;
                match target.strip_prefix(base.canonicalize()?) {
                    Ok(inside) => base.join(inside),
                    Err(_) => target,
                }
            }
        };
        self.check_resolved(&target)?;
        // A symlink with a secret's name is a secret, regardless of the name of its target.
        if relative.is_some() && requested != target {
            self.check_resolved(&requested)?;
        }
        Ok(target)
    }

    /// Checks an absolute `target` whose symlinks are already resolved. It makes no system call.
    pub fn check_resolved(self, target: &Path) -> Result<(), AccessError> {
        let Self::Project(root) = self else { return Ok(()) };
        let Ok(relative_target) = target.strip_prefix(root) else {
            return Err(AccessError::Outside { target: target.display().to_string() });
        };
        let name = relative_target.to_string_lossy();
        // The file system may ignore case.
        if relative_target.iter().any(|component| component.eq_ignore_ascii_case(".git")) {
            return Err(AccessError::GitDirectory { target: name.into_owned() });
        }
        if is_secret(&name) {
            return Err(AccessError::Secret { target: name.into_owned() });
        }
        Ok(())
    }

    /// Opens a regular file of at most `max_bytes`. The error is `NotFound` only if there is no
    /// directory entry at `path`: a dangling symlink is a refusal.
    pub fn open(self, path: impl AsRef<Path>, max_bytes: u64) -> io::Result<io::Take<File>> {
        let path = path.as_ref();
        let opened = self.resolve(path).and_then(|target| open_regular_file(&target, max_bytes));
        opened.map_err(|error| {
            let requested = match self {
                Self::Project(base) | Self::NoSymlinks(base) => base.join(path),
                Self::Anywhere => path.to_owned(),
            };
            match requested.read_link() {
                Ok(target) if error.kind() == io::ErrorKind::NotFound => {
                    AccessError::Dangling { target: target.display().to_string() }.into()
                }
                Err(missing) if missing.kind() == io::ErrorKind::NotFound => missing,
                _ => error,
            }
        })
    }

    /// The contents of a regular file of at most `max_bytes`.
    pub fn read_bytes(self, path: impl AsRef<Path>, max_bytes: u64) -> io::Result<Vec<u8>> {
        read_all(self.open(path, max_bytes)?)
    }

    /// The text of a UTF-8 file of at most [`MAX_TEXT_BYTES`], or `None` if there is no such file.
    pub fn read_text(self, path: impl AsRef<Path>) -> io::Result<Option<String>> {
        let bytes = match self.read_bytes(path, MAX_TEXT_BYTES) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            bytes => bytes?,
        };
        let text = String::from_utf8(bytes);
        text.map(Some).map_err(|_| io::Error::new(io::ErrorKind::InvalidData, "invalid UTF-8"))
    }

    /// Creates the directory `path` and its parents, and returns its resolved path.
    pub fn create_directory(self, path: impl AsRef<Path>) -> io::Result<PathBuf> {
        let directory = self.resolve(path)?;
        fs::create_dir_all(&directory)?;
        Ok(directory)
    }

    /// Atomically replaces the directory entry at `path`, even a symlink or a FIFO, with a file of
    /// mode 0600. It does not call `fsync`, so use it only for state that can be rebuilt.
    pub fn write_atomically(self, path: impl AsRef<Path>, contents: &[u8]) -> io::Result<()> {
        let path = path.as_ref();
        let (parent, name) =
            path.parent().zip(path.file_name()).ok_or(io::ErrorKind::InvalidFilename)?;
        let directory = self.create_directory(parent)?;
        let mut file = tempfile::NamedTempFile::new_in(&directory)?;
        file.write_all(contents)?;
        file.persist(directory.join(name))?;
        Ok(())
    }

    /// Opens or creates a regular file of at most `max_bytes`, for reading and appending.
    pub fn open_for_append(self, path: impl AsRef<Path>, max_bytes: u64) -> io::Result<File> {
        let target = self.resolve(path)?;
        target.parent().map_or(Ok(()), fs::create_dir_all)?;
        open_checked(&target, OFlags::RDWR | OFlags::APPEND | OFlags::CREATE, max_bytes)
    }
}

/// Opens a regular file of at most `max_bytes` at `target`, whose directories the caller has
/// already checked, as a walk does. It fails if `target` is a symlink.
pub fn open_regular_file(target: &Path, max_bytes: u64) -> io::Result<io::Take<File>> {
    Ok(open_checked(target, OFlags::RDONLY, max_bytes)?.take(max_bytes))
}

/// Opens `target`, which a directory listing has just reported as a regular file. It omits the
/// `fstat` of [`open_regular_file`], so the caller must bound the read.
pub fn open_listed_file(target: &Path) -> io::Result<File> {
    open_nonblocking(target, OFlags::RDONLY)
}

/// The remaining contents of an open file.
pub fn read_all(mut file: io::Take<File>) -> io::Result<Vec<u8>> {
    // Most files fit, and an empty buffer would grow through several small reads.
    let mut bytes = Vec::with_capacity(4096);
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn open_nonblocking(target: &Path, flags: OFlags) -> io::Result<File> {
    let flags = flags | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
    Ok(rustix::fs::open(target, flags, Mode::RUSR | Mode::WUSR)?.into())
}

fn open_checked(target: &Path, flags: OFlags, max_bytes: u64) -> io::Result<File> {
    let file = open_nonblocking(target, flags)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(AccessError::NotRegular.into());
    }
    if metadata.len() > max_bytes {
        return Err(AccessError::TooLarge { size: metadata.len(), max_bytes }.into());
    }
    Ok(file)
}

/// The first symlink among the components of `relative` below `base`.
fn find_symlink(base: &Path, relative: &Path) -> Option<PathBuf> {
    let mut path = base.to_owned();
    for component in relative {
        path.push(component);
        if path.symlink_metadata().ok()?.is_symlink() {
            return Some(path);
        }
    }
    None
}

/// Resolves every symlink in the absolute `path`. Trailing components and link targets need not
/// exist.
pub fn resolve_symlinks(path: &Path) -> io::Result<PathBuf> {
    // `PATH_MAX`. The limit also bounds the recursion, which has one level per missing component.
    const MAX_PATH_BYTES: usize = 4096;
    if path.as_os_str().len() > MAX_PATH_BYTES {
        return Err(io::ErrorKind::InvalidFilename.into());
    }
    let missing = match path.canonicalize() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => error,
        result => return result,
    };
    let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { return Err(missing) };
    let parent = resolve_symlinks(parent)?;
    match fs::read_link(parent.join(name)) {
        // `canonicalize` reports a symlink cycle as another error, so the recursion terminates.
        Ok(target) => resolve_symlinks(&parent.join(target)),
        Err(_) => Ok(parent.join(name)),
    }
}
