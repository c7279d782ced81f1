//! C and C++, with CMake.

use std::collections::BTreeSet;

use super::default_command::{DefaultCommand, Evidence};
use crate::ci::Ci;
use crate::shell_text::is_identifier;
use crate::snapshot::Dir;
use crate::tools::Role::{Test, Typecheck};

const CMAKE_LISTS: &str = "CMakeLists.txt test/CMakeLists.txt tests/CMakeLists.txt";

pub(super) fn list_default_commands(dir: &Dir, ci: &Ci) -> Vec<DefaultCommand> {
    let evidence = ["enable_testing", "ENABLE_TESTING", "CTest", "add_test"]
        .iter()
        .find_map(|marker| dir.find_containing(CMAKE_LISTS, marker));
    let flags = format_test_flags(dir.get_text("CMakeLists.txt"));
    let build = format!("cmake -B build{flags} && cmake --build build");
    // By default, ctest exits 0 when no test was built.
    let command = format!("{build} && ctest --test-dir build --output-on-failure --no-tests=error");
    // The test command already builds the project, so a separate build check is redundant.
    let has_tests =
        evidence.is_some() || ci.list_runs().any(|ci_run| ci_run.run.tool.name == "ctest");
    let build_evidence = if has_tests { Evidence::Absent } else { Evidence::Toolchain };
    vec![
        DefaultCommand::from_literal(Typecheck, build, build_evidence),
        DefaultCommand { tool: "ctest", ..DefaultCommand::from_literal(Test, command, evidence) },
    ]
}

/// An `option` or a `cmake_dependent_option`.
struct CmakeOption<'a> {
    name: &'a str,
    is_off: bool,
    /// The semicolon-separated options that this option depends on.
    dependencies: &'a str,
}

impl<'a> CmakeOption<'a> {
    fn parse(arguments: &'a str) -> Option<Self> {
        let name = arguments.split_whitespace().next().filter(|name| is_identifier(name))?;
        let mut after_help = arguments.splitn(3, '"').nth(2)?.split(')').next()?.split_whitespace();
        let is_off = after_help.next().is_none_or(|default| default.eq_ignore_ascii_case("off"));
        Some(Self {
            name,
            is_off,
            dependencies: after_help.next().unwrap_or_default().trim_matches('"'),
        })
    }

    /// Whether this is the main test option: `X_TESTS` or `X_BUILD_TESTS`, but not `X_CUDA_TESTS`.
    fn is_for_tests(&self) -> bool {
        let upper = self.name.to_uppercase().replace('_', "");
        let subject =
            ["TESTING", "TESTS", "TEST"].iter().find_map(|suffix| upper.strip_suffix(suffix));
        subject.is_some_and(|subject| {
            ["BUILD", "ENABLE", "WITH", "UNIT"].iter().any(|verb| subject.ends_with(verb))
                || self.name.matches('_').count() == 1
        })
    }
}

/// The `-D` flags for the options that must be enabled to build the tests.
fn format_test_flags(cmake_lists: &str) -> String {
    let options: Vec<_> =
        cmake_lists.split("option(").skip(1).filter_map(CmakeOption::parse).collect();
    let test_option = options
        .iter()
        .filter(|option| option.is_for_tests())
        .min_by_key(|option| option.name.len());
    let is_needed = |name: &str| {
        test_option.is_some_and(|option| {
            option.dependencies.split(';').chain([option.name]).any(|required| required == name)
        })
    };
    let disabled = options.iter().filter(|option| option.is_off && is_needed(option.name));
    let flags: BTreeSet<_> = disabled.map(|option| format!(" -D{}=ON", option.name)).collect();
    flags.into_iter().collect()
}
