//! Describes a text search as data, so that an effect can test it against the secret files on disk.
//!
//! A search is denied only if it would print a line of a secret file. The description
//! over-approximates: an unmodelled option never removes a file or a line from it.

mod dialect;
mod programs;

use std::path::PathBuf;

pub use programs::list_searches;

use crate::PathLookup;

/// A search that prints its matching lines.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Search {
    /// The working directory, to which `globs` and `git_listing` are relative.
    pub directory: PathBuf,
    /// The files and directories to search.
    pub roots: Vec<PathLookup>,
    /// Whether the search also reads files outside `roots`.
    pub has_unknown_roots: bool,
    /// The `git` arguments that list the files to search. `roots` applies if empty or if git fails.
    pub git_listing: Vec<String>,
    /// Globs in `rg -g` syntax. They take precedence over ignore files.
    pub globs: Vec<String>,
    /// Whether `globs` are case-insensitive.
    pub globs_ignore_case: bool,
    /// ripgrep file types. A leading `!` excludes one.
    pub types: Vec<String>,
    /// The names of the ignore files that apply, in decreasing order of precedence.
    pub ignore_files: &'static [&'static str],
    /// Whether names that start with a dot are skipped.
    pub skips_hidden: bool,
    /// Whether files that contain a NUL byte are skipped.
    pub skips_binary: bool,
    /// Whether symlinks below a root are followed.
    pub follows_symlinks: bool,
    /// The maximum number of directory levels below a root.
    pub max_depth: Option<usize>,
    /// `None` if the pattern cannot be evaluated, in which case every line counts as selected.
    pub pattern: Option<LinePattern>,
}

/// The pattern that selects the lines of a search.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct LinePattern {
    /// In the syntax of the `regex` crate.
    pub regex: String,
    /// Whether matching is case-insensitive.
    pub ignores_case: bool,
    /// Whether a match may span lines.
    pub is_multiline: bool,
    /// Whether the lines that do not match are selected.
    pub is_inverted: bool,
}

const RIPGREP_IGNORE_FILES: &[&str] = &[".rgignore", ".ignore", ".gitignore"];

impl Search {
    /// Describes a call of the Grep tool, which runs `rg --hidden` in `directory`.
    ///
    /// The tool splits `globs` at whitespace, and at commas unless a glob has braces.
    pub fn from_grep_tool(
        directory: PathBuf,
        root: PathBuf,
        globs: &str,
        file_type: Option<String>,
        pattern: LinePattern,
    ) -> Self {
        let globs = globs.split_whitespace().flat_map(|glob| {
            let has_braces = glob.contains('{') && glob.contains('}');
            glob.split(move |c| c == ',' && !has_braces).filter(|glob| !glob.is_empty())
        });
        Self {
            directory,
            roots: vec![PathLookup { path: root, is_glob: false }],
            globs: globs.map(str::to_owned).collect(),
            types: Vec::from_iter(file_type),
            ignore_files: RIPGREP_IGNORE_FILES,
            skips_binary: true,
            pattern: Some(pattern),
            ..Self::default()
        }
    }
}
