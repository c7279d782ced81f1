//! Every file in a rule's scope is checked, or is reported as unchecked with the cause.

use std::fs;
use std::os::unix::fs::symlink;

use pretty_assertions::assert_eq;
use serde_json::Value;

use crate::baseline::{
    RULE, assert_new_violations, create_project, list_locations, list_unchecked, send_stop,
    start_turn,
};
use crate::sandbox::Sandbox;

const VIOLATION: &str = "console.log(1);\n";
const NONE: [&str; 0] = [];

/// Runs `bridle ARGS --json`, and returns the exit code, the violations and the unchecked items.
fn run_scan(project: &Sandbox, args: &str) -> (i32, Vec<String>, Vec<String>) {
    let args: Vec<&str> = args.split(' ').chain(["--json"]).collect();
    let output = project.run_bridle(&args);
    let report: Value = output.parse_json();
    let unchecked = report.get("scanned").unwrap_or(&report).get("unchecked");
    (output.exit_code, list_locations(&report), unchecked.map(list_unchecked).unwrap_or_default())
}

#[track_caller]
fn assert_scan(project: &Sandbox, args: &str, code: i32, violations: &[&str], unchecked: &[&str]) {
    let to_strings = |items: &[&str]| items.iter().map(|&item| item.to_owned()).collect::<Vec<_>>();
    let expected = (code, to_strings(violations), to_strings(unchecked));
    assert_eq!(run_scan(project, args), expected, "bridle {args}");
}

/// A project whose submodule `sub` has one old violation.
fn create_superproject() -> Sandbox {
    let (project, library) = (create_project(&[]), Sandbox::new());
    library.write_file("s.ts", VIOLATION).commit_all("Start");
    let url = library.root.to_str().unwrap();
    project.run_git(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", url, "sub"]);
    project.commit_all("Add");
    project
}

#[test]
fn changes_inside_a_submodule_are_compared() {
    let project = create_superproject();
    start_turn(&project);
    project.write_file("sub/s.ts", format!("{VIOLATION}console.log(2);\n"));
    project.write_file("sub/t.ts", "console.log(3);\n");
    assert_new_violations(&project, &["sub/s.ts:2", "sub/t.ts:1"]);
    project.run_git(&["-C", "sub", "commit", "-qam", "Edit"]);
    let all = ["sub/s.ts:1", "sub/s.ts:2", "sub/t.ts:1"];
    assert_scan(&project, "audit --since HEAD", 1, &all[1..], &NONE);
    assert_scan(&project, "touch-clean --no-agent", 1, &all, &NONE);
    assert_scan(project.write_file("sub/.gitignore", "s.ts\n"), "audit", 1, &all, &NONE);
}

#[test]
fn uninitialized_submodule_is_reported_if_a_rule_may_cover_it() {
    let project = create_superproject();
    project.run_git(&["submodule", "deinit", "-q", "sub"]);
    for args in ["audit", "debt-map", "audit --since HEAD~", "touch-clean --no-agent --since HEAD~"]
    {
        assert_scan(&project, args, 0, &NONE, &["sub: submodule-not-initialized"]);
    }
    insta::assert_snapshot!(project.format_run(&project.run_bridle(&["audit"])));
    project.write_file(".claude/rules/errors.md", RULE.replace("**/", "src/"));
    assert_scan(&project, "audit", 0, &NONE, &NONE);
}

#[test]
fn submodule_without_its_base_commit_exits_2() {
    let project = create_superproject();
    let cache_info = format!("160000,{},sub", "1".repeat(40));
    project.run_git(&["update-index", "--cacheinfo", &cache_info]);
    project.run_git(&["commit", "-qm", "Record a commit that was never fetched"]);
    for args in ["audit --since HEAD", "check"] {
        assert_scan(&project, args, 2, &NONE, &["sub: submodule-base-missing"]);
    }
    let report =
        project.run_bridle(&["verify", "--no-agent", "--json"]).assert_exit_code(2).parse_json();
    assert_eq!([&report["checks_status"], &report["verdict"]], ["incomplete", "fix-first"]);
}

#[test]
fn changes_inside_an_untracked_repository_are_compared_with_its_head() {
    let project = create_project(&[]);
    project.run_git(&["init", "-q", "nested"]);
    project.write_file("nested/a.ts", VIOLATION).run_git(&["-C", "nested", "add", "-A"]);
    project.run_git(&["-C", "nested", "commit", "-qm", "Start"]);
    start_turn(&project);
    project.write_file("nested/a.ts", format!("{VIOLATION}console.log(2);\n"));
    assert_new_violations(&project, &["nested/a.ts:2"]);
}

// APFS accepts only UTF-8 names.
#[cfg(target_os = "linux")]
#[test]
fn a_name_that_is_not_utf8_is_checked_and_compared() {
    use std::os::unix::ffi::OsStrExt;
    let [old, new] = [b"caf\xe8.ts", b"caf\xe9.ts"].map(|name| std::ffi::OsStr::from_bytes(name));
    let project = create_project(&[]);
    start_turn(project.write_file(old, VIOLATION).commit_all("Add"));
    project.write_file(old, format!("{VIOLATION}edit();\n")).write_file(new, "console.log(2);\n");
    let all = [r"caf\xe8.ts:1", r"caf\xe9.ts:1"];
    assert_new_violations(&project, &all[1..]);
    assert_scan(&project, "audit", 1, &all, &NONE);
    assert_scan(&project, "touch-clean --no-agent", 1, &all, &NONE);
}

fn create_monorepo() -> Sandbox {
    let project = create_project(&[("api/a.ts", "start();\n")]);
    project.write_file("web/w.ts", VIOLATION).commit_all("Add");
    project
}

#[test]
fn files_outside_a_sparse_checkout_are_read_from_the_index() {
    let project = create_monorepo();
    project.run_git(&["sparse-checkout", "set", "api", ".claude"]);
    for args in ["audit", "audit --since HEAD~", "touch-clean --no-agent --since HEAD~"] {
        assert_scan(&project, args, 1, &["web/w.ts:1"], &NONE);
    }
    assert_scan(&project, "debt-map", 0, &["web/w.ts:1"], &NONE);
    assert_scan(&project, "audit api", 0, &NONE, &NONE);
}

#[test]
fn file_missing_from_a_sparse_blobless_clone_exits_2() {
    let (origin, clone) = (create_monorepo(), Sandbox::without_git());
    origin.run_git(&["config", "uploadpack.allowFilter", "true"]);
    let url = format!("file://{}", origin.root.display());
    clone.run_git(&["clone", "-q", "--filter=blob:none", "--sparse", &url, "."]);
    clone.run_git(&["sparse-checkout", "set", "api", ".claude"]);
    for args in ["audit", "debt-map", "audit --since HEAD~", "touch-clean --no-agent --since HEAD~"]
    {
        assert_scan(&clone, args, 2, &NONE, &["web/w.ts: not-checked-out"]);
    }
    assert_scan(&clone, "audit api", 0, &NONE, &NONE);
}

#[test]
fn rule_outside_a_sparse_checkout_exits_2() {
    let project = create_monorepo();
    project
        .write_file("web/.claude/rules/own.md", RULE)
        .write_file("web/.claude/rules/prose.md", "Prose.");
    project.commit_all("Add").run_git(&[
        "sparse-checkout",
        "set",
        "--no-cone",
        "/api",
        "bridle.toml",
    ]);
    let rules = [".claude/rules/errors.md", "web/.claude/rules/own.md"];
    let expected = rules.map(|rule| format!("{rule}: rule-not-checked-out"));
    assert_scan(&project, "audit", 2, &NONE, &[&expected[0], &expected[1]]);
    project.write_file("api/a.ts", VIOLATION);
    for args in ["audit api", "audit --since HEAD", "check", "touch-clean --no-agent"] {
        assert_scan(&project, args, 2, &NONE, &[&expected[0]]);
    }
}

#[test]
fn oversized_file_is_reported_and_stop_reports_it_once() {
    let project = create_project(&[]);
    start_turn(&project);
    project.write_file("data.ts", vec![b' '; (8 << 20) + 1]);
    for args in ["audit", "audit --since HEAD", "check"] {
        assert_scan(&project, args, 0, &NONE, &["data.ts: oversized"]);
    }
    insta::assert_snapshot!(send_stop(&project)["systemMessage"].as_str().unwrap());
    assert_eq!(send_stop(&project), Value::Null);
}

#[test]
fn ignore_file_does_not_disable_nested_rules() {
    for ignore_file in [("pkg/", ".ignore"), ("pkg/", ".gitignore"), (".claude", ".gitignore")] {
        let project = create_project(&[("pkg/.claude/rules/errors.md", RULE), ("pkg/a.ts", "")]);
        fs::remove_file(project.get_path(".claude/rules/errors.md")).unwrap();
        start_turn(project.write_file(ignore_file.1, ignore_file.0).commit_all("Ignore"));
        assert_new_violations(project.write_file("pkg/a.ts", VIOLATION), &["pkg/a.ts:1"]);
        assert_scan(&project, "audit", 1, &["pkg/a.ts:1"], &NONE);
    }
}

#[test]
fn an_ignore_file_that_is_a_symlink_is_not_read() {
    for (project, unreadable_count) in [(Sandbox::new(), 2), (Sandbox::without_git(), 3)] {
        project.write_file(".claude/rules/errors.md", RULE).write_file("src/a.ts", VIOLATION);
        project.write_file(project.get_external_path("patterns"), "*.ts\n");
        symlink(project.get_external_path("patterns"), project.get_path(".gitignore")).unwrap();
        symlink("/dev/zero", project.get_path("src/.ignore")).unwrap();
        symlink("/dev/zero", project.get_path("src/.gitignore")).unwrap();
        // Without the limit, a regression would exhaust the machine's memory.
        let mut audit = project.build_command("sh");
        audit.args(["-c", r#"ulimit -d 1000000; exec "$0" audit --json"#]);
        let output = crate::sandbox::ProcessOutput::from_command(
            audit.arg(env!("CARGO_BIN_EXE_bridle")),
            "",
        );
        let report = output.assert_exit_code(1).parse_json();
        assert_eq!(list_locations(&report), ["src/a.ts:1"]);
        let expected = &[".gitignore", "src/.gitignore", "src/.ignore"]
            .map(|path| format!("{path}: ignore-file-unreadable"))[..unreadable_count];
        assert_eq!(list_unchecked(&report["scanned"]["unchecked"]), expected);
    }
}

#[test]
fn scan_uses_the_same_ignore_files_as_git() {
    let project =
        create_project(&[(".gitignore", "*.gen.ts\n"), ("a/.gitignore", "!kept.gen.ts\n")]);
    project.write_file(".git/info/exclude", "local.ts\n");
    project.write_file(project.get_external_path("home/.config/git/ignore"), "global.ts\n");
    project.run_git(&["worktree", "add", "-q", "../linked"]);
    for tree in [".", "../linked"] {
        for name in ["kept.gen", "other.gen", "local", "global"] {
            project.write_file(format!("{tree}/a/b/{name}.ts"), VIOLATION);
        }
        for args in ["audit", "audit a/b", "audit --since HEAD"] {
            assert_scan(&project, &format!("-C {tree} {args}"), 1, &["a/b/kept.gen.ts:1"], &NONE);
        }
    }
}

#[test]
fn a_tracked_file_behind_a_symlinked_directory_is_not_read() {
    let project = create_project(&[("src/a.ts", "start();\n")]);
    start_turn(&project);
    project.write_file(project.get_external_path("private/a.ts"), VIOLATION);
    fs::remove_dir_all(project.get_path("src")).unwrap();
    symlink(project.get_external_path("private"), project.get_path("src")).unwrap();
    assert_scan(&project, "audit", 0, &NONE, &NONE);
    assert_scan(&project, "touch-clean --no-agent", 0, &NONE, &NONE);
    assert_new_violations(&project, &NONE);
    for path in ["src", "src/a.ts"] {
        let stderr = project.run_bridle(&["audit", path]).assert_exit_code(2).stderr;
        assert!(stderr.contains("is a symlink"), "{stderr}");
    }
}
