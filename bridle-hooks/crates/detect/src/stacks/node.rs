//! JavaScript and TypeScript, with npm, pnpm, yarn or bun.

use bridle_core::classify::{detect_language, is_test};

use super::default_command::DefaultCommand;
use crate::members::WorkspaceMembers;
use crate::recipes::Runner;
use crate::shell_text::join_quoted;
use crate::snapshot::Dir;
use crate::tools::Role::*;

const MAX_CHAINED_COMMANDS: usize = 6;

const LOCK_FILES: &[(&str, &str)] = &[
    ("pnpm", "pnpm-lock.yaml pnpm-workspace.yaml"),
    ("bun", "bun.lock bun.lockb"),
    ("yarn", "yarn.lock .yarnrc.yml"),
    ("npm", "package-lock.json"),
    ("bun", "bunfig.toml"),
];

pub(crate) fn detect_manager(dir: &Dir) -> &'static str {
    let find_manager = |dir: Dir| {
        let declared = dir.get_document("package.json")["packageManager"]
            .as_str()
            .and_then(|pin| pin.split('@').next());
        let declared = LOCK_FILES.iter().find(|(manager, _)| Some(*manager) == declared);
        declared
            .or_else(|| LOCK_FILES.iter().find(|(_, locks)| dir.find_file(locks).is_some()))
            .map(|(manager, _)| *manager)
    };
    dir.list_ancestors().find_map(find_manager).unwrap_or("npm")
}

/// The command that runs one script, with extra flags.
pub(crate) fn format_run_command(dir: &Dir, script: &str, flags: &str) -> String {
    let (manager, name) = (detect_manager(dir), join_quoted(&[script]));
    // `bun test` and `yarn check` are built-in commands, which take precedence over scripts.
    let is_short =
        (script == "test" && manager != "bun") || (manager == "yarn" && script != "check");
    let separator = if manager == "npm" && !flags.is_empty() { " --" } else { "" };
    format!("{manager}{} {name}{separator} {flags}", if is_short { "" } else { " run" })
        .trim_end()
        .to_owned()
}

/// The command that runs `script` in each workspace member that defines it.
pub(crate) fn format_workspace_command(dir: &Dir, script: &str) -> Option<String> {
    let name = join_quoted(&[script]);
    match detect_manager(dir) {
        _ if dir.has_file("nx.json") => {
            Some(format!("{}nx run-many -t {name}", get_exec_prefix(dir)))
        }
        "pnpm" => Some(format!("pnpm -r run {name}")),
        "npm" => Some(format!("npm run {name} --workspaces --if-present")),
        "bun" => Some(format!("bun run --filter '*' {name}")),
        _ if dir.has_file(".yarnrc.yml") => Some(format!("yarn workspaces foreach -A run {name}")),
        // Yarn 1's `workspaces run` fails at the first member that lacks the script.
        _ => {
            let manifests = WorkspaceMembers::from_root(dir)
                .list_directories(Runner::Package)
                .into_iter()
                .map(|member| dir.snapshot.get_directory(&member).get_document("package.json"));
            let defining = manifests.filter(|manifest| manifest["scripts"].get(script).is_some());
            let calls: Option<Vec<_>> = defining
                .map(|manifest| {
                    Some(format!(
                        "yarn workspace {} run {name}",
                        join_quoted(&[manifest["name"].as_str()?])
                    ))
                })
                .collect();
            calls
                .filter(|calls| calls.len() <= MAX_CHAINED_COMMANDS)
                .map(|calls| calls.join(" && "))
        }
    }
}

/// The command prefix that runs an installed program, with a trailing space.
fn get_exec_prefix(dir: &Dir) -> &'static str {
    match detect_manager(dir) {
        "pnpm" => "pnpm exec ",
        "yarn" => "yarn ",
        "bun" => "bunx ",
        _ => "npx ",
    }
}

pub(super) fn list_default_commands(dir: &Dir) -> Vec<DefaultCommand> {
    let manager = detect_manager(dir);
    let exec = get_exec_prefix(dir);
    let find_dependency = |package: &str| {
        let has_dependency = |dir: &Dir| {
            ["dependencies", "devDependencies"]
                .iter()
                .any(|table| dir.get_document("package.json")[table].get(package).is_some())
        };
        dir.list_ancestors().find(has_dependency).map(|dir| dir.join_path("package.json"))
    };
    let tsconfig = dir.get_document("tsconfig.json");
    // A tsconfig with only project references checks nothing without `-b`.
    let has_only_references = tsconfig.get("references").is_some()
        && tsconfig["files"].as_array().is_some_and(Vec::is_empty);
    let tsc_args = if has_only_references { "-b" } else { "--noEmit" };
    let is_typed_source = |path: &str| {
        detect_language(path) == Some("TypeScript") && !path.contains(".d.") && !is_test(path)
    };
    let is_typed =
        tsconfig["compilerOptions"]["checkJs"] == true || dir.list_files().any(is_typed_source);
    // At the root of a workspace, a tsconfig without references is usually only a base for the
    // members to extend.
    let is_base = tsconfig.get("references").is_none()
        && !WorkspaceMembers::from_root(dir).is_empty()
        && !dir.join_dir("src").has_files();
    let find_type_checker =
        |package| find_dependency(package).and(dir.find_file("tsconfig.json")).filter(|_| is_typed);
    let has_tests = dir.list_files().any(is_test);
    let find_test_runner = |package| find_dependency(package).filter(|_| has_tests);
    // ESLint 9 and later fail if the only configuration is an .eslintrc.
    let eslint = find_dependency("eslint").and_then(|manifest| {
        let version =
            dir.snapshot.get_directory("").get_document(&manifest)["devDependencies"]["eslint"]
                .as_str();
        let major = version.and_then(|range| {
            range.trim_start_matches(['^', '~']).split('.').next()?.parse::<u32>().ok()
        });
        dir.find_file(if major >= Some(9) { "eslint.config*" } else { "eslint.config* .eslintrc*" })
    });
    let prettier = find_dependency("prettier").and(dir.find_file(".prettierignore"));
    let uses_bun_test =
        manager == "bun" && has_tests && find_dependency("@playwright/test").is_none();
    let mut defaults = vec![
        DefaultCommand::new(Lint, exec, "eslint", ".", eslint),
        DefaultCommand::new(Lint, exec, "vp check", "", find_dependency("vite-plus")),
        DefaultCommand::new(Lint, exec, "biome check", ".", find_dependency("@biomejs/biome")),
        DefaultCommand::new(Lint, exec, "oxlint", "", find_dependency("oxlint")),
        DefaultCommand::new(Lint, exec, "xo", "", find_dependency("xo")),
        DefaultCommand::new(Lint, exec, "standard", "", find_dependency("standard")),
        DefaultCommand::new(Format, exec, "prettier", "--check .", prettier),
        DefaultCommand::new(Typecheck, exec, "vue-tsc", tsc_args, find_type_checker("vue-tsc"))
            .with_ci_flags(""),
        DefaultCommand::new(Typecheck, exec, "tsc", tsc_args, find_type_checker("typescript"))
            .with_ci_flags(""),
        DefaultCommand::new(Test, exec, "vp test", "run", find_test_runner("vite-plus")),
        DefaultCommand::new(Test, exec, "vitest", "run", find_test_runner("vitest")),
        DefaultCommand::new(Test, exec, "jest", "", find_test_runner("jest")),
        DefaultCommand::new(Test, exec, "mocha", "", find_test_runner("mocha")),
        DefaultCommand::new(
            Test,
            "",
            "bun test",
            "",
            dir.find_file("package.json").filter(|_| uses_bun_test),
        ),
    ];
    // CI may run tsc with a different configuration file, which is no evidence for this directory.
    defaults
        .retain(|default| default.role != Typecheck || (dir.has_file("tsconfig.json") && !is_base));
    defaults
}
