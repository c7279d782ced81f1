//! Generates the Claude Code plugin and its marketplace.
//!
//! The binary generates these files, so the installed plugin always has the binary's version. A
//! test verifies that the committed copy, which a git URL installs, is identical.

pub mod install;
pub mod scope;
mod slash_commands;

use serde_json::json;

pub use self::slash_commands::{RELAY_DIRECTORY_PREFIX, list_slash_commands};

/// The plugin's ID in Claude Code: `PLUGIN@MARKETPLACE`.
pub const PLUGIN_ID: &str = "bridle@bridle";

/// A generated file of the marketplace.
#[derive(Clone, PartialEq, Eq)]
pub struct MarketplaceFile {
    /// Relative to the marketplace directory, with `/` separators.
    pub path: String,
    /// The file content.
    pub text: String,
}

// Omits `text`, so that a trace does not contain the whole plugin.
impl std::fmt::Debug for MarketplaceFile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.path.fmt(f)
    }
}

/// Generates the files of a marketplace that has the plugin in the subdirectory `plugin_dir`.
pub fn generate_marketplace(plugin_dir: &str) -> Vec<MarketplaceFile> {
    let description = env!("CARGO_PKG_DESCRIPTION");
    let manifest = json!({
        "name": "bridle",
        "version": env!("CARGO_PKG_VERSION"),
        "description": description,
        "author": { "name": "bridle" },
        "license": env!("CARGO_PKG_LICENSE"),
        // Loaded in addition to `hooks/hooks.json`.
        "hooks": "./hooks/skill-shell.json",
    });
    let marketplace_manifest = json!({
        "name": "bridle",
        "description": "The plugin of the bridle command",
        "owner": { "name": "bridle" },
        "plugins": [{ "name": "bridle", "source": format!("./{plugin_dir}"), "description": description }],
    });
    let static_files = [
        (".claude-plugin/plugin.json", &*format!("{manifest:#}\n")),
        ("agents/reader.md", include_str!("../../../plugin/agents/reader.md")),
        ("hooks/hooks.json", include_str!("../../../plugin/hooks/hooks.json")),
        ("hooks/skill-shell.json", include_str!("../../../plugin/hooks/skill-shell.json")),
    ]
    .map(|(path, text)| (path.to_owned(), text.to_owned()));
    let plugin_files = static_files.into_iter().chain(slash_commands::generate_command_files());
    let text = format!("{marketplace_manifest:#}\n");
    let mut files = vec![MarketplaceFile { path: ".claude-plugin/marketplace.json".into(), text }];
    files.extend(
        plugin_files
            .map(|(path, text)| MarketplaceFile { path: format!("{plugin_dir}/{path}"), text }),
    );
    files
}
