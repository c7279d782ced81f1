//! Which violations count as new, in the edit hook, Stop, `audit --since` and `check`.

use std::fs;

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::sandbox::{ProcessOutput, Sandbox};

pub const RULE: &str = r"---
paths: ['**/*.py', '**/*.ts']
enforce:
  - pattern: 'except[^:]*:\n\s*pass'
  - pattern: '@ts-ignore'
  - code: 'console.log($$$)'
---
Handle errors.
";

const NONE: [&str; 0] = [];

/// A repository with [`RULE`], a check that passes, and `files`, all committed.
pub fn create_project(files: &[(&str, &str)]) -> Sandbox {
    let project = Sandbox::new();
    project.write_file(".claude/rules/errors.md", RULE);
    project.write_file(".claude/bridle.toml", "[[check]]\nkind = 'test'\nrun = 'true'\n");
    files.iter().for_each(|(path, content)| _ = project.write_file(path, content));
    project.commit_all("Start");
    project
}

pub fn send_event(project: &Sandbox, name: &str, mut event: Value) -> Value {
    event["hook_event_name"] = name.into();
    event["session_id"] = "one".into();
    event["transcript_path"] = "/dev/null".into();
    event["cwd"] = json!(project.root);
    let output = ProcessOutput::from_command(
        &mut project.build_bridle_command(&["hook"]),
        &event.to_string(),
    )
    .assert_exit_code(0);
    if output.stdout.is_empty() { Value::Null } else { output.parse_json() }
}

pub fn start_turn(project: &Sandbox) {
    assert_eq!(send_event(project, "UserPromptSubmit", json!({ "prompt": "go" })), Value::Null);
}

pub fn send_stop(project: &Sandbox) -> Value {
    send_event(project, "Stop", json!({ "stop_hook_active": false }))
}

/// The `file:line` of each violation in the reason of a hook's response.
pub fn parse_locations(reason: &Value) -> Vec<String> {
    let lines = reason.as_str().unwrap_or_default().lines();
    lines.filter_map(|line| Some(line.split_once(": [errors]")?.0.to_owned())).collect()
}

/// The `file:line` of each violation in a JSON report.
pub fn list_locations(report: &Value) -> Vec<String> {
    let findings = report["findings"].as_array().unwrap_or_else(|| panic!("{report}")).iter();
    (findings.filter(|finding| finding["kind"] == "violation"))
        .map(|finding| format!("{}:{}", finding["file"].as_str().unwrap(), finding["line"]))
        .collect()
}

/// Asserts that Stop, `audit --since` and `check` each report exactly the `expected` violations.
#[track_caller]
pub fn assert_new_violations(project: &Sandbox, expected: &[&str]) {
    assert_eq!(parse_locations(&send_stop(project)["reason"]), expected, "Stop");
    for args in [&["audit", "--since", "HEAD", "--json"][..], &["check", "--json"]] {
        let output = project.run_bridle(args);
        assert_eq!(list_locations(&output.parse_json()), expected, "{args:?}");
        output.assert_exit_code(i32::from(!expected.is_empty()));
    }
}

/// Applies `edits` to the committed `files`, and asserts that the edit hook, Stop, `audit --since`
/// and `check` each report the `expected` violations.
#[track_caller]
fn assert_edits_add(files: &[(&str, &str)], edits: &[(&str, &str)], expected: &[&str]) {
    let project = create_project(files);
    start_turn(&project);
    let mut denied = Vec::new();
    for (path, content) in edits {
        let input = json!({ "file_path": project.get_path(path), "content": content });
        let call = json!({ "tool_name": "Write", "tool_use_id": "1", "tool_input": input });
        let output = &send_event(&project, "PreToolUse", call)["hookSpecificOutput"];
        denied.extend(parse_locations(&output["permissionDecisionReason"]));
        project.write_file(path, content);
    }
    assert_eq!(denied, expected, "edit hook: {edits:#?}");
    assert_new_violations(&project, expected);
}

const LOAD: &str = "def load(path):\n    try:\n        read(path)\n    except:\n        pass\n";
const SAVE: &str = "def save(path):\n    try:\n        write(path)\n    except:\n        pass\n";
const OTHER: &str =
    "def other():\n    first()\n    second()\n    third()\n    fourth()\n    end()\n";

fn fix_handler(code: &str) -> String {
    code.replace("pass", "raise")
}

#[test]
fn fixed_violation_does_not_offset_an_identical_one_in_another_function() {
    let fixed = fix_handler(LOAD);
    let files = [("a.py", LOAD)];
    assert_edits_add(&files, &[("a.py", &fixed), ("b.py", SAVE)], &["b.py:4"]);
    assert_edits_add(&files, &[("a.py", &format!("{fixed}{SAVE}"))], &["a.py:9"]);
    assert_edits_add(&files, &[("a.py", &format!("{SAVE}{fixed}"))], &["a.py:4"]);
    assert_edits_add(&files, &[("a.py", ""), ("b.py", SAVE)], &["b.py:4"]);
}

#[test]
fn fixed_violation_does_not_offset_an_identical_one_in_the_same_function() {
    let (fixed, second) = (fix_handler(LOAD), SAVE.split_once('\n').unwrap().1);
    let rest = OTHER.split_once('\n').unwrap().1;
    let edited = format!("{fixed}{second}{rest}");
    assert_edits_add(&[("a.py", &format!("{LOAD}{rest}"))], &[("a.py", &edited)], &["a.py:8"]);
}

#[test]
fn fixed_call_or_comment_does_not_offset_an_identical_one() {
    let format_function =
        |name: &str, line: &str| format!("function {name}() {{\n  {line}\n  {name}2();\n}}\n");
    for (violation, fix) in [("console.log(error);", "logger.info(error);"), ("// @ts-ignore", "")]
    {
        let (old, fixed) = (format_function("load", violation), format_function("load", fix));
        let (clean, new) = (format_function("save", ""), format_function("save", violation));
        let files = [("a.ts", &*old), ("b.ts", &*clean)];
        assert_edits_add(&files, &[("a.ts", &fixed), ("b.ts", &new)], &["b.ts:2"]);
    }
}

#[test]
fn moving_a_function_adds_nothing() {
    let original = format!("{LOAD}{OTHER}{SAVE}");
    let files = [("a.py", &*original)];
    assert_edits_add(&files, &[("a.py", &format!("{SAVE}{OTHER}{LOAD}"))], &NONE);
    let method = LOAD.replace("load(", "fetch(self, ").replace("\n ", "\n     ");
    let edited = SAVE.replace("write(path)", "write(path, mode)");
    let class = format!("class Store:\n    {method}\n{edited}");
    assert_edits_add(&files, &[("a.py", OTHER), ("b.py", &class)], &NONE);
}

#[test]
fn editing_the_code_around_a_violation_adds_nothing() {
    for edited in [
        LOAD.replace("read(path)", "parse(source)"),
        LOAD.replace("read(path)", "read(path)\n        close()"),
        LOAD.replace("load(path)", "fetch(\n\tpath,\n)").replace("    ", "\t"),
        LOAD.replace("\n ", "\n     ").replacen(":\n", ":\n    def retry():\n", 1),
    ] {
        assert_edits_add(&[("a.py", LOAD)], &[("a.py", &edited)], &NONE);
    }
}

#[test]
fn reformatting_a_moved_function_adds_nothing() {
    let old = "function load(id) {\n  const user = find(id, 'x');\n  console.log(user, id);\n}\n";
    let new = "function load(\n\tid,\n)\n{\n\tconst user = find(\n\t\tid,\n\t\t\"x\",\n\t)\n\t\
               console.log(user,\n\t\tid)\n}\n";
    assert_edits_add(&[("a.ts", old)], &[("a.ts", ""), ("b.ts", new)], &NONE);
}

#[test]
fn moved_directory_adds_no_violation_and_its_rules_still_apply() {
    let project = create_project(&[]);
    fs::remove_file(project.get_path(".claude/rules/errors.md")).unwrap();
    project.write_file("old/.claude/rules/errors.md", RULE);
    for index in 0..60 {
        project.write_file(format!("old/same{index}/index.py"), LOAD);
        project.write_file(format!("old/clean{index}/index.py"), OTHER);
        project.write_file(format!("old/edited{index}/index.py"), format!("import old\n{SAVE}"));
    }
    start_turn(project.commit_all("Add"));
    fs::rename(project.get_path("old"), project.get_path("new")).unwrap();
    assert_new_violations(&project, &NONE);
    for index in 0..60 {
        project.write_file(format!("new/edited{index}/index.py"), format!("import new\n{SAVE}"));
    }
    project.write_file("new/same7/index.py", format!("{LOAD}{SAVE}"));
    assert_new_violations(&project, &["new/same7/index.py:9"]);
}

#[test]
fn moving_uncommitted_files_adds_nothing_at_stop() {
    let project = create_project(&[]);
    start_turn(project.write_file("old/a.ts", "start();\nconsole.log(user, 1);\nend();\n"));
    fs::remove_dir_all(project.get_path("old")).unwrap();
    project.write_file("new/a.ts", "start();\nconsole.log(user, 2);\nend();\n");
    assert_eq!(send_stop(&project), Value::Null);
}

#[test]
fn an_unrelated_file_with_the_name_of_a_deleted_one_is_new() {
    let project = create_project(&[("old/util.py", &format!("{OTHER}{LOAD}"))]);
    start_turn(&project);
    fs::remove_dir_all(project.get_path("old")).unwrap();
    assert_new_violations(project.write_file("new/util.py", SAVE), &["new/util.py:4"]);
}

/// The `path: cause` of each item in a JSON list of unchecked items.
pub fn list_unchecked(items: &Value) -> Vec<String> {
    let items = items.as_array().unwrap_or_else(|| panic!("no list of unchecked items")).iter();
    let to_text = |value: &Value| value.as_str().unwrap().to_owned();
    items.map(|item| format!("{}: {}", to_text(&item["path"]), to_text(&item["cause"]))).collect()
}

#[test]
fn a_file_whose_old_version_a_blobless_clone_lacks_is_not_compared() {
    let origin = create_project(&[("a.py", LOAD), ("clean.py", OTHER)]);
    origin.run_git(&["config", "uploadpack.allowFilter", "true"]);
    origin.run_git(&["switch", "-qc", "feature"]);
    origin
        .write_file("a.py", format!("{LOAD}edit()\n"))
        .write_file("clean.py", "edit()\n")
        .commit_all("Edit");
    let (clone, url) = (Sandbox::without_git(), format!("file://{}", origin.root.display()));
    clone.run_git(&["clone", "-q", "--filter=blob:none", &url, "."]);
    let count_objects = || clone.run_git(&["count-objects", "-v"]);
    let objects = count_objects();

    let report = clone
        .run_bridle(&["audit", "--since", "origin/main", "--json"])
        .assert_exit_code(2)
        .parse_json();
    assert_eq!(list_locations(&report), NONE);
    assert_eq!(list_unchecked(&report["scanned"]["unchecked"]), ["a.py: base-missing"]);
    clone.write_file(
        ".claude/bridle.toml",
        "base-branch = 'main'\n[[check]]\nkind = 'test'\nrun = 'true'\n",
    );
    let report = clone.run_bridle(&["check", "--json"]).assert_exit_code(2).parse_json();
    assert_eq!(list_unchecked(&report["unchecked"]), ["a.py: base-missing"]);
    assert_eq!(count_objects(), objects);
}

#[test]
fn a_file_under_a_filter_is_not_compared_and_the_filter_does_not_run() {
    let project = create_project(&[(".gitattributes", "*.py filter=cipher\n")]);
    let cipher = "touch .git/ran; sed y/aeiou/eaoiu/";
    for key in ["filter.cipher.clean", "filter.cipher.smudge"] {
        project.run_git(&["config", key, cipher]);
    }
    project
        .write_file("a.py", LOAD)
        .write_file("old/b.py", SAVE)
        .write_file("clean.py", OTHER)
        .commit_all("Add");
    for path in ["a.py", "old/b.py"] {
        // With an old mtime the index entry is not racily clean, as after a real checkout.
        let file = fs::File::open(project.get_path(path)).unwrap();
        file.set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1)).unwrap();
    }
    project.run_git(&["update-index", "--refresh"]);
    fs::remove_file(project.get_path(".git/ran")).unwrap();
    start_turn(&project);
    project.write_file("a.py", format!("{LOAD}edit()\n")).write_file("clean.py", "edit()\n");
    fs::rename(project.get_path("old"), project.get_path("new")).unwrap();

    assert_new_violations(&project, &NONE);
    insta::assert_snapshot!(send_stop(&project)["systemMessage"].as_str().unwrap());
    let report = project.run_bridle(&["audit", "--since", "HEAD", "--json"]).parse_json();
    let expected = ["a.py: base-filtered", "new/b.py: base-filtered"];
    assert_eq!(list_unchecked(&report["scanned"]["unchecked"]), expected);
    assert!(!project.get_path(".git/ran").exists());
}

#[test]
fn the_old_version_of_an_lfs_file_is_read_from_the_local_object_store() {
    let id = "0123456789abcdef".repeat(4);
    let pointer = format!("version https://git-lfs.github.com/spec/v1\noid sha256:{id}\nsize 1\n");
    let project = create_project(&[(".gitattributes", "*.py filter=lfs\n"), ("a.py", &pointer)]);
    project.run_git(&["config", "filter.lfs.process", "git-lfs filter-process"]);
    start_turn(project.write_file(format!(".git/lfs/objects/01/23/{id}"), LOAD));
    assert_new_violations(project.write_file("a.py", format!("{LOAD}{SAVE}")), &["a.py:9"]);
}

#[test]
fn filter_attribute_without_a_driver_is_ignored() {
    let project = create_project(&[(".gitattributes", "*.py filter=none\n"), ("a.py", LOAD)]);
    start_turn(&project);
    assert_new_violations(project.write_file("a.py", format!("{LOAD}{SAVE}")), &["a.py:9"]);
}

#[test]
fn the_old_version_is_converted_as_a_checkout_converts_it() {
    let rule = "---\npaths: '*.txt'\nenforce: [pattern: '\\$Id: \\w+', pattern: '\\x{FFFD}', pattern: 'x$']\n---\n";
    let attributes =
        "id.txt ident\nlatin.txt working-tree-encoding=ISO-8859-1\ncrlf.txt eol=crlf\n";
    let project = create_project(&[(".gitattributes", attributes)]);
    project.write_file(".claude/rules/errors.md", rule).write_file("id.txt", "$Id$\n");
    project.write_file("latin.txt", b"caf\xe9\n").write_file("crlf.txt", "x\n").commit_all("Add");
    let paths = ["crlf.txt", "id.txt", "latin.txt"];
    paths.iter().for_each(|path| fs::remove_file(project.get_path(path)).unwrap());
    project.run_git(&["checkout", "-q", "."]);
    assert_eq!(list_locations(&project.run_bridle(&["audit", "--json"]).parse_json()).len(), 3);
    start_turn(&project);
    for path in paths {
        project.write_file(
            path,
            [&fs::read(project.get_path(path)).unwrap()[..], b"new x\n"].concat(),
        );
    }
    assert_new_violations(&project, &["crlf.txt:2", "id.txt:2", "latin.txt:2"]);
}
