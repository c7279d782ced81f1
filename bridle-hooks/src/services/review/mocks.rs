//! Mocks for the unit tests of the review commands.

use std::sync::mpsc;

use bridle_core::change_set::ChangeSet;
use bridle_core::error::{Exit, Result};
use bridle_core::report::Report;
use bridle_harness::Harness;
use saga::test::Mocks;
use saga::{Effect, NoState};
use serde_json::{Value, json};

use super::ReviewChunks;
use super::source::{count_lines, read_diff};
use crate::io::change_set::read_change_set;
use crate::io::files::load_config;
use crate::io::harness::load_harness_with;
use crate::io::output::print_report;
use crate::services::agent::run_agents;
use crate::services::agent::task::{Failure, Task};

/// Mocks a project with the `harness` files and a new ten-line `a.rs`. `answer_task` supplies each
/// agent's result.
pub fn mock_review(
    harness: &[(&str, &str)],
    answer_task: fn(&Task) -> Result<Value, Failure>,
) -> Mocks {
    let harness = Harness::from_files(harness.iter().copied());
    let mut chunks = ReviewChunks::default();
    chunks.add_change("a.rs", "new", "@@ -0,0 +1 @@\n+fn a() {}\n");
    Mocks::new()
        .on_any(|_: &load_config| Ok(None))
        .on_any(|_: &read_change_set| Ok(ChangeSet::new(None, Vec::new(), vec!["a.rs".into()])))
        .on_any(move |_: &read_diff| Ok(chunks.clone()))
        .on_any(move |_: &load_harness_with| harness.clone())
        .on_any(move |call: &run_agents| Ok(call.tasks.iter().map(answer_task).collect()))
        .on_any(|_: &count_lines| [("a.rs".to_owned(), 10)].into())
}

/// Builds an agent output with a finding in `a.rs` for each `(severity, line, message)`.
pub fn build_review_output(findings: &[(&str, usize, &str)]) -> Value {
    let to_json = |(severity, line, message): &_| {
        json!({
            "severity": severity,
            "file": "a.rs",
            "line": line,
            "message": message,
        })
    };
    json!({ "findings": findings.iter().map(to_json).collect::<Vec<_>>() })
}

/// Runs `command` against `mocks`, and returns its exit status and the printed report.
#[track_caller]
pub fn capture_report(
    mocks: Mocks,
    command: impl Effect<NoState, Output = Result<Exit>>,
) -> (Exit, Report) {
    let (sender, receiver) = mpsc::channel();
    let mocks = mocks.on_any(move |call: &print_report| {
        sender.send(call.report.clone()).unwrap();
        Ok(())
    });
    (mocks.run(command).unwrap().unwrap(), receiver.try_recv().unwrap())
}
