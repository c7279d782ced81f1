//! Finds the offsets at which a `code` pattern could match, by a literal search for its words.
//!
//! Every match contains every phrase of the pattern as whole words. A file that lacks a phrase is
//! not parsed. Otherwise only the blocks around the rarest phrase are parsed.

use std::collections::HashSet;

use memchr::memmem;

use super::language::Language;
use super::tokens::{Token, tokenize};
use crate::needles::{Needle, Needles};
use crate::text::{Text, is_word_byte};

/// An identifier or a qualified name, such as `console.log`.
#[derive(Debug)]
struct Phrase {
    words: Vec<String>,
    /// Whether the phrase precedes every block of the pattern.
    precedes_blocks: bool,
}

#[derive(Debug)]
pub(super) struct Phrases {
    phrases: Vec<Phrase>,
    /// Whether a match can depend on the contents of a nested block, because the pattern has a
    /// literal block, a repeated metavariable, or a comment (which excerpts omit too).
    depends_on_braces: bool,
    depends_on_suites: bool,
}

/// Sorted byte offsets. Every match of the pattern contains at least one of them.
#[derive(Debug)]
pub(super) struct Anchors {
    pub offsets: Vec<usize>,
    pub extent: RequiredExtent,
}

/// The text around an anchor that an excerpt must retain.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum RequiredExtent {
    /// The enclosing blocks, with their other nested blocks emptied.
    Outline,
    /// The entire innermost enclosing block.
    Block,
    /// The whole file.
    File,
}

impl Phrases {
    pub fn parse(source: &str) -> Self {
        let mut phrases: Vec<Phrase> = Vec::new();
        let (mut names, mut has_repeated_name, mut precedes_blocks) = (HashSet::new(), false, true);
        let (mut gap, mut previous) = (String::new(), "");
        for (text, token) in tokenize(source) {
            match token {
                Token::Other => {
                    precedes_blocks &= !matches!(text, "{" | ":" | "\n");
                    gap.push_str(text);
                    continue;
                }
                Token::Metavariable(name) => {
                    has_repeated_name |=
                        !name.is_empty() && !name.starts_with('_') && !names.insert(name)
                }
                // In ast-grep, `$$$` can consume the keyword that follows it.
                Token::Word if previous.starts_with("$$$") && gap.trim().is_empty() => {}
                Token::Word => match phrases.last_mut() {
                    Some(last)
                        if matches!(&*gap, "." | "::" | "->") && last.ends_with(previous) =>
                    {
                        last.words.push(text.into())
                    }
                    _ => phrases.push(Phrase { words: vec![text.into()], precedes_blocks }),
                },
            }
            previous = text;
            gap.clear();
        }
        let depends_on_braces = has_repeated_name
            || has_literal_block(source)
            || source.contains("//")
            || source.contains("/*");
        Self {
            phrases,
            depends_on_braces,
            depends_on_suites: has_repeated_name || source.contains([':', '#']),
        }
    }

    /// The needles ignore case, because PHP keywords are case-insensitive.
    pub fn to_needles(&self) -> Needles {
        let words = self.phrases.iter().flat_map(|phrase| &phrase.words);
        Needles::from_groups(words.map(|word| vec![Needle::new(word.as_bytes(), true)]))
    }

    /// `Err` if the pattern cannot match in `text`. `Ok(None)` if a literal search cannot decide.
    pub fn find_anchors(
        &self,
        text: &Text,
        language: Language,
    ) -> Result<Option<Anchors>, PhraseNotFound> {
        let ignores_case = language == Language::Php;
        let Some(haystack) = (if ignores_case { text.lowercase() } else { Some(text.as_str()) })
        else {
            return Ok(None);
        };
        let depends_on_blocks = if language == Language::Python {
            self.depends_on_suites
        } else {
            self.depends_on_braces
        };
        let mut best: Option<Anchors> = None;
        for phrase in &self.phrases {
            let offsets = phrase.find_offsets(haystack.as_bytes(), ignores_case);
            offsets.first().ok_or(PhraseNotFound)?;
            let extent = match (depends_on_blocks, phrase.precedes_blocks) {
                (false, _) => RequiredExtent::Outline,
                (true, true) => RequiredExtent::Block,
                (true, false) => RequiredExtent::File,
            };
            let get_cost =
                |anchors: &Anchors| (anchors.extent == RequiredExtent::File, anchors.offsets.len());
            best = best.into_iter().chain([Anchors { offsets, extent }]).min_by_key(get_cost);
        }
        Ok(best)
    }
}

/// Whether `source` has braces other than `{ $$$ }`, which also matches an emptied block.
fn has_literal_block(source: &str) -> bool {
    let texts: Vec<&str> =
        tokenize(source).map(|(text, _)| text).filter(|text| !text.trim().is_empty()).collect();
    (0..texts.len()).any(|index| match texts[index..] {
        ["{", any, "}", ..] => !any.starts_with("$$$"),
        _ => texts[index] == "{",
    })
}

/// The text lacks a phrase of the pattern.
#[derive(Debug)]
pub(super) struct PhraseNotFound;

impl Phrase {
    fn ends_with(&self, word: &str) -> bool {
        self.words.last().is_some_and(|last| last == word)
    }

    fn find_offsets(&self, text: &[u8], ignores_case: bool) -> Vec<usize> {
        let words: Vec<_> = self
            .words
            .iter()
            .map(|word| Needle::new(word.as_bytes(), ignores_case).bytes)
            .collect();
        let starts_word = |index: &usize| *index == 0 || !is_word_byte(text[index - 1]);
        memmem::find_iter(text, &words[0])
            .filter(starts_word)
            .filter(|&index| starts_with_words(&text[index..], &words))
            .collect()
    }
}

/// Whether `text` starts with the sequence `words`. Returns `true` if a comment may separate them.
fn starts_with_words(mut text: &[u8], words: &[Vec<u8>]) -> bool {
    for word in words {
        let (gap, rest) =
            text.split_at(text.iter().take_while(|&&byte| !is_word_byte(byte)).count());
        if gap.contains(&b'/') || gap.contains(&b'#') {
            return true;
        }
        match rest.strip_prefix(word.as_slice()) {
            Some(rest) if !rest.first().is_some_and(|&next| is_word_byte(next)) => text = rest,
            _ => return false,
        }
    }
    true
}
