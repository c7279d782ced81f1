//! Words: quoting, variables and substitutions.

use std::mem;

use compact_str::CompactString;

use super::{ParseResult, Parser, is_word_terminator};
use crate::error::{ParseError, increment_depth};
use crate::syntax::{RawWord, Script, WordPart, scan_identifier};

/// The lookahead in bytes for the `))` that distinguishes arithmetic from two subshells. Without a
/// limit, a sequence of unbalanced `((` would take quadratic time.
const ARITHMETIC_LOOKAHEAD: usize = 256;

fn push_quoted(word: &mut Vec<WordPart>, text: &str) {
    match word.last_mut() {
        Some(WordPart::Quoted(last)) => last.push_str(text),
        _ => word.push(WordPart::Quoted(text.into())),
    }
}

impl Parser<'_> {
    /// Parses a word, if one starts at the current position.
    pub(super) fn parse_word(&mut self) -> ParseResult<Option<RawWord>> {
        Ok(self.parse_word_parts()?.map(RawWord::from))
    }

    pub(super) fn parse_word_parts(&mut self) -> ParseResult<Option<Vec<WordPart>>> {
        let mut word = Vec::with_capacity(1);
        loop {
            self.parse_parts_until(&mut word, false, is_word_terminator)?;
            let glob_operator = matches!(
                word.last(),
                Some(WordPart::Unquoted(text)) if text.ends_with(['!', '@', '?', '*', '+'])
            );
            if self.eat_token("<(") || self.eat_token(">(") {
                word.push(WordPart::Process(self.parse_substitution()?));
            } else if glob_operator && self.eat_token("(") {
                let inner = self.parse_enclosed(")")?;
                match (word.last_mut(), inner.as_slice()) {
                    // `!(name)` matches all but a few names, so it is approximated by `*`.
                    (Some(WordPart::Unquoted(text)), [WordPart::Unquoted(excluded)])
                        if text.ends_with('!') && !excluded.contains('*') =>
                    {
                        text.pop();
                        text.push('*');
                    }
                    _ => word.push(WordPart::Opaque(inner.into())),
                }
            } else {
                return Ok((!word.is_empty()).then_some(word));
            }
        }
    }

    /// Appends parts to `word` up to the first unquoted character that satisfies `stop`.
    fn parse_parts_until(
        &mut self,
        word: &mut Vec<WordPart>,
        quoted: bool,
        stop: fn(char) -> bool,
    ) -> ParseResult<()> {
        loop {
            let text = self.take_until(|c| stop(c) || matches!(c, '\\' | '\'' | '"' | '$' | '`'));
            match word.last_mut() {
                Some(WordPart::Unquoted(last)) => last.push_str(text),
                _ if text.is_empty() => {}
                _ => word.push(WordPart::Unquoted(text.into())),
            }
            if self.eat_continuation() {
                continue;
            }
            if self.eat_token("\\") {
                push_quoted(word, self.take_char());
            } else if self.eat_token("'") {
                push_quoted(word, self.take_until(|c| c == '\''));
                self.expect_token("'")?;
            } else if self.eat_token("$'") {
                push_quoted(word, &self.parse_ansi_c_string()?);
            } else if self.eat_token("\"") || self.eat_token("$\"") {
                self.parse_interpolated(word, true)?;
                self.expect_token("\"")?;
            } else if !self.parse_expansion(word, quoted)? {
                return Ok(());
            }
        }
    }

    /// Parses the parts up to `closing_token`, one nesting level deeper.
    fn parse_enclosed(&mut self, closing_token: &'static str) -> ParseResult<Vec<WordPart>> {
        let stop: fn(char) -> bool = if closing_token == "}" { |c| c == '}' } else { |c| c == ')' };
        let mut word = Vec::new();
        self.with_nesting(|parser| parser.parse_parts_until(&mut word, true, stop))?;
        self.expect_token(closing_token)?;
        Ok(word)
    }

    /// Parses `text` as the body of an unquoted here-document.
    pub(super) fn parse_expansions(&self, text: &str) -> ParseResult<Vec<WordPart>> {
        let mut word = Vec::new();
        Parser::new(text, self.depth).parse_interpolated(&mut word, false)?;
        Ok(word)
    }

    /// Parses text in which only `$`, backticks and backslashes are special.
    fn parse_interpolated(&mut self, word: &mut Vec<WordPart>, in_quotes: bool) -> ParseResult<()> {
        let is_closing_quote = |c| in_quotes && c == '"';
        loop {
            let text = self.take_until(|c| is_closing_quote(c) || matches!(c, '\\' | '$' | '`'));
            // `""` needs an empty part to count as a word.
            if !text.is_empty() || word.is_empty() && self.rest.starts_with(is_closing_quote) {
                push_quoted(word, text);
            }
            if self.eat_continuation() {
                continue;
            }
            if self.eat_token("\\") {
                let escapes =
                    self.rest.starts_with(|c| is_closing_quote(c) || matches!(c, '\\' | '$' | '`'));
                push_quoted(word, if escapes { self.take_char() } else { "\\" });
            } else if !self.parse_expansion(word, true)? {
                return Ok(());
            }
        }
    }

    /// Parses the rest of `$'...'`.
    fn parse_ansi_c_string(&mut self) -> ParseResult<String> {
        let mut text = String::new();
        loop {
            text.push_str(self.take_until(|c| c == '\\' || c == '\''));
            if !self.eat_token("\\") {
                return self.expect_token("'").map(|()| text);
            }
            match self.take_char() {
                "n" => text.push('\n'),
                "t" => text.push('\t'),
                literal @ ("\\" | "'" | "\"") => text.push_str(literal),
                other => text.extend(["\\", other]),
            }
        }
    }

    /// Appends a `$` or backtick expansion to `word`. Returns `false` if none starts here.
    fn parse_expansion(&mut self, word: &mut Vec<WordPart>, quoted: bool) -> ParseResult<bool> {
        let part = if self.eat_token("`") {
            WordPart::Substitution { script: self.parse_backticks()?, quoted }
        } else if !self.eat_token("$") {
            return Ok(false);
        } else if let Some(expression) = self.parse_arithmetic()? {
            WordPart::Opaque(expression.into())
        } else if self.eat_token("(") {
            WordPart::Substitution { script: self.parse_substitution()?, quoted }
        } else if self.eat_token("{") {
            self.parse_parameter(quoted)?
        } else {
            match self.parse_variable_name() {
                name if name.is_empty() => WordPart::Quoted("$".into()),
                name => WordPart::Variable { name, quoted, default: None },
            }
        };
        word.push(part);
        Ok(true)
    }

    fn parse_variable_name(&mut self) -> CompactString {
        let special = self.rest.starts_with(['@', '*', '#', '?', '$', '!']);
        self.take_bytes(if special { 1 } else { scan_identifier(self.rest) }).into()
    }

    /// Parses the rest of `${...}`.
    fn parse_parameter(&mut self, quoted: bool) -> ParseResult<WordPart> {
        let name = self.parse_variable_name();
        _ = self.eat_token("[@]") || self.eat_token("[*]");
        if self.eat_token("}") {
            return Ok(WordPart::Variable { name, quoted, default: None });
        }
        let has_default = [":-", ":=", "-", "="].iter().any(|operator| self.eat_token(operator));
        let yields_value = has_default
            || self.eat_token(":?")
            || self.eat_token("?")
            || self.rest.starts_with("%/}");
        let mut inner = self.parse_enclosed("}")?;
        if inner.is_empty() {
            push_quoted(&mut inner, "");
        }
        Ok(if yields_value {
            WordPart::Variable {
                name,
                quoted,
                default: has_default.then(|| Box::new(inner.into())),
            }
        } else {
            WordPart::Opaque(inner.into())
        })
    }

    /// Parses the rest of `$(...)`. Pending here-documents are deferred until after it.
    fn parse_substitution(&mut self) -> ParseResult<Script> {
        let pending = mem::take(&mut self.pending_heredocs);
        let outer = mem::replace(&mut self.in_substitution, true);
        let script = self.parse_block(")");
        (self.pending_heredocs, self.in_substitution) = (pending, outer);
        script
    }

    fn parse_backticks(&mut self) -> ParseResult<Script> {
        let mut source = String::new();
        loop {
            source.push_str(self.take_until(|c| c == '\\' || c == '`'));
            if !self.eat_token("\\") {
                break;
            }
            let escapes = self.rest.starts_with(['\\', '`', '$']);
            source.push_str(if escapes { self.take_char() } else { "\\" });
        }
        self.expect_token("`")?;
        // Bash parses backticks only at execution time, and continues after a syntax error.
        match super::parse_script(&source, increment_depth(self.depth)?) {
            Err(ParseError::Syntax(_)) => Ok(Script::default()),
            parsed => parsed,
        }
    }

    /// Parses `((...))`, if it starts at the current position.
    pub(super) fn parse_arithmetic(&mut self) -> ParseResult<Option<Vec<WordPart>>> {
        let Some(inner) = self.rest.strip_prefix("((") else { return Ok(None) };
        let mut open = 1;
        let close = inner.bytes().take(ARITHMETIC_LOOKAHEAD).position(|byte| {
            open += i32::from(byte == b'(') - i32::from(byte == b')');
            open == 0
        });
        let Some(close) = close.filter(|&close| inner[close..].starts_with("))")) else {
            return Ok(None);
        };
        self.take_bytes(close + "(())".len());
        self.with_nesting(|parser| parser.parse_expansions(&inner[..close])).map(Some)
    }
}
