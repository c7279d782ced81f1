//! Compares the glob matcher with the `ignore` crate, and tests its limits.

use ignore::gitignore::GitignoreBuilder;
use proptest::prelude::*;

use super::build_seeded_config;
use crate::{Scope, expand_braces};

proptest! {
    #![proptest_config(build_seeded_config())]

    #[test]
    fn globs_match_as_case_insensitive_gitignore_lines(
        globs in proptest::collection::vec(r"!?/?((a|B|\*\*|\*|a\*|\?|\[a-b\])/){0,3}(a|b|\*|\*b|a\*b|\?)/?", 1..4),
        path in "((a|b|A|ab|c)/){0,4}(a|b|aab)",
    ) {
        prop_assume!(globs.iter().all(|glob| !glob.trim_start_matches('!').starts_with("**/**/")));
        let mut lines = GitignoreBuilder::new("");
        lines.case_insensitive(true).unwrap();
        globs.iter().for_each(|glob| _ = lines.add_line(None, glob).unwrap());
        let lines = lines.build().unwrap();
        let is_parent_matched = path.match_indices('/').any(|(end, _)| lines.matched(&path[..end], true).is_ignore());
        prop_assert_eq!(Scope::new(globs).matches(&path), is_parent_matched || lines.matched(&path, false).is_ignore());
    }
}

#[test]
fn case_is_ignored_beyond_ascii() {
    assert!(Scope::new(["CAFÉ/?.md"]).matches("Café/É.MD"));
}

#[test]
fn empty_glob_list_matches_no_file_and_missing_paths_key_matches_all() {
    assert!(!Scope::new([""; 0]).matches("a"));
    assert!(Scope::from_paths(None).matches("a"));
}

#[test]
fn braces_and_wildcards_have_bounded_cost() {
    assert_eq!(expand_braces("{a,b{1,2}}"), ["a", "b1", "a", "b2"]);
    assert_eq!(expand_braces(&"{a,b}".repeat(200)).len(), 1);
    assert!(
        !Scope::new(["*a".repeat(200) + "b", "**/a/".repeat(50) + "b"])
            .matches(&("a/".repeat(200) + &"a".repeat(250)))
    );
}
