//! The effects of builtins such as `cd`, `export` and `set` on the shell state.

use super::Shell;
use crate::{Command, MAX_DIRECTORY_BYTES, Options, Word};

/// The variable that holds the `pushd` stack, and the maximum number of entries that are tracked.
const DIRECTORY_STACK: &str = "DIRSTACK";
const MAX_STACK_ENTRIES: usize = 4;

impl Shell {
    /// Resets the shell options, as for a new shell started with `options`.
    pub fn reset_options(&mut self, options: &[Word]) {
        (self.state.errexit, self.state.pipefail, self.state.allexport) = (false, false, false);
        self.set_options(options);
    }

    /// Updates the state if `command` is a builtin such as `cd` or `export`.
    pub fn apply_builtin(&mut self, command: &Command) {
        let args = command.args();
        match command.program() {
            builtin @ ("cd" | "pushd" | "popd") => self.apply_directory_builtin(builtin, args),
            builtin @ ("export" | "declare" | "typeset" | "local" | "readonly") => {
                let options = Options::parse(args, "");
                let exports = builtin == "export" || options.contains("-x");
                options.operands.iter().for_each(|word| self.declare_variable(word, exports));
            }
            "unset" => {
                for name in args {
                    self.set_variable(&name.text, vec![Word::from_literal("")]);
                    self.unexport_variable(&name.text);
                }
            }
            "set" if args.first().is_some_and(|first| first.text == "--") => {
                self.state.arguments = args.to_vec().into();
            }
            "set" => self.set_options(args),
            "source" | "." => self.state.has_sourced = true,
            "shift" => {
                let count = args.first().and_then(|count| count.text.parse::<u8>().ok());
                self.state.arguments.shift_count += usize::from(count.unwrap_or(1));
            }
            _ => {}
        }
    }

    fn apply_directory_builtin(&mut self, builtin: &str, args: &[Word]) {
        let unknown = Word::from_channel(None);
        let mut target = match Options::parse(args, "").operands.first() {
            None => self.get_directory_variable("HOME"),
            Some(word) if word.text == "-" => self.get_directory_variable("OLDPWD"),
            Some(&word) => Some(word.clone()),
        };
        if builtin != "cd" {
            let stack =
                self.variables.get(DIRECTORY_STACK).into_iter().flatten().take(MAX_STACK_ENTRIES);
            let mut stack = stack.filter(|dir| dir.text.len() <= MAX_DIRECTORY_BYTES).cloned();
            let stack = if builtin == "pushd" {
                let current = self.get_directory_variable("PWD").unwrap_or_else(|| unknown.clone());
                [current].into_iter().chain(stack).collect()
            } else {
                target = stack.next();
                stack.collect()
            };
            self.set_variable(DIRECTORY_STACK, stack);
        }
        self.change_directory(&target.unwrap_or(unknown));
    }

    /// Applies options such as `-euo pipefail` and `+e`.
    fn set_options(&mut self, args: &[Word]) {
        let names = args.iter().map(Word::as_ref).skip(1).chain([""]);
        for (flags, next) in args.iter().map(Word::as_ref).zip(names) {
            let is_enabled = flags.starts_with('-');
            if !flags.starts_with(['-', '+']) || flags.starts_with("--") {
                continue;
            }
            let is_named = |name| flags.ends_with('o') && next == name;
            if flags.contains('e') || is_named("errexit") {
                self.state.errexit = is_enabled;
            }
            if flags.contains('a') || is_named("allexport") {
                self.state.allexport = is_enabled;
            }
            if is_named("pipefail") {
                self.state.pipefail = is_enabled;
            }
        }
    }
}
