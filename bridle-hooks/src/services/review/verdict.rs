//! The verdict that `bridle verify` derives from a review.

use bridle_core::finding::Severity;
use bridle_core::report::{Line, Style, format_count};
use serde::Serialize;

use super::ReviewResult;

/// The last line of `bridle verify`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// The checks passed, every reviewer returned a result, and no finding is above minor.
    Ship,
    /// A check failed, or there is a blocker.
    FixFirst,
    /// There is a major finding, or the review or the checks did not cover the change.
    Discuss,
}

impl Verdict {
    /// The verdict and its reason for a change that failed no check. `has_checks` is whether the
    /// project defines any check.
    pub fn from_review(review: &ReviewResult, has_checks: bool) -> (Self, String) {
        let [blockers, majors, minors] = [Severity::Blocker, Severity::Major, Severity::Minor]
            .map(|severity| review.findings.iter().filter(|it| it.severity == severity).count());
        let (verdict, reason) = if blockers > 0 {
            (Self::FixFirst, &*format_count(blockers, "blocker"))
        } else if majors > 0 {
            (Self::Discuss, &*format_count(majors, "major finding"))
        } else if review.results.is_empty() {
            (Self::Discuss, "no changed file could be sent to a reviewer")
        } else if !review.is_complete() {
            (Self::Discuss, "the change was not fully reviewed")
        } else if !has_checks {
            (Self::Discuss, "the project has no checks, so nothing has run this code")
        } else if minors == 0 {
            (Self::Ship, "no check failed, and the reviewers found nothing")
        } else {
            (
                Self::Ship,
                &*format!("no check failed; {} can wait", format_count(minors, "minor finding")),
            )
        };
        (verdict, reason.to_owned())
    }

    /// Formats the verdict and `reason` for the text report.
    pub fn format_line(self, reason: &str) -> Line {
        let verdict = match self {
            Self::Ship => Style::Success.apply_to("ship"),
            Self::FixFirst => Style::Failure.apply_to("fix first"),
            Self::Discuss => Style::Warning.apply_to("discuss"),
        };
        Style::Bold.apply_to("Verdict: ").with_suffix(verdict).with_suffix(format!(" ({reason})"))
    }
}

#[cfg(test)]
mod tests {
    use bridle_core::finding::{Finding, FindingKind};

    use super::*;
    use crate::services::agent::task::Failure;

    fn compute_verdict(
        severities: &[Severity],
        result: Result<(), Failure>,
        has_checks: bool,
    ) -> Verdict {
        let findings = severities
            .iter()
            .map(|&severity| Finding::new(FindingKind::Review, severity, "a", 1, "m"))
            .collect();
        let review = ReviewResult {
            findings,
            results: vec![("r".into(), result)],
            ..ReviewResult::default()
        };
        Verdict::from_review(&review, has_checks).0
    }

    #[test]
    fn highest_severity_determines_verdict() {
        assert_eq!(compute_verdict(&[Severity::Minor], Ok(()), true), Verdict::Ship);
        assert_eq!(
            compute_verdict(&[Severity::Minor, Severity::Major], Ok(()), true),
            Verdict::Discuss
        );
        assert_eq!(
            compute_verdict(&[Severity::Major, Severity::Blocker], Err(Failure::NoAnswer), true),
            Verdict::FixFirst
        );
    }

    #[test]
    fn unreviewed_or_unchecked_change_is_not_shipped() {
        assert_eq!(compute_verdict(&[], Err(Failure::NoAnswer), true), Verdict::Discuss);
        assert_eq!(compute_verdict(&[], Err(Failure::Disabled), true), Verdict::Discuss);
        assert_eq!(compute_verdict(&[], Ok(()), false), Verdict::Discuss);
        assert_eq!(Verdict::from_review(&ReviewResult::default(), true).0, Verdict::Discuss);
    }
}
