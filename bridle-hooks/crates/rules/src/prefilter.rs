//! Determines in one pass over a file which checks could match, so that scan time is nearly
//! independent of the number of checks.

use aho_corasick::{AhoCorasick, AhoCorasickKind, Input, MatchKind};

use super::needles::Needle;
use super::text::Text;

#[derive(Debug)]
pub struct Prefilter {
    /// For each check, whether it has no needles and is therefore always a candidate.
    unconditional: Vec<bool>,
    searchers: Vec<LiteralSearcher>,
}

/// Searches for either the case-sensitive or the case-insensitive needles.
#[derive(Debug)]
struct LiteralSearcher {
    automaton: AhoCorasick,
    /// The first needle, which selects the haystack for all of them.
    first: Needle,
    /// For each needle, the checks that require it or a prefix of it, because the searcher reports
    /// only the longest needle at an offset.
    checks_by_needle: Vec<Vec<usize>>,
}

impl Prefilter {
    /// Each element of `checks` lists needles, at least one of which every match contains.
    pub fn new(checks: &[Option<&[Needle]>]) -> Self {
        let mut prefilter = Self {
            unconditional: checks.iter().map(Option::is_none).collect(),
            searchers: Vec::new(),
        };
        for ignores_case in [false, true] {
            let check_needles: Vec<(usize, &Needle)> = (checks.iter().enumerate())
                .flat_map(|(check, needles)| {
                    needles.unwrap_or_default().iter().map(move |needle| (check, needle))
                })
                .filter(|(_, needle)| needle.ignores_case == ignores_case)
                .collect();
            match LiteralSearcher::new(&check_needles) {
                Some(literals) => prefilter.searchers.push(literals),
                None => check_needles
                    .iter()
                    .for_each(|&(check, _)| prefilter.unconditional[check] = true),
            }
        }
        prefilter
    }

    /// For each check, whether it could match in `text`.
    pub fn find_candidates(&self, text: &Text) -> Vec<bool> {
        let mut candidates = self.unconditional.clone();
        for literals in &self.searchers {
            let Some(haystack) = literals.first.get_haystack(text) else {
                return vec![true; candidates.len()];
            };
            let mut from = 0;
            while let Some(found) = literals.automaton.find(Input::new(haystack).range(from..)) {
                literals.checks_by_needle[found.pattern()]
                    .iter()
                    .for_each(|&check| candidates[check] = true);
                from = found.start() + 1;
            }
        }
        candidates
    }
}

impl LiteralSearcher {
    fn new(check_needles: &[(usize, &Needle)]) -> Option<Self> {
        let first = check_needles.first()?.1.clone();
        let mut builder = AhoCorasick::builder();
        builder.match_kind(MatchKind::LeftmostLongest).kind(Some(AhoCorasickKind::DFA));
        let automaton =
            builder.build(check_needles.iter().map(|(_, needle)| &needle.bytes)).ok()?;
        let find_checks = |(_, long): &(usize, &Needle)| {
            let prefixes =
                check_needles.iter().filter(|(_, short)| long.bytes.starts_with(&short.bytes));
            prefixes.map(|&(check, _)| check).collect()
        };
        Some(Self {
            automaton,
            first,
            checks_by_needle: check_needles.iter().map(find_checks).collect(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlapping_and_nested_needles_are_all_found() {
        let needles = ["console", "console.log", "log(", "absent"]
            .map(|word| [Needle::new(word.as_bytes(), false)]);
        let ignores_case = [Needle::new(b"hello", true)];
        let checks: Vec<_> = needles
            .iter()
            .map(|needle| Some(&needle[..]))
            .chain([Some(&ignores_case[..]), None])
            .collect();
        let found = Prefilter::new(&checks).find_candidates(&Text::new("console.log(HELLO)"));
        assert_eq!(found, [true, true, true, false, true, true]);
    }
}
