//! Runs `pattern` and `code` entries over one text.

use std::ops::Range;
use std::sync::Arc;

use bridle_core::finding::Span;
use bridle_core::secret;
use memchr::memchr_iter;

use super::code::{self, CodePattern, Language};
use super::fingerprint::ViolationFingerprint;
use super::text::Text;
use super::violation::{CheckResult, UnparsedFile, Violation, format_snippet};
use crate::compiled_entry::{CompiledEntry, Matcher};
use crate::suppression::AllowComments;

/// The file has no grammar, or parsing it exceeded the budget.
struct NotParsed;

type Match<'e> = (&'e CompiledEntry, Range<usize>);

/// The violations of `entries` in `text`, including suppressed ones, sorted by line and entry.
pub fn find_violations(entries: &[&CompiledEntry], path: &str, text: &Text) -> CheckResult {
    let (mut matches, mut unparsed) = (find_pattern_matches(entries, text), Vec::new());
    match find_code_matches(entries, path, text) {
        Ok(syntax_matches) => matches.extend(syntax_matches),
        Err(NotParsed) => unparsed.push(UnparsedFile(path.to_owned())),
    }
    CheckResult { violations: build_violations(matches, path, text), unparsed }
}

fn build_violations(mut matches: Vec<Match>, path: &str, text: &Text) -> Vec<Violation> {
    if matches.is_empty() {
        return Vec::new();
    }
    matches.sort_by_key(|(entry, span)| (span.start, entry.id));
    let (source, file, comments) =
        (text.as_str(), Arc::<str>::from(path), AllowComments::parse(text));
    let mut cursor =
        LineCursor { text, line_number: 1, line: text.find_line(0), offset: 0, column: 1 };
    // A report must not reveal contents that the secrets guard denies to the agent.
    let is_secret = secret::is_secret_with_content(path, source);
    let mut violations = Vec::new();
    for (entry, span) in matches {
        cursor.advance_to(span.start);
        let matched = &source[span.clone()];
        // A regex often matches only a keyword, so the whole line identifies the violation.
        let identity = match entry.matcher() {
            Some(Matcher::Pattern(_)) => cursor.line.start..cursor.line.end.max(span.end),
            _ => span.clone(),
        };
        let is_suppressed =
            |line| comments.find_suppressed_rules(line).any(|name| entry.rule.is_named(name));
        let get_last_line =
            || cursor.line_number + memchr_iter(b'\n', matched.trim_end().as_bytes()).count();
        let fingerprint = ViolationFingerprint {
            line: cursor.line_number,
            columns: identity.start - cursor.line.start..identity.end - cursor.line.start,
            allowed: !comments.0.is_empty()
                && (is_suppressed(cursor.line_number) || is_suppressed(get_last_line())),
            ..ViolationFingerprint::new(
                entry.id,
                entry.entry.check.source(),
                &source[identity],
                matched,
            )
        };
        let line = &source[cursor.line.clone()];
        let snippet = if is_secret {
            String::new()
        } else {
            format_snippet(line, span.start - cursor.line.start)
        };
        let span = Some(Span::new(cursor.line_number, cursor.column, matched));
        violations
            .push(Violation { span, ..entry.build_violation(file.clone(), snippet, fingerprint) });
    }
    violations.sort_by(|a, b| {
        (a.line, &a.rule, a.fingerprint.entry).cmp(&(b.line, &b.rule, b.fingerprint.entry))
    });
    violations
}

fn find_pattern_matches<'e>(entries: &[&'e CompiledEntry], text: &Text) -> Vec<Match<'e>> {
    let mut matches = Vec::new();
    for &entry in entries {
        if let Some(Matcher::Pattern(pattern)) = entry.matcher() {
            matches.extend(pattern.find_matches(text).into_iter().map(|span| (entry, span)));
        }
    }
    matches
}

fn find_code_matches<'e>(
    entries: &[&'e CompiledEntry],
    path: &str,
    text: &Text,
) -> Result<Vec<Match<'e>>, NotParsed> {
    // A notebook's cell is Python, but the notebook itself is JSON.
    let is_notebook = path.ends_with(".ipynb") && text.as_str().starts_with('{');
    if is_notebook {
        return Ok(Vec::new());
    }
    let (owners, patterns): (Vec<&CompiledEntry>, Vec<&CodePattern>) = (entries.iter())
        .filter_map(|&entry| match entry.matcher()? {
            Matcher::Code(code) => Some((entry, &**code)),
            _ => None,
        })
        .unzip();
    let Some(language) = Language::from_path(path) else {
        // Without a grammar, only the absence of a pattern's words proves that it does not match.
        let may_match = patterns.iter().any(|code| code.may_match(text));
        return if may_match { Err(NotParsed) } else { Ok(Vec::new()) };
    };
    let found = owners
        .into_iter()
        .zip(code::find_matches(&patterns, text, language).map_err(|_| NotParsed)?);
    Ok(found.flat_map(|(entry, spans)| spans.into_iter().map(move |span| (entry, span))).collect())
}

/// The line of the latest match. Advancing only forward keeps the cost linear in the text length.
struct LineCursor<'t> {
    text: &'t Text<'t>,
    line_number: usize,
    line: Range<usize>,
    offset: usize,
    /// The column of `offset`, from 1, in code points.
    column: usize,
}

impl LineCursor<'_> {
    fn advance_to(&mut self, offset: usize) {
        if offset > self.line.end {
            self.line_number +=
                memchr_iter(b'\n', &self.text.as_str().as_bytes()[self.line.end..offset]).count();
            self.line = self.text.find_line(offset);
            (self.offset, self.column) = (self.line.start, 1);
        }
        self.column += self.text.as_str()[self.offset..offset].chars().count();
        self.offset = offset;
    }
}
