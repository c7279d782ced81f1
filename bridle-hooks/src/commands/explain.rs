//! `bridle explain`.

use bridle_core::error::{Exit, Result};
use bridle_core::report::{Page, Report, Style};
use bridle_guards::Decision;
use hooks::shell::Command;
use saga::prelude::*;

use crate::hook::{GuardReport, HookContext, check_command_line, load_project_context};
use crate::io::harness::{find_agent, find_agent_error, is_external_agent, load_harness_with};
use crate::io::output::print_report;
use crate::services::context::Context;
use crate::services::unknown_name::build_unknown_name_error;

/// Show what the hook would answer to a shell command
#[derive(Debug, Clone, clap::Args)]
pub struct Args {
    /// The command line, in quotes. It is parsed, never run
    pub command: String,
    /// Check it as a command of this agent, whose `scope:` applies
    #[arg(long, value_name = "NAME")]
    pub agent: Option<String>,
}

/// Checks `args.command` as the hook does, and prints the decision and the parsed commands.
#[saga]
pub async fn run(cx: Context, args: Args) -> Result<Exit> {
    if let Some(name) = args.agent.as_ref().filter(|name| !is_external_agent(name))
        && yield_!(Call(find_agent(cx.project.root.clone(), name.clone()))).is_none()
        && yield_!(Call(find_agent_error(cx.project.root.clone(), name.clone()))).is_none()
    {
        let harness = yield_!(Call(load_harness_with(cx.project.root, Vec::new())));
        let names = harness.agents.iter().map(|agent| &*agent.name);
        return Err(build_unknown_name_error("agent", name, names, "new-agent"));
    }
    let context = HookContext { agent: args.agent, ..yield_!(load_project_context(cx.project)) };
    let mut report = yield_!(check_command_line(&context, &args.command));
    report.notices.extend(context.notices);

    let (answer, style, meaning) = match report.get_decision() {
        Some(Decision::Deny) => ("deny", Style::Failure, "the command is blocked"),
        Some(Decision::Ask) => ("ask", Style::Warning, "the command requires confirmation"),
        Some(Decision::Warn) => ("pass", Style::Warning, "with a warning to the model"),
        None => ("pass", Style::Success, "no findings, so Claude Code's own permissions apply"),
    };
    let parsed =
        hooks::shell::parse_commands(&args.command, &context.guard_context.to_shell_context());
    let commands = parsed.iter().flatten().filter(|command| !command.words.is_empty());
    let commands: Vec<String> = commands.map(Command::to_command_line).collect();
    let mut page = Page::from_line(style.apply_to(answer).with_suffix(format!(": {meaning}")));
    render_findings(&report, &mut page);
    page.blank_line();
    match parsed {
        Ok(_) => page.line(Style::Bold.apply_to("Parsed as")),
        Err(cause) => page.line(format!("The command could not be parsed: {cause}.")),
    };
    for command in &commands {
        page.indented(Style::Code.apply_to(command));
    }
    let output = Report::new(page)
        .with_data("answer", answer)
        .with_data("objections", &report.findings)
        .with_data("commands", commands)
        .with_data("notices", &report.notices);
    yield_!(Call(print_report(cx.format, output)))?;
    Ok(if answer == "pass" { Exit::Success } else { Exit::Findings })
}

fn render_findings(report: &GuardReport, page: &mut Page) {
    for finding in &report.findings {
        page.blank_line().line(Style::Bold.apply_to(finding.guard));
        for line in finding.reason.lines().chain([finding.hint.as_str()]) {
            page.indented(line);
        }
    }
    for notice in &report.notices {
        page.blank_line().line(Style::Warning.apply_to(notice));
    }
}

#[cfg(test)]
mod tests {
    use saga::test::Steps;

    use super::*;
    use crate::hook::effects::get_home_directory;
    use crate::io::files::load_config;
    use crate::io::harness::load_rules_for;

    #[test]
    fn loads_the_config_and_rules_and_runs_no_command() {
        let args = Args { command: "git push -f".into(), agent: None };
        let mut steps = Steps::new(run(Context::for_test("/p"), args));
        steps.expect(Call(get_home_directory())).reply(None);
        steps.expect(Call(load_config("/p".into()))).reply(Ok(None));
        steps.any_call::<load_rules_for>().1.reply(Vec::new());
        steps.any_call::<print_report>().1.reply(Ok(()));
        assert_eq!(steps.finish().unwrap(), Ok(Exit::Findings));
    }
}
