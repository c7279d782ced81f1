//! Diffs and appends text, preserving the file's byte-order mark and line endings.

use bridle_core::text::{BOM, normalize_text};
use similar::TextDiff;

/// Converts `new` to the byte-order mark of `old`, and to CRLF if every line of `old` ends in CRLF.
pub(super) fn match_text_format(old: &str, new: &str) -> String {
    let crlf_count = old.matches("\r\n").count();
    let body = if crlf_count > 0 && crlf_count == old.matches('\n').count() {
        normalize_text(new).replace('\n', "\r\n")
    } else {
        new.trim_start_matches(BOM).to_owned()
    };
    if old.starts_with(BOM) { format!("{BOM}{body}") } else { body }
}

/// Appends `addition` to `text` after a blank line, or directly if it continues a list or a table.
pub(super) fn append_block(text: &str, addition: &str) -> String {
    let last_line = text.trim_start_matches(BOM).lines().next_back().unwrap_or_default();
    let is_continuation = ["- ", "|"]
        .iter()
        .any(|marker| last_line.starts_with(marker) && addition.starts_with(marker));
    let mut joined = text.to_owned();
    if !last_line.is_empty() && !text.ends_with('\n') {
        joined.push('\n');
    }
    if !last_line.trim().is_empty() && !is_continuation {
        joined.push('\n');
    }
    joined.push_str(addition.trim_end());
    joined.push('\n');
    match_text_format(text, &joined)
}

/// The unified diff from `before` to `after`, ignoring line endings.
pub fn format_diff(path: &str, before: &str, after: &str) -> String {
    let (before, after) = (normalize_text(before), normalize_text(after));
    TextDiff::from_lines(&before, &after).unified_diff().header(path, path).to_string()
}
