//! Tests of the engine through its public API.

use bridle_harness::Rule;
use pretty_assertions::assert_eq;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;
use crate::fixtures::{create_logging_rule, generate_unparsable_source};

/// A rule called `style` with this frontmatter.
fn build_engine(frontmatter: &str) -> Engine {
    Engine::new(&[Rule::parse(
        Rule::build_path("style"),
        format!("---\n{frontmatter}\n---\nText.\n"),
    )])
}

fn build_pattern_and_code_engines() -> [Engine; 2] {
    [
        build_engine(r"enforce: [pattern: 'console\.log']"),
        build_engine("enforce: [code: 'console.log($$$)']"),
    ]
}

/// The line numbers of the violations and of the suppressions that an edit adds.
fn find_added_lines(engine: &Engine, before: &str, after: &str) -> (Vec<usize>, Vec<usize>) {
    let added = engine.check_edit("src/a.ts", before.as_bytes(), after.as_bytes());
    (
        added.violations.iter().map(|item| item.line).collect(),
        added.suppressions.iter().map(|item| item.line).collect(),
    )
}

#[track_caller]
fn assert_adds(before: &str, after: &str, violations: &[usize], allows: &[usize]) {
    for engine in build_pattern_and_code_engines() {
        assert_eq!(
            find_added_lines(&engine, before, after),
            (violations.to_vec(), allows.to_vec()),
            "{:?}",
            engine.list_entry_ids()
        );
    }
}

#[test]
fn reports_new_violation_with_rule_location_and_message() {
    let added = Engine::new(&[create_logging_rule()]).check_edit(
        "src/a.ts",
        b"a();\n",
        b"a();\n  console.log(1);\n",
    );
    assert_eq!(
        added.violations[0].to_string(),
        "src/a.ts:2: [logging] Use logger.info.\n    console.log(1);"
    );
    assert!(added.violations[0].is_blocking());
}

#[test]
fn unparsable_edit_is_checked_by_regexes_and_reported_as_unparsed() {
    let engine = build_engine("enforce: [code: 'console.log($$$)', pattern: TODO]");
    for (before, after, violations) in [
        ("", &*generate_unparsable_source(), 1),
        (&generate_unparsable_source(), "console.log(1);", 0),
    ] {
        let added = engine.check_edit("a.js", before.as_bytes(), after.as_bytes());
        assert_eq!(
            (added.violations.len(), added.unparsed),
            (violations, vec![UnparsedFile("a.js".into())])
        );
    }
}

#[test]
fn skips_out_of_scope_and_excluded_files() {
    for path in ["lib/a.ts", "src/a.test.ts", "src/a.md"] {
        assert_eq!(
            Engine::new(&[create_logging_rule()]).check_edit(path, b"", b"console.log(1)"),
            EditReport::default()
        );
    }
}

#[test]
fn unchanged_moved_or_reformatted_violation_is_not_new() {
    let before = "console.log(user, 1);\na();\nb();\nc();\n";
    assert_adds(before, "console.log(user, 1);\nz();\nb();\nc();\n", &[], &[]);
    assert_adds(before, "a();\nb();\nc();\nif (x) {\n\tconsole.log(user, 1);\n}\n", &[], &[]);
    assert_adds(before, "console.log(\n  user,\n  1,\n);\na();\nb();\nc();\n", &[], &[]);
    assert_adds(before, "x && console.log(user, 2);\na();\nb();\nc();\n", &[], &[]);
}

#[test]
fn removed_violation_may_be_pasted_once_by_later_edit() {
    for engine in build_pattern_and_code_engines() {
        let mut removed = Vec::new();
        let mut apply_edit = |path, before: &str, after: &str| {
            let mut added = engine.check_edit(path, before.as_bytes(), after.as_bytes());
            added.pair_with_removed(&mut removed);
            added.violations.iter().map(|item| item.line).collect::<Vec<_>>()
        };
        assert_eq!(apply_edit("a.ts", "a();\nconsole.log(old);\n", "a();\n"), [0; 0]);
        assert_eq!(apply_edit("b.ts", "", "  console.log(old);\nconsole.log(fresh);\n"), [2]);
        assert_eq!(apply_edit("c.ts", "", "console.log(old);\n"), [1]);
    }
}

#[test]
fn removed_violation_does_not_offset_a_different_one() {
    assert_adds("console.log(1);\na();\nb();\n", "a();\nb();\nconsole.log(2);\n", &[3], &[]);
    assert_eq!(
        find_added_lines(
            &build_engine(r"enforce: [pattern: 'AKIA\w+']"),
            "key = AKIA11\n",
            "key = AKIA22\n"
        )
        .0,
        [1]
    );
}

#[test]
fn copied_violation_is_reported_at_the_copy() {
    assert_adds(
        "a();\nb();\nconsole.log(1);\n",
        "console.log(1);\na();\nb();\nconsole.log(1);\n",
        &[1],
        &[],
    );
    assert_adds("console.log(1);\n", "console.log(1); console.log(1);\n", &[1], &[]);
}

#[test]
fn an_edit_far_from_the_start_of_a_match_can_add_it() {
    let (before, after) =
        ("try { a() }\ncatch (e) {\n\n  b()\n}\n", "try { a() }\ncatch (e) {\n\n}\n");
    assert_eq!(
        find_added_lines(&build_engine("enforce: [code: 'catch ($E) {}']"), before, after).0,
        [2]
    );
    assert_eq!(
        find_added_lines(&build_engine(r"enforce: [pattern: 'catch.*\{\n\s*\}']"), before, after).0,
        [2]
    );
}

#[test]
fn new_allow_comment_is_reported_as_suppression() {
    assert_adds("", "console.log(1); // bridle:allow style\n", &[], &[1]);
    assert_adds("console.log(1);\n", "// bridle:allow style\nconsole.log(1);\n", &[], &[1]);
    assert_adds("", "// bridle:allow style\n", &[], &[1]);
    assert_adds("// bridle:allow style\n", "// bridle:allow style\nconsole.log(1);\n", &[], &[2]);
    assert_adds("", "console.log(1); // bridle:allow other\n", &[1], &[]);
}

#[test]
fn separating_allow_comment_from_violation_adds_violation() {
    let before = "// bridle:allow style\nconsole.log(1);\n";
    assert_adds(before, &format!("a();\n{before}"), &[], &[]);
    assert_adds(before, "console.log(1);\n", &[1], &[]);
    assert_adds(before, "// bridle:allow style\na();\nconsole.log(1);\n", &[3], &[]);
}

#[test]
fn results_are_independent_of_encoding_and_line_endings() {
    let clean = "console.log(1)\n// café\nconsole.log(2)\n";
    let utf16: Vec<u8> =
        [0xFEFF].into_iter().chain(clean.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let latin1: Vec<u8> = clean.chars().map(|c| c as u8).collect();
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n")).into_bytes();
    for engine in [
        build_engine(r"enforce: [pattern: '^console.*\)$']"),
        build_engine("enforce: [code: 'console.log($A)']"),
    ] {
        let scanner = Scanner::new(&engine);
        let expected = scanner.scan_file("a.ts", clean.as_bytes()).violations;
        assert_eq!(expected.iter().map(|item| item.line).collect::<Vec<_>>(), [1, 3]);
        for encoded in [&utf16, &latin1, &windows] {
            assert_eq!(scanner.scan_file("a.ts", encoded).violations, expected);
            assert_eq!(engine.check_edit("a.ts", clean.as_bytes(), encoded), EditReport::default());
        }
    }
}

#[test]
fn a_long_line_gives_one_short_snippet_around_the_match() {
    let line = format!("{0}TODO{0}TODO", "é".repeat(5000));
    let violations = Scanner::new(&build_engine("enforce: [pattern: TODO]"))
        .scan_file("a.js", line.as_bytes())
        .violations;
    assert_eq!(violations.len(), 1);
    assert!(violations[0].snippet.contains("TODO"));
    assert!(violations[0].snippet.len() < 220);
}

#[test]
fn violation_in_secret_file_has_no_snippet() {
    let violations = Scanner::new(&build_engine("enforce: [pattern: AKIA]"))
        .scan_file(".env", b"KEY=AKIA123")
        .violations;
    assert_eq!((violations[0].line, violations[0].to_finding().snippet), (1, None));
}

#[test]
fn pattern_skips_its_own_rule_file() {
    assert_eq!(
        build_engine("enforce: [pattern: TODO]").check_edit(".claude/rules/style.md", b"", b"TODO"),
        EditReport::default()
    );
}

#[test]
fn a_notebook_cell_is_python() {
    assert_eq!(
        build_engine("enforce: [code: 'print($$$)']")
            .check_edit("n.ipynb", b"", b"print(1)")
            .violations
            .len(),
        1
    );
}

#[test]
fn invalid_entry_is_reported_at_its_line_and_other_entries_apply() {
    let engine = build_engine(
        "enforce:\n  - pattern: '('\n  - patern: x\n  - code: 'f(('\n  - pattern: TODO",
    );
    assert_eq!(find_added_lines(&engine, "", "f() // TODO").0, [1]);
    assert_eq!(
        engine.list_known_problems().iter().map(|item| item.line).collect::<Vec<_>>(),
        [4, 3, 5]
    );
    assert_eq!(engine.verify_entries(&[]), engine.list_known_problems());
}

#[test]
fn reports_entries_in_invalid_frontmatter() {
    assert!(
        build_engine("enforce:\n  - pattern: \"\\.\"").list_known_problems()[0]
            .message
            .contains("not valid YAML")
    );
}

#[test]
fn code_entry_must_be_valid_in_a_language_of_its_scope() {
    let find_problem = |paths: &str| {
        build_engine(&format!("paths: '{paths}'\nenforce: [code: 'println!($$$)']"))
            .verify_entries(&[])
            .pop()
    };
    assert_eq!((find_problem("**/*.{rs,py}"), find_problem("src/**")), (None, None));
    assert!(find_problem("**/*.py").unwrap().message.contains("in Python;"));
    assert!(find_problem("**/*.kt").unwrap().message.contains("names none of them"));
}

#[test]
fn examples_of_every_kind_are_run() {
    let engine = build_engine(
        "enforce:
  - {pattern: 'a+b', bad: [aab, c], good: [d]}
  - {code: 'print($$$)', bad: ['print(1)'], good: ['# print(1)']}
  - {command: '^npm i', bad: ['cd a && sudo npm i x'], good: ['pnpm i', 'npm i']}
  - {protect: './gen/**', bad: [gen/a], good: [src/gen/a]}",
    );
    let failures: Vec<_> =
        engine.verify_entries(&[]).into_iter().map(|item| item.message).collect();
    assert_eq!(
        failures,
        ["`a+b` misses the bad example `c`", "`^npm i` catches the good example `npm i`"]
    );
}

#[test]
fn protect_entry_respects_glob_scope_and_exclusions() {
    let engine = build_engine("paths: 'db/**'\nenforce: [{protect: '*.sql', except: draft.sql}]");
    let protected =
        ["db/1.sql", "db/draft.sql", "db/a.md", "x.sql"].map(|path| engine.check_write(path).len());
    assert_eq!(protected, [1, 0, 0, 0]);
}

#[test]
fn command_entry_ignores_matches_in_text_arguments() {
    let engine = build_engine(
        r"enforce: [command: '\bnpm install', command: '^git commit .*WIP', command: 'DROP TABLE']",
    );
    let count_violations = |words: &[&str]| engine.check_command(words, "").len();
    assert_eq!(count_violations(&["/usr/bin/npm", "install", "x"]), 1);
    assert_eq!(count_violations(&["git", "commit", "-m", "Drop npm install"]), 0);
    assert_eq!(count_violations(&["echo", "npm", "install"]), 0);
    assert_eq!(count_violations(&["psql", "-c", "DROP TABLE users"]), 1);
    assert_eq!(count_violations(&["/bin/git", "commit", "-m", "A\n\nWIP"]), 1);
}

#[test]
fn scoped_command_entry_applies_in_ancestors_and_descendants_of_scope() {
    let engine = build_engine("paths: 'apps/web/**'\nenforce: [command: '^npm ']");
    let violation_counts = ["", "apps", "apps/web/src", "apps/api"]
        .map(|dir| engine.check_command(&["npm", "ci"], dir).len());
    assert_eq!(violation_counts, [1, 1, 1, 0]);
    assert_eq!(engine.check_command(&["npm", "ci", "--prefix", "../web/ui"], "apps/api").len(), 1);
}

fn generate_source_lines() -> impl Strategy<Value = Vec<&'static str>> {
    let lines = &[
        "console.log(1);\n",
        "console.log(é);\n",
        "a();\n",
        "\n",
        "console.log(2); // bridle:allow style\n",
    ][..];
    prop::collection::vec(select(lines), 0..10)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(6), ..ProptestConfig::default() })]

    #[test]
    fn reordering_lines_adds_nothing((before, after) in generate_source_lines().prop_flat_map(|item| (Just(item.clone()), Just(item).prop_shuffle()))) {
        assert_adds(&before.concat(), &after.concat(), &[], &[]);
    }

    #[test]
    fn finds_inserted_violation_at_any_line(before in generate_source_lines(), index in any::<prop::sample::Index>()) {
        let (index, mut after) = (index.index(before.len() + 1), before.clone());
        after.insert(index, "console.log(fresh);\n");
        assert_adds(&before.concat(), &after.concat(), &[index + 1], &[]);
    }
}
