//! `Interpreter`: configures and starts a run with real handlers.

use std::any::TypeId;
use std::panic::Location;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use futures::channel::mpsc;
use futures::future::{Either, select};
use futures::{Stream, StreamExt};

use super::{
    Handlers, Interrupts, LazyRuntime, RealHandlers, RunContext, SagaHandler, SagaHandlers,
    SourceLocation, YieldBudget, root,
};
use crate::operation::{AnyCall, downcast_value, erase_type};
use crate::recording::RecordingHandlers;
use crate::trace::Tracer;
use crate::{
    Canceller, Effect, Event, Fits, Log, Needs, Operation, Recorder, Run, Saga, Trace, Work,
};

/// Runs a saga with real handlers and state of type `S`.
///
/// ```
/// # use saga::prelude::*;
/// #[effect]
/// async fn ask(question: String) -> bool { unimplemented!("prompt at the terminal") }
///
/// #[saga]
/// async fn confirm() -> bool { yield_!(Call(ask("Overwrite?".into()))) }
///
/// let unattended = Interpreter::new(()).handle(|_: ask| async { false });
/// assert_eq!(unattended.run_blocking(confirm()).outcome, Outcome::Returned(false));
/// ```
#[must_use]
pub struct Interpreter<S> {
    state: S,
    config: RunConfig,
}

#[derive(Default)]
struct RunConfig {
    handlers: RealHandlers,
    saga_handlers: SagaHandlers,
    tracer: Option<Tracer>,
    interrupts: Interrupts,
    cleanup_deadline: Option<Duration>,
    dir: Option<PathBuf>,
    recorder: Option<Recorder>,
}

/// An item of [`Interpreter::stream`].
#[derive(Debug)]
pub enum Progress<S, T> {
    /// An effect started or ended.
    Event(Event),
    /// The run ended. This is the last item.
    Finished(Run<S, T>),
}

impl<S: Send + 'static> Interpreter<S> {
    /// Creates an interpreter with each effect's default handler. Pass `()` for a saga that needs
    /// no state.
    pub fn new(state: S) -> Self {
        Self { state, config: RunConfig::default() }
    }

    /// Replaces the handler of one type of call.
    pub fn handle<O: Operation, F>(self, mut handler: impl FnMut(O) -> F + Send + 'static) -> Self
    where
        F: Future<Output = O::Output> + Send + 'static,
    {
        self.override_handler(move |call| Work::later(handler(call)))
    }

    /// Replaces the handler of one type of call with one that runs inline, and needs no runtime.
    pub fn handle_inline<O: Operation>(
        self,
        mut handler: impl FnMut(O) -> O::Output + Send + 'static,
    ) -> Self {
        self.override_handler(move |call| Work::ready(handler(call)))
    }

    /// Replaces the handler of one type of call with a saga, which runs as a child of the call.
    ///
    /// The saga shares the run's state, trace and cancellation, so it can use state that its caller
    /// does not declare. A recording holds the saga's calls instead of the call that it handles:
    /// replay it with [`Mocks::handle_with`](crate::test::Mocks::handle_with).
    ///
    /// ```
    /// # use saga::prelude::*;
    /// #[effect]
    /// fn create_id() -> u32 { 0 }
    ///
    /// #[saga(state = u32)]
    /// async fn increment() -> u32 { yield_!(Put(|last: &mut u32| { *last += 1; *last })) }
    ///
    /// let interpreter = Interpreter::new(6).handle_with(|_: create_id| increment());
    /// assert_eq!(interpreter.run_blocking(Call(create_id())).unwrap(), 7);
    /// ```
    pub fn handle_with<O: Operation, N: Needs + Fits<S>>(
        mut self,
        handler: impl Fn(O) -> Saga<'static, O::Output, N> + Send + Sync + 'static,
    ) -> Self {
        self.config.saga_handlers.push(SagaHandler::create_entry(handler));
        self
    }

    fn override_handler<O: Operation>(
        mut self,
        mut handler: impl FnMut(O) -> Work<'static, O::Output> + Send + 'static,
    ) -> Self {
        let erased = move |call: Box<dyn AnyCall>| handler(downcast_value(call)).map(erase_type);
        self.config.saga_handlers.retain(|(call_type, _)| *call_type != TypeId::of::<O>());
        self.config.handlers.overrides.push((TypeId::of::<O>(), Mutex::new(Box::new(erased))));
        self
    }

    /// Passes each [`Log`] to `logger` instead of printing it to stderr. See [`Log::is_shown`].
    pub fn log_with(mut self, logger: impl FnMut(Log) + Send + 'static) -> Self {
        self.config.handlers.logger = Mutex::new(Box::new(logger));
        self
    }

    /// Sets the run's working directory. The default is the process's working directory.
    pub fn in_dir(mut self, dir: impl Into<PathBuf>) -> Self {
        self.config.dir = Some(dir.into());
        self
    }

    /// Cancels the run when `signal` resolves. Pass `tokio::signal::ctrl_c()`, for example.
    ///
    /// `signal` is polled inside tokio, and only after the run first suspends. A run that never
    /// suspends therefore builds no runtime and installs no signal handler.
    pub fn cancel_when(mut self, signal: impl Future + Send + 'static) -> Self {
        self.config.interrupts.lazy.push(Work::later(async {
            signal.await;
        }));
        self
    }

    /// Lets `canceller` cancel the run.
    pub fn cancelled_by(mut self, canceller: &Canceller) -> Self {
        self.config.interrupts.eager.push(canceller.wait_for_cancellation());
        self
    }

    /// Sets how long a cancellation waits for cleanup. The default is five seconds.
    ///
    /// After `deadline`, a warning is logged and each remaining cleanup runs only until it
    /// suspends.
    pub fn cleanup_deadline(mut self, deadline: Duration) -> Self {
        self.config.cleanup_deadline = Some(deadline);
        self
    }

    /// Stores every effect in [`Run::trace`].
    pub fn traced(mut self) -> Self {
        self.config.tracer.get_or_insert_default().trace = Some(Trace::default());
        self
    }

    /// Saves each call and its output, for [`Mocks::replay`](crate::test::Mocks::replay).
    pub fn record(mut self, recorder: &Recorder) -> Self {
        self.config.recorder = Some(recorder.clone());
        self
    }

    /// Calls `observer` just before each effect runs, and when it ends.
    pub fn observe(mut self, observer: impl FnMut(&Event) + Send + 'static) -> Self {
        self.config.tracer.get_or_insert_default().observers.push(Box::new(observer));
        self
    }

    /// Runs a saga, or any other effect, inside tokio.
    ///
    /// Dropping the future cancels the effects in progress and kills their processes, but cannot
    /// run cleanup. To have cleanup run, use [`Self::cancel_when`].
    #[track_caller]
    pub fn run<'a, E: Effect<S> + 'a>(self, saga: E) -> Work<'a, Run<S, E::Output>> {
        self.start_run(saga, Location::caller(), None)
    }

    /// Runs a saga on this thread, from code that is not async.
    ///
    /// A single-threaded tokio runtime is built at the first async or blocking effect or timer. A
    /// saga of inline effects runs with no runtime and no other thread.
    ///
    /// # Panics
    ///
    /// If the run suspends while inside another tokio runtime. Use [`Self::run`] there.
    #[track_caller]
    pub fn run_blocking<E: Effect<S>>(self, saga: E) -> Run<S, E::Output> {
        let runtime = Arc::new(LazyRuntime::default());
        runtime.block_on(self.start_run(saga, Location::caller(), Some(runtime.clone())))
    }

    /// Runs a saga as a stream of its effects. The run advances only while the stream is polled.
    ///
    /// ```
    /// # use saga::{prelude::*, Event, Progress};
    /// use futures::StreamExt;
    /// # #[saga] async fn greet() { yield_!(Log::debug("hello")); }
    /// # futures::executor::block_on(async {
    /// let mut stream = std::pin::pin!(Interpreter::new(()).stream(greet()));
    /// while let Some(progress) = stream.next().await {
    ///     match progress {
    ///         Progress::Event(Event::Started(effect)) => println!("{effect}"),
    ///         Progress::Event(Event::Ended(_)) => {}
    ///         Progress::Finished(run) => assert_eq!(run.outcome, Outcome::Returned(())),
    ///     }
    /// }
    /// # });
    /// ```
    #[track_caller]
    pub fn stream<'a, E: Effect<S> + 'a>(
        self,
        saga: E,
    ) -> impl Stream<Item = Progress<S, E::Output>> + Send + 'a {
        let (sender, events) = mpsc::unbounded();
        let forward = move |event: &Event| drop(sender.unbounded_send(event.clone()));
        merge_events_and_result(events, self.observe(forward).run(saga))
    }

    fn start_run<'a, E: Effect<S> + 'a>(
        self,
        saga: E,
        site: SourceLocation,
        runtime: Option<Arc<LazyRuntime>>,
    ) -> Work<'a, Run<S, E::Output>> {
        let (context, interrupts) = self.config.build(Box::new(self.state), runtime);
        root::run(context, saga, site, interrupts)
    }
}

impl RunConfig {
    fn build(
        self,
        state: Box<dyn std::any::Any + Send>,
        runtime: Option<Arc<LazyRuntime>>,
    ) -> (Arc<RunContext>, Interrupts) {
        let real = RealHandlers { started_at: Instant::now(), ..self.handlers };
        let yield_budget = if self.recorder.is_some() {
            YieldBudget::with_effect_limit()
        } else {
            YieldBudget::with_time_slice()
        };
        let handlers: Arc<dyn Handlers> = match self.recorder {
            Some(recorder) => Arc::new(RecordingHandlers::new(real, recorder)),
            None => Arc::new(real),
        };
        let mut context = RunContext::new(state, handlers);
        context.saga_handlers = self.saga_handlers;
        context.tracer = self.tracer.map(Mutex::new);
        context.runtime = runtime;
        context.yield_budget = yield_budget;
        context.cleanup_deadline = self.cleanup_deadline.unwrap_or(context.cleanup_deadline);
        if let Some(dir) = self.dir {
            context.surroundings.set_dir(dir);
        }
        (Arc::new(context), self.interrupts)
    }
}

/// Yields all queued `events` before `running` is polled again, so a slow consumer applies
/// backpressure.
fn merge_events_and_result<'a, S: Send + 'a, T: Send + 'a>(
    mut events: mpsc::UnboundedReceiver<Event>,
    mut running: Work<'a, Run<S, T>>,
) -> impl Stream<Item = Progress<S, T>> + Send + 'a {
    async_stream::stream! {
        let run = loop {
            let event = match select(events.next(), &mut running).await {
                Either::Left((event, _)) => event,
                Either::Right((run, _)) => break run,
            };
            match event {
                Some(event) => yield Progress::Event(event),
                None => break running.await,
            }
        };
        while let Some(event) = events.next().await {
            yield Progress::Event(event);
        }
        yield Progress::Finished(run);
    }
}
