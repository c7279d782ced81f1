//! A git command, split at its subcommand.

use std::path::PathBuf;

use bridle_shell::{Command, GIT_VALUE_OPTIONS, MAX_DIRECTORY_BYTES, NameSet, Options, Word};

pub struct GitCommand<'a> {
    pub command: &'a Command,
    /// The options before the subcommand.
    pub global: Options<'a>,
    pub subcommand: &'a str,
    pub options: Options<'a>,
}

/// Returns the options of `subcommand` that take a value.
fn get_value_options(subcommand: &str) -> &'static str {
    match subcommand {
        "commit" => {
            "-m -F -C -c -t -u? -S? --message --file --author --date --template --trailer --fixup \
             --squash --reuse-message --reedit-message --cleanup --pathspec-from-file"
        }
        "merge" | "pull" | "rebase" | "cherry-pick" | "revert" => {
            "-m -F -s -X -x -S? --message --file --strategy --strategy-option --exec --onto"
        }
        "push" => "-o --push-option --repo --receive-pack --exec",
        "checkout" | "switch" | "worktree" => "-b -B -c -C --orphan --create --conflict --unified",
        "restore" => "-s --source",
        "clone" | "init" => {
            "-b -c -o -j --branch --config --origin --depth --filter --template --jobs \
             --reference --shallow-since --separate-git-dir"
        }
        "archive" | "format-patch" => "-o --output --output-directory",
        "clean" => "-e --exclude",
        "config" => "-f --file --type --default --comment",
        "stash" | "tag" => "-m --message",
        "grep" => "-e -f -A -B -C -m --max-count --max-depth",
        "log" | "show" | "diff" | "blame" => "-S -G -L -n --grep --author --since --until",
        _ => "",
    }
}

impl<'a> GitCommand<'a> {
    /// Parses `command`. Returns `None` if it is not git or only prints help.
    pub fn parse(command: &'a Command) -> Option<Self> {
        if !matches!(command.program(), "git" | "hub" | "yadm") {
            return None;
        }
        let (global, rest) = Options::parse_leading(command.args(), GIT_VALUE_OPTIONS);
        let (subcommand, args) = rest.split_first()?;
        let options = Options::parse(args, get_value_options(&subcommand.text));
        let git = Self { command, global, subcommand: &subcommand.text, options };
        (git.subcommand == "grep" || !git.options.contains("-h --help")).then_some(git)
    }

    pub fn is_subcommand(&self, subcommands: &'static str) -> bool {
        NameSet(subcommands).contains(self.subcommand)
    }

    /// Whether one of `options` is present. Git accepts any unambiguous prefix of a long option.
    pub fn has_option(&self, options: &'static str) -> bool {
        self.options.contains_abbreviated(options)
    }

    pub fn is_dry_run(&self) -> bool {
        self.has_option("--dry-run")
            || self.is_subcommand("push clean rm prune reflog mv") && self.has_option("-n")
    }

    /// Returns the working directory after `-C` and `--work-tree`, if known.
    pub fn resolve_directory(&self) -> Option<PathBuf> {
        let start = self.command.dir.as_deref().map(PathBuf::from);
        let change_dir = |dir: Option<PathBuf>, word: &Word| {
            word.to_normalized_path(dir.as_deref())
                .filter(|dir| dir.as_os_str().len() <= MAX_DIRECTORY_BYTES)
        };
        self.global.get_values("-C --work-tree").fold(start, change_dir)
    }
}
