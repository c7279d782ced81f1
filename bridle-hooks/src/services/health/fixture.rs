//! An in-memory project and history, served through mocks.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::{Duration, UNIX_EPOCH};

use bridle_harness::Harness;
use saga::test::Mocks;

use super::probe::{
    filter_existing_or_ignored, filter_gitignored, filter_non_executable, find_words, read_texts,
};
use crate::io::harness::load_harness_with;
use crate::services::history::{
    Change, ChangeKind, Commit, GitFileList, History, SECONDS_PER_DAY, list_git_files, read_blobs,
    read_cached_history, read_history, read_renames, read_uncommitted_changes,
    show_history_spinner,
};

const NOW: i64 = 1_800_000_000;

/// The current files and their commits. A blob's id is its text.
#[derive(Debug, Clone, Default)]
pub struct Fixture {
    files: BTreeMap<String, String>,
    history: History,
}

impl Fixture {
    /// Adds a commit with `writes` and `deletions`, dated `days` before `NOW`.
    pub fn with_commit(mut self, days: i64, writes: &[(&str, &str)], deletions: &[&str]) -> Self {
        let create_change = |path: &str, kind, before: Option<String>| Change {
            path: path.into(),
            kind,
            old_blob_id: before.unwrap_or_default(),
        };
        let mut changes = Vec::new();
        for (path, text) in writes {
            let before = self.files.insert((*path).into(), (*text).into());
            changes.push(create_change(
                path,
                if before.is_some() { ChangeKind::Modified } else { ChangeKind::Added },
                before,
            ));
        }
        changes.extend(
            deletions
                .iter()
                .map(|path| create_change(path, ChangeKind::Deleted, self.files.remove(*path))),
        );
        let id = format!("c{}", self.history.commits.len() + 1);
        let commit = Commit {
            id,
            time: NOW - days * SECONDS_PER_DAY,
            subject: "Work".into(),
            changes,
            ..Commit::default()
        };
        self.history.commits.insert(0, commit);
        self
    }

    /// Returns mocks for every effect that reads the project or its history.
    pub fn into_mocks(self) -> Mocks {
        let Self { files, history } = self;
        let (names, harness) =
            (files.keys().cloned().collect::<Vec<_>>(), Harness::from_files(files.clone()));
        let (cached, searched) = (history.clone(), files.clone());
        Mocks::new()
            .allow_unused()
            .clock(UNIX_EPOCH + Duration::from_secs(NOW.unsigned_abs()))
            .on_any(move |_: &list_git_files| {
                Ok(GitFileList { tracked: names.clone(), untracked: Vec::new() })
            })
            .on_any(move |_: &load_harness_with| harness.clone())
            .on_any(move |_: &read_cached_history| Ok(cached.clone()))
            .on_any(move |_: &read_history| Ok(history.clone()))
            .on_any(|_: &read_uncommitted_changes| Ok(Commit::default()))
            .on_any(|_: &read_renames| Ok(HashMap::new()))
            .on_any(|_: &filter_existing_or_ignored| BTreeSet::new())
            .on_any(|_: &filter_gitignored| BTreeSet::new())
            .on_any(|_: &show_history_spinner| indicatif::ProgressBar::hidden())
            .on_any(|_: &filter_non_executable| BTreeSet::new())
            .on_any(|call: &read_blobs| {
                Ok(call.ids.iter().map(|id| (id.clone(), id.clone())).collect())
            })
            .on_any(move |call: &read_texts| {
                let read_file = |path: &String| Some((path.clone(), files.get(path)?.clone()));
                (call.paths.iter().filter_map(read_file).collect(), Vec::new())
            })
            .on_any(move |call: &find_words| {
                let find_files = |word: &String| {
                    let contains_word = |file: &&String| searched[*file].contains(word);
                    (
                        word.clone(),
                        call.files.iter().filter(contains_word).cloned().collect::<Vec<_>>(),
                    )
                };
                let matches = call.words.iter().map(find_files);
                (matches.filter(|(_, files)| !files.is_empty()).collect(), Vec::new())
            })
    }
}
