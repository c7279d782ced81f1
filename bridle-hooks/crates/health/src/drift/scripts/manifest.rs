//! A file that defines scripts.

use std::sync::OnceLock;

use bridle_detect::recipes::{Recipes, Runner};

use crate::mention::{NamePosition, ScriptCall};

/// Programs whose name differs from that of their package.
const RENAMED_PROGRAMS: [&str; 9] =
    ["tsc", "tsserver", "ng", "nest", "changeset", "cz", "sv", "svelte-kit", "run-s"];

/// A `package.json`, Makefile or similar file. It is parsed lazily, because a monorepo has many.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Manifest {
    pub runner: Runner,
    text: String,
    recipes: OnceLock<Recipes>,
}

impl Manifest {
    pub fn new(path: &str, text: String) -> Option<Self> {
        Some(Self { runner: Runner::from_path(path)?, text, recipes: OnceLock::new() })
    }

    pub fn recipes(&self) -> &Recipes {
        self.recipes.get_or_init(|| self.runner.parse_recipes(&self.text))
    }

    /// Whether this manifest handles a call to `name`.
    pub fn handles_call(&self, name: &str, script: &ScriptCall) -> bool {
        self.runner == script.runner
            && (self.defines_recipe(name)
                || self.installs_program(name, script.position)
                || script.position == NamePosition::ExtraTarget && self.has_catch_all_target())
    }

    /// Whether the Makefile has a `%` target, which `make test NAME` needs in order to pass an
    /// argument.
    pub fn has_catch_all_target(&self) -> bool {
        self.text.contains("\n%") && self.recipes().get("%").is_some()
    }

    /// Whether `name` is a recipe, matches a make pattern rule, or is in a just module.
    fn defines_recipe(&self, name: &str) -> bool {
        let matches_pattern = |pattern: &str| {
            let affixes = pattern.split_once('%').filter(|affixes| *affixes != ("", ""));
            affixes.is_some_and(|(start, end)| name.starts_with(start) && name.ends_with(end))
        };
        let last = name.rsplit("::").next().unwrap_or(name);
        // make can compute a target's name from variables and patterns.
        let is_computed_target = |line: &str| {
            !line.starts_with('\t')
                && line.split_once(':').is_some_and(|parts| parts.0.contains(['%', '$']))
        };
        let may_define = self.text.contains(last)
            || self.runner == Runner::Make && self.text.lines().any(is_computed_target);
        may_define
            && (self.recipes().get(last).is_some()
                || self.recipes().list_names().any(matches_pattern))
    }

    /// Whether `name` is the executable of a dependency. yarn and bun also run those with `run`.
    fn installs_program(&self, name: &str, position: NamePosition) -> bool {
        let list_patterns = || {
            [("\"", "\":"), ("/", "\":"), ("\"@", "/"), ("\"", "-cli\":")]
                .map(|(before, after)| format!("{before}{name}{after}"))
        };
        let is_program = || {
            RENAMED_PROGRAMS.contains(&name)
                || list_patterns().iter().any(|pattern| self.text.contains(pattern))
        };
        self.runner == Runner::Package
            && (position == NamePosition::Implicit && is_program()
                || self.text.contains(&format!("\"{name}\": \"^")))
    }
}
