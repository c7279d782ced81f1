//! Renders a page with ANSI styles, escaping the control characters in its text.

use std::borrow::Cow;
use std::fmt::{self, Display, Write as _};
use std::io::{self, Write};

use anstyle::AnsiColor;
use textwrap::core::display_width;

use super::page::{Block, Line, Page, Style, Table};
use crate::finding::{Finding, Severity};
use crate::secret::redact;

/// The minimum width to which a column is narrowed to fit the terminal.
const MIN_COLUMN_WIDTH: usize = 12;

/// Redacts credentials in `text`, escapes control and bidirectional characters, and expands tabs.
pub fn sanitize_text(text: &str) -> Cow<'_, str> {
    let needs_escape =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let text = redact(text);
    if !text.contains(needs_escape) {
        return text;
    }
    let mut escaped = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        match c {
            '\t' => escaped.push_str("    "),
            c if needs_escape(c) => escaped.extend(c.escape_default()),
            c => escaped.push(c),
        }
    }
    escaped.into()
}

/// Writes `page` and `findings` to `out`, wrapped to `width` if it is `Some`.
pub fn render_page(
    page: &Page,
    findings: &[Finding],
    width: Option<usize>,
    out: &mut impl Write,
) -> io::Result<()> {
    let mut renderer = Renderer { out, width, has_output: false, needs_blank_line: false };
    if !page.0.contains(&Block::Findings) {
        renderer.write_findings(findings)?;
    }
    for block in &page.0 {
        match block {
            Block::Paragraph { prefix, line } => renderer.write_paragraph(prefix, line)?,
            Block::Verbatim(line) => renderer.write_line("", &format_styled_line(line))?,
            Block::Table(table) => renderer.write_table(table)?,
            Block::BlankLine => renderer.needs_blank_line = true,
            Block::Findings => renderer.write_findings(findings)?,
        }
    }
    Ok(())
}

/// Renders the page with no color and no wrapping.
impl Display for Page {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut styled = Vec::new();
        render_page(self, &[], None, &mut styled).map_err(|_| fmt::Error)?;
        anstream::adapter::strip_str(&String::from_utf8_lossy(&styled)).fmt(f)
    }
}

struct Renderer<'a, W> {
    out: &'a mut W,
    width: Option<usize>,
    has_output: bool,
    needs_blank_line: bool,
}

impl<W: Write> Renderer<'_, W> {
    fn write_line(&mut self, prefix: &str, text: &str) -> io::Result<()> {
        if std::mem::take(&mut self.needs_blank_line) && self.has_output {
            writeln!(self.out)?;
        }
        self.has_output = true;
        writeln!(self.out, "{prefix}{}", text.trim_end())
    }

    fn write_paragraph(&mut self, prefix: &str, line: &Line) -> io::Result<()> {
        let width = self.width.map(|width| width.saturating_sub(prefix.len()));
        for (index, text) in wrap_line(line, width, false).iter().enumerate() {
            self.write_line(if index == 0 { prefix } else { &"        "[..prefix.len()] }, text)?;
        }
        Ok(())
    }

    fn write_table(&mut self, table: &Table) -> io::Result<()> {
        let widths = compute_column_widths(table, self.width);
        for row in &table.rows {
            let cells: Vec<Vec<String>> = (row.iter().zip(&widths))
                .map(|(cell, &width)| wrap_line(cell, self.width.map(|_| width), true))
                .collect();
            for index in 0..cells.iter().map(Vec::len).max().unwrap_or(0) {
                let mut text = String::new();
                for (column, cell) in cells.iter().enumerate() {
                    let part = cell.get(index).map_or("", String::as_str);
                    let pad = " ".repeat(widths[column].saturating_sub(display_width(part)));
                    let is_right_aligned = table.right_aligned_columns.contains(&column);
                    text.extend(if is_right_aligned {
                        ["  ", &pad, part]
                    } else {
                        ["  ", part, &pad]
                    });
                }
                self.write_line("", &text)?;
            }
        }
        Ok(())
    }

    fn write_findings(&mut self, findings: &[Finding]) -> io::Result<()> {
        for finding in findings {
            let style = match finding.severity {
                Severity::Error | Severity::Blocker => Style::Failure,
                Severity::Major | Severity::Warning => Style::Warning,
                Severity::Minor => Style::Dim,
            };
            let mut header = Style::Code
                .apply_to(format!("{}:{}", finding.file, finding.line))
                .with_suffix(": ")
                .with_suffix(style.apply_to(finding.severity.as_str()))
                .with_suffix(Style::Dim.apply_to(format!(" [{}]", finding.get_label())));
            if !finding.agents.is_empty() {
                header = header
                    .with_suffix(Style::Dim.apply_to(format!(" by {}", finding.agents.join(", "))));
            }
            self.needs_blank_line = true;
            self.write_line("", &format_styled_line(&header))?;
            self.write_paragraph("  ", &finding.message.as_str().into())?;
            for line in finding.snippet.iter().flat_map(|snippet| snippet.lines()) {
                self.write_line(
                    "  ",
                    &format_styled_line(&Style::Dim.apply_to("| ").with_suffix(line)),
                )?;
            }
            if let Some(hint) = &finding.hint {
                self.write_paragraph("  ", &Style::Success.apply_to("fix: ").with_suffix(hint))?;
            }
            self.needs_blank_line = true;
        }
        Ok(())
    }
}

/// Each column's content width, capped so that the table fits in `max_width`.
fn compute_column_widths(table: &Table, max_width: Option<usize>) -> Vec<usize> {
    let mut widths = vec![0; table.rows.iter().map(Vec::len).max().unwrap_or(0)];
    for (column, cell) in table.rows.iter().flat_map(|row| row.iter().enumerate()) {
        let widest = wrap_line(cell, None, false).iter().map(|line| display_width(line)).max();
        widths[column] = widths[column].max(widest.unwrap_or(0));
    }
    let Some(max_width) = max_width else { return widths };
    let is_within_width =
        |cap: &usize| widths.iter().map(|width| width.min(cap) + 2).sum::<usize>() <= max_width;
    let cap =
        (MIN_COLUMN_WIDTH..=max_width).rev().find(is_within_width).unwrap_or(MIN_COLUMN_WIDTH);
    widths.into_iter().map(|width| width.min(cap)).collect()
}

/// Styles `line`, splits it at newlines and wraps it to `width`.
fn wrap_line(line: &Line, width: Option<usize>, break_words: bool) -> Vec<String> {
    let mut paragraphs = vec![String::new()];
    for (style, text) in &line.0 {
        // A credential is recognized by its context, which splitting would remove.
        for (index, part) in redact(text).split('\n').enumerate() {
            if index > 0 {
                paragraphs.push(String::new());
            }
            let part = part.strip_suffix('\r').unwrap_or(part);
            let Some(paragraph) = paragraphs.last_mut() else { continue };
            match width {
                None => push_styled_text(*style, part, paragraph),
                // Style each word separately, so that no escape sequence spans a line break.
                Some(_) => part.split_inclusive(' ').for_each(|word| {
                    let trimmed = word.trim_end_matches(' ');
                    push_styled_text(*style, trimmed, paragraph);
                    paragraph.push_str(&word[trimmed.len()..]);
                }),
            }
        }
    }
    let Some(width) = width else { return paragraphs };
    let options = textwrap::Options::new(width.max(1))
        .break_words(break_words)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    paragraphs.iter().flat_map(|text| textwrap::wrap(text, &options)).map(Cow::into_owned).collect()
}

fn format_styled_line(line: &Line) -> String {
    let mut out = String::new();
    line.0.iter().for_each(|(style, text)| push_styled_text(*style, text, &mut out));
    out
}

fn push_styled_text(style: Style, text: &str, out: &mut String) {
    let ansi = match style {
        Style::Plain => anstyle::Style::new(),
        Style::Bold => anstyle::Style::new().bold(),
        Style::Dim => anstyle::Style::new().dimmed(),
        Style::Success => AnsiColor::Green.on_default(),
        Style::Warning => AnsiColor::Yellow.on_default(),
        Style::Failure => AnsiColor::Red.on_default(),
        Style::Code => AnsiColor::Cyan.on_default(),
        Style::Custom(style) => style,
    };
    if !text.is_empty() {
        let _ = write!(out, "{ansi}{}{ansi:#}", sanitize_text(text));
    }
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;
    use crate::finding::FindingKind;

    fn render_plain_text(page: &Page, findings: &[Finding], width: usize) -> String {
        let mut out = Vec::new();
        render_page(page, findings, Some(width), &mut out).unwrap();
        anstream::adapter::strip_str(std::str::from_utf8(&out).unwrap()).to_string()
    }

    #[test]
    fn escapes_control_characters() {
        let finding =
            Finding::new(FindingKind::Review, Severity::Error, "a\x1b[2J\n.rs", 3, "x\u{202e}\x07");
        assert_eq!(
            render_plain_text(&Page::new(), &[finding], 80),
            "a\\u{1b}[2J\\n.rs:3: error [review]\n  x\\u{202e}\\u{7}\n"
        );
    }

    #[test]
    fn wrapping_preserves_indentation() {
        let output =
            render_plain_text(Page::new().reflow("top\n  one two\n  - three four"), &[], 10);
        assert_eq!(output, "top\n  one two\n  - three\n    four\n");
    }

    #[test]
    fn a_narrow_terminal_wraps_prose_and_the_widest_column() {
        let mut table = Table::new(["rule", "size", "about"]).with_right_alignment([1]);
        table.push_row(["tests", "9", "one two three four five"]);
        let mut page = Page::new();
        page.heading("Rules").table(table).blank_line().blank_line();
        page.bullet(Style::Success.apply_to("alpha beta gamma delta epsilon zeta")).blank_line();
        assert_eq!(
            render_plain_text(&page, &[], 30),
            "Rules\n  rule   size  about\n  tests     9  one two three\n               four five\n\n  \
             - alpha beta gamma delta\n    epsilon zeta\n"
        );
    }
}
