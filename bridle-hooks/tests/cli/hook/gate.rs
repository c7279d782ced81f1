//! The commit gate.

use pretty_assertions::assert_eq;

use super::*;

#[test]
fn decision_depends_on_the_last_check_of_the_working_tree() {
    let sandbox = create_project();
    assert_eq!(send_bash(&sandbox, "git commit -m x"), Value::Null);
    sandbox.write_file(
        ".claude/bridle.toml",
        "[[check]]\nkind = 'test'\nrun = 'touch ../ran; test ! -e bad'\n",
    );
    assert_decision(&send_bash(&sandbox, "git commit -m x"), "deny");
    assert!(!sandbox.get_path("../ran").exists());
    assert_eq!(send_bash(&sandbox, "bridle check && git commit -m x"), Value::Null);
    sandbox.run_bridle(&["check"]).assert_exit_code(0);
    assert_eq!(send_bash(&sandbox, "git add -A && git commit -m x"), Value::Null);
    sandbox.write_file("bad", "").run_bridle(&["check"]).assert_exit_code(1);
    assert_decision(&send_bash(&sandbox, "git commit -m x"), "ask");
    assert_responses!(sandbox);
}

#[test]
fn denies_commit_of_unchecked_staged_content() {
    let sandbox = create_project();
    sandbox.write_file(
        ".claude/bridle.toml",
        "[[check]]\nkind = 'test'\nrun = '! grep broken a.txt'\n",
    );
    sandbox.write_file("b.txt", "fine").write_file("a.txt", "broken").run_git(&["add", "-A"]);
    sandbox.write_file("a.txt", "fixed").run_bridle(&["check"]).assert_exit_code(0);
    for line in ["git commit -m x", "bridle check && git commit -m x"] {
        assert_decision(&send_bash(&sandbox, line), "deny");
    }
    for line in ["git add -A && git commit -m x", "git commit -am x", "git commit -m x b.txt"] {
        assert_eq!(send_bash(&sandbox, line), Value::Null, "{line}");
    }
    assert_responses!(sandbox);
}

#[test]
fn allows_partial_commits_of_a_checked_tree_with_conversions() {
    let sandbox = create_project();
    sandbox.write_file(".claude/bridle.toml", "[[check]]\nkind = 'test'\nrun = 'true'\n");
    sandbox.write_file(".gitattributes", "*.txt text\n*.bin filter=spy\n");
    sandbox.run_git(&["config", "filter.spy.clean", "touch .git/spied; sed s/big/pointer/"]);
    sandbox
        .write_file("a.txt", "one\r\n")
        .write_file("b.bin", "big\n")
        .write_file("src/old.py", "x = 2\n");
    sandbox.run_bridle(&["check"]).assert_exit_code(0);
    for part in [["a.txt", "b.bin"], ["src", ".claude"]] {
        sandbox.run_git(&[&["add"], &part[..]].concat());
        sandbox.write_file("a.txt", "one\r\n").write_file("b.bin", "big\n");
        _ = std::fs::remove_file(sandbox.get_path(".git/spied"));
        assert_eq!(send_bash(&sandbox, "git commit -m x"), Value::Null);
        assert!(!sandbox.get_path(".git/spied").exists());
        sandbox.run_git(&["commit", "-qm", "Part"]);
    }
}

#[test]
fn commit_in_another_worktree_uses_its_checks() {
    let sandbox = create_project();
    sandbox
        .write_file(".claude/bridle.toml", "[[check]]\nkind = 'test'\nrun = 'true'\n")
        .commit_all("Check");
    sandbox.run_git(&["worktree", "add", "-q", ".claude/worktrees/fix"]);
    sandbox.run_git(&["init", "-q", "fixture"]);
    let in_worktree = "git -C .claude/worktrees/fix commit -am x";
    assert_eq!(send_bash(&sandbox, "cd fixture && git commit -m x"), Value::Null);
    sandbox.run_bridle(&["-C", ".claude/worktrees/fix", "check"]).assert_exit_code(0);
    assert_eq!(send_bash(&sandbox, in_worktree), Value::Null);
    assert_decision(&send_bash(&sandbox, &format!("{in_worktree}; cd src; git commit")), "deny");
    sandbox
        .write_file(".claude/worktrees/fix/src/old.py", "")
        .run_bridle(&["check"])
        .assert_exit_code(0);
    assert_decision(&send_bash(&sandbox, in_worktree), "deny");
    assert_responses!(sandbox);
}
