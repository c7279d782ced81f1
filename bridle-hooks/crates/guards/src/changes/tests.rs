use std::path::PathBuf;

use bridle_core::project::Project;
use pretty_assertions::assert_eq;

use super::*;
use crate::{GuardContext, PathLookup, ResolvedPath};

fn format_changed_paths(context: &GuardContext, line: &str) -> String {
    let commands = bridle_shell::parse_commands(line, &context.to_shell_context()).unwrap();
    let resolve_paths = |command| {
        list_changes(command).into_iter().flat_map(move |it| it.resolve_paths(command, context))
    };
    let format_path = |path: PathBuf| match context.strip_project_root(&path) {
        Some("") => ".".to_owned(),
        relative => relative.map_or(path.display().to_string(), str::to_owned),
    };
    commands.iter().flat_map(resolve_paths).map(format_path).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_changes(cases: &[(&str, &str)]) {
    let context = GuardContext::new(Project::from_root("/p"), None);
    for (line, expected) in cases {
        assert_eq!(format_changed_paths(&context, line), *expected, "{line}");
    }
}

#[test]
fn lists_targets_of_file_utilities() {
    assert_changes(&[
        ("mkdir -p -m 700 a/{b,c}; install -d d", "a/b a/c d"),
        ("cp a b c; mv d e/; ln -s ../f", "c/a c/b d e/d f"),
        ("chmod +x a; chown -R me: b", "a b"),
        ("rsync -av --exclude x a/ b/; rsync -n a c; scp -i key a host:d; scp host:e f", "b f"),
        ("awk -i inplace 1 a; awk 1 b; yq -i .x c; ruby -pi -e x d; sort -o e f", "a c d e"),
        ("patch a < x; patch --dry-run b; patch -p1 <<E\n--- a/c\n+++ b/c\nE", "a c"),
    ]);
}

#[test]
fn lists_output_paths_of_archivers_and_downloaders() {
    assert_changes(&[
        ("tar czf a.tgz src; tar -xf a.tgz -C b; tar xf a.tgz; tar tf a.tgz", "a.tgz b ."),
        ("unzip -q x.zip -d a; unzip -l x.zip; zip -r b.zip src; gzip c; gzip -c d", "a b.zip c"),
        ("curl -sSLo a https://example.com; curl -O https://example.com/b", "a b"),
        ("wget -qO- https://example.com; wget -P a https://example.com", "a"),
    ]);
}

#[test]
fn lists_formatter_operands_except_in_check_mode() {
    assert_changes(&[
        ("npx prettier --config x --write a; prettier --check b; eslint --fix c; eslint d", "a c"),
        ("ruff format a; ruff check b; ruff format --check c; black -l 99 d", "a d"),
    ]);
}

#[test]
fn resolves_git_paths_against_its_working_directory() {
    assert_changes(&[
        ("git -C a rm b; git -C a -C c mv d e", "a/b a/c/d a/c/e"),
        ("git -C $SOMEWHERE rm a; git rm --cached b; git rm -n c", ""),
        ("git restore a; git restore --staged b; git checkout main -- c; git checkout main", "a c"),
        (
            "git clone --depth 1 url a; git worktree add -b topic ../b; git archive -o c HEAD",
            "a /b c",
        ),
    ]);
}

#[test]
fn lists_only_literal_paths_in_inline_code() {
    assert_changes(&[
        ("python3 -c \"p='a'; open(p,'w').write(open('b').read())\"", "a"),
        ("python3 -c \"os.makedirs('a'); Path('b').unlink(); shutil.move('c', 'd')\"", "a b c d"),
        ("python3 -c \"open(folder + '/a', 'w'); names.remove('b'); rmtree(folder + '/c')\"", ""),
        ("node -e \"fs.writeFileSync('a', text); fs.writeFileSync(out, 'text')\"", "a"),
    ]);
}

#[test]
fn ignores_mkdir_of_existing_directory() {
    let mut context = GuardContext::new(Project::from_root("/p"), None);
    let lookup = PathLookup { path: "/p/a".into(), is_glob: false };
    context
        .resolved_paths
        .insert(lookup, vec![ResolvedPath { canonical: "/p/a".into(), exists: true }]);
    assert_eq!(format_changed_paths(&context, "mkdir -p a b"), "b");
}
