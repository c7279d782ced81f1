use pretty_assertions::assert_eq;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

fn create_context() -> ShellContext {
    ShellContext { dir: Some("/p".into()), home: Some("/home/me".into()), root: Some("/p".into()) }
}

/// Formats the commands of `source` other than wrappers, with `|` between their words.
#[track_caller]
fn format_commands(source: &str) -> Vec<String> {
    let commands = parse_commands(source, &create_context()).unwrap();
    let leaves = commands.iter().filter(|command| !command.is_wrapper && !command.words.is_empty());
    leaves.map(|command| Word::join(&command.words, "|").text.into()).collect()
}

#[track_caller]
fn parse_last_command(source: &str) -> Command {
    parse_commands(source, &create_context()).unwrap().pop().unwrap()
}

#[test]
fn removes_quotes_and_comments() {
    assert_eq!(
        format_commands(r#"a 'b c' "d\"e" f\ g $'h\n' "" i#j # k"#),
        ["a|b c|d\"e|f g|h\n||i#j"]
    );
}

#[test]
fn lists_every_branch_of_compound_commands() {
    let source = "if a; then b; elif c; then d; else e; fi; while f; do g; done\n\
                  case $(h) in (x|y) i;; *) j; esac; k() { l; }; [[ -n $(m) && a < b ]]; ((n << 1))\n\
                  for ((i = 0; i < 2; i++)); do o; done; ( (p) ); ((q); r); time { s; } |& t";
    assert_eq!(format_commands(source).concat(), "abcdefghijlmopqrst");
}

#[test]
fn does_not_expand_quoted_heredoc() {
    let source = "git commit -m \"$(cat <<'EOF'\n1) didn't `run` \"$(this)\nEOF\n)\"";
    assert_eq!(format_commands(source), ["cat", "git|commit|-m|1) didn't `run` \"$(this)"]);
}

#[test]
fn lists_substitutions_in_unquoted_heredoc() {
    assert_eq!(format_commands("cat <<-EOF > f; b\n\t$(a) it's\n\tEOF\nc"), ["a", "cat", "b", "c"]);
}

#[test]
fn ignores_crlf_and_byte_order_mark() {
    assert_eq!(format_commands("\u{feff}a \\\r\n b\r\nsh <<E\r\nc\r\nE\r\nd"), ["a|b", "c", "d"]);
}

#[test]
fn expands_variables_braces_and_tilde() {
    assert_eq!(
        format_commands("x='1 2'; y=(3 4); a $x \"$x\" \"${y[@]}\" ${z:-5} $z ~/{b,c} '~'"),
        ["a|1|2|1 2|3|4|5|${z}|/home/me/b|/home/me/c|~"]
    );
}

#[test]
fn unrolls_for_loop() {
    assert_eq!(format_commands("for f in a b; do rm $f; done"), ["rm|a", "rm|b"]);
}

#[test]
fn tracks_working_directory_per_subshell() {
    let get_dir = |source| parse_last_command(source).dir.map(|dir| dir.display().to_string());
    assert_eq!(get_dir("cd a/../b && cd c; x").as_deref(), Some("/p/b/c"));
    assert_eq!(get_dir("(cd a); cd b | y; x").as_deref(), Some("/p"));
    assert_eq!(get_dir("pushd a; cd b; pushd c; popd; popd; x").as_deref(), Some("/p"));
    assert_eq!(get_dir("cd a; cd -; x").as_deref(), Some("/p"));
    assert_eq!(get_dir("cd /; cd \"$(git rev-parse --show-toplevel)\"; x").as_deref(), Some("/p"));
    assert_eq!(get_dir("cd $SOMEWHERE; x"), None);
}

#[test]
fn lists_commands_launched_by_wrappers() {
    for source in [
        "sudo -u me env A=1 timeout -s KILL 5 nice -n 3 a b",
        "bash -euo pipefail -c 'a \"$1\"' _ b",
        "sh <<'EOF'\na b\nEOF",
        "echo 'a b' | sh",
        "echo b | xargs -n1 a",
        "echo b | xargs -I% sh -c 'a %'",
        "docker compose -f x.yml exec -T -u root web a b",
        "kubectl -n x exec pod -c app -- a b",
        "ssh -p 22 host 'a b'",
        "uv run --with x a b",
        "eval 'a' b",
        "bash <(echo a b)",
        "docker run --entrypoint a image b",
        "git -c alias.x='!a' x b",
        "vagrant ssh -c 'a b'",
        "cat > run.sh <<'EOF'\na $1\nEOF\nbash run.sh b",
        "python3 -c 'import subprocess; subprocess.run([\"a\", \"b\"])'",
    ] {
        assert_eq!(format_commands(source).last().map(String::as_str), Some("a|b"), "{source}");
    }
}

#[test]
fn skips_tool_launchers_and_script_runtimes() {
    for (line, after_launchers, after_interpreters) in [
        ("python3.12 -W error -m coverage run -m pytest -q", "pytest -q", "pytest -q"),
        ("${BIN}c8 --reporter text node a.js", "node a.js", "a.js"),
        ("deno run -A a.ts", "deno run -A a.ts", "a.ts"),
        ("go test", "go test", "go test"),
        ("php -d", "", ""),
    ] {
        let words: Vec<_> = line.split(' ').collect();
        assert_eq!(skip_tool_launchers(&words).join(" "), after_launchers);
        assert_eq!(skip_interpreters(&words).join(" "), after_interpreters);
    }
}

#[test]
fn environment_contains_only_exported_variables() {
    let command = parse_last_command("A=1; export B=2 C=3; unset C; D=4 true; E=5 env F=6 x");
    let names: Vec<_> = command.iter_env().map(|(name, _)| name).collect();
    assert_eq!(names, ["B", "E", "F"]);
}

#[test]
fn records_prerequisite_command_index() {
    assert_eq!(parse_last_command("a && x").prerequisite, Some(0));
    assert_eq!(parse_last_command("if a; then b; x; fi").prerequisite, Some(0));
    for source in ["a; x", "a || x", "! a && x", "b || a && x"] {
        assert_eq!(parse_last_command(source).prerequisite, None, "{source}");
    }
}

#[test]
fn applies_errexit_only_in_new_shell_and_pipefail_in_any_shell() {
    let get_prerequisite = |source| {
        let commands = parse_commands(source, &create_context()).unwrap();
        commands.last().unwrap().prerequisite.map(|index| commands[index].to_command_line())
    };
    for source in [
        "bash -ec 'a; x'",
        "sh <<E\nset -o errexit\na\nx\nE",
        "bash -euo pipefail -c 'a | b; x'",
        "set -o pipefail; a | b && x",
    ] {
        assert_eq!(get_prerequisite(source).as_deref(), Some("a"), "{source}");
    }
    for source in [
        "set -e; a; x",
        "(set -e; a; x)",
        "a | b && x",
        "bash -ec 'set +e; a; x'",
        "bash -ec 'a || true; x'",
        "bash -ec 'a && b; x'",
        "bash -ec 'b && a; x'",
        "bash -ec '! a; x'",
        "bash -ec 'a & x'",
        "bash -ec 'if a; x; then y=1; fi'",
        "bash -ec 'sh -c \"a; x\"'",
    ] {
        assert_ne!(get_prerequisite(source).as_deref(), Some("a"), "{source}");
    }
}

#[test]
fn inlines_function_calls_with_their_arguments() {
    assert_eq!(
        format_commands("f() { shift; \"$@\"; }; f 3 a b"),
        ["shift", "${@}", "shift", "a|b"]
    );
    assert_eq!(format_commands("f() { f $1; }; f a"), ["f|${1}", "f|a"]);
}

#[test]
fn restores_variables_after_subshell() {
    assert_eq!(format_commands("a=1; (a=2; b=3; (a=4); x $a); x $a $b"), ["x|2", "x|1|${b}"]);
}

#[test]
fn append_assignment_preserves_previous_value() {
    assert_eq!(
        format_commands("a=(1); a+=(2); b=3; b+=' 4'; c+=5; x \"${a[@]}\" $b $c"),
        ["x|1|2|3|4|5"]
    );
}

#[test]
fn rejects_invalid_syntax() {
    for source in ["a 'b", "a \"b", "a $(b", "if a; then b", "a )", "a >", "; ;", "a b(c)"] {
        assert!(
            matches!(parse_commands(source, &create_context()), Err(ParseError::Syntax(_))),
            "{source}"
        );
    }
}

#[test]
fn rejects_nesting_only_above_max_depth() {
    for (open, close) in [
        ("( ", " )"),
        ("{ ", "; }"),
        ("a \"$(", ")\""),
        ("a <(", ")"),
        ("a ${b:-", "}"),
        ("a ${b[", "]}"),
        ("if a; then ", "; fi"),
        ("case a in a) ", ";; esac"),
        ("for i in 1 2 3; do ", "; done"),
        ("f() ", ""),
        ("sudo ", ""),
        ("eval ", ""),
    ] {
        let parse_nested = |depth| {
            parse_commands(&[open.repeat(depth), close.repeat(depth)].join("x"), &create_context())
        };
        assert_eq!(parse_nested(MAX_DEPTH).err(), None, "{open}");
        assert_eq!(parse_nested(MAX_DEPTH + 1).err(), Some(ParseError::TooDeep), "{open}");
        let error = parse_nested(5_000).err();
        assert!(matches!(error, Some(ParseError::TooDeep | ParseError::TooMuchExpansion)));
    }
}

#[test]
fn rejects_length_only_above_max_length() {
    assert_eq!(
        parse_commands(&"a".repeat(MAX_LENGTH), &create_context()).map(|commands| commands.len()),
        Ok(1)
    );
    assert_eq!(
        parse_commands(&"a".repeat(MAX_LENGTH + 1), &create_context()),
        Err(ParseError::TooLong)
    );
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn quoted_words_round_trip(words in prop::collection::vec("[^\0]{0,12}", 0..5)) {
        let quoted = shlex::try_join(words.iter().map(String::as_str)).unwrap();
        let command = parse_last_command(&format!("x {quoted}"));
        prop_assert_eq!(command.args().iter().map(|word| word.text.to_string()).collect::<Vec<_>>(), words);
    }
}
