//! The effects that commands yield to run agents and to gather their input.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use bridle_core::error::{Error, Result};
use bridle_core::text::BOM;
use saga::prelude::*;
use serde_json::Value;

use super::task::{Failure, Task};
use crate::services::context::AgentOptions;

/// Runs `tasks` concurrently, and returns their results in input order. The default handler starts
/// no agent: `cli` replaces it with `run_batch` or the relay.
#[effect]
pub fn run_agents(
    root: PathBuf,
    options: AgentOptions,
    tasks: Vec<Task>,
) -> Result<Vec<Result<Value, Failure>>> {
    drop((root, options));
    Ok(vec![Err(Failure::Disabled); tasks.len()])
}

/// Returns `list`. The relay runs a command several times, and its handler returns the first run's
/// `list` for `key`, so that files that agents create in between do not change it.
#[effect]
pub fn pin_list(key: String, list: Vec<String>) -> Vec<String> {
    drop(key);
    list
}

/// Reads stdin to its end. Returns an empty string if stdin is a terminal.
#[effect(blocking)]
pub fn read_piped_stdin() -> Result<String> {
    if io::stdin().is_terminal() {
        return Ok(String::new());
    }
    let text =
        io::read_to_string(io::stdin()).map_err(|error| Error::from_io("read", "stdin", &error))?;
    Ok(text.trim_start_matches(BOM).to_owned())
}
