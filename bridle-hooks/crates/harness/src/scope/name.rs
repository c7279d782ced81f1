//! The part of a glob between two slashes.

use std::borrow::Cow;
use std::ops::RangeInclusive;

/// A pattern for one file or directory name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum NamePattern {
    Exact(String),
    /// `*` followed by this literal.
    Suffix(String),
    Tokens(Vec<Token>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Token {
    Literal(char),
    AnyChar,
    AnySequence,
    /// A leading `!` or `^` is a literal member: Claude Code does not support negated classes.
    Class(Vec<RangeInclusive<char>>),
}

impl NamePattern {
    /// `None` if `text` is empty, or has an unclosed class or a trailing backslash.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let is_literal = |text: &str| !text.contains(['*', '?', '[', '\\']);
        if is_literal(text) {
            return (!text.is_empty()).then(|| Self::Exact(text.to_owned()));
        }
        if is_literal(text.trim_start_matches('*')) {
            return Some(Self::Suffix(text.trim_start_matches('*').to_owned()));
        }
        let (mut tokens, mut chars) = (Vec::new(), text.chars());
        while let Some(c) = chars.next() {
            tokens.push(match c {
                '*' => Token::AnySequence,
                '?' => Token::AnyChar,
                '\\' => Token::Literal(chars.next()?),
                '[' => {
                    let (members, rest) = chars.as_str().split_once(']')?;
                    chars = rest.chars();
                    Token::Class(parse_class(members))
                }
                _ => Token::Literal(c),
            });
        }
        Some(Self::Tokens(tokens))
    }

    #[inline]
    pub(super) fn matches(&self, name: &[u8]) -> bool {
        match self {
            Self::Exact(exact) => name.eq_ignore_ascii_case(exact.as_bytes()),
            Self::Suffix(suffix) => (name.len().checked_sub(suffix.len()))
                .is_some_and(|start| name[start..].eq_ignore_ascii_case(suffix.as_bytes())),
            Self::Tokens(tokens) => str::from_utf8(name).is_ok_and(|name| {
                match_wildcards(tokens, name.chars(), |token, c| match token {
                    Token::AnySequence => None,
                    Token::AnyChar => Some(c.is_some()),
                    Token::Literal(literal) => {
                        Some(c.is_some_and(|c| c.eq_ignore_ascii_case(literal)))
                    }
                    Token::Class(ranges) => Some(c.is_some_and(|c| {
                        let cases = [c.to_ascii_lowercase(), c.to_ascii_uppercase()];
                        ranges.iter().any(|range| cases.iter().any(|c| range.contains(c)))
                    })),
                })
            }),
        }
    }
}

fn parse_class(members: &str) -> Vec<RangeInclusive<char>> {
    let members: Vec<char> = members.chars().filter(|&c| c != '\\').collect();
    let (mut ranges, mut rest) = (Vec::new(), members.as_slice());
    while let [first, others @ ..] = rest {
        let (last, after) = match others {
            ['-', last, after @ ..] => (last, after),
            _ => (first, others),
        };
        ranges.push(*first..=*last);
        rest = after;
    }
    ranges
}

/// Lowercases `text` unless it is ASCII, which is cheaper to case-fold during comparison.
pub(super) fn fold_case(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        Cow::Borrowed(text)
    } else {
        text.chars().flat_map(char::to_lowercase).collect()
    }
}

/// Matches `items` against `pattern` in O(pattern length × item count).
///
/// `match_item` returns whether a pattern element matches the next item, or `None` for a wildcard
/// that matches any sequence.
pub(super) fn match_wildcards<P, I: Iterator + Clone>(
    pattern: &[P],
    mut items: I,
    match_item: impl Fn(&P, Option<I::Item>) -> Option<bool>,
) -> bool {
    let (mut index, mut last_wildcard) = (0, None);
    loop {
        let mut after = items.clone();
        let item = after.next();
        let is_match = match pattern.get(index) {
            None if item.is_none() => return true,
            None => Some(false),
            Some(part) => match_item(part, item),
        };
        match (is_match, &mut last_wildcard) {
            (None, _) => {
                index += 1;
                last_wildcard = Some((index, items.clone()));
            }
            (Some(true), _) => (index, items) = (index + 1, after),
            // Backtrack: extend the latest wildcard by one item. Earlier wildcards never need it.
            (Some(false), Some((resume, rest))) => {
                if rest.next().is_none() {
                    return false;
                }
                (index, items) = (*resume, rest.clone());
            }
            (Some(false), None) => return false,
        }
    }
}
