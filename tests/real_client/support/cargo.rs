//! Builds this workspace's programs with cargo.

use std::collections::BTreeMap;
use std::env;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Mutex;

use serde_json::Value;

/// Runs `cargo ARGS` and returns the executable of the target `name`. Cargo builds no other
/// package's programs for a test, so without this call a test could run a stale binary.
pub fn build_executable(args: &'static [&'static str], name: &str) -> PathBuf {
    static MESSAGES: Mutex<BTreeMap<&[&str], Vec<Value>>> = Mutex::new(BTreeMap::new());
    let mut messages = MESSAGES.lock().expect("an earlier build failed");
    let messages = messages.entry(args).or_insert_with(|| run_cargo(args));
    let executable = messages.iter().filter(|message| message["target"]["name"] == name);
    let executable = executable.filter_map(|message| message["executable"].as_str()).next_back();
    executable.unwrap_or_else(|| panic!("cargo {args:?} built no {name}")).into()
}

fn run_cargo(args: &[&str]) -> Vec<Value> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(args).args(["--offline", "--message-format=json-render-diagnostics"]);
    // Some build scripts track these variables, and would rerun with the values set for this test.
    for (name, _) in env::vars()
        .filter(|(name, _)| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"))
    {
        cargo.env_remove(name);
    }
    let output = cargo.current_dir(env!("CARGO_MANIFEST_DIR")).output().unwrap();
    assert!(
        output.status.success(),
        "cargo {args:?} failed:\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
    serde_json::Deserializer::from_slice(&output.stdout).into_iter().map(Result::unwrap).collect()
}
