//! Testing a hook from a plain `#[test]`, with no process and no I/O.
//!
//! To test the saga, run it under [`Mocks`] and compare its answer. To test the response to Claude
//! Code, including deadline and error handling, use [`Hook::test`] or [`Hook::replay`].
//!
//! ```
//! use hooks::prelude::*;
//! use hooks::test::Mocks;
//!
//! #[saga]
//! async fn ask_script(event: PreToolUse) -> PreToolUseAnswer {
//!     let verdict = yield_!(Call(saga::io::Command::new("./check").arg(event.tool_name)));
//!     if verdict.is_ok_and(|output| output.success()) { Answer::no_opinion() } else { Answer::deny("no") }
//! }
//!
//! let event = PreToolUse::of(tool::Bash::new("ls"));
//! let run = Hook::new(ask_script).test(event, Mocks::new().hang::<saga::io::Command>());
//! assert!(run.response.stdout.contains("no answer within its deadline"));
//! assert_eq!(run.trace.call_names(), ["Command"]);
//! ```

use std::fs;
use std::path::Path;

pub use saga::test::{Mocks, Steps};
use saga::{Needs, Outcome, Trace};

use crate::process::{EventInfo, HookError, get_program_name};
use crate::recording::RecordedResponse;
use crate::{Hook, HookEvent, Response};

/// The result of running a hook under mocks.
#[derive(Debug)]
#[non_exhaustive]
pub struct Tested<S> {
    /// The response that Claude Code would receive.
    pub response: Response,
    /// The saga's effects.
    pub trace: Trace,
    /// The saga's final state.
    pub state: S,
}

impl<E: HookEvent, N: Needs> Hook<E, N> {
    /// Handles `event` as the process would, under `mocks`. The deadline runs in virtual time, and
    /// overrides [`Mocks::cancel_after`].
    ///
    /// # Panics
    /// Under the same conditions as [`Mocks::run`].
    #[track_caller]
    pub fn test(&self, event: impl Into<E>, mocks: Mocks) -> Tested<N::State> {
        let event = event.into();
        let event_info = EventInfo::from_event(&event);
        let run = mocks
            .cancel_after(self.policy.deadline)
            .run_with((self.state)(&event), (self.saga)(event));
        let response = match run.outcome {
            Outcome::Cancelled => self
                .policy
                .build_error_response(event_info.kind, &HookError::Deadline(self.policy.deadline)),
            outcome => self.policy.build_response(event_info, outcome),
        };
        Tested { response, trace: run.trace, state: run.state }
    }

    /// Replays an invocation that `HOOKS_RECORD` saved, with call outputs read from `file`.
    ///
    /// # Panics
    /// At the first call that differs from the recording, if the response differs, or if `file` is
    /// not a recording of this hook's event.
    #[track_caller]
    pub fn replay(&self, file: impl AsRef<Path>) -> Tested<N::State> {
        self.replay_with(file, |mocks| mocks)
    }

    /// As [`Self::replay`], with mocks added for the calls whose output could not be recorded.
    #[track_caller]
    pub fn replay_with(
        &self,
        file: impl AsRef<Path>,
        add_mocks: impl FnOnce(Mocks) -> Mocks,
    ) -> Tested<N::State> {
        let name = file.as_ref().display();
        let text = fs::read_to_string(&file)
            .unwrap_or_else(|error| panic!("cannot replay {name}: {error}"));
        let (input, rest) = text.split_once('\n').unwrap_or((&text, ""));
        let event = E::parse(input).unwrap_or_else(|error| panic!("cannot replay {name}: {error}"));
        let tested = self.test(event, add_mocks(Mocks::replay_text(rest)));
        if let Some(Ok(RecordedResponse { hook, response })) =
            rest.lines().last().map(serde_json::from_str)
        {
            let [stdout, stderr] = [response.stdout, response.stderr].map(|text| {
                text.replace(&format!("hook `{hook}`"), &format!("hook `{}`", get_program_name()))
            });
            let recorded = Response { stdout, stderr, code: response.code };
            pretty_assertions::assert_eq!(
                recorded,
                tested.response,
                "the response differs from the recording {name}"
            );
        }
        tested
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::prelude::*;

    #[saga]
    async fn deny_all(_: PreToolUse) -> PreToolUseAnswer {
        Answer::deny("no")
    }

    #[effect(unrecorded)]
    fn get_reason() -> String {
        unreachable!()
    }

    #[saga]
    async fn deny_with_reason(_: PreToolUse) -> PreToolUseAnswer {
        Answer::deny(yield_!(Call(get_reason())))
    }

    #[test]
    fn replay_uses_mock_for_unrecorded_output() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let event = PreToolUse::of(tool::Bash::new("ls"));
        let recorder = saga::Recorder::new(file.reopen().unwrap());
        recorder.write_line(&event);
        let real =
            Interpreter::new(()).handle_inline(|_: get_reason| "real".into()).record(&recorder);
        assert_eq!(real.run_blocking(deny_with_reason(event)).unwrap(), Answer::deny("real"));

        let run = Hook::new(deny_with_reason)
            .replay_with(&file, |mocks| mocks.on(get_reason(), "mock".into()));
        assert_eq!(run.response, PreToolUseAnswer::deny("mock").to_response());
    }

    #[test]
    #[should_panic = "the response differs from the recording"]
    fn replay_fails_when_response_differs() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let event = json!(PreToolUse::of(tool::Bash::new("ls")));
        let last = json!({ "hook": "old", "response": PreToolUseAnswer::allow().to_response() });
        std::fs::write(&file, format!("{event}\n{last}\n")).unwrap();
        Hook::new(deny_all).replay(&file);
    }
}
