//! `bridle ci-status`: lists the branch's latest runs, and optionally diagnoses the failed ones.

mod gh;
mod runs;

use std::path::PathBuf;

use bridle_core::error::{Exit, Result};
use bridle_core::report::{Page, Report, Style};
use saga::prelude::*;
use serde_json::json;

use self::gh::{find_remote_branch, list_branch_commits, list_runs, read_failed_log};
use self::runs::{CiRuns, Diagnosis, RemoteBranch};
use crate::io::harness::find_agent;
use crate::io::output::print_report;
use crate::io::prompt::question::{Detail, Question};
use crate::io::prompt::sagas::ask_question;
use crate::services::agent::run::run_tasks;
use crate::services::context::{Context, PromptMode};

const DIAGNOSIS_AGENT: &str = "ci-diagnose";

/// The page size of GitHub's API.
const MAX_BRANCH_RUNS: usize = 100;
/// The maximum number of results that GitHub's API returns for a filtered list.
const MAX_COMMIT_RUNS: usize = 1000;

/// Show the branch's latest runs on GitHub Actions
#[derive(Debug, Clone, Default, PartialEq, clap::Args)]
pub struct Args {
    /// The branch [default: the current branch]
    pub branch: Option<String>,
    /// Diagnose failed runs with the ci-diagnose agent, without confirmation
    #[arg(long)]
    pub diagnose: bool,
}

/// Lists the runs, and offers to diagnose the failed runs.
#[saga]
pub async fn run(cx: Context, args: Args) -> Result<Exit> {
    cx.project.require_repository()?;
    let root = cx.project.root.clone();
    let remote_branch = match args.branch {
        Some(branch) => RemoteBranch { branch, unpushed: 0, tip: None },
        None => yield_!(Call(find_remote_branch(root.clone())))?,
    };
    let runs = yield_!(load_runs(root, remote_branch))?;

    let (mut page, mut diagnoses) = (runs.render_page(), Vec::new());
    if runs.compute_exit() == Exit::Findings {
        let can_prompt = matches!(cx.prompt_mode, PromptMode::Terminal | PromptMode::Relay)
            && !cx.agents.no_agent;
        let prompt = format!("Diagnose the failure with the {DIAGNOSIS_AGENT} agent?");
        let question =
            Question::confirm(prompt, "--diagnose").with_detail(Detail::Text(page.to_string()));
        if args.diagnose || (can_prompt && yield_!(ask_question(question))?.is_yes()) {
            for (run, result) in
                runs.iter_failed_runs().zip(yield_!(diagnose_failures(cx.clone(), runs.clone()))?)
            {
                let render_error = |reason: &String| {
                    Page::from_line(Style::Warning.apply_to(format!("Not diagnosed: {reason}")))
                };
                page.heading(&run.workflow_name)
                    .append(result.as_ref().map_or_else(render_error, Diagnosis::render_page));
                diagnoses.push(json!({
                    "run": run.database_id,
                    "diagnosis": result.as_ref().ok(),
                    "error": result.as_ref().err(),
                }));
            }
        } else {
            let command = Style::Code.apply_to("bridle ci-status --diagnose");
            page.blank_line().line(
                command.with_suffix(format!(" has the {DIAGNOSIS_AGENT} agent find the cause.")),
            );
        }
    }
    let report = Report::new(page)
        .with_data("branch", &runs.remote_branch.branch)
        .with_data("unpushed", runs.remote_branch.unpushed)
        .with_data("ignored_runs", &runs.ignored_runs)
        .with_data("pushed_commit", &runs.remote_branch.tip)
        .with_data("runs", &runs.runs)
        .with_data("diagnoses", diagnoses);
    yield_!(Call(print_report(cx.format, report)))?;
    Ok(runs.compute_exit())
}

#[saga]
async fn load_runs(root: PathBuf, remote_branch: RemoteBranch) -> Result<CiRuns> {
    let branch = remote_branch.branch.clone();
    let commits = yield_!(Call(list_branch_commits(root.clone(), remote_branch.clone())))?;
    let mut all_runs =
        yield_!(Call(list_runs(root.clone(), branch.clone(), None, MAX_BRANCH_RUNS)))?;
    let runs = CiRuns::new(remote_branch.clone(), &commits, &all_runs);
    let commit = runs.runs.first().map(|run| &run.head_sha).or(commits.first()).cloned();
    if all_runs.len() < MAX_BRANCH_RUNS || commit.is_none() {
        return Ok(runs);
    }
    // Scheduled runs and fork runs can move a failed run of this commit past the first page.
    let commit_runs = yield_!(Call(list_runs(root, branch, commit, MAX_COMMIT_RUNS)))?;
    all_runs.extend(commit_runs);
    Ok(CiRuns::new(remote_branch, &commits, &all_runs))
}

/// Returns a diagnosis or an error message per failed run. An expired log affects only its own run.
#[saga]
async fn diagnose_failures(cx: Context, runs: CiRuns) -> Result<Vec<Result<Diagnosis, String>>> {
    let root = &cx.project.root;
    let logs =
        runs.iter_failed_runs().map(|run| Call(read_failed_log(root.clone(), run.database_id)));
    let logs = yield_!(All(logs.collect::<Vec<_>>()).limit(4));
    let has_agent = yield_!(Call(find_agent(root.clone(), DIAGNOSIS_AGENT.to_owned()))).is_some();
    let tasks = runs
        .iter_failed_runs()
        .zip(&logs)
        .filter_map(|(run, log)| Some(run.create_diagnosis_task(log.as_ref().ok()?)));
    let tasks: Vec<_> =
        tasks.map(|task| if has_agent { task.with_agent(DIAGNOSIS_AGENT) } else { task }).collect();
    let mut answers = yield_!(run_tasks::<Diagnosis>(cx.clone(), tasks))?.into_iter();
    let get_result = |log: Result<String>| match log {
        Ok(_) => answers.next().map(|answer| answer.map_err(|failure| failure.to_string())),
        Err(error) => Some(Err(error.to_string())),
    };
    Ok(logs.into_iter().filter_map(get_result).collect())
}

#[cfg(test)]
mod tests {
    use saga::test::{Mocks, Steps};

    use super::runs::CiRun;
    use super::*;
    use crate::io::prompt::ask;
    use crate::io::prompt::question::Answer;
    use crate::services::agent::run_agents;

    fn mock_runs(runs: &[(&str, &str, &str)]) -> Mocks {
        let create_run = |(name, commit, conclusion): &(&str, &str, &str)| CiRun {
            workflow_name: name.to_string(),
            head_sha: commit.to_string(),
            conclusion: conclusion.to_string(),
            ..CiRun::default()
        };
        Mocks::new()
            .sequence::<find_remote_branch>([Ok(RemoteBranch {
                branch: "fix".into(),
                unpushed: 0,
                tip: None,
            })])
            .sequence::<list_branch_commits>([Ok(Vec::new())])
            .sequence::<list_runs>([Ok(runs.iter().map(create_run).collect())])
            .on_any(|_: &print_report| Ok(()))
    }

    #[test]
    fn ignores_failures_of_earlier_commits_and_attempts() {
        let runs = [("CI", "new", "success"), ("CI", "new", "failure"), ("Lint", "old", "failure")];
        assert_eq!(
            mock_runs(&runs).run(run(Context::for_test("/p"), Args::default())).unwrap(),
            Ok(Exit::Success)
        );
    }

    #[test]
    fn reads_log_and_diagnoses_failed_run_after_confirmation() {
        let cx = Context::for_test("/p");
        let branch = RemoteBranch { branch: "fix".into(), unpushed: 0, tip: None };
        let failed_run = CiRun { database_id: 7, conclusion: "failure".into(), ..CiRun::default() };
        let log = "test\tRun\t2027-01-02T09:00:00.1Z no module named tea\n";
        let task = failed_run.create_diagnosis_task(log);
        assert!(task.prompt.contains("== test\tRun\nno module named tea\n"), "{}", task.prompt);
        let diagnosis = json!({ "cause": "tea is not installed", "fix": "add it" });

        let mut steps = Steps::new(run(cx.clone(), Args::default()));
        steps.expect(Call(find_remote_branch("/p".into()))).reply(Ok(branch.clone()));
        steps.expect(Call(list_branch_commits("/p".into(), branch))).reply(Ok(Vec::new()));
        steps
            .expect(Call(list_runs("/p".into(), "fix".into(), None, MAX_BRANCH_RUNS)))
            .reply(Ok(vec![failed_run]));
        steps.any_call::<ask>().1.reply(Ok(vec![Answer::Yes]));
        steps.expect(Call(read_failed_log("/p".into(), 7))).reply(Ok(log.into()));
        steps.expect(Call(find_agent("/p".into(), DIAGNOSIS_AGENT.into()))).reply(None);
        steps
            .expect(Call(run_agents("/p".into(), cx.agents, vec![task])))
            .reply(Ok(vec![Ok(diagnosis)]));
        let (call, reply) = steps.any_call::<print_report>();
        assert!(call.report.page.to_string().contains("Cause: tea is not installed"));
        reply.reply(Ok(()));
        assert_eq!(steps.finish().unwrap(), Ok(Exit::Findings));
    }
}
