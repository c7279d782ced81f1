//! The state that a run's sagas share, and the interface to its handlers.

use std::any::{Any, TypeId};
use std::panic::Location;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::{LazyRuntime, YieldBudget};
use crate::operation::{AnyCall, AnyOutput, AnyValue};
use crate::sync::lock;
use crate::trace::Tracer;
use crate::{EffectId, Ending, Log, Never, Outcome, Surroundings, Work};

pub(crate) type SourceLocation = &'static Location<'static>;

/// The `SagaHandler` of each call type. It is type-erased because its type depends on the context.
pub(crate) type SagaHandlers = Vec<(TypeId, Box<dyn Any + Send + Sync>)>;

const DEFAULT_CLEANUP_DEADLINE: Duration = Duration::from_secs(5);

/// The state that all sagas of one run share.
pub(crate) struct RunContext {
    pub(crate) handlers: Arc<dyn Handlers>,
    pub(crate) saga_handlers: SagaHandlers,
    pub(crate) tracer: Option<Mutex<Tracer>>,
    pub(crate) surroundings: Surroundings,
    pub(crate) cleanup_deadline: Duration,
    /// Set if the run was started outside tokio.
    pub(crate) runtime: Option<Arc<LazyRuntime>>,
    pub(crate) yield_budget: YieldBudget,
    pub(super) state: Mutex<Box<dyn Any + Send>>,
    pub(super) halting: AtomicBool,
    pub(super) halt: Mutex<Option<Outcome<Never>>>,
    pub(super) orphans: Mutex<Vec<Work<'static, ()>>>,
}

impl RunContext {
    pub(crate) fn new(state: Box<dyn Any + Send>, handlers: Arc<dyn Handlers>) -> Self {
        Self {
            handlers,
            saga_handlers: Vec::new(),
            tracer: None,
            surroundings: Surroundings::default(),
            cleanup_deadline: DEFAULT_CLEANUP_DEADLINE,
            runtime: None,
            yield_budget: YieldBudget::with_effect_limit(),
            state: Mutex::new(state),
            halting: AtomicBool::new(false),
            halt: Mutex::new(None),
            orphans: Mutex::new(Vec::new()),
        }
    }

    #[inline]
    pub(crate) fn with_state<S: 'static, T>(&self, access: impl FnOnce(&mut S) -> T) -> T {
        access(lock(&self.state).downcast_mut().expect("`Fits` matches each saga with its state"))
    }

    /// Halts the run with `outcome`. The first outcome takes precedence, except that the first
    /// panic overrides any other outcome.
    pub(crate) fn halt(&self, outcome: Outcome<Never>) {
        let mut halt = lock(&self.halt);
        let is_panic = |outcome: &Outcome<Never>| matches!(outcome, Outcome::Panicked(_));
        if halt.as_ref().is_none_or(|first| is_panic(&outcome) && !is_panic(first)) {
            *halt = Some(outcome);
        }
        self.halting.store(true, Relaxed);
    }

    #[inline]
    pub(crate) fn is_halting(&self) -> bool {
        self.halting.load(Relaxed)
    }

    /// Returns the `Ending` to pass to the cleanups of a saga that is being dropped.
    pub(super) fn get_interruption_reason(&self) -> Ending {
        match lock(&self.halt).as_ref().filter(|_| self.is_halting()) {
            Some(Outcome::Stopped(_)) => Ending::Stopped,
            Some(Outcome::Completed(_)) => Ending::Completed,
            Some(Outcome::Panicked(_)) => Ending::Panicked,
            _ => Ending::Cancelled,
        }
    }

    /// Wraps `work` so that it can use tokio, even if the run was started outside a runtime.
    #[inline]
    pub(crate) fn bind_to_runtime<T: Send + 'static>(
        &self,
        work: Work<'static, T>,
    ) -> Work<'static, T> {
        match &self.runtime {
            Some(runtime) if work.is_future() && !runtime.is_driving() => {
                runtime.wrap_in_context(work)
            }
            _ => work,
        }
    }
}

/// A run's calls, timers, logging and randomness: all that differs between a real run and a test.
pub(crate) trait Handlers: Send + Sync {
    /// Whether calls of this type are dispatched through [`Self::call`] instead of directly.
    fn intercepts(&self, _call_type: TypeId) -> bool {
        true
    }

    fn call(&self, call: Box<dyn AnyCall>, scope: HandlerScope<'_>) -> Work<'static, AnyOutput>;

    /// Always suspends, even if `duration` is zero.
    fn sleep(&self, duration: Duration, scope: HandlerScope<'_>) -> Work<'static, ()>;

    fn log(&self, log: Log, scope: HandlerScope<'_>);

    /// The time since the run started.
    fn elapsed(&self) -> Duration;

    /// Returns a random number in `0.0..1.0`.
    fn random(&self) -> f64;
}

/// The effect for which a handler is invoked.
#[derive(Clone, Copy)]
pub(crate) struct HandlerScope<'a> {
    pub(crate) context: &'a RunContext,
    /// `None` if the run is not traced.
    pub(crate) id: Option<EffectId>,
    pub(crate) site: SourceLocation,
}

impl HandlerScope<'_> {
    /// Stores `value` in the effect's trace entry, for a test to inspect.
    pub(crate) fn store_value(self, value: Box<dyn AnyValue>) {
        if let (Some(tracer), Some(id)) = (&self.context.tracer, self.id) {
            lock(tracer).store_value(id, value);
        }
    }
}
