//! Parses user-supplied globs, and counts the files that they match.

use bridle_core::report::{Page, Style, Table, format_count};
use bridle_harness::{Scope, normalize_dot_prefix, split_globs};
use serde::Serialize;

/// Splits flag values or prompt answers at commas. `./src`, which matches nothing, becomes `/src`.
pub fn parse_globs(inputs: &[String]) -> Vec<String> {
    split_globs(&inputs.into()).iter().map(|glob| normalize_dot_prefix(glob).into_owned()).collect()
}

/// How many of a project's files a scope matches.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Coverage {
    /// The number of files in the scope.
    pub files: usize,
    /// The number of files in the project.
    pub of: usize,
    /// The count for each glob. For a `!` glob, the number of files that it excludes.
    pub globs: Vec<GlobCoverage>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct GlobCoverage {
    pub glob: String,
    pub files: usize,
}

impl Coverage {
    pub fn from_files(scope: &Scope, files: &[String]) -> Self {
        let count_matches = |scope: &Scope| files.iter().filter(|file| scope.matches(file)).count();
        let measure_glob = |glob: &String| GlobCoverage {
            glob: glob.clone(),
            files: count_matches(&scope.with_globs([glob.trim_start_matches('!')])),
        };
        Self {
            files: count_matches(scope),
            of: files.len(),
            globs: scope.globs().iter().map(measure_glob).collect(),
        }
    }

    /// The globs that match no file. Exclusions are skipped, because an unused one is harmless.
    pub fn find_unmatched_globs(&self) -> impl Iterator<Item = &str> {
        let unmatched = self.globs.iter().filter(|coverage| coverage.files == 0);
        unmatched.map(|coverage| coverage.glob.as_str()).filter(|glob| !glob.starts_with('!'))
    }

    /// Renders the counts as a table, after a sentence that starts with `prefix`.
    pub fn to_page(&self, prefix: &str) -> Page {
        let mut page = Page::from_line(format!(
            "{prefix} {} of {}:",
            self.files,
            format_count(self.of, "file")
        ));
        let mut table = Table::default();
        for GlobCoverage { glob, files } in &self.globs {
            let files = match files {
                0 => Style::Warning.apply_to("matches no file"),
                _ => Style::Dim.apply_to(format_count(*files, "file")),
            };
            table.push_row([Style::Code.apply_to(glob), files]);
        }
        page.table(table);
        if self.find_unmatched_globs().next().is_some() {
            page.line("Globs are relative to the project root, not to the working directory.");
        }
        page
    }
}
