use bridle_harness::Harness;
use pretty_assertions::assert_eq;
use serde_json::json;

use super::additions::find_instructions_path;
use super::locations::HotSpot;
use super::survey::Survey;
use super::terms::{Term, TypeIndex};

fn parse_sorted_paths(list: &str) -> Vec<String> {
    let mut paths: Vec<String> = list.split_whitespace().map(String::from).collect();
    paths.sort();
    paths
}

#[test]
fn lists_existing_entry_points_from_manifests_then_conventions() {
    let files = parse_sorted_paths(
        "api/src/main.rs api/src/lib.rs cli/bin/run.js examples/x/src/main.rs src/shop/run.py tests/main.go",
    );
    let manifests = [
        (
            "cli/package.json".into(),
            r#"{"bin": {"shop": "./bin/run.js", "built": "dist/x.js"}}"#.into(),
        ),
        ("pyproject.toml".into(), "[project.scripts]\nserve = 'shop.run:main'".into()),
    ];
    let survey = Survey::new(&files, &manifests, &[], Vec::new());
    let found: Vec<_> =
        survey.entry_points.iter().map(|entry| format!("{}: {}", entry.path, entry.role)).collect();
    assert_eq!(
        found,
        [
            "cli/bin/run.js: the shop command",
            "src/shop/run.py: the serve command",
            "api/src/main.rs: program",
            "api/src/lib.rs: library root"
        ]
    );
}

#[test]
fn counts_commit_once_per_module_and_ignores_deleted_modules() {
    let files = parse_sorted_paths("src/pay/a.ts src/pay/b.ts src/ui/c.ts");
    let commits =
        ["src/pay/a.ts src/pay/b.ts src/old/x.ts", "src/pay/a.ts src/old/x.ts", "src/ui/c.ts"]
            .map(parse_sorted_paths);
    assert_eq!(
        Survey::new(&files, &[], &commits, Vec::new()).most_changed,
        [HotSpot { path: "src/pay/".into(), commits: 2 }]
    );
}

#[test]
fn excludes_type_with_layer_suffix() {
    let scan_usage = || TypeIndex::from_source("b", "f(Repository, PledgeRepository)");
    let declared = TypeIndex::from_source("a", "class Repository\nclass PledgeRepository");
    let terms = declared.merge(scan_usage()).merge(scan_usage()).into_terms();
    assert_eq!(terms.iter().map(|term| &term.name).collect::<Vec<_>>(), ["Repository"]);
}

#[test]
fn extracts_term_meaning_from_doc_comment() {
    for source in [
        "/// A promise to pay,\n/// made once. More.\n#[derive(Debug)]\npub(crate) struct Pledge {",
        "/**\n * A promise to pay, made once.\n * @see x\n */\nexport interface Pledge {",
        "class Pledge(Model):\n    \"\"\"\n    A promise to pay, made once.\n    \"\"\"\n    more words here",
        "/// <summary>\n/// A promise to pay, made once.\n/// </summary>\npublic sealed class Pledge",
    ] {
        let scan_usage = || TypeIndex::from_source("b", "f(Pledge, PledgeError, Lonely)");
        let terms = TypeIndex::from_source("a", &format!("{source}\nclass PledgeError"))
            .merge(scan_usage())
            .merge(scan_usage())
            .into_terms();
        let meaning = Some("A promise to pay, made once.".into());
        assert_eq!(
            terms,
            [Term { name: "Pledge".into(), files: 3, defined_in: "a".into(), meaning }]
        );
    }
}

#[test]
fn additions_exclude_duplicates_and_missing_paths() {
    let files = parse_sorted_paths("src/main.rs src/pay.rs");
    let insight = json!({
        "notes": [
            { "title": "Money", "text": "Sums live in `src/pay.rs:10`." },
            { "title": "Ghost", "text": "See `src/ghost.rs`." },
        ],
        "terms": [
            { "term": "Late fee", "meaning": "Known." },
            { "term": "Pledge", "meaning": "A | B.", "avoid": ["promise"] },
        ],
    });
    let harness = Harness::from_files([("CLAUDE.md", "Code is in `src/`.")]);
    let glossary = "| Term | Meaning | Avoid |\n|---|---|---|\n| `LateFee` | x | |\n";
    let survey = Survey::new(&files, &[], &[], Vec::new());
    let additions = survey.build_additions(
        serde_json::from_value(insight).unwrap(),
        &harness,
        glossary,
        &files,
    );
    assert_eq!(
        additions.instructions.iter().map(|addition| addition.id.as_str()).collect::<Vec<_>>(),
        ["entry-points", "money"]
    );
    assert_eq!(
        additions.glossary.iter().map(|addition| addition.text.as_str()).collect::<Vec<_>>(),
        [r"| Pledge | A \| B. | promise |"]
    );
    assert_eq!(additions.discarded_count, 1);
}

#[test]
fn targets_agents_md_if_project_has_no_claude_md() {
    assert_eq!(find_instructions_path(&Harness::from_files([("AGENTS.md", "x")])), "AGENTS.md");
    assert_eq!(find_instructions_path(&Harness::default()), "CLAUDE.md");
}
