//! The current state of the files that the scaffold reads or writes.

use bridle_core::config::{self, Config};
use bridle_core::error::Result;
use bridle_detect::Facts;
use bridle_harness::Harness;

use super::answers::Answers;
use super::lock::{self, Lock};
use super::nested_agents;
use super::render::TEMPLATES;
use crate::services::plan::{Approvals, FileState};
use crate::services::scaffold::{LOCK_PATH, mode};

pub const CLAUDE_MD: &str = "CLAUDE.md";
const NESTED_CLAUDE_MD: &str = ".claude/CLAUDE.md";
pub const AGENTS_MD: &str = "AGENTS.md";
pub const HARNESS_MD: &str = "HARNESS.md";
pub const SETTINGS_PATH: &str = ".claude/settings.json";

/// Lists every path whose current state affects the plan.
pub fn list_input_paths() -> Vec<String> {
    let others = [CLAUDE_MD, NESTED_CLAUDE_MD, AGENTS_MD, mode::PATH, SETTINGS_PATH, LOCK_PATH];
    TEMPLATES.iter().map(|(path, _)| *path).chain(others).map(str::to_owned).collect()
}

/// The current state of each path in [`list_input_paths`], and the lock of the previous run.
#[derive(Debug, Clone)]
pub struct ExistingFiles {
    files: Vec<(String, FileState)>,
    pub lock: Option<Lock>,
    /// The parsed harness. It is loaded only if [`ExistingFiles::has_instructions`].
    pub harness: Harness,
}

impl ExistingFiles {
    /// `on_disk` is in the order of [`list_input_paths`].
    pub fn new(on_disk: Vec<FileState>) -> Result<Self> {
        let mut existing = Self {
            files: list_input_paths().into_iter().zip(on_disk).collect(),
            lock: None,
            harness: Harness::default(),
        };
        existing.lock = existing.get_text(LOCK_PATH).map(Lock::parse).transpose()?;
        Ok(existing)
    }

    /// Whether no scaffold file exists yet, so that the plan has no conflict.
    pub fn is_empty(&self, facts: &Facts) -> bool {
        self.files.iter().all(|(path, on_disk)| *on_disk == FileState::Missing || path == AGENTS_MD)
            && nested_agents::list_import_files(facts).next().is_none()
    }

    pub fn has_instructions(&self) -> bool {
        self.find_instructions().is_some()
    }

    /// Returns the path and text of the project's CLAUDE.md.
    pub fn find_instructions(&self) -> Option<(&'static str, &str)> {
        [CLAUDE_MD, NESTED_CLAUDE_MD]
            .into_iter()
            .find_map(|path| Some((path, self.get_text(path)?)))
    }

    /// The answers saved in the lock, or `None` on the first run.
    pub fn get_saved_answers(&self) -> Option<&Answers> {
        self.lock.as_ref().map(|lock| &lock.answers)
    }

    /// Parses bridle.toml if the user wrote or edited it. Its checks then replace the detected
    /// checks.
    pub fn parse_user_config(&self, approvals: &Approvals) -> Result<Option<Config>> {
        self.find_user_config_text(approvals).map(Config::parse).transpose()
    }

    /// The text of bridle.toml, unless the lock records it or `--overwrite` names it.
    fn find_user_config_text(&self, approvals: &Approvals) -> Option<&str> {
        let is_unmodified = |text: &str| {
            self.lock.as_ref().is_some_and(|lock| lock.is_unmodified(config::PATH, text))
        };
        self.get_text(config::PATH)
            .filter(|text| !is_unmodified(text) && !is_overwrite_approved(config::PATH, approvals))
    }

    /// Whether bridle.toml differs from what detection and the answers alone would write. `rendered`
    /// is the template filled with `facts`, which can come from bridle.toml itself.
    pub fn is_config_edited(&self, facts: &Facts, rendered: &str, approvals: &Approvals) -> bool {
        let check_sources = facts.checks.iter().map(|check| &check.source);
        let mut sources =
            check_sources.chain(facts.base_branch.iter().map(|branch| &branch.source));
        self.find_user_config_text(approvals).is_some_and(|text| {
            !lock::is_equivalent(text, rendered) || sources.any(|source| source == config::PATH)
        })
    }

    pub fn get_text(&self, path: &str) -> Option<&str> {
        match self.files.iter().find(|(candidate, _)| candidate == path)? {
            (_, FileState::Text(text) | FileState::Protected(text, _)) => Some(text),
            _ => None,
        }
    }
}

/// Whether `--overwrite` names `path`.
pub fn is_overwrite_approved(path: &str, approvals: &Approvals) -> bool {
    approvals.overwrite.iter().any(|approved| approved == path)
}
