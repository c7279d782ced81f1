//! Detects git commands that discard local or remote work.

use bridle_shell::{Command, NameSet, Options, Redirection, Word};

use crate::context::GuardContext;
use crate::finding::{GuardFinding, format_reason};
use crate::git::GitCommand;

/// The description of a data loss, and the recommended alternative.
pub(super) type DataLoss = (&'static str, &'static str);

pub(super) const EDITS: DataLoss = (
    "discards uncommitted changes, which git cannot recover",
    "Save them with `git stash` or a commit, or undo only your own edits by editing.",
);
pub(super) const UNTRACKED: DataLoss = (
    "deletes untracked files, which git cannot recover",
    "List the files with `git clean -n`, and remove by name only those that you created.",
);
const REMOTE: DataLoss = (
    "can overwrite or delete other people's commits on the remote",
    "Push without force or, after a rebase, with `--force-with-lease` alone.",
);
const STASH: DataLoss = (
    "deletes stashed work",
    "Leave the stash, or use `git stash pop`, which drops only what it applied.",
);
const BRANCH: DataLoss = (
    "deletes a branch even if its commits are not merged",
    "Use `git branch -d`, which refuses to lose commits.",
);
const HISTORY: DataLoss = (
    "rewrites history, or deletes the data needed to recover lost commits",
    "Leave this to the user, unless they asked for it.",
);

pub(super) fn check_command(command: &Command, context: &GuardContext) -> Option<GuardFinding> {
    let data_loss = match GitCommand::parse(command) {
        Some(git) if git.is_dry_run() => return None,
        Some(git) => classify_data_loss(&git, context)?,
        None if command.program() == "gh" => {
            let options = Options::parse(command.args(), "");
            match (options.get_operand(1), options.contains("-f --force")) {
                ("sync", true) => REMOTE,
                ("checkout", true) => EDITS,
                _ => return None,
            }
        }
        None if command.program() == "git-filter-repo" => HISTORY,
        None => return None,
    };
    Some(create_confirmation(command, data_loss))
}

pub(super) fn create_confirmation(
    command: &Command,
    (description, hint): DataLoss,
) -> GuardFinding {
    GuardFinding::ask("destruction", format_reason(command, description), hint)
}

/// Whether `git` overwrites a file with an old version of it, as `git show HEAD:a > a` does.
fn overwrites_from_history(git: &GitCommand) -> bool {
    let old = git.options.operands.last().and_then(|object| object.text.split_once(':'));
    let is_same = |redirection: &Redirection| {
        // The conflict stages `:2:a` and `:3:a` have a second colon, and so do not match.
        old.is_some_and(|(_, file)| {
            file.trim_start_matches("./") == redirection.file.text.trim_start_matches("./")
        })
    };
    git.command.redirections.iter().rfind(|it| it.is_stdout && !it.appends).is_some_and(is_same)
}

fn classify_data_loss(git: &GitCommand, context: &GuardContext) -> Option<DataLoss> {
    let forced = git.has_option("-f --force");
    let action = git.options.get_operand(0);
    let is_immediate = |option| {
        git.options.get_value(option).is_some_and(|when| NameSet("now all").contains(&when.text))
    };
    let (is_destructive, loss) = match git.subcommand {
        "push" => (overwrites_remote(git), REMOTE),
        "reset" => (git.has_option("--hard"), EDITS),
        "checkout" => (forced || checks_out_files(git, context), EDITS),
        "switch" => (forced || git.has_option("--discard-changes"), EDITS),
        "restore" => {
            let touches_files = git.has_option("-W --worktree") || !git.has_option("-S --staged");
            (touches_files && !is_manual_selection(git), EDITS)
        }
        "clean" => {
            let overrides_require_force =
                git.global.get_values("-c").any(|it| it.text.contains("requireForce"));
            ((forced || overrides_require_force) && !git.has_option("-i --interactive"), UNTRACKED)
        }
        "rm" => (
            forced
                && !git.has_option("--cached")
                && git.options.operands.iter().any(|it| is_catch_all_pathspec(it)),
            EDITS,
        ),
        "show" | "cat-file" => (overwrites_from_history(git), EDITS),
        "checkout-index" => (forced && !git.has_option("--prefix"), EDITS),
        "read-tree" => (git.has_option("--reset") && git.has_option("-u"), EDITS),
        "worktree" => (action == "remove" && forced, EDITS),
        "submodule" => (NameSet("deinit update").contains(action) && forced, EDITS),
        "stash" => (NameSet("drop clear").contains(action), STASH),
        "branch" => (
            (git.has_option("-D") || forced && git.has_option("-d --delete"))
                && !git.has_option("-r"),
            BRANCH,
        ),
        "update-ref" => (
            git.has_option("-d") && (action == "HEAD" || action.starts_with("refs/heads/")),
            BRANCH,
        ),
        "reflog" => (action == "expire" && is_immediate("--expire --expire-unreachable"), HISTORY),
        "gc" => (is_immediate("--prune"), HISTORY),
        "filter-branch" | "filter-repo" => (!git.has_option("--analyze"), HISTORY),
        _ => return None,
    };
    is_destructive.then_some(loss)
}

fn overwrites_remote(git: &GitCommand) -> bool {
    let is_trunk = |name: &str| {
        NameSet("main master trunk develop production")
            .contains(name.trim_start_matches("refs/heads/"))
    };
    let deletes = git.has_option("-d --delete");
    // `--force` and a `+` refspec both override `--force-with-lease`.
    git.options.is_enabled("-f --force", "--no-force")
        || git.has_option("--mirror")
        || git.options.operands.iter().any(|refspec| {
            let deleted = refspec.text.strip_prefix(':');
            let deleted = deleted.or(deletes.then_some(refspec.text.as_str()));
            refspec.text.starts_with('+') || deleted.is_some_and(is_trunk)
        })
}

/// Whether `git` selects hunks or a side of a conflict, which implies intent.
fn is_manual_selection(git: &GitCommand) -> bool {
    git.options.contains("-p --patch --ours --theirs --conflict")
}

fn is_catch_all_pathspec(pathspec: &Word) -> bool {
    matches!(pathspec.file_name(), "." | ".." | "*" | ":")
}

fn checks_out_files(git: &GitCommand, context: &GuardContext) -> bool {
    let options = &git.options;
    if is_manual_selection(git) || options.contains("-b -B --orphan -t --track --detach") {
        return false;
    }
    match (options.separator_index, options.operands.as_slice()) {
        _ if options.contains("--pathspec-from-file") => true,
        (Some(before), operands) => operands.len() > before,
        (None, []) => false,
        (None, [only]) => {
            is_catch_all_pathspec(only)
                || is_path_like(only)
                || context.path_exists(git.command, only) && only.text.contains(['.', '/'])
        }
        (None, _) => true,
    }
}

/// Whether `word` is invalid as a branch name or has a source file extension.
fn is_path_like(word: &Word) -> bool {
    const SOURCE_EXTENSIONS: NameSet = NameSet(
        "ts tsx jsx py rs go rb java kt php cs c h cpp json lock toml yaml yml md css html sh txt",
    );
    let extension = word.text.rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_script = extension == "js" && word.text.starts_with("src/");
    let topic = word.text.split_once('/').map_or("", |(topic, _)| topic);
    if NameSet("fix bugfix hotfix feat feature chore dependabot renovate origin").contains(topic) {
        return false;
    }
    word.is_glob
        || word.text.starts_with('.')
        || word.text.ends_with('/')
        || is_script
        || SOURCE_EXTENSIONS.contains(extension)
}

/// Returns the first operand of `git checkout`, which may be a branch or a file.
pub(crate) fn get_checkout_operand(command: &Command) -> Option<Word> {
    let git = GitCommand::parse(command).filter(|git| git.is_subcommand("checkout"))?;
    git.options.operands.first().map(|&word| word.clone())
}
