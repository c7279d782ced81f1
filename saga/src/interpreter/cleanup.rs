//! Runs the cleanups of cancelled sagas.
//!
//! Each cleanup starts exactly once. If the saga that is running a cleanup is itself cancelled, the
//! cleanup returns to the orphan queue and later resumes. Only the deadline, or a halt that the
//! cleanup itself raised, aborts it.

use std::collections::VecDeque;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use futures::FutureExt;

use super::future_set::FutureSet;
use super::{Frame, RunContext, Scope, stack};
use crate::sync::lock;
use crate::{Log, Work};

type Cleanup = Work<'static, ()>;

/// Drops `work` immediately, and returns the future that runs its cleanups.
pub(crate) fn cancel_work<W>(scope: Scope<'_>, work: W) -> Cleanup {
    drop(work);
    if scope.context().is_halting() {
        return Work::never();
    }
    if lock(&scope.context().orphans).is_empty() {
        return Work::ready(());
    }
    Work::later(CancellationCleanup::from_orphans(scope))
}

/// Calls `drop_next` until it returns `false`. The cleanups orphaned by different calls will run
/// concurrently, so that one slow branch does not consume the deadline of the others.
pub(super) fn group_orphans_concurrently(
    context: &Arc<RunContext>,
    drop_next: &mut dyn FnMut() -> bool,
) {
    let previous_count = lock(&context.orphans).len();
    let mut sequences = Vec::new();
    while drop_next() {
        let orphaned = lock(&context.orphans).split_off(previous_count);
        if !orphaned.is_empty() {
            sequences.push(CleanupSequence::new(context.clone(), orphaned));
        }
    }
    // A single sequence needs no grouping: dropping it returns its cleanups to the orphan queue.
    if sequences.len() > 1 {
        let mut concurrent = FutureSet::new(context.clone());
        sequences.into_iter().for_each(|sequence| concurrent.push(Work::later(sequence)));
        let concurrent = std::future::poll_fn(move |cx| concurrent.poll_all(cx));
        lock(&context.orphans).push(Work::later(concurrent));
    }
}

pub(super) fn take_orphans(context: &RunContext) -> Vec<Cleanup> {
    std::mem::take(&mut *lock(&context.orphans))
}

/// Cleanups that run sequentially.
pub(super) struct CleanupSequence {
    context: Arc<RunContext>,
    queue: VecDeque<Cleanup>,
}

impl CleanupSequence {
    pub(super) fn new(context: Arc<RunContext>, cleanups: Vec<Cleanup>) -> Self {
        Self { context, queue: cleanups.into() }
    }

    /// Cancels the running cleanup, and moves the cleanups that it orphans to the front of `queue`.
    fn abort_current(&mut self) {
        self.queue.pop_front();
        for cleanup in take_orphans(&self.context).into_iter().rev() {
            self.queue.push_front(cleanup);
        }
    }
}

impl Future for CleanupSequence {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        while !self.context.is_halting() {
            let Some(first) = self.queue.front_mut() else { return Poll::Ready(()) };
            if stack::call_nested(|| first.poll_unpin(cx)).is_ready() {
                self.queue.pop_front();
            } else if self.context.is_halting() {
                self.abort_current();
            } else {
                break;
            }
        }
        Poll::Pending
    }
}

impl Drop for CleanupSequence {
    fn drop(&mut self) {
        if !self.queue.is_empty() {
            lock(&self.context.orphans).extend(self.queue.drain(..));
        }
    }
}

/// Runs the cleanups of one cancellation, subject to the cleanup deadline.
pub(super) struct CancellationCleanup {
    frame: Arc<Frame>,
    sequence: CleanupSequence,
    /// Created only if a cleanup suspends, because a timer needs a runtime.
    deadline: Option<Work<'static, ()>>,
    is_expired: bool,
}

impl CancellationCleanup {
    pub(super) fn from_orphans(scope: Scope<'_>) -> Self {
        let context = scope.context();
        let sequence = CleanupSequence::new(context.clone(), take_orphans(context));
        Self { frame: scope.frame.clone(), sequence, deadline: None, is_expired: false }
    }
}

impl Future for CancellationCleanup {
    type Output = ();

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        let Self { frame, sequence, deadline, is_expired } = self.get_mut();
        let timeout = frame.context.cleanup_deadline;
        while sequence.poll_unpin(cx).is_pending() {
            if frame.context.is_halting() {
                return Poll::Pending;
            }
            if !*is_expired {
                let untraced_scope = Scope { node: None, ..Scope::from_frame(frame) };
                ready!(
                    deadline.get_or_insert_with(|| untraced_scope.sleep(timeout)).poll_unpin(cx)
                );
                *is_expired = true;
                let warning = format!("cleanup was aborted at its deadline of {timeout:?}");
                Scope::from_frame(frame).log(Log::warn(warning));
            }
            // Each remaining cleanup still runs until it first suspends.
            sequence.abort_current();
        }
        Poll::Ready(())
    }
}
