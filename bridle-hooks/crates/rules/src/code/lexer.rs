//! A fast, approximate lexer that distinguishes brackets in code from those in strings and
//! comments.
//!
//! It can misclassify text, as in JSX. Callers fall back to a full parse if brackets are unbalanced
//! or the excerpt has a syntax error.

use std::ops::Range;

use memchr::{memchr, memmem};

use super::language::Language;
use crate::text::is_word_byte;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Lexeme {
    /// `(`, `[` or `{`, with the byte that closes it.
    Open(u8),
    Close(u8),
    /// The text of a JavaScript template literal up to and including `${`. After the matching `}`,
    /// call [`Lexer::scan_template`].
    Interpolation,
    Comment,
    LineEnd,
    /// A word, a string or an operator.
    Other,
}

pub(super) struct Lexer<'t> {
    text: &'t [u8],
    language: Language,
    offset: usize,
    /// The span of the last code lexeme, which distinguishes a JavaScript regex from a division.
    previous: Range<usize>,
}

impl<'t> Lexer<'t> {
    pub fn new(text: &'t str, language: Language) -> Self {
        Self { text: text.as_bytes(), language, offset: 0, previous: 0..0 }
    }

    /// Advances to the end of a JavaScript template literal, or past its next `${`.
    pub fn scan_template(&mut self) -> Lexeme {
        while let Some(&byte) = self.text.get(self.offset) {
            self.offset += if byte == b'\\' { 2 } else { 1 };
            if byte == b'`' {
                break;
            } else if byte == b'$' && self.get_remaining().starts_with(b"{") {
                self.offset += 1;
                return Lexeme::Interpolation;
            }
        }
        Lexeme::Other
    }

    fn get_remaining(&self) -> &'t [u8] {
        self.text.get(self.offset..).unwrap_or_default()
    }

    fn skip_past(&mut self, end: &[u8]) {
        self.offset = memmem::find(self.get_remaining(), end)
            .map_or(self.text.len(), |found| self.offset + found + end.len());
    }

    /// Skips the rest of a string that `quote` opened. If `is_single_line` is set and the line has
    /// no closing quote, `quote` was not a delimiter, and nothing is skipped.
    fn skip_string(&mut self, quote: &[u8], is_single_line: bool) {
        let mut offset = self.offset;
        while let Some(&byte) = self.text.get(offset) {
            if byte == quote[0] && self.text[offset..].starts_with(quote) {
                self.offset = offset + quote.len();
                return;
            } else if byte == b'\n' && is_single_line {
                return;
            }
            offset += if byte == b'\\' { 2 } else { 1 };
        }
        self.offset = self.text.len();
    }

    fn skip_regex(&mut self) {
        let (mut offset, mut in_class) = (self.offset, false);
        while let Some(&byte) = self.text.get(offset).filter(|&&byte| byte != b'\n') {
            offset += if byte == b'\\' { 2 } else { 1 };
            match byte {
                b'[' | b']' => in_class = byte == b'[',
                b'/' if !in_class => break,
                _ => {}
            }
        }
        self.offset = offset;
    }

    fn can_start_regex(&self) -> bool {
        let before = &self.text[..self.previous.end];
        before.last().is_none_or(|last| b"(,=:[!&|?;{".contains(last))
            || before.ends_with(b"=>")
            || before.ends_with(b"return")
    }

    fn skip_quoted(&mut self, quote: u8) {
        use Language::*;
        let (before, rest) = (&self.text[..self.offset - 1], self.get_remaining());
        let is_triple_quote = rest.starts_with(&[quote, quote]);
        match (self.language, quote) {
            (Python, _) | (Java | CSharp, b'"') if is_triple_quote && !before.ends_with(b"@") => {
                self.offset += 2;
                self.skip_string(&[quote; 3], false);
            }
            (CSharp, b'"') if before.ends_with(b"@") || before.ends_with(b"@$") => {
                self.skip_past(b"\"");
                while self.get_remaining().starts_with(b"\"") {
                    self.offset += 1;
                    self.skip_past(b"\"");
                }
            }
            (Rust, b'"') => {
                let hash_count = before.iter().rev().take_while(|&&byte| byte == b'#').count();
                match before[..before.len() - hash_count].ends_with(b"r") {
                    true => self.skip_past(&[b"\"", &before[before.len() - hash_count..]].concat()),
                    false => self.skip_string(b"\"", false),
                }
            }
            // A lifetime or a label.
            (Rust, _)
                if rest.first().is_some_and(|&byte| is_word_byte(byte))
                    && rest.get(1) != Some(&b'\'') => {}
            (language, _) => self.skip_string(&[quote], language != Php),
        }
    }

    fn skip_heredoc(&mut self) {
        let rest = self.get_remaining();
        let opening = &rest[..memchr(b'\n', rest).unwrap_or(rest.len())];
        let label: Vec<u8> = opening.iter().copied().filter(|&byte| is_word_byte(byte)).collect();
        loop {
            self.skip_past(b"\n");
            if self.get_remaining().is_empty()
                || self.get_remaining().trim_ascii_start().starts_with(&label)
            {
                return;
            }
        }
    }

    fn scan_lexeme(&mut self, byte: u8) -> Lexeme {
        use Language::*;
        let is_javascript = matches!(self.language, TypeScript | Tsx | JavaScript);
        let rest = self.get_remaining();
        match (byte, rest.first(), self.language) {
            (b'\n', ..) => return Lexeme::LineEnd,
            (b'(', ..) => return Lexeme::Open(b')'),
            (b'[', ..) => return Lexeme::Open(b']'),
            (b'{', ..) => return Lexeme::Open(b'}'),
            (b')' | b']' | b'}', ..) => return Lexeme::Close(byte),
            (b'"' | b'\'', ..) => self.skip_quoted(byte),
            (b'/', _, Python) | (b'#', Some(b'['), Php) => {}
            (b'#', _, Python | Php) | (b'/', Some(b'/'), _) => {
                self.offset += memchr(b'\n', rest).unwrap_or(rest.len());
                return Lexeme::Comment;
            }
            (b'/', Some(b'*'), _) => {
                self.offset += 1;
                self.skip_past(b"*/");
                return Lexeme::Comment;
            }
            (b'/', ..) if is_javascript && self.can_start_regex() => self.skip_regex(),
            (b'`', ..) if is_javascript => return self.scan_template(),
            (b'`', _, Go) => self.skip_past(b"`"),
            (b'\\', Some(b'\n'), Python) => self.offset += 1,
            (b'<', _, Php) if rest.starts_with(b"<<") => self.skip_heredoc(),
            (b'?', Some(b'>'), Php) => self.skip_past(b"<?"),
            _ if is_word_byte(byte) => {
                self.offset += rest.iter().take_while(|&&byte| is_word_byte(byte)).count()
            }
            _ => {}
        }
        Lexeme::Other
    }
}

impl Iterator for Lexer<'_> {
    type Item = (Lexeme, Range<usize>);

    fn next(&mut self) -> Option<Self::Item> {
        let start = self.offset
            + self
                .get_remaining()
                .iter()
                .take_while(|&&byte| byte == b' ' || byte == b'\t')
                .count();
        let byte = *self.text.get(start)?;
        self.offset = start + 1;
        let lexeme = self.scan_lexeme(byte);
        let span = start..self.offset.min(self.text.len());
        if !matches!(lexeme, Lexeme::Comment | Lexeme::LineEnd) {
            self.previous = span.clone();
        }
        Some((lexeme, span))
    }
}
