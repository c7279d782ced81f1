//! Java and Kotlin, with Maven or Gradle.

use super::default_command::{DefaultCommand, Evidence};
use crate::ci::{Ci, CiRun};
use crate::snapshot::Dir;
use crate::tools::Role::*;

/// Lint plugins, each with the goal that checks without modifying files.
const MAVEN_LINTERS: &[(&str, &str)] = &[
    ("spotless-maven-plugin", "spotless:check"),
    ("spring-javaformat-maven-plugin", "spring-javaformat:validate"),
    ("maven-checkstyle-plugin", "checkstyle:check"),
    ("ktlint-maven-plugin", "ktlint:check"),
];

const GRADLE_LINTERS: &[(&str, &str)] = &[
    ("spotless", "spotlessCheck"),
    ("detekt", "detekt"),
    ("kotlinter", "lintKotlin"),
    ("ktlint", "ktlintCheck"),
    ("checkstyle", "checkstyleMain"),
];

const GRADLE_BUILD_FILES: &str =
    "build.gradle.kts build.gradle app/build.gradle.kts app/build.gradle gradle/libs.versions.toml";

pub(super) fn list_maven_commands(dir: &Dir, ci: &Ci) -> Vec<DefaultCommand> {
    let mvn = if dir.has_file("mvnw") { "./mvnw" } else { "mvn" };
    let lint = MAVEN_LINTERS.iter().map(|(plugin, goal)| {
        DefaultCommand::from_literal(
            Lint,
            format!("{mvn} {goal}"),
            dir.find_containing("pom.xml", plugin),
        )
    });
    // Modules may need each other's packaged jars, which `test` does not build.
    let runs_verify = dir.get_text("pom.xml").contains("<module>")
        && ci.find_runs(&dir.path, "mvn").any(|CiRun { run, .. }| {
            !run.is_partial && run.args.iter().any(|goal| goal == "verify")
        });
    let goal = if runs_verify { "verify" } else { "test" };
    let goals = [(Typecheck, "compile"), (Test, goal)];
    lint.chain(goals.map(|(role, goal)| {
        DefaultCommand::from_literal(role, format!("{mvn} {goal}"), Evidence::Toolchain)
    }))
    .collect()
}

pub(super) fn list_gradle_commands(dir: &Dir) -> Vec<DefaultCommand> {
    let gradle = if dir.has_file("gradlew") { "./gradlew" } else { "gradle" };
    let build_task = |role, task: &str, evidence: Evidence| {
        DefaultCommand::from_literal(role, format!("{gradle} {task}"), evidence)
    };
    let mut defaults: Vec<_> = GRADLE_LINTERS
        .iter()
        .map(|(plugin, name)| {
            build_task(Lint, name, dir.find_containing(GRADLE_BUILD_FILES, plugin).into())
        })
        .collect();
    if dir.list_files().any(|path| path.contains("src/commonMain/")) {
        // Kotlin Multiplatform has no `test` or `classes` task.
        defaults.push(build_task(Test, "check", Evidence::Toolchain));
        return defaults;
    }
    match dir.list_files().find(|path| path.ends_with("src/main/AndroidManifest.xml")) {
        Some(_) => defaults.push(build_task(Lint, "lint", Evidence::Toolchain)),
        None => defaults.push(build_task(Typecheck, "classes", Evidence::Toolchain)),
    }
    defaults.push(build_task(Test, "test", Evidence::Toolchain));
    defaults
}
