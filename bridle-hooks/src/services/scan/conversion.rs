//! The conversions that git applies between a blob and the working tree.
//!
//! An old version is comparable only in its working tree form. Line endings need no conversion,
//! since decoding normalizes them. A filter driver is repository code, and is never run.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use bridle_core::error::Result;
use bridle_core::path::list_ancestors;
use bridle_core::path_encoding::unescape_path;
use encoding_rs::Encoding;
use memchr::memmem;

use super::reader::Reader;
use crate::io::files::{Access, MAX_SOURCE_BYTES};
use crate::io::git::{self, LFS_POINTER_PREFIX, Process};

const ATTRIBUTES: [&str; 3] = ["filter", "ident", "working-tree-encoding"];

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Conversion {
    /// Whether the conversion needs a filter driver, or an encoding that only git's iconv supports.
    pub is_opaque: bool,
    has_ident: bool,
    encoding: Option<&'static Encoding>,
}

impl Conversion {
    /// `blob` as it would be checked out at `path`, apart from line endings and filters.
    pub fn apply(self, root: &Path, path: &str, mut blob: Vec<u8>) -> Vec<u8> {
        if let Some(encoding) = self.encoding {
            // For UTF-16 this returns UTF-8, which decodes to the same text.
            blob = encoding.encode(&String::from_utf8_lossy(&blob)).0.into_owned();
        }
        let mut reader = Reader::default();
        let current = self.has_ident.then(|| reader.read_path(root, path)).flatten();
        let Some(ident) = current.and_then(find_ident) else { return blob };
        let (mut expanded, mut start) = (Vec::new(), 0);
        for offset in memmem::find_iter(&blob, "$Id$") {
            expanded.extend([&blob[start..offset], ident].concat());
            start = offset + "$Id$".len();
        }
        [&expanded[..], &blob[start..]].concat()
    }
}

/// The content that `blob` points to, if it is a Git LFS pointer whose object has been downloaded to
/// the repository of `path`.
pub(super) fn read_lfs_object(root: &Path, path: &str, blob: &[u8]) -> Option<Vec<u8>> {
    let id = blob.strip_prefix(LFS_POINTER_PREFIX)?.get(..64)?;
    let id = str::from_utf8(id).ok().filter(|_| id.iter().all(u8::is_ascii_hexdigit))?;
    let repository = git::find_repository(root.join(unescape_path(path)).parent()?)?;
    let object = format!("lfs/objects/{}/{}/{id}", &id[..2], &id[2..4]);
    Access::NoSymlinks(&repository.dir).read_bytes(object, MAX_SOURCE_BYTES).ok()
}

/// The first `$Id: HASH $` in `content`.
fn find_ident(content: &[u8]) -> Option<&[u8]> {
    let ident = &content[memmem::find(content, b"$Id: ")?..];
    let hash_length = ident["$Id: ".len()..].iter().take_while(|it| it.is_ascii_hexdigit()).count();
    ident.get(.."$Id:  $".len() + hash_length).filter(|ident| ident.ends_with(b" $"))
}

/// The conversion of each of `paths`, by the attributes and the config of its own repository.
pub(super) fn read_conversions<'p>(
    root: &Path,
    paths: impl Iterator<Item = &'p str>,
) -> Result<HashMap<&'p str, Conversion>> {
    let is_repository = |path: &&str| git::find_submodule(root, path).is_some();
    let mut by_repository = BTreeMap::<&str, Vec<&str>>::new();
    for path in paths {
        let repository = list_ancestors(path).find(is_repository).unwrap_or_default();
        by_repository.entry(repository).or_default().push(path);
    }
    let mut conversions = HashMap::new();
    for (repository, paths) in by_repository {
        let (top, mut input) = (root.join(unescape_path(repository)), Vec::new());
        for path in &paths {
            let name = unescape_path(path[repository.len()..].trim_start_matches('/'));
            input.extend(name.as_os_str().as_encoded_bytes().iter().chain(b"\0"));
        }
        let args = [&["check-attr", "-z", "--stdin"][..], &ATTRIBUTES].concat();
        let stdout = String::from_utf8_lossy_owned(Process::start(&top, &args, input)?.finish()?);
        // Each attribute has three fields: the path, the name and the value.
        let values: Vec<&str> = stdout.split('\0').skip(2).step_by(3).collect();
        let mut keys = None;
        if values.iter().step_by(ATTRIBUTES.len()).any(|&filter| filter != "unspecified") {
            let pattern = r"^filter\..*\.(clean|smudge|process)$";
            keys = git::try_read_text(&top, &["config", "--name-only", "--get-regexp", pattern])?;
        }
        let drivers: Vec<&str> = (keys.iter().flat_map(|keys| keys.lines()))
            .filter_map(|key| Some(key.strip_prefix("filter.")?.rsplit_once('.')?.0))
            .collect();
        for (path, &[filter, ident, label]) in paths.into_iter().zip(values.as_chunks::<3>().0) {
            let encoding = Encoding::for_label(label.trim_suffix("-BOM").as_bytes());
            let has_encoding = !matches!(label, "unspecified" | "unset" | "");
            let is_opaque = drivers.contains(&filter) || has_encoding && encoding.is_none();
            conversions.insert(path, Conversion { is_opaque, has_ident: ident == "set", encoding });
        }
    }
    Ok(conversions)
}
