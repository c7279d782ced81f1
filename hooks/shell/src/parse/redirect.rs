//! Redirections and here-documents.

use std::cell::OnceCell;
use std::rc::Rc;

use super::{Heredoc, ParseResult, Parser};
use crate::ParseError;
use crate::syntax::{Redirect, WordPart, as_unquoted};

/// Ordered so that each operator precedes its prefixes.
const OPERATORS: [&str; 12] =
    ["<<<", "<<-", "<<", "<&", "<>", "<", "&>>", "&>", ">>", ">&", ">|", ">"];

impl Parser<'_> {
    /// Appends the redirections at the current position to `redirects`, skipping blanks.
    pub(super) fn parse_redirects(&mut self, redirects: &mut Vec<Redirect>) -> ParseResult<()> {
        self.skip_blanks();
        while let Some(redirect) = self.parse_redirect()? {
            redirects.push(redirect);
            self.skip_blanks();
        }
        Ok(())
    }

    fn parse_redirect(&mut self) -> ParseResult<Option<Redirect>> {
        let after = self.rest.trim_start_matches(|c: char| c.is_ascii_digit());
        if !after.starts_with(['<', '>', '&']) {
            return Ok(None);
        }
        let operator = OPERATORS.into_iter().find(|operator| after.starts_with(operator));
        let is_process = after.starts_with("<(") || after.starts_with(">(");
        let Some(operator) = operator.filter(|_| !is_process) else { return Ok(None) };
        let descriptor = self.take_bytes(self.rest.len() - after.len());
        self.take_bytes(operator.len());
        self.skip_blanks();
        let before = self.rest;
        let target = self.parse_word()?.ok_or(ParseError::Syntax("a file to redirect to"))?;
        let stdout = matches!(descriptor, "" | "1");
        let is_descriptor =
            as_unquoted(&target).is_some_and(|text| text == "-" || text.parse::<u32>().is_ok());
        Ok(Some(match operator {
            "<<<" => Redirect::Heredoc(Rc::new(OnceCell::from(target))),
            "<<" | "<<-" => {
                let raw_delimiter = &before[..before.len() - self.rest.len()];
                let delimiter = raw_delimiter.replace(['\'', '"', '\\'], "");
                let body = Rc::default();
                self.pending_heredocs.push(Heredoc {
                    expands: delimiter == raw_delimiter,
                    delimiter,
                    strips_tabs: operator == "<<-",
                    body: Rc::clone(&body),
                });
                Redirect::Heredoc(body)
            }
            "<" | "<>" => Redirect::Read(target),
            ">&" if stdout && as_unquoted(&target) == Some("2") => Redirect::ToStderr,
            "<&" | ">&" if is_descriptor => Redirect::Other,
            "<&" => Redirect::Read(target),
            _ => Redirect::Write { stdout, appends: operator.ends_with(">>"), file: target },
        }))
    }

    /// Consumes the body up to the delimiter or, as Bash does, to the end of the input.
    pub(super) fn parse_heredoc_body(&mut self, heredoc: Heredoc) -> ParseResult<()> {
        let mut text = String::new();
        while !self.rest.is_empty() {
            if heredoc.strips_tabs {
                self.take_until(|c| c != '\t');
            }
            let line = self.rest.split('\n').next().unwrap_or_default();
            let after = line.strip_prefix(&heredoc.delimiter);
            if self.in_substitution && after.is_some_and(|after| after.starts_with(')')) {
                self.take_bytes(heredoc.delimiter.len());
                break;
            }
            let line = self.take_bytes(line.len()).trim_end_matches('\r');
            self.eat_token("\n");
            if line == heredoc.delimiter {
                break;
            }
            text.push_str(line);
            text.push('\n');
        }
        let body = if heredoc.expands {
            self.parse_expansions(&text)?
        } else {
            vec![WordPart::Quoted(text.into())]
        };
        heredoc.body.get_or_init(|| body.into());
        Ok(())
    }
}
