//! A file under `.claude/rules/`.

use std::ops::Deref;

use super::{Document, Scope};

/// A rule. Dereferences to its [`Document`].
#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    /// The path below `rules/` without `.md`, such as `backend/api`.
    pub name: String,
    /// The files that the rule applies to.
    pub scope: Scope,
    /// The parsed file.
    pub document: Document,
    /// The cause, if reading the file failed. The text is then empty.
    pub read_error: Option<String>,
}

impl Rule {
    /// The rules directory, relative to the root or a nested base.
    pub const DIRECTORY: &str = ".claude/rules/";

    /// The element of `rules` whose name or path is `name`.
    pub fn find<'a>(rules: &'a [Self], name: &str) -> Option<&'a Self> {
        let stem = name.strip_suffix(".md").unwrap_or(name);
        rules.iter().find(|rule| rule.name == stem || rule.path == name)
    }

    /// Parses `text` as the rule at `path`, such as `.claude/rules/logging.md`.
    pub fn parse(path: impl Into<String>, text: impl Into<String>) -> Self {
        Self::new(Document::new(path, text))
    }

    /// The path of the root-level rule `name`.
    pub fn build_path(name: &str) -> String {
        format!("{}{name}.md", Self::DIRECTORY)
    }

    /// The name, or the path for a nested rule, because names are unique only within a base.
    pub fn label(&self) -> &str {
        if self.scope.base().is_empty() { &self.name } else { &self.path }
    }

    pub(crate) fn new(document: Document) -> Self {
        let (base, file) =
            document.path.split_once(Self::DIRECTORY).unwrap_or(("", &document.path));
        Self {
            name: file.strip_suffix(".md").unwrap_or(file).to_owned(),
            scope: Scope::from_paths(document.frontmatter.get("paths")).with_base(base),
            document,
            read_error: None,
        }
    }
}

impl Deref for Rule {
    type Target = Document;

    fn deref(&self) -> &Document {
        &self.document
    }
}
