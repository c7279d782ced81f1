//! Words that could be paths.

use std::ops::Range;

use bridle_core::path::get_extension;

use super::model::{Markup, MentionKind};
use super::scanner::MentionScanner;

const MAX_PATH_BYTES: usize = 512;

/// Prefixes that denote the project root or the document's directory.
const ROOT_PREFIXES: [&str; 6] =
    ["$CLAUDE_PROJECT_DIR/", "${CLAUDE_PROJECT_DIR}/", "${CLAUDE_SKILL_DIR}/", "@/", "@", "./"];

impl<'a> MentionScanner<'a> {
    pub(super) fn scan_paths(&mut self, range: Range<usize>, markup: Markup) {
        let text = self.text;
        let needs_slash = matches!(markup, Markup::Prose | Markup::CodeBlock);
        let lines = text[range].lines().filter(|line| !needs_slash || line.contains('/'));
        for word in lines.flat_map(|line| line.split(is_separator)) {
            if word.contains('/') || !needs_slash && word.contains('.') {
                self.scan_word(word, markup);
            }
        }
    }

    /// Scans a code span with spaces, such as `docs/User Guide.md`, which may also be a command.
    pub(super) fn scan_path_with_spaces(&mut self, code: &'a str) {
        let starts_as_path = code.split(' ').next().is_some_and(|first| first.contains('/'));
        if starts_as_path && code.len() <= MAX_PATH_BYTES && get_extension(code).is_some() {
            self.push_mention(MentionKind::AmbiguousPath, code, code, Markup::CodeSpan);
        }
    }

    pub(super) fn scan_link(&mut self, range: Range<usize>, target: &str) {
        let text = self.text;
        let (link, file) = (&text[range], target.split(['#', '?']).next().unwrap_or(target));
        let is_local = (1..=MAX_PATH_BYTES).contains(&file.len())
            && !file.contains([':', '{', '<', '$', '*', '~', '@']);
        if let Some(start) = link.rfind(file).filter(|_| is_local) {
            let file = &link[start..start + file.len()];
            let kind =
                if file.starts_with('/') { MentionKind::AmbiguousPath } else { MentionKind::Path };
            self.push_mention(kind, file.trim_matches('/'), file, Markup::Link);
            if let Some(mention) = self.mentions.last_mut() {
                mention.name = mention.name.replace("%20", " ");
            }
        }
    }

    fn scan_word(&mut self, word: &'a str, markup: Markup) {
        if word.len() > MAX_PATH_BYTES || word.contains("://") || word.starts_with(['~', '-']) {
            return;
        }
        // A line number, a symbol or an anchor may follow the path.
        let reference = trim_punctuation(word.split([':', '#']).next().unwrap_or(word));
        let rooted = ROOT_PREFIXES
            .iter()
            .fold(reference, |rest, root| rest.strip_prefix(root).unwrap_or(rest));
        let (name, kind) = match rooted.find(['*', '{', '<', '$', '?', '…']).or(rooted.find("..."))
        {
            Some(offset) => (
                rooted[..offset].rsplit_once('/').map_or("", |(dir, _)| dir),
                MentionKind::AmbiguousPath,
            ),
            // In code, `@name` may be a package or an alias. In prose it is Claude Code's file
            // reference.
            None if rooted.starts_with('/')
                || reference.starts_with('@') && markup != Markup::Prose =>
            {
                (rooted, MentionKind::AmbiguousPath)
            }
            None => (rooted, MentionKind::Path),
        };
        let name = name.trim_matches('/');
        let is_path_char = |c: char| c.is_alphanumeric() || "._-/+@[]()".contains(c);
        if name.contains(char::is_alphabetic)
            && name.chars().all(is_path_char)
            && (reference.contains('/') || get_extension(name).is_some())
        {
            self.push_mention(kind, name, reference, markup);
        }
    }
}

fn is_separator(c: char) -> bool {
    let is_wide_punctuation = matches!(c, '\u{3000}'..='\u{303f}' | '\u{ff01}'..='\u{ff1f}');
    c.is_whitespace()
        || matches!(c, '"' | '\'' | '`' | ',' | ';' | '|' | '=' | '&' | '—' | '→' | '“' | '”')
        || is_wide_punctuation
}

/// Trims sentence punctuation from `word`, except for brackets that are part of a name.
fn trim_punctuation(word: &str) -> &str {
    let mut word = word.trim_end_matches(['.', '!', '?']);
    for (open, close) in [('(', ')'), ('[', ']')] {
        let (opened, closed) = (word.matches(open).count(), word.matches(close).count());
        if word.starts_with(open) && (opened > closed || word.ends_with(close)) {
            word = word[1..].strip_suffix(close).unwrap_or(&word[1..]);
        } else if closed > opened {
            word = word.trim_end_matches(close);
        }
    }
    word.trim_end_matches('.')
}
