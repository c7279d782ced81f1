//! Converts feedback into rule changes, for `learn` and `retro`.
//!
//! - Flags and a model's draft both produce a [`Lesson`](lesson::Lesson), so they write the same
//!   file. No step requires a model.
//! - A draft is validated before the user sees it: its examples must pass, and its globs must match
//!   files.
//! - Prompts depend only on the project, because the relay hashes them.

mod catalog;
mod draft;
mod feedback;
mod lesson;
mod preview;
mod sentences;
#[cfg(test)]
mod tests;
mod write_rules;

pub use self::catalog::format_rule_catalog;
pub use self::feedback::Feedback;
pub use self::sentences::{extract_first_sentence, extract_title};
pub use self::write_rules::write_lessons;
