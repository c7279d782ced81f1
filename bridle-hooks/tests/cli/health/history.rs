//! Long and shallow histories.

use pretty_assertions::assert_eq;

use super::*;

/// Appends `commits` empty commits to `main`.
fn add_empty_commits(project: &Sandbox, commits: usize) {
    let empty =
        "commit refs/heads/main\ncommitter t <t@example.invalid> 1900000000 +0000\ndata 0\n";
    let stream = format!("{empty}from refs/heads/main^0\n{}", empty.repeat(commits - 1));
    crate::sandbox::ProcessOutput::from_command(
        project.build_command("git").args(["fast-import", "--quiet"]),
        &stream,
    )
    .assert_exit_code(0);
}

#[test]
fn long_history_is_searched_and_cached_until_head_changes() {
    let project = Sandbox::new();
    project
        .write_file("src/a.ts", "a")
        .write_file("src/b.ts", "b")
        .write_file(RULE, "Use `src/a.ts` and `src/b.ts`.\n");
    commit_backdated(&project);
    project.write_file("src/c.ts", "c").run_git(&["rm", "-q", "src/a.ts"]);
    project.commit_all("Drop a");
    let format_removal = |path: &str, subject: &str| {
        let format = "--format=%h (\"%s\", %ad)";
        let mut git = project.build_command("git");
        git.env("TZ", "UTC").args(["log", "--abbrev=9", "--date=short-local", format]);
        let commit = crate::sandbox::ProcessOutput::from_command(git.args(["--grep", subject]), "")
            .assert_exit_code(0)
            .stdout;
        format!("`{path}` no longer exists: {} removed it", commit.trim())
    };
    add_empty_commits(&project, 1000);

    let first = run_json(&project, &["harness-health"]);
    assert_eq!(first["findings"][0]["message"], format_removal("src/a.ts", "Drop a"));
    assert_eq!(first["summary"]["rules"]["unknown_age"], 0);
    assert!(project.get_path(".git/bridle/history/recent").exists());
    assert_eq!(run_json(&project, &["harness-health"]), first);
    project.write_file(".git/bridle/history/recent", "torn");
    assert_eq!(run_json(&project, &["harness-health"]), first);

    project.run_git(&["rm", "-q", "src/b.ts"]);
    let later = run_json(project.commit_all("Drop b"), &["harness-health"]);
    assert_eq!(later["findings"][1]["message"], format_removal("src/b.ts", "Drop b"));
}

#[test]
fn path_search_reads_more_commits_than_symbol_search() {
    let project = create_project("Call `fetchUser()` in `src/api/client.ts`.\n");
    project.run_git(&["rm", "-q", "src/api/client.ts"]);
    let list_kinds = |args| {
        let parse_kind = |finding: &String| finding.split(' ').next().unwrap().to_owned();
        list_findings(&project, args).iter().map(parse_kind).collect::<Vec<_>>()
    };
    add_empty_commits(project.commit_all("Drop the client"), 2000);
    assert_eq!(list_kinds(&[]), ["missing-path", "missing-symbol"]);
    add_empty_commits(&project, 3000);
    assert_eq!(list_kinds(&[]), ["missing-path"]);
    assert_eq!(list_kinds(&["--all-history"]), ["missing-path", "missing-symbol"]);
}

#[test]
fn age_is_unknown_for_shallow_clone_or_modified_rule() {
    let project = Sandbox::new();
    commit_backdated(project.write_file(RULE, "Be kind.\n"));
    project.write_file("a.ts", "").commit_all("Later");
    assert!(run_json(&project, &["stale-rules"])["stale"][0]["age_days"].as_u64().unwrap() > 365);

    let (origin, clone) =
        (format!("file://{}", project.root.display()), project.get_external_path("shallow"));
    project.run_git(&["clone", "-q", "--depth=1", &origin, clone.to_str().unwrap()]);
    let shallow = run_json(&project, &["-C", clone.to_str().unwrap(), "stale-rules", "0"]);
    assert_eq!(
        (&shallow["stale"], &shallow["unknown_age"][0]["why"]),
        (&json!([]), &json!("shallow-clone"))
    );

    let edited = run_json(project.write_file(RULE, "Be kinder.\n"), &["stale-rules", "0"]);
    assert_eq!(
        (&edited["stale"], &edited["unknown_age"][0]["why"]),
        (&json!([]), &json!("uncommitted"))
    );
}

#[test]
fn rule_age_is_found_beyond_commit_limit() {
    let project = Sandbox::new();
    commit_backdated(project.write_file(RULE, "Be kind.\n"));
    add_empty_commits(&project, 15_100);
    let stale = &run_json(&project, &["stale-rules"])["stale"][0];
    assert!(stale["age_days"].as_u64().unwrap() > 365, "{stale}");
    assert_eq!(stale["commits_complete"], false);
}
