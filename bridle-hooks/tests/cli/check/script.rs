//! A multi-line `run` fails at its first failing line, and otherwise behaves as a plain script.

use std::fs;

use pretty_assertions::assert_eq;

use super::create_project;

/// Scripts and their expected output. The test appends a line that prints `end` to each script.
const CASES: &[(&str, &str)] = &[
    ("false", ""),
    ("false && echo a", ""),
    ("true && false && echo a # comment", ""),
    ("! true", ""),
    ("false || ! true", ""),
    ("false | cat", ""),
    ("echo a | false | cat # comment", ""),
    ("false |\n  cat && echo a", ""),
    ("false | cat || exit 1", ""),
    ("! { echo a; false; } | grep -q a", ""),
    ("if true; then\n  false && echo a\n  echo b\nfi", ""),
    ("for x in 1 2; do\n  echo $x\n  false | cat\ndone", "1\n"),
    ("f() {\n  false && echo a\n  echo b\n}\nf", ""),
    ("(cd api && false && echo a; echo b)", ""),
    ("cat <<EOF && false && true\na\nEOF", "a\n"),
    ("{ echo a; false; } | grep -q a && exit 1", ""),
    ("if { echo a; false; } | grep -q a; then exit 1; fi", ""),
    ("true && echo a\n! false\necho b | cat", "a\nb\nend\n"),
    ("false || echo a\nfalse && true || echo b\nfalse | cat || echo c", "a\nb\nc\nend\n"),
    ("if false && true\nthen echo a\nelif ! true; then echo b\nelse echo c\nfi", "c\nend\n"),
    ("for x in 1 2; do\n  [ $x = 1 ] && continue\n  echo $x\ndone", "2\nend\n"),
    ("grep -q two api/a.py && { echo a; exit 1; }", "end\n"),
    ("seq 2 | while read x; do\n  echo $x | cat\ndone", "1\n2\nend\n"),
    ("case a in\n  a) true && echo a ;; # comment\n  b|c) false\nesac", "a\nend\n"),
    ("cat <<'EOF' | cat\nfalse && a | b # c\nEOF", "false && a | b # c\nend\n"),
    ("echo a \\\n  b &&\n  echo 'c\n! d' $#", "a b\nc\n! d 0\nend\n"),
    ("cd api\nx=$(false | cat)1\ncat a.py && echo $x", "one\n1\nend\n"),
    ("seq 1000000 | head -n 1", "1\nend\n"),
    ("set +e\n(exit 3) && true\necho $?", "3\nend\n"),
    ("f() {\n  false && true\n}\nif f; then echo a; fi", "end\n"),
    ("false && true &\nwait", "end\n"),
];

#[test]
fn a_script_stops_at_its_first_failing_line_in_sh_and_in_bash() {
    let scripts: Vec<_> = CASES.iter().map(|(script, _)| format!("{script}\necho end")).collect();
    let checks: Vec<_> = scripts.iter().map(|script| ("lint", &**script, "")).collect();
    let project = create_project(&checks);
    for shell in ["sh", "bash"] {
        if shell == "bash" {
            project.mock_program("sh.new", r#"exec bash --posix "$@""#);
            fs::rename(
                project.get_external_path("bin/sh.new"),
                project.get_external_path("bin/sh"),
            )
            .unwrap();
        }
        let report = project.run_bridle(&["check", "--json"]).assert_exit_code(1).parse_json();
        let mut mismatches = Vec::new();
        for (index, &(script, expected_output)) in CASES.iter().enumerate() {
            let result = &report["checks"][index];
            let output = fs::read_to_string(result["log"].as_str().unwrap()).unwrap();
            let expected_status =
                if expected_output.ends_with("end\n") { "passed" } else { "failed" };
            if output != expected_output || result["status"] != expected_status {
                mismatches.push((script, result["status"].clone(), output));
            }
        }
        assert_eq!(mismatches, [], "{shell}");
    }
}
