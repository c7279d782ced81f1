//! Scenarios of the hook. The shell commands in these events are evaluated, never executed.

use serde_json::{Value, json};

use super::Transcript;
use super::fixture::{INVALID_CONFIG, INVALID_RULE};

impl Transcript {
    fn send_tool_call(&mut self, tool_name: &str, input: Value) -> &mut Self {
        self.send_event("PreToolUse", json!({ "tool_name": tool_name, "tool_input": input }))
    }

    fn send_bash(&mut self, command: &str) -> &mut Self {
        self.send_tool_call("Bash", json!({ "command": command }))
    }

    fn send_write(&mut self, path: &str, content: &str) -> &mut Self {
        let input = json!({ "file_path": self.sandbox.get_path(path), "content": content });
        self.send_tool_call("Write", input)
    }
}

pub fn send_session_events(transcript: &mut Transcript) {
    transcript
        .create_project()
        .send_event("SessionStart", json!({ "source": "startup" }))
        .send_event("UserPromptSubmit", json!({ "prompt": "Add orders." }))
        .send_event("Stop", json!({ "stop_hook_active": false }))
        .write_file("src/orders.ts", "console.log(1);\n")
        .send_event("Stop", json!({ "stop_hook_active": false }))
        .send_event("Stop", json!({ "stop_hook_active": true }))
        .send_event("Stop", json!({ "stop_hook_active": true }))
        .send_event("UserPromptSubmit", json!({ "prompt": "Leave it." }))
        .send_event("Stop", json!({ "stop_hook_active": false }))
        .send_event("SessionEnd", json!({ "reason": "other" }))
        .send_event("UnknownEvent", json!({}));
}

pub fn send_shell_commands(transcript: &mut Transcript) {
    transcript.create_project().write_file(".env", "KEY=placeholder\n");
    for command in [
        "ls src | head",
        "git push --no-verify",
        "HUSKY=0 git push",
        "rm .git/hooks/pre-commit",
        "git push --force",
        "git reset --hard",
        "rm -rf .git",
        "cat .env",
        "grep -r KEY .",
        "npm install",
        "echo x > generated/client.ts",
        "echo '// bridle:allow logging' >> src/main.ts",
        "printf '[guards]\\nsecrets = false' >> .claude/bridle.toml",
        "git reset --hard 'unclosed",
    ] {
        transcript.send_bash(command);
    }
    let input = json!({ "command": "touch src/new.ts" });
    transcript
        .send_event(
            "PreToolUse",
            json!({ "agent_type": "docs-writer", "tool_name": "Bash", "tool_input": input }),
        )
        .send_tool_call("Monitor", json!({ "command": "tail -f .env", "description": "Watch" }));
    for command in ["git status", "git reset --hard"] {
        let fields = json!({ "tool_name": "Bash", "tool_input": { "command": command } });
        transcript.send_event("PreSkillShellCommand", fields);
    }
}

pub fn send_file_tool_calls(transcript: &mut Transcript) {
    transcript.create_project().write_file(".env", "KEY=placeholder\n");
    let [source, dotenv, notebook] =
        ["src/main.ts", ".env", "generated/a.ipynb"].map(|path| transcript.sandbox.get_path(path));
    let edit =
        json!({ "file_path": source, "old_string": ";", "new_string": ";\nconsole.log(1);" });
    let write = json!({ "file_path": source, "content": "" });
    transcript
        .send_write("src/new.ts", "logger.info(1);\n")
        .send_write("src/new.ts", "console.log(1);\n")
        .send_write("src/new.ts", "// TODO\n")
        .send_write("src/new.ts", "console.log(1); // bridle:allow logging\n")
        .send_write("generated/client.ts", "")
        .send_write(".claude/bridle.toml", "[guards]\nsecrets = false\n")
        .send_tool_call("Edit", edit)
        .send_tool_call("NotebookEdit", json!({ "notebook_path": notebook, "new_source": "1" }))
        .send_event(
            "PreToolUse",
            json!({ "agent_type": "docs-writer", "tool_name": "Write", "tool_input": write }),
        )
        .send_tool_call("Read", json!({ "file_path": source }))
        .send_tool_call("Read", json!({ "file_path": dotenv }))
        .send_tool_call(
            "Grep",
            json!({ "pattern": "K", "path": dotenv, "output_mode": "content" }),
        );
}

pub fn send_commits(transcript: &mut Transcript) {
    transcript
        .create_project()
        .change_source()
        .send_bash("git commit -am change")
        .send_bash("bridle check && git commit -am change")
        .run_text_only("check")
        .send_bash("git commit -am change")
        .send_bash("touch src/new.ts && git add -A && git commit -m change")
        .write_file("src/main.ts", "BROKEN;\n")
        .run_text_only("check")
        .send_bash("git commit -am change");
    transcript.sandbox.run_git(&["add", "-A"]);
    transcript
        .add_comment("stage all files")
        .change_source()
        .send_bash("bridle check && git commit -m change");
}

pub fn send_invalid_input(transcript: &mut Transcript) {
    transcript
        .create_project()
        .send_input("empty input", "")
        .send_input("invalid JSON", "{")
        .write_file(".claude/bridle.toml", INVALID_CONFIG)
        .send_bash("ls")
        .send_bash("ls")
        .send_bash("cat .env")
        .write_file(".claude/rules/invalid.md", INVALID_RULE)
        .send_event("SessionStart", json!({ "session_id": "second", "source": "startup" }))
        .send_write("src/new.ts", "console.log(1);\n");
}
