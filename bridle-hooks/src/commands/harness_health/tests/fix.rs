//! The sequence of effects that `--fix` yields.

use std::collections::BTreeSet;

use bridle_harness::Harness;
use pretty_assertions::assert_eq;
use saga::test::Steps;

use super::*;
use crate::io::files::list_files;
use crate::io::harness::load_harness_with;
use crate::io::prompt::ask;
use crate::io::prompt::question::Answer;
use crate::services::health::probe::{filter_existing_or_ignored, read_texts};
use crate::services::history::{History, read_blobs, read_cached_history, show_history_spinner};
use crate::services::plan::write::{read_file_states, write_files};
use crate::services::plan::{FileState, Operation};

#[test]
fn fix_analyzes_then_prompts_then_writes_then_reports() {
    const FLAT_SKILL: &str = ".claude/skills/a.md";
    let mut cx = Context::for_test("/p");
    cx.project.git = None;
    let mut steps = Steps::new(run(cx, Args { fix: true, ..Args::default() }));

    steps.any_call::<show_history_spinner>().1.reply(indicatif::ProgressBar::hidden());
    steps.expect(Call(saga::io::now())).reply(std::time::UNIX_EPOCH);
    steps.any_call::<read_cached_history>().1.reply(Ok(History::default()));
    steps.any_call::<list_files>().1.reply(Ok(vec![FLAT_SKILL.into()]));
    steps.any_call::<load_harness_with>().1.reply(Harness::from_files([(FLAT_SKILL, "Ship.")]));
    // The linked documents, then the manifests.
    steps.any_call::<read_texts>().1.reply(Default::default());
    steps.any_call::<read_texts>().1.reply(Default::default());
    steps.any_call::<filter_existing_or_ignored>().1.reply(BTreeSet::new());
    steps.any_call::<read_blobs>().1.reply(Ok(Default::default()));
    steps.any_call::<filter_non_executable>().1.reply(BTreeSet::new());
    steps.any_call::<filter_gitignored>().1.reply(BTreeSet::new());

    let (call, answers) = steps.any_call::<ask>();
    let prompts: Vec<_> = call.questions.into_iter().map(|question| question.prompt).collect();
    assert_eq!(prompts, [format!("Move {FLAT_SKILL} to {SKILL}?")]);
    answers.reply(Ok(vec![Answer::Yes]));

    let (call, on_disk) = steps.any_call::<read_file_states>();
    assert_eq!(call.paths, [FLAT_SKILL, SKILL]);
    on_disk.reply(vec![FileState::Text("Ship.".into()), FileState::Missing]);

    let (call, result) = steps.any_call::<write_files>();
    let writes: Vec<_> = call.writes.iter().map(|write| (&*write.path, &write.operation)).collect();
    assert_eq!(writes, [(FLAT_SKILL, &Operation::Move(SKILL.into()))]);
    result.reply(Ok(()));

    let (call, result) = steps.any_call::<print_report>();
    assert_eq!(call.report.findings, []);
    result.reply(Ok(()));
    assert_eq!(steps.finish().unwrap(), Ok(Exit::Success));
}
