//! `fan-out` and `run-skill`.

use std::os::unix::fs::symlink;

use pretty_assertions::assert_eq;
use serde_json::json;

use super::{build_answer_script, create_finding, install_recording_claude, read_invocations};
use crate::sandbox::{ProcessOutput, Sandbox};

fn create_project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_file(
        ".claude/agents/w.md",
        "---\nname: porter\ndescription: d\nscope: ['src/**']\n---\n",
    );
    sandbox
        .write_file("src/a.js", "a\n")
        .write_file("src/b.js", "b\n")
        .write_file("src/c.js", "c\n");
    sandbox
}

#[test]
fn changes_reported_by_read_only_agent_are_ignored() {
    let sandbox = create_project();
    sandbox.write_file(".claude/agents/r.md", "---\nname: reader\ndescription: d\n---\n");
    let answer = json!({ "status": "done", "summary": "Read.", "changed": ["src/a.js"] });
    install_recording_claude(&sandbox, &build_answer_script(answer));
    let output =
        sandbox.run_bridle(&["fan-out", "reader", "src/a.js", "--json"]).assert_exit_code(0);
    assert_eq!(output.parse_json()["items"][0]["changed"], json!([]));
}

#[test]
fn deleted_file_is_not_an_item() {
    let sandbox = create_project();
    sandbox.write_file("src/old/d.js", "d\n").commit_all("start").write_file("src/new.js", "");
    std::fs::remove_file(sandbox.get_path("src/b.js")).unwrap();
    std::fs::remove_dir_all(sandbox.get_path("src/old")).unwrap();
    let output = sandbox.run_bridle(&["fan-out", "porter", "src/**/*.js", "--dry-run", "--json"]);
    let items = ["src/a.js", "src/c.js", "src/new.js"].map(|item| json!({ "item": item }));
    assert_eq!(output.parse_json()["items"], json!(items));
}

#[test]
fn reports_results_per_item_and_cross_item_patterns() {
    let sandbox = create_project();
    let patterns = build_answer_script(
        json!({ "patterns": [{ "pattern": "Both use var.", "items": ["src/a.js", "src/c.js"] }] }),
    );
    let done = build_answer_script(
        json!({ "status": "done", "summary": "Ported.", "changed": ["src/a.js"] }),
    );
    let remaining = create_finding("minor", "src/c.js", 1, "Still uses var.");
    let blocked = build_answer_script(
        json!({ "status": "blocked", "summary": "Needs lib/.", "findings": [remaining] }),
    );
    install_recording_claude(
        &sandbox,
        &format!(
            "case \"$input\" in *recurs*) {patterns};; *a.js*) {done};; *c.js*) {blocked};; esac"
        ),
    );

    let output = sandbox
        .run_bridle(&["fan-out", "porter", "src/*.js", "--task", "Port it."])
        .assert_exit_code(2);
    let expected = "\
src/a.js: done
  Ported.
  changed: src/a.js
src/b.js: failed
src/c.js: blocked
  Needs lib/.

src/c.js:1: minor [fan-out] by porter
  Still uses var.

No answer from src/b.js: `claude` failed (it gave no reason); run `claude doctor`.

Across items
  - Both use var. (src/a.js, src/c.js)

1 of 3 items done.
";
    assert_eq!(output.stdout, expected);
    assert_eq!(
        read_invocations(&sandbox)
            .iter()
            .filter(|run| run.contains("projét/src/**)") && run.contains("Port it."))
            .count(),
        3
    );
}

#[test]
fn dry_run_lists_items_from_stdin() {
    let sandbox = create_project();
    install_recording_claude(&sandbox, "");
    let output = ProcessOutput::from_command(
        &mut sandbox.build_bridle_command(&["fan-out", "porter", "--dry-run"]),
        "\u{feff}./src/a.js\r\n\r\nthe cart\r\n",
    );
    assert_eq!(
        output.assert_exit_code(0).stdout,
        "This would run porter, writing to src/**, on 2 items:\n  - src/a.js\n  - the cart\n"
    );
    assert_eq!(read_invocations(&sandbox).len(), 0);
}

#[test]
fn unknown_agent_or_skill_suggests_similar_names() {
    let sandbox = create_project();
    sandbox
        .write_file(".claude/skills/fix-bug/SKILL.md", "Fix it.")
        .write_file(".claude/skills/onboard/SKILL.md", "Hello.");
    let outputs = [&["fan-out", "portr", "x"][..], &["run-skill", "fixbug"]]
        .map(|arguments| sandbox.format_run(&sandbox.run_bridle(arguments).assert_exit_code(2)));
    insta::assert_snapshot!(outputs.concat());
}

#[test]
fn agent_or_skill_behind_external_symlink_reports_cause() {
    let sandbox = create_project();
    let target = sandbox.get_external_path("external/SKILL.md");
    sandbox.write_file(&target, "---\nname: linked\ndescription: d\n---\nText.\n");
    sandbox.write_file(".claude/skills/other/SKILL.md", "Text.");
    symlink(&target, sandbox.get_path(".claude/agents/linked.md")).unwrap();
    symlink(target.parent().unwrap(), sandbox.get_path(".claude/skills/linked")).unwrap();
    let commands = [
        &["fan-out", "linked", "x"][..],
        &["spawn-reviewers", "linked"],
        &["run-skill", "linked"],
        // An agent's name comes from its frontmatter, so the unread file could define this one.
        &["fan-out", "portr", "x"],
    ];
    let outputs = commands
        .map(|arguments| sandbox.format_run(&sandbox.run_bridle(arguments).assert_exit_code(2)));
    insta::assert_snapshot!(outputs.concat());
}

#[test]
fn skill_does_not_run_without_terminal() {
    let sandbox = create_project();
    sandbox.write_file(".claude/skills/fix-bug/SKILL.md", "Fix it.");
    install_recording_claude(&sandbox, "");
    let rejected = sandbox.run_bridle(&["run-skill", "fix-bug"]).assert_exit_code(2);
    let skipped = sandbox
        .run_bridle(&["run-skill", "fix-bug", "the pager", "--no-agent"])
        .assert_exit_code(0);
    insta::assert_snapshot!(sandbox.format_run(&rejected) + &sandbox.format_run(&skipped));
    assert_eq!(read_invocations(&sandbox).len(), 0);
}
