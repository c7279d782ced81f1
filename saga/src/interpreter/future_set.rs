//! A set of futures that polls only the woken ones.
//!
//! `FuturesUnordered` is unsuitable: it does not preserve insertion order, it wakes itself after
//! most polls, which makes deep nesting quadratic, and its wakers call each other by unbounded
//! recursion.

use std::collections::VecDeque;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::AcqRel;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Wake, Waker};

use futures::FutureExt;
use tokio::task::coop::has_budget_remaining;

use super::{RunContext, stack};
use crate::Work;
use crate::sync::lock;

pub(super) struct FutureSet<'a, T> {
    pub(super) context: Arc<RunContext>,
    /// The number of futures ever inserted. Each is identified by its insertion index.
    inserted_count: usize,
    slots: Vec<Slot<'a, T>>,
    free_slots: Vec<usize>,
    /// The slots to poll in this round. A slot that is woken during the round is polled in the
    /// next.
    round: VecDeque<usize>,
    ready_queue: Arc<Mutex<ReadyQueue>>,
}

struct Slot<'a, T> {
    member: Option<(usize, Work<'a, T>)>,
    slot_waker: Arc<SlotWaker>,
    waker: Waker,
}

#[derive(Default)]
struct ReadyQueue {
    woken_slots: Vec<usize>,
    owner_waker: Option<Waker>,
}

struct SlotWaker {
    slot: usize,
    is_queued: AtomicBool,
    ready_queue: Arc<Mutex<ReadyQueue>>,
}

impl<'a, T> FutureSet<'a, T> {
    pub(super) fn new(context: Arc<RunContext>) -> Self {
        let (slots, free_slots, round, ready_queue) = Default::default();
        Self { context, inserted_count: 0, slots, free_slots, round, ready_queue }
    }

    pub(super) fn len(&self) -> usize {
        self.slots.len() - self.free_slots.len()
    }

    /// Polls `work`, and inserts it if it is pending. Otherwise returns its index and output.
    #[inline]
    pub(super) fn poll_or_insert(&mut self, mut work: Work<'a, T>) -> Option<(usize, T)> {
        let slot = self.find_free_slot();
        let mut cx = Context::from_waker(&self.slots[slot].waker);
        let Poll::Ready(output) = work.poll_unpin(&mut cx) else {
            self.insert(work);
            return None;
        };
        self.inserted_count += 1;
        Some((self.inserted_count - 1, output))
    }

    /// Inserts `work`, to be polled in the next round.
    pub(super) fn push(&mut self, work: Work<'a, T>) {
        let slot = self.insert(work);
        self.round.push_back(slot);
    }

    /// Registers the waker of `cx` and queues the woken slots. Call it once for each poll of the
    /// owner.
    pub(super) fn begin_round(&mut self, cx: &Context<'_>) {
        let mut ready_queue = lock(&self.ready_queue);
        ready_queue.owner_waker = Some(cx.waker().clone());
        self.round.extend(ready_queue.woken_slots.drain(..));
    }

    /// Polls the slots of this round until a future completes. Returns `None` if the set is empty.
    pub(super) fn poll_next(&mut self, cx: &Context<'_>) -> Poll<Option<(usize, T)>> {
        while !self.context.is_halting()
            && let Some(slot) = self.round.pop_front()
        {
            self.slots[slot].slot_waker.is_queued.swap(false, AcqRel);
            if let Some(ended) = self.poll_slot(slot) {
                return Poll::Ready(Some(ended));
            }
            // Once tokio's cooperative budget is exhausted, its timers and pipes all return
            // `Pending`. Repeatedly polling the rest of a large round would then be quadratic.
            if !self.round.is_empty() && !has_budget_remaining() {
                cx.waker().wake_by_ref();
                break;
            }
        }
        if self.len() == 0 { Poll::Ready(None) } else { Poll::Pending }
    }

    /// Polls one round, and is ready once every future has completed.
    pub(super) fn poll_all(&mut self, cx: &Context<'_>) -> Poll<()> {
        self.begin_round(cx);
        while std::task::ready!(self.poll_next(cx)).is_some() {}
        Poll::Ready(())
    }

    /// Removes all futures, and returns them in insertion order.
    pub(super) fn drain_in_order(&mut self) -> impl Iterator<Item = Work<'a, T>> + use<'a, T> {
        let mut members: Vec<_> = self.slots.drain(..).filter_map(|slot| slot.member).collect();
        self.free_slots.clear();
        self.round.clear();
        members.sort_unstable_by_key(|(index, _)| *index);
        members.into_iter().map(|(_, work)| work)
    }

    /// Returns the index of the slot that the next insertion will use.
    #[inline]
    fn find_free_slot(&mut self) -> usize {
        self.free_slots.last().copied().unwrap_or_else(|| self.add_slot())
    }

    fn add_slot(&mut self) -> usize {
        let (slot, ready_queue) = (self.slots.len(), self.ready_queue.clone());
        let slot_waker =
            Arc::new(SlotWaker { slot, is_queued: AtomicBool::new(false), ready_queue });
        self.slots.push(Slot { member: None, waker: slot_waker.clone().into(), slot_waker });
        self.free_slots.push(slot);
        slot
    }

    fn insert(&mut self, work: Work<'a, T>) -> usize {
        let slot = self.find_free_slot();
        self.free_slots.pop();
        self.slots[slot].member = Some((self.inserted_count, work));
        self.inserted_count += 1;
        slot
    }

    fn poll_slot(&mut self, slot: usize) -> Option<(usize, T)> {
        let Slot { member, waker, .. } = &mut self.slots[slot];
        let (index, work) = member.as_mut()?;
        let Poll::Ready(output) = work.poll_unpin(&mut Context::from_waker(waker)) else {
            return None;
        };
        let ended = (*index, output);
        *member = None;
        self.free_slots.push(slot);
        Some(ended)
    }
}

impl<T> Drop for FutureSet<'_, T> {
    fn drop(&mut self) {
        // Prevents a stale waker from retaining the chain of its ancestors' wakers.
        lock(&self.ready_queue).owner_waker = None;
    }
}

impl Wake for SlotWaker {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        if self.is_queued.swap(true, AcqRel) {
            return;
        }
        let mut ready_queue = lock(&self.ready_queue);
        ready_queue.woken_slots.push(self.slot);
        let owner = ready_queue.owner_waker.take();
        drop(ready_queue);
        if let Some(owner) = owner {
            stack::call_nested(|| owner.wake());
        }
    }
}
