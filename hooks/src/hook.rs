//! The [`Hook`] builder: a saga and its options.

use std::env;
use std::process::ExitCode;
use std::time::Duration;

use saga::{Canceller, Interpreter, Needs, NoState, Outcome, Saga};

use crate::cli::{self, HookDescriptor, Subscription};
use crate::process::{self, CLEANUP_TIMEOUT, EventInfo, Policy};
use crate::{Answer, EventKind, HookEvent, Response, recording};

/// Runs `saga` as a hook, with the defaults of [`Hook`]. Call it at the start of `main`.
///
/// ```no_run
/// use hooks::prelude::*;
///
/// #[saga]
/// async fn no_fetching(event: PreToolUse) -> PreToolUseAnswer {
///     match event.tool() {
///         Tool::WebFetch(_) => Answer::deny("Use the docs in this repository."),
///         _ => Answer::no_opinion(),
///     }
/// }
///
/// fn main() -> ExitCode {
///     hooks::run(no_fetching)
/// }
/// ```
pub fn run<E: HookEvent, N: Needs<State: Default>>(
    saga: impl Fn(E) -> Saga<'static, Answer<E>, N> + 'static,
) -> ExitCode {
    Hook::new(saga).run()
}

/// A hook on the event `E`, whose saga needs the state `N`.
///
/// By default the deadline is ten seconds, a failure denies the tool call, and Stop is blocked at
/// most once per turn.
#[must_use = "a hook does nothing until `run`"]
pub struct Hook<E, N: Needs = NoState> {
    pub(crate) saga: Box<dyn Fn(E) -> Saga<'static, Answer<E>, N>>,
    pub(crate) state: StateFactory<E, N::State>,
    setup: Option<InterpreterSetup<N::State>>,
    pub(crate) policy: Policy,
    events: Vec<Subscription>,
    /// The matcher set before the first event, which applies to all events.
    shared_matcher: Option<String>,
}

type StateFactory<E, S> = Box<dyn Fn(&E) -> S>;
type InterpreterSetup<S> = Box<dyn FnOnce(Interpreter<S>) -> Interpreter<S>>;

impl<E: HookEvent, N: Needs> Hook<E, N> {
    /// A hook whose saga is stateless or starts with the default state.
    pub fn new(saga: impl Fn(E) -> Saga<'static, Answer<E>, N> + 'static) -> Self
    where
        N::State: Default,
    {
        Self::with_state(saga, |_| Default::default())
    }

    /// A hook whose initial state `state` computes from the event.
    pub fn with_state(
        saga: impl Fn(E) -> Saga<'static, Answer<E>, N> + 'static,
        state: impl Fn(&E) -> N::State + 'static,
    ) -> Self {
        let events = E::KIND.into_iter().map(|kind| (kind, None)).collect();
        Self {
            saga: Box::new(saga),
            state: Box::new(state),
            setup: None,
            policy: Policy::default(),
            events,
            shared_matcher: None,
        }
    }

    /// Sets the hook's time limit, which includes reading its input.
    pub fn deadline(mut self, deadline: Duration) -> Self {
        self.policy.deadline = deadline;
        self
    }

    /// Allows the tool call when the hook fails. The error is still shown to the user.
    pub fn fail_open(mut self) -> Self {
        self.policy.fail_open = true;
        self
    }

    /// Lets a Stop or SubagentStop answer block when `stop_hook_active` is set. The saga must then
    /// ensure that the turn terminates.
    pub fn block_repeatedly(mut self) -> Self {
        self.policy.block_repeatedly = true;
        self
    }

    /// Makes `install` register the hook only for tools or sources that match `matcher`, such as
    /// `Edit|Write`. With several events, `matcher` applies to the latest [`on`](Self::on), or to
    /// all events if set before the first `on`.
    pub fn matcher(mut self, matcher: impl Into<String>) -> Self {
        let latest = self.events.last_mut().map(|(_, latest)| latest);
        *latest.unwrap_or(&mut self.shared_matcher) = Some(matcher.into());
        self
    }

    /// Configures the interpreter of a real run, for instance to replace a handler.
    pub fn interpreter(
        self,
        setup: impl FnOnce(Interpreter<N::State>) -> Interpreter<N::State> + 'static,
    ) -> Self {
        Self { setup: Some(Box::new(setup)), ..self }
    }

    /// Handles the event on stdin, or runs `install`, `uninstall`, `schema` or `--help`.
    pub fn run(self) -> ExitCode {
        let description = HookDescriptor {
            event_kind: E::KIND,
            events: &self.events,
            policy: self.policy,
            input_schema: EventKind::generate_input_schema::<E>,
        };
        cli::dispatch_command(&description, env::args_os().skip(1)).unwrap_or_else(|| self.serve())
    }

    /// Handles the event on stdin without parsing command-line arguments.
    pub fn serve(self) -> ExitCode {
        process::serve_event(self.policy, self.select_fallback_event(), |event, canceller| {
            self.handle_event(event, canceller)
        })
    }

    fn handle_event(self, event: E, canceller: &Canceller) -> Response {
        let event_info = EventInfo::from_event(&event);
        let mut interpreter = Interpreter::new((self.state)(&event))
            .cancelled_by(canceller)
            .cleanup_deadline(CLEANUP_TIMEOUT);
        if let Some(setup) = self.setup {
            interpreter = setup(interpreter);
        }
        let recorder = recording::start_recording(&event);
        if let Some(recorder) = &recorder {
            interpreter = interpreter.record(recorder);
        }
        let outcome = interpreter.run_blocking((self.saga)(event)).outcome;
        let is_cancelled = matches!(outcome, Outcome::Cancelled);
        let response = self.policy.build_response(event_info, outcome);
        if let Some(recorder) = recorder {
            recording::finish_recording(recorder, (!is_cancelled).then_some(&response));
        }
        response
    }

    /// The event kind to assume if the input names none. Tool-gating events have priority: other
    /// events treat their denial as a non-blocking error, whereas a tool-gating event would run the
    /// tool after another event's error response.
    fn select_fallback_event(&self) -> EventKind {
        let kinds = self.events.iter().map(|(kind, _)| *kind);
        kinds
            .min_by_key(|kind| (!kind.gates_tool(), *kind != EventKind::PreToolUse))
            .unwrap_or(EventKind::PreToolUse)
    }
}

impl<N: Needs> Hook<crate::Event, N> {
    /// Makes `install` also register the hook for `event`.
    pub fn on(mut self, event: EventKind) -> Self {
        self.events.push((event, self.shared_matcher.clone()));
        self
    }
}

#[cfg(test)]
mod tests {
    use crate::EventKind::{PostToolUse, PreToolUse};
    use crate::prelude::{Answer, Event, Hook, saga};

    #[saga]
    async fn return_no_opinion(_: Event) -> Answer {
        Answer::no_opinion()
    }

    #[test]
    fn matcher_applies_to_latest_event_or_to_all() {
        let hook = Hook::new(return_no_opinion)
            .matcher("Bash")
            .on(PreToolUse)
            .on(PostToolUse)
            .matcher("Edit");
        assert_eq!(
            hook.events,
            [(PreToolUse, Some("Bash".into())), (PostToolUse, Some("Edit".into()))]
        );
    }
}
