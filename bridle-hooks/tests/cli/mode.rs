//! `bridle mode`.

use insta::assert_snapshot;

use crate::sandbox::Sandbox;

const RULE: &str = ".claude/rules/bridle-mode.md";

#[test]
fn sets_mode_from_subdirectory_and_prints_it() {
    let project = Sandbox::new();
    project.write_file("src/a.rs", "").commit_all("start");
    assert_eq!(
        project.run_bridle(&["mode", "--json"]).assert_exit_code(0).parse_json()["mode"],
        "paired"
    );
    project.run_bridle(&["-C", "src", "mode", "solo"]).assert_exit_code(0);
    assert!(project.read_file(RULE).contains("**Active mode: solo**"));
    assert_snapshot!(project.format_run(&project.run_bridle(&["mode"]).assert_exit_code(0)));
}

#[test]
fn dry_run_prints_diff_without_writing() {
    let project = Sandbox::without_git();
    project.write_file(RULE, "**Active mode: paired**\n");
    let output = project.run_bridle(&["mode", "autopilot", "--dry-run"]).assert_exit_code(0);
    assert_snapshot!(project.format_run(&output));
    assert_eq!(project.read_file(RULE), "**Active mode: paired**\n");
}
