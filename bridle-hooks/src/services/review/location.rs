//! Resolves the paths that agents report, which are often slightly wrong, to files of the project.

use std::collections::BTreeMap;
use std::path::Path;

use bridle_core::finding::Finding;
use bridle_core::project::{Project, normalize_path};

/// The line count of each file. A path that is not a file of the project is absent.
pub type LineCounts = BTreeMap<String, usize>;

/// The root-relative paths that `reported` can refer to, starting with the literal interpretation.
pub fn list_candidate_paths(project: &Project, reported: &str) -> Vec<String> {
    let reported = trim_path(reported);
    let without_diff_prefix = ["a/", "b/"].iter().find_map(|prefix| reported.strip_prefix(prefix));
    let repository_root = project.git.as_ref().map(|repository| &repository.work_tree);
    let mut candidates = Vec::new();
    for variant in [reported].into_iter().chain(without_diff_prefix) {
        for base in [&project.root].into_iter().chain(repository_root) {
            candidates.extend(project.to_relative_path(base.join(variant)).ok());
        }
    }
    candidates.dedup();
    candidates
}

/// The unique path in `files` that ends with `reported`. If `reported` is an absolute path from
/// another checkout, the longest path in `files` that is a suffix of it.
pub fn find_by_suffix<'a>(files: &'a [String], reported: &str) -> Option<&'a String> {
    let reported = normalize_path(Path::new(trim_path(reported)));
    if reported.is_absolute() {
        return files.iter().filter(|file| reported.ends_with(file)).max_by_key(|file| file.len());
    }
    reported.file_name()?;
    let mut matches = files.iter().filter(|file| Path::new(file).ends_with(&reported));
    matches.next().filter(|_| matches.next().is_none())
}

/// `reported` without whitespace, backticks and a `:LINE` or `:LINE:COLUMN` suffix.
fn trim_path(reported: &str) -> &str {
    let mut path = reported.trim().trim_matches('`');
    while let Some((head, number)) = path.rsplit_once(':')
        && number.parse::<usize>().is_ok()
    {
        path = head;
    }
    path
}

/// The file data needed to resolve the paths reported in one review.
#[derive(Debug, Clone, PartialEq)]
pub struct PathResolver {
    pub project: Project,
    /// The line counts of the candidate paths and the suffix matches.
    pub line_counts: LineCounts,
    /// For each reported path with no existing candidate, the result of [`find_by_suffix`].
    pub suffix_matches: BTreeMap<String, String>,
}

impl PathResolver {
    /// The first candidate path of `reported` that exists.
    pub fn find_exact_path(&self, reported: &str) -> Option<String> {
        let mut candidates = list_candidate_paths(&self.project, reported).into_iter();
        candidates.find(|path| self.line_counts.contains_key(path))
    }

    /// Moves `finding` to the nearest existing location, if any. Sets `reported_location` unless
    /// the agent's path and line were exact.
    pub(super) fn resolve_location(&self, finding: Finding) -> Finding {
        let exact_path = self.find_exact_path(&finding.file);
        let is_exact_path = exact_path.is_some();
        let file = exact_path
            .or_else(|| self.suffix_matches.get(&finding.file).cloned())
            .or_else(|| list_candidate_paths(&self.project, &finding.file).into_iter().next())
            .unwrap_or_else(|| trim_path(&finding.file).to_owned());
        let last_line = self.line_counts.get(&file).map_or(usize::MAX, |&count| count.max(1));
        let reported_location = (!is_exact_path || finding.line > last_line)
            .then(|| format!("{}:{}", trim_path(&finding.file), finding.line));
        Finding { file, line: finding.line.min(last_line), reported_location, ..finding }
    }
}
