//! Mistakes in a rule file that drop its entries or change their scope, where no single entry is
//! invalid: a misspelt, misplaced, empty or duplicate key, or frontmatter that does not parse.

use std::ops::Range;

use bridle_core::text::{BOM, get_line_number};
use bridle_harness::{Rule, Scope, split_globs};
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use serde_json::Value;

use super::entry::{Entry, as_list};

/// Keys that identify a mapping as an entry.
const ENTRY_KEYS: [&str; 5] = ["pattern", "code", "command", "protect", "message"];
/// Other tools' names for `paths`.
const SCOPE_KEYS: [&str; 6] =
    ["globs", "glob", "applyto", "appliesto", "files", "filematchpattern"];
/// Keys that mean `paths` only if their value contains a wildcard.
const AMBIGUOUS_SCOPE_KEYS: [&str; 7] =
    ["include", "includes", "pattern", "patterns", "filepatterns", "scope", "match"];

/// One reason why a rule is not enforced as written.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Defect {
    /// The line in the rule file, from 1.
    pub line: usize,
    /// The cause and the fix.
    pub message: String,
}

/// Whether the rule file `text` can have entries, even under a wrong key or outside its
/// frontmatter. The hook calls this for every rule, so it neither parses nor allocates.
pub fn may_declare_entries(text: &str) -> bool {
    let follows_entry_key = |colon: usize| {
        let before = text[..colon].trim_end_matches([' ', '"', '\'']);
        ENTRY_KEYS.iter().any(|key| before.ends_with(key))
    };
    text.contains("enforce") || memchr::memchr_iter(b':', text.as_bytes()).any(follows_entry_key)
}

/// The defects of `rule`, in line order. A rule that declares no entries has none.
pub fn find_defects(rule: &Rule) -> Vec<Defect> {
    if !may_declare_entries(&rule.text) {
        return Vec::new();
    }
    let frontmatter = &rule.frontmatter;
    let get_key_line =
        |key: &str| frontmatter.find_key_location(key).map_or(1, |location| location.line);
    let mut defects = find_ignored_keys(rule);
    if defects.is_empty() {
        let keys = frontmatter.fields().iter();
        let keys = keys.filter(|(key, value)| *key != "enforce" && contains_entries(key, value));
        defects.extend(keys.map(|(key, _)| Defect {
            line: get_key_line(key),
            message: format!(
                "entries under `{key}:` are ignored; move them to a top-level `enforce:`"
            ),
        }));
    }
    let entries = frontmatter.get("enforce");
    if entries.is_none() && defects.is_empty() {
        return defects;
    }
    if let Some(error) = frontmatter.error() {
        return vec![Defect { line: error.line(), message: error.to_string() }];
    }
    if entries.is_some() && as_list(entries).is_empty() {
        let message = "`enforce:` is empty; indent a list of entries under it, or remove it".into();
        defects.push(Defect { line: get_key_line("enforce"), message });
    }
    defects.extend(frontmatter.duplicate_keys().iter().map(|(key, line)| Defect {
        line: *line,
        message: format!("duplicate key `{key}:` replaces the earlier one; merge them"),
    }));
    defects.extend(find_misspelt_paths_key(rule).map(|key| Defect {
        line: get_key_line(key),
        message: format!(
            "`{key}:` is ignored, so the entries apply to every file; rename it to `paths:`"
        ),
    }));
    defects.sort_by_key(|defect| defect.line);
    defects
}

/// The key that holds the globs of a rule that has no `paths:`.
pub fn find_misspelt_paths_key(rule: &Rule) -> Option<&str> {
    let frontmatter = &rule.frontmatter;
    if frontmatter.get("paths").is_some() || frontmatter.get_bool("alwaysApply") == Some(true) {
        return None;
    }
    let (key, _) = frontmatter.fields().iter().find(|&(key, value)| {
        let (key, globs) = (normalize_key(key), split_globs(value));
        let has_wildcard = globs.iter().any(|glob| glob.contains('*') && !glob.contains(' '));
        let is_scope_key = strsim::osa_distance(&key, "paths") <= 1
            || SCOPE_KEYS.contains(&key.as_str())
            || (has_wildcard && AMBIGUOUS_SCOPE_KEYS.contains(&key.as_str()));
        is_scope_key
            && Scope::from_paths(Some(value)).has_globs()
            && !globs.iter().any(|glob| matches!(glob.as_str(), "*" | "**/*"))
    })?;
    Some(key)
}

/// The lines that introduce entries and are not the top-level `enforce:` of the frontmatter. This
/// reads text, because such a line can be in the body, in invalid YAML or inside a block scalar.
fn find_ignored_keys(rule: &Rule) -> Vec<Defect> {
    let frontmatter = &rule.frontmatter;
    let text = rule.text.strip_prefix(BOM).unwrap_or(&rule.text);
    let lines: Vec<&str> = text.lines().collect();
    let closing_line = frontmatter.closing_line();
    let parsed_lines = frontmatter.find_line_range("enforce").unwrap_or_default();
    let (mut defects, mut example_lines) = (Vec::new(), None);
    for (line, content) in (1..).zip(&lines) {
        let Some((key, value)) = split_key_value(content) else { continue };
        if parsed_lines.contains(&line) || !resembles_enforce(key) {
            continue;
        }
        let mut following = std::iter::once(value)
            .chain(lines[line..].iter().copied())
            .map(|text| text.trim_start_matches([' ', '\t', '-', '[', '{']))
            .filter(|text| !text.is_empty() && !text.starts_with('#'));
        let first_key = following.next().and_then(split_key_value).map(|(key, _)| key);
        let has_entries = first_key.is_some_and(Entry::is_key)
            || (key == "enforce" && frontmatter.error().is_some());
        let is_example = has_entries
            && example_lines
                .get_or_insert_with(|| find_example_lines(text, closing_line.unwrap_or(0)))
                .iter()
                .any(|range| range.contains(&line));
        if !has_entries || is_example {
            continue;
        }
        let message = match closing_line {
            None => format!(
                "`{key}:` is not in frontmatter; put it between `---` lines that start on line 1"
            ),
            Some(end) if line > end => {
                format!(
                    "`{key}:` is below the `---` on line {end}, which ends the frontmatter; move it above"
                )
            }
            Some(_)
                if frontmatter
                    .find_key_location(key)
                    .is_some_and(|location| location.line == line) =>
            {
                format!("`{key}:` is ignored; rename it to `enforce:`")
            }
            // The duplicate key is reported instead.
            Some(_) if content.starts_with("enforce") && !parsed_lines.is_empty() => continue,
            Some(_) => {
                format!("`{key}:` is nested in another value; make it a top-level `enforce:`")
            }
        };
        defects.push(Defect { line, message });
    }
    defects
}

/// The line ranges of code blocks and HTML comments. Indentation up to `closing_line` is YAML.
fn find_example_lines(text: &str, closing_line: usize) -> Vec<Range<usize>> {
    let (mut ranges, mut offset, mut line) = (Vec::new(), 0, 1);
    for (event, span) in Parser::new(text).into_offset_iter() {
        let is_indented = match event {
            Event::Start(Tag::CodeBlock(kind)) => kind == CodeBlockKind::Indented,
            Event::Start(Tag::HtmlBlock) if text[span.clone()].trim_start().starts_with("<!--") => {
                false
            }
            _ => continue,
        };
        line += get_line_number(&text[offset..], span.start - offset) - 1;
        offset = span.start;
        if !is_indented || line > closing_line {
            ranges.push(line..line + text[span].lines().count());
        }
    }
    ranges
}

/// Whether `value`, which is under `key`, has entries at any depth.
fn contains_entries(key: &str, value: &Value) -> bool {
    as_list(Some(value)).iter().any(|item| {
        let Some(fields) = item.as_object() else { return false };
        (resembles_enforce(key) && fields.keys().any(|key| ENTRY_KEYS.contains(&key.as_str())))
            || Entry::from_value(item).is_ok_and(|entry| entry.message.is_some())
            || fields.iter().any(|(key, value)| contains_entries(key, value))
    })
}

/// Splits a YAML line at its first colon, if a single word precedes it.
fn split_key_value(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once(':')?;
    let key = key.trim_start_matches([' ', '\t', '-']).trim_end().trim_matches(['"', '\'']);
    key.chars().all(|c| c.is_ascii_alphabetic() || matches!(c, '-' | '_')).then_some((key, value))
}

fn resembles_enforce(key: &str) -> bool {
    let key = normalize_key(key);
    key.starts_with("enforc") || strsim::osa_distance(&key, "enforce") <= 2
}

fn normalize_key(key: &str) -> String {
    key.replace(['-', '_'], "").to_lowercase()
}
