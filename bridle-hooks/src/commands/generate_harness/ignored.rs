//! Warns about scaffold files that git ignores, which work locally but are never committed.

use std::collections::BTreeMap;
use std::path::Path;

use bridle_core::error::Result;
use bridle_core::finding::{Finding, FindingKind, Severity};
use bridle_core::project::Project;
use bridle_core::report::format_truncated_list;
use saga::prelude::*;

use crate::io::git;

const HINT: &str = "Narrow that pattern, or add the files once with `git add -f`. Only \
    .claude/settings.local.json and CLAUDE.local.md are personal.";

/// A git-ignored file, and the ignore pattern that matches it.
#[derive(Debug, Clone, PartialEq)]
pub struct IgnoredFile {
    /// Relative to the project root.
    pub path: String,
    /// The ignore file, relative to the project root if it is inside the project.
    pub source: String,
    /// The line number of `pattern` in `source`.
    pub line: usize,
    pub pattern: String,
}

/// Returns the untracked `paths` that git ignores, whether or not they exist.
#[effect(blocking)]
pub fn find_ignored_files(project: Project, paths: Vec<String>) -> Result<Vec<IgnoredFile>> {
    let Some(repository) = &project.git else { return Ok(Vec::new()) };
    // `git check-ignore` fails for all paths if one of them is below a symlink.
    let has_no_symlink_ancestor = |path: &&String| {
        Path::new(path)
            .ancestors()
            .skip(1)
            .all(|directory| !project.to_absolute_path(directory).is_symlink())
    };
    let mut args = vec!["--no-literal-pathspecs", "check-ignore", "--verbose", "--"];
    args.extend(paths.iter().filter(has_no_symlink_ancestor).map(String::as_str));
    // Each line is `SOURCE:LINE:PATTERN<tab>PATH`.
    let parse_line = |output_line: &str| {
        let (rule, path) = output_line.rsplit_once('\t')?;
        let (source, rest) = rule.split_once(':')?;
        let (line, pattern) =
            rest.split_once(':').filter(|(_, pattern)| !pattern.starts_with('!'))?;
        let source = repository.work_tree.join(source);
        Some(IgnoredFile {
            path: path.to_owned(),
            source: source.strip_prefix(&project.root).unwrap_or(&source).display().to_string(),
            line: line.parse().ok()?,
            pattern: pattern.to_owned(),
        })
    };
    let output = git::try_read_text(&project.root, &args)?.unwrap_or_default();
    Ok(output.lines().filter_map(parse_line).collect())
}

/// Builds one warning per ignore pattern that matches any of `files`.
pub(super) fn build_findings(files: &[IgnoredFile]) -> Vec<Finding> {
    let mut by_line: BTreeMap<_, Vec<&str>> = BTreeMap::new();
    for IgnoredFile { path, source, line, pattern } in files {
        by_line.entry((source, *line, pattern)).or_default().push(path);
    }
    let build_finding =
        |((source, line, pattern), paths): ((&String, usize, &String), Vec<&str>)| {
            let message = format!(
                "git ignores {} because of `{pattern}`, so {} will not be committed",
                format_truncated_list(&paths, 2),
                if paths.len() == 1 { "it" } else { "they" },
            );
            Finding::new(FindingKind::IgnoredByGit, Severity::Warning, source, line, message)
                .target(pattern)
                .hint(HINT)
        };
    by_line.into_iter().map(build_finding).collect()
}
