//! Finds harness files that do not load correctly, and references to removed code.
//!
//! - The checks work on any harness and need no model.
//! - Each finding includes its evidence. Weak evidence produces no finding.
//! - The crate does no I/O. The caller reads the files and the git history that each step needs.

mod checks;
mod dead_globs;
mod diagnostic;
mod drift;
mod glob;
mod history;
mod history_index;
mod lazy_documents;
mod location;
mod mention;
mod path_index;
mod project_state;
mod repair;
mod sentence;
mod source;
mod staleness;
mod summary;

pub use checks::handlers::list_hook_programs;
pub use checks::scope::list_missing_glob_prefixes;
pub use checks::{check_harness_files, check_references, sort_and_deduplicate};
pub use drift::scripts::{ScriptIndex, list_manifests};
pub use drift::{FileVersion, symbols};
pub use history::{Change, ChangeKind, Commit, History, Rename, SECONDS_PER_DAY};
pub use repair::{FileFix, FixOperation, build_fixes};
pub use staleness::{
    DEFAULT_STALE_DAYS, Proposal, StaleRule, StalenessEvidence, find_last_rule_change,
    get_archive_path, list_reference_patterns,
};
pub use summary::{RECENT_DAYS, Summary};

pub use self::checks::gitignored::find_unlisted_files;
pub use self::diagnostic::Diagnostic;
pub use self::history_index::{HistoryIndex, RenameResult, Renames};
pub use self::lazy_documents::{
    LazyDocuments, LinkedDocument, find_linked_documents, find_workflow_packages,
};
pub use self::project_state::{ProjectState, find_harness_directories};
