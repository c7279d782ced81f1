//! Code review by agents: builds the prompts, and merges the outputs into one list of findings.

mod chunks;
mod location;
mod merge;
#[cfg(test)]
pub mod mocks;
mod result;
mod reviewer;
pub mod run;
mod schema;
pub mod source;
mod verdict;

pub use self::chunks::{ExcludedFile, ExclusionReason, ReviewChunks};
pub use self::location::{LineCounts, PathResolver, find_by_suffix, list_candidate_paths};
pub use self::result::ReviewResult;
pub use self::reviewer::{REPORTING_INSTRUCTIONS, Reviewer, create_task, is_reviewer};
pub use self::schema::{AgentFinding, ReviewOutput};
pub use self::verdict::Verdict;
