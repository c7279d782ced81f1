//! `--fix`: applies the automatic repairs through a `Plan`.

use bridle_core::error::Result;
use bridle_core::report::format_count;
use bridle_health::{FileFix, FixOperation};
use saga::prelude::*;

use crate::io::prompt::ask;
use crate::io::prompt::question::Question;
use crate::services::context::Context;
use crate::services::plan::execute::apply_plan;
use crate::services::plan::{FileOutcome, FileResult, Plan, PlanResult};

/// Proposes each fix: a rewrite as a diff, and a move as a confirmation prompt.
#[saga]
pub(super) async fn apply_fixes(cx: &Context, fixes: &[FileFix]) -> Result<PlanResult> {
    let (mut plan, mut moves) = (Plan::new(), Vec::new());
    for FileFix { path, before, operation, resolved } in fixes {
        let is_approved = cx.dry_run
            || cx.approvals.accept.iter().any(|id| id == "all")
            || cx.approvals.overwrite.contains(path);
        match operation {
            FixOperation::Rewrite(after) if is_approved => _ = plan.edit_file(path, before, after),
            FixOperation::Rewrite(after) => {
                let reason = format!("it repairs {}", format_count(resolved.len(), "finding"));
                plan.propose_edit(path, before, after, reason);
            }
            FixOperation::Move(to) if is_approved => _ = plan.rename_file(path, before, to),
            FixOperation::Move(to) => moves.push((path, before, to)),
        }
    }
    let format_flag =
        |path: &str| format!("--overwrite {}", shlex::try_quote(path).unwrap_or_default());
    let create_question = |(path, _, to): &(&String, _, _)| {
        Question::confirm(format!("Move {path} to {to}?"), format_flag(path))
    };
    let questions: Vec<Question> = moves.iter().map(create_question).collect();
    let answers = if questions.is_empty() { Vec::new() } else { yield_!(Call(ask(questions)))? };
    let mut declined = Vec::new();
    for ((path, before, to), answer) in moves.into_iter().zip(answers) {
        if answer.is_yes() {
            plan.rename_file(path, before, to);
        } else {
            let reason = format!("it belongs at {to}; approve the move with {}", format_flag(path));
            declined.push(FileResult {
                path: path.clone(),
                outcome: FileOutcome::Skipped(reason),
                diff: None,
            });
        }
    }
    let mut applied = yield_!(apply_plan(cx, plan))?;
    applied.entries.extend(declined);
    Ok(applied)
}
