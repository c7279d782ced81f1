//! `bridle mode`.

use bridle_core::error::{Error, ErrorKind, Exit, Result};
use bridle_core::report::{Line, Page, Report, Style};
use saga::prelude::*;

use crate::io::files::read_text;
use crate::io::output::print_report;
use crate::services::context::Context;
use crate::services::plan::Plan;
use crate::services::plan::execute::apply_plan;
use crate::services::scaffold::mode::{self, Mode};

/// Print or set how much the agent does without asking
#[derive(Debug, Clone, clap::Args)]
pub struct Args {
    /// The mode to set
    #[arg(ignore_case = true)]
    pub mode: Option<Mode>,
}

#[saga]
pub async fn run(cx: Context, args: Args) -> Result<Exit> {
    let rule = yield_!(Call(read_text(cx.project.root.clone(), mode::PATH.into())))?;
    let report = match (args.mode, rule) {
        (Some(mode), rule) => {
            let mut plan = Plan::new();
            match rule {
                Some(rule) => plan.edit_file(mode::PATH, &rule, mode.apply_to_rule(&rule)),
                None => plan.create_file(mode::PATH, mode.apply_to_rule(mode::TEMPLATE)),
            };
            let applied = yield_!(apply_plan(&cx, plan))?.require_complete()?;
            let mut page = describe_mode(mode);
            page.line(Style::Dim.apply_to("Claude Code reads the mode when a session starts."));
            add_mode_fields(applied.build_report(page), mode)
        }
        (None, rule) => {
            let mode = rule.as_deref().map_or(Some(Mode::default()), Mode::from_rule).ok_or_else(
                || {
                    Error::new(
                        ErrorKind::InvalidFile,
                        format!("{} sets no valid mode", mode::PATH),
                        "Run `bridle mode paired`, `bridle mode solo` or `bridle mode autopilot`.",
                    )
                },
            )?;
            let mut page = describe_mode(mode);
            if rule.is_none() {
                page.line(Style::Dim.apply_to(
                    "This is the default: there is no mode rule yet. `bridle mode paired` writes one.",
                ));
            }
            add_mode_fields(Report::new(page), mode)
        }
    };
    yield_!(Call(print_report(cx.format, report)))?;
    Ok(Exit::Success)
}

fn describe_mode(mode: Mode) -> Page {
    let mut page = Page::from_line(
        Line::from("Active mode: ").with_suffix(Style::Bold.apply_to(mode.as_str())),
    );
    page.line(format!("{} It never commits or pushes unasked.", mode.get_description()));
    page
}

fn add_mode_fields(report: Report, mode: Mode) -> Report {
    report.with_data("mode", mode).with_data("meaning", mode.get_description())
}

#[cfg(test)]
mod tests {
    use saga::test::Mocks;

    use super::*;
    use crate::services::plan::write::{read_file_states, write_files};
    use crate::services::plan::{FileState, Operation};

    #[test]
    fn setting_mode_rewrites_mode_name_then_prints_report() {
        let rule = "**Active mode: paired**\nMine.\n";
        let run = Mocks::new()
            .on(read_text("/p".into(), mode::PATH.into()), Ok(Some(rule.into())))
            .on_any(|_: &read_file_states| vec![FileState::Text(rule.into())])
            .on_any(|_: &write_files| Ok(()))
            .on_any(|_: &print_report| Ok(()))
            .run(run(Context::for_test("/p"), Args { mode: Some(Mode::Solo) }));
        assert_eq!(
            run.trace.call_names(),
            ["read_text", "read_file_states", "write_files", "print_report"]
        );
        assert_eq!(
            run.trace.calls::<write_files>()[0].writes[0].operation,
            Operation::Put("**Active mode: solo**\nMine.\n".into())
        );
        assert_eq!(run.unwrap(), Ok(Exit::Success));
    }
}
