//! Builds the `claude -p` command for a task.
//!
//! No agent has a shell or an MCP server, and a read-only agent has no hooks. A worker's scope is
//! enforced twice: by permission rules, which apply even if bridle's guards are disabled, and by
//! `bridle hook`, which applies even if the project's settings allow every edit.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

use bridle_harness::expand_braces;
use saga::io::Command;
use saga::prelude::*;
use serde_json::{Value, json};

use super::secrets::{escape_pattern, list_denied_patterns};
use super::task::{Access, Task};

/// Limits Claude Code's retries of a request. Its default takes three minutes, even for an invalid
/// key.
const MAX_RETRIES_VARIABLE: &str = "CLAUDE_CODE_MAX_RETRIES";

/// The configuration that all processes of one batch share.
#[derive(Debug, Default)]
pub(super) struct ClientConfig {
    pub(super) root: PathBuf,
    /// Patterns for the project's secret files, relative to `root`.
    pub(super) secrets: Vec<String>,
    pub(super) bridle_path: PathBuf,
    pub(super) max_request_retries: OsString,
}

/// Returns `None` if `claude` is not on `PATH`, so that no progress or cost is printed in that
/// case.
#[effect(blocking)]
pub(super) fn load_client_config(root: PathBuf) -> Option<ClientConfig> {
    let is_installed = env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .any(|dir| dir.join("claude").is_file());
    is_installed.then(|| ClientConfig {
        secrets: list_denied_patterns(&root),
        root,
        bridle_path: env::current_exe().unwrap_or_else(|_| "bridle".into()),
        max_request_retries: env::var_os(MAX_RETRIES_VARIABLE).unwrap_or_else(|| "3".into()),
    })
}

impl ClientConfig {
    pub(super) fn build_command(
        &self,
        task: &Task,
        model: Option<&str>,
        budget_usd: Option<f64>,
    ) -> Command {
        let tools = match task.access {
            Access::ReadOnly => "Read,Grep,Glob",
            Access::Write(_) => "Read,Grep,Glob,Edit,Write",
        };
        Command::new("claude")
            .args(["-p", "--input-format=stream-json", "--output-format=stream-json", "--verbose"])
            .args(["--no-session-persistence", "--strict-mcp-config", "--permission-mode=dontAsk"])
            .arg(format!("--tools={tools}"))
            .arg(format!("--settings={}", self.build_settings(&task.access)))
            .arg(format!("--json-schema={}", task.output_schema.schema()))
            .args(task.agent.iter().map(|agent| format!("--agent={agent}")))
            .args(model.map(|model| format!("--model={model}")))
            .args(budget_usd.map(|limit| format!("--max-budget-usd={limit:.6}")))
            .dir(&self.root)
            .env(MAX_RETRIES_VARIABLE, &self.max_request_retries)
            .stdin(format_input(task))
            .keep_end()
    }

    fn build_settings(&self, access: &Access) -> Value {
        // Claude Code matches a relative pattern such as `./lib` at any depth. `//` makes it
        // absolute.
        let root = format!("/{}", escape_pattern(&self.root.to_string_lossy()));
        let deny: Vec<_> =
            self.secrets.iter().map(|pattern| format!("Read({root}/{pattern})")).collect();
        let Access::Write(scope) = access else {
            return json!({ "disableAllHooks": true, "permissions": { "deny": deny } });
        };
        // Claude Code 2.1.293 and earlier ignore `onFailure`, so the shell turns a crash into exit 2.
        let bridle = self.bridle_path.to_string_lossy();
        let command = format!("{} hook || exit 2", shlex::try_quote(&bridle).unwrap_or_default());
        let hook = json!({ "type": "command", "command": command, "onFailure": "block" });
        json!({
            "disableAllHooks": false,
            "hooks": { "PreToolUse": [{ "matcher": "Edit|Write", "hooks": [hook] }] },
            "permissions": { "allow": build_edit_rules(&root, scope), "deny": deny },
        })
    }
}

/// Formats `task` as one `stream-json` line. `client_composed` disables `@path` and `/name`
/// expansion.
fn format_input(task: &Task) -> String {
    let line = json!({
        "type": "user",
        "message": { "role": "user", "content": task.prompt },
        "parent_tool_use_id": null,
        "client_composed": true,
    });
    format!("{line}\n")
}

/// Builds the rules that allow edits in `scope`. They cannot express `!glob`, which the hook
/// enforces.
fn build_edit_rules(root: &str, scope: &[String]) -> Vec<String> {
    let globs =
        scope.iter().filter(|glob| !glob.starts_with('!')).flat_map(|glob| expand_braces(glob));
    let rules = globs.flat_map(|glob| {
        let glob = glob.trim_end_matches('/');
        let pattern = match glob.contains('/') {
            true => format!("{root}/{}", glob.trim_start_matches("./").trim_start_matches('/')),
            false => format!("{root}/**/{glob}"),
        };
        // A glob that matches a directory also covers its contents.
        [format!("Edit({pattern})"), format!("Edit({pattern}/**)")]
    });
    rules.collect()
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;

    fn get_flag_value<'a>(flag: &str, arguments: &'a [String]) -> Option<&'a str> {
        arguments.iter().find_map(|argument| argument.strip_prefix(flag)?.strip_prefix('='))
    }

    #[test]
    fn read_only_agent_has_no_hooks_write_tools_or_secret_access() {
        let config = ClientConfig {
            root: "/p".into(),
            secrets: vec![escape_pattern("app/[id]/.env")],
            ..ClientConfig::default()
        };
        let arguments = config.build_command(&Task::new::<Value>("l", "p"), None, None).argv();
        assert_eq!(get_flag_value("--tools", &arguments), Some("Read,Grep,Glob"));
        assert_eq!(
            get_flag_value("--settings", &arguments),
            Some(r#"{"disableAllHooks":true,"permissions":{"deny":["Read(//p/app/?id?/.env)"]}}"#)
        );
        assert_eq!(get_flag_value("--agent", &arguments), None);
    }

    #[test]
    fn worker_scope_becomes_anchored_rules_without_braces() {
        let rules =
            build_edit_rules("//p", &["/web/*.{ts,js}", "!web/gen", "docs/"].map(String::from));
        assert_eq!(
            rules.iter().step_by(2).collect::<Vec<_>>(),
            ["Edit(//p/web/*.ts)", "Edit(//p/web/*.js)", "Edit(//p/**/docs)"]
        );
        assert_eq!(rules[5], "Edit(//p/**/docs/**)");
    }

    #[test]
    fn input_is_one_json_line() {
        let input = format_input(&Task::new::<Value>("l", "/a\n@b"));
        assert_eq!(input.lines().count(), 1);
        assert_eq!(serde_json::from_str::<Value>(&input).unwrap()["message"]["content"], "/a\n@b");
    }
}
