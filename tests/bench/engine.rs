//! Edit checks compared with an empty program, and `audit` compared with ripgrep and ast-grep,
//! which must report the same matches.
//!
//! Scans run on 25,000 generated files, or on a copy of the directory in `BRIDLE_BENCH_TREE`.

use std::collections::BTreeSet;
use std::fmt::Write as _;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::{Value, json};

use crate::fixture::{create_git_command, create_repository, run_checked, write_file};
use crate::programs::Programs;
use crate::table::{Table, Target};
use crate::timing::{BenchmarkSubject, measure_interleaved};

const REGEXES: [&str; 20] = [
    r"console\.log\(",
    r"\bdebugger\b",
    r"\b(FIXME|HACK|XXX)\b",
    r"@ts-(ignore|nocheck)",
    r"eslint-disable\s*\*/",
    r"\bas any\b",
    r"\beval\(",
    r"\.innerHTML\s*=",
    r"document\.write\(",
    r"\b(it|test|describe)\.only\(",
    r"AKIA[0-9A-Z]{16}",
    r"BEGIN (RSA|EC|OPENSSH) PRIVATE KEY",
    r#"(?i)password\s*=\s*["']\w{12,}["']"#,
    r#"from ["']lodash["']"#,
    r#"from ["'](\.\./){7,}"#,
    r"new Buffer\(",
    r"process\.exit\(\d+\)",
    r"^\s*var\s+\w+\s*=\s*require",
    r"catch\s*\(\w+\)\s*\{\s*\}",
    r"return\s+await\s+new\b",
];
const CODE_PATTERNS: [&str; 3] =
    ["console.log($$$)", "$X as any", "JSON.parse(JSON.stringify($X))"];

pub fn run_benchmarks(programs: &Programs, table: &mut Table) {
    benchmark_edits(programs, table);
    let tree = match env::var_os("BRIDLE_BENCH_TREE") {
        Some(source) => copy_tree(programs, Path::new(&source)),
        None => create_repository(programs, "engine-large", 25_000, 1),
    };
    benchmark_regex_scans(programs, &tree, table);
    benchmark_code_scans(programs, &tree, table);
}

fn benchmark_edits(programs: &Programs, table: &mut Table) {
    let root = programs.create_directory("engine-edit");
    run_checked(create_git_command(programs, &root).args(["init", "-q"]));
    let before = generate_module("kept");
    write_file(&root, "src/orders.ts", &before);
    run_checked(create_git_command(programs, &root).args(["add", "-A"]));
    run_checked(create_git_command(programs, &root).args(["commit", "-qm", "Start"]));
    let create_subject = |name: &str, content: &str| {
        let input = json!({
            "session_id": "bench", "transcript_path": "/dev/null", "cwd": root, "hook_event_name": "PreToolUse",
            "tool_name": "Write", "tool_use_id": "1",
            "tool_input": { "file_path": root.join("src/orders.ts"), "content": content },
        });
        let file = programs.create_directory("tmp").join(name);
        fs::write(&file, input.to_string()).unwrap();
        let mut hook = programs.create_bridle_command();
        hook.arg("hook").current_dir(&root).env("CLAUDE_PROJECT_DIR", &root);
        BenchmarkSubject::new(hook).with_stdin(file)
    };
    // Every function changes, and the existing `console.log` is unchanged.
    let after = generate_module("selected");
    let mut add_rows = |label: &str, violation: &str, max_ratio: f64| {
        let create_violating =
            || create_subject("violating.json", &format!("{after}{violation}\n"));
        assert!(create_violating().capture_stdout().contains("deny"));
        assert_eq!(create_subject("clean.json", &after).capture_stdout(), "");
        let [ours, denial, empty] = measure_interleaved([
            create_subject("clean.json", &after),
            create_violating(),
            BenchmarkSubject::new(programs.create_empty_command()),
        ]);
        table.print_row(label, ours, ("an empty Rust program", empty), Target::MaxRatio(max_ratio));
        table.print_row(
            "Deny the same edit with a violation",
            denial,
            ("an empty Rust program", empty),
            Target::MaxRatio(max_ratio),
        );
    };
    set_rules(&root, "paths: ['src/**/*.{ts,tsx}']\n", &REGEXES.map(|regex| ("pattern", regex)));
    add_rows("Check a 300-line edit against 20 regex rules", "debugger;", 4.0);
    write_file(&root, ".claude/rules/code.md", &format_rule("", "code", CODE_PATTERNS[0]));
    add_rows(
        "Check the edit with an added `code` check whose literals occur",
        "console\n.log(1);",
        10.0,
    );
}

/// 300 lines of TypeScript.
fn generate_module(name: &str) -> String {
    (0..30).fold(String::new(), |mut text, part| {
        let log = if part == 14 { "console.log" } else { "logger.info" };
        let _ = write!(
            text,
            "export async function total{part}(order: Order, limit = {part}): Promise<number> {{\n  \
             const {name} = order.items.filter((item) => item.price < limit);\n  \
             {log}(`order ${{order.id}}`, {{ limit }});\n  \
             if ({name}.length === 0) {{\n    return 0;\n  }}\n  \
             const rate = await rates.lookUp(order.currency);\n  \
             return {name}.reduce((sum, item) => sum + item.price * rate, 0);\n}}\n\n"
        );
        text
    })
}

fn benchmark_regex_scans(programs: &Programs, tree: &Path, table: &mut Table) {
    for regexes in [&REGEXES[..1], &REGEXES[..]] {
        set_rules(tree, "", &regexes.iter().map(|&regex| ("pattern", regex)).collect::<Vec<_>>());
        let mut rg = programs.create_command("rg");
        rg.current_dir(tree).args([
            "--hidden",
            "--glob=!.git",
            "--glob=!.claude",
            "--max-filesize=8M",
            "-n0",
        ]);
        rg.args(regexes.iter().flat_map(|regex| ["-e", regex])).arg(".");
        let mut rg = BenchmarkSubject::new(rg);
        let parse_location = |line: &str| {
            let (file, rest) = line.strip_prefix("./")?.split_once('\0')?;
            Some((file.to_owned(), rest.split_once(':')?.0.parse().ok()?))
        };
        let theirs: BTreeSet<_> = rg.capture_stdout().lines().filter_map(parse_location).collect();
        assert_eq!(BTreeSet::from_iter(list_violation_locations(programs, tree)), theirs);
        let [ours, rg] = measure_interleaved([
            create_audit_subject(programs, tree, &[], !theirs.is_empty()),
            rg,
        ]);
        let label =
            format!("`audit`, regex count {} ({} lines match)", regexes.len(), theirs.len());
        table.print_row(&label, ours, ("ripgrep", rg), Target::MinSpeedup(1.0));
    }
}

fn benchmark_code_scans(programs: &Programs, tree: &Path, table: &mut Table) {
    for pattern in CODE_PATTERNS {
        set_rules(tree, "paths: ['*.ts', '*.mts', '*.cts']\n", &[("code", pattern)]);
        let ours = list_violation_locations(programs, tree);
        if ours.is_empty() {
            continue;
        }
        let mut peer = programs.create_command(programs.get_peer_path("venv/bin/ast-grep"));
        peer.current_dir(tree).args([
            "run",
            "--lang=ts",
            "--no-ignore=hidden",
            "--json=stream",
            "-p",
            pattern,
            ".",
        ]);
        let mut peer = BenchmarkSubject::new(peer);
        let parse_location = |line: &str| {
            let found: Value = serde_json::from_str(line).unwrap();
            (
                found["file"].as_str().unwrap().to_owned(),
                found["range"]["start"]["line"].as_u64().unwrap() + 1,
            )
        };
        let mut theirs: Vec<_> = peer.capture_stdout().lines().map(parse_location).collect();
        theirs.sort();
        assert_eq!(ours, theirs);
        let [ours, peer] =
            measure_interleaved([create_audit_subject(programs, tree, &["--json"], true), peer]);
        let label = format!("`audit`, `{pattern}` ({} matches)", theirs.len());
        table.print_row(&label, ours, ("ast-grep", peer), Target::MinSpeedup(2.0));
    }
}

fn create_audit_subject(
    programs: &Programs,
    tree: &Path,
    flags: &[&str],
    has_findings: bool,
) -> BenchmarkSubject {
    let mut audit = programs.create_bridle_command();
    audit.current_dir(tree).arg("audit").args(flags);
    BenchmarkSubject::new(audit).with_exit_code(has_findings.into())
}

/// The file and line of each violation, in order.
fn list_violation_locations(programs: &Programs, tree: &Path) -> Vec<(String, u64)> {
    let output = programs
        .create_bridle_command()
        .current_dir(tree)
        .args(["audit", "--json"])
        .output()
        .unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let parse_location = |found: &Value| {
        (found["file"].as_str().unwrap().to_owned(), found["line"].as_u64().unwrap())
    };
    report["findings"].as_array().unwrap().iter().map(parse_location).collect()
}

/// Replaces the project's rules with one for each check.
fn set_rules(root: &Path, paths: &str, checks: &[(&str, &str)]) {
    let _ = fs::remove_dir_all(root.join(".claude"));
    for (index, (kind, check)) in checks.iter().enumerate() {
        write_file(
            root,
            &format!(".claude/rules/rule{index}.md"),
            &format_rule(paths, kind, check),
        );
    }
}

fn format_rule(paths: &str, kind: &str, check: &str) -> String {
    let check = check.replace('\'', "''");
    format!(
        "---\ndescription: A convention\n{paths}enforce:\n  - {kind}: '{check}'\n    message: Do it the other way.\n---\nWhy.\n"
    )
}

fn copy_tree(programs: &Programs, source: &Path) -> PathBuf {
    let tree = programs.create_directory("engine-copy");
    run_checked(Command::new("cp").arg("-R").arg(source.join(".")).arg(&tree));
    tree
}
