//! The lifecycle of a frame: its body, then its cleanup, then its forks.
//!
//! A frame ends, with the body's value, only after all three have ended. If that value is an `Err`,
//! the forks are cancelled instead of awaited. A dropped frame queues cleanups in this order: those
//! of the effect that the body was awaiting, its own (in reverse order), those of its forks.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use futures::FutureExt;

use super::branches::Branches;
use super::cleanup::{CancellationCleanup, CleanupSequence};
use super::frame::DeferredCleanup;
use super::future_set::FutureSet;
use super::{Frame, Scope, Span};
use crate::sync::lock;
use crate::{Effect, Ending, Work};

/// Runs `body` as `frame`.
pub(crate) fn run_frame<'a, T: Send + 'a>(
    frame: Arc<Frame>,
    span: Span,
    body: Work<'a, T>,
    is_error: fn(&T) -> bool,
) -> Work<'a, T> {
    let activation = Activation {
        frame,
        phase: Phase::Body,
        deferred: Vec::new(),
        forks: None,
        span: Some(span),
    };
    Work::later(RunningFrame { body: Some(body), value: None, is_error, activation })
}

/// Runs `effect` in `frame`, so that it borrows nothing from the saga that yielded it.
pub(crate) fn run_detached<'a, S: 'static, E: Effect<S> + 'a>(
    frame: Arc<Frame>,
    effect: impl FnOnce() -> E + Send + 'a,
) -> Work<'a, E::Output> {
    let body_frame = frame.clone();
    let body = Work::later(async move {
        let work = effect().start(Scope::from_frame(&body_frame));
        work.await
    });
    run_frame(frame, Span(None), body, |_| false)
}

/// The part of a running frame that is generic over the output type.
struct RunningFrame<'a, T> {
    body: Option<Work<'a, T>>,
    value: Option<T>,
    is_error: fn(&T) -> bool,
    activation: Activation,
}

impl<T> Unpin for RunningFrame<'_, T> {}

impl<T> Future for RunningFrame<'_, T> {
    type Output = T;

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<T> {
        let Self { body, value, is_error, activation } = self.get_mut();
        ready!(activation.poll(cx, &mut |cx| {
            let Some(work) = body else { return Poll::Pending };
            let returned = value.insert(ready!(work.poll_unpin(cx)));
            *body = None;
            Poll::Ready(if is_error(returned) { Ending::Failed } else { Ending::Returned })
        }));
        value.take().map_or(Poll::Pending, Poll::Ready)
    }
}

impl<T> Drop for RunningFrame<'_, T> {
    fn drop(&mut self) {
        if !matches!(self.activation.phase, Phase::Ended) {
            self.activation.drop_and_orphan_cleanups(&mut || self.body = None);
        }
    }
}

struct Activation {
    frame: Arc<Frame>,
    phase: Phase,
    deferred: Vec<DeferredCleanup>,
    forks: Option<Branches<'static, ()>>,
    span: Option<Span>,
}

enum Phase {
    Body,
    Cleanup(CleanupSequence, Ending),
    AwaitingForks,
    CancellingForks(Box<CancellationCleanup>),
    Ended,
}

type PollBody<'a> = &'a mut dyn FnMut(&mut Context<'_>) -> Poll<Ending>;

impl Activation {
    fn poll(&mut self, cx: &mut Context<'_>, body: PollBody<'_>) -> Poll<()> {
        let mut polled_forks = false;
        loop {
            let next = self.poll_phase(cx, body);
            if self.frame.context.is_halting() {
                return Poll::Pending;
            }
            let Poll::Ready(next) = next else {
                // If a fork ends, the body may be joining it. Polling again here avoids a traversal
                // from the root. It is done only once, so that a loop of joins cannot starve other
                // branches.
                if std::mem::replace(&mut polled_forks, true) {
                    let _ = self.poll_forks(cx);
                } else if self.poll_for_ended_fork(cx) {
                    continue;
                }
                return Poll::Pending;
            };
            self.phase = next;
            if matches!(self.phase, Phase::Ended) {
                if let Some(span) = self.span.take() {
                    span.close(None);
                }
                return Poll::Ready(());
            }
        }
    }

    /// Polls the current phase, and returns the next phase when it completes.
    fn poll_phase(&mut self, cx: &mut Context<'_>, body: PollBody<'_>) -> Poll<Phase> {
        Poll::Ready(match &mut self.phase {
            Phase::Body => {
                let polled = self.frame.catch_panic(|| body(cx));
                self.collect_attached();
                let ending = ready!(polled.unwrap_or(Poll::Pending));
                if self.deferred.is_empty() && self.forks.is_none() {
                    return Poll::Ready(Phase::Ended);
                }
                let cleanup = self.take_cleanup(ending);
                Phase::Cleanup(CleanupSequence::new(self.frame.context.clone(), cleanup), ending)
            }
            Phase::Cleanup(cleanup, ending) => {
                ready!(cleanup.poll_unpin(cx));
                if *ending == Ending::Failed {
                    self.forks = None;
                    Phase::CancellingForks(Box::new(CancellationCleanup::from_orphans(
                        Scope::from_frame(&self.frame),
                    )))
                } else {
                    Phase::AwaitingForks
                }
            }
            Phase::AwaitingForks => {
                ready!(self.poll_forks(cx));
                Phase::Ended
            }
            Phase::CancellingForks(unwind) => {
                ready!(unwind.poll_unpin(cx));
                Phase::Ended
            }
            Phase::Ended => Phase::Ended,
        })
    }

    fn poll_forks(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        self.forks.as_mut().map_or(Poll::Ready(()), |forks| forks.0.poll_all(cx))
    }

    fn poll_for_ended_fork(&mut self, cx: &mut Context<'_>) -> bool {
        let Some(Branches(forks)) = &mut self.forks else { return false };
        let before = forks.len();
        let _ = forks.poll_all(cx);
        forks.len() < before && !self.frame.context.is_halting()
    }

    fn collect_attached(&mut self) {
        let Some(attached) = self.frame.take_attached() else { return };
        self.deferred.extend(attached.deferred);
        for fork in attached.forks {
            let create_forks = || Branches(FutureSet::new(self.frame.context.clone()));
            self.forks.get_or_insert_with(create_forks).0.push(fork);
        }
    }

    fn take_cleanup(&mut self, ending: Ending) -> Vec<Work<'static, ()>> {
        self.deferred.drain(..).rev().map(|cleanup| cleanup(ending)).collect()
    }

    fn drop_and_orphan_cleanups(&mut self, drop_body: &mut dyn FnMut()) {
        let frame = self.frame.clone();
        frame.catch_panic(drop_body);
        self.phase = Phase::Ended;
        if !self.deferred.is_empty() {
            let cleanup = self.take_cleanup(frame.context.get_interruption_reason());
            lock(&frame.context.orphans).extend(cleanup);
        }
        frame.catch_panic(|| self.forks = None);
    }
}
