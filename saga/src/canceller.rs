//! External cancellation of a run.

use tokio::sync::watch;

use crate::Work;

/// Cancels, from any thread, the runs that it was passed to. It needs no runtime.
///
/// ```
/// # use saga::{prelude::*, Canceller};
/// let canceller = Canceller::new();
/// let interpreter = Interpreter::new(()).cancelled_by(&canceller);
/// std::thread::spawn(move || canceller.cancel());
///
/// let run = interpreter.run_blocking(Delay(std::time::Duration::MAX));
/// assert_eq!(run.outcome, Outcome::Cancelled);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Canceller(watch::Sender<bool>);

impl Canceller {
    /// Creates a canceller in the uncancelled state.
    pub fn new() -> Self {
        Self::default()
    }

    /// Cancels the runs. A run that starts after this call performs no effect.
    pub fn cancel(&self) {
        self.0.send_replace(true);
    }

    pub(crate) fn wait_for_cancellation(&self) -> Work<'static, ()> {
        // The cloned sender keeps the channel open, so `wait_for` returns only on cancellation.
        let sender = self.0.clone();
        Work::later(async move {
            let _ = sender.subscribe().wait_for(|cancelled| *cancelled).await;
        })
    }
}
