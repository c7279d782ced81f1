//! The violations that block Stop.

use pretty_assertions::assert_eq;

use super::*;

#[test]
fn blocks_twice_for_violations_added_in_this_turn() {
    let sandbox = create_project();
    sandbox.write_file("src/users.py", "print('mine')\n");
    send_prompt(&sandbox, "go");
    assert_eq!(send_stop(&sandbox), Value::Null);

    sandbox.write_file("src/agents.py", "print('by sed')\n");
    send_prompt(&sandbox, "<task-notification>done</task-notification>");
    for _ in 0..2 {
        assert_eq!(send_stop(&sandbox)["decision"], "block");
    }
    assert_eq!(send_stop(&sandbox)["decision"], Value::Null);

    sandbox.write_file("src/between.py", "print('mine too')\n");
    send_prompt(&sandbox, "next");
    assert_eq!(send_stop(&sandbox), Value::Null);
    assert_eq!(
        sandbox.run_git(&["status", "--porcelain"]),
        "?? src/agents.py\n?? src/between.py\n?? src/users.py"
    );
    assert_responses!(sandbox);
}

#[test]
fn corrupt_baseline_is_reported_and_missing_baseline_is_not() {
    let sandbox = create_project();
    assert_eq!(send_stop(&sandbox), Value::Null);
    send_prompt(&sandbox, "go");
    let mut sessions = std::fs::read_dir(sandbox.get_path(".git/bridle/conversations")).unwrap();
    let path = sessions.next().unwrap().unwrap().path().join("snapshot.json");
    let message = format!(
        "bridle: cannot read {}: EOF while parsing an object at line 1 column 1. Changes made \
             through the shell are not checked in this turn.",
        path.display()
    );
    assert_eq!(send_stop(sandbox.write_file(path, "{")), json!({ "systemMessage": message }));
}

#[test]
fn baseline_and_stop_run_no_git_filter() {
    let sandbox = create_project();
    sandbox.write_file(".gitattributes", "*.py filter=spy\n").commit_all("Filter");
    for (key, value) in [("clean", "touch .git/spied; cat"), ("required", "true")] {
        sandbox.run_git(&["config", &format!("filter.spy.{key}"), value]);
    }
    send_prompt(sandbox.write_file("src/old.py", "print(1)\nx = 2\n"), "go");
    assert_eq!(
        send_stop(sandbox.write_file("src/old.py", "print(1)\nprint()"))["decision"],
        "block"
    );
    sandbox.write_file("src/old.py", "print(1)\nx = 1\n");
    let file = std::fs::File::open(sandbox.get_path("src/old.py")).unwrap();
    file.set_modified(std::time::UNIX_EPOCH).unwrap();
    assert_eq!(send_stop(&sandbox), Value::Null);
    assert!(!sandbox.get_path(".git/spied").exists());
}

fn build_bash_block(line: &str) -> Value {
    json!({ "type": "tool_use", "name": "Bash", "input": { "command": line } })
}

fn build_text_block(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

/// Adds `src/users.py` and sends Stop with the last message "Done.". The transcript has a build in
/// an earlier turn, and `blocks` in the current turn.
fn send_stop_with_transcript(sandbox: &Sandbox, blocks: &[Value]) -> Value {
    let format_entry = |year: u32, block: &Value| {
        let timestamp = format!("{year}-01-01T00:00:00.000Z");
        let entry = json!({ "type": "assistant", "timestamp": timestamp, "message": { "content": [block] } });
        format!("{entry}\n")
    };
    let this_turn: String = blocks.iter().map(|block| format_entry(2999, block)).collect();
    let transcript = sandbox.get_external_path("transcript");
    sandbox.write_file(&transcript, format_entry(1970, &build_bash_block("make")) + &this_turn);
    let fields = json!({
        "transcript_path": transcript, "last_assistant_message": "Done.", "background_tasks": [],
    });
    send_event(sandbox.write_file("src/users.py", "print('mine')\n"), "Stop", fields)
}

fn create_project_with_prompts(prompts: &[&str]) -> Sandbox {
    let sandbox = create_project();
    prompts.iter().for_each(|text| _ = send_prompt(&sandbox, text));
    sandbox
}

#[test]
fn changes_during_a_read_only_turn_do_not_block() {
    let sandbox = create_project_with_prompts(&["/fix", "go"]);
    let response = send_stop_with_transcript(
        &sandbox,
        &[build_bash_block("git diff | head"), build_text_block("Done.")],
    );
    assert_eq!(response["decision"], Value::Null);
    assert_eq!(
        send_stop_with_transcript(&sandbox, &[build_bash_block("make"), build_text_block("Done.")])
            ["decision"],
        "block"
    );
    assert_responses!(sandbox);
}

#[test]
fn incomplete_transcript_does_not_prove_a_read_only_turn() {
    for blocks in [
        vec![],
        vec![build_bash_block("ls")],
        vec![build_text_block("Looking.")],
        vec![build_text_block("\n\n")],
    ] {
        assert_eq!(
            send_stop_with_transcript(&create_project_with_prompts(&["go"]), &blocks)["decision"],
            "block",
            "{blocks:?}"
        );
    }
}

#[test]
fn slash_command_background_task_or_missed_prompt_is_not_read_only() {
    for prompts in [["go", "/fix"], ["go", "<task-notification>done</task-notification>"]] {
        let response = send_stop_with_transcript(
            &create_project_with_prompts(&prompts),
            &[build_text_block("Done.")],
        );
        assert_eq!(response["decision"], "block", "{prompts:?}");
    }
    let unprompted = create_project();
    send_bash(&unprompted, "make");
    assert_eq!(
        send_stop_with_transcript(&unprompted, &[build_text_block("Done.")])["decision"],
        "block"
    );
}
