//! `bridle install-plugin`.

use bridle_core::error::{Error, ErrorKind, Exit, Result};
use bridle_core::report::{Page, Style};
use saga::prelude::*;
use serde_json::json;

use crate::io::output::print_report;
use crate::services::agent::task::Failure;
use crate::services::context::Context;
use crate::services::plan::execute::apply_plan;
use crate::services::plan::{Plan, PlanResult};
use crate::services::plugin::install::{find_marketplace_directory, write_marketplace};
use crate::services::plugin::scope::{
    PROJECT_SETTINGS_PATH, Scope, read_enabled_setting, run_plugin_commands,
};
use crate::services::plugin::{self, PLUGIN_ID};

/// Install the /bridle: commands and the hook in Claude Code
#[derive(Debug, Clone, clap::Args)]
pub struct Args {
    /// The scope in which to enable the plugin
    #[arg(long, default_value = "project")]
    pub scope: Scope,
}

#[saga]
pub async fn run(cx: Context, args: Args) -> Result<Exit> {
    let directory = yield_!(Call(find_marketplace_directory()))?;
    let scope = args.scope.as_str();
    let applied = match args.scope {
        Scope::Project => yield_!(enable_in_project_settings(&cx))?,
        Scope::Local | Scope::User => PlanResult::default(),
    };
    let add_marketplace = ["marketplace", "add", &directory.to_string_lossy()].map(String::from);
    let mut commands = vec![Vec::from(add_marketplace), args.scope.build_arguments("install")];
    // Started in a subdirectory, Claude Code reads the root's local settings but not its shared
    // ones.
    if args.scope == Scope::Project {
        commands.push(Scope::Local.build_arguments("install"));
    }
    if !cx.dry_run {
        yield_!(Call(write_marketplace(
            directory.clone(),
            plugin::generate_marketplace("plugin")
        )))?;
    }
    let is_installed = yield_!(run_plugin_commands(&cx, commands.clone()))?;

    let version = env!("CARGO_PKG_VERSION");
    let mut page = Page::new();
    if is_installed {
        page.line(
            Style::Success
                .apply_to(format!("Installed the plugin, version {version}, at {scope} scope.")),
        );
        page.line("Restart Claude Code and type /bridle: to see its commands.");
        page.line(Style::Dim.apply_to(format!(
            "It runs from {}. Run this again after you upgrade bridle.",
            directory.display()
        )));
    } else {
        page.line(match cx.dry_run {
            true => format!("This would write the plugin to {}, and run:", directory.display()),
            false => format!("Wrote the plugin, but {}. Then run:", Failure::NotInstalled),
        });
        for arguments in &commands {
            let line = shlex::try_join(arguments.iter().map(String::as_str)).unwrap_or_default();
            page.code_block(&format!("claude plugin {line}"));
        }
    }
    let report = applied
        .build_report(page)
        .with_data("installed", is_installed)
        .with_data("scope", args.scope);
    let report = report.with_data("version", version).with_data("marketplace", directory);
    yield_!(Call(print_report(cx.format, report)))?;
    Ok(if is_installed || cx.dry_run { Exit::Success } else { Exit::Failed })
}

/// Enables the plugin in the project's settings. `claude plugin install` would too, but it reorders
/// and reformats the file unless the key already exists.
#[saga]
async fn enable_in_project_settings(cx: &Context) -> Result<PlanResult> {
    if yield_!(read_enabled_setting(cx, PROJECT_SETTINGS_PATH))? == Some(false) {
        let message = format!("{PROJECT_SETTINGS_PATH} disables {PLUGIN_ID}");
        let hint = "Remove that entry from `enabledPlugins`, and run this again.";
        return Err(Error::new(ErrorKind::Usage, message, hint));
    }
    let mut plan = Plan::new();
    plan.merge_settings(PROJECT_SETTINGS_PATH, json!({ "enabledPlugins": { PLUGIN_ID: true } }));
    yield_!(apply_plan(cx, plan))?.require_complete()
}

#[cfg(test)]
mod tests {
    use saga::test::{Mocks, Steps};

    use super::*;
    use crate::io::files::read_text;
    use crate::services::agent::client::run_claude_plugin;
    use crate::services::plan::FileState;
    use crate::services::plan::write::{read_file_states, write_files};
    use crate::services::review::mocks::capture_report;

    fn mock_marketplace_directory() -> Mocks {
        Mocks::new().on(find_marketplace_directory(), Ok("/data".into()))
    }

    fn create_claude_call(arguments: [&str; 3]) -> run_claude_plugin {
        run_claude_plugin("/p".into(), arguments.map(String::from).into())
    }

    #[test]
    fn project_scope_edits_settings_before_running_claude() {
        let mut steps = Steps::new(run(Context::for_test("/p"), Args { scope: Scope::Project }));
        steps.expect(Call(find_marketplace_directory())).reply(Ok("/data".into()));
        steps.expect(Call(read_text("/p".into(), PROJECT_SETTINGS_PATH.into()))).reply(Ok(None));
        steps.any_call::<read_file_states>().1.reply(vec![FileState::Missing]);
        steps.any_call::<write_files>().1.reply(Ok(()));
        steps
            .expect(Call(write_marketplace("/data".into(), plugin::generate_marketplace("plugin"))))
            .reply(Ok(()));
        steps.expect(Call(create_claude_call(["marketplace", "add", "/data"]))).reply(Ok(true));
        steps
            .expect(Call(create_claude_call(["install", PLUGIN_ID, "--scope=project"])))
            .reply(Ok(true));
        steps
            .expect(Call(create_claude_call(["install", PLUGIN_ID, "--scope=local"])))
            .reply(Ok(true));
        steps.any_call::<print_report>().1.reply(Ok(()));
        assert_eq!(steps.finish().unwrap(), Ok(Exit::Success));
    }

    #[test]
    fn user_scope_installs_without_modifying_project() {
        let mocks = mock_marketplace_directory()
            .on(write_marketplace("/data".into(), plugin::generate_marketplace("plugin")), Ok(()))
            .on(create_claude_call(["marketplace", "add", "/data"]), Ok(true))
            .on(create_claude_call(["install", "bridle@bridle", "--scope=user"]), Ok(true));
        let (exit, report) =
            capture_report(mocks, run(Context::for_test("/p"), Args { scope: Scope::User }));
        assert_eq!((exit, &report.data["installed"]), (Exit::Success, &json!(true)));
    }

    #[test]
    fn plugin_disabled_in_project_settings_is_an_error() {
        let mocks = mock_marketplace_directory().on_any(|_: &read_text| {
            Ok(Some(r#"{"enabledPlugins": {"bridle@bridle": false}}"#.into()))
        });
        let result =
            mocks.run(run(Context::for_test("/p"), Args { scope: Scope::Project })).unwrap();
        assert_eq!(result.unwrap_err().to_string(), ".claude/settings.json disables bridle@bridle");
    }
}
