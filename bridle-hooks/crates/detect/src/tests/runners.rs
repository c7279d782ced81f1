//! Task runners other than make and just.

use pretty_assertions::assert_eq;

use super::*;

#[test]
fn task_analysis_expands_variables_and_dependencies() {
    let taskfile = "vars: {FIX: -w}\ntasks:\n  tidy: gofmt {{.FIX}} .\n  lint: {deps: [tidy], cmds: [go vet ./...]}\n  \
                    unit: {internal: true, cmd: 'go test {{.CLI_ARGS}} ./...'}\n  test: [{task: unit}]\n";
    let mise = "[tasks]\nfmt = 'gofmt -w .'\nlint = { depends = ['fmt'], run = 'go vet ./...' }\ntest.run = ['go test ./...']";
    for (file, text, test) in
        [("Taskfile.yml", taskfile, "task test"), ("mise.toml", mise, "mise run test")]
    {
        assert_eq!(
            detect_checks(&[("go.mod", ""), ("main.go", ""), (file, text)]),
            ["lint: go vet ./...".to_owned(), format!("test: {test}")]
        );
    }
}

#[test]
fn prefers_known_linter_to_opaque_lint_task() {
    let manifest = "[dependency-groups]\ndev = ['ruff', 'poethepoet']\n[tool.poe.tasks]\n\
                    lint.script = 'tasks:lint'\ntypes = 'mypy .'";
    assert_eq!(
        detect_checks(&[("pyproject.toml", manifest), ("uv.lock", "")]),
        ["lint: uv run ruff check .", "typecheck: uv run poe types"]
    );
}

#[test]
fn selects_nox_session_from_ci_unless_it_modifies_files() {
    let noxfile = "import nox\n\n@nox.session(python=['3.13'])\ndef tests(session):\n    session.run(\n        'pytest',\n        *session.posargs,\n    )\n\n\
                   @nox.session\ndef lint(session):\n    session.run('pre-commit', *args)\n\n\
                   @nox.session(name=\"typing\")\ndef run_mypy(session):\n    session.run(\"mypy\", \"a\", env={})\n";
    let ci = build_workflow(&["nox -s lint typing", "nox --session=tests-${{ matrix.python }}"]);
    assert_eq!(
        detect_checks(&[("setup.py", ""), ("noxfile.py", noxfile), (WORKFLOW, &ci)]),
        ["typecheck: nox -s typing", "test: nox -s tests"]
    );
}

#[test]
fn selects_declared_and_inferred_nx_targets_without_fix_option() {
    let nx = json!({
        "targetDefaults": { "@nx/eslint:lint": { "options": { "fix": true } } },
        "plugins": [{ "plugin": "@nx/js/typescript", "options": { "typecheck": { "targetName": "typecheck" } } }],
    });
    let project = json!({ "targets": { "lint": { "executor": "@nx/eslint:lint" }, "test": { "command": "jest" } } });
    let files = [
        ("package.json", &*build_package_json(json!({ "lint": "nx run-many --target=lint" }))),
        ("nx.json", &nx.to_string()),
        ("libs/a/project.json", &project.to_string()),
    ];
    assert_eq!(
        detect_checks(&files),
        ["typecheck: npx nx run-many -t typecheck", "test: npx nx run-many -t test"]
    );
}

#[test]
fn prefers_nx_run_many_to_nx_affected() {
    let manifest = build_package_json(
        json!({ "test": "nx affected -t test", "test:all": "nx run-many -t test" }),
    );
    assert_eq!(
        detect_checks(&[("package.json", &manifest), ("nx.json", "{}")]),
        ["test: npm run test:all"]
    );
}
