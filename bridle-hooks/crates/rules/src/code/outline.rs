//! Finds the blocks and comments that can be emptied without changing how the rest of a file
//! parses.

use std::ops::Range;

use super::language::Language;
use super::lexer::{Lexeme, Lexer};

/// Deeper nesting indicates generated code, which is parsed in full.
const MAX_DEPTH: usize = 256;

/// The contents of a block, or a comment.
#[derive(Debug)]
pub(super) struct Region {
    pub span: Range<usize>,
    /// The index of the enclosing region.
    pub parent: Option<usize>,
    /// The text that replaces the region when it is omitted.
    pub replacement: &'static str,
}

/// The regions of `text`, sorted by start offset, or `None` if its structure is ambiguous.
pub(super) fn find_regions(text: &str, language: Language) -> Option<Vec<Region>> {
    match language {
        // Ruby's strings, regexes and blocks cannot be distinguished without a parser.
        Language::Ruby => None,
        Language::Python => find_python_suites(text),
        _ => find_brace_regions(text, language),
    }
}

enum OpenDelimiter {
    Block { outer: Option<usize> },
    Bracket(u8),
    Interpolation,
}

fn find_brace_regions(text: &str, language: Language) -> Option<Vec<Region>> {
    let (mut regions, mut stack) = (Vec::<Region>::new(), Vec::new());
    let (mut current, mut line_is_blank) = (None::<usize>, true);
    let mut lexer = Lexer::new(text, language);
    while let Some((lexeme, span)) = lexer.next() {
        match lexeme {
            Lexeme::Open(b'}') => {
                stack.push(OpenDelimiter::Block { outer: current });
                regions.push(Region { span: span.end..span.end, parent: current, replacement: "" });
                current = Some(regions.len() - 1);
            }
            Lexeme::Open(closer) => stack.push(OpenDelimiter::Bracket(closer)),
            Lexeme::Interpolation => stack.push(OpenDelimiter::Interpolation),
            Lexeme::Close(closer) => match (stack.pop()?, closer) {
                (OpenDelimiter::Block { outer }, b'}') => {
                    regions[std::mem::replace(&mut current, outer)?].span.end = span.start
                }
                (OpenDelimiter::Interpolation, b'}') => {
                    stack.extend(
                        (lexer.scan_template() == Lexeme::Interpolation)
                            .then_some(OpenDelimiter::Interpolation),
                    );
                }
                (OpenDelimiter::Bracket(expected), _) if expected == closer => {}
                _ => return None,
            },
            // A comment after code may contain the only line break, or be a URL in JSX text.
            Lexeme::Comment if line_is_blank => {
                regions.push(Region { span, parent: current, replacement: "" })
            }
            Lexeme::Comment | Lexeme::LineEnd | Lexeme::Other => {}
        }
        line_is_blank = lexeme == Lexeme::LineEnd;
        if stack.len() > MAX_DEPTH {
            return None;
        }
    }
    stack.is_empty().then_some(regions)
}

/// Python blocks, each from a line-ending `:` to the end of the last line with deeper indentation.
fn find_python_suites(text: &str) -> Option<Vec<Region>> {
    let mut regions = Vec::<Region>::new();
    let mut headers: Vec<(usize, usize)> = Vec::new();
    let (mut bracket_depth, mut line_start, mut code_end) = (0_usize, 0, 0);
    let mut statement: Option<(usize, &str)> = None;
    for (lexeme, span) in Lexer::new(text, Language::Python) {
        match lexeme {
            Lexeme::Comment => continue,
            Lexeme::LineEnd => {
                line_start = span.end;
                // A `match` must contain a `case`, so it cannot be emptied.
                if let Some((indent, first)) = statement.take_if(|_| bracket_depth == 0)
                    && text.as_bytes()[..code_end].ends_with(b":")
                    && first != "match"
                {
                    let parent = headers.last().map(|&(region, _)| region);
                    headers.push((regions.len(), indent));
                    regions.push(Region { span: code_end..code_end, parent, replacement: " 0" });
                }
                continue;
            }
            Lexeme::Open(_) => bracket_depth += 1,
            Lexeme::Close(_) => bracket_depth = bracket_depth.checked_sub(1)?,
            Lexeme::Interpolation | Lexeme::Other => {}
        }
        if statement.is_none() {
            let indent = span.start - line_start;
            while let Some((region, _)) = headers.pop_if(|(_, header)| *header >= indent) {
                regions[region].span.end = code_end;
            }
            statement = Some((indent, text.get(span.clone()).unwrap_or_default()));
        }
        code_end = span.end;
        if headers.len() > MAX_DEPTH {
            return None;
        }
    }
    headers.into_iter().for_each(|(region, _)| regions[region].span.end = code_end);
    (bracket_depth == 0).then_some(regions)
}
