//! Generates the slash commands.
//!
//! Each is the `command.md` template with a different command line. The model passes the arguments,
//! because shell pre-execution would interpolate them unescaped. The commands are hidden from the
//! model's skill list, so they use no context until the user invokes one.

use serde_json::json;

/// The name prefix of the relay's temporary directories, to which slash commands pre-approve access.
pub const RELAY_DIRECTORY_PREFIX: &str = "bridle-relay-";

const COMMAND_TEMPLATE: &str = include_str!("command.md");

/// Each command's name, argument hint and description.
#[rustfmt::skip]
const COMMANDS: [(&str, &str, &str); 24] = [
    ("generate-harness", "[DIR]", "Scaffold this project's harness"),
    ("orient", "", "Survey the code, and propose additions to CLAUDE.md and GLOSSARY.md"),
    ("mode", "[paired|solo|autopilot]", "Show or set how much the agent does alone"),
    ("add-rule", "NAME", "Add a rule"),
    ("add-feature-doc", "NAME", "Add a feature doc"),
    ("scope-rule", "NAME", "Set the paths for which a rule loads"),
    ("show-rules", "", "List the rules, with their scope, age and enforcement"),
    ("check", "[--all]", "Run lint, type-check and tests on what changed"),
    ("verify", "", "Run the checks, then review the change for correctness and security"),
    ("ci-status", "", "Show this branch's latest CI runs"),
    ("audit", "[PATH...]", "Find where the code breaks the rules"),
    ("new-skill", "NAME", "Add a skill"),
    ("new-command", "NAME", "Add a slash command"),
    ("new-agent", "NAME", "Add a reviewer or a worker"),
    ("run-skill", "NAME [CONTEXT]", "Run one of the project's skills, with its checkpoints"),
    ("spawn-reviewers", "[AGENT...]", "Run every review agent on the change"),
    ("fan-out", "AGENT ITEMS... [--task TEXT]", "Run one agent over many items in parallel"),
    ("learn", "FEEDBACK", "Turn feedback into a rule"),
    ("retro", "[N]", "Propose rules from the last N commits"),
    ("smell", "", "Find what is worth refactoring in the change"),
    ("touch-clean", "", "Find small clean-ups in the files that you touched"),
    ("debt-map", "", "Show where rule violations gather"),
    ("harness-health", "", "Find what is broken or out of date in the harness"),
    ("stale-rules", "[DAYS]", "Find the rules that may have gone stale"),
];

/// Lists the slash command names, which equal the CLI's command names.
pub fn list_slash_commands() -> impl Iterator<Item = &'static str> {
    COMMANDS.iter().map(|(name, ..)| *name)
}

/// Generates the plugin-relative path and the content of each slash command.
pub(super) fn generate_command_files() -> impl Iterator<Item = (String, String)> {
    COMMANDS.iter().map(|&(name, hint, description)| {
        let hint = if hint.is_empty() { String::new() } else { format!("argument-hint: {}\n", json!(hint)) };
        let relay_glob = format!("//**/{RELAY_DIRECTORY_PREFIX}*/**");
        let note = get_extra_instructions(name).map(|note| format!("\n{note}\n")).unwrap_or_default();
        let body = COMMAND_TEMPLATE.replace("{line}", &format!("bridle {name} --relay{}", get_extra_flags(name))).replace("{note}", &note);
        let text = format!(
            "---\ndescription: {description}\n{hint}disable-model-invocation: true\n\
             allowed-tools: Bash(bridle {name} --relay *), Read({relay_glob}), Edit({relay_glob})\n---\n{body}"
        );
        (format!("commands/{name}.md"), text)
    })
}

/// Inside Claude Code a model is always available, so these commands default to `--deep`.
fn get_extra_flags(name: &str) -> &'static str {
    match name {
        "audit" | "debt-map" => " --deep",
        _ => "",
    }
}

fn get_extra_instructions(name: &str) -> Option<&'static str> {
    match name {
        "learn" => Some(
            "The feedback is one argument. bridle cannot see this conversation, so if the user gave none, or points \
             at something that was said earlier, state that correction in full in a sentence or two.",
        ),
        "run-skill" => Some(
            "Its result names a skill for you to carry out here, in this conversation: do that.",
        ),
        _ => None,
    }
}
