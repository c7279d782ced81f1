//! A virtual clock, which `advance` moves directly to the next timer.

use std::collections::BTreeMap;
use std::time::Duration;

use futures::FutureExt;
use futures::channel::oneshot;

use crate::Work;

#[derive(Default)]
pub(super) struct VirtualClock {
    pub(super) now: Duration,
    /// Keyed by deadline and creation index, so timers with equal deadlines fire in creation order.
    timers: BTreeMap<(Duration, u64), oneshot::Sender<()>>,
    timer_count: u64,
}

impl VirtualClock {
    pub(super) fn sleep(&mut self, duration: Duration) -> Work<'static, ()> {
        self.sleep_until(self.now.saturating_add(duration))
    }

    pub(super) fn sleep_until(&mut self, deadline: Duration) -> Work<'static, ()> {
        let (sender, receiver) = oneshot::channel();
        self.timer_count += 1;
        self.timers.insert((deadline, self.timer_count), sender);
        Work::later(receiver.map(drop))
    }

    /// Fires the next timer that is still awaited, and returns whether there was one.
    pub(super) fn advance(&mut self) -> bool {
        while let Some(((deadline, _), sender)) = self.timers.pop_first() {
            if sender.send(()).is_ok() {
                self.now = self.now.max(deadline);
                return true;
            }
        }
        false
    }
}
