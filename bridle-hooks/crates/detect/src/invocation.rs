//! Parses a command as a call of a project's scripts, such as `npm run lint` or `make test`.

use bridle_core::path::get_file_name;
use bridle_shell::NameSet;

use crate::recipes::Runner;

/// Subcommands of package managers that are not scripts.
const BUILT_IN_SUBCOMMANDS: NameSet = NameSet(
    "install i ci add remove update upgrade audit pack publish config link why set cache version dump-autoload validate",
);

/// The canonical name of the program `word`, without directory, version or extension.
pub(crate) fn get_program_name(word: &str) -> &str {
    let name = get_file_name(word.rsplit('}').next().unwrap_or(word));
    match name.split('@').next().unwrap_or(name).trim_end_matches(".phar").trim_end_matches(".js") {
        "mvnw" => "mvn",
        "gradlew" => "gradle",
        "py.test" => "pytest",
        "gmake" => "make",
        name => name,
    }
}

/// The directories in which a call looks up its scripts.
#[derive(Debug, PartialEq)]
pub enum CallTarget {
    /// One directory, relative to the caller's working directory.
    Directory(String),
    /// Every member of the workspace.
    AllMembers,
    /// The member with this name or path.
    Member(String),
}

/// A call of a project's scripts.
#[derive(Debug, PartialEq)]
pub struct ScriptCall {
    /// The program that runs the scripts.
    pub runner: Runner,
    /// The directories that define the scripts.
    pub target: CallTarget,
    /// The script names, in which a trailing `*` matches any suffix.
    pub names: Vec<String>,
    pub(crate) args: Vec<String>,
}

/// Parses `words`, which must not start with a launcher, as a script call.
pub fn parse_script_call(words: &[String]) -> Option<ScriptCall> {
    let (first, rest) = words.split_first()?;
    let build_call = |runner, names, args| ScriptCall {
        runner,
        target: CallTarget::Directory(String::new()),
        names,
        args,
    };
    match get_program_name(first) {
        "bun" if rest.first().is_some_and(|word| word == "test") => None,
        "npm" | "pnpm" | "yarn" | "bun" | "nr" => parse_manager_call(Runner::Package, rest),
        "node" if rest.first().is_some_and(|word| word == "--run") => {
            parse_manager_call(Runner::Package, rest)
        }
        "turbo" | "lerna" => Some(ScriptCall {
            target: CallTarget::AllMembers,
            ..build_call(Runner::Package, list_operands(rest, "--filter"), vec![])
        }),
        "run-s" | "run-p" | "npm-run-all" | "npm-run-all2" => {
            Some(build_call(Runner::Package, list_operands(rest, ""), vec![]))
        }
        "concurrently" => {
            let names = rest.iter().filter_map(|word| {
                word.split_once(':')
                    .filter(|(manager, _)| NameSet("npm pnpm yarn bun").contains(manager))
            });
            Some(build_call(
                Runner::Package,
                names.map(|(_, name)| name.to_owned()).collect(),
                vec![],
            ))
        }
        "deno" if rest.first().is_some_and(|word| word == "task") => {
            parse_manager_call(Runner::Deno, &rest[1..])
        }
        "composer" => parse_manager_call(Runner::Composer, rest),
        "just" => Some(build_call(Runner::Just, list_operands(rest, ""), vec![])),
        "task" => {
            let target =
                CallTarget::Directory(get_flag_value(rest, "-d").unwrap_or_default().to_owned());
            Some(ScriptCall {
                target,
                ..build_call(Runner::Task, list_operands(rest, "-d -t"), vec![])
            })
        }
        "mise" if rest.first().is_some_and(|word| word == "run") => {
            Some(build_call(Runner::Mise, list_operands(rest, ""), vec![]))
        }
        "poe" => parse_manager_call(Runner::Poe, rest),
        "nx" => parse_nx_call(rest),
        "nox" => {
            // `tests-3.13` is the session `tests` under one interpreter.
            let strip_interpreter = |name: String| match name.rsplit_once('-') {
                Some((strip_interpreter, version)) if version.starts_with(['$', '3']) => {
                    strip_interpreter.to_owned()
                }
                _ => name,
            };
            let names = list_flag_values(rest, "-s -e --session --sessions")
                .into_iter()
                .map(strip_interpreter);
            Some(build_call(Runner::Nox, names.collect(), vec![]))
        }
        "make" => {
            let target =
                CallTarget::Directory(get_flag_value(rest, "-C").unwrap_or_default().to_owned());
            Some(ScriptCall {
                target,
                ..build_call(Runner::Make, list_operands(rest, "-C -f -j"), vec![])
            })
        }
        "tox" => {
            let names = get_flag_value(rest, "-e").unwrap_or("py").split(',');
            // `py313-lint` runs the commands of the factor `lint`.
            let strip_interpreter =
                |name: &str| match name.starts_with(['$', '3']) || name.starts_with("py3") {
                    true => name.split_once('-').map_or("py", |(_, factor)| factor).to_owned(),
                    false => name.to_owned(),
                };
            Some(build_call(Runner::Tox, names.map(strip_interpreter).collect(), vec![]))
        }
        _ => None,
    }
}

/// Parses the arguments of Nx. A target of one project is treated as that target in all projects.
fn parse_nx_call(rest: &[String]) -> Option<ScriptCall> {
    let names = match rest.first()?.as_str() {
        "run-many" | "affected" => list_flag_values(rest, "-t --target --targets"),
        "run" => vec![rest.get(1)?.split(':').nth(1)?.to_owned()],
        target => vec![target.trim_start_matches("affected:").to_owned()],
    };
    let args = rest
        .iter()
        .filter(|word| NameSet("--fix --watch --write").contains(word))
        .cloned()
        .collect();
    Some(ScriptCall { runner: Runner::Nx, target: CallTarget::AllMembers, names, args })
}

/// Parses the arguments of a package manager.
fn parse_manager_call(runner: Runner, mut rest: &[String]) -> Option<ScriptCall> {
    let mut target = CallTarget::Directory(String::new());
    let mut may_be_built_in = matches!(runner, Runner::Package | Runner::Composer);
    let name = loop {
        let (word, mut after) = rest.split_first()?;
        let (flag, attached) =
            word.split_once('=').map_or((word.as_str(), None), |(flag, value)| (flag, Some(value)));
        let mut take_operand =
            || attached.or_else(|| after.split_off_first().map(String::as_str)).map(str::to_owned);
        match flag {
            "-C" | "--dir" | "--prefix" | "--cwd" => {
                target = CallTarget::Directory(take_operand()?)
            }
            "--filter" | "-F" | "--workspace" | "workspace" => {
                target = take_operand().map(|name| {
                    if name.contains(['*', '!']) {
                        CallTarget::AllMembers
                    } else {
                        CallTarget::Member(name)
                    }
                })?;
            }
            "-r" | "--recursive" | "--parallel" | "workspaces"
                if !matches!(target, CallTarget::Member(_)) =>
            {
                target = CallTarget::AllMembers
            }
            "run" | "run-script" => may_be_built_in = false,
            "foreach" => {}
            _ if flag.starts_with('-') => {}
            _ if may_be_built_in && BUILT_IN_SUBCOMMANDS.contains(flag) => {
                return None;
            }
            _ => break word.clone(),
        }
        rest = after;
    };
    let mut args = rest[1..].to_vec();
    if args.iter().any(|arg| NameSet("--workspaces -ws").contains(arg)) {
        target = CallTarget::AllMembers;
    }
    args.retain(|arg| !NameSet("-- --workspaces -ws --if-present").contains(arg));
    Some(ScriptCall { runner, target, names: vec![name], args })
}

fn list_operands(words: &[String], value_flags: &'static str) -> Vec<String> {
    let follows_flag = |index: usize| index > 0 && NameSet(value_flags).contains(&words[index - 1]);
    let is_operand = |word: &str| !word.starts_with('-') && !word.contains('=') && word != "run";
    let before_arguments = words.iter().take_while(|word| *word != "--").enumerate();
    before_arguments
        .filter(|(index, word)| is_operand(word) && !follows_flag(*index))
        .map(|(_, word)| word.clone())
        .collect()
}

/// The space- or comma-separated values that follow one of the space-separated `flags`.
fn list_flag_values(words: &[String], flags: &'static str) -> Vec<String> {
    let words = words.iter().flat_map(|word| word.split(['=', ',']));
    let after = words.skip_while(|word| !NameSet(flags).contains(word)).skip(1);
    after.take_while(|word| !word.starts_with('-')).map(str::to_owned).collect()
}

/// The value of `flag`, either attached to it or in the next word.
pub(crate) fn get_flag_value<'w>(words: &'w [String], flag: &str) -> Option<&'w str> {
    let index = words.iter().position(|word| word.starts_with(flag))?;
    Some(&words[index][flag.len()..])
        .filter(|attached| !attached.is_empty())
        .or(words.get(index + 1).map(String::as_str))
}
