//! Checking a Write, Edit or NotebookEdit call before it changes the file.

use bridle_core::config;
use bridle_core::project::normalize_path;
use bridle_guards::{Decision, FileOperation};
use bridle_rules::RuleFilter;
use hooks::tool::{self, CellEdit, CellType, Tool};
use saga::prelude::*;
use serde_json::Value;

use super::effects::{read_edited_file, resolve_path};
use super::file_writes::FileWrite;
use super::session_store::{load_removed_fingerprints, save_removed_fingerprints};
use super::{GuardReport, HookContext, config_guard, context, fence, violations};
use crate::services::scan::list_ancestor_directories;

/// The text before and after an edit.
struct TextChange {
    before: Vec<u8>,
    after: String,
}

/// Runs the guards, the fence and the rules on `tool`, if it edits a file.
#[saga]
pub(super) async fn check_edit(context: &HookContext, tool: &Tool) -> GuardReport {
    let Some(requested_path) = tool.edited_file() else { return GuardReport::default() };
    let requested_path = context.guard_context.project.cwd.join(requested_path);
    let file = yield_!(Call(resolve_path(requested_path.clone())));
    let TextChange { before, after } =
        simulate_edit(tool, yield_!(Call(read_edited_file(file.canonical.clone()))));
    let writes = [FileWrite { path: file.canonical.clone(), operation: FileOperation::Edited }];
    let mut report = GuardReport::from_findings(yield_!(fence::check_writes(context, &writes)));
    if context.config.guards.bypass {
        let before = file.exists.then(|| String::from_utf8_lossy(&before));
        let finding =
            bridle_guards::check_hook_file_edit(&file.canonical, before.as_deref(), &after);
        report.findings.extend(finding);
    }
    let requested_path = normalize_path(&requested_path);
    let other_context =
        yield_!(context::load_other_worktree_context(context, &file.canonical, &requested_path));
    let context = other_context.as_ref().unwrap_or(context);
    let guard_context = &context.guard_context;
    let Some(path) = guard_context
        .strip_project_root(&file.canonical)
        .or(guard_context.strip_project_root(&requested_path))
    else {
        return report;
    };
    if path == config::PATH {
        report.findings.extend(config_guard::check_edit(&context.config, &after));
    }
    if !context.config.guards.edits {
        return report;
    }
    let engine =
        yield_!(context::load_engine(context, list_ancestor_directories([path]), RuleFilter::All));
    let mut added = engine.check_edit(path, &before, after.as_bytes());
    let may_move_violation = !added.violations.is_empty() || !added.removed.is_empty();
    let mut save_call = None;
    if let Some(store) = context.store.as_ref().filter(|_| may_move_violation) {
        let mut fingerprints = yield_!(Call(load_removed_fingerprints(store.clone())));
        added.pair_with_removed(&mut fingerprints);
        save_call = Some(save_removed_fingerprints(store.clone(), fingerprints));
    }
    added.violations.extend(engine.check_write(path));
    if let Some(link) =
        guard_context.strip_project_root(&requested_path).filter(|&link| link != path)
    {
        added.violations.extend(engine.check_write(link));
    }
    report.findings.extend(violations::build_findings("edit", added.violations));
    report.findings.extend(violations::check_suppressions(&added.suppressions));
    report.notices.extend(added.unparsed.iter().map(ToString::to_string));
    report.notices.extend(engine.list_known_problems().iter().map(violations::format_problem));
    // A denied edit changes no file, so the stored fingerprints must not change.
    if let Some(call) = save_call.filter(|_| report.get_decision() != Some(Decision::Deny)) {
        report.notices.extend(yield_!(Call(call)).err().map(|error| error.to_string()));
    }
    report
}

fn simulate_edit(tool: &Tool, current: Option<Vec<u8>>) -> TextChange {
    let current = current.unwrap_or_default();
    match tool {
        Tool::Write(write) => TextChange { before: current, after: write.content.clone() },
        Tool::Edit(edit) => replace_text(edit, &String::from_utf8_lossy(&current)),
        Tool::NotebookEdit(edit) => replace_cell(edit, &current),
        _ => TextChange { before: Vec::new(), after: String::new() },
    }
}

/// Claude Code converts the file's line endings to LF before it matches `old_string`.
fn replace_text(edit: &tool::Edit, current: &str) -> TextChange {
    let [current, old, new] =
        [current, &edit.old_string, &edit.new_string].map(|text| text.replace("\r\n", "\n"));
    if old.is_empty() || !current.contains(&old) {
        // Claude Code also has fuzzy matching, so compare only `old_string` with `new_string`.
        return TextChange { before: old.into_bytes(), after: new };
    }
    let after = current.replacen(&old, &new, if edit.replace_all { usize::MAX } else { 1 });
    TextChange { before: current.into_bytes(), after }
}

fn replace_cell(edit: &tool::NotebookEdit, notebook: &[u8]) -> TextChange {
    let notebook: Value = serde_json::from_slice(notebook).unwrap_or_default();
    let cells = notebook["cells"].as_array().map_or(&[][..], Vec::as_slice);
    let cell = edit.cell_id.as_deref().and_then(|id| {
        let find_by_index = || cells.get(id.strip_prefix("cell-")?.parse::<usize>().ok()?);
        cells.iter().find(|cell| cell["id"] == id).or_else(find_by_index)
    });
    let cell = cell.filter(|_| edit.edit_mode != Some(CellEdit::Insert)).unwrap_or(&Value::Null);
    let was_markdown = cell["cell_type"] == "markdown";
    let before: String = match &cell["source"] {
        _ if was_markdown => String::new(),
        Value::Array(lines) => lines.iter().filter_map(Value::as_str).collect(),
        source => source.as_str().unwrap_or_default().to_owned(),
    };
    let is_markdown = edit.cell_type.as_ref().map_or(was_markdown, |it| *it == CellType::Markdown);
    let adds_no_code = is_markdown || edit.edit_mode == Some(CellEdit::Delete);
    let after = if adds_no_code { String::new() } else { edit.new_source.clone() };
    TextChange { before: before.into_bytes(), after }
}
