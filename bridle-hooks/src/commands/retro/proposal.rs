//! A rule proposal, with the commits that support it.

use serde::{Deserialize, Serialize};

use super::rework::Commit;
use crate::services::lessons::Feedback;

/// The maximum number of proposals that are shown.
pub const MAX_PROPOSALS: usize = 8;

/// How well the commits support a proposal.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    Low,
    Medium,
    High,
}

impl Confidence {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
        }
    }
}

/// A proposed rule.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Proposal {
    /// The value that `--accept` takes, and the default name of a new rule.
    pub id: String,
    pub title: String,
    /// The proposed text of the rule.
    pub lesson: String,
    /// The proposed `paths:` globs.
    pub paths: Vec<String>,
    pub confidence: Confidence,
    /// The supporting commits, newest first.
    pub commits: Vec<Commit>,
    /// The path of the harness file that already contains the lesson.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub covered_by: Option<String>,
}

impl Proposal {
    /// Converts the proposal to the input of a lesson. If `is_drafted`, a model selects the rule.
    pub fn to_feedback(&self, is_drafted: bool) -> Feedback {
        let commits = self.commits.iter().map(|commit| commit.id.clone()).collect();
        let feedback = Feedback { text: self.lesson.clone(), commits, ..Feedback::default() };
        if is_drafted {
            let evidence = self.commits.iter().map(|commit| format!("\n- {}", commit.subject));
            let text = format!(
                "{}\n\nIt concerns {:?}, and comes from these commits:{}",
                self.lesson,
                self.paths,
                evidence.collect::<String>()
            );
            return Feedback { text, default_paths: self.paths.clone(), ..feedback };
        }
        let (prose, description) = (Some(self.lesson.clone()), Some(self.title.clone()));
        Feedback {
            rule: Some(self.id.clone()),
            paths: self.paths.clone(),
            prose,
            description,
            ..feedback
        }
    }
}

/// Appends a number to each duplicate ID.
pub fn make_ids_unique(proposals: &mut [Proposal]) {
    for index in 1..proposals.len() {
        if proposals[..index].iter().any(|earlier| earlier.id == proposals[index].id) {
            proposals[index].id += &format!("-{}", index + 1);
        }
    }
}
