//! Formatting rule violations for the model and the user.

use std::collections::BTreeSet;

use bridle_core::secret::redact;
use bridle_guards::{Decision, GuardFinding};
use bridle_rules::{RuleProblem, Suppression, Violation};

const GUARD_NAME: &str = "edits";

/// A longer list would hide the instruction that follows it.
const MAX_LISTED_VIOLATIONS: usize = 20;

pub(super) fn format_list(violations: &[Violation]) -> String {
    let mut lines: Vec<String> =
        violations.iter().take(MAX_LISTED_VIOLATIONS).map(Violation::to_string).collect();
    if violations.len() > MAX_LISTED_VIOLATIONS {
        lines.push(format!("... and {} more.", violations.len() - MAX_LISTED_VIOLATIONS));
    }
    redact(&lines.join("\n")).into_owned()
}

pub(super) fn format_rule_files(violations: &[Violation]) -> String {
    let files: BTreeSet<&str> = violations.iter().map(|violation| &*violation.rule_file).collect();
    Vec::from_iter(files).join(", ")
}

/// One denial for the errors among `violations`, and one warning for the rest. `subject` is
/// `"edit"` or `"command"`.
pub(super) fn build_findings(subject: &str, violations: Vec<Violation>) -> Vec<GuardFinding> {
    let (errors, warnings): (Vec<_>, Vec<_>) =
        violations.into_iter().partition(Violation::is_blocking);
    let groups = [
        (Decision::Deny, "project rule", errors),
        (Decision::Warn, "warning-level project rule", warnings),
    ];
    (groups.into_iter().filter(|(.., violations)| !violations.is_empty()))
        .map(|(decision, kind, violations)| GuardFinding {
            decision,
            guard: GUARD_NAME,
            reason: format!("This {subject} violates a {kind}.\n{}", format_list(&violations)),
            hint: format!(
                "Follow the message; the rule is in {}. If it cannot be followed here, tell \
                 the user.",
                format_rule_files(&violations)
            ),
        })
        .collect()
}

/// Requires confirmation for a new suppression. `location` starts with a space or a newline.
pub(super) fn build_suppression_finding(location: &str) -> GuardFinding {
    let reason = format!("This suppresses a rule with `bridle:allow`:{location}");
    GuardFinding::ask(
        GUARD_NAME,
        reason,
        "Only the user can approve that. Otherwise, follow the rule.",
    )
}

pub(super) fn check_suppressions(suppressions: &[Suppression]) -> Option<GuardFinding> {
    let format_location =
        |it: &Suppression| format!("\n{}:{}: [{}] {}", it.file, it.line, it.rule, it.snippet);
    let locations: String =
        suppressions.iter().take(MAX_LISTED_VIOLATIONS).map(format_location).collect();
    (!suppressions.is_empty()).then(|| build_suppression_finding(&locations))
}

pub(super) fn format_problem(problem: &RuleProblem) -> String {
    format!("{problem}. The other rules still apply; `bridle harness-health` shows more.")
}
