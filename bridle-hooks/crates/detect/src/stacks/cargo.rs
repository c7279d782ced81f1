//! Rust, with Cargo.

use super::default_command::{DefaultCommand, Evidence};
use crate::document::list_elements;
use crate::snapshot::Dir;
use crate::tools::Role::*;

/// Unstable rustfmt options. Stable rustfmt ignores them, and then reports the code as
/// misformatted.
const UNSTABLE_OPTIONS: &str = "unstable_features imports_granularity group_imports imports_layout wrap_comments \
    format_code_in_doc_comments format_strings normalize_comments overflow_delimited_expr";

/// Whether `cargo test` without `--workspace` would skip workspace members.
pub(super) fn needs_workspace_flag(dir: &Dir) -> bool {
    let manifest = dir.get_document("Cargo.toml");
    let workspace = &manifest["workspace"];
    let has_members = list_elements(&workspace["members"]).any(|member| member != ".");
    has_members && (manifest.get("package").is_some() || workspace.get("default-members").is_some())
}

pub(super) fn list_default_commands(dir: &Dir) -> Vec<DefaultCommand> {
    let manifest = dir.get_document("Cargo.toml");
    let workspace_flag = if manifest.get("workspace").is_some() { "--workspace" } else { "" };
    let targets = format!("{workspace_flag} --all-targets");
    let clippy = dir
        .find_file("clippy.toml .clippy.toml")
        .or_else(|| dir.find_containing("Cargo.toml", "lints.clippy"));
    let format = DefaultCommand::new(Format, "", "cargo fmt", "--all --check", Evidence::Absent)
        .with_ci_flags("");
    let is_set = |option| {
        ["rustfmt.toml", ".rustfmt.toml"]
            .iter()
            .any(|file| dir.get_document(file).get(option).is_some())
    };
    let needs_nightly = UNSTABLE_OPTIONS.split_whitespace().any(is_set)
        && dir.find_containing("rust-toolchain.toml rust-toolchain", "nightly").is_none();
    let clippy = clippy.map_or(Evidence::Toolchain, Evidence::File);
    vec![
        DefaultCommand::new(Lint, "", "cargo clippy", &targets, clippy)
            .with_ci_flags("--all-features -- -D -Dwarnings --deny --deny=warnings warnings"),
        if needs_nightly {
            DefaultCommand { command: "cargo +nightly fmt".into(), ..format }
        } else {
            format
        },
        DefaultCommand::new(Typecheck, "", "cargo check", &targets, Evidence::Toolchain)
            .with_ci_flags(""),
        DefaultCommand::new(Test, "", "cargo test", workspace_flag, Evidence::Toolchain)
            .with_ci_flags("--all-features"),
    ]
}
