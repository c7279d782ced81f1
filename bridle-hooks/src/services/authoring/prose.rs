//! Escapes the syntax that Claude Code interprets in a Markdown body.

use bridle_harness::find_import_offsets;
use pulldown_cmark::{Event, Parser, Tag};

/// Escapes `text` for a rule or `CLAUDE.md`, where `@path` would import a file and a line that
/// starts with `<!--` would be stripped.
pub fn escape_prose(text: &str) -> String {
    let text = text.trim();
    let comments = Parser::new(text).into_offset_iter().filter_map(|(event, span)| {
        let block = text[span.clone()].trim_start();
        (event == Event::Start(Tag::HtmlBlock) && block.starts_with("<!--"))
            .then_some(span.end - block.len())
    });
    // Comments are escaped first, because the text of an escaped comment can contain an import.
    let text = insert_backslashes(text, comments);
    insert_backslashes(&text, find_import_offsets(&text))
}

/// Escapes `text` for a skill or command, where `` !`cmd` `` and a `` ```! `` fence would run a
/// shell.
pub fn escape_shell_substitutions(text: &str) -> String {
    let text = text.replace("```!", "``` !");
    let starts_word =
        |offset: &usize| text[..*offset].chars().next_back().is_none_or(char::is_whitespace);
    insert_backslashes(
        &text,
        text.match_indices("!`").map(|(offset, _)| offset).filter(starts_word),
    )
}

/// Inserts a backslash before each of the ascending byte `offsets`.
fn insert_backslashes(text: &str, offsets: impl IntoIterator<Item = usize>) -> String {
    let (mut output, mut start) = (String::new(), 0);
    for offset in offsets {
        output.extend([&text[start..offset], "\\"]);
        start = offset;
    }
    output + &text[start..]
}
