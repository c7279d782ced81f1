//! Selects one cleanup per file that is small enough to include in an unrelated change.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use bridle_core::finding::Finding;
use serde::Serialize;

/// A cleanup of more lines should be a separate change.
const MAX_LINES: usize = 5;

/// The suggested cleanup for one file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Cleanup {
    pub file: String,
    pub lines: Vec<usize>,
    /// The description of the change, in one or two sentences.
    pub clean_up: String,
}

impl Cleanup {
    /// Groups `findings` by severity and hint, and selects the first `MAX_LINES` lines of the most
    /// severe group. `findings` must belong to one file and be sorted by line.
    pub fn from_findings(findings: &[Finding]) -> Option<Self> {
        let mut groups = BTreeMap::<_, Vec<&Finding>>::new();
        for finding in findings {
            let hint = finding.hint.as_ref().unwrap_or(&finding.message);
            groups.entry((finding.severity, hint)).or_default().push(finding);
        }
        let ((_, hint), group) = groups
            .into_iter()
            .min_by_key(|((severity, _), group)| (*severity, Reverse(group.len())))?;
        let mut lines: Vec<usize> = group.iter().map(|finding| finding.line).collect();
        lines.dedup();
        lines.truncate(MAX_LINES);
        let line_list = lines.iter().map(usize::to_string).collect::<Vec<_>>().join(", ");
        let noun = if lines.len() == 1 { "Line" } else { "Lines" };
        Some(Self {
            file: group[0].file.clone(),
            clean_up: format!("{noun} {line_list}: {hint}"),
            lines,
        })
    }
}

#[cfg(test)]
mod tests {
    use bridle_core::finding::{FindingKind, Severity};

    use super::*;

    #[test]
    fn selects_most_severe_group_and_limits_lines() {
        let mut findings = vec![
            Finding::new(FindingKind::Smell, Severity::Minor, "a.ts", 1, "Long.").hint("Split it."),
        ];
        assert_eq!(Cleanup::from_findings(&findings).unwrap().clean_up, "Line 1: Split it.");
        findings.extend((2..10).map(|line| {
            Finding::new(FindingKind::Violation, Severity::Error, "a.ts", line, "Log it.")
        }));
        assert_eq!(
            Cleanup::from_findings(&findings).unwrap().clean_up,
            "Lines 2, 3, 4, 5, 6: Log it."
        );
    }
}
