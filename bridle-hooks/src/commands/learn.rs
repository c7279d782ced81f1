//! `bridle learn`.

use bridle_core::error::{Exit, Result};
use saga::prelude::*;

use crate::io::output::print_report;
use crate::io::prompt::question::Question;
use crate::io::prompt::sagas::ask_missing;
use crate::services::authoring::{CheckFlags, parse_globs};
use crate::services::context::Context;
use crate::services::lessons::{Feedback, write_lessons};
use crate::services::load::load_harness_and_files;

/// Turn feedback into a rule that is enforced
///
/// Claude selects the rule and drafts its text and its check. bridle runs the check's examples,
/// shows its matches in the current code, and asks before it writes. With --prose or an explicit
/// check, no model is used.
#[derive(Debug, Clone, clap::Args)]
pub struct Args {
    /// What went wrong, as you would write it in a code review
    pub feedback: Vec<String>,
    /// The target rule, existing or new
    #[arg(long, value_name = "NAME")]
    pub rule: Option<String>,
    /// The files that the rule applies to; repeat, or separate with commas
    #[arg(long, value_name = "GLOB")]
    pub paths: Vec<String>,
    /// The description of a new rule
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    pub description: Option<String>,
    /// The rule's text [default: the feedback]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub prose: Option<String>,
    #[command(flatten)]
    pub check: CheckFlags,
}

#[saga]
pub async fn run(cx: Context, args: Args) -> Result<Exit> {
    let prose = args.prose.filter(|prose| !prose.trim().is_empty());
    let input = (!args.feedback.is_empty()).then(|| args.feedback.join(" ")).or(prose.clone());
    let [text] =
        yield_!(ask_missing([(input, Question::text("What should Claude learn?", "FEEDBACK"))]))?;
    let has_severity = args.check.severity.is_some();
    let entry = args.check.into_entry();
    let feedback = [Feedback {
        text,
        rule: args.rule,
        paths: parse_globs(&args.paths),
        description: args.description,
        prose,
        severity: entry.as_ref().filter(|_| has_severity).map(|entry| entry.severity),
        entry,
        ..Feedback::default()
    }];
    let (harness, files) = yield_!(load_harness_and_files(&cx))?;
    // Report an invalid --rule or --paths before the cost of a model call.
    feedback[0].to_lesson(&harness.rules)?;
    let (report, exit) = yield_!(write_lessons(&cx, &feedback, &harness.rules, &files))?;
    yield_!(Call(print_report(cx.format, report)))?;
    Ok(exit)
}

#[cfg(test)]
mod tests {
    use bridle_harness::Harness;
    use saga::test::{Mocks, Steps};
    use serde_json::{Value, json};

    use super::*;
    use crate::io::files::list_files;
    use crate::io::harness::load_harness_with;
    use crate::io::output::print_notice;
    use crate::io::prompt::ask;
    use crate::io::prompt::question::{Answer, Detail};
    use crate::services::agent::run_agents;
    use crate::services::agent::task::Failure;
    use crate::services::mocks::{
        expect_new_files, get_printed_report, get_written_files, mock_project, parse_args,
    };
    use crate::services::scan::{Scan, scan_tree};

    fn create_draft_reply(source: &str) -> Result<Vec<Result<Value, Failure>>> {
        let check = json!({
            "kind": "pattern",
            "source": source,
            "message": "Use logger.",
            "bad": ["console.log(1)"],
            "good": ["logger.log(1)"],
        });
        Ok(vec![Ok(json!({
            "rule": "logging",
            "description": "Logs",
            "paths": ["src/**"],
            "prose": "Log well.",
            "enforce": check,
        }))])
    }

    fn mock_project_with_answer(answer: Answer) -> Mocks {
        mock_project(&[("src/a.ts", "")]).on_any(move |_: &ask| Ok(vec![answer.clone()])).on_any(
            |call: &scan_tree| {
                let violations = call
                    .engine
                    .check_edit("src/a.ts", b"", b"console.log(1)\nconsole.log(2)\n")
                    .violations;
                Ok(Scan { violations, ..Scan::default() })
            },
        )
    }

    fn run_learn(mocks: Mocks, arguments: &[&str]) -> saga::Run<saga::NoState, Result<Exit>> {
        mocks.run(run(Context::for_test("/p"), parse_args(arguments)))
    }

    #[test]
    fn retries_invalid_draft_and_previews_matches_before_write() {
        let run = run_learn(
            mock_project_with_answer(Answer::Yes).sequence::<run_agents>([
                create_draft_reply("log"),
                create_draft_reply(r"console\.log"),
            ]),
            &["No", "console"],
        );
        assert_eq!(
            run.trace.call_names(),
            [
                "list_files",
                "load_harness_with",
                "run_agents",
                "run_agents",
                "scan_tree",
                "ask",
                "read_file_states",
                "write_files",
                "print_report"
            ]
        );
        assert!(
            run.trace.calls::<run_agents>()[1].tasks[0]
                .prompt
                .contains("catches the good example `logger.log(1)`")
        );
        let Some(Detail::Diff(preview)) = &run.trace.calls::<ask>()[0].questions[0].detail else {
            panic!()
        };
        assert!(preview.contains("2 locations in 1 file"), "{preview}");
        assert!(preview.contains("src/a.ts:2: console.log(2)"), "{preview}");
        assert!(get_written_files(&run.trace)[0].1.contains(r"- pattern: 'console\.log'"));
    }

    #[test]
    fn declined_prompt_writes_nothing() {
        let run = run_learn(
            mock_project_with_answer(Answer::No),
            &["No console", "--pattern", "console"],
        );
        assert_eq!(get_written_files(&run.trace), []);
        assert!(get_printed_report(&run.trace).contains("Nothing was written."));
    }

    #[test]
    fn three_invalid_drafts_or_agent_failure_return_error_and_write_nothing() {
        for (answers, expected) in [
            (vec![create_draft_reply("log"); 3], "3 drafts failed"),
            (vec![Ok(vec![Err(Failure::NoAnswer)])], "without giving an answer"),
        ] {
            let run = run_learn(
                mock_project_with_answer(Answer::Yes).sequence::<run_agents>(answers),
                &["No console"],
            );
            assert_eq!(get_written_files(&run.trace), []);
            assert!(run.unwrap().unwrap_err().to_string().contains(expected));
        }
    }

    #[test]
    fn saves_text_and_warns_if_claude_is_not_installed() {
        let mocks = mock_project_with_answer(Answer::Yes)
            .sequence::<run_agents>([Ok(vec![Err(Failure::NotInstalled)])]);
        let run = run_learn(mocks, &["Store money as cents."]);
        let text = "---\ndescription: Store money as cents\n---\nStore money as cents.\n";
        assert_eq!(
            get_written_files(&run.trace),
            [(".claude/rules/store-money-cents.md".into(), text.into())]
        );
        let warning = run.trace.calls::<print_notice>()[0].page.to_string();
        assert!(warning.contains("No check was drafted"), "{warning}");
    }

    #[test]
    fn yields_scan_and_confirmation_before_write() {
        let cx = Context::for_test("/p");
        let arguments = ["--rule", "logging", "--pattern", "console"];
        let mut steps = Steps::new(run(cx.clone(), parse_args(&arguments)));
        steps
            .expect(Call(ask(vec![Question::text("What should Claude learn?", "FEEDBACK")])))
            .reply(Ok(vec![Answer::Text("Use the logger.".into())]));
        steps.expect(Call(list_files(cx.project))).reply(Ok(vec!["src/a.ts".into()]));
        steps.any_call::<load_harness_with>().1.reply(Harness::default());
        steps.any_call::<scan_tree>().1.reply(Ok(Scan::default()));
        let (call, reply) = steps.any_call::<ask>();
        assert_eq!(call.questions[0].prompt, "Write .claude/rules/logging.md?");
        reply.reply(Ok(vec![Answer::Yes]));
        assert_eq!(expect_new_files(&mut steps)[0].path, ".claude/rules/logging.md");
        steps.any_call::<print_report>().1.reply(Ok(()));
        assert_eq!(steps.finish().unwrap(), Ok(Exit::Success));
    }
}
