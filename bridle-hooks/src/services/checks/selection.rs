//! Selects the checks that a change set requires.

use std::time::Duration;

use bridle_core::change_set::{BaseSelector, ChangeSet};
use bridle_core::config::{self, Check, CheckKind};
use bridle_core::error::{Error, ErrorKind, Result};
use bridle_core::finding::{Finding, FindingKind, Severity};
use bridle_harness::Scope;
use saga::prelude::*;

use super::summary::Outcome;
use crate::io::change_set::read_change_set;
use crate::io::files::load_config;
use crate::services::context::Context;
use crate::services::detect::detect_facts;

/// The default value of `--timeout`.
pub const DEFAULT_TIMEOUT_SECONDS: u64 = 1800;

/// Which checks to run, and how.
#[derive(Debug, Clone)]
pub struct CheckOptions {
    /// Ignores the `paths` of each check.
    pub all: bool,
    /// The kinds to run. If empty, all kinds run.
    pub only: Vec<CheckKind>,
    /// The timeout of each check.
    pub timeout: Duration,
    /// Skips the checks that have already passed on the current working tree.
    pub reuse_results: bool,
    /// The base ref of the change set. The default is the base branch.
    pub since: Option<String>,
}

impl Default for CheckOptions {
    fn default() -> Self {
        let timeout = Duration::from_secs(DEFAULT_TIMEOUT_SECONDS);
        Self { all: false, only: Vec::new(), timeout, reuse_results: false, since: None }
    }
}

/// The result of [`select_checks`].
#[derive(Debug)]
pub struct Selection {
    /// Each check, with its outcome if it is skipped.
    pub(super) checks: Vec<(Check, Option<Outcome>)>,
    pub(super) is_detected: bool,
    /// Warnings for manifests that cannot be parsed, and for an unknown base.
    pub(super) findings: Vec<Finding>,
    /// Empty in a repository with no commit.
    pub(super) base_commit: String,
}

impl Selection {
    /// Returns the checks that are not skipped, in configuration order.
    pub fn list_pending(&self) -> impl Iterator<Item = &Check> {
        self.checks.iter().filter(|(_, outcome)| outcome.is_none()).map(|(check, _)| check)
    }
}

/// Loads the configured checks, or detects them if there is no config, and marks those to skip.
#[saga]
pub async fn select_checks(cx: &Context, options: &CheckOptions) -> Result<Selection> {
    let CheckOptions { all, only, since, .. } = options;
    let config = yield_!(Call(load_config(cx.project.root.clone())))?;
    let base_branch = config.as_ref().and_then(|config| config.base_branch.clone());
    let base = since.clone().map_or(BaseSelector::BaseBranch(base_branch), BaseSelector::Ref);
    let (changes, base_warning) = match yield_!(Call(read_change_set(cx.project.clone(), base))) {
        // With `--all` only the rules need a base, so fall back to HEAD.
        Err(Error { message, hint, .. }) if *all && since.is_none() => {
            let head = BaseSelector::Ref("HEAD".into());
            let changes = yield_!(Call(read_change_set(cx.project.clone(), head)))?;
            let message = format!("{message}, so rules were applied to uncommitted changes only");
            let warning =
                Finding::new(FindingKind::BaseUnknown, Severity::Warning, config::PATH, 1, message);
            (changes, Some(warning.hint(hint)))
        }
        changes => (changes?, None),
    };
    let is_detected = config.is_none();
    let (available, mut findings) = match config {
        Some(config) => (config.checks, Vec::new()),
        None => {
            let facts = yield_!(detect_facts(cx.clone()))?;
            (facts.checks.into_iter().map(|check| check.value).collect(), facts.warnings)
        }
    };
    findings.extend(base_warning);
    let is_included = |check: &Check| only.is_empty() || only.contains(&check.kind);
    if !available.is_empty() && !available.iter().any(is_included) {
        let kinds: Vec<_> = only.iter().map(|kind| kind.as_str()).collect();
        return Err(Error::new(
            ErrorKind::Usage,
            format!("this project has no {} check, so nothing was checked", kinds.join(" or ")),
            format!("Add one to {}, or omit --only.", config::PATH),
        ));
    }
    let mut checks: Vec<(Check, Option<Outcome>)> = Vec::new();
    for check in available {
        let outcome = if !all && !is_affected(&check, &changes) {
            Some(Outcome::Unaffected)
        } else {
            (!is_included(&check)).then_some(Outcome::Excluded)
        };
        if checks.iter().all(|(earlier, _)| *earlier != check) {
            checks.push((check, outcome));
        }
    }
    let base_commit = changes.base.map(|base| base.commit).unwrap_or_default();
    Ok(Selection { checks, is_detected, findings, base_commit })
}

/// Whether `changes` includes a file that matches `check.paths`, or the config file.
fn is_affected(check: &Check, changes: &ChangeSet) -> bool {
    // A pattern with no slash, such as `*.py`, matches at any depth, as in .gitignore.
    let anchor_pattern = |pattern: &String| match pattern.strip_prefix("./") {
        _ if matches!(pattern.as_str(), "." | "./") => "**/*".to_owned(),
        Some(rest) => format!("/{rest}"),
        None => pattern.clone(),
    };
    let scope = Scope::new(check.paths.iter().map(anchor_pattern));
    check.paths.is_empty()
        || changes.list_changed_paths().any(|path| path == config::PATH || scope.matches(path))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_selected(paths: &[&str], changed_path: &str) -> bool {
        let paths = paths.iter().map(|path| path.to_string()).collect();
        let check = Check { kind: CheckKind::Test, run: "true".into(), dir: None, paths };
        is_affected(&check, &ChangeSet::new(None, Vec::new(), vec![changed_path.into()]))
    }

    #[test]
    fn every_pattern_syntax_matches_a_changed_path() {
        for pattern in ["web/", "web", "./web", "./web/", "web/**", "*.ts", "."] {
            assert!(is_selected(&[pattern], "web/src/a.ts"), "{pattern}");
        }
        assert!(!is_selected(&["web/"], "website/a.ts"));
        assert!(is_selected(&[], "README.md"));
    }

    #[test]
    fn config_change_selects_every_check() {
        assert!(is_selected(&["web/"], config::PATH));
    }
}
