mod identity;
mod layout;
mod runners;
mod scripts;
mod stacks;

use bridle_core::config::format_check_command;
use serde_json::json;

use super::*;

const WORKFLOW: &str = ".github/workflows/ci.yml";

fn detect_from_files(files: &[(&str, &str)]) -> Facts {
    let paths = files.iter().map(|(path, _)| path.to_string()).collect();
    let texts = files
        .iter()
        .filter(|(path, _)| Snapshot::needs_content(path))
        .map(|(path, text)| (path.to_string(), text.to_string()));
    detect_facts(
        &Snapshot::new(paths, texts),
        &Repository { directory_name: "checkout".into(), ..Repository::default() },
    )
}

fn detect_checks(files: &[(&str, &str)]) -> Vec<String> {
    detect_from_files(files)
        .checks
        .iter()
        .map(|check| {
            format!("{}: {}", check.value.kind.as_str(), format_check_command(&check.value))
        })
        .collect()
}

fn build_workflow(commands: &[&str]) -> String {
    let steps: String =
        commands.iter().map(|command| format!("      - run: {command}\n")).collect();
    format!("on: [pull_request]\njobs:\n  all:\n    steps:\n{steps}")
}

fn build_package_json(scripts: serde_json::Value) -> String {
    json!({ "name": "shop", "scripts": scripts }).to_string()
}
