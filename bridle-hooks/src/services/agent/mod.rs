//! Runs tasks on agents and returns their typed answers.
//!
//! Commands yield one `run_agents` call per batch. `cli` handles it with the `run_batch` saga,
//! which starts `claude -p`, or with the relay. A failure is the result of its own task, so it
//! does not affect the other tasks.

mod batch;
mod budget;
pub mod client;
mod effects;
mod invocation;
pub mod run;
mod secrets;
pub mod task;
mod transcript;
mod version;

pub use self::batch::{AgentState, run_batch};
pub use self::effects::{pin_list, read_piped_stdin, run_agents};
