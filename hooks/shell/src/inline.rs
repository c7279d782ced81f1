//! Finds calls with literal arguments in inline code, such as the argument of `python -c`.
//!
//! This scans for strings and brackets and does not parse the language. That is enough to
//! distinguish `open('.env')` from a string or a comment that contains the same text.

use std::borrow::Cow;
use std::collections::HashMap;

use super::syntax::scan_identifier;
use super::{Command, Input, NameSet, Options, Word};

/// Longer strings are ignored: they are not paths or commands, and a variable could repeat them.
const MAX_ARGUMENT_BYTES: usize = 512;

/// The maximum nesting depth of tracked parentheses.
const MAX_CALL_DEPTH: usize = 256;

/// A call with string arguments, which are literals or variables assigned a literal.
#[derive(Debug, PartialEq, Eq)]
pub struct FunctionCall<'a> {
    /// The function name, without its receiver or module.
    pub function: &'a str,
    /// The string arguments, in order.
    pub strings: Vec<&'a str>,
    /// The first argument, if it consists of exactly one string.
    pub first_literal: Option<&'a str>,
    /// The code after the call.
    pub rest: &'a str,
}

/// Source code that a command line passes to an interpreter.
pub struct InlineCode<'a>(Cow<'a, Word>);

impl<'a> InlineCode<'a> {
    /// Returns the code that `command` interprets, if it is an argument or a here-document.
    pub fn from_command(command: &'a Command) -> Option<Self> {
        let language = command.program().trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        let flags = match language {
            "python" | "pypy" => "-c",
            "node" | "nodejs" | "bun" | "tsx" | "ts-node" | "deno" => "-e -p -pe --eval --print",
            "ruby" | "perl" => "-e -E",
            "php" => "-r",
            _ => return None,
        };
        let options = Options::parse(command.args(), flags);
        Some(Self(match (options.get_value(flags), options.get_operand(0), &command.input) {
            (Some(code), ..) => Cow::Owned(code.clone()),
            (None, "eval", _) => Cow::Borrowed(*options.operands.get(1)?),
            (None, "" | "-", Input::Heredoc(code)) => Cow::Borrowed(code.as_ref()),
            _ => return None,
        }))
    }

    /// The source text.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// Returns the calls of `functions`, ordered by the position of their closing parenthesis.
    pub fn find_calls(&self, functions: NameSet) -> Vec<FunctionCall<'_>> {
        let code = self.text();
        let is_mentioned = functions.iter().any(|function| code.contains(function));
        if is_mentioned { scan_calls(code, functions) } else { Vec::new() }
    }
}

fn scan_calls(code: &str, functions: NameSet) -> Vec<FunctionCall<'_>> {
    /// Functions whose result is approximated by their last argument, which has the file name.
    const PATH_BUILDERS: NameSet = NameSet("join resolve expanduser expand_path abspath Path");
    let (mut calls, mut stack) = (Vec::new(), Vec::<FunctionCall>::new());
    let mut variables = HashMap::new();
    let (mut rest, mut name) = (code, "");
    while let Some(first) = rest.chars().next() {
        let (word, after) = rest.split_at(scan_identifier(rest));
        let mut argument = None;
        if let Some((text, after)) = parse_string_literal(rest) {
            (argument, rest) = (Some(text), after);
        } else if first == '#' || rest.starts_with("//") {
            rest = rest.trim_start_matches(|c| c != '\n');
        } else if !word.is_empty() {
            // An unknown list item becomes a placeholder, so that options stay aligned with values.
            let is_item =
                after.starts_with(',') && stack.last().is_some_and(|call| !call.strings.is_empty());
            argument = (variables.get(word).copied())
                .or_else(|| resolve_directory_call(word, after))
                .or(is_item.then_some("…"));
            (name, rest) = (word, after);
            let value = after.trim_start_matches(' ').strip_prefix('=');
            if let Some((text, _)) =
                value.and_then(|value| parse_string_literal(value.trim_start_matches(' ')))
            {
                variables.insert(word, text);
                argument = None;
            }
        } else {
            rest = &rest[first.len_utf8()..];
            if first == '(' && stack.len() < MAX_CALL_DEPTH {
                let first_literal = parse_literal_argument(rest.trim_start(), &variables);
                stack.push(FunctionCall {
                    function: name,
                    strings: Vec::new(),
                    first_literal,
                    rest: "",
                });
            } else if first == ')'
                && let Some(call) = stack.pop()
            {
                argument =
                    call.strings.last().copied().filter(|_| PATH_BUILDERS.contains(call.function));
                let is_requested = !call.strings.is_empty() && functions.contains(call.function);
                calls.extend(is_requested.then_some(FunctionCall { rest, ..call }));
            }
            name = "";
        }
        if let Some(call) = stack.last_mut() {
            call.strings.extend(argument.filter(|text| text.len() <= MAX_ARGUMENT_BYTES));
        }
    }
    calls
}

/// Returns the directory that `function` yields, if the call is a whole argument: `rm(getcwd())`.
fn resolve_directory_call(function: &str, after: &str) -> Option<&'static str> {
    let directory = match function {
        "getcwd" | "cwd" => ".",
        "home" | "homedir" => "~",
        _ => return None,
    };
    (after.starts_with("())") || after.starts_with("(),")).then_some(directory)
}

/// Returns the first argument in `code`, if it is a literal or a variable assigned a literal.
fn parse_literal_argument<'a>(
    code: &'a str,
    variables: &HashMap<&'a str, &'a str>,
) -> Option<&'a str> {
    let (name, after) = code.split_at(scan_identifier(code));
    let (text, after) =
        parse_string_literal(code).or_else(|| Some((*variables.get(name)?, after)))?;
    let is_plain = text.len() <= MAX_ARGUMENT_BYTES && !text.contains("${");
    (is_plain && after.starts_with([',', ')'])).then_some(text)
}

/// Splits `code` into the contents of its leading string literal and the remainder.
fn parse_string_literal(code: &str) -> Option<(&str, &str)> {
    let quote =
        [r#"""""#, "'''", "\"", "'", "`"].into_iter().find(|quote| code.starts_with(quote))?;
    let inside = &code[quote.len()..];
    let mut escaped = false;
    let end = inside.char_indices().find(|&(index, c)| {
        let closes = !escaped && inside[index..].starts_with(quote);
        escaped = !escaped && c == '\\';
        closes
    });
    Some(end.map_or((inside, ""), |(end, _)| (&inside[..end], &inside[end + quote.len()..])))
}
