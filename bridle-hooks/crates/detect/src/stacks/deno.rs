//! Deno.

use super::default_command::{DefaultCommand, Evidence};
use crate::ci::Ci;
use crate::shell_text::join_quoted;
use crate::snapshot::Dir;
use crate::tools::Role::*;

const PERMISSIONS: &str = "-A --allow-all --allow-read --allow-write --allow-net --allow-env --allow-run --allow-sys --parallel --doc";

pub(super) fn list_default_commands(dir: &Dir, ci: &Ci) -> Vec<DefaultCommand> {
    let config =
        dir.get_document(if dir.has_file("deno.json") { "deno.json" } else { "deno.jsonc" });
    let exports = &config["exports"];
    let entry =
        exports.as_str().or(exports["."].as_str()).map(|entry| entry.trim_start_matches("./"));
    let entry = entry.or(["mod.ts", "main.ts"].into_iter().find(|name| dir.has_file(name)));
    let has_tests = dir.list_files().any(bridle_core::classify::is_test);
    // By default, Deno denies tests access to files, environment variables and the network.
    let is_granted = config["test"].get("permissions").is_some();
    let is_in_ci = ci.find_runs(&dir.path, "deno test").next().is_some();
    let permissions = match (is_granted, is_in_ci) {
        (true, _) => "-P",
        (false, true) => "",
        (false, false) => "-A",
    };
    let entry = join_quoted(&[entry.unwrap_or(".")]);
    let test_evidence = if has_tests { Evidence::Toolchain } else { Evidence::Absent };
    vec![
        DefaultCommand::new(Lint, "", "deno lint", "", Evidence::Toolchain),
        DefaultCommand::new(Format, "", "deno fmt", "--check", Evidence::Absent),
        DefaultCommand::new(Typecheck, "", "deno check", &entry, Evidence::Toolchain),
        DefaultCommand::new(Test, "", "deno test", permissions, test_evidence)
            .with_ci_flags(PERMISSIONS),
    ]
}
