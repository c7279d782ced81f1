//! Plans CLAUDE.md, the only scaffold file that is never replaced. An existing one is offered only
//! additions that Claude Code will load.

use bridle_core::error::Result;
use bridle_detect::Facts;
use bridle_harness::Harness;

use super::{LockUpdate, Scaffold};
use crate::commands::generate_harness::existing::{
    AGENTS_MD, CLAUDE_MD, ExistingFiles, HARNESS_MD, is_overwrite_approved,
};
use crate::commands::generate_harness::render::Renderer;
use crate::commands::generate_harness::{lock, nested_agents};
use crate::services::plan::{Addition, Approvals};

impl Scaffold {
    /// Creates CLAUDE.md, or proposes additions to the existing one.
    pub(super) fn plan_instructions(
        &mut self,
        facts: &Facts,
        renderer: &Renderer,
        existing: &ExistingFiles,
        approvals: &Approvals,
    ) -> Result<()> {
        let existing_file = existing.find_instructions();
        // A CLAUDE.md that is a symlink to AGENTS.md, or a copy of it, needs no import.
        let has_agents = existing
            .get_text(AGENTS_MD)
            .is_some_and(|agents| existing_file.is_none_or(|(_, text)| text != agents));
        let has_harness = existing.get_text(HARNESS_MD).is_some()
            || !self.previous_lock.has_file(HARNESS_MD)
            || is_overwrite_approved(HARNESS_MD, approvals);
        let imports: Vec<&str> = has_agents
            .then_some(AGENTS_MD)
            .into_iter()
            .chain(has_harness.then_some(HARNESS_MD))
            .collect();
        let rendered = renderer.render_instructions(&imports)?;

        let is_generated = match existing_file {
            None => {
                self.plan_file(CLAUDE_MD, rendered, None, approvals);
                !self.previous_lock.has_file(CLAUDE_MD)
                    || is_overwrite_approved(CLAUDE_MD, approvals)
            }
            Some((path, current)) => {
                let mut checks = renderer.render_missing_checks(current)?;
                let is_up_to_date = lock::is_equivalent(current, &rendered);
                if is_up_to_date {
                    self.lock_updates.push((path.to_owned(), LockUpdate::Offered(rendered)));
                } else if self.previous_lock.is_unmodified(path, current) {
                    self.skip_file(path, format!("its facts have changed; to regenerate it, delete it and pass --overwrite {path}"));
                    // A second list of checks would contradict the first.
                    checks.take_if(|section| {
                        section.lines().take(1).all(|title| current.contains(title))
                    });
                }
                let checks = checks.map(|text| Addition {
                    id: "checks".into(),
                    title: "the checks".into(),
                    text,
                });
                let additions = checks.into_iter().chain(build_missing_imports(
                    &imports,
                    path,
                    &existing.harness,
                ));
                self.offer_additions(path, current, additions.collect(), approvals);
                is_up_to_date || self.previous_lock.has_file(path)
            }
        };
        for path in nested_agents::list_import_files(facts).filter(|_| is_generated) {
            self.plan_file(&path, nested_agents::IMPORT_TEXT.to_owned(), None, approvals);
        }
        Ok(())
    }

    /// Offers each addition once. If the user modified the generated file, offers only the
    /// additions that `--accept` names.
    fn offer_additions(
        &mut self,
        path: &str,
        current: &str,
        additions: Vec<Addition>,
        approvals: &Approvals,
    ) {
        if !additions.is_empty() && has_unclosed_block(current) {
            let reason =
                "the file ends inside a code block or a comment; close it and rerun the command";
            return self.skip_file(path, reason.to_owned());
        }
        let is_edited =
            self.previous_lock.has_file(path) && !self.previous_lock.is_unmodified(path, current);
        let mut pending = Vec::new();
        for addition in additions {
            let item = format!("{path}: {}", addition.id);
            let is_accepted = approvals.accept.iter().any(|id| id == "all" || *id == addition.id);
            if is_accepted || !(is_edited || self.previous_lock.offered.contains(&item)) {
                self.lock_updates.push((path.to_owned(), LockUpdate::Item(item)));
                pending.push(addition);
            } else {
                self.skip_file(
                    path,
                    format!("add {} with --accept {}", addition.title, addition.id),
                );
            }
        }
        self.plan.append_additions(path, pending);
    }
}

/// Builds an addition to the file at `path` for each of `files` that is not imported yet.
fn build_missing_imports(files: &[&str], path: &str, loaded: &Harness) -> Vec<Addition> {
    // An import is resolved relative to the symlink's target, not to the symlink.
    let document = loaded.instructions.iter().find(|file| file.path == path);
    let parent_prefix =
        "../".repeat(document.map_or(path, |file| file.canonical_path()).matches('/').count());
    let is_imported = |file: &str| {
        loaded.imports.iter().any(|import| import.path == file && import.from != "CLAUDE.local.md")
    };
    let build_import = |file: &&str| Addition {
        id: file.trim_end_matches(".md").to_lowercase(),
        title: format!("an import of {file}"),
        text: format!("@{parent_prefix}{file}\n"),
    };
    files.iter().filter(|file| !is_imported(file)).map(build_import).collect()
}

/// Whether `text` ends in an unclosed code block or comment, where an import would be ignored.
fn has_unclosed_block(text: &str) -> bool {
    let extended = Harness::from_files([(CLAUDE_MD, format!("{text}\n\n@the-end.md\n"))]);
    extended.imports.iter().all(|import| import.path != "the-end.md")
}
