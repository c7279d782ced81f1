//! The table of named scripts, and the conversion of recipe lines to shell.

use std::collections::BTreeMap;

/// Shell scripts by name. A script's dependencies appear in its text as calls.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct Recipes(pub(super) BTreeMap<String, String>);

impl Recipes {
    /// The script names, sorted.
    pub fn list_names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// The shell text of the script `name`.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    pub(super) fn add_line(&mut self, name: &str, line: &str) {
        let body = self.0.entry(name.to_owned()).or_default();
        if !body.is_empty() {
            body.push('\n');
        }
        body.push_str(line);
    }
}

/// Wraps `line` in a subshell. make and just run each line in a new shell, so a `cd` does not
/// persist.
pub(super) fn wrap_in_subshell(line: &str) -> String {
    match format!(" {line}").split(" #").next().unwrap_or_default().trim() {
        "" => String::new(),
        command => format!("( {command} )"),
    }
}

/// `command`, with its exit status discarded if `ignores_failure`.
pub(super) fn apply_failure_policy(command: String, ignores_failure: bool) -> String {
    if ignores_failure && !command.is_empty() { format!("{command} || true") } else { command }
}

/// Converts a make or just recipe line to shell. A `-` prefix discards its exit status.
pub(super) fn convert_recipe_line(line: &str) -> String {
    let command = line.trim_start_matches(['@', '-', '+', ' ', '\t']);
    apply_failure_policy(
        wrap_in_subshell(command),
        line[..line.len() - command.len()].contains('-'),
    )
}
