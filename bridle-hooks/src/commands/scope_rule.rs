//! `bridle scope-rule`.

use bridle_core::error::{Error, ErrorKind, Exit, Result};
use bridle_core::report::Page;
use bridle_harness::Rule;
use saga::prelude::*;
use serde_json::Value;

use crate::io::output::print_report;
use crate::io::prompt::question::Question;
use crate::io::prompt::sagas::ask_missing;
use crate::services::authoring::{Coverage, parse_globs, set_frontmatter_key};
use crate::services::context::Context;
use crate::services::load::load_harness_and_files;
use crate::services::plan::Plan;
use crate::services::plan::execute::apply_plan;
use crate::services::unknown_name::build_unknown_name_error;

/// The prompt answer that is equivalent to `--always`.
const ALWAYS: &str = "always";

/// Set the files that a rule loads for
#[derive(Debug, Clone, clap::Args)]
pub struct Args {
    /// The rule's name or path
    pub name: Option<String>,
    /// The new globs, relative to the project root. Quote them
    #[arg(value_name = "GLOB")]
    pub globs: Vec<String>,
    /// The same as GLOB
    #[arg(long, value_name = "GLOB")]
    pub paths: Vec<String>,
    /// Load the rule in every session
    #[arg(long, conflicts_with_all = ["globs", "paths"])]
    pub always: bool,
}

#[saga]
pub async fn run(cx: Context, args: Args) -> Result<Exit> {
    let (harness, files) = yield_!(load_harness_and_files(&cx))?;
    if harness.rules.is_empty() {
        return Err(Error::new(
            ErrorKind::Usage,
            "the project has no rules",
            "Add one with `bridle add-rule`.",
        ));
    }
    let rule_question =
        Question::choose("Which rule?", "NAME", harness.rules.iter().map(Rule::label));
    let [name] = yield_!(ask_missing([(args.name, rule_question)]))?;
    let find_by_path = || harness.find_rule(&cx.project.to_relative_path(&name).ok()?);
    let rule = harness.find_rule(&name).or_else(find_by_path).ok_or_else(|| {
        build_unknown_name_error("rule", &name, harness.rules.iter().map(Rule::label), "add-rule")
    })?;

    let mut inputs = [args.globs, args.paths].concat();
    if inputs.is_empty() && !args.always {
        let current =
            if rule.scope.has_globs() { rule.scope.globs().join(", ") } else { ALWAYS.to_owned() };
        let question = Question::text(
            format!("Which files? (globs, or `{ALWAYS}`; currently {current})"),
            "GLOB or --always",
        );
        inputs = yield_!(ask_missing([(None, question)]))?
            .into_iter()
            .filter(|answer| answer != ALWAYS)
            .collect();
    }
    let paths = parse_globs(&inputs);
    if paths.is_empty() && !inputs.is_empty() {
        return Err(Error::new(
            ErrorKind::Usage,
            format!("no glob pattern found in `{}`", inputs.join(" ")),
            "Pass a glob such as 'src/**', or --always.",
        ));
    }
    let after = set_rule_paths(rule, &paths)?;
    let mut plan = Plan::new();
    plan.edit_file(&rule.path, &rule.text, &after.text);
    let applied = yield_!(apply_plan(&cx, plan))?.require_complete()?;

    let coverage = Coverage::from_files(&after.scope, &files);
    let page = match (after.scope.has_globs(), after.scope.base()) {
        (false, "") => Page::from_line("The rule loads in every session."),
        (false, base) => Page::from_line(format!("The rule loads for every file under {base}.")),
        (true, _) => coverage.to_page("The rule loads for"),
    };
    let report = applied
        .build_report(page)
        .with_data("paths", after.scope.globs())
        .with_data("matches", coverage);
    yield_!(Call(print_report(cx.format, report)))?;
    Ok(Exit::Success)
}

/// Returns `rule` with `paths:` set to `paths`, or with that key removed if `paths` is empty.
fn set_rule_paths(rule: &Rule, paths: &[String]) -> Result<Rule> {
    let value = (!paths.is_empty()).then(|| Value::from(paths));
    let is_unchanged = match &value {
        Some(_) => rule.scope.globs() == paths,
        None => rule.frontmatter.get("paths").is_none() && rule.frontmatter.error().is_none(),
    };
    if is_unchanged {
        return Ok(rule.clone());
    }
    Ok(Rule::parse(&rule.path, set_frontmatter_key(rule, "paths", value.as_ref())?))
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;
    use crate::io::prompt::ask;
    use crate::io::prompt::question::Answer;
    use crate::services::mocks::{get_printed_report, get_written_files, mock_project, parse_args};

    const FILES: &[(&str, &str)] = &[
        ("pkg/.claude/rules/api.md", "---\npaths: old\nx: 1\n---\nB"),
        ("pkg/src/a.ts", ""),
        ("src/b.ts", ""),
    ];

    #[test]
    fn matches_nested_rule_globs_relative_to_its_directory() {
        let run =
            mock_project(FILES).run(run(Context::for_test("/p"), parse_args(&["api", "src/**"])));
        assert_eq!(get_written_files(&run.trace)[0].1, "---\npaths: ['src/**']\nx: 1\n---\nB");
        assert!(get_printed_report(&run.trace).contains("The rule loads for 1 of 3 files"));
    }

    #[test]
    fn prompts_for_rule_then_scope() {
        let answers = [FILES[0].0, "always"].map(|text| Ok(vec![Answer::Text(text.into())]));
        let run = mock_project(FILES)
            .sequence::<ask>(answers)
            .run(run(Context::for_test("/p"), parse_args(&[])));
        assert_eq!(get_written_files(&run.trace)[0].1, "---\nx: 1\n---\nB");
    }

    fn parse_rule(text: &str) -> Rule {
        Rule::parse(".claude/rules/r.md", text)
    }

    fn set_paths_in_text(text: &str, paths: &[&str]) -> String {
        let paths: Vec<String> = paths.iter().map(|&path| path.into()).collect();
        set_rule_paths(&parse_rule(text), &paths).unwrap().document.text
    }

    #[test]
    fn setting_paths_changes_no_other_line() {
        let before = "---\n# why\ndescription:   \"Odd:  spacing\"\npaths:\n  # old\n  - a/**\n\n# kept\nx: 1\n---  \n\n  Body\n---\n";
        assert_eq!(
            set_paths_in_text(before, &["b/**"]),
            before.replace("paths:\n  # old\n  - a/**", "paths: ['b/**']")
        );
        assert_eq!(
            set_paths_in_text(before, &[]),
            before.replace("paths:\n  # old\n  - a/**\n", "")
        );
        assert_eq!(set_paths_in_text(before, &["a/**"]), before);
    }

    #[test]
    fn setting_paths_preserves_bom_and_crlf_and_is_reversible() {
        let original = "\u{feff}Body\r\nmore\n";
        let after = set_paths_in_text(original, &["*.rs"]);
        assert_eq!(after, "\u{feff}---\r\npaths: ['*.rs']\r\n---\r\nBody\r\nmore\n");
        assert_eq!(set_paths_in_text(&after, &[]), original);
    }

    #[test]
    fn setting_paths_replaces_invalid_or_duplicate_key() {
        assert_eq!(
            set_paths_in_text("---\npaths:\n- **/*.ts\nx: 1\n---\nB", &["**/*.ts"]),
            "---\npaths: ['**/*.ts']\nx: 1\n---\nB"
        );
        assert_eq!(
            set_paths_in_text("---\npaths: a\nx: 1\n\"paths\": [\n  b\n]\n---\nB", &["c"]),
            "---\nx: 1\npaths: ['c']\n---\nB"
        );
    }

    #[test]
    fn rejects_edit_if_other_frontmatter_is_invalid() {
        for text in [
            "---\nd: \"oops\n---\nB",
            "\n---\npaths: a\n---\nB",
            "---\npaths: a\nB",
            "---\nd: a --- b\n---\nB",
        ] {
            let error = set_rule_paths(&parse_rule(text), &["c".into()]).unwrap_err().to_string();
            assert!(error.starts_with(".claude/rules/r.md cannot be edited: "), "{error}");
        }
    }
}
