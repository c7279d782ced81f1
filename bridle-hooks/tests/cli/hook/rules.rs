//! Enforcing rules on edits and commands.

use pretty_assertions::assert_eq;

use super::*;

#[test]
fn edit_is_denied_only_for_added_violations() {
    let sandbox = create_project();
    assert_decision(&send_write(&sandbox, "src/new.py", "print(2)\n"), "deny");
    assert_eq!(send_write(&sandbox, "src/old.py", "x = 2\nprint(1)\n"), Value::Null);
    assert_eq!(send_write(&sandbox, "scripts/run.py", "print(2)\n"), Value::Null);
    assert_decision(
        &send_write(&sandbox, "src/new.py", "print(2) # bridle:allow logging\n"),
        "ask",
    );
    assert_decision(
        &send_bash(&sandbox, "sed -i '1s/$/ # bridle:allow logging/' src/old.py"),
        "ask",
    );
    assert_responses!(sandbox);
}

#[test]
fn removed_violation_may_be_added_back_once() {
    let sandbox = create_project();
    assert_eq!(send_write(&sandbox, "src/old.py", "x = 1\n"), Value::Null);
    assert_eq!(send_write(&sandbox, "src/new.py", "print(1)\n"), Value::Null);
    assert_decision(&send_write(&sandbox, "src/copy.py", "print(1)\n"), "deny");
    assert_responses!(sandbox);
}

#[test]
fn warning_adds_context_without_a_decision() {
    let sandbox = create_project();
    let output = &send_write(&sandbox, "src/new.py", "# TODO\n")["hookSpecificOutput"];
    assert_eq!(output["permissionDecision"], Value::Null);
    assert_responses!(sandbox);
}

#[test]
fn notebook_cell_is_compared_with_its_old_source() {
    let sandbox = create_project();
    let cells =
        json!({ "cells": [{ "id": "a", "cell_type": "code", "source": ["print(1)\n", "x"] }] });
    sandbox.write_file("src/n.ipynb", cells.to_string());
    let send_edit = |mode| {
        let path = sandbox.get_path("src/n.ipynb");
        let input = json!({ "notebook_path": path, "cell_id": "a", "new_source": "print(1)\ny", "edit_mode": mode });
        send_tool_call(&sandbox, "NotebookEdit", input)
    };
    assert_eq!(send_edit("replace"), Value::Null);
    assert_decision(&send_edit("insert"), "deny");

    sandbox.write_file("src/n.ipynb", cells.to_string().replace("code", "markdown"));
    let path = sandbox.get_path("src/n.ipynb");
    let to_code = json!({ "notebook_path": path, "cell_id": "a", "new_source": "print(1)", "cell_type": "code" });
    assert_decision(&send_tool_call(&sandbox, "NotebookEdit", to_code), "deny");
    assert_responses!(sandbox);
}

#[test]
fn command_and_protect_entries_apply_to_the_shell() {
    let sandbox = create_project();
    assert_decision(&send_bash(&sandbox, "cd src && sudo npm install x"), "deny");
    assert_decision(&send_bash(&sandbox, "cd generated; echo x >> api.py"), "deny");
    assert_decision(&send_write(&sandbox, "generated/api.py", ""), "deny");
    assert_eq!(send_bash(&sandbox, "echo npm install; cat generated/api.py"), Value::Null);
    assert_responses!(sandbox);
}

#[test]
fn protect_applies_to_operations_on_the_parent_directory() {
    let sandbox = create_project();
    sandbox.write_file(".claude/rules/lock.md", "---\nenforce: [protect: '*.lock']\n---\n");
    sandbox.write_file("api/uv.lock", "").commit_all("Lock").write_file(".venv/lib/a.lock", "");
    for line in ["rm -rf api", "mv api old", "cp /tmp/uv.lock api"] {
        assert_decision(&send_bash(&sandbox, line), "deny");
    }
    for line in ["rm -rf .venv src", "cp -r api /tmp", "cp api/uv.lock saved", "mkdir generated"] {
        assert_eq!(send_bash(&sandbox, line), Value::Null, "{line}");
    }
    assert_responses!(sandbox);
}

#[test]
fn nested_rules_apply_to_commands_that_run_or_write_there() {
    let sandbox = Sandbox::new();
    sandbox.write_file("web/.claude/rules/tooling.md", TOOLING);
    assert_decision(&send_bash(&sandbox, "cd web && npm install"), "deny");
    assert_decision(&send_bash(&sandbox, "touch web/generated/a.ts"), "deny");
    assert_eq!(
        send_bash(&sandbox, "npm install && touch generated/a.ts && cd web && ls"),
        Value::Null
    );
    assert_responses!(sandbox);
}

#[test]
fn edited_rule_applies_to_the_next_command() {
    let sandbox = create_project();
    send_prompt(&sandbox, "go");
    assert_eq!(send_bash(&sandbox, "yarn add x"), Value::Null);
    let rule = RULE.replace("pattern: 'print\\('", "command: '^yarn'");
    assert_decision(
        &send_bash(sandbox.write_file(".claude/rules/logging.md", rule), "yarn add x"),
        "deny",
    );
    assert_decision(&send_bash(&sandbox, "rm generated/a.py"), "deny");
    assert_decision(&send_bash(&sandbox, "echo '# bridle:allow logging' >> src/old.py"), "ask");
    assert_responses!(sandbox);
}

#[test]
fn invalid_rule_is_reported_and_other_rules_still_apply() {
    let sandbox = create_project();
    sandbox.write_file(
        ".claude/rules/broken.md",
        "---\nenforce:\n  - pattern: '('\n    message: x\n---\n",
    );
    send_event(&sandbox, "SessionStart", json!({ "source": "startup" }));
    assert_eq!(send_write(&sandbox, ".claude/rules/broken.md", "Fixed."), Value::Null);
    assert_decision(&send_write(&sandbox, "src/new.py", "print(2)"), "deny");
    assert_responses!(sandbox);
}

#[test]
fn rules_apply_inside_a_nested_repository() {
    let sandbox = create_project();
    sandbox.run_git(&["init", "-q", "src/vendored"]);
    let call = json!({ "cwd": sandbox.get_path("src/vendored"), "tool_name": "Bash", "tool_input": { "command": "npm install" } });
    assert_decision(&send_event(&sandbox, "PreToolUse", call), "deny");
    assert_responses!(sandbox);
}

#[test]
fn edit_in_another_worktree_uses_its_rules() {
    let sandbox = create_project();
    let send_edit = |cwd: &str, file: &str| {
        let input = json!({ "file_path": sandbox.get_path(file), "content": "print(2)\n" });
        let call =
            json!({ "cwd": sandbox.get_path(cwd), "tool_name": "Write", "tool_input": input });
        send_event(&sandbox, "PreToolUse", call)
    };
    for tree in [".claude/worktrees/fix", "../beside"] {
        sandbox.run_git(&["worktree", "add", "-q", tree]);
        assert_decision(&send_edit("", &format!("{tree}/src/new/a.py")), "deny");
        assert_decision(&send_edit(tree, "src/a.py"), "deny");
        assert_eq!(send_edit("", &format!("{tree}/a.py")), Value::Null);
    }
    assert_eq!(send_edit("", "../src/a.py"), Value::Null);
    assert_responses!(sandbox);
}
