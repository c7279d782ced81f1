use pretty_assertions::assert_eq;
use serde_json::json;

use super::*;
use crate::services::health::fixture::Fixture;
use crate::services::plan::write::{read_file_states, write_files};
use crate::services::plan::{FileState, Operation};
use crate::services::review::mocks::capture_report;

const UNUSED_RULE: &str = "---\npaths: docs/**\n---\nBe brief.";

fn build_args(days: u64) -> Args {
    Args { days, refresh: None, archive: None, delete: None }
}

fn create_fixture() -> Fixture {
    let files = [
        (".claude/rules/sound.md", "Be kind."),
        (".claude/rules/busy.md", "---\npaths: web/**\n---\nBe quick."),
        (".claude/rules/drifted.md", "See `pay/tax.ts`."),
        (".claude/rules/unused.md", UNUSED_RULE),
        (".claude/rules/cited.md", "---\npaths: docs/**\n---\nBe clear."),
        (".claude/rules/orphan.md", "---\npaths: pay/**\n---\nSee `pay/tax.ts`."),
        ("README.md", "Read .claude/rules/cited.md."),
        (LOCK_PATH, ".claude/rules/unused.md"),
        ("pay/tax.ts", ""),
    ];
    let project =
        Fixture::default().with_commit(200, &files, &[]).with_commit(100, &[], &["pay/tax.ts"]);
    let project =
        (0..20).fold(project, |project, _| project.with_commit(50, &[("web/a.ts", "")], &[]));
    project.with_commit(5, &[(".claude/rules/fresh.md", UNUSED_RULE)], &[])
}

#[test]
fn ranks_rules_by_evidence_and_changes_nothing_without_prompt() {
    let cx = Context { prompt_mode: PromptMode::AssumeYes, ..Context::for_test("/p") };
    let (exit, report) = capture_report(create_fixture().into_mocks(), run(cx, build_args(90)));
    let ranked = report.data["stale"].as_array().unwrap().iter();
    let ranked: Vec<_> = ranked.map(|rule| json!([rule["rule"], rule["proposal"]])).collect();
    assert_eq!(
        json!(ranked),
        json!([
            ["orphan", "delete"],
            ["unused", "archive"],
            ["cited", "refresh"],
            ["drifted", "refresh"],
            ["busy", "refresh"],
            ["sound", "keep"]
        ])
    );
    assert_eq!(exit, Exit::Success);
}

#[test]
fn counts_each_commit_after_last_rule_change_once() {
    let (rule, code) =
        ("---\npaths: ['web/**', '*.ts']\n---\n", [("web/a.ts", ""), ("web/b.ts", "")]);
    let project = Fixture::default().with_commit(300, &code, &[]);
    let project = project.with_commit(200, &[(".claude/rules/web.md", rule), code[0]], &[]);
    let project = project.with_commit(9, &code, &[]).with_commit(8, &[("README.md", "")], &[]);
    let cx = Context { prompt_mode: PromptMode::AssumeYes, ..Context::for_test("/p") };
    let stale = &capture_report(project.into_mocks(), run(cx, build_args(90))).1.data["stale"][0];
    assert_eq!(json!([stale["commits_in_scope"], stale["commits_complete"]]), json!([1, true]));
}

#[test]
fn excludes_rules_younger_than_threshold() {
    let (_, report) = capture_report(
        create_fixture().into_mocks(),
        run(Context::for_test("/p"), build_args(201)),
    );
    assert_eq!(report.findings, []);
}

#[test]
fn modifies_only_approved_rule() {
    let answer_question = |question: &Question| {
        Answer::Text(if question.prompt.contains("unused") { "archive" } else { "keep" }.into())
    };
    let run = (create_fixture().into_mocks())
        .on_any(move |call: &ask| Ok(call.questions.iter().map(answer_question).collect()))
        .on_any(|_: &read_file_states| {
            vec![FileState::Text(UNUSED_RULE.into()), FileState::Missing]
        })
        .on_any(|_: &write_files| Ok(()))
        .on_any(|_: &print_report| Ok(()))
        .run(run(Context::for_test("/p"), build_args(90)));
    let writes = &run.trace.calls::<write_files>()[0].writes;
    let writes: Vec<_> =
        writes.iter().map(|write| (write.path.as_str(), &write.operation)).collect();
    assert_eq!(
        writes,
        [(".claude/rules/unused.md", &Operation::Move(".claude/archive/unused.md".into()))]
    );
}
