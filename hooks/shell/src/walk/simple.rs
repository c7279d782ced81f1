//! Walks a simple command: its assignments, the command itself, and the commands that it launches.

use std::mem;
use std::sync::Arc;

use super::{InheritedState, WalkResult, Walker};
use crate::budget::{CODE_BYTE_COST, COPIED_BYTE_COST};
use crate::launch::{self, Launch, LaunchTarget};
use crate::syntax::{Assignment, Value};
use crate::{Command, Input, MAX_LENGTH, Options, Output, ParseError, Redirection, Word, parse};

/// Whether `builtin` reads standard input into variables.
fn is_read_builtin(builtin: &str) -> bool {
    matches!(builtin, "read" | "mapfile" | "readarray")
}

impl Walker<'_> {
    pub(super) fn build_command(
        &self,
        words: Vec<Word>,
        inherited: &InheritedState,
        redirections: Vec<Redirection>,
    ) -> Command {
        Command {
            words: words.into(),
            env: Arc::clone(&self.shell.state.exported),
            dir: self.shell.state.dir.clone(),
            is_remote: self.shell.state.is_remote,
            is_wrapper: false,
            input: inherited.input.clone(),
            output: inherited.output,
            redirections: redirections.into(),
            output_text: None,
            prerequisite: inherited.prerequisite,
        }
    }

    /// Appends `command` to the list and returns its index. Shared data (input, environment,
    /// working directory) is charged again, because callers process it once per command.
    pub(super) fn record_command(&mut self, command: Command) -> WalkResult<usize> {
        let input = match &command.input {
            Input::File(file) => file.text.len(),
            // Here-documents are only searched, which is much faster than copying.
            Input::Heredoc(text) => text.text.len() / 16,
            Input::Inherited | Input::Channel(_) => 0,
        };
        let is_shared = self.commands.last().is_some_and(|it| Arc::ptr_eq(&it.env, &command.env));
        let env = if is_shared { 0 } else { COPIED_BYTE_COST * command.env.len() };
        let paths =
            (command.words.len() + command.redirections.len()) * self.shell.get_directory_growth();
        self.budget.charge_cost(input + env + paths)?;
        self.commands.push(command);
        Ok(self.commands.len() - 1)
    }

    pub(super) fn walk_simple_command(
        &mut self,
        assignments: &[Assignment],
        words: Vec<Word>,
        inherited: &InheritedState,
        redirections: Vec<Redirection>,
    ) -> WalkResult<Option<usize>> {
        if assignments.is_empty() {
            return self
                .walk_command(self.build_command(words, inherited, redirections), inherited);
        }
        // The variables that `IFS= read` sets must persist after the command.
        if words.first().is_some_and(|first| is_read_builtin(&first.text)) {
            self.with_subshell(|walker| {
                assignments.iter().try_for_each(|it| walker.apply_assignment(it, inherited))
            })?;
            return self
                .walk_command(self.build_command(words, inherited, redirections), inherited);
        }
        if !words.is_empty() {
            return self.with_subshell(|walker| {
                for assignment in assignments {
                    walker.apply_assignment(assignment, inherited)?;
                    walker.shell.export_variable(&assignment.name);
                }
                walker.walk_command(walker.build_command(words, inherited, redirections), inherited)
            });
        }
        assignments
            .iter()
            .try_for_each(|assignment| self.apply_assignment(assignment, inherited))?;
        match redirections.is_empty() {
            true => Ok(inherited.prerequisite),
            false => {
                self.walk_command(self.build_command(words, inherited, redirections), inherited)
            }
        }
    }

    fn apply_assignment(
        &mut self,
        assignment: &Assignment,
        inherited: &InheritedState,
    ) -> WalkResult<()> {
        let value = match &assignment.value {
            Value::Scalar(word) if word.is_empty() => vec![Word::from_literal("")],
            Value::Scalar(word) => self.expand_unsplit(word, inherited)?,
            Value::Array(items) => self.expand_words(items, inherited)?,
        };
        self.shell.set_variable(&assignment.name, value);
        Ok(())
    }

    fn walk_command(
        &mut self,
        mut command: Command,
        inherited: &InheritedState,
    ) -> WalkResult<Option<usize>> {
        if let Some(result) = self.walk_function_call(&command, inherited) {
            return result;
        }
        let launches = launch::list_launches(&command, &self.outputs, &mut self.budget)?;
        command.is_wrapper = launches.iter().any(|launch| launch.is_only_effect);
        if !command.is_wrapper {
            let lines = self.outputs.predict_output(&command);
            self.budget.charge_words(lines.as_deref().unwrap_or_default())?;
            command.output_text = self.outputs.record_output(&command, lines);
        }
        if is_read_builtin(command.program()) {
            self.read_into_variables(&command)?;
        }
        self.shell.apply_builtin(&command);
        let mut succeeded = Some(self.record_command(command)?);
        for launch in launches {
            let is_only_effect = launch.is_only_effect;
            let last = self.with_nesting(|walker| match launch.is_same_shell {
                true => walker.walk_launch(launch, inherited),
                false => walker.with_subshell(|walker| walker.walk_launch(launch, inherited)),
            })?;
            succeeded = if is_only_effect { last } else { succeeded };
        }
        Ok(succeeded)
    }

    /// Walks the body of the shell function that `command` calls, if any.
    fn walk_function_call(
        &mut self,
        command: &Command,
        inherited: &InheritedState,
    ) -> Option<WalkResult<Option<usize>>> {
        let name = command.words.first().filter(|_| self.budget.allows_inlining())?;
        // Removing the function during the walk prevents following recursive calls.
        let (name, function) = self.functions.remove_entry(&name.text)?;
        let outer = mem::replace(&mut self.shell.state.arguments, command.words.to_vec().into());
        let recorded = self.record_command(Command { is_wrapper: true, ..command.clone() });
        let result = recorded.and_then(|_| self.walk_block(&function.body, inherited));
        self.shell.state.arguments = outer;
        self.functions.insert(name, function);
        // The function may return early, so its success implies nothing about its commands.
        Some(result.map(|_| inherited.prerequisite))
    }

    /// Assigns the input of `read` to its variable. A new channel links the variable to that input.
    fn read_into_variables(&mut self, command: &Command) -> WalkResult<()> {
        let channel = self.outputs.open_channel();
        let value = match self.outputs.get_stdin_lines(command) {
            Some(lines) => self.budget.collect_words(lines.iter().flat_map(Word::split_lines))?,
            None => vec![Word::from_channel(Some(channel))],
        };
        let (words, output) = (Box::default(), Output::Channel(channel));
        self.record_command(Command { words, output, ..command.clone() })?;
        if let Some(name) = Options::parse(command.args(), "-d -n -N -p -u").operands.last() {
            self.shell.set_variable(&name.text, value);
        }
        Ok(())
    }

    fn walk_launch(
        &mut self,
        launch: Launch,
        inherited: &InheritedState,
    ) -> WalkResult<Option<usize>> {
        if launch.is_remote {
            (self.shell.state.is_remote, self.shell.state.dir) = (true, None);
        }
        launch.dir.iter().for_each(|dir| self.shell.change_directory(dir));
        launch.unset_variables.iter().for_each(|name| self.shell.unexport_variable(&name.text));
        launch.set_variables.iter().for_each(|setting| self.shell.declare_variable(setting, true));
        let input = if launch.consumes_stdin { Input::Inherited } else { inherited.input.clone() };
        let inherited = InheritedState { input, ..inherited.clone() };
        match launch.target {
            LaunchTarget::Program(words) => {
                self.budget.charge_words(&words)?;
                self.walk_command(self.build_command(words, &inherited, Vec::new()), &inherited)
            }
            LaunchTarget::Script { source, arguments, options } => {
                self.budget.charge_words(&arguments)?;
                if !arguments.is_empty() {
                    self.shell.state.arguments = arguments.into();
                }
                if !launch.is_same_shell {
                    self.shell.reset_options(&options);
                }
                let is_tested = launch.is_same_shell && inherited.is_tested;
                self.walk_source(&source, &InheritedState { is_tested, ..inherited })
            }
        }
    }

    fn walk_source(
        &mut self,
        source: &str,
        inherited: &InheritedState,
    ) -> WalkResult<Option<usize>> {
        self.budget.charge_cost(CODE_BYTE_COST * source.len())?;
        if source.len() > MAX_LENGTH {
            return Err(ParseError::TooMuchExpansion);
        }
        match parse::parse_script(source, self.depth) {
            // The unknown parts may complete the syntax.
            Err(ParseError::Syntax(_)) if source.contains("${") => Ok(inherited.prerequisite),
            script => self.walk_script(&script?, inherited),
        }
    }
}
