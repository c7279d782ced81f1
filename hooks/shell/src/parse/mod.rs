//! A recursive-descent parser for Bash.
//!
//! It never backtracks, and all recursion goes through `Parser::with_nesting`, which limits the
//! depth. It accepts a superset of Bash, because strictness would not improve the guards.

mod compound;
mod redirect;
mod spans;
mod word;

use std::cell::OnceCell;
use std::mem;
use std::rc::Rc;

use compact_str::CompactString;

pub use self::spans::parse_spans;
use super::syntax::{
    Assignment, CommandKind, Operator, RawWord, Redirect, Script, Span, SpanKind, Stage, Value,
    WordPart, as_unquoted, split_assignment,
};
use crate::error::{ParseError, increment_depth};

type ParseResult<T> = Result<T, ParseError>;

/// Parses `source`, starting at nesting level `depth`.
pub fn parse_script(source: &str, depth: usize) -> ParseResult<Script> {
    Parser::new(source, depth).parse_to_end()
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
    /// Here-documents whose bodies start after the next newline.
    pending_heredocs: Vec<Heredoc>,
    in_substitution: bool,
    /// Recorded only for [`parse_spans`].
    spans: Option<Vec<Span>>,
}

/// A here-document whose body has not been parsed yet.
struct Heredoc {
    delimiter: String,
    strips_tabs: bool,
    expands: bool,
    body: Rc<OnceCell<RawWord>>,
}

/// Whether `c` ends an unquoted word. `\r` does, so that CRLF is equivalent to LF.
fn is_word_terminator(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\r' | '\n' | ';' | '&' | '|' | '(' | ')' | '<' | '>')
}

impl<'a> Parser<'a> {
    fn new(source: &'a str, depth: usize) -> Self {
        Self {
            rest: source,
            depth,
            pending_heredocs: Vec::new(),
            in_substitution: false,
            spans: None,
        }
    }

    fn parse_to_end(&mut self) -> ParseResult<Script> {
        let script = self.parse_list()?;
        if self.rest.is_empty() { Ok(script) } else { Err(ParseError::Syntax("a command")) }
    }

    fn with_nesting<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> ParseResult<T>,
    ) -> ParseResult<T> {
        self.depth = increment_depth(self.depth)?;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    fn take_bytes(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.rest = rest;
        taken
    }

    fn take_until(&mut self, stop: impl Fn(char) -> bool) -> &'a str {
        self.take_bytes(self.rest.find(stop).unwrap_or(self.rest.len()))
    }

    fn take_char(&mut self) -> &'a str {
        self.take_bytes(self.rest.chars().next().map_or(0, char::len_utf8))
    }

    fn eat_token(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect_token(&mut self, token: &'static str) -> ParseResult<()> {
        if self.eat_token(token) { Ok(()) } else { Err(ParseError::Syntax(token)) }
    }

    /// Returns the next word without consuming it, or `""` if it is longer than any reserved word.
    fn peek_keyword(&self) -> &'a str {
        let mut start = self.rest.bytes().chain(*b" ").take("function ".len());
        &self.rest[..start.position(|byte| is_word_terminator(byte.into())).unwrap_or(0)]
    }

    fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.peek_keyword() == keyword && self.eat_token(keyword)
    }

    fn eat_continuation(&mut self) -> bool {
        self.eat_token("\\\n") || self.eat_token("\\\r\n")
    }

    /// Skips blanks and a comment, up to the end of the line.
    fn skip_blanks(&mut self) {
        loop {
            self.take_until(|c| !matches!(c, ' ' | '\t' | '\r'));
            if !self.eat_continuation() {
                break;
            }
        }
        if self.rest.starts_with('#') {
            let start = self.rest.len();
            self.take_until(|c| c == '\n');
            self.record_span(SpanKind::Comment, start);
        }
    }

    /// Skips blanks, comments and newlines, and parses the bodies of pending here-documents.
    fn skip_lines(&mut self) -> ParseResult<()> {
        self.skip_blanks();
        while self.eat_token("\n") {
            for heredoc in mem::take(&mut self.pending_heredocs) {
                self.parse_heredoc_body(heredoc)?;
            }
            self.skip_blanks();
        }
        Ok(())
    }

    fn is_at_case_arm_end(&self) -> bool {
        self.rest.starts_with(";;") || self.rest.starts_with(";&")
    }

    /// Parses statements up to the closing token of the enclosing construct, which is not consumed.
    fn parse_list(&mut self) -> ParseResult<Script> {
        let mut script = Vec::with_capacity(1);
        let (mut join, start) = (Operator::Sequence, self.rest.len());
        loop {
            self.skip_lines()?;
            let is_closed = self.rest.is_empty()
                || self.rest.starts_with(')')
                || self.is_at_case_arm_end()
                || matches!(
                    self.peek_keyword(),
                    "then" | "elif" | "else" | "fi" | "do" | "done" | "esac" | "}"
                );
            if is_closed {
                if matches!(self.peek_keyword(), "then" | "do") {
                    self.record_span(SpanKind::Condition, start);
                }
                return Ok(script.into());
            }
            self.parse_pipeline(join, &mut script)?;
            join = self.parse_separator();
        }
    }

    fn parse_separator(&mut self) -> Operator {
        if self.eat_token("&&") {
            return Operator::And;
        }
        if self.eat_token("||") {
            return Operator::Or;
        }
        if !self.is_at_case_arm_end() && self.rest.starts_with([';', '&']) {
            self.take_bytes(1);
        }
        Operator::Sequence
    }

    fn parse_pipeline(&mut self, mut join: Operator, script: &mut Vec<Stage>) -> ParseResult<()> {
        let (mut negated, mut start) = (false, self.rest.len());
        while let prefix @ ("!" | "time" | "-p" | "coproc") = self.peek_keyword() {
            negated ^= prefix == "!";
            self.take_bytes(prefix.len());
            self.skip_blanks();
        }
        loop {
            let stage = self.parse_stage(join)?;
            self.record_stage(&stage, start);
            if self.rest.starts_with("||") || !(self.eat_token("|&") || self.eat_token("|")) {
                let in_background = self.rest.starts_with('&') && !self.rest.starts_with("&&");
                script.push(Stage { hides_failure: negated || in_background, ..stage });
                return Ok(());
            }
            script.push(stage);
            join = Operator::Pipe;
            self.skip_lines()?;
            start = self.rest.len();
        }
    }

    fn parse_stage(&mut self, operator: Operator) -> ParseResult<Stage> {
        let mut redirects = Vec::new();
        let kind = match self.parse_compound()? {
            Some(kind) => kind,
            None => self.parse_simple_command(&mut redirects)?,
        };
        self.parse_redirects(&mut redirects)?;
        Ok(Stage { operator, hides_failure: false, kind, redirects: redirects.into() })
    }

    fn parse_simple_command(&mut self, redirects: &mut Vec<Redirect>) -> ParseResult<CommandKind> {
        let (mut assignments, mut words) = (Vec::new(), Vec::with_capacity(1));
        loop {
            self.parse_redirects(redirects)?;
            let Some(mut word) = self.parse_word_parts()? else { break };
            let is_array =
                as_unquoted(&word).is_some_and(|text| text.ends_with('=')) && self.eat_token("(");
            if (words.is_empty() || is_array)
                && let Some(name) = take_assigned_name(&mut word)
            {
                let value = match is_array {
                    true => Value::Array(self.parse_array(word.into())?),
                    false => Value::Scalar(word.into()),
                };
                assignments.push(Assignment { name, value });
            } else {
                words.push(RawWord::from(word));
            }
        }
        if self.rest.starts_with('(') {
            let [name] = words.as_slice() else {
                return Err(ParseError::Syntax("quotes around `(`"));
            };
            return self.parse_function(as_unquoted(name).unwrap_or_default().into());
        }
        if assignments.is_empty() && words.is_empty() && redirects.is_empty() {
            return Err(ParseError::Syntax("a command"));
        }
        Ok(CommandKind::Simple { assignments: assignments.into(), words: words.into() })
    }

    /// Parses the items of `(...)`. `prefix` is the variable's previous value after `+=`, or empty.
    fn parse_array(&mut self, prefix: RawWord) -> ParseResult<Vec<RawWord>> {
        let mut items = vec![prefix];
        loop {
            self.skip_lines()?;
            match self.parse_word()? {
                Some(item) => items.push(item),
                None => return self.expect_token(")").map(|()| items),
            }
        }
    }
}

/// Strips `NAME=` from `word` and returns the name. `NAME+=` is replaced by `${NAME:-}`.
fn take_assigned_name(word: &mut Vec<WordPart>) -> Option<CompactString> {
    let WordPart::Unquoted(text) = word.first_mut()? else { return None };
    let (name, value) = split_assignment(text)?;
    let (name, value) = (CompactString::from(name), CompactString::from(value));
    let appends = text[name.len()..].starts_with('+');
    *text = value;
    if text.is_empty() {
        word.remove(0);
    }
    if appends {
        let empty = Box::new(RawWord::from(Vec::new()));
        word.insert(
            0,
            WordPart::Variable { name: name.clone(), quoted: true, default: Some(empty) },
        );
    }
    Some(name)
}
