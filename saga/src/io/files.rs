//! Files and the run's directory. These run inline, and need no runtime.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use super::{Bytes, Error};
use crate::{Surroundings, Work};

/// The maximum number of symbolic links to follow, the same as Linux's limit.
const MAX_SYMLINK_DEPTH: usize = 40;

call! {
    /// Reads a UTF-8 file.
    fn read_file(path: PathBuf)
}
operation!(read_file -> Result<String, Error>, |call, surroundings| {
    run_file_operation("read", surroundings, &call.path, |path| fs::read_to_string(path))
});

call! {
    /// Reads any file.
    fn read_bytes(path: PathBuf)
}
operation!(read_bytes -> Result<Bytes, Error>, |call, surroundings| {
    run_file_operation("read", surroundings, &call.path, |path| fs::read(path).map(Bytes))
});

call! {
    /// Writes a file atomically: a reader sees the old contents or the new. It preserves the file's
    /// mode, and writes through a symbolic link. The directory must exist.
    fn write_file(path: PathBuf, contents: Bytes)
}
operation!(write_file -> Result<(), Error>, |call, surroundings| {
    run_file_operation("write", surroundings, &call.path, |path| write_atomically(path, &call.contents))
});

call! {
    /// Removes a file or a symbolic link.
    fn remove_file(path: PathBuf)
}
operation!(remove_file -> Result<(), Error>, |call, surroundings| {
    run_file_operation("remove", surroundings, &call.path, |path| fs::remove_file(path))
});

call! {
    /// Returns whether `path` exists, following symbolic links.
    fn exists(path: PathBuf)
}
operation!(exists -> Result<bool, Error>, |call, surroundings| {
    run_file_operation("check the existence of", surroundings, &call.path, Path::try_exists)
});

call! {
    /// Creates a directory and its parents, unless they exist.
    fn create_dir(path: PathBuf)
}
operation!(create_dir -> Result<(), Error>, |call, surroundings| {
    run_file_operation("create", surroundings, &call.path, |path| fs::create_dir_all(path))
});

call! {
    /// Changes the working directory of the run and all its branches, but not of the process.
    fn change_dir(path: PathBuf)
}
operation!(change_dir -> Result<(), Error>, |call, surroundings| {
    run_file_operation("change to", surroundings, &call.path, |path| {
        let dir = path.canonicalize()?;
        if !dir.is_dir() {
            return Err(ErrorKind::NotADirectory.into());
        }
        surroundings.set_dir(dir);
        Ok(())
    })
});

call! {
    /// Returns the run's working directory, as an absolute path.
    fn current_dir()
}
operation!(current_dir -> Result<PathBuf, Error>, |_, surroundings| {
    run_file_operation("find", surroundings, Path::new("."), |path| path.canonicalize())
});

fn run_file_operation<T>(
    verb: &str,
    surroundings: &Surroundings,
    path: &Path,
    action: impl FnOnce(&Path) -> io::Result<T>,
) -> Work<'static, Result<T, Error>> {
    let path = surroundings.resolve(path);
    let add_context =
        |cause| Error::from_io_error(format_args!("{verb} {}", path.display()), &cause);
    Work::ready(action(&path).map_err(add_context))
}

fn write_atomically(path: &Path, contents: &[u8]) -> io::Result<()> {
    // A rename would replace a symbolic link, so links are resolved first, even dangling ones.
    let mut target = path.to_owned();
    for _ in 0..MAX_SYMLINK_DEPTH {
        let Ok(next) = target.read_link() else { break };
        target.pop();
        target.push(next);
    }
    if target.symlink_metadata().is_ok_and(|existing| !existing.is_file()) {
        return Err(io::Error::new(ErrorKind::InvalidInput, "not a regular file"));
    }
    let mut file = AtomicWriteFile::open(target)?;
    file.write_all(contents)?;
    file.commit()
}
