//! Classifies commit messages, plain or Conventional Commits, by kind of rework.

use std::sync::LazyLock;

use regex::{Regex, RegexBuilder};
use serde::Serialize;

use crate::services::lessons::extract_title;

fn compile_regex(source: &str) -> Regex {
    RegexBuilder::new(source)
        .case_insensitive(true)
        .unicode(false)
        .build()
        .expect("a built-in regex is valid")
}

static REVERT: LazyLock<Regex> = LazyLock::new(|| {
    compile_regex(
        r"^((partial|partially|temporarily) )?(revert(s|ed|ing)?|roll(s|ed|ing)? ?back|back(s|ed)? ?out|undo)\b",
    )
});
static REVIEW: LazyLock<Regex> = LazyLock::new(|| {
    compile_regex(
        r"(?x) \b(address|appl(y|i)|incorporat|respond|resolv)\w*(\ \w+){0,3}\ (review(er)?s?|feedback|comments|suggestions?|nits?)\b
        | \b(review(er)?s?|pr|mr|cr)[\ -](feedback|comments|fix(es|ups?)?|suggestions?|findings|remarks|nits?)\b
        | \b(per|after|following|(requested|suggested|noted|found|raised)\ (in|by|during))\ (the\ )?(code\ |pr\ )?review(er)?s?\b
        | \b(requested\ changes|changes\ requested)\b | ^(nits?|nitpicks?|review)(:|$) | ^code\ review\b",
    )
});
static FIX: LazyLock<Regex> = LazyLock::new(|| {
    compile_regex(
        r"^((hot|bug|quick|small|minor|another)[ -]?)?(fix(e[sd]|ing|up)?|correct(s|ed)?|repair(s|ed)?|resolve[sd]?|prevent(s|ed)?|unbreak|oops|forgot)\b|\b(bugfix|hotfix|regression)\b|\bfix(es|ed)?$",
    )
});
static CHECKS: LazyLock<Regex> = LazyLock::new(|| {
    compile_regex(
        r"(?x) ^(fix\w*|appease|satisfy|make|run|apply)\ (\w+\ ){0,2}(lint(er|ing|s)?|clippy|eslint|ruff|rubocop|flake8|mypy|prettier|(rust|go|cargo\ )fmt|formatting|type[\ -]?(check(s|ing)?|errors?))(\ (errors?|warnings?|issues?|failures?|happy|offenses?|in|on|for)\b|$)
        | ^(lint(ing)?|clippy|formatting)(\ fix(es)?|\ errors?)?$",
    )
});
static TRIVIAL: LazyLock<Regex> = LazyLock::new(|| {
    compile_regex(
        r"\b(typos?|spelling|merge conflicts?|changelog|readme)\b|^(bump|(update|upgrade) dependenc)",
    )
});

/// One commit of the analyzed history.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Commit {
    /// The abbreviated hash.
    pub id: String,
    pub subject: String,
    #[serde(skip)]
    pub body: String,
    /// The paths that the commit changed.
    #[serde(skip)]
    pub files: Vec<String>,
}

/// The kind of rework in a commit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ReworkKind {
    Revert,
    /// A response to a code review.
    Review,
    /// A change that only satisfies a linter, formatter or type checker.
    Checks,
    Fix,
}

/// A commit that reverts or corrects earlier work.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rework<'a> {
    pub commit: &'a Commit,
    pub kind: ReworkKind,
    /// The `auth` of `fix(auth): ...` or of `auth: fix ...`.
    pub scope: Option<&'a str>,
    /// The problem that the message describes, without type and scope prefixes.
    pub summary: String,
}

impl<'a> Rework<'a> {
    /// Selects the rework in `commits`. A revert of a revert is excluded.
    pub fn find_all(commits: &'a [Commit]) -> Vec<Self> {
        commits
            .iter()
            .filter(|commit| !commit.files.is_empty())
            .filter_map(Self::from_commit)
            .collect()
    }

    fn from_commit(commit: &'a Commit) -> Option<Self> {
        let CommitSubject { kind, scope, description } = CommitSubject::parse(&commit.subject);
        let labelled = format!("{kind}: {description}");
        let is_match =
            |pattern: &Regex| pattern.is_match(description) || pattern.is_match(&labelled);
        let is_new_work = ["feat", "feature", "docs", "release"]
            .iter()
            .any(|name| kind.eq_ignore_ascii_case(name));
        // A squashed branch lists its commits in the body.
        let mut items = commit.body.lines().map(|line| line.trim_start_matches(['*', '-', ' ']));
        let (signal, summary) = if description.starts_with("Revert \"Revert ")
            || description.starts_with("Reapply ")
        {
            return None;
        } else if (is_match(&REVERT) && !is_new_work)
            || commit.body.contains("This reverts commit ")
        {
            (ReworkKind::Revert, summarize_revert(description, &commit.body))
        } else if is_match(&REVIEW) && !is_new_work {
            (ReworkKind::Review, append_reason(description, &commit.body))
        } else if is_match(&CHECKS)
            || (FIX.is_match(kind) && CHECKS.is_match(&format!("fix {description}")))
        {
            (ReworkKind::Checks, description.to_owned())
        } else if (FIX.is_match(kind) || FIX.is_match(description) || commit.subject.contains('🐛'))
            && !is_new_work
            && !TRIVIAL.is_match(description)
            && scope.is_none_or(|scope| !scope.starts_with("deps"))
        {
            (ReworkKind::Fix, description.to_owned())
        } else {
            (ReworkKind::Review, items.find(|item| REVIEW.is_match(item))?.to_owned())
        };
        Some(Self { commit, kind: signal, scope, summary })
    }
}

/// Removes the @mentions, and the words that only mark `text` as a fix, revert or review response.
pub(super) fn strip_labels(text: &str) -> String {
    let text = text.split(' ').filter(|word| !word.starts_with('@')).collect::<Vec<_>>().join(" ");
    let remove_label =
        |text: String, label: &&LazyLock<Regex>| label.replace_all(&text, " ").into_owned();
    [&REVIEW, &REVERT, &FIX].iter().fold(text, remove_label)
}

struct CommitSubject<'a> {
    kind: &'a str,
    scope: Option<&'a str>,
    description: &'a str,
}

impl<'a> CommitSubject<'a> {
    /// Strips emoji, `[tags]`, ticket numbers, `type(scope):` or `area:`, and a trailing `(#12)`.
    fn parse(subject: &'a str) -> Self {
        const KINDS: [&str; 13] = [
            "feat", "chore", "docs", "test", "refactor", "style", "perf", "build", "ci", "revert",
            "review", "nit", "release",
        ];
        let is_ticket = |word: &str| {
            word.contains(['-', '#'])
                && word.trim_end_matches(':').ends_with(|c: char| c.is_ascii_digit())
        };
        let mut parsed = Self { kind: "", scope: None, description: subject.trim() };
        while let Some((first, rest)) = parsed.description.split_once(' ') {
            let label = (first.strip_suffix(':').or_else(|| first.strip_suffix('!')))
                .or_else(|| first.strip_prefix('[')?.strip_suffix(']'))
                .map(|label| label.trim_matches([':', '!']));
            match label.map(|label| label.split_once('(').unwrap_or((label, ""))) {
                _ if is_ticket(first.trim_matches(['[', ']']))
                    || !first.contains(char::is_alphanumeric) => {}
                Some((kind, scope)) if !scope.is_empty() => {
                    (parsed.kind, parsed.scope) = (kind, Some(scope.trim_end_matches(')')))
                }
                Some(("bug", _)) => parsed.kind = "fix",
                Some((kind, _))
                    if FIX.is_match(kind)
                        || KINDS.iter().any(|known| known.eq_ignore_ascii_case(kind)) =>
                {
                    parsed.kind = kind
                }
                Some((area, _)) => parsed.scope = Some(area),
                None => break,
            }
            parsed.description = rest.trim_start();
        }
        if let Some((description, _)) =
            parsed.description.rsplit_once(" (#").filter(|_| parsed.description.ends_with(')'))
        {
            parsed.description = description;
        }
        parsed
    }
}

fn summarize_revert(description: &str, body: &str) -> String {
    let reverted_subject = description
        .strip_prefix("Revert \"")
        .map_or(description, |quoted| quoted.trim_end_matches('"'));
    append_reason(reverted_subject, body)
}

/// Appends to `description` the first sentence of `body` that is not git boilerplate or a trailer.
fn append_reason(description: &str, body: &str) -> String {
    let is_trailer = |line: &str| {
        line.split_once(": ").is_some_and(|(key, _)| key.contains('-') && !key.contains(' '))
    };
    let is_boilerplate = |text: &str| {
        text.starts_with("This reverts commit")
            || text.starts_with("Reverts ")
            || text.starts_with('#')
    };
    let reason = (body.split("\n\n"))
        .map(|paragraph| paragraph.trim().trim_start_matches(['*', '-', ' ']))
        .find(|text| !text.is_empty() && !is_boilerplate(text) && !is_trailer(text));
    match reason.map(extract_title) {
        Some(reason) if reason != description => format!("{description}: {reason}"),
        _ => description.to_owned(),
    }
}
