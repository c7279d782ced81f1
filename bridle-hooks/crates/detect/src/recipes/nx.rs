//! Parses the Nx targets of one directory: those in `project.json` and, at the root, those that
//! plugins infer.

use serde_json::Value;

use super::script_table::Recipes;
use crate::document::{list_elements, list_entries};
use crate::shell_text::UNKNOWN;
use crate::snapshot::Dir;

/// Adds the targets of `dir` to `recipes`, its package.json scripts.
pub(super) fn add_targets(dir: &Dir, mut recipes: Recipes) -> Recipes {
    let workspace =
        dir.list_ancestors().map(|dir| dir.get_document("nx.json")).find(|nx| !nx.is_null());
    let defaults = &workspace.unwrap_or(&Value::Null)["targetDefaults"];
    for (name, target) in list_entries(&dir.get_document("project.json")["targets"]) {
        let executor = target["executor"].as_str().unwrap_or_default();
        recipes.add_line(
            name,
            &format_target_command(&[target, &defaults[name], &defaults[executor]]),
        );
    }
    let plugins = list_elements(&dir.get_document("nx.json")["plugins"]);
    for (option, value) in plugins.flat_map(|plugin| list_entries(&plugin["options"])) {
        let inferred = value.as_str().or(value["targetName"].as_str());
        if let Some(name) = inferred.filter(|_| option.ends_with("Name") || value.is_object()) {
            recipes.add_line(name, &format_target_command(&[&defaults[name]]));
        }
    }
    recipes
}

/// The command of a target, from `settings` in priority order. An executor becomes an unknown
/// program, with its fix and watch options as flags.
fn format_target_command(settings: &[&Value]) -> String {
    let get_option = |key: &str| {
        settings.iter().find_map(|target| target["options"].get(key).or(target.get(key)))
    };
    let command_list = get_option("commands").into_iter().flat_map(list_elements);
    let commands: Vec<&str> = (get_option("command").into_iter().chain(command_list))
        .filter_map(|command| command.as_str().or(command["command"].as_str()))
        .collect();
    if !commands.is_empty() {
        return commands.join("\n");
    }
    let flags = ["fix", "write", "watch", "watchAll", "updateSnapshot"].into_iter();
    let flags = flags.filter(|key| get_option(key).is_some_and(|value| value == true));
    flags.fold(UNKNOWN.to_owned(), |command, flag| format!("{command} --{flag}"))
}
