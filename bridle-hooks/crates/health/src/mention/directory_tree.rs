//! Directory trees in code blocks, where indentation determines each entry's path.

use bridle_core::path::get_extension;

use super::model::{Markup, Mention, MentionKind};
use super::scanner::MentionScanner;

/// Whether `block` looks like the output of `tree`.
pub(super) fn is_directory_tree(block: &str) -> bool {
    block.contains("├─") || block.contains("└─") || block.contains("|--")
}

impl<'a> MentionScanner<'a> {
    pub(super) fn scan_directory_tree(&mut self, block: &'a str) {
        let mut dirs: Vec<(usize, &str)> = Vec::new();
        for line in block.lines() {
            let entry =
                line.trim_start_matches(|c: char| c.is_whitespace() || "│├└─|`-+".contains(c));
            let Some(reference) = entry.split_whitespace().next() else { continue };
            let depth = line[..line.len() - entry.len()].chars().count();
            dirs.truncate(dirs.partition_point(|(outer, _)| *outer < depth));
            let name = reference.trim_start_matches("./").trim_matches('/');
            let is_valid_name =
                |part: &str| part.chars().all(|c| c.is_alphanumeric() || "._-/[]()".contains(c));
            dirs.push((depth, name));
            let is_path = reference.ends_with('/') || get_extension(name).is_some();
            // The depth limit prevents the total path length from growing quadratically.
            if is_path && dirs.len() <= 16 && dirs.iter().all(|(_, part)| is_valid_name(part)) {
                let parts =
                    dirs.iter().map(|(_, part)| *part).filter(|part| !matches!(*part, "" | "."));
                self.mentions.push(Mention {
                    kind: MentionKind::Path,
                    name: parts.collect::<Vec<_>>().join("/"),
                    span: self.get_span(name),
                    reference_span: self.get_span(reference),
                    markup: Markup::DirectoryTree,
                    section_dir: None,
                });
            }
        }
    }
}
