//! The scaffold files that commands other than `generate-harness` also use.

pub mod mode;

/// The path of the lock file that `generate-harness` writes.
pub const LOCK_PATH: &str = ".claude/bridle.lock";
