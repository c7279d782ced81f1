//! Validates the name of a new harness file, which becomes part of its path.

use std::fmt;

use bridle_core::error::{Error, ErrorKind, Result};
use bridle_core::path::get_file_name;

/// Claude Code's documented limit for a skill's name.
const MAX_NAME_CHARS: usize = 64;

/// A name that contains no path traversal, and does not start with `.` or `-`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Name(String);

/// The name syntax of a kind of file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NameSyntax {
    /// A rule or feature doc.
    Nested,
    /// A slash command.
    Command,
    /// A skill or an agent.
    Flat,
}

impl NameSyntax {
    /// Parses `input` with this syntax.
    pub fn parse_name(self, input: &str) -> Result<Name> {
        match self {
            Self::Nested => Name::parse_nested(input),
            Self::Command => Name::parse_command(input),
            Self::Flat => Name::parse_flat(input),
        }
    }
}

impl Name {
    /// Parses the name of a rule or feature doc. A `/` separates subdirectories.
    pub fn parse_nested(input: &str) -> Result<Self> {
        let name = input.strip_suffix(".md").unwrap_or(input);
        let is_valid_component = |component: &str| {
            component.starts_with(char::is_alphanumeric)
                && component.chars().count() <= MAX_NAME_CHARS
                && component.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
        };
        if name.split('/').all(is_valid_component) {
            return Ok(Self(name.to_owned()));
        }
        Err(build_invalid_name_error(
            input,
            "letters, digits, `-`, `_` and `.`, with `/` between directories",
        ))
    }

    /// Parses the name of a command, also in the form `/git:sync`.
    pub fn parse_command(input: &str) -> Result<Self> {
        let unprefixed =
            input.strip_prefix('/').filter(|name| !name.contains('/')).unwrap_or(input);
        let name = Self::parse_nested(&unprefixed.replace(':', "/"))?;
        // Claude Code would load the directory as one skill, and ignore its other commands.
        let is_skill_file = get_file_name(&name.0).eq_ignore_ascii_case("skill");
        if is_skill_file {
            Err(Error::new(
                ErrorKind::Usage,
                "a command cannot be called `skill`",
                "Choose another name.",
            ))
        } else {
            Ok(name)
        }
    }

    /// Parses the kebab-case name of a skill or an agent.
    pub fn parse_flat(input: &str) -> Result<Self> {
        let name = input.strip_suffix(".md").unwrap_or(input);
        match Self::from_words([name]) {
            Some(slug) if slug.0 == name => Ok(slug),
            _ => Err(build_invalid_name_error(
                input,
                "lower-case letters and digits, with `-` between words",
            )),
        }
    }

    /// Joins `words` in kebab-case. Returns `None` if they contain no letter or digit.
    pub fn from_words(words: impl IntoIterator<Item = impl AsRef<str>>) -> Option<Self> {
        let text = words
            .into_iter()
            .map(|word| word.as_ref().to_lowercase())
            .collect::<Vec<_>>()
            .join(" ");
        let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let slug: String =
            words.collect::<Vec<_>>().join("-").chars().take(MAX_NAME_CHARS).collect();
        (!slug.is_empty()).then(|| Self(slug.trim_end_matches('-').to_owned()))
    }

    /// The name as a string slice.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Formats the last component as a heading: `billing/late-fees` becomes `Late fees`.
    pub fn to_title(&self) -> String {
        let words = get_file_name(&self.0).replace(['-', '_'], " ");
        let mut chars = words.chars();
        chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

fn build_invalid_name_error(input: &str, allowed: &str) -> Error {
    let example = Name::from_words([input]).map_or("api-errors".to_owned(), |name| name.0);
    Error::new(
        ErrorKind::Usage,
        format!("`{input}` cannot be used as a name"),
        format!("Use up to {MAX_NAME_CHARS} {allowed}, such as `{example}`."),
    )
}
