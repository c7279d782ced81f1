//! Finds the violations that one edit adds. This is the hook's hot path: for most edits a literal
//! search of the changed lines suffices, and nothing is compiled or parsed.

use std::collections::HashSet;

use super::compare::{Comparison, FileViolations, filter_reportable};
use super::engine::Engine;
use super::inspect::find_violations;
use super::text::Text;
use super::violation::{CheckResult, EditReport, Suppression, Violation, format_snippet};
use crate::compiled_entry::{CompiledEntry, Matcher, RuleMetadata};
use crate::suppression::AllowComments;

impl Engine {
    /// Checks the change of `path` from `before` to `after`. `before` is empty for a new file.
    pub fn check_edit(&self, path: &str, before: &[u8], after: &[u8]) -> EditReport {
        if !self.has_file_checks() {
            return EditReport::default();
        }
        let (before, after) = (Text::decode(before), Text::decode(after));
        let changed = [after.slice_changed_lines(&before), before.slice_changed_lines(&after)];
        let entries: Vec<&CompiledEntry> =
            self.iter_file_checks().filter(|entry| entry.applies_to(path)).collect();
        let affected_entries: Vec<_> =
            entries.iter().copied().filter(|entry| may_be_affected_by(entry, &changed)).collect();
        let (old, new) = (
            find_violations(&affected_entries, path, &before),
            find_violations(&affected_entries, path, &after),
        );
        let (CheckResult { violations: added, unparsed }, removed) =
            if old.is_clean() && new.is_clean() {
                Default::default()
            } else {
                let old = FileViolations::new(&before, old).into_baseline();
                Comparison::new(old, FileViolations::new(&after, new)).into_unpaired()
            };

        let mut suppressions = find_added_comments(&entries, path, &before, &after);
        // A new violation can also be suppressed by an existing comment.
        let commented: HashSet<_> = suppressions.iter().map(|allow| allow.rule.clone()).collect();
        for new in
            added.iter().filter(|new| new.fingerprint.allowed && !commented.contains(&new.rule))
        {
            let Violation { rule, file, line, snippet, .. } = new.clone();
            suppressions.push(Suppression { rule, file, line, snippet });
        }
        suppressions.dedup();
        EditReport { violations: filter_reportable(added), suppressions, removed, unparsed }
    }
}

/// A single-line regex can gain or lose a match only in the `changed` lines. Other checks can do so
/// anywhere in the file.
fn may_be_affected_by(entry: &CompiledEntry, changed: &[Text]) -> bool {
    match entry.matcher() {
        Some(Matcher::Pattern(pattern)) => {
            pattern.spans_lines
                || changed.iter().any(|lines| !pattern.find_matches(lines).is_empty())
        }
        other => other.is_some(),
    }
}

/// The new `bridle:allow` comments of each rule whose comment count increased.
fn find_added_comments(
    entries: &[&CompiledEntry],
    path: &str,
    before: &Text,
    after: &Text,
) -> Vec<Suppression> {
    let new = AllowComments::parse(after).0;
    if new.is_empty() {
        return Vec::new();
    }
    let old = AllowComments::parse(before).0;
    let mut rules: Vec<&RuleMetadata> = entries.iter().map(|entry| &*entry.rule).collect();
    rules.dedup_by_key(|rule| &rule.file);
    let mut allows = Vec::new();
    for rule in rules {
        let old: Vec<_> = old
            .iter()
            .filter(|comment| rule.is_named(comment.rule))
            .map(|comment| comment.line_text.trim())
            .collect();
        let mut new: Vec<_> = new.iter().filter(|comment| rule.is_named(comment.rule)).collect();
        let (added_count, old_lines) =
            (new.len().saturating_sub(old.len()), old.into_iter().collect::<HashSet<_>>());
        new.sort_by_key(|comment| old_lines.contains(comment.line_text.trim()));
        allows.extend(new[..added_count].iter().map(|comment| Suppression {
            rule: rule.name.clone(),
            file: path.into(),
            line: comment.line,
            snippet: format_snippet(comment.line_text, 0),
        }));
    }
    allows
}
