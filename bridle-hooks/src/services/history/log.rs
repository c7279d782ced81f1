//! Runs `git log` and parses its output as a stream, so that a query can stop early.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use bridle_core::error::Result;
use bridle_core::path::list_ancestors;
use bridle_core::path_encoding::{escape_path, unescape_path};
use bridle_core::project::Project;

use bridle_health::{Change, ChangeKind, Commit, History};

use super::query::{HistoryQuery, StopCondition};
use crate::io::git::{self, PLAIN_DIFF_OPTIONS};

const RAW_OPTIONS: [&str; 4] = ["-z", "--raw", "--no-abbrev", "--no-renames"];

/// git compares every pathspec with every entry of a changed directory in every commit. Above this
/// count, it is faster to pass ancestor directories and filter the output.
const MAX_PATHSPECS: usize = 64;

/// Runs `query` synchronously, for use in the body of another effect.
pub fn run_query(project: &Project, query: &HistoryQuery) -> Result<History> {
    run_and_record(project, query, None)
}

/// Parses the `transcript` that `run_and_record` saved for the same `query`.
pub(super) fn parse_transcript(
    project: &Project,
    query: &HistoryQuery,
    transcript: &[u8],
) -> Option<History> {
    let mut parser = LogParser::new(&project.root, query, None);
    parser.parse_output(transcript).ok().map(|_| parser.into_history())
}

/// Runs `query` and appends git's output to `transcript`.
pub(super) fn run_and_record(
    project: &Project,
    query: &HistoryQuery,
    transcript: Option<&mut Vec<u8>>,
) -> Result<History> {
    if project.git.is_none() {
        return Ok(History::default());
    }
    let options = ["log", "--no-notes", "--no-use-mailmap", "--format=%H %at %P%x00%an%x00%s"];
    let mut args: Vec<String> = options
        .into_iter()
        .chain(RAW_OPTIONS)
        .chain(PLAIN_DIFF_OPTIONS)
        .map(String::from)
        .collect();
    args.extend(query.limit.map(|limit| format!("--max-count={limit}")));
    // The limit bounds git's work, so commits that do not change the paths must count too.
    args.extend(query.limit.map(|_| "--sparse".to_owned()));
    args.extend(query.after.map(|time| format!("--max-age={}", time.max(0))));
    // `--ignore-missing` makes a branch with no commits an empty history.
    args.extend(["--ignore-missing", "--stdin"].map(String::from));

    let input = unescape_path(&query.build_stdin()).into_os_string().into_encoded_bytes();
    let mut process = git::Process::start(&project.root, &args, input)?;
    let mut parser = LogParser::new(&project.root, query, transcript);
    let end = parser.parse_output(BufReader::with_capacity(1 << 16, &mut process));
    let end =
        end.map_err(|cause| cause.downcast().unwrap_or_else(|error| process.to_error(&error)))?;
    if matches!(end, ParseOutcome::EndOfOutput) && process.finish_if_successful()?.is_none() {
        git::ensure_usable(&project.root)?;
        // A treeless clone lacks the objects of older commits, so its history is truncated.
        parser.history.shallow = true;
    }
    Ok(parser.into_history())
}

impl HistoryQuery {
    /// Whether the pathspecs are ancestors of `paths`, so that the output needs filtering.
    fn is_widened(&self) -> bool {
        self.paths.len() > MAX_PATHSPECS
    }

    fn build_pathspecs(&self) -> BTreeSet<&str> {
        let mut paths: BTreeSet<&str> = self.paths.iter().map(String::as_str).collect();
        let mut depth = paths.iter().map(|path| path.matches('/').count()).max().unwrap_or(0);
        while self.is_widened() && paths.len() > MAX_PATHSPECS && depth > 0 {
            depth -= 1;
            let find_end =
                |path: &str| path.match_indices('/').nth(depth).map_or(path.len(), |slash| slash.0);
            paths = paths.into_iter().map(|path| &path[..find_end(path)]).collect();
        }
        paths
    }

    fn build_stdin(&self) -> String {
        let mut lines: Vec<&str> = self.revisions.iter().map(String::as_str).collect();
        if lines.is_empty() {
            lines.push("HEAD");
        }
        lines.push("--");
        // `--stdin` cannot accept a path with a line break, so its parent directory is passed.
        lines.extend(self.build_pathspecs().into_iter().map(|path| {
            match path.split_once(['\n', '\r']) {
                Some((start, _)) => start.rsplit_once('/').map_or(".", |(dir, _)| dir),
                None if path.is_empty() => ".",
                None => path,
            }
        }));
        lines.join("\n") + "\n"
    }
}

enum ParseOutcome {
    EndOfOutput,
    StoppedEarly,
}

struct LogParser<'a> {
    root: &'a Path,
    query: &'a HistoryQuery,
    history: History,
    pending: BTreeMap<&'a str, StopCondition>,
    /// If the query has a limit: the commits read so far, and their parents plus the start
    /// revisions.
    visited: HashSet<String>,
    parents: BTreeSet<String>,
    /// The query's paths, if the output needs filtering.
    path_filter: Option<HashSet<&'a str>>,
    transcript: Option<&'a mut Vec<u8>>,
}

impl<'a> LogParser<'a> {
    fn new(root: &'a Path, query: &'a HistoryQuery, transcript: Option<&'a mut Vec<u8>>) -> Self {
        let pending =
            query.until.iter().map(|(path, condition)| (path.as_str(), *condition)).collect();
        let path_filter =
            query.is_widened().then(|| query.paths.iter().map(String::as_str).collect());
        let parents = query.revisions.iter().cloned().collect();
        let (history, visited) = Default::default();
        Self { root, query, history, pending, visited, parents, path_filter, transcript }
    }

    fn parse_output(&mut self, mut output: impl BufRead) -> io::Result<ParseOutcome> {
        let (mut record, mut is_boundary) = (Vec::new(), false);
        while output.read_until(0, &mut record)? > 0 {
            // A change has one more field, the path. A commit has two, the author and the subject.
            let is_change = record.trim_ascii_start().starts_with(b":");
            for _ in 0..if is_change { 1 } else { 2 } {
                output.read_until(0, &mut record)?;
            }
            if let Some(transcript) = &mut self.transcript {
                transcript.extend_from_slice(&record);
            }
            let text = str::from_utf8(&record);
            let text: Cow<str> = text.map_or_else(|_| escape_path(&record).into(), Into::into);
            let (first, rest) = text.split_once('\0').unwrap_or_default();
            let rest = rest.strip_suffix('\0').unwrap_or(rest);
            if !is_change {
                is_boundary = self.start_commit(first, rest).map_err(io::Error::other)?;
            } else if !is_boundary
                && self.matches_filter(rest)
                && parse_change(first, rest).is_some_and(|change| self.add_change(change))
            {
                return Ok(ParseOutcome::StoppedEarly);
            }
            record.clear();
        }
        Ok(ParseOutcome::EndOfOutput)
    }

    /// Starts a commit, and returns whether it is the boundary of a shallow clone.
    fn start_commit(&mut self, header: &str, details: &str) -> Result<bool> {
        let mut header = header.split_ascii_whitespace().peekable();
        let (Some(id), Some(time)) = (header.next(), header.next()) else { return Ok(false) };
        let is_boundary = header.peek().is_none() && git::is_shallow(self.root)?;
        self.history.shallow |= is_boundary;
        if self.query.limit.is_some() {
            self.visited.insert(id.to_owned());
            self.parents.extend(header.map(str::to_owned));
        }
        let (author, subject) = details.split_once('\0').unwrap_or_default();
        self.drop_unmatched_commit();
        self.history.commits.push(Commit {
            id: id.to_owned(),
            time: time.parse().unwrap_or_default(),
            author: author.to_owned(),
            subject: subject.to_owned(),
            changes: Vec::new(),
        });
        Ok(is_boundary)
    }

    fn matches_filter(&self, path: &str) -> bool {
        let mut ancestors = list_ancestors(path).chain([path, ""]);
        self.path_filter
            .as_ref()
            .is_none_or(|path_filter| ancestors.any(|path| path_filter.contains(path)))
    }

    /// Adds `change` to the current commit, and returns whether it satisfied the last stop
    /// condition.
    fn add_change(&mut self, change: Change) -> bool {
        let is_satisfied = |condition: &StopCondition| {
            *condition == StopCondition::LastChange || change.kind == ChangeKind::Added
        };
        let was_satisfied = self.pending.get(change.path.as_str()).is_some_and(is_satisfied);
        if was_satisfied {
            self.pending.remove(change.path.as_str());
        }
        if let Some(commit) = self.history.commits.last_mut() {
            commit.changes.push(change);
        }
        was_satisfied && self.pending.is_empty()
    }

    /// Removes the last commit if it changed none of the query's paths.
    fn drop_unmatched_commit(&mut self) {
        self.history
            .commits
            .pop_if(|commit| !self.query.paths.is_empty() && commit.changes.is_empty());
    }

    fn into_history(mut self) -> History {
        self.drop_unmatched_commit();
        if self.query.limit == Some(self.visited.len()) {
            self.parents.retain(|parent| !self.visited.contains(parent));
            self.history.frontier = self.parents.into_iter().collect();
        }
        self.history
    }
}

/// Parses `:MODE MODE BEFORE AFTER STATUS`.
fn parse_change(raw: &str, path: &str) -> Option<Change> {
    let ids = raw.trim_ascii_start().get(":100644 100644 ".len()..)?;
    let kind = match ids.as_bytes().last()? {
        b'A' => ChangeKind::Added,
        b'D' => ChangeKind::Deleted,
        _ => ChangeKind::Modified,
    };
    Some(Change { path: path.to_owned(), kind, old_blob_id: ids.split_once(' ')?.0.to_owned() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn widens_pathspecs_and_filters_output_by_original_paths() {
        let paths = (0..100).map(|number| format!("packages/p{number}/src")).collect();
        let query = HistoryQuery { paths, ..HistoryQuery::default() };
        assert_eq!(query.build_stdin(), "HEAD\n--\npackages\n");

        let format_commit =
            |id, path| format!("{id} 1 parent\0me\0Subject\0\n:100644 100644 a b M\0{path}\0");
        let log = [("a", "packages/p1/x"), ("b", "packages/p1/src/x"), ("c", "packages/p1/src2")];
        let mut parser = LogParser::new(Path::new("/p"), &query, None);
        parser
            .parse_output(log.map(|(id, path)| format_commit(id, path)).concat().as_bytes())
            .unwrap();
        let ids: Vec<_> =
            parser.into_history().commits.into_iter().map(|commit| commit.id).collect();
        assert_eq!(ids, ["b"]);
    }
}
