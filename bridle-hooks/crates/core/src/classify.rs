//! Classifies a path without reading the file: language, test, fixture, vendored or generated.

use crate::path::split_path;

/// The language of a `.h` file, which may be C or C++.
pub const HEADER_LANGUAGE: &str = "C/C++";

/// The language of a source file, by its extension.
pub fn detect_language(path: &str) -> Option<&'static str> {
    Some(match path.rsplit_once('.')?.1 {
        "rs" => "Rust",
        "ts" | "tsx" | "mts" | "cts" => "TypeScript",
        "js" | "jsx" | "mjs" | "cjs" => "JavaScript",
        "vue" => "Vue",
        "svelte" => "Svelte",
        "py" | "pyi" => "Python",
        "go" => "Go",
        "rb" => "Ruby",
        "php" => "PHP",
        "java" => "Java",
        "kt" => "Kotlin",
        "scala" => "Scala",
        "groovy" => "Groovy",
        "cs" => "C#",
        "fs" => "F#",
        "ex" | "exs" => "Elixir",
        "erl" => "Erlang",
        "cc" | "cpp" | "cxx" | "hpp" | "hh" => "C++",
        "c" => "C",
        "h" => HEADER_LANGUAGE,
        "swift" => "Swift",
        "dart" => "Dart",
        "zig" => "Zig",
        "hs" => "Haskell",
        "lua" => "Lua",
        "sh" | "bash" | "bats" => "Shell",
        _ => return None,
    })
}

/// Whether a directory called `name` contains third-party code.
pub fn is_vendored_directory(name: &str) -> bool {
    matches!(name, "vendor" | "node_modules" | "third_party" | "third-party")
}

/// Whether a directory called `name` contains test fixtures.
pub fn is_fixture_directory(name: &str) -> bool {
    matches!(name, "fixtures" | "__fixtures__" | "testdata")
}

/// Whether a directory called `name` contains build output or generated code.
pub fn is_generated_directory(name: &str) -> bool {
    matches!(name, "dist" | "build" | "out" | "target" | "coverage" | "generated")
}

/// Whether a directory called `name` contains tests.
pub fn is_test_directory(name: &str) -> bool {
    matches!(
        name,
        "test"
            | "tests"
            | "Tests"
            | "UnitTests"
            | "IntegrationTests"
            | "spec"
            | "specs"
            | "__tests__"
            | "e2e"
            | "E2E"
    ) || [".Tests", ".Test", ".UnitTests", ".IntegrationTests", ".Specs"]
        .iter()
        .any(|suffix| name.ends_with(suffix))
}

/// The convention that identifies a test file.
pub enum TestConvention<'a> {
    /// The file is under this directory.
    Directory(&'a str),
    /// The file name matches this glob.
    FileName(String),
}

/// The convention that identifies `path` as a test file, if any.
pub fn find_test_convention(path: &str) -> Option<TestConvention<'_>> {
    let language = detect_language(path)?;
    let (dir, name) = split_path(path);
    let mut end = 0;
    for component in dir.split('/') {
        end += component.len() + 1;
        // Under a JVM project's `src/main`, a directory called `spec` or `test` is a package.
        if dir[..end - 1].ends_with("src/main")
            && matches!(language, "Java" | "Kotlin" | "Scala" | "Groovy")
        {
            return None;
        }
        // Gradle source sets have names such as `jvmTest` and `integrationTest`.
        let is_source_set =
            component.ends_with("Test") && split_path(&dir[..end - 1]).0.ends_with("src");
        if is_test_directory(component) || is_source_set {
            return Some(TestConvention::Directory(&dir[..end - 1]));
        }
    }
    let (stem, extension) = name.rsplit_once('.')?;
    let glob = match [".test", ".spec", "_test", "_spec", "-test", "_tests"]
        .iter()
        .find(|suffix| stem.ends_with(**suffix))
        // In other languages, a `_spec` suffix usually names code that implements a specification.
        .filter(|suffix| {
            **suffix != "_spec" || matches!(language, "Ruby" | "Lua" | "JavaScript" | "TypeScript")
        }) {
        Some(suffix) => format!("*{suffix}.{extension}"),
        None if stem.ends_with("Test") && extension == "php" => "*Test.php".to_owned(),
        None if stem.starts_with("test_") && extension == "py" => "test_*.py".to_owned(),
        None if stem == "tests" || (stem == "test" && dir.is_empty()) => name.to_owned(),
        None => return None,
    };
    Some(TestConvention::FileName(glob))
}

/// Whether `path` is a test source file.
pub fn is_test(path: &str) -> bool {
    find_test_convention(path).is_some()
}
