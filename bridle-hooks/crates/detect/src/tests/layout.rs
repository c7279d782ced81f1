//! Detection of packages, stacks and test globs.

use pretty_assertions::assert_eq;

use super::*;
fn detect_stack(files: &[(&str, &str)]) -> Vec<String> {
    detect_from_files(files).stack.into_iter().map(|stack| stack.value).collect()
}

#[test]
fn nested_packages_are_checked_in_their_directories() {
    let ci = "on: push\njobs:\n  api:\n    defaults: {run: {working-directory: backend}}\n    steps:\n\
              \x20     - run: uv run mypy --strict app\n\
              \x20     - {run: uv run pytest --cov, env: {ENVIRONMENT: CI, TOKEN: x}}\n";
    let web = build_package_json(json!({ "lint": "eslint ." }));
    let detected = detect_from_files(&[
        ("backend/pyproject.toml", "[project]"),
        ("backend/uv.lock", ""),
        ("backend/app/a.py", ""),
        ("frontend/package.json", &web),
        ("frontend/a.ts", ""),
        ("docs/package.json", &web),
        ("docs/a.ts", ""),
        (WORKFLOW, ci),
    ]);
    let checks: Vec<_> = detected
        .checks
        .iter()
        .map(|check| (format_check_command(&check.value), check.value.paths.concat()))
        .collect();
    let expected = [
        ("cd frontend && npm run lint", "frontend/"),
        ("cd backend && uv run mypy --strict app", "backend/"),
        ("cd backend && ENVIRONMENT=CI uv run pytest", "backend/"),
    ];
    assert_eq!(checks, expected.map(|(command, paths)| (command.to_owned(), paths.to_owned())));
    assert_eq!(detected.checks[1].source, WORKFLOW);
    assert_eq!(detected.ci.unwrap().value, "github-actions");
}

#[test]
fn test_globs_match_first_party_test_files() {
    let files = [
        "tests/a.rs",
        "tests/b.rs",
        "a/src/test/A.java",
        "b/src/test/B.java",
        "web/a.spec.ts",
        "spec/notes.md",
        "vendor/a_test.go",
    ];
    let detected = detect_from_files(&files.map(|path| (path, ""))).test_paths;
    assert_eq!(
        detected.iter().map(|glob| &glob.value).collect::<Vec<_>>(),
        ["**/src/test/**", "tests/**", "**/*.spec.ts"]
    );
}

#[test]
fn empty_project_has_no_facts() {
    let detected = detect_from_files(&[("notes.txt", "")]);
    assert_eq!(detected.description, None);
    assert_eq!(detected.ci, None);
    assert_eq!(detected.stack, []);
    assert_eq!(detected.checks, []);
}

#[test]
fn accepts_bom_and_crlf_and_reports_syntax_error_lines() {
    let files =
        [("Makefile", "test: \\\n  unit\nunit:\n\tgo test ./...\n"), ("go.mod", "module x/a/v2\n")];
    let windows_texts = files.map(|(_, text)| format!("\u{feff}{}", text.replace('\n', "\r\n")));
    assert_eq!(
        detect_from_files(&[("Makefile", &windows_texts[0]), ("go.mod", &windows_texts[1])]),
        detect_from_files(&files)
    );
    for (path, text) in [
        ("package.json", "{\n\"name\": ?}"),
        ("Cargo.toml", "[package]\nname = ?"),
        (WORKFLOW, "on: push\non: push\n"),
    ] {
        let detected = detect_from_files(&[(path, text)]).warnings;
        assert_eq!((detected[0].file.as_str(), detected[0].line), (path, 2));
    }
}

#[test]
fn stack_excludes_tooling_manifests() {
    assert_eq!(
        detect_stack(&[
            ("Cargo.toml", ""),
            ("src/a.rs", ""),
            ("package.json", "{}"),
            ("docs/a.js", "")
        ]),
        ["Rust (cargo)"]
    );
    assert_eq!(detect_stack(&[("Gemfile", ""), ("Sources/a.swift", "")]), ["Swift"]);
}

#[test]
fn remote_host_selects_between_ci_providers() {
    let texts = [(".gitlab-ci.yml", String::new()), (WORKFLOW, build_workflow(&["make"]))]
        .map(|(path, text)| (path.to_owned(), text));
    let snapshot = Snapshot::new(texts.iter().map(|(path, _)| path.clone()).collect(), texts);
    for (host, provider) in [("github", "github-actions"), ("gitlab", "gitlab-ci")] {
        let remote = Some(format!("git@{host}.com:acme/shop"));
        let detected = detect_facts(&snapshot, &Repository { remote, ..Repository::default() });
        assert_eq!(detected.ci.unwrap().value, provider);
    }
}

#[test]
fn product_files_named_spec_are_not_tests() {
    let files =
        ["src/main/java/specs/A.java", "lib/py_spec.py", "lib/a_spec.rb", "src/UnitTests/A.cs"];
    let detected = detect_from_files(&files.map(|path| (path, "")));
    let globs: Vec<_> = detected.test_paths.iter().map(|glob| glob.value.as_str()).collect();
    assert_eq!(globs, ["**/*_spec.rb", "src/UnitTests/**"]);
}

#[test]
fn check_paths_include_shared_files_and_omit_non_literal_directories() {
    let detected = detect_from_files(&[
        ("go.work", "use ./api"),
        ("api/go.mod", "module a"),
        ("api/a.go", ""),
        ("[cli]/Cargo.toml", "[package]"),
        ("[cli]/src/main.rs", ""),
    ]);
    let get_paths = |run: &str| {
        &detected.checks.iter().find(|check| check.value.run.starts_with(run)).unwrap().value.paths
    };
    assert_eq!(*get_paths("go test"), ["api/", "./go.work"]);
    assert_eq!(*get_paths("cargo test"), [""; 0]);
}

#[test]
fn stack_excludes_delegating_root_and_generated_platform_directories() {
    let delegating =
        [("package.json", "{}"), ("frontend/package.json", "{}"), ("frontend/a.ts", "")];
    assert_eq!(detect_stack(&delegating), ["TypeScript (npm) in frontend/"]);

    let flutter = [
        "pubspec.yaml",
        "lib/a.dart",
        "lib/b.dart",
        "android/app/build.gradle",
        "android/app/A.kt",
    ];
    assert_eq!(detect_stack(&flutter.map(|path| (path, ""))), ["Dart"]);

    let pages: Vec<_> = (0..10).map(|page| format!("dashboard/{page}.ts")).collect();
    let mut files = vec![("go.mod", ""), ("a.go", ""), ("dashboard/package.json", "{}")];
    files.extend(pages.iter().map(|path| (path.as_str(), "")));
    assert_eq!(detect_stack(&files), ["Go", "TypeScript (npm) in dashboard/"]);
}

#[test]
fn test_globs_merge_gradle_source_sets_and_omit_outliers() {
    let mut files: Vec<_> = (0..10).map(|index| format!("a/src/target{index}Test/A.kt")).collect();
    files.push("ops/smoke-test.sh".into());
    let detected =
        detect_from_files(&files.iter().map(|path| (path.as_str(), "")).collect::<Vec<_>>());
    assert_eq!(detected.test_paths, [Fact::new("**/src/*Test/**", "10 files")]);
}

#[test]
fn layout_counts_root_sources_but_not_config_files() {
    let detect_layout = |files: [&str; 4]| {
        let detected = detect_from_files(&files.map(|path| (path, ""))).layout;
        detected.into_iter().map(|directory| directory.path).collect::<Vec<_>>()
    };
    assert_eq!(detect_layout(["main.c", "parse.c", "emit.c", "include/a.h"]), ["./", "include/"]);
    assert_eq!(
        detect_layout(["vite.config.ts", "eslint.config.js", ".babelrc.js", "src/a.ts"]),
        ["src/"]
    );
}
