//! Claude Code's fallbacks for frontmatter that is not valid YAML.
//!
//! Repairs preserve line numbers, so errors in the repaired text map to the original file.

use super::{FrontmatterError, yaml};

/// Parses `source` after converting leading tabs to spaces and quoting top-level values that
/// contain YAML indicators.
///
/// CRLF lines are quoted only in a second attempt, and only if none of their values could be
/// intentional YAML syntax.
pub(super) fn parse(source: &str) -> Result<yaml::ParsedYaml, FrontmatterError> {
    yaml::parse(&repair_lines(source)).or_else(|error| {
        let mut values = source.lines().filter_map(find_unquoted_value);
        if !source.contains("\r\n") || values.any(|(_, value)| may_be_syntax(value)) {
            return Err(error);
        }
        yaml::parse(&repair_lines(&source.replace("\r\n", "\n")))
    })
}

fn repair_lines(source: &str) -> String {
    let mut repaired = String::with_capacity(source.len());
    for line in source.split_terminator('\n') {
        let untabbed = line.trim_start_matches('\t');
        repaired.push_str(&"  ".repeat(line.len() - untabbed.len()));
        match find_unquoted_value(line).filter(|_| !line.ends_with('\r')) {
            Some((key, value)) => {
                let value = value.replace('\\', r"\\").replace('"', "\\\"");
                repaired.push_str(&format!("{key}: \"{value}\""));
            }
            None => repaired.push_str(untabbed),
        }
        repaired.push('\n');
    }
    repaired
}

/// Splits a line at the colon after an unindented key of letters, `_` and `-`.
pub(super) fn split_key(line: &str) -> Option<(&str, &str)> {
    let is_key = |key: &str| key.bytes().all(|b| b.is_ascii_alphabetic() || b == b'_' || b == b'-');
    line.split_once(':').filter(|(key, _)| !key.is_empty() && is_key(key))
}

/// The key and value of `line`, if the value must be quoted to parse.
fn find_unquoted_value(line: &str) -> Option<(&str, &str)> {
    let (key, rest) = split_key(line).filter(|(_, rest)| rest.starts_with([' ', '\t']))?;
    let value = rest.trim_start();
    let is_quoted =
        ['"', '\''].into_iter().any(|quote| value.starts_with(quote) && value.ends_with(quote));
    let is_valid =
        || value.starts_with(['"', '\'', '[']) && yaml::parse(&format!("key: {value}\n")).is_ok();
    let has_syntax = value.contains(|c| "{}[]*&#!|>%@`".contains(c)) || value.contains(": ");
    (has_syntax && !is_quoted && !is_valid()).then_some((key, value))
}

fn may_be_syntax(value: &str) -> bool {
    let first_word = value.split(' ').next().unwrap_or_default();
    let is_name = |name: &str| {
        !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c))
    };
    value.contains(" #")
        || value.starts_with(['!', '&', '|', '>', '"', '\''])
        || (value.starts_with('[') && !value.trim_end().ends_with(']'))
        || first_word.strip_prefix('*').is_some_and(is_name)
}
