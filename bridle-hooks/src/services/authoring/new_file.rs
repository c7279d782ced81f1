//! Builds a harness file, and validates that it round-trips.

use bridle_core::error::{Error, ErrorKind, Result};
use bridle_harness::{Document, Harness};
use serde_json::Value;

use super::yaml;

/// A generated file whose text is validated and ready to write.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NewFile {
    /// Relative to the project root.
    pub path: String,
    pub text: String,
}

impl NewFile {
    /// Builds a file from the non-empty `fields` and `body`. Fails unless Claude Code would load
    /// the file and parse the same fields.
    pub fn from_parts(path: String, fields: Value, body: &str) -> Result<Self> {
        let mut fields = fields.as_object().cloned().unwrap_or_default();
        fields.retain(|_, value| {
            !value.is_null() && value.as_array().is_none_or(|list| !list.is_empty())
        });
        let frontmatter: String =
            fields.iter().map(|(key, value)| yaml::format_field(key, value)).collect();
        let text = format!("---\n{frontmatter}---\n{}\n", body.trim());

        let harness = Harness::from_files([(&path, &text)]);
        if let Some(ignored) = harness.ignored.first() {
            return Err(build_round_trip_error(&path, &ignored.reason));
        }
        let has_same_fields = |file: &Document| {
            file.frontmatter.error().is_none() && *file.frontmatter.fields() == fields
        };
        if !harness.iter_documents().next().is_some_and(has_same_fields) {
            return Err(build_round_trip_error(
                &path,
                "the generated frontmatter does not round-trip",
            ));
        }
        Ok(Self { path, text })
    }
}

pub(super) fn build_round_trip_error(path: &str, reason: impl std::fmt::Display) -> Error {
    Error::new(
        ErrorKind::InvalidFile,
        format!("Claude Code would parse {path} incorrectly: {reason}"),
        "Nothing was written. Edit the file by hand, then run `bridle harness-health`.",
    )
}
