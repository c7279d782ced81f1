//! Compound commands: blocks, conditionals, loops and functions.

use std::rc::Rc;

use compact_str::CompactString;

use super::{ParseResult, Parser, is_word_terminator};
use crate::ParseError;
use crate::syntax::{Branch, CommandKind, ForLoop, Function, Operator, RawWord, Script};

impl Parser<'_> {
    /// Parses a compound command, if one starts at the current position.
    pub(super) fn parse_compound(&mut self) -> ParseResult<Option<CommandKind>> {
        if let Some(expression) = self.parse_arithmetic()? {
            return Ok(Some(CommandKind::Test(vec![expression.into()])));
        }
        if self.eat_token("(") {
            return Ok(Some(CommandKind::Subshell(self.parse_block(")")?)));
        }
        let keyword = self.peek_keyword();
        let parse_body: fn(&mut Self) -> ParseResult<CommandKind> = match keyword {
            "{" => |parser| parser.parse_block("}").map(CommandKind::Group),
            "if" => Self::parse_if,
            "while" => |parser| parser.parse_while(false),
            "until" => |parser| parser.parse_while(true),
            "for" | "select" => Self::parse_for,
            "case" => Self::parse_case,
            "[[" => Self::parse_test,
            "function" => |parser| {
                let name = parser.parse_name();
                parser.parse_function(name)
            },
            _ => return Ok(None),
        };
        self.take_bytes(keyword.len());
        parse_body(self).map(Some)
    }

    pub(super) fn parse_block(&mut self, closing_token: &'static str) -> ParseResult<Script> {
        let script = self.with_nesting(Self::parse_list)?;
        self.expect_token(closing_token)?;
        Ok(script)
    }

    fn parse_name(&mut self) -> CompactString {
        self.skip_blanks();
        let name = self.take_until(is_word_terminator).into();
        self.skip_blanks();
        name
    }

    fn parse_if(&mut self) -> ParseResult<CommandKind> {
        let mut branches = Vec::new();
        loop {
            let condition = self.parse_block("then")?;
            branches.push(Branch { condition, body: self.with_nesting(Self::parse_list)? });
            if !self.eat_keyword("elif") {
                break;
            }
        }
        if self.eat_keyword("else") {
            branches.push(Branch {
                condition: Script::default(),
                body: self.with_nesting(Self::parse_list)?,
            });
        }
        self.expect_token("fi")?;
        Ok(CommandKind::Branches(branches))
    }

    fn parse_while(&mut self, until: bool) -> ParseResult<CommandKind> {
        let mut condition = self.parse_block("do")?;
        if let Some(last) = condition.last_mut() {
            last.hides_failure ^= until;
        }
        Ok(CommandKind::Branches(vec![Branch { condition, body: self.parse_block("done")? }]))
    }

    fn parse_for(&mut self) -> ParseResult<CommandKind> {
        let name = self.parse_name();
        let mut items = Vec::from_iter(self.parse_arithmetic()?.map(RawWord::from));
        self.skip_lines()?;
        if self.eat_keyword("in") {
            self.parse_words(&mut items)?;
        }
        self.eat_token(";");
        self.skip_lines()?;
        let body = if self.eat_keyword("{") {
            self.parse_block("}")?
        } else {
            self.expect_token("do")?;
            self.parse_block("done")?
        };
        Ok(CommandKind::For(Box::new(ForLoop { name, items, body })))
    }

    fn parse_words(&mut self, words: &mut Vec<RawWord>) -> ParseResult<()> {
        self.skip_blanks();
        while let Some(word) = self.parse_word()? {
            words.push(word);
            self.skip_blanks();
        }
        Ok(())
    }

    fn parse_case(&mut self) -> ParseResult<CommandKind> {
        self.skip_blanks();
        let mut words = Vec::from_iter(self.parse_word()?);
        self.skip_lines()?;
        self.expect_token("in")?;
        let mut arms = Vec::new();
        loop {
            self.skip_lines()?;
            if self.eat_keyword("esac") {
                return Ok(CommandKind::Case { words: words.into(), arms: arms.into() });
            }
            self.eat_token("(");
            self.parse_words(&mut words)?;
            while self.eat_token("|") {
                self.parse_words(&mut words)?;
            }
            self.expect_token(")")?;
            arms.push(self.with_nesting(Self::parse_list)?);
            self.take_until(|c| !matches!(c, ';' | '&'));
        }
    }

    fn parse_test(&mut self) -> ParseResult<CommandKind> {
        let mut words = Vec::new();
        loop {
            self.skip_lines()?;
            if self.eat_keyword("]]") {
                return Ok(CommandKind::Test(words));
            }
            if self.rest.is_empty() {
                return Err(ParseError::Syntax("]]"));
            }
            // Inside `[[ ]]`, operators are part of the expression.
            match self.parse_word()? {
                Some(word) => words.push(word),
                None => _ = self.take_char(),
            }
        }
    }

    /// Parses a function definition after its `name`.
    pub(super) fn parse_function(&mut self, name: CompactString) -> ParseResult<CommandKind> {
        if self.eat_token("(") {
            self.skip_blanks();
            self.expect_token(")")?;
        }
        self.skip_lines()?;
        let body = match self.eat_keyword("{") {
            true => self.parse_block("}")?,
            false => {
                Box::new([self.with_nesting(|parser| parser.parse_stage(Operator::Sequence))?])
            }
        };
        Ok(CommandKind::Function(Rc::new(Function { name, body })))
    }
}
