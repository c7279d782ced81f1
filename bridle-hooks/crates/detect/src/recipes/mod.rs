//! Parses the scripts, targets and tasks that a project defines, and converts each to shell text.

mod just;
mod make;
mod nox;
mod nx;
mod script_table;
mod tasks;
mod tox;

use bridle_core::path::get_file_name;
use bridle_core::text::normalize_text;
use bridle_shell::ShellOptions;
use serde_json::Value;

pub use self::script_table::Recipes;
use self::script_table::wrap_in_subshell;
use crate::document::{list_entries, list_strings, parse_json};
use crate::snapshot::Dir;

/// Directories of hand-written scripts, such as `scripts/test`.
pub(crate) const SCRIPT_DIRECTORIES: [&str; 4] = ["scripts", "script", "bin", "ci"];

/// A program that runs a project's named scripts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Runner {
    /// npm, pnpm, yarn or bun.
    Package,
    /// `deno task`.
    Deno,
    /// Composer.
    Composer,
    /// just.
    Just,
    /// make.
    Make,
    /// Task.
    Task,
    /// `mise run`.
    Mise,
    /// Poe the Poet.
    Poe,
    /// tox.
    Tox,
    /// Nox.
    Nox,
    /// Nx.
    Nx,
    /// Shell scripts in a directory such as `scripts/`, named by their paths.
    File,
}

impl Runner {
    /// Every runner, in order of preference.
    pub(crate) const ALL: [Self; 12] = [
        Self::Package,
        Self::Deno,
        Self::Composer,
        Self::Nx,
        Self::Just,
        Self::Make,
        Self::Task,
        Self::Mise,
        Self::Poe,
        Self::Tox,
        Self::Nox,
        Self::File,
    ];

    /// Whether the runner is specific to one stack.
    pub(crate) fn is_stack_specific(self) -> bool {
        matches!(self, Self::Package | Self::Deno | Self::Composer | Self::Nx)
    }

    /// Whether the runner builds a separate Python environment for each script.
    pub(crate) fn is_isolated(self) -> bool {
        matches!(self, Self::Tox | Self::Nox)
    }

    /// The shell options that reproduce this runner's failure handling for `script`.
    pub(crate) fn get_shell_options(self, script: &str) -> ShellOptions {
        let mut options = ShellOptions {
            errexit: !matches!(self, Self::Package | Self::File),
            pipefail: false,
            isolates_lines: matches!(
                self,
                Self::Make | Self::Just | Self::Poe | Self::Composer | Self::Deno
            ),
        };
        if let Some(shebang) = script.lines().next().filter(|line| line.starts_with("#!")) {
            options.apply_flags(&shebang.split_whitespace().collect::<Vec<_>>());
        }
        options
    }

    /// The runner of the package manifest, Makefile or justfile at `path`.
    pub fn from_path(path: &str) -> Option<Self> {
        match get_file_name(path) {
            "package.json" => Some(Self::Package),
            "deno.json" | "deno.jsonc" => Some(Self::Deno),
            "composer.json" => Some(Self::Composer),
            "GNUmakefile" | "makefile" | "Makefile" => Some(Self::Make),
            "justfile" | "Justfile" | ".justfile" => Some(Self::Just),
            name if name.ends_with(".mk") => Some(Self::Make),
            name => name.ends_with(".just").then_some(Self::Just),
        }
    }

    /// Parses the scripts in `text`, the content of this runner's file.
    pub fn parse_recipes(self, text: &str) -> Recipes {
        let text = &normalize_text(text);
        let parse_document_text = || parse_json(text).unwrap_or_default();
        match self {
            Self::Package => parse_script_table(&parse_document_text()["scripts"], |script| {
                script.as_str().map(str::to_owned)
            }),
            Self::Deno => parse_script_table(&parse_document_text()["tasks"], |task| {
                Some(convert_deno_task(task))
            }),
            Self::Composer => parse_script_table(&parse_document_text()["scripts"], |script| {
                Some(convert_composer_script(script))
            }),
            Self::Just => just::parse_justfile(text),
            Self::Make => make::parse_makefile(text),
            Self::Tox => tox::parse_ini(text),
            Self::Nox => nox::parse_sessions(text),
            Self::Task | Self::Mise | Self::Poe | Self::Nx | Self::File => Recipes::default(),
        }
    }

    /// The path of the file in `dir` that defines this runner's scripts.
    pub(crate) fn find_file(self, dir: &Dir) -> Option<String> {
        dir.find_file(self.get_file_names())
    }

    pub(crate) fn get_file_names(self) -> &'static str {
        match self {
            Self::Package => "package.json",
            Self::Deno => "deno.json deno.jsonc",
            Self::Composer => "composer.json",
            Self::Just => "justfile Justfile .justfile",
            Self::Make => "GNUmakefile makefile Makefile",
            Self::Tox => "tox.ini tox.toml pyproject.toml",
            Self::Task => {
                "Taskfile.yml taskfile.yml Taskfile.yaml taskfile.yaml Taskfile.dist.yml Taskfile.dist.yaml"
            }
            Self::Mise => "mise.toml .mise.toml",
            Self::Poe => "pyproject.toml",
            Self::Nox => "noxfile.py",
            Self::Nx => "nx.json",
            Self::File => "",
        }
    }

    pub(crate) fn load_recipes(self, dir: &Dir) -> Recipes {
        let root = dir.snapshot.get_directory("");
        let file = self.find_file(dir).unwrap_or_default();
        match self {
            Self::Tox if file.ends_with("tox.toml") => tox::parse_toml(root.get_document(&file)),
            Self::Tox if file.ends_with(".toml") => {
                tox::parse_toml(&root.get_document(&file)["tool"]["tox"])
            }
            Self::Task => tasks::parse_tasks(root.get_document(&file), "task"),
            Self::Mise => tasks::parse_tasks(root.get_document(&file), "mise run"),
            Self::Poe => tasks::parse_tasks(&root.get_document(&file)["tool"]["poe"], "poe"),
            // The root package's scripts invoke Nx, so they are not targets.
            Self::Nx if dir.has_file("nx.json") => nx::add_targets(dir, Recipes::default()),
            Self::Nx => nx::add_targets(dir, Self::Package.load_recipes(dir)),
            Self::File => collect_script_files(dir),
            _ => self.parse_recipes(root.get_text(&file)),
        }
    }
}

fn parse_script_table(scripts: &Value, to_shell: impl Fn(&Value) -> Option<String>) -> Recipes {
    let scripts = list_entries(scripts);
    Recipes(scripts.filter_map(|(name, script)| Some((name.clone(), to_shell(script)?))).collect())
}

fn convert_deno_task(task: &Value) -> String {
    let dependencies =
        list_strings(&task["dependencies"]).into_iter().map(|name| format!("deno task {name}"));
    dependencies
        .chain(task.as_str().or(task["command"].as_str()).map(wrap_in_subshell))
        .collect::<Vec<_>>()
        .join("\n")
}

fn convert_composer_script(script: &Value) -> String {
    let convert_line = |line: &str| match line.strip_prefix('@') {
        Some(program) if program.starts_with("php ") || program.starts_with("composer ") => {
            program.to_owned()
        }
        Some(name) => format!("composer {name}"),
        None => wrap_in_subshell(line),
    };
    list_strings(script).into_iter().map(convert_line).collect::<Vec<_>>().join("\n")
}

fn collect_script_files(dir: &Dir) -> Recipes {
    let names = SCRIPT_DIRECTORIES.iter().flat_map(|directory| {
        dir.join_dir(directory).list_files().map(move |name| format!("{directory}/{name}"))
    });
    let is_shell = |text: &str| {
        text.lines().next().is_some_and(|first| first.starts_with("#!") && first.contains("sh"))
    };
    let scripts = names.filter(|name| is_shell(dir.get_text(name)));
    Recipes(scripts.map(|name| (name.clone(), dir.get_text(&name).to_owned())).collect())
}
