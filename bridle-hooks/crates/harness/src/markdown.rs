//! The Markdown constructs that Claude Code processes: block comments and `@path` mentions.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

/// An `@path` that may be an import.
#[derive(Debug, PartialEq)]
pub struct ImportMention<'a> {
    /// The text after the `@`, up to the next unescaped space.
    pub target: &'a str,
    /// The byte offset of the `@`.
    pub offset: usize,
    /// Whether the mention is in a code span or comment. In a list item, Claude Code imports it
    /// anyway.
    pub is_quoted: bool,
}

/// `body` without its block-level HTML comments.
pub fn strip_comments(body: &str) -> Cow<'_, str> {
    if !body.contains("<!--") {
        return Cow::Borrowed(body);
    }
    let (mut output, mut from, mut depth) = (String::new(), 0, 0_usize);
    for (event, range) in Parser::new(body).into_offset_iter() {
        match event {
            Event::Start(Tag::HtmlBlock) if depth == 0 && is_comment(&body[range.clone()]) => {
                depth += 1;
                output.push_str(&body[from..range.start]);
                let rest: String =
                    split_at_comments(body, range.clone()).map(|part| &body[part]).collect();
                from = range.end;
                if rest.trim().is_empty() {
                    output.truncate(output.trim_end_matches(' ').len());
                    from = body.len() - body[from..].trim_start_matches(['\r', '\n']).len();
                } else {
                    output.push_str(&rest);
                }
            }
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
    }
    Cow::Owned(output + &body[from..])
}

/// The byte offset of each `@` in `body` that Claude Code treats as an import, outside code.
pub fn find_import_offsets(body: &str) -> impl Iterator<Item = usize> {
    find_mentions(body)
        .into_iter()
        .filter(|mention| !mention.is_quoted)
        .map(|mention| mention.offset)
}

/// Every `@path` that starts a run of text or follows a space, outside code and comments.
pub fn find_mentions(body: &str) -> Vec<ImportMention<'_>> {
    if !body.contains('@') {
        return Vec::new();
    }
    let mut runs: Vec<(Range<usize>, bool)> = Vec::new();
    let (mut in_code, mut item_depth, mut follows_text) = (false, 0_usize, false);
    for (event, range) in Parser::new(body).into_offset_iter() {
        match &event {
            Event::Start(Tag::CodeBlock(_)) => in_code = true,
            Event::End(TagEnd::CodeBlock) => in_code = false,
            Event::Start(Tag::Item) => item_depth += 1,
            Event::End(TagEnd::Item) => item_depth -= 1,
            Event::Start(Tag::HtmlBlock) if is_comment(&body[range.clone()]) => {
                runs.extend(split_at_comments(body, range).map(|part| (part, false)));
            }
            Event::Code(_) | Event::InlineHtml(_) if item_depth > 0 => runs.push((range, true)),
            // The parser splits text events at every potential markup character.
            Event::Text(_) if !in_code => match runs.last_mut() {
                Some((run, _)) if follows_text => run.end = range.end,
                _ => runs.push((range, false)),
            },
            _ => {}
        }
        follows_text = matches!(event, Event::Text(_));
    }
    runs.into_iter()
        .flat_map(|(run, is_quoted)| find_mentions_in_run(body, run, is_quoted))
        .collect()
}

fn find_mentions_in_run(
    body: &str,
    run: Range<usize>,
    is_quoted: bool,
) -> impl Iterator<Item = ImportMention<'_>> {
    body[run.clone()].match_indices('@').filter_map(move |(index, _)| {
        let offset = run.start + index;
        let before = &body[..offset];
        // An escaped space is part of a path, so it does not start another mention.
        let starts_word =
            index == 0 || (before.ends_with(char::is_whitespace) && !before.ends_with("\\ "));
        if !starts_word || before.ends_with('\\') {
            return None;
        }
        let rest = &body[offset + 1..run.end];
        let is_terminator = |&(position, c): &(usize, char)| match c {
            '\\' => !rest[position + 1..].starts_with(' '),
            _ => c.is_whitespace() && !rest[..position].ends_with('\\'),
        };
        let target = &rest[..rest
            .char_indices()
            .find(is_terminator)
            .map_or(rest.len(), |(position, _)| position)];
        let starts_path = |c: char| c.is_ascii_alphanumeric() || "._-/".contains(c);
        (target.starts_with(starts_path) || target.starts_with("~/")).then_some(ImportMention {
            target,
            offset,
            is_quoted,
        })
    })
}

fn is_comment(block: &str) -> bool {
    block.trim_start().starts_with("<!--") && block.contains("-->")
}

/// The ranges of `block` that are outside closed comments.
fn split_at_comments(body: &str, block: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut next = Some(block.start);
    std::iter::from_fn(move || {
        let from = next?;
        let comment = (body[from..block.end].split_once("<!--"))
            .and_then(|(before, rest)| Some((before, rest.split_once("-->")?.1)));
        next = comment.map(|(_, after)| block.end - after.len());
        Some(from..comment.map_or(block.end, |(before, _)| from + before.len()))
    })
}
