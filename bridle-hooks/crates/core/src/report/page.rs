//! The document model of human-readable output.
//!
//! Style is stored separately from text, so that the renderer can escape control characters from
//! file names and rules, and wrap to the terminal width.

use crate::secret::redact;

/// The style of a text span.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// No styling.
    Plain,
    /// A heading or a name.
    Bold,
    /// Secondary text.
    Dim,
    /// A success.
    Success,
    /// A warning.
    Warning,
    /// A failure.
    Failure,
    /// A path, or a command to run.
    Code,
    /// An arbitrary ANSI style.
    Custom(anstyle::Style),
}

/// A sequence of styled text spans. A string converts into one unstyled span.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Line(pub(super) Vec<(Style, String)>);

impl Style {
    /// `text` in this style.
    pub fn apply_to(self, text: impl Into<String>) -> Line {
        Line(vec![(self, text.into())])
    }
}

impl Line {
    /// Appends the spans of `suffix`.
    pub fn with_suffix(mut self, suffix: impl Into<Line>) -> Self {
        self.0.extend(suffix.into().0);
        self
    }
}

impl<T: AsRef<str>> From<T> for Line {
    fn from(text: T) -> Self {
        Style::Plain.apply_to(text.as_ref())
    }
}

/// A table of aligned columns. The widest columns wrap if it exceeds the terminal width.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Table {
    pub(super) rows: Vec<Vec<Line>>,
    pub(super) right_aligned_columns: Vec<usize>,
}

impl Table {
    /// A table with a header row. `Table::default()` has none.
    pub fn new(header: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let header = header.into_iter().map(|title| Style::Dim.apply_to(title)).collect();
        Self { rows: vec![header], right_aligned_columns: Vec::new() }
    }

    /// Right-aligns the `columns` with these 0-based indices.
    pub fn with_right_alignment(self, columns: impl IntoIterator<Item = usize>) -> Self {
        Self { right_aligned_columns: columns.into_iter().collect(), ..self }
    }

    /// Adds a row.
    pub fn push_row(&mut self, cells: impl IntoIterator<Item = impl Into<Line>>) -> &mut Self {
        self.rows.push(cells.into_iter().map(Into::into).collect());
        self
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Block {
    Paragraph { prefix: &'static str, line: Line },
    Verbatim(Line),
    Table(Table),
    BlankLine,
    Findings,
}

/// A report's text, as a sequence of blocks.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Page(pub(super) Vec<Block>);

impl Page {
    /// An empty page.
    pub fn new() -> Self {
        Self::default()
    }

    /// A page of one paragraph.
    pub fn from_line(line: impl Into<Line>) -> Self {
        Self(vec![Block::Paragraph { prefix: "", line: line.into() }])
    }

    fn push_block(&mut self, block: Block) -> &mut Self {
        self.0.push(block);
        self
    }

    /// Appends a blank line and `title` in bold.
    pub fn heading(&mut self, title: impl Into<String>) -> &mut Self {
        self.blank_line().line(Style::Bold.apply_to(title))
    }

    /// Appends a paragraph, wrapped to the terminal width.
    pub fn line(&mut self, line: impl Into<Line>) -> &mut Self {
        self.push_block(Block::Paragraph { prefix: "", line: line.into() })
    }

    /// Appends an indented paragraph.
    pub fn indented(&mut self, line: impl Into<Line>) -> &mut Self {
        self.push_block(Block::Paragraph { prefix: "  ", line: line.into() })
    }

    /// Appends a list item.
    pub fn bullet(&mut self, line: impl Into<Line>) -> &mut Self {
        self.push_block(Block::Paragraph { prefix: "  - ", line: line.into() })
    }

    /// Appends a line that is not wrapped.
    pub fn verbatim(&mut self, line: impl Into<Line>) -> &mut Self {
        self.push_block(Block::Verbatim(line.into()))
    }

    /// Appends `text` as an indented code block that is not wrapped.
    pub fn code_block(&mut self, text: &str) -> &mut Self {
        redact(text).lines().fold(self, |page, line| page.verbatim(format!("    {line}")))
    }

    /// Appends the lines of `text`, preserving indentation and list markers when they wrap.
    pub fn reflow(&mut self, text: &str) -> &mut Self {
        text.lines().fold(self, |page, line| {
            match (line.strip_prefix("  - "), line.strip_prefix("  ")) {
                (Some(item), _) => page.bullet(item),
                (_, Some(indented)) => page.indented(indented),
                _ => page.line(line),
            }
        })
    }

    /// Appends a colored unified diff.
    pub fn diff(&mut self, diff: &str) -> &mut Self {
        redact(diff).lines().fold(self, |page, line| {
            let style = match line.as_bytes() {
                [b'+', ..] => Style::Success,
                [b'-', ..] => Style::Failure,
                [b'@', ..] => Style::Dim,
                _ => Style::Plain,
            };
            page.verbatim(style.apply_to(line))
        })
    }

    /// Appends an indented table.
    pub fn table(&mut self, table: Table) -> &mut Self {
        self.push_block(Block::Table(table))
    }

    /// Appends a blank line. Repeated, leading and trailing blank lines are not rendered.
    pub fn blank_line(&mut self) -> &mut Self {
        self.push_block(Block::BlankLine)
    }

    /// Marks the position at which the report's findings are rendered.
    pub fn findings(&mut self) -> &mut Self {
        self.push_block(Block::Findings)
    }

    /// Appends the blocks of `other`.
    pub fn append(&mut self, other: Page) -> &mut Self {
        self.0.extend(other.0);
        self
    }
}

/// Formats `number` with `noun`, pluralized with an s: `1 rule`, `2 rules`.
pub fn format_count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Formats the first `limit` of `names` and the count of the rest: `a, b and 3 more`.
pub fn format_truncated_list(names: &[impl AsRef<str>], limit: usize) -> String {
    let first = names.iter().take(limit).map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    match names.len().saturating_sub(limit) {
        0 => first,
        omitted_count => format!("{first} and {omitted_count} more"),
    }
}
