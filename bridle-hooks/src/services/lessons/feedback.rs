//! Feedback, and its conversion to a lesson without a model.

use bridle_core::error::Result;
use bridle_core::keywords::{extract_keywords, extract_stems};
use bridle_harness::Rule;
use bridle_rules::{Entry, Level};

use super::lesson::{Lesson, find_entry};
use super::sentences::{contains_sentences, extract_title};
use crate::io::prompt::name::Name;
use crate::services::authoring::validate_entry;

/// The rule that stores the mode. Only `bridle mode` writes to it.
pub(super) const MODE_RULE: &str = "bridle-mode";

/// The input of a lesson. A field that is set overrides the model's draft.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Feedback {
    pub text: String,
    /// The name or path of the target rule.
    pub rule: Option<String>,
    /// The globs that the target rule must have.
    pub paths: Vec<String>,
    /// The globs of a new rule, if neither `paths` nor the draft has any.
    pub default_paths: Vec<String>,
    /// The description of a new rule.
    pub description: Option<String>,
    /// The rule's text, if it differs from `text`.
    pub prose: Option<String>,
    pub entry: Option<Entry>,
    /// The explicit `--severity`. If `None`, an existing entry retains its severity.
    pub severity: Option<Level>,
    /// The hashes of the commits that the feedback was derived from.
    pub commits: Vec<String>,
}

impl Feedback {
    pub fn needs_draft(&self) -> bool {
        self.prose.is_none() && self.entry.is_none()
    }

    /// Builds the lesson from the fields alone, without a model.
    pub fn to_lesson(&self, rules: &[Rule]) -> Result<Lesson> {
        let rule = (self.rule.clone())
            .or_else(|| self.find_related_rule(rules).map(|rule| rule.path.clone()))
            .unwrap_or_else(|| self.generate_rule_name(rules));
        let lesson = Lesson {
            rule,
            description: self.description.clone().unwrap_or_else(|| extract_title(&self.text)),
            paths: self.paths.clone(),
            prose: self.prose.clone().unwrap_or_else(|| self.text.clone()),
            entry: self.entry.clone(),
            commits: self.commits.clone(),
        };
        let lesson = self.apply_defaults(lesson, rules);
        let rule = lesson.build_revision(rules)?.after;
        if let Some(entry) = &lesson.entry {
            validate_entry(entry, &rule.scope, &[])?;
        }
        Ok(lesson)
    }

    /// Finds the existing rule on the same topic. A false match would give the check the wrong
    /// scope, so the rule's name or description must share a stem with `text`, and the rule must
    /// contain half of the stems.
    fn find_related_rule<'a>(&self, rules: &'a [Rule]) -> Option<&'a Rule> {
        let stems = extract_stems(&self.text);
        let count_shared_stems = |text: &str| extract_stems(text).intersection(&stems).count();
        let candidates = rules.iter().filter(|rule| {
            rule.name != MODE_RULE
                && rule.frontmatter.error().is_none()
                && (self.paths.is_empty() || rule.scope.globs() == self.paths)
        });
        // A duplicate entry in another rule would leave the existing entry denying the same edits.
        let has_check = |rule: &&Rule| {
            self.entry.as_ref().is_some_and(|entry| find_entry(rule, &entry.check).is_some())
        };
        if let Some(rule) = candidates.clone().find(has_check) {
            return Some(rule);
        }
        let scored = candidates.filter_map(|rule| {
            let title = format!("{} {}", rule.name, rule.get_description());
            let score = (
                count_shared_stems(&format!("{title} {}", rule.body())),
                count_shared_stems(&title),
            );
            let contains_text = contains_sentences(rule.body(), &self.text);
            (contains_text || (score.1 > 0 && score.0 >= 2 && score.0 * 2 >= stems.len()))
                .then_some((score, rule))
        });
        scored.rev().max_by_key(|(score, _)| *score).map(|(_, rule)| rule)
    }

    fn generate_rule_name(&self, rules: &[Rule]) -> String {
        let name = Name::from_words(extract_keywords(&self.text).take(3));
        let name = name.map_or("lessons".to_owned(), |name| name.to_string());
        find_unused_name(&name, |name| Rule::find(rules, name).is_some())
    }

    /// Sets the default paths of a new rule. For an existing rule, merges in the entry with the same
    /// check, so that validation and the preview cover the entry as it will be written.
    pub(super) fn apply_defaults(&self, mut lesson: Lesson, rules: &[Rule]) -> Lesson {
        let rule = Rule::find(rules, &lesson.rule);
        if rule.is_none() && lesson.paths.is_empty() {
            lesson.paths.clone_from(&self.default_paths);
        }
        if let Some(update) = &mut lesson.entry
            && let Some((_, mut existing)) = rule.and_then(|rule| find_entry(rule, &update.check))
        {
            update.severity = self.severity.unwrap_or(existing.severity);
            existing.merge(update);
            *update = existing;
        }
        lesson
    }
}

/// Returns `name`, with the lowest numeric suffix that makes it unused if `is_used` accepts it.
pub(super) fn find_unused_name(name: &str, is_used: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{name}-{number}"));
    std::iter::once(name.to_owned()).chain(numbered).find(|name| !is_used(name)).unwrap_or_default()
}
