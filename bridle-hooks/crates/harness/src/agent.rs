//! A file under `.claude/agents/`.

use std::ops::Deref;

use serde_json::Value;

use super::{Document, IgnoreReason, IgnoredFile, Scope, split_globs};

/// A subagent definition. Dereferences to its [`Document`].
#[derive(Clone, Debug, PartialEq)]
pub struct Agent {
    /// The `name:` key, which may differ from the file name.
    pub name: String,
    /// The `description:` key.
    pub description: String,
    /// The `tools:` allowlist, as written. `None` allows every tool.
    pub tools: Option<Vec<String>>,
    /// The `disallowedTools:` denylist.
    disallowed_tools: Vec<String>,
    /// The writable files, from bridle's `scope:` key. A key without a valid glob allows no writes.
    pub scope: Option<Scope>,
    /// The file, whose body is the agent's system prompt.
    pub document: Document,
}

impl Agent {
    pub(crate) fn new(document: Document) -> Result<Self, Box<IgnoredFile>> {
        let frontmatter = &document.frontmatter;
        let parse_tools = |key| frontmatter.get(key).map(parse_tool_names);
        let reason = match (frontmatter.get_str("name"), frontmatter.get_str("description")) {
            (None, _) => IgnoreReason::AgentWithoutName,
            (Some(name), _) if name.contains(':') || name.starts_with('-') => {
                IgnoreReason::AgentBadName { name: name.to_owned() }
            }
            (_, None) => IgnoreReason::AgentWithoutDescription,
            (Some(name), Some(description)) => {
                return Ok(Self {
                    name: name.to_owned(),
                    description: description.to_owned(),
                    tools: parse_tools("tools").filter(|tools| *tools != ["*"]),
                    disallowed_tools: parse_tools("disallowedTools").unwrap_or_default(),
                    scope: frontmatter
                        .get("scope")
                        .map(|globs| Scope::new_rooted(split_globs(globs))),
                    document,
                });
            }
        };
        Err(Box::new(IgnoredFile::from_document(document, reason)))
    }

    /// Whether the agent may use `tool`. A pattern such as `Bash(git diff*)` grants the whole tool.
    pub fn can_use(&self, tool: &str) -> bool {
        let grants_tool = |entry: &String| entry.split('(').next() == Some(tool);
        self.tools.as_ref().is_none_or(|tools| tools.iter().any(grants_tool))
            && !self.disallowed_tools.iter().any(|entry| entry == tool)
    }

    /// The agent's line in the list that the model receives.
    pub(crate) fn format_listing(&self) -> String {
        let tools = match (&self.tools, self.disallowed_tools.as_slice()) {
            (Some(tools), _) => tools.join(", "),
            (None, []) => "All tools".to_owned(),
            (None, denied) => format!("All tools except {}", denied.join(", ")),
        };
        format!("- {}: {} (Tools: {tools})", self.name, self.description)
    }
}

impl Deref for Agent {
    type Target = Document;

    fn deref(&self) -> &Document {
        &self.document
    }
}

/// Splits a list or string of tools at the commas and spaces that are outside parentheses.
fn parse_tool_names(value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) => items.iter().flat_map(parse_tool_names).collect(),
        Value::String(text) => {
            let mut in_parentheses = false;
            let names = text.split(|c| {
                in_parentheses = c == '(' || (in_parentheses && c != ')');
                !in_parentheses && matches!(c, ',' | ' ')
            });
            names.map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned).collect()
        }
        _ => Vec::new(),
    }
}
