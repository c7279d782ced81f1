//! Go.

use std::path::Path;

use bridle_core::path::{get_file_name, join_path, split_path};

use super::default_command::{DefaultCommand, Evidence};
use crate::ci::Ci;
use crate::invocation::get_flag_value;
use crate::shell_text::join_quoted;
use crate::snapshot::Dir;
use crate::tools::Role::*;

/// A workspace with more modules than this is checked by a single command.
const MAX_SEPARATE_MODULES: usize = 4;

/// The path of the module in `dir`, without its major version.
pub(crate) fn parse_module_path<'a>(dir: &Dir<'a>) -> Option<&'a str> {
    let line = dir.get_text("go.mod").lines().find_map(|line| line.strip_prefix("module "))?;
    let path = line.split_whitespace().next()?.trim_matches('"');
    let versioned = path.rsplit_once("/v").filter(|(_, major)| major.parse::<u32>().is_ok());
    Some(versioned.map_or(path, |(path, _)| path))
}

/// The modules that the `go.work` in `dir` uses.
pub(crate) fn list_modules<'a>(dir: &Dir<'a>) -> Vec<Dir<'a>> {
    let lines = dir.get_text("go.work").lines().map(|line| line.trim().trim_start_matches("use "));
    let directories = lines.filter_map(|line| line.split_whitespace().next());
    directories
        .map(|directory| dir.join_dir(directory))
        .filter(|module| module.has_file("go.mod"))
        .collect()
}

/// A pattern for all packages of a large workspace, where `./...` matches only the root module.
pub(crate) fn get_workspace_pattern(dir: &Dir) -> Option<String> {
    let (root, modules) = (parse_module_path(dir)?, list_modules(dir));
    let mut paths = modules.iter().filter_map(parse_module_path);
    (modules.len() > MAX_SEPARATE_MODULES && paths.all(|path| Path::new(path).starts_with(root)))
        .then(|| join_quoted(&[format!("{root}/...")]))
}

pub(super) fn list_default_commands(dir: &Dir, ci: &Ci) -> Vec<DefaultCommand> {
    let workspace = get_workspace_pattern(dir);
    let pattern = workspace.as_deref().unwrap_or("./...");
    let args = format!("{} {pattern}", find_build_tags(dir, ci).unwrap_or_default());
    // golangci-lint accepts only directory patterns.
    let to_pattern = |module: &Dir| {
        let relative_path = module.path.strip_prefix(&dir.path)?.trim_start_matches('/');
        Some(format!("./{}", join_path(relative_path, "...")))
    };
    let directories = workspace.map(|_| list_modules(dir)).unwrap_or_default();
    let directories = join_quoted(&directories.iter().filter_map(to_pattern).collect::<Vec<_>>());
    let golangci = dir.list_ancestors().find_map(|dir| dir.find_file(".golangci*"));
    let mut packages =
        dir.list_files().filter(|path| path.ends_with(".go")).map(|path| split_path(path).0);
    let first = packages.next();
    // With a single main package, `go build` writes a binary to the working tree.
    let writes_binary = packages.all(|package| Some(package) == first)
        && dir.list_files().any(|path| get_file_name(path) == "main.go");
    let mut defaults = vec![
        DefaultCommand::new(Lint, "", "golangci-lint run", &directories, golangci)
            .with_ci_flags(""),
        DefaultCommand::new(Lint, "", "staticcheck", &args, dir.find_file("staticcheck.conf"))
            .with_ci_flags(""),
        DefaultCommand::new(Lint, "", "go vet", &args, Evidence::Toolchain).with_ci_flags(""),
        DefaultCommand::new(Test, "", "go test", &args, Evidence::Toolchain),
    ];
    if !writes_binary {
        defaults.push(
            DefaultCommand::new(Typecheck, "", "go build", &args, Evidence::Toolchain)
                .with_ci_flags(""),
        );
    }
    defaults
}

/// The `-tags` flag, if every `go test` in CI passes the same tags.
fn find_build_tags(dir: &Dir, ci: &Ci) -> Option<String> {
    let mut tags = (ci.find_runs(&dir.path, "go test")).map(|ci_run| {
        get_flag_value(&ci_run.run.args, "-tags").map(|tags| tags.trim_start_matches('='))
    });
    let first = tags.next()?.filter(|tags| !tags.contains('$') && !tags.contains("integration"))?;
    tags.all(|other| other == Some(first)).then(|| join_quoted(&[format!("-tags={first}")]))
}
