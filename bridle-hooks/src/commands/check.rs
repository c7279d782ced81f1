//! `bridle check`: runs the checks that the change set affects, and applies the rules to it.

use std::time::Duration;

use bridle_core::config::{Check, CheckKind, format_check_command};
use bridle_core::error::{Exit, Result};
use bridle_core::finding::{Finding, FindingKind, Severity};
use bridle_core::report::{Page, Report};
use saga::prelude::*;

use crate::io::output::print_report;
use crate::services::checks::store::read_staged;
use crate::services::checks::{CheckOptions, DEFAULT_TIMEOUT_SECONDS, run_checks, select_checks};
use crate::services::context::Context;

/// Lint, type-check and test what has changed
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Run every check, regardless of the changed files
    #[arg(long)]
    all: bool,
    /// Run only this kind of check; the others still have to pass before a commit
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = parse_kind)]
    only: Vec<CheckKind>,
    /// Timeout of each check
    #[arg(long, value_name = "SECONDS", default_value_t = DEFAULT_TIMEOUT_SECONDS)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=86_400))]
    timeout: u64,
}

fn parse_kind(name: &str) -> Result<CheckKind, &'static str> {
    let kinds = [CheckKind::Lint, CheckKind::Typecheck, CheckKind::Test];
    kinds.into_iter().find(|kind| kind.as_str() == name).ok_or("expected lint, typecheck or test")
}

#[saga]
pub async fn run(cx: Context, args: Args) -> Result<Exit> {
    let timeout = Duration::from_secs(args.timeout);
    let options = CheckOptions { all: args.all, only: args.only, timeout, ..Default::default() };
    if cx.dry_run {
        let selection = yield_!(select_checks(&cx, &options))?;
        let report = build_dry_run_report(selection.list_pending().collect());
        yield_!(Call(print_report(cx.format, report)))?;
        return Ok(Exit::Success);
    }
    let mut summary = yield_!(run_checks(&cx, &options))?;
    let staged = yield_!(Call(read_staged(cx.project.clone())))?;
    summary.findings.extend(staged.iter().filter(|file| file.is_stale).map(|file| {
        let message = "what is staged differs from the file that was checked";
        Finding::new(FindingKind::StagedDiffers, Severity::Warning, &file.path, 1, message)
            .hint("`git add` the file, or the commit will contain an unchecked version.")
    }));
    let exit = summary.compute_exit();
    yield_!(Call(print_report(cx.format, summary.into_report())))?;
    Ok(exit)
}

fn build_dry_run_report(checks: Vec<&Check>) -> Report {
    let mut page =
        Page::from_line(if checks.is_empty() { "No check would run." } else { "These would run:" });
    for check in &checks {
        page.bullet(format!("{}: {}", check.kind.as_str(), format_check_command(check)));
    }
    Report::new(page).with_data("checks", checks).with_data("dry_run", true)
}

#[cfg(test)]
mod tests {
    use saga::test::Steps;

    use super::*;
    use crate::services::checks::mocks::{expect_change_set_load, expect_check_run};

    const DEFAULT_ARGS: Args = Args { all: false, only: Vec::new(), timeout: 1800 };

    #[test]
    fn reads_the_tree_before_the_checks_and_records_it_before_the_report() {
        let mut steps = Steps::new(run(Context::for_test("/p"), DEFAULT_ARGS));
        expect_check_run(&mut steps, 0);
        steps.any_call::<read_staged>().1.reply(Ok(Vec::new()));
        let (call, reply) = steps.any_call::<print_report>();
        assert_eq!(call.report.data["checks"][0]["seconds"], 2.0);
        reply.reply(Ok(()));
        assert_eq!(steps.finish().unwrap(), Ok(Exit::Success));
    }

    #[test]
    fn dry_run_starts_no_process_and_records_nothing() {
        let cx = Context { dry_run: true, ..Context::for_test("/p") };
        let mut steps = Steps::new(run(cx, DEFAULT_ARGS));
        expect_change_set_load(&mut steps);
        steps.any_call::<print_report>().1.reply(Ok(()));
        assert_eq!(steps.finish().unwrap(), Ok(Exit::Success));
    }
}
