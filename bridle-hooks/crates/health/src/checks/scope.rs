//! Reports the dead globs in the `paths:` of rules and skills.

use bridle_core::finding::{FindingKind, Severity};
use bridle_core::path::resolve_path;

use crate::dead_globs::{DeadGlob, find_first_matches, list_scoped_documents};
use crate::diagnostic::{Diagnostic, PathLiteral, Repair};
use crate::glob::{
    build_sample_path, correct_mistake, describe_mistake, get_literal_prefix, split_extension,
};
use crate::history_index::HistoryIndex;
use crate::location::create_document_finding;
use crate::path_index::PathIndex;
use crate::project_state::ProjectState;

/// Yields the document path and the missing literal prefix of each dead glob, for the history
/// query.
pub fn list_missing_glob_prefixes(state: &ProjectState) -> impl Iterator<Item = (&str, String)> {
    let documents = list_scoped_documents(&state.harness);
    let dead = state.dead_globs.iter();
    let prefixes = dead.filter_map(move |glob| {
        Some((documents[glob.document_index].0.canonical_path(), glob.resolve_prefix()?))
    });
    prefixes.filter(|(_, path)| !state.tree.has_path(path))
}

pub(super) fn check_globs(state: &ProjectState, history: &HistoryIndex) -> Vec<Diagnostic> {
    let (documents, dead) = (list_scoped_documents(&state.harness), &state.dead_globs);
    let corrected_scopes: Vec<_> = dead
        .iter()
        .filter_map(|glob| Some(glob.scope.with_globs([correct_mistake(&glob.text)?])))
        .collect();
    let mut corrected_matches =
        find_first_matches(corrected_scopes.iter(), state.tree.files()).into_iter();
    let last_matches =
        find_first_matches(dead.iter().map(|glob| &glob.scope), history.iter_deleted_files());
    let check_glob = |(glob, last_match): (&DeadGlob, _)| {
        let (document, _, consequence) = documents[glob.document_index];
        let create_finding = |is_error: bool, detail: &str| {
            let mut message = format!("`{}` {detail}", glob.text);
            if !glob.has_live_sibling {
                message += &format!(", so {consequence}");
            }
            let is_error = is_error || !glob.has_live_sibling;
            let severity = if is_error { Severity::Error } else { Severity::Warning };
            create_document_finding(FindingKind::DeadGlob, severity, document, glob.line, message)
                .target(&glob.text)
        };
        let Some(mistake) = describe_mistake(&glob.text) else {
            let diagnostic = create_finding(false, "matches no file").into();
            return glob.attribute_cause(diagnostic, last_match, &state.tree, history);
        };
        let corrected =
            correct_mistake(&glob.text).filter(|_| corrected_matches.next().flatten().is_some());
        let mut finding = create_finding(corrected.is_some(), mistake);
        finding.hint = corrected.as_ref().map(|corrected| format!("Write `{corrected}`."));
        let repair = glob.span.clone().zip(corrected).map(|(span, new)| {
            let is_double_quoted = document.text[..span.start].ends_with('"');
            Repair::Replace(span, if is_double_quoted { new.replace('\\', "\\\\") } else { new })
        });
        Some(Diagnostic::from(finding).with_repair(repair))
    };
    dead.iter().zip(last_matches).filter_map(check_glob).collect()
}

impl DeadGlob {
    /// Attributes `diagnostic` to the removal of the glob's literal prefix or of `last_match`.
    /// Returns `None` if the glob is a harmless extension variant.
    fn attribute_cause(
        &self,
        diagnostic: Diagnostic,
        last_match: Option<&str>,
        tree: &PathIndex,
        history: &HistoryIndex,
    ) -> Option<Diagnostic> {
        let (base, prefix_text, start) =
            (self.scope.base(), get_literal_prefix(&self.text), self.resolve_prefix()?);
        let diagnostic =
            diagnostic.with_suppressing_path(resolve_path(base, &build_sample_path(&self.text))?);
        if history.find_removal(&start).is_some() {
            let offset =
                self.span.as_ref().map(|span| span.start + usize::from(self.text.starts_with('/')));
            let (text, base) = (prefix_text.to_owned(), Some(base.to_owned()));
            let span = offset.map(|offset| offset..offset + prefix_text.len());
            let path_literal = span.map(|span| PathLiteral { span, text, base });
            return Some(diagnostic.with_removal(&start, path_literal, history));
        }
        // Next to a live glob, a glob for another extension is there for completeness, like `.jsx`
        // next to `.js`.
        let is_redundant = self.has_live_sibling
            && split_extension(&self.text).is_some_and(|(prefix, _)| {
                prefix == "**/" || self.has_extension_variant && tree.has_directory(&start)
            });
        match last_match {
            Some(last_match) if is_redundant => Some(
                diagnostic
                    .with_removal(last_match, None, history)
                    .with_suppressing_path(last_match),
            ),
            Some(last_match) => Some(diagnostic.with_removal(last_match, None, history)),
            None => (!is_redundant).then_some(diagnostic),
        }
    }
}
