//! A branch's runs on GitHub Actions.

use std::collections::HashSet;

use bridle_core::error::Exit;
use bridle_core::report::{Line, Page, Style, Table, format_count};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::services::agent::task::{self, Task};

/// The remote counterpart of a local branch.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct RemoteBranch {
    pub branch: String,
    /// The number of local commits that the remote branch lacks.
    pub unpushed: usize,
    /// The last fetched or pushed commit of the remote branch.
    pub tip: Option<String>,
}

/// One element of the output of `gh run list --json`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all(deserialize = "camelCase"))]
pub struct CiRun {
    /// The run ID for `gh run view`.
    pub database_id: u64,
    /// The workflow's ID. Two workflows can have the same name.
    #[serde(default)]
    pub workflow_database_id: u64,
    pub workflow_name: String,
    /// The triggering event, such as `push`.
    pub event: String,
    /// `completed`, `in_progress`, `queued` or another GitHub run status.
    pub status: String,
    /// Empty until the run has completed.
    pub conclusion: String,
    pub head_sha: String,
    pub url: String,
}

impl CiRun {
    /// The value of gh's `--json` option.
    pub const FIELDS: &str =
        "databaseId,workflowDatabaseId,workflowName,event,status,conclusion,headSha,url";

    /// Whether a pull request triggered the run. Such a run can belong to a fork's branch with the
    /// same name, and `gh run list` has no field for the head repository.
    fn is_for_pull_request(&self) -> bool {
        self.event.starts_with("pull_request")
    }

    /// Whether `conclusion` is one that gh classifies as a failure.
    pub fn has_failed(&self) -> bool {
        matches!(
            self.conclusion.as_str(),
            "failure" | "timed_out" | "startup_failure" | "action_required"
        )
    }

    /// Creates the diagnosis task from `log`, the log of the run's failed steps.
    pub fn create_diagnosis_task(&self, log: &str) -> Task {
        let log = format_log(log);
        let start =
            log.ceil_char_boundary(log.len().saturating_sub(task::MAX_PROMPT_BYTES - 2_000));
        let truncation_note = if start > 0 { " It is long, so only its end is given." } else { "" };
        let prompt = format!(
            "The CI workflow {:?} failed on commit {}. Find the first real error, and its cause in \
             this project. Here is the log of the failed steps.{truncation_note}\n\n{}",
            self.workflow_name,
            self.head_sha,
            task::format_code_block("log", &log[start..]),
        );
        Task::new::<Diagnosis>(format!("diagnose {}", self.workflow_name), prompt).with_omissions(
            (start > 0).then(|| format!("the first {start} of {} bytes of the log", log.len())),
        )
    }
}

/// gh prefixes each line of `log` with the job, the step and a timestamp. The job and the step
/// become a header, and the timestamp and ANSI escapes are removed.
fn format_log(log: &str) -> String {
    let (mut output, mut current_step) = (String::new(), "");
    for line in log.lines() {
        let tab = line.match_indices('\t').nth(1);
        let (step, text) =
            tab.map_or(("", line), |(index, _)| (&line[..index], &line[index + 1..]));
        if step != current_step {
            output += &format!("== {step}\n");
            current_step = step;
        }
        let split = text.split_once("Z ").filter(|(timestamp, _)| !timestamp.contains(' '));
        output += &format!("{}\n", anstream::adapter::strip_str(split.map_or(text, |it| it.1)));
    }
    output
}

/// The diagnosis of a failed run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Diagnosis {
    /// The cause in one or two sentences, or what the log lacks if it does not show the cause.
    pub cause: String,
    /// What to change, naming the file and line.
    pub fix: String,
    /// A command that reproduces the failure locally, if there is one.
    pub reproduce: Option<String>,
}

impl Diagnosis {
    pub fn render_page(&self) -> Page {
        let mut page = Page::new();
        page.indented(Style::Bold.apply_to("Cause: ").with_suffix(&self.cause))
            .indented(Style::Bold.apply_to("Fix: ").with_suffix(&self.fix));
        if let Some(command) = &self.reproduce {
            page.indented(
                Style::Bold.apply_to("Reproduce: ").with_suffix(Style::Code.apply_to(command)),
            );
        }
        page
    }
}

/// The first run of each workflow and event in `runs`, which are newest first.
fn select_latest_runs<'a>(runs: impl IntoIterator<Item = &'a CiRun>) -> Vec<CiRun> {
    let mut seen = HashSet::new();
    let is_first =
        |run: &&'a CiRun| seen.insert((run.workflow_database_id, &run.workflow_name, &run.event));
    runs.into_iter().filter(is_first).cloned().collect()
}

/// The runs of the newest branch commit that has any runs.
#[derive(Debug, Clone, PartialEq)]
pub struct CiRuns {
    pub remote_branch: RemoteBranch,
    /// The latest run of each workflow.
    pub runs: Vec<CiRun>,
    /// The pull-request runs that are newer than `runs`, for commits that are not on the branch.
    pub ignored_runs: Vec<CiRun>,
}

impl CiRuns {
    /// Selects from `all_runs`, the output of gh. `all_runs` and `commits` are sorted newest first.
    pub fn new(remote_branch: RemoteBranch, commits: &[String], all_runs: &[CiRun]) -> Self {
        let find_depth = |run: &CiRun| commits.iter().position(|commit| *commit == run.head_sha);
        let is_on_branch = |run: &&CiRun| !run.is_for_pull_request() || find_depth(run).is_some();
        // A commit missing from `commits` was pushed after the last fetch. Known commits are
        // ordered by history, because a run for an old commit can start late.
        let newest = match all_runs.iter().find(is_on_branch) {
            Some(run) if find_depth(run).is_none() => Some(run),
            _ => all_runs.iter().min_by_key(|run| find_depth(run).unwrap_or(usize::MAX)),
        };
        let commit = newest.filter(is_on_branch).map(|run| &run.head_sha);
        let is_selected = |run: &&CiRun| Some(&run.head_sha) == commit;
        let newer = all_runs.iter().take_while(|run| !is_selected(run));
        let ignored_runs = newer.filter(|run| !is_on_branch(run)).cloned().collect();
        Self {
            remote_branch,
            runs: select_latest_runs(all_runs.iter().filter(is_selected)),
            ignored_runs,
        }
    }

    pub fn iter_failed_runs(&self) -> impl Iterator<Item = &CiRun> {
        self.runs.iter().filter(|run| run.has_failed())
    }

    /// Exit code 1 if a run failed, and 2 if all listed runs were ignored.
    pub fn compute_exit(&self) -> Exit {
        if self.iter_failed_runs().next().is_some() {
            Exit::Findings
        } else if self.runs.is_empty() && !self.ignored_runs.is_empty() {
            Exit::Failed
        } else {
            Exit::Success
        }
    }

    /// Renders one row per run, followed by warnings about commits that the runs do not cover.
    pub fn render_page(&self) -> Page {
        let RemoteBranch { branch, unpushed, tip } = &self.remote_branch;
        let ignored_note = (!self.ignored_runs.is_empty()).then(|| {
            Style::Warning.apply_to(format!(
                "Ignored {} ({} failed) for commits that this clone does not have on the remote's \
                 {branch}, such as a fork's. If they are yours, run `git fetch`.",
                format_count(self.ignored_runs.len(), "pull-request run"),
                self.ignored_runs.iter().filter(|run| run.has_failed()).count(),
            ))
        });
        let Some(newest) = self.runs.first() else {
            return Page::from_line(ignored_note.unwrap_or_else(|| Line::from(format!(
                "{branch} has no runs on GitHub Actions. Its workflows may start only on a pull \
                 request."
            ))));
        };
        let mut table = Table::default();
        for run in &self.runs {
            let status = match run.conclusion.as_str() {
                "success" => Style::Success.apply_to("passed"),
                "failure" => Style::Failure.apply_to("failed"),
                "" => Style::Warning.apply_to(run.status.replace('_', " ")),
                other => if run.has_failed() { Style::Failure } else { Style::Dim }
                    .apply_to(other.replace('_', " ")),
            };
            let [event, url] = [&run.event, &run.url].map(|text| Style::Dim.apply_to(text));
            table.push_row([status, Line::from(&run.workflow_name), event, url]);
        }
        let mut page = Page::from_line(
            Style::Bold.apply_to(branch).with_suffix(format!(" at {:.7}", newest.head_sha)),
        );
        page.table(table);
        if let Some(tip) = tip.as_ref().filter(|tip| **tip != newest.head_sha) {
            page.blank_line().line(Style::Warning.apply_to(format!(
                "That is not the last commit that you pushed or fetched, which is {tip:.7}."
            )));
        }
        if let Some(note) = ignored_note {
            page.blank_line().line(note);
        }
        if *unpushed > 0 {
            page.blank_line().line(Style::Warning.apply_to(format!(
                "These runs do not cover the {} that you have not pushed.",
                format_count(*unpushed, "commit")
            )));
        }
        page
    }
}
