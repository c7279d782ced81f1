use pretty_assertions::assert_eq;
use proptest::prelude::*;

use super::*;

fn extract_names(text: &str, is_selected: fn(&MentionKind) -> bool) -> Vec<String> {
    let all = extract_mentions(&Document::new("CLAUDE.md", text));
    all.into_iter()
        .filter(|mention| is_selected(&mention.kind))
        .map(|mention| mention.name)
        .collect()
}

fn extract_paths(text: &str) -> Vec<String> {
    extract_names(text, |kind| matches!(kind, MentionKind::Path | MentionKind::AmbiguousPath))
}

fn extract_scripts(text: &str) -> Vec<String> {
    extract_names(text, |kind| matches!(kind, MentionKind::Script(_)))
}

#[test]
fn strips_line_number_anchor_and_punctuation_from_path() {
    let text =
        "See `src/a.ts:12`, [b](docs/b%20c.md#top) and (lib/d_e_f.rb). Run `./bin/go --fast`.";
    assert_eq!(extract_paths(text), ["src/a.ts", "docs/b c.md", "lib/d_e_f.rb", "bin/go"]);
}

#[test]
fn preserves_brackets_in_path_components() {
    assert_eq!(extract_paths("`app/(shop)/[id]/page.tsx`"), ["app/(shop)/[id]/page.tsx"]);
}

#[test]
fn glob_or_placeholder_yields_parent_directory() {
    assert_eq!(
        extract_paths("`src/api/**/*.ts`, `docs/<slug>.md` and `*.ts`"),
        ["src/api", "docs"]
    );
}

#[test]
fn ignores_urls_comments_and_frontmatter() {
    let text = "---\nnote: a/b.ts\n---\n`https://a.io/b.js` [c](mailto:c@d.io) `~/e/f.md`\n\n<!-- `g/h.ts` -->\n";
    assert_eq!(extract_paths(text), [""; 0]);
}

#[test]
fn scans_code_spans_inside_html_tags() {
    assert_eq!(extract_paths("<rules>\nUse `src/a.ts`.\n</rules>\n"), ["src/a.ts"]);
}

#[test]
fn directory_tree_yields_full_paths() {
    let text = "```\nsrc/\n├── api/      # routes\n│   └── user.ts\n└── main.ts\n```\n";
    assert_eq!(extract_paths(text), ["src", "src/api", "src/api/user.ts", "src/main.ts"]);
}

#[test]
fn parses_scripts_with_flags_chains_and_comments() {
    let text = "```sh\n$ CI=1 pnpm --filter web test:unit && make -j 4 lint docs # just kidding\njust deploy prod\n```";
    assert_eq!(extract_scripts(text), ["test:unit", "lint", "docs", "deploy"]);
}

#[test]
fn ignores_package_manager_subcommands() {
    assert_eq!(
        extract_scripts(
            "`pnpm rebuild` `npm outdated` `pnpm exec vitest run` `bun build` `npm run <name>`"
        ),
        [""; 0]
    );
}

#[test]
fn symbol_requires_identifier_syntax() {
    let text = "`parse()` `UserCard` `<Modal />` `api.get_user(id)` `error` `main.rs` `Some words`";
    assert_eq!(
        extract_names(text, |kind| *kind == MentionKind::Symbol),
        ["parse", "UserCard", "Modal", "get_user"]
    );
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(8),
        cases: 2000,
        ..ProptestConfig::default()
    })]

    #[test]
    fn mention_spans_are_valid_for_arbitrary_text(
        text in "(`|```|\n|\r\n| |/|\\.|é|a|B_c|\\[|\\]|\\(|\\)|<|>|├─|make |npm run |@|\\*|:|\\.ts){0,40}"
    ) {
        for mention in extract_mentions(&Document::new("CLAUDE.md", text.as_str())) {
            prop_assert!(text.get(mention.span).is_some() && text.get(mention.reference_span).is_some());
        }
    }
}
