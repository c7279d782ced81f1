//! Concurrent branches: the members of an `All` or a `Race`, or a saga's forks.
//!
//! Branches start in order and are cancelled in order. A wake-up polls only the woken branch, so
//! the total time is linear in the number of branches.

use std::convert::identity;
use std::task::{Context, Poll, ready};

use super::future_set::FutureSet;
use super::{EffectCategory, Scope, cleanup};
use crate::Work;

/// An iterator that starts one effect on each call of `next`.
pub type LazyStarts<'a, T> = Box<dyn ExactSizeIterator<Item = Work<'a, T>> + Send + 'a>;

pub enum GroupResult<T> {
    /// Every output, in input order.
    All(Vec<T>),
    /// The index and the value of the output that short-circuited the group.
    ShortCircuited(usize, T),
}

/// Runs up to `limit` effects at a time. At the first output for which `short_circuits` is true,
/// the running effects are cancelled and no more start.
pub(crate) fn run_group<'a, T: Send + 'a>(
    scope: Scope<'a>,
    mut starts: LazyStarts<'a, T>,
    limit: usize,
    short_circuits: fn(&T) -> bool,
) -> Work<'a, GroupResult<T>> {
    Work::later(async move {
        let mut branches = Branches(FutureSet::new(scope.context().clone()));
        let mut outputs: Vec<Option<T>> = Vec::new();
        outputs.resize_with(starts.len(), || None);
        let mut paused = false;
        let early = std::future::poll_fn(|cx| {
            branches.0.begin_round(cx);
            while let Some((index, output)) =
                ready!(branches.start_and_poll_next(cx, &mut starts, limit, &mut paused))
            {
                if short_circuits(&output) {
                    return Poll::Ready(Some(GroupResult::ShortCircuited(index, output)));
                }
                outputs[index] = Some(output);
            }
            Poll::Ready(None)
        })
        .await;
        let Some(early) = early else {
            return GroupResult::All(outputs.into_iter().map_while(identity).collect());
        };
        cleanup::cancel_work(scope, branches).await;
        early
    })
}

/// A `FutureSet` whose futures are cancelled in insertion order when it is dropped.
pub(super) struct Branches<'a, T>(pub(super) FutureSet<'a, T>);

impl<'a, T> Branches<'a, T> {
    /// Starts branches while fewer than `limit` are running, and returns the next one to end.
    #[inline]
    fn start_and_poll_next(
        &mut self,
        cx: &Context<'_>,
        starts: &mut LazyStarts<'a, T>,
        limit: usize,
        paused: &mut bool,
    ) -> Poll<Option<(usize, T)>> {
        while self.0.len() < limit && !self.0.context.is_halting() && starts.len() > 0 {
            // Never pause twice in a row, or a busy sibling could starve the remaining branches.
            *paused =
                !*paused && self.0.context.yield_budget.should_suspend(EffectCategory::Ordinary);
            if *paused {
                cx.waker().wake_by_ref();
                return Poll::Pending;
            }
            if let Some(ended) = starts.next().and_then(|work| self.0.poll_or_insert(work)) {
                return Poll::Ready(Some(ended));
            }
        }
        if self.0.context.is_halting() { Poll::Pending } else { self.0.poll_next(cx) }
    }
}

impl<T> Drop for Branches<'_, T> {
    fn drop(&mut self) {
        if self.0.len() > 0 {
            let mut members = self.0.drain_in_order();
            cleanup::group_orphans_concurrently(&self.0.context, &mut || members.next().is_some());
        }
    }
}
