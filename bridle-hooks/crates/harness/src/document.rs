//! One text file of a harness.

use std::ops::Deref;

use bridle_core::text::get_line_number;

use super::{Frontmatter, markdown};

/// A harness file with its parsed frontmatter.
#[derive(Clone, Debug, PartialEq)]
pub struct Document {
    /// The path at which the file was discovered.
    pub path: String,
    /// The symlink-resolved path, if it differs from `path`. Absolute if outside the project.
    pub real_path: Option<String>,
    /// The raw text, including any BOM and carriage returns.
    pub text: String,
    /// Empty if the file has no frontmatter or parsing failed.
    pub frontmatter: Frontmatter,
}

impl Document {
    /// Parses `text` as the file at `path`.
    pub fn new(path: impl Into<String>, text: impl Into<String>) -> Self {
        let text = text.into();
        Self { path: path.into(), real_path: None, frontmatter: Frontmatter::parse(&text), text }
    }

    /// The symlink-resolved path, which is unique per file.
    pub fn canonical_path(&self) -> &str {
        self.real_path.as_deref().unwrap_or(&self.path)
    }

    /// The text after the frontmatter.
    pub fn body(&self) -> &str {
        self.text.get(self.frontmatter.body_start()..).unwrap_or_default()
    }

    /// The line of the file on which [`Self::body`] starts.
    pub(crate) fn find_body_line(&self) -> usize {
        get_line_number(&self.text, self.text.len() - self.body().len())
    }

    /// The number of characters that the model receives: the body without block comments.
    pub fn count_chars(&self) -> usize {
        markdown::strip_comments(self.body()).trim().chars().count()
    }

    /// The `description:` key, or else the first non-blank line, truncated as in Claude Code.
    pub fn get_description(&self) -> String {
        const MAX_CHARS: usize = 100;
        if let Some(description) = self.frontmatter.get_str("description") {
            return description.to_owned();
        }
        let line = self.body().lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or("");
        let line = line.trim_start_matches('#').strip_prefix(' ').unwrap_or(line).trim_start();
        match line.chars().nth(MAX_CHARS) {
            Some(_) => line.chars().take(MAX_CHARS - 3).chain("...".chars()).collect(),
            None => line.to_owned(),
        }
    }
}

/// A `CLAUDE.md`, `CLAUDE.local.md` or `AGENTS.md` that loads.
#[derive(Clone, Debug, PartialEq)]
pub struct Instructions {
    /// The directory that the file applies to, such as `pkg/`. Empty for the root.
    pub base: String,
    /// The parsed file.
    pub document: Document,
}

impl Deref for Instructions {
    type Target = Document;

    fn deref(&self) -> &Document {
        &self.document
    }
}
