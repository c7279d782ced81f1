//! Combines repairs into one fix per file.
//!
//! Instruction files and settings values belong to the user and are never edited. Their findings
//! only have a hint.

use std::collections::BTreeMap;

use super::source::is_instruction_file;
use crate::diagnostic::{Diagnostic, Repair};
use crate::project_state::ProjectState;

/// The combined repairs for one file.
#[derive(Debug, Clone, PartialEq)]
pub struct FileFix {
    /// The path relative to the project root.
    pub path: String,
    /// The current text.
    pub before: String,
    /// The change to apply.
    pub operation: FixOperation,
    /// The indices of the diagnostics that the change resolves.
    pub resolved: Vec<usize>,
}

/// The change that a [`FileFix`] makes.
#[derive(Debug, Clone, PartialEq)]
pub enum FixOperation {
    /// Replaces the file's text.
    Rewrite(String),
    /// Moves the file to this path.
    Move(String),
}

/// Returns one fix for each file that has repairs. A move takes precedence over text edits.
pub fn build_fixes(state: &ProjectState, diagnostics: &[Diagnostic]) -> Vec<FileFix> {
    let mut by_file = BTreeMap::<&str, Vec<(usize, &Repair)>>::new();
    for (index, Diagnostic { finding, repair, .. }) in diagnostics.iter().enumerate() {
        if let Some(repair) = repair.as_ref().filter(|_| !is_instruction_file(&finding.file)) {
            by_file.entry(&finding.file).or_default().push((index, repair));
        }
    }
    let build_fix = |(path, repairs): (&str, Vec<(usize, &Repair)>)| {
        let before = state.find_document(path)?.text.clone();
        let mut edits = Vec::new();
        for (index, repair) in repairs {
            match repair {
                Repair::Replace(span, text) => edits.push((span, text, index)),
                Repair::Move(to) => {
                    let (operation, resolved) = (FixOperation::Move(to.clone()), vec![index]);
                    return Some(FileFix { path: path.into(), before, operation, resolved });
                }
            }
        }
        edits.sort_by_key(|(span, ..)| span.start);
        let (mut after, mut offset, mut resolved) = (String::new(), 0, Vec::new());
        for (span, text, index) in edits {
            // A repair that overlaps the previous one is deferred to the next run.
            let Some(unchanged) = before.get(offset..span.start) else { continue };
            after.extend([unchanged, text]);
            offset = span.end;
            resolved.push(index);
        }
        after.push_str(before.get(offset..)?);
        Some(FileFix {
            path: path.into(),
            before,
            operation: FixOperation::Rewrite(after),
            resolved,
        })
    };
    by_file.into_iter().filter_map(build_fix).collect()
}
