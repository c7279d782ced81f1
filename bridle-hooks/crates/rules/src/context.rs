//! The code around a violation, which distinguishes a moved violation from an identical new one.
//!
//! Blocks are derived from indentation and neighbours are compared as words, so no grammar is
//! needed and reformatting has no effect. Only hashes are stored.

use std::iter::successors;
use std::ops::Range;

use bridle_core::hash::compute_hash;
use bridle_shell::NameSet;
use serde::{Deserialize, Serialize};

use super::text::{Text, split_words};

/// Keywords that continue the preceding statement.
const CLAUSE_KEYWORDS: NameSet = NameSet("catch elif else elsif ensure except finally rescue");
/// Keywords that open a block inside a function.
const CONTROL_KEYWORDS: NameSet =
    NameSet("begin case do for foreach if loop match switch try unless until when while with");
/// Other words that are too common to identify code.
const COMMON_WORDS: NameSet = NameSet("as await const end let pass return self this var");

/// The limits keep the cost per violation constant.
const MAX_WORDS: usize = 8;
const MAX_WINDOW_BYTES: usize = 1024;
const MAX_ANCESTORS: usize = 32;
const MAX_CLAUSE_LINES: usize = 32;
/// Two contexts that share this many adjacent words are the same code.
const MIN_SHARED_WORDS: usize = 6;

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CodeContext {
    /// Line hashes of the enclosing functions, classes and calls, innermost first.
    scopes: Vec<u32>,
    /// In a clause such as `except`, line hashes of the statement that the clause continues.
    clause_lines: Vec<u32>,
    /// Adjacent words in the same block, nearest first.
    before: Vec<u32>,
    after: Vec<u32>,
}

impl CodeContext {
    pub fn scope(&self) -> Option<u32> {
        self.scopes.first().copied()
    }

    /// Whether the adjacent words agree, up to the length of the shorter context.
    pub fn is_similar(&self, other: &Self) -> bool {
        let count_shared =
            |a: &[u32], b: &[u32]| a.iter().zip(b).take_while(|(a, b)| a == b).count();
        let shared_count =
            count_shared(&self.before, &other.before) + count_shared(&self.after, &other.after);
        let word_counts = [self, other].map(|context| context.iter_words().count());
        match word_counts[0].min(word_counts[1]) {
            0 => word_counts == [0, 0] && self.scope() == other.scope(),
            word_count => shared_count >= word_count.min(MIN_SHARED_WORDS),
        }
    }

    /// Whether `new` is other code than `self`, although a line diff aligns the two violations.
    /// `is_retained` returns whether the new version of the file still has a line hash.
    pub fn is_other_code(&self, new: &Self, is_retained: impl Fn(u32) -> bool) -> bool {
        let shares_no_word = self.iter_words().next().is_some()
            && new.iter_words().next().is_some()
            && self.iter_words().all(|word| new.iter_words().all(|other| word != other));
        let is_other_scope = self.scope().is_some_and(|scope| {
            !new.scopes.contains(&scope) && (is_retained(scope) || shares_no_word)
        });
        let is_other_statement = !new.clause_lines.is_empty()
            && self.clause_lines.iter().all(|line| !new.clause_lines.contains(line))
            && self.clause_lines.iter().copied().any(&is_retained);
        (is_other_scope || is_other_statement) && !self.is_similar(new)
    }

    fn iter_words(&self) -> impl Iterator<Item = u32> {
        self.before.iter().chain(&self.after).copied()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum LineKind {
    /// Blank or a comment, whose indentation does not end a block.
    Trivia,
    /// Starts with a bracket, or is `end`.
    Delimiter,
    Clause,
    Control,
    Statement,
}

impl LineKind {
    fn from_line(line: &str) -> Self {
        let line = line.trim();
        let first_word = line
            .trim_start_matches(['}', ' '])
            .split([' ', '(', ':', '{', '*'])
            .next()
            .unwrap_or("");
        if line.is_empty() || ["#", "//", "/*", "* "].iter().any(|start| line.starts_with(start)) {
            Self::Trivia
        } else if CLAUSE_KEYWORDS.contains(first_word) {
            Self::Clause
        } else if line.starts_with(['{', '}', ')', ']']) || line == "end" {
            Self::Delimiter
        } else if CONTROL_KEYWORDS.contains(first_word) {
            Self::Control
        } else {
            Self::Statement
        }
    }
}

struct Line {
    bytes: Range<usize>,
    hash: u32,
    kind: LineKind,
    /// The line that opens the enclosing block. A clause is a child of the line that it continues.
    parent: Option<usize>,
    /// The byte offset at which the block that this line opens ends.
    block_end: usize,
}

/// The block structure of a file. Line indices start at 0.
pub struct BlockTree<'t> {
    text: &'t str,
    lines: Vec<Line>,
}

impl<'t> BlockTree<'t> {
    pub fn new(text: &'t Text) -> Self {
        let (text, mut lines, mut offset) = (text.as_str(), Vec::new(), 0);
        // The indentation and index of each line whose block is still open.
        let mut stack: Vec<(usize, usize)> = Vec::new();
        for (index, line) in text.split('\n').enumerate() {
            let (kind, indent) = (LineKind::from_line(line), line.len() - line.trim_start().len());
            let is_continuation = matches!(kind, LineKind::Clause | LineKind::Delimiter);
            let depth =
                stack.partition_point(|&(open, _)| open < indent + usize::from(is_continuation));
            let parent = stack[..depth].last().map(|&(_, parent)| parent);
            if kind != LineKind::Trivia {
                stack.truncate(depth);
                stack.extend((kind != LineKind::Delimiter).then_some((indent, index)));
            }
            let (end, hash) = (offset + line.len(), compute_hash(line.trim()) as u32);
            lines.push(Line { bytes: offset..end, hash, kind, parent, block_end: end });
            offset = end + 1;
        }
        for index in (0..lines.len()).rev() {
            if let Some(parent) = lines[index].parent {
                lines[parent].block_end = lines[parent].block_end.max(lines[index].block_end);
            }
        }
        Self { text, lines }
    }

    pub fn is_clause(&self, index: usize) -> bool {
        self.lines[index].kind == LineKind::Clause
    }

    /// The index of the line that opens the innermost function, class or call around line `index`.
    pub fn find_scope(&self, index: usize) -> Option<usize> {
        self.list_ancestors(index).find(|&line| self.lines[line].kind == LineKind::Statement)
    }

    /// The context of the text at `columns`, which are byte offsets from the start of line `index`.
    pub fn build_context(&self, index: usize, columns: &Range<usize>) -> CodeContext {
        let (text, line) = (self.text, &self.lines[index]);
        let span = line.bytes.start + columns.start..line.bytes.start + columns.end;
        let ancestors: Vec<&Line> =
            self.list_ancestors(index).map(|ancestor| &self.lines[ancestor]).collect();
        let scopes = ancestors.iter().filter(|line| line.kind == LineKind::Statement);
        let clause = self.find_clause(index);
        let opens_block = line.block_end > line.bytes.end.max(span.end + 1);
        let start = text.floor_char_boundary(span.start.saturating_sub(MAX_WINDOW_BYTES));
        let end = text.floor_char_boundary(span.end + MAX_WINDOW_BYTES);
        let block = match (&clause, scopes.clone().next(), ancestors.last()) {
            // Unrelated handlers often have equal bodies, so only the preceding code counts.
            (Some(clause), ..) => self.lines[clause.start].bytes.start..span.end,
            _ if opens_block && (line.kind == LineKind::Statement || ancestors.is_empty()) => {
                line.bytes.start..line.block_end
            }
            // The header is excluded, so that a function can be renamed.
            (_, Some(scope), _) => scope.bytes.end..scope.block_end,
            (_, _, Some(outermost)) => outermost.bytes.start..outermost.block_end,
            // At the top level, blank lines delimit the context.
            _ => {
                let paragraph_start = text[start..span.start].rfind("\n\n").unwrap_or(0);
                start + paragraph_start
                    ..text[span.end..end].find("\n\n").map_or(end, |n| span.end + n)
            }
        };
        let before = &text[block.start.clamp(start, span.start)..span.start];
        let after = &text[span.end..block.end.clamp(span.end, end)];
        let clause_lines = self.lines[clause.unwrap_or_default()].iter().take(MAX_CLAUSE_LINES);
        let has_words = |line: &&Line| {
            let end = text.floor_char_boundary(line.bytes.start + MAX_WINDOW_BYTES);
            split_words(&text[line.bytes.start..line.bytes.end.min(end)]).any(is_significant)
        };
        CodeContext {
            scopes: scopes.map(|line| line.hash).collect(),
            clause_lines: clause_lines.filter(has_words).map(|line| line.hash).collect(),
            before: hash_words(split_words(before).rev()),
            after: hash_words(split_words(after)),
        }
    }

    /// If line `index` is in a clause of its scope, the lines of the statement before that clause.
    fn find_clause(&self, index: usize) -> Option<Range<usize>> {
        let ancestors = self
            .list_ancestors(index)
            .take_while(|&line| self.lines[line].kind != LineKind::Statement);
        let clause = [index].into_iter().chain(ancestors).find(|&line| self.is_clause(line))?;
        let start = self.list_ancestors(clause).find(|&line| !self.is_clause(line))?;
        Some(start..clause)
    }

    fn list_ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        successors(self.lines[index].parent, |&line| self.lines[line].parent).take(MAX_ANCESTORS)
    }
}

fn is_significant(word: &str) -> bool {
    ![CLAUSE_KEYWORDS, CONTROL_KEYWORDS, COMMON_WORDS].iter().any(|names| names.contains(word))
}

fn hash_words<'w>(words: impl Iterator<Item = &'w str>) -> Vec<u32> {
    let significant = words.filter(|word| is_significant(word));
    significant.take(MAX_WORDS).map(|word| compute_hash(word) as u32).collect()
}
