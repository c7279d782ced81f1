//! The saga that drafts, previews and writes lessons.
//!
//! All drafts and prompts precede the single write. The relay reruns a command for each round of
//! answers, and an earlier write would change the prompts of the later rounds.

use bridle_core::error::{Error, ErrorKind, Exit, Result};
use bridle_core::report::{Page, Report, Style};
use bridle_harness::Rule;
use bridle_rules::{Check, Engine, Level};
use saga::prelude::*;
use serde_json::{Value, json};

use super::draft::{Draft, RejectedDraft};
use super::feedback::{Feedback, find_unused_name};
use super::lesson::{Lesson, combine_revisions};
use super::preview::{MatchSummary, Preview};
use crate::io::output::print_notice;
use crate::io::prompt::ask;
use crate::services::agent::run::run_tasks;
use crate::services::authoring::{Coverage, validate_entry};
use crate::services::context::{Context, PromptMode};
use crate::services::plan::Plan;
use crate::services::plan::execute::apply_plan;
use crate::services::scan::scan_tree;

/// The maximum number of drafts for one lesson.
const MAX_DRAFTS: usize = 3;

/// Drafts, validates, previews and writes one lesson per item of `feedback`. A failed lesson does
/// not affect the others, and is returned as an error only if it is the only one.
#[saga]
pub async fn write_lessons(
    cx: &Context,
    feedback: &[Feedback],
    rules: &[Rule],
    files: &[String],
) -> Result<(Report, Exit)> {
    let (mut notes, mut exit, mut previews) = (Page::new(), Exit::Success, Vec::new());
    for lesson in yield_!(draft_lessons(cx, feedback, rules, files, &mut notes))? {
        match lesson {
            Ok(lesson) => {
                let lesson = resolve_scope_conflict(lesson, &previews, rules)?;
                previews.push(yield_!(build_preview(cx, lesson, rules, files))?);
            }
            Err(error) if feedback.len() == 1 => return Err(error),
            Err(error) => {
                notes.line(Style::Failure.apply_to(format!("Skipped one lesson: {error}")));
                exit = Exit::Failed;
            }
        }
    }

    // The user needs to know why a lesson has no check before confirming the write.
    if cx.is_interactive() && notes != Page::new() {
        yield_!(Call(print_notice(std::mem::take(&mut notes))));
    }

    let changes: Vec<_> =
        previews.iter().filter(|preview| !preview.revision.is_unchanged()).collect();
    let mut approved: Vec<&Lesson> = changes.iter().map(|preview| &preview.lesson).collect();
    if !cx.dry_run && !changes.is_empty() {
        let questions = changes.iter().map(|preview| preview.to_question()).collect();
        let mut answers = yield_!(Call(ask(questions)))?.into_iter();
        approved.retain(|_| answers.next().is_some_and(|answer| answer.is_yes()));
    }

    let mut plan = Plan::new();
    for revision in combine_revisions(&approved, rules)? {
        match &revision.before {
            Some(before) => plan.edit_file(&revision.after.path, before, &revision.after.text),
            None => plan.create_file(&revision.after.path, &revision.after.text),
        };
    }
    let applied = yield_!(apply_plan(cx, plan))?.require_complete()?;

    let mut page = Page::new();
    for preview in &previews {
        if preview.revision.is_unchanged() {
            page.line(format!("{} already contains this lesson.", preview.revision.after.path));
        } else if !cx.is_interactive() && !cx.dry_run {
            page.diff(&preview.format_diff())
                .blank_line()
                .append(preview.render_evidence())
                .blank_line();
        }
    }
    page.append(applied.render_page()).blank_line();
    for preview in changes.iter().filter(|_| cx.dry_run) {
        page.append(preview.render_evidence()).blank_line();
    }
    if approved.len() < changes.len() {
        let hint = if cx.prompt_mode == PromptMode::NonInteractive {
            " Pass --yes to write it."
        } else {
            ""
        };
        let status =
            if approved.is_empty() { "Nothing was written." } else { "The rest was not written." };
        page.line(Style::Warning.apply_to(format!("{status}{hint}")));
    }
    if let Some(entry) =
        approved.iter().find_map(|lesson| lesson.entry.as_ref()).filter(|_| !cx.dry_run)
    {
        let verb = if entry.severity == Level::Error { "enforces" } else { "warns of" };
        page.line(format!("From the next edit on, the plugin's hook {verb} it."));
        page.line(
            Style::Dim
                .apply_to("If you have not installed the plugin yet: `bridle install-plugin`."),
        );
    }
    page.append(notes);

    let is_written = |preview: &Preview| {
        !cx.dry_run && approved.iter().any(|lesson| std::ptr::eq(*lesson, &preview.lesson))
    };
    let lessons: Vec<Value> =
        previews.iter().map(|preview| serialize_preview(preview, is_written(preview))).collect();
    Ok((Report { page, ..applied.build_report(Page::new()) }.with_data("lessons", lessons), exit))
}

/// Renames the new rule of `lesson` if one of `previews` creates the same file with another scope.
fn resolve_scope_conflict(
    mut lesson: Lesson,
    previews: &[Preview],
    rules: &[Rule],
) -> Result<Lesson> {
    let rule = lesson.build_revision(rules)?.after;
    let has_conflict = |name: &str| {
        let mut planned = previews.iter().map(|preview| &preview.revision.after);
        planned.any(|other| other.name == name && other.scope != rule.scope)
    };
    if Rule::find(rules, &lesson.rule).is_none() && has_conflict(&rule.name) {
        let is_used = |name: &str| has_conflict(name) || Rule::find(rules, name).is_some();
        lesson.rule = find_unused_name(&rule.name, is_used);
    }
    Ok(lesson)
}

fn serialize_preview(preview: &Preview, is_written: bool) -> Value {
    let rule = &preview.revision.after;
    json!({
        "rule": rule.name,
        "path": rule.path,
        "paths": rule.scope.globs(),
        "dead_globs": preview.unmatched_globs,
        "prose": preview.lesson.prose,
        "enforce": preview.lesson.entry.as_ref().map(|entry| entry.to_value()),
        "matches": preview.matches,
        "diff": preview.format_diff(),
        "written": is_written,
    })
}

/// Returns one lesson per item of `feedback`. An invalid draft is requested again with its
/// validation errors, up to `MAX_DRAFTS` times.
#[saga]
async fn draft_lessons(
    cx: &Context,
    feedback: &[Feedback],
    rules: &[Rule],
    files: &[String],
    notes: &mut Page,
) -> Result<Vec<Result<Lesson>>> {
    let mut results: Vec<_> =
        feedback.iter().map(|item| (!item.needs_draft()).then(|| item.to_lesson(rules))).collect();
    let mut rejected: Vec<Vec<RejectedDraft>> = vec![Vec::new(); feedback.len()];
    for _ in 0..MAX_DRAFTS {
        let pending: Vec<usize> =
            (0..feedback.len()).filter(|&index| results[index].is_none()).collect();
        if pending.is_empty() {
            break;
        }
        let tasks = pending
            .iter()
            .map(|&index| feedback[index].build_draft_task(rules, &rejected[index]))
            .collect();
        let drafts = yield_!(run_tasks::<Draft>(cx.clone(), tasks))?;
        for (index, draft) in pending.into_iter().zip(drafts) {
            match draft.map(|draft| feedback[index].validate_draft(draft, rules, files)) {
                Ok(Ok(lesson)) => results[index] = Some(Ok(lesson)),
                Ok(Err(invalid_draft)) => rejected[index].push(*invalid_draft),
                Err(failure) if failure.is_skipped() => {
                    let flags = "--pattern, --code, --command or --protect";
                    notes.line(Style::Warning.apply_to(format!(
                        "No check was drafted: {failure}. To specify one, pass {flags}."
                    )));
                    results[index] = Some(feedback[index].to_lesson(rules));
                }
                Err(failure) => results[index] = Some(Err(build_draft_error(failure))),
            }
        }
    }
    let build_exhausted_error = |rejected: &[RejectedDraft]| {
        let errors = rejected.last().map(|last| last.errors.join("; ")).unwrap_or_default();
        Err(build_draft_error(format!(
            "{MAX_DRAFTS} drafts failed validation; last error: {errors}"
        )))
    };
    Ok(results
        .into_iter()
        .zip(rejected)
        .map(|(lesson, rejected)| lesson.unwrap_or_else(|| build_exhausted_error(&rejected)))
        .collect())
}

fn build_draft_error(reason: impl std::fmt::Display) -> Error {
    Error::new(
        ErrorKind::External,
        format!("the lesson was not drafted: {reason}"),
        "Nothing was written. Try again, specify the check with --pattern or --code, or pass \
         --no-agent to save only the text.",
    )
}

#[saga]
async fn build_preview(
    cx: &Context,
    lesson: Lesson,
    rules: &[Rule],
    files: &[String],
) -> Result<Preview> {
    let revision = lesson.build_revision(rules)?;
    let mut matches = None;
    if let Some(entry) = &lesson.entry {
        validate_entry(entry, &revision.after.scope, files)?;
        let engine = Engine::from_entry(&revision.after.name, &revision.after.scope, entry.clone());
        matches = match entry.check {
            Check::Command(_) => None,
            Check::Protect(_) => Some(MatchSummary::from_files(
                files.iter().filter(|file| !engine.check_write(file).is_empty()),
            )),
            Check::Pattern(_) | Check::Code(_) => {
                let scan = yield_!(Call(scan_tree(cx.project.root.clone(), engine, Vec::new())))?;
                Some(MatchSummary::from_violations(&scan.violations))
            }
        };
    }
    let unmatched_globs = Coverage::from_files(&revision.after.scope, files)
        .find_unmatched_globs()
        .map(str::to_owned)
        .collect();
    Ok(Preview { lesson, revision, matches, unmatched_globs })
}
