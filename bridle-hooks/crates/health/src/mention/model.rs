//! The types that describe a mention.

use std::ops::Range;

use bridle_detect::recipes::Runner;

/// One occurrence of a name in a document.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Mention {
    pub kind: MentionKind,
    /// The normalized name.
    pub name: String,
    /// The byte range of the name.
    pub span: Range<usize>,
    /// The byte range of the whole reference, such as `npm run lint` or `src/api/**`.
    pub reference_span: Range<usize>,
    pub markup: Markup,
    /// For a name without a slash, the last directory mentioned in the same section.
    pub section_dir: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum MentionKind {
    /// A file or directory.
    Path,
    /// The directory before a wildcard or a placeholder, or a path that may be a URL route.
    AmbiguousPath,
    /// A package script, a make target or a just recipe.
    Script(ScriptCall),
    /// A function, type or constant.
    Symbol,
}

/// The Markdown construct that contains a mention.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Markup {
    /// An entire code span.
    CodeSpan,
    /// One word of a longer code span.
    CodeSpanWord,
    Link,
    Prose,
    CodeBlock,
    /// An entry of a directory tree in a code block.
    DirectoryTree,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct ScriptCall {
    pub runner: Runner,
    pub position: NamePosition,
    /// The working directory set by a flag or a preceding `cd`.
    pub dir: Option<String>,
}

/// The position of a script name in a command, which determines what else the name could be.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum NamePosition {
    /// After `run`, `make` or `just`, where only a script name is valid.
    Explicit,
    /// Directly after a package manager: `pnpm vitest` may also run an installed program.
    Implicit,
    /// After another make target, which may use the name as an argument.
    ExtraTarget,
}
