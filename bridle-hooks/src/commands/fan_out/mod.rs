//! `bridle fan-out`.

mod items;
mod report;
mod tasks;

use bridle_core::error::{Error, ErrorKind, Exit, Result};
use bridle_core::finding::FindingKind;
use saga::prelude::*;

use self::items::{ExpandedItems, expand_arguments};
use self::report::{FanOutResult, build_dry_run_report};
use self::tasks::{ItemOutput, PatternsOutput, create_item_task, create_pattern_tasks};
use crate::io::files::{list_files, require_project_paths};
use crate::io::harness::load_harness_with;
use crate::io::output::print_report;
use crate::services::agent::run::run_tasks;
use crate::services::agent::{pin_list, read_piped_stdin};
use crate::services::context::Context;
use crate::services::lookup::require_agent;
use crate::services::review::run::merge_reviews;
use crate::services::review::{ExcludedFile, ExclusionReason, ReviewOutput};

/// Run one agent over many items in parallel
#[derive(Debug, Clone, clap::Args)]
pub struct Args {
    /// The agent. It may write within its `scope:`, and is read-only without one
    pub agent: String,
    /// Paths, quoted globs, names or comma-separated lists; with none, or `-`, the lines of stdin
    pub items: Vec<String>,
    /// The task for each item, if the agent's own instructions do not define it
    #[arg(long, value_name = "TEXT")]
    pub task: Option<String>,
}

#[saga]
pub async fn run(cx: Context, args: Args) -> Result<Exit> {
    let harness = yield_!(Call(load_harness_with(cx.project.root.clone(), Vec::new())));
    let agent = require_agent(&harness, &args.agent)?;
    let scope = agent.scope.as_ref().map(|scope| scope.globs());

    let ExpandedItems { items, secrets } = yield_!(collect_items(&cx, args.items))?;
    if cx.dry_run {
        yield_!(Call(print_report(cx.format, build_dry_run_report(&agent.name, scope, &items))))?;
        return Ok(Exit::Success);
    }

    let tasks = items
        .iter()
        .map(|item| create_item_task(&agent.name, scope, args.task.as_deref(), item))
        .collect();
    let mut answers = yield_!(run_tasks::<ItemOutput>(cx.clone(), tasks))?;
    if scope.is_none() {
        // A read-only agent has no write tool, so any change that it reports is false.
        answers.iter_mut().flatten().for_each(|answer| answer.changed.clear());
    }
    let items: Vec<_> = items.into_iter().zip(answers).collect();

    let answered: Vec<_> =
        items.iter().filter_map(|(item, answer)| Some((&**item, answer.as_ref().ok()?))).collect();
    let patterns =
        yield_!(run_tasks::<PatternsOutput>(cx.clone(), create_pattern_tasks(&answered)))?;
    let reviews = answered.iter().map(|(item, answer)| {
        ((*item).to_owned(), Ok(ReviewOutput { findings: answer.findings.clone() }))
    });
    let reviews = reviews.collect();
    let mut review = yield_!(merge_reviews(cx.clone(), FindingKind::FanOut, reviews));
    review.excluded_files = secrets
        .into_iter()
        .map(|file| ExcludedFile { file, reason: ExclusionReason::Secret })
        .collect();

    let (report, exit) =
        FanOutResult { agent: agent.name.clone(), items, patterns, review }.into_report();
    yield_!(Call(print_report(cx.format, report)))?;
    Ok(exit)
}

#[saga]
async fn collect_items(cx: &Context, mut arguments: Vec<String>) -> Result<ExpandedItems> {
    let reads_stdin = arguments.is_empty() || arguments.iter().any(|argument| argument == "-");
    arguments.retain(|argument| argument != "-");
    if reads_stdin {
        arguments.extend(yield_!(Call(read_piped_stdin()))?.lines().map(String::from));
    }
    let files = yield_!(Call(list_files(cx.project.clone())))?;
    // The relay reruns this command, and files that a worker created or renamed would change the
    // glob matches. The first run's list is therefore reused.
    let expanded = expand_arguments(&cx.project, &files, &arguments);
    let list = expanded.as_ref().map(|expanded| expanded.items.clone()).unwrap_or_default();
    let items = yield_!(Call(pin_list("fan-out items".into(), list)));
    if items.is_empty() {
        let hint = "List items after the agent, or pipe them to stdin, one per line. Secret files are excluded.";
        return Err(expanded
            .err()
            .unwrap_or_else(|| Error::new(ErrorKind::Usage, "no items were given", hint)));
    }
    yield_!(Call(require_project_paths(cx.project.root.clone(), items.clone())))?;
    Ok(ExpandedItems { items, ..expanded.unwrap_or_default() })
}

#[cfg(test)]
mod tests {
    use bridle_harness::Harness;
    use saga::test::{Mocks, Steps};
    use serde_json::json;

    use super::*;
    use crate::services::agent::run_agents;
    use crate::services::agent::task::{Access, Failure, Task};
    use crate::services::review::mocks::{capture_report, mock_review};

    fn mock_fan_out(
        files: Vec<String>,
        answer_task: fn(&Task) -> Result<serde_json::Value, Failure>,
    ) -> (Mocks, Args) {
        let worker =
            (".claude/agents/w.md", "---\nname: w\ndescription: d\nscope: ['*.rs']\n---\n");
        let mocks = mock_review(&[worker], answer_task)
            .on_any(move |_: &list_files| Ok(files.clone()))
            .on_any(|_: &require_project_paths| Ok(()))
            .on_any(|call: &pin_list| call.list.clone());
        (mocks, Args { agent: "w".into(), items: vec!["*.rs".into()], task: None })
    }

    #[test]
    fn validates_items_then_runs_item_tasks_then_searches_patterns() {
        let cx = Context::for_test("/p");
        let agent = (".claude/agents/r.md", "---\nname: r\ndescription: d\n---\n");
        let items = vec!["a.rs".to_owned(), "b.rs".to_owned()];
        let output = json!({"status": "done", "summary": "s"});
        let answer: ItemOutput = serde_json::from_value(output.clone()).unwrap();
        let item_tasks = items.iter().map(|item| create_item_task("r", None, None, item)).collect();
        let search_tasks = create_pattern_tasks(&[("a.rs", &answer), ("b.rs", &answer)]);
        let create_call = |tasks| Call(run_agents("/p".into(), cx.agents.clone(), tasks));

        let args = Args { agent: "r".into(), items: vec!["-".into()], task: None };
        let mut steps = Steps::new(run(cx.clone(), args));
        steps.any_call::<load_harness_with>().1.reply(Harness::from_files([agent]));
        steps.expect(Call(read_piped_stdin())).reply(Ok("*.rs\n".into()));
        steps.expect(Call(list_files(cx.project.clone()))).reply(Ok(items.clone()));
        steps.expect(Call(pin_list("fan-out items".into(), items.clone()))).reply(items.clone());
        steps.expect(Call(require_project_paths("/p".into(), items))).reply(Ok(()));
        steps.expect(create_call(item_tasks)).reply(Ok(vec![Ok(output); 2]));
        steps.expect(create_call(search_tasks)).reply(Ok(vec![Ok(json!({"patterns": []}))]));
        steps.any_call::<print_report>().1.reply(Ok(()));
        assert_eq!(steps.finish().unwrap(), Ok(Exit::Success));
    }

    #[test]
    fn failed_item_does_not_affect_other_results_or_patterns() {
        let (mocks, args) = mock_fan_out(
            ["a.rs", "b.rs", "c.rs"].map(String::from).into(),
            |task| {
                let is_worker = task.access == Access::Write(vec!["*.rs".into()]);
                assert_eq!(is_worker, task.label != "patterns");
                match &*task.label {
                    "b.rs" => Err(Failure::TimedOut(1)),
                    "patterns" => Ok(
                        json!({"patterns": [{"pattern": "same", "items": ["a.rs", "b.rs", "c.rs"]}]}),
                    ),
                    _ => Ok(json!({"status": "done", "summary": "fine"})),
                }
            },
        );
        let (exit, report) = capture_report(mocks, run(Context::for_test("/p"), args));
        assert_eq!(exit, Exit::Failed);
        let statuses: Vec<_> =
            report.data["items"].as_array().unwrap().iter().map(|item| &item["status"]).collect();
        assert_eq!(statuses, ["done", "failed", "done"]);
        assert_eq!(
            report.data["patterns"],
            json!([{"pattern": "same", "items": ["a.rs", "c.rs"]}])
        );
    }
}
