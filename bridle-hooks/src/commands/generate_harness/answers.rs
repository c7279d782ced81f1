//! Facts that the user supplies by flag or prompt. They override detected facts, and are saved in
//! the lock.

use bridle_core::config::{self, Check, CheckKind, Config};
use bridle_core::error::{Error, ErrorKind, Result};
use bridle_detect::{Fact, Facts, sanitize_line};
use serde::{Deserialize, Serialize};

use crate::io::prompt::question::{Answer, Question};

const SOURCE: &str = "given by you";

/// Facts supplied by the user. An empty string omits that fact.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default, rename_all = "kebab-case")]
#[command(next_help_heading = "Facts (each replaces what was detected; '' omits it)")]
pub struct Answers {
    /// The project's name
    #[arg(long)]
    pub name: Option<String>,
    /// What the project is, in one sentence
    #[arg(long, value_name = "TEXT")]
    pub description: Option<String>,
    /// The branch that work is merged into
    #[arg(long, value_name = "BRANCH")]
    pub base_branch: Option<String>,
    /// The command that lints the project
    #[arg(long, value_name = "COMMAND")]
    pub lint: Option<String>,
    /// The command that type-checks the project
    #[arg(long, value_name = "COMMAND")]
    pub typecheck: Option<String>,
    /// The command that runs the tests
    #[arg(long, value_name = "COMMAND")]
    pub test: Option<String>,
}

impl Answers {
    pub(super) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Fills each unset field from `saved`.
    pub fn with_defaults(self, saved: Self) -> Self {
        Self {
            name: self.name.or(saved.name),
            description: self.description.or(saved.description),
            base_branch: self.base_branch.or(saved.base_branch),
            lint: self.lint.or(saved.lint),
            typecheck: self.typecheck.or(saved.typecheck),
            test: self.test.or(saved.test),
        }
    }

    /// Rejects a flag that the user's bridle.toml would silently override.
    pub fn reject_overridden_flags(&self, config: Option<&Config>) -> Result<()> {
        let sets_checks =
            [&self.lint, &self.typecheck, &self.test].iter().any(|flag| flag.is_some());
        let is_overridden = |config: &Config| {
            (sets_checks && !config.checks.is_empty())
                || (self.base_branch.is_some() && config.base_branch.is_some())
        };
        if config.is_some_and(is_overridden) {
            let path = config::PATH;
            return Err(Error::new(
                ErrorKind::Usage,
                format!("{path} is user-modified, and its values would override these flags"),
                format!("Edit that file, or replace it with --overwrite {path}."),
            ));
        }
        Ok(())
    }

    /// Builds optional questions for the facts that are neither detected nor supplied. Many stacks
    /// have no type checker, so there is no question for `--typecheck`.
    pub fn build_questions(&self, facts: &Facts) -> Vec<Question> {
        let lacks_check = |kind| !facts.checks.iter().any(|check| check.value.kind == kind);
        let candidates = [
            (
                self.description.is_none() && facts.description.is_none(),
                "What is this project, in one sentence?",
                "--description",
            ),
            (
                self.lint.is_none() && lacks_check(CheckKind::Lint),
                "Which command lints it?",
                "--lint",
            ),
            (
                self.test.is_none() && lacks_check(CheckKind::Test),
                "Which command runs its tests?",
                "--test",
            ),
        ];
        let build_question = |prompt, flag| {
            Question::text(format!("{prompt} (leave empty to skip)"), flag).with_default("")
        };
        candidates
            .into_iter()
            .filter(|(is_missing, ..)| *is_missing)
            .map(|(_, prompt, flag)| build_question(prompt, flag))
            .collect()
    }

    /// Stores the `answers` to the `questions` from [`Answers::build_questions`].
    pub fn store_answers(&mut self, questions: &[Question], answers: Vec<Answer>) {
        for (question, answer) in questions.iter().zip(answers) {
            let field = match question.flag.as_str() {
                "--description" => &mut self.description,
                "--lint" => &mut self.lint,
                _ => &mut self.test,
            };
            *field = Some(answer.into_text()).filter(|text| !text.trim().is_empty());
        }
    }

    /// Overrides `facts` with these answers and then with `config`, the user's bridle.toml, which
    /// `check` uses. A fact's source is bridle.toml only if that file changes its value.
    pub fn override_facts(&self, mut facts: Facts, config: Option<&Config>) -> Facts {
        let parse_answer = |answer: &Option<String>| {
            answer.as_deref().map(|text| {
                Some(Fact::<String>::new(sanitize_line(text), SOURCE))
                    .filter(|fact| !fact.value.is_empty())
            })
        };
        facts.name = parse_answer(&self.name).flatten().unwrap_or(facts.name);
        facts.description = parse_answer(&self.description).unwrap_or(facts.description);
        facts.base_branch = parse_answer(&self.base_branch).unwrap_or(facts.base_branch);
        for (kind, command) in [
            (CheckKind::Lint, &self.lint),
            (CheckKind::Typecheck, &self.typecheck),
            (CheckKind::Test, &self.test),
        ] {
            let Some(run) = command.as_deref().map(str::trim) else { continue };
            facts.checks.retain(|check| check.value.kind != kind);
            let check = Check { kind, run: run.to_owned(), dir: None, paths: Vec::new() };
            facts.checks.extend((!run.is_empty()).then(|| Fact::new(check, SOURCE)));
        }
        facts.checks.sort_by_key(|check| check.value.kind);
        if let Some(config) = config {
            facts.base_branch = config
                .base_branch
                .as_deref()
                .filter(|branch| {
                    facts.base_branch.as_ref().is_none_or(|fact| fact.value != *branch)
                })
                .map(|branch| Fact::new(branch, config::PATH))
                .or(facts.base_branch);
            let is_unchanged = config.checks.iter().eq(facts.checks.iter().map(|fact| &fact.value));
            if !config.checks.is_empty() && !is_unchanged {
                facts.checks = config
                    .checks
                    .iter()
                    .map(|check| Fact::new(check.clone(), config::PATH))
                    .collect();
            }
        }
        facts
    }
}
