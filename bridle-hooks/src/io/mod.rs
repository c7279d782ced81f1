//! All access to files, processes, the clock and the terminal.

pub mod change_set;
pub mod files;
pub mod git;
pub mod harness;
pub mod output;
pub mod prompt;
pub mod secrets;
pub mod threads;
