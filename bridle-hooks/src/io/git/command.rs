//! The command line and environment that keep git read-only and stop it from starting programs.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;
use std::process::Command;

use bridle_core::error::{Error, ErrorKind, Result};
use tempfile::TempDir;

use super::discovery::{find_common_directory, is_sparse};

/// Overrides of config keys that would start a program or change git's output.
const CONFIG_OVERRIDES: [&str; 13] = [
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "core.quotePath=false",
    "diff.renames=true",
    "diff.submodule=short",
    "i18n.logOutputEncoding=UTF-8",
    "log.follow=false",
    "log.showRoot=true",
    "log.showSignature=false",
    "safe.bareRepository=explicit",
    "status.showStash=false",
    "status.submoduleSummary=false",
    "submodule.recurse=false",
];

/// An environment variable with an empty value, for `--config-env`.
const EMPTY_VARIABLE: &str = "BRIDLE_EMPTY";

const ENVIRONMENT: [(&str, &str); 5] = [
    // Versions of git without `GIT_NO_LAZY_FETCH` then have no transport to fetch over.
    ("GIT_ALLOW_PROTOCOL", ""),
    ("GIT_NO_LAZY_FETCH", "1"),
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("LC_ALL", "C"),
    (EMPTY_VARIABLE, ""),
];

/// A git hook that runs bridle sets some of these for another directory. `GIT_CONFIG` would hide
/// the repository's filters from `git config`, but not from other subcommands.
const REMOVED_VARIABLES: [&str; 11] = [
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DIFF_OPTS",
    "GIT_DIR",
    "GIT_FLUSH",
    "GIT_GLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
    "GIT_INDEX_FILE",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_PREFIX",
    "GIT_WORK_TREE",
];

/// Whether a subcommand reads the content of working tree files, which runs their filters.
#[derive(Clone, Copy, PartialEq)]
enum ReadScope {
    Metadata,
    Files,
}

const NO_DIFF_DRIVERS: &[&str] = &["--no-ext-diff", "--no-textconv"];

/// Without this option git runs `git status` in each submodule, with that submodule's filters.
const NO_SUBMODULE_STATUS: &str = "--ignore-submodules=dirty";

/// The allowed subcommands and their forced options. `diff` is absent because it refreshes the
/// index even under `GIT_OPTIONAL_LOCKS=0`.
const SUBCOMMANDS: [(&str, ReadScope, &[&str]); 17] = [
    ("cat-file", ReadScope::Metadata, &[]),
    ("check-attr", ReadScope::Metadata, &[]),
    ("check-ignore", ReadScope::Metadata, &[]),
    ("config", ReadScope::Metadata, &[]),
    ("diff-index", ReadScope::Files, &["--no-ext-diff", "--no-textconv", NO_SUBMODULE_STATUS]),
    ("for-each-ref", ReadScope::Metadata, &[]),
    ("hash-object", ReadScope::Files, &[]),
    ("log", ReadScope::Metadata, NO_DIFF_DRIVERS),
    ("ls-files", ReadScope::Metadata, &[]),
    ("ls-tree", ReadScope::Metadata, &[]),
    ("merge-base", ReadScope::Metadata, &[]),
    ("remote", ReadScope::Metadata, &[]),
    ("rev-list", ReadScope::Metadata, &[]),
    ("rev-parse", ReadScope::Metadata, &[]),
    ("show", ReadScope::Metadata, NO_DIFF_DRIVERS),
    ("status", ReadScope::Files, &[NO_SUBMODULE_STATUS]),
    ("symbolic-ref", ReadScope::Metadata, &[]),
];

/// Options of `cat-file`, `hash-object` and `ls-files` that would run a filter or write an object.
const FORBIDDEN_OPTIONS: [&str; 5] = ["--filters", "--textconv", "-w", "-m", "--modified"];

/// Builds `git ARGS` for `root`. `args` may start with global options that take no separate value.
/// `list_config_keys` returns the NUL-separated keys, and is called only if filters could run.
pub(super) fn build_command(
    root: &Path,
    args: &[&OsStr],
    list_config_keys: impl FnOnce() -> Result<Vec<u8>>,
) -> Result<Command> {
    let is_option = |arg: &OsStr| arg.as_bytes().starts_with(b"-");
    let index = args.iter().position(|arg| !is_option(arg)).unwrap_or(args.len());
    let (global_options, rest) = args.split_at(index);
    let mut options = rest.iter().take_while(|arg| **arg != "--");
    let is_forbidden = options.any(|arg| FORBIDDEN_OPTIONS.iter().any(|option| arg == option));
    let subcommand = SUBCOMMANDS
        .iter()
        .find(|subcommand| rest.first().is_some_and(|name| *name == subcommand.0));
    let Some(&(name, read_scope, forced_options)) = subcommand.filter(|_| !is_forbidden) else {
        let message = format!("git arguments {args:?} are not known to be read-only");
        let hint = "This is a bug in bridle. Please report it.";
        return Err(Error::new(ErrorKind::Internal, message, hint));
    };

    let mut git = Command::new("git");
    git.current_dir(root).envs(ENVIRONMENT);
    for variable in REMOVED_VARIABLES {
        git.env_remove(variable);
    }
    git.args(CONFIG_OVERRIDES.iter().flat_map(|setting| ["-c", setting]));
    if read_scope == ReadScope::Files {
        git.args(build_filter_overrides(&list_config_keys()?));
    }
    git.args(["--no-pager", "--literal-pathspecs"]).args(global_options);
    git.arg(name).args(forced_options).args(&rest[1..]);
    Ok(git)
}

/// Options that set every `filter.*` key to the empty string, which means no program, and `false`
/// for `required`. Unlike `-c`, `--config-env` accepts a filter name that contains `=`.
fn build_filter_overrides(keys: &[u8]) -> Vec<OsString> {
    let filter_keys = keys.split(|byte| *byte == 0).filter(|key| key.starts_with(b"filter."));
    let build_option =
        |key: &[u8]| [b"--config-env=", key, b"=", EMPTY_VARIABLE.as_bytes()].concat();
    filter_keys.map(build_option).map(OsString::from_vec).collect()
}

/// Redirects the object writes of `git` to a temporary directory, if the checkout is sparse: git
/// writes tree objects whenever it expands a sparse index, even for `ls-files`.
pub(super) fn redirect_object_writes(git: &mut Command, git_dir: &Path) -> Result<Option<TempDir>> {
    if !is_sparse(git_dir) {
        return Ok(None);
    }
    let objects = find_common_directory(git_dir).join("objects");
    // The variable is a list separated by `:`, so the path is quoted, with octal escapes.
    let escapes = objects.as_os_str().as_bytes().iter().map(|byte| format!("\\{byte:03o}"));
    let quoted_path = format!("\"{}\"", escapes.collect::<String>());
    let directory =
        TempDir::new().map_err(|it| Error::from_io("create", "a temporary directory", &it))?;
    git.env("GIT_ALTERNATE_OBJECT_DIRECTORIES", quoted_path);
    git.env("GIT_OBJECT_DIRECTORY", directory.path());
    Ok(Some(directory))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rejects_commands_that_write_or_run_filters() {
        for (line, is_allowed) in [
            ("diff HEAD", false),
            ("-c a=b log", false),
            ("cat-file --filters HEAD:a", false),
            ("ls-files -m", false),
            ("ls-files -- -m", true),
            ("--no-literal-pathspecs check-ignore a", true),
        ] {
            let args: Vec<_> = line.split(' ').map(OsStr::new).collect();
            let command = build_command(Path::new("/p"), &args, || Ok(Vec::new()));
            assert_eq!(command.is_ok(), is_allowed, "{line}");
        }
    }
}
