use std::fs;

use bridle_rules::fixtures::{LOGGING_RULE, create_logging_rule, generate_unparsable_source};
use bridle_rules::{Engine, UncheckedCause, UnparsedFile};
use pretty_assertions::assert_eq;
use saga::Operation;
use saga::test::Mocks;
use tempfile::TempDir;

use super::*;

const OLD: &str = "start();\nconsole.log(old);\nmiddle();\nend();\n";

struct Tree(TempDir);

impl Tree {
    fn without_git() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A repository whose one commit has a violation in `src/old.ts`.
    fn with_commit() -> Self {
        let tree = Self::without_git();
        tree.run_git("init -q -b main").write("src/old.ts", OLD).commit();
        tree
    }

    fn get_root(&self) -> std::path::PathBuf {
        self.0.path().to_owned()
    }

    fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.get_root().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    fn rename(&self, from: &str, to: &str) -> &Self {
        fs::rename(self.get_root().join(from), self.get_root().join(to)).unwrap();
        self
    }

    fn run_git_at(&self, date: &str, args: &str) -> &Self {
        let mut git = std::process::Command::new("git");
        git.current_dir(self.get_root())
            .env_remove("GIT_DIR")
            .env_remove("GIT_WORK_TREE")
            .env_remove("GIT_INDEX_FILE");
        git.envs([
            ("GIT_CONFIG_GLOBAL", "/dev/null"),
            ("GIT_CONFIG_NOSYSTEM", "1"),
            ("GIT_COMMITTER_DATE", date),
        ]);
        let output = git
            .args(["-c", "user.name=t", "-c", "user.email=t@example.com"])
            .args(args.split(' '))
            .output();
        assert!(output.unwrap().status.success(), "git {args}");
        self
    }

    fn run_git(&self, args: &str) -> &Self {
        self.run_git_at("2020-01-01T00:00:00Z", args)
    }

    fn commit(&self) -> &Self {
        self.run_git("add -A").run_git("commit -qm work")
    }

    fn scan(&self, paths: &[&str]) -> Scan {
        run_effect(scan_tree(
            self.get_root(),
            build_engine(),
            paths.iter().map(|&path| path.into()).collect(),
        ))
        .unwrap()
    }

    fn scan_since_head(&self) -> Vec<String> {
        list_locations(
            &run_effect(scan_since(self.get_root(), build_engine(), "HEAD".into()))
                .unwrap()
                .violations,
        )
    }

    fn create_snapshot(&self) -> Snapshot {
        let snapshot = run_effect(take_snapshot(self.get_root(), build_engine())).unwrap();
        serde_json::from_str(&serde_json::to_string(&snapshot).unwrap()).unwrap()
    }

    fn scan_since(&self, snapshot: &Snapshot) -> Vec<String> {
        list_locations(
            &run_effect(scan_since_snapshot(self.get_root(), build_engine(), snapshot.clone()))
                .unwrap()
                .violations,
        )
    }
}

fn build_engine() -> Engine {
    Engine::new(&[create_logging_rule()])
}

fn run_effect<O: Operation>(call: O) -> O::Output {
    Mocks::new().real::<O>().run(saga::prelude::Call(call)).unwrap()
}

fn list_locations(violations: &[Violation]) -> Vec<String> {
    violations.iter().map(|violation| format!("{}:{}", violation.file, violation.line)).collect()
}

#[test]
fn scan_skips_ignored_files_and_reports_binary_and_oversized_files() {
    let tree = Tree::with_commit();
    tree.write(".gitignore", "gen/\n").write("src/gen/a.ts", OLD).write("src/.hidden/é b.ts", OLD);
    tree.write("src/binary.ts", "\0console.log(1)").write("src/huge.ts", vec![b' '; (8 << 20) + 1]);
    tree.write("src/late.ts", " ".repeat(70_000) + OLD);
    std::os::unix::fs::symlink("old.ts", tree.get_root().join("src/link.ts")).unwrap();
    let scan = tree.scan(&[]);
    assert_eq!(
        list_locations(&scan.violations),
        ["src/.hidden/é b.ts:2", "src/late.ts:2", "src/old.ts:2"]
    );
    assert_eq!((scan.files, scan.binary), (3, 1));
    assert_eq!(scan.unchecked, [UncheckedPath::new("src/huge.ts", UncheckedCause::Oversized)]);
}

#[test]
fn full_scan_and_change_scan_select_the_same_files() {
    let tree = Tree::with_commit();
    tree.write(".gitignore", "gen/\n*.min.ts\n").write(".ignore", "hidden.ts\n");
    for name in ["gen/kept", "gen/scratch", "gen/gone", "é.min", "hidden"] {
        tree.write(&format!("src/{name}.ts"), "console.log(1)");
    }
    tree.run_git("add -f src/gen/kept.ts src/gen/gone.ts src/é.min.ts");
    fs::remove_file(tree.get_root().join("src/gen/gone.ts")).unwrap();
    let added = ["src/gen/kept.ts:1", "src/hidden.ts:1", "src/é.min.ts:1"];
    assert_eq!(tree.scan_since_head(), added);
    for paths in [&[][..], &["src"]] {
        let mut all = list_locations(&tree.scan(paths).violations);
        all.retain(|location| location != "src/old.ts:2");
        assert_eq!(all, added);
    }
    let scan = tree.scan(&["src/gen"]);
    assert_eq!(list_locations(&scan.violations), ["src/gen/kept.ts:1", "src/gen/scratch.ts:1"]);
}

#[test]
fn named_paths_are_scanned_once_each_and_must_exist() {
    let tree = Tree::with_commit();
    tree.write("src/a/b.ts", OLD).write("src/c/d.ts", OLD);
    let scan = tree.scan(&["src/a", "src/a/b.ts", "src/old.ts", "src/old.ts"]);
    assert_eq!(list_locations(&scan.violations), ["src/a/b.ts:2", "src/old.ts:2"]);
    let missing = run_effect(scan_tree(tree.get_root(), build_engine(), vec!["nope".into()]));
    assert!(missing.unwrap_err().to_string().starts_with("cannot read nope"));
}

#[test]
fn nested_rules_apply_below_their_directory() {
    let tree = Tree::without_git();
    tree.write(".claude/rules/todo.md", "---\npaths: '*.ts'\nenforce: [pattern: TODO]\n---\n");
    tree.write("pkg/.claude/rules/logging.md", LOGGING_RULE)
        .write("pkg/src/a.ts", OLD)
        .write("src/a.ts", OLD);
    for (paths, files) in [(vec![], 2), (vec!["pkg".into()], 1), (vec!["pkg/src/a.ts".into()], 1)] {
        let (rules, scan) = run_effect(scan_with_rules(tree.get_root(), paths)).unwrap();
        assert_eq!(
            (rules.len(), list_locations(&scan.violations), scan.files),
            (2, vec!["pkg/src/a.ts:2".into()], files)
        );
    }
}

#[test]
fn staged_unstaged_and_untracked_violations_are_new() {
    let tree = Tree::with_commit();
    tree.write("src/staged.ts", "console.log(1)")
        .run_git("add -A")
        .write("src/untracked.ts", "console.log(2)");
    tree.write("src/old.ts", format!("{OLD}console.log(3);\n"));
    assert_eq!(tree.scan_since_head(), ["src/old.ts:5", "src/staged.ts:1", "src/untracked.ts:1"]);
}

#[test]
fn staged_or_unstaged_rename_adds_no_violation() {
    let tree = Tree::with_commit();
    tree.write("script.ts", "console.log(script);\n").commit();
    tree.rename("src/old.ts", "src/new.ts").rename("script.ts", "src/tool.ts");
    assert_eq!(tree.scan_since_head(), [""; 0]);
    assert_eq!(tree.run_git("add -A").scan_since_head(), [""; 0]);
}

#[test]
fn rename_into_scope_is_detected_despite_line_ending_conversion() {
    let tree = Tree::with_commit();
    tree.write("script.ts", "console.log(script);\n").commit().rename("script.ts", "src/tool.ts");
    assert_eq!(tree.write("src/tool.ts", "console.log(script);\r\n").scan_since_head(), [""; 0]);
}

#[test]
fn unparsable_file_is_reported_only_if_changed_since_snapshot() {
    let tree = Tree::with_commit();
    let snapshot = tree.write("src/before.ts", generate_unparsable_source()).create_snapshot();
    tree.write("src/after.ts", generate_unparsable_source());
    let added = run_effect(scan_since_snapshot(tree.get_root(), build_engine(), snapshot)).unwrap();
    assert_eq!(added.unchecked, [UncheckedPath::from(UnparsedFile("src/after.ts".into()))]);
}

#[test]
fn edited_rename_has_the_same_result_staged_or_unstaged() {
    let tree = Tree::with_commit();
    tree.rename("src/old.ts", "src/new.ts").write("src/other.ts", "console.log(old, 2);\n");
    tree.write("src/new.ts", OLD.replace("(old)", "(old, 1)"));
    assert_eq!(tree.scan_since_head(), ["src/other.ts:1"]);
    assert_eq!(tree.run_git("add -A").scan_since_head(), ["src/other.ts:1"]);
}

#[test]
fn a_line_may_move_to_another_file_but_not_be_copied() {
    let tree = Tree::with_commit();
    assert_eq!(tree.write("src/new.ts", "console.log(old);\n").scan_since_head(), ["src/new.ts:1"]);
    assert_eq!(tree.write("src/old.ts", "start();\n").scan_since_head(), [""; 0]);
}

#[test]
fn violations_in_snapshot_are_not_new_with_or_without_git() {
    for tree in [Tree::with_commit(), Tree::without_git()] {
        tree.write("src/old.ts", format!("console.log(users);\n{OLD}"))
            .write("src/draft.ts", "console.log(draft)");
        let snapshot = tree.create_snapshot();
        assert_eq!(tree.rename("src/draft.ts", "src/final.ts").scan_since(&snapshot), [""; 0]);
        tree.write("src/old.ts", format!("console.log(users);\n{OLD}console.log(agents);\n"));
        assert_eq!(tree.scan_since(&snapshot), ["src/old.ts:6"]);
    }
}

#[test]
fn violations_in_new_commits_count_and_those_in_older_commits_do_not() {
    let tree = Tree::with_commit();
    tree.run_git("switch -qc theirs")
        .write("src/theirs.ts", "console.log(theirs)")
        .commit()
        .run_git("switch -q main");
    let snapshot = tree.create_snapshot();
    let later = "2090-01-01T00:00:00Z";
    tree.write("src/mine.ts", "console.log(mine)")
        .run_git("add -A")
        .run_git_at(later, "commit -qm mine");
    assert_eq!(
        tree.run_git_at(later, "merge -q --no-edit theirs").scan_since(&snapshot),
        ["src/mine.ts:1"]
    );
    assert_eq!(tree.run_git("switch -q theirs").scan_since(&snapshot), [""; 0]);
}

#[test]
fn popping_a_stash_that_predates_the_snapshot_adds_no_violation() {
    let tree = Tree::with_commit();
    tree.write("src/old.ts", format!("{OLD}console.log(users);\n"))
        .write("src/draft.ts", "console.log(draft)");
    // With literal pathspecs, git does not remove the untracked files that it stashes.
    let snapshot = tree.run_git("--no-literal-pathspecs stash -qu").create_snapshot();
    tree.run_git("--no-literal-pathspecs stash pop -q").write("src/mine.ts", "console.log(mine)");
    assert_eq!(tree.scan_since(&snapshot), ["src/mine.ts:1"]);
}

#[test]
fn rule_added_after_snapshot_is_not_applied() {
    let tree = Tree::with_commit();
    let snapshot = run_effect(take_snapshot(tree.get_root(), Engine::default())).unwrap();
    assert_eq!(tree.write("src/a.ts", OLD).scan_since(&snapshot), [""; 0]);
}
