use bridle_harness::{Harness, Scope};
use pretty_assertions::assert_eq;
use serde_json::json;

use super::clusters::build_proposals;
use super::covered::find_covering_file;
use super::proposal::{Confidence, Proposal};
use super::refine::RefinedLessons;
use super::rework::{Commit, Rework, ReworkKind};

fn create_history(commits: &[(&str, &str)]) -> (Vec<Commit>, Vec<String>) {
    let create_commit = |(index, (message, files)): (usize, &(&str, &str))| {
        let (subject, body) = message.split_once("\n\n").unwrap_or((message, ""));
        let files = files.split(' ').map(String::from).collect();
        Commit { id: format!("c0ffee{index}"), subject: subject.into(), body: body.into(), files }
    };
    let commits: Vec<_> = commits.iter().enumerate().map(create_commit).collect();
    let mut files: Vec<_> = commits.iter().flat_map(|commit| commit.files.clone()).collect();
    files.sort();
    (commits, files)
}

fn propose_from_messages(commits: &[(&str, &str)]) -> Vec<Proposal> {
    let (commits, files) = create_history(commits);
    build_proposals(&commits, &files)
}

#[test]
fn classifies_plain_and_conventional_commit_messages() {
    use ReworkKind::*;
    for (message, signal) in [
        ("Revert \"Cache sessions\"", Some(Revert)),
        ("revert(api): cache sessions", Some(Revert)),
        ("Roll back the new parser", Some(Revert)),
        ("Go back\n\nThis reverts commit abc.", Some(Revert)),
        ("Revert \"Revert \"Cache sessions\"\"", None),
        ("feat: undo history", None),
        ("fix(auth)!: refresh expired tokens (#12)", Some(Fix)),
        ("Fixed a crash on empty carts", Some(Fix)),
        ("[PAY-12] Fix rounding", Some(Fix)),
        ("PAY-12: hotfix for rounding", Some(Fix)),
        ("net/http: fix a leak", Some(Fix)),
        ("🐛 Keep the cursor", Some(Fix)),
        ("fix: formatting of dates", Some(Fix)),
        ("Add fixtures and a prefix", None),
        ("Fix typo", None),
        ("fix(deps): update module x to v2", None),
        ("docs: fix the example", None),
        ("Address review comments", Some(Review)),
        ("chore: apply suggestions from code review", Some(Review)),
        ("Use UTC, per review", Some(Review)),
        ("nit: rename", Some(Review)),
        ("feat: add search\n\n* add search\n\n* PR feedback: escape the query", Some(Review)),
        ("Add a review page", None),
        ("feat: show review comments", None),
        ("Fix lint errors", Some(Checks)),
        ("fix: clippy warnings", Some(Checks)),
        ("Make mypy happy", Some(Checks)),
    ] {
        let (commits, _) = create_history(&[(message, "a.rs")]);
        assert_eq!(
            Rework::find_all(&commits).first().map(|rework| rework.kind),
            signal,
            "{message}"
        );
    }
}

#[test]
fn clusters_fixes_by_directory_and_ignores_single_fix() {
    let found = propose_from_messages(&[
        ("fix: refresh expired tokens", "src/auth/token.ts src/auth/token.test.ts CHANGELOG.md"),
        ("Fix the login redirect", "src/auth/login.ts CHANGELOG.md"),
        ("fix: sort invoices", "src/billing/list.ts CHANGELOG.md"),
        ("fix: clear the session", "src/auth/logout.ts"),
        ("Add search", "src/search.ts"),
    ]);
    let [proposal] = found.as_slice() else { panic!("{found:?}") };
    assert_eq!(
        (proposal.id.as_str(), proposal.confidence, proposal.commits.len()),
        ("auth-fixes", Confidence::Medium, 3)
    );
    assert_eq!(proposal.paths, ["src/auth/**"]);
    assert!(
        proposal
            .lesson
            .ends_with("- refresh expired tokens\n- Fix the login redirect\n- clear the session")
    );
}

#[test]
fn revert_proposal_includes_reason_and_escaped_glob() {
    let message = "Revert \"Cache users\"\n\nThis reverts commit abc.\n\nStale roles leaked.\n\nSigned-off-by: x";
    let found = propose_from_messages(&[(message, "app/[id]/a,b.ts")]);
    assert!(found[0].lesson.ends_with("- Cache users: Stale roles leaked"), "{}", found[0].lesson);
    assert!(Scope::from_paths(Some(&json!(found[0].paths))).matches("app/[id]/a,b.ts"));
}

#[test]
fn covering_rule_must_match_topic_and_paths() {
    let found = propose_from_messages(&[
        ("Fix timezone in reports", "src/cal/a.ts"),
        ("fix: timezone of reminders", "src/cal/b.ts"),
    ]);
    let find_cover = |text: &str| {
        find_covering_file(&found[0], &Harness::from_files([(".claude/rules/r.md", text)]))
    };
    assert!(find_cover("---\npaths: src/cal/**\n---\nConvert timezones at the edge.").is_some());
    assert!(find_cover("<!-- Learnt from c0ffee0, c0ffee1. -->").is_some());
    assert!(find_cover("---\npaths: src/cal/**\n---\nName files in kebab-case.").is_none());
    assert!(find_cover("---\npaths: web/**\n---\nConvert timezones at the edge.").is_none());
}

#[test]
fn discards_unknown_commits_and_unknown_covering_rule() {
    let (commits, _) = create_history(&[("Fix a", "a.rs")]);
    let create_lesson = |commit: &str| {
        json!({
            "name": "utc",
            "lesson": "Use UTC.",
            "commits": [commit],
            "confidence": "high",
            "covered_by": "gone",
        })
    };
    let refined: RefinedLessons = serde_json::from_value(
        json!({ "lessons": [create_lesson("c0ffee0abc"), create_lesson("deadbee")] }),
    )
    .unwrap();
    let (found, discarded_count) = refined.into_proposals(&commits, &Harness::default());
    assert_eq!((found.len(), discarded_count), (1, 1));
    assert_eq!((found[0].confidence, &found[0].covered_by), (Confidence::Medium, &None));
}

#[test]
fn accepts_cited_hash_of_at_least_seven_characters() {
    let commits = [Commit { id: "0123abcde".into(), ..Commit::default() }];
    for (hash, expected_count) in [
        ("0123abc", 1),
        ("0123abcde", 1),
        ("0123abcdef01", 1),
        ("0123ab", 0),
        ("0123abd", 0),
        ("", 0),
    ] {
        let lesson = json!({ "name": "a", "lesson": "A.", "commits": [hash], "confidence": "low" });
        let output: RefinedLessons =
            serde_json::from_value(json!({ "lessons": [lesson] })).unwrap();
        assert_eq!(
            output.into_proposals(&commits, &Harness::default()).0.len(),
            expected_count,
            "{hash}"
        );
    }
}
