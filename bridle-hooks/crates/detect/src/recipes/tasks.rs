//! Parses the tasks of Task, mise and Poe, which all map names to steps.

use serde_json::Value;

use super::script_table::{Recipes, apply_failure_policy, wrap_in_subshell};
use crate::document::{list_entries, list_strings};
use crate::shell_text::{UNKNOWN, join_quoted, substitute_variables};

/// Keys whose values name other tasks.
const CALL_KEYS: [&str; 5] = ["deps", "depends", "task", "ref", "sequence"];

/// Keys whose values are commands.
const COMMAND_KEYS: [&str; 5] = ["cmds", "cmd", "run", "shell", "defer"];

/// Parses the `tasks` table of `file`. `caller` is the command with which one task calls another.
pub(super) fn parse_tasks(file: &Value, caller: &str) -> Recipes {
    let mut recipes = Recipes::default();
    for (name, task) in list_entries(&file["tasks"]) {
        let get_value = |expression: &str| {
            let name = expression.trim_start_matches("vars").trim_start_matches('.');
            let text = task["vars"][name].as_str().or(file["vars"][name].as_str());
            match text.unwrap_or(expression) {
                ".CLI_ARGS" => "",
                ".ROOT_DIR" | ".TASKFILE_DIR" | "config_root" => ".",
                _ => text.filter(|text| !text.contains("{{")).unwrap_or(UNKNOWN),
            }
            .to_owned()
        };
        let expand_template = |text: &str| substitute_variables(text, "{{", "}}", get_value);
        let directory = task["dir"].as_str().or(task["cwd"].as_str());
        let cd_line = directory
            .map_or(String::new(), |dir| format!("cd {}\n", join_quoted(&[expand_template(dir)])));

        recipes.add_line(name, if task["internal"] == true { "exit 1" } else { "" });
        if task["watch"] == true {
            recipes.add_line(name, "watch");
        }
        // Only in Poe does a bare array list task names.
        for (step, ignores_failure) in list_steps(task, caller == "poe" && task.is_array()) {
            let text = match step {
                Step::Call(other) => {
                    wrap_in_subshell(&format!("{caller} {}", expand_template(other)))
                }
                Step::Command(command) => format!("(\n{cd_line}{}\n)", expand_template(command)),
            };
            recipes.add_line(name, &apply_failure_policy(text, ignores_failure));
        }
        for alias in list_strings(&task["aliases"]).into_iter().chain(list_strings(&task["alias"]))
        {
            recipes.add_line(alias, &format!("{caller} {}", join_quoted(&[name])));
        }
    }
    recipes
}

enum Step<'a> {
    Call(&'a str),
    Command(&'a str),
}

/// The steps of `task`, each with whether its exit status is discarded.
fn list_steps(task: &Value, names_tasks: bool) -> Vec<(Step<'_>, bool)> {
    match task {
        Value::String(text) if names_tasks => vec![(Step::Call(text), false)],
        Value::String(text) => vec![(Step::Command(text), false)],
        Value::Array(items) => {
            items.iter().flat_map(|item| list_steps(item, names_tasks)).collect()
        }
        Value::Object(_) => {
            let calls = CALL_KEYS.iter().flat_map(|key| list_steps(&task[key], true));
            let commands = COMMAND_KEYS.iter().flat_map(|key| list_steps(&task[key], false));
            let function = task.get("script").map(|_| (Step::Command(UNKNOWN), false));
            let ignores_all = task["ignore_error"] == true
                || task["ignore_fail"] == true
                || task["ignore_fail"] == "return_zero";
            let all = calls.chain(commands).chain(function);
            all.map(|(step, ignores_failure)| (step, ignores_failure || ignores_all)).collect()
        }
        _ => Vec::new(),
    }
}
