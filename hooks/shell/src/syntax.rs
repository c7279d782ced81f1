//! The syntax tree of a script, reduced to what determines the commands and their arguments.
//!
//! A script can contain millions of commands, so a one-word command needs only one allocation.

use std::cell::OnceCell;
use std::ops::{Deref, Range};
use std::rc::Rc;

use compact_str::CompactString;

pub type Script = Box<[Stage]>;

/// One command of a pipeline, with the operator that precedes it.
pub struct Stage {
    pub operator: Operator,
    /// Whether this stage ends a pipeline that can fail with exit status 0, as with `!` or `&`.
    pub hides_failure: bool,
    pub kind: CommandKind,
    pub redirects: Box<[Redirect]>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Sequence,
    And,
    Or,
    Pipe,
}

pub enum CommandKind {
    Simple {
        assignments: Box<[Assignment]>,
        words: Box<[RawWord]>,
    },
    Group(Script),
    Subshell(Script),
    Function(Rc<Function>),
    /// `if`, `while` and `until`.
    Branches(Vec<Branch>),
    For(Box<ForLoop>),
    Case {
        words: Box<[RawWord]>,
        arms: Box<[Script]>,
    },
    /// `[[ ... ]]` and `(( ... ))`, in which only substitutions run commands.
    Test(Vec<RawWord>),
}

pub struct Function {
    pub name: CompactString,
    pub body: Script,
}

pub struct ForLoop {
    pub name: CompactString,
    pub items: Vec<RawWord>,
    pub body: Script,
}

pub struct Branch {
    pub condition: Script,
    pub body: Script,
}

pub struct Assignment {
    pub name: CompactString,
    pub value: Value,
}

pub enum Value {
    Scalar(RawWord),
    Array(Vec<RawWord>),
}

pub enum Redirect {
    Read(RawWord),
    Write {
        stdout: bool,
        appends: bool,
        file: RawWord,
    },
    /// `>&2`
    ToStderr,
    /// A here-string or a here-document. The cell is set when the parser reaches the body.
    Heredoc(Rc<OnceCell<RawWord>>),
    /// A redirection that changes neither stdin nor stdout and writes no file.
    Other,
}

/// A word before expansion.
pub enum RawWord {
    Single(WordPart),
    Multiple(Box<[WordPart]>),
}

impl From<Vec<WordPart>> for RawWord {
    fn from(parts: Vec<WordPart>) -> Self {
        match <[WordPart; 1]>::try_from(parts) {
            Ok([part]) => Self::Single(part),
            Err(parts) => Self::Multiple(parts.into()),
        }
    }
}

impl Deref for RawWord {
    type Target = [WordPart];

    fn deref(&self) -> &[WordPart] {
        match self {
            Self::Single(part) => std::slice::from_ref(part),
            Self::Multiple(parts) => parts,
        }
    }
}

pub enum WordPart {
    /// Unquoted text, subject to pathname, brace and tilde expansion.
    Unquoted(CompactString),
    Quoted(CompactString),
    Variable {
        name: CompactString,
        quoted: bool,
        default: Option<Box<RawWord>>,
    },
    /// `$(...)` or backticks.
    Substitution {
        script: Script,
        quoted: bool,
    },
    /// `<(...)` or `>(...)`.
    Process(Script),
    /// An expansion that is not evaluated, with its nested parts.
    Opaque(Box<[WordPart]>),
}

/// A byte range of the script.
#[derive(Debug)]
pub struct Span {
    /// The syntactic role of the range.
    pub kind: SpanKind,
    /// The byte offsets in the source.
    pub range: Range<usize>,
    /// The nesting depth of compound commands.
    pub depth: usize,
}

/// The syntactic role of a [`Span`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpanKind {
    /// A comment, from `#` to the end of the line.
    Comment,
    /// The condition of an `if`, `elif`, `while` or `until`.
    Condition,
    /// The first command of an and-or list, with any leading `!`.
    First,
    /// A command after `&&`.
    And,
    /// A command after `&&` that ends in `exit`, `return`, `break` or `continue`.
    AndJump,
    /// A command after `||`.
    Or,
    /// A command after `|`.
    Pipe,
}

/// Returns the text of `word` if it has no quotes or expansions.
pub fn as_unquoted(word: &[WordPart]) -> Option<&str> {
    match word {
        [WordPart::Unquoted(text)] => Some(text),
        _ => None,
    }
}

/// Returns the length in bytes of the identifier at the start of `text`.
pub fn scan_identifier(text: &str) -> usize {
    text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count()
}

/// Splits `NAME=value` or `NAME+=value` into the name and the value.
pub fn split_assignment(text: &str) -> Option<(&str, &str)> {
    let (name, rest) = text.split_at(scan_identifier(text));
    let value = rest.strip_prefix('=').or_else(|| rest.strip_prefix("+="))?;
    (!name.is_empty()).then_some((name, value))
}
