//! Matches many paths against many scopes.
//!
//! Testing every scope on every path is quadratic. Instead, each path is searched once for the
//! literals of all globs, and a scope is tested only if the path contains every literal of one of
//! its globs.

use std::collections::HashMap;
use std::iter::repeat;

use aho_corasick::AhoCorasick;

use super::{Scope, expand_braces};

/// An index of scopes, each identified by its position in the input.
#[derive(Debug)]
pub struct ScopeSet<'a> {
    scopes: Vec<&'a Scope>,
    /// Searches for the literals. If `None`, every scope is tested.
    finder: Option<AhoCorasick>,
    /// Each glob is indexed by its rarest literal.
    globs_by_literal: Vec<Vec<IndexedGlob>>,
    /// The scopes that have a glob without literals, and are always tested.
    unindexed_scopes: Vec<usize>,
}

#[derive(Debug)]
struct IndexedGlob {
    scope: usize,
    literals: Vec<usize>,
}

impl<'a> ScopeSet<'a> {
    /// Indexes `scopes`.
    pub fn new(scopes: impl IntoIterator<Item = &'a Scope>) -> Self {
        let scopes: Vec<_> = scopes.into_iter().collect();
        let (mut literals, mut ids, mut globs) = (Vec::new(), HashMap::new(), Vec::new());
        for (scope, parts) in scopes
            .iter()
            .enumerate()
            .flat_map(|(index, scope)| repeat(index).zip(extract_literals(scope)))
        {
            let intern_literal = |part: String| {
                *ids.entry(part).or_insert_with_key(|part: &String| {
                    literals.push(part.clone());
                    literals.len() - 1
                })
            };
            globs.push(IndexedGlob {
                scope,
                literals: parts.into_iter().map(intern_literal).collect(),
            });
        }
        let mut use_counts = vec![0_usize; literals.len()];
        globs.iter().flat_map(|glob| &glob.literals).for_each(|part| use_counts[*part] += 1);

        let finder = AhoCorasick::builder().ascii_case_insensitive(true).build(&literals).ok();
        let (mut globs_by_literal, mut unindexed_scopes) =
            (Vec::from_iter(literals.iter().map(|_| Vec::new())), Vec::new());
        for glob in globs {
            match glob
                .literals
                .iter()
                .min_by_key(|part| use_counts[**part])
                .filter(|_| finder.is_some())
            {
                Some(&rarest) => globs_by_literal[rarest].push(glob),
                None => unindexed_scopes.push(glob.scope),
            }
        }
        Self { scopes, finder, globs_by_literal, unindexed_scopes }
    }

    /// The indices of the scopes that match `path` and pass `is_selected`. May repeat an index.
    pub fn find_matching(
        &self,
        path: &str,
        is_selected: impl Fn(usize) -> bool,
    ) -> impl Iterator<Item = usize> {
        let hits = self.finder.iter().flat_map(|finder| finder.find_overlapping_iter(path));
        let found_literals: Vec<usize> = hits.map(|hit| hit.pattern().as_usize()).collect();
        let globs = found_literals.iter().flat_map(|part| &self.globs_by_literal[*part]);
        let complete_globs =
            globs.filter(|glob| glob.literals.iter().all(|part| found_literals.contains(part)));
        let candidates =
            complete_globs.map(|glob| glob.scope).chain(self.unindexed_scopes.iter().copied());
        let candidates: Vec<usize> = candidates.filter(|scope| is_selected(*scope)).collect();
        candidates.into_iter().filter(move |scope| self.scopes[*scope].matches(path))
    }
}

/// For each glob of `scope`, the literals that every matching path contains.
fn extract_literals(scope: &Scope) -> Vec<Vec<String>> {
    let split_literals = |glob: &str| {
        let prefix = glob.split(['{', '[', '\\']).next().unwrap_or_default();
        // The search is case-insensitive only for ASCII.
        let is_separator = |c: char| c == '*' || c == '?' || !c.is_ascii_graphic();
        let parts = prefix.split(is_separator).chain(scope.base().split(is_separator));
        let parts = parts.map(|part| part.trim_matches('/')).filter(|part| !part.is_empty());
        parts.map(str::to_ascii_lowercase).collect()
    };
    if !scope.has_globs() {
        return vec![split_literals("")];
    }
    let globs = scope.globs().iter().flat_map(|glob| expand_braces(glob));
    globs.filter(|glob| !glob.starts_with('!')).map(|glob| split_literals(&glob)).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(8),
            cases: 1000,
            ..ProptestConfig::default()
        })]

        #[test]
        fn index_agrees_with_linear_search(
            globs in vec(vec("!?(a|B|é|/|\\*|\\*\\*/|/\\*\\*|\\?|\\{a,b/a\\}|\\[ab\\]){1,4}", 0..3), 1..4),
            base in "(a/)?",
            path in "([aAbÉ]{1,2}/){0,3}[aAbÉ]{1,2}",
        ) {
            let scopes: Vec<_> = globs.iter().map(|scope| Scope::new(scope).with_base(&base)).collect();
            let expected = (0..scopes.len()).filter(|index| scopes[*index].matches(&path));
            let actual: BTreeSet<_> = ScopeSet::new(&scopes).find_matching(&path, |_| true).collect();
            prop_assert_eq!(actual, expected.collect::<BTreeSet<_>>());
        }
    }
}
