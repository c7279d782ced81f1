//! Plans the changes to each scaffold file.
//!
//! A file is offered once. After that, the lock distinguishes three cases: an unmodified file is
//! offered template updates, a modified file is skipped, and a deleted file is not recreated.
//! `--overwrite` and `--accept` override all three.

mod instructions;

use bridle_core::config;
use bridle_core::error::Result;
use bridle_detect::Facts;
use serde::Serialize;

use super::answers::Answers;
use super::existing::{ExistingFiles, SETTINGS_PATH, is_overwrite_approved};
use super::lock::{self, Lock};
use super::permissions;
use super::render::Renderer;
use crate::services::plan::{Approvals, FileOutcome, Plan, PlanResult};
use crate::services::scaffold::{LOCK_PATH, mode};

/// A file that the run skips without a prompt.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SkippedFile {
    /// Relative to the project root.
    pub path: String,
    /// The reason, including the flag that overrides it.
    pub reason: String,
}

/// The planned changes of one run.
#[derive(Debug)]
pub struct Scaffold {
    pub plan: Plan,
    pub skipped_files: Vec<SkippedFile>,
    previous_lock: Lock,
    /// The lock update for each path, applied after `plan` is executed.
    lock_updates: Vec<(String, LockUpdate)>,
}

#[derive(Debug)]
enum LockUpdate {
    /// The file's text, recorded whether or not the user accepted it.
    Offered(String),
    /// The file's new text, recorded only if it was written.
    Updated(String),
    /// The ID of an offered addition or permission rule.
    Item(String),
}

impl Scaffold {
    pub fn new(facts: &Facts, existing: &ExistingFiles, approvals: &Approvals) -> Result<Self> {
        let previous_lock = existing.lock.clone().unwrap_or_default();
        let mut scaffold = Self {
            plan: Plan::new(),
            skipped_files: Vec::new(),
            previous_lock,
            lock_updates: Vec::new(),
        };
        let renderer = Renderer::new(facts);
        scaffold.plan_instructions(facts, &renderer, existing, approvals)?;
        let mut files = renderer.render_files()?;
        files.insert(2, (mode::PATH, mode::TEMPLATE.to_owned()));
        for (path, text) in files {
            if path == config::PATH && existing.is_config_edited(facts, &text, approvals) {
                // Recording the hash would make the next run treat the user's text as unmodified.
                scaffold.skip_modified_file(path);
            } else {
                scaffold.plan_file(path, text, existing.get_text(path), approvals);
            }
        }
        scaffold.plan_settings(facts, existing, approvals);
        Ok(scaffold)
    }

    fn plan_file(
        &mut self,
        path: &str,
        text: String,
        current: Option<&str>,
        approvals: &Approvals,
    ) {
        let lock_update = match current {
            _ if !self.previous_lock.has_file(path) => LockUpdate::Offered(text.clone()),
            Some(current) if lock::is_equivalent(current, &text) => {
                LockUpdate::Updated(text.clone())
            }
            Some(current) if self.previous_lock.is_unmodified(path, current) => {
                let updated_text = lock::copy_active_mode(current, &text);
                self.plan.propose_edit(
                    path,
                    current,
                    updated_text,
                    "the file is unmodified, and its template or facts changed",
                );
                return self.lock_updates.push((path.to_owned(), LockUpdate::Updated(text)));
            }
            _ if is_overwrite_approved(path, approvals) => LockUpdate::Updated(text.clone()),
            Some(_) => return self.skip_modified_file(path),
            None => return self.skip_deleted_file(path),
        };
        self.plan.create_file(path, lock::copy_active_mode(current.unwrap_or_default(), &text));
        self.lock_updates.push((path.to_owned(), lock_update));
    }

    /// Offers each permission rule once, so that a rule that the user removed is not added again.
    fn plan_settings(&mut self, facts: &Facts, existing: &ExistingFiles, approvals: &Approvals) {
        let was_offered = |item: &String| {
            self.previous_lock.offered.contains(item)
                && !is_overwrite_approved(SETTINGS_PATH, approvals)
        };
        let mut rules = permissions::build_rules(&facts.checks);
        if existing.get_text(SETTINGS_PATH).is_none()
            && rules.iter().any(|rule| was_offered(&rule.to_string()))
        {
            return self.skip_deleted_file(SETTINGS_PATH);
        }
        rules.retain(|rule| !was_offered(&rule.to_string()));
        if !rules.is_empty() {
            self.plan.merge_settings(SETTINGS_PATH, permissions::build_settings(&rules));
            self.lock_updates.extend(
                rules
                    .iter()
                    .map(|rule| (SETTINGS_PATH.to_owned(), LockUpdate::Item(rule.to_string()))),
            );
        }
    }

    fn skip_modified_file(&mut self, path: &str) {
        self.skip_file(path, format!("user-modified; replace it with --overwrite {path}"));
    }

    fn skip_deleted_file(&mut self, path: &str) {
        self.skip_file(path, format!("deleted; restore it with --overwrite {path}"));
    }

    fn skip_file(&mut self, path: &str, reason: String) {
        self.skipped_files.push(SkippedFile { path: path.to_owned(), reason });
    }

    /// Appends the lock file's write to `plan`, given the `applied` result of [`Scaffold::plan`]. A
    /// file whose write was refused is not recorded, so the next run retries it.
    pub fn plan_lock_write(
        &self,
        mut plan: Plan,
        applied: &PlanResult,
        answers: Answers,
        existing: &ExistingFiles,
    ) -> Plan {
        let mut lock = self.previous_lock.clone();
        lock.answers = answers;
        let is_refused = |path: &str| {
            applied
                .entries
                .iter()
                .any(|entry| entry.path == path && matches!(entry.outcome, FileOutcome::Refused(_)))
        };
        for (path, lock_update) in self.lock_updates.iter().filter(|(path, _)| !is_refused(path)) {
            match lock_update {
                LockUpdate::Offered(text) => lock.record_file(path, text),
                LockUpdate::Updated(text) if applied.is_applied(path) => {
                    lock.record_file(path, text)
                }
                LockUpdate::Updated(_) => {}
                LockUpdate::Item(item) => drop(lock.offered.insert(item.clone())),
            }
        }
        match existing.get_text(LOCK_PATH) {
            Some(_) if existing.lock.as_ref() == Some(&lock) => &mut plan,
            Some(before) => plan.edit_file(LOCK_PATH, before, lock.to_text()),
            None => plan.create_file(LOCK_PATH, lock.to_text()),
        };
        plan
    }
}
