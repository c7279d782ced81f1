//! Reading the files of a scan, and recording those that cannot be checked.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use bridle_core::access_error::AccessError;
use bridle_core::path_encoding::unescape_path;
use bridle_rules::{Scanner, Text, UncheckedCause, UncheckedPath};
use rayon::prelude::*;

use super::omitted::read_omitted;
use super::{Scan, Visitor};
use crate::io::files::{Access, MAX_SOURCE_BYTES};
use crate::io::git::read_index;

/// Enough for most files, and for detecting whether a larger file is binary.
const FIRST_READ_BYTES: u64 = 64 << 10;

/// One thread's buffer and counts.
#[derive(Debug, Default)]
pub(super) struct Reader {
    buffer: Vec<u8>,
    pub scan: Scan,
}

impl Reader {
    /// The content of `file`, the result of opening `path`, if it is text within the size limit.
    pub fn read(&mut self, file: io::Result<File>, path: &str) -> Option<&[u8]> {
        use io::ErrorKind::{FileTooLarge, NotADirectory, NotFound};
        match file.and_then(|file| self.fill_buffer(file)) {
            Ok(()) if Text::is_binary(&self.buffer) => self.scan.binary += 1,
            Ok(()) => {
                self.scan.files += 1;
                return Some(&self.buffer);
            }
            Err(error) if error.kind() == FileTooLarge => {
                self.scan.unchecked.push(UncheckedPath::new(path, UncheckedCause::Oversized));
            }
            // git also treats a FIFO and a path through a symlink as missing.
            Err(error)
                if matches!(error.kind(), NotFound | NotADirectory)
                    || AccessError::from_error(&error).is_some() => {}
            Err(error) => self.scan.unchecked.push(UncheckedPath::from_error(path, error)),
        }
        None
    }

    /// As [`Self::read`], for a `path` whose directories no traversal has checked.
    pub fn read_path(&mut self, root: &Path, path: &str) -> Option<&[u8]> {
        let file = Access::NoSymlinks(root).open(unescape_path(path), u64::MAX);
        self.read(file.map(io::Take::into_inner), path)
    }

    fn fill_buffer(&mut self, file: File) -> io::Result<()> {
        self.buffer.clear();
        self.buffer.reserve(FIRST_READ_BYTES as usize);
        let byte_count = (&file).take(FIRST_READ_BYTES).read_to_end(&mut self.buffer)?;
        if (byte_count as u64) < FIRST_READ_BYTES || Text::is_binary(&self.buffer) {
            return Ok(());
        }
        if file.metadata()?.len() > MAX_SOURCE_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        file.take(MAX_SOURCE_BYTES).read_to_end(&mut self.buffer).map(drop)
    }
}

/// Visits the `paths` that `scanner` covers. git listed them, so a path may be a submodule or exist
/// only in the index.
pub(super) fn read_paths(root: &Path, scanner: &Scanner, paths: &[&str], visit: Visitor) -> Scan {
    let read_file = |mut reader: Reader, path: &&str| {
        if scanner.applies_to(path)
            && let Some(content) = reader.read_path(root, path)
        {
            visit(path, content);
        }
        reader
    };
    let readers = paths.par_iter().fold(Reader::default, read_file);
    let mut total = Scan::default();
    readers.map(|it| it.scan).collect::<Vec<_>>().into_iter().for_each(|scan| total.merge(scan));

    let is_omitted = |path: &&str| {
        !root.join(unescape_path(path)).symlink_metadata().is_ok_and(|metadata| !metadata.is_dir())
    };
    let mut omitted: Vec<&str> = paths.iter().copied().filter(is_omitted).collect();
    if !omitted.is_empty() {
        omitted.sort_unstable();
        let mut index = read_index(root, &[]);
        index.entries.retain(|entry| omitted.binary_search(&&*entry.path).is_ok());
        total.merge(read_omitted(root, scanner, index, visit));
    }
    total
}
