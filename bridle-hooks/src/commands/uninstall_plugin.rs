//! `bridle uninstall-plugin`.

use bridle_core::error::{Error, ErrorKind, Exit, Result};
use bridle_core::report::{Page, Style};
use hooks::settings::Settings;
use saga::prelude::*;
use serde_json::json;

use crate::io::files::read_text;
use crate::io::output::print_report;
use crate::services::agent::task::Failure;
use crate::services::context::Context;
use crate::services::plan::execute::apply_plan;
use crate::services::plan::{Plan, PlanResult};
use crate::services::plugin::PLUGIN_ID;
use crate::services::plugin::scope::{
    PROJECT_SETTINGS_PATH, Scope, read_enabled_setting, run_plugin_commands,
};

/// Remove the commands and the hook from Claude Code, but not the harness
#[derive(Debug, Clone, clap::Args)]
pub struct Args {
    /// The scope in which the plugin was enabled
    #[arg(long, default_value = "project")]
    pub scope: Scope,
}

#[saga]
pub async fn run(cx: Context, args: Args) -> Result<Exit> {
    let applied = match args.scope {
        Scope::Project => yield_!(remove_from_project_settings(&cx))?,
        Scope::Local | Scope::User => PlanResult::default(),
    };
    let scope = args.scope.as_str();
    let mut commands = vec![args.scope.build_arguments("uninstall")];
    // `install-plugin` also enables the local scope. An installation from a git URL does not.
    if args.scope == Scope::Project
        && yield_!(read_enabled_setting(&cx, ".claude/settings.local.json"))? == Some(true)
    {
        commands.push(Scope::Local.build_arguments("uninstall"));
    }
    let script: String =
        commands.iter().map(|it| format!("claude plugin {}\n", it.join(" "))).collect();
    let is_done = yield_!(run_plugin_commands(&cx, commands))?;

    let mut page = Page::new();
    if is_done {
        page.line(Style::Success.apply_to(format!("Uninstalled the plugin at {scope} scope.")));
        page.line("The harness still loads. To remove the plugin from every scope and project:");
        page.code_block("claude plugin marketplace remove bridle");
    } else if cx.dry_run {
        page.line("This would run:").code_block(&script);
    } else {
        page.line(format!(
            "The uninstallation is incomplete, as {}. Then run:",
            Failure::NotInstalled
        ));
        page.code_block(&script);
    }
    let report =
        applied.build_report(page).with_data("uninstalled", is_done).with_data("scope", args.scope);
    yield_!(Call(print_report(cx.format, report)))?;
    Ok(if is_done || cx.dry_run { Exit::Success } else { Exit::Failed })
}

/// Removes the `enabledPlugins` entry before `claude plugin uninstall`, which would reformat the
/// file.
#[saga]
async fn remove_from_project_settings(cx: &Context) -> Result<PlanResult> {
    let before = yield_!(Call(read_text(cx.project.root.clone(), PROJECT_SETTINGS_PATH.into())))?
        .unwrap_or_default();
    let after = remove_plugin_entry(&before).map_err(|problem| {
        let message = format!("cannot edit {PROJECT_SETTINGS_PATH}: {problem}");
        Error::new(ErrorKind::InvalidFile, message, "Fix the file, and run this again.")
            .with_source(problem)
    })?;
    let mut plan = Plan::new();
    if after != before {
        plan.edit_file(PROJECT_SETTINGS_PATH, before, after);
    }
    yield_!(apply_plan(cx, plan))?.require_complete()
}

fn remove_plugin_entry(text: &str) -> Result<String, hooks::settings::Problem> {
    let mut settings = Settings::parse(text)?;
    if !settings.remove(&["enabledPlugins", PLUGIN_ID])? {
        return Ok(text.to_owned());
    }
    if settings.value()["enabledPlugins"] == json!({}) {
        settings.remove(&["enabledPlugins"])?;
    }
    Ok(settings.text().to_owned())
}

#[cfg(test)]
mod tests {
    use saga::test::Mocks;

    use super::*;
    use crate::services::agent::client::run_claude_plugin;
    use crate::services::review::mocks::capture_report;

    #[test]
    fn other_enabled_plugins_are_preserved() {
        let both = r#"{"enabledPlugins": {"a@b": true, "bridle@bridle": true}}"#;
        assert_eq!(remove_plugin_entry(both).unwrap(), r#"{"enabledPlugins": {"a@b": true}}"#);
    }

    #[test]
    fn user_scope_does_not_modify_project() {
        let arguments = ["uninstall", PLUGIN_ID, "--scope=user"].map(String::from);
        let mocks = Mocks::new().on(run_claude_plugin("/p".into(), arguments.into()), Ok(true));
        let (exit, report) =
            capture_report(mocks, run(Context::for_test("/p"), Args { scope: Scope::User }));
        assert_eq!((exit, &report.data["uninstalled"]), (Exit::Success, &json!(true)));
    }
}
