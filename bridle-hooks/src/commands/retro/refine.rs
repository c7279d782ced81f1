//! Builds the task that finds the causes of rework, and validates the model's lessons.

use bridle_core::classify::detect_language;
use bridle_core::report::format_truncated_list;
use bridle_core::secret::is_secret;
use bridle_harness::Harness;
use schemars::JsonSchema;
use serde::Deserialize;

use super::proposal::{Confidence, Proposal, make_ids_unique};
use super::rework::{Commit, Rework};
use crate::io::prompt::name::Name;
use crate::services::agent::task::{MAX_PROMPT_BYTES, Task, format_code_block};
use crate::services::authoring::parse_globs;
use crate::services::lessons::{extract_title, format_rule_catalog};

const INSTRUCTIONS: &str = include_str!("prompt.md");
const MAX_PATCHES: usize = 10;
const MAX_PATCH_BYTES: usize = 2000;
const MAX_FILES: usize = 8;
/// git's default length of an abbreviated hash.
const MIN_HASH_LENGTH: usize = 7;

/// The lessons in a project's recent history.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize, JsonSchema)]
pub struct RefinedLessons {
    lessons: Vec<RefinedLesson>,
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize, JsonSchema)]
struct RefinedLesson {
    /// Two or three words in kebab-case.
    name: String,
    /// What to do, and why.
    lesson: String,
    /// Globs of the files that it concerns, or none for the whole project.
    #[serde(default)]
    paths: Vec<String>,
    /// The hashes of the commits that show it.
    commits: Vec<String>,
    confidence: Confidence,
    /// The path of the rule or instruction file that already says this, if any.
    covered_by: Option<String>,
}

/// Selects the commits whose patches are sent to the model, each with its source files.
pub fn select_patches(proposals: &[Proposal]) -> Vec<(String, Vec<String>)> {
    let commits = proposals.iter().flat_map(|proposal| proposal.commits.iter().take(3));
    let sources = commits.map(|commit| {
        let files =
            commit.files.iter().filter(|file| detect_language(file).is_some() && !is_secret(file));
        (commit.id.clone(), files.take(MAX_FILES).cloned().collect::<Vec<_>>())
    });
    sources.filter(|(_, files)| !files.is_empty()).take(MAX_PATCHES).collect()
}

/// Builds the task that finds lessons in `commits` and `patches`. Its output is a
/// [`RefinedLessons`].
pub fn build_task(commits: &[Commit], patches: &[(String, String)], harness: &Harness) -> Task {
    let rework = Rework::find_all(commits);
    let (mut listing, mut omissions) = (String::new(), Vec::new());
    for (listed_count, Rework { commit, kind, summary, .. }) in rework.iter().enumerate() {
        if listing.len() > MAX_PROMPT_BYTES / 4 {
            listing += &format!("... and {} older ones, not shown\n", rework.len() - listed_count);
            omissions.push(format!(
                "the oldest {} of {} rework commits",
                rework.len() - listed_count,
                rework.len()
            ));
            break;
        }
        listing += &format!(
            "{} {}\n  {kind:?}: {summary}\n  in {}\n",
            commit.id,
            commit.subject,
            format_truncated_list(&commit.files, MAX_FILES)
        );
    }
    let mut parts = vec![
        INSTRUCTIONS.trim_end().to_owned(),
        format_rule_catalog(&harness.rules),
        format_code_block("commits", &listing),
    ];
    for (id, patch) in patches {
        let shown = &patch[..patch.floor_char_boundary(MAX_PATCH_BYTES)];
        let label = if shown.len() < patch.len() { "The start of the patch" } else { "The patch" };
        parts.push(format!("{label} of {id}:\n{}", format_code_block("diff", shown)));
    }
    let complete_count = patches.iter().filter(|(_, patch)| patch.len() <= MAX_PATCH_BYTES).count();
    if complete_count < rework.len() {
        let partial_count = rework.len() - complete_count;
        omissions
            .push(format!("the full patch for {partial_count} of {} rework commits", rework.len()));
    }
    Task::new::<RefinedLessons>("find the lessons", parts.join("\n\n")).with_omissions(omissions)
}

impl RefinedLessons {
    /// Converts the lessons that cite any of `commits` to proposals, and counts the discarded
    /// lessons.
    pub fn into_proposals(self, commits: &[Commit], harness: &Harness) -> (Vec<Proposal>, usize) {
        let lesson_count = self.lessons.len();
        let mut proposals: Vec<_> = self
            .lessons
            .into_iter()
            .filter_map(|lesson| lesson.into_proposal(commits, harness))
            .collect();
        make_ids_unique(&mut proposals);
        let discarded_count = lesson_count - proposals.len();
        (proposals, discarded_count)
    }
}

impl RefinedLesson {
    fn into_proposal(self, commits: &[Commit], harness: &Harness) -> Option<Proposal> {
        // The model may abbreviate a hash to fewer or more characters than `Commit::id` has.
        let is_cited = |commit: &&Commit| {
            self.commits.iter().map(|hash| hash.trim()).any(|hash| {
                hash.starts_with(&commit.id)
                    || (hash.len() >= MIN_HASH_LENGTH && commit.id.starts_with(hash))
            })
        };
        let commits: Vec<Commit> = commits.iter().filter(is_cited).cloned().collect();
        let max_confidence = match commits.len() {
            0 => return None,
            1 => Confidence::Medium,
            _ => Confidence::High,
        };
        let covered_by = self.covered_by.and_then(|name| {
            let file = harness.find_rule(&name).map(|rule| &rule.document);
            Some(
                file.or_else(|| harness.iter_documents().find(|file| file.path == name))?
                    .path
                    .clone(),
            )
        });
        Some(Proposal {
            id: Name::from_words([&self.name])
                .or_else(|| Name::from_words([&self.lesson]))?
                .to_string(),
            title: Some(extract_title(&self.lesson)).filter(|title| !title.is_empty())?,
            lesson: self.lesson,
            paths: parse_globs(&self.paths),
            confidence: self.confidence.min(max_confidence),
            commits,
            covered_by,
        })
    }
}
