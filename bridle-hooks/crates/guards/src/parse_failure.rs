//! The fallback check for a command line that failed to parse.

use bridle_core::config::Guards;
use bridle_core::secret::is_secret;
use bridle_shell::{NameSet, ParseError};

use super::finding::{GuardFinding, quote_truncated};

const BYPASS_KEYWORDS: [&str; 8] = [
    "--no-verify",
    "core.hooksPath",
    "HUSKY",
    "HUSKY_SKIP_HOOKS",
    "LEFTHOOK",
    "SKIP",
    ".git/hooks",
    ".husky",
];

/// Denies a command line that exceeds a parser limit. After a syntax error, requires confirmation
/// if `source` contains a guarded keyword, because the shell runs the lines before the error.
pub fn check_parse_failure(
    source: &str,
    error: ParseError,
    enabled: Guards,
) -> Option<GuardFinding> {
    let reason = format!("This command cannot be checked, because {error}");
    if !matches!(error, ParseError::Syntax(_)) {
        let hint = "Split it into simpler commands, and write long text with the Write tool.";
        return Some(GuardFinding::deny("limits", format!("{reason}."), hint));
    }
    let is_separator = |c: char| c.is_whitespace() || "'\"`;&|()<>=".contains(c);
    let words: Vec<&str> = source.split(is_separator).filter(|word| !word.is_empty()).collect();
    let has_word = |name: &str| {
        words.iter().any(|word| {
            word.strip_suffix(name).is_some_and(|it| it.is_empty() || it.ends_with('/'))
        })
    };
    let (git, commit, push, rm) =
        (has_word("git"), has_word("commit"), has_word("push"), has_word("rm"));
    let (guard, word) = words.iter().find_map(|&word| {
        let is_flag =
            |letter| word.starts_with('-') && !word.starts_with("--") && word.contains(letter);
        let is_bypass = BYPASS_KEYWORDS.iter().any(|name| {
            word.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        }) || git && commit && is_flag('n');
        let is_destructive = git
            && NameSet("--hard --force clean restore checkout drop clear -D").contains(word)
            || word == "-delete"
            || git && push && is_flag('f')
            || rm && (is_flag('r') || is_flag('R') || word == "--recursive");
        [
            ("bypass", enabled.bypass && is_bypass),
            ("destruction", enabled.destruction && is_destructive),
            ("secrets", enabled.secrets && is_secret(word)),
        ]
        .into_iter()
        .find_map(|(guard, is_match)| is_match.then_some((guard, word)))
    })?;
    let reason = format!("{reason}, and it contains {}.", quote_truncated(word));
    Some(GuardFinding::ask(guard, reason, "Correct the quoting or syntax, and run it again."))
}
