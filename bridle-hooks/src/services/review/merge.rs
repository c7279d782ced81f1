//! Merges the findings of several agents.
//!
//! A duplicate costs less than a lost finding, so two findings merge only if their locations are
//! close and most of their keywords match.

use std::cmp::Reverse;
use std::collections::HashMap;

use bridle_core::finding::Finding;
use bridle_core::keywords::extract_stems;

/// The largest line distance between two findings that can be duplicates.
const MAX_LINE_DISTANCE: usize = 3;

/// Merges `reviews`, each of which is sorted by its agent's ranking.
///
/// The result is sorted by severity, then by the number of reporting agents, then by rank.
pub(super) fn merge_findings(reviews: Vec<Vec<Finding>>) -> Vec<Finding> {
    let mut ranked: Vec<_> =
        reviews.into_iter().flat_map(|review| review.into_iter().enumerate()).collect();
    // The most severe duplicate sorts first, so its message and severity are retained.
    ranked.sort_by_key(|(rank, finding)| (finding.severity, *rank));

    let mut merged: Vec<Finding> = Vec::new();
    let mut indices_by_file: HashMap<String, Vec<usize>> = HashMap::new();
    for (_, finding) in ranked {
        let indices = indices_by_file.entry(finding.file.clone()).or_default();
        match indices.iter().find(|&&index| is_duplicate(&merged[index], &finding)) {
            Some(&index) => merge_duplicate(&mut merged[index], finding),
            None => {
                indices.push(merged.len());
                merged.push(finding);
            }
        }
    }
    merged.sort_by_key(|finding| (finding.severity, Reverse(finding.agents.len())));
    merged
}

fn is_duplicate(existing: &Finding, other: &Finding) -> bool {
    let distance = existing.line.abs_diff(other.line);
    if distance > MAX_LINE_DISTANCE
        || existing.rule.as_ref().zip(other.rule.as_ref()).is_some_and(|(a, b)| a != b)
    {
        return false;
    }
    let is_identical = distance == 0 && existing.message == other.message;
    // Two distinct findings from the same agent are never duplicates.
    if is_identical || other.agents.iter().any(|agent| existing.agents.contains(agent)) {
        return is_identical;
    }
    let (left, right) = (extract_stems(&existing.message), extract_stems(&other.message));
    let (shared_count, min_count) =
        (left.intersection(&right).count(), left.len().min(right.len()));
    shared_count >= min_count.clamp(1, 2) && shared_count * 2 >= min_count
}

fn merge_duplicate(existing: &mut Finding, other: Finding) {
    existing.hint = existing.hint.take().or(other.hint);
    existing.rule = existing.rule.take().or(other.rule);
    existing.agents.extend(other.agents);
    existing.agents.sort();
    existing.agents.dedup();
}

#[cfg(test)]
mod tests {
    use bridle_core::finding::FindingKind;
    use bridle_core::finding::Severity::{self, Blocker, Major, Minor};
    use pretty_assertions::assert_eq;

    use super::*;

    fn create_finding(agent: &str, severity: Severity, line: usize, message: &str) -> Finding {
        Finding {
            agents: vec![agent.into()],
            ..Finding::new(FindingKind::Review, severity, "a.rs", line, message)
        }
    }

    fn summarize_merge(reviews: Vec<Vec<Finding>>) -> Vec<String> {
        let format_finding =
            |f: &Finding| format!("{} {} {}", f.severity.as_str(), f.line, f.agents.join("+"));
        merge_findings(reviews).iter().map(format_finding).collect()
    }

    #[test]
    fn reworded_duplicates_merge_with_highest_severity() {
        let functional = create_finding("f", Major, 10, "A quote in `name` breaks the SQL query.")
            .hint("Bind it.");
        let security = create_finding(
            "s",
            Blocker,
            11,
            "`name` is pasted into the SQL query, so any caller can inject SQL.",
        );
        let merged = merge_findings(vec![vec![functional], vec![security.clone()]]);
        assert_eq!(
            merged,
            [Finding { agents: vec!["f".into(), "s".into()], ..security.hint("Bind it.") }]
        );
    }

    #[test]
    fn distinct_findings_on_same_line_are_not_merged() {
        let reviews = vec![
            vec![create_finding("f", Major, 10, "The query returns deleted users as well.")],
            vec![create_finding("s", Blocker, 10, "Any caller can inject SQL into the query.")],
        ];
        assert_eq!(summarize_merge(reviews), ["blocker 10 s", "major 10 f"]);
    }

    #[test]
    fn same_agent_findings_merge_only_if_identical() {
        let create_unchecked =
            |line| create_finding("f", Minor, line, "The result is not checked.");
        assert_eq!(
            summarize_merge(vec![
                vec![create_unchecked(1), create_unchecked(2)],
                vec![create_unchecked(1)]
            ]),
            ["minor 1 f", "minor 2 f"]
        );
    }

    #[test]
    fn violations_of_different_rules_are_not_merged() {
        let create_violation = |agent, rule| {
            create_finding(agent, Major, 1, "The handler breaks the rule.").rule(rule)
        };
        assert_eq!(
            summarize_merge(vec![
                vec![create_violation("a", "logging")],
                vec![create_violation("b", "errors")]
            ])
            .len(),
            2
        );
    }

    #[test]
    fn sorts_by_severity_then_agent_count_then_rank() {
        let reviews = vec![
            vec![
                create_finding("a", Minor, 90, "first choice"),
                create_finding("a", Minor, 10, "second"),
                create_finding("a", Minor, 50, "leaks handle"),
            ],
            vec![
                create_finding("b", Minor, 50, "handle leaks"),
                create_finding("b", Major, 70, "grave"),
            ],
        ];
        assert_eq!(
            summarize_merge(reviews),
            ["major 70 b", "minor 50 a+b", "minor 90 a", "minor 10 a"]
        );
    }
}
