//! An effect that has been started.

use std::fmt;
use std::future::{self, Future};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::BoxFuture;

/// A value that is ready, or a future of one. A ready value costs no allocation.
#[must_use = "work does nothing unless it is awaited"]
pub struct Work<'a, T>(WorkState<'a, T>);

/// An effect of any type, not yet started.
pub(crate) type StartFn<'a, T> = Box<dyn FnOnce() -> Work<'a, T> + Send + 'a>;

enum WorkState<'a, T> {
    /// `None` represents work that never completes.
    Ready(Option<T>),
    Future(BoxFuture<'a, T>),
}

impl<'a, T> Work<'a, T> {
    /// Creates work that is immediately ready with `value`.
    #[inline]
    pub fn ready(value: T) -> Self {
        Self(WorkState::Ready(Some(value)))
    }

    /// Creates work that polls `future`. Cancelling drops the future.
    #[inline]
    pub fn later(future: impl Future<Output = T> + Send + 'a) -> Self {
        Self(WorkState::Future(Box::pin(future)))
    }

    pub(crate) fn never() -> Self {
        Self(WorkState::Ready(None))
    }

    pub(crate) fn is_future(&self) -> bool {
        matches!(self.0, WorkState::Future(_))
    }

    /// Polls once with a no-op waker. If the result is `Pending`, the caller must poll again to
    /// register a waker.
    pub(crate) fn poll_once(&mut self) -> Poll<T> {
        self.poll_unpin(&mut Context::from_waker(Waker::noop()))
    }

    pub(crate) fn map<U>(self, convert: impl FnOnce(T) -> U + Send + 'a) -> Work<'a, U>
    where
        T: 'a,
    {
        match self.0 {
            WorkState::Ready(value) => Work(WorkState::Ready(value.map(convert))),
            WorkState::Future(future) => Work::later(future.map(convert)),
        }
    }
}

impl<T: Send + 'static> Work<'static, T> {
    /// Runs `job` on tokio's blocking pool. A thread cannot be interrupted, so cancelling only
    /// discards the result.
    pub fn blocking(job: impl FnOnce() -> T + Send + 'static) -> Self {
        Self::spawn_blocking(Box::new(job))
    }

    /// Runs `job` on a dedicated thread. Unlike a pool thread, it does not delay tokio's shutdown
    /// if it is still blocked after a cancellation.
    pub(crate) fn spawn_thread(job: impl FnOnce() -> T + Send + 'static) -> Self {
        let (sender, receiver) = oneshot::channel();
        std::thread::spawn(move || drop(sender.send(catch_unwind(AssertUnwindSafe(job)))));
        Self::later(receiver.map(|result| {
            result
                .expect("the thread always sends a result")
                .unwrap_or_else(|panic| resume_unwind(panic))
        }))
    }

    // Not generic over the closure, so that effects with one output type share tokio's task code.
    fn spawn_blocking(job: Box<dyn FnOnce() -> T + Send>) -> Self {
        Self::later(async move {
            match tokio::task::spawn_blocking(job).await.map_err(|error| error.try_into_panic()) {
                Ok(value) => value,
                Err(Ok(panic)) => resume_unwind(panic),
                // The runtime is shutting down, and will drop this run.
                Err(Err(_)) => future::pending().await,
            }
        })
    }
}

// The value is moved out, never pinned.
impl<T> Unpin for Work<'_, T> {}

impl<T> Future for Work<'_, T> {
    type Output = T;

    #[inline]
    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<T> {
        match &mut self.0 {
            WorkState::Ready(value) => value.take().map_or(Poll::Pending, Poll::Ready),
            WorkState::Future(future) => future.as_mut().poll(cx),
        }
    }
}

impl<T> fmt::Debug for Work<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Work").finish_non_exhaustive()
    }
}
