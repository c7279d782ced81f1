//! Extracts the code blocks of the documentation. The real-client tests also include this file.

use std::fs;
use std::path::Path;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

#[derive(Debug, PartialEq)]
pub struct CodeBlock {
    /// The workspace-relative path of the page.
    pub page: String,
    /// The first word of the info string, such as `sh`.
    pub language: String,
    pub text: String,
}

pub fn find_workspace_root() -> &'static Path {
    let mut ancestors = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors();
    ancestors.find(|dir| dir.join("docs").is_dir()).unwrap()
}

/// Reads the path and content of each page in `docs/`, and of the root-level pages that exist.
pub fn read_pages() -> Vec<(String, String)> {
    let names = fs::read_dir(find_workspace_root().join("docs")).unwrap();
    let docs = names.map(|entry| format!("docs/{}", entry.unwrap().file_name().display()));
    let root_pages = ["README.md", "CONTRIBUTING.md"].map(String::from).into_iter();
    let root_pages = root_pages.filter(|path| find_workspace_root().join(path).exists());
    let paths = docs.filter(|path| path.ends_with(".md")).chain(root_pages);
    paths
        .map(|path| (path.clone(), fs::read_to_string(find_workspace_root().join(path)).unwrap()))
        .collect()
}

pub fn list_code_blocks() -> Vec<CodeBlock> {
    let mut code_blocks = Vec::new();
    for (page, markdown) in read_pages() {
        let mut events = Parser::new(&markdown);
        while let Some(event) = events.next() {
            let language = match event {
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(tag))) => {
                    tag.split(',').next().unwrap().to_owned()
                }
                Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) => String::new(),
                _ => continue,
            };
            let text = events.by_ref().map_while(|event| match event {
                Event::Text(text) => Some(text.into_string()),
                _ => None,
            });
            code_blocks.push(CodeBlock { page: page.clone(), language, text: text.collect() });
        }
    }
    code_blocks
}

/// Returns the content of the unique block on `page` that contains `substring`.
///
/// Pass both as string literals: the coverage test searches the test sources for this call.
#[track_caller]
pub fn get_block(page: &str, substring: &str) -> String {
    let mut matches = list_code_blocks();
    matches.retain(|block| block.page == page && block.text.contains(substring));
    assert_eq!(matches.len(), 1, "{page} must have one block with {substring:?}");
    matches.remove(0).text
}
