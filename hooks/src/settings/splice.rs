//! Inserts and removes entries as text edits, formatted like the adjacent entries.
//!
//! `jsonc_parser::cst` is not used because it expands a one-line object when it adds a member.

use std::ops::Range;

use serde_json::Value;

use super::tree::Node;

/// A member to add to an object, or with no key, an item to add to a list.
pub(super) type Entry<'a> = (Option<&'a str>, &'a Value);

/// Replaces a span of the text.
pub(super) struct TextEdit {
    span: Range<usize>,
    replacement: String,
}

/// The text after `splices`, which must not overlap.
pub(super) fn apply_edits(text: &str, mut splices: Vec<TextEdit>) -> String {
    splices.sort_by_key(|splice| splice.span.start);
    let mut edited = text.to_owned();
    for splice in splices.into_iter().rev() {
        edited.replace_range(splice.span, &splice.replacement);
    }
    edited
}

/// Removes `entry` and its comma from `container`. The inverse of [`Layout::append`].
pub(super) fn remove_entry(container: &Node, entry: &Node) -> TextEdit {
    let entries = container.list_entry_spans();
    let before = entries.iter().rfind(|other| other.start < entry.start);
    let after = entries.iter().find(|other| other.start > entry.start);
    let span = match (before, after) {
        (Some(before), _) => before.end..entry.span().end,
        (None, Some(after)) => entry.start..after.start,
        (None, None) => get_inner_span(container),
    };
    TextEdit { span, replacement: String::new() }
}

fn get_inner_span(container: &Node) -> Range<usize> {
    container.span().start + 1..container.span().end - 1
}

/// The line ending that `text` uses.
pub(super) fn detect_line_ending(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// A file's formatting style.
pub(super) struct Layout<'a> {
    text: &'a str,
    newline: &'static str,
    /// One level of indentation, or `None` for a file that is all on one line.
    indent_unit: Option<&'a str>,
    /// The whitespace after a colon, or after a comma within a line.
    space: &'static str,
}

impl<'a> Layout<'a> {
    pub fn from_text(text: &'a str, root: &Node) -> Self {
        let mut layout =
            Self { text, newline: detect_line_ending(text), indent_unit: Some("  "), space: " " };
        if let Some((_, first)) = root.list_members().first() {
            layout.indent_unit = root
                .list_entry_spans()
                .iter()
                .find_map(|entry| layout.find_leading_indent(entry.start));
            layout.space = if text[..first.span().start].ends_with(':') { "" } else { " " };
        }
        layout
    }

    /// Adds `new` after the last entry of `container`.
    pub fn append(&self, container: &Node, new: &[Entry]) -> TextEdit {
        match container.list_entry_spans().last() {
            Some(last) => {
                let indent = self.find_leading_indent(last.start);
                let replacement = format!(
                    "{}{}",
                    self.format_separator(indent),
                    self.format_entries(new, indent)
                );
                TextEdit { span: last.end..last.end, replacement }
            }
            None => {
                let indent = self.indent_unit.map(|_| self.get_line_indent(container.start));
                TextEdit {
                    span: get_inner_span(container),
                    replacement: self.format_body(new, indent),
                }
            }
        }
    }

    /// Formats the text between the brackets of a container whose line starts with `indent`. In all
    /// `format_*` methods, an `indent` of `None` selects single-line output.
    fn format_body(&self, entries: &[Entry], indent: Option<&str>) -> String {
        let Some(outer) = indent.filter(|_| !entries.is_empty()) else {
            return self.format_entries(entries, None);
        };
        let (newline, inner) =
            (self.newline, format!("{outer}{}", self.indent_unit.unwrap_or("  ")));
        format!("{newline}{inner}{}{newline}{outer}", self.format_entries(entries, Some(&inner)))
    }

    fn format_entries(&self, entries: &[Entry], indent: Option<&str>) -> String {
        let formatted = entries.iter().map(|&(key, value)| match key {
            Some(key) => {
                format!("{}:{}{}", Value::from(key), self.space, self.format_value(value, indent))
            }
            None => self.format_value(value, indent),
        });
        formatted.collect::<Vec<_>>().join(&self.format_separator(indent))
    }

    fn format_value(&self, value: &Value, indent: Option<&str>) -> String {
        match value {
            Value::Object(members) => {
                let members: Vec<_> =
                    members.iter().map(|(key, value)| (Some(key.as_str()), value)).collect();
                format!("{{{}}}", self.format_body(&members, indent))
            }
            Value::Array(items) => {
                format!(
                    "[{}]",
                    self.format_body(
                        &items.iter().map(|item| (None, item)).collect::<Vec<_>>(),
                        indent
                    )
                )
            }
            scalar => scalar.to_string(),
        }
    }

    fn format_separator(&self, indent: Option<&str>) -> String {
        indent.map_or_else(
            || format!(",{}", self.space),
            |indent| format!(",{}{indent}", self.newline),
        )
    }

    /// The indentation before `offset`, if only whitespace precedes it on its line.
    fn find_leading_indent(&self, offset: usize) -> Option<&'a str> {
        let before = self.text[..offset].trim_end_matches([' ', '\t']);
        before.ends_with('\n').then(|| &self.text[before.len()..offset])
    }

    fn get_line_indent(&self, offset: usize) -> &'a str {
        let line = self.text[..offset].rsplit('\n').next().unwrap_or_default();
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }
}
