//! `generate-harness`, through the binary.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use insta::assert_snapshot;
use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const SETTINGS: &str = ".claude/settings.json";

fn add_shop_files(sandbox: Sandbox) -> Sandbox {
    let manifest = json!({ "name": "shop", "description": "Sells tea online", "scripts": { "lint": "eslint .", "test": "jest" } });
    sandbox
        .write_file("package.json", manifest.to_string())
        .write_file("src/cart.js", "")
        .write_file("test/cart.js", "");
    sandbox
}

fn create_shop() -> Sandbox {
    let shop = add_shop_files(Sandbox::new());
    shop.commit_all("Start");
    shop
}

fn run_generate_harness(shop: &Sandbox, flags: &[&str]) -> Value {
    shop.run_bridle(&[&["generate-harness", "--json"], flags].concat())
        .assert_exit_code(0)
        .parse_json()
}

/// Runs `generate-harness` in text format, asserts `exit_code` and formats the output.
#[track_caller]
fn format_generate_run(shop: &Sandbox, flags: &[&str], exit_code: i32) -> String {
    shop.format_run(
        &shop.run_bridle(&[&["generate-harness"], flags].concat()).assert_exit_code(exit_code),
    )
}

fn read_all_files(shop: &Sandbox) -> BTreeMap<String, String> {
    let paths = shop.run_git(&["ls-files", "--cached", "--others"]);
    paths
        .lines()
        .filter_map(|path| Some((path.to_owned(), fs::read_to_string(shop.get_path(path)).ok()?)))
        .collect()
}

#[test]
fn writes_detected_facts_and_is_idempotent() {
    let shop = create_shop();
    let report = run_generate_harness(&shop, &["-C", "src"]);
    assert_eq!(report["facts"]["name"], json!({ "value": "shop", "source": "package.json" }));
    assert_eq!(
        shop.read_file("CLAUDE.md"),
        "# shop\n\nSells tea online\n\n- Stack: JavaScript (npm)\n- Code: `src/`\n- Tests: `test/**`\n- Base branch: `main`\n\n\
         ## Checks\n\nA change is done when these pass.\n\n- Lint: `npm run lint`\n- Test: `npm test`\n\n@HARNESS.md\n"
    );
    let settings: Value = serde_json::from_str(&shop.read_file(SETTINGS)).unwrap();
    assert_eq!(
        settings["permissions"]["allow"],
        json!([
            "Bash(npm run lint)",
            "Bash(npm test)",
            "Bash(bridle check)",
            "Bash(bridle check --all)"
        ])
    );

    let before = read_all_files(&shop);
    assert_snapshot!(format_generate_run(&shop, &[], 0));
    assert_eq!(read_all_files(&shop), before);
}

#[test]
fn dry_run_prints_facts_with_sources_without_writing() {
    let shop = create_shop();
    assert_snapshot!(format_generate_run(&shop, &["--dry-run"], 0));
    assert_eq!(shop.run_git(&["status", "--porcelain"]), "");
}

#[test]
fn facts_from_flags_persist_across_runs() {
    let shop = create_shop();
    run_generate_harness(&shop, &["--name", "Tea Shop", "--test", "make fast", "--lint", ""]);
    let before = read_all_files(&shop);
    assert_eq!(before["CLAUDE.md"].lines().next(), Some("# Tea Shop"));
    assert!(!before[".claude/bridle.toml"].contains("lint"));
    assert!(
        run_generate_harness(&shop, &[])["files"]
            .as_array()
            .unwrap()
            .iter()
            .all(|file| file["action"] == "unchanged")
    );
    assert_eq!(read_all_files(&shop), before);
}

#[test]
fn skips_conflicting_and_deleted_files_without_overwrite_flag() {
    let shop = create_shop();
    shop.write_file("GLOSSARY.md", "Mine.\n");
    run_generate_harness(&shop, &["--yes"]);
    fs::remove_file(shop.get_path("HARNESS.md")).unwrap();
    run_generate_harness(&shop, &["--yes"]);
    assert_eq!(shop.read_file("GLOSSARY.md"), "Mine.\n");
    assert!(!shop.get_path("HARNESS.md").exists());

    run_generate_harness(&shop, &["--overwrite", "GLOSSARY.md", "--overwrite", "HARNESS.md"]);
    assert!(shop.read_file("GLOSSARY.md").starts_with("# Glossary"));
    assert!(shop.get_path("HARNESS.md").exists());
}

#[test]
fn appends_only_accepted_additions_to_existing_claude_md() {
    for (path, import) in [("CLAUDE.md", "@HARNESS.md"), (".claude/CLAUDE.md", "@../HARNESS.md")] {
        let shop = create_shop();
        shop.write_file(path, "Mine.\n");
        run_generate_harness(&shop, &["--yes"]);
        assert_eq!(shop.read_file(path), "Mine.\n");
        run_generate_harness(&shop, &["--accept", "harness"]);
        assert_eq!(shop.read_file(path), format!("Mine.\n\n{import}\n"));
        assert_eq!(shop.get_path("CLAUDE.md").exists(), path == "CLAUDE.md");
    }
}

#[test]
fn imports_agents_md_unless_claude_md_is_symlink_to_it() {
    let plain = create_shop();
    plain.write_file("AGENTS.md", "Mine.\n").write_file("src/AGENTS.md", "Nested.\n");
    plain.write_file("vendor/AGENTS.md", "Theirs.\n");
    assert_snapshot!(format_generate_run(&plain, &[], 0));
    assert_eq!(plain.read_file("src/CLAUDE.md"), "@AGENTS.md\n");
    assert!(plain.read_file("CLAUDE.md").ends_with("@AGENTS.md\n@HARNESS.md\n"));

    let linked = create_shop();
    linked.write_file("AGENTS.md", "Mine.\n");
    symlink("AGENTS.md", linked.get_path("CLAUDE.md")).unwrap();
    run_generate_harness(&linked, &["--accept", "all"]);
    let text = linked.read_file("AGENTS.md");
    assert!(linked.get_path("CLAUDE.md").is_symlink());
    assert!(text.starts_with("Mine.\n"), "{text}");
    assert!(text.contains("@HARNESS.md"), "{text}");
    assert!(!text.contains("@AGENTS.md"), "{text}");
}

#[test]
fn rejects_rules_symlink_outside_project_and_retries_next_run() {
    let shop = create_shop();
    fs::create_dir_all(shop.get_external_path("rules")).unwrap();
    fs::create_dir(shop.get_path(".claude")).unwrap();
    symlink(shop.get_external_path("rules"), shop.get_path(".claude/rules")).unwrap();
    assert_snapshot!(format_generate_run(&shop, &[], 2));
    assert_eq!(fs::read_dir(shop.get_external_path("rules")).unwrap().count(), 0);

    fs::remove_file(shop.get_path(".claude/rules")).unwrap();
    run_generate_harness(&shop, &[]);
    assert!(shop.get_path(".claude/rules/security.md").exists());
}

#[test]
fn preserves_settings_formatting_and_removed_permissions() {
    for saved in ["", "{\n\t\"model\": \"x\"\n}\n", "\u{feff}{\r\n  \"model\": \"x\"\r\n}\r\n"] {
        let shop = create_shop();
        shop.write_file(SETTINGS, saved);
        run_generate_harness(&shop, &[]);
        let merged = shop.read_file(SETTINGS);
        assert!(merged.starts_with(saved.split("\"x\"").next().unwrap()), "{merged}");
        assert!(merged.contains("Bash(git push *)"), "{merged}");

        let trimmed = merged.replace("Bash(npm test)", "Read");
        shop.write_file(SETTINGS, &trimmed);
        run_generate_harness(&shop, &[]);
        assert_eq!(shop.read_file(SETTINGS), trimmed);
    }
}

#[test]
fn reports_invalid_and_read_only_files_and_writes_others() {
    let shop = create_shop();
    let invalid_settings = "{\n  \"model\": \"x\",\n  oops\n}\n";
    shop.write_file(SETTINGS, invalid_settings).write_file("CLAUDE.md", "Mine.\n");
    fs::set_permissions(shop.get_path("CLAUDE.md"), fs::Permissions::from_mode(0o444)).unwrap();
    assert_snapshot!(format_generate_run(&shop, &["--accept", "all"], 2));
    assert_eq!(shop.read_file(SETTINGS), invalid_settings);
    assert_eq!(shop.read_file("CLAUDE.md"), "Mine.\n");
    assert!(shop.get_path("HARNESS.md").exists());
}

#[test]
fn detects_base_branch_in_unborn_shallow_and_worktree_checkouts() {
    let detect_base_branch = |shop: &Sandbox, dir: &str| {
        run_generate_harness(shop, &["--dry-run", dir])["facts"]["base_branch"]["value"].clone()
    };
    assert_eq!(detect_base_branch(&add_shop_files(Sandbox::without_git()), "."), Value::Null);
    assert_eq!(detect_base_branch(&add_shop_files(Sandbox::new()), "."), "main");

    let shop = create_shop();
    shop.run_git(&["branch", "-m", "stable"]);
    shop.run_git(&["clone", "-q", "--depth=1", "--no-local", ".", "../shallow"]);
    shop.run_git(&["-C", "../shallow", "checkout", "-q", "--detach"]);
    assert_eq!(detect_base_branch(&shop, "../shallow"), "stable");

    shop.run_git(&["branch", "-m", "main"]);
    shop.run_git(&["worktree", "add", "-q", "-b", "fix", "../tree"]);
    assert_eq!(detect_base_branch(&shop, "../tree"), "main");
    run_generate_harness(&shop, &["../tree"]);
    assert!(shop.get_external_path("tree/CLAUDE.md").exists());
    assert!(!shop.get_path("CLAUDE.md").exists());
}

#[test]
fn does_not_read_manifest_symlink_outside_project() {
    let shop = Sandbox::new();
    fs::write(shop.get_external_path("private.md"), "This is a private note of mine.\n").unwrap();
    symlink(shop.get_external_path("private.md"), shop.get_path("README.md")).unwrap();
    assert_eq!(run_generate_harness(&shop, &[])["facts"]["description"], Value::Null);
}

#[test]
fn user_config_sets_checks_and_conflicting_flag_is_rejected() {
    let shop = create_shop();
    shop.write_file(".claude/bridle.toml", "[[check]]\nkind = 'test'\nrun = 'make mine'\n");
    assert_snapshot!(format_generate_run(&shop, &["--test", "x"], 2));
    run_generate_harness(&shop, &[]);
    assert!(shop.read_file("CLAUDE.md").contains("make mine"));
    run_generate_harness(&shop, &["--test", "x", "--overwrite", ".claude/bridle.toml"]);
    assert!(shop.read_file(".claude/bridle.toml").contains("run = \"x\""));
}

#[test]
fn rejects_home_directory() {
    let shop = Sandbox::without_git();
    shop.run_bridle(&["generate-harness", "../home"]).assert_exit_code(2);
    assert!(!shop.get_external_path("home/.claude").exists());
}

#[test]
fn overwrite_path_is_relative_to_working_or_target_directory() {
    let shop = create_shop();
    shop.write_file("src/GLOSSARY.md", "Mine.\n");
    shop.write_file("src/HARNESS.md", "Mine.\n");
    run_generate_harness(
        &shop,
        &["src", "--overwrite", "GLOSSARY.md", "--overwrite", "src/HARNESS.md"],
    );
    assert!(shop.read_file("src/HARNESS.md").starts_with("# Harness"));
    assert!(shop.read_file("src/GLOSSARY.md").starts_with("# Glossary"));
}

#[test]
fn reports_manifest_parse_error_with_line_number() {
    let shop = create_shop();
    shop.write_file("package.json", "{\n\"name\": ?}");
    assert_snapshot!(shop.format_run(&shop.run_bridle(&["check"]).assert_exit_code(2)));
    assert_snapshot!(format_generate_run(&shop, &[], 0));
    assert_eq!(run_generate_harness(&shop, &[])["findings"][0]["kind"], "unreadable-manifest");
}

#[test]
fn import_is_relative_to_symlink_target() {
    for (link, target, target_path, import) in [
        ("CLAUDE.md", "docs/ai/rules.md", "docs/ai/rules.md", "@../../HARNESS.md"),
        (".claude/CLAUDE.md", "../AGENTS.md", "AGENTS.md", "@HARNESS.md"),
    ] {
        let shop = create_shop();
        shop.write_file(target_path, "Mine.\n").write_file(SETTINGS, "{}");
        symlink(target, shop.get_path(link)).unwrap();
        for _ in 0..2 {
            run_generate_harness(&shop, &["--accept", "harness"]);
            assert_eq!(shop.read_file(target_path), format!("Mine.\n\n{import}\n"));
        }
    }
}

#[test]
fn name_source_is_declaring_file() {
    for (manifest, file, text) in [
        ("Gemfile", "tea.gemspec", ""),
        ("pyproject.toml", "setup.py", "setup(\n    name=\"tea\",\n)\n"),
    ] {
        let project = Sandbox::new();
        project.write_file(manifest, "# Empty.\n").write_file(file, text);
        let report = project
            .run_bridle(&["generate-harness", "--dry-run", "--json"])
            .assert_exit_code(0)
            .parse_json();
        assert_eq!(report["facts"]["name"], serde_json::json!({ "value": "tea", "source": file }));
    }
}

#[test]
fn reports_git_ignored_files_with_matching_pattern() {
    let list_ignore_findings = |shop: &Sandbox| {
        let findings = run_generate_harness(shop, &[])["findings"].as_array().unwrap().clone();
        let format_finding = |finding: &Value| {
            format!(
                "{} {}:{} {}",
                finding["kind"], finding["file"], finding["line"], finding["target"]
            )
        };
        findings.iter().map(|finding| format_finding(finding).replace('"', "")).collect::<Vec<_>>()
    };
    let shop = create_shop();
    shop.write_file(".gitignore", "*.md\n!/[GH]*.md\n.claude/\n");
    assert_eq!(
        list_ignore_findings(&shop),
        ["ignored-by-git .gitignore:1 *.md", "ignored-by-git .gitignore:3 .claude/"]
    );
    assert_snapshot!(format_generate_run(&shop, &[], 0));

    shop.run_git(&["add", "-f", "CLAUDE.md", ".claude"]);
    assert_eq!(list_ignore_findings(&shop), [""; 0]);
}

const CONFIG: &str = ".claude/bridle.toml";

#[test]
fn preserves_manual_config_edit_across_runs() {
    for (before, after) in [
        ("npm test", "make mine"),
        ("\"main\"", "\"trunk\""),
        ("version = 1", "version  =  1 # Reviewed."),
        ("\n[[check]]\nkind = \"lint\"\nrun = \"npm run lint\"\n", ""),
    ] {
        let shop = create_shop();
        run_generate_harness(&shop, &[]);
        let edited = shop.read_file(CONFIG).replace(before, after);
        assert_ne!(edited, shop.read_file(CONFIG));
        shop.write_file(CONFIG, &edited);
        for _ in 0..3 {
            assert_config_is_kept(&shop, &edited);
        }
    }
}

#[test]
fn does_not_offer_to_replace_preexisting_config() {
    let shop = create_shop();
    let config = "# Ours.\n[[check]]\nkind = 'test'\nrun = 'make mine'\n";
    shop.write_file(CONFIG, config);
    for _ in 0..2 {
        assert_config_is_kept(&shop, config);
    }
}

#[track_caller]
fn assert_config_is_kept(shop: &Sandbox, expected: &str) {
    let report = run_generate_harness(shop, &["--yes"]);
    let files = report["files"].as_array().unwrap();
    assert_eq!(files.iter().find(|file| file["path"] == CONFIG), None);
    assert_eq!(shop.read_file(CONFIG), expected);
}

/// Returns the lint commands detected in a project with `files`.
fn detect_lint_commands(files: &[(&str, &str)]) -> Vec<Value> {
    let project = Sandbox::without_git();
    for (path, content) in files {
        project.write_file(path, content);
    }
    let report = run_generate_harness(&project, &["--dry-run"]);
    let checks = report["facts"]["checks"].as_array().unwrap().iter().map(|fact| &fact["value"]);
    checks.filter(|check| check["kind"] == "lint").map(|check| check["run"].clone()).collect()
}

const PYTHON_MANIFEST: (&str, &str) = ("pyproject.toml", "[project]\nname = 'a'\n[tool.ruff]\n");

#[test]
fn recipe_is_check_only_if_it_can_fail() {
    let detect_with_recipe = |recipe: &str| {
        let makefile = format!("lint:\n\t{recipe}\ninner:\n\truff check .\n");
        detect_lint_commands(&[PYTHON_MANIFEST, ("Makefile", &makefile)])
    };
    for recipe in [
        "ruff check . || true",
        "ruff check . || :",
        "ruff check . || exit 0",
        "ruff check . || { echo failed; exit 0; }",
        "ruff check . && echo passed || echo failed",
        "ruff check .; exit 0",
        "ruff check . | tee lint.log",
        "ruff check --exit-zero .",
        "ruff check -e .",
        "sh -c 'ruff check . || true'",
        "if ! ruff check .; then echo failed; fi",
        "-ruff check .",
        "@-ruff check .",
        "$(MAKE) inner || true",
        "$(MAKE) -i inner",
        "ruff check .\n.IGNORE: lint",
    ] {
        assert_eq!(detect_with_recipe(recipe), ["ruff check ."], "{recipe}");
    }
    for recipe in [
        "ruff check .\n\t@echo passed",
        "-rm -r cache\n\truff check .",
        "rm -r cache || true; ruff check .",
        "ruff check . || exit 1",
        "ruff check . || (echo failed; exit 1)",
        "ruff check .; status=$$?; echo done; exit $$status",
        "set -e; ruff check .; exit 0",
        "set -o pipefail; ruff check . | tee lint.log",
        "ruff check --exit-zero .\n\truff check .",
        "if ! ruff check .; then exit 1; fi",
    ] {
        assert_eq!(detect_with_recipe(recipe), ["make lint"], "{recipe}");
    }
}

#[test]
fn no_task_runner_provides_a_check_that_cannot_fail() {
    for file in [
        ("justfile", "lint:\n  -ruff check .\n"),
        ("Taskfile.yml", "tasks:\n  lint: {ignore_error: true, cmds: [ruff check .]}\n"),
        ("Taskfile.yml", "tasks:\n  lint: {cmds: [{cmd: ruff check ., ignore_error: true}]}\n"),
        ("mise.toml", "[tasks]\nlint = 'ruff check . || true'\n"),
        ("scripts/lint.sh", "#!/bin/sh\nruff check .\necho done\n"),
        ("tox.ini", "[testenv:lint]\ncommands = - ruff check .\n"),
        ("tox.ini", "[testenv:lint]\ncommands = ruff check .\nignore_outcome = true\n"),
    ] {
        let workflow = (".gitlab-ci.yml", "lint:\n  script: [tox -e lint]\n");
        assert_eq!(
            detect_lint_commands(&[PYTHON_MANIFEST, file, workflow]),
            ["ruff check ."],
            "{file:?}"
        );
    }
}

#[test]
fn package_script_is_check_only_if_it_can_fail() {
    for (script, expected) in [
        ("eslint . || true", "npm run lint:js"),
        ("npx eslint . ; exit 0", "npm run lint:js"),
        ("npm run lint:js || echo failed", "npm run lint:js"),
        ("custom-linter $FILES || true", "npm run lint:js"),
        ("eslint . && (stylelint . || true)", "npm run lint"),
    ] {
        let manifest = json!({ "scripts": { "lint": script, "lint:js": "eslint ." } }).to_string();
        assert_eq!(detect_lint_commands(&[("package.json", &manifest)]), [expected], "{script}");
    }
}

#[test]
fn ci_step_that_is_allowed_to_fail_provides_no_check() {
    let create_github_workflow = |step: &str| {
        (
            ".github/workflows/ci.yml",
            format!("on: [push]\njobs:\n  a:\n    steps:\n      - {step}\n"),
        )
    };
    let gitlab = "a:\n  allow_failure: true\n  script: [ruff check old]\n".to_owned();
    for ((path, workflow), expected) in [
        (create_github_workflow("run: ruff check old"), "ruff check old"),
        (
            create_github_workflow("{run: ruff check old, continue-on-error: false}"),
            "ruff check old",
        ),
        (create_github_workflow("{run: ruff check old, continue-on-error: true}"), "ruff check ."),
        (create_github_workflow("run: ruff check old || true"), "ruff check ."),
        (create_github_workflow("run: ruff check old --exit-zero"), "ruff check ."),
        ((".gitlab-ci.yml", gitlab), "ruff check ."),
    ] {
        assert_eq!(
            detect_lint_commands(&[PYTHON_MANIFEST, (path, &workflow)]),
            [expected],
            "{workflow}"
        );
    }
}
