//! All the entries of a project's rules.

use std::sync::Arc;

use bridle_harness::{Rule, Scope};

use super::defects::{Defect, find_defects};
use super::entry::{Check, Entry, EntryError, as_list};
use super::violation::{RuleProblem, Violation, format_snippet};
use super::{command, examples};
use crate::compiled_entry::{CompiledEntry, Matcher, RuleMetadata};

/// Parses the items of the `enforce:` list of `rule`.
pub fn parse_entries(rule: &Rule) -> Vec<Result<Entry, EntryError>> {
    as_list(rule.frontmatter.get("enforce")).iter().map(Entry::from_value).collect()
}

/// Compiles the entries of `rule`, and returns the error of each. A valid entry has `None`.
pub fn find_entry_errors(rule: &Rule) -> Vec<Option<String>> {
    let origin = Arc::new(RuleMetadata::from_rule(rule));
    let find_error = |(index, entry): (usize, Result<Entry, EntryError>)| match entry {
        Ok(entry) => CompiledEntry::new(origin.clone(), index, entry).find_error(),
        Err(error) => Some(error.to_string()),
    };
    parse_entries(rule).into_iter().enumerate().map(find_error).collect()
}

/// Whether `rule` has at least one entry that parses and compiles.
pub fn is_enforced(rule: &Rule) -> bool {
    find_entry_errors(rule).contains(&None)
}

/// Applies rules to edits, commands and files. Clones share compiled matchers.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Engine {
    entries: Vec<Arc<CompiledEntry>>,
    entry_problems: Vec<RuleProblem>,
    /// Problems of whole rules, as opposed to single entries.
    rule_problems: Vec<RuleProblem>,
}

impl Engine {
    /// Parses the entries of `rules` without compiling them.
    pub fn new(rules: &[Rule]) -> Self {
        let mut engine = Self::default();
        for rule in rules {
            let build_origin = || RuleMetadata::from_rule(rule);
            if let Some(cause) = &rule.read_error {
                engine.rule_problems.push(build_origin().build_problem(0, cause));
            }
            let entries = parse_entries(rule);
            if !entries.is_empty() {
                engine.add_entries(build_origin(), entries);
            }
            for Defect { line, message } in find_defects(rule) {
                let problem = RuleProblem {
                    line,
                    is_whole_rule: true,
                    ..build_origin().build_problem(0, message)
                };
                engine.rule_problems.push(problem);
            }
        }
        engine
    }

    /// An engine for an unsaved `entry` in a rule with the name `rule` and this `scope`.
    pub fn from_entry(rule: &str, scope: &Scope, entry: Entry) -> Self {
        let mut engine = Self::default();
        let origin = RuleMetadata::from_rule(&Rule::parse(Rule::build_path(rule), ""));
        let origin = RuleMetadata { name: rule.into(), scope: scope.clone(), ..origin };
        engine.add_entries(origin, vec![Ok(entry)]);
        engine
    }

    fn add_entries(&mut self, origin: RuleMetadata, entries: Vec<Result<Entry, EntryError>>) {
        let origin = Arc::new(origin);
        for (index, entry) in entries.into_iter().enumerate() {
            match entry {
                Ok(entry) => {
                    self.entries.push(Arc::new(CompiledEntry::new(origin.clone(), index, entry)))
                }
                Err(error) => self.entry_problems.push(origin.build_problem(index, error)),
            }
        }
    }

    /// Whether the engine has no entries.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Whether the engine has a `pattern` or `code` entry.
    pub fn has_file_checks(&self) -> bool {
        self.iter_file_checks().next().is_some()
    }

    /// Whether the engine has a `protect` entry.
    pub fn has_protect_entries(&self) -> bool {
        self.iter_entries().any(|entry| matches!(entry.entry.check, Check::Protect(_)))
    }

    /// The violations of `protect` entries by a write to `path`.
    pub fn check_write(&self, path: &str) -> Vec<Violation> {
        self.iter_entries()
    .filter(|entry| matches!(entry.entry.check, Check::Protect(_)))
    .filter(|entry| matches!(entry.matcher(), Some(Matcher::Protect(globs)) if globs.matches(path)))
    .filter(|entry| entry.applies_to(path))
    .map(|entry| entry.build_unlocated_violation(path, String::new()))
    .collect()
    }

    /// The violations of `command` entries by `words`, run in `dir` (relative to the root).
    pub fn check_command(&self, words: &[impl AsRef<str>], dir: &str) -> Vec<Violation> {
        let words: Vec<&str> = words.iter().map(AsRef::as_ref).collect();
        self.iter_entries()
    .filter(|entry| matches!(entry.entry.check, Check::Command(_)))
    .filter(|entry| matches!(entry.matcher(), Some(Matcher::Command(regex)) if command::matches_command(regex, &words)))
    .filter(|entry| command::applies_to_command(entry, &words, dir))
    .map(|entry| entry.build_unlocated_violation("", format_snippet(&words.join(" "), 0)))
    .collect()
    }

    /// The problems encountered so far. Compiles nothing.
    pub fn list_known_problems(&self) -> Vec<RuleProblem> {
        [self.rule_problems.clone(), self.collect_problems(CompiledEntry::get_cached_error)]
            .concat()
    }

    /// Compiles every entry, and returns all problems except failing examples.
    pub fn validate_entries(&self) -> Vec<RuleProblem> {
        [self.rule_problems.clone(), self.collect_problems(CompiledEntry::find_error)].concat()
    }

    /// Compiles every entry and runs its examples. A `code` entry's examples run in the languages
    /// of the `files` in its scope. The result excludes [`find_defects`].
    pub fn verify_entries(&self, files: &[String]) -> Vec<RuleProblem> {
        for entry in self.iter_entries() {
            if let Some(Matcher::Pattern(pattern) | Matcher::Command(pattern)) = entry.matcher() {
                pattern.compile(false);
            }
        }
        let mut problems = self.collect_problems(CompiledEntry::find_error);
        for entry in self.iter_entries().filter(|entry| entry.find_error().is_none()) {
            let build_problem = |failure| RuleProblem {
                is_example: true,
                ..entry.rule.build_problem(entry.index, failure)
            };
            problems.extend(examples::find_failures(entry, files).into_iter().map(build_problem));
        }
        problems
    }

    /// The ids of the `pattern` and `code` entries. An id changes whenever the matches could.
    pub fn list_entry_ids(&self) -> Vec<u64> {
        self.iter_file_checks().map(|entry| entry.id).collect()
    }

    /// A copy with only the entries whose id is in `ids`.
    pub fn filter_by_ids(&self, ids: &[u64]) -> Self {
        let entries =
            self.entries.iter().filter(|entry| ids.contains(&entry.id)).cloned().collect();
        Self { entries, ..Self::default() }
    }

    pub(crate) fn iter_entries(&self) -> impl Iterator<Item = &CompiledEntry> {
        self.entries.iter().map(Arc::as_ref)
    }

    pub(crate) fn iter_file_checks(&self) -> impl Iterator<Item = &CompiledEntry> {
        self.iter_entries().filter(|entry| entry.is_file_check())
    }

    fn collect_problems(
        &self,
        get_error: impl Fn(&CompiledEntry) -> Option<String>,
    ) -> Vec<RuleProblem> {
        let problems = self
            .iter_entries()
            .filter_map(|entry| Some(entry.rule.build_problem(entry.index, get_error(entry)?)));
        self.entry_problems.iter().cloned().chain(problems).collect()
    }
}
