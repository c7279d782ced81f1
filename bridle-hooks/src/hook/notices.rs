//! Messages that are shown to the user and not sent to the model.

use bridle_core::secret::redact;
use hooks::{Answer, HookEvent};
use saga::prelude::*;

use super::session_store::{SessionStore, increment_counters};

pub(super) fn attach_notices<E: HookEvent>(answer: Answer<E>, notices: &[String]) -> Answer<E> {
    if notices.is_empty() {
        return answer;
    }
    let lines: Vec<String> = notices.iter().map(|notice| format!("bridle: {notice}")).collect();
    answer.with_message(redact(&lines.join("\n")).into_owned())
}

/// Retains the `notices` that this session has not shown yet, or all of them if `store` fails.
#[saga]
pub(super) async fn filter_unreported_notices(
    store: Option<SessionStore>,
    mut notices: Vec<String>,
) -> Vec<String> {
    let Some(store) = store.filter(|_| !notices.is_empty()) else { return notices };
    let mut is_new =
        yield_!(Call(increment_counters(store, notices.clone(), 1))).into_iter().flatten();
    notices.retain(|_| is_new.next().unwrap_or(true));
    notices
}
