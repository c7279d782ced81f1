//! File content normalized for checks: UTF-8, without a byte-order mark, with `\n` line endings.
//!
//! Decoding never adds or removes a line, so line numbers match the file on disk.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Range;

use bridle_core::hash::compute_hash;
use memchr::{memchr, memmem, memrchr};

/// Decoded text.
#[derive(Debug)]
pub struct Text<'a> {
    text: Cow<'a, str>,
    lowercase: OnceCell<Option<String>>,
}

impl<'a> Text<'a> {
    /// Decodes UTF-8, or UTF-16 with a byte-order mark. Invalid bytes become U+FFFD.
    pub fn decode(bytes: &'a [u8]) -> Self {
        let (mut text, ..) = encoding_rs::UTF_8.decode(bytes);
        if memchr(b'\r', text.as_bytes()).is_some() {
            text = text.replace("\r\n", "\n").into();
        }
        Self { text, lowercase: OnceCell::new() }
    }

    /// Whether a file that starts with `bytes` is binary. As in git and ripgrep, a NUL decides.
    pub fn is_binary(bytes: &[u8]) -> bool {
        let utf16 = matches!(bytes, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]);
        !utf16 && memchr(0, bytes).is_some()
    }

    pub(crate) fn new(text: &'a str) -> Self {
        Self { text: text.into(), lowercase: OnceCell::new() }
    }

    /// The decoded text.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// A hash of each line, ignoring leading and trailing whitespace.
    pub fn hash_lines(&self) -> Vec<u32> {
        self.text.lines().map(|line| compute_hash(line.trim()) as u32).collect()
    }

    /// The text in ASCII lowercase, with unchanged offsets. `None` if it contains the Kelvin sign
    /// or the long s, the two non-ASCII characters that Unicode case-folds to ASCII letters.
    pub(crate) fn lowercase(&self) -> Option<&str> {
        let contains_letter =
            |letter: &str| memmem::find(self.text.as_bytes(), letter.as_bytes()).is_some();
        let fold = || {
            (!contains_letter("\u{212A}") && !contains_letter("\u{17F}"))
                .then(|| self.text.to_ascii_lowercase())
        };
        self.lowercase.get_or_init(fold).as_deref()
    }

    /// The byte range of the line that contains `offset`, without its line ending.
    pub(crate) fn find_line(&self, offset: usize) -> Range<usize> {
        let (before, after) = self.text.as_bytes().split_at(offset);
        memrchr(b'\n', before).map_or(0, |end| end + 1)
            ..offset + memchr(b'\n', after).unwrap_or(after.len())
    }

    /// The lines that differ from `before`, plus the next line, whose suppression may have changed.
    pub(crate) fn slice_changed_lines(&self, before: &Text) -> Text<'_> {
        let (old, new) = (before.text.as_bytes(), self.text.as_bytes());
        let prefix_len = old.iter().zip(new).take_while(|(old, new)| old == new).count();
        let suffixes = old[prefix_len..].iter().rev().zip(new[prefix_len..].iter().rev());
        let suffix_len = suffixes.take_while(|(old, new)| old == new).count();
        let next_line = new.len().min(self.find_line(new.len() - suffix_len).end + 1);
        Text::new(
            &self.text[self.find_line(prefix_len).start
                ..new.len().min(self.find_line(next_line).end + 1)],
        )
    }
}

/// Whether `byte` can be part of an identifier in every supported language.
pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// The runs of letters, digits and underscores in `text`.
pub fn split_words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}
