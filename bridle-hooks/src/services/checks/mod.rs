//! Selects and runs a project's checks, and records their results for each working tree.

mod excerpt;
#[cfg(test)]
pub mod mocks;
mod process;
mod record;
mod run;
mod selection;
pub mod store;
mod strict_script;
mod summary;
mod tree;

pub use self::run::run_checks;
pub use self::selection::{CheckOptions, DEFAULT_TIMEOUT_SECONDS, select_checks};
pub use self::summary::{Status, Summary};
