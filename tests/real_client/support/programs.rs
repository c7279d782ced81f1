//! Locates the pinned client and this workspace's built programs.

use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::Value;

use super::cargo::build_executable;

const PINS: &str = include_str!("../package.json");

/// Resolves the same features as `cargo test`, so that its artifacts are reused.
const BUILD_ARGUMENTS: &[&str] = &["build", "--workspace", "--bins", "--examples"];

/// The directory of the pinned Agent SDK.
pub fn find_sdk_directory() -> PathBuf {
    find_pinned_package("@anthropic-ai/claude-agent-sdk")
}

/// The native executable of the client that is pinned as `package`.
pub(super) fn find_claude_executable(package: &str) -> PathBuf {
    let os = env::consts::OS.replace("macos", "darwin");
    let arch = env::consts::ARCH.replace("x86_64", "x64").replace("aarch64", "arm64");
    let executable = format!("node_modules/@anthropic-ai/claude-code-{os}-{arch}/claude");
    // npm nests the platform package of each version but one, so search as Node.js does.
    let directory = find_pinned_package(package);
    let path = directory.ancestors().map(|dir| dir.join(&executable)).find(|path| path.is_file());
    path.unwrap_or_else(|| {
        panic!("{executable} is missing; install {package} with its optional packages")
    })
}

/// `bridle`, freshly built.
pub fn build_bridle() -> PathBuf {
    build_executable(BUILD_ARGUMENTS, "bridle")
}

/// The example `name`, freshly built.
pub fn build_example(name: &str) -> PathBuf {
    build_executable(BUILD_ARGUMENTS, name)
}

/// The directory of a package that `package.json` pins.
pub fn find_pinned_package(package: &str) -> PathBuf {
    let prefix = env::var_os("BRIDLE_CLIENT").expect(
        "set BRIDLE_CLIENT to the directory in which npm installed tests/real_client/package.json",
    );
    let directory =
        std::path::absolute(Path::new(&prefix).join("node_modules").join(package)).unwrap();
    let manifest = fs::read_to_string(directory.join("package.json")).unwrap_or_else(|error| {
        panic!("{package} is not installed at {}: {error}", directory.display())
    });
    let [manifest, pins] =
        [&manifest, PINS].map(|json| serde_json::from_str::<Value>(json).unwrap());
    // An alias is pinned as `npm:NAME@VERSION`.
    let version = pins["dependencies"][package].as_str().and_then(|pin| pin.rsplit('@').next());
    assert_eq!(manifest["version"].as_str(), version, "{package} is not the pinned version");
    directory
}
