//! Checks that the installed Claude Code can safely receive a prompt that quotes untrusted text.

use std::path::Path;
use std::time::Duration;

use saga::io::Command;
use saga::prelude::*;

use super::task::Failure;

/// Earlier versions ignore `client_composed`, so an `@path` in a quoted diff would attach that
/// file, even a secret one. The Agent SDK documents this version under `verbatimPrompts`.
const MIN_VERSION: [u32; 3] = [2, 1, 248];

const TIMEOUT: Duration = Duration::from_secs(30);

/// Runs `claude --version` in `root`, so that a version manager selects the same client as for
/// agents.
#[saga]
pub(super) async fn check_client_version(root: &Path) -> Result<(), Failure> {
    let output = yield_!(Timeout(TIMEOUT, Call(Command::new("claude").arg("--version").dir(root))))
        .map_err(|timed_out| Failure::UnknownVersion(format!("it {timed_out}")))?
        .map_err(|error| Failure::UnknownVersion(error.message))?;
    let stdout = output.stdout.text();
    match stdout.lines().find_map(parse_version).filter(|_| output.code() == Some(0)) {
        Some(version) if version >= MIN_VERSION => Ok(()),
        Some(version) => {
            let [installed, minimum] = [version, MIN_VERSION]
                .map(|[major, minor, patch]| format!("{major}.{minor}.{patch}"));
            Err(Failure::UnsupportedVersion { installed, minimum })
        }
        None => {
            let combined_output = format!("{stdout}{}", output.stderr.text());
            let first_line = combined_output.trim().lines().next().unwrap_or_default();
            Err(Failure::UnknownVersion(format!(
                "it {} and printed `{first_line:.200}`",
                output.exit
            )))
        }
    }
}

/// Parses `2.1.361 (Claude Code)`, ignoring a pre-release or build suffix.
fn parse_version(line: &str) -> Option<[u32; 3]> {
    let version = line.trim().strip_suffix(" (Claude Code)")?.split(['-', '+']).next()?;
    let numbers: Option<Vec<u32>> = version.split('.').map(|number| number.parse().ok()).collect();
    numbers?.try_into().ok()
}
