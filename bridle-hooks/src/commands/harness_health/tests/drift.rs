//! References to missing paths, scripts and symbols.

use pretty_assertions::assert_eq;

use super::*;

#[test]
fn removed_target_is_error_in_any_markup() {
    for (text, expected) in [
        ("See `src/api/orders.ts:40`.", "missing-path src/api/orders.ts"),
        ("See src/api/orders.ts.", "missing-path src/api/orders.ts"),
        ("See [orders](../../src/api/orders.ts).", "missing-path ../../src/api/orders.ts"),
        ("See `api/orders`.", "missing-path api/orders"),
        ("See `orders.ts`.", "missing-path orders.ts"),
        ("Never edit `src/billing/`.", "missing-path src/billing/"),
        ("Test `src/billing/**/*.ts`.", "missing-path src/billing/**/*.ts"),
        ("```sh\nnode src/api/orders.ts\n```", "missing-path src/api/orders.ts"),
        ("```\nsrc/\n├── api/\n└── billing/\n    └── tax.ts\n```", "missing-path billing/"),
        ("Run `pnpm e2e`.", "missing-script pnpm e2e"),
        ("Run `make docs`.", "missing-script make docs"),
        ("Run npm run e2e, then push.", "missing-script npm run e2e"),
        ("```text\nnpm run e2e\n```", "missing-script npm run e2e"),
        ("Call `dropUser()`.", "missing-symbol dropUser()"),
        ("Call `await dropUser(id)`.", "missing-symbol await dropUser(id)"),
    ] {
        assert_eq!(check_harness(&[(RULE, text)]), [format!("error {expected}")], "{text}");
    }
}

#[test]
fn unknown_target_is_warning_if_text_asserts_existence() {
    for (text, expected) in [
        ("Sessions live in `src/api/sessions.ts`.", "missing-path src/api/sessions.ts"),
        ("Read [the guide](guide.md).", "missing-path guide.md"),
        ("Run `npm run typecheck`.", "missing-script npm run typecheck"),
        ("Run `make all lint`.", "missing-script make all lint"),
        ("Seed with `node src/api/seed.ts --all`.", "missing-path src/api/seed.ts"),
    ] {
        assert_eq!(check_harness(&[(RULE, text)]), [format!("warning {expected}")], "{text}");
    }
}

#[test]
fn ignores_routes_packages_examples_and_placeholders() {
    for text in [
        "See `api/users.ts`, `users.ts` and `hooks/check.sh`.",
        "Call `/api/orders` with `@scope/client` as `application/json`.",
        "Create `src/api/sessions.ts`.\n\nThen import `src/api/sessions.ts`.",
        "One file for each, e.g. `src/api/sessions.ts`.",
        "A list is in `src/api/FoosList.ts`.",
        "Copy `src/api/foo.ts` or `src/<area>/index.ts`. It builds `web/dist/main.js`.",
        "See [the other project](../../../other/README.md).",
        "Run `pnpm dev`, `pnpm vite`, `pnpm rebuild` and `cd ../site && npm run deploy`.",
        "```js\n// src/api/probe.js\n```\n\nThen run `node src/api/probe.js`.",
        "Let npm run whatever it finds.",
        "Use `useState` and `listUsers()`.",
        "Tag it @Bug, ask @ada, and never write @media queries or import @scope/client.",
    ] {
        assert_eq!(check_harness(&[(RULE, text)]), NO_FINDINGS, "{text}");
    }
}

#[test]
fn ignores_path_described_as_removed() {
    let project =
        Fixture::default().with_commit(9, &[("src/a.ts", ""), ("src/b.ts", ""), (RULE, "")], &[]);
    for text in ["`src/a.ts` was removed.", "It is in `src/b.ts`, not\n`src/a.ts`."] {
        let project = project.clone().with_commit(8, &[(RULE, text)], &["src/a.ts"]);
        assert_eq!(list_findings(project), NO_FINDINGS, "{text}");
    }
}

#[test]
fn reports_every_mention_of_confirmed_removed_path() {
    let text = "Timings are in `test/bench.py`.\n\n```sh\npytest test/bench.py\n```\n";
    let project = Fixture::default().with_commit(9, &[("test/bench.py", "")], &[]);
    let project =
        project.with_commit(8, &[], &["test/bench.py"]).with_commit(7, &[(RULE, text)], &[]);
    assert_eq!(list_findings(project), ["error missing-path test/bench.py"; 2]);
}

#[test]
fn ignores_transient_directory() {
    let mut project = Fixture::default().with_commit(9, &[(RULE, "Drafts are in `specs/`.")], &[]);
    for path in ["specs/a.md", "specs/b.md", "specs/c.md", "specs/d.md"] {
        project = project.with_commit(8, &[(path, "")], &[]).with_commit(8, &[], &[path]);
    }
    assert_eq!(list_findings(project), NO_FINDINGS);
}

#[test]
fn reports_directory_emptied_over_several_commits() {
    let files = [("lib/a.ts", ""), ("lib/b.ts", ""), ("lib/c.ts", ""), ("lib/d.ts", "")];
    let project = Fixture::default().with_commit(9, &files, &[]).with_commit(
        9,
        &[(RULE, "See `lib/`.")],
        &[],
    );
    let project =
        files.iter().fold(project, |project, (path, _)| project.with_commit(8, &[], &[path]));
    assert_eq!(list_findings(project), ["error missing-path lib/"]);
}

#[test]
fn generic_skill_requires_full_path_match() {
    assert_eq!(
        check_harness(&[(SKILL, "Look in `billing/`, then run `npm run typecheck`.")]),
        NO_FINDINGS
    );
    assert_eq!(
        check_harness(&[(SKILL, "Edit `src/api/orders.ts`.")]),
        ["error missing-path src/api/orders.ts"]
    );
}

#[test]
fn linked_document_requires_quoted_full_path() {
    let check_manual =
        |text| check_harness(&[(SKILL, "Read manual.md."), (".claude/skills/a/manual.md", text)]);
    assert_eq!(check_manual("Edit `src/api/orders.ts`."), ["error missing-path src/api/orders.ts"]);
    assert_eq!(check_manual("Beside `src/api/users.ts`, keep your `orders.ts`."), NO_FINDINGS);
    assert_eq!(check_manual("```js\n// src/api/orders.ts\n// app/a.ts\n```"), NO_FINDINGS);
}

#[test]
fn reports_missing_entry_in_list_of_existing_paths() {
    let files = ["a", "auth", "cart", "mail"].map(|name| format!("lib/{name}/index.ts"));
    let files: Vec<_> = files.iter().map(|path| (path.as_str(), "")).collect();
    let check_rule = |text: &str| {
        list_findings(Fixture::default().with_commit(9, &files, &[]).with_commit(
            8,
            &[(RULE, text)],
            &[],
        ))
    };
    let list = "- `a/`\n- `auth/`\n- `cart/`\n- `search/`: the index\n- `mail/`\n";
    let tree =
        "```\nshop/\n└── lib/\n    ├── auth/\n    ├── cart/\n    ├── search/\n    └── mail/\n```";
    assert_eq!(check_rule(list), ["warning missing-path search/"]);
    assert_eq!(check_rule(tree), ["warning missing-path search/"]);
    assert_eq!(check_rule("- `a/`\n- `search/`\n- `orders/`\n"), NO_FINDINGS);
    assert_eq!(check_rule(&list.replace("the index", "planned")), NO_FINDINGS);
}

#[test]
fn suffix_does_not_match_deleted_fixture() {
    let fixture = "tests/fixtures/repo/refs/origin/main";
    let project =
        Fixture::default().with_commit(9, &[(fixture, ""), (RULE, "Tag `origin/main`.")], &[]);
    assert_eq!(list_findings(project.with_commit(8, &[], &[fixture])), NO_FINDINGS);
}

#[test]
fn catch_all_make_target_accepts_arguments() {
    let makefile = ("Makefile", "test:\n\tphpunit $(MAKECMDGOALS)\n%:\n\t@:\n");
    let check_rule =
        |text| list_findings(Fixture::default().with_commit(9, &[makefile, (RULE, text)], &[]));
    assert_eq!(check_rule("Run `make test CartTest`."), NO_FINDINGS);
    assert_eq!(check_rule("Run `make lint`."), ["warning missing-script make lint"]);
}

#[test]
fn checks_guide_only_if_instructions_reference_it() {
    let guide = (".claude/docs/api.md", "Edit `src/api/orders.ts`.");
    assert_eq!(check_harness(&[guide]), NO_FINDINGS);
    assert_eq!(
        check_harness(&[guide, ("CLAUDE.md", "Read `.claude/docs/api.md`.")]),
        ["error missing-path src/api/orders.ts"]
    );
}

#[test]
fn reports_missing_attached_or_bundled_workflow_file() {
    assert_eq!(
        check_harness(&[(".claude/commands/a.md", "Read @src/api/orders.ts first.")]),
        ["error missing-path @src/api/orders.ts"]
    );
    assert_eq!(
        check_harness(&[(SKILL, "Run `scripts/ship.py`.")]),
        ["warning missing-path scripts/ship.py"]
    );
}

#[test]
fn skill_calling_project_scripts_is_project_specific() {
    let makefile = ("Makefile", "db-up:\ndb-down:\ndb-seed:\ndb-dump:\n");
    let skill =
        (SKILL, "```sh\nmake db-up\nmake db-down\nmake db-seed\nmake db-dump\nmake db-load\n```");
    let project = Fixture::default().with_commit(9, &[makefile, skill], &[]);
    assert_eq!(list_findings(project), ["warning missing-script make db-load"]);
}
