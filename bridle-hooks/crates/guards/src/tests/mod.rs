//! The commands in these tests are only parsed, never run. A language model labelled the cases.

mod complexity;

use bridle_core::project::Project;
use pretty_assertions::assert_eq;

use super::*;

fn create_context() -> GuardContext {
    GuardContext::new(Project::from_root("/home/me/app"), Some("/home/me".into()))
}

fn check_line(line: &str, context: &GuardContext, enabled: Guards) -> Vec<GuardFinding> {
    match bridle_shell::parse_commands(line, &context.to_shell_context()) {
        Ok(commands) => check_commands(&commands, context, enabled),
        Err(error) => Vec::from_iter(check_parse_failure(line, error, enabled)),
    }
}

fn get_decision(line: &str) -> Option<Decision> {
    check_line(line, &create_context(), Guards::default())
        .iter()
        .map(|finding| finding.decision)
        .max()
}

#[test]
fn blocks_or_allows_each_labelled_case() {
    #[derive(serde::Deserialize)]
    struct Case {
        command: String,
        expect: String,
    }
    let cases = include_str!("cases.jsonl").lines().map(|line| serde_json::from_str(line).unwrap());
    let is_mismatch =
        |case: &Case| get_decision(&case.command).is_some() != (case.expect == "block");
    let mismatches: Vec<String> = cases.filter(is_mismatch).map(|case| case.command).collect();
    assert_eq!(mismatches, [""; 0]);
}

#[test]
fn returns_expected_decision_for_each_listed_command() {
    let mut mismatches = Vec::new();
    let lines = include_str!("commands.txt").lines();
    for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (expected, command) = line.split_once(' ').unwrap();
        let actual = match get_decision(&command.replace('⏎', "\n")) {
            Some(Decision::Deny) => "deny",
            Some(_) => "ask",
            None => "pass",
        };
        if actual != expected {
            mismatches.push(format!("got {actual}, expected {line}"));
        }
    }
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
}

#[test]
fn disabled_guard_reports_no_finding() {
    let line = "git commit -n; git reset --hard; cat .env";
    let list_guards = |enabled| {
        check_line(line, &create_context(), enabled).iter().map(|it| it.guard).collect::<Vec<_>>()
    };
    let all = Guards::default();
    assert_eq!(list_guards(all), ["bypass", "destruction", "secrets"]);
    assert_eq!(list_guards(Guards { bypass: false, ..all }), ["destruction", "secrets"]);
    assert_eq!(list_guards(Guards { destruction: false, secrets: false, ..all }), ["bypass"]);
}

#[test]
fn syntax_error_requires_confirmation_only_with_guarded_keyword() {
    for line in ["git commit -n -m 'it", "rm -rf \"x", "cat .env )", "git push -f; fi"] {
        assert_eq!(get_decision(line), Some(Decision::Ask), "{line}");
    }
    assert_eq!(get_decision("git commit -m 'it"), None);
    assert_eq!(get_decision(&"(".repeat(100)), Some(Decision::Deny));
}

#[test]
fn commit_gate_requires_successful_full_check() {
    let find_commit = |line| {
        find_unchecked_commit(
            &bridle_shell::parse_commands(line, &create_context().to_shell_context()).unwrap(),
            &create_context(),
        )
    };
    for line in [
        "bridle check && git commit",
        "touch a && timeout 9 bridle check >/dev/null && git add -A && git commit -m \"$(date)\"",
        "if bridle check; then git add .; git commit; fi",
        "bridle check || exit 1; git commit",
        "bridle check || { echo failed; exit 1; }\ngit add -A\ngit commit",
        "cargo fmt && bridle check && git commit",
        "bridle -C src check && git commit",
        "git commit --dry-run",
        "git -C /tmp/other commit",
        "echo git commit",
    ] {
        assert_eq!(find_commit(line), None, "{line}");
    }
    for line in [
        "git commit",
        "cd src && git commit",
        "mkdir -p src/new && git commit",
        "git checkout -b fix && git restore --staged a.py && git commit",
        "bridle check; git commit",
        "bridle check || git commit",
        "bridle check || (exit 1); git commit",
        "bridle check || { test -n \"$CI\" && exit 1; }; git commit",
        "cargo fmt --check && git apply --check a.patch && git commit",
        "bridle check | tail && git commit",
        "bridle check --only lint && git commit",
        "bridle -C /tmp/other check && git commit",
        "echo why > /tmp/message && git commit -F /tmp/message",
    ] {
        assert_eq!(find_commit(line), Some(UncheckedCommit::CurrentTree), "{line}");
    }
    for line in [
        "bridle check && sed -i s/a/b/ x && git commit -a",
        "bridle check && cargo fmt && git commit -a",
        "git stash pop && git commit -a",
        "git stash --keep-index && git commit",
        "git checkout topic -- a.py && git commit",
        "git restore a.py && git commit",
        "git merge --squash topic && git commit",
        "patch -p1 < a.patch && git commit -a",
    ] {
        assert_eq!(find_commit(line), Some(UncheckedCommit::AfterChanges), "{line}");
    }
}

#[test]
fn allows_hook_edit_unless_it_disables_the_hook() {
    let is_denied =
        |path: &str, before, after| check_hook_file_edit(path.as_ref(), before, after).is_some();
    assert!(!is_denied("/p/.husky/pre-commit", Some("npm test"), "npm test\nnpm run lint"));
    assert!(!is_denied("/p/.git/hooks/pre-push", None, "#!/bin/sh\nmake test"));
    assert!(is_denied("/p/.husky/pre-commit", Some("npm test"), "exit 0\nnpm test"));
    assert!(is_denied("/p/.husky/pre-commit", Some("npm test"), "# npm test"));
    assert!(is_denied("/p/.git/hooks/pre-push", Some("make test"), "make test || true"));
    assert!(is_denied("/p/.git/config", Some("[core]"), "[core]\n\thooksPath = /dev/null"));
}
