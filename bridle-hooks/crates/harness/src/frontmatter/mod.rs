//! YAML frontmatter, parsed as Claude Code parses it.
//!
//! - Frontmatter opens with `---` on line 1 and closes at the next `---`, even in mid-line.
//! - Invalid YAML is parsed again with its top-level values quoted.
//! - If that also fails there are no keys, so a rule loses its `paths:`. [`FrontmatterError`] holds
//!   the cause.

mod error;
mod repair;
mod yaml;

use std::ops::Range;

use bridle_core::text::{BOM, get_line_number};
use serde_json::{Map, Value};

pub use self::error::FrontmatterError;
pub use self::yaml::KeyLocation;

const FENCE: &str = "---";

/// The parsed frontmatter of a harness file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frontmatter {
    fields: Map<String, Value>,
    key_locations: Vec<KeyLocation>,
    duplicate_keys: Vec<(String, usize)>,
    error: Option<FrontmatterError>,
    is_repaired: bool,
    body_start: usize,
    closing_line: Option<usize>,
}

impl Frontmatter {
    /// Parses the frontmatter of `file`, which is the text of a whole file.
    pub fn parse(file: &str) -> Self {
        let text = file.strip_prefix(BOM).unwrap_or(file);
        let build_empty =
            |error| Self { error, body_start: file.len() - text.len(), ..Self::default() };
        let opening = text.strip_prefix(FENCE).and_then(|rest| rest.split_once('\n'));
        let Some((_, rest)) = opening.filter(|(after, _)| after.trim().is_empty()) else {
            return build_empty(
                find_misplaced_fence(text).map(|line| FrontmatterError::NotOnFirstLine { line }),
            );
        };
        let Some((source, after)) = rest.split_once(FENCE) else {
            return build_empty(starts_with_key(rest).then_some(FrontmatterError::Unclosed));
        };

        let closing_line = get_line_number(source, source.len()) + 1;
        let rest_of_line = after.lines().next().unwrap_or_default();
        let closes_cleanly = (source.is_empty() || source.ends_with('\n'))
            && rest_of_line.trim_start_matches('-').trim().is_empty();
        let first_attempt = yaml::parse(source);
        let is_repaired = first_attempt.is_err();
        let parsed = first_attempt.or_else(|_| repair::parse(source));
        let (yaml::ParsedYaml { fields, key_locations, duplicate_keys }, syntax_error) =
            match parsed {
                Ok(parsed) => (parsed, None),
                Err(error) => (yaml::ParsedYaml::default(), Some(error)),
            };
        Self {
            fields,
            key_locations,
            duplicate_keys,
            is_repaired: is_repaired && syntax_error.is_none(),
            error: if closes_cleanly {
                syntax_error
            } else {
                Some(FrontmatterError::EndsEarly { line: closing_line })
            },
            // Indentation of the body's first line is dropped with the blank lines.
            body_start: file.len() - after.trim_start().len(),
            closing_line: Some(closing_line),
        }
    }

    /// The value of a top-level key, whether or not Claude Code knows the key.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.fields.get(key)
    }

    /// The value of `key`, trimmed, if it is a string that is not blank.
    pub fn get_str(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str().map(str::trim).filter(|text| !text.is_empty())
    }

    /// The value of `key` as a boolean, in any spelling that Claude Code accepts.
    pub fn get_bool(&self, key: &str) -> Option<bool> {
        let value = self.get(key)?;
        let word = value.as_str().map_or_else(|| value.to_string(), str::to_ascii_lowercase);
        match word.trim() {
            "true" | "yes" | "on" | "1" => Some(true),
            "false" | "no" | "off" | "0" => Some(false),
            _ => None,
        }
    }

    /// Every top-level key with its value, in order.
    pub fn fields(&self) -> &Map<String, Value> {
        &self.fields
    }

    /// The location of the last occurrence of `key`, which overrides earlier ones.
    pub fn find_key_location(&self, key: &str) -> Option<&KeyLocation> {
        self.key_locations.iter().rfind(|location| location.key == key)
    }

    /// The lines of the last top-level `key` and of its value.
    pub fn find_line_range(&self, key: &str) -> Option<Range<usize>> {
        let start = self.find_key_location(key)?.line;
        let next_key_line =
            self.key_locations.iter().map(|location| location.line).find(|&line| line > start);
        Some(start..next_key_line.or(self.closing_line)?)
    }

    /// Each key, at any depth, that replaces an earlier one of the same mapping, with its line.
    pub fn duplicate_keys(&self) -> &[(String, usize)] {
        &self.duplicate_keys
    }

    /// The error, if the file has malformed frontmatter.
    pub fn error(&self) -> Option<&FrontmatterError> {
        self.error.as_ref()
    }

    /// Whether the source is invalid YAML that Claude Code tolerates, such as `paths: **/*.ts`.
    pub fn is_repaired(&self) -> bool {
        self.is_repaired
    }

    /// The line of the closing fence, if the file has frontmatter.
    pub fn closing_line(&self) -> Option<usize> {
        self.closing_line
    }

    pub(crate) fn body_start(&self) -> usize {
        self.body_start
    }
}

/// The line of an opening fence that precedes keys and follows only blank lines, comments and
/// headings.
fn find_misplaced_fence(text: &str) -> Option<usize> {
    let mut rest = text;
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == BOM);
        if rest.starts_with(FENCE) {
            let keys = rest.split_once('\n')?.1;
            let is_frontmatter = starts_with_key(keys) && keys.contains("\n---");
            return is_frontmatter.then(|| get_line_number(text, text.len() - rest.len()));
        }
        let end =
            if rest.starts_with('#') { "\n" } else { rest.starts_with("<!--").then_some("-->")? };
        rest = rest.split_once(end)?.1;
    }
}

fn starts_with_key(text: &str) -> bool {
    let first_line = text.trim_start().lines().next().unwrap_or_default();
    repair::split_key(first_line).is_some_and(|(key, _)| key.starts_with(char::is_lowercase))
}
