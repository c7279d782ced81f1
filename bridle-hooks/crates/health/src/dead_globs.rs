//! Finds the globs in the `paths:` of rules and skills that match no file.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use bridle_core::path::resolve_path;
use bridle_harness::{Document, Harness, Scope, ScopeSet};

use crate::glob::{describe_mistake, get_literal_prefix, split_extension};
use crate::location::{find_span, get_key_line};
use crate::path_index::PathIndex;

/// A glob that matches no file.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct DeadGlob {
    /// The index of the glob's document in `list_scoped_documents`.
    pub document_index: usize,
    pub text: String,
    /// A scope that contains only this glob.
    pub scope: Scope,
    /// The byte range in the document, or `None` if the glob is written with escapes.
    pub span: Option<Range<usize>>,
    pub line: usize,
    /// Whether another glob of the document differs only in its extension.
    pub has_extension_variant: bool,
    /// Whether another glob of the document matches a file, so that the document still loads.
    pub has_live_sibling: bool,
}

/// Returns the documents that have globs, each with the consequence if all its globs are dead.
pub(crate) fn list_scoped_documents(harness: &Harness) -> Vec<(&Document, &Scope, &'static str)> {
    let rules =
        harness.rules.iter().map(|rule| (&rule.document, &rule.scope, "the rule never loads"));
    let skills = harness
        .skills
        .iter()
        .map(|skill| (&skill.document, &skill.scope, "Claude is never offered the skill"));
    rules.chain(skills).filter(|(_, scope, _)| scope.has_globs()).collect()
}

/// Returns the globs of `harness` that match no file in `tree`.
pub(crate) fn find_dead_globs(harness: &Harness, tree: &PathIndex) -> Vec<DeadGlob> {
    let documents = list_scoped_documents(harness).into_iter().enumerate();
    let mut globs: Vec<_> = documents
        .flat_map(|(document_index, (document, scope, _))| {
            locate_globs(document_index, document, scope)
        })
        .collect();
    globs.retain(|glob| !glob.text.starts_with('!'));
    let matches = find_first_matches(globs.iter().map(|glob| &glob.scope), tree.files());
    let (live, dead): (Vec<_>, Vec<_>) = (globs.into_iter().zip(matches))
        .partition(|(glob, file)| file.is_some() || glob.is_opaque(tree));
    let live_documents: HashSet<usize> = live.iter().map(|(glob, _)| glob.document_index).collect();
    (dead.into_iter())
        .map(|(glob, _)| DeadGlob {
            has_live_sibling: live_documents.contains(&glob.document_index),
            ..glob
        })
        .collect()
}

/// Locates every glob of `document`. Each search starts after the previous glob, so that a glob is
/// not confused with a substring of an earlier one.
fn locate_globs(document_index: usize, document: &Document, scope: &Scope) -> Vec<DeadGlob> {
    /// The maximum number of bytes between two globs.
    const MAX_GAP_BYTES: usize = 4096;
    let (text, globs) = (document.text.as_str(), scope.globs());
    let mut extensions = HashMap::<&str, HashSet<&str>>::new();
    for (prefix, extension) in globs.iter().filter_map(|glob| split_extension(glob)) {
        extensions.entry(prefix).or_default().insert(extension);
    }
    let mut line = get_key_line(document, "paths");
    let mut cursor = find_span(text, line, "paths").map_or(0, |key| key.end);
    let locate_glob = |glob: &String| {
        let window = &text[cursor..text.floor_char_boundary(cursor + MAX_GAP_BYTES + glob.len())];
        let span =
            window.find(glob.as_str()).map(|offset| cursor + offset..cursor + offset + glob.len());
        if let Some(span) = &span {
            line += text[cursor..span.start].matches('\n').count();
            cursor = span.end;
        }
        DeadGlob {
            document_index,
            text: glob.clone(),
            scope: scope.with_globs([glob]),
            span,
            line,
            has_extension_variant: split_extension(glob)
                .is_some_and(|(prefix, _)| extensions[prefix].len() > 1),
            has_live_sibling: false,
        }
    };
    globs.iter().map(locate_glob).collect()
}

/// For each of `scopes`, returns the first of `files` that it matches.
pub(crate) fn find_first_matches<'a, 'f>(
    scopes: impl Iterator<Item = &'a Scope>,
    files: impl IntoIterator<Item = &'f String>,
) -> Vec<Option<&'f str>> {
    let scopes: Vec<_> = scopes.collect();
    // `web/**` matches at any depth, so a rule in `.claude/rules/web/` would make it live.
    let is_for_rules =
        |glob: &String| [".claude", "rules", "md"].iter().any(|word| glob.contains(word));
    let (set, mut matches) = (ScopeSet::new(scopes.iter().copied()), vec![None; scopes.len()]);
    for file in files.into_iter().take_while(|_| !scopes.is_empty()) {
        let is_eligible = |index: &usize| {
            !file.contains(".claude/rules/") || scopes[*index].globs().iter().any(is_for_rules)
        };
        let covering = set.find_matching(file, |index| matches[index].is_none());
        for index in covering.filter(is_eligible).collect::<Vec<_>>() {
            matches[index] = Some(file.as_str());
        }
    }
    matches
}

impl DeadGlob {
    /// Returns the glob's literal prefix as a path relative to the project root.
    pub fn resolve_prefix(&self) -> Option<String> {
        resolve_path(self.scope.base(), get_literal_prefix(&self.text))
    }

    /// Whether the glob is below a submodule or a symlink, whose contents git does not list.
    fn is_opaque(&self, tree: &PathIndex) -> bool {
        let prefix = self.resolve_prefix().unwrap_or_default() + "/";
        describe_mistake(&self.text).is_none() && tree.find_opaque_ancestor(&prefix).is_some()
    }
}
