//! Reading secret files to detect and redact their content. No effect here returns that content.

mod walk;

use std::cell::LazyCell;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use bridle_core::secret::{self, REDACTED};
use bridle_guards::{LinePattern, PathLookup, Search, SearchOutcome};
use regex::bytes::{Regex, RegexBuilder};
use saga::prelude::*;

use self::walk::list_secret_candidates;
use super::files::{Access, MAX_TEXT_BYTES};

/// The timeout for all searches of one tool call. It is less than the hook's deadline.
const TIMEOUT: Duration = Duration::from_secs(10);

/// Retains the `paths` that are secret because of their content, such as an `.npmrc` with a token.
#[effect]
pub fn filter_credential_files(mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
    paths.retain(|path| read_secret(path).is_some());
    paths
}

/// Tests whether each of `searches` would print a line of a secret file.
#[effect]
pub fn evaluate_searches(searches: Vec<Search>) -> Vec<SearchOutcome> {
    let deadline = Instant::now() + TIMEOUT;
    searches.iter().map(|search| evaluate_search(search, deadline)).collect()
}

fn evaluate_search(search: &Search, deadline: Instant) -> SearchOutcome {
    let candidates = list_secret_candidates(search, deadline);
    let regex = LazyCell::new(|| search.pattern.as_ref().and_then(compile_pattern));
    let prints_line = |path: &PathBuf| match read_secret(path) {
        None => false,
        Some(SecretContent::Unreadable) => true,
        Some(SecretContent::Bytes(bytes)) => {
            // ripgrep transcodes a file that starts with a UTF-16 byte order mark.
            let is_utf16 = matches!(bytes[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
            let is_skipped = search.skips_binary && bytes.contains(&0);
            let pattern = search.pattern.as_ref().zip(regex.as_ref());
            is_utf16
                || !is_skipped
                    && pattern.is_none_or(|(pattern, regex)| selects_line(pattern, regex, &bytes))
        }
    };
    match candidates.paths.into_iter().find(prints_line) {
        Some(path) => SearchOutcome::PrintsSecret(path),
        None if candidates.timed_out => SearchOutcome::TimedOut,
        None if candidates.has_missing_root || search.has_unknown_roots => SearchOutcome::Partial,
        None => SearchOutcome::Clean,
    }
}

fn compile_pattern(pattern: &LinePattern) -> Option<Regex> {
    let mut builder = RegexBuilder::new(&pattern.regex);
    builder.case_insensitive(pattern.ignores_case).multi_line(true);
    builder.dot_matches_new_line(pattern.is_multiline).build().ok()
}

fn selects_line(pattern: &LinePattern, regex: &Regex, content: &[u8]) -> bool {
    let mut lines = content.split_inclusive(|&byte| byte == b'\n');
    // Programs differ on whether a carriage return or a byte order mark is part of a line.
    let is_selected = |line: &[u8]| {
        let line = line.trim_suffix(b"\n");
        let trimmed = line.trim_suffix(b"\r").trim_prefix(b"\xef\xbb\xbf");
        [line, trimmed].iter().any(|text| regex.is_match(text) != pattern.is_inverted)
    };
    lines.any(is_selected)
        || pattern.is_multiline && !pattern.is_inverted && regex.is_match(content)
}

enum SecretContent {
    Bytes(Vec<u8>),
    /// The file exceeds [`MAX_TEXT_BYTES`], or the hook lacks permission to read it.
    Unreadable,
}

/// The content of the regular file at `path`, or `None` if there is none or it is not secret.
fn read_secret(path: &Path) -> Option<SecretContent> {
    let name = path.to_string_lossy();
    let Ok(bytes) = Access::Anywhere.read_bytes(path, MAX_TEXT_BYTES) else {
        return path.is_file().then_some(SecretContent::Unreadable);
    };
    secret::is_secret_with_content(&name, &String::from_utf8_lossy(&bytes))
        .then_some(SecretContent::Bytes(bytes))
}

/// Redacts from `output` the lines of the secret files below `root`, and the credentials in them.
///
/// The project's programs can print these values in a format that no credential pattern matches.
pub fn redact_secret_lines(root: &Path, output: &str) -> String {
    /// A shorter text, such as `}` or `true`, also occurs in unrelated output.
    const MIN_TEXT_BYTES: usize = 6;
    let search = Search {
        directory: root.to_owned(),
        roots: vec![PathLookup { path: root.to_owned(), is_glob: false }],
        globs: ["!node_modules/", "!target/", "!site-packages/"].map(str::to_owned).into(),
        ..Search::default()
    };
    let mut output = output.to_owned();
    for path in list_secret_candidates(&search, Instant::now() + TIMEOUT).paths {
        let Some(SecretContent::Bytes(bytes)) = read_secret(&path) else { continue };
        let content = String::from_utf8_lossy(&bytes);
        let texts = content.lines().map(str::trim).chain(secret::list_credentials(&content));
        for text in texts.filter(|text| text.len() >= MIN_TEXT_BYTES) {
            if output.contains(text) {
                output = output.replace(text, REDACTED);
            }
        }
    }
    output
}
