//! Renders the templates. Values from the project are escaped, so they cannot inject an import, a
//! comment or YAML.

use bridle_core::config::{self, Check, CheckKind, format_check_command};
use bridle_core::error::{Error, ErrorKind, Result};
use bridle_core::report::format_truncated_list;
use bridle_detect::Facts;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, UndefinedBehavior};
use serde_json::{Value, json};

macro_rules! template {
    ($name:literal) => {
        include_str!(concat!("../../../templates/scaffold/", $name))
    };
}

/// The path and template of each file that is written in full.
pub(super) const TEMPLATES: &[(&str, &str)] = &[
    ("HARNESS.md", template!("harness.md")),
    ("GLOSSARY.md", template!("glossary.md")),
    (".claude/rules/design-principles.md", template!("rules/design-principles.md")),
    (".claude/rules/tests.md", template!("rules/tests.md")),
    (".claude/rules/security.md", template!("rules/security.md")),
    (".claude/rules/commits.md", template!("rules/commits.md")),
    (".claude/features/README.md", template!("features/README.md")),
    (".claude/features/_template.md", template!("features/_template.md")),
    (".claude/agents/review-functional.md", template!("agents/review-functional.md")),
    (".claude/agents/review-security.md", template!("agents/review-security.md")),
    (".claude/agents/refactor-changes.md", template!("agents/refactor-changes.md")),
    (".claude/agents/self-review.md", template!("agents/self-review.md")),
    (".claude/agents/ci-diagnose.md", template!("agents/ci-diagnose.md")),
    (".claude/commands/pre-commit.md", template!("commands/pre-commit.md")),
    (".claude/skills/implement-change/SKILL.md", template!("skills/implement-change.md")),
    (".claude/skills/fix-bug/SKILL.md", template!("skills/fix-bug.md")),
    (".claude/skills/onboard/SKILL.md", template!("skills/onboard.md")),
    (config::PATH, template!("bridle.toml")),
];

/// The character budget for checks in CLAUDE.md. The remaining checks are listed only in
/// bridle.toml, which uses no context.
const CHECKS_BUDGET: usize = 1200;

/// The character budget for each list in the outline.
const LIST_BUDGET: usize = 300;

/// The approximate number of characters that a label and punctuation add to an item.
const ITEM_COST: usize = 16;

pub(super) struct Renderer<'a> {
    facts: &'a Facts,
    environment: Environment<'static>,
    values: Value,
}

impl<'a> Renderer<'a> {
    pub fn new(facts: &'a Facts) -> Self {
        let mut environment = Environment::new();
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_auto_escape_callback(|_| AutoEscape::None);
        environment.set_syntax(
            SyntaxConfig::builder()
                .trim_blocks(true)
                .keep_trailing_newline(true)
                .build()
                .unwrap_or_default(),
        );
        environment.add_filter("prose", |text: String| escape_markdown_line(&text));
        environment.add_filter("code", |text: String| format_code_span(&text));
        // A JSON string is also a valid YAML and TOML string, once DEL is escaped.
        environment.add_filter("quoted", |text: String| {
            json!(text).to_string().replace('\u{7f}', "\\u007f")
        });

        let base_branch = facts.base_branch.as_ref().map(|branch| branch.value.as_str());
        let serialize_check = |check: &Check| {
            json!({
                "kind": check.kind,
                "run": check.run,
                "dir": check.dir,
                "paths": check.paths,
                "label": get_label(check.kind),
                "command": format_check_command(check),
            })
        };
        let has_tests = !facts.test_paths.is_empty()
            || facts.checks.iter().any(|check| check.value.kind == CheckKind::Test);
        let values = json!({
            "name": facts.name.value,
            "description": facts.description.as_ref().map(|description| &description.value),
            "outline": build_outline(facts),
            "checks": facts.checks.iter().map(|fact| serialize_check(&fact.value)).collect::<Vec<_>>(),
            "most_listed": count_listed_checks(facts),
            "test_paths": facts.test_paths.iter().map(|glob| &glob.value).collect::<Vec<_>>(),
            "has_tests": has_tests,
            "base_branch": base_branch,
        });
        Self { facts, environment, values }
    }

    /// Renders every file in [`TEMPLATES`].
    pub fn render_files(&self) -> Result<Vec<(&'static str, String)>> {
        TEMPLATES
            .iter()
            .map(|(path, template)| Ok((*path, self.render_template(template, &self.values)?)))
            .collect()
    }

    /// Renders a new CLAUDE.md.
    pub fn render_instructions(&self, imports: &[&str]) -> Result<String> {
        let mut values = self.values.clone();
        values["imports"] = json!(imports);
        values["checks"] = json!(self.render_missing_checks("")?);
        self.render_template(template!("instructions.md"), &values)
    }

    /// Renders the Checks section, unless there are no checks or `text` already lists them.
    pub fn render_missing_checks(&self, text: &str) -> Result<Option<String>> {
        let is_listed = self
            .facts
            .checks
            .iter()
            .take(count_listed_checks(self.facts))
            .all(|check| text.contains(&join_command_lines(&check.value.run)));
        (!is_listed).then(|| self.render_template(template!("checks.md"), &self.values)).transpose()
    }

    fn render_template(&self, template: &str, values: &Value) -> Result<String> {
        self.environment.render_str(template, Serde(values)).map_err(|error| {
            let message = format!("cannot render a built-in template: {error}");
            Error::new(ErrorKind::Internal, message, "Report this as a bug in bridle.")
                .with_source(error)
        })
    }
}

/// Counts the leading `items` that fit in `budget` characters.
fn count_items_within_budget(items: &[String], budget: usize) -> usize {
    let mut char_count = 0;
    let is_within_budget = |item: &&String| {
        char_count += item.chars().count() + ITEM_COST;
        char_count <= budget
    };
    items.iter().take_while(is_within_budget).count()
}

fn count_listed_checks(facts: &Facts) -> usize {
    let commands: Vec<_> =
        facts.checks.iter().map(|check| format_check_command(&check.value)).collect();
    count_items_within_budget(&commands, CHECKS_BUDGET)
}

fn build_outline(facts: &Facts) -> Vec<String> {
    let format_list = |items: Vec<String>| {
        let shown_count = count_items_within_budget(&items, LIST_BUDGET);
        (shown_count > 0).then(|| format_truncated_list(&items, shown_count))
    };
    let source_directories = facts.layout.iter().filter(|directory| directory.is_product());
    let directories = source_directories.map(|directory| format_code_span(&directory.path));
    let lines = [
        (
            "Stack",
            format_list(
                facts.stack.iter().map(|stack| escape_markdown_line(&stack.value)).collect(),
            ),
        ),
        ("Code", format_list(directories.collect())),
        (
            "Tests",
            format_list(
                facts.test_paths.iter().map(|glob| format_code_span(&glob.value)).collect(),
            ),
        ),
        ("Base branch", facts.base_branch.as_ref().map(|branch| format_code_span(&branch.value))),
        (
            "CI",
            facts
                .ci
                .as_ref()
                .map(|ci| format!("{}, in {}", ci.value, format_code_span(&ci.source))),
        ),
    ];
    lines.into_iter().filter_map(|(label, text)| Some(format!("{label}: {}", text?))).collect()
}

fn get_label(kind: CheckKind) -> &'static str {
    match kind {
        CheckKind::Lint => "Lint",
        CheckKind::Typecheck => "Type-check",
        CheckKind::Test => "Test",
    }
}

/// Escapes one line of Markdown, so that no word is an import, an HTML tag or a block marker.
fn escape_markdown_line(text: &str) -> String {
    let escape_word = |(index, word): (usize, &str)| {
        let starts_block = index == 0 && word.starts_with(['#', '>', '-', '~', '=']);
        if starts_block || word.contains(['@', '<']) {
            format_code_span(word)
        } else {
            word.to_owned()
        }
    };
    text.replace('`', "").split(' ').enumerate().map(escape_word).collect::<Vec<_>>().join(" ")
}

fn join_command_lines(text: &str) -> String {
    text.trim_end().replace('\n', "; ").replace(char::is_control, " ")
}

/// Formats `text` as a code span whose fence is longer than any backtick run in `text`.
fn format_code_span(text: &str) -> String {
    let text = join_command_lines(text);
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let (fence, pad) = ("`".repeat(longest_run + 1), if longest_run > 0 { " " } else { "" });
    format!("{fence}{pad}{text}{pad}{fence}")
}
