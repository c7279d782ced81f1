//! Text normalization and line numbers.

/// The byte-order mark.
pub const BOM: char = '\u{feff}';

/// Removes the byte-order mark from `text` and converts CRLF line endings to LF.
pub fn normalize_text(text: &str) -> String {
    text.trim_start_matches(BOM).replace("\r\n", "\n")
}

/// Trims `text` and replaces each run of whitespace with one space.
pub fn collapse_whitespace(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The 1-based number of the line that contains byte `offset`, which is clamped to `text.len()`.
pub fn get_line_number(text: &str, offset: usize) -> usize {
    memchr::memchr_iter(b'\n', &text.as_bytes()[..offset.min(text.len())]).count() + 1
}
