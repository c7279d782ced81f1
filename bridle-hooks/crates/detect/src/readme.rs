//! Extracts the project description from a README.

use bridle_core::path::get_file_name;
use pulldown_cmark::{BlockQuoteKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use crate::shell_text::substitute_variables;

/// The number of leading README lines that are searched.
const MAX_LINES: usize = 120;

/// Comma-separated prefixes of paragraphs that are announcements, warnings or instructions.
const NOTICE_PREFIXES: &str = "[!,![,..,:,|,(,note,_note,warning,this readme,please ,see ,we're ,we ,read ,check out,\
    visit ,for more,if you,to get,first,you can,install";

/// Substrings of sentences that are announcements, navigation or first-person narrative.
const OFF_TOPIC_MARKERS: [&str; 13] = [
    "sponsor",
    "notice",
    " archived",
    " deprecated",
    "⚠",
    " • ",
    " | ",
    "][",
    " i ",
    " i'",
    " me,",
    " my ",
    " visit ",
];

/// Substrings of the headings of overview sections.
const OVERVIEW_HEADINGS: [&str; 9] =
    ["about", "overview", "intro", "description", "what is", "summary", "概要", "简介", "介绍"];

/// Delimits link text, which is part of a sentence but is excluded from its word count.
const LINK_DELIMITER: &str = "\u{1}";

const ALERT: TagEnd = TagEnd::BlockQuote(Some(BlockQuoteKind::Note));

pub fn is_readme(path: &str) -> bool {
    let name = path.strip_prefix(".github/").unwrap_or(path);
    ["readme.md", "readme.markdown", "readme.rst", "readme.adoc", "readme"]
        .iter()
        .any(|expected| name.eq_ignore_ascii_case(expected))
}

/// The first paragraph that introduces the project called `name`, in the README at `path`.
pub fn find_introduction(path: &str, readme: &str, name: &str) -> Option<String> {
    let lines = readme.split_inclusive('\n').take(MAX_LINES);
    let top: String = if path.ends_with(".adoc") {
        lines.map(convert_asciidoc_line).collect()
    } else {
        lines.collect()
    };
    let is_definition = |text: &str| {
        [" is a ", " is an ", " is the "]
            .iter()
            .any(|verb| extract_summary_sentence(text).contains(verb))
    };
    let mut paragraphs = parse_paragraphs(&top, name);
    // In other sections, only a definition reliably describes the whole project.
    paragraphs.retain(|(section, text)| {
        is_description(text) && (*section != Section::Other || is_definition(text))
    });
    paragraphs.into_iter().min_by_key(|(section, _)| *section).map(|(_, text)| text)
}

/// The location of a paragraph, in descending priority.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Section {
    Opening,
    OpeningHtml,
    /// Under a heading such as "Overview".
    Overview,
    Other,
}

fn parse_paragraphs(readme: &str, name: &str) -> Vec<(Section, String)> {
    let (mut paragraphs, mut html) = (Vec::new(), String::new());
    let (mut text, mut word_count, mut section) = (String::new(), 0, Section::Opening);
    let (mut open_tags, mut has_title) = (Vec::new(), false);
    for event in Parser::new_ext(readme, Options::ENABLE_GFM) {
        match event {
            Event::Start(tag) => {
                if matches!(tag, Tag::Paragraph | Tag::Heading { .. }) {
                    (text, word_count) = (String::new(), 0);
                }
                open_tags.push(tag.to_end());
            }
            Event::End(tag) => {
                open_tags.pop();
                // A quote with a kind is an alert, such as `> [!NOTE]`.
                let is_item_or_alert =
                    |tag: &TagEnd| matches!(tag, TagEnd::Item | TagEnd::BlockQuote(Some(_)));
                match tag {
                    // A heading that contains only links is navigation.
                    TagEnd::Heading(level) if word_count > 0 && open_tags.is_empty() => {
                        let is_first = !std::mem::replace(&mut has_title, true);
                        let is_title = level == HeadingLevel::H1
                            || readme.starts_with('#')
                            || normalize_name(&text).contains(&normalize_name(get_file_name(name)));
                        if OVERVIEW_HEADINGS
                            .iter()
                            .any(|marker| text.to_lowercase().contains(marker))
                        {
                            section = Section::Overview;
                        } else if !(is_first && is_title) {
                            section = Section::Other;
                        }
                    }
                    // A block quote that contains a heading or an announcement is treated as an
                    // alert.
                    TagEnd::Heading(_) => open_tags.fill(ALERT),
                    TagEnd::Paragraph if !is_description(&text) => open_tags.fill(ALERT),
                    TagEnd::Paragraph
                        if word_count >= 3 && !open_tags.iter().any(is_item_or_alert) =>
                    {
                        paragraphs.push((section, text.clone()));
                    }
                    _ => {}
                }
            }
            Event::Text(fragment) | Event::Code(fragment)
                if !open_tags.contains(&TagEnd::Image) =>
            {
                word_count +=
                    if open_tags.contains(&TagEnd::Link) { 0 } else { count_words(&fragment) };
                text.push_str(&fragment);
            }
            Event::SoftBreak | Event::HardBreak => text.push(' '),
            Event::Html(fragment) if section == Section::Opening => {
                has_title |= fragment.contains("<h1");
                html.push_str(&fragment);
            }
            _ => {}
        }
    }
    paragraphs.extend(
        extract_html_paragraphs(&html).into_iter().map(|text| (Section::OpeningHtml, text)),
    );
    paragraphs
}

/// `text` in lower case with only its alphanumeric characters, for comparing names.
fn normalize_name(text: &str) -> String {
    text.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect()
}

/// Converts the headings and links of one AsciiDoc line to Markdown, and drops its directives.
fn convert_asciidoc_line(line: &str) -> String {
    if line.starts_with([':', '+', '[', '{', '<', '/'])
        || line.contains("image:")
        || line.contains("::")
    {
        return "\n".to_owned();
    }
    let unlinked = substitute_variables(line, "http", "]", |link| {
        link.rsplit('[').next().unwrap_or_default().to_owned()
    });
    let text = unlinked.trim_start_matches('=');
    "#".repeat(unlinked.len() - text.len()) + text
}

fn extract_html_paragraphs(html: &str) -> Vec<String> {
    let to_empty = |_: &str| String::new();
    let html = substitute_variables(
        &substitute_variables(html, "<!--", "-->", to_empty),
        "<a ",
        "</a>",
        |link| {
            format!(
                "{LINK_DELIMITER}{}{LINK_DELIMITER}",
                substitute_variables(&format!("<{link}"), "<", ">", to_empty).trim()
            )
        },
    );
    let get_separator = |tag: &str| {
        let is_block =
            tag.trim_start_matches('/').starts_with(['p', 'h', 'd']) || tag.starts_with("br");
        if is_block { "\0" } else { "" }
    };
    let text = substitute_variables(&html, "<", ">", |tag| get_separator(tag).to_owned())
        .replace("&amp;", "&");
    text.split('\0')
        .filter(|text| {
            count_words(&substitute_variables(text, LINK_DELIMITER, LINK_DELIMITER, to_empty)) >= 4
        })
        .map(|text| text.replace(LINK_DELIMITER, ""))
        .filter(|text| !text.contains("&nbsp;"))
        .collect()
}

fn count_words(text: &str) -> usize {
    // Chinese and Japanese have no word separators, and average two characters per word.
    let unspaced = text.chars().filter(|c| ('\u{3040}'..='\u{9fff}').contains(c)).count();
    text.split_whitespace().filter(|word| word.contains(char::is_alphabetic)).count() + unspaced / 2
}

fn is_description(text: &str) -> bool {
    let sentence = extract_summary_sentence(text.trim()).to_lowercase();
    !NOTICE_PREFIXES.split(',').any(|prefix| sentence.starts_with(prefix))
        && !sentence.ends_with(':')
        && !OFF_TOPIC_MARKERS.iter().any(|marker| format!(" {sentence}").contains(marker))
}

pub fn extract_summary_sentence(text: &str) -> &str {
    let is_end = |(index, _): &(usize, &str)| {
        let word = text[..*index].rsplit(' ').next().unwrap_or_default();
        *index > 20 && !["e.g", "i.e", "etc", "vs", "a.k.a"].contains(&word.trim_start_matches('('))
    };
    let text = text.split_inclusive('。').next().unwrap_or_default();
    text.match_indices(". ").find(is_end).map_or(text, |(index, _)| &text[..=index])
}
