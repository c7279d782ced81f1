//! The literals that every match of a check must contain.
//!
//! Searching for them is much cheaper than compiling a regex or parsing a file, and avoids both for
//! most files. The search has false positives but no false negatives.

use memchr::memmem;
use regex_syntax::hir::{Class, Hir, HirKind};

use super::text::Text;

/// Shorter needles occur in nearly every file, so they are useless as a prefilter.
const MIN_SELECTIVE_LEN: usize = 3;

/// A literal to search for.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Needle {
    pub bytes: Vec<u8>,
    /// Whether ASCII case is ignored. `bytes` is then in lower case.
    pub ignores_case: bool,
}

impl Needle {
    pub fn new(bytes: &[u8], ignores_case: bool) -> Self {
        Self {
            bytes: if ignores_case { bytes.to_ascii_lowercase() } else { bytes.to_vec() },
            ignores_case,
        }
    }

    /// The form of `text` to search, or `None` if a search could give a false negative.
    pub fn get_haystack<'t>(&self, text: &'t Text) -> Option<&'t [u8]> {
        if self.ignores_case { text.lowercase() } else { Some(text.as_str()) }.map(str::as_bytes)
    }
}

/// Groups of literals, most selective first. A match contains one literal of every group.
#[derive(Debug, Default)]
pub struct Needles(Vec<Vec<Needle>>);

impl Needles {
    pub fn from_groups(groups: impl IntoIterator<Item = Vec<Needle>>) -> Self {
        let mut groups: Vec<_> = groups.into_iter().collect();
        groups.sort_by_key(|group| std::cmp::Reverse(get_min_len(group)));
        Self(groups)
    }

    pub fn from_regex(hir: &Hir) -> Self {
        Self::from_groups(extract_required(hir))
    }

    pub fn may_match(&self, text: &Text) -> bool {
        let is_present = |needle: &Needle| {
            needle
                .get_haystack(text)
                .is_none_or(|haystack| memmem::find(haystack, &needle.bytes).is_some())
        };
        self.0.iter().all(|group| group.iter().any(is_present))
    }

    /// The first group, if all its needles have at least [`MIN_SELECTIVE_LEN`] bytes.
    pub fn get_selective_group(&self) -> Option<&[Needle]> {
        self.0.first().map(Vec::as_slice).filter(|group| get_min_len(group) >= MIN_SELECTIVE_LEN)
    }
}

fn get_min_len(group: &[Needle]) -> usize {
    group.iter().map(|needle| needle.bytes.len()).min().unwrap_or(0)
}

fn extract_required(hir: &Hir) -> Vec<Vec<Needle>> {
    match hir.kind() {
        HirKind::Literal(_) | HirKind::Class(_) => extract_from_sequence(std::slice::from_ref(hir)),
        HirKind::Concat(parts) => extract_from_sequence(parts),
        HirKind::Capture(group) => extract_required(&group.sub),
        HirKind::Repetition(repeat) if repeat.min > 0 => extract_required(&repeat.sub),
        HirKind::Alternation(branches) => {
            let find_best_group = |branch| {
                extract_required(branch).into_iter().max_by_key(|group| get_min_len(group))
            };
            let groups: Option<Vec<_>> = branches.iter().map(find_best_group).collect();
            Vec::from_iter(groups.map(|groups| groups.concat()))
        }
        HirKind::Repetition(_) | HirKind::Look(_) | HirKind::Empty => Vec::new(),
    }
}

fn extract_from_sequence(parts: &[Hir]) -> Vec<Vec<Needle>> {
    let mut groups = Vec::new();
    let mut runs = vec![Needle::default()];
    for part in parts {
        let last = runs.len() - 1;
        match part.kind() {
            HirKind::Literal(literal) => runs[last].bytes.extend(&literal.0),
            HirKind::Class(class) => match to_case_folded_letter(class) {
                Some(letter) => {
                    runs[last].bytes.push(letter);
                    runs[last].ignores_case = true;
                }
                None => runs.push(Needle::default()),
            },
            HirKind::Look(_) => {}
            _ => {
                groups.extend(extract_required(part));
                runs.push(Needle::default());
            }
        }
    }
    let runs = runs.iter().filter(|run| !run.bytes.is_empty());
    groups.extend(runs.map(|run| vec![Needle::new(&run.bytes, run.ignores_case)]));
    groups
}

/// The ASCII letter, if `class` is the `(?i)` expansion of one.
fn to_case_folded_letter(class: &Class) -> Option<u8> {
    let Class::Unicode(class) = class else { return None };
    let mut members =
        class.iter().flat_map(|range| range.start()..=range.end()).map(|member| match member {
            '\u{212A}' => 'k',
            '\u{17F}' => 's',
            other => other.to_ascii_lowercase(),
        });
    let letter = members.next().filter(char::is_ascii_lowercase)?;
    members.all(|member| member == letter).then_some(letter as u8)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn extract_best_literals(regex: &str) -> Vec<String> {
        let needles = Needles::from_regex(&regex_syntax::parse(regex).unwrap());
        needles
            .get_selective_group()
            .unwrap_or_default()
            .iter()
            .map(|n| String::from_utf8(n.bytes.clone()).unwrap())
            .collect()
    }

    #[test]
    fn the_longest_required_literal_is_chosen() {
        assert_eq!(extract_best_literals(r"\bimport\s+.*'lodash/fp'"), ["'lodash/fp'"]);
        assert_eq!(extract_best_literals(r"\w+(TODO|FIXME)+:"), ["TODO", "FIXME"]);
        assert_eq!(extract_best_literals(r"(?i)PassKey\s*="), ["passkey"]);
    }

    #[test]
    fn optional_literals_are_not_required() {
        assert!(extract_best_literals(r"(optional)?\d+").is_empty());
        assert!(extract_best_literals(r"literal|\d+").is_empty());
    }
}
