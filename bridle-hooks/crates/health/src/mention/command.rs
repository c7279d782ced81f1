//! Commands that call one of the project's scripts.

use std::ops::Range;

use bridle_detect::invocation::{CallTarget, parse_script_call};
use bridle_detect::recipes::Runner;

use super::model::{Markup, MentionKind, NamePosition, ScriptCall};
use super::scanner::MentionScanner;

/// The number of words of a command that are searched for the script name.
const MAX_WORDS: usize = 32;

const RUNNER_PROGRAMS: [&str; 8] =
    ["npm", "pnpm", "yarn", "bun", "deno", "composer", "make", "just"];

/// The subcommands that package managers implement themselves.
const BUILT_IN_SUBCOMMANDS: &str = "add approve-builds audit bin bump cache clean-install config constraints \
    create create-project dedupe deploy diagnose dlx doctor env exec explain fetch global help import \
    info init install-test licenses link list ll login logout ls node npm outdated patch patch-commit \
    plugin pm prune rebuild reinstall repl require rm root search self-update setup show store un \
    uninstall unlink unplug up upgrade-interactive view whoami x";

impl<'a> MentionScanner<'a> {
    /// Scans prose for `npm run NAME` and its equivalents only, because "make" and "just" are
    /// English words.
    pub(super) fn scan_prose_commands(&mut self, range: Range<usize>) {
        let text = self.text;
        let prose = &text[range];
        let run = " run ";
        for offset in memchr::memmem::find_iter(prose.as_bytes(), run) {
            let program = prose[..offset].rsplit(char::is_whitespace).next().unwrap_or_default();
            let name =
                prose[offset + run.len()..].split(char::is_whitespace).next().unwrap_or_default();
            if RUNNER_PROGRAMS[..4].contains(&program) {
                let name = name.trim_end_matches(|c: char| !c.is_alphanumeric());
                let words = [program, prose[offset..offset + run.len()].trim(), name];
                self.scan_command(&words, None, Markup::Prose);
            }
        }
    }

    /// Scans the `command` values of a settings file.
    pub(super) fn scan_hook_commands(&mut self) {
        let values = self.text.split("\"command\"").skip(1);
        for value in values.filter_map(|rest| rest.trim_start().strip_prefix(':')?.split_once('"'))
        {
            let text = value.1;
            let end = text.match_indices('"').find(|(offset, _)| !text[..*offset].ends_with('\\'));
            self.scan_shell_lines(
                [&text[..end.map_or(0, |(offset, _)| offset)]],
                Markup::CodeBlock,
            );
        }
    }

    pub(super) fn scan_shell_lines(
        &mut self,
        lines: impl IntoIterator<Item = &'a str>,
        markup: Markup,
    ) {
        let mut dir = None;
        for line in lines {
            let line = line.split_once('#').map_or(line, |(code, _)| code);
            for command in line.split(['&', ';', '|', '(', ')', '>']) {
                let is_preamble = |word: &&str| *word == "$" || word.contains('=');
                let mut words = command.split_whitespace().skip_while(is_preamble).peekable();
                if words.next_if_eq(&"cd").is_some() {
                    dir = words.next().filter(|dir| !dir.contains("CLAUDE_PROJECT_DIR"));
                } else if words.peek().is_some_and(|program| RUNNER_PROGRAMS.contains(program)) {
                    self.scan_command(&words.take(MAX_WORDS).collect::<Vec<_>>(), dir, markup);
                }
            }
        }
    }

    fn scan_command(&mut self, words: &[&'a str], dir: Option<&str>, markup: Markup) {
        let owned: Vec<String> = words.iter().map(|word| (*word).to_owned()).collect();
        let Some(call) = parse_script_call(&owned).filter(|_| !words.contains(&"--if-present"))
        else {
            return;
        };
        let before_name =
            words.iter().take_while(|word| !call.names.iter().any(|name| name == *word));
        let has_run_keyword =
            before_name.into_iter().any(|word| matches!(*word, "run" | "run-script" | "task"));
        let is_explicit = has_run_keyword || matches!(call.runner, Runner::Make | Runner::Just);
        let dir = match &call.target {
            CallTarget::Directory(flag_dir) if !flag_dir.is_empty() => Some(flag_dir.as_str()),
            _ => dir,
        };
        // Only make accepts several targets. For the other runners the second word is an argument.
        let name_count = if call.runner == Runner::Make { call.names.len() } else { 1 };
        for (index, name) in call.names.iter().take(name_count).enumerate() {
            let is_subcommand = match words[0] {
                "npm" if !has_run_keyword => name != "test" && name != "start",
                "bun" if !has_run_keyword => name == "build" || is_built_in(name),
                _ => !is_explicit && is_built_in(name),
            };
            let is_valid_name = name.starts_with(char::is_alphabetic)
                && name.ends_with(char::is_alphanumeric)
                && name.chars().all(|c| c.is_alphanumeric() || "_-:".contains(c));
            let Some(name) = words[1..].iter().find(|word| *word == name) else { continue };
            if is_subcommand || !is_valid_name {
                break;
            }
            let text = self.text;
            let reference = &text[self.get_span(words[0]).start..self.get_span(name).end];
            let position = match index {
                0 if is_explicit => NamePosition::Explicit,
                0 => NamePosition::Implicit,
                _ => NamePosition::ExtraTarget,
            };
            let script = ScriptCall { runner: call.runner, position, dir: dir.map(Into::into) };
            self.push_mention(MentionKind::Script(script), name, reference, markup);
        }
    }
}

fn is_built_in(name: &str) -> bool {
    BUILT_IN_SUBCOMMANDS.split(' ').any(|known| known == name)
}
