//! Walks a syntax tree in execution order and lists its simple commands.
//!
//! Each `walk_*` method returns the index of a command whose success is implied by the success of
//! the walked node.

mod expand;
mod simple;
mod variables;

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use compact_str::CompactString;

use super::budget::{self, Budget};
use super::error::increment_depth;
use super::output::OutputTracker;
use super::syntax::{CommandKind, ForLoop, Function, Operator, Redirect, Stage};
use super::{Command, Input, Output, ParseError, Redirection, ShellContext, Word, parse};
use variables::Shell;

type WalkResult<T> = Result<T, ParseError>;

/// The state that a command inherits from the enclosing construct.
#[derive(Clone)]
struct InheritedState {
    input: Input,
    output: Output,
    prerequisite: Option<usize>,
    /// Whether the exit status is tested, which disables `set -e`.
    is_tested: bool,
}

struct Walker<'a> {
    shell: Shell,
    functions: HashMap<CompactString, Rc<Function>>,
    outputs: OutputTracker<'a>,
    commands: Vec<Command>,
    depth: usize,
    budget: Budget,
}

pub fn list_commands(source: &str, context: &ShellContext) -> WalkResult<Vec<Command>> {
    let mut walker = Walker {
        shell: Shell::new(context),
        functions: HashMap::new(),
        outputs: OutputTracker::new(context),
        commands: Vec::new(),
        depth: 0,
        budget: Budget::from_source(source),
    };
    // Claude Code runs the line inside an `&&` list, so `set -e` applies only in a new shell.
    let inherited = InheritedState {
        input: Input::Inherited,
        output: Output::Inherited,
        prerequisite: None,
        is_tested: true,
    };
    walker.walk_script(&parse::parse_script(source, 0)?, &inherited)?;
    Ok(walker.commands)
}

impl Walker<'_> {
    fn with_subshell<T>(&mut self, walk: impl FnOnce(&mut Self) -> WalkResult<T>) -> WalkResult<T> {
        let outer = self.shell.enter_subshell();
        let result = walk(self);
        self.shell.exit_subshell(outer);
        result
    }

    fn with_nesting<T>(&mut self, walk: impl FnOnce(&mut Self) -> WalkResult<T>) -> WalkResult<T> {
        self.depth = increment_depth(self.depth)?;
        let result = walk(self);
        self.depth -= 1;
        result
    }

    fn walk_block(
        &mut self,
        script: &[Stage],
        inherited: &InheritedState,
    ) -> WalkResult<Option<usize>> {
        self.with_nesting(|walker| walker.walk_script(script, inherited))
    }

    fn walk_script(
        &mut self,
        script: &[Stage],
        inherited: &InheritedState,
    ) -> WalkResult<Option<usize>> {
        let (mut succeeded, mut guaranteed) = (inherited.prerequisite, inherited.prerequisite);
        let mut pipelines = script.chunk_by(|_, next| next.operator == Operator::Pipe).peekable();
        while let Some(pipeline @ [Stage { operator, .. }, ..]) = pipelines.next() {
            let hides_failure = pipeline.last().is_some_and(|last| last.hides_failure);
            let continues =
                pipelines.peek().is_some_and(|next| next[0].operator != Operator::Sequence);
            let is_tested = inherited.is_tested || hides_failure || continues;
            let prerequisite = if *operator == Operator::And { succeeded } else { guaranteed };
            let last = self.walk_pipeline(
                pipeline,
                &InheritedState { prerequisite, is_tested, ..inherited.clone() },
            )?;
            // The commands after `a || exit` run only if `a` succeeded.
            if *operator == Operator::Or && self.has_exited(pipeline, prerequisite) {
                guaranteed = succeeded;
                continue;
            }
            succeeded =
                if hides_failure || *operator == Operator::Or { prerequisite } else { last };
            if self.shell.state.errexit && !is_tested && *operator == Operator::Sequence {
                guaranteed = succeeded;
            }
        }
        Ok(succeeded)
    }

    /// Whether `pipeline`, the last one walked, unconditionally exits the current shell.
    fn has_exited(&self, pipeline: &[Stage], after: Option<usize>) -> bool {
        let in_this_shell = matches!(
            pipeline,
            [Stage { kind: CommandKind::Simple { .. } | CommandKind::Group(_), .. }]
        );
        let is_exit = |last: &Command| last.program() == "exit" && last.prerequisite == after;
        in_this_shell && self.commands.last().is_some_and(is_exit)
    }

    fn walk_pipeline(
        &mut self,
        stages: &[Stage],
        inherited: &InheritedState,
    ) -> WalkResult<Option<usize>> {
        let Some((last, earlier)) = stages.split_last() else { return Ok(None) };
        if earlier.is_empty() {
            return self.walk_stage(last, inherited);
        }
        let (mut next, mut first) = (inherited.clone(), None);
        for stage in earlier {
            let pipe = self.outputs.open_channel();
            let piped = InheritedState { output: Output::Channel(pipe), ..next.clone() };
            first = first.or(self.with_subshell(|walker| walker.walk_stage(stage, &piped))?);
            next.input = Input::Channel(pipe);
        }
        let last = self.with_subshell(|walker| walker.walk_stage(last, &next))?;
        Ok(if self.shell.state.pipefail { first } else { last })
    }

    fn walk_stage(&mut self, stage: &Stage, outer: &InheritedState) -> WalkResult<Option<usize>> {
        self.budget.charge_cost(budget::COMMAND_COST)?;
        let (inherited, redirections) = self.apply_redirects(&stage.redirects, outer)?;
        if let CommandKind::Simple { assignments, words } = &stage.kind {
            let words = self.expand_words(words, outer)?;
            return self.walk_simple_command(assignments, words, &inherited, redirections);
        }
        if redirections.is_empty() {
            return self.walk_compound(&stage.kind, inherited);
        }
        let index =
            self.record_command(self.build_command(Vec::new(), &inherited, redirections))?;
        if inherited.output != Output::Redirected {
            return self.walk_compound(&stage.kind, inherited);
        }
        // The file receives the output of all commands in the compound command.
        let channel = self.outputs.open_channel();
        let captured = InheritedState { output: Output::Channel(channel), ..inherited };
        let succeeded = self.walk_compound(&stage.kind, captured)?;
        let lines = self.outputs.get_channel_lines(channel).map(<[Word]>::to_vec);
        self.commands[index].output_text = self.outputs.record_output(&self.commands[index], lines);
        Ok(succeeded)
    }

    fn walk_compound(
        &mut self,
        form: &CommandKind,
        inherited: InheritedState,
    ) -> WalkResult<Option<usize>> {
        match form {
            CommandKind::Group(body) => return self.walk_block(body, &inherited),
            CommandKind::Subshell(body) => {
                return self.with_subshell(|walker| walker.walk_block(body, &inherited));
            }
            // Not every call is visible, so the body is also walked once at its definition.
            CommandKind::Function(function) => {
                self.with_subshell(|walker| {
                    walker.shell.state.dir.take_if(|_| walker.budget.allows_inlining());
                    walker.walk_block(&function.body, &inherited)
                })?;
                self.functions.insert(function.name.clone(), Rc::clone(function));
            }
            CommandKind::Branches(branches) => {
                for branch in branches {
                    let tested = InheritedState { is_tested: true, ..inherited.clone() };
                    let prerequisite = self.walk_block(&branch.condition, &tested)?;
                    self.walk_block(
                        &branch.body,
                        &InheritedState { prerequisite, ..inherited.clone() },
                    )?;
                }
            }
            CommandKind::For(for_loop) => self.walk_for_loop(for_loop, &inherited)?,
            CommandKind::Case { words, arms } => {
                self.expand_words(words, &inherited)?;
                for arm in arms {
                    self.walk_block(arm, &inherited)?;
                }
            }
            CommandKind::Test(words) => _ = self.expand_words(words, &inherited)?,
            CommandKind::Simple { .. } => {}
        }
        Ok(inherited.prerequisite)
    }

    fn walk_for_loop(&mut self, for_loop: &ForLoop, inherited: &InheritedState) -> WalkResult<()> {
        let mut items = self.expand_words(&for_loop.items, inherited)?;
        if items.is_empty() {
            items.push(Word::from_unknown_variable(&for_loop.name));
        }
        let mut items = items.into_iter();
        while items.len() > 0 {
            let count = if self.budget.allows_inlining() { 1 } else { items.len() };
            self.shell.set_variable(&for_loop.name, items.by_ref().take(count).collect());
            self.walk_block(&for_loop.body, inherited)?;
        }
        Ok(())
    }

    fn apply_redirects(
        &mut self,
        redirects: &[Redirect],
        outer: &InheritedState,
    ) -> WalkResult<(InheritedState, Vec<Redirection>)> {
        let (mut inherited, mut redirections) = (outer.clone(), Vec::new());
        for redirect in redirects {
            match redirect {
                Redirect::Read(file) => {
                    let file = self.expand_to_word(file, outer)?;
                    inherited.input = match file.as_channel() {
                        Some(channel) => Input::Channel(channel),
                        None => Input::File(Arc::new(file)),
                    };
                }
                Redirect::Heredoc(body) => {
                    let mut text =
                        self.expand_to_word(body.get().map_or(&[], |it| &**it), outer)?;
                    text.text.truncate(text.text.trim_end_matches('\n').len());
                    inherited.input = Input::Heredoc(Arc::new(text));
                }
                &Redirect::Write { stdout: is_stdout, appends, ref file } => {
                    let file = self.expand_to_word(file, outer)?;
                    match file.text.as_str() {
                        _ if !is_stdout => {}
                        "/dev/stdout" => {}
                        "/dev/stderr" | "/dev/tty" => inherited.output = Output::Inherited,
                        _ => inherited.output = Output::Redirected,
                    }
                    redirections.push(Redirection { file, appends, is_stdout });
                }
                Redirect::ToStderr => inherited.output = Output::Inherited,
                Redirect::Other => {}
            }
        }
        Ok((inherited, redirections))
    }
}
