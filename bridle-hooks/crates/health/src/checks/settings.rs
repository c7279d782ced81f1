//! Settings that Claude Code discards, and allow rules that approve too much.

use bridle_core::finding::{FindingKind, Severity};
use bridle_core::path::get_file_name;
use bridle_core::text::BOM;
use bridle_harness::{Document, Harness, Scope};
use hooks::settings::{Problem, Settings, validate};
use serde_json::Value;

use crate::diagnostic::Diagnostic;
use crate::location::create_document_finding;

/// Programs that are unsafe to allow with arbitrary arguments, each with what the rule would allow.
const UNSAFE_PROGRAMS: [(&str, &str); 13] = [
    ("", "every command"),
    ("git", "`git clean -f`, `git reset --hard` and `git push --force`"),
    ("git -C", "every git command, `git push --force` too"),
    ("gh", "`gh repo delete`"),
    ("rm", "deleting any file"),
    ("rm -rf", "deleting any directory"),
    ("sudo", "every command, as root"),
    ("bash", "every command, through `bash -c`"),
    ("sh", "every command, through `sh -c`"),
    ("zsh", "every command, through `zsh -c`"),
    ("bash -c", "every command"),
    ("sh -c", "every command"),
    ("eval", "every command"),
];

pub(super) fn check_settings(harness: &Harness) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for file in &harness.settings {
        if file.text.trim_start_matches(BOM).trim().is_empty() {
            let message = "the file is empty, which is not valid JSON";
            let finding = create_document_finding(
                FindingKind::InvalidSettings,
                Severity::Warning,
                file,
                1,
                message,
            );
            let finding = finding.target(get_file_name(&file.path));
            diagnostics.push(finding.hint("Write {} in it, or delete it.").into());
        }
        let settings = Settings::parse(file.text.as_str()).ok();
        let is_harmless = |problem: &Problem| {
            settings.as_ref().and_then(|settings| has_equivalent_edit_rule(settings, problem))
                == Some(true)
        };
        let problems = validate(&file.text).into_iter().filter(|problem| !is_harmless(problem));
        diagnostics.extend(problems.map(|problem| convert_problem(file, &problem)));
        diagnostics.extend(
            settings.and_then(|settings| check_allow_rules(file, &settings)).unwrap_or_default(),
        );
    }
    diagnostics
}

fn convert_problem(file: &Document, problem: &Problem) -> Diagnostic {
    let (kind, severity, message, target) = if problem.discards_file() {
        let message = describe_discarded_file(problem);
        (FindingKind::InvalidSettings, Severity::Error, message, get_file_name(&file.path))
    } else {
        let message = format!("this entry has no effect: {}", problem.message);
        (FindingKind::IgnoredSetting, Severity::Warning, message, problem.path.as_str())
    };
    create_document_finding(kind, severity, file, problem.line, message).target(target).into()
}

fn describe_discarded_file(problem: &Problem) -> String {
    // `path` is empty for a syntax error, after which the client may not find the deny rules.
    let extent = match problem.path.as_str() {
        "" => "possibly its deny rules too",
        _ => "except for its deny rules and sandbox settings",
    };
    format!("Claude Code discards the file, {extent}: {}", problem.message)
}

/// Whether `problem` is a `Write(path)` rule that an `Edit(path)` rule in the same list covers.
fn has_equivalent_edit_rule(settings: &Settings, problem: &Problem) -> Option<bool> {
    let (list, index) = problem.path.strip_prefix("permissions.")?.split_once('.')?;
    let rules = settings.value()["permissions"][list].as_array()?;
    let parse_path =
        |tool, rule: &Value| Some(rule.as_str()?.strip_prefix(tool)?.strip_suffix(')')?.to_owned());
    let write_path = parse_path("Write(", rules.get(index.parse::<usize>().ok()?)?)?;
    let mut edit_globs = rules.iter().filter_map(|rule| parse_path("Edit(", rule));
    Some(
        edit_globs.any(|glob| glob == write_path || Scope::new_rooted([glob]).matches(&write_path)),
    )
}

fn check_allow_rules(file: &Document, settings: &Settings) -> Option<Vec<Diagnostic>> {
    let check_rule = |(index, rule): (usize, &Value)| {
        let rule = rule.as_str()?;
        let program = match rule {
            "Bash" => "",
            _ => rule.strip_prefix("Bash(")?.strip_suffix("*)")?.trim_end_matches([' ', ':']),
        };
        let (_, danger) = UNSAFE_PROGRAMS.iter().find(|(name, _)| *name == program)?;
        let line = settings.line_of(&["permissions", "allow", &index.to_string()]).unwrap_or(1);
        let message = format!("`{rule}` approves {danger}");
        let finding = create_document_finding(
            FindingKind::WidePermission,
            Severity::Warning,
            file,
            line,
            message,
        );
        Some(finding.target(rule).hint("Allow each required command individually.").into())
    };
    let rules = settings.value()["permissions"]["allow"].as_array()?;
    Some(rules.iter().enumerate().filter_map(check_rule).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_syntax_error_message_includes_deny_rules() {
        let messages =
            ["[]", r#"{"verbose": 1}"#].map(|text| describe_discarded_file(&validate(text)[0]));
        let expected = [
            "Claude Code discards the file, possibly its deny rules too: \
                settings must be a JSON object",
            "Claude Code discards the file, except for its deny rules and sandbox settings: \
                `verbose` must be true or false",
        ];
        assert_eq!(messages, expected);
    }
}
