//! Each misuse of the macros causes one error, at the span of the offending tokens.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use pretty_assertions::assert_eq;

/// Set for the child process that has trybuild write the compiler's output beside each case.
const CASES_VARIABLE: &str = "SAGA_TYPE_ERROR_CASES";

const TYPE_ERROR_TEST: &str =
    "compile_errors::type_errors_have_our_message_and_the_span_of_the_misuse";

const EFFECT_NOTE: &str = "yield another saga, or `Call(..)` of an `#[effect]` function";
const STATE_NOTE: &str = "a saga names its state with `#[saga(state = Type)]`";

/// The `file:line:column` of every error in `tests/type_errors`, and text that it must contain.
/// The rest of a type error is written by the compiler and changes between releases.
const TYPE_ERRORS: &[(&str, &[&str])] = &[
    ("argument_without_partial_eq.rs:7:20", &["Incomparable", "PartialEq"]),
    (
        "call_of_plain_function.rs:9:18",
        &[
            "`u8` cannot be used in a `Call`",
            "not made by an `#[effect]` function",
            "put `#[effect]` on the function; a saga is yielded without `Call`",
        ],
    ),
    ("missing_call.rs:10:13", &["`one` is not an effect", "a saga cannot yield this", EFFECT_NOTE]),
    ("not_an_effect.rs:5:13", &["`&str` is not an effect", EFFECT_NOTE]),
    ("wrong_state.rs:8:13", &["State<Other>`, but the state here is `Counter`", STATE_NOTE]),
    ("wrong_state.rs:13:13", &["State<Counter>`, but the state here is", "NoState`", STATE_NOTE]),
    ("wrong_state.rs:18:13", &["State<Counter>`, but the state here is `Other`", STATE_NOTE]),
];

#[test]
fn macro_errors_match_the_recorded_output() {
    trybuild::TestCases::new().compile_fail("tests/misuse/*.rs");
}

#[test]
fn type_errors_have_our_message_and_the_span_of_the_misuse() {
    if let Some(pattern) = env::var_os(CASES_VARIABLE) {
        return trybuild::TestCases::new().compile_fail(pattern);
    }
    let output = compile_type_error_cases();
    let errors: Vec<&str> = output.split("error[").skip(1).collect();
    let locations: Vec<&str> = errors.iter().map(|error| parse_location(error)).collect();
    assert_eq!(locations, TYPE_ERRORS.iter().map(|(location, _)| *location).collect::<Vec<_>>());
    for (error, (_, fragments)) in errors.iter().zip(TYPE_ERRORS) {
        for fragment in *fragments {
            assert!(error.contains(fragment), "expected {fragment:?} in:\n{error}");
        }
    }
}

/// The compiler's output for all cases, in order of file name. trybuild can only compare whole
/// outputs, so a child process runs it in overwrite mode on copies of the cases.
fn compile_type_error_cases() -> String {
    let directory = tempfile::tempdir().unwrap();
    let mut copies = Vec::new();
    for entry in Path::new("tests/type_errors").read_dir().unwrap().map(Result::unwrap) {
        let copy = directory.path().join(entry.file_name());
        fs::copy(entry.path(), &copy).unwrap();
        copies.push(copy);
    }
    copies.sort();
    let child = Command::new(env::current_exe().unwrap())
        .args(["--exact", TYPE_ERROR_TEST])
        .env("TRYBUILD", "overwrite")
        .env(CASES_VARIABLE, directory.path().join("*.rs"))
        .output()
        .unwrap();
    assert!(child.status.success(), "{}", String::from_utf8_lossy(&child.stderr));
    copies.iter().map(|copy| fs::read_to_string(copy.with_extension("stderr")).unwrap()).collect()
}

fn parse_location(error: &str) -> &str {
    let line = error.lines().find(|line| line.contains("-->")).unwrap();
    line.rsplit('/').next().unwrap()
}
