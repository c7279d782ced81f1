//! The input to detection: the list of a project's files, and the text of its manifests, scripts,
//! CI files and README.
//!
//! Texts are normalized to LF line endings and no BOM. A manifest with a syntax error is treated as
//! empty, and is reported by [`Snapshot::collect_warnings`].

use std::collections::BTreeMap;
use std::sync::OnceLock;

use bridle_core::finding::{Finding, FindingKind, Severity};
use bridle_core::path::join_path;
use bridle_core::text::normalize_text;
use serde_json::Value;

use crate::document::{SyntaxError, parse_document};

/// A project's file list and the file contents that detection requires.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Snapshot {
    files: Vec<String>,
    texts: BTreeMap<String, String>,
    /// Parsed lazily, because most manifests of a large workspace are never accessed.
    documents: BTreeMap<String, OnceLock<Result<Value, SyntaxError>>>,
    /// A warning for each required file that could not be read.
    pub read_errors: Vec<Finding>,
}

impl Snapshot {
    /// Creates a snapshot from all project paths, and the text of each path that
    /// [`Snapshot::needs_content`] accepts.
    pub fn new(mut files: Vec<String>, texts: impl IntoIterator<Item = (String, String)>) -> Self {
        files.sort_unstable();
        let texts: BTreeMap<_, _> =
            texts.into_iter().map(|(path, text)| (path, normalize_text(&text))).collect();
        let documents = texts.keys().map(|path| (path.clone(), OnceLock::new())).collect();
        Self { files, texts, documents, read_errors: Vec::new() }
    }

    /// A warning for each accessed manifest or CI file that could not be read or parsed.
    pub fn collect_warnings(&self) -> Vec<Finding> {
        let to_finding = |(path, document): (&String, &OnceLock<Result<Value, SyntaxError>>)| {
            let SyntaxError { line, reason } = document.get()?.as_ref().err()?;
            let message = format!("cannot parse the file, so detection skipped it: {reason}");
            let kind = FindingKind::UnreadableManifest;
            let finding = Finding::new(kind, Severity::Warning, path, *line, message);
            Some(finding.hint("Fix the syntax error, and run the command again."))
        };
        self.documents.iter().filter_map(to_finding).chain(self.read_errors.clone()).collect()
    }

    pub(crate) fn files(&self) -> &[String] {
        &self.files
    }

    /// The files that were read, with their texts.
    pub(crate) fn texts(&self) -> impl Iterator<Item = (&str, &str)> {
        self.texts.iter().map(|(path, text)| (path.as_str(), text.as_str()))
    }

    pub(crate) fn get_directory(&self, dir: &str) -> Dir<'_> {
        Dir { snapshot: self, path: dir.to_owned() }
    }
}

/// One directory of a snapshot. The `name` arguments of its methods are relative to `path`.
#[derive(Debug, Clone)]
pub struct Dir<'a> {
    pub snapshot: &'a Snapshot,
    /// Relative to the root, which is the empty string.
    pub path: String,
}

impl<'a> Dir<'a> {
    /// The path of `name` relative to the project root.
    pub fn join_path(&self, name: &str) -> String {
        join_path(&self.path, name)
    }

    pub fn join_dir(&self, name: &str) -> Dir<'a> {
        Dir { snapshot: self.snapshot, path: self.join_path(name) }
    }

    /// This directory, then each ancestor up to the root.
    pub fn list_ancestors(&self) -> impl Iterator<Item = Dir<'a>> + use<'a> {
        std::iter::successors(Some(self.clone()), |dir| {
            (!dir.path.is_empty()).then(|| dir.join_dir(".."))
        })
    }

    pub fn has_file(&self, name: &str) -> bool {
        self.snapshot.files.binary_search(&self.join_path(name)).is_ok()
    }

    /// The path of the first of the space-separated `names` that exists. A trailing `*` matches any
    /// suffix.
    pub fn find_file(&self, names: &str) -> Option<String> {
        names.split_whitespace().find_map(|name| match name.strip_suffix('*') {
            Some(prefix) => {
                slice_by_prefix(&self.snapshot.files, &self.join_path(prefix)).first().cloned()
            }
            None => self.has_file(name).then(|| self.join_path(name)),
        })
    }

    /// All files under this directory, recursively, as paths relative to it.
    pub fn list_files(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let prefix = if self.path.is_empty() { String::new() } else { format!("{}/", self.path) };
        slice_by_prefix(&self.snapshot.files, &prefix).iter().map(move |path| &path[prefix.len()..])
    }

    pub fn has_files(&self) -> bool {
        self.list_files().next().is_some()
    }

    /// The text of the file `name`, or `""` if it is missing or was not read.
    pub fn get_text(&self, name: &str) -> &'a str {
        self.snapshot.texts.get(&self.join_path(name)).map_or("", String::as_str)
    }

    /// The parsed JSON, TOML or YAML file `name`, or null if it is missing or invalid.
    pub fn get_document(&self, name: &str) -> &'a Value {
        self.snapshot
            .documents
            .get(&self.join_path(name))
            .and_then(|document| {
                document.get_or_init(|| parse_document(name, self.get_text(name))).as_ref().ok()
            })
            .unwrap_or(&Value::Null)
    }

    /// The path of the first of the space-separated `names` whose text contains `needle`.
    pub fn find_containing(&self, names: &str, needle: &str) -> Option<String> {
        names
            .split_whitespace()
            .find(|name| self.get_text(name).contains(needle))
            .map(|name| self.join_path(name))
    }
}

fn slice_by_prefix<'a>(sorted: &'a [String], prefix: &str) -> &'a [String] {
    let tail = &sorted[sorted.partition_point(|path| path.as_str() < prefix)..];
    &tail[..tail.partition_point(|path| path.starts_with(prefix))]
}
