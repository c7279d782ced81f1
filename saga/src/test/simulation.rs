//! Drives a mocked run. When the run is idle, the virtual clock advances to the next timer.

use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, Location, catch_unwind};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;

use futures::FutureExt;
use futures::task::AtomicWaker;

use super::clock::VirtualClock;
use super::failure::Failure;
use super::mocks::Mocks;
use super::response::MockResponse;
use super::{SEED, create_traced_context, replay};
use crate::interpreter::{
    self, HandlerScope, Handlers, Interrupts, LazyRuntime, RunContext, SourceLocation,
};
use crate::operation::{AnyCall, AnyOutput};
use crate::outcome::get_panic_message;
use crate::sync::lock;
use crate::{Effect, Log, NoState, Outcome, Run, Work};

const DEFAULT_MAX_EFFECTS: usize = 1_000_000;

impl Mocks {
    /// Runs a saga that needs no state.
    ///
    /// # Panics
    ///
    /// To fail the test: on a call without a mock, a mock that panics, an unused reply, or a
    /// deadlock. A panic in the saga is an [outcome](crate::Outcome::Panicked).
    #[track_caller]
    pub fn run<E: Effect<NoState>>(self, saga: E) -> Run<NoState, E::Output> {
        self.run_with(NoState, saga)
    }

    /// Like [`Self::run`], starting from `state`.
    #[track_caller]
    pub fn run_with<S: Send + 'static, E: Effect<S>>(self, state: S, saga: E) -> Run<S, E::Output> {
        match simulate_run(self, state, saga, Location::caller()) {
            Ok(run) => run,
            Err(failure) => failure.raise(),
        }
    }
}

fn simulate_run<S: Send + 'static, E: Effect<S>>(
    mocks: Mocks,
    state: S,
    saga: E,
    site: SourceLocation,
) -> Result<Run<S, E::Output>, Failure> {
    let runtime = Arc::new(LazyRuntime::default());
    let (simulation, context, interrupts) = Simulation::start(mocks, Box::new(state), &runtime);
    let mut running = interpreter::run(context.clone(), saga, site, interrupts);
    let mut ended = None;
    simulation
        .drive(&context, &runtime, &mut |cx| running.poll_unpin(cx).map(|run| ended = Some(run)))?;
    let run = ended.expect("driving succeeds only once the run has ended");
    // After a panic, unused replies are a symptom, and would hide the cause.
    if !matches!(run.outcome, Outcome::Panicked(_)) {
        lock(&simulation.mocks)
            .check_all_used()
            .map_err(|failure| failure.with_trace(&run.trace))?;
    }
    Ok(run)
}

struct Simulation {
    mocks: Mutex<Mocks>,
    clock: Mutex<VirtualClock>,
    random: Mutex<fastrand::Rng>,
    failure: Mutex<Option<Failure>>,
    /// Counts the real calls in progress: each holds a clone.
    real_calls: Arc<()>,
}

impl Simulation {
    fn start(
        mut mocks: Mocks,
        state: Box<dyn std::any::Any + Send>,
        runtime: &Arc<LazyRuntime>,
    ) -> (Arc<Self>, Arc<RunContext>, Interrupts) {
        let mut clock = VirtualClock::default();
        let eager = mocks.cancel_after.map(|time| clock.sleep(time)).into_iter().collect();
        let dir = mocks.dir.take();
        let saga_handlers = std::mem::take(&mut mocks.saga_handlers);
        let simulation = Arc::new(Self {
            mocks: Mutex::new(mocks),
            clock: Mutex::new(clock),
            random: Mutex::new(fastrand::Rng::with_seed(SEED)),
            failure: Mutex::new(None),
            real_calls: Arc::default(),
        });
        let mut context = create_traced_context(state, simulation.clone());
        context.saga_handlers = saga_handlers;
        context.runtime = Some(runtime.clone());
        if let Some(dir) = dir {
            context.surroundings.set_dir(dir);
        }
        (simulation, Arc::new(context), Interrupts { eager, lazy: Vec::new() })
    }

    fn drive(
        &self,
        context: &RunContext,
        runtime: &LazyRuntime,
        poll_run: &mut dyn FnMut(&mut Context<'_>) -> Poll<()>,
    ) -> Result<(), Failure> {
        let max_effects = lock(&self.mocks).max_effects.unwrap_or(DEFAULT_MAX_EFFECTS);
        let activity = Arc::new(WakeFlag::default());
        let waker = Waker::from(activity.clone());
        runtime.block_on(poll_fn(|cx| {
            activity.outer.register(cx.waker());
            activity.take();
            let polled = poll_run(&mut Context::from_waker(&waker));
            if let Some(failure) = lock(&self.failure).take() {
                return Poll::Ready(Err(failure));
            }
            if polled.is_ready() {
                return Poll::Ready(Ok(()));
            }
            let is_idle = !activity.take() && Arc::strong_count(&self.real_calls) == 1;
            let message = if count_started_effects(context) > max_effects {
                format!("the run has not ended after {max_effects} effects")
            } else if !is_idle {
                return Poll::Pending;
            } else if lock(&self.clock).advance() || self.interrupt_replay(context) {
                // The timer may wake no future, because its cleanup can be queued behind another.
                cx.waker().wake_by_ref();
                return Poll::Pending;
            } else {
                "deadlock: the run is pending and no timer is set".to_owned()
            };
            Poll::Ready(Err(Failure::new(message).with_current_trace(context)))
        }))
    }

    fn find_response(&self, call: &dyn AnyCall) -> Result<MockResponse, Failure> {
        let (mut mocks, now) = (lock(&self.mocks), self.elapsed());
        let recorded = mocks.replay.as_mut().map(|replay| replay.take_call(call)).transpose()?;
        // An assertion in a mock must fail the test, and not become the run's outcome.
        let mocked =
            catch_unwind(AssertUnwindSafe(|| mocks.find_response(call, now))).map_err(|panic| {
                Failure::new(format!(
                    "the mock of {} panicked: {}",
                    call.name(),
                    get_panic_message(&*panic)
                ))
            })?;
        match recorded {
            Some(line) => replay::create_response(line, call, mocked, now),
            None => mocked.ok_or_else(|| mocks.create_unmatched_failure(call)),
        }
    }

    /// Cancels a replay that awaits only cancelled calls, because the recorded run was cancelled
    /// externally at this point. Returns whether it did.
    fn interrupt_replay(&self, context: &RunContext) -> bool {
        let is_interrupted =
            lock(&self.mocks).replay.as_mut().is_some_and(|replay| replay.take_interruption());
        if is_interrupted {
            context.halt(Outcome::Cancelled);
        }
        is_interrupted
    }

    fn fail<T>(&self, failure: Failure, scope: HandlerScope<'_>) -> Work<'static, T> {
        lock(&self.failure).get_or_insert_with(|| {
            failure.with_location(scope.site).with_current_trace(scope.context)
        });
        scope.context.halt(Outcome::Cancelled);
        Work::never()
    }
}

fn count_started_effects(context: &RunContext) -> usize {
    let count = |tracer| Some(lock::<crate::trace::Tracer>(tracer).trace.as_ref()?.entries.len());
    context.tracer.as_ref().and_then(count).unwrap_or(0)
}

impl Handlers for Simulation {
    fn call(&self, call: Box<dyn AnyCall>, scope: HandlerScope<'_>) -> Work<'static, AnyOutput> {
        let answer = match self.find_response(&*call) {
            Ok(answer) => answer,
            Err(failure) => return self.fail(failure, scope),
        };
        let work = match answer {
            MockResponse::Reply(output, None) => Work::ready(output),
            MockResponse::Reply(output, Some(latency)) => {
                lock(&self.clock).sleep(latency).map(|()| output)
            }
            MockResponse::Hang => Work::never(),
            MockResponse::Real => {
                let (context, in_progress) = (scope.context, self.real_calls.clone());
                return context.bind_to_runtime(call.perform(&context.surroundings)).map(
                    |output| {
                        drop(in_progress);
                        output
                    },
                );
            }
        };
        scope.store_value(call);
        work
    }

    fn sleep(&self, duration: Duration, scope: HandlerScope<'_>) -> Work<'static, ()> {
        let recorded = lock(&self.mocks).replay.as_mut().map(|replay| replay.take_timer());
        match recorded {
            None => lock(&self.clock).sleep(duration),
            Some(Ok(Some(deadline))) => lock(&self.clock).sleep_until(deadline),
            Some(Ok(None)) => Work::never(),
            Some(Err(failure)) => self.fail(failure, scope),
        }
    }

    fn log(&self, log: Log, scope: HandlerScope<'_>) {
        scope.store_value(Box::new(log));
    }

    fn elapsed(&self) -> Duration {
        lock(&self.clock).now
    }

    fn random(&self) -> f64 {
        lock(&self.random).f64()
    }
}

/// A waker that records whether it was woken.
#[derive(Default)]
pub(super) struct WakeFlag {
    woken: AtomicBool,
    outer: AtomicWaker,
}

impl WakeFlag {
    pub(super) fn take(&self) -> bool {
        self.woken.swap(false, SeqCst)
    }
}

impl Wake for WakeFlag {
    fn wake(self: Arc<Self>) {
        self.woken.store(true, SeqCst);
        self.outer.wake();
    }
}
