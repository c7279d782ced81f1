use pretty_assertions::assert_eq;
use serde_json::json;

use super::*;
use crate::io::prompt::question::Answer::{self, No, Yes};

/// Resolves a single-file `plan`. Returns the written content, if any, and the last outcome.
fn resolve_plan(
    plan: &mut Plan,
    state: FileState,
    approvals: &Approvals,
    answers: &[Answer],
) -> (Option<String>, FileOutcome) {
    let pending = plan.clone().compare_with_files(vec![state], approvals);
    assert_eq!(pending.build_questions().len(), answers.len());
    let (mut writes, mut applied) = pending.resolve_answers(answers, false);
    let text = writes.pop().map(|write| match write.operation {
        Operation::Put(text) => text,
        other => panic!("{other:?}"),
    });
    (text, applied.entries.pop().unwrap().outcome)
}

fn create_text_state(text: &str) -> FileState {
    FileState::Text(text.into())
}

fn create_addition(id: &str, text: &str) -> Addition {
    Addition { id: id.into(), title: id.into(), text: text.into() }
}

#[test]
fn conflict_requires_approval() {
    let no_approvals = Approvals::default();
    let approvals = Approvals { overwrite: vec!["a.md".into()], ..Approvals::default() };
    let mut plan = Plan::new();
    plan.create_file("a.md", "new\n");
    assert_eq!(resolve_plan(&mut plan, create_text_state("old\n"), &no_approvals, &[No]).0, None);
    assert_eq!(
        resolve_plan(&mut plan, create_text_state("old\n"), &no_approvals, &[Yes]).0.unwrap(),
        "new\n"
    );
    assert_eq!(
        resolve_plan(&mut plan, create_text_state("old\n"), &approvals, &[]).0.unwrap(),
        "new\n"
    );
}

#[test]
fn line_endings_and_bom_are_preserved_and_ignored_in_comparison() {
    let no_approvals = Approvals::default();
    let create_crlf_file = || create_text_state("\u{feff}a\r\nb\r\n");
    assert_eq!(
        resolve_plan(
            Plan::new().edit_file("a.md", "a\nb\n", "a\nc\n"),
            create_crlf_file(),
            &no_approvals,
            &[]
        )
        .0
        .unwrap(),
        "\u{feff}a\r\nc\r\n"
    );
    assert_eq!(
        resolve_plan(
            Plan::new().create_file("a.md", "a\nb\n"),
            create_crlf_file(),
            &no_approvals,
            &[]
        ),
        (None, FileOutcome::Unchanged)
    );
}

#[test]
fn overwrite_flag_does_not_replace_claude_md() {
    let approvals = Approvals { overwrite: vec!["CLAUDE.md".into()], ..Approvals::default() };
    assert_eq!(
        resolve_plan(
            Plan::new().create_file("CLAUDE.md", "new"),
            create_text_state("mine"),
            &approvals,
            &[]
        )
        .0,
        None
    );
    let resolve_edit =
        |plan: &mut Plan| resolve_plan(plan, create_text_state("mine"), &approvals, &[]).0;
    assert_eq!(resolve_edit(Plan::new().edit_file("CLAUDE.md", "mine", "ours")), None);
}

#[test]
fn additions_are_confirmed_individually_and_deduplicated() {
    let approvals = Approvals { accept: vec!["a".into()], ..Approvals::default() };
    let additions = [("a", "- a"), ("b", "- b"), ("c", "## C"), ("had", "- mine")];
    let mut plan = Plan::new();
    plan.append_additions(
        "CLAUDE.md",
        additions.map(|(id, text)| create_addition(id, text)).into(),
    );
    assert_eq!(
        resolve_plan(&mut plan, create_text_state("# P\r\n- mine"), &approvals, &[No, Yes])
            .0
            .unwrap(),
        "# P\r\n- mine\r\n- a\r\n\r\n## C\r\n"
    );
}

#[test]
fn edit_of_concurrently_modified_file_is_refused() {
    let (written, outcome) = resolve_plan(
        Plan::new().edit_file("a.md", "x", "y"),
        create_text_state("z"),
        &Approvals::default(),
        &[],
    );
    assert_eq!(written, None);
    assert!(matches!(outcome, FileOutcome::Refused(reason) if reason.contains("changed")));
}

#[test]
fn protected_file_is_refused_only_if_content_differs() {
    let create_read_only = || FileState::Protected("x".into(), "the file is read-only".into());
    let get_outcome = |new| {
        resolve_plan(
            Plan::new().create_file("a", new),
            create_read_only(),
            &Approvals::default(),
            &[],
        )
        .1
    };
    assert_eq!(get_outcome("x"), FileOutcome::Unchanged);
    assert_eq!(get_outcome("y"), FileOutcome::Refused("the file is read-only".into()));
}

#[test]
fn invalid_settings_are_refused_with_line_number() {
    let mut plan = Plan::new();
    plan.merge_settings(".claude/settings.json", json!({ "a": 1 }));
    let (written, outcome) =
        resolve_plan(&mut plan, create_text_state("{\n\"b\": oops\n}"), &Approvals::default(), &[]);
    assert_eq!(written, None);
    assert!(
        matches!(&outcome, FileOutcome::Refused(reason) if reason.contains("line 2")),
        "{outcome:?}"
    );
}

#[test]
fn rename_refuses_existing_destination() {
    let mut plan = Plan::new();
    plan.rename_file("a.md", "x", "b.md");
    let pending = plan.compare_with_files(
        vec![create_text_state("x"), create_text_state("y")],
        &Approvals::default(),
    );
    let (writes, applied) = pending.resolve_answers(&[], false);
    assert_eq!(writes, []);
    assert_eq!(applied.entries[0].outcome, FileOutcome::Refused("b.md already exists".into()));
}
