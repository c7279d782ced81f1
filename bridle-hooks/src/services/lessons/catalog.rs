//! The summary of the existing rules that prompts include.

use bridle_harness::Rule;

use crate::services::agent::task::format_code_block;

/// Summarizes `rules` for a prompt. The model reads the relevant rule files in full by itself.
pub fn format_rule_catalog(rules: &[Rule]) -> String {
    if rules.is_empty() {
        return "The project has no rules yet.".to_owned();
    }
    let mut text = String::new();
    for rule in rules {
        text += &format!(
            "{}\n  about: {}\n  paths: {:?}\n",
            rule.path,
            rule.get_description(),
            rule.scope.globs()
        );
        for entry in bridle_rules::parse_entries(rule).into_iter().flatten() {
            text += &format!("  enforces {}: {}\n", entry.check.key(), entry.check.source());
        }
    }
    format!("The project's rules:\n{}", format_code_block("rules", &text))
}
