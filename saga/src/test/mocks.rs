//! `Mocks`: registers mocks and selects the one that matches a call.

use std::any::{Any, TypeId};
use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::failure::Failure;
use super::replay::Replay;
use super::response::MockResponse;
use crate::interpreter::{SagaHandler, SagaHandlers};
use crate::operation::{AnyCall, AnyOutput, erase_type};
use crate::trace::format_truncated;
use crate::{Needs, Operation, Saga};

/// Runs a saga to completion, with mocks supplying the output of its calls.
///
/// A call that matches no mock fails the test, as does an unused reply from [`on`](Self::on) or
/// [`sequence`](Self::sequence). Time is virtual, and the order of effects is deterministic.
///
/// Mocks by value are tried first, in order, and then sequences. Among the other mocks for a type,
/// the last one added takes precedence, so that a test can override a shared setup.
///
/// ```
/// use saga::{prelude::*, test::Mocks};
///
/// #[effect] async fn price(item: String) -> u32 { unimplemented!() }
/// #[effect] async fn charge(cents: u32) -> Result<(), String> { unimplemented!() }
///
/// #[saga]
/// async fn buy(item: &str) -> Result<u32, String> {
///     let cents = yield_!(Call(price(item.into())));
///     yield_!(Call(charge(cents)))?;
///     Ok(cents)
/// }
///
/// let run = Mocks::new()
///     .on(price("tea".into()), 250)
///     .on_any(|_: &charge| Ok(()))
///     .run(buy("tea"));
/// assert_eq!(run.outcome, Outcome::Returned(Ok(250)));
/// assert_eq!(run.trace.names(), ["price", "charge"]);
/// assert_eq!(run.trace.calls::<charge>(), [&charge(250)]);
/// ```
#[derive(Default)]
#[must_use]
pub struct Mocks {
    mocks: Vec<Mock>,
    allow_unused: bool,
    pub(super) saga_handlers: SagaHandlers,
    pub(super) cancel_after: Option<Duration>,
    pub(super) dir: Option<PathBuf>,
    pub(super) max_effects: Option<usize>,
    pub(super) replay: Option<Replay>,
}

struct Mock {
    call_type: TypeId,
    name: &'static str,
    /// If `None`, every call of type `call_type` matches.
    call: Option<Box<dyn AnyCall>>,
    source: ReplySource,
    latency: Option<Duration>,
}

type ComputeReply = Box<dyn FnMut(&dyn Any) -> Option<AnyOutput> + Send>;

enum ReplySource {
    Replies(VecDeque<AnyOutput>),
    Computed(ComputeReply),
    Clock(SystemTime),
    Real,
    Hang,
}

impl Mocks {
    /// Creates an empty set of mocks.
    pub fn new() -> Self {
        Self::default()
    }

    /// Replays the outputs in `file`, which a [`Recorder`](crate::Recorder) wrote, without
    /// performing the calls.
    ///
    /// The test fails at the first call whose `Debug` form differs from the recording. Mocks added
    /// afterwards override recorded outputs, and are required for calls whose output was not
    /// recorded.
    ///
    /// # Panics
    ///
    /// If `file` cannot be read, or is not a valid recording.
    #[track_caller]
    pub fn replay(file: impl AsRef<Path>) -> Self {
        let file = file.as_ref();
        let text = std::fs::read_to_string(file).map_err(|error| error.to_string());
        match text.and_then(|text| Replay::parse(&text)) {
            Ok(replay) => Self { replay: Some(replay), ..Self::default() },
            Err(error) => panic!("cannot replay {}: {error}", file.display()),
        }
    }

    /// Like [`Self::replay`], from the text of a recording, for example from `include_str!`.
    #[track_caller]
    pub fn replay_text(recording: &str) -> Self {
        match Replay::parse(recording) {
            Ok(replay) => Self { replay: Some(replay), ..Self::default() },
            Err(error) => panic!("cannot replay the recording: {error}"),
        }
    }

    /// Returns `reply` for one call equal to `call`. Repeat it to mock the same call again.
    pub fn on<O: Operation>(self, call: O, reply: O::Output) -> Self {
        self.add_mock(Some(call), ReplySource::Replies([erase_type(reply)].into()))
    }

    /// Returns `reply` for every call equal to `call`.
    pub fn always<O: Operation<Output: Clone>>(self, call: O, reply: O::Output) -> Self {
        self.add_mock(
            Some(call),
            ReplySource::Computed(Box::new(move |_| Some(erase_type(reply.clone())))),
        )
    }

    /// Computes the output of every call of type `O` with `reply`.
    pub fn on_any<O: Operation>(
        self,
        mut reply: impl FnMut(&O) -> O::Output + Send + 'static,
    ) -> Self {
        let compute = move |call: &dyn Any| Some(erase_type(reply(call.downcast_ref()?)));
        self.add_mock::<O>(None, ReplySource::Computed(Box::new(compute)))
    }

    /// Returns `replies`, in order, for the calls of type `O`.
    pub fn sequence<O: Operation>(self, replies: impl IntoIterator<Item = O::Output>) -> Self {
        self.add_mock::<O>(
            None,
            ReplySource::Replies(replies.into_iter().map(erase_type).collect()),
        )
    }

    /// Runs calls of type `O` with their real handler. Virtual time does not advance during such a
    /// call.
    pub fn real<O: Operation>(self) -> Self {
        self.add_mock::<O>(None, ReplySource::Real)
    }

    /// Leaves calls of type `O` pending forever, to test a timeout or a cancellation.
    pub fn hang<O: Operation>(self) -> Self {
        self.add_mock::<O>(None, ReplySource::Hang)
    }

    /// Mocks [`io::now`](crate::io::now()) with `start` plus the elapsed virtual time.
    pub fn clock(self, start: SystemTime) -> Self {
        self.add_mock::<crate::io::now>(None, ReplySource::Clock(start))
    }

    /// Like [`Interpreter::handle_with`](crate::Interpreter::handle_with). `handler` takes
    /// precedence over any mock of `O`. If its saga needs state, pass that to [`Self::run_with`].
    pub fn handle_with<O: Operation, N: Needs>(
        mut self,
        handler: impl Fn(O) -> Saga<'static, O::Output, N> + Send + Sync + 'static,
    ) -> Self {
        self.saga_handlers.push(SagaHandler::create_entry(handler));
        self
    }

    /// Delays each reply of the last added mock by `latency`, in virtual time.
    ///
    /// # Panics
    ///
    /// If no mock was added, or the last one is from [`Self::real`] or [`Self::hang`].
    #[track_caller]
    pub fn taking(mut self, latency: Duration) -> Self {
        match self.mocks.last_mut() {
            Some(Mock { source: ReplySource::Real | ReplySource::Hang, .. }) | None => {
                panic!("`taking` must follow `on`, `always`, `on_any` or `sequence`")
            }
            Some(mock) => mock.latency = Some(latency),
        }
        self
    }

    /// Passes the test even if some replies are never used.
    pub fn allow_unused(self) -> Self {
        Self { allow_unused: true, ..self }
    }

    /// Fails the test after `count` effects, to detect an infinite loop. The default is 1,000,000.
    pub fn most_effects(self, count: usize) -> Self {
        Self { max_effects: Some(count), ..self }
    }

    /// Cancels the run externally after `time`, in virtual time.
    pub fn cancel_after(self, time: Duration) -> Self {
        Self { cancel_after: Some(time), ..self }
    }

    /// Sets the run's working directory, for calls that use their real handler.
    pub fn in_dir(self, dir: impl Into<PathBuf>) -> Self {
        Self { dir: Some(dir.into()), ..self }
    }

    fn add_mock<O: Operation>(mut self, call: Option<O>, source: ReplySource) -> Self {
        let call = call.map(|call| Box::new(call) as _);
        let (call_type, name) = (TypeId::of::<O>(), O::NAME);
        self.mocks.push(Mock { call_type, name, call, source, latency: None });
        self
    }

    pub(super) fn find_response(
        &mut self,
        call: &dyn AnyCall,
        now: Duration,
    ) -> Option<MockResponse> {
        let value: &dyn Any = call;
        let precedence = |(index, mock): &(usize, &mut Mock)| match (&mock.call, &mock.source) {
            (Some(_), ReplySource::Replies(_)) => (0, *index),
            (Some(_), _) => (1, usize::MAX - index),
            (None, ReplySource::Replies(_)) => (2, *index),
            (None, _) => (3, usize::MAX - index),
        };
        let mocks = self.mocks.iter_mut().enumerate();
        let (_, mock) =
            mocks.filter(|(_, mock)| mock.can_respond_to(value)).min_by_key(precedence)?;
        Some(match &mut mock.source {
            ReplySource::Replies(replies) => {
                MockResponse::Reply(replies.pop_front()?, mock.latency)
            }
            ReplySource::Computed(compute) => MockResponse::Reply(compute(value)?, mock.latency),
            ReplySource::Clock(start) => {
                MockResponse::Reply(erase_type(*start + now), mock.latency)
            }
            ReplySource::Real => MockResponse::Real,
            ReplySource::Hang => MockResponse::Hang,
        })
    }

    /// Builds the failure for an unmatched `call`, with a diff against the closest mock.
    pub(super) fn create_unmatched_failure(&self, call: &dyn AnyCall) -> Failure {
        let value: &dyn Any = call;
        let same_type = || self.mocks.iter().filter(|mock| mock.call_type == value.type_id());
        let unused_call =
            same_type().filter(|mock| !mock.is_exhausted()).find_map(|mock| mock.call.as_ref());
        if let Some(expected) = unused_call {
            Failure::from_unmocked_call(call).with_diff(expected, call)
        } else if same_type().any(|mock| mock.matches(value)) {
            Failure::new(format!(
                "the mock replies for the call {} are exhausted",
                format_truncated(call)
            ))
        } else {
            match self.iter_unused().find_map(|mock| mock.call.as_ref()) {
                Some(expected) => Failure::from_unmocked_call(call).with_diff(expected, call),
                None => Failure::from_unmocked_call(call),
            }
        }
    }

    pub(super) fn check_all_used(&self) -> Result<(), Failure> {
        self.replay.as_ref().map_or(Ok(()), Replay::check_all_used)?;
        let describe = |mock: &Mock| {
            mock.call.as_ref().map_or(mock.name.into(), |call| format_truncated(call))
        };
        let unused: Vec<String> = self.iter_unused().map(describe).collect();
        if unused.is_empty() || self.allow_unused {
            return Ok(());
        }
        Err(Failure::new(format!(
            "the run ended with unused mock replies for: {}",
            unused.join(", ")
        )))
    }

    fn iter_unused(&self) -> impl Iterator<Item = &Mock> {
        self.mocks.iter().filter(
            |mock| matches!(&mock.source, ReplySource::Replies(replies) if !replies.is_empty()),
        )
    }
}

impl Mock {
    fn matches(&self, call: &dyn Any) -> bool {
        self.call_type == call.type_id()
            && self.call.as_ref().is_none_or(|expected| expected.equals(call))
    }

    fn is_exhausted(&self) -> bool {
        matches!(&self.source, ReplySource::Replies(replies) if replies.is_empty())
    }

    fn can_respond_to(&self, call: &dyn Any) -> bool {
        !self.is_exhausted() && self.matches(call)
    }
}
