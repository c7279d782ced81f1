//! Blocks Stop for violations that the agent added without an edit tool, such as with `sed`.

use std::collections::HashMap;

use bridle_core::error::Error;
use bridle_rules::{Engine, UncheckedCause, UncheckedPath, Violation};
use hooks::{Answer, Stop, StopAnswer};
use saga::prelude::*;

use super::notices::{attach_notices, filter_unreported_notices};
use super::session_store::{
    SessionStore, has_snapshot, increment_counters, load_snapshot, save_snapshot,
};
use super::{HookContext, context, turn, violations};
use crate::services::scan::{Scan, scan_since_snapshot, take_snapshot};

/// The maximum number of times that one violation blocks Stop.
const MAX_BLOCKS_PER_VIOLATION: usize = 2;

/// The session store, unless the `stop` guard is disabled.
fn get_store(context: &HookContext) -> Option<&SessionStore> {
    context.store.as_ref().filter(|_| context.config.guards.stop)
}

/// Whether the `stop` guard is enabled and the session has no baseline.
#[saga]
pub(super) async fn is_baseline_missing(context: &HookContext) -> bool {
    match get_store(context) {
        Some(store) => !yield_!(Call(has_snapshot(store.clone()))),
        None => false,
    }
}

fn format_unchecked_notice(error: &Error) -> String {
    format!("{error}. Changes made through the shell are not checked in this turn.")
}

/// Saves the current violations as the baseline. Returns a notice on failure.
#[saga]
pub(super) async fn save_baseline(context: &HookContext, engine: &Engine) -> Option<String> {
    let store = get_store(context).filter(|_| engine.has_file_checks())?.clone();
    let result = match yield_!(Call(take_snapshot(context.get_root().to_owned(), engine.clone()))) {
        Ok(snapshot) => yield_!(Call(save_snapshot(store, snapshot))),
        Err(error) => Err(error),
    };
    result.err().as_ref().map(format_unchecked_notice)
}

#[saga]
pub(super) async fn check_stop(context: &HookContext, stop: &Stop) -> StopAnswer {
    let Some(store) = get_store(context).cloned() else { return Answer::no_opinion() };
    let Some(snapshot) = yield_!(Call(load_snapshot(store.clone()))).transpose() else {
        return Answer::no_opinion();
    };
    let engine = yield_!(context::load_full_engine(context));
    if !engine.has_file_checks() {
        return Answer::no_opinion();
    }
    let scan = match snapshot {
        Ok(snapshot) => {
            yield_!(Call(scan_since_snapshot(context.get_root().to_owned(), engine, snapshot)))
        }
        Err(error) => Err(error),
    };
    let Scan { violations: mut added, unchecked: items, .. } = match scan {
        Ok(scan) => scan,
        Err(error) => {
            return attach_notices(Answer::no_opinion(), &[format_unchecked_notice(&error)]);
        }
    };
    added.retain(Violation::is_blocking);
    // These causes do not depend on what the turn changed, so each is reported once per session.
    let (persistent, current): (Vec<_>, Vec<_>) = (items.into_iter()).partition(|item| {
        matches!(item.cause, UncheckedCause::Oversized | UncheckedCause::SubmoduleNotInitialized)
    });
    let persistent = UncheckedPath::format_lines(&persistent);
    let mut notices = yield_!(filter_unreported_notices(Some(store.clone()), persistent));
    notices.extend(UncheckedPath::format_lines(&current));
    if added.is_empty() {
        return attach_notices(Answer::no_opinion(), &notices);
    }
    let list = violations::format_list(&added);
    if yield_!(turn::was_read_only_turn(store.clone(), stop)) {
        notices.push(format!("These violations appeared during a read-only turn:\n{list}"));
        return attach_notices(Answer::no_opinion(), &notices);
    }
    // If the counters cannot be stored, allow Stop, because blocking could repeat forever.
    let is_below_limit = yield_!(Call(increment_counters(
        store,
        build_counter_keys(&added),
        MAX_BLOCKS_PER_VIOLATION
    )))
    .unwrap_or_default();
    if !is_below_limit.contains(&true) {
        notices.push(format!("The agent stopped with these violations unfixed:\n{list}"));
        return attach_notices(Answer::no_opinion(), &notices);
    }
    let answer = Answer::block(format!(
        "bridle (stop): These violations of the project's rules appeared during this turn.\n\
         {list}\n\
         Fix those that your edits or commands made; the rules are in {}. bridle cannot detect who \
         wrote a line, so if one is the user's own work, leave it unchanged and report that.",
        violations::format_rule_files(&added)
    ));
    attach_notices(answer, &notices)
}

/// A counter key for each violation that is independent of its line number. Violations with the
/// same fingerprint are numbered.
fn build_counter_keys(violations: &[Violation]) -> Vec<String> {
    let mut counts = HashMap::<u64, usize>::new();
    let build_key = |violation: &Violation| {
        let count = counts.entry(violation.fingerprint_key()).or_default();
        *count += 1;
        format!("{}#{count}", violation.fingerprint_key())
    };
    violations.iter().map(build_key).collect()
}
