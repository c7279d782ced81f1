//! Locates text and findings in a harness document.

use std::ops::Range;

use bridle_core::finding::{Finding, FindingKind, Severity};
use bridle_harness::Document;

use crate::diagnostic::Repair;

/// Creates a finding in `document`. Its path is the symlink target, if that is inside the project.
pub(crate) fn create_document_finding(
    kind: FindingKind,
    severity: Severity,
    document: &Document,
    line: usize,
    message: impl Into<String>,
) -> Finding {
    let file = Some(document.canonical_path()).filter(|path| !path.starts_with('/'));
    Finding::new(kind, severity, file.unwrap_or(&document.path), line, message)
}

/// Returns the byte range of the first `needle` on or after `line` of `text`.
pub(crate) fn find_span(text: &str, line: usize, needle: &str) -> Option<Range<usize>> {
    let from: usize = text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
    let start = from + text[from..].find(needle)?;
    Some(start..start + needle.len())
}

/// Returns the line of the frontmatter `key`, or 1 if the key is absent.
pub(crate) fn get_key_line(document: &Document, key: &str) -> usize {
    document.frontmatter.find_key_location(key).map_or(1, |position| position.line)
}

/// Returns the line of the frontmatter `key`, and the repair that renames it to `new`.
pub(crate) fn rename_key(document: &Document, key: &str, new: &str) -> (usize, Option<Repair>) {
    let line = get_key_line(document, key);
    (line, find_span(&document.text, line, key).map(|span| Repair::Replace(span, new.to_owned())))
}
