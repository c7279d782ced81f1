//! Hook scripts that are missing, not executable, or referenced by a relative path.
//!
//! Hooks are read from the settings and from the frontmatter of agents, skills and commands. The
//! status line command is checked as a hook.

mod command;

use std::collections::BTreeSet;

use bridle_core::finding::{Finding, FindingKind, Severity};
use bridle_core::path::get_file_name;
use bridle_core::text::get_line_number;
use bridle_harness::{Document, Harness};
use hooks::settings::{Registered, Settings};
use serde_json::json;

use self::command::HookScript;
use crate::diagnostic::Diagnostic;
use crate::history_index::HistoryIndex;
use crate::location::{create_document_finding, find_span, get_key_line};
use crate::project_state::ProjectState;

/// A script and the hook that runs it.
struct ScriptUsage<'a> {
    document: &'a Document,
    line: usize,
    /// The hook's name for messages, such as `Stop hook`.
    hook: String,
    script: HookScript,
}

impl ScriptUsage<'_> {
    fn create_finding(&self, kind: FindingKind, severity: Severity, detail: &str) -> Finding {
        let message = format!("the {} {detail}", self.hook);
        create_document_finding(kind, severity, self.document, self.line, message)
            .target(&self.script.source_text)
    }
}

pub(super) fn check_missing_scripts(
    state: &ProjectState,
    history: &HistoryIndex,
) -> Vec<Diagnostic> {
    let missing =
        list_script_usages(&state.harness).filter(|usage| !state.tree.has_path(&usage.script.path));
    let create_diagnostic = |usage: ScriptUsage| {
        let path = &usage.script.path;
        let detail = format!("runs `{path}`, which does not exist");
        let finding =
            usage.create_finding(FindingKind::MissingHookScript, Severity::Error, &detail);
        Diagnostic::from(finding).with_removal(path, None, history).with_suppressing_path(path)
    };
    missing.map(create_diagnostic).collect()
}

pub(super) fn check_relative_paths(state: &ProjectState) -> Vec<Diagnostic> {
    let is_relative =
        |usage: &ScriptUsage| usage.script.is_relative && state.tree.has_path(&usage.script.path);
    let create_diagnostic = |usage: ScriptUsage| {
        let HookScript { source_text, path, .. } = &usage.script;
        let detail = format!("will not find `{source_text}` after Claude changes directory");
        let finding =
            usage.create_finding(FindingKind::RelativeHookPath, Severity::Warning, &detail);
        finding.hint(format!("Use an absolute path: \"${{CLAUDE_PROJECT_DIR}}/{path}\".")).into()
    };
    list_script_usages(&state.harness).filter(is_relative).map(create_diagnostic).collect()
}

/// Returns the files that hooks execute without an interpreter.
pub fn list_hook_programs(state: &ProjectState) -> BTreeSet<String> {
    list_script_usages(&state.harness)
        .filter(|usage| usage.script.is_program)
        .map(|usage| usage.script.path)
        .collect()
}

pub(super) fn check_execute_permissions(
    state: &ProjectState,
    not_executable: &BTreeSet<String>,
) -> Vec<Diagnostic> {
    let is_affected = |usage: &ScriptUsage| {
        usage.script.is_program && not_executable.contains(&usage.script.path)
    };
    let create_diagnostic = |usage: ScriptUsage| {
        let detail = format!("never runs, since `{}` is not executable", usage.script.path);
        let finding =
            usage.create_finding(FindingKind::HookNotExecutable, Severity::Error, &detail);
        let path = shlex::try_quote(&usage.script.path).unwrap_or_default();
        finding.hint(format!("Run `chmod +x -- {path}` and commit it.")).into()
    };
    list_script_usages(&state.harness).filter(is_affected).map(create_diagnostic).collect()
}

fn list_script_usages(harness: &Harness) -> impl Iterator<Item = ScriptUsage<'_>> {
    // A sub-package's skill may assume a session that starts in that package.
    let workflows =
        harness.iter_workflows().filter(|document| document.path.starts_with(".claude/"));
    harness.settings.iter().flat_map(scan_settings).chain(workflows.flat_map(scan_frontmatter))
}

fn scan_settings(document: &Document) -> Vec<ScriptUsage<'_>> {
    let Ok(settings) = Settings::parse(document.text.as_str()) else { return Vec::new() };
    let mut usages: Vec<_> =
        settings.handlers().iter().flat_map(|handler| scan_handler(document, handler)).collect();
    let status = settings.value()["statusLine"]["command"].as_str().unwrap_or_default();
    for script in command::find_scripts(status) {
        let line = settings.line_of(&["statusLine", "command"]).unwrap_or(1);
        // Only hooks are known to run in Claude's current directory.
        let script = HookScript { is_relative: false, ..script };
        usages.push(ScriptUsage { document, line, hook: "status line".into(), script });
    }
    usages
}

fn scan_frontmatter(document: &Document) -> Vec<ScriptUsage<'_>> {
    let Some(hooks) = document.frontmatter.get("hooks") else { return Vec::new() };
    let handlers =
        Settings::parse(json!({ "hooks": hooks }).to_string()).map(|parsed| parsed.handlers());
    let key_line = get_key_line(document, "hooks");
    let set_line = |usage: ScriptUsage<'_>| {
        let span = find_span(&document.text, key_line, get_file_name(&usage.script.source_text));
        let line = span.map_or(key_line, |span| get_line_number(&document.text, span.start));
        ScriptUsage { document, line, hook: usage.hook, script: usage.script }
    };
    handlers
        .iter()
        .flatten()
        .flat_map(|handler| scan_handler(document, handler))
        .map(set_line)
        .collect()
}

fn scan_handler<'a>(document: &'a Document, handler: &Registered) -> Vec<ScriptUsage<'a>> {
    let program = handler.command().unwrap_or_default();
    let scripts = match handler.args() {
        Some(args) => {
            command::find_scripts(&command::join_words([program].into_iter().chain(args)))
        }
        None => command::find_scripts(program),
    };
    let hook = format!("{} hook", handler.event);
    let create_usage =
        |script| ScriptUsage { document, line: handler.line, hook: hook.clone(), script };
    scripts.into_iter().map(create_usage).collect()
}
