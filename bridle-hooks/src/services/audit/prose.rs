//! Builds the agent tasks for prose-only rules, which a scan cannot check.
//!
//! An agent cannot read a large project, so each rule is checked on a sample of its files, and the
//! sample size is reported.

use std::cmp::Reverse;

use bridle_core::secret::is_secret;
use bridle_harness::Rule;
use bridle_rules::parse_entries;
use serde::Serialize;

use super::churn::Churn;
use crate::services::agent::task::{Task, format_code_block};
use crate::services::review;

/// Review accuracy drops as the file list grows.
const MAX_FILES_PER_TASK: usize = 20;
/// Suffixes of generated and binary files.
const NON_SOURCE_SUFFIXES: &str = ".lock -lock.json -lock.yaml .sum .snap .map .min.js .min.css .png .jpg \
    .jpeg .gif .webp .ico .svg .pdf .woff .woff2 .ttf .zip .gz .jar";

/// The rules that have a body and no `enforce:` entry.
pub fn filter_prose_only(rules: &[Rule]) -> Vec<&Rule> {
    rules
        .iter()
        .filter(|rule| parse_entries(rule).is_empty() && !rule.body().trim().is_empty())
        .collect()
}

/// The fraction of one rule's files that agents reviewed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct RuleCoverage {
    pub rule: String,
    /// The number of files in tasks that returned a result.
    #[serde(rename = "judged")]
    pub reviewed: usize,
    /// The number of files that the rule applies to.
    pub in_scope: usize,
}

/// The review tasks for the prose-only rules, and the file count of each task.
#[derive(Debug, Default)]
pub struct ProseSample {
    /// Each task is labeled with its rule's name.
    pub tasks: Vec<Task>,
    /// For each task, the index of its rule in `coverage` and the number of its files.
    task_sizes: Vec<(usize, usize)>,
    coverage: Vec<RuleCoverage>,
}

impl ProseSample {
    /// Selects, for each prose-only rule, up to `sample_size` of the `files` in its scope, by
    /// descending `churn`.
    pub fn new(rules: &[Rule], files: &[String], churn: &Churn, sample_size: usize) -> Self {
        let mut files: Vec<&str> =
            files.iter().map(String::as_str).filter(|path| is_source(path)).collect();
        // At equal churn, files in subdirectories come first: root files and dotfiles are usually
        // configuration.
        files.sort_by_key(|&path| {
            (Reverse(churn.get(path)), !path.contains('/'), path.starts_with('.'))
        });
        let mut sample = Self::default();
        // The mode rule governs interaction with the user, so no file can violate it.
        for rule in filter_prose_only(rules).into_iter().filter(|rule| rule.name != "bridle-mode") {
            let in_scope: Vec<&str> =
                files.iter().copied().filter(|path| rule.scope.matches(path)).collect();
            let file_count = in_scope.len();
            let mut omission = (file_count > sample_size).then(|| {
                format!(
                    "{} of {file_count} files in scope; raise --sample",
                    file_count - sample_size
                )
            });
            for batch in in_scope[..sample_size.min(file_count)].chunks(MAX_FILES_PER_TASK) {
                sample.task_sizes.push((sample.coverage.len(), batch.len()));
                sample.tasks.push(create_rule_task(rule, batch).with_omissions(omission.take()));
            }
            let rule = rule.name.clone();
            sample.coverage.push(RuleCoverage { rule, reviewed: 0, in_scope: file_count });
        }
        sample
    }

    /// Computes the coverage. `answered` is, for each task, whether it returned a result.
    pub fn into_coverage(mut self, answered: impl IntoIterator<Item = bool>) -> Vec<RuleCoverage> {
        for ((rule_index, file_count), _) in
            self.task_sizes.into_iter().zip(answered).filter(|&(_, answered)| answered)
        {
            self.coverage[rule_index].reviewed += file_count;
        }
        self.coverage
    }
}

fn is_source(path: &str) -> bool {
    let is_harness = path.split('/').any(|component| component == ".claude");
    !is_harness
        && !NON_SOURCE_SUFFIXES.split(' ').any(|suffix| path.ends_with(suffix))
        && !is_secret(path)
}

fn create_rule_task(rule: &Rule, files: &[&str]) -> Task {
    let text = format_code_block("markdown", rule.body());
    let instructions = format!(
        "Find the locations where these files violate one of the project's rules.\n\n\
         The rule is `{}`:\n\n{text}\n\nThe files:\n\n{}\n\n\
         Read each of them, and report only on them. Apply only this rule, as it is written: other defects, and \
         code that you would merely write differently, are not findings. Say in each message which part of the rule is \
         broken. If the rule is about how to work rather than about what files hold, report nothing and read nothing.",
        rule.name,
        format_code_block("text", &files.join("\n")),
    );
    review::create_task(&rule.name, instructions)
}

#[cfg(test)]
mod tests {
    use bridle_rules::fixtures::create_logging_rule;

    use super::*;

    #[test]
    fn samples_source_files_by_churn_and_counts_only_successful_tasks() {
        let names = Rule::parse(
            Rule::build_path("names"),
            "---\npaths: 'src/**'\n---\nNo abbreviations.\n",
        );
        let mut files: Vec<_> = (0..50).map(|n| format!("src/{n}.ts")).collect();
        files.extend(["src/.env", "src/logo.png", "docs/a.md"].map(String::from));
        let churn = Churn::from([("src/49.ts".into(), 3), ("src/.env".into(), 9)]);
        let sample = ProseSample::new(&[create_logging_rule(), names], &files, &churn, 30);
        let prompt = &sample.tasks[0].prompt;
        assert!(prompt.contains("No abbreviations."), "{prompt}");
        assert!(prompt.contains("text\nsrc/49.ts\nsrc/0.ts"), "{prompt}");
        assert_eq!(sample.tasks.len(), 2);
        assert_eq!(
            sample.into_coverage([false, true]),
            [RuleCoverage { rule: "names".into(), reviewed: 10, in_scope: 50 }]
        );
    }
}
