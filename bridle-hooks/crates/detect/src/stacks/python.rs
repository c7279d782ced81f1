//! Python, with uv, Poetry, PDM, Pipenv or plain pip.

use bridle_core::classify::is_test;
use bridle_core::path::split_path;
use bridle_shell::NameSet;
use serde_json::Value;

use super::default_command::DefaultCommand;
use crate::ci::Ci;
use crate::document::{list_entries, list_strings};
use crate::layout::is_auxiliary_directory;
use crate::shell_text::join_quoted;
use crate::snapshot::Dir;
use crate::tools::Role::*;

/// Each manager, its lock file, and its table in pyproject.toml.
const MANAGERS: &[(&str, &str, &str)] = &[
    ("uv", "uv.lock", "uv"),
    ("poetry", "poetry.lock", "poetry"),
    ("pdm", "pdm.lock", ""),
    ("pipenv", "Pipfile", ""),
];

const REQUIREMENTS: &str =
    "pyproject.toml setup.py setup.cfg Pipfile requirements.txt requirements-dev.txt";

pub(crate) fn detect_manager(dir: &Dir) -> &'static str {
    let find_manager = |dir: Dir| {
        let tables = &dir.get_document("pyproject.toml")["tool"];
        let locked = MANAGERS.iter().find(|(_, lock, _)| dir.has_file(lock));
        locked.or_else(|| MANAGERS.iter().find(|(_, _, table)| tables.get(table).is_some()))
    };
    dir.list_ancestors().find_map(find_manager).map_or("pip", |(manager, ..)| *manager)
}

/// The command prefix that runs `tool` in the project's environment, with a trailing space.
pub(crate) fn get_launcher(dir: &Dir, tool: &str) -> String {
    let is_installed = dir.list_ancestors().any(|dir| find_requirement(&dir, tool).is_some());
    // These tools import no project dependency, so often only pre-commit installs them.
    let is_standalone = NameSet("ruff black flake8 tox nox").contains(tool) && !is_installed;
    match detect_manager(dir) {
        "uv" if is_standalone => "uvx ".to_owned(),
        "uv" if !is_installed && NameSet("mypy pyright").contains(tool) => {
            format!("uv run --with {tool} ")
        }
        manager if manager == "pip" || is_standalone => String::new(),
        manager => format!("{manager} run "),
    }
}

/// The file that lists `package` as a dependency.
fn find_requirement(dir: &Dir, package: &str) -> Option<String> {
    let names_package = |line: &str| {
        let text = line.split('#').next().unwrap_or_default();
        text.match_indices(package).any(|(index, _)| {
            let (before, after) =
                (text[..index].chars().next_back(), text[index + package.len()..].chars().next());
            before.is_none_or(|c| "\"'\n ".contains(c))
                && after.is_none_or(|c| "\"'\n =<>~[;-".contains(c))
        })
    };
    REQUIREMENTS
        .split(' ')
        .find(|name| dir.get_text(name).lines().any(names_package))
        .map(|name| dir.join_path(name))
}

pub(super) fn is_ruff_fix_enabled(dir: &Dir) -> bool {
    dir.list_ancestors().any(|dir| {
        [
            &dir.get_document("pyproject.toml")["tool"]["ruff"],
            dir.get_document("ruff.toml"),
            dir.get_document(".ruff.toml"),
        ]
        .iter()
        .any(|ruff| ruff["fix"] == true)
    })
}

/// The `--group` or `--extra` flag that installs `tool`, if a plain `uv sync` does not.
fn find_uv_group_flag(dir: &Dir, tool: &str) -> Option<String> {
    let manifest = dir.get_document("pyproject.toml");
    let lists_tool = |requirements: &Value| {
        list_strings(requirements).iter().any(|requirement| {
            requirement.split(|c: char| !c.is_alphanumeric()).next() == Some(tool)
        })
    };
    let find_group = |table: &'_ Value| {
        list_entries(table).find(|(_, group)| lists_tool(group)).map(|(name, _)| name.clone())
    };
    let (groups, uv) = (&manifest["dependency-groups"], &manifest["tool"]["uv"]);
    let dev = groups["dev"].to_string();
    let is_default =
        [&manifest["project"]["dependencies"], &groups["dev"], &uv["dev-dependencies"]]
            .into_iter()
            .any(lists_tool)
            || uv.get("default-groups").is_some()
            || dev.contains("include-group")
            || dev.matches('[').count() > 1;
    let group = find_group(groups).map(|name| ("--group", name));
    let (flag, name) = group.or_else(|| {
        Some(("--extra", find_group(&manifest["project"]["optional-dependencies"])?))
    })?;
    (!is_default).then(|| format!("{flag} {} ", join_quoted(&[name])))
}

pub(super) fn list_default_commands(dir: &Dir, ci: &Ci) -> Vec<DefaultCommand> {
    let tables = &dir.get_document("pyproject.toml")["tool"];
    let find_pre_commit_hook = |id: &str| {
        dir.list_ancestors()
            .find_map(|dir| dir.find_containing(".pre-commit-config.yaml", &format!("id: {id}")))
    };
    let find_config = |tool: &str, files: &str| {
        let table = tables.get(tool).map(|_| dir.join_path("pyproject.toml"));
        table
            .or_else(|| dir.find_file(files))
            .or_else(|| dir.find_containing("setup.cfg tox.ini", &format!("[{tool}]")))
    };
    let find_usage = |tool: &str, files: &str| {
        find_config(tool, files)
            .or_else(|| find_requirement(dir, tool))
            .or_else(|| find_pre_commit_hook(tool))
    };
    let build_default = |role, tool: &'static str, args: &str, evidence: Option<String>| {
        let program = tool.split(' ').next().unwrap_or(tool);
        let mut launcher = get_launcher(dir, program);
        // If CI runs the tool outside tox or nox, the project's default environment includes it.
        let is_set_up = ci.find_runs(&dir.path, tool).any(|ci_run| !ci_run.is_isolated);
        if launcher.starts_with("uv run ") && is_set_up {
            launcher.truncate("uv run ".len());
        } else if launcher == "uv run " {
            launcher.extend(find_uv_group_flag(dir, program));
        }
        DefaultCommand::new(role, &launcher, tool, args, evidence)
    };
    let python = format!("{}python ", get_launcher(dir, "python"));

    let sources = format_source_args(dir);
    let lists_files = ["files", "packages", "modules"]
        .iter()
        .any(|key| tables["mypy"].get(key).is_some())
        || ["mypy.ini", ".mypy.ini", "setup.cfg"].iter().any(|name| {
            let section =
                dir.get_text(name).split("[mypy]").nth(1).and_then(|rest| rest.split("\n[").next());
            section.is_some_and(|section| {
                section.contains("\nfiles") || section.contains("\npackages")
            })
        });
    let mut ruff =
        build_default(Lint, "ruff check", ".", find_usage("ruff", "ruff.toml .ruff.toml"));
    if is_ruff_fix_enabled(dir) {
        ruff.command.push_str(" --no-fix");
    }
    let first_test = dir
        .list_files()
        .find(|path| path.ends_with(".py") && is_test(path))
        .map(|path| dir.join_path(path));
    let pytest = find_usage("pytest", "pytest.ini conftest.py tests/conftest.py")
        .filter(|_| first_test.is_some());
    let mypy_args = if lists_files { "" } else { &sources };
    let is_importable = dir.has_file("tests/__init__.py") || !dir.join_dir("tests").has_files();
    let discover = if is_importable { "discover" } else { "discover -s tests" };
    vec![
        ruff,
        build_default(Lint, "flake8", "", find_usage("flake8", ".flake8")),
        build_default(Lint, "pylint", &sources, find_usage("pylint", ".pylintrc pylintrc")),
        build_default(Format, "ruff format", "--check .", find_pre_commit_hook("ruff-format")),
        build_default(Format, "black", "--check .", find_usage("black", "")),
        build_default(Typecheck, "mypy", mypy_args, find_config("mypy", "mypy.ini .mypy.ini")),
        build_default(Typecheck, "pyright", "", find_config("pyright", "pyrightconfig.json")),
        build_default(Typecheck, "basedpyright", "", find_usage("basedpyright", "")),
        build_default(Typecheck, "pyrefly check", "", find_usage("pyrefly", "pyrefly.toml")),
        build_default(Typecheck, "ty check", "", find_config("ty", "ty.toml")),
        build_default(Typecheck, "mypy", &sources, find_usage("mypy", "")),
        build_default(Typecheck, "pyright", "", find_usage("pyright", "")),
        build_default(Test, "pytest", "", pytest),
        DefaultCommand::new(Test, &python, "manage.py test", "", dir.find_file("manage.py")),
        DefaultCommand::new(Test, &format!("{python}-m "), "unittest", discover, first_test),
    ]
}

/// The project's source directories, as command arguments.
fn format_source_args(dir: &Dir) -> String {
    if dir.join_dir("src").list_files().any(|path| path.ends_with(".py")) {
        return "src".to_owned();
    }
    let is_package = |(directory, name): &(&str, &str)| {
        *name == "__init__.py"
            && !directory.is_empty()
            && !directory.contains('/')
            && !is_auxiliary_directory(directory)
    };
    let packages: Vec<_> = dir
        .list_files()
        .map(split_path)
        .filter(is_package)
        .map(|(directory, _)| directory)
        .collect();
    if (1..=3).contains(&packages.len()) { join_quoted(&packages) } else { ".".to_owned() }
}
