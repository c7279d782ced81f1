//! The description of a child command.

use compact_str::CompactString;

use crate::output::OutputTracker;
use crate::{Command, Options, ParseError, Word};

pub type LaunchResult = Result<Vec<Launch>, ParseError>;

pub enum LaunchTarget {
    Program(Vec<Word>),
    /// Shell code, with its positional parameters (`$0`, `$1`, ...) and shell options.
    Script {
        source: CompactString,
        arguments: Vec<Word>,
        options: Vec<Word>,
    },
}

/// A child command, and the changes that its parent makes to its environment.
pub struct Launch {
    pub target: LaunchTarget,
    /// Variable assignments, as `NAME=value`.
    pub set_variables: Vec<Word>,
    pub unset_variables: Vec<Word>,
    pub dir: Option<Word>,
    pub is_remote: bool,
    /// Whether the parent has no effect other than running this child.
    pub is_only_effect: bool,
    /// Whether the child runs in the parent's shell, as with `eval`.
    pub is_same_shell: bool,
    /// Whether the parent consumes standard input, so that the child does not inherit it.
    pub consumes_stdin: bool,
}

impl Launch {
    pub fn new(target: LaunchTarget) -> Self {
        Self {
            target,
            set_variables: Vec::new(),
            unset_variables: Vec::new(),
            dir: None,
            is_remote: false,
            is_only_effect: true,
            is_same_shell: false,
            consumes_stdin: false,
        }
    }

    pub fn from_program(words: &[Word]) -> Self {
        Self::new(LaunchTarget::Program(words.to_vec()))
    }

    pub fn from_script(source: impl Into<CompactString>, arguments: &[Word]) -> Self {
        let (source, arguments) = (source.into(), arguments.to_vec());
        Self::new(LaunchTarget::Script { source, arguments, options: Vec::new() })
    }

    pub fn from_code(word: &Word) -> Self {
        Self::from_script(word.text.clone(), &[])
    }

    pub fn from_joined_words(words: &[Word]) -> Self {
        Self::from_script(Word::join(words, " ").text, &[])
    }

    pub fn from_stdin(lines: &[Word]) -> Self {
        Self { consumes_stdin: true, ..Self::from_script(Word::join(lines, "\n").text, &[]) }
    }

    /// Runs the value of the last of `options` in `args` as shell code.
    pub fn from_option(args: &[Word], options: &'static str) -> Option<Self> {
        Options::parse(args, options).get_value(options).map(Self::from_code)
    }

    /// Runs the script file `words[0]`, if an earlier command wrote known text to it.
    pub fn from_script_file(
        command: &Command,
        words: &[Word],
        outputs: &OutputTracker,
    ) -> Option<Self> {
        Some(Self::from_script(
            Word::join(outputs.get_file_lines(command, words.first()?)?, "\n").text,
            words,
        ))
    }

    pub fn with_unknown_directory(self) -> Self {
        Self { dir: Some(Word::from_channel(None)), ..self }
    }

    pub fn with_parent_effects(self) -> Self {
        Self { is_only_effect: false, ..self }
    }

    pub fn into_remote(self) -> Self {
        Self { is_remote: true, ..self }
    }

    pub fn with_same_shell(self) -> Self {
        Self { is_same_shell: true, ..self }
    }
}
