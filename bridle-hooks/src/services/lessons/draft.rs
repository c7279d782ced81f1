//! Builds the task that drafts a lesson, and validates the model's draft.

use bridle_harness::Rule;
use bridle_rules::{Check, Entry};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::catalog::format_rule_catalog;
use super::feedback::{Feedback, MODE_RULE};
use super::lesson::Lesson;
use super::sentences::extract_title;
use crate::services::agent::task::{Task, format_code_block};
use crate::services::authoring::{Coverage, list_entry_errors, parse_globs};

const INSTRUCTIONS: &str = include_str!("prompt.md");

/// A lesson for the project's rules.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Draft {
    /// The path of an existing rule, or a short name in kebab-case for a new one.
    rule: String,
    /// For a new rule: its subject, in one line.
    #[serde(default)]
    description: String,
    /// For a new rule: the globs of the files that it concerns.
    #[serde(default)]
    paths: Vec<String>,
    /// What to do and why, in Markdown.
    prose: String,
    /// The check, unless the lesson cannot be decided mechanically.
    enforce: Option<DraftCheck>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
struct DraftCheck {
    kind: CheckKind,
    /// The ast-grep pattern, regex or glob.
    source: String,
    /// One sentence for the agent whose edit is denied: what to do instead.
    message: String,
    /// Globs of files to exclude from the check.
    #[serde(default)]
    except: Vec<String>,
    /// Examples that the check must match.
    bad: Vec<String>,
    /// Examples that the check must not match.
    good: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum CheckKind {
    Code,
    Pattern,
    Command,
    Protect,
}

impl From<DraftCheck> for Entry {
    fn from(draft: DraftCheck) -> Self {
        let create_check = match draft.kind {
            CheckKind::Code => Check::Code,
            CheckKind::Pattern => Check::Pattern,
            CheckKind::Command => Check::Command,
            CheckKind::Protect => Check::Protect,
        };
        Self {
            message: Some(draft.message).filter(|message| !message.trim().is_empty()),
            except: parse_globs(&draft.except),
            bad: draft.bad,
            good: draft.good,
            ..Self::new(create_check(draft.source))
        }
    }
}

/// A draft that failed validation. The next prompt includes it with its errors.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RejectedDraft {
    draft: Draft,
    pub errors: Vec<String>,
}

impl Feedback {
    /// Builds the task that drafts this feedback, or corrects the `rejected` drafts. Its output is
    /// a [`Draft`].
    pub fn build_draft_task(&self, rules: &[Rule], rejected: &[RejectedDraft]) -> Task {
        let mut parts = vec![INSTRUCTIONS.trim_end().to_owned(), format_rule_catalog(rules)];
        parts.push(format!("The feedback:\n{}", format_code_block("feedback", &self.text)));
        parts.extend(
            self.rule.iter().map(|rule| format!("The developer has chosen the rule: {rule}")),
        );
        if !self.paths.is_empty() {
            parts.push(format!("The developer has chosen the paths: {:?}", self.paths));
        }
        for RejectedDraft { draft, errors } in rejected {
            let draft = serde_json::to_string_pretty(draft).unwrap_or_default();
            parts.push(format!(
                "This draft was tried:\n{}\nIt failed. Correct the check rather than weaken its examples:\n{}",
                format_code_block("json", &draft),
                format_code_block("errors", &errors.join("\n")),
            ));
        }
        let label = if rejected.is_empty() { "draft the lesson" } else { "correct the draft" };
        Task::new::<Draft>(label, parts.join("\n\n"))
    }

    /// Converts `draft` to a lesson if its examples pass and each of its globs matches one of
    /// `files`.
    pub fn validate_draft(
        &self,
        draft: Draft,
        rules: &[Rule],
        files: &[String],
    ) -> Result<Lesson, Box<RejectedDraft>> {
        let description = (self.description.clone())
            .or_else(|| Some(draft.description.clone()).filter(|text| !text.trim().is_empty()))
            .unwrap_or_else(|| extract_title(&draft.prose));
        let uses_drafted_paths = self.paths.is_empty() && !draft.paths.is_empty();
        let lesson = Lesson {
            rule: self.rule.clone().unwrap_or_else(|| draft.rule.clone()),
            description,
            paths: if uses_drafted_paths { parse_globs(&draft.paths) } else { self.paths.clone() },
            prose: draft.prose.clone(),
            entry: draft.enforce.clone().map(Entry::from),
            commits: self.commits.clone(),
        };
        let lesson = self.apply_defaults(lesson, rules);
        let mut errors = Vec::new();
        if lesson.prose.trim().is_empty() {
            errors.push("the prose is empty".to_owned());
        }
        if lesson.entry.as_ref().is_some_and(|entry| entry.bad.is_empty() || entry.good.is_empty())
        {
            errors.push("the check needs at least one bad and one good example".to_owned());
        }
        match lesson.build_revision(rules) {
            Err(error) => errors.push(error.to_string()),
            Ok(revision) if revision.after.name == MODE_RULE && self.rule.is_none() => {
                errors.push(format!("{MODE_RULE} is reserved for the mode; choose another rule"));
            }
            Ok(revision) => {
                let scope = &revision.after.scope;
                errors.extend(
                    lesson.entry.iter().flat_map(|entry| list_entry_errors(entry, scope, files)),
                );
                if revision.before.is_none() && uses_drafted_paths {
                    for glob in Coverage::from_files(scope, files).find_unmatched_globs() {
                        errors.push(format!("the glob `{glob}` matches no file in the project"));
                    }
                }
            }
        }
        if errors.is_empty() { Ok(lesson) } else { Err(Box::new(RejectedDraft { draft, errors })) }
    }
}
