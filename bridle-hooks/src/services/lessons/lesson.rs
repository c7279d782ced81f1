//! A lesson, and the revision of a rule file that applying it produces.

use bridle_core::error::{Error, ErrorKind, Result};
use bridle_harness::Rule;
use bridle_rules::{Check, Entry};
use serde_json::Value;

use super::sentences::contains_sentences;
use crate::io::prompt::name::Name;
use crate::services::authoring::{NewRule, append_list_item, escape_prose, update_list_item};

/// An addition to one rule.
#[derive(Debug, Clone, PartialEq)]
pub struct Lesson {
    /// The name or path of an existing rule, or the name of a new one.
    pub rule: String,
    /// The description, if the rule is new.
    pub description: String,
    /// The globs of a new rule. For an existing rule, they must equal its globs or be empty.
    pub paths: Vec<String>,
    /// The text to append to the body.
    pub prose: String,
    /// The entry to add to `enforce:`, or to merge into the entry with the same check.
    pub entry: Option<Entry>,
    /// The hashes of the commits that the lesson was derived from.
    pub commits: Vec<String>,
}

/// A rule before and after a lesson is applied.
#[derive(Debug, Clone, PartialEq)]
pub struct Revision {
    /// `None` for a new rule.
    pub before: Option<String>,
    pub after: Rule,
}

impl Revision {
    pub fn is_unchanged(&self) -> bool {
        self.before.as_ref() == Some(&self.after.text)
    }
}

/// Returns one revision per changed rule, with all `lessons` for that rule applied in order.
pub fn combine_revisions(lessons: &[&Lesson], rules: &[Rule]) -> Result<Vec<Revision>> {
    let mut revisions: Vec<Revision> = Vec::new();
    for lesson in lessons {
        let revision = lesson.build_revision(rules)?;
        match revisions.iter_mut().find(|existing| existing.after.path == revision.after.path) {
            Some(existing) => {
                existing.after = lesson.build_revision(std::slice::from_ref(&existing.after))?.after
            }
            None => revisions.push(revision),
        }
    }
    Ok(revisions)
}

/// Finds the entry of `rule` that has `check`, with its index in `enforce:`.
pub(super) fn find_entry(rule: &Rule, check: &Check) -> Option<(usize, Entry)> {
    let mut entries = bridle_rules::parse_entries(rule).into_iter().enumerate();
    entries
        .find_map(|(index, entry)| Some((index, entry.ok().filter(|entry| entry.check == *check)?)))
}

/// Returns the text of `rule` with `update` appended, or merged into the entry with the same check.
fn upsert_entry(rule: &Rule, update: &Entry) -> Result<String> {
    let Some((index, previous)) = find_entry(rule, &update.check) else {
        return append_list_item(rule, "enforce", update.to_value());
    };
    let mut merged = previous.clone();
    merged.merge(update);
    if merged == previous {
        return Ok(rule.text.clone());
    }
    // Unchanged keys retain their YAML form, such as a scalar instead of a list.
    let existing_item = rule.frontmatter.get("enforce").map(|list| list.get(index).unwrap_or(list));
    let mut item = existing_item.cloned().unwrap_or_default();
    let (previous, merged) = (previous.to_value(), merged.to_value());
    for key in ["message", "except", "severity", "bad", "good"] {
        if previous[key] != merged[key] {
            // `to_value` omits the default severity.
            item[key] = merged.get(key).cloned().unwrap_or_else(|| Value::from("error"));
        }
    }
    update_list_item(rule, "enforce", index, &item)
}

impl Lesson {
    /// Applies the lesson to its rule. Sentences and checks that the rule contains are not
    /// duplicated.
    pub fn build_revision(&self, rules: &[Rule]) -> Result<Revision> {
        let Some(rule) = Rule::find(rules, &self.rule) else {
            let name = self.rule.strip_prefix(Rule::DIRECTORY).unwrap_or(&self.rule);
            let new_rule = NewRule {
                name: Name::parse_nested(name)?,
                description: self.description.clone(),
                paths: self.paths.clone(),
                entry: self.entry.clone(),
                body: self.format_paragraph(""),
            };
            return Ok(Revision { before: None, after: new_rule.build()? });
        };
        if !self.paths.is_empty() && rule.scope.globs() != self.paths {
            return Err(Error::new(
                ErrorKind::Usage,
                format!("{} exists with other paths: {:?}", rule.path, rule.scope.globs()),
                "Omit --paths, name a new rule with --rule, or run `bridle scope-rule` first.",
            ));
        }

        let mut text = match &self.entry {
            Some(entry) => upsert_entry(rule, entry)?,
            None => rule.text.clone(),
        };
        if !contains_sentences(rule.body(), &escape_prose(&self.prose)) {
            text = self.append_prose(text, rule.body());
        }
        let after = Rule::parse(&rule.path, text);
        if after.scope != rule.scope || after.frontmatter.error() != rule.frontmatter.error() {
            return Err(Error::new(
                ErrorKind::InvalidFile,
                format!("adding to {} would change how its frontmatter is parsed", rule.path),
                "Run `bridle harness-health`, and fix the rule first.",
            ));
        }
        Ok(Revision { before: Some(rule.text.clone()), after })
    }

    /// Appends the prose to `text`: as a list item if `body` ends in a list, otherwise as a
    /// paragraph.
    fn append_prose(&self, mut text: String, body: &str) -> String {
        let last_block =
            body.trim_end().lines().rfind(|line| !line.starts_with("  ")).unwrap_or_default();
        let marker = ["- ", "* "].into_iter().find(|marker| last_block.starts_with(marker));
        let marker = marker.filter(|_| !self.prose.trim().contains('\n')).unwrap_or_default();
        if !text.ends_with('\n') {
            text.push('\n');
        }
        let ends_blank = text.lines().next_back().is_none_or(|line| line.trim().is_empty());
        if marker.is_empty() && !ends_blank && !body.is_empty() {
            text.push('\n');
        }
        text + &self.format_paragraph(marker) + "\n"
    }

    /// The commit hashes are written in an HTML comment, which Claude Code strips and `retro`
    /// reads.
    fn format_paragraph(&self, marker: &str) -> String {
        let prose = format!("{marker}{}", escape_prose(&self.prose));
        match self.commits.as_slice() {
            [] => prose,
            commits => format!("{prose}\n\n<!-- Learnt from {}. -->", commits.join(", ")),
        }
    }
}
