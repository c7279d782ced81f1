//! Parses the recipes of a justfile.

use std::collections::BTreeMap;

use super::script_table::{Recipes, convert_recipe_line};
use crate::shell_text::{UNKNOWN, strip_quotes, substitute_variables};

/// Parses the recipes and aliases in `text`. A recipe with a required parameter starts with `exit
/// 1`, because it cannot run without arguments.
pub(super) fn parse_justfile(text: &str) -> Recipes {
    let mut recipes = Recipes::default();
    let mut variables = BTreeMap::new();
    let mut parameters = BTreeMap::new();
    let mut current = None;
    let text = text.replace("\\\n", " ");
    for line in text.lines() {
        if line.starts_with([' ', '\t']) {
            let get_value = |name: &str| {
                parameters
                    .get(name)
                    .or(variables.get(name))
                    .map_or(UNKNOWN, |v: &&str| *v)
                    .to_owned()
            };
            let command = substitute_variables(line, "{{", "}}", get_value);
            if let Some(name) = current {
                recipes.add_line(name, &convert_recipe_line(&command));
            }
        } else if let Some((name, value)) = line.split_once(":=") {
            current = None;
            match name.trim().strip_prefix("alias ") {
                Some(alias) => recipes.add_line(alias.trim(), &format!("just {}", value.trim())),
                None => drop(variables.insert(name.trim(), strip_quotes(value).unwrap_or(UNKNOWN))),
            }
        } else if !line.starts_with(['#', '['])
            && let Some((header, dependencies)) =
                line.split('#').next().and_then(|line| line.rsplit_once(':'))
            && let Some(name) = header.trim_start_matches('@').split_whitespace().next()
        {
            current = Some(name);
            parameters.clear();
            recipes.add_line(name, "");
            for parameter in header
                .split_whitespace()
                .skip(1)
                .filter(|word| word.contains('=') || !word.contains(['"', '\'']))
            {
                let (key, default) = parameter.split_once('=').unwrap_or((parameter, "''"));
                if !parameter.contains('=') && !parameter.starts_with('*') {
                    recipes.add_line(name, "exit 1");
                }
                parameters.insert(
                    key.trim_start_matches(['*', '+', '$']),
                    strip_quotes(default).unwrap_or(UNKNOWN),
                );
            }
            for dependency in
                dependencies.split_whitespace().filter(|word| !word.contains(['"', '\'', '&']))
            {
                recipes.add_line(name, &format!("just {}", dependency.trim_matches(['(', ')'])));
            }
        }
    }
    recipes
}
