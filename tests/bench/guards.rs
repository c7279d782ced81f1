//! The process time to check a shell command, compared with an empty program and longline.

use std::fs;

use serde_json::json;

use crate::fixture::{create_repository, write_file};
use crate::programs::Programs;
use crate::table::{Table, Target};
use crate::timing::{BenchmarkSubject, measure_interleaved};

const COMMANDS: [(&str, &str); 4] = [
    ("an allowed command", "git status --short && cargo test 2>&1 | tail -20"),
    ("a force push", "cd src && git push --force origin main"),
    (
        "a commit with a heredoc",
        "git add -A && git commit -m \"$(cat <<'EOF'\nFix the pager\n\nIt didn't reset.\nEOF\n)\"",
    ),
    (
        "a loop and a container",
        "for f in $(ls src); do sed -n 1,20p \"src/$f\" | sort -u; done; docker exec web npm run lint",
    ),
];

pub fn run_benchmarks(programs: &Programs, table: &mut Table) {
    let root = create_repository(programs, "guards", 100, 1);
    let mut add_rows = |label: &str, command: &str| {
        let input = json!({
            "session_id": "bench", "transcript_path": "/dev/null", "cwd": root,
            "hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_use_id": "1",
            "tool_input": { "command": command },
        });
        let file = programs.create_directory("tmp").join("command.json");
        fs::write(&file, input.to_string()).unwrap();
        let create_subject = |mut program: std::process::Command| {
            program.current_dir(&root).env("CLAUDE_PROJECT_DIR", &root);
            BenchmarkSubject::new(program).with_stdin(&file)
        };
        let mut bridle = programs.create_bridle_command();
        bridle.arg("hook");
        let (mut ours, mut peer) = (
            create_subject(bridle),
            create_subject(programs.create_command(programs.get_peer_path("bin/longline"))),
        );
        assert_eq!(ours.capture_stdout().contains("destruction"), command.contains("--force"));
        assert!(peer.capture_stdout().contains("permissionDecision"));
        let [ours, peer, empty] =
            measure_interleaved([ours, peer, create_subject(programs.create_empty_command())]);
        table.print_row(label, ours, ("an empty Rust program", empty), Target::MaxRatio(2.5));
        table.print_row(label, ours, ("longline", peer), Target::MinSpeedup(4.0));
    };
    for (name, command) in COMMANDS {
        add_rows(&format!("Check {name}"), command);
    }
    for index in 0..20 {
        let rule = format!(
            "---\npaths: ['src/**']\nenforce:\n  - pattern: 'old{index}\\('\n    message: Use the new one.\n---\nProse.\n"
        );
        write_file(&root, &format!(".claude/rules/rule{index}.md"), &rule);
    }
    add_rows("Check an allowed command in a project with 20 rules", COMMANDS[0].1);
}
