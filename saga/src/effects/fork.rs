//! `Fork`, `Join` and `Cancel`: concurrent tasks that never outlive their parent saga.

use std::fmt;
use std::future::poll_fn;
use std::sync::{Arc, Mutex};
use std::task::Poll;

use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::Shared;
use tokio::sync::Notify;

use crate::interpreter::{EffectCategory, Frame, Scope, cancel_work, run_detached};
use crate::sync::lock;
use crate::{Effect, Kind, Work};

/// Starts an effect or a saga, runs it until it first suspends, and returns its [`Task`].
///
/// The parent saga ends only after its tasks have ended. If the parent returns an `Err` or is
/// cancelled, its tasks are cancelled. A task's `Err` is an ordinary output, which [`Join()`]
/// returns.
///
/// ```
/// # use saga::{prelude::*, test::Mocks};
/// # use std::time::Duration;
/// #[saga]
/// async fn heartbeat() {
///     loop {
///         yield_!(Log::info("still here"));
///         yield_!(Delay(Duration::from_secs(2)));
///     }
/// }
///
/// #[saga]
/// async fn work() {
///     let task = yield_!(Fork(heartbeat()));
///     yield_!(Delay(Duration::from_secs(5)));
///     yield_!(Cancel(&task));
/// }
///
/// assert_eq!(Mocks::new().run(work()).trace.logs().len(), 3);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use = "an effect does nothing until it is yielded"]
pub struct Fork<E>(pub E);

/// A handle to forked work, for [`Join()`] and [`Cancel()`]. Dropping it leaves the work running.
pub struct Task<T> {
    output: Arc<Mutex<Result<T, JoinError>>>,
    cancel: Arc<Notify>,
    /// Resolves when the task's future, which owns the sender, is dropped.
    ended: Shared<oneshot::Receiver<()>>,
}

impl<T> Clone for Task<T> {
    fn clone(&self) -> Self {
        Self { output: self.output.clone(), cancel: self.cancel.clone(), ended: self.ended.clone() }
    }
}

impl<T> AsRef<Self> for Task<T> {
    fn as_ref(&self) -> &Self {
        self
    }
}

impl<T> fmt::Debug for Task<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Task").finish_non_exhaustive()
    }
}

impl<S: 'static, E: Effect<S> + 'static> Effect<S> for Fork<E> {
    type Output = Task<E::Output>;
    const CATEGORY: EffectCategory = EffectCategory::Fork;

    fn start<'a>(self, scope: Scope<'a>) -> Work<'a, Task<E::Output>>
    where
        Self: 'a,
    {
        let frame = scope.trace_instant(Kind::Fork, &String::new).create_frame(None);
        let work = run_detached::<S, E>(frame.clone(), move || self.0);
        spawn_task(scope, frame, work)
    }
}

fn spawn_task<T: Send + 'static>(
    scope: Scope<'_>,
    frame: Arc<Frame>,
    mut work: Work<'static, T>,
) -> Work<'static, Task<T>> {
    let (end_sender, ended) = oneshot::channel();
    let output = Arc::new(Mutex::new(Err(JoinError::Cancelled)));
    let task = Task { output: output.clone(), cancel: Arc::default(), ended: ended.shared() };
    let request = task.cancel.clone();
    let mut running = Work::later(async move {
        let _end_sender = end_sender;
        let mut requested = std::pin::pin!(request.notified());
        let result = poll_fn(|cx| match requested.as_mut().poll(cx) {
            Poll::Ready(()) => Poll::Ready(Err(JoinError::Cancelled)),
            Poll::Pending => work.poll_unpin(cx).map(Ok),
        })
        .await;
        *lock(&output) = result;
        cancel_work(Scope::from_frame(&frame), work).await;
    });
    if running.poll_once().is_pending() {
        scope.attach_fork(running);
    }
    if scope.context().is_halting() { Work::never() } else { Work::ready(task) }
}

/// The effect that [`Join()`] returns.
#[derive(Debug)]
#[must_use = "an effect does nothing until it is yielded"]
pub struct Join<T> {
    task: Task<T>,
}

/// Waits for a task to end, and takes its output. Cancelling a `Join` leaves the task running.
pub fn Join<T>(task: impl AsRef<Task<T>>) -> Join<T> {
    Join { task: task.as_ref().clone() }
}

/// The reason that a [`Join()`] has no output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum JoinError {
    /// The task was cancelled.
    #[error("the task was cancelled")]
    Cancelled,
    /// An earlier `Join` took the output.
    #[error("the task was already joined")]
    AlreadyJoined,
}

impl<S: 'static, T: Send + 'static> Effect<S> for Join<T> {
    type Output = Result<T, JoinError>;

    fn start<'a>(self, scope: Scope<'a>) -> Work<'a, Self::Output>
    where
        Self: 'a,
    {
        let Task { output, ended, .. } = self.task;
        let take_output = move |_| match &mut *lock(&output) {
            Err(error) => Err(*error),
            ready => std::mem::replace(ready, Err(JoinError::AlreadyJoined)),
        };
        scope.trace_work(Kind::Join, &String::new, |_| Work::later(ended.map(take_output)))
    }
}

/// The effect that [`Cancel()`] returns.
#[derive(Debug)]
#[must_use = "an effect does nothing until it is yielded"]
pub struct Cancel<T> {
    task: Task<T>,
}

/// Cancels a task and waits for its cleanup. It does nothing to a task that has ended.
pub fn Cancel<T>(task: impl AsRef<Task<T>>) -> Cancel<T> {
    Cancel { task: task.as_ref().clone() }
}

impl<S: 'static, T: Send> Effect<S> for Cancel<T> {
    type Output = ();

    fn start<'a>(self, scope: Scope<'a>) -> Work<'a, ()>
    where
        Self: 'a,
    {
        let Task { cancel, ended, .. } = self.task;
        cancel.notify_one();
        scope.trace_work(Kind::Cancel, &String::new, |_| Work::later(ended.map(drop)))
    }
}
