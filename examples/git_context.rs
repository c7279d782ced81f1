//! Adds the branch, uncommitted changes and latest commits to the context at session start.
//!
//! The three git commands run concurrently. The section of one that times out is omitted.

use std::path::Path;

use hooks::prelude::*;
use saga::io::Command;

const GIT_TIMEOUT: Duration = Duration::from_secs(2);

const SECTIONS: [(&str, &[&str]); 3] = [
    ("Branch", &["branch", "--show-current"]),
    ("Uncommitted changes", &["status", "--short"]),
    ("Latest commits", &["log", "--oneline", "--max-count=5"]),
];

#[saga]
pub(crate) async fn add_git_context(event: SessionStart) -> SessionStartAnswer {
    let sections =
        yield_!(All(SECTIONS.map(|(title, args)| read_section(title, args, &event.common.cwd))));
    sections.into_iter().flatten().fold(Answer::no_opinion(), Answer::with_context)
}

#[saga]
async fn read_section(title: &str, args: &[&str], cwd: &Path) -> Option<String> {
    // `max_output` keeps the three sections below the 10,000-character limit on added context.
    let git = Command::new("git").arg("--no-optional-locks").args(args).dir(cwd).max_output(3_000);
    let output = yield_!(Timeout(GIT_TIMEOUT, Call(git))).ok()?.ok()?;
    let text = output.stdout.text();
    (output.success() && !text.is_empty()).then(|| format!("{title}:\n{}", text.trim_end()))
}

fn main() -> ExitCode {
    hooks::run(add_git_context)
}

#[cfg(test)]
mod tests {
    use hooks::test::{Mocks, Steps};
    use saga::io::Output;

    use super::*;

    #[test]
    fn only_non_empty_sections_are_included() {
        let outputs = ["main\n", "", "1a2b3c Start\n"].map(|text| Ok(Output::ok(text)));
        let answer = Mocks::new()
            .sequence::<Command>(outputs)
            .run(add_git_context(SessionStart::default()))
            .unwrap();
        assert_eq!(answer.added_context(), Some("Branch:\nmain\nLatest commits:\n1a2b3c Start"));
    }

    #[test]
    fn no_context_is_added_outside_a_repository() {
        let git =
            Mocks::new().on_any(|_: &Command| Ok(Output::failed(128, "not a git repository")));
        assert_eq!(
            git.run(add_git_context(SessionStart::default())).unwrap(),
            Answer::no_opinion()
        );
    }

    #[test]
    fn the_three_timeouts_run_concurrently() {
        let run = Mocks::new().hang::<Command>().run(add_git_context(SessionStart::default()));
        assert_eq!(run.trace.elapsed(), GIT_TIMEOUT);
        assert_eq!(run.unwrap(), Answer::no_opinion());
    }

    #[test]
    fn the_hook_yields_all_git_calls_before_the_first_reply() {
        let mut event = SessionStart::default();
        event.common.cwd = "/p".into();

        let mut steps = Steps::new(add_git_context(event));
        steps.named("All");
        let [branch, status, log] = SECTIONS.map(|(_, args)| {
            let git = Command::new("git").arg("--no-optional-locks").args(args);
            steps.expect(Timeout(GIT_TIMEOUT, Call(git.dir("/p").max_output(3_000))))
        });
        log.reply(Ok(Ok(Output::ok("1a2b3c Start\n"))));
        status.reply(Err(TimedOut(GIT_TIMEOUT)));
        branch.reply(Ok(Ok(Output::ok("main\n"))));
        assert_eq!(
            steps.finish().unwrap().added_context(),
            Some("Branch:\nmain\nLatest commits:\n1a2b3c Start")
        );
    }
}
