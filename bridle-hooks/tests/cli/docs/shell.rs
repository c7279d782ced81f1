//! The command lines in the documentation. Each `bridle` command is executed in a sample project.

use std::process::Command;

use serde_json::{Value, json};

use super::blocks::{CodeBlock, find_workspace_root};
use super::coverage::list_unreferenced_blocks;
use crate::agents::mock_claude;
use crate::sandbox::{ProcessOutput, Sandbox};

/// The setup commands that a page's examples require, in addition to [`create_sample_project`].
const SETUP_COMMANDS: [(&str, &str); 5] = [
    ("docs/agents.md", "bridle new-agent review-sql -d Reviews"),
    ("docs/agents.md", "bridle new-agent test-writer -d Tests --scope tests"),
    ("docs/agents.md", "bridle new-agent porter -d Ports --scope packages"),
    ("docs/guards.md", "bridle new-agent docs-writer -d Writes --scope docs"),
    ("docs/health.md", "bridle add-rule billing -d Bills"),
];

pub fn is_script(block: &CodeBlock) -> bool {
    matches!(&*block.language, "console" | "sh")
}

/// Extracts the lines of a script, or the lines with a `$` prompt in a console session.
fn extract_commands(block: &CodeBlock) -> Vec<String> {
    let prompt = if block.language == "console" { "$ " } else { "" };
    let joined = block.text.replace("\\\n", " ").replace("PATH/TO/PROJECT", ".");
    let lines = joined.lines().filter_map(|line| line.strip_prefix(prompt));
    let lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.map(|line| line.replace("cargo run --bin bridle --", "bridle")).collect()
}

/// Creates a project with a harness, commits and an uncommitted change. Its mock `claude` returns
/// one output that satisfies every schema.
fn create_sample_project() -> Sandbox {
    let project = Sandbox::new();
    let answer = json!({
        "findings": [], "status": "done", "summary": "Done.", "patterns": [], "lessons": [],
        "notes": [], "terms": [], "body": "Drafted.", "rule": "logging", "prose": "Log well.",
    });
    let result = json!({ "type": "result", "structured_output": answer });
    mock_claude(&project, &format!("cat > /dev/null; echo '{result}'"));
    project.mock_program("gh", "echo '[]'");
    let bridle = shlex::try_quote(env!("CARGO_BIN_EXE_bridle")).unwrap();
    project.mock_program("bridle", &format!("exec {bridle} \"$@\""));

    for path in ["src/main.ts", "src/fees.ts", "src/api/users.ts", "packages/ui/index.ts"] {
        project.write_file(path, "start();\n");
    }
    project
        .run_bridle(&["generate-harness", "--lint=true", "--typecheck=true", "--test=true"])
        .assert_exit_code(0);
    project.commit_all("Start");
    for feature in ["expiry", "refresh", "logout"] {
        project
            .write_file("src/auth.ts", feature)
            .commit_all(&format!("Fix the {feature} of a token"));
    }
    project.run_git(&["remote", "add", "origin", "https://git.invalid/shop.git"]);
    project.run_git(&["update-ref", "refs/remotes/origin/main", "HEAD"]);
    project.write_file("src/main.ts", "start();\nstop();\n");
    project
}

fn run_shell(project: &Sandbox, line: &str) -> ProcessOutput {
    ProcessOutput::from_command(project.build_command("sh").args(["-c", line]), "")
}

#[test]
fn every_bridle_command_succeeds() {
    let mut failures = Vec::new();
    for block in list_unreferenced_blocks().iter().filter(|block| is_script(block)) {
        let project = create_sample_project();
        for (_, setup) in SETUP_COMMANDS.iter().filter(|(page, _)| *page == block.page) {
            run_shell(&project, setup).assert_exit_code(0);
        }
        for line in extract_commands(block).iter().filter(|line| line.starts_with("bridle ")) {
            // Running a skill requires a terminal, so `run-skill` is tested with `--dry-run`.
            let flag = if line.starts_with("bridle run-skill ") { " --dry-run" } else { "" };
            let output = run_shell(&project, &format!("{line}{flag}"));
            if !matches!(output.exit_code, 0 | 1) {
                failures.push((block.page.clone(), line.clone(), output));
            }
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

/// These commands install, test or benchmark this workspace, so they are validated but not
/// executed.
#[test]
fn other_commands_reference_existing_targets_and_paths() {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["metadata", "--no-deps", "--offline", "--format-version=1"]);
    let metadata = ProcessOutput::from_command(cargo.current_dir(find_workspace_root()), "")
        .assert_exit_code(0)
        .parse_json();
    let packages = metadata["packages"].as_array().unwrap();
    let list_targets =
        || packages.iter().flat_map(|package| package["targets"].as_array().unwrap());
    let is_valid_argument = |flag: &str, name: &str| match flag {
        "-p" | "--package" => packages.iter().any(|package| package["name"] == name),
        "--bin" | "--test" | "--bench" | "--example" => list_targets()
            .any(|target: &Value| target["name"] == name && target["kind"][0] == flag[2..]),
        _ if flag == "--path" || name.contains('/') => {
            find_workspace_root().join(name.rsplit('=').next().unwrap()).exists()
        }
        _ => true,
    };

    let lines = list_unreferenced_blocks()
        .into_iter()
        .filter(is_script)
        .flat_map(|block| extract_commands(&block));
    for line in lines.filter(|line| !line.starts_with("bridle ")) {
        let words = shlex::split(&line).unwrap_or_else(|| panic!("bad quoting: {line}"));
        let program = words.iter().find(|word| !word.contains('=')).unwrap();
        assert!(
            program == "cargo" || find_workspace_root().join(program).is_file(),
            "write a test that loads this with `get_block`: {line}"
        );
        assert!(words.windows(2).all(|pair| is_valid_argument(&pair[0], &pair[1])), "{line}");
    }
}
