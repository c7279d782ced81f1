//! Builds the deny rules for secret files. Read-only agents run without hooks, so only these rules
//! protect the secrets.
//!
//! A deny rule has no exceptions, and ignored directories are too large to list. So each glob of
//! the secret table covers the whole project, unless it matches a listed file that is not secret,
//! such as `.env.example`. Then it covers the ignored directories, and the listed secrets are
//! denied by name.

use std::collections::HashSet;
use std::path::Path;

use bridle_core::secret::{
    self, is_secret, is_secret_with_content, matches_glob, may_contain_credentials,
};

use crate::io::files::{self, Access};
use crate::io::git;

/// The rules are passed in one argument, which Linux limits to 128 KiB.
const MAX_RULE_BYTES: usize = 96 << 10;

/// Returns patterns, relative to `root`, that match its secret files.
pub(super) fn list_denied_patterns(root: &Path) -> Vec<String> {
    let listed =
        files::locate_project(root).and_then(|project| files::list_project_files(&project));
    let ignored = git::read_fields(
        root,
        &["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"],
    );
    let (Ok(listed), Ok(ignored)) = (listed, ignored) else { return list_all_patterns() };
    let is_secret_file = |path: &str| {
        let has_credentials = || match Access::Anywhere.read_text(root.join(path)) {
            Ok(content) => is_secret_with_content(path, &content.unwrap_or_default()),
            Err(_) => true,
        };
        is_secret(path) || may_contain_credentials(path) && has_credentials()
    };
    build_patterns(&[listed, ignored].concat(), is_secret_file, root.as_os_str().len())
}

/// Returns a pattern that matches `path`, with `?` for each metacharacter of globs or rules.
pub(super) fn escape_pattern(path: &str) -> String {
    path.replace(['[', ']', '(', ')', '*', '\\'], "?")
}

/// Extends `glob` to match backup suffixes.
fn widen_glob(glob: &str) -> String {
    format!("{}*", glob.trim_suffix('*'))
}

fn list_all_patterns() -> Vec<String> {
    secret::list_globs().map(|glob| format!("**/{}", widen_glob(glob))).collect()
}

/// `paths` contains files, and ignored directories with a trailing `/`.
fn build_patterns(
    paths: &[String],
    is_secret_file: impl Fn(&str) -> bool,
    root_bytes: usize,
) -> Vec<String> {
    let (directories, files): (Vec<_>, Vec<_>) = paths.iter().partition(|path| path.ends_with('/'));
    let (secrets, readable): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|it| is_secret_file(it));
    // A rule that matches a directory also denies its files, and the client ignores case.
    let readable: Vec<String> = readable.iter().map(|path| path.to_ascii_lowercase()).collect();
    let components: HashSet<(&str, &str)> = (readable.iter())
        .flat_map(|path| std::iter::once("").chain(path.split('/')).zip(path.split('/')))
        .collect();
    let matches_readable = |glob: &str| {
        let (directory, glob) = glob.split_once('/').unwrap_or(("", glob));
        (components.iter()).any(|&(parent, name)| {
            (directory.is_empty() || directory == parent) && matches_glob(glob, name)
        })
    };

    let mut patterns: Vec<_> = secrets.iter().map(|path| escape_pattern(path)).collect();
    let mut restricted: Vec<String> = Vec::new();
    for glob in secret::list_globs() {
        let widened = widen_glob(glob);
        if !matches_readable(&widened) {
            patterns.push(format!("**/{widened}"));
            continue;
        }
        if !matches_readable(glob) {
            patterns.push(format!("**/{glob}"));
        }
        if !restricted.iter().any(|earlier| matches_glob(earlier, &widened)) {
            restricted.push(widened);
        }
    }
    for directory in directories.iter().map(|directory| escape_pattern(directory)) {
        for glob in &restricted {
            patterns.push(format!("{directory}**/{glob}"));
            let name =
                glob.strip_prefix(bridle_core::path::get_file_name(directory.trim_suffix('/')));
            let name = name.and_then(|rest| rest.strip_prefix('/'));
            patterns.extend(name.map(|name| format!("{directory}{name}")));
        }
    }
    let byte_count: usize =
        patterns.iter().map(|rule| root_bytes + rule.len() + r#""Read(//)","#.len()).sum();
    if byte_count <= MAX_RULE_BYTES { patterns } else { list_all_patterns() }
}

#[cfg(test)]
mod tests {
    use bridle_guards::check_file_read;
    use bridle_harness::Scope;

    use super::*;

    fn build_scope(paths: &[&str]) -> Scope {
        let paths: Vec<_> = paths.iter().map(|&path| path.to_owned()).collect();
        Scope::new_rooted(build_patterns(&paths, is_secret, 0).iter().map(String::as_str))
    }

    #[test]
    fn guard_and_deny_rules_match_the_same_paths() {
        let templates =
            [".env.example", "a/sample.env", "example.key", "id_rsa.pub", ".ssh/config"];
        let denied = build_scope(&[&templates[..], &["src/keys.ts", "build/"]].concat());
        let is_denied_by_guard = |path: &str| {
            check_file_read(path.as_ref(), path.as_ref(), may_contain_credentials(path)).is_some()
        };
        for glob in secret::list_globs() {
            for suffix in ["", "~", ".bak"] {
                let path = format!("build/deep/{}{suffix}", glob.replace(['*', '?'], "x"));
                assert_eq!(
                    (is_denied_by_guard(&path), denied.matches(&path)),
                    (true, true),
                    "{path}"
                );
            }
        }
        for path in templates.into_iter().chain(["src/keys.ts"]) {
            assert_eq!((is_denied_by_guard(path), denied.matches(path)), (false, false), "{path}");
        }
    }

    #[test]
    fn example_file_is_readable_and_similar_secrets_are_denied() {
        let denied = build_scope(&[".env.example", "a/.env.prod", ".env.local", "out/"]);
        let paths = [".env.example", "a/.env.prod", ".env.local", "out/b/.env.local"];
        assert_eq!(paths.map(|path| denied.matches(path)), [false, true, true, true]);
    }

    #[test]
    fn falls_back_to_globs_above_the_size_limit() {
        let listed: Vec<_> = (0..5_000).map(|number| format!("keys/{number}.key")).collect();
        assert_eq!(build_patterns(&listed, is_secret, 20), list_all_patterns());
    }
}
