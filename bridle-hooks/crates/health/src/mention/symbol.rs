//! Code spans that name a function, type or constant.

use bridle_core::classify::detect_language;

use super::model::{Markup, MentionKind};
use super::scanner::MentionScanner;

impl<'a> MentionScanner<'a> {
    /// Scans `name`, `name(a, b)`, `Type.method()`, `module::Type`, `<Component />` or
    /// `@decorator`.
    pub(super) fn scan_symbols(&mut self, code: &'a str) {
        let start = code.trim_start_matches("await ").trim_start_matches("new ");
        let start = start.trim_start_matches(['<', '@', '.']);
        let end = start.find(|c| !is_word_char(c) && c != '.' && c != ':').unwrap_or(start.len());
        let (chain, rest) = start.split_at(end);
        let is_call = rest.starts_with(['(', '!']);
        let has_valid_suffix = rest.is_empty() || is_call || rest.ends_with('>');
        if !has_valid_suffix || detect_language(chain).is_some() {
            return;
        }
        for name in chain.split(['.', ':']).filter(|name| name.len() >= 4) {
            let is_last = name.as_ptr().addr() + name.len() == rest.as_ptr().addr();
            // A lower-case word that is not called may be English.
            if name.contains(|c: char| c.is_ascii_uppercase() || c == '_') || is_call && is_last {
                self.push_mention(MentionKind::Symbol, name, code, Markup::CodeSpan);
            }
        }
    }
}

fn is_word_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}
