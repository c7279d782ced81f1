//! Builds new skill and command files.

use bridle_core::error::{Error, ErrorKind, Result};
use bridle_core::text::collapse_whitespace;
use minijinja::{Environment, UndefinedBehavior, context};
use serde_json::json;

use super::NewFile;
use super::prose::escape_shell_substitutions;
use crate::io::prompt::name::Name;

const SKILL_TEMPLATE: &str = include_str!("../../../templates/new/skill.md");
const COMMAND_TEMPLATE: &str = include_str!("../../../templates/new/command.md");

/// The instructions below the frontmatter.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Body {
    /// Markdown that is written verbatim.
    Markdown(String),
    /// The built-in template. These steps, if any, replace its default steps.
    Template(Vec<String>),
}

impl Body {
    /// `description` and `scope` are the values that `template` can use.
    pub fn render(&self, template: &str, description: &str, scope: &[String]) -> Result<String> {
        let steps = match self {
            Self::Markdown(text) => return Ok(text.clone()),
            Self::Template(steps) => {
                steps.iter().map(|step| collapse_whitespace(step)).collect::<Vec<_>>()
            }
        };
        let scope = scope.iter().map(|glob| format!("`{glob}`")).collect::<Vec<_>>().join(", ");
        let mut templates = Environment::new();
        templates.set_undefined_behavior(UndefinedBehavior::Strict);
        let values = context! { purpose => collapse_whitespace(description), steps, scope };
        let text = templates.render_str(template, values).map_err(|error| {
            let message = format!("cannot render a built-in template: {error}");
            Error::new(ErrorKind::Internal, message, "Pass --body, and report this as a bug.")
                .with_source(error)
        })?;
        Ok(escape_shell_substitutions(&text))
    }
}

/// The definition of a new skill or slash command.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NewSkill {
    pub name: Name,
    /// The only text that the model sees before it invokes the skill.
    pub description: String,
    pub argument_hint: Option<String>,
    /// Permission rules that are pre-approved during an invocation.
    pub allowed_tools: Vec<String>,
    /// Sets `disable-model-invocation`.
    pub is_manual: bool,
    /// The skill is offered once a matching file is touched. Claude Code ignores this key in a
    /// command.
    pub paths: Vec<String>,
    pub body: Body,
}

impl NewSkill {
    pub fn to_skill_file(&self) -> Result<NewFile> {
        self.build_file(
            format!(".claude/skills/{}/SKILL.md", self.name),
            Some(self.name.as_str()),
            SKILL_TEMPLATE,
        )
    }

    pub fn to_command_file(&self) -> Result<NewFile> {
        self.build_file(format!(".claude/commands/{}.md", self.name), None, COMMAND_TEMPLATE)
    }

    fn build_file(&self, path: String, name: Option<&str>, template: &str) -> Result<NewFile> {
        let fields = json!({
            "name": name,
            "description": self.description,
            "argument-hint": self.argument_hint,
            "allowed-tools": self.allowed_tools,
            "disable-model-invocation": self.is_manual.then_some(true),
            "paths": self.paths,
        });
        NewFile::from_parts(path, fields, &self.body.render(template, &self.description, &[])?)
    }
}
