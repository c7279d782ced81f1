//! Splits a `code` pattern into words, metavariables and the rest, in any language and without a
//! grammar.

use crate::text::is_word_byte;

/// These have metavariable syntax, but are treated as literal code.
const PHP_SUPERGLOBALS: [&str; 9] = [
    "$GLOBALS",
    "$_SERVER",
    "$_GET",
    "$_POST",
    "$_FILES",
    "$_COOKIE",
    "$_SESSION",
    "$_REQUEST",
    "$_ENV",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Token<'s> {
    Word,
    /// `$A`, `$$A`, `$$$A` or `$$$`, with its name.
    Metavariable(&'s str),
    /// Any other single character.
    Other,
}

/// The tokens of `source`, each with its text. The texts concatenate to `source`.
pub(super) fn tokenize(source: &str) -> impl Iterator<Item = (&str, Token<'_>)> {
    let mut rest = source;
    std::iter::from_fn(move || {
        let first = rest.chars().next()?;
        let sigil_count = rest.bytes().take_while(|&byte| byte == b'$').count();
        let name = &rest[sigil_count
            ..sigil_count
                + rest[sigil_count..].bytes().take_while(|&byte| is_word_byte(byte)).count()];
        let lexeme = &rest[..sigil_count + name.len()];
        let is_uppercase = name.starts_with(|c: char| !c.is_ascii_digit())
            && !name.contains(|c: char| c.is_lowercase());
        let (len, token) = match sigil_count {
            0 if !name.is_empty() => (name.len(), Token::Word),
            1..=3 if lexeme == "$$$" || is_uppercase && !PHP_SUPERGLOBALS.contains(&lexeme) => {
                (lexeme.len(), Token::Metavariable(name))
            }
            _ => (first.len_utf8(), Token::Other),
        };
        let text;
        (text, rest) = rest.split_at(len);
        Some((text, token))
    })
}
