//! Skills and slash commands, which Claude Code treats identically after discovery.

use std::ops::Deref;

use super::{Document, Scope};

/// Claude Code truncates a listed description to this many characters.
const MAX_DESCRIPTION_CHARS: usize = 1536;

/// The target of `/name`. Dereferences to its [`Document`].
#[derive(Clone, Debug, PartialEq)]
pub struct Skill {
    /// A skill's directory name, or a command's path with `/` replaced by `:`.
    pub name: String,
    /// Accessing a file in this scope adds the skill to the model's list.
    pub scope: Scope,
    /// The parsed file.
    pub document: Document,
}

impl Skill {
    /// Whether the user can type `/name`.
    pub fn is_user_invocable(&self) -> bool {
        self.frontmatter.get_bool("user-invocable").unwrap_or(true)
    }

    /// The skill's line in the model's list, unless `disable-model-invocation` is set.
    pub fn format_listing(&self) -> Option<String> {
        if self.frontmatter.get_bool("disable-model-invocation") == Some(true) {
            return None;
        }
        let mut description = self.get_description();
        if let Some(when) = self.frontmatter.get_str("when_to_use") {
            description = format!("{description} - {when}");
        }
        let description: String = description.chars().take(MAX_DESCRIPTION_CHARS).collect();
        Some(match self.frontmatter.get_str("name").filter(|alias| *alias != self.name) {
            Some(alias) => format!("- {} ({alias}): {description}", self.name),
            None => format!("- {}: {description}", self.name),
        })
    }
}

impl Deref for Skill {
    type Target = Document;

    fn deref(&self) -> &Document {
        &self.document
    }
}
