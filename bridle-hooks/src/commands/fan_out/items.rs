//! Expands the command-line arguments into items.
//!
//! An argument is, in order of precedence: an existing path, free text if it contains a space, a
//! list if it contains a comma, a glob, or a name. Paths take precedence so that
//! `app/[id]/page.tsx` is not parsed as a glob.

use std::collections::{BTreeSet, HashSet};

use bridle_core::error::{Error, ErrorKind, Result};
use bridle_core::project::Project;
use bridle_core::secret;
use globset::GlobBuilder;

/// The expanded arguments, deduplicated and in argument order.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct ExpandedItems {
    /// Root-relative paths and free text.
    pub items: Vec<String>,
    /// The matched files that the secrets guard protects. No agent receives them.
    pub secrets: Vec<String>,
}

/// Expands `arguments` against the project's `files`.
pub fn expand_arguments(
    project: &Project,
    files: &[String],
    arguments: &[String],
) -> Result<ExpandedItems> {
    let directories = files.iter().flat_map(|file| list_ancestors(file));
    let paths: BTreeSet<&str> = files.iter().map(String::as_str).chain(directories).collect();
    let find_existing = |argument: &str| {
        project.to_relative_path(argument).ok().filter(|path| paths.contains(path.as_str()))
    };

    let mut expanded = Vec::new();
    for argument in arguments.iter().map(|argument| argument.trim()) {
        let is_single_item = find_existing(argument).is_some() || is_free_text(argument);
        for item in if is_single_item { vec![argument] } else { split_list(argument) } {
            match find_existing(item) {
                _ if item.is_empty() => {}
                Some(path) => expanded.push(path),
                None if is_glob(item) => expanded.extend(expand_glob(project, &paths, item)?),
                None => expanded.push(item.to_owned()),
            }
        }
    }
    let mut seen = HashSet::new();
    expanded.retain(|item| seen.insert(item.clone()));
    let (secrets, items) = expanded.into_iter().partition(|item| secret::is_secret(item));
    Ok(ExpandedItems { items, secrets })
}

/// The ancestor directories of `path`, without a trailing slash.
fn list_ancestors(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(end, _)| &path[..end])
}

/// Whether `text` contains whitespace and is not a glob such as `my docs/*.md`.
fn is_free_text(text: &str) -> bool {
    text.contains(char::is_whitespace) && !text.contains("/*")
}

fn is_glob(text: &str) -> bool {
    !is_free_text(text) && !text.contains("://") && text.contains(['*', '?', '[', '{'])
}

/// Splits at the commas that are not inside a glob's braces.
fn split_list(text: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_separator = |c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        c == ',' && depth == 0
    };
    text.split(is_separator).collect()
}

/// Expands `glob` with shell semantics, omitting directories that contain other matches.
fn expand_glob(project: &Project, paths: &BTreeSet<&str>, glob: &str) -> Result<Vec<String>> {
    // The working directory can contain glob metacharacters, such as `[id]`, so it is escaped.
    let cwd = globset::escape(&project.to_relative_path(".")?);
    let escaped_project = Project { cwd: project.to_absolute_path(cwd), ..project.clone() };
    let matcher = GlobBuilder::new(&escaped_project.to_relative_path(glob)?)
        .literal_separator(true)
        .build()
        .map_err(|error| {
            Error::new(ErrorKind::Usage, &error, "Correct the glob.").with_source(error)
        })?
        .compile_matcher();
    let matches: Vec<&str> = paths.iter().copied().filter(|path| matcher.is_match(path)).collect();
    if matches.is_empty() {
        return Err(Error::new(
            ErrorKind::Usage,
            format!("`{glob}` matches nothing in the project"),
            "A glob is relative to the current directory and skips ignored files; `**/` matches any depth.",
        ));
    }
    let ancestors: HashSet<&str> = matches.iter().flat_map(|path| list_ancestors(path)).collect();
    Ok(matches.into_iter().filter(|path| !ancestors.contains(path)).map(String::from).collect())
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;

    const FILES: [&str; 6] =
        [".env", "app/[id]/page.tsx", "my docs/a.md", "src/a.ts", "src/b.js", "src/deep/c.ts"];

    fn expand_in(cwd: &str, arguments: &[&str]) -> Result<ExpandedItems> {
        let project = Project { cwd: format!("/p/{cwd}").into(), ..Project::from_root("/p") };
        let arguments: Vec<_> = arguments.iter().map(|&argument| argument.to_owned()).collect();
        expand_arguments(&project, &FILES.map(String::from), &arguments)
    }

    fn list_items(cwd: &str, arguments: &[&str]) -> Vec<String> {
        expand_in(cwd, arguments).unwrap().items
    }

    #[test]
    fn globs_use_shell_semantics() {
        assert_eq!(list_items("", &["src/*.{ts,js}"]), ["src/a.ts", "src/b.js"]);
        assert_eq!(list_items("", &["src/*"]), ["src/a.ts", "src/b.js", "src/deep"]);
        assert_eq!(list_items("", &["src/**"]), ["src/a.ts", "src/b.js", "src/deep/c.ts"]);
        assert_eq!(list_items("", &["my docs/*.md"]), ["my docs/a.md"]);
    }

    #[test]
    fn paths_and_globs_are_relative_to_cwd() {
        assert_eq!(list_items("src/deep", &["c.ts", "../*.js"]), ["src/deep/c.ts", "src/b.js"]);
        assert_eq!(list_items("app/[id]", &["*.tsx"]), ["app/[id]/page.tsx"]);
    }

    #[test]
    fn lists_are_split_and_free_text_is_not() {
        assert_eq!(
            list_items("", &["src/a.ts,billing,,src/*.ts", "", "login, then logout?"]),
            ["src/a.ts", "billing", "login, then logout?"]
        );
    }

    #[test]
    fn existing_path_with_brackets_is_literal() {
        assert_eq!(list_items("", &["app/[id]/page.tsx"]), ["app/[id]/page.tsx"]);
    }

    #[test]
    fn unmatched_glob_is_an_error() {
        assert_eq!(
            expand_in("", &["*.go"]).unwrap_err().to_string(),
            "`*.go` matches nothing in the project"
        );
    }

    #[test]
    fn secret_files_are_excluded() {
        assert_eq!(
            expand_in("", &[".e*"]),
            Ok(ExpandedItems { items: vec![], secrets: vec![".env".into()] })
        );
    }
}
