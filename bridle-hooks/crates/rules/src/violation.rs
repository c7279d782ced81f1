//! The engine's result types.

use std::fmt::{self, Display};
use std::sync::Arc;

use bridle_core::finding::{Finding, FindingKind, Severity, Span};
use serde::Serialize;

use super::code::Language;
use super::entry::Level;
use super::fingerprint::ViolationFingerprint;

/// Snippets are truncated to this length, since a minified file is a single line.
const MAX_SNIPPET_BYTES: usize = 200;
/// Most removed violations are fixed rather than moved, so only the most recent are stored.
const MAX_REMOVED_FINGERPRINTS: usize = 1000;

/// One match of an entry.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Violation {
    /// The rule's name.
    pub rule: Arc<str>,
    /// The path of the rule file.
    pub rule_file: Arc<str>,
    /// The suggested fix.
    pub message: Arc<str>,
    /// The entry's severity.
    pub level: Level,
    /// Relative to the project's root. Empty for a command.
    pub file: Arc<str>,
    /// The 1-based line on which the match starts. 0 for a command or a protected file.
    pub line: usize,
    /// The extent of the match. `None` for a command or a protected file.
    pub span: Option<Span>,
    /// The source line or the command. Empty for a secret file.
    pub snippet: String,
    pub(crate) fingerprint: ViolationFingerprint,
    pub(crate) is_regex_match: bool,
}

impl Violation {
    /// Whether the violation blocks the change that adds it.
    pub fn is_blocking(&self) -> bool {
        self.level == Level::Error
    }

    /// A hash that identifies the violation independently of its line number.
    pub fn fingerprint_key(&self) -> u64 {
        self.fingerprint.key
    }

    /// Converts the violation to a report finding.
    pub fn to_finding(&self) -> Finding {
        let severity = if self.is_blocking() { Severity::Error } else { Severity::Warning };
        let finding =
            Finding::new(FindingKind::Violation, severity, &*self.file, self.line, &*self.message)
                .rule(&*self.rule);
        let finding = Finding { span: self.span, ..finding };
        if self.snippet.is_empty() { finding } else { finding.snippet(&self.snippet) }
    }
}

impl Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&*self.file, self.line) {
            ("", _) => {}
            (file, 0) => write!(f, "{file}: ")?,
            (file, line) => write!(f, "{file}:{line}: ")?,
        }
        write!(f, "[{}] {}", self.rule, self.message)?;
        if self.snippet.is_empty() { Ok(()) } else { write!(f, "\n    {}", self.snippet) }
    }
}

/// The path of a file that has no grammar or exceeded the parse budget. `pattern` entries were
/// still applied to the file.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct UnparsedFile(pub String);

impl UnparsedFile {
    /// The cause and the fix.
    fn get_cause_and_hint(&self) -> (&'static str, &'static str) {
        match Language::from_path(&self.0) {
            Some(_) => (
                "Not checked by `code` entries: parsing exceeded the work limit.",
                "Fix its syntax, or list it under `except` if it is not source.",
            ),
            None => (
                "Not checked by `code` entries: it contains the words of one, but its file type has no grammar.",
                "List the file type under `except`, and check it with a `pattern` entry.",
            ),
        }
    }

    /// Converts the file to a `not-checked` warning.
    pub fn to_finding(&self) -> Finding {
        let (cause, hint) = self.get_cause_and_hint();
        Finding::new(FindingKind::NotChecked, Severity::Warning, &self.0, 1, cause).hint(hint)
    }
}

impl Display for UnparsedFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (cause, hint) = self.get_cause_and_hint();
        write!(f, "{}: {cause} {hint}", self.0)
    }
}

/// The violations in one file, or those added to several files.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct CheckResult {
    /// Sorted by file and line.
    pub violations: Vec<Violation>,
    /// The files that `code` entries could not check.
    pub unparsed: Vec<UnparsedFile>,
}

impl CheckResult {
    /// Whether every entry was applied and none matched.
    pub fn is_clean(&self) -> bool {
        self.violations.is_empty() && self.unparsed.is_empty()
    }
}

/// A `bridle:allow` suppression that an edit adds.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Suppression {
    /// The rule's name.
    pub rule: Arc<str>,
    /// Relative to the project's root.
    pub file: Arc<str>,
    /// The 1-based line number.
    pub line: usize,
    /// The source line.
    pub snippet: String,
}

/// The result of checking one edit.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct EditReport {
    /// The violations that the edit adds.
    pub violations: Vec<Violation>,
    /// The suppressions that the edit adds, which require the user's confirmation.
    pub suppressions: Vec<Suppression>,
    /// The violations that the edit removes.
    pub removed: Vec<ViolationFingerprint>,
    /// The edited file, if `code` entries could not check it.
    pub unparsed: Vec<UnparsedFile>,
}

impl EditReport {
    /// Pairs the added violations with `removed`, the violations that earlier edits removed.
    ///
    /// An agent moves code by cutting it in one edit and pasting it in another. A moved violation
    /// is dropped from both lists, and this edit's removals are appended to `removed`.
    pub fn pair_with_removed(&mut self, removed: &mut Vec<ViolationFingerprint>) {
        self.violations.retain(|pasted| {
            let index = removed.iter().rposition(|old| old.is_moved_to(&pasted.fingerprint));
            index.map(|index| removed.remove(index)).is_none()
        });
        removed.extend_from_slice(&self.removed);
        removed.drain(..removed.len().saturating_sub(MAX_REMOVED_FINGERPRINTS));
    }
}

/// An entry that is invalid or fails its own examples, or an error in its rule file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RuleProblem {
    /// The rule's name.
    pub rule: Arc<str>,
    /// The path of the rule file.
    pub rule_file: Arc<str>,
    /// The entry's line in the rule file.
    pub line: usize,
    /// Whether only an example fails, so that the entry is still enforced.
    pub(crate) is_example: bool,
    /// Whether the problem concerns the rule file rather than a single entry.
    pub(crate) is_whole_rule: bool,
    /// The error message.
    pub message: String,
}

impl RuleProblem {
    /// Converts the problem to a finding in the rule file.
    pub fn to_finding(&self) -> Finding {
        let kind =
            if self.is_example { FindingKind::FailingExample } else { FindingKind::InvalidEntry };
        let message = match self.is_example {
            true => self.message.clone(),
            false if self.is_whole_rule => {
                format!("This rule is not enforced as written: {}", self.message)
            }
            false => format!("This `enforce:` entry is not applied: {}", self.message),
        };
        Finding::new(kind, Severity::Error, &*self.rule_file, self.line, message).rule(&*self.rule)
    }
}

impl Display for RuleProblem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.rule_file, self.line, self.to_finding().message)
    }
}

/// The trimmed `line`. A line over [`MAX_SNIPPET_BYTES`] is truncated around the offset `focus`.
pub fn format_snippet(line: &str, focus: usize) -> String {
    if line.len() <= MAX_SNIPPET_BYTES {
        return line.trim().to_owned();
    }
    let start = if focus < MAX_SNIPPET_BYTES / 2 {
        0
    } else {
        line.floor_char_boundary(focus - MAX_SNIPPET_BYTES / 5)
    };
    let end = line.floor_char_boundary(start + MAX_SNIPPET_BYTES);
    let get_ellipsis = |is_truncated: bool| if is_truncated { "…" } else { "" };
    let excerpt = bridle_core::secret::redact_range(line, start..end);
    [get_ellipsis(start > 0), excerpt.trim(), get_ellipsis(end < line.len())].concat()
}
