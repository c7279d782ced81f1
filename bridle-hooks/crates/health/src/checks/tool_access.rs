//! Tool restrictions of agents and skills that have no effect.

use bridle_core::finding::{FindingKind, Severity};
use bridle_harness::{Agent, Document, Harness};

use crate::diagnostic::Diagnostic;
use crate::location::{create_document_finding, get_key_line, rename_key};

/// A commonly misspelt frontmatter key.
struct KeySpec {
    name: &'static str,
    /// In lower case, without dashes or underscores.
    variants: &'static [&'static str],
    severity: Severity,
    consequence: &'static str,
}

const AGENT_KEYS: [KeySpec; 2] = [
    KeySpec {
        name: "tools",
        variants: &["tools", "tool", "allowedtools", "allowtools"],
        severity: Severity::Error,
        consequence: "the agent has every tool",
    },
    KeySpec {
        name: "disallowedTools",
        variants: &["disallowedtools", "deniedtools"],
        severity: Severity::Error,
        consequence: "the agent can still use those tools",
    },
];

const SKILL_KEY: KeySpec = KeySpec {
    name: "allowed-tools",
    variants: &["allowedtools"],
    severity: Severity::Warning,
    consequence: "no tool is approved in advance",
};

pub(super) fn check_tool_access(harness: &Harness) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for agent in &harness.agents {
        diagnostics.extend(AGENT_KEYS.iter().filter_map(|key| check_key_spelling(agent, key)));
        diagnostics.extend(check_bash_pattern(agent));
    }
    let skills = harness.skills.iter().chain(&harness.commands);
    diagnostics.extend(skills.filter_map(|skill| check_key_spelling(skill, &SKILL_KEY)));
    diagnostics
}

fn check_key_spelling(document: &Document, key: &KeySpec) -> Option<Diagnostic> {
    let KeySpec { name, variants, severity, consequence } = key;
    let is_variant =
        |key: &&String| variants.contains(&key.replace(['-', '_'], "").to_lowercase().as_str());
    let keys = &document.frontmatter;
    let actual = keys.fields().keys().find(is_variant).filter(|_| keys.get(name).is_none())?;
    let (line, repair) = rename_key(document, actual, name);
    let message = format!("Claude Code ignores `{actual}:` here, so {consequence}");
    let finding =
        create_document_finding(FindingKind::WrongToolsKey, *severity, document, line, message);
    let finding = finding.target(actual).hint(format!("Name the key `{name}:`."));
    Some(Diagnostic::from(finding).with_repair(repair))
}

fn check_bash_pattern(agent: &Agent) -> Option<Diagnostic> {
    let tools = agent
        .tools
        .as_ref()
        .filter(|tools| !tools.iter().any(|tool| tool == "Bash" || tool == "Bash(*)"))?;
    let pattern = tools.iter().find(|tool| tool.starts_with("Bash("))?;
    let line = get_key_line(agent, "tools");
    let message =
        format!("`{pattern}` gives the agent all of Bash: a pattern under `tools:` has no effect");
    let finding = create_document_finding(
        FindingKind::WidePermission,
        Severity::Warning,
        agent,
        line,
        message,
    )
    .target(pattern);
    Some(finding.hint("Limit it with deny rules or a PreToolUse hook, or remove Bash.").into())
}
