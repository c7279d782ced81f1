//! Runs an entry's `bad` and `good` examples.

use bridle_shell::ShellContext;

use super::code::{CodePattern, Language, is_valid_example};
use super::command;
use super::text::Text;
use crate::compiled_entry::{CompiledEntry, Matcher};

/// One message for each failing example of `entry`, in a project with these `files`.
pub fn find_failures(entry: &CompiledEntry, files: &[String]) -> Vec<String> {
    match entry.matcher() {
        Some(Matcher::Pattern(pattern)) => check_examples(entry, |example| {
            !pattern.find_matches(&Text::decode(example.as_bytes())).is_empty()
        }),
        Some(Matcher::Code(code)) => match find_scope_languages(entry, files) {
            Some(languages) => check_in_languages(entry, code, &languages),
            None => check_in_best_language(entry, code),
        },
        Some(Matcher::Command(pattern)) => check_examples(entry, |example| {
            let commands =
                bridle_shell::parse_commands(example, &ShellContext::default()).unwrap_or_default();
            commands.iter().any(|parsed| {
                let words: Vec<_> = parsed.words.iter().map(AsRef::as_ref).collect();
                command::matches_command(pattern, &words)
            })
        }),
        Some(Matcher::Protect(globs)) => {
            check_examples(entry, |path| globs.matches(path) && entry.applies_to(path))
        }
        None => Vec::new(),
    }
}

/// The languages of the `files` that `entry` covers, unless its globs name their languages.
fn find_scope_languages(entry: &CompiledEntry, files: &[String]) -> Option<Vec<Language>> {
    if entry.entry.bad.is_empty() && entry.entry.good.is_empty() {
        return Some(Vec::new());
    }
    entry.find_named_languages().or_else(|| {
        let is_covered = |&language: &Language| {
            files
                .iter()
                .any(|path| Language::from_path(path) == Some(language) && entry.applies_to(path))
        };
        let languages: Vec<_> = Language::ALL.into_iter().filter(is_covered).collect();
        (!languages.is_empty()).then_some(languages)
    })
}

/// An example must pass in each of `languages` in which both it and the pattern are valid. If there
/// is none, it must pass in at least one language in which the pattern is valid.
fn check_in_languages(
    entry: &CompiledEntry,
    code: &CodePattern,
    languages: &[Language],
) -> Vec<String> {
    let mut failures = Vec::new();
    let candidates: Vec<_> =
        languages.iter().copied().filter(|&language| code.is_valid_in(language)).collect();
    for (example, expected) in list_examples(entry) {
        let is_failing = |language: &Language| code.matches_example(example, *language) != expected;
        let mut failing: Vec<_> = candidates
            .iter()
            .copied()
            .filter(|&language| is_valid_example(example, language))
            .collect();
        if failing.is_empty() && candidates.iter().all(is_failing) {
            failing = languages.to_vec();
        }
        let names: Vec<_> = failing.into_iter().filter(is_failing).map(Language::name).collect();
        if !names.is_empty() {
            let failure = format_failure(entry, example, expected);
            failures.push(format!("{failure} in {}", names.join(", ")));
        }
    }
    failures
}

/// If neither the globs nor the files determine a language, all examples must pass in any one.
fn check_in_best_language(entry: &CompiledEntry, code: &CodePattern) -> Vec<String> {
    let mut best: Option<Vec<String>> = None;
    for language in
        entry.list_languages().into_iter().filter(|&language| code.is_valid_in(language))
    {
        let failures = check_examples(entry, |example| code.matches_example(example, language));
        if failures.is_empty() {
            return failures;
        }
        best = best.into_iter().chain([failures]).min_by_key(Vec::len);
    }
    best.unwrap_or_default()
}

fn check_examples(entry: &CompiledEntry, is_match: impl Fn(&str) -> bool) -> Vec<String> {
    let failing = list_examples(entry).filter(|&(example, expected)| is_match(example) != expected);
    failing.map(|(example, expected)| format_failure(entry, example, expected)).collect()
}

/// Each example, and whether it is expected to match.
fn list_examples(entry: &CompiledEntry) -> impl Iterator<Item = (&str, bool)> {
    let bad = entry.entry.bad.iter().map(|example| (example.as_str(), true));
    bad.chain(entry.entry.good.iter().map(|example| (example.as_str(), false)))
}

fn format_failure(entry: &CompiledEntry, example: &str, expected: bool) -> String {
    let failure = if expected { "misses the bad" } else { "catches the good" };
    format!("`{}` {failure} example `{}`", entry.entry.check.source(), example.trim())
}
