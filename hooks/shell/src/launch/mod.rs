//! Finds child commands, such as the program after `sudo` or a `bash -c`
//! script.

mod git;
mod interpreters;
mod repeat;
mod types;
mod wrappers;

pub use git::GIT_VALUE_OPTIONS;
pub use interpreters::{skip_interpreters, skip_tool_launchers};
pub use types::{Launch, LaunchResult, LaunchTarget};

use super::budget::{self, Budget};
use super::output::OutputTracker;
use super::{Command, FindCommand, InlineCode, NameSet, Options, Word};

const SHELLS: NameSet = NameSet("sh bash zsh dash ksh ash mksh fish");

/// Functions of scripting languages that run a command.
const SPAWN_FUNCTIONS: NameSet = NameSet(
    "system popen Popen run call check_call check_output getoutput exec execSync execFile \
     execFileSync spawn spawnSync shell_exec passthru",
);

pub fn list_launches(
    command: &Command,
    outputs: &OutputTracker,
    budget: &mut Budget,
) -> LaunchResult {
    let (args, stdin) = (command.args(), outputs.get_stdin_lines(command));
    if let Some(script) = find_generated_script(command, outputs) {
        return Ok(vec![script]);
    }
    if args.is_empty() && stdin.is_none() && command.program() != "xargs" {
        return Ok(Vec::new());
    }
    let subcommand = args.first().map_or("", Word::as_ref);
    let launch = match command.program() {
        "xargs" | "parallel" => return repeat::list_xargs_launches(command, stdin, budget),
        "find" => return repeat::list_find_launches(&FindCommand::parse(args), budget),
        "fd" | "fdfind" => return repeat::list_fd_launches(args, budget),
        "hyperfine" | "concurrently" => return Ok(repeat::list_operand_launches(args)),
        "git" => git::find_launch(args),
        "tmux" => parse_tmux_launch(args),
        "repo" if subcommand == "forall" => skip_past_marker(args, "-c")
            .map(|it| Launch::from_joined_words(it).with_unknown_directory()),
        // `list` and `get` are subcommands of dotenv, not programs.
        "dotenv"
            if NameSet("list get").contains(Options::parse(args, "-f --file").get_operand(0)) =>
        {
            None
        }
        "eval" => Some(Launch::from_joined_words(args).with_same_shell()),
        "source" | "." => {
            Launch::from_script_file(command, args, outputs).map(Launch::with_same_shell)
        }
        "trap" => args.first().map(Launch::from_code),
        "alias" => subcommand
            .split_once('=')
            .map(|(_, code)| Launch::from_script(code, &[]).with_parent_effects()),
        "at" | "batch" => stdin.map(Launch::from_stdin),
        "su" | "runuser" | "sg" | "script" | "nix-shell" => {
            Launch::from_option(args, "-c --command --run")
                .or_else(|| skip_past_marker(args, "--").map(Launch::from_program))
        }
        "flock" | "npx" if Options::parse(args, "-c").contains("-c") && args.len() <= 4 => {
            Launch::from_option(args, "-c")
        }
        "yarn" | "pnpm" if NameSet("rimraf shx").contains(subcommand) => {
            Some(Launch::from_program(args))
        }
        "yarn" if subcommand.starts_with("workspace") => skip_past_marker(args, "exec")
            .map(|words| Launch::from_program(words).with_unknown_directory()),
        "nodemon" => Launch::from_option(args, "-x --exec"),
        "vagrant" | "lando" | "gcloud" | "fly" | "flyctl" => {
            Launch::from_option(args, "-c -C --command")
                .filter(|_| skip_past_marker(args, "ssh").is_some())
                .map(Launch::into_remote)
        }
        "nix" => skip_past_marker(args, "-c --command").map(Launch::from_program),
        "mise" | "fnm" | "watchexec" | "distrobox" => {
            skip_past_marker(args, "--").map(Launch::from_program)
        }
        name if SHELLS.contains(name) => parse_shell_launch(command, outputs),
        name => match wrappers::find_wrapper(name) {
            Some(wrapper) => wrapper.find_launch(command, stdin),
            None => return list_inline_launches(command, budget),
        },
    };
    Ok(Vec::from_iter(launch))
}

/// Returns the shell script that `command` runs by path, if an earlier command wrote it.
fn find_generated_script(command: &Command, outputs: &OutputTracker) -> Option<Launch> {
    /// The maximum length of a `#!` line on Linux, in bytes.
    const MAX_SHEBANG_BYTES: usize = 256;
    let path = command.words.first().filter(|word| word.text.contains('/'))?;
    let text = outputs.get_file_lines(command, path)?.first()?.text.as_str();
    let first_line = text[..text.floor_char_boundary(MAX_SHEBANG_BYTES)].lines().next()?;
    if first_line.starts_with("#!") && !first_line.split(['/', ' ']).any(|it| SHELLS.contains(it)) {
        return None;
    }
    Launch::from_script_file(command, &command.words, outputs)
}

fn parse_shell_launch(command: &Command, outputs: &OutputTracker) -> Option<Launch> {
    let args = command.args();
    let (options, rest) = Options::parse_leading(args, "-o -O --rcfile --init-file");
    let is_file =
        |word: &Word| !NameSet("- /dev/stdin").contains(&word.text) && !options.contains("-s");
    let mut launch = match rest.split_first() {
        _ if options.contains("-n") => return None,
        Some((code, arguments)) if options.contains("-c") => {
            Launch::from_script(code.text.clone(), arguments)
        }
        Some((file, _)) if is_file(file) => Launch::from_script_file(command, rest, outputs)?,
        _ => Launch::from_stdin(outputs.get_stdin_lines(command)?),
    };
    if let LaunchTarget::Script { options: shell_options, .. } = &mut launch.target {
        *shell_options = args[..args.len() - rest.len()].to_vec();
    }
    Some(launch)
}

/// Returns the words after the first occurrence of one of `markers`.
fn skip_past_marker<'a>(args: &'a [Word], markers: &'static str) -> Option<&'a [Word]> {
    args.get(args.iter().position(|word| NameSet(markers).contains(&word.text))? + 1..)
}

fn parse_tmux_launch(args: &[Word]) -> Option<Launch> {
    let (subcommand, args) = Options::parse_leading(args, "-L -S -f").1.split_first()?;
    let (_, words) = Options::parse_leading(args, "-t -s -n -c -e -x -y");
    let words = match subcommand.text.as_str() {
        "send-keys" | "send" => {
            &words[..words.iter().position(|key| NameSet("Enter C-m").contains(&key.text))?]
        }
        "new-session" | "new" | "new-window" | "neww" | "split-window" | "splitw" => words,
        _ => return None,
    };
    Some(Launch::from_joined_words(words).with_unknown_directory().with_parent_effects())
}

/// Returns the commands that inline code spawns, as in `python -c "os.system('make')"`.
fn list_inline_launches(command: &Command, budget: &mut Budget) -> LaunchResult {
    let mut launches = Vec::new();
    let Some(code) = InlineCode::from_command(command) else { return Ok(launches) };
    budget.charge_cost(budget::CODE_BYTE_COST * code.text().len())?;
    for call in code.find_calls(SPAWN_FUNCTIONS) {
        // The string may be an incomplete command, so it is split into words and not parsed.
        let words = match call.strings.as_slice() {
            [line, ..] if line.contains(' ') => budget
                .collect_words(shlex::split(line).into_iter().flatten().map(Word::from_literal))?,
            words => budget.collect_words(words.iter().copied().map(Word::from_literal))?,
        };
        let programs = words.split(|word| NameSet("&& || ; |").contains(&word.text));
        let to_launch = |words| Launch {
            consumes_stdin: true,
            ..Launch::from_program(words).with_parent_effects()
        };
        launches.extend(programs.filter(|words| !words.is_empty()).map(to_launch));
    }
    Ok(launches)
}
