//! `Delay` and `Timeout`.

use std::future::poll_fn;
use std::task::Poll;
use std::time::Duration;

use futures::FutureExt;

use crate::interpreter::{Scope, cancel_work};
use crate::{Effect, Kind, Work};

/// Suspends the saga for a duration. Other branches are polled even if it is zero. In a test, time
/// is virtual.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use = "an effect does nothing until it is yielded"]
pub struct Delay(pub Duration);

impl Delay {
    pub(crate) fn start_timer(self, scope: Scope<'_>) -> Work<'_, ()> {
        scope.trace_work(Kind::Delay, &|| format!("{:?}", self.0), |scope| scope.sleep(self.0))
    }
}

impl<S: 'static> Effect<S> for Delay {
    type Output = ();

    fn start<'a>(self, scope: Scope<'a>) -> Work<'a, ()>
    where
        Self: 'a,
    {
        self.start_timer(scope)
    }
}

/// Runs an effect or a saga, and cancels it if it has not ended within the duration.
///
/// ```
/// # use saga::{prelude::*, test::Mocks};
/// # use std::time::Duration;
/// let minute = Duration::from_secs(60);
/// let run = Mocks::new().run(Timeout(minute, Delay(minute * 2)));
/// assert_eq!(run.unwrap(), Err(TimedOut(minute)));
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use = "an effect does nothing until it is yielded"]
pub struct Timeout<E>(pub Duration, pub E);

/// The error that a [`Timeout`] returns when its duration elapses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("timed out after {0:?}")]
pub struct TimedOut(pub Duration);

impl<S: 'static, E: Effect<S>> Effect<S> for Timeout<E> {
    type Output = Result<E::Output, TimedOut>;

    fn start<'a>(self, scope: Scope<'a>) -> Work<'a, Self::Output>
    where
        Self: 'a,
    {
        let Self(timeout, effect) = self;
        scope.trace_work(Kind::Timeout, &|| format!("{timeout:?}"), |scope| {
            let started_at = scope.context().handlers.elapsed();
            run_with_timeout(scope, started_at, timeout, effect.start(scope))
        })
    }
}

fn run_with_timeout<'a, T: Send + 'a>(
    scope: Scope<'a>,
    started_at: Duration,
    timeout: Duration,
    mut work: Work<'a, T>,
) -> Work<'a, Result<T, TimedOut>> {
    Work::later(async move {
        let context = scope.context();
        // Created only if `work` is pending, because a timer needs a runtime.
        let mut timer = None;
        let result = poll_fn(|cx| match work.poll_unpin(cx) {
            Poll::Ready(output) => Poll::Ready(Ok(output)),
            Poll::Pending if context.is_halting() => Poll::Pending,
            Poll::Pending => {
                let get_remaining =
                    || timeout.saturating_sub(context.handlers.elapsed() - started_at);
                let timer = timer.get_or_insert_with(|| scope.sleep(get_remaining()));
                timer.poll_unpin(cx).map(|()| Err(TimedOut(timeout)))
            }
        })
        .await;
        cancel_work(scope, (work, timer)).await;
        result
    })
}
