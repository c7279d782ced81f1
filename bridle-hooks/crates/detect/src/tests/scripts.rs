//! Selection of a project's scripts as checks.

use pretty_assertions::assert_eq;

use super::*;

#[test]
fn scripts_run_through_the_projects_package_manager() {
    let manifest = build_package_json(json!({ "lint": "eslint .", "test": "jest" }));
    for (lock, lint, test) in [
        ("package-lock.json", "npm run lint", "npm test"),
        ("pnpm-lock.yaml", "pnpm run lint", "pnpm test"),
        ("yarn.lock", "yarn lint", "yarn test"),
        ("bun.lock", "bun run lint", "bun run test"),
    ] {
        assert_eq!(
            detect_checks(&[("package.json", &manifest), (lock, "")]),
            [format!("lint: {lint}"), format!("test: {test}")]
        );
    }
}

#[test]
fn rejects_scripts_with_transitive_side_effects() {
    let manifest = build_package_json(json!({
        "lint": "npm run lint:js -- --fix", "lint:js": "eslint .",
        "pretypecheck": "prettier --write .", "typecheck": "tsc",
        "test": "jest --watch", "test:ci": "jest",
    }));
    assert_eq!(
        detect_checks(&[("package.json", &manifest)]),
        ["lint: npm run lint:js", "test: npm run test:ci"]
    );

    let justfile =
        "ci: test\ntest:\n  cargo watch -x test\nlint: fmt\n  cargo clippy\nfmt:\n  cargo fmt\n";
    assert!(
        detect_checks(&[("Cargo.toml", "[package]"), ("justfile", justfile)])
            .iter()
            .all(|check| !check.contains("just"))
    );
}

#[test]
fn adds_flag_to_disable_default_watch_mode() {
    for (script, command) in [("vitest", "--run"), ("react-scripts test", "--watchAll=false")] {
        let manifest = build_package_json(json!({ "test": script }));
        assert_eq!(
            detect_checks(&[("package.json", &manifest)]),
            [format!("test: npm test -- {command}")]
        );
    }
}

#[test]
fn rejects_test_script_that_runs_no_tests() {
    for script in ["echo \"Error: no test specified\" && exit 1", "tsc && prettier --check ."] {
        let commands =
            detect_checks(&[("package.json", &build_package_json(json!({ "test": script })))]);
        assert!(commands.iter().all(|check| !check.starts_with("test")), "{commands:?}");
    }
}

#[test]
fn checks_cover_the_whole_workspace() {
    let manifest = "[package]\nname = 'a'\n[workspace]\nmembers = ['b']";
    let ci = build_workflow(&["make test", "cargo test -p b"]);
    let cargo = detect_checks(&[
        ("Cargo.toml", manifest),
        ("Makefile", "test:\n\tcargo test\n"),
        (WORKFLOW, &ci),
    ]);
    assert_eq!(cargo.last().unwrap(), "test: cargo test --workspace");

    let member = build_package_json(json!({ "test": "vitest run" }));
    let files = [
        ("package.json", "{}"),
        ("pnpm-workspace.yaml", "packages: ['apps/*']"),
        ("apps/a/package.json", &member),
    ];
    assert_eq!(detect_checks(&files), ["test: pnpm -r run test"]);
}

#[test]
fn a_tox_environment_that_ci_runs_is_preferred() {
    let tox = "[testenv]\ncommands = pytest {posargs}\n[testenv:lint]\ncommands =\n  flake8 a\n[testenv:style]\ncommands = black .\n";
    let ci = build_workflow(&["tox -e py312,lint,style"]);
    assert_eq!(
        detect_checks(&[("setup.py", ""), ("tox.ini", tox), (WORKFLOW, &ci)]),
        ["lint: tox -e lint", "test: tox -e py"]
    );
}

#[test]
fn analysis_terminates_on_recursive_scripts() {
    let nested = format!("{}x{}", "$(".repeat(50_000), ")".repeat(50_000));
    let manifest = build_package_json(
        json!({ "test": "npm run a && jest", "a": "npm test; npm run a", "lint": nested }),
    );
    assert_eq!(detect_checks(&[("package.json", &manifest)]).last().unwrap(), "test: npm test");
}

#[test]
fn yarn_1_runs_script_in_each_defining_member() {
    let member = build_package_json(json!({ "test": "jest" }));
    let files = [
        ("package.json", r#"{"workspaces": ["p/*"]}"#),
        ("yarn.lock", ""),
        ("p/a/package.json", &member),
        ("p/b/package.json", "{}"),
    ];
    assert_eq!(detect_checks(&files), ["test: yarn workspace shop run test"]);
}

#[test]
fn detects_file_modification_inside_make_function() {
    let makefile =
        "lint:\n\tgo vet ./...\n\t$(foreach dir,$(DIRS),(cd $(dir) && go mod tidy) &&) true\n";
    assert_eq!(
        detect_checks(&[("go.mod", ""), ("a.go", ""), ("Makefile", makefile)])[0],
        "lint: go vet ./..."
    );
}

#[test]
fn detects_scripts_named_in_ci_matrix() {
    let tox = "[testenv:type]\ncommands = mypy src/shop\n";
    for matrix in ["{env: [docs, type]}", "{include: [{env: type}]}"] {
        let ci = format!(
            "on: [push]\njobs:\n  a:\n    strategy:\n      matrix: {matrix}\n    steps:\n      - run: tox -e ${{{{ matrix.env }}}}\n"
        );
        let files = [("pyproject.toml", "[tool.mypy]"), ("tox.ini", tox), (WORKFLOW, &ci)];
        assert_eq!(detect_checks(&files), ["typecheck: tox -e type"], "{matrix}");
    }
}

#[test]
fn ui_flag_is_interactive_for_vitest_but_not_mocha() {
    let detect_with = |test: &str| {
        detect_checks(&[("package.json", &build_package_json(json!({ "test": test })))])
    };
    assert_eq!(detect_with("mocha --ui tdd"), ["test: npm test"]);
    assert_eq!(detect_with("vitest --ui"), [""; 0]);
}

#[test]
fn rejects_website_typecheck_script() {
    let manifest = build_package_json(
        json!({ "types-www": "tsc -p www", "types-packages": "tsc -b packages" }),
    );
    let ci = build_workflow(&["npm run types-www", "npm run types-packages"]);
    let commands = detect_checks(&[("package.json", &manifest), (WORKFLOW, &ci)]);
    assert_eq!(commands, ["typecheck: npm run types-packages"]);
}

#[test]
fn prefers_workspace_script_to_root_only_script() {
    let root =
        json!({ "workspaces": ["p/*"], "scripts": { "test:scripts": "node --test scripts" } });
    let (member, ci) =
        (build_package_json(json!({ "test": "jest" })), build_workflow(&["npm run test:scripts"]));
    let files =
        [("package.json", &*root.to_string()), ("p/a/package.json", &member), (WORKFLOW, &ci)];
    assert_eq!(detect_checks(&files), ["test: npm run test --workspaces --if-present"]);
}

#[test]
fn rejects_workspace_lint_if_an_example_applies_fixes() {
    let [checking, fixing] =
        ["eslint .", "eslint --fix ."].map(|lint| build_package_json(json!({ "lint": lint })));
    let root = ("package.json", r#"{"workspaces": ["*/*"]}"#);
    let detect_with = |example| {
        detect_checks(&[
            root,
            ("p/a/package.json", &checking),
            ("examples/a/package.json", example),
        ])
    };
    assert_eq!(detect_with(&checking), ["lint: npm run lint --workspaces --if-present"]);
    assert_eq!(detect_with(&fixing), [""; 0]);
}

#[test]
fn run_subcommand_treats_built_in_name_as_script() {
    let manifest = build_package_json(
        json!({ "test": "npm run validate && jest", "validate": "eslint --fix" }),
    );
    assert_eq!(detect_checks(&[("package.json", &manifest)]), [""; 0]);
}
