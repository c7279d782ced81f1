//! Programs whose first operand is a script or a tool, such as `python -m pytest`.
//!
//! Unlike a wrapper's operand, that operand is not a shell command, so the walker does not list it.

use crate::NameSet;

/// The programs, their subcommand words, and their options that take a value.
type Interpreter = (NameSet, &'static [&'static str], NameSet);

/// Programs that are commonly used to start another tool.
const TOOL_LAUNCHERS: &[Interpreter] = &[
    (NameSet("uv"), &["tool", "run"], NameSet("--with --from --python")),
    (NameSet("coverage"), &["run"], NameSet("--source --rcfile")),
    (NameSet("python"), &[], NameSet("-W -X")),
    (NameSet("php"), &[], NameSet("-d")),
    (NameSet("go"), &["tool"], NameSet("")),
    (NameSet("go"), &["run"], NameSet("")),
    (NameSet("nyc c8"), &[], NameSet("--exclude --reporter -r")),
    (NameSet("bash sh"), &[], NameSet("")),
];

/// Programs that run a script file, some of which are also tools themselves (`node --test`).
const SCRIPT_RUNTIMES: &[Interpreter] = &[
    (NameSet("deno bun pnpm"), &["run"], NameSet("")),
    (
        NameSet("zsh node ruby perl deno bun pnpm tsx ts-node pwsh powershell source ."),
        &[],
        NameSet(""),
    ),
];

/// Returns `words` without leading tool launchers (`python -m`, `go run`) and their options.
pub fn skip_tool_launchers<S: AsRef<str>>(words: &[S]) -> &[S] {
    skip_programs(words, &[TOOL_LAUNCHERS])
}

/// Like [`skip_tool_launchers`], but also skips script runtimes such as `node` and `source`.
pub fn skip_interpreters<S: AsRef<str>>(words: &[S]) -> &[S] {
    skip_programs(words, &[TOOL_LAUNCHERS, SCRIPT_RUNTIMES])
}

fn skip_programs<'a, S: AsRef<str>>(mut words: &'a [S], tables: &[&[Interpreter]]) -> &'a [S] {
    while let Some((first, args)) = words.split_first() {
        // The prefix may be a directory or a variable, and the suffix a package version.
        let name = first.as_ref().rsplit(['/', '}']).next().unwrap_or_default();
        let name = name.split('@').next().unwrap_or_default().trim_end_matches(".js");
        let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        let row = tables.iter().copied().flatten().find(|(programs, subcommand, _)| {
            (programs.contains(name) || programs.contains(unversioned))
                && args.iter().map(S::as_ref).take(subcommand.len()).eq(subcommand.iter().copied())
        });
        let Some((_, subcommand, value_options)) = row else { break };
        words = &args[subcommand.len()..];
        while let Some(option) = words.first().map(S::as_ref).filter(|word| word.starts_with('-')) {
            words =
                words.get(1 + usize::from(value_options.contains(option))..).unwrap_or_default();
        }
    }
    words
}
