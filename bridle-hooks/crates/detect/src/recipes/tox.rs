//! Parses tox environments. The base environment is named `py`, which tox runs with the current
//! interpreter.

use serde_json::Value;

use super::script_table::{Recipes, apply_failure_policy};
use crate::document::{list_elements, list_entries, list_strings};
use crate::shell_text::{UNKNOWN, join_quoted, substitute_variables};

pub(super) fn parse_ini(text: &str) -> Recipes {
    let mut recipes = Recipes::default();
    let mut environment = None;
    let mut in_commands = false;
    let (mut commands, mut advisory_environments) = (Vec::new(), Vec::new());
    let text = text.replace("\\\n", " ");
    for line in text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with(['#', ';']))
    {
        let mut command = line;
        if let Some(section) =
            line.strip_prefix('[').and_then(|line| line.trim_end().strip_suffix(']'))
        {
            environment =
                if section == "testenv" { Some("py") } else { section.strip_prefix("testenv:") };
            in_commands = false;
        } else if !line.starts_with([' ', '\t']) {
            let (key, value) = line.split_once('=').unwrap_or_default();
            if key.trim() == "ignore_outcome" && value.trim().eq_ignore_ascii_case("true") {
                advisory_environments.extend(environment);
            }
            (in_commands, command) = (key.trim() == "commands", value);
        }
        if let Some(environment) = environment.filter(|_| in_commands) {
            let command = command.trim();
            // `lint: flake8` runs only in environments with that factor.
            let (factor, command) = command
                .split_once(": ")
                .filter(|(factor, _)| !factor.contains(' '))
                .unwrap_or(("", command));
            let name = if environment == "py"
                && factor.chars().all(char::is_alphabetic)
                && !factor.is_empty()
            {
                factor
            } else {
                environment
            };
            let ignores_failure = command.starts_with('-');
            let command = expand_substitutions(command.trim_prefix('-').trim_start());
            commands.push((name, environment, command, ignores_failure));
        }
    }
    for (name, environment, command, ignores_failure) in commands {
        let ignores_failure = ignores_failure || advisory_environments.contains(&environment);
        recipes.add_line(name, &apply_failure_policy(command, ignores_failure));
    }
    recipes
}

pub(super) fn parse_toml(tox: &Value) -> Recipes {
    if let Some(legacy) = tox["legacy_tox_ini"].as_str() {
        return parse_ini(legacy);
    }
    let mut recipes = Recipes::default();
    let environments =
        list_entries(&tox["env"]).map(|(name, environment)| (name.as_str(), environment));
    for (name, environment) in environments.chain([("py", &tox["env_run_base"])]) {
        for command in list_elements(&environment["commands"]) {
            let mut words: Vec<_> =
                list_strings(command).into_iter().map(expand_substitutions).collect();
            let has_dash = words.first().is_some_and(|word| word == "-");
            words.drain(..usize::from(has_dash));
            let ignores_failure = has_dash || environment["ignore_outcome"] == true;
            recipes.add_line(name, &apply_failure_policy(join_quoted(&words), ignores_failure));
        }
    }
    recipes
}

fn expand_substitutions(command: &str) -> String {
    substitute_variables(command, "{", "}", |name| match name.strip_prefix("posargs") {
        Some(default) => default.trim_start_matches(':').to_owned(),
        None if name == "envpython" || name == "env_python" => "python".to_owned(),
        None if name == "toxinidir" || name == "tox_root" => ".".to_owned(),
        None => UNKNOWN.to_owned(),
    })
}
