//! The input and response of the tools that read, write and search files.

use std::path::PathBuf;

use serde_json::Value;

use crate::macros::{declare_string_enums, declare_structs};

declare_structs! {
    /// Reads a file.
    Read {
        required {
            /// The file, as an absolute path.
            file_path: PathBuf,
        }
        optional {
            /// The first line to read.
            offset: u64,
            /// The maximum number of lines to read.
            limit: u64,
            /// The page range of a PDF.
            pages: String,
        }
    }

    /// The response of [`Read`].
    ReadResponse {
        required {
            /// `text`, `image`, `notebook`, `pdf` and so on.
            #[serde(rename = "type")]
            kind: String,
            /// The contents.
            file: ReadFile,
        }
    }

    /// The contents in a [`ReadResponse`]. The response's `kind` determines which fields are set.
    #[serde(rename_all = "camelCase")]
    ReadFile {
        optional {
            /// The file's path.
            file_path: PathBuf,
            /// The text that was read.
            content: String,
            /// The first line number of `content`.
            start_line: u64,
            /// The number of lines in `content`.
            num_lines: u64,
            /// The file's number of lines.
            total_lines: u64,
            /// A notebook's cells.
            cells: Vec<Value>,
            /// An image or PDF.
            base64: String,
        }
    }

    /// Creates or replaces a file.
    Write {
        required {
            /// The file, as an absolute path.
            file_path: PathBuf,
            /// The file's new text.
            content: String,
        }
    }

    /// The response of [`Write`].
    #[serde(rename_all = "camelCase")]
    WriteResponse {
        required {
            /// The file's path, which can be relative.
            file_path: PathBuf,
        }
        defaulted {
            /// `create` or `update`.
            #[serde(rename = "type")]
            kind: String,
            /// The file's new text.
            content: String,
            /// The diff of the change.
            structured_patch: Vec<Hunk>,
            /// The previous text, if the file existed.
            original_file: Option<String>,
        }
        optional {
            /// Whether the user altered the text before accepting it.
            user_modified: bool,
        }
    }

    /// Replaces text in a file.
    Edit {
        required {
            /// The file, as an absolute path.
            file_path: PathBuf,
            /// The text to find.
            old_string: String,
            /// The replacement text.
            new_string: String,
        }
        defaulted {
            /// Whether to replace every occurrence.
            replace_all: bool,
        }
    }

    /// The response of [`Edit`].
    #[serde(rename_all = "camelCase")]
    EditResponse {
        required {
            /// The file's path.
            file_path: PathBuf,
        }
        defaulted {
            /// The text that was found.
            old_string: String,
            /// The replacement text.
            new_string: String,
            /// The diff of the change.
            structured_patch: Vec<Hunk>,
            /// The previous text, if the file existed.
            original_file: Option<String>,
            /// Whether the user altered the edit before accepting it.
            user_modified: bool,
            /// Whether every occurrence was replaced.
            replace_all: bool,
        }
    }

    /// A hunk of a unified diff.
    #[serde(rename_all = "camelCase")]
    Hunk {
        defaulted {
            /// The hunk's first line in the old file.
            old_start: u64,
            /// The hunk's line count in the old file.
            old_lines: u64,
            /// The hunk's first line in the new file.
            new_start: u64,
            /// The hunk's line count in the new file.
            new_lines: u64,
            /// The hunk's lines, each after `+`, `-` or a space.
            lines: Vec<String>,
        }
    }

    /// Changes a cell of a Jupyter notebook.
    NotebookEdit {
        required {
            /// The notebook's path.
            notebook_path: PathBuf,
            /// The cell's new text.
            new_source: String,
        }
        optional {
            /// The cell to change, or to insert after.
            cell_id: String,
            /// The cell's kind.
            cell_type: CellType,
            /// The operation on the cell.
            edit_mode: CellEdit,
        }
    }

    /// The response of [`NotebookEdit`].
    NotebookEditResponse {
        required {
            /// The notebook's path.
            notebook_path: PathBuf,
        }
        defaulted {
            /// The cell's new text.
            new_source: String,
            /// The cell's kind.
            cell_type: CellType,
            /// The operation that was applied.
            edit_mode: CellEdit,
            /// The notebook's language.
            language: String,
            /// The notebook's text before the edit.
            original_file: String,
            /// The notebook's text after the edit.
            updated_file: String,
        }
        optional {
            /// The cell's id.
            cell_id: String,
            /// The cell's old text.
            old_source: String,
            /// The error message; empty on success.
            error: String,
        }
    }

    /// Finds files by name.
    Glob {
        required {
            /// The glob pattern.
            pattern: String,
        }
        optional {
            /// The directory to search.
            path: PathBuf,
        }
    }

    /// The response of [`Glob`].
    #[serde(rename_all = "camelCase")]
    GlobResponse {
        required {
            /// The matching files.
            filenames: Vec<PathBuf>,
        }
        defaulted {
            /// The number of `filenames`.
            num_files: u64,
            /// The search's duration in milliseconds.
            duration_ms: u64,
            /// Whether `filenames` omits further matches.
            truncated: bool,
        }
    }

    /// Searches the contents of files.
    Grep {
        required {
            /// The regular expression.
            pattern: String,
        }
        optional {
            /// The path to search, which can be relative.
            path: PathBuf,
            /// A glob that selects the files to search.
            glob: String,
            /// The ripgrep file type to search.
            #[serde(rename = "type")]
            file_type: String,
            /// The output format.
            output_mode: GrepMode,
            /// Whether case is ignored.
            #[serde(rename = "-i")]
            ignore_case: bool,
            /// Whether a match may span lines.
            multiline: bool,
            /// The maximum number of results.
            head_limit: u64,
        }
    }

    /// The response of [`Grep`].
    #[serde(rename_all = "camelCase")]
    GrepResponse {
        required {
            /// The files with a match, in the mode that lists them.
            filenames: Vec<PathBuf>,
        }
        defaulted {
            /// The number of `filenames`.
            num_files: u64,
        }
        optional {
            /// The output format.
            mode: GrepMode,
            /// The matching lines, or the counts.
            content: String,
            /// The number of lines in `content`.
            num_lines: u64,
        }
    }
}

declare_string_enums! {
    /// A kind of notebook cell.
    CellType { Code = "code", Markdown = "markdown" }

    /// An operation on a notebook cell.
    CellEdit { Replace = "replace", Insert = "insert", Delete = "delete" }

    /// The output format of [`Grep`].
    GrepMode { FilesWithMatches = "files_with_matches", Content = "content", Count = "count" }
}

impl Read {
    /// Reads all of a file.
    pub fn new(file_path: impl Into<PathBuf>) -> Self {
        Self { file_path: file_path.into(), ..Self::default() }
    }
}

impl Write {
    /// Writes `content` to a file.
    pub fn new(file_path: impl Into<PathBuf>, content: impl Into<String>) -> Self {
        Self { file_path: file_path.into(), content: content.into(), ..Self::default() }
    }
}

impl Edit {
    /// Replaces the one occurrence of `old` in a file.
    pub fn new(
        file_path: impl Into<PathBuf>,
        old: impl Into<String>,
        new: impl Into<String>,
    ) -> Self {
        Self {
            file_path: file_path.into(),
            old_string: old.into(),
            new_string: new.into(),
            ..Self::default()
        }
    }
}
