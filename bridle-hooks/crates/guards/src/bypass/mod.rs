//! Detects the bypass of git hooks by flag, setting, environment variable, uninstaller or file.

mod hook_files;
mod settings;

use std::path::Path;

use bridle_shell::{Command, NameSet, Options, Word};
use settings::{disables_hooks, is_check_skip_variable, is_hook_skip_variable};

use super::changes::skip_wrappers;
use super::context::GuardContext;
use super::finding::{GuardFinding, format_reason, quote_truncated};
use super::git::GitCommand;

/// The git subcommands that run a blocking hook or create commits.
const HOOK_SUBCOMMANDS: &str = "commit push merge pull rebase am cherry-pick revert";

/// Programs and package scripts that commit or push through git.
const COMMIT_TOOLS: NameSet = NameSet(
    "commit cz git-cz commitizen version release release-it standard-version \
     commit-and-tag-version semantic-release np bumpversion bump2version bumpp \
     bump-my-version gt",
);

const PACKAGE_TOOLS: NameSet = NameSet("npm pnpm yarn bun lerna make just dotnet");

/// The git subcommands in which `--no-verify` can only be a search pattern or message text.
const TEXT_SUBCOMMANDS: &str = "grep log show diff blame rev-list shortlog notes tag stash help";

fn create_denial(reason: String) -> GuardFinding {
    let hint = "Let the hooks run, and fix what they report. If a hook itself is broken, \
                   stop and tell the user.";
    GuardFinding::deny("bypass", reason, hint)
}

/// Returns a finding if editing `path` from `before` (`None` if new) to `after` disables git hooks.
pub fn check_hook_file_edit(
    path: &Path,
    before: Option<&str>,
    after: &str,
) -> Option<GuardFinding> {
    hook_files::check_edit(path, before, after).map(create_denial)
}

pub fn check_commands(commands: &[Command], context: &GuardContext) -> Option<GuardFinding> {
    let command_reason =
        commands.iter().filter(|command| !command.is_wrapper).find_map(|command| {
            let predicate = match GitCommand::parse(command) {
                Some(git) => check_git_command(&git),
                None => check_other_program(command),
            };
            Some(format_reason(command, &predicate?))
        });
    command_reason
        .or_else(|| check_trailing_export(commands.last()?))
        .or_else(|| check_plumbing_commit(commands))
        .or_else(|| {
            skip_wrappers(commands).find_map(|command| hook_files::check_command(command, context))
        })
        .map(create_denial)
}

fn check_git_command(git: &GitCommand) -> Option<String> {
    if git.is_subcommand("config") {
        return check_git_config(git).map(str::to_owned);
    }
    if git.is_subcommand(TEXT_SUBCOMMANDS) || git.is_dry_run() {
        return None;
    }
    let mut settings = git.global.get_values("-c --config-env").map(|word| {
        let setting = word.text.as_str();
        setting.split_once('=').unwrap_or((setting, ""))
    });
    if !git.is_subcommand(HOOK_SUBCOMMANDS) {
        // The subcommand may be an alias, such as `git ci`, that forwards its options.
        let skips = git.options.contains("--no-verify")
            || settings.any(|(key, value)| is_skipping_alias(key, value));
        return skips.then(|| "skips the git hooks".to_owned());
    }
    let flags = if git.is_subcommand("commit am") { "-n --no-verify" } else { "--no-verify" };
    if git.options.is_enabled(flags, "--verify") {
        return Some("skips the git hooks".to_owned());
    }
    if settings.any(|(key, value)| disables_hooks(key, strip_working_directory(git, value))) {
        return Some("disables the git hooks for this call".to_owned());
    }
    check_environment(git.command)
}

/// Strips the command's working directory from the start of `value`.
fn strip_working_directory<'a>(git: &GitCommand, value: &'a str) -> &'a str {
    let dir = git.command.dir.as_deref().and_then(Path::to_str);
    dir.and_then(|dir| value.strip_prefix(dir)).unwrap_or(value)
}

fn check_git_config(git: &GitCommand) -> Option<&'static str> {
    let action = git.options.get_operand(0);
    let operands =
        git.options.get_operands_from(usize::from(NameSet("set unset").contains(action)));
    let key = operands.first()?.text.as_str();
    if action == "unset" || git.options.contains("--unset --unset-all") {
        return key
            .eq_ignore_ascii_case("core.hooksPath")
            .then_some("uninstalls the project's git hooks");
    }
    let value =
        operands.get(1).filter(|_| !git.options.contains("--get --get-all --get-regexp"))?;
    if is_skipping_alias(key, &value.text) {
        return Some("defines an alias that skips the git hooks");
    }
    disables_hooks(key, strip_working_directory(git, &value.text))
        .then_some("disables the git hooks")
}

fn is_skipping_alias(key: &str, value: &str) -> bool {
    let has_word = |expected| value.split_whitespace().any(|word| word == expected);
    key.starts_with("alias.") && (has_word("--no-verify") || has_word("commit") && has_word("-n"))
}

fn check_environment(command: &Command) -> Option<String> {
    let (name, value) = command.iter_env().find(|(name, value)| {
        is_hook_skip_variable(name, value) || is_check_skip_variable(name, value)
    })?;
    Some(format!(
        "runs with {}, which skips git hooks",
        quote_truncated(&format!("{name}={value}"))
    ))
}

fn check_other_program(command: &Command) -> Option<String> {
    let (program, args) = resolve_tool(command)?;
    let removes_package = program == "rm" && command.program() != "rm";
    if is_uninstall_command(if removes_package { "remove" } else { program }, args) {
        return Some("uninstalls the git hooks".to_owned());
    }
    // Also matches `release.sh` and the package script `release:patch`.
    let commits = COMMIT_TOOLS.contains(program.split(['.', ':']).next()?)
        || command.program() == "lerna" && program == "publish";
    let is_skip_flag = |arg: &Word| {
        NameSet("--no-verify --no-commit-hooks --commit-hooks=false").contains(&arg.text)
            || arg.text.starts_with("--") && arg.text.ends_with("=--no-verify")
    };
    match commits.then(|| command.args().iter().any(is_skip_flag))? {
        true => Some("commits without the git hooks".to_owned()),
        false => check_environment(command),
    }
}

/// Returns the program, module or package script that `command` runs, and its arguments.
fn resolve_tool(command: &Command) -> Option<(&str, &[Word])> {
    let args = command.args();
    let (name, args) = match (command.program(), args) {
        (python, [flag, rest @ ..]) if python.starts_with("python") && flag.text == "-m" => rest,
        ("go", [action, rest @ ..]) if action.text == "run" => rest,
        (runner, _) if PACKAGE_TOOLS.contains(runner) => match Options::parse_leading(args, "").1 {
            [action, rest @ ..] if action.text == "run" => Options::parse_leading(rest, "").1,
            rest => rest,
        },
        (program, _) => return Some((program, args)),
    }
    .split_first()?;
    Some((name.file_name().split('@').next()?, args))
}

fn is_uninstall_command(program: &str, args: &[Word]) -> bool {
    let has_word = |words| args.iter().any(|arg| NameSet(words).contains(&arg.text));
    match program {
        "pre-commit" | "pre_commit" | "prek" | "husky" | "lefthook" | "hk" | "captainhook"
        | "simple-git-hooks" => Options::parse(args, "").get_operand(0) == "uninstall",
        "overcommit" => has_word("-u --uninstall"),
        "grumphp" => has_word("git:deinit"),
        "cog" => has_word("uninstall-hook"),
        "uninstall" | "remove" | "un" => has_word("husky lefthook simple-git-hooks"),
        _ => false,
    }
}

/// A disabling variable that the last command exports can only affect later command lines.
fn check_trailing_export(last: &Command) -> Option<String> {
    let mut settings = last.args().iter().filter_map(|arg| arg.text.split_once('='));
    (last.program() == "export" && settings.any(|(name, value)| is_hook_skip_variable(name, value)))
        .then(|| format_reason(last, "disables the git hooks"))
}

fn check_plumbing_commit(commands: &[Command]) -> Option<String> {
    let mut git_commands = commands.iter().filter_map(GitCommand::parse);
    let commit = git_commands.find(|git| git.is_subcommand("commit-tree"))?;
    git_commands.find(|git| git.is_subcommand("update-ref reset"))?;
    Some(format_reason(commit.command, "creates a commit without running the git hooks"))
}
