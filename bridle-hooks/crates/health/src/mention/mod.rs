//! Extracts the paths, scripts and code symbols that a document appears to mention.
//!
//! Extraction favours recall. The [`drift`](super::drift) checks remove the false positives, and
//! require more or less evidence depending on the [`Markup`].

mod command;
mod directory_tree;
mod model;
mod path;
mod scanner;
mod symbol;
#[cfg(test)]
mod tests;

use std::ops::Range;

use bridle_harness::Document;
use pulldown_cmark::{CodeBlockKind, Event, LinkType, Parser, Tag, TagEnd};

pub(crate) use self::model::{Markup, Mention, MentionKind, NamePosition, ScriptCall};
use self::scanner::MentionScanner;

/// Returns every mention in the body of `document`, in source order.
pub(crate) fn extract_mentions(document: &Document) -> Vec<Mention> {
    let (text, body) = (document.text.as_str(), document.body());
    let start = text.len() - body.len();
    let mut scanner = MentionScanner { text, mentions: Vec::new(), section_dir: None };
    let (mut prose, mut block, mut link_depth) = (0..0, None, 0_usize);
    for (event, range) in Parser::new(body).into_offset_iter() {
        let range = range.start + start..range.end + start;
        // The parser splits text events at every potential markup character.
        if matches!(event, Event::Text(_)) && block.is_none() && link_depth == 0 {
            prose = if prose.is_empty() { range } else { prose.start..range.end };
            continue;
        }
        if !prose.is_empty() {
            scanner.scan_prose_commands(prose.clone());
            scanner.scan_paths(std::mem::take(&mut prose), Markup::Prose);
        }
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(tag))) => block = Some(tag),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) => block = Some("".into()),
            Event::End(TagEnd::CodeBlock) => {
                scanner.scan_code_block(range, &block.take().unwrap_or("".into()))
            }
            Event::Start(
                Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. },
            ) => {
                link_depth += 1;
                if link_type == LinkType::Inline {
                    scanner.scan_link(range, &dest_url);
                }
            }
            Event::End(TagEnd::Link | TagEnd::Image) => link_depth -= 1,
            // A link's label is often an abbreviation of its target.
            Event::Code(_) if link_depth == 0 => scanner.scan_code_span(range),
            Event::Start(Tag::Heading { .. }) => scanner.section_dir = None,
            Event::Start(Tag::HtmlBlock) => scanner.scan_html_block(range),
            _ => {}
        }
    }
    scanner.mentions
}

/// Returns the scripts that the hooks in a `settings` file call.
pub(crate) fn extract_settings_mentions(settings: &Document) -> Vec<Mention> {
    let mut scanner =
        MentionScanner { text: &settings.text, mentions: Vec::new(), section_dir: None };
    scanner.scan_hook_commands();
    scanner.mentions
}

impl MentionScanner<'_> {
    fn scan_code_span(&mut self, range: Range<usize>) {
        let code = self.text[range].trim_matches('`').trim();
        self.scan_symbols(code);
        if !code.contains(char::is_whitespace) {
            return self.scan_paths(self.get_span(code), Markup::CodeSpan);
        }
        self.scan_path_with_spaces(code);
        self.scan_paths(self.get_span(code), Markup::CodeSpanWord);
        self.scan_shell_lines([code], Markup::CodeSpanWord);
    }

    fn scan_code_block(&mut self, range: Range<usize>, tag: &str) {
        const SHELL_LANGUAGES: [&str; 10] =
            ["", "bash", "sh", "shell", "zsh", "fish", "powershell", "console", "text", "!"];
        let text = self.text;
        let block = &text[range.clone()];
        if directory_tree::is_directory_tree(block) {
            return self.scan_directory_tree(block);
        }
        self.scan_paths(range, Markup::CodeBlock);
        if SHELL_LANGUAGES.contains(&tag.split_whitespace().next().unwrap_or_default()) {
            self.scan_shell_lines(block.lines(), Markup::CodeBlock);
        }
    }

    /// Scans the code spans in an HTML block. Prompts often wrap Markdown in tags such as
    /// `<rules>`.
    fn scan_html_block(&mut self, range: Range<usize>) {
        let text = self.text;
        let html = &text[range];
        if !html.contains("<!--") && !html.contains("```") && !html.contains("<example") {
            for code in html.lines().flat_map(|line| line.split('`').skip(1).step_by(2)) {
                self.scan_code_span(self.get_span(code));
            }
        }
    }
}
