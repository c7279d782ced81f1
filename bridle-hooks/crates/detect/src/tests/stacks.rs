//! The default checks of each stack, and the arguments copied from CI.

use pretty_assertions::assert_eq;

use super::*;

#[test]
fn detects_default_checks_of_each_stack() {
    type Files<'a> = &'a [(&'a str, &'a str)];
    let cases: &[(Files, &[&str])] = &[
        (
            &[("Cargo.toml", "[package]\nname = 'a'")],
            &[
                "lint: cargo clippy --all-targets",
                "typecheck: cargo check --all-targets",
                "test: cargo test",
            ],
        ),
        (
            &[("go.mod", "module x/a"), ("a.go", ""), (".golangci.yml", "")],
            &["lint: golangci-lint run", "typecheck: go build ./...", "test: go test ./..."],
        ),
        (
            &[("deno.json", "{}"), ("mod.ts", ""), ("mod_test.ts", "")],
            &["lint: deno lint", "typecheck: deno check mod.ts", "test: deno test -A"],
        ),
        (
            &[("Gemfile", ""), (".rspec", ""), (".rubocop.yml", "")],
            &["lint: bundle exec rubocop", "test: bundle exec rspec"],
        ),
        (
            &[("composer.json", "{}"), ("phpunit.xml.dist", ""), ("phpstan.neon", "")],
            &["typecheck: vendor/bin/phpstan analyse", "test: vendor/bin/phpunit"],
        ),
        (
            &[("pom.xml", "spotless-maven-plugin"), ("mvnw", "")],
            &["lint: ./mvnw spotless:check", "typecheck: ./mvnw compile", "test: ./mvnw test"],
        ),
        (&[("build.gradle", "")], &["typecheck: gradle classes", "test: gradle test"]),
        (
            &[("A.sln", ""), ("B.Full.sln", ""), ("t/A.Tests.csproj", "")],
            &["typecheck: dotnet build A.sln", "test: dotnet test A.sln"],
        ),
        (
            &[("mix.exs", "{:credo, \"1\"}")],
            &["lint: mix credo", "typecheck: mix compile", "test: mix test"],
        ),
        (
            &[("CMakeLists.txt", "option(A_TESTS \"Build tests\" OFF)\nenable_testing()")],
            &[
                "test: cmake -B build -DA_TESTS=ON && cmake --build build && ctest --test-dir build --output-on-failure --no-tests=error",
            ],
        ),
        (
            &[
                ("pyproject.toml", "[tool.poetry.dev-dependencies]\npytest = '8'"),
                ("tests/test_a.py", ""),
            ],
            &["test: poetry run pytest"],
        ),
        (&[("Makefile", "check: all\n\t./run-tests\n"), ("a.c", "")], &["test: make check"]),
        (
            &[("justfile", "lint:\n  shellcheck *.sh\ntest *args:\n  bats {{args}} t\n")],
            &["lint: just lint", "test: just test"],
        ),
    ];
    for (files, expected) in cases {
        assert_eq!(detect_checks(files), *expected);
    }
}

#[test]
fn adds_no_fix_flag_when_ruff_is_configured_to_fix() {
    let manifest = "[project]\ndependencies = ['ruff']\n[tool.ruff]\nfix = true";
    assert_eq!(
        detect_checks(&[("pyproject.toml", manifest), ("uv.lock", "")]),
        ["lint: uv run ruff check --no-fix ."]
    );
}

#[test]
fn omits_ci_specific_arguments() {
    let ci =
        build_workflow(&["mypy ${{ matrix.package }}", "ruff check --output-format github src"]);
    assert_eq!(
        detect_checks(&[("setup.py", ""), ("src/a.py", ""), (WORKFLOW, &ci)]),
        ["lint: ruff check src", "typecheck: mypy src"]
    );
}

#[test]
fn adds_uv_flags_for_tools_outside_default_groups() {
    let manifest = "[dependency-groups]\ndev = ['tox']\ntesting = ['pytest>=8']\n[tool.mypy]\n[tool.ruff] # ruff\n";
    let commands = detect_checks(&[
        ("pyproject.toml", manifest),
        ("uv.lock", ""),
        ("src/a.py", ""),
        ("tests/test_a.py", ""),
    ]);
    assert_eq!(
        commands,
        [
            "lint: uvx ruff check .",
            "typecheck: uv run --with mypy mypy src",
            "test: uv run --group testing pytest"
        ]
    );
}

#[test]
fn copies_go_build_tags_common_to_all_ci_runs() {
    let ci = build_workflow(&["go test -tags sqlite -v ./...", "go test -race -tags=sqlite ./..."]);
    assert_eq!(
        detect_checks(&[("go.mod", ""), ("a.go", ""), (WORKFLOW, &ci)]).last().unwrap(),
        "test: go test -tags=sqlite ./..."
    );
}

#[test]
fn prefers_ctest_to_makefile_unused_by_ci() {
    let ci = build_workflow(&["cd build && ctest"]);
    let commands = detect_checks(&[
        ("CMakeLists.txt", ""),
        ("Makefile", "test:\n\t./demo\n"),
        (WORKFLOW, &ci),
    ]);
    assert!(commands[0].contains("ctest"), "{commands:?}");
}

#[test]
fn selects_linter_only_with_compatible_configuration() {
    let detect_with = |package: &str, version: &str| {
        let manifest = json!({ "scripts": { "check": "vp check --fix" }, "devDependencies": { package: version } });
        detect_checks(&[("package.json", &manifest.to_string()), (".eslintrc", "")])
    };
    assert_eq!(detect_with("eslint", "^8.57.0"), ["lint: npx eslint ."]);
    assert_eq!(detect_with("eslint", "^9.1.0"), [""; 0]);
    assert_eq!(detect_with("vite-plus", "1"), ["lint: npx vp check"]);
}

#[test]
fn enables_dependencies_of_cmake_test_option() {
    let lists = "option(A_DEV \"Develop\" OFF)\noption(A_DOCS \"Docs\" OFF)\ninclude(CTest)\n\
                 cmake_dependent_option(A_BUILD_TESTING \"Tests\" ON \"A_DEV\" OFF)\n";
    let commands = detect_checks(&[("CMakeLists.txt", lists)]);
    assert!(commands[0].starts_with("test: cmake -B build -DA_DEV=ON && "), "{commands:?}");
}

#[test]
fn copies_file_arguments_from_fix_script() {
    let manifest = build_package_json(json!({ "lint": "eslint \"{src,test}/**/*.ts\" --fix" }));
    assert_eq!(
        detect_checks(&[("package.json", &manifest)]),
        ["lint: npx eslint '{src,test}/**/*.ts'"]
    );
}

#[test]
fn uses_nightly_rustfmt_for_unstable_options() {
    let ci = build_workflow(&["cargo fmt --check"]);
    let files = [("Cargo.toml", ""), ("rustfmt.toml", "wrap_comments = true"), (WORKFLOW, &ci)];
    assert_eq!(detect_checks(&files)[0], "lint: cargo +nightly fmt --all --check");
}

#[test]
fn runs_both_minitest_and_rspec_suites() {
    let files = ["Gemfile", "Rakefile", ".rspec", "spec/a_spec.rb", "test/a_test.rb"];
    assert_eq!(
        detect_checks(&files.map(|path| (path, "TestTask"))),
        ["test: bundle exec rake test && bundle exec rspec"]
    );
}

#[test]
fn builds_cmake_project_without_ctest() {
    assert_eq!(
        detect_checks(&[("CMakeLists.txt", "")]),
        ["typecheck: cmake -B build && cmake --build build"]
    );
}

#[test]
fn large_go_workspace_has_one_check_per_kind() {
    let files = [
        ("go.work", "go 1.24\nuse (\n\t.\n\t./a\n\t./b\n\t./c\n)\nuse ./tests\n"),
        ("go.mod", "module x/shop/v2"),
        ("a/go.mod", "module x/shop/a"),
        ("b/go.mod", "module x/shop/b"),
        ("c/go.mod", "module x/shop/c"),
        ("tests/go.mod", "module x/shop/tests"),
        ("a/a.go", ""),
        ("Makefile", "test:\n\tgo test ./...\n"),
        (".golangci.yml", ""),
    ];
    assert_eq!(
        detect_checks(&files),
        [
            "lint: golangci-lint run ./... ./a/... ./b/... ./c/... ./tests/...",
            "typecheck: go build x/shop/...",
            "test: go test x/shop/...",
        ]
    );
}

#[test]
fn uses_rake_for_spec_directory_without_rspec() {
    let files = [("Gemfile", ""), ("Rakefile", "task default: :spec"), ("spec/spec_helper.rb", "")];
    assert_eq!(detect_checks(&files), ["test: bundle exec rake"]);
}

#[test]
fn prefers_ci_arguments_that_target_product_code() {
    let ci = build_workflow(&["mypy tests/typing", "mypy shop"]);
    assert_eq!(detect_checks(&[("setup.py", ""), (WORKFLOW, &ci)]), ["typecheck: mypy shop"]);
}
