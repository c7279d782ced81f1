//! The hook's persistent state for one session.
//!
//! The state is stored in the git directory, or in the user's cache directory outside a repository.
//! Any number of hook processes may use it concurrently.

use std::collections::HashMap;
use std::fs;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::time::Duration;

use bridle_core::error::{Error, Result};
use bridle_core::hash::compute_hash;
use bridle_guards::GuardContext;
use bridle_rules::ViolationFingerprint;
use jiff::Timestamp;
use saga::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::io::files::Access;
use crate::services::scan::Snapshot;

/// A session's directory is deleted when it has not been modified for this long.
const MAX_SESSION_AGE: Duration = Duration::from_secs(14 * 24 * 60 * 60);

/// Far larger than the snapshot of a very large project.
const MAX_STATE_BYTES: u64 = 256 << 20;

const SNAPSHOT_FILE: &str = "snapshot.json";
const FINGERPRINTS_FILE: &str = "cuts.json";
const TURN_FILE: &str = "turn.json";

/// The directory that holds one session's state.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SessionStore {
    /// No symlink below `base` is followed.
    base: PathBuf,
    directory: PathBuf,
}

impl SessionStore {
    /// The store for the session `id`, or `None` if there is no git directory and no home
    /// directory.
    pub fn new(guard_context: &GuardContext, id: &str) -> Option<Self> {
        let base = match &guard_context.project.git {
            Some(git) => git.dir.clone(),
            None => guard_context.home.as_ref()?.join(".cache"),
        };
        let name = format!("{:016x}", compute_hash((&guard_context.project.root, id)));
        Some(Self { directory: base.join("bridle/conversations").join(name), base })
    }

    fn get_access(&self) -> Access<'_> {
        Access::NoSymlinks(&self.base)
    }

    /// The value in the file `name`, or `None` if the file does not exist.
    fn load<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let path = self.directory.join(name);
        let result = self.get_access().read_bytes(&path, MAX_STATE_BYTES);
        match result.and_then(|json| serde_json::from_slice(&json).map_err(io::Error::other)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            result => result.map_err(|error| Error::from_io("read", &path, &error)),
        }
    }

    fn save(&self, name: &str, value: &impl Serialize) -> Result<()> {
        let path = self.directory.join(name);
        (serde_json::to_vec(value).map_err(io::Error::from))
            .and_then(|json| self.get_access().write_atomically(&path, &json))
            .map_err(|error| Error::from_io("write", &path, &error))
    }
}

/// Whether the session has a baseline snapshot.
#[effect]
pub fn has_snapshot(store: SessionStore) -> bool {
    store.get_access().resolve(store.directory.join(SNAPSHOT_FILE)).is_ok_and(|path| path.is_file())
}

/// The session's baseline snapshot, or `None` if none was saved.
#[effect]
pub fn load_snapshot(store: SessionStore) -> Result<Option<Snapshot>> {
    store.load(SNAPSHOT_FILE)
}

/// Replaces the session's baseline snapshot.
#[effect]
pub fn save_snapshot(store: SessionStore, snapshot: Snapshot) -> Result<()> {
    store.save(SNAPSHOT_FILE, &snapshot)
}

/// Stores the current time as the start of a foreground turn.
#[effect]
pub fn save_turn_start(store: SessionStore) -> Result<()> {
    store.save(TURN_FILE, &Timestamp::now())
}

/// Deletes the start time, so that the current turn cannot count as read-only.
#[effect]
pub fn delete_turn_start(store: SessionStore) {
    _ = store
        .get_access()
        .resolve(&store.directory)
        .and_then(|dir| fs::remove_file(dir.join(TURN_FILE)));
}

/// The start time of the current turn, if it is a foreground turn.
#[effect]
pub fn load_turn_start(store: SessionStore) -> Option<Timestamp> {
    store.load(TURN_FILE).ok()?
}

/// The fingerprints of the violations that this session's edits removed. A later edit may add each
/// of them back once, which is how code is moved.
#[effect]
pub fn load_removed_fingerprints(store: SessionStore) -> Vec<ViolationFingerprint> {
    store.load(FINGERPRINTS_FILE).ok().flatten().unwrap_or_default()
}

/// Replaces the stored fingerprints of removed violations.
#[effect]
pub fn save_removed_fingerprints(
    store: SessionStore,
    fingerprints: Vec<ViolationFingerprint>,
) -> Result<()> {
    store.save(FINGERPRINTS_FILE, &fingerprints)
}

/// Increments the counter of each of `keys` that is below `limit`, and returns which ones were.
#[effect]
pub fn increment_counters(
    store: SessionStore,
    keys: Vec<String>,
    limit: usize,
) -> Result<Vec<bool>> {
    let path = store.directory.join("tally");
    let increment = || -> io::Result<Vec<bool>> {
        let mut file = store.get_access().open_for_append(&path, MAX_STATE_BYTES)?;
        file.lock()?;
        let mut contents = Vec::new();
        file.read_to_end(&mut contents)?;
        let mut counts = HashMap::<&[u8], usize>::new();
        for line in contents.split(|&byte| byte == b'\n') {
            *counts.entry(line).or_default() += 1;
        }
        let mut new_lines = String::new();
        let is_below_limit = keys.iter().map(|key| {
            let line = format!("{:016x}", compute_hash(key));
            let is_below_limit = counts.get(line.as_bytes()).is_none_or(|&count| count < limit);
            new_lines.extend(is_below_limit.then(|| line + "\n"));
            is_below_limit
        });
        let is_below_limit = is_below_limit.collect();
        file.write_all(new_lines.as_bytes())?;
        Ok(is_below_limit)
    };
    increment().map_err(|error| Error::from_io("write", &path, &error))
}

/// Deletes the sibling directories of `store` that are older than `MAX_SESSION_AGE`.
#[effect]
pub fn delete_expired_sessions(store: SessionStore) {
    let Some(parent) = store.directory.parent() else { return };
    let sessions = store.get_access().resolve(parent).and_then(fs::read_dir);
    for session in sessions.into_iter().flatten().flatten() {
        let modified = session.metadata().and_then(|metadata| metadata.modified());
        if modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > MAX_SESSION_AGE)) {
            // Another hook may be deleting the directory too. The next session retries a failure.
            _ = fs::remove_dir_all(session.path());
        }
    }
}
