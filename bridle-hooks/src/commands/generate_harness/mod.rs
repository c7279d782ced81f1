//! `bridle generate-harness`: scaffold a small harness from the project's own facts.

mod answers;
mod existing;
mod ignored;
mod lock;
mod nested_agents;
mod permissions;
mod render;
mod report;
mod scaffold;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

use bridle_core::error::{Exit, Result};
use saga::prelude::*;

use self::answers::Answers;
use self::existing::ExistingFiles;
use self::ignored::find_ignored_files;
use self::scaffold::Scaffold;
use crate::io::files::open_project;
use crate::io::harness::load_harness_with;
use crate::io::output::print_report;
use crate::io::prompt::ask;
use crate::services::context::{Context, PromptMode};
use crate::services::detect::detect_facts;
use crate::services::plan::execute::apply_plan;
use crate::services::plan::write::read_file_states;
use crate::services::plan::{Plan, PlanResult};

/// Write a small harness from the project's own facts
#[derive(Debug, Clone, Default, PartialEq, clap::Args)]
pub struct Args {
    /// The directory to scaffold [default: the project that contains the working directory]
    pub dir: Option<PathBuf>,
    #[command(flatten)]
    pub answers: Answers,
}

/// Detects the facts, prompts for the missing ones, and writes the files that the project lacks.
#[saga]
pub async fn run(mut cx: Context, args: Args) -> Result<Exit> {
    if let Some(dir) = args.dir {
        let project = yield_!(Call(open_project(cx.project.cwd.join(dir))))?;
        for path in &mut cx.approvals.overwrite {
            *path = project
                .to_relative_path(cx.project.to_absolute_path(&path))
                .unwrap_or(path.clone());
        }
        cx.project = project;
    }
    let mut existing = ExistingFiles::new(yield_!(Call(read_file_states(
        cx.project.root.clone(),
        existing::list_input_paths()
    ))))?;
    if existing.has_instructions() {
        existing.harness = yield_!(Call(load_harness_with(cx.project.root.clone(), Vec::new())));
    }
    let config = existing.parse_user_config(&cx.approvals)?;
    args.answers.reject_overridden_flags(config.as_ref())?;
    let detected_facts = yield_!(detect_facts(cx.clone()))?;

    let mut answers =
        args.answers.with_defaults(existing.get_saved_answers().cloned().unwrap_or_default());
    let questions =
        answers.build_questions(&answers.override_facts(detected_facts.clone(), config.as_ref()));
    let is_interactive =
        matches!(cx.prompt_mode, PromptMode::Terminal | PromptMode::Relay) && !cx.dry_run;
    if is_interactive && existing.get_saved_answers().is_none() && !questions.is_empty() {
        answers.store_answers(&questions, yield_!(Call(ask(questions.clone())))?);
    }
    let facts = answers.override_facts(detected_facts, config.as_ref());

    let scaffold = Scaffold::new(&facts, &existing, &cx.approvals)?;
    // The lock is written last. If the run is killed before that, the next run finds the files
    // already up to date.
    let applied = if existing.is_empty(&facts) {
        // The outcome is known in advance, so a single batch of writes avoids a second disk sync.
        let plan = scaffold.plan_lock_write(
            scaffold.plan.clone(),
            &PlanResult::default(),
            answers,
            &existing,
        );
        yield_!(apply_plan(&cx, plan))?
    } else {
        let mut applied = yield_!(apply_plan(&cx, scaffold.plan.clone()))?;
        let lock_plan = scaffold.plan_lock_write(Plan::new(), &applied, answers, &existing);
        applied.entries.extend(yield_!(apply_plan(&cx, lock_plan))?.entries);
        applied
    };
    let paths = applied.entries.iter().map(|entry| entry.path.clone()).collect();
    let ignored = yield_!(Call(find_ignored_files(cx.project, paths)))?;
    let report = report::build_report(&facts, &scaffold, &applied, &ignored);
    yield_!(Call(print_report(cx.format, report)))?;
    Ok(applied.compute_exit())
}

#[cfg(test)]
mod saga_tests {
    use bridle_detect::{Repository, Snapshot};
    use saga::test::Steps;

    use super::*;
    use crate::io::prompt::question::Answer;
    use crate::services::detect::survey_project;
    use crate::services::mocks::expect_new_files;
    use crate::services::plan::{FileState, Operation};
    use crate::services::scaffold::LOCK_PATH;

    #[test]
    fn detects_facts_prompts_for_missing_ones_and_writes_lock_last() {
        let manifest = r#"{"name": "shop", "scripts": {"test": "jest"}}"#.to_owned();
        let snapshot =
            Snapshot::new(vec!["package.json".into()], [("package.json".to_owned(), manifest)]);
        let mut steps = Steps::new(run(Context::for_test("/shop"), Args::default()));
        let (call, reply) = steps.any_call::<read_file_states>();
        reply.reply(vec![FileState::Missing; call.paths.len()]);
        steps.any_call::<survey_project>().1.reply(Ok((snapshot, Repository::default())));

        let (call, reply) = steps.any_call::<ask>();
        let flags: Vec<_> = call.questions.iter().map(|question| question.flag.as_str()).collect();
        assert_eq!(flags, ["--description", "--lint"]);
        reply.reply(Ok(vec![Answer::Text("Sells tea.".into()), Answer::Text(String::new())]));

        let writes = expect_new_files(&mut steps);
        let Operation::Put(text) = &writes[0].operation else { panic!("{:?}", writes[0]) };
        assert!(text.starts_with("# shop\n\nSells tea.\n"), "{text}");
        assert!(text.contains("`npm test`"), "{text}");
        assert!(!text.contains("Lint"), "{text}");
        assert_eq!(writes.last().unwrap().path, LOCK_PATH);

        steps.any_call::<find_ignored_files>().1.reply(Ok(Vec::new()));
        steps.any_call::<print_report>().1.reply(Ok(()));
        assert_eq!(steps.finish().unwrap(), Ok(Exit::Success));
    }
}
