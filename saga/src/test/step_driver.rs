//! Drives a step test.
//!
//! Calls and timers stay pending until the test replies. All other effects run normally, and the
//! test consumes their trace entries one by one. The saga is polled only when the test expects an
//! effect that has not started yet.

use std::any::Any;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use futures::FutureExt;
use futures::channel::oneshot;

use super::failure::Failure;
use super::reply::Reply;
use super::simulation::WakeFlag;
use super::{SEED, create_traced_context};
use crate::interpreter::{HandlerScope, Handlers, RunContext};
use crate::operation::{AnyCall, AnyOutput, AnyValue, erase_type};
use crate::sync::lock;
use crate::trace::Tracer;
use crate::{EffectId, Entry, Kind, Log, Panic, Started, Work};

/// The maximum number of consecutive polls in `advance`, which bounds a saga in an infinite loop.
const MAX_CONSECUTIVE_POLLS: usize = 100;

pub struct StepDriver<'a> {
    pub(super) context: Arc<RunContext>,
    handlers: Arc<StepHandlers>,
    /// `None` once the run has ended.
    pub(super) running: Option<Work<'a, FinalTrace>>,
    /// The effects that have started and that the test has not asserted on, in order.
    unasserted: Vec<Started>,
    seen_count: usize,
    /// Set when the run ends.
    final_trace: FinalTrace,
}

#[derive(Default)]
pub(super) struct FinalTrace {
    pub(super) entries: Vec<Entry>,
    pub(super) panic: Option<Panic>,
}

/// The effect whose members a test is asserting on, if any.
#[derive(Clone, Copy)]
pub struct ParentEffect(pub(super) Option<EffectId>);

impl<'a> StepDriver<'a> {
    pub(super) fn new(state: Box<dyn Any + Send>) -> Self {
        let handlers = Arc::new(StepHandlers {
            pending: Mutex::default(),
            random: Mutex::new(fastrand::Rng::with_seed(SEED)),
        });
        let context = Arc::new(create_traced_context(state, handlers.clone()));
        let final_trace = FinalTrace::default();
        Self {
            context,
            handlers,
            running: None,
            unasserted: Vec::new(),
            seen_count: 0,
            final_trace,
        }
    }

    /// Calls `access` with the trace entries, which move to `final_trace` when the run ends.
    pub(super) fn with_entries<T>(&mut self, access: impl FnOnce(&mut Vec<Entry>) -> T) -> T {
        let mut tracer = self.context.tracer.as_ref().map(lock::<Tracer>);
        match tracer.as_mut().and_then(|tracer| tracer.trace.as_mut()) {
            Some(trace) => access(&mut trace.entries),
            None => access(&mut self.final_trace.entries),
        }
    }

    /// Runs the saga until it waits for the test, or ends.
    pub(super) fn advance(&mut self) {
        let activity = Arc::new(WakeFlag::default());
        let waker = Waker::from(activity.clone());
        for _ in 0..MAX_CONSECUTIVE_POLLS {
            let Some(running) = &mut self.running else { break };
            if let Poll::Ready(final_trace) = running.poll_unpin(&mut Context::from_waker(&waker)) {
                (self.running, self.final_trace) = (None, final_trace);
            } else if !activity.take() {
                break;
            }
        }
        let seen_count = self.seen_count;
        let started: Vec<_> = self.with_entries(|entries| {
            entries[seen_count..].iter().map(|entry| entry.started.clone()).collect()
        });
        self.seen_count += started.len();
        self.unasserted.extend(started);
    }

    /// Returns the index in `unasserted` of the next effect. Container effects are skipped, unless
    /// `is_expected` accepts them.
    fn find_next_index(
        &self,
        parent_effect: ParentEffect,
        is_expected: &dyn Fn(&Started) -> bool,
    ) -> Option<usize> {
        self.unasserted.iter().position(|effect| match parent_effect.0 {
            Some(parent) => effect.parent == Some(parent),
            None => is_expected(effect) || must_be_asserted(effect.kind),
        })
    }

    /// Takes the next effect. `expected` describes it in the failure message if there is none.
    #[track_caller]
    pub(super) fn take_next(
        &mut self,
        parent_effect: ParentEffect,
        expected: &str,
        is_expected: &dyn Fn(&Started) -> bool,
    ) -> Started {
        if self.find_next_index(parent_effect, is_expected).is_none() {
            self.advance();
        }
        let Some(index) = self.find_next_index(parent_effect, is_expected) else {
            let state = match (&self.running, &self.final_trace.panic) {
                (Some(_), _) => "waits for a reply".to_owned(),
                (None, None) => "has ended".to_owned(),
                (None, Some(panic)) => format!("panicked: {panic}"),
            };
            self.fail(Failure::new(format!("expected {expected}, but the saga {state}")));
        };
        let effect = self.unasserted.remove(index);
        if parent_effect.0.is_none() {
            self.unasserted.drain(..index);
        }
        effect
    }

    /// Takes the next effect, and asserts that it has `name` and, if given, `detail`.
    #[track_caller]
    pub(super) fn expect_next(
        &mut self,
        parent_effect: ParentEffect,
        name: &str,
        detail: Option<&str>,
    ) -> EffectId {
        let expected = format!("{name} {}", detail.unwrap_or_default());
        let effect =
            self.take_next(parent_effect, expected.trim_end(), &|effect| effect.name == name);
        if effect.name != name || detail.is_some_and(|detail| detail != effect.detail) {
            let actual = match effect.kind {
                Kind::Call => effect.to_string(),
                _ => format!("{} {}", effect.name, effect.detail),
            };
            self.fail(
                create_mismatch_failure(&effect)
                    .with_text_diff(expected.trim_end(), actual.trim_end()),
            );
        }
        effect.id
    }

    #[track_caller]
    pub(super) fn expect_call(
        &mut self,
        parent_effect: ParentEffect,
        expected: &dyn AnyCall,
    ) -> EffectId {
        let effect = self.take_next(parent_effect, &format!("Call {expected:?}"), &|_| false);
        let failure = self.with_entries(|entries| match entries[effect.id.0].value.as_deref() {
            Some(actual) if expected.equals(actual) => None,
            Some(actual) => Some(create_mismatch_failure(&effect).with_diff(expected, actual)),
            None => Some(
                create_mismatch_failure(&effect).with_diff(expected, &format_args!("{effect}")),
            ),
        });
        match failure {
            Some(failure) => self.fail(failure),
            None => effect.id,
        }
    }

    /// Fails if the group has a member that the test did not list.
    #[track_caller]
    pub(super) fn assert_no_more_members(&mut self, parent_effect: ParentEffect) {
        if let Some(index) = self.find_next_index(parent_effect, &|_| true) {
            let effect = self.unasserted.remove(index);
            self.fail(
                create_mismatch_failure(&effect)
                    .with_text_diff("no more members", &effect.to_string()),
            );
        }
    }

    /// Creates the handle that completes the call or timer `id`.
    pub(super) fn create_reply<T: AnyValue>(&self, id: EffectId) -> Reply<T> {
        let pending = lock(&self.handlers.pending).remove(&id);
        // A cancelled effect ignores its reply, as in a real run.
        Reply::new(move |value| drop(pending.map(|pending| pending.send(erase_type(value)))))
    }

    /// Fails unless the run has ended and the test has asserted on every mandatory effect.
    #[track_caller]
    pub(super) fn assert_ended(&mut self) {
        self.advance();
        if let Some(index) = self.find_next_index(ParentEffect(None), &|_| false) {
            let effect = self.unasserted.remove(index);
            self.fail(
                create_mismatch_failure(&effect)
                    .with_text_diff("the end of the run", &effect.to_string()),
            );
        }
        if self.running.is_some() {
            self.fail(Failure::new("expected the end of the run, but the saga waits for a reply"));
        }
    }

    #[track_caller]
    pub(super) fn fail(&mut self, failure: Failure) -> ! {
        let entries = self.with_entries(std::mem::take);
        failure.with_trace(&crate::Trace { entries }).raise()
    }
}

pub(super) fn create_mismatch_failure(effect: &Started) -> Failure {
    Failure::new("the saga yielded an unexpected effect").with_location(effect.site)
}

fn must_be_asserted(kind: Kind) -> bool {
    use Kind::{Call, Complete, Delay, Log, Put, Select, Stop};
    matches!(kind, Call | Select | Put | Log | Delay | Stop | Complete)
}

/// Handlers that keep each call and timer pending until the test replies.
struct StepHandlers {
    pending: Mutex<HashMap<EffectId, oneshot::Sender<AnyOutput>>>,
    random: Mutex<fastrand::Rng>,
}

impl StepHandlers {
    fn wait_for_reply(&self, scope: HandlerScope<'_>) -> Work<'static, AnyOutput> {
        let Some(id) = scope.id else { return Work::never() };
        let (sender, receiver) = oneshot::channel();
        lock(&self.pending).insert(id, sender);
        Work::later(receiver.then(|reply| reply.map_or_else(|_| Work::never(), Work::ready)))
    }
}

impl Handlers for StepHandlers {
    fn call(&self, call: Box<dyn AnyCall>, scope: HandlerScope<'_>) -> Work<'static, AnyOutput> {
        scope.store_value(call);
        self.wait_for_reply(scope)
    }

    fn sleep(&self, _: Duration, scope: HandlerScope<'_>) -> Work<'static, ()> {
        self.wait_for_reply(scope).map(drop)
    }

    fn log(&self, log: Log, scope: HandlerScope<'_>) {
        scope.store_value(Box::new(log));
    }

    fn elapsed(&self) -> Duration {
        Duration::ZERO
    }

    fn random(&self) -> f64 {
        lock(&self.random).f64()
    }
}
