//! Renders the summary and the proposals.

use bridle_core::report::{Page, Style, format_count};

use super::proposal::{Confidence, MAX_PROPOSALS, Proposal};
use super::rework::{Rework, ReworkKind};

const MAX_LISTED_COMMITS: usize = 6;

/// Summarizes the `rework` among `commit_count` commits in one line.
pub fn format_summary(commit_count: usize, rework: &[Rework]) -> String {
    let count_signal = |signal| rework.iter().filter(|rework| rework.kind == signal).count();
    format!(
        "Read {}. Reverts: {}. Fixes: {}. After review: {}. For a linter: {}.",
        format_count(commit_count, "commit"),
        count_signal(ReworkKind::Revert),
        count_signal(ReworkKind::Fix),
        count_signal(ReworkKind::Review),
        count_signal(ReworkKind::Checks),
    )
}

/// Lists the `covered` proposals, and states if proposals beyond `MAX_PROPOSALS` were omitted.
pub fn render_omitted_proposals(covered: &[Proposal], is_truncated: bool) -> Page {
    let mut page = Page::new();
    if is_truncated {
        page.line(
            Style::Dim.apply_to(format!("Only the top {MAX_PROPOSALS} proposals are shown.")),
        );
    }
    for Proposal { id, covered_by, .. } in covered {
        page.line(Style::Dim.apply_to(format!(
            "Omitted: {id}, which {} covers.",
            covered_by.as_deref().unwrap_or_default()
        )));
    }
    page
}

impl Proposal {
    pub fn to_page(&self) -> Page {
        let style = if self.confidence == Confidence::Low { Style::Dim } else { Style::Success };
        let confidence = style.apply_to(format!("  {} confidence", self.confidence.as_str()));
        let mut page = Page::from_line(
            Style::Bold
                .apply_to(&self.id)
                .with_suffix(confidence)
                .with_suffix("  ")
                .with_suffix(Style::Code.apply_to(self.paths.join(", "))),
        );
        // The list after the first paragraph duplicates the commit subjects.
        page.indented(self.lesson.split(":\n\n- ").next().unwrap_or_default());
        for commit in self.commits.iter().take(MAX_LISTED_COMMITS) {
            // The rework signal, or its reason, may be in the commit body.
            let summary =
                Rework::find_all(std::slice::from_ref(commit)).pop().map(|rework| rework.summary);
            let detail = summary
                .filter(|text| !commit.subject.contains(text))
                .map(|text| format!(" ({text})"));
            let line =
                Style::Dim.apply_to(&commit.id).with_suffix(" ").with_suffix(&commit.subject);
            page.bullet(line.with_suffix(Style::Dim.apply_to(detail.unwrap_or_default())));
        }
        if self.commits.len() > MAX_LISTED_COMMITS {
            page.bullet(
                Style::Dim
                    .apply_to(format!("and {} more", self.commits.len() - MAX_LISTED_COMMITS)),
            );
        }
        page
    }
}
