//! The `fence` guard, which restricts an agent's writes to its `scope:`.

use pretty_assertions::assert_eq;

use super::*;

#[test]
fn denies_writes_outside_the_agent_scope() {
    let sandbox = create_project();
    sandbox.write_file(
        ".claude/agents/w.md",
        "---\nname: docs\ndescription: Writes\nscope: ['docs/**']\n---\n",
    );
    sandbox.write_file("docs/a.md", "");
    symlink("../src", sandbox.get_path("docs/code")).unwrap();
    let send_as_agent = |agent, name, input| {
        send_event(
            &sandbox,
            "PreToolUse",
            json!({ "agent_type": agent, "tool_name": name, "tool_input": input }),
        )
    };
    let send_agent_write = |agent, path| {
        send_as_agent(agent, "Write", json!({ "file_path": sandbox.get_path(path), "content": "" }))
    };
    for path in
        ["README.md", "docs/../README.md", "docs/new/../../x", "docs/code/new.py", "../outside"]
    {
        assert_decision(&send_agent_write("docs", path), "deny");
    }
    assert_decision(
        &send_as_agent("docs", "Bash", json!({ "command": "cd docs && echo > code/x" })),
        "deny",
    );
    assert_eq!(
        send_as_agent("docs", "Bash", json!({ "command": "cp README.md docs 2>/dev/null" })),
        Value::Null
    );
    assert_eq!(send_agent_write("docs", "docs/new/b.md"), Value::Null);
    assert_eq!(send_agent_write("general-purpose", "README.md"), Value::Null);
    assert_responses!(sandbox);
}

#[test]
fn allows_creating_parent_directories_of_the_scope() {
    let sandbox = create_project();
    let agent = "---\nname: web\ndescription: Writes\nscope: ['web/src/**/*.ts']\n---\n";
    sandbox.write_file(".claude/agents/w.md", agent);
    let send_command = |line| {
        let call =
            json!({ "agent_type": "web", "tool_name": "Bash", "tool_input": { "command": line } });
        send_event(&sandbox, "PreToolUse", call)
    };
    assert_eq!(send_command("mkdir web && mkdir -p web/src/new"), Value::Null);
    for line in ["mkdir out", "mkdir -p web/dist", "git -C src rm old.py"] {
        assert_decision(&send_command(line), "deny");
    }
    assert_responses!(sandbox);
}
