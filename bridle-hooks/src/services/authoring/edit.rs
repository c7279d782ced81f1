//! Edits one frontmatter key and preserves every other byte of the file.
//!
//! Keys are located textually, so that a value with invalid YAML can be replaced too.

use std::ops::Range;

use bridle_core::error::{Error, ErrorKind, Result};
use bridle_core::text::BOM;
use bridle_harness::Document;
use bridle_harness::frontmatter::FrontmatterError;
use serde_json::Value;

use super::new_file::build_round_trip_error;
use super::yaml;

/// Returns the text of `file` with `key` set to `value`, or removed if `value` is `None`.
pub fn set_frontmatter_key(file: &Document, key: &str, value: Option<&Value>) -> Result<String> {
    let mut lines = FrontmatterLines::from_document(file)?;
    let mut new_lines = value.map(|value| yaml::format_field(key, value));
    while let Some(span) = lines.find_key_span(key, value.is_some() && new_lines.is_none()) {
        lines.replace_lines(span, &new_lines.take().unwrap_or_default());
    }
    if let Some(new_lines) = new_lines {
        let position =
            lines.find_key_span("enforce", false).map_or(lines.keys.len(), |span| span.start);
        lines.replace_lines(position..position, &new_lines);
    }
    validate_edit(file, lines.to_text(), key, value)
}

/// Returns the text of `file` with `item` appended to the list `key`.
pub fn append_list_item(file: &Document, key: &str, item: Value) -> Result<String> {
    if let Some(error) = file.frontmatter.error() {
        return Err(build_invalid_frontmatter_error(file, error));
    }
    let mut items = match file.frontmatter.get(key) {
        None | Some(Value::Null) => Vec::new(),
        Some(Value::Array(items)) => items.clone(),
        Some(scalar) => vec![scalar.clone()],
    };
    items.push(item.clone());
    let list = Value::from(items);

    let mut lines = FrontmatterLines::from_document(file)?;
    let block_list = lines.find_key_span(key, false).and_then(|span| {
        let first =
            lines.keys[span.clone()].iter().find(|line| line.trim_start().starts_with('-'))?;
        let indent = &first[..first.len() - first.trim_start().len()];
        file.frontmatter
            .get(key)?
            .is_array()
            .then(|| (span.end, yaml::format_list_item(&item, indent)))
    });
    match block_list {
        Some((end, new_lines)) => {
            lines.replace_lines(end..end, &new_lines);
            validate_edit(file, lines.to_text(), key, Some(&list))
        }
        None => set_frontmatter_key(file, key, Some(&list)),
    }
}

/// Returns the text of `file` with `item` as the mapping at `index` of the list `key`. In a block
/// list, only the keys that differ are rewritten.
pub fn update_list_item(file: &Document, key: &str, index: usize, item: &Value) -> Result<String> {
    let mut list = file.frontmatter.get(key).cloned().unwrap_or_default();
    let previous = match list.get_mut(index) {
        Some(slot) => std::mem::replace(slot, item.clone()),
        None => return set_frontmatter_key(file, key, Some(&Value::from(vec![item.clone()]))),
    };
    let mut lines = FrontmatterLines::from_document(file)?;
    let item_span =
        file.frontmatter.find_key_location(key).zip(lines.find_key_span(key, false)).and_then(
            |(location, span)| {
                // `FrontmatterLines::keys` starts at line 2 of the file.
                let get_start = |index: usize| location.item_lines.get(index)?.checked_sub(2);
                Some(get_start(index)?..get_start(index + 1).unwrap_or(span.end))
            },
        );
    item_span
        .and_then(|span| lines.update_mapping(span, &previous, item))
        .and_then(|()| validate_edit(file, lines.to_text(), key, Some(&list)).ok())
        .map_or_else(|| set_frontmatter_key(file, key, Some(&list)), Ok)
}

/// A file split into BOM, `---` fences, frontmatter lines and body.
struct FrontmatterLines<'a> {
    bom: &'a str,
    fences: Option<(&'a str, &'a str)>,
    keys: Vec<String>,
    body: String,
    line_ending: &'static str,
}

impl<'a> FrontmatterLines<'a> {
    fn from_document(file: &'a Document) -> Result<Self> {
        if let Some(error) = file
            .frontmatter
            .error()
            .filter(|error| !matches!(error, FrontmatterError::Invalid { .. }))
        {
            return Err(build_invalid_frontmatter_error(file, error));
        }
        let text = file.text.strip_prefix(BOM).unwrap_or(&file.text);
        let lines: Vec<&str> = text.split_inclusive('\n').collect();
        let closing = file.frontmatter.closing_line();
        Ok(Self {
            bom: &file.text[..file.text.len() - text.len()],
            fences: closing.map(|line| (lines[0], lines[line - 1])),
            keys: closing
                .iter()
                .flat_map(|line| &lines[1..line - 1])
                .map(|&line| line.to_owned())
                .collect(),
            body: lines[closing.unwrap_or(0)..].concat(),
            line_ending: if lines.first().is_some_and(|line| line.ends_with("\r\n")) {
                "\r\n"
            } else {
                "\n"
            },
        })
    }

    /// The line range of the last occurrence of `key`, or of the second-to-last if `skip_last`.
    /// Trailing blank lines and comments are excluded.
    fn find_key_span(&self, key: &str, skip_last: bool) -> Option<Range<usize>> {
        let starts_key = |line: &str| {
            let name =
                line.split_once(':').map(|(name, _)| name.trim_end().trim_matches(['"', '\'']));
            name == Some(key)
        };
        let mut starts = (0..self.keys.len()).filter(|&index| starts_key(&self.keys[index]));
        let start = starts.nth_back(usize::from(skip_last))?;
        let mut end = start + 1;
        for (index, line) in self.keys.iter().enumerate().skip(start + 1) {
            match line.chars().next() {
                _ if line.trim().is_empty() || line.starts_with('#') => {}
                Some(' ' | '\t' | '-' | ']' | '}') => end = index + 1,
                _ => break,
            }
        }
        Some(start..end)
    }

    /// Rewrites the keys in which `updated` differs from `previous`, the block list item at `span`.
    fn update_mapping(
        &mut self,
        mut span: Range<usize>,
        previous: &Value,
        updated: &Value,
    ) -> Option<()> {
        let is_blank = |line: &str| line.trim().is_empty() || line.trim_start().starts_with('#');
        span.end =
            span.start + self.keys.get(span.clone())?.iter().rposition(|line| !is_blank(line))? + 1;
        let first_line = &self.keys[span.start];
        let content = first_line.trim_start().strip_prefix("- ")?.trim_start();
        let marker = first_line[..first_line.len() - content.len()].to_owned();
        let indent = " ".repeat(marker.len());
        let unindent = |line: &String| {
            line.strip_prefix(&marker).or(line.strip_prefix(&indent)).unwrap_or(line).to_owned()
        };
        let keys = self.keys[span.clone()].iter().map(unindent).collect();
        let mut item = FrontmatterLines {
            bom: "",
            fences: None,
            keys,
            body: String::new(),
            line_ending: self.line_ending,
        };
        for (key, value) in
            updated.as_object()?.iter().filter(|(key, value)| previous[key] != **value)
        {
            let end = item.keys.len();
            item.replace_lines(
                item.find_key_span(key, false).unwrap_or(end..end),
                &yaml::format_field(key, value),
            );
        }
        let prefixes = std::iter::once(&marker).chain(std::iter::repeat(&indent));
        let indented = item.keys.into_iter().zip(prefixes).map(|(line, prefix)| {
            if line.trim().is_empty() { line } else { format!("{prefix}{line}") }
        });
        self.keys.splice(span, indented);
        Some(())
    }

    fn replace_lines(&mut self, span: Range<usize>, text: &str) {
        self.keys.splice(span, text.lines().map(|line| format!("{line}{}", self.line_ending)));
    }

    fn to_text(&self) -> String {
        if self.keys.is_empty() && !self.body.starts_with("---") {
            return [self.bom, &self.body].concat();
        }
        let fence = format!("---{}", self.line_ending);
        let (opening, closing) = self.fences.unwrap_or((&fence, &fence));
        [self.bom, opening, &self.keys.concat(), closing, &self.body].concat()
    }
}

fn validate_edit(old: &Document, text: String, key: &str, value: Option<&Value>) -> Result<String> {
    let new = Document::new(&old.path, text);
    if let Some(error) = new.frontmatter.error() {
        return Err(build_invalid_frontmatter_error(old, old.frontmatter.error().unwrap_or(error)));
    }
    let mut other_fields = old.frontmatter.fields().iter().filter(|(name, _)| *name != key);
    let is_expected = new.frontmatter.get(key) == value
        && other_fields.all(|(name, value)| new.frontmatter.get(name) == Some(value))
        && new.body().trim() == old.body().trim();
    if is_expected {
        Ok(new.text)
    } else {
        Err(build_round_trip_error(
            &old.path,
            format!("`{key}` cannot be edited without changing other keys or the body"),
        ))
    }
}

fn build_invalid_frontmatter_error(file: &Document, error: &FrontmatterError) -> Error {
    Error::new(
        ErrorKind::InvalidFile,
        format!("{} cannot be edited: {error}", file.path),
        "Fix the frontmatter first, by hand or with `bridle harness-health --fix`.",
    )
}
