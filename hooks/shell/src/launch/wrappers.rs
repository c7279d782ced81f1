//! Wrappers: programs whose arguments are their own options followed by another command.

use super::Launch;
use crate::syntax::split_assignment;
use crate::{Command, NameSet, Options, Word};

/// The argument syntax of a wrapper.
#[derive(Clone, Copy)]
pub(super) struct Wrapper {
    programs: NameSet,
    /// If not empty, the first operand must be one of these.
    subcommands: NameSet,
    /// The options that take a value, before or after the subcommand.
    value_options: &'static str,
    /// The number of operands before the command, such as a duration or a container name.
    operand_count: usize,
    /// The options that set the working directory.
    chdir_options: &'static str,
    /// The options with which the wrapper runs no command.
    no_exec_options: &'static str,
    /// Whether the wrapper joins the remaining words and passes them to a shell.
    uses_shell: bool,
    is_remote: bool,
}

const fn define_wrapper(programs: &'static str, value_options: &'static str) -> Wrapper {
    Wrapper {
        programs: NameSet(programs),
        subcommands: NameSet(""),
        value_options,
        operand_count: 0,
        chdir_options: "",
        no_exec_options: "",
        uses_shell: false,
        is_remote: false,
    }
}

const fn define_subcommand_wrapper(
    programs: &'static str,
    subcommands: &'static str,
    value_options: &'static str,
) -> Wrapper {
    Wrapper { subcommands: NameSet(subcommands), ..define_wrapper(programs, value_options) }
}

const CONTAINER_OPTIONS: &str = "-e --env --env-file -u --user -w --workdir -v --volume -p --publish \
    --name --network --net --mount --entrypoint --platform -l --label -h --hostname -m --memory \
    --cpus --gpus --add-host --cap-add --cap-drop --device --pull --restart --security-opt --tmpfs \
    --volumes-from --index -f --file --project-name --project-directory --profile --context -H";

const WRAPPERS: &[Wrapper] = &[
    define_wrapper(
        "builtin nohup setsid unbuffer chronic busybox toybox noglob nocorrect winpty",
        "",
    ),
    define_wrapper(
        "cross-env shx proxychains proxychains4 torsocks fakeroot ssh-agent arch rtk",
        "",
    ),
    define_wrapper("tini dumb-init firejail valgrind unshare setpriv entr wsl", ""),
    define_wrapper("systemd-run nsenter", "-p --property -u --unit -t --target"),
    define_wrapper("screen", "-S -c -Logfile"),
    Wrapper { no_exec_options: "-f --find", ..define_wrapper("xcrun", "--sdk --toolchain") },
    Wrapper { no_exec_options: "-v -V", ..define_wrapper("command", "") },
    Wrapper {
        chdir_options: "-C --chdir",
        ..define_wrapper("env", "-u --unset -C --chdir -S --split-string -P -a")
    },
    Wrapper {
        chdir_options: "-D --chdir",
        no_exec_options: "-l --list -e --edit",
        ..define_wrapper(
            "sudo doas pkexec",
            "-u --user -g --group -h --host -p --prompt -C -D --chdir -T",
        )
    },
    define_wrapper("exec", "-a"),
    define_wrapper("time gtime", "-f --format -o --output"),
    define_wrapper("nice ionice", "-n --adjustment -c --class"),
    define_wrapper("stdbuf", "-i -o -e"),
    define_wrapper("caffeinate", "-t -w"),
    define_wrapper("strace ltrace", "-e -o -p -s -P -u"),
    define_wrapper("xvfb-run", "-n -s -f -e"),
    define_wrapper("sshpass", "-p -f -d"),
    define_wrapper("dotenv env-cmd", "-e -f -v -c --file"),
    define_wrapper("npx bunx pnpx uvx", "-p --package --from --with"),
    Wrapper {
        operand_count: 1,
        ..define_wrapper("timeout gtimeout", "-s --signal -k --kill-after")
    },
    Wrapper { operand_count: 1, ..define_wrapper("flock", "-w --timeout -E") },
    Wrapper { operand_count: 1, ..define_wrapper("taskset chrt chroot gosu su-exec", "") },
    Wrapper { uses_shell: true, ..define_wrapper("watch", "-n --interval") },
    Wrapper {
        chdir_options: "--directory -C",
        ..define_subcommand_wrapper(
            "uv poetry pipenv pdm hatch rye pixi pipx conda mamba micromamba devbox op doppler \
             infisical dotenvx railway volta toolbox",
            "run",
            "-n --name -p --prefix --python --with --project --directory -C --extra --group \
             --env-file --env -f --config -c",
        )
    },
    Wrapper {
        chdir_options: "-C --dir --prefix --cwd",
        ..define_subcommand_wrapper(
            "npm pnpm yarn bun bundle asdf rbenv pyenv",
            "exec dlx x",
            "-C --dir --prefix --cwd -w --workspace -F --filter -p --package",
        )
    },
    Wrapper {
        uses_shell: true,
        ..define_subcommand_wrapper("lerna melos", "exec", "--scope --ignore --concurrency")
    },
    Wrapper {
        operand_count: 1,
        ..define_subcommand_wrapper("direnv aws-vault nvm rustup", "exec run", "")
    },
    Wrapper {
        operand_count: 1,
        is_remote: true,
        ..define_subcommand_wrapper(
            "docker podman nerdctl docker-compose podman-compose",
            "exec run",
            CONTAINER_OPTIONS,
        )
    },
    Wrapper {
        operand_count: 1,
        is_remote: true,
        ..define_subcommand_wrapper(
            "kubectl oc lxc incus multipass",
            "exec",
            "-n --namespace -c --container --context --kubeconfig",
        )
    },
    Wrapper {
        uses_shell: true,
        is_remote: true,
        ..define_subcommand_wrapper("adb", "shell", "-s")
    },
    Wrapper {
        is_remote: true,
        ..define_subcommand_wrapper(
            "devcontainer ddev heroku",
            "exec run",
            "--workspace-folder -a --app",
        )
    },
    Wrapper {
        operand_count: 1,
        uses_shell: true,
        is_remote: true,
        ..define_wrapper("ssh", "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w")
    },
];

pub(super) fn find_wrapper(program: &str) -> Option<&'static Wrapper> {
    WRAPPERS.iter().find(|wrapper| wrapper.programs.contains(program))
}

impl Wrapper {
    /// Returns the child that `command`, an invocation of this wrapper, runs.
    pub fn find_launch(&self, command: &Command, stdin: Option<&[Word]>) -> Option<Launch> {
        let (groups, rest) = self.split_arguments(command.args())?;
        let has_option = |names| groups.iter().any(|options| options.contains(names));
        let get_values = |names| groups.iter().flat_map(move |options| options.get_values(names));
        if has_option(self.no_exec_options) {
            return None;
        }
        // In `env $(cat settings) make`, the unknown word is assumed to expand to assignments.
        let is_assignment = |word: &&Word| split_assignment(&word.text).is_some();
        let is_setting =
            |word: &&Word| is_assignment(word) || word.text == "-" || !word.channels().is_empty();
        let (settings, rest) = rest.split_at(rest.iter().take_while(is_setting).count());
        let launch = match (get_values("--entrypoint").last(), rest) {
            (Some(entry), _) => Launch::from_program(
                &[Vec::from_iter(entry.split_fields()), rest.to_vec()].concat(),
            ),
            (_, []) if self.uses_shell || has_option("-s -i") => Launch::from_stdin(stdin?),
            (_, []) => Launch::from_code(get_values("--split-string -S").last()?),
            _ if self.uses_shell => Launch::from_joined_words(rest),
            _ => Launch::from_program(rest),
        };
        let assignments = settings.iter().chain(get_values("-e --env")).filter(is_assignment);
        let unset = get_values(if command.program() == "env" { "-u --unset" } else { "" });
        Some(Launch {
            set_variables: assignments.cloned().collect(),
            unset_variables: unset.cloned().collect(),
            dir: get_values(self.chdir_options).last().cloned(),
            is_remote: self.is_remote,
            is_same_shell: matches!(command.program(), "command" | "builtin"),
            ..launch
        })
    }

    /// Splits `args` into the groups of wrapper options and the words after the last group.
    fn split_arguments<'a>(&self, args: &'a [Word]) -> Option<(Vec<Options<'a>>, &'a [Word])> {
        let mut groups = Vec::new();
        let mut consume_options = |words| {
            let (options, rest) = Options::parse_leading(words, self.value_options);
            groups.push(options);
            rest
        };
        let mut rest = consume_options(args);
        if !self.subcommands.0.is_empty() {
            if NameSet("compose container").contains(&rest.first()?.text) {
                rest = consume_options(&rest[1..]);
            }
            let (_, after) =
                rest.split_first().filter(|(first, _)| self.subcommands.contains(&first.text))?;
            rest = consume_options(after);
        }
        for _ in 0..self.operand_count {
            rest = consume_options(rest.get(1..)?);
        }
        Some((groups, rest))
    }
}
