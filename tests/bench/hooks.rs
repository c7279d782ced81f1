//! The process time of the `command_validator` example, compared with two other hook libraries.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::programs::Programs;
use crate::table::{Table, Target};
use crate::timing::{BenchmarkSubject, measure_interleaved};

const CAPTURED: &str = include_str!("../../hooks/tests/payloads/PreToolUse.Bash.json");
const LINE: &str = "    let message = format!(\"value: {}\", compute(a, b));\n";

pub fn run_benchmarks(programs: &Programs, table: &mut Table) {
    let input = programs.create_directory("hooks").join("input.json");
    let write_input = |tool: &str, arguments: Value| {
        let mut payload: Value = serde_json::from_str(CAPTURED).unwrap();
        (payload["tool_name"], payload["tool_input"]) = (tool.into(), arguments);
        fs::write(&input, format!("{payload}\n")).unwrap();
    };
    let create_subject = |command| BenchmarkSubject::new(command).with_stdin(&input);
    let create_validator = || programs.create_example_command("command_validator");
    let create_script_subject = |mut interpreter: Command, name| {
        interpreter.arg(programs.get_peer_path(name));
        create_subject(interpreter)
    };
    let compare_with_peers = |table: &mut Table, label, is_denied, target| {
        let mut hooks = [
            create_subject(create_validator()),
            create_script_subject(
                programs.create_command(programs.get_peer_path("venv/bin/python")),
                "command_validator.py",
            ),
            create_script_subject(programs.create_command("node"), "command_validator.mjs"),
        ];
        hooks
            .iter_mut()
            .for_each(|hook| assert_eq!(hook.capture_stdout().contains("\"deny\""), is_denied));
        let [ours, python, node] = measure_interleaved(hooks);
        table.print_row(label, ours, ("cchooks", python), target);
        table.print_row(label, ours, ("cc-hooks-ts", node), target);
    };

    write_input("Bash", json!({ "command": "grep -r TODO ." }));
    let [hook, empty] = measure_interleaved(
        [create_validator(), programs.create_empty_command()].map(create_subject),
    );
    table.print_row("Deny a `grep`", hook, ("an empty Rust program", empty), Target::MaxRatio(1.3));
    compare_with_peers(table, "Deny a `grep`", true, Target::None);

    // GNU time prints the peak in KiB, here on the last line of stdout.
    let mut measured = programs.create_command("sh");
    measured
        .args(["-c", r#"exec /usr/bin/time -f %M "$0" 2>&1"#])
        .arg(create_validator().get_program());
    let peak: f64 =
        create_subject(measured).capture_stdout().lines().last().unwrap().parse().unwrap();
    table.print_measurement("Peak memory", &format!("{:.1} MB", peak * 1024.0 / 1e6), "under 4 MB");

    let source = LINE.repeat(10_000_000 / LINE.len());
    write_input("Write", json!({ "file_path": "/project/large.rs", "content": source }));
    compare_with_peers(table, "Allow a 10 MB Write", false, Target::MinSpeedup(3.0));
    write_input("Bash", json!({ "command": format!("cat > large.rs <<'END'\n{source}END") }));
    compare_with_peers(table, "Allow a 10 MB Bash command", false, Target::MinSpeedup(3.0));
}
