//! Lexical operations on project paths.
//!
//! A project path is relative to the project root and has `/` separators. The root is `""`.

/// Splits `path` into its parent directory and its file name.
pub fn split_path(path: &str) -> (&str, &str) {
    // This runs for every file, and on short names a byte loop is faster than `rsplit_once`.
    let slash = path.bytes().rposition(|byte| byte == b'/');
    slash.map_or(("", path), |index| (&path[..index], &path[index + 1..]))
}

/// The last component of `path`.
pub fn get_file_name(path: &str) -> &str {
    split_path(path).1
}

/// The parent directory of `path` with a trailing `/`, or `""` for a file in the root.
pub fn get_directory_prefix(path: &str) -> &str {
    &path[..path.len() - get_file_name(path).len()]
}

/// The number of components in `dir`.
pub fn get_depth(dir: &str) -> usize {
    if dir.is_empty() { 0 } else { dir.matches('/').count() + 1 }
}

/// Joins `dir` and `name`, resolving `.` and `..`. A result outside the project retains its leading
/// `..`, so it matches no project file.
pub fn join_path(dir: &str, name: &str) -> String {
    let mut components = Vec::new();
    for component in dir.split('/').chain(name.split('/')) {
        match component {
            "" | "." => {}
            ".." if components.last().is_some_and(|last| *last != "..") => drop(components.pop()),
            _ => components.push(component),
        }
    }
    components.join("/")
}

/// Like [`join_path`], but returns `None` if the result is outside the project.
pub fn resolve_path(dir: &str, name: &str) -> Option<String> {
    Some(join_path(dir, name)).filter(|path| path != ".." && !path.starts_with("../"))
}

/// The file name of `path` up to its first dot.
pub fn get_stem(path: &str) -> &str {
    get_file_name(path).split('.').next().unwrap_or_default()
}

/// The parent directory of `path`. The root is `""`.
pub fn get_parent(path: &str) -> &str {
    split_path(path).0
}

/// The ancestor directories of `path`, nearest first, excluding the root.
pub fn list_ancestors<'a>(path: &'a str) -> impl Iterator<Item = &'a str> {
    let find_parent = |path: &'a str| Some(get_parent(path)).filter(|dir| !dir.is_empty());
    std::iter::successors(find_parent(path), move |dir| find_parent(dir))
}

/// The extension of `path`, if it is a letter followed by at most 9 lowercase letters or digits.
pub fn get_extension(path: &str) -> Option<&str> {
    let (_, extension) = get_file_name(path).rsplit_once('.')?;
    let is_alphanumeric = extension.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit());
    (is_alphanumeric && extension.len() <= 10 && extension.starts_with(char::is_alphabetic))
        .then_some(extension)
}

/// `path` relative to the directory `base`.
pub fn to_relative_path(base: &str, path: &str) -> String {
    let base: Vec<&str> = base.split('/').filter(|part| !part.is_empty()).collect();
    let path: Vec<&str> = path.split('/').collect();
    let common_length = base.iter().zip(&path).take_while(|(a, b)| a == b).count();
    [&vec![".."; base.len() - common_length], &path[common_length..]].concat().join("/")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn root_file_has_empty_parent() {
        assert_eq!((split_path("a.rs"), get_directory_prefix("a.rs")), (("", "a.rs"), ""));
        assert_eq!(
            (split_path("é/b/a.rs"), get_directory_prefix("é/b/a.rs")),
            (("é/b", "a.rs"), "é/b/")
        );
    }

    #[test]
    fn join_preserves_leading_parent_components() {
        assert_eq!(join_path("a/b", "./../c/"), "a/c");
        assert_eq!(join_path("a", "../../../c"), "../../c");
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(8),
            ..ProptestConfig::default()
        })]

        #[test]
        fn resolve_inverts_relative(base in "([ab]/){0,3}", path in "([ab]/){0,3}[abc]") {
            prop_assert_eq!(resolve_path(&base, &to_relative_path(&base, &path)), Some(path));
        }
    }
}
