//! Finds a project's domain terms: types that are declared once and referenced in many files.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use bridle_core::definition::find_defined_type;
use serde::Serialize;

use crate::services::lessons::extract_first_sentence;

const MAX_TERMS: usize = 10;
const MIN_REFERENCING_FILES: usize = 3;
/// Suffixes of names that are programming terms rather than domain terms.
const GENERIC_SUFFIXES: &str = "Args Base Builder Command Config Context Data Dir Error Exception Factory \
    File Format Formatter Handler Helper Id Impl Interface Item Iter Key Kind List Loader Logger \
    Manager Map Meta Model Name Option Options Opts Params Path Props Query Request Response Result \
    Self Service Set Source State String Test Type Types Util Utils Value Version";
/// Suffixes that name an architectural layer. Without a prefix, such a name can be a domain term.
const LAYER_SUFFIXES: [&str; 5] = ["Controller", "Dto", "Provider", "Repository", "Serializer"];

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Term {
    pub name: String,
    /// The number of scanned files that reference the type.
    pub files: usize,
    pub defined_in: String,
    /// The first sentence of the type's doc comment.
    pub meaning: Option<String>,
}

/// The type references and declarations in a set of source files.
#[derive(Debug, Default)]
pub struct TypeIndex {
    file_counts: HashMap<String, usize>,
    declarations: Vec<Term>,
}

impl TypeIndex {
    pub fn from_source(path: &str, text: &str) -> Self {
        let lines: Vec<&str> = text.lines().map(str::trim).collect();
        // Most lines contain no type name, and testing for that is faster than tokenizing them.
        let candidate_lines: Vec<_> =
            lines.iter().enumerate().filter(|(_, line)| may_name_type(line)).collect();
        let code = candidate_lines.iter().filter(|(_, line)| parse_comment(line).is_none());
        let code = code.flat_map(|(_, line)| split_code_segments(line));
        let names: HashSet<&str> =
            code.flat_map(split_identifiers).filter(|word| is_type_name(word)).collect();
        let parse_declaration = |(line_index, line): (usize, &&str)| {
            let name = find_defined_type(line).filter(|name| is_type_name(name))?.to_owned();
            Some(Term {
                name,
                files: 0,
                defined_in: path.to_owned(),
                meaning: extract_doc_summary(&lines, line_index),
            })
        };
        Self {
            file_counts: names.into_iter().map(|name| (name.to_owned(), 1)).collect(),
            declarations: candidate_lines.into_iter().filter_map(parse_declaration).collect(),
        }
    }

    #[must_use]
    pub fn merge(mut self, other: Self) -> Self {
        other
            .file_counts
            .into_iter()
            .for_each(|(name, files)| *self.file_counts.entry(name).or_default() += files);
        self.declarations.extend(other.declarations);
        self
    }

    /// Returns the `MAX_TERMS` most referenced terms.
    pub fn into_terms(mut self) -> Vec<Term> {
        self.declarations.sort_by(|a, b| a.name.cmp(&b.name));
        let unique = self
            .declarations
            .chunk_by(|a, b| a.name == b.name)
            .filter_map(|group| group.first().filter(|_| group.len() == 1));
        let mut terms: Vec<Term> = unique
            .filter(|term| !is_generic_name(&term.name))
            .map(|term| Term {
                files: self.file_counts.get(&term.name).copied().unwrap_or(0),
                ..term.clone()
            })
            .filter(|term| term.files >= MIN_REFERENCING_FILES)
            .collect();
        terms.sort_by_key(|term| Reverse(term.files));
        terms.truncate(MAX_TERMS);
        terms
    }
}

fn is_generic_name(name: &str) -> bool {
    GENERIC_SUFFIXES.split(' ').any(|suffix| name.ends_with(suffix))
        || LAYER_SUFFIXES.iter().any(|layer| name.ends_with(layer) && name != *layer)
}

/// Returns the parts of `line` outside string literals and a trailing comment, approximately.
fn split_code_segments(line: &str) -> impl Iterator<Item = &str> {
    let end = line.find(" # ").or_else(|| line.find(" // ")).unwrap_or(line.len());
    line[..end].split('"').step_by(2)
}

fn split_identifiers(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// Whether a word in `line` may start with an uppercase letter.
fn may_name_type(line: &str) -> bool {
    let mut previous_byte = b' ';
    line.bytes().any(|byte| {
        let starts_word = !std::mem::replace(&mut previous_byte, byte).is_ascii_alphanumeric();
        starts_word && (byte.is_ascii_uppercase() || !byte.is_ascii())
    })
}

fn is_type_name(word: &str) -> bool {
    word.len() > 2 && word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase)
}

/// Returns the text of `line` without comment markers, if `line` is a comment.
fn parse_comment(line: &str) -> Option<&str> {
    let is_comment =
        ["//", "/*", "*", "# "].iter().any(|marker| line.starts_with(marker)) || line == "#";
    is_comment.then(|| line.trim_start_matches(['/', '*', '#']).trim_end_matches("*/").trim())
}

/// Returns the first sentence of the docstring below `line_index`, or of the comment above it.
fn extract_doc_summary(lines: &[&str], line_index: usize) -> Option<String> {
    let has_docstring = lines.get(line_index + 1).is_some_and(|line| line.starts_with("\"\"\""));
    let mut text: Vec<&str> = Vec::new();
    if has_docstring {
        for (index, line) in lines[line_index + 1..].iter().enumerate() {
            text.push(line.trim_matches('"'));
            if line.ends_with("\"\"\"") && (index > 0 || line.len() > 3) {
                break;
            }
        }
    } else {
        let is_attribute = |line: &&&str| line.starts_with(['@', '[']) || line.starts_with("#[");
        text.extend(
            lines[..line_index]
                .iter()
                .rev()
                .skip_while(is_attribute)
                .map_while(|line| parse_comment(line)),
        );
        text.reverse();
    }
    let is_prose = |line: &&str| line.starts_with(|c: char| c.is_alphabetic() || c == '`');
    let paragraph: Vec<&str> = text
        .into_iter()
        .skip_while(|line| line.is_empty() || line.starts_with('<'))
        .take_while(is_prose)
        .collect();
    let sentence = extract_first_sentence(&paragraph.join(" "));
    let is_annotation = ["TODO", "FIXME", "NOTE", "eslint", "Copyright", "frozen_string"]
        .iter()
        .any(|word| sentence.starts_with(word));
    (sentence.split(' ').count() > 2 && sentence.len() < 240 && !is_annotation)
        .then(|| format!("{sentence}."))
}
