use std::collections::BTreeMap;

use bridle_core::config::{self, Check, CheckKind, Config};
use bridle_detect::{Fact, Facts, Repository, Snapshot, detect_facts};
use bridle_harness::Harness;
use pretty_assertions::assert_eq;

use super::answers::Answers;
use super::existing::{CLAUDE_MD, ExistingFiles, SETTINGS_PATH, list_input_paths};
use super::permissions;
use super::scaffold::Scaffold;
use crate::io::prompt::question::Answer;
use crate::services::plan::{Approvals, FileState, Operation, Plan, PlanResult};
use crate::services::scaffold::LOCK_PATH;

const TESTS_RULE: &str = ".claude/rules/tests.md";

/// An in-memory project: file text by path.
#[derive(Default, Clone, Debug, PartialEq)]
struct MemoryProject(BTreeMap<String, String>);

impl MemoryProject {
    fn inspect_paths(&self, paths: Vec<String>) -> Vec<FileState> {
        paths
            .iter()
            .map(|path| self.0.get(path).cloned().map_or(FileState::Missing, FileState::Text))
            .collect()
    }

    fn read_existing_files(&self) -> ExistingFiles {
        let mut existing = ExistingFiles::new(self.inspect_paths(list_input_paths())).unwrap();
        existing.harness = Harness::from_files(self.0.clone());
        existing
    }

    /// Applies `plan` with the same `answer` to every question, and returns the questions' flags.
    fn apply_plan(&mut self, plan: Plan, answer: &Answer) -> (Vec<String>, PlanResult) {
        let on_disk = self.inspect_paths(plan.list_paths());
        let draft = plan.compare_with_files(on_disk, &Approvals::default());
        let question_flags: Vec<_> =
            draft.build_questions().into_iter().map(|question| question.flag).collect();
        let (writes, applied) =
            draft.resolve_answers(&vec![answer.clone(); question_flags.len()], false);
        for write in writes {
            let Operation::Put(text) = write.operation else { panic!("the scaffold only writes") };
            self.0.insert(write.path, text);
        }
        (question_flags, applied)
    }

    fn run_scaffold(&mut self, facts: &Facts, answer: Answer) -> Vec<String> {
        let existing = self.read_existing_files();
        let scaffold = Scaffold::new(facts, &existing, &Approvals::default()).unwrap();
        let (question_flags, applied) = self.apply_plan(scaffold.plan.clone(), &answer);
        self.apply_plan(
            scaffold.plan_lock_write(Plan::new(), &applied, Answers::default(), &existing),
            &answer,
        );
        question_flags
    }
}

fn detect_from_paths(paths: &[&str]) -> Facts {
    let texts = paths.iter().map(|path| (path.to_string(), String::new()));
    let snapshot = Snapshot::new(paths.iter().map(|path| path.to_string()).collect(), texts);
    detect_facts(&snapshot, &Repository { directory_name: "shop".into(), ..Repository::default() })
}

#[test]
fn offers_update_of_unmodified_file_until_accepted() {
    let (mut disk, updated_facts) = (MemoryProject::default(), detect_from_paths(&["spec/a.rb"]));
    disk.run_scaffold(&detect_from_paths(&["test/a.rb"]), Answer::No);
    let expected_flags = [format!("--overwrite {TESTS_RULE}")];
    assert_eq!(disk.run_scaffold(&updated_facts, Answer::No), expected_flags);
    assert_eq!(disk.run_scaffold(&updated_facts, Answer::Yes), expected_flags);
    assert!(disk.0[TESTS_RULE].contains("spec/**"));
    assert!(disk.run_scaffold(&updated_facts, Answer::Yes).is_empty());
}

#[test]
fn skips_modified_and_deleted_files_without_prompt() {
    let mut disk = MemoryProject::default();
    disk.run_scaffold(&detect_from_paths(&["test/a.rb"]), Answer::No);
    disk.0.insert(TESTS_RULE.into(), "Mine.\n".into());
    disk.0.insert(CLAUDE_MD.into(), "Mine.\n".into());
    disk.0.retain(|path, _| ![SETTINGS_PATH, "GLOSSARY.md"].contains(&path.as_str()));
    let before = disk.clone();
    assert!(
        disk.run_scaffold(&detect_from_paths(&["spec/a.rb", "go.mod", "a.go"]), Answer::No)
            .iter()
            .all(|flag| flag.ends_with(config::PATH))
    );
    assert_eq!(disk, before);
}

#[test]
fn line_endings_and_mode_are_not_modifications() {
    let (mut disk, facts) = (MemoryProject::default(), detect_from_paths(&[]));
    disk.run_scaffold(&facts, Answer::No);
    for text in disk.0.values_mut() {
        *text = text.replace("mode: paired", "mode: solo").replace('\n', "\r\n");
    }
    let existing = disk.read_existing_files();
    assert_eq!(Scaffold::new(&facts, &existing, &Approvals::default()).unwrap().skipped_files, []);
    let before = disk.clone();
    assert!(disk.run_scaffold(&facts, Answer::Yes).is_empty());
    assert_eq!(disk, before);
}

#[test]
fn next_run_completes_interrupted_run() {
    let facts = detect_from_paths(&["go.mod", "a_test.go"]);
    let mut complete = MemoryProject::default();
    complete.run_scaffold(&facts, Answer::No);
    for file_count in 0..complete.0.len() {
        let mut disk = MemoryProject(
            complete
                .0
                .clone()
                .into_iter()
                .filter(|(path, _)| path != LOCK_PATH)
                .take(file_count)
                .collect(),
        );
        assert!(disk.run_scaffold(&facts, Answer::No).is_empty());
        assert_eq!(disk, complete);
    }
}

#[test]
fn escapes_project_values_in_templates() {
    let mut facts = detect_from_paths(&["a.test.ts"]);
    facts.name.value = "@acme/shop".into();
    facts.description = Some(Fact::new("--- Reads @.env and `@x` <!-- {{ name }}", "README.md"));
    let check = Check {
        kind: CheckKind::Test,
        run: "echo \"`a`\" '\\'\n@b".into(),
        dir: Some("my app".into()),
        paths: vec!["my app/".into()],
    };
    facts.checks = vec![Fact::new(check.clone(), "test")];
    let mut disk = MemoryProject::default();
    disk.run_scaffold(&facts, Answer::No);

    assert_eq!(Config::parse(&disk.0[config::PATH]).unwrap().checks, [check]);
    let harness = Harness::from_files(disk.0.clone());
    assert_eq!(
        harness.imports.iter().map(|import| &import.source_text).collect::<Vec<_>>(),
        ["@HARNESS.md"]
    );
    assert!(!disk.0[SETTINGS_PATH].contains("echo"));
}

#[test]
fn all_files_load_and_contain_no_template_syntax() {
    for facts in
        [detect_from_paths(&[]), detect_from_paths(&["Cargo.toml", "src/lib.rs", "tests/a.rs"])]
    {
        let mut disk = MemoryProject::default();
        disk.run_scaffold(&facts, Answer::No);
        for text in disk.0.values() {
            for marker in ["{{", "{%", "\n\n\n"] {
                assert!(!text.contains(marker), "{marker:?} in {text}");
            }
        }
        let harness = Harness::from_files(disk.0);
        assert!(harness.ignored.is_empty(), "{:?}", harness.ignored);
        assert_eq!((harness.rules.len(), harness.agents.len()), (5, 5));
        assert_eq!(
            harness.find_rule("tests").unwrap().scope.matches("src/lib.rs"),
            facts.test_paths.is_empty()
        );
    }
}

fn create_test_check(run: &str, dir: Option<String>) -> Fact<Check> {
    Fact::new(Check { kind: CheckKind::Test, run: run.into(), dir, paths: Vec::new() }, "test")
}

#[test]
fn quoted_or_commented_command_gets_no_allow_rule() {
    let is_allowed = |run| {
        let rules = permissions::build_rules(&[create_test_check(run, None)]);
        rules.iter().any(|rule| rule.to_string() == "allow: Bash(make clean)")
    };
    assert!(is_allowed("make 'a b' && make clean"));
    assert!(!is_allowed("npm run 'lint && make clean && x'"));
    assert!(!is_allowed("true # && make clean"));
}

#[test]
fn templates_reference_only_detected_tests_and_directories() {
    let render_file = |facts: &Facts, path: &str| {
        let mut disk = MemoryProject::default();
        disk.run_scaffold(facts, Answer::No);
        disk.read_existing_files().get_text(path).unwrap().to_owned()
    };
    let skill = ".claude/skills/fix-bug/SKILL.md";
    assert!(
        render_file(&detect_from_paths(&["src/a.js"]), skill).contains("add no test framework")
    );
    assert!(
        !render_file(&detect_from_paths(&["test/a.js"]), skill).contains("add no test framework")
    );

    let instructions =
        render_file(&detect_from_paths(&["api/go.mod", "api/a.go", "testdata/a.go"]), CLAUDE_MD);
    assert!(instructions.contains("- Code: `api/`\n"), "{instructions}");
    assert!(instructions.contains("from the project's root"), "{instructions}");
}

#[test]
fn claude_md_size_is_bounded_in_large_monorepo() {
    let mut facts = detect_from_paths(&[]);
    for part in 0..200 {
        let dir = format!("services/{}{part}", "long-name-".repeat(9));
        facts.stack.push(Fact::new(format!("Go in {dir}/"), "go.mod"));
        facts.test_paths.push(Fact::new(format!("{dir}/tests/**"), "1 file"));
        facts.checks.push(create_test_check("go test ./...", Some(dir)));
    }
    let mut disk = MemoryProject::default();
    disk.run_scaffold(&facts, Answer::No);
    let text = &disk.0[CLAUDE_MD];
    assert!(text.len() < 2_000, "{text}");
    assert!(text.contains("The rest are in"), "{text}");
    assert_eq!(Config::parse(&disk.0[config::PATH]).unwrap().checks.len(), 200);
}

#[test]
fn imports_nested_agents_md_once_and_only_if_claude_md_is_generated() {
    let facts = detect_from_paths(&["api/AGENTS.md", "vendor/x/AGENTS.md"]);
    let list_nested_instructions = |disk: &MemoryProject| {
        disk.0.keys().filter(|path| path.ends_with("/CLAUDE.md")).cloned().collect::<Vec<_>>()
    };
    let mut disk = MemoryProject::default();
    disk.run_scaffold(&facts, Answer::No);
    assert_eq!(list_nested_instructions(&disk), ["api/CLAUDE.md"]);
    disk.0.remove("api/CLAUDE.md");
    disk.run_scaffold(&facts, Answer::Yes);
    assert_eq!(list_nested_instructions(&disk), [""; 0]);

    let mut user_project = MemoryProject([(CLAUDE_MD.to_owned(), "Mine.\n".to_owned())].into());
    user_project.run_scaffold(&facts, Answer::Yes);
    assert_eq!(list_nested_instructions(&user_project), [""; 0]);
}

#[test]
fn reports_outdated_claude_md_without_duplicating_checks() {
    let (mut disk, mut facts) = (MemoryProject::default(), detect_from_paths(&[]));
    facts.checks = vec![create_test_check("make old", None)];
    disk.run_scaffold(&facts, Answer::No);
    facts.checks = vec![create_test_check("make new", None)];
    disk.run_scaffold(&facts, Answer::Yes);
    assert_eq!(disk.0[CLAUDE_MD].matches("## Checks").count(), 1);
    let existing = disk.read_existing_files();
    let kept = Scaffold::new(&facts, &existing, &Approvals::default()).unwrap().skipped_files;
    assert_eq!(kept[0].path, CLAUDE_MD);
    assert!(kept[0].reason.contains("changed"), "{kept:?}");
}

#[test]
fn appends_nothing_inside_unclosed_code_block() {
    let text = "Mine.\n```sh\nmake\n";
    let mut disk = MemoryProject([(CLAUDE_MD.to_owned(), text.to_owned())].into());
    disk.run_scaffold(&detect_from_paths(&[]), Answer::Yes);
    assert_eq!(disk.0[CLAUDE_MD], text);
    disk.0.insert(CLAUDE_MD.to_owned(), format!("{text}```\n"));
    disk.run_scaffold(&detect_from_paths(&[]), Answer::Yes);
    assert!(disk.0[CLAUDE_MD].ends_with("```\n\n@HARNESS.md\n"));
}
