//! `bridle debt-map`.

mod heat_map;
mod save;
mod stats;
mod treemap;

use std::path::PathBuf;

use bridle_core::error::{Exit, Result};
use bridle_core::report::{Format, Line, Page, Style, format_count};
use saga::prelude::*;

use self::save::save_treemap;
use self::stats::DebtMap;
use crate::io::output::print_report;
use crate::services::audit::churn::read_churn;
use crate::services::audit::{AuditOptions, run_audit};
use crate::services::context::Context;

/// Map violations by directory, and show where to start
#[derive(Debug, Clone, Default, clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub options: AuditOptions,
    /// Also write a treemap, as one HTML file
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
}

/// Violations are this command's expected output, so they do not affect the exit status.
#[saga]
pub async fn run(cx: Context, args: Args) -> Result<Exit> {
    let (audit, churn) =
        yield_!(All((run_audit(&cx, args.options, None), Call(read_churn(cx.project.clone())))));
    let audit = audit?;
    let map = DebtMap::new(&audit.findings, &churn?);
    let rule_count = format_count(map.rules.len(), "rule");
    let headline = match audit.findings.len() {
        0 => Style::Success.apply_to("No violations"),
        total => {
            Style::Bold.apply_to(format!("{} of {rule_count}", format_count(total, "violation")))
        }
    };
    let mut page = Page::from_line(
        headline.with_suffix(format!("; {} scanned.", format_count(audit.file_count(), "file"))),
    );
    page.blank_line().append(map.render_page()).blank_line();
    for problem in &audit.problems {
        page.line(Style::Warning.apply_to(problem.to_string()));
    }
    audit.append_skipped_files(&mut page);
    audit.append_prose_coverage(&mut page);
    if let Some(file) = &args.html {
        let name = cx.project.root.file_name().unwrap_or_default().to_string_lossy();
        let path = cx.project.cwd.join(file);
        yield_!(Call(save_treemap(cx.project.root.clone(), path, map.render_html(&name))))?;
        page.blank_line().line(
            Line::from("Wrote the treemap to ")
                .with_suffix(Style::Code.apply_to(file.to_string_lossy())),
        );
    }
    let exit = audit.compute_exit();
    let mut report = audit
        .into_report(page)
        .with_data("rules", map.rules)
        .with_data("folders", map.directories)
        .with_data("spots", map.hotspots);
    if cx.format == Format::Text {
        // The heat map summarizes the findings.
        report.findings.clear();
    }
    yield_!(Call(print_report(cx.format, report)))?;
    Ok(exit)
}

#[cfg(test)]
mod tests {
    use bridle_rules::fixtures::{create_logging_rule, find_logging_violations};
    use saga::test::Mocks;

    use super::*;
    use crate::services::scan::{Scan, scan_with_rules};

    #[test]
    fn weights_by_churn_and_saves_treemap_relative_to_cwd() {
        let files = ["src/cold/a.ts", "src/hot/b.ts"];
        let violations =
            files.iter().flat_map(|file| find_logging_violations(file, "console.log(1)")).collect();
        let mut cx = Context::for_test("/p");
        cx.project.cwd = "/p/web".into();
        let run = Mocks::new()
            .on(
                scan_with_rules("/p".into(), Vec::new()),
                Ok((vec![create_logging_rule()], Scan { violations, ..Scan::default() })),
            )
            .on_any(|_: &read_churn| Ok([("src/hot/b.ts".into(), 4)].into()))
            .on_any(|_: &save_treemap| Ok(()))
            .on_any(|_: &print_report| Ok(()))
            .run(run(cx, Args { html: Some("map.html".into()), ..Args::default() }));
        assert_eq!(run.trace.calls::<save_treemap>()[0].path, PathBuf::from("/p/web/map.html"));
        assert_eq!(
            run.trace.calls::<print_report>()[0].report.data["spots"][0]["folder"],
            "src/hot/"
        );
        assert_eq!(run.unwrap(), Ok(Exit::Success));
    }
}
