//! Files in harness locations that Claude Code silently does not load.

use bridle_core::access_error::AccessError;

use super::Document;

/// A file or symlink that does not load.
#[derive(Clone, Debug, PartialEq)]
pub struct IgnoredFile {
    /// The path at which the file was discovered.
    pub path: String,
    /// Why the file does not load.
    pub reason: IgnoreReason,
    /// The contents, if the file was readable.
    pub document: Option<Document>,
}

impl IgnoredFile {
    /// An entry for a file whose contents are unknown.
    pub fn from_path(path: &str, reason: IgnoreReason) -> Self {
        Self { path: path.to_owned(), reason, document: None }
    }

    pub(crate) fn from_document(document: Document, reason: IgnoreReason) -> Self {
        Self { path: document.path.clone(), reason, document: Some(document) }
    }
}

impl From<&std::io::Error> for IgnoreReason {
    fn from(error: &std::io::Error) -> Self {
        match AccessError::from_error(error) {
            Some(refusal) => Self::Refused(refusal.clone()),
            None => Self::Unreadable { cause: error.to_string() },
        }
    }
}

impl IgnoreReason {
    /// Whether the file's contents are unknown.
    pub fn is_read_error(&self) -> bool {
        matches!(
            self,
            Self::Unreadable { .. }
                | Self::Refused(_)
                | Self::TooLarge
                | Self::DanglingLink { .. }
                | Self::OutsideLink { .. }
        )
    }
}

/// Why a file does not load.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum IgnoreReason {
    #[error("it cannot be read: {cause}")]
    Unreadable { cause: String },
    /// bridle refuses to open the file. Claude Code may still load it.
    #[error("bridle does not read it: {0}")]
    Refused(AccessError),
    #[error("its size exceeds the limit of 4 MiB for a harness file")]
    TooLarge,
    /// A dangling or circular symlink.
    #[error("it links to {target}, which does not exist")]
    DanglingLink { target: String },
    #[error("it links to {target}, and rules outside the project do not load")]
    OutsideLink { target: String },
    /// A rule, agent or command with an extension such as `.mdc` or `.MD`.
    #[error("only files whose name ends in .md load")]
    WrongExtension,
    #[error("the claudeMdExcludes setting matches it")]
    Excluded,
    #[error("{by} disables it, and no file imports it")]
    HiddenAgentsMd { by: String },
    #[error("a skill must be saved as skills/NAME/SKILL.md")]
    FlatSkill,
    #[error("a skill's file must be named SKILL.md, in uppercase")]
    MisnamedSkill,
    #[error("a skill's directory must be directly in skills/")]
    DeepSkill,
    /// An agent without `name:`, possibly because its frontmatter is invalid.
    #[error("an agent needs a `name:`")]
    AgentWithoutName,
    #[error("an agent needs a `description:`")]
    AgentWithoutDescription,
    #[error("an agent's name may not contain `:` or start with `-`, as `{name}` does")]
    AgentBadName { name: String },
    /// Another agent or skill has the same name. Claude Code may load either of two such agents.
    #[error("{by} has the same name")]
    Shadowed { by: String },
}
