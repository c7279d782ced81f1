//! Parses the sessions of a noxfile into the commands of their `run` calls. Conditions are ignored,
//! so a session contains the commands of every branch.

use super::script_table::Recipes;
use crate::shell_text::{UNKNOWN, join_quoted, strip_quotes};

pub(super) fn parse_sessions(text: &str) -> Recipes {
    let mut recipes = Recipes::default();
    let text = text.replace("\n@nox.session", "\n@session");
    for (decorators, function) in
        text.split("\n@session").skip(1).filter_map(|session| session.split_once("\ndef "))
    {
        let explicit_name = decorators
            .split_once("name=")
            .and_then(|(_, rest)| strip_quotes(split_arguments(rest)[0]));
        let name = explicit_name.or(function.split('(').next()).unwrap_or_default();
        let body = function.split("\ndef ").next().unwrap_or_default();
        for call in body.split("session.run(").skip(1) {
            let is_positional = |argument: &&str| {
                !argument.is_empty()
                    && !argument.ends_with("session.posargs")
                    && (argument.starts_with(['"', '\'']) || !argument.contains('='))
            };
            let words = split_arguments(call).into_iter().take_while(is_positional);
            let words: Vec<_> = words.map(|word| strip_quotes(word).unwrap_or(UNKNOWN)).collect();
            recipes.add_line(name, &join_quoted(&words));
        }
        for call in body.split("session.notify(").skip(1) {
            let other = strip_quotes(split_arguments(call)[0]).unwrap_or(UNKNOWN);
            recipes.add_line(name, &join_quoted(&["nox", "-s", other]));
        }
    }
    recipes
}

/// Splits `text`, up to the first `)`, at commas. The result is never empty.
fn split_arguments(text: &str) -> Vec<&str> {
    text.split(')').next().unwrap_or_default().split(',').map(str::trim).collect()
}
