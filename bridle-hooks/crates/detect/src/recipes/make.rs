//! Parses the targets of a Makefile. Conditionals are ignored, so a target contains the lines of
//! every branch.

use std::collections::BTreeMap;

use super::script_table::{Recipes, apply_failure_policy, convert_recipe_line};
use crate::shell_text::{UNKNOWN, is_identifier, substitute_variables};

/// The maximum length of a variable's value. It bounds the memory used by exponential expansion;
/// tool names and flags are much shorter.
const MAX_VALUE_BYTES: usize = 1024;

/// Parses the targets in `text`, including patterns such as `test-%`, and expands simple variables.
pub(super) fn parse_makefile(text: &str) -> Recipes {
    let text = text.replace("\\\n", " ");
    let mut variables = BTreeMap::from([("MAKE", "make".to_owned())]);
    for (name, value) in text.lines().filter_map(parse_variable) {
        let value = expand_variables(value, &variables);
        if value.len() <= MAX_VALUE_BYTES {
            variables.entry(name).or_insert(value);
        }
    }

    // `.IGNORE:` discards failures in the targets that it lists, or in all if it lists none.
    let ignored_targets: Option<Vec<&str>> = text
        .lines()
        .find_map(|line| Some(line.strip_prefix(".IGNORE:")?.split_whitespace().collect()));
    let mut recipes = Recipes::default();
    let mut targets = Vec::new();
    for line in text.lines() {
        let command: String = if let Some(command) = line.strip_prefix('\t') {
            convert_command(command, &variables)
        } else if parse_variable(line).is_none()
            && let Some((names, rest)) =
                line.split('#').next().and_then(|rule| rule.split_once(':'))
        {
            targets = names
                .split_whitespace()
                .filter(|name| !name.starts_with('.') && !name.contains('$'))
                .collect();
            let (prerequisites, inline) =
                rest.trim_start_matches(':').split_once(';').unwrap_or((rest, ""));
            let prerequisites = if prerequisites.contains('=') {
                String::new()
            } else {
                expand_variables(prerequisites, &variables)
            };
            let calls = prerequisites
                .split_whitespace()
                .filter(|name| *name != "|")
                .map(|name| format!("make {name}\n"));
            calls.chain([convert_command(inline, &variables)]).collect()
        } else {
            continue;
        };
        for target in &targets {
            let ignores_failure = ignored_targets
                .as_ref()
                .is_some_and(|names| names.is_empty() || names.contains(target));
            recipes.add_line(
                target,
                &apply_failure_policy(command.clone(), ignores_failure && command.ends_with(')')),
            );
        }
    }
    recipes
}

fn convert_command(command: &str, variables: &BTreeMap<&str, String>) -> String {
    convert_recipe_line(&expand_variables(command, variables))
}

fn parse_variable(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.split_once('=').filter(|_| !line.starts_with('\t'))?;
    let name = name.trim_end_matches([':', '?', '+', '!']).trim().trim_start_matches("export ");
    is_identifier(name).then(|| (name, value.split('#').next().unwrap_or_default().trim()))
}

fn expand_variables(text: &str, variables: &BTreeMap<&str, String>) -> String {
    let get_value = |name: &str| match variables.get(name) {
        Some(value) => value.clone(),
        // An unset variable usually exists so that the user can pass extra arguments.
        None if is_identifier(name) => String::new(),
        None => UNKNOWN.to_owned(),
    };
    // `$$` escapes a literal `$` for the shell.
    let pieces = text.split("$$").map(|piece| {
        substitute_variables(
            &substitute_variables(piece, "$(", ")", get_value),
            "${",
            "}",
            get_value,
        )
    });
    pieces.collect::<Vec<_>>().join("$")
}
