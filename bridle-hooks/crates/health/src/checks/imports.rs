//! `@path` imports that load nothing or load a secret. Most words that start with `@` are not
//! imports but tags, user names or packages.

use std::collections::HashMap;

use bridle_core::classify::detect_language;
use bridle_core::finding::{FindingKind, Severity};
use bridle_core::path::{get_extension, get_parent, resolve_path, to_relative_path};
use bridle_harness::{Document, IgnoreReason, Import, ImportOutcome};

use crate::diagnostic::{Diagnostic, PathLiteral};
use crate::history_index::HistoryIndex;
use crate::location::{create_document_finding, find_span};
use crate::project_state::ProjectState;
use crate::sentence::{SentenceContext, is_placeholder};

const DOCUMENT_EXTENSIONS: [&str; 9] =
    ["md", "mdc", "mdx", "txt", "rst", "json", "toml", "yaml", "yml"];

pub(super) fn check_imports(state: &ProjectState, history: &HistoryIndex) -> Vec<Diagnostic> {
    let documents: HashMap<&str, &Document> =
        state.harness.iter_documents().map(|document| (document.path.as_str(), document)).collect();
    let mut cursor = ("", 1, 0);
    let check_import = |import: &Import| {
        let document = *documents.get(import.from.as_str())?;
        // A file's imports are in source order, so each search resumes at the previous import.
        let (_, line, from) =
            if cursor.0 == document.path && cursor.1 <= import.line { cursor } else { ("", 1, 0) };
        let span = find_span(&document.text[from..], import.line + 1 - line, &import.source_text);
        let start = span.map(|span| from + span.start + 1);
        cursor = start.map_or(cursor, |start| (document.path.as_str(), import.line, start));
        let (severity, detail) = match &import.outcome {
            ImportOutcome::Missing => {
                return check_missing_import(import, start, document, state, history);
            }
            ImportOutcome::Secret(path) => return Some(diagnose_secret(import, document, path)),
            ImportOutcome::Loaded(_)
            | ImportOutcome::Outside
            | ImportOutcome::Ignored(IgnoreReason::Excluded) => {
                return None;
            }
            ImportOutcome::Ignored(reason) => {
                let message = format!("`{}` was not checked: {reason}", import.source_text);
                let kind = FindingKind::UnreadableFile;
                let finding = create_document_finding(
                    kind,
                    Severity::Warning,
                    document,
                    import.line,
                    message,
                );
                return Some(finding.target(&import.source_text).into());
            }
            ImportOutcome::Directory if !import.source_text.ends_with('/') => return None,
            ImportOutcome::Directory => (Severity::Warning, "it is a directory"),
            ImportOutcome::NotText => {
                (Severity::Warning, "Claude Code does not import files with that extension")
            }
            ImportOutcome::TooDeep => (Severity::Warning, "it is more than four imports deep"),
        };
        Some(report_broken_import(import, document, severity, detail))
    };
    let imports = state.harness.imports.iter();
    imports
        .filter(|import| {
            matches!(import.outcome, ImportOutcome::Secret(_))
                || import.source_text.contains(['.', '/'])
                || state.tree.has_file(&import.source_text[1..])
        })
        .filter_map(check_import)
        .collect()
}

fn diagnose_secret(import: &Import, document: &Document, path: &str) -> Diagnostic {
    let message = format!("`{}` imports the secret file {path}", import.source_text);
    create_document_finding(
        FindingKind::SecretImport,
        Severity::Error,
        document,
        import.line,
        message,
    )
    .target(&import.source_text)
    .hint("Remove the `@`. To list the settings, import a template such as `.env.example`.")
    .into()
}

fn report_broken_import(
    import: &Import,
    document: &Document,
    severity: Severity,
    detail: &str,
) -> Diagnostic {
    let message = format!("`{}` imports nothing, since {detail}", import.source_text);
    create_document_finding(FindingKind::BrokenImport, severity, document, import.line, message)
        .target(&import.source_text)
        .into()
}

/// `start` is the byte offset of the import's path in `document`.
fn check_missing_import(
    import: &Import,
    start: Option<usize>,
    document: &Document,
    state: &ProjectState,
    history: &HistoryIndex,
) -> Option<Diagnostic> {
    let written = import.source_text[1..].split('#').next()?;
    let span = start.map(|start| start..start + written.len());
    let from_root = resolve_path("", written).filter(|path| state.tree.has_file(path));
    let starts_in_tree = written
        .split_once('/')
        .is_some_and(|(first, _)| first == "." || state.tree.has_directory(first));
    let is_file = get_extension(written)
        .is_some_and(|extension| DOCUMENT_EXTENSIONS.contains(&extension))
        || starts_in_tree && detect_language(written).is_some();
    let is_example = span
        .as_ref()
        .is_some_and(|span| SentenceContext::from_span(&document.text, span).introduces_example());
    let is_intended = is_file
        && !written.contains(['<', '{', '*', '$'])
        && !(is_example && is_placeholder(written));
    if from_root.is_none() && history.find_removal(&import.path).is_none() && !is_intended {
        return None;
    }
    let base = Some(get_parent(document.canonical_path()).to_owned());
    let literal = span.map(|span| PathLiteral { span, text: written.to_owned(), base });
    let detail = format!("{} does not exist", import.path);
    let mut diagnostic = report_broken_import(import, document, Severity::Error, &detail);
    Some(match from_root {
        Some(target) => {
            // A rule is loaded even without the import, so the impact is lower.
            if state.harness.find_rule(&target).is_some() {
                diagnostic.finding.severity = Severity::Warning;
            }
            let relative_path = to_relative_path(get_parent(document.canonical_path()), &target);
            diagnostic.finding.hint = Some(format!(
                "An import is relative to the importing file: write `@{relative_path}`."
            ));
            diagnostic.with_repair(literal.map(|literal| literal.replace_path(&target, &target)))
        }
        None => diagnostic
            .with_removal(&import.path, literal, history)
            .with_suppressing_path(&import.path),
    })
}
