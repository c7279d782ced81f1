//! Builds the argument parser. Its help groups the commands by category and has an example of each.

use std::fmt::Write as _;

use clap::builder::{StyledStr, Styles};
use clap::{Arg, Args as _, Command, value_parser};

use super::flags::{FlagGroups, Flags};
use super::table::COMMANDS;

const ABOUT: &str = "Set up a project's Claude Code harness, enforce it and keep it true";
const FOOTER: &str = "`bridle help COMMAND` prints a command's options and an example.\n\
                      Exit code 0: success. 1: findings or failed checks. 2: error.";

/// Hidden aliases for commonly guessed names, as `(alias, command)`.
const ALIASES: [(&str, &str); 3] =
    [("init", "generate-harness"), ("health", "harness-health"), ("doctor", "harness-health")];

/// A subcommand and its heading in the help.
struct Subcommand {
    category: &'static str,
    command: Command,
}

/// Builds the parser for the whole command line.
pub fn build_parser() -> Command {
    let subcommands = build_subcommands();
    let template = format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n{}\n{}\n{{options}}{{after-help}}",
        format_command_list(&subcommands).ansi(),
        format_heading("Options:"),
    );
    Flags::augment_args(Command::new("bridle"))
        .about(ABOUT)
        .version(env!("CARGO_PKG_VERSION"))
        .help_template(template)
        .after_help(FOOTER)
        .max_term_width(100)
        .subcommand_required(true)
        .arg_required_else_help(true)
        .subcommands(subcommands.into_iter().map(|subcommand| subcommand.command))
}

/// Builds every subcommand, in help order.
fn build_subcommands() -> Vec<Subcommand> {
    let shared = Flags::augment_args(Command::new("shared"));
    let build_subcommand = |category, command: Command, example: &str, uses: Option<FlagGroups>| {
        let unused = (shared.get_arguments())
            .filter(|flag| !uses.is_some_and(|uses| uses.includes(flag.get_id().as_str())))
            .map(|flag| flag.clone().hide(true));
        let example = format!("{}\n  bridle {example}", format_heading("Example:"));
        Subcommand { category, command: command.args(unused).after_help(example) }
    };
    let sagas = COMMANDS.iter().map(|spec| {
        let aliases = ALIASES.iter().filter(|(_, name)| *name == spec.name());
        let command = Command::new(spec.name()).aliases(aliases.map(|(alias, _)| *alias));
        build_subcommand(spec.category, (spec.arguments)(command), spec.example, Some(spec.uses))
    });
    let shell = Arg::new("SHELL").required(true).value_parser(value_parser!(clap_complete::Shell));
    let builtins = [
        (
            Command::new("hook").about("Handle the Claude Code hook event on stdin"),
            "hook < event.json",
        ),
        (
            Command::new("completions").about("Print completions for a shell").arg(shell),
            "completions zsh > ~/.zfunc/_bridle",
        ),
        (
            Command::new("schema").about("Print the JSON Schema of .claude/bridle.toml"),
            "schema > bridle.schema.json",
        ),
    ];
    sagas
        .chain(builtins.map(|(command, example)| build_subcommand("Setup", command, example, None)))
        .collect()
}

fn format_heading(text: &str) -> String {
    let style = *Styles::styled().get_header();
    format!("{style}{text}{style:#}")
}

fn format_command_list(subcommands: &[Subcommand]) -> StyledStr {
    let literal = *Styles::styled().get_literal();
    let mut text = StyledStr::new();
    for group in subcommands.chunk_by(|a, b| a.category == b.category) {
        let _ = writeln!(text, "\n{}", format_heading(&format!("{}:", group[0].category)));
        for Subcommand { command, .. } in group {
            let about = command.get_about().map(ToString::to_string).unwrap_or_default();
            let about = textwrap::wrap(&about, 60).join(&format!("\n{:20}", ""));
            let _ = writeln!(text, "  {literal}{:18}{literal:#}{about}", command.get_name());
        }
    }
    text
}
