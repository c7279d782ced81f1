//! The root of a run: polls the saga tree, and runs its cleanup after a halt or an interrupt.

use std::future::poll_fn;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll};

use futures::FutureExt;

use super::cleanup::{CancellationCleanup, take_orphans};
use super::{Frame, RunContext, Scope, SourceLocation, run_detached};
use crate::operation::downcast_value;
use crate::sync::lock;
use crate::{Effect, Outcome, Run, Work};

/// Futures that cancel a run when they resolve.
#[derive(Default)]
pub(crate) struct Interrupts {
    /// Polled before the saga.
    pub(crate) eager: Vec<Work<'static, ()>>,
    /// Polled only while the saga is pending, because they may need a runtime.
    pub(crate) lazy: Vec<Work<'static, ()>>,
}

/// Runs `effect` to completion, including its cleanup.
pub(crate) fn run<'a, S: Send + 'static, E: Effect<S> + 'a>(
    context: Arc<RunContext>,
    effect: E,
    site: SourceLocation,
    interrupts: Interrupts,
) -> Work<'a, Run<S, E::Output>> {
    let frame = Frame::new(context.clone(), None, site, None, None);
    let tree = run_detached::<S, E>(frame.clone(), move || effect);
    collect_run_result(context, frame, tree, interrupts)
}

fn collect_run_result<'a, S: Send + 'static, T: Send + 'a>(
    context: Arc<RunContext>,
    frame: Arc<Frame>,
    tree: Work<'a, T>,
    interrupts: Interrupts,
) -> Work<'a, Run<S, T>> {
    Work::later(async move {
        let mut returned = None;
        let slot = &mut returned;
        drive_to_completion(frame, tree.map(move |value| *slot = Some(value)), interrupts).await;
        let outcome = match lock(&context.halt).take() {
            Some(halt) => halt.map(|never| never),
            None => returned.map_or(Outcome::Cancelled, Outcome::Returned),
        };
        let state = downcast_value(std::mem::replace(&mut *lock(&context.state), Box::new(())));
        let trace = context.tracer.as_ref().map(|tracer| lock(tracer).finish()).unwrap_or_default();
        Run { state, outcome, trace }
    })
}

async fn drive_to_completion(frame: Arc<Frame>, tree: Work<'_, ()>, interrupts: Interrupts) {
    let context = &frame.context;
    // Declared before `tree`, so that it is dropped after `tree`.
    let _discard = OrphanDropGuard(context);
    let mut tree = tree;
    let Interrupts { mut eager, lazy } = interrupts;
    let mut lazy: Vec<_> =
        lazy.into_iter().map(|interrupt| context.bind_to_runtime(interrupt)).collect();

    let poll_interrupts = |interrupts: &mut [Work<'static, ()>], cx: &mut Context<'_>| {
        let any_fired =
            || interrupts.iter_mut().any(|interrupt| interrupt.poll_unpin(cx).is_ready());
        if !context.is_halting() && frame.catch_panic(any_fired) == Some(true) {
            context.halt(Outcome::Cancelled);
        }
    };
    poll_fn(|cx| {
        context.yield_budget.start_time_slice();
        poll_interrupts(&mut eager, cx);
        if !context.is_halting() && tree.poll_unpin(cx).is_ready() {
            return Poll::Ready(());
        }
        poll_interrupts(&mut lazy, cx);
        if context.is_halting() { Poll::Ready(()) } else { Poll::Pending }
    })
    .await;

    drop(tree);
    let mut unwind = CancellationCleanup::from_orphans(Scope::from_frame(&frame));
    poll_fn(|cx| {
        context.yield_budget.start_time_slice();
        loop {
            // A halt in a cleanup ends only that cleanup.
            context.halting.store(false, Relaxed);
            let polled = unwind.poll_unpin(cx);
            if polled.is_ready() || !context.is_halting() {
                return polled;
            }
        }
    })
    .await;
}

/// Drops the orphans when a run's future is dropped, which breaks their reference cycle with the
/// `RunContext`.
struct OrphanDropGuard<'a>(&'a RunContext);

impl Drop for OrphanDropGuard<'_> {
    fn drop(&mut self) {
        while !take_orphans(self.0).is_empty() {}
    }
}
