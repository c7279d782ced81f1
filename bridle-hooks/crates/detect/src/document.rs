//! Parses JSON, TOML and YAML into `serde_json::Value`.

use bridle_core::text::get_line_number;
use serde_json::Value;

/// A syntax error and its 1-based line.
#[derive(Debug, Clone, PartialEq)]
pub struct SyntaxError {
    pub line: usize,
    pub reason: String,
}

/// Parses `text` in the format of `path`'s extension. An unknown extension gives null.
pub fn parse_document(path: &str, text: &str) -> Result<Value, SyntaxError> {
    match path.rsplit('.').next() {
        Some("json" | "jsonc") => parse_json(text),
        Some("toml") => toml::from_str(text).map_err(|error| {
            let line = error.span().map_or(1, |span| get_line_number(text, span.start));
            SyntaxError { line, reason: error.message().to_owned() }
        }),
        Some("yml" | "yaml") => serde_saphyr::from_str(text).map_err(|error| SyntaxError {
            line: error.location().map_or(1, |location| location.line() as usize),
            reason: error.without_snippet().to_string(),
        }),
        _ => Ok(Value::Null),
    }
}

/// Parses JSON with the comments and trailing commas that tsconfig.json and deno.jsonc allow.
pub fn parse_json(text: &str) -> Result<Value, SyntaxError> {
    jsonc_parser::parse_to_serde_value(text, &Default::default()).map_err(|error| SyntaxError {
        line: error.line_display(),
        reason: error.kind().to_string(),
    })
}

/// The strings of `value`, which may be a string or an array of strings.
pub fn list_strings(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(items) => items.iter().filter_map(Value::as_str).collect(),
        other => other.as_str().into_iter().collect(),
    }
}

/// The elements of `value`, or none if it is not an array.
pub fn list_elements(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// The entries of `value`, or none if it is not an object.
pub fn list_entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}
