//! Every code block in the documentation has a test.

use std::fs;

use regex::Regex;

use super::blocks::{CodeBlock, find_workspace_root, list_code_blocks};
use super::{files, shell};

/// Returns the capture groups of each match of `pattern` in the Rust files under `directories`.
fn search_sources<const N: usize>(directories: &[&str], pattern: &str) -> Vec<[String; N]> {
    let pattern = Regex::new(pattern).unwrap();
    let entries =
        directories.iter().flat_map(|dir| ignore::Walk::new(find_workspace_root().join(dir)));
    let paths = entries.map(|entry| entry.unwrap().into_path());
    let mut captures = Vec::new();
    for path in paths.filter(|path| path.extension().is_some_and(|extension| extension == "rs")) {
        let source = fs::read_to_string(path).unwrap();
        captures.extend(
            pattern.captures_iter(&source).map(|capture| capture.extract().1.map(str::to_owned)),
        );
    }
    captures
}

/// Lists the blocks that no test references explicitly. Each needs a test for its language.
pub fn list_unreferenced_blocks() -> Vec<CodeBlock> {
    let call = r#"\b(?:get_)?block\(\s*"([^"]+)",\s*"([^"]+)""#;
    let references = search_sources(&["bridle-hooks/tests", "tests/real_client"], call);
    let mut blocks = list_code_blocks();
    blocks.retain(|block| {
        !references
            .iter()
            .any(|[page, substring]| block.page == *page && block.text.contains(substring))
    });
    blocks
}

#[test]
fn every_code_block_has_a_test() {
    let included = r#"#\[doc = include_str!\("\.\./\.\./([^"]+)"\)\]"#;
    let doctested = search_sources::<1>(&["saga/src", "hooks/src"], included).concat();
    let is_tested = |block: &CodeBlock| match &*block.language {
        "rust" => doctested.contains(&block.page),
        // Output and diagrams, which are not code.
        "text" => true,
        _ => shell::is_script(block) || files::is_config(block) || files::is_rule(block),
    };
    let untested: Vec<_> =
        list_unreferenced_blocks().into_iter().filter(|block| !is_tested(block)).collect();
    assert!(untested.is_empty(), "write a test that loads each with `get_block`: {untested:#?}");
}
