//! The saga that applies a plan.

use bridle_core::error::Result;
use saga::prelude::*;

use super::write::{read_file_states, write_files};
use super::{Plan, PlanResult};
use crate::io::prompt::ask;
use crate::services::context::Context;

/// Reads the affected files, prompts for conflicts and additions, and performs the approved writes.
/// A dry run neither prompts nor writes.
#[saga]
pub async fn apply_plan(cx: &Context, plan: Plan) -> Result<PlanResult> {
    let root = &cx.project.root;
    let states = yield_!(Call(read_file_states(root.clone(), plan.list_paths())));
    let pending = plan.compare_with_files(states, &cx.approvals);
    let questions = pending.build_questions();
    let answers = if questions.is_empty() || cx.dry_run {
        Vec::new()
    } else {
        yield_!(Call(ask(questions)))?
    };
    let (writes, result) = pending.resolve_answers(&answers, cx.dry_run);
    if !writes.is_empty() && !cx.dry_run {
        yield_!(Call(write_files(root.clone(), writes)))?;
    }
    Ok(result)
}
