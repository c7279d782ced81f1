//! `code` checks: ast-grep patterns.
//!
//! The matches equal ast-grep's, at lower cost: a file is parsed only if it contains a pattern's
//! words, only in the blocks around those words, and once for all patterns.

mod anchor;
mod compile;
mod excerpt;
mod language;
mod lexer;
mod outline;
mod parse;
#[cfg(test)]
mod tests;
mod tokens;
mod tree;

use std::ops::Range;
use std::sync::OnceLock;

use ast_grep_core::Pattern;

use self::anchor::{Anchors, Phrases};
use self::excerpt::Excerpt;
pub(crate) use self::language::Language;
use self::parse::{OverBudget, parse};
use self::tokens::{Token, tokenize};
use self::tree::{Node, has_error};
use super::needles::Needles;
use super::text::Text;

/// Matching recurses over the pattern, so its size is bounded.
const MAX_PATTERN_LEN: usize = 2000;

#[derive(Debug)]
pub struct CodePattern {
    source: String,
    phrases: Phrases,
    pub needles: Needles,
    matchers: [OnceLock<Vec<Pattern>>; Language::ALL.len()],
}

impl CodePattern {
    pub fn parse(source: &str) -> Result<Self, String> {
        let source = source.trim();
        if source.len() > MAX_PATTERN_LEN {
            return Err(format!(
                "the `code` pattern length {} bytes exceeds the limit of {MAX_PATTERN_LEN} bytes; replace parts of it with `$$$`",
                source.len()
            ));
        }
        if tokenize(source).all(|(_, token)| matches!(token, Token::Metavariable(_))) {
            return Err(format!(
                "the `code` pattern `{source}` has only metavariables and matches every node; add literal code"
            ));
        }
        let phrases = Phrases::parse(source);
        Ok(Self {
            source: source.to_owned(),
            needles: phrases.to_needles(),
            phrases,
            matchers: Default::default(),
        })
    }

    /// Whether the pattern is a valid code fragment in `language`.
    pub fn is_valid_in(&self, language: Language) -> bool {
        !self.get_matchers(language).is_empty()
    }

    /// Whether compilation was attempted and failed for any language.
    pub fn has_failed(&self) -> bool {
        self.matchers.iter().any(|patterns| patterns.get().is_some_and(Vec::is_empty))
    }

    /// Whether `text` contains all the words of the pattern, in the same case.
    pub fn may_match(&self, text: &Text) -> bool {
        self.phrases.find_anchors(text, Language::JavaScript).is_ok()
    }

    /// Whether the pattern matches in `example`, which may be a fragment too.
    pub fn matches_example(&self, example: &str, language: Language) -> bool {
        let completed = compile::complete_example(example, language);
        find_matches(&[self], &Text::new(completed.as_deref().unwrap_or(example)), language)
            .is_ok_and(|found| found.iter().any(|spans| !spans.is_empty()))
    }

    fn get_matchers(&self, language: Language) -> &[Pattern] {
        self.matchers[language as usize]
            .get_or_init(|| compile::compile_pattern(&self.source, language))
    }
}

/// Whether `example` is valid code in `language`, or a fragment of valid code.
pub fn is_valid_example(example: &str, language: Language) -> bool {
    compile::complete_example(example, language).is_some()
}

/// For each pattern, its matches in `text`, in order.
pub fn find_matches(
    patterns: &[&CodePattern],
    text: &Text,
    language: Language,
) -> Result<Vec<Vec<Range<usize>>>, OverBudget> {
    let mut found = vec![Vec::new(); patterns.len()];
    let searches: Vec<(usize, Option<Anchors>)> = (patterns.iter().enumerate())
        .filter_map(|(index, code)| Some((index, code.phrases.find_anchors(text, language).ok()?)))
        .filter(|&(index, _)| patterns[index].is_valid_in(language))
        .collect();
    if searches.is_empty() {
        return Ok(found);
    }
    let anchors: Option<Vec<&Anchors>> =
        searches.iter().map(|(_, anchors)| anchors.as_ref()).collect();
    let excerpt =
        anchors.and_then(|anchors| Excerpt::from_anchors(&anchors, text.as_str(), language));
    let excerpt_tree = excerpt.as_ref().and_then(|excerpt| parse(&excerpt.text, language).ok());
    let (tree, excerpt) = match excerpt_tree.filter(|tree| !has_error(tree)) {
        Some(tree) => (tree, excerpt),
        None => (parse(text.as_str(), language)?, None),
    };
    let get_file_span = |node: &Node| match (&excerpt, node.range()) {
        (Some(excerpt), span) if !span.is_empty() => {
            excerpt.to_file_offset(span.start)..excerpt.to_file_offset(span.end - 1) + 1
        }
        (_, span) => span,
    };
    for (index, anchors) in searches {
        let covers_anchor = |node: &Node| {
            anchors.as_ref().is_none_or(|Anchors { offsets, .. }| {
                let span = get_file_span(node);
                offsets
                    .get(offsets.partition_point(|&offset| offset < span.start))
                    .is_some_and(|&offset| offset < span.end)
            })
        };
        let mut pending = vec![tree.root()];
        while let Some(node) = pending.pop() {
            if patterns[index].get_matchers(language).iter().any(|pattern| node.matches(pattern)) {
                found[index].push(get_file_span(&node));
            }
            pending.extend(node.children().filter(covers_anchor));
        }
        found[index].sort_by_key(|span| (span.start, span.end));
        found[index].dedup();
    }
    Ok(found)
}
