//! Builds new rules and validates their `enforce:` entries.

use bridle_core::error::{Error, ErrorKind, Result};
use bridle_harness::{Rule, Scope};
use bridle_rules::{Engine, Entry};
use serde_json::{Value, json};

use super::NewFile;
use crate::io::prompt::name::Name;

#[derive(Debug, Clone, PartialEq)]
pub struct NewRule {
    pub name: Name,
    /// A one-line summary. Claude Code does not show it to the model.
    pub description: String,
    /// The `paths:` globs. If empty, the rule always loads.
    pub paths: Vec<String>,
    pub entry: Option<Entry>,
    pub body: String,
}

impl NewRule {
    /// Renders the file and parses it as Claude Code does.
    pub fn build(&self) -> Result<Rule> {
        let enforce: Vec<Value> = self.entry.iter().map(Entry::to_value).collect();
        let fields =
            json!({ "description": self.description, "paths": self.paths, "enforce": enforce });
        let NewFile { path, text } =
            NewFile::from_parts(Rule::build_path(self.name.as_str()), fields, &self.body)?;
        Ok(Rule::parse(path, text))
    }
}

/// Validates `entry` for a rule with `scope`, in a project with `files`. Returns the syntax error,
/// or one message per failing example.
pub fn list_entry_errors(entry: &Entry, scope: &Scope, files: &[String]) -> Vec<String> {
    if let Err(error) = Entry::from_value(&entry.to_value()) {
        return vec![error.to_string()];
    }
    let problems = Engine::from_entry("draft", scope, entry.clone()).verify_entries(files);
    problems.into_iter().map(|problem| problem.message).collect()
}

/// Returns a usage error if `entry`, which was built from flags, is invalid or fails an example.
pub fn validate_entry(entry: &Entry, scope: &Scope, files: &[String]) -> Result<()> {
    let errors = list_entry_errors(entry, scope, files);
    if errors.is_empty() {
        return Ok(());
    }
    let (key, source) = (entry.check.key(), entry.check.source());
    Err(Error::new(
        ErrorKind::Usage,
        format!("invalid --{key} value `{source}`: {}", errors.join("; ")),
        format!("Nothing was written. Correct --{key} or its examples."),
    ))
}
