//! Runs the selected checks and applies the rules to the change set.

use bridle_core::config::CheckKind;
use bridle_core::error::Result;
use bridle_core::finding::{Finding, Severity};
use bridle_rules::{Engine, UncheckedPath};
use saga::prelude::*;

use super::process::run_check;
use super::selection::{CheckOptions, Selection, select_checks};
use super::store::{load_passed_checks, read_tree, record_run};
use super::summary::{CheckResult, Outcome, Summary};
use crate::io::harness::load_harness;
use crate::services::context::Context;
use crate::services::scan::scan_since;

/// A large monorepo has hundreds of lints and type-checks, and each may use a gigabyte of memory.
const MAX_CONCURRENT_CHECKS: usize = 8;

/// Runs the checks and records the results for the working tree. It prints only progress.
#[saga]
pub async fn run_checks(cx: &Context, options: &CheckOptions) -> Result<Summary> {
    let project = &cx.project;
    // The tree is read first, so that any later edit is detected.
    let initial_tree = yield_!(Call(read_tree(project.clone())))?;
    let mut selection = yield_!(select_checks(cx, options))?;
    let (rule_findings, unchecked) = yield_!(apply_rules(cx, selection.base_commit.clone()))?;

    if options.reuse_results {
        let passed = yield_!(Call(load_passed_checks(project.clone())));
        for (check, outcome) in &mut selection.checks {
            if passed.contains(check) {
                outcome.get_or_insert(Outcome::Passed);
            }
        }
    }

    let (tests, static_checks): (Vec<_>, Vec<_>) =
        selection.list_pending().partition(|check| check.kind == CheckKind::Test);
    let mut results = Vec::new();
    // Tests may share a database or a port, so they run sequentially.
    for (checks, limit) in [(static_checks, MAX_CONCURRENT_CHECKS), (tests, 1)] {
        let sagas: Vec<_> =
            checks.into_iter().map(|check| run_check(project, check, options.timeout)).collect();
        results.extend(yield_!(TryAll(sagas).limit(limit))?);
    }

    let Selection { checks, is_detected: detected, mut findings, .. } = selection;
    findings.extend(rule_findings);
    let checks = checks.into_iter().filter_map(|(check, outcome)| match outcome {
        Some(outcome) => Some(CheckResult::new(check, outcome)),
        None => results.iter().find(|result| result.check == check).cloned(),
    });
    let checks = checks.collect();
    let mut summary = Summary { checks, findings, unchecked, detected, modified_files: Vec::new() };
    if let Some(tree) = initial_tree {
        summary.modified_files = yield_!(Call(record_run(project.clone(), tree, summary.clone())))?;
    }
    Ok(summary)
}

/// Returns the findings for new violations and invalid rules, and the files that were not checked.
#[saga]
async fn apply_rules(
    cx: &Context,
    base_commit: String,
) -> Result<(Vec<Finding>, Vec<UncheckedPath>)> {
    let root = &cx.project.root;
    let engine = Engine::new(&yield_!(Call(load_harness(root.clone()))).into_rules_to_enforce());
    let scan = yield_!(Call(scan_since(root.clone(), engine.clone(), base_commit)))?;
    let mut findings: Vec<_> = scan.violations.iter().map(|it| it.to_finding()).collect();
    findings.extend(scan.unchecked.iter().map(UncheckedPath::to_finding));
    // An invalid rule is only a warning, so that it does not block every commit.
    let to_warning = |finding| Finding { severity: Severity::Warning, ..finding };
    findings.extend(
        engine.list_known_problems().iter().map(|problem| to_warning(problem.to_finding())),
    );
    Ok((findings, scan.unchecked))
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use bridle_core::change_set::ChangeSet;
    use bridle_core::config::{Check, Config};
    use bridle_core::error::Exit;
    use saga::io::{Command, Output};
    use saga::test::Mocks;
    use saga::{NoState, Run, Trace};

    use super::*;
    use crate::io::change_set::read_change_set;
    use crate::io::files::load_config;
    use crate::services::checks::Status;
    use crate::services::checks::mocks::mock_check_effects;
    use crate::services::checks::process::remove_status_directory;

    /// Each check is a kind, a command and a path pattern. It passes after 10 s.
    fn create_mocks(checks: &[(CheckKind, &str, &str)]) -> Mocks {
        let create_check = |&(kind, run, pattern): &(CheckKind, &str, &str)| Check {
            kind,
            run: run.into(),
            dir: None,
            paths: vec![pattern.into()],
        };
        let config =
            Config { checks: checks.iter().map(create_check).collect(), ..Config::default() };
        let changes = ChangeSet::new(None, vec![], vec!["api/a.py".into()]);
        mock_check_effects(Mocks::new())
            .sequence::<load_config>([Ok(Some(config))])
            .sequence::<read_change_set>([Ok(changes)])
            .on_any(|_: &Command| Ok(Output::ok("")))
            .taking(Duration::from_secs(10))
    }

    fn run_with_mocks(mocks: Mocks) -> Run<NoState, Result<Summary>> {
        mocks.run(run_checks(&Context::for_test("/p"), &CheckOptions::default()))
    }

    fn list_start_times(trace: &Trace, name: &str) -> Vec<u64> {
        let effects = trace.entries().iter().map(|entry| &entry.started);
        effects.filter(|effect| effect.name == name).map(|effect| effect.at.as_secs()).collect()
    }

    #[test]
    fn static_checks_run_concurrently_and_tests_run_sequentially() {
        use CheckKind::*;
        let run = run_with_mocks(create_mocks(&[
            (Test, "t1", "api/"),
            (Lint, "l", "api/"),
            (Typecheck, "c", "api/"),
            (Test, "t2", "api/"),
            (Test, "web", "web/"),
        ]));
        let commands = run.trace.calls::<Command>();
        let scripts: Vec<_> = commands.iter().map(|it| it.argv().pop().unwrap()).collect();
        assert_eq!(scripts, ["l", "c", "t1", "t2"]);
        assert_eq!(list_start_times(&run.trace, "Command"), [0, 0, 10, 20]);
        assert_eq!(list_start_times(&run.trace, "record_run"), [30]);
        assert_eq!(run.unwrap().unwrap().checks[4].outcome, Outcome::Unaffected);
    }

    #[test]
    fn concurrent_lints_are_limited() {
        let names: Vec<_> = (0..=MAX_CONCURRENT_CHECKS).map(|number| number.to_string()).collect();
        let checks: Vec<_> = names.iter().map(|run| (CheckKind::Lint, &**run, "api/")).collect();
        let run = run_with_mocks(create_mocks(&checks));
        assert_eq!(list_start_times(&run.trace, "Command"), [0, 0, 0, 0, 0, 0, 0, 0, 10]);
    }

    #[test]
    fn timeout_fails_the_check_and_the_next_check_runs() {
        let checks = [(CheckKind::Test, "t1", "api/"), (CheckKind::Test, "t2", "api/")];
        let run = run_with_mocks(create_mocks(&checks).hang::<Command>());
        assert_eq!(list_start_times(&run.trace, "Command"), [0, 1800]);
        let result = run.unwrap().unwrap().checks.remove(0);
        let reason = "timed out after 1800 s; raise --timeout".into();
        assert_eq!(result.outcome, Outcome::Failed { reason, output: "log".into() });
        assert_eq!(result.seconds, Some(1800.0));
    }

    #[test]
    fn cancellation_removes_the_status_directory_and_records_nothing() {
        let mocks = create_mocks(&[(CheckKind::Test, "a\nb", "api/")]);
        let run = run_with_mocks(mocks.cancel_after(Duration::from_secs(5)));
        assert_eq!(run.outcome, saga::Outcome::Cancelled);
        assert_eq!(run.trace.call_names().last(), Some(&"remove_status_directory"));
        let expected = remove_status_directory("/tmp/status".into());
        assert_eq!(run.trace.calls::<remove_status_directory>(), [&expected]);
        assert_eq!(list_start_times(&run.trace, "record_run"), [0; 0]);
    }

    #[test]
    fn project_without_checks_does_not_pass() {
        let summary = run_with_mocks(create_mocks(&[])).unwrap().unwrap();
        assert_eq!(
            (summary.compute_status(), summary.compute_exit()),
            (Status::NoChecks, Exit::Failed)
        );
    }
}
