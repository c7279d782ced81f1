//! Serializes frontmatter values.
//!
//! A YAML library's output would be valid, but Claude Code ends frontmatter at the first `---`,
//! even inside quotes. So a string is a plain scalar only if it is ordinary prose, single-quoted
//! where possible, which preserves a regex's backslashes, and otherwise double-quoted on one line.

use serde_json::Value;

const MAX_LINE_BYTES: usize = 100;

pub(super) fn format_field(key: &str, value: &Value) -> String {
    let inline_field = format!("{key}: {}\n", format_inline(value));
    match value {
        Value::Array(items)
            if inline_field.len() > MAX_LINE_BYTES || items.iter().any(Value::is_object) =>
        {
            format!(
                "{key}:\n{}",
                items.iter().map(|value| format_list_item(value, "  ")).collect::<String>()
            )
        }
        Value::String(text)
            if is_plain_scalar(text) && !matches!(key, "pattern" | "code" | "command") =>
        {
            format!("{key}: {text}\n")
        }
        _ => inline_field,
    }
}

/// Formats `value` as one item of a block list.
pub(super) fn format_list_item(value: &Value, indent: &str) -> String {
    let text: String = match value {
        Value::Object(fields) if !fields.is_empty() => {
            fields.iter().map(|(key, value)| format_field(key, value)).collect()
        }
        _ => format_inline(value),
    };
    let prefixes = std::iter::once("- ").chain(std::iter::repeat("  "));
    text.lines().zip(prefixes).map(|(line, prefix)| format!("{indent}{prefix}{line}\n")).collect()
}

fn format_inline(value: &Value) -> String {
    match value {
        Value::String(text) => quote_string(text),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(format_inline).collect::<Vec<_>>().join(", "))
        }
        _ => value.to_string(),
    }
}

/// Whether YAML 1.1 and 1.2 parsers both read the unquoted `text` as the same string.
fn is_plain_scalar(text: &str) -> bool {
    const KEYWORDS: [&str; 9] = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"];
    text.starts_with(char::is_alphabetic)
        && !text.ends_with(' ')
        && !text.contains("---")
        && text.chars().all(|c| c.is_alphanumeric() || " -_.,;/()'?".contains(c))
        && !KEYWORDS.iter().any(|keyword| text.eq_ignore_ascii_case(keyword))
}

fn quote_string(text: &str) -> String {
    let is_unprintable = |c: char| {
        c.is_control()
            || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
    };
    if !text.contains("---") && !text.contains(is_unprintable) {
        return format!("'{}'", text.replace('\'', "''"));
    }
    let mut escaped = String::new();
    for c in text.chars() {
        match c {
            '"' | '\\' => escaped.extend(['\\', c]),
            '\n' => escaped.push_str(r"\n"),
            '\t' => escaped.push_str(r"\t"),
            '-' if escaped.ends_with("--") => escaped.push_str(r"\x2d"),
            _ if is_unprintable(c) => escaped.push_str(&format!(r"\u{:04x}", u32::from(c))),
            _ => escaped.push(c),
        }
    }
    format!("\"{escaped}\"")
}
