//! The enforcement engine: the `enforce:` entries of rules, applied to edits, commands and files.
//!
//! - The hook and the scans share this code, so an entry has the same semantics in both.
//! - Existing violations never block: [`Engine::check_edit`] and [`Comparison`] report only added
//!   violations.
//! - An invalid entry is reported as a [`RuleProblem`] and does not disable other entries.
//! - An entry is compiled only when a file in its scope contains its required literals.

mod code;
mod command;
mod compare;
mod compiled_entry;
mod context;
mod defects;
mod edit;
mod engine;
mod entry;
mod examples;
mod fingerprint;
#[cfg(any(test, feature = "fixtures"))]
pub mod fixtures;
mod inspect;
mod line_diff;
mod needles;
mod pattern;
mod prefilter;
mod rule_filter;
mod scanner;
mod suppression;
#[cfg(test)]
mod tests;
mod text;
mod unchecked;
mod violation;

pub use self::compare::{Comparison, FileBaseline, FileViolations};
pub use self::defects::{Defect, find_defects, find_misspelt_paths_key};
pub use self::engine::{Engine, find_entry_errors, is_enforced, parse_entries};
pub use self::entry::{Check, Entry, EntryError, Level};
pub use self::fingerprint::ViolationFingerprint;
pub use self::rule_filter::RuleFilter;
pub use self::scanner::Scanner;
pub use self::text::Text;
pub use self::unchecked::{UncheckedCause, UncheckedPath};
pub use self::violation::{
    CheckResult, EditReport, RuleProblem, Suppression, UnparsedFile, Violation,
};
