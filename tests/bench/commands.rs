//! Every command and hook event on a small and a large repository, compared with `git status`.
//!
//! The checks are `true` and no agent is started, so the times are bridle's own.

use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};

use crate::fixture::{self, create_git_command, get_source_path, run_checked, write_file};
use crate::programs::Programs;
use crate::table::{Table, Target};
use crate::timing::{BenchmarkSubject, compute_median, measure_elapsed, measure_interleaved};

/// Each command line with its expected exit code.
const COMMANDS: &[(&str, i32)] = &[
    ("generate-harness", 0),
    ("mode solo", 0),
    ("add-rule new -d Text --paths packages/p0/** --pattern TODO", 0),
    ("add-feature-doc orders --summary Text --file package.json", 0),
    ("scope-rule security packages/p0/**", 0),
    ("show-rules", 0),
    ("context packages/p0/src/m0/file0.ts", 0),
    ("new-skill release -d Text --step Tag", 0),
    ("new-command notes -d Text --step Write", 0),
    ("new-agent docs -d Text --scope packages/** --step Write", 0),
    ("orient", 0),
    ("check --all", 0),
    ("verify", 0),
    ("audit", 1),
    ("audit --since main", 0),
    ("explain ls", 0),
    ("ci-status", 2),
    ("run-skill fix-bug --dry-run", 0),
    ("spawn-reviewers", 0),
    ("fan-out review-security packages/p0/src/m0/*.ts", 0),
    ("learn Text --rule lesson --pattern debugger --bad debugger --good x", 0),
    ("retro", 0),
    ("harness-health", 0),
    ("stale-rules", 0),
    ("debt-map", 0),
    ("smell", 0),
    ("touch-clean", 1),
    ("install-plugin --dry-run", 0),
    ("uninstall-plugin --dry-run", 0),
];

/// The commands that create or display a harness, which have a latency target.
const LATENCY_TARGET_COMMANDS: [&str; 10] = [
    "generate-harness",
    "mode",
    "add-rule",
    "add-feature-doc",
    "scope-rule",
    "show-rules",
    "context",
    "new-skill",
    "new-command",
    "new-agent",
];

const CONFIG: &str =
    "[[check]]\nkind = 'lint'\nrun = 'true'\n\n[[check]]\nkind = 'test'\nrun = 'true'\n";
const RULE: &str = "---\npaths: ['**/*.ts']\nenforce:\n  - pattern: 'console\\.log'\n    \
                    message: Use the logger.\n---\nLog through the logger.\n";

const HARNESS: [&str; 4] = [".claude", "CLAUDE.md", "HARNESS.md", "GLOSSARY.md"];
const ROUNDS: usize = 7;

pub fn run_benchmarks(programs: &Programs, table: &mut Table) {
    for (files, commits, max_ms) in [(100, 100, 20), (25_000, 5_000, 300)] {
        let root =
            fixture::create_repository(programs, &format!("commands-{files}"), files, commits);
        let mut add_row = |label: &str, line: &str, code| {
            let (ours, status) = time_command(programs, &root, line, code);
            let target = match line
                .split(' ')
                .next()
                .is_some_and(|name| LATENCY_TARGET_COMMANDS.contains(&name))
            {
                true => Target::MaxTime(Duration::from_millis(max_ms)),
                false => Target::None,
            };
            table.print_row(
                &format!("{label}, {files} files"),
                ours,
                ("git status", status),
                target,
            );
        };
        add_row("`generate-harness`, first run", "generate-harness", 0);
        create_working_branch(programs, &root);
        for &(line, code) in COMMANDS {
            let label = line.split(' ').take(if line.contains("--since") { 2 } else { 1 });
            add_row(&format!("`{}`", label.collect::<Vec<_>>().join(" ")), line, code);
        }
        for (label, event, expected_text) in create_events(&root) {
            let [ours, status] = time_event(programs, &root, event, expected_text);
            let label = format!("Hook: {label}, {files} files");
            table.print_row(&label, ours, ("git status", status), Target::None);
        }
    }
}

/// The events of one turn: a label, the event, and text that its response must contain.
fn create_events(root: &Path) -> [(&'static str, Value, Option<&'static str>); 8] {
    let create_tool_event = |event, name, input| json!({ "hook_event_name": event, "tool_name": name, "tool_use_id": "1", "tool_input": input });
    let create_pre_tool_use = |name, input| create_tool_event("PreToolUse", name, input);
    let edit = json!({ "file_path": root.join(get_source_path(1)), "old_string": "const added = 1", "new_string": "const added = console.log(1)" });
    let push = json!({ "command": "git push --force origin main" });
    [
        // The first SessionStart also saves a baseline, at the same cost as UserPromptSubmit.
        (
            "SessionStart, repeated",
            json!({ "hook_event_name": "SessionStart", "source": "startup" }),
            None,
        ),
        (
            "UserPromptSubmit",
            json!({ "hook_event_name": "UserPromptSubmit", "prompt": "Go" }),
            None,
        ),
        (
            "Read of a secret",
            create_pre_tool_use("Read", json!({ "file_path": root.join(".env") })),
            Some("secrets"),
        ),
        ("Edit that violates a rule", create_pre_tool_use("Edit", edit), Some("Use the logger")),
        ("Bash, read-only command", create_pre_tool_use("Bash", json!({ "command": "ls" })), None),
        (
            "Bash, commit after passing checks",
            create_pre_tool_use("Bash", json!({ "command": "git commit -am Work" })),
            None,
        ),
        (
            "PreSkillShellCommand",
            create_tool_event("PreSkillShellCommand", "Bash", push),
            Some("destruction"),
        ),
        ("Stop", json!({ "hook_event_name": "Stop", "stop_hook_active": false }), None),
    ]
}

/// The median times of `bridle hook` and of `git status`.
fn time_event(
    programs: &Programs,
    root: &Path,
    mut event: Value,
    expected_text: Option<&str>,
) -> [Duration; 2] {
    event["session_id"] = json!(root.file_name().unwrap().to_str());
    event["transcript_path"] = json!("/dev/null");
    event["cwd"] = json!(root);
    let file = programs.create_directory("tmp").join("event.json");
    std::fs::write(&file, event.to_string()).unwrap();
    let (mut hook, mut status) =
        (programs.create_bridle_command(), create_git_command(programs, root));
    hook.arg("hook").current_dir(root).env("CLAUDE_PROJECT_DIR", root);
    status.args(["status", "--short"]);
    let mut hook = BenchmarkSubject::new(hook).with_stdin(file);
    let stdout = hook.capture_stdout();
    assert!(
        expected_text.map_or(stdout.is_empty(), |text| stdout.contains(text)),
        "{event}: {stdout}"
    );
    measure_interleaved([hook, BenchmarkSubject::new(status)])
}

/// The median times of the command and of `git status`. The command's writes are reverted after
/// each round.
fn time_command(programs: &Programs, root: &Path, line: &str, code: i32) -> (Duration, Duration) {
    let mut ours =
        BenchmarkSubject::new(create_bridle_command(programs, root, line)).with_exit_code(code);
    let rounds = (0..ROUNDS).map(|_| {
        let ours = measure_elapsed(|| drop(ours.capture_stdout()));
        run_checked(create_git_command(programs, root).args(["clean", "-fdq", "--"]).args(HARNESS));
        if root.join(".claude").exists() {
            run_checked(create_git_command(programs, root).args(["restore", "--"]).args(HARNESS));
        }
        (
            ours,
            measure_elapsed(|| {
                run_checked(create_git_command(programs, root).args(["status", "--short"]))
            }),
        )
    });
    let (ours, status) = rounds.unzip();
    (compute_median(ours), compute_median(status))
}

fn create_bridle_command(programs: &Programs, root: &Path, line: &str) -> std::process::Command {
    let mut bridle = programs.create_bridle_command();
    bridle.current_dir(root).args(line.split(' ')).args(["--yes", "--no-agent"]);
    bridle
}

/// Commits a harness with one enforced rule, and edits 20 files on a branch.
fn create_working_branch(programs: &Programs, root: &Path) {
    run_checked(&mut create_bridle_command(programs, root, "generate-harness"));
    write_file(root, ".claude/bridle.toml", CONFIG);
    write_file(root, ".claude/rules/logging.md", RULE);
    for args in
        [&["add", "-A"][..], &["commit", "-qm", "Add a harness"], &["switch", "-qc", "work"]]
    {
        run_checked(create_git_command(programs, root).args(args));
    }
    for path in (0..20).map(get_source_path) {
        let text = std::fs::read_to_string(root.join(&path)).unwrap();
        write_file(root, &path, &format!("{text}export const added = 1;\n"));
    }
}
