//! The installation scopes, and the steps that `install-plugin` and `uninstall-plugin` share.

use bridle_core::error::Result;
use hooks::settings::Settings;
use saga::prelude::*;
use serde::Serialize;

use super::PLUGIN_ID;
use crate::io::files::read_text;
use crate::services::agent::client::run_claude_plugin;
use crate::services::context::Context;

/// The settings file of [`Scope::Project`].
pub const PROJECT_SETTINGS_PATH: &str = ".claude/settings.json";

/// The settings file in which Claude Code enables the plugin.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// For you and the team, in this project
    Project,
    /// For you, in this project
    Local,
    /// For you, in all your projects
    User,
}

impl Scope {
    /// The value of Claude Code's `--scope` option.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Project => "project",
            Self::Local => "local",
            Self::User => "user",
        }
    }

    /// Builds the arguments of `claude plugin SUBCOMMAND` for bridle's plugin in this scope.
    pub fn build_arguments(self, subcommand: &str) -> Vec<String> {
        vec![subcommand.to_owned(), PLUGIN_ID.to_owned(), format!("--scope={}", self.as_str())]
    }
}

/// Reads the plugin's `enabledPlugins` entry from the settings file at `path`. Returns `None` if
/// the file is missing or invalid, or has no such entry.
#[saga]
pub async fn read_enabled_setting(cx: &Context, path: &'static str) -> Result<Option<bool>> {
    let text = yield_!(Call(read_text(cx.project.root.clone(), path.into())))?;
    let settings = text.and_then(|text| Settings::parse(text).ok());
    Ok(settings.and_then(|settings| settings.value()["enabledPlugins"][PLUGIN_ID].as_bool()))
}

/// Runs `claude plugin ARGUMENTS` for each of `commands`. Returns `false` in a dry run, or if
/// `claude` is not installed.
#[saga]
pub async fn run_plugin_commands(cx: &Context, commands: Vec<Vec<String>>) -> Result<bool> {
    for arguments in commands {
        if cx.dry_run || !yield_!(Call(run_claude_plugin(cx.project.root.clone(), arguments)))? {
            return Ok(false);
        }
    }
    Ok(true)
}
