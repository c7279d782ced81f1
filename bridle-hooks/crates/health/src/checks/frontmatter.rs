//! Frontmatter that Claude Code parses differently from what its author intended.

use std::ops::Range;

use bridle_core::finding::{Finding, FindingKind, Severity};
use bridle_core::text::BOM;
use bridle_harness::frontmatter::FrontmatterError;
use bridle_harness::{Document, Frontmatter, Harness, Rule, split_globs};
use bridle_rules::{find_defects, find_misspelt_paths_key};
use serde_json::Value;

use crate::diagnostic::{Diagnostic, Repair};
use crate::location::{create_document_finding, find_span, get_key_line, rename_key};

pub(super) fn check_frontmatter(harness: &Harness) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for rule in &harness.rules {
        // Invalid frontmatter is harmless if it declares neither a scope nor `enforce:` entries.
        let defects = find_defects(rule);
        let is_scope_key = |line| assigns_key(line, &["paths", "path", "globs", "glob"]);
        let consequence = if rule.text.lines().take(64).any(is_scope_key) && !rule.scope.has_globs()
        {
            Some("the rule loads for every file")
        } else {
            (!defects.is_empty()).then_some("the rule is not enforced as written")
        };
        let parse_error = consequence
            .and_then(|consequence| check_parse_error(rule, Severity::Error, consequence));
        let mut rule_diagnostics =
            Vec::from_iter(parse_error.or_else(|| check_missing_delimiters(rule)));
        rule_diagnostics.extend(check_scope_key(rule).or_else(|| check_empty_scope(rule)));
        for defect in defects {
            // An existing diagnostic on the same line is equivalent, and may have a repair.
            if rule_diagnostics.iter().all(|diagnostic| diagnostic.finding.line != defect.line) {
                let message = format!("the rule is not enforced as written: {}", defect.message);
                rule_diagnostics.push(
                    create_frontmatter_finding(rule, Severity::Error, defect.line, message).into(),
                );
            }
        }
        diagnostics.extend(rule_diagnostics);
    }
    let skills = harness.skills.iter().chain(&harness.commands);
    diagnostics.extend(
        skills.filter_map(|skill| {
            check_parse_error(skill, Severity::Warning, "its keys are ignored")
        }),
    );
    diagnostics
}

fn create_frontmatter_finding(
    file: &Document,
    severity: Severity,
    line: usize,
    message: String,
) -> Finding {
    create_document_finding(FindingKind::InvalidFrontmatter, severity, file, line, message)
        .target("frontmatter")
}

/// Whether `line` assigns a value to one of `keys`, in YAML or TOML syntax.
fn assigns_key(line: &str, keys: &[&str]) -> bool {
    line.split_once([':', '=']).is_some_and(|(key, _)| keys.contains(&key.trim()))
}

/// Reports a rule that starts with `paths:` or `globs:` outside valid `---` delimiters.
fn check_missing_delimiters(rule: &Rule) -> Option<Diagnostic> {
    let is_fence = |line: &str| {
        line.is_empty() || line.starts_with(['`', '+', '-', '—']) && !line.contains(' ')
    };
    let mut lines = rule.text.trim_start_matches(BOM).lines().map(str::trim).zip(1..);
    let (_, line) = (lines.find(|(line, _)| !is_fence(line)))
        .filter(|(line, _)| assigns_key(line, &["paths", "globs"]))
        .filter(|_| rule.frontmatter.fields().is_empty())?;
    let message = "the scope is not in YAML frontmatter, so the rule loads for every file";
    let finding = create_frontmatter_finding(rule, Severity::Error, line, message.into());
    Some(finding.hint("Put `paths:` between two lines of ---.").into())
}

/// Reports the frontmatter parse error of `document`, if any. `consequence` ends the message.
pub(super) fn check_parse_error(
    document: &Document,
    severity: Severity,
    consequence: &str,
) -> Option<Diagnostic> {
    let error = document.frontmatter.error()?;
    let (hint, repair) = match error {
        FrontmatterError::NotOnFirstLine { line } => (
            "Move the frontmatter to the top of the file.",
            hoist_frontmatter(&document.text, *line),
        ),
        FrontmatterError::Unclosed => ("Close it with a line of ---.", None),
        FrontmatterError::EndsEarly { .. } => ("Remove the dashes from that line.", None),
        FrontmatterError::Invalid { .. } => {
            ("Quote any value that starts with * or { or contains a colon.", quote_globs(document))
        }
    };
    let is_effective = |(span, text): &(Range<usize>, String)| {
        let mut repaired_text = document.text.clone();
        repaired_text.replace_range(span.clone(), text);
        let keys = Frontmatter::parse(&repaired_text);
        keys.error().is_none() && !keys.fields().is_empty()
    };
    let repair = repair.filter(is_effective).map(|(span, text)| Repair::Replace(span, text));
    let message = format!("{error}, so {consequence}");
    let finding = create_frontmatter_finding(document, severity, error.line(), message);
    Some(Diagnostic::from(finding.hint(hint)).with_repair(repair))
}

/// Moves the frontmatter that starts on `line` above the text that precedes it.
fn hoist_frontmatter(text: &str, line: usize) -> Option<(Range<usize>, String)> {
    let start = text.len() - text.trim_start_matches(BOM).len();
    let open = find_span(text, line, "---")?;
    let close = open.end + text[open.end..].find("\n---")? + 1;
    let end = close + text[close..].find('\n')? + 1;
    let preamble = text[start..open.start].trim_start().trim_end_matches([' ', '\t']);
    Some((start..end, format!("{}{preamble}", &text[open.start..end])))
}

/// Quotes the list items that YAML would parse as an alias, a mapping or a tag.
fn quote_globs(document: &Document) -> Option<(Range<usize>, String)> {
    let lines = document.text.split_inclusive('\n').take(document.frontmatter.closing_line()?);
    let quoted = lines.clone().map(|line| match line.trim().strip_prefix("- ").map(str::trim) {
        Some(glob) if glob.starts_with(['*', '{', '!']) && !glob.contains(['\'', '#']) => {
            line.replacen(glob, &format!("'{glob}'"), 1)
        }
        _ => line.to_owned(),
    });
    Some((0..lines.map(str::len).sum(), quoted.collect()))
}

fn check_scope_key(rule: &Rule) -> Option<Diagnostic> {
    let key = find_misspelt_paths_key(rule)?;
    let (line, repair) = rename_key(rule, key, "paths");
    let message = format!("Claude Code ignores `{key}:`, so the rule loads for every file");
    let finding =
        create_document_finding(FindingKind::WrongScopeKey, Severity::Error, rule, line, message);
    Some(Diagnostic::from(finding.target(key).hint("Name the key `paths:`.")).with_repair(repair))
}

fn check_empty_scope(rule: &Rule) -> Option<Diagnostic> {
    let paths = rule.frontmatter.get("paths").filter(|_| rule.frontmatter.error().is_none())?;
    if !split_globs(paths).is_empty() {
        return None;
    }
    let is_blank = paths.is_null() || paths == "" || *paths == Value::Array(Vec::new());
    let severity = if is_blank { Severity::Warning } else { Severity::Error };
    let line = get_key_line(rule, "paths");
    let message = "`paths:` contains no glob, so the rule loads for every file";
    let finding = create_document_finding(FindingKind::EmptyScope, severity, rule, line, message);
    Some(finding.target("paths").hint("Add globs, or remove the key.").into())
}
