//! The behaviour of the public API, one file for each family of effects.
//!
//! Most tests run with mocks: each saga logs its events, and the test compares the list of
//! messages.

mod all;
mod call;
mod cleanup;
#[cfg(unix)]
mod command;
mod compile_errors;
#[cfg(unix)]
mod files;
mod fixtures;
mod fork;
mod halt;
#[cfg(feature = "http")]
mod http;
mod interpreter;
mod macros;
#[cfg(all(feature = "mcp", unix))]
mod mcp;
mod mocks;
#[cfg(target_os = "linux")]
mod process;
mod race;
mod replay;
mod retry;
mod saga_handler;
mod scale;
mod steps;
mod trees;
