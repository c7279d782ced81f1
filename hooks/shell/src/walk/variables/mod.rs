//! The state of one shell: its directory, variables and options.
//!
//! A subshell mutates the same state, and an undo log reverts its changes when it exits. Entering a
//! subshell therefore takes constant time.

mod builtins;

use std::borrow::Cow;
use std::collections::HashMap;
use std::mem;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use compact_str::CompactString;

use crate::command::Environment;
use crate::syntax::split_assignment;
use crate::{MAX_DIRECTORY_BYTES, ShellContext, Word};

/// A command records the latest `MAX_EXPORTED` variables, truncated to `MAX_EXPORTED_LENGTH` bytes.
const MAX_EXPORTED: usize = 64;
const MAX_EXPORTED_LENGTH: usize = 256;

pub(super) struct Shell {
    pub state: ShellState,
    variables: HashMap<CompactString, Vec<Word>>,
    /// The previous value of each variable assigned in a subshell, oldest first.
    undo_log: Vec<(CompactString, Option<Vec<Word>>)>,
    subshell_depth: usize,
    initial_dir_length: usize,
}

/// The part of the shell state that is cheap to clone.
#[derive(Clone, Default)]
pub(super) struct ShellState {
    pub dir: Option<Arc<Path>>,
    previous_dir: Option<Arc<Path>>,
    pub is_remote: bool,
    pub exported: Environment,
    pub arguments: PositionalParameters,
    pub errexit: bool,
    pub pipefail: bool,
    allexport: bool,
    /// Whether an unknown file was sourced, which may have set any variable.
    has_sourced: bool,
}

/// The positional parameters `$0`, `$1`, ... `words` is `None` if they are unknown.
#[derive(Clone, Default)]
pub(super) struct PositionalParameters {
    words: Option<Rc<[Word]>>,
    shift_count: usize,
}

impl From<Vec<Word>> for PositionalParameters {
    fn from(words: Vec<Word>) -> Self {
        Self { words: Some(words.into()), shift_count: 0 }
    }
}

/// The state and the undo log length at the start of a subshell.
pub(super) struct Checkpoint(ShellState, usize);

impl Shell {
    pub fn new(context: &ShellContext) -> Self {
        let user = context.home.as_deref().and_then(Path::file_name).map(Path::new);
        let known = [
            ("HOME", context.home.as_deref()),
            ("USER", user),
            ("CLAUDE_PROJECT_DIR", context.root.as_deref()),
        ];
        let to_variable =
            |(name, path): (&str, Option<_>)| Some((name.into(), vec![Word::from_path(path?)]));
        Self {
            state: ShellState {
                dir: context.dir.as_deref().map(Arc::from),
                ..ShellState::default()
            },
            variables: known.into_iter().filter_map(to_variable).collect(),
            undo_log: Vec::new(),
            subshell_depth: 0,
            initial_dir_length: get_path_length(context.dir.as_deref()),
        }
    }

    pub fn enter_subshell(&mut self) -> Checkpoint {
        self.subshell_depth += 1;
        Checkpoint(self.state.clone(), self.undo_log.len())
    }

    pub fn exit_subshell(&mut self, Checkpoint(state, count): Checkpoint) {
        self.subshell_depth -= 1;
        self.state = state;
        for (name, value) in self.undo_log.drain(count..).rev() {
            match value {
                Some(value) => self.variables.insert(name, value),
                None => self.variables.remove(&name),
            };
        }
    }

    /// Returns the value of the variable `name`: one word, or the items of an array.
    fn get_variable(&self, name: &str) -> Option<Cow<'_, [Word]>> {
        let ShellState { dir, previous_dir, arguments, .. } = &self.state;
        let slice_arguments =
            |index: usize| arguments.words.as_deref()?.get(index + arguments.shift_count..);
        Some(match (name, name.parse::<u8>()) {
            ("PWD", _) => vec![Word::from_path(dir.as_deref()?)].into(),
            ("OLDPWD", _) => vec![Word::from_path(previous_dir.as_deref()?)].into(),
            ("@" | "*", _) => slice_arguments(1)?.into(),
            (_, Ok(index)) => slice_arguments(index.into())?.get(..1)?.into(),
            _ => self.variables.get(name)?.as_slice().into(),
        })
    }

    /// Expands `${name}`, or `${name:-default}` if `default` is given.
    pub fn get_variable_or(
        &self,
        name: &str,
        default: Option<Vec<Word>>,
    ) -> Option<Cow<'_, [Word]>> {
        let Some(default) = default else { return self.get_variable(name) };
        match self.get_variable(name) {
            Some(value) if !matches!(&*value, [only] if only.text.is_empty()) => Some(value),
            None if self.state.has_sourced && !default.is_empty() => None,
            _ => Some(default.into()),
        }
    }

    /// Returns the value of the variable `name`, unless it exceeds `MAX_DIRECTORY_BYTES`.
    pub fn get_directory_variable(&self, name: &str) -> Option<Word> {
        self.get_variable(name)?
            .last()
            .filter(|word| word.text.len() <= MAX_DIRECTORY_BYTES)
            .cloned()
    }

    pub fn set_variable(&mut self, name: &str, value: Vec<Word>) {
        let old = self.variables.insert(name.into(), value);
        if self.subshell_depth > 0 {
            self.undo_log.push((name.into(), old));
        }
        if self.state.allexport || self.is_exported(name) {
            self.export_variable(name);
        }
    }

    fn is_exported(&self, name: &str) -> bool {
        self.state.exported.iter().any(|variable| variable.0 == name)
    }

    pub fn export_variable(&mut self, name: &str) {
        let Some(value) = self.variables.get(name) else { return };
        let text = value.first().map_or("", Word::as_ref);
        let text = text[..text.floor_char_boundary(MAX_EXPORTED_LENGTH)].into();
        self.unexport_variable(name);
        let exported = Arc::make_mut(&mut self.state.exported);
        if exported.len() == MAX_EXPORTED {
            exported.remove(0);
        }
        exported.push(Arc::new((name.into(), text)));
    }

    pub fn unexport_variable(&mut self, name: &str) {
        if self.is_exported(name) {
            Arc::make_mut(&mut self.state.exported).retain(|variable| variable.0 != name);
        }
    }

    /// Applies a `NAME=value` or `NAME` operand of `declare` or `export`.
    pub fn declare_variable(&mut self, word: &Word, exports: bool) {
        let name = match split_assignment(&word.text) {
            Some((name, value)) => {
                self.set_variable(name, vec![word.with_text(value)]);
                name
            }
            None => word.text.as_str(),
        };
        if exports {
            self.export_variable(name);
        }
    }

    pub fn change_directory(&mut self, target: &Word) {
        let dir = target.to_normalized_path(self.state.dir.as_deref()).filter(|_| !target.is_glob);
        let dir =
            dir.filter(|dir| get_path_length(Some(dir)) <= MAX_DIRECTORY_BYTES).map(Arc::from);
        self.state.previous_dir = mem::replace(&mut self.state.dir, dir);
    }

    /// Returns the number of bytes by which `cd` has lengthened the initial working directory.
    pub fn get_directory_growth(&self) -> usize {
        get_path_length(self.state.dir.as_deref()).saturating_sub(self.initial_dir_length)
    }
}

fn get_path_length(dir: Option<&Path>) -> usize {
    dir.map_or(0, |dir| dir.as_os_str().len())
}
