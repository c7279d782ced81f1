//! A copy of a file in which the blocks that cannot contain a match are emptied.
//!
//! The code around each anchor is unchanged, so the excerpt has the same matches as the file. If
//! the excerpt has a syntax error, the caller parses the whole file instead.
//!
//! Parsing dominates the cost of a `code` check. Without this module, `lexer` and `outline`, the
//! hook was measured 1.8 times slower on a 300-line edit, and `audit` 1.7 to 2.1 times slower on
//! 932 TypeScript files of a real project.

use super::anchor::{Anchors, RequiredExtent};
use super::language::Language;
use super::outline::{Region, find_regions};

#[derive(Debug)]
pub(super) struct Excerpt {
    pub text: String,
    /// For the end of each omitted range: the offset in the excerpt, and the offset in the file.
    offset_map: Vec<(usize, usize)>,
}

impl Excerpt {
    /// `None` if no part of `file` can be omitted.
    pub fn from_anchors(anchors: &[&Anchors], file: &str, language: Language) -> Option<Self> {
        if anchors.iter().any(|anchors| anchors.extent == RequiredExtent::File) {
            return None;
        }
        let regions = find_regions(file, language)?;
        let (mut contains_anchor, mut is_retained) =
            (vec![false; regions.len()], vec![false; regions.len()]);
        for anchors in anchors {
            for &offset in &anchors.offsets {
                if anchors.extent == RequiredExtent::Block {
                    is_retained[find_enclosing_regions(&regions, offset).next()?] = true;
                }
                for region in find_enclosing_regions(&regions, offset) {
                    // The ancestors of a marked region are already marked.
                    if std::mem::replace(&mut contains_anchor[region], true) {
                        break;
                    }
                }
            }
        }
        let mut excerpt = Self { text: String::new(), offset_map: Vec::new() };
        let (mut copied_end, mut processed_end) = (0, 0);
        for (index, region) in regions.iter().enumerate() {
            if region.span.start < processed_end
                || region.span.is_empty()
                || contains_anchor[index] && !is_retained[index]
            {
                continue;
            }
            processed_end = region.span.end;
            if !contains_anchor[index] {
                excerpt.text.extend([file.get(copied_end..region.span.start)?, region.replacement]);
                copied_end = region.span.end;
                excerpt.offset_map.push((excerpt.text.len(), copied_end));
            }
        }
        excerpt.text.push_str(file.get(copied_end..)?);
        (copied_end > 0).then_some(excerpt)
    }

    /// Maps `offset` from the excerpt to the file.
    pub fn to_file_offset(&self, offset: usize) -> usize {
        let omitted_count =
            self.offset_map.partition_point(|&(in_excerpt, _)| in_excerpt <= offset);
        self.offset_map[..omitted_count]
            .last()
            .map_or(offset, |&(in_excerpt, in_file)| in_file + (offset - in_excerpt))
    }
}

/// The indices of the regions that contain `offset`, innermost first.
fn find_enclosing_regions(regions: &[Region], offset: usize) -> impl Iterator<Item = usize> {
    let last_started = regions.partition_point(|region| region.span.start <= offset).checked_sub(1);
    std::iter::successors(last_started, |&region| regions[region].parent)
        .filter(move |&region| offset < regions[region].span.end)
}
