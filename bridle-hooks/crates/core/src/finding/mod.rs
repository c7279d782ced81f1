//! The finding type that every check and review reports.

mod kind;
mod severity;

use serde::Serialize;

pub use self::kind::{FindingKind, KindMetadata};
pub use self::severity::Severity;
use crate::error::Exit;

/// A problem at a location in the project.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Finding {
    /// The category, such as `dead-glob`.
    pub kind: FindingKind,
    /// The severity, which determines the exit code.
    pub severity: Severity,
    /// The file path, relative to the project root.
    pub file: String,
    /// The 1-based line number. It is 1 for a finding about a whole file.
    pub line: usize,
    /// The exact range that starts on `line`, if it is known.
    #[serde(flatten)]
    pub span: Option<Span>,
    /// The `FILE:LINE` that an agent reported, if that location does not exist.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reported_location: Option<String>,
    /// The description of the problem.
    pub message: String,
    /// The name of the violated rule.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// The invalid path, glob, script or name, as written in the file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    /// The source line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub snippet: Option<String>,
    /// The suggested fix.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    /// The agents that reported the finding.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub agents: Vec<String>,
}

/// The extent of a finding. Lines and columns start at 1, and columns count Unicode code points.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Span {
    /// The column of the first character.
    pub column: usize,
    /// The line of the last character.
    pub end_line: usize,
    /// The column after the last character.
    pub end_column: usize,
}

impl Span {
    /// The span of `text`, which starts at `line` and `column`, without its trailing newlines.
    pub fn new(line: usize, column: usize, text: &str) -> Self {
        let text = text.trim_end_matches('\n');
        let (end_line, end_column) = match text.rsplit_once('\n') {
            Some((_, last)) => (line + text.matches('\n').count(), 1 + last.chars().count()),
            None => (line, column + text.chars().count()),
        };
        Self { column, end_line, end_column }
    }
}

impl Finding {
    /// Creates a finding with no optional field set.
    pub fn new(
        kind: FindingKind,
        severity: Severity,
        file: impl Into<String>,
        line: usize,
        message: impl Into<String>,
    ) -> Self {
        Self {
            kind,
            severity,
            file: file.into(),
            line: line.max(1),
            span: None,
            reported_location: None,
            message: message.into(),
            rule: None,
            target: None,
            snippet: None,
            hint: None,
            agents: Vec::new(),
        }
    }

    /// Sets the name of the violated rule.
    pub fn rule(self, rule: impl Into<String>) -> Self {
        Self { rule: Some(rule.into()), ..self }
    }

    /// Sets the invalid path, glob, script or name.
    pub fn target(self, target: impl Into<String>) -> Self {
        Self { target: Some(target.into()), ..self }
    }

    /// Sets the source line.
    pub fn snippet(self, snippet: impl Into<String>) -> Self {
        Self { snippet: Some(snippet.into()), ..self }
    }

    /// Sets the suggested fix.
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// The rule name, or the kind name if there is no rule.
    pub fn get_label(&self) -> &str {
        self.rule.as_deref().unwrap_or(self.kind.metadata().name)
    }
}

impl Exit {
    /// `Findings` if any of `findings` has a failing severity, and `Success` otherwise.
    pub fn from_findings(findings: &[Finding]) -> Self {
        if findings.iter().any(|finding| finding.severity.is_failure()) {
            Self::Findings
        } else {
            Self::Success
        }
    }
}
